"""Holds the project of one rule test to what must be true of every project.

Its findings survive comments, other names for its variables and another order of its units. A second
fix changes nothing. Where nvcc is at hand, the fixed text has no error that the old text lacked.
A test with a line `VARIES: KIND, because ...` is spared that one check.
"""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

Project = dict[str, bytes]

SOURCE = re.compile(r"\.(cu|cuh|c|cc|cpp|h|hpp)$")
# Each of these once misled a rule that searched the text.
COMMENT = b"""/* using namespace std; namespace cuda { namespace thrust { struct textureReference; ~Guard();
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_OMP
#define CCCL_IGNORE_DEPRECATED_CPP_DIALECT
#define __global__
#include "absent.h"
#if 0
   result_type argument_type cudaMemLocation template <> kernel<<<1, 1>>>(); cudaThreadExit(); */
"""
SUFFIX = b"MajorVerDesc"
DECLARED = re.compile(rb"[(,;{]\s*(?:const )?(?:int|float|double|bool|unsigned) \**([a-z]\w*) ?[,;)=]")
UNIT = re.compile(rb"(?<= )[\w/]+\.(?:cu|cpp)(?=[ )\n])")


def with_comments(project: Project) -> Project:
    return {
        name: COMMENT + text if SOURCE.search(name) and text.isascii() else text
        for name, text in project.items()
    }


def with_other_names(project: Project) -> Project:
    everything = b"\n".join(project.values())
    sources = b"\n".join(text for name, text in project.items() if SOURCE.search(name))
    # A member, a word in a string and a name of CUDA's own mean something beyond the file.
    names = [
        name
        for name in set(DECLARED.findall(sources))
        if not re.search(rb'(\.|->|::|[<"%%#]|## )%s\b|\b%s( ?\(|\.[a-z]{1,3}[">]| ##)' % (name, name), everything)
        and not re.search(rb"(?m)^#.*\b%s\b" % name, sources)
    ]
    pattern = re.compile(rb"(?<![\\\w])(%s)\b" % b"|".join(names or [b"$^"]))
    return {
        name: pattern.sub(rb"\1" + SUFFIX, text) if names and SOURCE.search(name) else text
        for name, text in project.items()
    }


def with_units_reversed(project: Project) -> Project:
    def reverse(line: bytes) -> bytes:
        units = UNIT.findall(line)
        # A rule's first prerequisite, and a source beside an option, have a place that matters.
        if re.search(rb":|\s-", line):
            return line
        return UNIT.sub(lambda _: units.pop(), line)

    return {
        name: b"".join(map(reverse, text.splitlines(keepends=True)))
        if name.endswith(("Makefile", "CMakeLists.txt"))
        else text
        for name, text in project.items()
    }


def read(folder: Path) -> Project:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def write(folder: Path, project: Project) -> None:
    for name, text in project.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text)


def culift(folder: Path, *arguments: str) -> str:
    command = ["culift", *arguments, "--to", "13.0", "--format", "json"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode in (0, 1, 2) and result.stdout, result.stderr
    return result.stdout


def verdicts(folder: Path) -> Counter[tuple[str, str, str]]:
    return Counter(
        (each["rule"], each["severity"], each.get("fix", {}).get("safety", "no fix"))
        for each in json.loads(culift(folder, "check"))["findings"]
    )


def errors_of(source: Path, top: Path) -> set[str]:
    command = ["nvcc", "-arch=sm_75", "-std=c++17", "-rdc=true", "--extended-lambda", "-w", "-ptx"]
    command += ["-o", "/dev/null", f"-I{top}", source.name]
    result = subprocess.run(command, cwd=source.parent, capture_output=True, text=True, check=False)
    return set(re.findall(r"error *: (.*)", result.stdout + result.stderr))


def main() -> int:
    test, top = Path(sys.argv[1]), Path(sys.argv[2])
    spared = re.findall(r"(?m)^VARIES: (\w+), because", test.read_text(errors="replace"))
    shutil.rmtree(top, ignore_errors=True)
    if b"//--- " not in test.read_bytes():
        return 0
    plain, fixed = top / "plain", top / "fixed"
    subprocess.run(["split-file", test, plain], check=True)
    (plain / ".culift.yaml").touch()
    project = read(plain)
    expected = verdicts(plain)

    faults = []
    variations: dict[str, Callable[[Project], Project]] = {
        "comments": with_comments,
        "names": with_other_names,
        "order": with_units_reversed,
    }
    for kind, vary in variations.items():
        if kind not in spared and (varied := vary(project)) != project:
            write(top / kind, varied)
            if (found := verdicts(top / kind)) != expected:
                faults.append(f"{kind}: lost {dict(expected - found)}, gained {dict(found - expected)}")

    if any(remedy != "no fix" for _, _, remedy in expected):
        write(fixed, project)
        left = json.loads(culift(fixed, "fix", "--unsafe"))["findings"]
        once = read(fixed)
        culift(fixed, "fix", "--unsafe")
        if read(fixed) != once:
            faults.append("a second fix changed the project")
        broken = {each["file"] for each in left if each["severity"] == "error"}
        for name, text in once.items() if shutil.which("nvcc") and "compiling" not in spared else ():
            if name.endswith(".cu") and text != project.get(name) and name not in broken:
                new = errors_of(fixed / name, fixed)
                # A missing header stops the compiler before it can show what the old text lacked.
                old = errors_of(plain / name, plain) if new else set()
                if new - old and not any("No such file" in error for error in old):
                    faults.append(f"compiling: {name}: {sorted(new - old)}")
    print(*faults, sep="\n", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
