// Files are read from the project, and written only to memory.

#include "builds/cmake/commands/commands.h"

#include "builds/cmake/configured_files.h"
#include "model/file_kinds.h"
#include <llvm/Support/GlobPattern.h>

namespace culift::cmake {

namespace {

std::optional<TracedText> contentOf(Interpreter &cmake, const TracedText &name) {
  const Path file = cmake.sourcePath(name);
  if (const auto found = cmake.written.find(file); found != cmake.written.end())
    return found->second;
  const Files &files = cmake.context().files;
  if (!cmake.isInSourceTree(file) || !files.isFile(file) || files.text(file).size() > kLargestValue)
    return std::nullopt;
  return TracedText::written(files.text(file), file, 0);
}

class Globber {
public:
  Globber(Interpreter &cmake, bool recurses) : cmake_(cmake), recurses_(recurses) {}

  void match(Path folder, llvm::StringRef expression) {
    const auto [part, rest] = expression.ltrim('/').split('/');
    const bool isLast = rest.empty();
    if (part.find_first_of("*?[") == llvm::StringRef::npos && !(isLast && recurses_))
      return isLast ? add(folder / part) : descend(folder / part, rest);
    llvm::Expected<llvm::GlobPattern> pattern = llvm::GlobPattern::create(part);
    if (!pattern)
      return llvm::consumeError(pattern.takeError());
    if (isLast && recurses_)
      return addBelow(folder, *pattern);
    if (!cmake_.isInSourceTree(folder))
      return;
    for (const Path entry : cmake_.workspace.list(folder))
      if (pattern->match(entry.name()))
        isLast ? add(entry) : descend(entry, rest);
  }

  std::set<Path> found;

private:
  void descend(Path folder, llvm::StringRef rest) {
    if (cmake_.spend(1) && cmake_.context().files.isFolder(folder))
      match(folder, rest);
  }

  void add(Path path) {
    const Files &files = cmake_.context().files;
    if (cmake_.isInSourceTree(path) && (files.isFile(path) || files.isFolder(path)))
      found.insert(path);
  }

  /// The inventory is used, since it has already dealt with links that loop.
  void addBelow(Path folder, const llvm::GlobPattern &pattern) {
    const std::vector<Path> &all = cmake_.context().inventory.files;
    auto file = std::ranges::lower_bound(all, folder);
    const auto first = file;
    for (; file != all.end() && file->str().starts_with(folder.str()); ++file)
      if (file->isWithin(folder) && pattern.match(file->name()))
        add(*file);
    cmake_.spend((file - first) / 16);
  }

