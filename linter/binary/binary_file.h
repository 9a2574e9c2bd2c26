#pragma once

#include "binary/bytes.h"
#include "model/binary_facts.h"

namespace culift {

/// How many bytes of device code to unpack for their symbols. Architectures are always complete.
enum class Unpacking : uint64_t { Sample = uint64_t{8} << 20, Everything = uint64_t{1} << 56 };

/// Reads a file by its contents, whatever its name. Whatever goes wrong is told in BinaryFile::problem.
BinaryFile readBinaryFile(Path file, Unpacking unpacking = Unpacking::Sample);
/// `folder` is where the members of a thin archive lie; if it is empty they count as missing.
BinaryFile readBinary(const Bytes &bytes, Path folder, Unpacking unpacking = Unpacking::Sample);

/// The host symbols that an object, archive, shared library or executable needs from elsewhere, sorted.
llvm::Expected<std::vector<std::string>> undefinedHostSymbols(Path file);

} // namespace culift
