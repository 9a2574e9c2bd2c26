#pragma once

#include "builds/words.h"

#include <span>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift::shell {

/// The nvcc command that another program starts, or that stands for the flags which a script hands to CMake or to a
/// Python build. Empty if there is none.
Words nvccCommandBehind(std::span<const TracedText> words,
                        llvm::function_ref<TracedText(const std::string &)> exported);

} // namespace culift::shell
