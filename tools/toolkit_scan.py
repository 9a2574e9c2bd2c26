"""Reads what an installed CUDA toolkit declares, by running its preprocessor over every public header."""

import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# The first pattern that fits a header's name gives its library. Other headers are not covered.
LIBRARIES = {
    "thrust": r"thrust/(|iterator/|mr/|async/|random/|system/|system/cuda/|type_traits/)\w+\.h",
    "cub": r"cub/(|block/|device/|grid/|host/|iterator/|thread/|warp/)\w+\.cuh",
    "libcudacxx": r"cuda/(std/)?[a-z][a-z_]*",
    "cooperative_groups": r"cooperative_groups(/\w+)?\.h",
    "cublas": r"cublas\w*\.h",
    "cufft": r"cufft\w*\.h",
    "curand": r"curand(_kernel)?\.h",
    "cusolver": r"cusolver\w*\.h",
    "cusparse": r"cusparse\w*\.h",
    "npp": r"npp\w*\.h",
    "nvrtc": r"nvrtc\.h",
    "nvtx": r"(nvtx3/)?nvToolsExt(Cuda|CudaRt|Sync)?\.h",
    "profiler": r"cudaProfiler\.h|cuda_profiler_api\.h",  # Packaged apart, as is the next.
    "cupti": r"cuda_stdint\.h",
    "driver": r"cuda(GL|EGL|VDPAU|Profiler)?(Typedefs)?\.h",
    "runtime": r"(cuda_\w+|\w+_types|vector_functions|channel_descriptor|driver_functions|host_\w+|cuComplex)\.h",
    "device": r"(\w+_functions|sm_\w+|device_\w+|math_constants|mma)\.h",
}
# Interop headers include these. Empty files do, as nothing that is probed depends on them.
FOREIGN_HEADERS = ["GL/gl.h", "EGL/egl.h", "EGL/eglext.h", "vdpau/vdpau.h"]
# By these, the two generations of the cuBLAS and of the NVTX headers refuse to be read together.
EXCLUSIVE_MACROS = ["CUBLAS_H_", "CUBLAS_V2_H_", "NVTX_VERSION"]

TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|\w+|::|\S')
CLOSERS = {"(": ")", "[": "]", "<": ">"}


class ToolkitError(Exception):
    pass


def library_of(header: str) -> str:
    return next((name for name, pattern in LIBRARIES.items() if re.fullmatch(pattern, header)), "")


@dataclass
class Declaration:
    kind: str
    files: set[str] = field(default_factory=set)
    marks: set[bool] = field(default_factory=set)  # Whether each overload is deprecated.
    arities: set[int] = field(default_factory=set)
    alias: str = ""


@dataclass
class Scan:
    names: dict[str, Declaration] = field(default_factory=dict)
    includes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, name: str, kind: str, file: str, deprecated: bool = False) -> Declaration:
        declaration = self.names.setdefault(name, Declaration(kind))
        declaration.files.add(file)
        declaration.marks.add(deprecated)
        return declaration

    def reached_from(self, header: str) -> set[str]:
        seen, waiting = {header}, [header]
        while waiting:
            fresh = self.includes[waiting.pop()] - seen
            seen |= fresh
            waiting += fresh
        return seen


