#include "rules/api/warnings_as_errors.h"

#include "builds/edit/command_edits.h"
#include "builds/words.h"
#include "knowledge/releases.h"
#include "model/build_facts.h"
#include "model/source_facts.h"
#include "program/unit_headers.h"
#include "text/file_index.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

/// The word that turns deprecations into errors, unless another silences them.
const TracedText *wordThatForbids(const Step &step) {
  const TracedText *forbidding = nullptr;
  for (const TracedText &word : step.command.words) {
    const llvm::StringRef text = word.str();
    if (text == "-w" || text.contains("no-deprecated-declarations") || text.contains("no-error") ||
        text.contains("diag") || text.contains("DEPRECAT"))
      return nullptr;
    const bool isNamed = text.contains("all-warnings") || text.contains("deprecated-declarations");
    if (isNamed || (text == "-Werror" && step.driver != Driver::Nvcc))
      forbidding = &word;
  }
  return step.hasUnknownWords ? nullptr : forbidding;
}

bool maySilence(const Files &files, Path file) {
  return llvm::any_of(indexOf(files, file).directives, [&](const FileIndex::Directive &directive) {
    const llvm::StringRef text = files.text(directive.operands);
    return text.contains_insensitive("deprecat") || text.contains("diag_suppress") || text == "GCC system_header";
  });
}

} // namespace

void weighWarningsAsErrors(const Project &project, const Unit &unit, Finding &finding) {
  if (finding.since <= releaseBeingLeft(project.settings))
    return;
  for (const size_t index : unit.steps) {
    const Step &step = project.build.steps[index];
    const TracedText *word = step.command.condition == unit.condition ? wordThatForbids(step) : nullptr;
    if (!word || llvm::any_of(filesOf(unit), [&](Path file) { return maySilence(project.files, file); }))
      continue;
    finding.severity = Severity::Error;
    finding.related.push_back({placeOf(step, *word), "this makes the warning an error"});
    return;
  }
}

} // namespace culift
