#include "validate/failure_causes.h"

#include "machine/log_causes.h"
#include "report/positions.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

constexpr size_t kMostLinesShown = 4;
constexpr size_t kLongestLine = 300;
constexpr size_t kMostErrorsMatched = 200;

std::vector<llvm::StringRef> linesOf(llvm::StringRef output) {
  std::vector<llvm::StringRef> lines;
  for (const llvm::StringRef line : llvm::split(output, '\n'))
    if (!line.trim().empty())
      lines.push_back(line.trim().take_front(kLongestLine));
  return lines;
}

std::vector<llvm::StringRef> errorLines(llvm::StringRef output) {
  static const llvm::Regex error(R"((error|fatal)( #[0-9A-Z-]+)? *:|undefined reference|cannot find|not found|)"
                                 R"(No rule to make|CMake Error|^cudaError)");
  std::vector<llvm::StringRef> lines;
  bool messageFollows = false;
  for (const llvm::StringRef line : linesOf(output)) {
    if (lines.size() < kMostErrorsMatched && (messageFollows || (!line.contains("warning") && error.match(line))))
      lines.push_back(line);
    messageFollows = line.starts_with("CMake Error") && line.ends_with(":");
  }
  return lines;
}

bool hasWord(llvm::StringRef line, llvm::StringRef word) {
  const auto isInName = [](char each) { return llvm::isAlnum(each) || each == '_'; };
  for (size_t at = line.find(word); at != llvm::StringRef::npos; at = line.find(word, at + 1))
    if (const size_t end = at + word.size();
        (at == 0 || !isInName(line[at - 1])) && (end == line.size() || !isInName(line[end])))
      return true;
  return false;
}

/// What a compiler's message would say about this finding.
std::vector<std::string> marksOf(const Finding &finding, Positions &positions) {
  std::vector<std::string> marks;
  const auto addPlace = [&](Span span) {
    if (const size_t line = positions.start(span).line) {
      marks.push_back(fmt::format("{}({})", span.file.name(), line));
      marks.push_back(fmt::format("{}:{}", span.file.name(), line));
    }
  };
  addPlace(finding.span);
  for (const RelatedPlace &place : finding.related)
    addPlace(place.span);
  if (llvm::StringRef subject = finding.subject; subject.consume_front("sm_") || subject.consume_front("compute_"))
    marks.insert(marks.end(), {"sm_" + subject.str(), "compute_" + subject.str()});
  else if (!subject.empty())
    marks.push_back(finding.subject);
  return marks;
}

} // namespace

std::vector<std::string> tellingLines(std::string_view output) {
  const std::vector<llvm::StringRef> errors = errorLines(output);
  const std::vector<llvm::StringRef> all = linesOf(output);
  const llvm::ArrayRef<llvm::StringRef> shown = errors.empty() ? llvm::ArrayRef(all).take_back(kMostLinesShown)
                                                               : llvm::ArrayRef(errors).take_front(kMostLinesShown);
  return {shown.begin(), shown.end()};
}

std::vector<std::string> namedCauses(std::string_view output, Version toolkit) {
  std::vector<std::string> lines;
  for (const LogCause &cause : causesIn(output, toolkit))
    lines.insert(lines.end(), {"cause: " + cause.title, "remedy: " + cause.remedy});
  return lines;
}

bool showsKernelsDidNotRun(std::string_view output, Version toolkit) {
  return llvm::any_of(causesIn(output, toolkit), [](const LogCause &cause) {
    return llvm::is_contained({"no-kernel-image", "ptx-newer-than-driver", "old-driver", "wait-at-run-time"}, cause.id);
  });
}

std::vector<std::string> diagnose(std::string_view output, Version toolkit) {
  std::vector<std::string> lines = tellingLines(output);
  llvm::append_range(lines, namedCauses(output, toolkit));
  return lines;
}

std::vector<Finding> findingsBehind(std::string_view output, Version toolkit, const Files &files,
                                    const std::vector<Finding> &findings) {
  const std::vector<llvm::StringRef> errors = errorLines(output);
  Positions positions(files);
  std::vector<Finding> behind;
  for (const Finding &finding : findings) {
    const auto isMentioned = [&](const std::string &mark) {
      return llvm::any_of(errors, [&](llvm::StringRef line) { return hasWord(line, mark); });
    };
    if (llvm::any_of(marksOf(finding, positions), isMentioned))
      behind.push_back(finding);
  }
  // A warning may stand on the line of an error without causing it.
  if (llvm::any_of(behind, [](const Finding &finding) { return finding.severity == Severity::Error; }))
    std::erase_if(behind, [](const Finding &finding) { return finding.severity != Severity::Error; });
  if (!behind.empty())
    return behind;
  std::vector<std::string_view> rules;
  for (const LogCause &cause : causesIn(output, toolkit))
    llvm::append_range(rules, cause.rules);
  llvm::copy_if(findings, std::back_inserter(behind), [&](const Finding &finding) {
    return finding.severity == Severity::Error && llvm::is_contained(rules, finding.rule);
  });
  return behind;
}

} // namespace culift
