#include "builds/words.h"
#include "knowledge/releases.h"
#include "rules/pins/release_tests.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

using Chain = std::vector<const ScriptLine *>;

bool givesUp(const ScriptLine &line) {
  return isOneOf(line[0], {"raise", "assert"}) || line[line.tokens.size() - 1] == "None" ||
         (line[0] == "sys" && line[2] == "exit");
}

std::vector<Chain> chainsIn(const std::deque<ScriptLine> &lines) {
  std::vector<Chain> chains;
  std::unordered_map<const ScriptLine *, size_t> numbers;
  for (const ScriptLine &line : lines) {
    if (opensTest(line)) {
      numbers[&line] = chains.size();
      chains.push_back({&line});
    } else if (const auto earlier = numbers.find(line.previous); earlier != numbers.end() && continuesTest(line)) {
      const size_t number = numbers[&line] = earlier->second;
      chains[number].push_back(&line);
    }
  }
  return chains;
}

void checkFile(const Project &project, Path file, std::vector<Finding> &findings) {
  const Version target = project.settings.to, before{target.major - 1, 0};
  const std::deque<ScriptLine> &lines = linesOf(project.files, file);
  const ReleaseTests tests(project.files, file);
  for (const Chain &chain : chainsIn(lines)) {
    Chain refusing;
    const auto leavesTargetOut = [&](const ScriptLine *branch) {
      if ((*branch)[1] == ":")
        return llvm::any_of(lines, [&](const ScriptLine &line) { return line.parent == branch && givesUp(line); });
      const std::optional<bool> holds = tests.holds(*branch, target);
      if (holds == false)
        refusing.push_back(branch);
      return holds != true;
    };
    if (chain.size() < 2 || !llvm::all_of(chain, leavesTargetOut) || refusing.size() < 2 ||
        tests.isReached(*chain.front(), target) == false)
      continue;
    const auto last =
        llvm::find_if(refusing, [&](const ScriptLine *branch) { return tests.holds(*branch, before) == true; });
    // A chain of workarounds for old releases ends by itself: `version < 12`, `version < 13`.
    if (last == refusing.end() || tests.holds(**last, {before.major - 2, 0}) != false)
      continue;
    const Span span = (*last)->tokens[1].span.through((*last)->tokens.rbegin()[1].span);
    Finding finding{.severity = Severity::Warning,
                    .span = span,
                    .subject = std::string(project.files.text(span)),
                    .message = fmt::format("these branches are for older releases, and none is for CUDA {}; add one",
                                           target.major)};
    for (const ScriptLine *branch : chain)
      if (branch != *last)
        finding.related.push_back({branch->tokens.front().span, "another branch"});
    findings.push_back(std::move(finding));
  }
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Path file : llvm::make_filter_range(project.inventory->files, isPythonOrCython)) {
    const llvm::StringRef text = project.files.text(file);
    if ((text.contains("elif") || text.contains("ELIF")) &&
        text.contains(std::to_string(project.settings.to.major - 1)) &&
        llvm::any_of(std::array{"cuda", "CUDA", "nvrtc", "nvcc"},
                     [&](const char *word) { return text.contains(word); }))
      checkFile(project, file, findings);
  }
  return findings;
}

} // namespace

Rule unhandledRelease() { return {check}; }

} // namespace culift::rules
