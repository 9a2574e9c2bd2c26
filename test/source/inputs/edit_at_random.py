"""Edits a small project at random, and compares cached runs with uncached ones after each edit."""

import os
import random
import subprocess
import sys
from pathlib import Path

top = Path(sys.argv[1])
project, cache = top / "project", top / "cache"
rng = random.Random(8)

BODIES = [
    "",
    "cudaThreadExit();",
    "WAIT();",
    "\n#ifdef EXTRA\ncudaThreadSynchronize();\n#endif\n",
    "Card card; card.clockRate;",
]
HEADERS = [
    "#define WAIT cudaThreadSynchronize\ntypedef cudaDeviceProp Card;\n",
    "#define WAIT cudaDeviceSynchronize\ntypedef cudaDeviceProp Card;\n",
    "#define WAIT cudaDeviceSynchronize\nstruct Card { int clockRate; };\n",
]


def write(name, text):
    path = project / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    # Only content may tell versions apart.
    os.utime(path, (1, 1))


def edit_source(name=None):
    name = name or rng.choice("ab")
    call = "__global__ void k() { other(); }" if name == "a" else "__device__ void other() {}"
    body = " ".join(rng.sample(BODIES, 3))
    write(f"{name}.cu", f"#include <common.h>\n__device__ void other();\n{call}\nvoid f() {{{body}}}")


def edit_header():
    write("second/inner.h", rng.choice(HEADERS))


def toggle_shadowing_header():
    if (project / "first/common.h").exists():
        (project / "first/common.h").unlink()
    else:
        write("first/common.h", rng.choice(HEADERS))


def edit_build():
    flags = " ".join(f for f in ("-DEXTRA", "-rdc=true", "-Ifirst") if rng.random() < 0.5)
    write("Makefile", f"app: a.cu b.cu\n\tnvcc -arch=sm_80 {flags} -Isecond $^ -o $@\n")


def damage_cache():
    for entry in cache.rglob("llvmcache-*"):
        data = entry.read_bytes()
        entry.write_bytes(rng.choice([data[: len(data) // 2], data[:-1] + b"\x7f", b""]))


def start(*flags, cache_home=cache):
    return subprocess.Popen(
        ["culift", "check", "--format", "json", *flags],
        cwd=project,
        env={**os.environ, "XDG_CACHE_HOME": str(cache_home)},
        stdout=subprocess.PIPE,
    )


def output(run):
    text = run.communicate()[0]
    assert run.returncode in (0, 1), run.returncode
    return text


write(".culift.yaml", "")
write("second/common.h", '#include "inner.h"\n')
edit_source("a")
edit_source("b")
edit_header()
edit_build()
edits = [edit_source, edit_header, toggle_shadowing_header, edit_build]
results = set()
for step in range(40):
    (damage_cache if step % 10 == 9 else rng.choice(edits))()
    expected = output(start("--no-cache"))
    results.add(expected)
    for run in [start(), start("-j", rng.choice("14"))]:
        assert output(run) == expected, f"step {step}"

assert len(results) > 15, "the edits hardly changed the findings"
assert output(start(cache_home=project / "Makefile")) == expected
stored = {entry: entry.stat().st_mtime_ns for entry in cache.rglob("llvmcache-*")}
assert stored and output(start()) == expected
assert stored == {entry: entry.stat().st_mtime_ns for entry in cache.rglob("llvmcache-*")}, (
    "an unchanged project was parsed again"
)
