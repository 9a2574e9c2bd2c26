#pragma once

#include "build/words.h"

#include <span>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift::shell {

/// The nvcc command that stands for the flags which a script hands to CMake or to a Python build, by arguments or by
/// the environment. Its source is unknown. Empty for another program, or without such flags.
Words nvccCommandBehind(std::span<const TracedText> words,
                        llvm::function_ref<TracedText(const std::string &)> exported);

} // namespace culift::shell
