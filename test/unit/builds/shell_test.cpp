#include "build_test.h"
#include "builds/shell/query.h"

namespace culift {
namespace {

class Shell : public BuildTest {
protected:
  std::string answer(std::string_view script) {
    return shown(
        answerScript(context(), settings.root, TracedText::written(script, settings.root / "script", 0)).output);
  }

  Lines stepsOfScript(std::string_view script) {
    write("build.sh", script);
    return steps();
  }
};

constexpr std::string_view kIdioms = R"sh(nvcc --version | grep release | sed 's/.*release //' | sed 's/,.*//'
nvcc --version | sed -n 's/.*release \([0-9]*\)\.\([0-9]\+\).*/\1\2/p'
nvcc -V | sed -nE '/release/{s/.*V([0-9]{1,2})\.[0-9.]+/<&|\1>/;p;}'
nvcc -V | sed '4!d; s/[a-z]*//g; s/1/one/2'
nvcc --version | grep -oP 'release \K[0-9]+\.\d+'
nvcc --version | grep -Po '(?<=release )[\d.]+(?=,)'
nvcc --version | egrep -o "V[0-9]+.[0-9]+" | cut -c2-
nvcc --version | grep -c -i 'CUDA\|nvcc'
nvcc --version | grep -qw releas; echo $?
nvcc --version | tail -n 2 | head -1 | cut -d, -f2 | cut -d' ' -f3 | tr -d .
nvcc --version | tail -n +4 | rev | cut -d V -f 1 | rev | head -c 4
nvcc --version | awk '/release/ {print $5}' | tr -cd '0-9.\n'
nvcc --version | awk -F'[ ,]+' 'NR==4 {print $5, $NF; exit}'
nvcc --version | awk '/release/ { split($5, v, "."); printf "%d%02d\n", v[1], v[2] }'
nvcc --version | awk '$4 == "release" && $5 + 0 >= 12 { sub(/,/, "", $5); print substr($5, 1, 2) * 1000 + 1 }'
awk 'BEGIN { print (13.0 < 9.2) ? "old" : "new"; if (1 > 2) print "a"; else print "b"; exit !(1 < 2) }' </dev/null; echo $?
echo "13.0 >= 11.8" | bc
echo "7.5 * 10" | bc
expr 13 \>= 9; expr 13.0 \>= 9.0; expr 2 \* 3 + 7 / 2; expr sm_52 : 'sm_\(.*\)'; expr 1 = 2 || echo no
printf '%s\n' 13.0 9.2 12.10 12.9 | sort -V | uniq | paste -sd,
printf '3\n20\n3\n' | sort -rnu | xargs
printf '%s\n' 12.10 9.2 12.9 12.9.1 | sort -t. -k1,1n -k2,2nr; printf 'a 10\nc 9\nb 9\n' | sort -rn -k2
find src -name '*.cu' -printf '%T@\t%p\n' | sort -k 1nr | cut -f2- | sort; find src/old -type f -printf '%h:%f '
[ 13 -lt 12 -o a != a ] || echo no; test -z "" && echo empty; [ ! -d missing ] && echo missing
[[ 13.0 == 13.* && ! ab =~ ^(b|c)$ ]] && echo matches
v=13.0.88; echo ${v%%.*} ${v#*.} ${v//./_} ${v/./} ${v:0:4} ${#v} ${unset_name:-else} ${v:+set}
a=(1 "2 3"); a+=(4); for e in "${a[@]}"; do echo "<$e>"; done; echo ${#a[@]} ${a[1]}
a=(x y); a[0]=z; a[1]+=w; a[1+1]=v; echo ${a[0]} ${a[1]} ${a[2]}
declare -x given=1; bash -euo pipefail -c 'echo $given'; { time -p (echo timed); } 2>/dev/null
for ((i = 0; i < 3; i++)); do [ $i = 1 ] && continue; echo $((i * 2 + 1)); done
n=0; while [ $n -lt 5 ]; do n=$((n + 1)); if [ $n -eq 3 ]; then break; fi; done; echo $n
f() { local x=$1; shift; echo "$x:$#:$*"; return 3; }; x=outer; f a b c; echo $? $x
case sm_52 in sm_3*) echo kepler;; sm_5? | sm_6?) echo later;; *) echo other;; esac
if false; then echo a; elif (exit 1); then echo b; else echo `echo c | tr a-z A-Z`; fi
IFS=';'; list="52;61"; for s in $list; do echo $s; done
echo "1 2 3" | while read a b; do echo "$b-$a"; done; IFS=. read major minor <<< 13.0; echo $major
dirname /a/b/; dirname c; basename /a/b.cu .cu; echo x{1,2}.cu; seq 2 2 6
(cd src && ls); ls src/*.cu; echo src/*.none; cat VERSION
find . -name '*.cu' -not -path './src/old/*' | sort; find src -maxdepth 1 -type d | sort
find . -name old -prune -o \( -name '*.cu' -o -name '*.h' \) -print | sort
eval "x=\$(echo 1)"; sh -c 'echo inner'; echo "a'b" 'c"d' e\ f "\$x$x" # comment)sh";

TEST_F(Shell, AnswersAsBashDoes) {
  if (outputOf("command -v bash && command -v awk").find("awk") == std::string::npos)
    GTEST_SKIP() << "needs bash and awk";
  const bool hasBc = !outputOf("command -v bc").empty();
  for (const char *name : {"src/a.cu", "src/b.h", "src/old/c.cu"})
    write(name);
  write("VERSION", "1.2\n");
  write("banner", answer("nvcc --version"));
  for (const TracedText &idiom : splitAt(TracedText(kIdioms), "\n")) {
    if (!hasBc && idiom.str().ends_with("| bc"))
      continue;
    write("idiom", "nvcc() { cat banner; }\n" + idiom.str());
    EXPECT_EQ(answer(idiom.str()), outputOf("LC_ALL=C bash idiom")) << idiom.str();
  }
}

TEST_F(Shell, AnswersForTheTargetToolkit) {
  EXPECT_EQ(answer("which nvcc; command -v nvcc; uname -sm"),
            "/usr/local/cuda/bin/nvcc\n/usr/local/cuda/bin/nvcc\nLinux x86_64\n");
  EXPECT_EQ(answer("ls -d /usr/local/cuda-*; test -d /usr/local/cuda-9.1 || echo gone"),
            "/usr/local/cuda-13.0\ngone\n");
  EXPECT_EQ(answer("grep CUDA_VERSION /usr/local/cuda/include/cuda.h | cut -d' ' -f3"), "13000\n");
  EXPECT_EQ(answer("echo '13.0 >= 11.8' | bc; echo '7.5 * 10' | bc"), "1\n75.0\n");
  const std::string probes =
      "nvcc --list-gpu-code | head -1; nvcc --help | grep -c sm_52; [ -d /usr/local/cuda/include/cccl ] && echo cccl";
  EXPECT_EQ(answer(probes), "sm_75\n0\ncccl\n");
  EXPECT_EQ(answer("nvcc -arch=sm_52 -c probe.cu >/dev/null 2>&1 || echo rejected"), "rejected\n");
  settings.to = {12, 0};
  EXPECT_EQ(answer(probes), "sm_50\n1\n");
}

TEST_F(Shell, AnythingElseIsUnknown) {
  for (const char *script :
       {"git describe", "nvidia-smi | grep -c K80", "test -e /dev/nvidia0 && echo gpu", "echo a | sed y/a/b/",
        "echo a | awk '{for (;;) x++}'", "if", "f() { f; }; f", "echo aa | grep '\\(a\\)\\1'"})
    EXPECT_EQ(answer(script).substr(0, 1), "?") << script;
  EXPECT_FALSE(answerPipeline(context(), settings.root, {{TracedText("nvidia-smi")}}).status);
  EXPECT_EQ(answerPipeline(context(), settings.root, {{TracedText("echo"), TracedText("it's $x")}}).output.str(),
            "it's $x\n");
}

TEST_F(Shell, FormatsAndKeysHaveLimits) {
  EXPECT_EQ(answer("find . -maxdepth 0 -printf " + std::string(256, 'x')), std::string(256, 'x'));
  for (const std::string &script :
       {"find . -printf " + std::string(257, 'x'), std::string("find . -printf %s"),
        std::string("echo a | sort -k1 -k2 -k3 -k4 -k5 -k6 -k7 -k8 -k9"), std::string("echo a | sort -k1.2")})
    EXPECT_EQ(answer(script).substr(0, 1), "?") << script;
}

TEST_F(Shell, AnArrayWithKeysIsUnknown) {
  EXPECT_EQ(answer("declare -A card; card[old]=sm_35; card[new]=sm_80; echo ${card[new]} ${card[3]}"), "? ?\n");
}

TEST_F(Shell, KeepsOriginsThroughTools) {
  write("script", "echo 52,61 | tr , ' ' | cut -d' ' -f2 | sed 's/^/sm_/'");
  const Path file = settings.root / "script";
  const TracedText output = answerScript(context(), settings.root, writtenLines(files.text(file), file)).output;
  EXPECT_EQ(output.substr(3, 2).verbatimOrigin(), Span::between(file, 8, 10));
}

TEST_F(Shell, FollowsABuildScript) {
  write("env.sh", "ARCH=${ARCH:-sm_52}\r\n");
  write("src/a.cu");
  EXPECT_EQ(stepsOfScript(R"sh(#!/bin/bash
cd "$(dirname "$0")" || exit 1
. ./env.sh
cat <<END
nvcc -arch=sm_20 only.cu
END
compile() { nvcc -arch=$ARCH -c "$1" \
  -o "${1%.cu}.o"; }
for f in src/*.cu; do compile "$f"; done
mkdir -p out && cd out && g++ ../src/a.o # nvcc -arch=sm_30
)sh"),
            (Lines{"nvcc -arch=sm_52 -c src/a.cu -o src/a.o", "g++ ../src/a.o"}));
  EXPECT_EQ(facts.steps[1].command.directory, settings.root / "out");
  EXPECT_TRUE(facts.gaps.empty());
}

TEST_F(Shell, RunsAScriptWhereItsFilesAre) {
  write("a.cu");
  write("tools/compile", "#!/bin/sh\nnvcc a.cu\n");
  ASSERT_EQ(steps(), Lines{"nvcc a.cu"});
  EXPECT_EQ(facts.steps[0].command.directory, settings.root);
}

TEST_F(Shell, ExploresTheSwitchesOfAScript) {
  EXPECT_EQ(stepsOfScript(R"(if [ "$OLD_CARDS" = yes ]; then nvcc -arch=sm_35 a.cu; fi
case $1 in maxwell) nvcc -arch=sm_52 a.cu;; esac
major=$(nvcc -V | grep -oP 'release \K\d+')
if [ $major = 11 ]; then legacy=1; fi
if [ "$legacy" = 1 ]; then nvcc -arch=sm_37 a.cu; fi
)"),
            (Lines{"[OLD_CARDS=yes] nvcc -arch=sm_35 a.cu", "[$1=maxwell] nvcc -arch=sm_52 a.cu"}));
}

TEST_F(Shell, AnUndecidedTestProvesNothing) {
  EXPECT_EQ(stepsOfScript(R"(flags=-O2
if lspci | grep -q K80; then flags="$flags -arch=sm_37"; nvcc old.cu; fi
if nvcc -arch=sm_20 probe.cu 2>/dev/null; then echo; fi
for n in 35; do supported $n || continue; is_old && nvcc -c b.cu; done
nvcc $flags a.cu
)"),
            (Lines{"nvcc -O2 ? a.cu", "[maybe] nvcc old.cu", "[maybe] nvcc -c b.cu"}));
}

TEST_F(Shell, ARefusedCommandWithAFallbackIsAProbe) {
  EXPECT_EQ(stepsOfScript(R"(if nvcc -arch=sm_35 a.cu; then echo old; else nvcc a.cu; fi
nvcc -arch=sm_35 b.cu || nvcc b.cu
if ! nvcc -arch=sm_35 c.cu; then nvcc c.cu; fi
if nvcc -arch=sm_35 try.cu; then arch=sm_35; else arch=sm_80; fi
nvcc -arch=$arch d.cu
)"),
            (Lines{"nvcc a.cu", "nvcc b.cu", "nvcc c.cu", "nvcc -arch=sm_80 d.cu"}));
}

TEST_F(Shell, ACommandWhoseFailureIsOnlyReportedIsNoProbe) {
  EXPECT_EQ(stepsOfScript(R"(if nvcc -arch=sm_35 a.cu; then echo built; else echo failed; fi
if nvcc -arch=sm_35 b.cu; then passed=$((passed + 1)); fi
if nvcc -arch=sm_35 c.cu; then built=yes; else exit 1; fi
)"),
            (Lines{"nvcc -arch=sm_35 a.cu", "nvcc -arch=sm_35 b.cu", "nvcc -arch=sm_35 c.cu"}));
}

TEST_F(Shell, PassesSettingsToMake) {
  write("Makefile", "ARCH = sm_80\napp:\n\tnvcc -arch=$(ARCH) a.cu\n");
  EXPECT_EQ(stepsOfScript("make -j$(nproc) ARCH=sm_52\nmake\n"),
            (Lines{"nvcc -arch=sm_80 a.cu", "nvcc -arch=sm_52 a.cu"}));
}

TEST_F(Shell, ReadsArchitecturesHandedToOtherBuildSystems) {
  stepsOfScript("cmake -D CMAKE_CUDA_ARCHITECTURES:STRING=52 ..\ncmake --build .\nTORCH_CUDA_ARCH_LIST=6.1 pip install "
                ".\npip install numpy\n");
  ASSERT_EQ(facts.steps.size(), 2U);
  EXPECT_EQ(files.text(facts.steps[0].codeRequests.at(0).arch->digits.origin()), "52");
  EXPECT_EQ(facts.steps[1].codeRequests.at(0).arch->number, 61);
  EXPECT_TRUE(facts.gaps.empty());
}

TEST_F(Shell, SeesNvccBehindFindAndXargs) {
  EXPECT_EQ(
      stepsOfScript("find / -name nvcc\nfind . -exec nvcc -c {} \\;\nls | xargs -n1 nvcc -dc\nsrun -p gpu nvcc a.cu\n"),
      (Lines{"nvcc -c ?.cu", "nvcc -dc ?.cu", "nvcc a.cu"}));
}

TEST_F(Shell, StopsAtItsLimits) {
  EXPECT_EQ(stepsOfScript("nvcc a.cu\n. ./build.sh\n"), Lines{"nvcc a.cu"});
  EXPECT_TRUE(hasOnlyGap("followed no further"));
  EXPECT_EQ(stepsOfScript("nvcc a.cu\nfi\nnvcc b.cu\n"), Lines{"nvcc a.cu"});
  EXPECT_TRUE(hasOnlyGap("not understood"));
}

} // namespace
} // namespace culift
