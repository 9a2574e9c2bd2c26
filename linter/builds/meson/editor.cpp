#include "builds/meson/read_meson.h"

#include "builds/python/editor.h"
#include "text/matches.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

std::vector<std::string> architectureWords(const Step &step) {
  std::vector<std::string> words;
  for (const CodeRequest &request : step.codeRequests)
    for (const Option &option : request.options)
      for (const TracedText &word : std::span(step.command.words).subspan(option.firstWord, option.wordCount))
        words.push_back(word.str());
  return words;
}

std::optional<Edit> addToArgument(const Files &files, const Step &step, std::string_view name,
                                  std::vector<std::string> flags) {
  const auto arguments =
      python::BracketedItems::ofCall(files, step, "^(executable|[a-z_]*librar(y|ies)|shared_module) *[(]");
  if (!arguments)
    return std::nullopt;
  flags = arguments->quoted(std::move(flags));
  const Span value = arguments->valueOf(name);
  if (!value)
    return arguments->append({{fmt::format("{}: [{}]", name, llvm::join(flags, ", "))}});
  // Meson flattens lists, and the value may be one string.
  return python::appendToLiteral(arguments->text(), value, flags)
      .value_or(Edit{value, fmt::format("[{}, {}]", files.text(value), llvm::join(flags, ", "))});
}

class Editor : public python::CallEditor {
public:
  bool repeatsArchitecturesInLink() const override { return true; }

protected:
  std::optional<Edit> addCompileFlag(const Files &files, const Step &step, const std::string &flag) const override {
    return addToArgument(files, step, "cuda_args", {flag});
  }

  /// Meson lets nvcc link, but gives it none of the compile flags.
  std::optional<Edits> addDeviceLink(const Files &files, const Step &link, const Step &compile) const override {
    const std::vector<std::string> flags = architectureWords(compile);
    if (link.driver != Driver::Nvcc)
      return std::nullopt;
    if (flags.empty() || !link.codeRequests.empty())
      return Edits();
    const bool arePlain =
        llvm::all_of(flags, [](const std::string &flag) { return matches(R"(^[][A-Za-z0-9_=,-]+$)", flag); });
    return arePlain ? asEdits(addToArgument(files, link, "link_args", flags)) : std::nullopt;
  }
};

} // namespace

const BuildSyntax &mesonSyntax(Path) { return python::syntaxOf(python::Dialect::Meson); }

const BuildEditor &mesonEditor() {
  static const Editor editor;
  return editor;
}

} // namespace culift
