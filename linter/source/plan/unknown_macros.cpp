#include "source/plan/unknown_macros.h"

#include "text/file_index.h"

#include <set>

namespace culift {
namespace {

using Macros = std::set<std::string_view>;

/// Other names are in doubt already wherever a header is missing, but these pass for the compiler's.
Macros reservedMacrosOfTemplates(const Files &files, const Generated &generated) {
  Macros macros;
  for (const GeneratedFile &file : llvm::make_second_range(generated.files))
    if (!file.source.empty() && llvm::StringRef(files.text(file.source)).contains("define _"))
      for (const FileIndex::Directive &directive : indexOf(files, file.source).directives)
        if (directive.keyword == "define" && directive.subject.starts_with('_') &&
            !indexOf(files, file.source).isConditional(directive.span.offset))
          macros.insert(directive.subject);
  return macros;
}

Macros usualCudaMacros(const BuildFacts &build) {
  std::map<std::string_view, std::set<Path>> sourcesWith;
  std::set<Path> sources;
  for (const Step &step : build.steps)
    for (const Input &input : step.inputs)
      if (input.kind == Input::Kind::Source && input.language == Language::Cuda) {
        sources.insert(input.file);
        for (const TracedText &define : step.defines)
          if (llvm::StringRef(macroOf(define.str())).contains_insensitive("cuda"))
            sourcesWith[macroOf(define.str())].insert(input.file);
      }
  Macros macros;
  for (const auto &[macro, files] : sourcesWith)
    if (2 * files.size() > sources.size())
      macros.insert(macro);
  return macros;
}

} // namespace

void noteUnknownMacros(const Files &files, const BuildFacts &build, std::vector<PlannedUnit> &units) {
  const Macros configured = reservedMacrosOfTemplates(files, build.generated), usual = usualCudaMacros(build);
  for (PlannedUnit &unit : units) {
    Macros macros = configured;
    if (unit.steps.empty())
      macros.insert(usual.begin(), usual.end());
    for (const size_t step : unit.steps)
      for (const TracedText &define : build.steps[step].defines)
        if (!define.isKnown() && !llvm::is_contained(macroOf(define.str()), TracedText::kUnknown))
          macros.insert(macroOf(define.str()));
    unit.job.unknownMacros.assign(macros.begin(), macros.end());
  }
}

} // namespace culift
