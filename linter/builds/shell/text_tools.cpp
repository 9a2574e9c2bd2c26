#include "builds/shell/pattern.h"
#include "builds/shell/tools.h"

#include <algorithm>
#include <cstdlib>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::shell {

namespace {

/// The options and input of a tool whose operands are all files.
struct Filter {
  ToolOptions options;
  Words lines;
};

std::optional<Filter> readFilter(const ToolCall &call, std::string_view letters) {
  std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, letters);
  std::optional<Words> lines = options ? inputLines(call, options->operands) : std::nullopt;
  return lines ? std::optional(Filter{std::move(*options), std::move(*lines)}) : std::nullopt;
}

ToolResult cat(const ToolCall &call) {
  const std::optional<Filter> filter = readFilter(call, "");
  return filter ? ToolResult(outputLines(filter->lines)) : std::nullopt;
}

ToolResult tee(const ToolCall &call) { return ToolOutput{call.input}; }

std::optional<std::vector<Pattern>> grepPatterns(const ToolCall &call, ToolOptions &options) {
  if (!options.has('e') && !options.operands.empty()) {
    options.values['e'] = {options.operands.front()};
    options.operands.erase(options.operands.begin());
  }
  const auto dialect = options.has('P')                           ? Pattern::Dialect::Perl
                       : options.has('E') || call.name == "egrep" ? Pattern::Dialect::Extended
                       : options.has('F') || call.name == "fgrep" ? Pattern::Dialect::Fixed
                                                                  : Pattern::Dialect::Basic;
  std::vector<Pattern> patterns;
  for (const TracedText &text : options.values['e']) {
    std::optional<Pattern> pattern = Pattern::compile(text.str(), dialect, options.has('i'));
    if (!pattern)
      return std::nullopt;
    patterns.push_back(std::move(*pattern));
  }
  return patterns;
}

Words grepMatches(const TracedText &line, const std::vector<Pattern> &patterns, const ToolOptions &options) {
  const auto isLetterAt = [&](size_t at) {
    return at < line.size() && (llvm::isAlnum(line.str()[at]) || line.str()[at] == '_');
  };
  Words matches;
  for (const Pattern &pattern : patterns)
    for (auto match = pattern.find(line); match; match = pattern.find(line, std::max(match->end, match->start + 1)))
      if ((!options.has('w') || (!isLetterAt(match->start - 1) && !isLetterAt(match->end))) &&
          (!options.has('x') || match->end - match->start == line.size()))
        matches.push_back(match->groups[0]);
  return matches;
}

/// Of nvcc's help only the architectures are known, which is enough for a search for them.
std::optional<Words> grepInput(const ToolCall &call, const ToolOptions &options) {
  const std::string pattern = options.value('e');
  if (call.input.str().starts_with("'compute_") && !options.has('v') &&
      (pattern.find("sm_") != std::string::npos || pattern.find("compute_") != std::string::npos))
    return splitAt(trim(call.input, {&TracedText::kUnknown, 1}));
  return inputLines(call, options.operands);
}

ToolResult grep(const ToolCall &call) {
  std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, "EFPachioqsvwxe:m:");
  const auto patterns = options ? grepPatterns(call, *options) : std::nullopt;
  const std::optional<Words> lines = patterns ? grepInput(call, *options) : std::nullopt;
  if (!lines || options->operands.size() > 1)
    return std::nullopt;
  size_t most = SIZE_MAX, count = 0;
  llvm::to_integer(options->value('m'), most);
  Words printed;
  for (const TracedText &line : *lines) {
    if (count == most)
      break;
    Words matches = grepMatches(line, *patterns, *options);
    if (matches.empty() != options->has('v'))
      continue;
    ++count;
    std::erase_if(matches, std::mem_fn(&TracedText::empty));
    llvm::append_range(printed, options->has('o') ? matches : Words{line});
  }
  if (options->has('c'))
    printed = {TracedText(std::to_string(count))};
  return ToolOutput{options->has('q') ? TracedText() : outputLines(printed).text, count > 0 ? 0 : 1};
}

/// Whether a list such as "1,3-5,7-" holds the number.
bool isListed(llvm::StringRef list, size_t number) {
  return llvm::any_of(llvm::split(list, ','), [&](llvm::StringRef range) {
    size_t first = 1, last = SIZE_MAX;
    llvm::to_integer(range.split('-').first, first, 10);
    llvm::to_integer(range.contains('-') ? range.split('-').second : range, last, 10);
    return first <= number && number <= last;
  });
}

ToolResult cut(const ToolCall &call) {
  std::optional<Filter> filter = readFilter(call, "b:c:d:f:");
  if (!filter)
    return std::nullopt;
  const ToolOptions &options = filter->options;
  const std::string list = options.value('f', options.value('c', options.value('b')));
  const std::string separator = options.has('f') ? options.value('d', "\t") : "";
  for (TracedText &line : filter->lines) {
    Words parts = options.has('f') ? splitFields(line, separator[0]) : Words();
    if (parts.size() == 1)
      continue;
    for (size_t at = 0; !options.has('f') && at < line.size(); ++at)
      parts.push_back(line.substr(at, 1));
    Words kept;
    for (size_t index = 0; index < parts.size(); ++index)
      if (isListed(list, index + 1))
        kept.push_back(std::move(parts[index]));
    line = join(kept, separator);
  }
  return outputLines(filter->lines);
}

