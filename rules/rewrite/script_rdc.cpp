#include "rules/rewrite/script_rdc.h"

#include "rules/rewrite/bracketed_items.h"
#include "rules/rewrite/command_edits.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

/// The arguments of the call behind a step, if it is one that takes these settings and they all stand in it.
std::optional<BracketedItems> argumentsOf(const BuildText &text, const Step &step) {
  const char *callee = text.dialect() == Dialect::Meson ? "^(executable|[a-z_]*librar(y|ies)|shared_module) *[(]"
                                                        : "^[A-Za-z_.]*CUDAExtension *[(]";
  std::optional<BracketedItems> arguments = BracketedItems::of(text, step.command.origin);
  const bool isPlain = arguments && !arguments->hasItemLike(R"(^(\*|kwargs *:))");
  return isPlain && matches(callee, text.of(step.command.origin)) ? arguments : std::nullopt;
}

/// In the quotes that `model` first uses.
std::vector<std::string> quoted(const BuildText &text, Span model, std::vector<std::string> words) {
  const size_t first = text.of(model).find_first_of("\"'");
  const char quote = first == std::string_view::npos ? '\'' : text.of(model)[first];
  for (std::string &word : words)
    word = fmt::format("{0}{1}{0}", quote, word);
  return words;
}

std::vector<std::string> architectureWords(const Step &step) {
  std::vector<std::string> words;
  for (const CodeRequest &request : step.codeRequests)
    for (const Option &option : request.options)
      for (const TracedText &word : std::span(step.command.words).subspan(option.firstWord, option.wordCount))
        words.push_back(word.str());
  return words;
}

/// PyTorch gives its device link the architectures of TORCH_CUDA_ARCH_LIST, and never those of the flags.
bool namesOwnArchitecture(const Step &step) {
  return llvm::any_of(step.codeRequests, [&](const CodeRequest &request) {
    return static_cast<bool>(anchorOf(step.command.words[request.options.front().firstWord]));
  });
}

} // namespace

bool ScriptRdc::serves(const Step &step) {
  return step.command.system == BuildSystem::SetupPy || step.command.system == BuildSystem::Meson;
}

bool ScriptRdc::compileWithRdc(const Step &compile) {
  return compile.command.system == BuildSystem::Meson ? addToArgument(compile, "cuda_args", {"-rdc=true"})
                                                      : addToNvccEntry(compile, "-rdc=true");
}

bool ScriptRdc::deviceLink(const Step &link, const Step &compile) {
  if (link.command.system == BuildSystem::Meson) {
    // Meson lets nvcc link, but gives it none of the compile flags.
    const std::vector<std::string> flags = architectureWords(compile);
    const bool arePlain =
        llvm::all_of(flags, [](const std::string &flag) { return matches(R"(^[][A-Za-z0-9_=,-]+$)", flag); });
    return link.driver == Driver::Nvcc &&
           (flags.empty() || !link.codeRequests.empty() || (arePlain && addToArgument(link, "link_args", flags)));
  }
  const std::optional<BuildText> text = BuildText::at(files_, link, link.command.origin);
  const std::optional<BracketedItems> arguments = text ? argumentsOf(*text, link) : std::nullopt;
  if (!arguments || arguments->valueOf("dlink") || namesOwnArchitecture(compile))
    return false;
  addArgument(link.command.origin, "dlink=True");
  return true;
}

bool ScriptRdc::addToArgument(const Step &step, const std::string &name, const std::vector<std::string> &flags) {
  const Span call = step.command.origin;
  const std::optional<BuildText> text = BuildText::at(files_, step, call);
  const std::optional<BracketedItems> arguments = text ? argumentsOf(*text, step) : std::nullopt;
  if (!arguments)
    return false;
  if (const Span value = arguments->valueOf(name))
    return addToList(*text, value, quoted(*text, call, flags));
  addArgument(call, fmt::format("{}: [{}]", name, llvm::join(quoted(*text, call, flags), ", ")));
  return true;
}

bool ScriptRdc::addToNvccEntry(const Step &step, const std::string &flag) {
  const Span call = step.command.origin;
  const std::optional<BuildText> text = BuildText::at(files_, step, call);
  const std::optional<BracketedItems> arguments = text ? argumentsOf(*text, step) : std::nullopt;
  if (!arguments)
    return false;
  const std::vector<std::string> words = quoted(*text, call, {"cxx", "nvcc", flag});
  const Span extra = arguments->valueOf("extra_compile_args");
  if (!extra) {
    addArgument(call, fmt::format("extra_compile_args={{{}: [], {}: [{}]}}", words[0], words[1], words[2]));
    return true;
  }
  const std::optional<BracketedItems> entries = BracketedItems::of(*text, extra);
  return entries && entries->valueOf("nvcc") && addToList(*text, entries->valueOf("nvcc"), {words[2]});
}

bool ScriptRdc::addToList(const BuildText &text, Span list, const std::vector<std::string> &flags) {
  const std::optional<BracketedItems> items = text[list.offset] == '[' ? BracketedItems::of(text, list) : std::nullopt;
  const std::string added = llvm::join(flags, ", ");
  if (items && !items->hasItemLike("[[:space:]]for[[:space:]]"))
    addEdits(edits_, {items->append(flags)});
  else if (text.dialect() == Dialect::Meson) // Its lists are flattened, and the value may be one string.
    addEdits(edits_, {{list.atStart(), "["}, {list.atEnd(), fmt::format(", {}]", added)}});
  else if (!matches("^[(]|[[:space:]](if|or|and)[[:space:]]", text.of(list)))
    addEdits(edits_, {{list.atEnd(), fmt::format(" + [{}]", added)}});
  else
    return false;
  return true;
}

void ScriptRdc::addArgument(Span call, const std::string &argument) {
  if (!llvm::is_contained(newArguments_[call], argument))
    newArguments_[call].push_back(argument);
}

Edits ScriptRdc::edits() const {
  Edits all = edits_;
  for (const auto &[call, arguments] : newArguments_) {
    const Edit edit = BracketedItems::of(*BuildText::at(files_, BuildSystem::Meson, call), call)->append(arguments);
    // The last argument may have grown at the same place.
    if (const auto same = std::ranges::find(all, edit.span, &Edit::span); same != all.end())
      same->text += edit.text;
    else
      all.push_back(edit);
  }
  return all;
}

} // namespace culift
