#pragma once

#include "builds/edit/list_edits.h"

namespace culift {

/// The first byte of a word, if it was written and not made up.
inline Span anchorOf(const TracedText &word) { return word.substr(0, 1).verbatimOrigin(); }

/// Where an option's words stand side by side in a build file, with any variables in them unexpanded.
struct WrittenOption {
  BuildText text;
  Span span;
};

/// Nothing if a reader made the option up, or its words come from different places.
std::optional<WrittenOption> findWritten(const Files &files, const Step &step, const Option &option);

/// The whole word that a file or folder is written as, with the variables that it starts with.
std::optional<WrittenOption> findWrittenPath(const Files &files, const Step &step, const TracedText &path);

/// The edits that take `option` out of `step`, made where it was written, in that file's idiom. Nothing if it was
/// not written in a place that can be edited.
std::optional<Edits> removeOption(const Files &files, const Step &step, const Option &option);

/// Takes one value out of an option that lists several, or out of the list that such options are made from, as in
/// `$(addprefix -l,a b)`. Otherwise the option goes.
std::optional<Edits> removeValue(const Files &files, const Step &step, const Option &option, const TracedText &value);

/// The same for every definition of the macro `name`. No edits if the step does not define it.
std::optional<Edits> removeDefine(const Files &files, const Step &step, std::string_view name);

/// Replaces a value that stands in a file byte for byte.
std::optional<Edit> replaceValue(const Files &files, const Step &step, const TracedText &value, std::string_view text);

/// Adds words after `option`, where that was written.
std::optional<Edit> addAfterOption(const Files &files, const Step &step, const Option &option,
                                   const std::vector<std::string> &words);

/// The option that takes up the word.
const Option *optionAt(const Step &step, size_t word);

/// Where to report an option or a value: where it was written, or else at its command.
Span placeOf(const Step &step, const TracedText &value);

/// Adds the edits that `edits` does not hold yet.
void addEdits(Edits &edits, const Edits &more);

} // namespace culift
