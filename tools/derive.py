#!/usr/bin/env python3
"""Derives api.tsv, signatures.tsv and includes.tsv from installed CUDA toolkits, or checks api.tsv against one."""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from toolkit_scan import Declaration, Scan, Toolkit, ToolkitError, library_of

Row = dict[str, str]

# Names that rules ask about beyond those of Thrust and CUB, with the header that users include for each.
TRACKED = {
    "CUDA_VERSION": "cuda.h",
    "CUDART_VERSION": "cuda_runtime_api.h",
    "CUBLAS_VERSION": "cublas_v2.h",
    "CUFFT_VERSION": "cufft.h",
    "CUSPARSE_VERSION": "cusparse.h",
    "CUB_VERSION": "cub/version.cuh",
    "THRUST_VERSION": "thrust/version.h",
}
PUBLIC = re.compile(
    r"(cu[a-zA-Z]|CU|npp|Npp|NPP|nvrtc|NVRTC|PFN_)\w+(::\w+)?|(thrust|cub|cooperative_groups)::[a-zA-Z]\w*"
)
# Their removal depends on the side or the architecture that calls them, which a lookup of the name does not show.
CONDITIONAL = re.compile(r"cudaDeviceSynchronize|__CUDACC_VER__|(__)?(shfl\w*|all|any|ballot)")
INTERNAL = re.compile(
    r"(thrust|cub)/(system/cuda/|iterator/|device/)?(detail|agent|dispatch)/\w+\.(h|cuh)"
)
INTEROP = re.compile(r".*(GL|Egl|VDPAU|_gl_|_egl_|_vdpau_).*")


def order(release: str) -> tuple[int, ...]:
    return tuple(map(int, release.split(".")))


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        lines = path.read_text().splitlines()
        self.comments = [line for line in lines if line.startswith("#")]
        self.columns, *cells = (line.split("\t") for line in lines if not line.startswith("#"))
        self.rows: list[Row] = [
            defaultdict(str, zip(self.columns, row, strict=False)) for row in cells
        ]

    def add(self, **cells: str) -> Row:
        self.rows.append(defaultdict(str, cells))
        return self.rows[-1]

    def save(self) -> None:
        rows = sorted([row[column] for column in self.columns] for row in self.rows)
        lines = [*self.comments, *("\t".join(row).rstrip("\t") for row in [self.columns, *rows])]
        self.path.write_text("\n".join(lines) + "\n")


def can_probe(row: Row, toolkit: Toolkit) -> bool:
    is_member = (
        row["kind"] == "function"
        and row["name"].startswith("cub::")
        and row["name"].count("::") > 1
    )
    if row["kind"] == "header":
        return row["library"] in toolkit.libraries
    return (
        row["library"] in toolkit.libraries
        and not is_member
        and not CONDITIONAL.fullmatch(row["name"])
        and not INTEROP.fullmatch(row["name"])
    )


def usable_names(toolkit: Toolkit, rows: list[Row]) -> set[str]:
    """Those of `rows` that the toolkit's compiler accepts, found with one compilation."""
    names = [row for row in rows if row["kind"] != "header"]
    code = ""
    for line, row in enumerate(names, 1):
        name = row["name"]
        use = f"using T = decltype({name});" if row["kind"] == "field" else f"using ::{name};"
        probe = f'#line {line} "names"\nnamespace probe{line} {{ {use} }}\n'
        code += probe if "::" in name else f"#ifndef {name}\n{probe}#endif\n"
    code += '#line 1 "end"\nusing ::reached_the_end;\n'
    headers = [
        header for header in toolkit.headers if not INTEROP.fullmatch(header) and is_probed(header)
    ]
    output = toolkit.compile(headers, code, "-c", "-w", "-Xcudafe", "--error_limit=100000").stderr
    if "reached_the_end" not in output:
        raise ToolkitError(f"the compiler of {toolkit.release} stopped early:\n{output[-2000:]}")
    failed = {int(line) for line in re.findall(r"^names\((\d+)\): error", output, re.MULTILINE)}
    usable = {row["name"] for line, row in enumerate(names, 1) if line not in failed}
    return usable | {row["name"] for row in rows if row["name"] in toolkit.files}