class Toolkit:
    def __init__(self, nvcc: str) -> None:
        self.nvcc = nvcc
        version = re.search(r"release (\d+\.\d+)", self.run("--version").stdout)
        if not version:
            raise ToolkitError(f"{nvcc} does not say which release it is")
        self.release = version[1]
        settings = self.run("--dryrun", "-E", "-x", "cu", "/dev/null").stderr
        folders = {Path(x).resolve() for x in re.findall(r'"(?:-I|-isystem" ")([^"]+)"', settings)}
        if not folders:
            raise ToolkitError(f"{nvcc} names no include folder")
        self.folders = sorted(folders, reverse=True)  # include/cccl before include.
        self.paths = {
            self.header_name(path): path
            for top in self.folders
            for path in top.rglob("*")
            if path.is_file()
        }
        self.files = set(self.paths)
        # cuda_tile.h needs C++20.
        self.headers = sorted(
            header for header in self.files if library_of(header) and "cuda_tile" not in header
        )
        self.libraries = {library_of(header) for header in self.headers}

    def thrust_version(self) -> int:
        texts = [
            path.read_text() for top in self.folders if (path := top / "thrust/version.h").exists()
        ]
        found = re.search(r"#define THRUST_VERSION (\d+)", "".join(texts))
        return int(found[1]) if found else 0

    def leave_out(self, libraries: set[str]) -> None:
        self.libraries -= libraries
        self.headers = [header for header in self.headers if library_of(header) in self.libraries]

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [self.nvcc, *arguments],
                check=False,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except OSError as error:
            raise ToolkitError(f"cannot run {self.nvcc}: {error.strerror}") from error

    def header_name(self, path: Path) -> str:
        return next(
            (str(path.relative_to(top)) for top in self.folders if path.is_relative_to(top)), ""
        )

    def compile(
        self, headers: list[str], code: str, *options: str
    ) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory() as folder:
            for header in FOREIGN_HEADERS:
                (Path(folder) / header).parent.mkdir(exist_ok=True)
                (Path(folder) / header).touch()
            reset = "".join(f"#undef {macro}\n" for macro in EXCLUSIVE_MACROS)
            lines = [f"{reset}#include <{header}>\n" for header in headers]
            source = Path(folder) / "probe.cu"
            source.write_text("".join(lines) + code)
            return self.run(
                "-std=c++17",
                "-arch=sm_75",
                "-D_CG_ABI_EXPERIMENTAL",  # Before 12.0, the large tiles of cooperative groups need it.
                "-DLIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE",
                "-DCUFFT_ENABLE_EXPERIMENTAL_API",
                f"-I{folder}",
                "--keep-dir",
                folder,
                *options,
                str(source),
            )

    def scan(self) -> Scan:
        result = self.compile(self.headers, "", "-E", "-Xcompiler", "-dI,-dD")
        if result.returncode:
            raise ToolkitError(
                f"the headers of {self.release} do not preprocess:\n"
                + "\n".join(line for line in result.stderr.splitlines() if "error" in line)[:2000]
            )
        scan = Scan()
        Parser(scan).read(self.tokens(result.stdout, scan))
        return scan

    def tokens(self, preprocessed: str, scan: Scan) -> Iterator[tuple[str, str]]:
        """The tokens of the toolkit's own headers, each with its header. Directives go straight into `scan`."""
        file = ""
        for line in preprocessed.splitlines():
            if marker := re.match(r'# \d+ "(.*)"', line):
                file = self.header_name(Path(marker[1]).resolve())
            elif not file:
                continue
            elif include := re.match(r'#include [<"](.*)[>"]', line):
                beside = self.header_name(
                    (self.folders[-1] / file).parent.joinpath(include[1]).resolve()
                )
                scan.includes[file].add(beside if beside in self.files else include[1])
            elif macro := re.match(r"#define (\w+)(?: (\w+)$)?", line):
                scan.add(macro[1], "macro", file).alias = macro[2] or ""
            elif not line.lstrip().startswith("#") and not file.startswith(("cuda/", "nv/")):
                yield from ((token, file) for token in TOKEN.findall(line))


def skip_group(tokens: list[str], start: int) -> int:
    """The index after the bracket that closes the one at `start`."""
    opener, depth = tokens[start], 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] == opener) - (tokens[at] == CLOSERS[opener])
        if depth == 0:
            return at + 1
    return len(tokens)


def without_decoration(tokens: list[str]) -> tuple[list[str], bool]:
    """Drops attributes and template arguments, and says whether one was a deprecation."""
    kept: list[str] = []
    deprecated, at = False, 0
    while at < len(tokens):
        pair = tokens[at : at + 2]
        if pair == ["[", "["] or (pair[0] == "<" and "operator" not in kept[-2:]):
            end = skip_group(tokens, at)
        elif pair[1:] == ["("] and pair[0] in ("__attribute__", "alignas", "decltype", "noexcept"):
            end = skip_group(tokens, at + 1)
        else:
            kept.append(tokens[at])
            at += 1
            continue
        deprecated |= any(token.strip("_") == "deprecated" for token in tokens[at:end])
        at = end
    return [token for token in kept if token != "template"], deprecated


