#include "builds/python/read_setup_py.h"

#include "builds/edit/command_edits.h"
#include "builds/python/editor.h"
#include "text/matches.h"

#include <fmt/format.h>

namespace culift {
namespace {

using python::BracketedItems;

constexpr std::string_view kExtension = "^[A-Za-z_.]*CUDAExtension *[(]";

/// PyTorch gives its device link the architectures of TORCH_CUDA_ARCH_LIST, and never those of the flags.
bool namesOwnArchitecture(const Step &step) {
  return llvm::any_of(step.codeRequests, [&](const CodeRequest &request) {
    return static_cast<bool>(anchorOf(step.command.words[request.options.front().firstWord]));
  });
}

/// Edits the calls that declare PyTorch extensions.
class Editor : public python::CallEditor {
public:
  std::string_view deviceLinkAssumption(bool) const override { return "PyTorch 1.13 or newer builds it with ninja"; }

protected:
  std::optional<Edit> addCompileFlag(const Files &files, const Step &step, const std::string &flag) const override {
    const std::optional<BracketedItems> arguments = BracketedItems::ofCall(files, step, kExtension);
    if (!arguments)
      return std::nullopt;
    const BuildText &text = arguments->text();
    const std::vector<std::string> words = arguments->quoted({"cxx", "nvcc", flag});
    const Span extra = arguments->valueOf("extra_compile_args");
    if (!extra)
      return arguments->append(
          {{fmt::format("extra_compile_args={{{}: [], {}: [{}]}}", words[0], words[1], words[2])}});
    const std::optional<BracketedItems> entries = BracketedItems::of(text, extra);
    const Span list = entries ? entries->valueOf("nvcc") : Span();
    if (!list)
      return std::nullopt;
    if (std::optional<Edit> edit = python::appendToLiteral(text, list, {&words[2], 1}))
      return edit;
    if (matches("^[(]|[[:space:]](if|or|and)[[:space:]]", text.of(list)))
      return std::nullopt;
    return Edit{list.atEnd(), fmt::format(" + [{}]", words[2])};
  }

  std::optional<Edits> addDeviceLink(const Files &files, const Step &link, const Step &compile) const override {
    const std::optional<BracketedItems> arguments = BracketedItems::ofCall(files, link, kExtension);
    if (!arguments || arguments->valueOf("dlink") || namesOwnArchitecture(compile))
      return std::nullopt;
    return Edits{arguments->append({{"dlink=True"}})};
  }
};

} // namespace

const BuildSyntax &pythonSyntax(Path) { return python::syntaxOf(python::Dialect::Python); }

const BuildEditor &extensionEditor() {
  static const Editor editor;
  return editor;
}

} // namespace culift
