#include "builds/shell/tools.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace culift::shell {

namespace {

constexpr size_t kMostEntries = 200'000;
constexpr size_t kMostFindWords = 256;
constexpr size_t kLongestFormat = 256;
constexpr size_t kMostFindOutput = size_t{16} << 20;

TracedText withoutFinalSlashes(const TracedText &path) {
  return path.substr(0, std::max<size_t>(path.str().find_last_not_of('/') + 1, 1));
}

ToolResult dirname(const ToolCall &call) {
  Words folders;
  for (const TracedText &argument : call.arguments) {
    const TracedText path = withoutFinalSlashes(argument);
    const size_t slash = path.str().rfind('/');
    if (!path.substr(slash + 1).isKnown())
      return std::nullopt;
    folders.push_back(slash == std::string::npos ? TracedText(".") : withoutFinalSlashes(path.substr(0, slash + 1)));
  }
  if (!folders.empty() && call.arguments[0].str() == "--")
    folders.erase(folders.begin());
  return outputLines(folders);
}

ToolResult basename(const ToolCall &call) {
  const std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, "s:");
  if (!options || options->operands.empty())
    return std::nullopt;
  const TracedText path = withoutFinalSlashes(options->operands[0]);
  const TracedText name = path.substr(path.str().rfind('/') + 1);
  const std::string suffix = options->value('s', options->operands.size() > 1 ? options->operands[1].str() : "");
  return outputLines(Words{name.substr(0, name.size() - (name.str().ends_with(suffix) ? suffix.size() : 0))});
}

ToolResult pwd(const ToolCall &call) { return outputLines(Words{TracedText(call.directory.str())}); }

ToolResult realpath(const ToolCall &call) {
  const std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, "efms");
  if (!options || (call.name == "readlink" && options->values.empty()))
    return std::nullopt;
  Words paths;
  for (const TracedText &path : options->operands)
    paths.push_back(absolutePath(call.directory, path));
  return outputLines(paths);
}

ToolResult ls(const ToolCall &call) {
  std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, "1d");
  if (!options)
    return std::nullopt;
  if (options->operands.empty())
    options->operands.emplace_back(".");
  Words names;
  int status = 0;
  for (const TracedText &operand : options->operands) {
    const Path path = call.directory / operand.str();
    const Presence presence = presenceOf(call.context, path);
    const bool isOpened = presence == Presence::Folder && !options->has('d');
    const auto found = isOpened ? glob(call.context, path, TracedText("*", operand.origin())) : Words{operand};
    if (presence == Presence::Unknown || !found)
      return std::nullopt;
    if (presence == Presence::Missing)
      status = 2;
    else
      llvm::append_range(names, *found);
  }
  return ToolOutput{outputLines(names).text, status};
}

class Finder {
public:
  explicit Finder(const ToolCall &call) : call_(call) {}

  ToolResult run() {
    std::span<const TracedText> words = call_.arguments;
    Words roots;
    for (; !words.empty() && (words[0].str() == "-L" || words[0].str().find_first_of("-(!") != 0);
         words = words.subspan(1))
      if (words[0].str() != "-L")
        roots.push_back(words[0]);
    if (roots.empty())
      roots.emplace_back(".");
    expression_ = words;
    printsAll_ =
        llvm::none_of(words, [](const TracedText &word) { return word.str() == "-print" || word.str() == "-printf"; });
    isValid_ = words.size() <= kMostFindWords && join(call_.arguments).isKnown();
    for (const TracedText &root : roots) {
      const Path path = call_.directory / root.str();
      cause_ = root.origin();
      isValid_ &= !isOfSystem(call_.context, path);
      if (presenceOf(call_.context, path) != Presence::Missing)
        visit(root.str(), 0);
    }
    return isValid_ ? ToolResult(ToolOutput{output_}) : std::nullopt;
  }

private:
  void visit(const std::string &spelled, size_t depth) {
    isValid_ &= ++visited_ <= kMostEntries && output_.size() <= kMostFindOutput;
    if (!isValid_)
      return;
    const Path path = call_.directory / spelled;
    spelled_ = spelled;
    isFolder_ = call_.context.files.isFolder(path);
    isPruned_ = false;
    printed_.clear();
    rest_ = expression_;
    const bool holds = either(true);
    isValid_ &= rest_.empty();
    if (depth >= leastDepth_)
      output_ += TracedText(printsAll_ && holds ? spelled + "\n" : printed_, cause_);
    if (!isFolder_ || isPruned_ || depth >= mostDepth_ ||
        (depth > 0 && (path.name() == ".git" || llvm::sys::fs::is_symlink_file(path.str()))))
      return;
    for (const Path entry : call_.context.files.list(path))
      visit(spelled + (spelled.ends_with('/') ? "" : "/") + std::string(entry.name()), depth + 1);
  }

