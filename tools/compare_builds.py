#!/usr/bin/env python3
"""Shows how the findings and patches of two builds of culift differ over a folder of projects.

Run it around any change that is meant to keep behaviour. It exits 1 if something differs.
"""

import argparse
import difflib
import hashlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any


def describe(finding: dict[str, Any], wording: bool) -> str:
    fix = finding.get("fix", {})
    remedy = fix.get("safety", "declined" if "manual" in finding else "no fix")
    line = (
        f"{finding['file']}:{finding.get('line', 0)}: {finding['severity']} [{finding['rule']}] "
        f"{finding.get('subject', '')} ({remedy}) {finding.get('when', '')}"
    )
    return f"{line} {finding['message']} {fix.get('summary', '')}" if wording else line


def output_of(culift: Path, project: Path, arguments: list[str], memory: Path | None) -> str:
    """What a build prints for a project. The answers of a build that never changes are worth keeping."""
    identity = f"{culift} {culift.stat().st_mtime_ns} {project} {arguments}"
    kept = memory and memory / hashlib.sha256(identity.encode()).hexdigest()
    if kept and kept.exists():
        return kept.read_text()
    result = subprocess.run([culift, *arguments], cwd=project, capture_output=True, check=False)
    if result.returncode not in (0, 1, 2):
        sys.exit(
            f"{culift} exited {result.returncode} in {project}:\n{result.stderr.decode(errors='replace')}"
        )
    text = result.stdout.decode(errors="replace")
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(text)
    return text


def views_of(culift: Path, project: Path, options: argparse.Namespace) -> dict[str, list[str]]:
    def run(*arguments: str) -> str:
        return output_of(
            culift.resolve(), project, [*arguments, "--to", options.to, "."], options.keep
        )

    findings = json.loads(run("check", "--format", "json") or "{}").get("findings", [])
    views = {"findings": [describe(finding, options.wording) for finding in findings]}
    if not options.no_patches:
        fixable = any("fix" in finding for finding in findings)
        views["patch"] = run("fix", "--unsafe", "--diff").splitlines() if fixable else []
    return views


def differences(project: Path, options: argparse.Namespace) -> list[str]:
    old, new = (views_of(culift, project, options) for culift in (options.old, options.new))
    return [
        line
        for view in old
        for line in difflib.unified_diff(
            old[view],
            new[view],
            f"{project.name}: old {view}",
            f"{project.name}: new {view}",
            n=0,
            lineterm="",
        )
        if not line.startswith("@@")
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("folder", type=Path, help="each folder in it is one project")
    parser.add_argument("--only", default="*", metavar="GLOB", help="the projects to take")
    parser.add_argument("--to", default="13.0")
    parser.add_argument("--wording", action="store_true", help="compare messages and summaries too")
    parser.add_argument("--no-patches", action="store_true")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="reuse each build's answers from here"
    )
    options = parser.parse_args()

    projects = sorted(path.resolve() for path in options.folder.glob(options.only) if path.is_dir())
    if not projects:
        parser.error(f"no project in {options.folder}")
    differing = 0
    with ThreadPoolExecutor(2) as pool:
        for lines in pool.map(lambda project: differences(project, options), projects):
            differing += bool(lines)
            print(*lines, sep="\n", end="\n" if lines else "", flush=True)
    print(f"{differing} of {len(projects)} projects differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
