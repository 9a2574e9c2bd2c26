#include "cli/manual.h"

#include "model/product.h"
#include "report/style.h"
#include "rules/rule.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr std::string_view kPurpose = "find and fix what a CUDA upgrade breaks";

using Rows = std::vector<std::pair<std::string, std::string_view>>;

const Rows &exitStatuses() {
  static const Rows rows{
      {"0", "Nothing at or above --fail-on is left"}, {"1", "Something is"}, {"2", "culift could not do its job"}};
  return rows;
}

Rows rowsOf(const Subcommand &command) {
  Rows rows;
  for (const Flag &flag : command.flags) {
    const std::string_view value = isOption(flag) ? flag.valueName : "";
    rows.emplace_back(fmt::format("{}{}{}", fmt::join(namesOf(flag), ", "), value.empty() ? "" : " ", value),
                      flag.help);
  }
  return rows;
}

std::string synopsisOf(const Subcommand &command) {
  std::string synopsis =
      fmt::format("culift {}{}", command.name, llvm::any_of(command.flags, isOption) ? " [OPTIONS]" : "");
  for (const Flag &flag : command.flags)
    if (!isOption(flag))
      synopsis += fmt::format(" [{}{}]", flag.names, std::holds_alternative<std::string *>(flag.value) ? "" : "...");
  return synopsis;
}

void writeTable(llvm::raw_ostream &out, std::string_view title, const Rows &rows) {
  size_t width = 0;
  for (const auto &[term, meaning] : rows)
    width = std::max(width, term.size());
  out << '\n' << Styled{kBold, title} << '\n';
  for (const auto &[term, meaning] : rows)
    out << fmt::format("  {:{}}  {}\n", term, width, meaning);
}

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char letter : text)
    escaped += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter);
  return escaped;
}

void writeRoffList(llvm::raw_ostream &out, const Rows &rows) {
  for (const auto &[term, meaning] : rows)
    out << ".TP\n\\fB" << roff(term) << "\\fR\n" << roff(meaning) << '\n';
}

} // namespace

std::vector<std::string_view> namesOf(const Flag &flag) {
  const auto names = llvm::split(flag.names, ',');
  return {names.begin(), names.end()};
}

std::vector<std::string_view> namesOf(const std::vector<Subcommand> &commands) {
  std::vector<std::string_view> names;
  llvm::transform(commands, std::back_inserter(names), std::mem_fn(&Subcommand::name));
  return names;
}

void writeHelp(llvm::raw_ostream &out, const std::vector<Subcommand> &commands) {
  out << "culift: " << kPurpose << "\n\n" << Styled{kBold, "Usage:"} << " culift COMMAND [OPTIONS]\n";
  Rows rows;
  for (const Subcommand &command : commands)
    rows.emplace_back(command.name, command.summary);
  writeTable(out, "Commands:", rows);
  writeTable(out, "Options:",
             {{"-h, --help", "Show this, or after a command its options"}, {"--version", "Show the version"}});
  writeTable(out, "Exit status:", exitStatuses());
}

void writeHelp(llvm::raw_ostream &out, const Subcommand &command) {
  out << command.summary << "\n\n" << Styled{kBold, "Usage:"} << ' ' << synopsisOf(command) << '\n';
  Rows rows = rowsOf(command);
  rows.emplace_back("-h, --help", "Show this");
  writeTable(out, "Options:", rows);
}

void writeManPage(llvm::raw_ostream &out, const std::vector<Subcommand> &commands) {
  out << fmt::format(".TH CULIFT 1 \"\" \"culift {}\"\n.SH NAME\nculift \\- {}\n.SH SYNOPSIS\n.nf\n", productVersion(),
                     kPurpose);
  for (const Subcommand &command : commands)
    out << roff(synopsisOf(command)) << '\n';
  out << ".fi\n.SH COMMANDS\n";
  for (const Subcommand &command : commands) {
    out << ".SS culift " << command.name << '\n' << roff(command.summary) << ".\n";
    writeRoffList(out, rowsOf(command));
  }
  Rows rules;
  for (const Rule &rule : allRules())
    rules.emplace_back(rule.info.name, rule.info.summary);
  std::ranges::sort(rules);
  out << ".SH RULES\n";
  writeRoffList(out, rules);
  out << ".SH EXIT STATUS\n";
  writeRoffList(out, exitStatuses());
  out << ".SH FILES\n";
  writeRoffList(out, {{".culift.yaml", "The config, found by walking up. Its folder is the project's top. Flags win."},
                      {"$XDG_CACHE_HOME/culift", "The cache, by default in ~/.cache. It may be deleted at any time."}});
}

} // namespace culift
