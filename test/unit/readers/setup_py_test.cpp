#include "build/python/read_setup_py.h"
#include "test/unit/readers/read_project.h"

namespace culift {
namespace {

const std::string kImports =
    "import os, re, subprocess, sys, torch\nfrom torch.utils.cpp_extension import CUDAExtension, CUDA_HOME\n";
const std::string kExtension = "\nCUDAExtension('k', ['k.cu'], extra_compile_args={'cxx': [], 'nvcc': flags})\n";

ReadProject read(const std::string &code, Version target = {13, 0}) {
  return {readSetupPy, {{"setup.py", kImports + code + kExtension}, {"k.cu", ""}}, target};
}

TEST(SetupPy, FollowsListsStringsAndFunctions) {
  const ReadProject project = read(R"py(
def gencode(number: int, kind="sm") -> list:
    return ["-gencode", f"arch=compute_{number},code={kind}_{number}"]
flags = ["-O3"] + [word for n in (35, 50, 80) if n >= 50 for word in gencode(n)]
flags.append("-gencode=arch=compute_%s,code=sm_%s" % ("61", "61"))
flags += "-gencode arch=compute_{0},code=sm_{0}".format("7.0".replace(".", "")).split()
unused = ["-arch=sm_30"])py");
  EXPECT_EQ(project.architectures(), "50 80 61 70");
  EXPECT_EQ(project.placeOf("50"), "setup.py:50");
}

TEST(SetupPy, AnswersVersionTestsForTheTarget) {
  const std::string helpers = R"(
from packaging.version import parse, Version
def bare_metal(home):
    words = subprocess.check_output([home + "/bin/nvcc", "-V"], universal_newlines=True).split()
    return parse(words[words.index("release") + 1].split(",")[0])
flags = ["-arch=sm_80"]
)";
  for (const std::string test :
       {"bare_metal(CUDA_HOME) < Version('13.0')", "int(torch.version.cuda.split('.')[0]) <= 12",
        "11 <= bare_metal(CUDA_HOME).major and tuple(map(int, torch.version.cuda.split('.'))) < (13, 0)",
        R"(float(re.search(r'release (\d+\.\d+)', os.popen("nvcc --version").read()).group(1)) < 13)"}) {
    const std::string code = helpers + "if " + test + ":\n    flags.append('-arch=sm_60')";
    EXPECT_EQ(read(code).architectures(), "80") << test;
    EXPECT_EQ(read(code, {12, 9}).architectures(), "80 60") << test;
  }
}

TEST(SetupPy, UsesTheArchitectureListUnlessAFlagNamesOne) {
  const std::string list = "os.environ['TORCH_CUDA_ARCH_LIST'] = '6.1 Turing;9.0+PTX'\n";
  const ReadProject project = read(list + "flags = []");
  EXPECT_EQ(project.architectures(), "61 75 90");
  EXPECT_EQ(project.placeOf("90"), "setup.py:9.0");
  EXPECT_TRUE(holds(project.lines(), "code=compute_90"));
  EXPECT_EQ(read(list + "flags = ['-arch=sm_80']").architectures(), "80");
}

TEST(SetupPy, ReadsTheArchitectureListOfADockerfile) {
  const ReadProject project(readSetupPy,
                            {{"Dockerfile", "# ENV TORCH_CUDA_ARCH_LIST=3.5\nARG TORCH_CUDA_ARCH_LIST=\"7.0 8.6+PTX\"\n"
                                            "ENV TORCH_CUDA_ARCH_LIST ${TORCH_CUDA_ARCH_LIST}"}});
  EXPECT_EQ(project.architectures(), "70 86");
}

TEST(SetupPy, ExploresEnvironmentVariablesAndArguments) {
  EXPECT_EQ(read(R"(flags = ["-arch=sm_80"]
if os.getenv("OLD_CARDS", "0") == "1":
    flags.append("-arch=sm_52")
if "--kepler" in sys.argv:
    flags.append("-arch=sm_35")
if sys.platform == "win32" or torch.version.hip:
    flags.append("-arch=sm_30"))")
                .architectures(),
            "80 (52 if OLD_CARDS=1) (35 if --kepler)");
}

TEST(SetupPy, MakesUpNoValueForAVariableThatOnlyHasToBeSet) {
  EXPECT_EQ(read("flags = []\nif not os.getenv('TORCH_CUDA_ARCH_LIST'):\n  os.environ['TORCH_CUDA_ARCH_LIST'] = '8.0'")
                .architectures(),
            "80 (? if TORCH_CUDA_ARCH_LIST=...)");
}

TEST(SetupPy, OnlyGuessesAtWhatAnUnknownConditionChooses) {
  EXPECT_EQ(read("flags = ['-arch=sm_80']\nif probe():\n    flags = flags + ['-arch=sm_35']").architectures(),
            "80 (35 if perhaps probe() holds)");
}

TEST(SetupPy, ReadsPython2WithADictionaryForEachCompiler) {
  const ReadProject project(
      readSetupPy, {{"setup.py", "from settings import NVCC\r\nprint 'cuda'\r\ntry:\r\n\timport numpy\r\n"
                                 "except ImportError, e:\r\n\tpass\r\n"
                                 "Extension('n', sources=glob.glob('src/*.c*'), libraries=['nppi'],\r\n"
                                 "  define_macros=[('N', '4')], extra_compile_args={'gcc': ['-w'], 'nvcc': NVCC})"},
                    {"settings.py", "NVCC = ['-arch=sm_35']"},
                    {"src/a.cpp", ""},
                    {"src/k.cu", ""}});
  EXPECT_EQ(project.lines(),
            "c++ -w -DN=4 -c src/a.cpp -o build/n.dir/0.o\nnvcc -arch=sm_35 -DN=4 -c src/k.cu -o build/n.dir/1.o\n"
            "c++ -shared ? build/n.dir/0.o build/n.dir/1.o -lnppi -o build/n.so\n");
  EXPECT_EQ(project.placeOf("35"), "settings.py:35");
}

TEST(SetupPy, SeesNvccInAReplacedCommandButRunsNothing) {
  const ReadProject project = read("flags = []\nclass Build(build_ext):\n  def run(self):\n    os.system('touch ran')\n"
                                   "    subprocess.check_call(['nvcc', '-arch=sm_50', '-c', 'k.cu'])");
  EXPECT_TRUE(holds(project.lines(), "nvcc -arch=sm_50 -c k.cu\n"));
  EXPECT_EQ(project.folder().tree().size(), 2U);
}

TEST(SetupPy, StopsRunawayCodeAndSaysSo) {
  EXPECT_TRUE(holds(read("def f():\n  f()\nf()").gaps(), "nested more than"));
  EXPECT_TRUE(holds(read("flags = [1]\nfor i in range(60):\n  flags += flags").gaps(), "stopped here after"));
  EXPECT_TRUE(holds(read("flags = ['-arch=sm_35' $ 1]").gaps(), "not understood"));
}

} // namespace
} // namespace culift
