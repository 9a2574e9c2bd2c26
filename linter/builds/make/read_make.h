#pragma once

#include "builds/reading.h"

#include <functional>

namespace culift {

/// Reads each makefile that no other includes or starts.
Reading readMake(const BuildContext &context);

/// Reads one makefile, such as a Makefile.in. The text of each file passes through `preprocess` first. `work` rises by
/// the bytes of expansion that it took.
Reading readMakefile(const BuildContext &context, Path file, std::function<TracedText(const TracedText &)> preprocess,
                     size_t &work);

const BuildSyntax &makeSyntax(Path file);
const BuildEditor &makeEditor();

} // namespace culift
