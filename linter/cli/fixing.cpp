#include "cli/fixing.h"

#include "cli/print_findings.h"
#include "report/positions.h"
#include "report/report.h"
#include "report/style.h"
#include "text/characters.h"

#include <set>

#include <fmt/ranges.h>

namespace culift {
namespace {

std::vector<std::string> lostGpus(const FixResult &result) {
  std::set<std::pair<size_t, std::string>> inOrder;
  for (const FixedFinding &fixed : result.fixed)
    for (const std::string &gpu : fixed.finding.lostGpus)
      inOrder.emplace(gpu.find_last_of("0123456789"), gpu);
  const auto names = llvm::make_second_range(inOrder);
  return {names.begin(), names.end()};
}

llvm::json::Array fixesAsJson(const FixResult &result) {
  llvm::json::Array fixes;
  for (const auto &[finding, line] : result.fixed) {
    llvm::json::Object fix{{"rule", finding.rule},
                           {"file", validUtf8(shownFile(finding.span))},
                           {"message", validUtf8(finding.message)},
                           {"safety", std::string(safetyName(*finding.fix))},
                           {"summary", validUtf8(describe(*finding.fix))}};
    if (line)
      fix["line"] = line;
    if (!finding.lostGpus.empty())
      fix["lost_gpus"] = finding.lostGpus;
    fixes.emplace_back(std::move(fix));
  }
  return fixes;
}

} // namespace

FixedProject fixInMemory(const Request &request, const FixOptions &options) {
  FixedProject project;
  Request steady = request;
  project.result = fixUntilStable(options, [&](const Files &files) {
    project.analysis = analyze(steady, files, project.analysis.recorded);
    // A fix may remove what the release was inferred from, which must not make other fixes look safe.
    if (!steady.settings.from)
      steady.settings.from = project.analysis.unlisted.inferredFrom;
    return std::exchange(project.analysis.findings, {});
  });
  return project;
}

void writeFixes(llvm::raw_ostream &out, const FixResult &result, std::string_view verb) {
  if (result.fixed.empty())
    return;
  for (const auto &[finding, line] : result.fixed) {
    const std::string place = printable(shownFile(finding.span)) + (line ? fmt::format(":{}:", line) : ":");
    const bool isSafe = finding.fix->isSafe();
    out << Styled{kBold, place} << ' '
        << Styled{isSafe ? kBoldGreen : kBoldYellow, fmt::format("{}{}:", verb, isSafe ? "" : " (unsafe)")} << ' '
        << printable(describe(*finding.fix)) << ' ' << Styled{kFaint, "[" + finding.rule + "]"} << '\n';
  }
  out << fmt::format("{}{} {}, changing {}.\n", llvm::toUpper(verb.front()), verb.substr(1),
                     counted(result.fixed.size(), "finding"), counted(result.changes.size(), "file"));
  if (const std::vector<std::string> lost = lostGpus(result); !lost.empty())
    out << fmt::format("GPUs that are lost: {}.\n", fmt::join(lost, ", "));
  out << '\n';
}

Outcome printFixed(const Request &request, const FixedProject &project, bool isWritten, llvm::json::Object extra) {
  const FixResult &result = project.result;
  if (request.format == "text")
    writeFixes(llvm::outs(), result, isWritten ? "fixed" : "would fix");
  extra["fixed"] = fixesAsJson(result);
  extra["written"] = isWritten;
  return printFindings(request, result.files, result.left, std::move(extra), project.analysis.unlisted);
}

} // namespace culift