def is_probed(header: str) -> bool:
    """Leaves out the headers that declare the same names as others."""
    return header != "cublas.h" and not header.startswith("nvtx3/")


def exports(toolkit: Toolkit, library: str) -> set[str] | None:
    """The symbols of an installed shared library, or None if it is not installed."""
    stem = {"runtime": "cudart"}.get(library, library)
    files = {
        path.resolve() for top in toolkit.folders for path in top.parent.glob(f"lib*/lib{stem}*.so")
    }
    if not files:
        return None
    listing = subprocess.run(
        ["nm", "-D", "--defined-only", *files], capture_output=True, text=True, check=True
    )
    return set(re.findall(r" (\w+)(?:@.*)?$", listing.stdout, re.MULTILINE))


def check(tables: Path, toolkit: Toolkit) -> list[str]:
    """What api.tsv says of this release and the compiler denies."""
    now = order(toolkit.release)
    rows = [row for row in Table(tables / "api.tsv").rows if can_probe(row, toolkit)]
    gone = [
        row
        for row in rows
        if row["removed"] and order(row["removed"]) <= now <= order(row["last_missing"] or "99")
    ]
    # A name is known to be there from its deprecation to its last sighting. It may not have existed before.
    there = [
        row
        for row in rows
        if row["last_seen"]
        and order(row["deprecated"] or row["last_seen"]) <= now <= order(row["last_seen"])
    ]
    usable = usable_names(toolkit, gone + there)
    print(f"CUDA {toolkit.release}: probed {len(gone)} removed and {len(there)} remaining names")
    # NPP still declares many functions that it no longer exports.
    undead = [
        row
        for row in gone
        if row["name"] in usable and not (row["library"] == "npp" and row["unexported"])
    ]
    return [f"{row['name']} is still there" for row in undead] + [
        f"{row['name']} is missing" for row in there if row["name"] not in usable
    ]


def describe(name: str, declaration: Declaration) -> Row:
    library = next(filter(None, map(library_of, sorted(declaration.files))), "")
    return defaultdict(str, name=name, library=library, kind=declaration.kind)


def is_public(name: str, declaration: Declaration) -> bool:
    is_guard = declaration.kind == "macro" and not name.startswith("PFN_") and not declaration.alias
    is_member = "::" in name and name.split("::")[0] not in ("thrust", "cub", "cooperative_groups")
    if (
        is_guard
        or "DETAIL" in name
        or (is_member and (declaration.kind != "field" or "reserved" in name.lower()))
    ):
        return False
    return bool(PUBLIC.fullmatch(name)) and bool(describe(name, declaration)["library"])


def update_names(api: Table, old: Toolkit, before: Scan, new: Toolkit, after: Scan) -> None:
    known = {row["name"]: row for row in api.rows}
    libraries = old.libraries & new.libraries
    missing = [
        describe(x, found)
        for x, found in before.names.items()
        if x not in after.names and is_public(x, found)
    ]
    # The fields of a removed type need no rows of their own.
    missing = [
        row
        for row in missing
        if row["kind"] != "field" or row["name"].split("::")[0] in after.names
    ]
    missing += [
        defaultdict(str, name=header, library=library_of(header), kind="header")
        for header in old.headers
        if header not in new.files
    ]
    missing = [row for row in missing if row["library"] in libraries and row["name"] not in known]
    standing = [
        row
        for row in api.rows
        if not row["removed"] and order(row["last_seen"]) < order(new.release)
    ]
    candidates = [row for row in missing + standing if can_probe(row, new)]
    was_usable, is_usable = usable_names(old, candidates), usable_names(new, candidates)
    symbols = {library: exports(new, library) for library in {row["library"] for row in candidates}}
    for row in candidates:
        name, exported = row["name"], symbols[row["library"]]
        if name in is_usable:
            row["last_seen"] = new.release
        elif name in was_usable:
            row = known.get(name) or api.add(**row)
            row.update(last_seen=old.release, removed=new.release)
            if name in before.names and before.names[name].alias in after.names:
                row["alias"] = before.names[name].alias
            if (
                row["kind"] == "function"
                and "::" not in name
                and exported is not None
                and name not in exported
            ):
                row["unexported"] = new.release


