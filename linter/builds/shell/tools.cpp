#include "builds/shell/tools.h"

#include <llvm/ADT/STLExtras.h>

namespace culift::shell {

Tool findTool(std::string_view name) {
  static const ToolTable tools = [] {
    ToolTable all = {{"awk", runAwk}, {"gawk", runAwk}, {"sed", runSed}};
    for (ToolTable some : {textTools(), valueTools(), fileTools(), machineTools()})
      all.merge(some);
    return all;
  }();
  const auto found = tools.find(name.ends_with("-config") ? "pkg-config" : name);
  return found == tools.end() ? nullptr : found->second;
}

std::optional<ToolOptions> ToolOptions::parse(std::span<const TracedText> arguments, std::string_view letters) {
  ToolOptions options;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const TracedText &word = arguments[index];
    if (!word.isKnown())
      return std::nullopt;
    if (word.str() == "--") {
      llvm::append_range(options.operands, arguments.subspan(index + 1));
      break;
    }
    if (word.size() < 2 || !word.str().starts_with('-')) {
      options.operands.push_back(word);
      continue;
    }
    for (size_t at = 1; at < word.size(); ++at) {
      const size_t known = letters.find(word.str()[at]);
      if (known == std::string_view::npos)
        return std::nullopt;
      Words &values = options.values[letters[known]];
      if (!letters.substr(known + 1).starts_with(':'))
        continue;
      if (at + 1 == word.size() && ++index == arguments.size())
        return std::nullopt;
      values.push_back(at + 1 == word.size() ? arguments[index] : word.substr(at + 1));
      break;
    }
  }
  return options;
}

std::string ToolOptions::value(char letter, std::string_view otherwise) const {
  const auto found = values.find(letter);
  return found == values.end() || found->second.empty() ? std::string(otherwise) : found->second.back().str();
}

void dropRepeats(Words &lines) {
  lines.erase(llvm::unique(lines, [](const TracedText &a, const TracedText &b) { return a.str() == b.str(); }),
              lines.end());
}

Words splitFields(const TracedText &text, char separator) {
  Words fields;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.str().find(separator, start);
    fields.push_back(text.substr(start, end - start));
  }
  return fields;
}

namespace {

std::optional<TracedText> contentsOf(const ToolCall &call, const TracedText &name) {
  if (name.str() == "-")
    return call.input;
  if (name.str() == "/dev/null")
    return TracedText();
  const Path file = call.directory / name.str();
  if (!name.isKnown() || presenceOf(call.context, file) != Presence::File)
    return std::nullopt;
  if (!isOfSystem(call.context, file))
    return writtenLines(call.context.files.text(file), file);
  const Version toolkit = call.context.settings.to;
  if (file.name() == "cuda.h")
    return TracedText("#define CUDA_VERSION " + std::to_string(toolkit.macroValue()) + "\n");
  if (file.name() == "cuda_runtime_api.h")
    return TracedText("#define CUDART_VERSION  " + std::to_string(toolkit.macroValue()) + "\n");
  if (file.name() == "version.txt")
    return TracedText("CUDA Version " + toolkit.str() + ".0\n");
  return std::nullopt;
}

} // namespace

std::optional<Words> inputLines(const ToolCall &call, std::span<const TracedText> files) {
  const Words standardInput = {TracedText("-")};
  Words lines;
  for (const TracedText &name : files.empty() ? std::span(standardInput) : files) {
    const std::optional<TracedText> text = contentsOf(call, name);
    if (!text || !text->isKnown() || text->size() > kLongestValue)
      return std::nullopt;
    llvm::append_range(lines, splitFields(*text, '\n'));
    if (lines.back().empty())
      lines.pop_back();
  }
  return lines;
}

ToolOutput outputLines(std::span<const TracedText> lines) {
  ToolOutput output{join(lines, "\n")};
  output.text += lines.empty() ? "" : "\n";
  return output;
}

TracedText unescape(const TracedText &text) {
  TracedText result;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t known =
        text.str()[at] == '\\' ? std::string_view("ntr\\").find(text.str()[at + 1]) : std::string::npos;
    if (known == std::string::npos) {
      result.appendPart(text, at, 1);
    } else {
      result += std::string_view("\n\t\r\\").substr(known, 1);
      ++at;
    }
  }
  return result;
}

} // namespace culift::shell
