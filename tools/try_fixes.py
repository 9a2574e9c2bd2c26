#!/usr/bin/env python3
"""Generates legacy programs from seeds, fixes them, and runs each on the GPU against a CPU result.

It exits 1 if a program in which culift left no error fails to build, hangs or is wrong.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

from program_pieces import Piece, draw_piece

SECONDS_PER_COMMAND = 120
GOOD_OUTCOMES = ("right", "built", "not built")


@dataclass
class Trial:
    seed: int
    grade: str
    outcome: str
    shapes: list[str]


def write_program(seed: int, folder: Path) -> list[Piece]:
    random = Random(seed)
    pieces = [draw_piece(random) for _ in range(random.choice((1, 1, 2, 3)))]
    headers = sorted({"stdio.h"}.union(*(piece.headers for piece in pieces)))
    source = "".join(f"#include <{header}>\n" for header in headers)
    source += "".join(piece.text.replace("@", str(i)) for i, piece in enumerate(pieces))
    source += "int main() {\n  int wrong = 0;\n"
    for i in range(len(pieces)):
        source += f'  if (check{i}() || cudaDeviceSynchronize()) wrong = printf("piece {i}\\n");\n'
    source += "  return wrong != 0;\n}\n"

    old = any(piece.needs_old_gpu for piece in pieces)
    flags = f"-O2 -arch=sm_{60 if old else random.choice((60, 75))}"
    if any(piece.needs_rdc for piece in pieces):
        flags += " -rdc=true -lcudadevrt"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "main.cu").write_text(source)
    (folder / "Makefile").write_text(
        f"NVCC ?= nvcc\nFLAGS = {flags}\n\napp: main.cu\n\t$(NVCC) $(FLAGS) -o $@ main.cu\n"
    )
    return pieces


def status_of(command: list[str], folder: Path) -> int:
    with (folder.parent / f"{folder.name}.log").open("a") as log:
        return subprocess.run(
            ["timeout", str(SECONDS_PER_COMMAND), *command],
            cwd=folder,
            stdout=log,
            stderr=log,
            check=False,
        ).returncode


def grade_of_fix(folder: Path, options: argparse.Namespace) -> str:
    """The mildest fix that leaves neither an error nor a warning."""
    fix = [str(options.culift.resolve()), "fix", "--from", "11.8", "--to", options.to]
    fix += ["--no-cache", "--fail-on", "warning"]
    for grade, flags in (("safe", []), ("unsafe", ["--unsafe"])):
        status = status_of(fix + flags, folder)
        if status != 1:
            return grade if status == 0 else "crashed"
    return "declined"


def outcome_of(folder: Path, grade: str, options: argparse.Namespace) -> str:
    if grade == "crashed":
        return "no answer"
    if grade == "declined" or options.stop_after == "fix":
        return "not built"
    if status_of(["make", f"NVCC={options.nvcc}"], folder):
        return "does not build"
    if options.stop_after == "build":
        return "built"
    return "wrong" if status_of(["./app"], folder) else "right"


def try_seed(seed: int, options: argparse.Namespace) -> Trial:
    folder = options.scratch / str(seed)
    pieces = write_program(seed, folder)
    grade = grade_of_fix(folder, options) if options.culift else "original"
    shapes = [" ".join(piece.shape) for piece in pieces]
    return Trial(seed, grade, outcome_of(folder, grade, options), shapes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="gets a folder and a log for each seed")
    parser.add_argument("--culift", type=Path, help="without it, the originals are tried")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--to", default="13.0")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--stop-after", choices=("fix", "build", "run"), default="run")
    options = parser.parse_args()

    seeds = range(options.first, options.first + options.count)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        trials = list(pool.map(lambda seed: try_seed(seed, options), seeds))
    faults = [trial for trial in trials if trial.outcome not in GOOD_OUTCOMES]
    for trial in faults:
        print(f"seed {trial.seed}: {trial.grade}, {trial.outcome}: {' | '.join(trial.shapes)}")
    for (grade, outcome), count in sorted(Counter((t.grade, t.outcome) for t in trials).items()):
        print(f"{grade}, {outcome}: {count} ({count / len(trials):.0%})")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
