#pragma once

#include "model/build_facts.h"

#include <optional>
#include <span>
#include <string_view>

namespace culift {

/// A program's name without its folder or ".exe".
std::string_view programName(std::string_view word);
/// Whether the word is NAME=VALUE, which a shell takes for a setting of the environment.
bool isEnvironmentSetting(std::string_view word);
/// The first word that is neither a setting of the environment nor a launcher, such as ccache, with its options.
size_t findProgramWord(std::span<const TracedText> words);
/// What `words[0]` is. Nothing for any other program, which includes CUDA compilers other than nvcc.
std::optional<Driver> driverOf(std::span<const TracedText> words);
/// Whether the program is one that nvcc otherwise runs itself.
inline bool isInnerTool(std::string_view word) {
  return programName(word) == "ptxas" || programName(word) == "fatbinary";
}

/// Whether the program of a whole command line is nvcc.
inline bool runsNvcc(std::span<const TracedText> words) {
  return driverOf(words.subspan(findProgramWord(words))) == Driver::Nvcc;
}

} // namespace culift
