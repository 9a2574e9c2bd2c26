#include "build_test.h"
#include "builds/command/parse_command.h"

namespace culift {
namespace {

class CommandLine : public BuildTest {
protected:
  std::optional<Step> tryParse(std::string_view line) {
    return parseCommand(
        {.directory = settings.root, .words = splitShellWords(TracedText::written(line, settings.root / "line", 0))},
        files, facts.gaps);
  }
  Step parse(std::string_view line) { return tryParse(line).value(); }

  /// "80:80,80v" for -arch=compute_80 -code=sm_80,compute_80.
  Lines requestsOf(std::string_view line) {
    Lines requests;
    for (const CodeRequest &request : parse(line).codeRequests) {
      std::string text = request.arch ? request.arch->digits.str() + request.arch->suffix : request.keyword;
      for (const ArchitectureName &name : request.code)
        text += (&name == request.code.data() ? ":" : ",") + name.digits.str() +
                (name.kind == ArchitectureName::Kind::Virtual ? "v" : "");
      requests.push_back(text);
    }
    return requests;
  }
};

TEST_F(CommandLine, SplitsLikeAShell) {
  const Words words = splitShellWords(TracedText("a 'b c' \"d\\\"e\\f\" g\\ h '' i\\\r\nj"));
  EXPECT_EQ(join(words, "|").str(), "a|b c|d\"e\\f|g h||ij");
}

TEST_F(CommandLine, ReadsEverySpellingOfArchitectures) {
  EXPECT_EQ(requestsOf("nvcc a.cu -arch sm_90a"), Lines{"90a"});
  EXPECT_EQ(requestsOf("nvcc a.cu --gpu-architecture=compute_52 -code=sm_52,sm_53 -code compute_52"),
            Lines{"52:52,53,52v"});
  EXPECT_EQ(
      requestsOf(
          R"(nvcc a.cu -gencode arch=compute_60,code=\"sm_60,compute_60\" --generate-code=code=[sm_70],arch=compute_70)"),
      (Lines{"60:60,60v", "70:70"}));
  EXPECT_EQ(requestsOf("nvcc a.cu -arch=sm_35 -arch=native"), Lines{"native"});
}

TEST_F(CommandLine, TracesTheDigits) {
  const Step step = parse("nvcc \"-arch=sm_52\" a.cu");
  EXPECT_EQ(step.codeRequests.at(0).arch->digits.verbatimOrigin(), Span::between(settings.root / "line", 15, 17));
}

TEST_F(CommandLine, LastRdcWins) {
  EXPECT_TRUE(parse("nvcc -dc a.cu").rdc);
  EXPECT_TRUE(parse("nvcc -dlink a.cu b.cu").rdc);
  EXPECT_TRUE(parse("nvcc -rdc=false --relocatable-device-code true a.cu").rdc);
  EXPECT_FALSE(parse("nvcc -rdc=true -rdc false a.cu").rdc);
}

TEST_F(CommandLine, TellsTheActionAndOutput) {
  const auto expect = [&](std::string_view line, Action action, std::string_view output) {
    const Step step = parse(line);
    EXPECT_EQ(step.action, action) << line;
    EXPECT_EQ(step.output, output.empty() ? Path() : settings.root / output) << line;
  };
  expect("nvcc -c src/a.cu", Action::Compile, "a.o");
  expect("nvcc -c a.cu b.cu", Action::Compile, "");
  expect("nvcc -ptx a.cu -odir out", Action::Compile, "out/a.ptx");
  expect("nvcc -dlink a.o", Action::DeviceLink, "a_dlink.o");
  expect("nvcc -lib a.o -o libx.a", Action::Archive, "libx.a");
  expect("nvcc -Xcompiler -fPIC,-shared a.o -o x.so", Action::SharedLibrary, "x.so");
  expect("nvcc -M a.cu", Action::Other, "");
  expect("g++ a.o", Action::Executable, "a.out");
  expect("ar -r -c libx.a a.o", Action::Archive, "libx.a");
  expect("ld -r a.o -oall.o", Action::Archive, "all.o");
}

TEST_F(CommandLine, KnowsTheDriver) {
  EXPECT_EQ(parse("A=1 ccache /opt/cuda/bin/nvcc -c a.cu").programWord, 2U);
  EXPECT_EQ(parse("x86_64-linux-gnu-g++-9 -c a.cpp").driver, Driver::HostCxx);
  EXPECT_EQ(parse("\x1a -gencode arch=compute_52,code=sm_52 a.cu").driver, Driver::Nvcc);
  EXPECT_EQ(parse("clang++ -x c++ -c a.cu").driver, Driver::HostCxx);
  EXPECT_EQ(parse("sudo -u builder stdbuf -oL nvcc a.cu").programWord, 5U);
  EXPECT_EQ(parse("mpicxx -arch=sm_52 a.cu").driver, Driver::Nvcc);
  EXPECT_EQ(parse("nvc -acc -c a.c").driver, Driver::HostC);
  for (const char *line : {"hipcc -c a.cu", "clang++ --cuda-gpu-arch=sm_35 -c a.cu", "echo nvcc a.cu", "nvcc --version",
                           "ar t libx.a", "ccache", "mpicxx -c a.cu", "nvc -acc=gpu a.o"})
    EXPECT_FALSE(tryParse(line)) << line;
}

TEST_F(CommandLine, SortsInputs) {
  const Step step =
      parse("nvcc a.cpp -x cu -ccbin g++ b.o libc.a libd.so.1 -le,f -Xlinker -lg -Wl,-rpath,/x,-Lh -lineinfo");
  Lines texts;
  for (const Input &input : step.inputs)
    texts.push_back(input.text.str());
  EXPECT_EQ(texts, (Lines{"a.cpp", "b.o", "libc.a", "libd.so.1", "e", "f", "g"}));
  EXPECT_EQ(step.inputs[0].language, Language::Cuda);
  EXPECT_EQ(step.inputs[3].kind, Input::Kind::SharedLibrary);
  EXPECT_EQ(step.libraryFolders.at(0).folder, settings.root / "h");
  EXPECT_EQ(parse("icc -xHost -c a.c").inputs.at(0).language, Language::C);
}

TEST_F(CommandLine, FollowsDefinesAndFolders) {
  const Step step =
      parse("nvcc -DA=1,B -UB -D A=2 -Xcompiler '-DC -Iinc' -isystem=sys -include pre.h --std c++14 a.cu");
  EXPECT_EQ(join(step.defines).str(), "A=2 C");
  EXPECT_EQ(step.includeFolders.size(), 2U);
  EXPECT_EQ(step.forcedIncludes, std::vector{settings.root / "pre.h"});
  EXPECT_EQ(step.standard->str(), "c++14");
}

TEST_F(CommandLine, ReadsResponseFilesAndFlagsOfTheEnvironment) {
  write("a.rsp", "\xef\xbb\xbf-arch=sm_52\r\n--options-file b.rsp");
  write("b.rsp", "-dc");
  const Step step = parse("nvcc @a.rsp a.cu");
  EXPECT_TRUE(step.rdc);
  EXPECT_EQ(files.text(step.codeRequests.at(0).arch->text.verbatimOrigin()), "sm_52");
  EXPECT_EQ(requestsOf("NVCC_PREPEND_FLAGS=-arch=sm_60 nvcc -arch=sm_80 a.cu"), Lines{"80"});
  EXPECT_EQ(requestsOf("NVCC_APPEND_FLAGS=-arch=sm_60 nvcc -arch=sm_80 a.cu"), Lines{"60"});
}

TEST_F(CommandLine, SaysWhenAResponseFileIsMissingOrEndless) {
  EXPECT_TRUE(parse("nvcc -optf=none.rsp a.cu").hasUnknownWords);
  EXPECT_TRUE(hasOnlyGap("'none.rsp' is missing"));
  facts = {};
  write("loop.rsp", "@loop.rsp");
  EXPECT_TRUE(parse("nvcc @loop.rsp a.cu").hasUnknownWords);
  EXPECT_TRUE(hasOnlyGap("more than 64"));
}

TEST_F(CommandLine, AnUnknownMacroValueHidesNoFlag) {
  EXPECT_FALSE(parse("nvcc -DHASH=\x1a -I\x1a -c a.cu").hasUnknownWords);
  EXPECT_TRUE(parse("nvcc \x1a -c a.cu").hasUnknownWords);
  EXPECT_TRUE(hasOnlyGap("unknown"));
}

} // namespace
} // namespace culift
