#include "cli/write_baseline.h"

#include "cli/analysis.h"
#include "cli/scope.h"
#include "model/error.h"
#include "text/characters.h"
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

/// What `file` holds already. It is never replaced unless it is a baseline.
llvm::Expected<Baseline> baselineToUpdate(Path file, Path root) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(file.str(), status) || (is_regular_file(status) && status.getSize() == 0))
    return Baseline(root);
  return Baseline::read(file, root);
}

} // namespace

llvm::Expected<Outcome> writeBaseline(const Request &request, Path file) {
  llvm::Expected<Baseline> baseline = baselineToUpdate(file, request.settings.root);
  if (!baseline)
    return failure("{}, so it is not overwritten", llvm::toString(baseline.takeError()));
  const Files files;
  Analysis analysis = analyze(request, files);
  if (!analysis.whyFailed.empty())
    return failure("{}", analysis.whyFailed);
  const Scope scope(request, *analysis.build);
  baseline->forget([&](Path place, std::string_view rule) { return request.runs(rule) && scope.holds(place); });
  std::erase_if(analysis.findings, [&](const Finding &finding) { return !scope.holds(finding.span.file); });
  for (const Finding &finding : analysis.findings)
    baseline->add(files, finding);
  if (llvm::Error error = baseline->write(file))
    return error;
  llvm::errs() << fmt::format("CUDA {}: recorded {} in {}.\n", request.settings.to.str(),
                              counted(analysis.findings.size(), "finding"), printable(file.shown()));
  return Outcome::Clean;
}

} // namespace culift
