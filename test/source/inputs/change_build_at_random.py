"""Usage: change_build_at_random.py FOLDER SEED ROUNDS"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

top, rounds = Path(sys.argv[1]), int(sys.argv[3])
rng = random.Random(int(sys.argv[2]))
project = top / "checkout"
environment = dict(os.environ, XDG_CACHE_HOME=str(top / "cache"))
UNITS = 62  # Enough for the hook to take the build from the cache.
CALLS = ["", "cudaThreadExit();", "cudaThreadSynchronize();", "STOP();", "cudaDeviceReset();"]
GUARDS = ["1", "0", "LEVEL > 1", "defined(OLD)", "CUDART_VERSION < 12000", "defined(HAS_first)"]


def guarded(text):
    return f"#if {rng.choice(GUARDS)}\n{text}\n#endif\n"


def write_unit(number, calls):
    include = guarded(f'#include "{rng.choice(["first", "second"])}.h"')
    body = guarded(f"void run{number}() {{ {rng.choice(calls)} }}")
    (project / f"unit{number}.cu").write_text(f'#include "common.h"\n{include}{body}')


def write_header():
    name = rng.choice(["first", "second"])
    (project / f"{name}.h").write_text(
        f"#define HAS_{name}\n" + guarded(f"inline void {name}() {{ {rng.choice(CALLS)} }}")
    )


def write_common():
    call = rng.choice(["cudaThreadExit", "cudaDeviceReset"])
    (project / "common.h").write_text(f"#define STOP {call}\n")


def write_flags():
    flags = f"-DLEVEL={rng.randint(1, 2)} {rng.choice(['', '-DOLD'])}"
    (project / "flags.mk").write_text(f"FLAGS = -arch=sm_{rng.choice([70, 80])} {flags} $(EXTRA)\n")


def set_variable():
    environment["EXTRA"] = rng.choice(["", "-DOLD"])


def move():
    global project
    project = project.rename(top / f"moved{rng.randrange(10**6)}")


def findings(*arguments):
    command = ["culift", "check", "--to", "13.0", "--format", "json", *arguments]
    result = subprocess.run(command, cwd=project, env=environment, capture_output=True, check=False)
    return result.returncode, json.loads(result.stdout)["findings"]


project.mkdir(parents=True)
(project / ".culift.yaml").touch()
(project / "first.h").touch()
(project / "second.h").touch()
(project / "Makefile").write_text(
    "include flags.mk\nall: $(patsubst %.cu,%.o,$(wildcard *.cu))\n%.o: %.cu\n\tnvcc $(FLAGS) -c $<\n"
)
for number in range(UNITS):
    write_unit(number, [""])
write_common()
write_flags()

edits = [write_header, write_common, write_flags, set_variable, move]
total = 0
for turn in range(rounds):
    edit = edits[turn % len(edits)]
    edit()
    number = rng.randrange(UNITS + 2)
    write_unit(number, CALLS)
    for paths in ([f"unit{number}.cu"], []):
        cached, fresh = findings(*paths), findings("--no-cache", "--exhaustive", *paths)
        assert cached == fresh, f"round {turn}, {edit.__name__}, {paths}:\n{cached}\n{fresh}"
        total += len(fresh[1])
print(f"{rounds} rounds agree, on {total} findings")
