"""Times culift on projects: `check` with an empty cache and after an edit, then each command with a full cache.

Without a PROJECT it writes one of --units units. Projects are copied first, so they are never changed.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float


def write_project(folder: Path, units: int) -> None:
    folder.mkdir()
    (folder / "Makefile").write_text(
        "app: $(patsubst %.cu,%.o,$(wildcard *.cu))\n\tnvcc -arch=sm_80 $^ -o $@\n"
        "%.o: %.cu\n\tnvcc -arch=sm_80 -c $< -o $@\n"
    )
    for unit in range(units):
        names = [f"scale{unit}_{kernel}" for kernel in range(20)]
        kernels = [f"__global__ void {name}(float *v) {{ v[threadIdx.x] *= 2; }}" for name in names]
        launches = [f"  {name}<<<1, 32>>>(v);" for name in names]
        launcher = [f"void run{unit}(float *v) {{", *launches, "  cudaThreadSynchronize();", "}"]
        (folder / f"unit{unit}.cu").write_text("\n".join([*kernels, *launcher, ""]))


def run_culift(culift: Path, project: Path, cache: Path, *arguments: str | Path) -> Cost:
    start = time.monotonic()
    child = subprocess.Popen(
        [culift, *arguments],
        cwd=project,
        env={**os.environ, "XDG_CACHE_HOME": str(cache)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"culift {arguments[0]} failed in {project}")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(name: str, project: Path, options: argparse.Namespace) -> None:
    culift = options.culift.resolve()
    cache = project.with_name("cache")
    unit = min(project.rglob("*.cu"))

    def cold() -> Cost:
        shutil.rmtree(cache, ignore_errors=True)
        return timed("check")

    def timed(*arguments: str | Path) -> Cost:
        return run_culift(culift, project, cache, *arguments, "--to", "13.0")

    def edited() -> Cost:
        unit.write_bytes(unit.read_bytes() + b"\n")
        return timed("check", unit)

    commands = [f"check --format {each}" for each in ("text", "json", "sarif", "gitlab", "html")]
    commands += ["fix --diff", "fix --unsafe --diff", "explain cudaThreadExit"]
    commands += ["check --compile", "validate --unsafe"] if options.with_nvcc else []
    kinds: dict[str, Callable[[], Cost]] = {"cold": cold, "one edited file": edited}
    kinds |= {command: partial(timed, *command.split()) for command in commands}
    for kind, run in kinds.items():
        costs = [run() for _ in range(options.runs)]
        wall = statistics.median(cost.wall for cost in costs)
        cpu = statistics.median(cost.cpu for cost in costs)
        peak = max(cost.megabytes for cost in costs)
        print(f"{name}, {kind}: {wall:.2f} s, {cpu:.2f} s of CPU, {peak:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", metavar="PROJECT", nargs="*", type=Path)
    parser.add_argument("--culift", type=Path, default=Path("build/bin/culift"))
    parser.add_argument("--units", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3, help="times are the median of this many")
    parser.add_argument("--with-nvcc", action="store_true", help="also --compile and validate")
    options = parser.parse_args()
    for source in options.projects or [None]:
        with tempfile.TemporaryDirectory() as scratch:
            project = Path(scratch) / "project"
            if source:
                shutil.copytree(
                    source, project, symlinks=True, ignore=shutil.ignore_patterns(".git")
                )
            else:
                write_project(project, options.units)
            name = source.name if source else f"{options.units} units"
            measure(name, project, options)


if __name__ == "__main__":
    main()
