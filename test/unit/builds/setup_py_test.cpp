#include "builds/docker/read_docker.h"
#include "builds/packages/read_packages.h"
#include "builds/python/read_setup_py.h"
#include "test/unit/builds/read_project.h"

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
  const ReadProject project(readDocker,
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

std::string architecturesOf(const std::string &code) {
  return read(code + "\nflags = [f'-arch=sm_{card}' for card in cards]").architectures();
}

TEST(SetupPy, FollowsWhatTakesItemsOutOfAList) {
  EXPECT_EQ(architecturesOf("cards = [52, 60, 70, 80]\ncards.pop(0)\ndel cards[1]"), "60 80");
  EXPECT_EQ(architecturesOf("cards = [52]\ncards.clear()\ncards.insert(0, 90)\ncards.insert(0, 80)"), "80 90");
  EXPECT_EQ(architecturesOf("cards = [52]\ncards[:] = [80]"), "80");
  EXPECT_EQ(architecturesOf("cards = {52, 60, 80}\ncards -= {52}\ncards = cards.difference([60])"), "80");
  EXPECT_EQ(architecturesOf("cards = [52, 80]\ndel cards[:1]"), "?");
  EXPECT_EQ(architecturesOf("cards = list(filter(lambda card: card > 70, range(50, 100, 10)))"), "80 90");
}

TEST(SetupPy, SortsAsPythonDoes) {
  EXPECT_EQ(architecturesOf("cards = sorted([60, 100, 80], reverse=True)[:2]"), "100 80");
  EXPECT_EQ(architecturesOf("cards = sorted(['80', '100'])"), "100 80");
  EXPECT_EQ(architecturesOf("cards = [max(['80', '100'], key=int)]"), "100");
}

TEST(SetupPy, FollowsGlobalsClassesAndKeywordArguments) {
  EXPECT_EQ(architecturesOf("cards = [52]\ndef update():\n  global cards\n  cards = [80]\nupdate()"), "80");
  EXPECT_EQ(architecturesOf("def pick(*rest, **named):\n  return named['new']\ncards = pick(1, new=[86])"), "86");
  EXPECT_EQ(architecturesOf("cards = {n: 0 for n, _ in zip([61], [1, 2])}"), "61");
  EXPECT_EQ(architecturesOf(R"(class Base:
    OLDEST = 61
class Machine(Base):
    def __init__(self, newest):
        self.newest = newest
    def cards(self):
        return [self.OLDEST, self.newest]
cards = Machine(90).cards())"),
            "61 90");
}

TEST(SetupPy, TakesVersionsOfUnequalLengthForEqual) {
  EXPECT_EQ(architecturesOf("from packaging.version import parse\n"
                            "cards = [61] if parse(torch.version.cuda) < parse('13.0.0') else [80]"),
            "80");
}

TEST(SetupPy, ExploresAMachineWithoutAGpuAndVariablesThatAreSet) {
  EXPECT_EQ(architecturesOf("cards = [80] if torch.cuda.is_available() else [60]"), "80 (60 if CUDA_VISIBLE_DEVICES=)");
  EXPECT_EQ(architecturesOf("cards = [52] if 'LAB' in os.environ else [80]"), "80 (52 if LAB=...)");
  EXPECT_EQ(architecturesOf("cards = [80] if os.getenv('LAB') is None else [52]"), "80 (52 if LAB=...)");
}

TEST(SetupPy, OnlyGuessesAtTheCaseThatMatches) {
  EXPECT_TRUE(holds(architecturesOf("cards = [80]\nmatch kind:\n  case 1:\n    cards = [52]"), "52 if perhaps case 1"));
}

TEST(SetupPy, ImportsPackagesAndWalksFolders) {
  const ReadProject project(readSetupPy, {{"setup.py", R"(import os, tools.sources
from tools.gpu import FLAGS
CUDAExtension("ops", tools.sources.find(), extra_compile_args={"nvcc": FLAGS}))"},
                                          {"tools/__init__.py", ""},
                                          {"tools/sources.py", R"(import os
def find():
    return [os.path.join(top, name) for top, _, names in os.walk("src") for name in names if name.endswith((".cu",))])"},
                                          {"tools/gpu/__init__.py", "from .flags import FLAGS"},
                                          {"tools/gpu/flags.py", "FLAGS = ['-arch=sm_61']"},
                                          {"src/deep/sum.cu", ""}});
  EXPECT_EQ(project.placeOf("61"), "flags.py:61");
  EXPECT_TRUE(holds(project.lines(), "-c src/deep/sum.cu"));
}

TEST(SetupPy, CallsAFunctionThatLoadsAnExtension) {
  const ReadProject project(readSetupPy, {{"ops.py", R"(from torch.utils import cpp_extension
def kernels(code):
    return cpp_extension.load_inline("ops", "", code, extra_cuda_cflags=["-arch=sm_70"]))"}});
  EXPECT_EQ(project.architectures(), "70");
}

TEST(SetupPy, ReadsArchitecturesThatAreHandedToCMake) {
  const ReadProject project(
      readDocker,
      {{"Dockerfile",
        "ENV A=1 \\\n  CUDAARCHS=35\n# ENV CUDAARCHS=30\nRUN TORCH_CUDA_ARCH_LIST='5.0 5.2' pip install ."}});
  EXPECT_EQ(project.architectures(), "35 50 52");
  const ReadProject wheel(
      readPackages, {{"pyproject.toml",
                      "[tool.scikit-build.cmake.define]\nCMAKE_CUDA_ARCHITECTURES = \"60;61\"\nMY_CUDAARCHS = 20"}});
  EXPECT_EQ(wheel.architectures(), "60 61");
  const ReadProject script(
      readSetupPy, {{"setup.py", "import subprocess\nsubprocess.run(['cmake', '-DCMAKE_CUDA_ARCHITECTURES=70'])"}});
  EXPECT_EQ(script.architectures(), "70");
}

TEST(SetupPy, StopsRunawayCodeAndSaysSo) {
  EXPECT_TRUE(holds(read("def f():\n  f()\nf()").gaps(), "nested more than"));
  EXPECT_TRUE(holds(read("flags = [1]\nfor i in range(60):\n  flags += flags").gaps(), "stopped here after"));
  EXPECT_TRUE(holds(read("flags = '-arch=sm_35' $ 1").gaps(), "not understood"));
}

} // namespace
} // namespace culift