  std::string take() { return rest_.empty() ? "" : std::exchange(rest_, rest_.subspan(1))[0].str(); }
  bool isNext(std::initializer_list<std::string_view> words) const {
    return !rest_.empty() && llvm::is_contained(words, rest_[0].str());
  }

  /// A part that is not `isReached` is read without taking effect.
  bool either(bool isReached) {
    bool holds = all(isReached);
    while (isNext({"-o", "-or"})) {
      take();
      holds |= all(isReached && !holds);
    }
    return holds;
  }

  bool all(bool isReached) {
    bool holds = true;
    while (!rest_.empty() && !isNext({"-o", "-or", ")"}))
      holds &= primary(isReached && holds);
    return holds;
  }

  bool primary(bool isReached) {
    const std::string word = take();
    if (word == "!" || word == "-not")
      return !primary(isReached);
    if (word == "(") {
      const bool holds = either(isReached);
      take();
      return holds;
    }
    if (word == "-type")
      return take() == (isFolder_ ? "d" : "f");
    const llvm::StringRef path = spelled_, name = path.substr(path.rfind('/') + 1);
    if (word == "-name" || word == "-path" || word == "-wholename")
      return matchesWildcard(take(), word == "-name" ? name : path);
    if (word == "-iname")
      return matchesWildcard(llvm::StringRef(take()).lower(), name.lower());
    if (word == "-maxdepth" || word == "-mindepth")
      isValid_ &= llvm::to_integer(take(), word == "-maxdepth" ? mostDepth_ : leastDepth_, 10);
    else if (word == "-prune")
      isPruned_ |= isReached;
    else if (word == "-print" || word == "-printf")
      print(word == "-print" ? "%p\n" : take(), name, isReached);
    else
      isValid_ &= word == "-a" || word == "-and";
    return true;
  }

  /// Times are printed to sort sources by, and the order of those decides nothing here. So all files are equally old.
  void print(const std::string &format, llvm::StringRef name, bool isReached) {
    isValid_ &= format.size() <= kLongestFormat;
    if (!isValid_)
      return;
    const llvm::StringRef path = spelled_, folder = path.contains('/') ? path.rsplit('/').first : ".";
    const std::string unescaped = unescape(TracedText(format)).str();
    std::string text;
    for (llvm::StringRef rest = unescaped; !rest.empty();) {
      if (rest.consume_front("%p"))
        text += path;
      else if (rest.consume_front("%f"))
        text += name;
      else if (rest.consume_front("%h"))
        text += folder;
      else if (rest.consume_front("%T@"))
        text += "0";
      else {
        isValid_ &= rest[0] != '%';
        text += rest[0];
        rest = rest.drop_front();
      }
    }
    printed_ += isReached ? text : "";
  }

  const ToolCall &call_;
  std::span<const TracedText> expression_, rest_;
  std::string spelled_, printed_;
  Span cause_;
  TracedText output_;
  size_t visited_ = 0, leastDepth_ = 0, mostDepth_ = 64;
  bool isValid_ = true, printsAll_ = true, isFolder_ = false, isPruned_ = false;
};

ToolResult find(const ToolCall &call) { return Finder(call).run(); }

} // namespace

ToolTable fileTools() {
  return {{"basename", basename}, {"dirname", dirname},   {"find", find},        {"ls", ls},
          {"pwd", pwd},           {"readlink", realpath}, {"realpath", realpath}};
}

} // namespace culift::shell