def update_deprecations(api: Table, before: Scan, new: Toolkit, after: Scan) -> None:
    known = {row["name"]: row for row in api.rows}
    for name, declaration in after.names.items():
        # One overload that is not deprecated clears the name.
        is_new = (
            declaration.marks == {True}
            and name in before.names
            and before.names[name].marks != {True}
        )
        if is_new and is_public(name, declaration):
            row = known.get(name) or api.add(**describe(name, declaration), last_seen=new.release)
            if row["mark"] != "warns":
                row.update(mark="warns", deprecated=new.release)


def arities_of(name: str, scan: Scan) -> set[int]:
    """Follows macros such as cuCtxCreate to the function behind them."""
    for _ in range(4):
        declaration = scan.names.get(name)
        if not declaration or not declaration.alias:
            return declaration.arities if declaration else set()
        name = declaration.alias
    return set()


def update_signatures(signatures: Table, before: Scan, new: Toolkit, after: Scan) -> None:
    known = {(row["name"], row["count"]) for row in signatures.rows}
    for name, declaration in before.names.items():
        accepted = arities_of(name, after)
        if "::" in name or not accepted or not is_public(name, declaration):
            continue
        library = describe(name, declaration)["library"]
        for count in arities_of(name, before) - accepted:
            if (name, str(count)) not in known:
                signatures.add(
                    name=name, library=library, changed=new.release, scope="all", count=str(count)
                )


def home_of(name: str, declaration: Declaration) -> str:
    """The public header to include for a name of Thrust or CUB."""
    if not re.fullmatch(r"(thrust|cub)::[a-zA-Z]\w*", name):
        return TRACKED.get(name, "")
    homes = [file for file in declaration.files if library_of(file) and "/system/" not in file]
    return max(homes, key=lambda file: (Path(file).stem in name, file), default="")


def update_includes(includes: Table, toolkit: Toolkit, scan: Scan) -> None:
    reached = {header: scan.reached_from(header) for header in toolkit.headers}
    groups = defaultdict(list)
    for name, declaration in sorted(scan.names.items()):
        if home := home_of(name, declaration):
            through = ",".join(
                header for header, files in reached.items() if files & declaration.files
            )
            groups[home, through].append(name)
    limits = [x for x, files in reached.items() if files & {"cfloat", "float.h"}]
    groups["cfloat", ",".join(limits)].append("FLT_MAX")
    includes.rows = [row for row in includes.rows if row["release"] != toolkit.release]
    includes.add(release=toolkit.release, header="*", through=",".join(toolkit.headers))
    for (home, through), names in groups.items():
        includes.add(release=toolkit.release, header=home, names=",".join(names), through=through)


def update_internal_headers(api: Table, old: Toolkit, new: Toolkit) -> None:
    """Libraries built on Thrust and CUB include these, although they are not public."""
    known = {row["name"] for row in api.rows}
    for header in sorted(old.files - new.files - known):
        if INTERNAL.fullmatch(header):
            api.add(
                name=header,
                library=header.split("/")[0],
                kind="header",
                last_seen=old.release,
                removed=new.release,
            )


