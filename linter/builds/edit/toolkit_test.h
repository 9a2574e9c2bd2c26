#pragma once

#include "builds/edit/build_syntax.h"

namespace culift {

/// `lines` as the two branches of a conditional. The branches are whole lines, and get `step` as further indentation.
struct Conditional {
  std::string opening;
  std::string_view otherwise, closing, step;
};
Edit asBranches(const BuildText &text, Span lines, const Conditional &conditional, std::string_view older,
                std::string_view newer);

/// How a makefile or a script can call the step's nvcc at `place`. Nothing if a variable for it is not set by then.
/// `reference` is a format for a variable's use, such as "$({})".
std::optional<std::string> spellNvccAt(const BuildText &text, const Step &step, Span place, std::string_view reference);

/// A shell command that prints `option` if the step's nvcc is of that major version or later.
std::optional<std::string> commandThatPrints(const Files &files, const Step &step, int major, std::string_view option,
                                             std::string_view reference);

} // namespace culift
