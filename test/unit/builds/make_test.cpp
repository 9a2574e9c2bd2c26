#include "build_test.h"

#include <fmt/format.h>

namespace culift {
namespace {

using Make = BuildTest;

TEST_F(Make, TracesAValueToWhereItWasWritten) {
  write("gpus.mk", "\xef\xbb\xbf# \xe9\r\nCARDS := 5.2 \\\r\n  80");
  stepsOf("include gpus.mk\ndefine add\nFLAGS += -gencode arch=compute_$1,code=sm_$1\nendef\n"
          "$(foreach c,$(subst .,,$(CARDS)),$(eval $(call add,$c)))\napp:\n\tnvcc $(FLAGS) a.cu\n");
  const std::vector<CodeRequest> &requests = facts.steps.at(0).codeRequests;
  EXPECT_EQ(files.text(extentOf(requests.at(0).arch->digits)), "5.2");
  EXPECT_EQ(files.text(requests.at(1).code.at(0).digits.verbatimOrigin()), "80");
  EXPECT_EQ(files.text(facts.steps[0].command.origin), "nvcc $(FLAGS) a.cu");
  EXPECT_EQ(facts.filesRead.at(settings.root / "Makefile").size(), 2U);
}

TEST_F(Make, IgnoresWhatNoCommandUses) {
  write("a.cu");
  write("unused.mk", "old:\n\tnvcc -arch=sm_20 a.cu\n");
  write("Makefile.win", "old:\n\tnvcc -arch=sm_20 a.cu\n");
  EXPECT_EQ(stepsOf("OLD = -arch=sm_20\napp:\n\tnvcc a.cu\n\t@echo nvcc $(OLD)\n%.ptx: %.cu\n\tnvcc $(OLD) $<\n"),
            Lines{"nvcc a.cu"});
}

TEST_F(Make, ReadsEveryGoalAndVariant) {
  write("Makefile.gpu", "gpu:\n\tnvcc gpu.cu\n");
  write("Makefile.rules", "shared:\n\tnvcc $(NAME).cu\n");
  EXPECT_EQ(
      stepsOf(
          "NAME = shared\napp: a.o\na.o:\n\tnvcc $(F) -c a.cu\ndebug: F = -G\ndebug: app\ninclude Makefile.rules\n"),
      (Lines{"nvcc -c a.cu", "nvcc shared.cu", "nvcc gpu.cu", "[make debug] nvcc -G -c a.cu"}));
}

TEST_F(Make, ReadsAFragmentThatStandsAlone) {
  write("gpu.mk", "include rules.mk\n");
  write("cuda.mk", "app:\n\t$(NVCC) a.cu\n");
  EXPECT_EQ(steps(), Lines{"nvcc a.cu"});
}

TEST_F(Make, JoinsContinuedRecipesAsTheShellWould) {
  EXPECT_EQ(stepsOf("app:\n\tfor f in a b; do\\\n\t\tnvcc -code=sm_80,\\\n\tsm_90 $$f\".cu\";\\\n\tdone\n"),
            (Lines{"nvcc -code=sm_80,sm_90 a.cu", "nvcc -code=sm_80,sm_90 b.cu"}));
}

TEST_F(Make, UsesPatternRulesThatNoGoalNames) {
  write("a.cu");
  EXPECT_EQ(stepsOf("%: %.cu\n\tnvcc $< -o $@\n"), Lines{"nvcc a.cu -o a"});
}

TEST_F(Make, GivesAStepWhenSourcesOrHeadersAreMissing) {
  write("b.cu");
  EXPECT_EQ(stepsOf("app: a.o\n%.o: %.cu\n\tnvcc -c $<\n"), Lines{"nvcc -c a.cu"});
  EXPECT_EQ(stepsOf("app: b.o\n%.o: %.c\n\tcc -c $<\n%.o: %.cu generated.h\n\tnvcc -c $<\n"), Lines{"nvcc -c b.cu"});
}

TEST_F(Make, TellsWhenARecipeAlwaysRuns) {
  for (const char *name : {"a.cu", "a.o", "b.o", "stamp"})
    write(name);
  stepsOf("all: a.o b.o\na.o: a.cu | folder\n\tnvcc -c a.cu\nb.o: stamp\n\tnvcc -c b.cu\nstamp: FORCE\n\ttouch "
          "$@\nFORCE:\n");
  EXPECT_FALSE(facts.steps.at(0).command.makeRule->forced);
  EXPECT_EQ(join(facts.steps[0].command.makeRule->prerequisites).str(), "a.cu");
  EXPECT_TRUE(facts.steps.at(1).command.makeRule->forced);
}

TEST_F(Make, FollowsSubMakesWithTheirSettings) {
  for (const std::string folder : {"a", "b", "c"})
    write(folder + "/Makefile", "ARCH ?= sm_20\nlib:\n\tnvcc -arch=$(ARCH) $(EXTRA) " + folder +
                                    ".cu\ncheck:\n\tnvcc -arch=$(ARCH) check.cu\n");
  EXPECT_EQ(stepsOf("export EXTRA = -g\nall:\n\tfor d in a b; do $(MAKE) -C $$d ARCH=sm_80 || exit 1; done\n\tcd c && "
                    "ARCH=sm_90 make\nclean:\n\tmake -C a clean\n"),
            (Lines{"nvcc -arch=sm_80 -g a.cu", "nvcc -arch=sm_80 -g b.cu", "nvcc -arch=sm_90 -g c.cu",
                   "nvcc -arch=sm_80 check.cu", "nvcc -arch=sm_80 check.cu", "nvcc -arch=sm_90 check.cu"}));
  EXPECT_EQ(facts.steps[0].command.buildFile, settings.root / "Makefile");
}

TEST_F(Make, FollowsAScriptThatARecipeRuns) {
  write("compile.sh", "nvcc -arch=${1:-sm_20} a.cu\n");
  EXPECT_EQ(stepsOf("app:\n\t./compile.sh sm_80\n"), Lines{"nvcc -arch=sm_80 a.cu"});
}

TEST_F(Make, SeesTheEnvironmentButNotItsToolkit) {
  setenv("CULIFT_TEST_ARCH", "sm_86", 1);
  setenv("CUDA_INSTALL_PATH", "/opt/cuda-9.0", 1);
  EXPECT_EQ(
      stepsOf("CULIFT_TEST_ARCH ?= sm_20\napp:\n\t$(CUDA_INSTALL_PATH)/bin/nvcc -arch=$(CULIFT_TEST_ARCH) a.cu\n"),
      (Lines{"/bin/nvcc -arch=sm_20 a.cu", "[$CUDA_INSTALL_PATH from the environment $CULIFT_TEST_ARCH from the "
                                           "environment] /usr/local/cuda/bin/nvcc -arch=sm_86 a.cu"}));
  unsetenv("CULIFT_TEST_ARCH");
  unsetenv("CUDA_INSTALL_PATH");
}

TEST_F(Make, ExploresNestedSwitches) {
  EXPECT_EQ(stepsOf(R"(GPU = 0
ifneq ($(filter maxwell,$(CARDS)),)
F += -arch=sm_52
endif
ifeq ($(GPU),1)
ifdef KEPLER
F += -arch=sm_35
endif
app:
	nvcc $(F) $(if $(FAST),-use_fast_math) a.cu
endif
)"),
            (Lines{"[GPU=1] nvcc a.cu", "[GPU=1 CARDS=maxwell] nvcc -arch=sm_52 a.cu",
                   "[GPU=1 KEPLER=1] nvcc -arch=sm_35 a.cu", "[GPU=1 FAST=1] nvcc -use_fast_math a.cu"}));
}

TEST_F(Make, ExploresTheOtherBranchAndSubMakes) {
  write("sub/Makefile",
        "NEW ?= yes\nifeq ($(NEW),yes)\nF = -arch=sm_80\nelse\nF = -arch=sm_52\nendif\nlib:\n\tnvcc $(F) a.cu\n");
  EXPECT_EQ(stepsOf("all:\n\t$(MAKE) -C sub\n"), (Lines{"nvcc -arch=sm_80 a.cu", "[NEW=no] nvcc -arch=sm_52 a.cu"}));
  EXPECT_EQ(stepsOf("all:\n\t$(MAKE) -C sub NEW=yes\n"), Lines{"nvcc -arch=sm_80 a.cu"});
}

TEST_F(Make, InventsNoValueForASwitch) {
  EXPECT_EQ(stepsOf("ifdef SM\nF = -G -arch=sm_$(SM)\nendif\napp:\n\tnvcc $(F) a.cu\n"),
            (Lines{"nvcc a.cu", "[SM=...] nvcc -G -arch=sm_? a.cu"}));
  EXPECT_TRUE(facts.gaps.empty());
}

TEST_F(Make, DoesNotBlameTheBuildForAnArchitectureThatTheUserPasses) {
  EXPECT_EQ(
      stepsOf(
          "ARCH = sm_80\nifeq ($(ARCH),sm_35)\nF = -G\nendif\napp:\n\tnvcc $(F) -DFOR_$(ARCH) -arch=$(ARCH) a.cu\n"),
      (Lines{"nvcc -DFOR_sm_80 -arch=sm_80 a.cu", "[ARCH=sm_35] nvcc -G -DFOR_sm_35 -arch=? a.cu"}));
}

TEST_F(Make, AFragmentIsNoTopEvenIfItsBranchIsDead) {
  write("Makefile.legacy", "old:\n\tnvcc -arch=sm_20 a.cu\n");
  EXPECT_EQ(
      stepsOf("ifneq ($(wildcard /usr/local/cuda-8.0),)\ninclude $(TOP)/Makefile.legacy\nendif\napp:\n\tnvcc a.cu\n"),
      Lines{"nvcc a.cu"});
}

TEST_F(Make, KnowsTheFunctionsOfNewerMakes) {
  EXPECT_EQ(stepsOf("app:\n\tnvcc $(intcmp 13,12,-DA,-DB) $(intcmp 9,12,-DC) $(let a b,1 2 3,'$b:$a') a.cu\n"),
            Lines{"nvcc -DB -DC 2 3:1 a.cu"});
}

TEST_F(Make, PlatformAndToolkitTestsAreNoSwitches) {
  for (const std::string test : {"ifeq ($(OS),Windows_NT)", "ifeq ($(shell uname),Darwin)", "ifdef WIN32",
                                 "ifeq ($(TARGET),aarch64)", "CUDA_VERSION ?= 13.0\nifeq ($(CUDA_VERSION),9.0)",
                                 "V := $(shell nvcc -V | grep -oP 'release \\K\\d+')\nifneq ($(filter 10 11,$(V)),)",
                                 "ifeq ($(shell nvcc -V | grep -c 'release 11'),1)\nOLD = 1\nendif\nifdef OLD",
                                 "OLD = 0\nifneq ($(wildcard /usr/local/cuda-9.0),)\nOLD = 1\nendif\nifeq ($(OLD),1)",
                                 "ifeq ($(CARD),kepler)\n$(error Kepler is not supported)"})
    EXPECT_EQ(stepsOf(test + "\nF = -arch=sm_35\nendif\napp:\n\tnvcc $(F) a.cu\n"), Lines{"nvcc a.cu"}) << test;
}

TEST_F(Make, AnUndecidedConditionalKeepsOnlyWhatIsSure) {
  EXPECT_EQ(
      stepsOf("F = -m32\nifeq ($(shell hostname),lab)\nF += -arch=sm_35\nextra:\n\tnvcc b.cu\nendif\napp:\n\tnvcc $(F) "
              "a.cu\n"),
      (Lines{"nvcc -m32 ? a.cu", "[maybe] nvcc b.cu", "[maybe] nvcc -m32 a.cu", "[maybe] nvcc -m32 -arch=sm_35 a.cu"}));
  EXPECT_TRUE(hasOnlyGap("unknown"));
  EXPECT_EQ(stepsOf("app:\n\tnvcc $(filter $(shell ./cards),sm_35) $(if $(shell hostname),-m32 -G,-m32) a.cu\n"),
            Lines{"nvcc ? -m32 ? a.cu"});
}

TEST_F(Make, SaysWhatIsMissing) {
  EXPECT_EQ(stepsOf("-include local.mk\ninclude config.mk a.d\napp:\n\tnvcc -I$(SDK) a.cu\n"), Lines{"nvcc -I? a.cu"});
  EXPECT_TRUE(hasOnlyGap("'config.mk' is missing"));
  write("config.mk.example", "SDK = sdk\n");
  EXPECT_EQ(steps(), Lines{"nvcc -Isdk a.cu"});
  stepsOf("include config.site\napp:\n\tcc a.c\n");
  EXPECT_TRUE(facts.gaps.empty());
  stepsOf("$(error run configure)\napp:\n\tnvcc a.cu\n");
  EXPECT_TRUE(hasOnlyGap("make stops here"));
}

TEST_F(Make, RunsNothing) {
  stepsOf("A := $(shell touch a)\nB != echo >b\n$(file >c,text)\n-include d\nd:\n\t+touch d\n");
  EXPECT_EQ(files.list(settings.root), std::vector{settings.root / "Makefile"});
}

TEST_F(Make, TakesAScriptNamedNvccForNvccWithoutRunningIt) {
  write("tools/nvcc", "#!/bin/sh\ntouch ran\necho release 9.0\n");
  EXPECT_EQ(stepsOf("app:\n\ttools/nvcc -DV=$(shell tools/nvcc --version | grep -o 'release 13') a.cu\n"),
            Lines{"tools/nvcc -DV=release 13 a.cu"});
  EXPECT_FALSE(Files().isFile(settings.root / "ran"));
}

TEST_F(Make, OpensNoPipeAndFollowsNoLoopOfLinks) {
  write("a.cu");
  outputOf("mkfifo pipe && ln -s . loop");
  EXPECT_EQ(stepsOf("-include pipe\napp:\n\tnvcc -DX=$(shell cat pipe) $(shell find . -name '*.cu') @pipe\n"),
            Lines{"nvcc -DX=? ./a.cu"});
  EXPECT_TRUE(hasOnlyGap("response file"));
}

TEST_F(Make, SaysWhenMakeCouldNotReadTheText) {
  using namespace std::string_view_literals;
  write("a.cu");

  EXPECT_TRUE(stepsOf("app:\r\tnvcc a.cu\r").empty());
  EXPECT_TRUE(hasOnlyGap("carriage return"));
}

TEST_F(Make, StopsAtItsLimits) {
  const auto expect = [&](const std::string &start, std::string_view gap) {
    EXPECT_EQ(stepsOf(start + "\napp:\n\tnvcc -DX=$(X) -arch=sm_52 a.cu\n").size(), 1U) << gap;
    EXPECT_EQ(facts.steps.at(0).codeRequests.size(), 1U) << gap;
    EXPECT_TRUE(hasOnlyGap(gap));
  };
  expect("X = $(Y)\nY = $(X)", "refers to itself");
  expect("X = $(call X)", "beyond the limits");
  expect("stray words\nmore words", "neither a rule");
  expect("all:\n\tfor n in $$(seq 40); do $(MAKE) other N=$$n; done", "in 32 ways");
  expect("include Makefile", "includes itself");
  expect("all:\n\t$(MAKE) N=x$(N)", "levels deep");
  std::string doubling = "X0 = " + std::string(1000, 'x') + "\nX = $(X40)";
  for (int level = 1; level <= 40; ++level)
    doubling += fmt::format("\nX{0} = $(X{1})$(X{1})", level, level - 1);
  expect(doubling, "beyond the limits");
}

TEST_F(Make, LeavesOutWhatIsTooLarge) {
  write("a.cu");
  const std::string blanks(3 << 20, ' ');
  stepsOf(std::string(500'001, '\n'));
  EXPECT_TRUE(hasOnlyGap("500000 lines"));
  write("huge.sh", "nvcc a.cu" + blanks);
  EXPECT_TRUE(stepsOf("app:\n\tsh huge.sh\n").empty());
  EXPECT_TRUE(hasOnlyGap("more than 2 MiB"));
  write("huge.sh", blanks);
  EXPECT_EQ(stepsOf("app:\n\tnvcc a.cu @huge.sh\n"), Lines{"nvcc a.cu"});
  EXPECT_TRUE(hasOnlyGap("2 MiB of them"));
}

TEST_F(Make, DoesNotRepeatACostlyGoalForEachSwitch) {
  std::string text = "ifdef FAST\nF = -O3\nendif\napp:\n\tnvcc $(F) -DN=$(N) a.cu\n";
  for (int number = 0; number < 40; ++number)
    text += fmt::format("sweep: v{0}\nv{0}:\n\t$(MAKE) N={0}\n", number);
  EXPECT_EQ(std::ranges::count_if(stepsOf(text), [](const std::string &line) { return line.starts_with("[FAST"); }), 1);
}

TEST_F(Make, TriesALimitedNumberOfSwitches) {
  std::string text = "app:\n\tnvcc $(F) a.cu\nifneq ($(filter";
  for (int group = 0; group < 6; ++group) {
    for (int value = 0; value < 50; ++value)
      text += fmt::format(" v{}", value);
    text += fmt::format(",$(S{0})),)\nF = -D{0}$(S{0})\nendif\nifneq ($(filter", group);
  }
  EXPECT_EQ(stepsOf(text + " a,b),)\nendif\n").size(), 256U);
  EXPECT_TRUE(hasOnlyGap("not every switch"));
}

} // namespace
} // namespace culift
