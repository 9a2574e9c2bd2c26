#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

/// The values that flags accept, for checking them and for completing them.
std::vector<std::string_view> formatNames();
std::vector<std::string_view> failureLevels();
std::vector<std::string_view> generatedKinds();
std::vector<std::string_view> ruleNames();
std::vector<std::string> releaseNames(bool targetsOnly);
std::vector<std::string> gpuNames();

/// For the commands that print only text or JSON. An empty `format` stands for text.
llvm::Error checkTextOrJson(std::string_view command, std::string_view format);

/// "; did you mean 'x'?" if one of `known` is near, else "; expected one of x, y".
std::string remedyFor(std::string_view typed, const std::vector<std::string_view> &known);

} // namespace culift
