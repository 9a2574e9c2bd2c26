"""Writes the small projects of the tests of limits, one in each folder."""

from pathlib import Path


def repeated(text: str, count: int) -> str:
    """`{n}` counts from 0, and `{next}` from 1."""
    return "".join(text.format(n=n, next=n + 1) for n in range(count))


def nested(inner: str, count: int, opening: str = "( ", closing: str = " )") -> str:
    return opening * count + inner + closing * count


def project(folder: str, files: dict[str, str]) -> None:
    Path(folder).mkdir()
    for name, text in {"main.cu": "__global__ void work() {}\n", **files}.items():
        (Path(folder) / name).write_text(text)
