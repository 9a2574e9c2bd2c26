#!/usr/bin/env python3
"""Adds to api.tsv the names that the libraries beside the toolkit have lost, as their real headers and GCC show."""

import argparse
import re
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from derive import Table


@dataclass
class Edition:
    """The oldest version of a library that exists for the CUDA releases from `first` to `last`."""

    first: str
    last: str
    package: str  # A requirement for pip, or one for conda behind "conda:".


@dataclass
class Library:
    name: str
    headers: list[str]
    names: str
    editions: list[Edition]


def wheels(stem: str) -> list[Edition]:
    return [
        Edition("11.8", "11.8", f"{stem}-cu11"),
        Edition("12.0", "12.9", f"{stem}-cu12"),
        Edition("13.0", "13.0", f"{stem}==13.0.*"),
    ]


LIBRARIES = [
    Library(
        "cudnn",
        ["cudnn.h"],
        r"cudnn[A-Z]\w+|CUDNN_\w+",
        [
            Edition("10.0", "10.2", "conda:cudnn=7.6.5"),
            Edition("11.0", "12.9", "nvidia-cudnn-cu12==8.9.*"),
            Edition("13.0", "13.0", "nvidia-cudnn-cu13"),
        ],
    ),
    Library(
        "cutensor",
        ["cutensor.h"],
        r"cutensor[A-Z]\w+|CUTENSOR_\w+",
        [Edition("11.0", "12.9", "cutensor-cu12==1.7.*"), Edition("13.0", "13.0", "cutensor-cu13")],
    ),
    Library(
        "cupti",
        ["cupti.h"],
        r"cupti[A-Z]\w+|CU[Pp][Tt][Ii]_\w+|cuda\w+_params",
        wheels("nvidia-cuda-cupti"),
    ),
    Library("nvml", ["nvml.h"], r"nvml[A-Z]\w+|NVML_\w+", wheels("nvidia-nvml-dev")),
    Library("nvjpeg", ["nvjpeg.h"], r"nvjpeg[A-Z]\w+|NVJPEG_\w+", wheels("nvidia-nvjpeg")),
]


def fetch_headers(package: str, downloads: Path) -> Path:
    top = downloads / re.sub(r"\W", "_", package)
    if top.exists():
        return top
    with tempfile.TemporaryDirectory(dir=downloads) as name:
        folder = Path(name)
        if package.startswith("conda:"):
            create = ["micromamba", "create", "-qy", "--no-deps", "-c", "conda-forge"]
            subprocess.run([*create, "-p", folder / "top", package[6:]], check=True)
            (folder / "top/include").rename(top)
            return top
        download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-cache-dir"]
        subprocess.run([*download, "-d", folder, package], check=True)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wheel.extractall(folder, [x for x in wheel.namelist() if "/include/" in x])
        next(folder.rglob("include")).rename(top)
    return top


def run_gcc(library: Library, folders: list[Path], code: str, *options: str) -> str:
    source = "".join(f"#include <{header}>\n" for header in library.headers) + code
    command = ["g++", "-w", "-xc++", "-", *(f"-I{folder}" for folder in folders), *options]
    result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    return result.stdout + result.stderr


def declared_names(library: Library, folders: list[Path]) -> dict[str, str]:
    """Each name that the compiler accepts, with its kind. Macros without a value are include guards."""
    text = run_gcc(library, folders, "", "-E", "-P", "-dD")
    words = sorted({x for x in re.findall(r"\w+", text) if re.fullmatch(library.names, x)})
    probes = "".join(
        f"#ifndef {x}\nnamespace probe_{x} {{ using ::{x}; }}\n#endif\n" for x in words
    )
    refused = set(
        re.findall(
            r"error: .(\w+). has not been declared",
            run_gcc(library, folders, probes, "-fsyntax-only"),
        )
    )
    guards = set(re.findall(r"(?m)^#define (\w+) *$", text))
    macros = set(re.findall(r"(?m)^#define (\w+)", text))
    called = set(re.findall(r"(\w+) *\(", text))

    def kind(name: str) -> str:
        if name in macros:
            return "macro"
        if name in called:
            return "function"
        return "constant" if name.split("_")[0].isupper() else "type"

    return {x: kind(x) for x in words if x not in refused | guards}


def lost_names(downloads: Path, toolkits: list[Path]) -> list[dict[str, str]]:
    """As rows of api.tsv. `toolkits` are the include folders of CUDA 11.8 and of a 13.x."""
    downloads.mkdir(parents=True, exist_ok=True)
    found = []
    for library in LIBRARIES:
        names = []
        for edition in library.editions:
            toolkit = toolkits[0 if edition.last < "12" else 1]
            names.append(
                (
                    edition,
                    declared_names(library, [fetch_headers(edition.package, downloads), toolkit]),
                )
            )
        for (old, before), (new, after) in pairwise(names):
            gone = [x for x in before if x not in after and x not in names[-1][1]]
            print(f"{library.name}: {len(gone)} of {len(before)} names are gone from {new.package}")
            # A wheel for CUDA 12 is that of its last release, so nothing is claimed of the earlier ones.
            removed = new.last if new.package.endswith("-cu12") else new.first
            found += [
                {
                    "name": x,
                    "library": library.name,
                    "kind": before[x],
                    "last_seen": old.last,
                    "removed": removed,
                }
                for x in gone
            ]
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("downloads", type=Path, help="where the headers are kept")
    parser.add_argument(
        "toolkits", type=Path, nargs=2, help="the include folders of CUDA 11.8 and of 13.0"
    )
    options = parser.parse_args()
    api = Table(Path(__file__).parent.parent / "rules/data/api.tsv")
    known = {row["name"] for row in api.rows}
    for cells in lost_names(options.downloads, options.toolkits):
        if cells["name"] not in known:
            known.add(api.add(**cells)["name"])
    api.save()
    return 0


if __name__ == "__main__":
    sys.exit(main())
