#include "builds/command/options.h"

#include "knowledge/table.h"

#include <unordered_map>
#include <unordered_set>

namespace culift {

namespace {

struct Spelling {
  std::string_view text;
  std::string_view name;
  bool takesValue = false;
};

struct Grammar {
  std::unordered_map<std::string_view, Spelling> spellings;
  std::vector<Spelling> attached;
  std::unordered_set<std::string_view> lists;
};

Grammar readGrammar(std::string_view driver) {
  Grammar grammar;
  for (const Row &row : readTable("command-syntax")) {
    if (row["driver"] != driver)
      continue;
    if (row["value"] == "list")
      grammar.lists.insert(row["name"]);
    for (const std::string_view text : row.list("spellings")) {
      const Spelling spelling{text, row["name"], row["value"] != "none"};
      grammar.spellings.emplace(text, spelling);
      if (row["attached"] == "yes" && !text.starts_with("--"))
        grammar.attached.push_back(spelling);
    }
  }
  return grammar;
}

const Grammar &grammarOf(OptionSyntax syntax) {
  static const Grammar nvcc = readGrammar("nvcc");
  static const Grammar host = readGrammar("host");
  return syntax == OptionSyntax::Nvcc ? nvcc : host;
}

Option parseOption(const Grammar &grammar, std::span<const TracedText> words, size_t at) {
  const TracedText &word = words[at];
  const std::string_view text = word.str();
  if (!text.starts_with('-') || text == "-")
    return {"", word, at};
  const size_t equals = text.find('=');
  const std::string_view head = text.substr(0, equals);
  const TracedText tail = equals == std::string_view::npos ? TracedText() : word.substr(equals + 1);
  if (const auto found = grammar.spellings.find(head); found != grammar.spellings.end()) {
    const bool takesNext = found->second.takesValue && equals == std::string_view::npos && at + 1 < words.size();
    return {std::string(found->second.name), takesNext ? words[at + 1] : tail, at, takesNext ? 2U : 1U};
  }
  for (const Spelling &spelling : grammar.attached)
    if (text.starts_with(spelling.text))
      return {std::string(spelling.name), word.substr(spelling.text.size()), at};
  return {std::string(head.substr(head.starts_with("--") && head.size() > 2 ? 2 : 1)), tail, at};
}

} // namespace

std::vector<Option> parseOptions(OptionSyntax syntax, std::span<const TracedText> words, size_t first) {
  std::vector<Option> options;
  for (size_t at = first; at < words.size(); at += options.back().wordCount)
    options.push_back(parseOption(grammarOf(syntax), words, at));
  return options;
}

Words valuesOf(OptionSyntax syntax, const Option &option) {
  return grammarOf(syntax).lists.contains(option.name) ? splitAt(option.value, ",") : Words{option.value};
}

} // namespace culift
