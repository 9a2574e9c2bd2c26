#include "knowledge/releases.h"
#include "model/file_kinds.h"
#include "rules/pins/release_tests.h"
#include "rules/rule.h"
#include "text/lines.h"
#include "text/matches.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

bool compilesAtRunTime(llvm::StringRef text) {
  return (text.contains("compute_") || text.contains("sm_")) &&
         llvm::any_of(std::array{"nvrtcCompileProgram", "jitify::", "SourceModule(", "RawKernel(", "RawModule(",
                                 "ProgramOptions(", "pynvrtc"},
                      [&](const char *name) { return text.contains(name); });
}

void checkFile(const Project &project, Path file, std::vector<Finding> &findings) {
  const Version target = project.settings.to;
  const size_t first = findings.size();
  const llvm::StringRef text = project.files.text(file);
  bool mayChoose = text.contains("nvrtcVersion") || text.contains("SupportedArchs");
  std::optional<ReleaseTests> tests;
  for (const WrittenString &string : stringsOf(project.files, file)) {
    std::vector<std::string> groups;
    if (!matches("^(--gpu-architecture[= ]|--?arch[= ])?((compute|sm)_([0-9]{2,3}))[af]?$", string.text, &groups))
      continue;
    const Architecture *architecture = findArchitecture(std::stoi(groups[4]));
    if (!architecture || !architecture->removed || target < *architecture->removed) {
      mayChoose = true;
      continue;
    }
    if (string.line && !tests)
      tests.emplace(project.files, file);
    if (string.line && tests->isReached(*string.line, target) == false)
      continue;
    if (groups[1].empty() && !matches("arch", project.files.text(lineAround(project.files, string.span))))
      continue;
    Finding &finding = findings.emplace_back(
        Finding{.span = string.span,
                .subject = groups[2],
                .message = fmt::format("CUDA {} removed {} ({}), so compiling for it fails when the program runs",
                                       architecture->removed->str(), groups[2], architecture->family),
                .since = architecture->removed});
    if (string.isConditional)
      finding.doubt();
  }
  for (Finding &finding : llvm::drop_begin(findings, first))
    if (mayChoose)
      finding.doubt();
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Path file : project.inventory->files)
    if ((isSourceFile(file) || isPythonOrCython(file)) && compilesAtRunTime(project.files.text(file)))
      checkFile(project, file, findings);
  return findings;
}

} // namespace

Rule runTimeArchitecture() { return {check}; }

} // namespace culift::rules
