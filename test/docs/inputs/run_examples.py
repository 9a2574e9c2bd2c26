"""Checks the examples of every rule's page, each inside the project that surroundings.txt gives it."""

import json
import re
import subprocess
import sys
from pathlib import Path

FILE_FOR = {
    "cuda": "main.cu",
    "cpp": "main.cpp",
    "make": "Makefile",
    "cmake": "CMakeLists.txt",
    "sh": "build.sh",
    "python": "main.py",
    "cython": "main.pyx",
    "requirements": "requirements.txt",
}
MARK = "@EXAMPLE@\n"


def rules_found(folder: Path, files: dict[str, str], example: str) -> set[str]:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace(MARK, example))
    command = ["culift", "check", "--format", "json"]
    report = subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
    return {finding["rule"] for finding in json.loads(report)["findings"]}


def main() -> int:
    rules, surroundings, top = map(Path, sys.argv[1:])
    projects = {
        rule: dict(re.findall(r"(?ms)^--- (\S+)\n(.*?)(?=^--- |\Z)", text))
        for names, text in re.findall(r"(?ms)^=== (.*?)\n(.*?)(?=^=== |\Z)", surroundings.read_text())
        for rule in names.split()
    }
    faults = []
    for page in sorted(rules.glob("*/*.md")):
        rule = page.stem.replace("_", "-")
        (language, before), (_, after) = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text())
        if projects.get(rule) == {}:
            continue
        files = {".culift.yaml": "to: 13.0\n", **projects.get(rule, {})}
        if not any(MARK in text for text in files.values()):
            files[FILE_FOR[language]] = MARK
        if rule not in rules_found(top / rule / "before", files, before):
            faults.append(f"{page.name}: the first example gets no finding")
        if rule in rules_found(top / rule / "after", files, after):
            faults.append(f"{page.name}: the second example still gets the finding")
    print(*faults, sep="\n", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
