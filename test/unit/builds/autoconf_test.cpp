#include "builds/autoconf/read_autoconf.h"
#include "test/unit/builds/read_project.h"

namespace culift {
namespace {

ReadProject read(const std::string &configure, Tree others, Version target = {13, 0}) {
  others["configure.ac"] = "AC_INIT([p], [1])\nAC_PATH_PROG([NVCC], [nvcc], [no])\n" + configure +
                           "\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n";
  others["k.cu"] = "";
  return {readAutoconf, others, target};
}

const Tree kTemplate = {{"Makefile.in", "app: k.cu\n\t@NVCC@ -arch=@GPU@ $< -o $@\n"}};

TEST(Autoconf, TracesADefaultIntoTheMakefile) {
  const ReadProject project = read("OTHER_CHECK(, 7.1, [AC_MSG_ERROR([no])])\ndnl GPU=sm_20\nAC_ARG_WITH([gpu], "
                                   "[AS_HELP_STRING([--with-gpu=ARCH], [the GPU])], [GPU=$withval], [GPU=sm_37])\n"
                                   "AC_SUBST([GPU])",
                                   kTemplate);
  EXPECT_EQ(project.lines(), "/usr/local/cuda/bin/nvcc -arch=sm_37 k.cu -o app\n");
  EXPECT_EQ(project.placeOf("37"), "configure.ac:37");
}

TEST(Autoconf, TakesNoFallbackForTheResultOfAnUnreadCheck) {
  const ReadProject project = read("AX_CHECK_GPU(new)\nWE_HAVE_NEW_GPU=0\nAS_IF([test x$HAVE_NEW_GPU = x1], "
                                   "[GPU=sm_80], [GPU=sm_37])\nAC_SUBST([GPU])",
                                   kTemplate);
  EXPECT_TRUE(llvm::StringRef(project.lines()).contains("k.cu -o app"));
  EXPECT_FALSE(llvm::StringRef(project.lines()).contains("sm_37"));
}

TEST(Autoconf, ReadsOnBehindTheBuiltInsOfM4) {
  const ReadProject project = read(
      "define([revision], esyscmd([git describe]))\ndefine([oldest], [sm_37])\nGPU=oldest\nAC_SUBST([GPU])", kTemplate);
  EXPECT_EQ(project.lines(), "/usr/local/cuda/bin/nvcc -arch=sm_37 k.cu -o app\n");
}

TEST(Autoconf, AnswersVersionTestsInTheProjectsMacros) {
  Tree tree = kTemplate;
  tree["m4/gpu.m4"] = R"m4(AC_DEFUN([CHOOSE_GPU], [
release=`$NVCC --version | sed -n 's/.*release \([[0-9]]*\).*/\1/p'`
AS_IF([test "$release" -lt 13], [GPU=$1], [GPU=$2])
AC_SUBST(GPU)]))m4";
  EXPECT_EQ(read("CHOOSE_GPU([sm_60], [sm_80])", tree).architectures(), "80");
  EXPECT_EQ(read("CHOOSE_GPU([sm_60], [sm_80])", tree, {12, 9}).architectures(), "60");
}

TEST(Autoconf, ReadsAutomakeWithItsConditionals) {
  const ReadProject project =
      read("AC_ARG_ENABLE([cuda], [--enable-cuda])\nAM_CONDITIONAL([CUDA], [test x$enable_cuda = xyes])\n"
           "AC_SUBST([GPU], [sm_52])",
           {{"Makefile.am", "bin_PROGRAMS = app\napp_SOURCES = main.c\nif CUDA\napp_SOURCES += k.cu\nendif\n"
                            ".cu.o:\n\t$(NVCC) -arch=$(GPU) -c $< -o $@\n"},
            {"Makefile.in", "k.o:\n\tnvcc -arch=sm_20 -c k.cu\n"}});
  EXPECT_EQ(project.architectures(), "52");
  EXPECT_EQ(project.lines("c++"), "c++ ? -o app.linked\nc++ ? k.o -o app.linked if enable_cuda=yes\n");
}

TEST(Autoconf, LeavesTheResultOfATestProgramUnknown) {
  EXPECT_EQ(read("AC_RUN_IFELSE([AC_LANG_PROGRAM()], [GPU=sm_35], [GPU=sm_80])\nAC_SUBST([GPU])", kTemplate)
                .architectures()
                .find("35"),
            std::string::npos);
}

TEST(Autoconf, ReadsTestsOfVariablesAndANamedTemplate) {
  const ReadProject project(readAutoconf, {{"configure.ac", R"(AS_VAR_SET_IF([GPU], [], [GPU=52])
AS_VAR_IF([GPU], [52], [MORE=61], [MORE=35])
AC_SUBST([GPU])
AC_SUBST([MORE])
AC_CONFIG_FILES([Makefile:rules.in]) dnl cuda)"},
                                           {"rules.in", "app:\n\tnvcc -arch=sm_@GPU@ -code=sm_@MORE@ main.cu"}});
  EXPECT_EQ(project.architectures(), "52 61");
}

TEST(Autoconf, StopsAMacroThatCallsItself) {
  EXPECT_TRUE(holds(read("AC_DEFUN([AGAIN], [AGAIN AGAIN])\nAGAIN", kTemplate).gaps(), "macros nest more than"));
}

} // namespace
} // namespace culift
