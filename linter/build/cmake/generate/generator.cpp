#include "build/cmake/generate/generator.h"

#include "build/cmake/generate/compile_flags.h"
#include "build/cmake/language/interpreter.h"
#include "build/cmake/toolkit.h"

#include <fmt/format.h>
#include <llvm/ADT/Hashing.h>

namespace culift::cmake {

namespace {

using Kind = Target::Kind;

constexpr std::string_view kObjectsOf = "objects:";

Fingerprint fingerprintOf(Values words) {
  llvm::hash_code hash = 0;
  for (const TracedText &word : words) {
    if (isHarmlessFlag(word.str()))
      continue;
    hash = llvm::hash_combine(hash, word.str());
    for (const TracedText::Piece &piece : word.pieces())
      if (piece.verbatim)
        hash = llvm::hash_combine(hash, std::hash<Path>()(piece.origin.file), piece.origin.offset);
  }
  return hash;
}

std::string_view languageOfExtension(std::string_view extension) {
  if (extension == ".cu")
    return "CUDA";
  if (llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"}, extension))
    return "CXX";
  return extension == ".c" ? "C" : "";
}

/// A source that a target compiles.
struct Unit {
  Path file;
  Span origin;
  std::string_view language;
  const Properties *properties = nullptr;
  Path object;
};

/// What the SOURCES of a target come to.
struct Contents {
  std::vector<Unit> units;
  Words objects; ///< Of those units, of object libraries, and given as files.
  std::set<std::string_view> languages;
};

class Generator {
public:
  Generator(Usage &usage, const Fingerprints &known) : usage_(usage), project_(usage.project()), known_(known) {}

  Generated run() {
    for (const CustomCommand &command : project_.customCommands)
      addCustomCommand(command);
    for (const Target &target : project_.targets) {
      if (target.isImported || target.kind == Kind::Interface || target.kind == Kind::Utility)
        continue;
      compile(target);
      if (target.kind != Kind::Object)
        link(target);
    }
    addCompilerCheck();
    return std::move(generated_);
  }

private:
  std::shared_ptr<const CMakeTarget> factsOf(const Target &target) {
    std::shared_ptr<const CMakeTarget> &facts = facts_[&target];
    if (!facts)
      facts =
          std::make_shared<CMakeTarget>(CMakeTarget{target.name,
                                                    target.declaration,
                                                    target.nameArgument,
                                                    target.usesFindCuda,
                                                    {target.properties.values.begin(), target.properties.values.end()},
                                                    usage_.linkedItems({&target, "CXX", true})});
    return facts;
  }

  /// Returns the command, for the caller to complete, unless it is known already.
  Command *add(Fingerprint fingerprint, const Target *target) {
    if (++usage_.steps > kMostSteps || !generated_.fingerprints.insert(fingerprint).second ||
        known_.contains(fingerprint))
      return nullptr;
    Command &command = generated_.commands.emplace_back(Command{BuildSystem::CMake, project_.topFile});
    if (target) {
      command.directory = target->directory->binary;
      command.origin = target->declaration;
      command.cmakeTarget = factsOf(*target);
    }
    return &command;
  }

  void add(Words words, const Target &target) {
    usage_.steps += words.size() / 8;
    if (Command *command = add(fingerprintOf(words), &target))
      command->words = std::move(words);
  }

  void addCustomCommand(const CustomCommand &custom) {
    const Target *target = project_.findTarget(custom.target);
    Words words;
    for (const TracedText &word : usage_.evaluateList(joinList(custom.words), {target, "CXX"})) {
      // Without VERBATIM, projects pass several flags as one argument and leave them to the shell.
      if (word.str().starts_with('-') && word.str().find(" -") != std::string::npos)
        llvm::append_range(words, splitShellWords(word));
      else if (!word.str().starts_with(kObjectsOf))
        words.push_back(word);
      else if (const Target *library = project_.findTarget(word.str().substr(kObjectsOf.size())))
        llvm::append_range(words, contentsOf(*library).objects);
    }
    if (words.empty())
      return;
    generated_.cudaCompiles += words[0].str().ends_with("nvcc");
    if (Command *command = add(fingerprintOf(words), target)) {
      command->directory = custom.workingDirectory;
      command->origin = custom.origin;
      command->words = std::move(words);
    }
  }

  /// enable_language(CUDA) fails on a bad architecture even if every target sets its own.
  void addCompilerCheck() {
    const Properties &variables = project_.compilerCheck;
    const TracedText &architectures = variables["CMAKE_CUDA_ARCHITECTURES"];
    const auto inheritsThem = [&](const auto &entry) {
      return entry.second.languages.contains("CUDA") &&
             entry.first->properties["CUDA_ARCHITECTURES"].origin() == architectures.origin();
    };
    if (!architectures.origin() || llvm::any_of(contents_, inheritsThem))
      return;
    Words words{compilerFor("CUDA", variables), TracedText("-c")};
    llvm::append_range(words, architectureFlags(architectures));
    if (Command *command = add(fingerprintOf(words), nullptr)) {
      command->directory = project_.directories.front().binary;
      command->origin = project_.compilerCheckOrigin;
      command->words = std::move(words);
    }
  }

  std::string_view languageOf(const Target &target, Path file, const Properties &properties) const {
    for (const std::string_view language : {"C", "CXX", "CUDA"})
      if (properties["LANGUAGE"].str() == language)
        return language;
    if (properties.has("LANGUAGE") || truthOf(properties["HEADER_FILE_ONLY"]) == true)
      return "";
    for (const TracedText &extension : splitList(target.directory->variables["CMAKE_CUDA_SOURCE_FILE_EXTENSIONS"]))
      if (file.extension() == "." + extension.str())
        return "CUDA";
    const std::string_view language = languageOfExtension(file.extension());
    return language == "CUDA" && !project_.languages.contains("CUDA") ? "" : language;
  }

  static Path objectOf(const Target &target, Path file) {
    const Directory &directory = *target.directory;
    std::string below = file.relativeTo(file.isWithin(directory.binary) ? directory.binary : directory.source);
    for (size_t at = 0; below.compare(at, 3, "../") == 0; at += 3)
      below.replace(at, 2, "__");
    return directory.binary / fmt::format("CMakeFiles/{}.dir/{}.o", target.name, below);
  }

  void addSource(Contents &contents, const Target &target, const TracedText &source) {
    static const Properties none;
    const Directory &directory = *target.directory;
    const Path file = directory.source / source.str();
    const auto found = directory.sourceProperties.find(file);
    const Properties &properties = found == directory.sourceProperties.end() ? none : found->second;
    if (file.extension() == ".o" || file.extension() == ".obj") {
      const Path place = usage_.files().isFile(file) ? file : directory.binary / source.str();
      contents.objects.emplace_back(place.str(), source.origin());
    } else if (const std::string_view language = languageOf(target, file, properties); !language.empty()) {
      // A source that is not there yet is generated.
      const Path place = usage_.files().isFile(file) ? file : directory.binary / source.str();
      contents.units.push_back({place, source.origin(), language, &properties, objectOf(target, place)});
      contents.objects.emplace_back(contents.units.back().object.str());
      contents.languages.insert(language);
    }
  }

  void addObjectsOf(Contents &contents, const Target &library) {
    const Contents &inner = contentsOf(library);
    if (&inner == &contents)
      return;
    for (const Unit &unit : inner.units)
      contents.objects.emplace_back(unit.object.str());
    contents.languages.insert(inner.languages.begin(), inner.languages.end());
  }

  const Contents &contentsOf(const Target &target) {
    const auto [entry, isNew] = contents_.try_emplace(&target);
    Contents &contents = entry->second;
    if (!isNew)
      return contents;
    llvm::StringSet<> seen;
    for (const TracedText &source : usage_.collect("SOURCES", {&target})) {
      usage_.steps += 2;
      if (!seen.insert(source.str()).second)
        continue;
      if (!source.isKnown())
        contents.objects.push_back(TracedText::unknown());
      else if (!source.str().starts_with(kObjectsOf))
        addSource(contents, target, source);
      else if (const Target *library = project_.findTarget(source.str().substr(kObjectsOf.size()));
               library && target.kind != Kind::Object)
        addObjectsOf(contents, *library);
    }
    // An object library gives its objects only to the targets that link it directly.
    for (const TracedText &item : usage_.evaluateList(target.properties["LINK_LIBRARIES"], {&target, "CXX", true}))
      if (const Target *library = project_.findTarget(item.str());
          library && library->kind == Kind::Object && target.kind != Kind::Object)
        addObjectsOf(contents, *library);
    return contents;
  }

  static Words unitWords(const Target &target, const Unit &unit) {
    Words words;
    if (unit.language != languageOfExtension(unit.file.extension())) {
      words.emplace_back("-x");
      words.emplace_back(unit.language == "CUDA" ? "cu"
                         : unit.language == "C"  ? "c"
                                                 : "c++",
                         (*unit.properties)["LANGUAGE"].origin());
    }
    const bool makesPtx = unit.language == "CUDA" && truthOf(target.properties["CUDA_PTX_COMPILATION"]) == true;
    words.emplace_back(makesPtx ? "-ptx" : "-c");
    words.emplace_back(unit.file.str(), unit.origin);
    words.emplace_back("-o");
    words.emplace_back(makesPtx ? unit.object.str() + ".ptx" : unit.object.str());
    return words;
  }

  void compile(const Target &target) {
    std::map<std::string_view, std::pair<Words, Fingerprint>> shared;
    for (const Unit &unit : contentsOf(target).units) {
      const Subject subject{&target, unit.language};
      auto &[flags, fingerprint] = shared[unit.language];
      if (flags.empty())
        fingerprint = fingerprintOf(flags = compileFlags(usage_, subject));
      generated_.cudaCompiles += unit.language == "CUDA";
      const Words own = sourceFlags(usage_, subject, *unit.properties);
      if (Command *command = add(llvm::hash_combine(fingerprint, fingerprintOf(own), unit.object.str()), &target)) {
        command->words = flags;
        llvm::append_range(command->words, own);
        llvm::append_range(command->words, unitWords(target, unit));
        usage_.steps += command->words.size() / 8;
      }
    }
  }

  /// The word for one link item, or none.
  std::optional<TracedText> linkWord(const TracedText &item) {
    if (const Target *library = project_.findTarget(item.str())) {
      const bool hasFile = library->kind == Kind::Static || library->kind == Kind::Shared;
      return hasFile ? std::optional(usage_.outputOf(*library)) : std::nullopt;
    }
    llvm::StringRef text = item.str();
    if (text.starts_with("CUDA::")) {
      const TracedText library = libraryOfToolkitTarget(item.substr(strlen("CUDA::")));
      return library.empty() ? std::nullopt : std::optional(TracedText("-l") + library);
    }
    if (text.consume_back("-NOTFOUND")) {
      const auto missing = project_.missingLibraries.find(text.str());
      if (missing == project_.missingLibraries.end())
        return std::nullopt;
      const TracedText &name = missing->second;
      return TracedText("-l") + (name.origin() ? name : TracedText(name.str(), item.origin()));
    }
    if (text.contains("::"))
      return TracedText("-l") + TracedText::unknown();
    return text.starts_with('-') || text.contains('/') ? item : TracedText("-l") + item;
  }

  /// The target and the static libraries that it links.
  std::vector<const Target *> linkClosure(const Subject &subject) {
    std::vector<const Target *> closure{subject.target};
    for (const TracedText &item : usage_.linkedItems(subject))
      if (const Target *library = project_.findTarget(item.str()); library && library->kind == Kind::Static)
        closure.push_back(library);
    return closure;
  }

  bool hasLanguage(const std::vector<const Target *> &closure, std::string_view language) {
    return llvm::any_of(closure, [&](const Target *each) {
      return contentsOf(*each).languages.contains(language) ||
             each->properties["IMPORTED_LINK_INTERFACE_LANGUAGES"].str().find(language) != std::string::npos;
    });
  }

  /// As measured on CMake 3.25. What is unknown counts for the device link, so that its absence is never a guess.
  bool needsDeviceLink(const std::vector<const Target *> &closure) {
    const Target &target = *closure.front();
    if (!project_.languages.contains("CUDA") || target.usesFindCuda)
      return false;
    if (target.properties.has("CUDA_RESOLVE_DEVICE_SYMBOLS"))
      return truthOf(target.properties["CUDA_RESOLVE_DEVICE_SYMBOLS"]) != false;
    const auto isSeparable = [](const Target *each) {
      return !each->usesFindCuda && truthOf(each->properties["CUDA_SEPARABLE_COMPILATION"]) != false;
    };
    if (!hasLanguage(closure, "CUDA"))
      return false;
    if (isSeparable(&target))
      return target.kind != Kind::Static;
    return llvm::any_of(llvm::drop_begin(closure), [&](const Target *each) {
      return isSeparable(each) && truthOf(each->properties["CUDA_RESOLVE_DEVICE_SYMBOLS"]) != true;
    });
  }

  /// Returns the object that it makes.
  TracedText deviceLink(const std::vector<const Target *> &closure) {
    const Target &target = *closure.front();
    const Subject subject{&target, "CUDA", true, true};
    const Properties &variables = target.directory->variables;
    Words words{compilerFor("CUDA", variables)};
    llvm::append_range(words, languageFlags("CUDA", variables));
    llvm::append_range(words, architectureFlags(usage_.evaluate(target.properties["CUDA_ARCHITECTURES"], subject)));
    if (llvm::any_of(closure, [](const Target *each) { return usesDeviceLinkTimeOptimisation(*each); }))
      words.emplace_back("-dlto");
    appendOptions(words, usage_.collect("LINK_OPTIONS", subject));
    words.emplace_back("-dlink");
    llvm::append_range(words, contentsOf(target).objects);
    for (const TracedText &item : usage_.linkedItems(subject))
      if (std::optional<TracedText> word = linkWord(item); word && !word->str().ends_with(".so"))
        words.push_back(std::move(*word));
    const TracedText output(
        fmt::format("{}/CMakeFiles/{}.dir/cmake_device_link.o", target.directory->binary.str(), target.name));
    llvm::append_range(words, Words{TracedText("-lcudadevrt"), TracedText("-o"), output});
    add(std::move(words), target);
    return output;
  }

  void appendLibraries(Words &words, const Subject &subject, bool hasCuda) {
    const Target &target = *subject.target;
    for (const TracedText &folder : usage_.collect("LINK_DIRECTORIES", subject))
      words.push_back(TracedText("-L") + folder);
    for (const TracedText &item : usage_.linkedItems(subject))
      if (const std::optional<TracedText> word = linkWord(item))
        llvm::append_range(words, word->str().starts_with('-') ? splitShellWords(*word) : Words{*word});
    const std::string runtime = toUpper(usage_.evaluate(target.properties["CUDA_RUNTIME_LIBRARY"], subject)).str();
    if (hasCuda && runtime != "NONE")
      llvm::append_range(
          words, Words{TracedText("-lcudadevrt"), TracedText(runtime == "SHARED" ? "-lcudart" : "-lcudart_static")});
    if (target.hasUnknownFlags)
      words.push_back(TracedText::unknown());
  }

  void link(const Target &target) {
    const std::vector<const Target *> closure = linkClosure({&target, "CXX", true});
    Words objects = contentsOf(target).objects;
    if (needsDeviceLink(closure))
      objects.push_back(deviceLink(closure));
    if (target.kind == Kind::Static) {
      objects.insert(objects.begin(), {TracedText("ar"), TracedText("qc"), usage_.outputOf(target)});
      return add(std::move(objects), target);
    }
    // CMake links CUDA with the C++ compiler too.
    const bool hasCuda = hasLanguage(closure, "CUDA");
    const std::string &chosen = target.properties["LINKER_LANGUAGE"].str();
    const bool isC =
        chosen.empty() ? !hasCuda && !hasLanguage(closure, "CXX") && hasLanguage(closure, "C") : chosen == "C";
    const Subject subject{&target, isC ? "C" : "CXX", true};
    const Properties &variables = target.directory->variables;
    Words words{compilerFor(subject.language, variables)};
    if (target.kind != Kind::Executable)
      words.emplace_back("-shared");
    const std::string_view kind = target.kind == Kind::Executable ? "EXE"
                                  : target.kind == Kind::Shared   ? "SHARED"
                                                                  : "MODULE";
    appendOptions(words, Words{variables[fmt::format("CMAKE_{}_LINKER_FLAGS", kind)], target.properties["LINK_FLAGS"]});
    appendOptions(words, usage_.collect("LINK_OPTIONS", subject));
    llvm::append_range(words, objects);
    llvm::append_range(words, Words{TracedText("-o"), usage_.outputOf(target)});
    appendLibraries(words, subject, hasCuda);
    add(std::move(words), target);
  }

  Usage &usage_;
  const Project &project_;
  const Fingerprints &known_;
  std::map<const Target *, Contents> contents_;
  std::map<const Target *, std::shared_ptr<const CMakeTarget>> facts_;
  Generated generated_;
};

} // namespace

Generated generate(Usage &usage, const Fingerprints &known) { return Generator(usage, known).run(); }

} // namespace culift::cmake
