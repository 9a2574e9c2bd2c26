#pragma once

#include <fmt/format.h>
#include <llvm/Support/Error.h>

namespace culift {

/// An error for the user: one line that names the cause and, where there is one, the remedy.
template <typename... Values>
llvm::Error failure(fmt::format_string<Values...> format, Values &&...values) {
  return llvm::createStringError(fmt::format(format, std::forward<Values>(values)...));
}

} // namespace culift
