#pragma once

#include "source/job.h"

#include <optional>
#include <string>
#include <string_view>

namespace culift {

// The bytes only pass between processes of one culift build, so the format has no version.

std::string serialize(const ParseJob &job, Path root = {});
std::string serialize(const ParseResult &result, Path root = {});
/// Nothing if the bytes are cut short or malformed.
std::optional<ParseResult> deserialize(std::string_view bytes, Path root = {});

} // namespace culift
