#pragma once

#include "builds/words.h"
#include "model/pin.h"

namespace culift {

/// `role` is a value of that column of rules/pins/pins.tsv.
std::optional<Pin> pinOf(std::string_view role, const TracedText &text, Version target);

/// What a command installs, pulls or loads.
std::vector<Pin> pinsOfCommand(const Words &words, Version target);

/// A quick test that spares reading most files.
bool mayNameRelease(std::string_view text);

} // namespace culift
