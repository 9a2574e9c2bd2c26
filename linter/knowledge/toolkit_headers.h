#pragma once

#include "model/version.h"

#include "model/path.h"
#include <optional>
#include <string_view>
#include <vector>

namespace culift {

enum class HeaderOrigin { Toolkit, System, OtherVendor, Unknown };

struct HeaderInfo {
  HeaderOrigin origin = HeaderOrigin::Unknown;
  std::vector<std::string_view> macros; ///< Those that it defines and projects test.
};

/// What is known of a header that is not in the project, by the name in its #include.
const HeaderInfo &describeHeader(std::string_view name);

/// The value of one of the toolkit's macros in that release; 1 for a mere flag.
int toolkitMacroValue(std::string_view macro, Version release);

/// Whether it spells the release of CUDA itself, and not the version of a library that may be replaced.
bool isToolkitVersionMacro(std::string_view macro);
/// As cuda_fp16.hpp is, wherever it lies.
bool isNamedLikeToolkitHeader(Path file);
bool toolkitHasHeader(std::string_view name, Version release);

/// Whether a constant such as cudaStreamTailLaunch exists in that release, and is a macro.
bool toolkitDefinesFlag(std::string_view macro, Version release);

/// Whether no build for NVIDIA GPUs could define the macro.
bool isDeadMacro(std::string_view macro);
/// Whether, beyond that, neither nvcc nor a header of the toolkit does.
bool isNeverDefined(std::string_view macro);

/// If nvcc of `release` cannot hand a source with this header to the host compiler, the first release that could not.
std::optional<Version> cudaOnlySince(std::string_view header, Version release);

} // namespace culift
