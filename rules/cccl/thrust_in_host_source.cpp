#include "builds/edit/command_edits.h"
#include "builds/edit/written_command.h"
#include "knowledge/toolkit_headers.h"
#include "program/unit_headers.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

bool handsToHostCompiler(const Step &step, Path source) {
  const auto undoesMacro = [](const TracedText &word) { return word.str().find("__NVCC__") != std::string::npos; };
  return step.driver == Driver::Nvcc && step.action != Action::Other && !step.hasUnknownWords &&
         llvm::none_of(step.command.words, undoesMacro) && llvm::any_of(step.inputs, [&](const Input &input) {
           return input.file == source && input.language == Language::Cxx;
         });
}

Finding report(const Project &project, const Step &step, const Unit &unit, const Include &include) {
  const Version since = *cudaOnlySince(include.name, project.settings.to);
  Finding finding{.span = include.span,
                  .subject = include.name,
                  .message = fmt::format("<{}> does not compile in {}, which nvcc hands to the host compiler, as of "
                                         "CUDA {}; pass -x cu, or compile it without nvcc",
                                         include.name, unit.file.shown(), since.str()),
                  .since = since,
                  .related = {{placeOf(step, {}), "compiled here"}},
                  .fix = compileAsCuda(project.files, step)};
  if (!finding.fix)
    finding.manual = "-x cu cannot be added to this command\nrename the source to .cu, or give it a command of its own";
  return finding.under(unit.condition.isDefault() ? step.command.condition : unit.condition);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units) {
    const auto include = llvm::find_if(unit.includes, [&](const Include &each) {
      return each.resolved.empty() && cudaOnlySince(each.name, project.settings.to);
    });
    if (unit.isCuda || include == unit.includes.end() || unit.defines("THRUST_DEVICE_SYSTEM"))
      continue;
    for (const size_t index : unit.steps)
      if (const Step &step = project.build.steps[index]; handsToHostCompiler(step, unit.file))
        findings.push_back(report(project, step, unit, *include));
  }
  return findings;
}

} // namespace

Rule thrustInHostSource() { return {check}; }

} // namespace culift::rules
