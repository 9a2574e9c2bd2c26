// Compares the evaluator with `make -n`, on makefiles whose recipes are plain compiler commands.

#include "build_test.h"

#include <random>

#include <fmt/format.h>

namespace culift {
namespace {

class RealMake : public BuildTest {
protected:
  void SetUp() override {
    if (!outputOf("make --version 2>&1").starts_with("GNU Make 4"))
      GTEST_SKIP() << "needs GNU Make 4";
  }

  /// Make is given this environment, less what an outer make has put there.
  void expectAgreement(const std::string &makefile) {
    write("Makefile", makefile);
    const std::string printed = outputOf("MAKEFLAGS= MAKELEVEL= make -nB --no-print-directory 2>&1");
    Lines expected;
    for (const TracedText &line : splitAt(replaceAll(TracedText(printed), "\\\n", {}), "\n"))
      if (!line.str().starts_with("make -") && !line.str().starts_with("rm "))
        expected.push_back(join(splitShellWords(line)).str());
    Lines found = steps();
    std::erase_if(found, [](const std::string &line) { return line.starts_with('['); });
    EXPECT_FALSE(expected.empty());
    EXPECT_EQ(found, expected) << makefile;
  }
};

TEST_F(RealMake, AgreesOnAssignments) {
  expectAgreement(R"(A = $(B) late
B := early
C ::= $(B)
B += more
D ?= first
D ?= second
override E = kept
E = lost
F != echo from shell
G = gone
undefine G
NAME = H
$(NAME)_$(D) = computed
export I = a\#b # comment
define J :=
$(B) \
   joined
endef
define TWO
nvcc one.cu
@nvcc two.cu
endef
include = variable
K = $(eval K := once)$(K)
app:
	nvcc $(A) $(C) ${D} $E $(F) [$(G)] $(H_first) '$(I)' $(J) $(include) $(K) \
	  $(origin E) $(origin CC) $(flavor C) '$(value A)' $(notdir $(MAKEFILE_LIST)) a.cu
	$(TWO)
)");
}

TEST_F(RealMake, LeavesAHashAfterASemicolonToTheShell) { expectAgreement("app: ; nvcc '-DMARK=#' a.cu\n"); }

TEST_F(RealMake, AgreesOnCostlyCallsThatAreRepeated) {
  expectAgreement(R"(LETTERS = a b c d e f g h i j k l m n o p q r s t u v w x y z
reverse = $(if $1,$(call reverse,$(wordlist 2,$(words $1),$1))$(firstword $1))
marked = $(if $1,$(call marked,$(wordlist 2,$(words $1),$1))$(MARK))
MARK = one
A := $(call reverse,$(LETTERS)) $(call reverse,$(LETTERS) 1) $(call marked,$(LETTERS))
MARK = two
B := $(call reverse,$(LETTERS)) $(call marked,$(LETTERS))
reverse = $(if $1,$(firstword $1)$(call reverse,$(wordlist 2,$(words $1),$1)))
app: ; nvcc $(addprefix -D,$(A) $(B) $(call reverse,$(LETTERS))) a.cu
)");
}

TEST_F(RealMake, AgreesOnRules) {
  for (const char *name :
       {"src/a.cu", "src/b.cu", "src/c.cpp", "d.c", "e.cu", "lib/f.cu", "g.cu", "h.cu", "x.h", "my file.cu"})
    write(name);
  expectAgreement(R"(VPATH = src
vpath %.cu lib
.SUFFIXES: .cu .ptx
.DEFAULT_GOAL := app
.PHONY: twice
obj/%.o: %.cu x.h | twice
	nvcc $(F) -c $< -o $@ -D$* -I$(@D) $(<F)
obj/special_%.o: %.cu ; nvcc -G -c $< -o $@
.cu.ptx:
	nvcc -ptx $< -o $*.ptx
%.cubin: %.ptx
	nvcc -cubin $< -o $@
g.o h.o: %.o: %.cu
	nvcc $(F) $(P) -c $^ -o $@
g.o: x.h
g.o: F += -DG
h%o: F := -DPATTERN
app: F += -DAPP
app: private P = -DPRIVATE
app: obj/a.o obj/special_b.o c.o d.o e.cubin ./obj/f.o
app: g.o h.o g.o spaced
	nvcc $(P) $^ -o $@ $+
spaced: my\ file.cu src/*.cu
	nvcc "$<" -D$(lastword $^) -o $@
twice::
	nvcc first.cu
twice::
	nvcc second.cu
F = -O2
)");
}

TEST_F(RealMake, AgreesOnConditionalsAndEvaluation) {
  write("a.cu");
  write("b.cu");
  write("mk/one.mk", "HERE := $(dir $(lastword $(MAKEFILE_LIST)))\n");
  expectAgreement(R"(include mk/*.mk
.SECONDEXPANSION:
all: a b
reverse = $(if $1,$(call reverse,$(wordlist 2,9,$1)) $(firstword $1))
define program
$1_SOURCES = $1.cu
$1: $$$$($$$$@_SOURCES)
ifeq "$1" 'a'
	nvcc -DA $$^ -o $$@
else ifneq ($(strip $1 ), b)
	nvcc never.cu
else
	nvcc $$^ -o $$@ -I$(HERE) $(call reverse,1 2 3) $(wildcard *.cu none) $(abspath /a/../b)
endif
endef
ifdef NOTHING_SETS_THIS
define skipped
endif
endef
else
$(foreach name,a b,$(eval $(call program,$(name))))
endif
)");
}

TEST_F(RealMake, AgreesOnSubMakes) {
  write("sub/other.mk", "A = inner\nB = inner\nC ?= inner\nD ?= inner\nlib:\n\tnvcc $(A) $(B) $(C) $(D) $(MAKELEVEL) "
                        "$(MAKECMDGOALS) a.cu\n");
  expectAgreement("export B = outer\nC = outer\nD = outer\nexport C\nall:\n\t$(MAKE) -C sub -f other.mk lib A='a b'\n");
}

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string makefile() {
    std::string text;
    for (int count = 0; count < 12; ++count)
      text += statement(2);
    for (int target = 0; target < 3; ++target) {
      const size_t variable = below(kVariables);
      text += fmt::format("t{}: V{} {} {}\n", target, variable, pick({"=", "+=", ":="}), expression(variable, 1));
      text += fmt::format("t{0}: t{1}\n\tnvcc -c t{0}.cu '[{2}]'\n", target, target + 1, expression(kVariables, 3));
    }
    return text + "t3:\n\tnvcc -c t3.cu $(V0) $(V1) $(V2) $(V3) $(V4)\n";
  }

private:
  static constexpr size_t kVariables = 5;

  size_t below(size_t limit) { return random_() % limit; }
  std::string pick(std::initializer_list<const char *> choices) { return choices.begin()[below(choices.size())]; }

  /// Refers only to variables below `limit`, so that none refers to itself.
  std::string expression(size_t limit, int depth) {
    if (depth == 0 || below(5) == 0)
      return limit > 0 && below(2) == 0 ? fmt::format("$(V{})", below(limit))
                                        : pick({"a.cu", "b.o d/a.cu", "x", "x y x", "", "d/e.f/g"});
    std::string text = pick({"$(subst a,@,@)",
                             "$(patsubst %.cu,o/%.o,@)",
                             "$(patsubst x,y,@)",
                             "$(strip @)",
                             "$(findstring x,@)",
                             "$(filter %.cu x,@)",
                             "$(filter-out @,@)",
                             "$(sort @)",
                             "$(word 2,@)",
                             "$(wordlist 2,3,$(strip @))",
                             "$(words @)",
                             "$(firstword @)",
                             "$(lastword @)",
                             "$(dir @)",
                             "$(notdir @)",
                             "$(suffix @)",
                             "$(basename @)",
                             "$(addprefix p,@)",
                             "$(addsuffix .s,@)",
                             "$(join @,@)",
                             "$(if @,@,@)",
                             "$(or @,@)",
                             "$(and @,@)",
                             "$(foreach w,@,$w-$(w:.cu=.o))",
                             "@ @",
                             "@@"});
    for (size_t at = text.size(); at-- > 0;)
      if (text[at] == '@')
        text.replace(at, 1, expression(limit, depth - 1));
    return text;
  }

  std::string statement(int depth) {
    const size_t variable = below(kVariables);
    if (depth == 0 || below(4) > 0) {
      const std::string operation = pick({"=", ":=", "+=", "?="});
      return fmt::format("V{} {} {}\n", variable, operation, expression(variable, 2));
    }
    std::string text = pick({"ifdef", "ifndef", "ifeq", "ifneq"});
    text += text.ends_with('f') ? fmt::format(" V{}\n", variable) : fmt::format(" ({},x)\n", expression(kVariables, 1));
    text += statement(depth - 1);
    return text + "else\n" + statement(depth - 1) + "endif\n";
  }

  std::mt19937 random_;
};

TEST_F(RealMake, AgreesOnGeneratedMakefiles) {
  for (unsigned seed = 1; seed <= 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    expectAgreement(Generator(seed).makefile());
  }
}

} // namespace
} // namespace culift
