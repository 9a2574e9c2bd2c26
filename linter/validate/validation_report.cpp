#include "validate/validation_report.h"

#include "report/positions.h"
#include "report/style.h"
#include "text/characters.h"

#include <fmt/ranges.h>

namespace culift {
namespace {

using Status = ValidationStep::Status;

constexpr size_t kMostFindingsShown = 10;

Styled nameOf(Status status) {
  if (status == Status::Skipped)
    return {kFaint, "skipped"};
  return status == Status::Passed ? Styled{kGreen, "passed"} : Styled{kBoldRed, "failed"};
}

Styled nameOf(Verdict verdict) {
  if (verdict == Verdict::Built)
    return {kBoldYellow, "built"};
  if (verdict == Verdict::Ran)
    return {kBoldYellow, "ran"};
  return verdict == Verdict::Verified ? Styled{kBoldGreen, "verified"} : Styled{kBoldRed, "failed"};
}

std::string meaningOf(const Validation &validation) {
  if (validation.verdict == Verdict::Built)
    return "The project builds, but nothing was run, since there is no GPU.";
  if (validation.verdict == Verdict::Ran)
    return fmt::format("Only the reference programs ran on the GPU, since {}.", validation.whyNotVerified);
  const bool isCompared = llvm::any_of(validation.steps, [](const ValidationStep &step) {
    return step.name == "compare" && step.status == Status::Passed;
  });
  if (validation.verdict == Verdict::Verified)
    return isCompared ? "The project ran on the GPU, and gave the old program's results."
                      : "The project's own command passed on the GPU. Its results were not compared with the old "
                        "program's, which --baseline-nvcc or --baseline-tree would do.";
  std::vector<std::string_view> failed;
  for (const ValidationStep &step : validation.steps)
    if (step.status == Status::Failed)
      failed.push_back(step.name);
  return fmt::format("See {}.", fmt::join(failed, ", "));
}

void writeStep(llvm::raw_ostream &out, const ValidationStep &step, Positions &positions) {
  constexpr unsigned kStatusWidth = 9;
  constexpr unsigned kNameWidth = 17;
  const Styled status = nameOf(step.status);
  out << status;
  out.indent(kStatusWidth - status.text.size())
      << Styled{kBold, fmt::format("{:{}}", step.name, kNameWidth)} << printable(step.summary) << '\n';
  const auto writeDetail = [&](std::string_view line) {
    out.indent(kStatusWidth + kNameWidth) << printable(line) << '\n';
  };
  for (const std::string &line : step.details)
    writeDetail(line);
  for (const Finding &finding : llvm::ArrayRef(step.findings).take_front(kMostFindingsShown)) {
    const size_t line = positions.start(finding.span).line;
    writeDetail(fmt::format("this is the finding at {}{} [{}]{}", shownFile(finding.span),
                            line ? fmt::format(":{}", line) : "", finding.rule,
                            finding.fix ? ", which --unsafe fixes" : ""));
  }
  if (step.status == Status::Failed && !step.log.empty())
    writeDetail("log: " + step.log.str());
}

llvm::json::Object stepAsJson(const ValidationStep &step, Positions &positions) {
  llvm::json::Object object{{"name", step.name},
                            {"status", std::string(nameOf(step.status).text)},
                            {"summary", validUtf8(step.summary)},
                            {"milliseconds", step.time.count()}};
  if (!step.details.empty())
    object["details"] = llvm::json::Array(llvm::map_range(step.details, validUtf8));
  if (!step.log.empty())
    object["log"] = validUtf8(step.log.str());
  llvm::json::Array findings;
  for (const Finding &finding : step.findings) {
    llvm::json::Object place{{"rule", finding.rule}, {"file", validUtf8(shownFile(finding.span))}};
    if (const size_t line = positions.start(finding.span).line)
      place["line"] = line;
    findings.emplace_back(std::move(place));
  }
  if (!findings.empty())
    object["findings"] = std::move(findings);
  return object;
}

} // namespace

void writeValidation(llvm::raw_ostream &out, const Validation &validation, const Files &files) {
  Positions positions(files);
  out << '\n';
  for (const ValidationStep &step : validation.steps)
    writeStep(out, step, positions);
  out << '\n'
      << (validation.isWorkspaceKept ? "Scratch copy and logs: " : "Logs: ") << printable(validation.workspace.str())
      << "\nVerdict: " << nameOf(validation.verdict) << ". " << meaningOf(validation) << '\n';
}

llvm::json::Object validationAsJson(const Validation &validation, const Files &files) {
  Positions positions(files);
  llvm::json::Array steps;
  for (const ValidationStep &step : validation.steps)
    steps.emplace_back(stepAsJson(step, positions));
  return llvm::json::Object{{"verdict", std::string(nameOf(validation.verdict).text)},
                            {"ran_project", validation.ranProject},
                            {"steps", std::move(steps)},
                            {"scratch", validUtf8(validation.workspace.str())}};
}

} // namespace culift
