#!/usr/bin/env python3
"""Takes the names that an older real header has and a newer lacks, and compares culift's word with the compiler's.

It exits 1 if they agree on less than 99% of a library's names.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import derive_companions
from derive import PUBLIC, Row, Table, can_probe, open_toolkit, order, usable_names
from toolkit_scan import Toolkit, library_of

TABLES = Path(__file__).parent.parent / "rules/data"
LEAST_AGREEMENT = 0.99
NAMESPACES = {
    "thrust": ["thrust"],
    "cub": ["cub"],
    "cooperative_groups": ["cooperative_groups"],
    "libcudacxx": ["cuda", "cuda::std", "cuda::ptx", "cuda::mr"],
}
FOLDERS = {"thrust": "thrust", "cub": "cub", "cuda": "libcudacxx"}
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


@dataclass
class Verdict:
    row: Row
    last_seen: str
    target: str
    is_refused: bool
    last_missing: str = ""  # Set if a later release has it again.


def spelled_names(toolkit: Toolkit) -> dict[str, Row]:
    """Every word of the headers that could be a public name, whether or not it is one."""
    rows: dict[str, Row] = {}
    for header, path in sorted(toolkit.paths.items()):
        library = library_of(header) or FOLDERS.get(header.split("/")[0], "")
        if library not in toolkit.libraries:
            continue
        text = COMMENT.sub(" ", path.read_text(errors="replace"))
        macros = dict(re.findall(r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)(.*)", text))
        called = set(re.findall(r"(\w+)\s*\(", text))
        for word in set(re.findall(r"\b[A-Za-z]\w+", text)):
            if word in macros:
                # Macros without a value are include guards.
                is_public = macros[word].strip() and re.match(f"{PUBLIC.pattern}|THRUST_", word)
                kind, names = "macro", [word] if is_public else []
            else:
                kind = "function" if word in called else "constant" if word.isupper() else "type"
                names = [f"{space}::{word}" for space in NAMESPACES.get(library, [])]
                names = names or ([word] if PUBLIC.fullmatch(word) else [])
            for name in names:
                if kind == "macro" or name not in rows:
                    rows[name] = defaultdict(str, name=name, library=library, kind=kind)
    return rows


def toolkit_verdicts(toolkits: list[Toolkit]) -> Iterator[Verdict]:
    spelled = [spelled_names(toolkit) for toolkit in toolkits]
    lost = [
        [row for name, row in before.items() if name not in after and can_probe(row, new)]
        for (before, after), new in zip(pairwise(spelled), toolkits[1:], strict=True)
    ]
    usable = [
        usable_names(toolkit, [row for rows in lost[: i + 1] for row in rows])
        for i, toolkit in enumerate(toolkits)
    ]
    for i, (old, new) in enumerate(pairwise(toolkits)):
        for row in lost[i]:
            if row["name"] in usable[i]:
                later = [row["name"] in names for names in usable[i + 1 :]]
                last_missing = toolkits[i + later.index(True)].release if any(later) else ""
                yield Verdict(row, old.release, new.release, not later[0], last_missing)


def companion_verdicts(downloads: Path, toolkits: list[Toolkit]) -> Iterator[Verdict]:
    folders = [toolkits[0].folders[-1], toolkits[-1].folders[-1]]
    for cells in derive_companions.lost_names(downloads, folders):
        yield Verdict(defaultdict(str, cells), cells["last_seen"], cells["removed"], True)


def names_with_error(culift: str, target: str, names: list[str]) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        uses = "".join(f"void use{i}() {{ {name}(); }}\n" for i, name in enumerate(names))
        (Path(folder) / "uses.cu").write_text(uses)
        command = [culift, "check", "--no-cache", "--format", "json", "--to", target, folder]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    places = errors + [place for finding in errors for place in finding.get("related", [])]
    return {names[place["line"] - 1] for place in places}


def record(missed: list[Verdict]) -> None:
    api = Table(TABLES / "api.tsv")
    known = {row["name"]: row for row in api.rows}
    for verdict in missed:
        name = verdict.row["name"]
        if name not in known:
            known[name] = api.add(**verdict.row)
        if not known[name]["removed"]:
            known[name].update(
                last_seen=verdict.last_seen,
                removed=verdict.target,
                last_missing=verdict.last_missing,
            )
    api.save()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("culift")
    parser.add_argument("nvcc", nargs="+", help="each is compared with the one before")
    parser.add_argument("--companions", type=Path, help="fetch cuDNN and the like into this folder")
    parser.add_argument("--record", action="store_true", help="add the missed names to api.tsv")
    options = parser.parse_args()

    toolkits = [open_toolkit(TABLES, nvcc) for nvcc in options.nvcc]
    toolkits.sort(key=lambda toolkit: order(toolkit.release))
    verdicts = list(toolkit_verdicts(toolkits))
    if options.companions:
        verdicts += companion_verdicts(options.companions, toolkits)

    wrong: list[Verdict] = []
    for target in sorted({verdict.target for verdict in verdicts}):
        asked = [verdict for verdict in verdicts if verdict.target == target]
        errors = names_with_error(options.culift, target, [each.row["name"] for each in asked])
        wrong += [each for each in asked if each.is_refused != (each.row["name"] in errors)]
    for each in wrong:
        print(f"{'missed' if each.is_refused else 'false'} in {each.target}: {each.row['name']}")

    shares = []
    for library in sorted({verdict.row["library"] for verdict in verdicts}):
        total, bad = (sum(v.row["library"] == library for v in some) for some in (verdicts, wrong))
        shares.append(1 - bad / total)
        print(f"{library}: agrees on {total - bad} of {total}")
    if options.record:
        record([verdict for verdict in wrong if verdict.is_refused])
    return 0 if shares and min(shares) >= LEAST_AGREEMENT else 1


if __name__ == "__main__":
    sys.exit(main())
