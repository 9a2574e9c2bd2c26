#include "binary/read_binaries.h"

#include "binary/binary_file.h"
#include "binary/build_outputs.h"
#include "binary/cmake_cache.h"
#include "binary/toolkit_uses.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>

namespace culift {
namespace {

/// For files that nothing names, of which an old build folder can hold thousands.
constexpr size_t kMostStrayFiles = 2000;
constexpr size_t kMostStrayGaps = 10;

bool looksPrebuilt(Path file) {
  const llvm::StringRef name = file.name();
  const llvm::StringRef version = name.split(".so.").second;
  return llvm::is_contained({".o", ".a", ".so", ".cubin", ".fatbin", ".ptx"}, llvm::StringRef(file.extension())) ||
         (!version.empty() && version.find_first_not_of("0123456789.") == llvm::StringRef::npos);
}

class Collector {
public:
  Collector(const Settings &settings, const Files &files, const BuildFacts &build, BinaryFacts &facts)
      : settings_(settings), files_(files), outputs_(build, files), facts_(facts) {}

  void addInputsOf(const Step &step) {
    for (const Input &input : step.inputs) {
      if (input.kind == Input::Kind::LibraryName)
        for (const Path file : librariesNamed(input.text.str(), step))
          addInput(file, step);
      else if (input.kind != Input::Kind::Source && !input.file.empty())
        for (const Path file : filesMatching(input.file))
          addInput(file, step);
    }
  }

  void addKeptOutputs() {
    for (const Path file : outputs_.kept())
      addGapOf(file, add(file));
  }

  void addStrayFiles(const Inventory &inventory) {
    size_t count = 0;
    size_t gaps = 0;
    for (const Path file : inventory.files) {
      if (!looksPrebuilt(file) || outputs_.isOutput(file) || file.str().find("/CMakeFiles/") != std::string::npos)
        continue;
      if (++count > kMostStrayFiles) {
        facts_.gaps.push_back({Span::whole(file), fmt::format("this and later binaries that the build does not name "
                                                              "were not inspected: the limit is {}",
                                                              kMostStrayFiles)});
        break;
      }
      if (const BinaryFile *binary = add(file); binary && !binary->problem.empty() && ++gaps <= kMostStrayGaps)
        addGapOf(file, binary);
    }
    if (gaps > kMostStrayGaps)
      facts_.gaps.push_back({Span::whole(settings_.root),
                             fmt::format("{} more binaries that the build does not name could not be fully read",
                                         gaps - kMostStrayGaps)});
  }

private:
  /// A command keeps "*.o" as it is, since it also stands for what earlier commands make.
  std::vector<Path> filesMatching(Path input) const {
    if (input.name().find('*') == std::string_view::npos)
      return {input};
    const std::optional<llvm::GlobPattern> pattern = llvm::expectedToOptional(llvm::GlobPattern::create(input.name()));
    std::vector<Path> files = files_.list(input.parent());
    std::erase_if(files, [&](Path file) { return !pattern || !pattern->match(file.name()); });
    return files;
  }

  /// Both the shared and the static one of the first folder that has either: options decide between them.
  std::vector<Path> librariesNamed(const std::string &name, const Step &step) const {
    std::vector<Path> found;
    for (const SearchFolder &search : step.libraryFolders) {
      if (search.folder.empty())
        continue;
      for (const std::string &fileName :
           name.starts_with(':') ? std::vector{name.substr(1)} : std::vector{"lib" + name + ".so", "lib" + name + ".a"})
        if (files_.isFile(search.folder / fileName))
          found.push_back(search.folder / fileName);
      if (!found.empty())
        break;
    }
    return found;
  }

  /// The toolkit's own libraries are judged as a toolkit, and those installed with them are upgraded with them.
  bool belongsToToolkit(Path file) const {
    const Path folder = file.parent().name() == "stubs" ? file.parent().parent() : file.parent();
    const bool hasToolkitName = llvm::any_of(std::array{"libcu", "libnpp", "libnv"},
                                             [&](const char *prefix) { return file.name().starts_with(prefix); });
    return file.name().starts_with("libcudart") ||
           ((hasToolkitName || !file.isWithin(settings_.root)) &&
            (files_.isFile(folder / "libcudart.so") || files_.isFile(folder / "libcudadevrt.a")));
  }

  /// Null if the file is not for reading, or was read before under any name.
  const BinaryFile *add(Path file) {
    llvm::sys::fs::UniqueID identity;
    if (facts_.files.contains(file) || !files_.isFile(file) || belongsToToolkit(file) ||
        llvm::sys::fs::getUniqueID(file.str(), identity))
      return nullptr;
    const auto [entry, isNew] = byIdentity_.try_emplace(identity);
    if (isNew)
      entry->second = std::make_shared<const BinaryFile>(readBinaryFile(file));
    facts_.files[file] = entry->second;
    return isNew ? entry->second.get() : nullptr;
  }

  void addGapOf(Path file, const BinaryFile *binary) {
    if (binary && !binary->problem.empty())
      facts_.gaps.push_back({Span::whole(file), binary->problem});
  }

  void addInput(Path file, const Step &user) {
    if (outputs_.isRemadeFor(file, user))
      return;
    const BinaryFile *binary = add(file);
    addGapOf(file, binary);
    if (!binary)
      return;
    for (const std::string &name : binary->scriptInputs)
      if (const Path target = scriptTarget(name, file, user); !target.empty()) {
        facts_.scriptTargets[file].push_back(target);
        addInput(target, user);
      }
  }

  Path scriptTarget(const std::string &name, Path script, const Step &user) const {
    if (!name.starts_with("-l"))
      for (const Path folder : {script.parent(), user.command.directory})
        if (files_.isFile(folder / name))
          return folder / name;
    const std::vector<Path> found = librariesNamed(name.starts_with("-l") ? name.substr(2) : ":" + name, user);
    return found.empty() ? Path() : found.front();
  }

  const Settings &settings_;
  const Files &files_;
  const BuildOutputs outputs_;
  BinaryFacts &facts_;
  std::map<llvm::sys::fs::UniqueID, std::shared_ptr<const BinaryFile>> byIdentity_;
};

} // namespace

BinaryFacts readBinaries(const Settings &settings, const Files &files, const Inventory &inventory,
                         const BuildFacts &build) {
  BinaryFacts facts;
  Collector collector(settings, files, build, facts);
  for (const Step &step : build.steps)
    collector.addInputsOf(step);
  collector.addKeptOutputs();
  collector.addStrayFiles(inventory);
  facts.toolkitUses = readToolkitUses(settings, build);
  facts.cmakeCaches = readCMakeCaches(settings, files, inventory);
  return facts;
}

} // namespace culift