def arities(parameters: list[str]) -> set[int]:
    """How many arguments a call may pass, given what stands between the parentheses."""
    most = 0 if parameters in ([], ["void"]) else parameters.count(",") + 1
    return set(range(most - parameters.count("="), most + 1))


@dataclass
class Scope:
    kind: str  # "namespace", "struct", "enum", or "body" for anything whose contents do not matter.
    name: str
    head: list[str]


class Parser:
    """Finds declarations by their shape. The compiler confirms every removal, so a slip here raises no alarm."""

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.scopes = [Scope("namespace", "", [])]
        self.statement: list[str] = []
        self.file = ""

    def read(self, tokens: Iterator[tuple[str, str]]) -> None:
        for token, self.file in tokens:
            inside = self.scopes[-1].kind
            if token == "{":
                self.open()
            elif token == "}":
                self.close()
            elif token == ("," if inside == "enum" else ";"):
                self.finish()
            elif inside != "body":
                self.statement.append(token)

    def add(self, word: str, kind: str, deprecated: bool) -> Declaration | None:
        if not word.isidentifier():
            return None
        name = "::".join([*(scope.name for scope in self.scopes if scope.name), word])
        return self.scan.add(name, kind, self.file, deprecated)

    def open(self) -> None:
        head = self.statement
        tokens, deprecated = without_decoration(head)
        keyword = next((x for x in tokens[:3] if x in ("struct", "class", "union", "enum")), "")
        scope = Scope("body", "", [])
        if self.scopes[-1].kind == "body":
            pass
        elif "namespace" in tokens or tokens[-1:] == ['"C"']:
            named = "namespace" in tokens and tokens[0] != "inline"
            scope = Scope("namespace", "".join(tokens[1:]) if named else "", [])
        elif keyword and "(" not in tokens:
            words = tokens[tokens.index(keyword) + 1 :]
            name = next((x for x in words if x not in ("class", "struct")), "")
            self.add(name, "type", deprecated)
            is_plain_enum = keyword == "enum" and "class" not in words
            scope = Scope(
                "enum" if keyword == "enum" else "struct",
                "" if is_plain_enum else name or "_",
                head,
            )
        else:
            self.finish()
        self.scopes.append(scope)
        self.statement = []

    def close(self) -> None:
        self.finish()
        if len(self.scopes) > 1:
            self.statement = ["typedef", "_"] if "typedef" in self.scopes.pop().head else []

    def finish(self) -> None:
        tokens, deprecated = without_decoration(self.statement)
        self.statement = []
        inside = self.scopes[-1].kind
        if not tokens or inside == "body" or "operator" in tokens or "namespace" in tokens:
            return
        if inside == "enum":
            self.add(tokens[0], "constant", deprecated)
        elif tokens[0] == "using":
            self.add(tokens[1] if "=" in tokens else tokens[-1], "type", deprecated)
        elif "typedef" in tokens:
            pointer = re.search(r"\( \* (\w+) \)", " ".join(tokens))
            self.add(pointer[1] if pointer else tokens[-1], "type", deprecated)
        elif "(" in tokens and "=" not in tokens[: (opening := tokens.index("("))]:
            is_qualified = tokens[opening - 2 : opening - 1] == ["::"]
            if (
                opening > 1
                and not is_qualified
                and (found := self.add(tokens[opening - 1], "function", deprecated))
            ):
                found.arities |= arities(tokens[opening + 1 : skip_group(tokens, opening) - 1])
        elif len(tokens) > 2 or tokens[0] not in ("struct", "class", "union", "enum"):
            end = next((at for at, token in enumerate(tokens) if token in "=[:"), len(tokens))
            self.add(tokens[end - 1], "field" if inside == "struct" else "constant", deprecated)
