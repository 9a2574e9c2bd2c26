#include "builds/cmake/generate/generator.h"

#include "builds/capabilities.h"
#include "builds/cmake/generate/compile_flags.h"
#include "builds/cmake/generate/link_commands.h"
#include "builds/cmake/language/interpreter.h"

#include <fmt/format.h>
#include <llvm/ADT/Hashing.h>

namespace culift::cmake {

namespace {

using Kind = Target::Kind;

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

class Generator {
public:
  Generator(Usage &usage, const Fingerprints &known) : usage_(usage), project_(usage.project()), known_(known) {}

  GeneratedBuild run() {
    for (const CustomCommand &command : project_.customCommands)
      addCustomCommand(command);
    for (const Target &target : project_.targets) {
      if (target.isImported || target.kind == Kind::Interface || target.kind == Kind::Utility)
        continue;
      compile(target);
      if (target.kind != Kind::Object)
        for (Words &words : linkCommands(usage_, sources_, target))
          add(std::move(words), target);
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
    Command &command = generated_.commands.emplace_back(Command{nullptr, project_.topFile});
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
        llvm::append_range(words, sources_.contentsOf(*library).objects);
    }
    if (words.empty())
      return;
    generated_.hasCuda |= words[0].str().ends_with("nvcc");
    // The properties of a plain target do not reach what cuda_wrap_srcs compiles for it.
    if (Command *command = add(fingerprintOf(words), target && target->usesFindCuda ? target : nullptr)) {
      command->directory = custom.workingDirectory;
      command->origin = custom.origin;
      command->words = std::move(words);
    }
  }

  /// enable_language(CUDA) fails on a bad architecture even if every target sets its own.
  void addCompilerCheck() {
    const Properties &variables = project_.compilerCheck;
    const TracedText &architectures = variables["CMAKE_CUDA_ARCHITECTURES"];
    const auto inheritsThem = [&](const Target &target) {
      return sources_.contentsOf(target).languages.contains("CUDA") &&
             target.properties["CUDA_ARCHITECTURES"].origin() == architectures.origin();
    };
    if (!architectures.origin() || llvm::any_of(project_.targets, inheritsThem))
      return;
    Words words{compilerFor("CUDA", variables), TracedText("-c"), TracedText("-o"),
                TracedText("CMakeCUDACompilerId.o")};
    llvm::append_range(words, architectureFlags(architectures));
    if (Command *command = add(fingerprintOf(words), nullptr)) {
      command->directory = project_.directories.front().binary;
      command->origin = project_.compilerCheckOrigin;
      command->words = std::move(words);
    }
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
    for (const Unit &unit : sources_.contentsOf(target).units) {
      const Subject subject{&target, unit.language};
      auto &[flags, fingerprint] = shared[unit.language];
      if (flags.empty())
        fingerprint = fingerprintOf(flags = compileFlags(usage_, subject));
      generated_.hasCuda |= unit.language == "CUDA";
      const Words own = sourceFlags(usage_, subject, *unit.properties);
      if (Command *command = add(llvm::hash_combine(fingerprint, fingerprintOf(own), unit.object.str()), &target)) {
        command->words = flags;
        llvm::append_range(command->words, own);
        llvm::append_range(command->words, unitWords(target, unit));
        usage_.steps += command->words.size() / 8;
      }
    }
  }

  Usage &usage_;
  const Project &project_;
  const Fingerprints &known_;
  Sources sources_{usage_};
  std::map<const Target *, std::shared_ptr<const CMakeTarget>> facts_;
  GeneratedBuild generated_;
};

} // namespace

GeneratedBuild generate(Usage &usage, const Fingerprints &known) { return Generator(usage, known).run(); }

} // namespace culift::cmake
