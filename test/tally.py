"""Adds up JUnit reports, prints one closing line, and fails unless tests ran and all passed."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("status") == "notrun":
        return "skipped"
    return "passed"


def main(reports: list[str]) -> int:
    counts: Counter[str] = Counter()
    for report in reports:
        try:
            counts.update(map(outcome, ElementTree.parse(report).iter("testcase")))
        except (OSError, ElementTree.ParseError) as error:
            print(f"{report}: the test runner left no report: {error}")
            counts["failed"] += 1
    print(", ".join(f"{counts[name]} {name}" for name in ("passed", "failed", "skipped")))
    return 0 if counts["passed"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
