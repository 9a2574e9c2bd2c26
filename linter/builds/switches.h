// Which variables of a build file are switches, and which of their values are worth trying.

#pragma once

#include "builds/exploration.h"

#include <optional>

namespace culift {

/// Stands for any value that no conditional names. It is unknown in a command, but equal to nothing in a test.
TracedText anyOtherValue();
/// Whether a test on the text can be decided: it has no unknown part but `anyOtherValue()`.
bool isDecidable(const TracedText &text);
/// False if the known beginnings or ends of the texts differ, whatever their unknown parts turn out to be.
bool mayBeEqual(const TracedText &one, const TracedText &other);

/// Whether a name or value stands for another operating system or processor.
bool namesOtherPlatform(std::string_view word);
/// Whether a variable of that name tells the machine or its toolkit, and so is not for the user to choose.
bool describesMachine(std::string_view name);
/// Whether the name is of a package or switch for another vendor's GPUs. Code behind it never meets nvcc.
bool namesOtherVendor(std::string_view name);
/// Whether the text mentions CUDA, GPUs or architectures.
bool mentionsGpu(std::string_view text);

/// The values worth trying for one variable of a conditional. `test` decides the conditional for a value, and
/// `literals` are the words written in it.
std::vector<Switch> switchesOf(const std::string &name, const TracedText &current, const Words &literals,
                               const std::function<std::optional<bool>(const TracedText &)> &test);

} // namespace culift
