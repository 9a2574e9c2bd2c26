# ruff: noqa: F821 (lit provides `config`)
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

config.name = "culift"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test"]
config.excludes = ["inputs", "unit", "fuzz"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), os.environ["PATH"], config.llvm_tools_dir]
)
config.environment["HOME"] = config.test_exec_root
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

# Unpacks the test's files into an empty folder and goes there. The config file makes that folder the
# project's top, so that nothing above it is read.
config.substitutions.append(
    ("%unpack", "rm -rf %t && split-file %s %t && cd %t && touch .culift.yaml")
)
config.substitutions.append(("%python", sys.executable))
config.substitutions.append(("%root", str(Path(__file__).parent.parent)))


def output_of(*command):
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


# `REQUIRES: nvcc-11.8` gives %{nvcc-11.8}: from $CUDA_TOOLKITS/11.8, or from PATH if that is its release.
toolkits = Path(os.environ.get("CUDA_TOOLKITS", "/nonexistent"))
for nvcc in [*sorted(toolkits.glob("*/bin/nvcc")), shutil.which("nvcc")]:
    if nvcc and (release := re.search(r"release (\d+\.\d+)", output_of(str(nvcc), "--version"))):
        config.available_features.add(f"nvcc-{release[1]}")
        config.substitutions.append((re.escape(f"%{{nvcc-{release[1]}}}"), str(nvcc)))
        if release[1] == "13.0" and (Path(nvcc).resolve().parents[1] / "include/npp.h").exists():
            config.available_features.add("npp")

for program in ("nvcc", "make", "cmake", "git", "pre-commit", "chromium"):
    if shutil.which(program):
        config.available_features.add(program)
if "GPU" in output_of("nvidia-smi", "-L"):
    config.available_features.add("gpu")
# AddressSanitizer cannot start under a cap on memory.
if config.build_type == "Sanitize":
    config.available_features.add("sanitizers")
