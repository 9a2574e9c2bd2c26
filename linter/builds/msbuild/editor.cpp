#include "builds/msbuild/read_visual_studio.h"

#include "builds/edit/build_editor.h"
#include "builds/edit/statement_edits.h"

namespace culift {
namespace {

class Syntax : public BuildSyntax {
public:
  Syntax() : BuildSyntax({.itemLetters = "_.+-,", .hasEscapes = false, .hasComments = false}) {}

  /// A library is named by its file.
  std::optional<Edits> removeItem(const BuildText &text, Span item, Commas commas) const override {
    constexpr std::string_view kExtension = ".lib";
    if (text.all().substr(item.end()).starts_with(kExtension))
      item.length += kExtension.size();
    return cutItem(text, item, commas);
  }
};

std::optional<Edit> enableRdcInStudio(const Files &files, const Step &step) {
  if (const Option *rdc = step.option("relocatable-device-code")) {
    const bool isPlain = llvm::StringRef(files.text(rdc->value.origin())).equals_insensitive("false");
    return isPlain ? std::optional(Edit{rdc->value.origin(), "true"}) : std::nullopt;
  }
  if (step.codeRequests.empty() || !step.codeRequests.front().arch)
    return std::nullopt;
  const Span beside = step.codeRequests.front().arch->digits.origin();
  const std::optional<BuildText> text = BuildText::at(files, step, beside);
  if (!text || !text->of(text->contextAt(beside.offset).statement).starts_with("<CodeGeneration>"))
    return std::nullopt;
  return addLineAfter(*text, beside, "<GenerateRelocatableDeviceCode>true</GenerateRelocatableDeviceCode>");
}

/// Visual Studio adds the device link itself.
class Editor : public BuildEditor {
public:
  std::optional<Edits> turnRdcOn(const Files &files, const Step &step) const override {
    return asEdits(enableRdcInStudio(files, step));
  }
  std::optional<llvm::Expected<Edits>> declareDeviceLink(const Files &, const Link &, LinkItems) const override {
    return Edits();
  }
  std::string_view deviceLinkAssumption(bool) const override { return ""; }
};

} // namespace

const BuildSyntax &projectFileSyntax(Path) {
  static const Syntax syntax;
  return syntax;
}

const BuildEditor &visualStudioEditor() {
  static const Editor editor;
  return editor;
}

} // namespace culift
