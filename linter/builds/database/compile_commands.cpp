#include "builds/database/compile_commands.h"

#include "builds/data/traced_json.h"
#include "builds/systems.h"

#include <unordered_set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {

namespace {

constexpr std::string_view kDatabaseName = "compile_commands.json";

std::vector<Path> findDatabases(const BuildContext &context) {
  const Path given = context.settings.buildDirectory, root = context.settings.root;
  if (!given.empty())
    return {context.files.isFile(given) ? given : given / kDatabaseName};
  // The one at the top is often a link to the one in the build folder.
  for (const Path usual : {root / kDatabaseName, root / "build" / kDatabaseName})
    if (context.files.isFile(usual))
      return {usual};
  std::vector<Path> found;
  for (const Path file : llvm::concat<const Path>(context.inventory.files, context.inventory.ignored))
    if (file.name() == kDatabaseName)
      found.push_back(file);
  return found;
}

/// C:\src becomes /C:/src, from where the project is found like one that has moved.
TracedText fromWindows(const TracedText &text) {
  const std::string &all = text.str();
  TracedText result;
  for (size_t at = 0; at < all.size(); ++at) {
    const std::string_view ahead = std::string_view(all).substr(at + 1, 2);
    if (llvm::isAlpha(all[at]) && (ahead == ":\\" || ahead == ":/"))
      result += "/";
    if (all[at] == '\\' && !ahead.starts_with('"'))
      result += "/";
    else
      result.appendPart(text, at, 1);
  }
  return result;
}

class DatabaseReader {
public:
  DatabaseReader(const BuildContext &context, Path database, Reading &reading)
      : context_(context), database_(database), reading_(reading) {}

  void read() {
    llvm::Expected<std::string_view> text = context_.files.read(database_);
    if (!text)
      return note(Span::whole(database_),
                  "this compilation database cannot be read: " + llvm::toString(text.takeError()));
    reading_.filesRead[database_].insert(database_);
    const ParsedJson parsed = parseTracedJson(*text, database_);
    if (parsed.isTooLarge)
      note(*parsed.error,
           fmt::format("the database has more than {} values, so the commands from here on are not checked",
                       ParsedJson::kMostValues));
    else if (parsed.error)
      note(*parsed.error, "this is not valid JSON, so the commands from here on are not checked");
    else if (parsed.value.kind != TracedData::Kind::Array)
      return note(Span::whole(database_), "a compilation database is a JSON array, so this file is not checked");
    for (const TracedData &entry : parsed.value.items)
      readEntry(entry);
    if (!malformed_.empty())
      note(malformed_[0], fmt::format("entries without a \"file\" or a command are not checked ({} of {})",
                                      malformed_.size(), parsed.value.items.size()));
    if (!stale_.empty())
      note(stale_[0],
           fmt::format("entries whose file is missing are not checked ({} of {}); generate the database again",
                       stale_.size(), parsed.value.items.size()));
  }

private:
  void note(Span span, std::string reason) { reading_.gaps.push_back({span, std::move(reason)}); }

  /// Learns where the project lay when the database was written, from a source that is now under the root.
  void findFormerRoot(Path source) {
    const Path root = context_.settings.root;
    const std::vector<Path> folders = foldersAbove(source);
    for (const Path folder : llvm::reverse(folders))
      if (formerRoot_.empty() && !folder.isWithin(root) && context_.files.isFile(root / source.relativeTo(folder)))
        formerRoot_ = folder;
  }

  static std::vector<Path> foldersAbove(Path file) {
    std::vector<Path> folders;
    for (Path folder = file.parent(); !folder.empty() && folder.str() != "/"; folder = folder.parent())
      folders.push_back(folder);
    return folders;
  }

  TracedText moved(const TracedText &text) const {
    if (formerRoot_.empty())
      return text;
    const TracedText root(context_.settings.root.str());
    const TracedText inner = replaceAll(text, formerRoot_.str() + "/", root + TracedText("/"));
    return inner.str().ends_with(formerRoot_.str()) ? inner.substr(0, inner.size() - formerRoot_.str().size()) + root
                                                    : inner;
  }

  void readEntry(const TracedData &entry) {
    const TracedData *folder = entry.member("directory", TracedData::Kind::String);
    const TracedData *file = entry.member("file", TracedData::Kind::String);
    const TracedData *arguments = entry.member("arguments", TracedData::Kind::Array);
    const TracedData *line = entry.member("command", TracedData::Kind::String);
    if (!file || (!arguments && !line))
      return malformed_.push_back(entry.span);
    const bool isFromWindows = folder && folder->text.str().find(':') == 1;
    const auto native = [&](const TracedText &text) { return isFromWindows ? fromWindows(text) : text; };
    const auto directory = [&] { return database_.parent() / (folder ? moved(native(folder->text)).str() : "."); };
    const auto source = [&] { return directory() / moved(native(file->text)).str(); };
    if (!context_.files.isFile(source()))
      findFormerRoot(source());
    if (!context_.files.isFile(source()))
      return stale_.push_back(file->span);
    Command command{nullptr, database_, directory(), {}, (arguments ? arguments : line)->span};
    if (arguments)
      for (const TracedData &argument : arguments->items)
        command.words.push_back(native(argument.text));
    else
      command.words = splitShellWords(native(line->text));
    for (TracedText &word : command.words)
      word = moved(word);
    reading_.commands.push_back(std::move(command));
  }

  const BuildContext &context_;
  Path database_, formerRoot_;
  Reading &reading_;
  std::vector<Span> malformed_, stale_;
};

} // namespace

Reading readCompileCommands(const BuildContext &context) {
  Reading reading;
  for (const Path database : findDatabases(context))
    DatabaseReader(context, database, reading).read();
  return reading;
}

void dropCoveredDatabaseSteps(const Settings &settings, std::vector<Step> &steps) {
  if (!settings.buildDirectory.empty())
    return;
  const auto isOfDatabase = [](const Step &step) { return step.command.system->isGenerated(); };
  std::unordered_set<Path> covered;
  for (const Step &step : steps)
    for (const Input &input : step.inputs)
      if (input.kind == Input::Kind::Source && !isOfDatabase(step) && !step.command.condition.speculative)
        covered.insert(input.file);
  std::erase_if(steps, [&](const Step &step) {
    return isOfDatabase(step) &&
           llvm::any_of(step.inputs, [&](const Input &input) { return covered.contains(input.file); });
  });
}

} // namespace culift
