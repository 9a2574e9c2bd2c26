#pragma once

#include "model/rule_info.h"

#include <string>

#include <llvm/Support/raw_ostream.h>

namespace culift {

enum class Markup { Text, Markdown };

/// Why the rule matters, with a before and after. As Markdown it is the rule's page.
void explainRule(llvm::raw_ostream &out, const RuleInfo &rule, Markup markup);
/// Each rule with its summary. As Markdown it is the index of those pages.
void listRules(llvm::raw_ostream &out, Markup markup);

/// Whole lines that fit a terminal. A line break in `text` is kept.
std::string wrapped(std::string_view text);
/// Whole lines, set off as code.
std::string indented(std::string_view code);

} // namespace culift
