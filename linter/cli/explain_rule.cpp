#include "cli/explain_rule.h"

#include "knowledge/embedded.h"
#include "report/style.h"
#include "rules/rule.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr size_t kWidth = 80;
/// A page breaks its lines for a wider window.
std::string withParagraphsAsLines(llvm::StringRef markdown) {
  std::vector<std::string> paragraphs;
  for (const llvm::StringRef paragraph : llvm::split(markdown, "\n\n"))
    paragraphs.push_back(llvm::join(llvm::split(paragraph, '\n'), " "));
  return llvm::join(paragraphs, "\n\n");
}

} // namespace

std::string wrapped(std::string_view text) {
  std::string lines;
  for (const llvm::StringRef paragraph : llvm::split(llvm::StringRef(text).rtrim(), '\n')) {
    size_t width = 0;
    for (const llvm::StringRef word : llvm::split(paragraph, ' ')) {
      if (width > 0) {
        const bool fits = width + 1 + word.size() <= kWidth;
        lines += fits ? ' ' : '\n';
        width = fits ? width + 1 : 0;
      }
      lines += word;
      width += word.size();
    }
    lines += '\n';
  }
  return lines;
}

std::string indented(std::string_view code) {
  std::string lines;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(code).rtrim(), '\n'))
    lines += (line.empty() ? "" : "    ") + line.str() + "\n";
  return lines;
}

void explainRule(llvm::raw_ostream &out, const RuleInfo &rule, Markup markup) {
  if (markup == Markup::Markdown) {
    out << embeddedFile(rule.path);
    return;
  }
  out << Styled{kBold, rule.name} << "\n\n"
      << wrapped(rule.summary) << '\n'
      << wrapped(withParagraphsAsLines(rule.why));
  for (const auto &[title, code] : {std::pair("Before", rule.before), std::pair("After", rule.after)})
    out << '\n' << Styled{kBold, title} << ":\n\n" << indented(code);
}

void listRules(llvm::raw_ostream &out, Markup markup) {
  std::vector<RuleInfo> rules;
  size_t widest = 0;
  for (const Rule &rule : allRules()) {
    rules.push_back(rule.info);
    widest = std::max(widest, rule.info.name.size());
  }
  std::ranges::sort(rules, {}, &RuleInfo::name);
  if (markup == Markup::Markdown)
    out << "<!-- Written by: culift explain --format markdown -->\n\n# Rules\n\n`culift explain RULE` prints the same "
           "text as the rule's page.\n\n"
        << "| Rule | Finding |\n|---|---|\n";
  for (const RuleInfo &rule : rules)
    if (markup == Markup::Markdown)
      out << fmt::format("| [{}](../{}) | {} |\n", rule.name, rule.path, rule.summary);
    else
      out << Styled{kBold, fmt::format("{:<{}}", rule.name, widest)} << "  " << rule.summary << '\n';
}

} // namespace culift
