"""Puts projects together from pieces of old code, saves them in several ways, and checks what `fix` promises.

Usage: fix_at_random.py FOLDER FIRST_SEED LAST_SEED
"""

import json
import random
import subprocess
import sys
from pathlib import Path

BOM = b"\xef\xbb\xbf"
# Lines with this mark stand between the pieces, and no fix has a reason to touch them.
MARK = b"bystander"

# `@` becomes a number, so that a piece can stand several times in a project.
STATEMENTS = [
    "cudaThreadSynchronize();",
    "if (cudaThreadExit() != cudaSuccess) return;",
    "cudaDeviceProp card@; cudaGetDeviceProperties(&card@, 0); use(card@.clockRate, card@.computeMode);",
    "cudaMemPrefetchAsync(data, 64, 0, 0);",
    "WAIT();",
    "cudaThreadSynchronize(); cudaThreadExit();",
]
DECLARATIONS = [
    "__global__ void vote@(int *v) { *v = __any(*v) + __shfl(*v, 0); }",
    "texture<float, 1> table@;\n__global__ void look@(float *v) { *v = tex1Dfetch(table@, 0); }\n"
    "void bind@(float *v) {\n  cudaBindTexture(0, table@, v, 64);\n  look@<<<1, 1>>>(v);\n}",
    "__global__ void child@(int *v) { *v = 1; }\n"
    "__global__ void parent@(int *v) {\n  child@<<<1, 1>>>(v);\n  cudaDeviceSynchronize();\n  *v += 1;\n}\n"
    "void start@(int *v) { parent@<<<1, 1>>>(v); }",
    '__constant__ int limit@;\nvoid set@(int n) { cudaMemcpyToSymbol("limit@", &n, sizeof n); }',
    "__global__ void scale@(float *v) { *v = taper(*v); }",
    "#if __CUDACC_VER__ >= 80000\nint recent@;\n#endif",
    "int quiet@; // culift: ignore[removed-api]",
]
FLAGS = [
    "-gencode arch=compute_35,code=sm_35",
    "-gencode arch=compute_52,code=sm_52",
    "-gencode=arch=compute_70,code=compute_70",
    "-gencode arch=compute_80,code=sm_80",
    "-I/usr/local/cuda-11.8/include",
    "-O2",
]


def source(rng, numbers):
    parts = ['#include "common.h"']
    for _ in range(rng.randint(2, 5)):
        parts.append(f'const char *bystander{next(numbers)} = "cudaThreadExit()"; // caf\xe9\t')
        if rng.random() < 0.5:
            parts.append(rng.choice(DECLARATIONS).replace("@", str(next(numbers))))
            continue
        body = [each.replace("@", str(next(numbers))) for each in rng.choices(STATEMENTS, k=3)]
        gap = rng.choice([" ", "\n\t", "\n    "])
        parts.append(f"void host{next(numbers)}(float *data) {{{gap}{gap.join(body)}\n}}")
    return "\n".join(parts) + "\n"


def build_file(rng):
    flags = rng.sample(FLAGS, rng.randint(1, 4))
    if rng.random() < 0.5:
        value = rng.choice([" ", " \\\n\t"]).join(flags)
        return "Makefile", (
            f"# bystander: sm_35, caf\xe9\nFLAGS = {value}\n# bystander\t\n"
            "app: a.cu b.cu taper.cu\n\tnvcc $(FLAGS) $^ -o $@\n"
        )
    return "CMakeLists.txt", (
        "cmake_minimum_required(VERSION 3.18)\n# bystander: sm_35, caf\xe9\n"
        f"set(CMAKE_CUDA_ARCHITECTURES {' '.join(rng.sample(['35', '52', '70', '80'], 2))})\n"
        "project(app LANGUAGES CXX CUDA)\n# bystander\t\nadd_executable(app a.cu b.cu taper.cu)\n"
    )


def project(rng):
    numbers = iter(range(1000))
    texts = {
        ".culift.yaml": "to: 13.0\nfrom: 11.8\n",
        "common.h": "#define WAIT() cudaThreadSynchronize()\nvoid use(int, int);\n__device__ float taper(float);\n",
        "a.cu": source(rng, numbers),
        "b.cu": source(rng, numbers),
        "taper.cu": "__device__ float taper(float v) { return v / 2; }\n",
    }
    name, texts[name] = build_file(rng)
    return {name: text.encode("latin-1") for name, text in texts.items()}


def as_windows_saves(name, text):
    """Make would take the carriage returns for parts of words."""
    return text if name == "Makefile" else BOM + text.replace(b"\n", b"\r\n")


def write(folder, tree):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tree.items():
        (folder / name).write_bytes(text)
    return folder


def read(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def culift(folder, *words):
    run = subprocess.run(["culift", *words, "--format", "json"], cwd=folder, capture_output=True)
    assert run.returncode in (0, 1), run
    return json.loads(run.stdout)


def fixes_in(report, grades):
    return [each["fix"] for each in report["findings"] if each.get("fix", {}).get("safety") in grades]


def replay(folder, grades):
    """Applies the edits that `check` reports, and nothing else, until it reports none."""
    for _ in range(20):
        taken = []
        for fix in fixes_in(culift(folder, "check"), grades):
            edits = [(e["file"], e["offset"], e["offset"] + e["length"], e["text"]) for e in fix["edits"]]
            new = [edit for edit in dict.fromkeys(edits) if edit not in taken]
            if not any(a[0] == b[0] and a[1] <= b[2] and b[1] <= a[2] for a in new for b in taken):
                taken += new
        if not taken:
            return read(folder)
        tree = read(folder)
        for name, start, end, text in reversed(sorted(taken, key=lambda edit: edit[:3])):
            old = tree.get(name, b"")
            tree[name] = old[:start] + text.encode() + old[end:]
        write(folder, tree)
    raise AssertionError("the reported edits do not come to an end")


def bystanders(text):
    return [line for line in text.splitlines(keepends=True) if MARK in line]


def check(top, seed):
    rng = random.Random(seed)
    before = project(rng)
    flags, grades = ([], {"safe"}) if seed % 4 == 3 else (["--unsafe"], {"safe", "unsafe"})

    folder = write(top / "fixed", before)
    report = culift(folder, "fix", *flags)
    after = read(folder)
    assert after != before and not fixes_in(report, grades), "a fix is left"
    assert not any("automatic fix" in each.get("manual", "") for each in report["findings"]), "a fix was withdrawn"
    assert not culift(folder, "fix", *flags)["fixed"] and read(folder) == after, "a second run changes more"

    assert replay(write(top / "replayed", before), grades) == after, "bytes outside the reported spans changed"
    assert all(bystanders(after[name]) == bystanders(text) for name, text in before.items()), "a bystander changed"

    folder = write(top / "from wind\xf6ws", {name: as_windows_saves(name, text) for name, text in before.items()})
    culift(folder, "fix", *flags)
    for name in before:
        assert (folder / name).read_bytes() == as_windows_saves(name, after[name]), f"{name} depends on its endings"
    return {each["rule"] for each in report["fixed"]}


rules = set()
for seed in range(int(sys.argv[2]), int(sys.argv[3]) + 1):
    print(f"seed {seed}", file=sys.stderr)
    rules |= check(Path(sys.argv[1]) / str(seed), seed)
print("fixed:", *sorted(rules))
