#pragma once

#include "builds/words.h"

namespace culift {

/// The -gencode options for a list such as "6.1;8.0+PTX" or "Pascal Turing", which FindCUDA, PyTorch and Meson all
/// take. Each number is traced to its entry in the list. Entries for the machine's own GPU become unknown numbers.
Words gencodeForCapabilities(const TracedText &list);

/// The options for CMake's CUDA_ARCHITECTURES. There are none for nvcc's own default.
Words architectureFlags(const TracedText &architectures, bool forLinkTimeOptimisation = false);

} // namespace culift
