"""Writes small binaries laid out as nvcc's are, so that tests need no toolkit.

Each line of forge.txt in the working directory is `PATH KIND [KEY[=VALUE,...]]...`:

  object, shared, program   release=11.8 images=sm_90,compute_90,lto_90 rdc packing=lz4|zstd
                            needs= defines= device-needs= kernels= libraries= runpath= source=
                            also=11.8 (a second unit, of that release) no-sections
  cubin, fatbin             release= images=
  archive                   members=PATH,... style=gnu|bsd|thin (packed members are then deleted)
  toolkit                   release=13.0, and ptxas=, nvlink=, headers= or runtime= for odd parts
"""

import shlex
import struct
from pathlib import Path

PTX_ISA = {"10.2": "6.5", "11.8": "7.8", "12.0": "8.0", "12.9": "8.8", "13.0": "9.0", "13.2": "9.2"}
LTO_IR = {"11.8": "1.54", "12.0": "1.57", "12.9": "1.64", "13.0": "1.65", "13.2": "1.66"}
RELOCATABLE, EXECUTABLE, SHARED = 1, 2, 3
X86_64, CUDA = 62, 190

Options = dict[str, list[str]]
Symbol = tuple[str, int, int, int]  # name, st_info, st_other, st_shndx
Section = tuple[str, int, bytes]  # name, sh_type, contents


def pair(version: str) -> tuple[int, int]:
    major, minor = version.split(".")
    return int(major), int(minor)


def mark(release: str) -> str:
    return f"Cuda compilation tools, release {release}, V{release}.1"


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def add_string(table: bytearray, text: str) -> int:
    table += text.encode() + b"\0"
    return len(table) - len(text.encode()) - 1