std::string charactersOf(const TracedText &set) {
  static const std::map<llvm::StringRef, llvm::StringRef> classes = {
      {"[:upper:]", "A-Z"}, {"[:lower:]", "a-z"},       {"[:digit:]", "0-9"},    {"[:alpha:]", "A-Za-z"},
      {"[:blank:]", " \t"}, {"[:alnum:]", "0-9A-Za-z"}, {"[:space:]", " \t-\r"}, {"[:punct:]", "!-/:-@[-`{-~"}};
  TracedText spelled = unescape(set);
  for (const auto &[name, members] : classes)
    spelled = replaceAll(spelled, name, TracedText(members));
  const std::string &text = spelled.str();
  std::string characters;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool isRange = at + 2 < text.size() && text[at + 1] == '-';
    const int first = static_cast<unsigned char>(text[at]);
    const int last = static_cast<unsigned char>(text[isRange ? at += 2 : at]);
    for (int c = first; c <= last; ++c)
      characters += static_cast<char>(c);
  }
  return characters;
}

ToolResult tr(const ToolCall &call) {
  const std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, "cds");
  if (!options || options->operands.empty() || !call.input.isKnown())
    return std::nullopt;
  const std::string from = charactersOf(options->operands.front()), to = charactersOf(options->operands.back());
  TracedText result;
  for (size_t at = 0; at < call.input.size(); ++at) {
    char c = call.input.str()[at];
    const size_t index = from.find(c);
    const bool isMember = (index != std::string::npos) != options->has('c');
    if (isMember && options->has('d'))
      continue;
    if (isMember && !to.empty())
      c = to[std::min(index, to.size() - 1)];
    if (options->has('s') && result.str().ends_with(c) && to.find(c) != std::string::npos)
      continue;
    const TracedText original = call.input.substr(at, 1);
    result += c == original.str()[0] ? original : TracedText({&c, 1}, original.origin());
  }
  return ToolOutput{result};
}

ToolResult headOrTail(const ToolCall &call) {
  Words arguments(call.arguments.begin(), call.arguments.end());
  if (!arguments.empty() && arguments[0].size() > 1 && arguments[0].str()[0] == '-' &&
      llvm::isDigit(arguments[0].str()[1]))
    arguments[0] = TracedText("-n") + arguments[0].substr(1);
  const auto filter = readFilter({call.context, call.directory, call.name, arguments, call.input}, "c:n:");
  const std::string amount = filter ? filter->options.value('c', filter->options.value('n', "10")) : "";
  size_t count = 0;
  if (!llvm::to_integer(llvm::StringRef(amount).ltrim("+-"), count, 10))
    return std::nullopt;
  const TracedText text = outputLines(filter->lines).text;
  const size_t size = filter->options.has('c') ? text.size() : filter->lines.size();
  size_t first = 0, length = std::min(count, size);
  if (call.name == "head" && amount.starts_with('-'))
    length = size - length;
  if (call.name == "tail") {
    first = amount.starts_with('+') ? std::min(std::max<size_t>(count, 1) - 1, size) : size - length;
    length = size - first;
  }
  return filter->options.has('c') ? ToolOutput{text.substr(first, length)}
                                  : outputLines(std::span(filter->lines).subspan(first, length));
}

ToolResult uniq(const ToolCall &call) {
  std::optional<Filter> filter = readFilter(call, "");
  if (!filter)
    return std::nullopt;
  dropRepeats(filter->lines);
  return outputLines(filter->lines);
}

ToolResult wc(const ToolCall &call) {
  const std::optional<Filter> filter = readFilter(call, "clw");
  if (!filter || filter->options.values.size() != 1 || !filter->options.operands.empty())
    return std::nullopt;
  const size_t count = filter->options.has('l')   ? llvm::count(call.input.str(), '\n')
                       : filter->options.has('w') ? splitAt(call.input).size()
                                                  : call.input.size();
  return ToolOutput{TracedText(std::to_string(count) + "\n")};
}

ToolResult paste(const ToolCall &call) {
  const std::optional<Filter> filter = readFilter(call, "sd:");
  if (!filter || !filter->options.has('s'))
    return std::nullopt;
  return outputLines(Words{join(filter->lines, filter->options.value('d', "\t").substr(0, 1))});
}

ToolResult rev(const ToolCall &call) {
  std::optional<Filter> filter = readFilter(call, "");
  if (!filter)
    return std::nullopt;
  for (TracedText &line : filter->lines) {
    const TracedText forward = std::exchange(line, {});
    for (size_t at = forward.size(); at-- > 0;)
      line.appendPart(forward, at, 1);
  }
  return outputLines(filter->lines);
}

ToolResult xargs(const ToolCall &call) {
  const std::string_view name = call.arguments.empty() ? std::string_view("echo") : call.arguments[0].str();
  const Tool tool = name == "xargs" ? nullptr : findTool(name);
  if (!tool || !call.input.isKnown())
    return std::nullopt;
  Words arguments(call.arguments.begin() + (call.arguments.empty() ? 0 : 1), call.arguments.end());
  llvm::append_range(arguments, splitShellWords(call.input));
  return tool({call.context, call.directory, name, arguments, TracedText()});
}

} // namespace

ToolTable textTools() {
  return {{"cat", cat},         {"cut", cut},     {"egrep", grep}, {"fgrep", grep},   {"grep", grep},
          {"head", headOrTail}, {"paste", paste}, {"rev", rev},    {"sort", runSort}, {"tail", headOrTail},
          {"tee", tee},         {"tr", tr},       {"uniq", uniq},  {"wc", wc},        {"xargs", xargs}};
}

} // namespace culift::shell
