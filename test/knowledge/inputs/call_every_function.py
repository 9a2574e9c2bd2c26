"""Calls every removed function of api.tsv in generated code, and compares culift's errors with the table."""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

OLDEST_TARGET = (10, 0)
# These only fail in device code, or for some architectures, so they get a kernel and a build file.
ON_DEVICE = "device"
MAKEFILE = "calls.o: calls.cu\n\tnvcc -rdc=true -c calls.cu\n"


def order(release: str) -> tuple[int, ...]:
    return tuple(map(int, release.split(".")))


def errors_at(release: str, rows: list[dict[str, str]], folder: Path) -> set[str]:
    """The names that get an error, given one call of each of `rows`."""
    folder.mkdir(parents=True)
    (folder / ".culift.yaml").touch()
    (folder / "Makefile").write_text(MAKEFILE)
    lines = ["#include <cooperative_groups.h>", "#include <cub/cub.cuh>", "#include <thrust/version.h>"]
    for qualifier, on_device in (("__global__", True), ("", False)):
        calls = [f"  {row['name']}(1);" for row in rows if (row["library"] == ON_DEVICE) == on_device]
        lines += [f"{qualifier} void calls{int(on_device)}() {{", *calls, "}"]
    (folder / "calls.cu").write_text("\n".join(lines).replace("Synchronize(1)", "Synchronize()") + "\n")
    command = ["culift", "check", "--to", release, "--format", "json", "--ignore", "missing-include"]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)
    places = [
        place
        for finding in report["findings"]
        if finding["severity"] == "error"
        for place in (finding, *finding.get("related", []))
    ]
    return {lines[place["line"] - 1].strip().split("(")[0] for place in places}


def main() -> int:
    table, top = Path(sys.argv[1]), Path(sys.argv[2])
    text = [line for line in table.read_text().splitlines() if not line.startswith("#")]
    removed = [row for row in csv.DictReader(text, delimiter="\t") if row["kind"] == "function" and row["removed"]]
    by_release = defaultdict(list)
    for row in removed:
        by_release[max(row["removed"], "10.0", key=order)].append((row, True))
        if row["last_seen"] and order(row["last_seen"]) >= OLDEST_TARGET:
            by_release[row["last_seen"]].append((row, False))

    wrong = []
    for release, expected in by_release.items():
        errors = errors_at(release, [row for row, _ in expected], top / release)
        wrong += [
            f"{row['name']} is {'no' if is_error else 'an'} error at {release}"
            for row, is_error in expected
            if (row["name"] in errors) != is_error
        ]
    print("\n".join(wrong) or f"{len(removed)} functions agree")
    return 1 if wrong or not removed else 0


sys.exit(main())
