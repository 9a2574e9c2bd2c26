#include "project/suppressions.h"

#include "builds/systems.h"
#include "model/file_kinds.h"
#include "text/lines.h"
#include "text/suggestion.h"

#include "model/rule_info.h"
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

llvm::StringRef trimmed(const Files &files, Span span) { return llvm::StringRef(files.text(span)).trim(); }

/// The line at `span`, with those joined to it by backslashes: a comment cannot stand between them.
Span logicalLine(const Files &files, Span span) {
  const auto continues = [&](Span line) { return trimmed(files, line).ends_with("\\"); };
  Span first = wholeLines(files, span.atStart());
  Span last = first;
  while (first.offset > 0) {
    const Span above = wholeLines(files, {span.file, first.offset - 1, 0});
    if (above.offset >= first.offset || !continues(above))
      break;
    first = above;
  }
  while (continues(last) && last.end() < files.text(span.file).size())
    last = wholeLines(files, last.atEnd());
  return first.through(last);
}

bool isRemark(llvm::StringRef line, llvm::StringRef comment) {
  if (comment.ltrim('@').starts_with("#"))
    return line.empty() || line.ltrim('@').starts_with("#");
  return line.empty() || line.starts_with("//") || (line.starts_with("/*") && line.find("*/") == line.size() - 2);
}

/// A comment beside code speaks of that line, and one that stands alone of the next line of code.
Span coveredLine(const Files &files, Span comment) {
  const llvm::StringRef text = trimmed(files, comment);
  Span line = wholeLines(files, comment);
  if (llvm::StringRef(trimmed(files, line)).rtrim("\\ \t") != text)
    return logicalLine(files, comment);
  do
    line = wholeLines(files, line.atEnd());
  while (line.end() < files.text(comment.file).size() && isRemark(trimmed(files, line), text));
  return line.through(logicalLine(files, line));
}

} // namespace

std::vector<Suppressions::Suppression> &Suppressions::suppressionsIn(Path file) {
  const auto [entry, added] = byFile_.try_emplace(file);
  std::vector<Suppression> &all = entry->second;
  if (!added)
    return all;
  std::vector<size_t> open;
  for (Directive &directive : directivesIn(files_, file)) {
    if (directive.kind == Directive::Kind::End && !open.empty()) {
      Suppression &block = all[open.back()];
      open.pop_back();
      block.closing = directive.span;
      block.directive.sharesBlock |= directive.sharesBlock;
      block.covered = wholeLines(files_, block.directive.span.through(directive.span));
      continue;
    }
    Span covered;
    if (directive.kind == Directive::Kind::End)
      directive.mistake = "no ignore-begin comes before it";
    else if (directive.kind == Directive::Kind::Begin)
      open.push_back(all.size());
    else
      covered = directive.kind == Directive::Kind::File ? Span::whole(file) : coveredLine(files_, directive.span);
    all.push_back({std::move(directive), covered});
  }
  for (const size_t index : open)
    all[index].directive.mistake = "no ignore-end follows it";
  return all;
}

bool Suppressions::suppressesAt(Span place, const std::string &rule) {
  bool suppressed = false;
  for (Suppression &each : suppressionsIn(place.file)) {
    const bool covers =
        !each.covered.hasLine() || (each.covered.offset <= place.offset && place.offset < each.covered.end());
    const std::vector<std::string> &rules = each.directive.rules;
    if (covers && each.directive.mistake.empty() && (rules.empty() || llvm::is_contained(rules, rule))) {
      each.usedFor.insert(rule);
      suppressed = true;
    }
  }
  return suppressed;
}

bool Suppressions::suppresses(const Finding &finding) {
  if (finding.span && (finding.span.hasLine() || isSourceFile(finding.span.file) || isBuildFile(finding.span.file)))
    return suppressesAt(finding.span, finding.rule);
  // A binary has no room for a comment, and is not read for one: the line that links it has.
  return llvm::any_of(finding.related, [&](const RelatedPlace &place) {
    return place.span && place.span.hasLine() && suppressesAt(place.span, finding.rule);
  });
}

std::optional<Finding> Suppressions::complaintAbout(const Suppression &suppression) const {
  const Directive &directive = suppression.directive;
  Finding finding{.severity = Severity::Warning, .span = directive.span};
  if (!directive.mistake.empty()) {
    finding.message = "this comment suppresses nothing: " + directive.mistake;
    return finding;
  }
  if (llvm::is_contained(rules_, directive.firstWordOfReason)) {
    finding.message = fmt::format("this comment suppresses every rule; to suppress only one, write [{}]",
                                  directive.firstWordOfReason);
    return finding;
  }
  std::vector<std::string_view> unused;
  for (const std::string &rule : directive.rules) {
    if (!llvm::is_contained(rules_, rule)) {
      finding.message = fmt::format("there is no rule '{}' to suppress{}", rule, didYouMean(rule, rules_));
      return finding;
    }
    if (active_.contains(rule) && !suppression.usedFor.contains(rule))
      unused.emplace_back(rule);
  }
  const bool isWhollyUnused = suppression.usedFor.empty() && unused.size() == directive.rules.size() &&
                              (!unused.empty() || llvm::all_of(rules_, [&](std::string_view rule) {
                                return active_.contains(rule) || rule == kCompilerRule;
                              }));
  if (!isWhollyUnused && unused.empty())
    return std::nullopt;
  finding.subject = fmt::format("{}", fmt::join(unused, ", "));
  finding.message = fmt::format("there is no {}finding here to suppress; remove {}",
                                unused.empty() ? "" : fmt::format("{} ", fmt::join(unused, " or ")),
                                isWhollyUnused ? "the comment" : "the name from the comment");
  if (isWhollyUnused && !directive.sharesBlock) {
    finding.fix = Fix{"remove the comment", {}, {"no other target needs it"}};
    for (const Span comment : {directive.span, suppression.closing})
      if (comment)
        finding.fix->edits.push_back({removalOf(files_, comment), ""});
  }
  return finding;
}

std::vector<Finding> Suppressions::unusedIn(Path file) {
  std::vector<Finding> findings;
  for (const Suppression &suppression : suppressionsIn(file))
    if (std::optional<Finding> finding = complaintAbout(suppression))
      findings.push_back(std::move(*finding));
  return findings;
}

} // namespace culift