def elf(
    kind: int,
    sections: list[Section],
    symbols: list[Symbol],
    dynamic: list[tuple[int, str]] | None = None,
    cubin: tuple[int, int, int] | None = None,  # ABI, e_version, e_flags
    keep_sections: bool = True,
) -> bytes:
    """One string table, section 1, serves for everything."""
    strings = bytearray(b"\0")
    table = bytes(24) + b"".join(
        struct.pack("<IBBHQQ", add_string(strings, name), *rest, 0, 0) for name, *rest in symbols
    )
    sections = [*sections, (".symtab", 2 if dynamic is None else 11, table)]
    tags = [(tag, add_string(strings, text)) for tag, text in dynamic or []]
    names = [add_string(strings, name) for name in (".strtab", *(each[0] for each in sections))]
    start = 64 + 2 * 56
    body = bytearray()
    headers = bytes(64)
    for name, (_, sh_type, contents) in zip(
        names, [("", 3, bytes(strings)), *sections], strict=True
    ):
        entry_size = 24 if sh_type in (2, 11) else 0
        place = (start + len(body), len(contents))
        headers += struct.pack("<IIQQQQIIQQ", name, sh_type, 0, 0, *place, 1, 0, 8, entry_size)
        body += padded(contents)
    entries = b"".join(
        struct.pack("<QQ", *tag) for tag in [*tags, (5, start), (10, len(strings)), (0, 0)]
    )
    end = start + len(body) + len(entries)
    segments = struct.pack("<IIQQQQQQ", 1, 4, 0, 0, 0, end, end, 8)
    segments += struct.pack("<IIQQQQQQ", 2, 4, *[start + len(body)] * 3, *[len(entries)] * 2, 8)
    abi, version, flags = cubin or (0, 1, 0)
    header = b"\x7fELF\2\1\1" + bytes([0, abi]) + bytes(7)
    header += struct.pack("<HHIQ", kind, CUDA if cubin else X86_64, version, 0)
    header += struct.pack("<QQIHH", 64, end if keep_sections else 0, flags, 64, 56)
    header += struct.pack("<HHHH", 0 if dynamic is None else 2, 64, len(headers) // 64, 1)
    return header + segments + body + entries + (headers if keep_sections else b"")


def kernels(options: Options) -> list[str]:
    return options.get("kernels", ["_Z4fillPi"])


def cubin_of(release: str, number: int, options: Options) -> bytes:
    symbols = [(name, 0x12, 0x10, 1) for name in kernels(options)]
    symbols += [(name, 0x12, 0, 0) for name in options.get("device-needs", [])]
    kind = RELOCATABLE if "rdc" in options else EXECUTABLE
    major, minor = pair(release)
    if major < 13 and number < 100:
        return elf(kind, [], symbols, cubin=(7, major * 10 + minor, number))
    note = (".note.nv.tkinfo", 7, f"ptxas\0{mark(release)}\0".encode())
    return elf(kind, [note], symbols, cubin=(8, 1, number << 8))


def ptx_of(release: str, number: int, options: Options) -> bytes:
    lines = [f".version {PTX_ISA[release]}", f".target sm_{number}"]
    lines += [
        f".extern .func (.param .b32 r) {name}\n();" for name in options.get("device-needs", [])
    ]
    lines += [f".visible .entry {name}(\n)\n{{\nret;\n}}" for name in kernels(options)]
    return "\n".join(lines).encode()


def pack(data: bytes, codec: str) -> tuple[bytes, int]:
    """Both formats can hold bytes as they are."""
    if codec == "lz4":
        runs, rest = divmod(len(data) - 15, 255)
        return b"\xf0" + b"\xff" * runs + bytes([rest]) + data, 0x2000
    block = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + block + data, 0x8000


def entry_of(release: str, image: str, options: Options) -> bytes:
    prefix, name = image.split("_")
    number = int(name.rstrip("af"))
    flags = 0x11 | {"a": 0x100000, "f": 0x200000}.get(name[-1], 0)
    if prefix == "sm":
        kind, version, data = 2, "1.7", cubin_of(release, number, options)
    elif prefix == "compute":
        kind, version, data = 1, PTX_ISA[release], ptx_of(release, number, options)
    else:
        kind, version, data = 8, LTO_IR[release], b"opaque"
    payload, packed_size, unpacked_size = data, 0, 0
    if "packing" in options and prefix != "lto":
        payload, flag = pack(data, options["packing"][0])
        packed_size, unpacked_size, flags = len(payload), len(data), flags | flag
    major, minor = pair(version)
    header = struct.pack("<HHIQII", kind, 0x101, 64, len(padded(payload)), packed_size, 0)
    header += struct.pack("<HHIIIQQQ", minor, major, number, 0, 0, flags, 0, unpacked_size)
    return header + padded(payload)


def fatbin_of(options: Options) -> bytes:
    containers = b""
    for release in options["release"] + options.get("also", []):
        entries = b"".join(entry_of(release, image, options) for image in options["images"])
        containers += struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries + bytes(8)
    return containers


def host_file(kind: str, options: Options) -> bytes:
    sections: list[Section] = []
    if "images" in options:
        sections.append(
            ("__nv_relfatbin" if "rdc" in options else ".nv_fatbin", 1, fatbin_of(options))
        )
    symbols = [(name, 0x04, 0, 0xFFF1) for name in options.get("source", [])]
    symbols += [(name, 0x12, 0, 1) for name in options.get("defines", [])]
    symbols += [(name, 0x10, 0, 0) for name in options.get("needs", [])]
    symbols += [(name, 0x20, 0, 0) for name in options.get("weakly-needs", [])]
    if kind == "object":
        return elf(RELOCATABLE, sections, symbols)
    dynamic = [(1, name) for name in options.get("libraries", [])]
    dynamic += [(29, folder) for folder in options.get("runpath", [])]
    file_type = SHARED if kind == "shared" else EXECUTABLE
    return elf(file_type, sections, symbols, dynamic, keep_sections="no-sections" not in options)


def archive_of(path: Path, options: Options) -> bytes:
    def member(name: str, size: int, contents: bytes) -> bytes:
        return f"{name:<48}{size:<10}`\n".encode() + contents + b"\n" * (len(contents) % 2)

    style = options.get("style", ["gnu"])[0]
    names = b""
    members = b""
    for file in map(Path, options["members"]):
        contents = file.read_bytes()
        if style == "bsd":
            stored = file.name.encode() + contents
            members += member(f"#1/{len(file.name)}", len(stored), stored)
        else:
            members += member(f"/{len(names)}", len(contents), b"" if style == "thin" else contents)
            names += (
                f"{file.relative_to(path.parent) if style == 'thin' else file.name}/\n".encode()
            )
        if style != "thin":
            file.unlink()
    table = member("//", len(names), names) if names else b""
    return (b"!<thin>\n" if style == "thin" else b"!<arch>\n") + table + members


def write(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)


def write_toolkit(root: Path, options: Options) -> None:
    def release_of(part: str) -> str:
        return options.get(part, options["release"])[0]

    for name in ("bin/nvcc", "bin/ptxas", "bin/nvlink", "nvvm/bin/cicc"):
        constants = (".rodata", 1, mark(release_of(Path(name).name)).encode())
        write(root / name, elf(EXECUTABLE, [constants], []))
        (root / name).chmod(0o755)
    major, minor = pair(release_of("headers"))
    write(
        root / "include/cuda_runtime_api.h",
        f"#define CUDART_VERSION  {major * 1000 + minor * 10}\n".encode(),
    )
    runtime = f"libcudart.so.{release_of('runtime')}.1"
    write(root / "lib64" / runtime, host_file("shared", {}))
    (root / "lib64/libcudart.so").symlink_to(runtime)


def forge(path: Path, kind: str, options: Options) -> None:
    if kind == "toolkit":
        write_toolkit(path, options)
    elif kind == "archive":
        write(path, archive_of(path, options))
    elif kind == "fatbin":
        write(path, fatbin_of(options))
    elif kind == "cubin":
        write(path, cubin_of(options["release"][0], int(options["images"][0][3:]), options))
    else:
        write(path, host_file(kind, options))


def main() -> None:
    for line in Path("forge.txt").read_text().splitlines():
        if words := shlex.split(line, comments=True):
            settings = (word.partition("=") for word in words[2:])
            options = {key: value.split(",") if value else [] for key, _, value in settings}
            forge(Path(words[0]), words[1], options)


if __name__ == "__main__":
    main()