def add_release(tables: Path, toolkit: Toolkit) -> None:
    """Adds what the compiler itself can say, and prints what a person must look up."""
    releases = Table(tables / "releases.tsv")
    if any(row["release"] == toolkit.release for row in releases.rows):
        return
    last = releases.rows[-1]
    limits = next(
        path for top in toolkit.folders if (path := top / "crt/host_config.h").exists()
    ).read_text()
    usage = toolkit.run("--help").stdout
    cells = {
        **last,
        "release": toolkit.release,
        "driver": "",
        "newest_gcc": str(max(map(int, re.findall(r"__GNUC__ > (\d+)", limits)))),
        "newest_clang": str(max(map(int, re.findall(r"__clang_major__ >= (\d+)", limits))) - 1),
        "dialects": ",".join(sorted(set(re.findall(r"'(c\+\+\d\d)'", usage)))),
        "cccl": str(toolkit.thrust_version()),
    }
    append(releases, cells)
    architectures = Table(tables / "architectures.tsv")
    known = {row["number"] + row["suffix"] for row in architectures.rows}
    for number, suffix in sorted(set(re.findall(r"'sm_(\d+)([af]?)'", usage))):
        if number + suffix not in known:
            append(
                architectures,
                {
                    "number": number,
                    "suffix": suffix,
                    "first": toolkit.release,
                    "tegra": "no",
                    "family": "unnamed",
                },
            )
            print(f"look up: the family of sm_{number}{suffix}, and its place in architectures.tsv")
    ptx = toolkit.compile([], "", "-ptx", "-o", "/dev/stdout").stdout
    append(
        Table(tables / "code-versions.tsv"),
        {"release": toolkit.release, "ptx": re.findall(r"\.version (\S+)", ptx)[0]},
    )
    print(
        f"look up for {toolkit.release}: its driver, its rows of library-versions.tsv, and removed options"
    )


def append(table: Table, cells: Row) -> None:
    with table.path.open("a") as file:
        file.write("\t".join(cells.get(column, "") for column in table.columns).rstrip("\t") + "\n")


def update(tables: Path, toolkits: list[Toolkit]) -> None:
    api, signatures, includes = (
        Table(tables / f"{name}.tsv") for name in ("api", "signatures", "includes")
    )
    scans = [
        (toolkit, toolkit.scan())
        for toolkit in sorted(toolkits, key=lambda each: order(each.release))
    ]
    newest = max(order(row["release"]) for row in includes.rows)
    for toolkit, scan in scans:
        add_release(tables, toolkit)
        update_includes(includes, toolkit, scan)
    for (old, before), (new, after) in pairwise(scans):
        update_internal_headers(api, old, new)
        if order(new.release) <= newest:
            continue
        update_names(api, old, before, new, after)
        update_deprecations(api, before, new, after)
        update_signatures(signatures, before, new, after)
    for table in (api, signatures, includes):
        table.save()


def open_toolkit(tables: Path, nvcc: str) -> Toolkit:
    toolkit = Toolkit(nvcc)
    shipped = next(
        (
            row["cccl"]
            for row in Table(tables / "releases.tsv").rows
            if row["release"] == toolkit.release
        ),
        "",
    )
    # Some distributions pair a toolkit with another release's Thrust and CUB.
    if shipped and toolkit.thrust_version() // 100 != int(shipped) // 100:
        print(
            f"CUDA {toolkit.release}: its Thrust and CUB are not those of the release, and are left out"
        )
        toolkit.leave_out({"thrust", "cub", "libcudacxx"})
    return toolkit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("update", "check"))
    parser.add_argument(
        "nvcc", nargs="+", help="each toolkit's compiler; update compares each with the one before"
    )
    parser.add_argument(
        "--tables",
        type=Path,
        default=Path(__file__).parent.parent / "rules/data",
        help="the folder of the tables",
    )
    options = parser.parse_args()
    try:
        toolkits = [open_toolkit(options.tables, nvcc) for nvcc in options.nvcc]
        if options.action == "update":
            update(options.tables, toolkits)
            return 0
        mistakes = [
            f"CUDA {each.release}: {mistake}"
            for each in toolkits
            for mistake in check(options.tables, each)
        ]
    except (ToolkitError, OSError) as error:
        print(f"derive.py: {error}", file=sys.stderr)
        return 2
    print("\n".join(mistakes) or "The tables agree.")
    return 1 if mistakes else 0


if __name__ == "__main__":
    sys.exit(main())