  Interpreter &cmake_;
  bool recurses_;
};

void glob(Interpreter &cmake, Values arguments) {
  Words found;
  Path relativeTo;
  for (size_t index = 2; index < arguments.size(); ++index) {
    const TracedText &argument = arguments[index];
    if (argument.str() == "RELATIVE" || argument.str() == "LIST_DIRECTORIES") {
      if (++index < arguments.size() && argument.str() == "RELATIVE")
        relativeTo = cmake.sourcePath(arguments[index]);
      continue;
    }
    if (argument.str() == "CONFIGURE_DEPENDS" || argument.str() == "FOLLOW_SYMLINKS")
      continue;
    const size_t slash = argument.str().rfind('/', argument.str().find_first_of("*?["));
    const Path folder = cmake.sourcePath(argument.substr(0, slash + 1));
    if (!argument.isKnown() || !cmake.isInSourceTree(folder) || llvm::count(argument.str(), '/') > kDeepestNesting) {
      found.push_back(TracedText("/") + cmake.unknown());
      continue;
    }
    Globber globber(cmake, arguments[0].str() == "GLOB_RECURSE");
    globber.match(folder, llvm::StringRef(argument.str()).substr(slash + 1));
    for (const Path path : globber.found)
      found.emplace_back(relativeTo.empty() ? path.str() : path.relativeTo(relativeTo), argument.origin());
    cmake.spend(globber.found.size());
  }
  cmake.set(arguments[1].str(), joinList(found));
}

TracedText linesOf(Interpreter &cmake, const TracedText &content, Values options) {
  const Keywords keywords(options, {"REGEX", "LIMIT_COUNT"});
  const Pattern &pattern = cmake.workspace.pattern(keywords.first("REGEX").str());
  const auto limit = static_cast<size_t>(integerOf(keywords.first("LIMIT_COUNT").str()).value_or(-1));
  Words lines;
  for (const TracedText &line : splitAt(content, "\r\n"))
    if (lines.size() < limit && cmake.spend(1) && pattern.find(line))
      lines.push_back(replaceAll(line, ";", TracedText("\\;")));
  return joinList(lines);
}

void write(Interpreter &cmake, Path file, TracedText content) {
  if (!file.empty())
    cmake.written[file] = content.size() > kLargestValue ? cmake.unknown() : std::move(content);
}

void file(Interpreter &cmake, Values arguments) {
  const std::string &operation = arguments[0].str();
  if (operation == "GLOB" || operation == "GLOB_RECURSE")
    return glob(cmake, arguments);
  if (operation == "WRITE" || operation == "APPEND") {
    const TracedText before =
        operation == "APPEND" ? contentOf(cmake, arguments[1]).value_or(TracedText()) : TracedText();
    cmake.spend(before.size() / 64);
    return write(cmake, cmake.sourcePath(arguments[1]), before + join(arguments.subspan(2), ""));
  }
  if (arguments.size() < 3)
    return;
  if (operation == "READ" || operation == "STRINGS") {
    std::optional<TracedText> content = contentOf(cmake, arguments[1]);
    if (content && cmake.spend(content->size() / 64) && operation == "STRINGS" && content->isKnown())
      content = linesOf(cmake, *content, arguments.subspan(3));
    cmake.set(arguments[2].str(), content.value_or(cmake.unknown()));
  } else if (operation == "TO_CMAKE_PATH" || operation == "TO_NATIVE_PATH") {
    cmake.set(arguments[2].str(), arguments[1]);
  } else if (operation == "REAL_PATH") {
    cmake.call("get_filename_component", Words{arguments[2], arguments[1], TracedText("ABSOLUTE")});
  } else if (operation == "RELATIVE_PATH" && arguments.size() > 3) {
    const Path folder = cmake.sourcePath(arguments[2]);
    const Path path = cmake.sourcePath(arguments[3]);
    cmake.set(arguments[1].str(),
              folder.empty() || path.empty()
                  ? cmake.unknown()
                  : TracedText(path == folder ? "" : path.relativeTo(folder), arguments[3].origin()));
  } else if (llvm::is_contained({"SIZE", "TIMESTAMP", "MD5", "READ_SYMLINK"}, operation) ||
             operation.starts_with("SHA")) {
    cmake.setUnknown(arguments[2].str());
  }
}

void configureFile(Interpreter &cmake, Values arguments) {
  if (!arguments[1].isKnown())
    return;
  const Path output = cmake.directory().binary / arguments[1].str();
  const Keywords options(arguments, {"COPYONLY", "@ONLY"});
  if (const std::optional<TracedText> source = isSourceFile(output) ? contentOf(cmake, arguments[0]) : std::nullopt) {
    cmake.templates[output] = cmake.sourcePath(arguments[0]);
    cmake.spend(source->size() / 64);
    return write(cmake, output,
                 options.has("COPYONLY") ? *source : configuredSource(cmake, source->str(), options.has("@ONLY")));
  }
  // Of the rest, only CMake code is read again.
  const std::optional<TracedText> content =
      output.extension() == ".cmake" ? contentOf(cmake, arguments[0]) : std::nullopt;
  write(cmake, output,
        !content                  ? cmake.unknown()
        : options.has("COPYONLY") ? *content
                                  : configured(cmake, *content, options.has("@ONLY")));
}

void auxSourceDirectory(Interpreter &cmake, Values arguments) {
  const Path folder = cmake.sourcePath(arguments[0]);
  if (!cmake.isInSourceTree(folder))
    return cmake.append(arguments[1].str(), ";", cmake.unknown());
  for (const Path entry : cmake.workspace.list(folder))
    if (llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".cu", ".C"}, entry.extension()))
      cmake.append(arguments[1].str(), ";", cmake.computed(arguments[0].str() + "/" + std::string(entry.name())));
}

} // namespace

Builtins fileCommands() {
  return {{"file", 2, file}, {"configure_file", 2, configureFile}, {"aux_source_directory", 2, auxSourceDirectory}};
}

} // namespace culift::cmake
