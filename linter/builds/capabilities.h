#pragma once

#include "builds/words.h"

namespace culift {

/// The -gencode options for a list such as "6.1;8.0+PTX" or "Pascal Turing", which FindCUDA, PyTorch and Meson all
/// take. Each number is traced to its entry in the list. Entries for the machine's own GPU become unknown numbers.
/// To PyTorch a name always brings PTX; FindCUDA wants +PTX after it.
Words gencodeForCapabilities(const TracedText &list, bool namesBringPtx = true);

/// The options for CMake's CUDA_ARCHITECTURES. There are none for nvcc's own default.
Words architectureFlags(const TracedText &architectures, bool forLinkTimeOptimisation = false);

} // namespace culift
