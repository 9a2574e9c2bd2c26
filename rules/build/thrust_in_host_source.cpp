#include "knowledge/toolkit_headers.h"
#include "rules/analysis/unit_headers.h"
#include "rules/rewrite/command_edits.h"
#include "rules/rewrite/compile_edits.h"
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
  return finding.under(unit.condition.when.empty() ? step.command.condition : unit.condition);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units) {
    const auto include = llvm::find_if(unit.includes, [&](const Include &each) {
      return each.resolved.empty() && cudaOnlySince(each.name, project.settings.to);
    });
    if (unit.isCuda || include == unit.includes.end() || mayDefine(project, unit, "THRUST_DEVICE_SYSTEM"))
      continue;
    for (const size_t index : unit.steps)
      if (const Step &step = project.build.steps[index]; handsToHostCompiler(step, unit.file))
        findings.push_back(report(project, step, unit, *include));
  }
  return findings;
}

} // namespace

Rule thrustInHostSource() {
  return {{.name = "thrust-in-host-source",
           .summary = "A C++ source that includes Thrust is compiled by nvcc, but not as CUDA.",
           .why =
               "nvcc hands a `.cpp` file to the host compiler, yet defines `__NVCC__` for it. From CUDA 12.8 most of "
               "Thrust's headers take that macro to mean CUDA, and the build stops inside them, at names such as "
               "`__syncthreads` or `__cvta_generic_to_shared`. The host compiler alone still takes them.\n\n"
               "The fix has nvcc compile the file as CUDA. A source that chooses `THRUST_DEVICE_SYSTEM` is not judged.",
           .language = "make",
           .before = "%.o: %.cpp\n\tnvcc -arch=sm_90 -c $< -o $@\n",
           .after = "%.o: %.cpp\n\tnvcc -arch=sm_90 -x cu -c $< -o $@\n"},
          check};
}

} // namespace culift::rules
