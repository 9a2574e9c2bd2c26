#include "builds/shell/read_scripts.h"

#include "builds/command/programs.h"
#include "builds/make/make_build.h"

#include <algorithm>
#include <array>

#include "builds/setups/pins.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {

namespace {

bool mayBuildCuda(const Files &files, Path file) {
  const std::string name = llvm::StringRef(file.name()).lower();
  const bool isNamedForBuilding = llvm::any_of(std::array{"build", "compil", "make"},
                                               [&](const char *word) { return name.find(word) != std::string::npos; });
  const bool isBatchJob = isOneOf(file.extension(), {".sbatch", ".slurm", ".pbs"});
  if (!isBatchJob && ((file.extension().empty() && !isNamedForBuilding) || !shell::isShellScript(files, file)))
    return false;
  const llvm::StringRef text = files.text(file);
  return mayNameRelease(text) || text.contains(".cu") || text.contains("make") || text.contains(".sh");
}

class ScriptReader {
public:
  ScriptReader(const BuildContext &context, make::Makefiles &makefiles, Path script)
      : context_(context), makefiles_(makefiles), script_(script) {}

  Reading read() {
    directory_ = workingDirectory();
    const bool isComplete = exploreConfigurations(context_, [&](const Configuration &each) { return evaluate(each); });
    reading_.commands = distinct_.take();
    if (!isComplete && !reading_.commands.empty())
      reading_.gaps.push_back(
          {Span::whole(script_),
           fmt::format("not every switch of this script was tried: the limits are {} configurations and {} commands",
                       kMostConfigurations, shell::Interpreter::kMostCommands)});
    return std::move(reading_);
  }

private:
  shell::Record run(Path directory, const Configuration &configuration) {
    const Environment nothingExported;
    shell::Interpreter interpreter(context_, directory, nothingExported, Span::whole(script_));
    for (const Switch &setting : configuration.switches)
      interpreter.pin(setting);
    interpreter.observe([&](const Words &words, bool) {
      llvm::append_range(reading_.pins, pinsOfCommand(words, context_.settings.to));
    });
    interpreter.runFile(script_);
    commands_ += interpreter.commandCount();
    return std::move(interpreter.record());
  }

  bool findsItsFiles(const shell::Call &call) const {
    if (call.isMake)
      return make::parseInvocation(call, context_.files).has_value();
    return llvm::any_of(llvm::drop_begin(call.words),
                        [&](const TracedText &word) { return context_.files.isFile(call.directory / word.str()); });
  }

  /// The script's folder, or the nearest above it from which its commands find their files.
  Path workingDirectory() {
    for (Path folder = script_.parent(); folder.isWithin(context_.settings.root); folder = folder.parent()) {
      const std::vector<shell::Call> calls = run(folder, {}).calls;
      if (calls.empty())
        break;
      if (llvm::any_of(calls, [&](const shell::Call &call) { return findsItsFiles(call); }))
        return folder;
    }
    return script_.parent();
  }

  void follow(const shell::Call &call, const Condition &condition) {
    Reading inner = followMake(context_, makefiles_, script_, call, condition);
    commands_ += 100 + inner.commands.size();
    reading_.append(std::move(inner));
  }

  Branches evaluate(const Configuration &configuration) {
    shell::Record record = run(directory_, configuration);
    Branches branches{.switches = std::move(record.switches)};

    for (shell::Call &call : record.calls) {
      const Condition condition = configuration.condition({.speculative = call.isSpeculative});
      if (runsNvcc(call.words))
        branches.nvccCommands.insert(call.origin);
      if (!call.isMake)
        reading_.commands.push_back({nullptr, script_, call.directory, condition, call.origin, std::move(call.words)});
      else if (commands_ <= shell::Interpreter::kMostCommands)
        follow(call, condition);
    }
    for (Command &command : reading_.commands)
      configuration.hideChosenArchitectures(command.words);
    distinct_.add(std::exchange(reading_.commands, {}), configuration);
    if (llvm::StringRef(context_.files.text(script_)).contains_insensitive("nvcc"))
      llvm::append_range(reading_.gaps, record.gaps);
    reading_.filesRead[script_].merge(record.scripts);
    branches.isLast = commands_ > shell::Interpreter::kMostCommands;
    return branches;
  }

  const BuildContext &context_;
  make::Makefiles &makefiles_;
  Path script_, directory_;
  Reading reading_;
  DistinctCommands distinct_;
  size_t commands_ = 0;
};

} // namespace

Reading followMake(const BuildContext &context, make::Makefiles &makefiles, Path script, const shell::Call &call,
                   const Condition &condition) {
  std::optional<make::Invocation> invocation = make::parseInvocation(call, context.files);
  if (!invocation)
    return {};
  const bool namesOwnFile = invocation->makefiles[0].extension() == ".mk";
  if (invocation->overrides.empty() && invocation->environment.empty() && !namesOwnFile)
    return {};
  invocation->condition = condition;
  Reading inner = make::MakeBuild(context, makefiles, script).follow(*invocation);
  const auto hasWordOfScript = [&](const Command &command) {
    return llvm::any_of(join(command.words).pieces(), [&](const TracedText::Piece &piece) {
      return piece.origin && !inner.filesRead[script].contains(piece.origin.file);
    });
  };
  return namesOwnFile || !invocation->overrides.empty() || llvm::any_of(inner.commands, hasWordOfScript) ? inner
                                                                                                         : Reading();
}

Reading readScripts(const BuildContext &context) {
  Reading all;
  std::set<Path> reached;
  for (const auto &[buildFile, files] : context.filesRead)
    reached.insert(files.begin(), files.end());
  make::Makefiles makefiles(context.files);
  std::map<Path, Reading> readings;
  for (const Path script : context.inventory.files) {
    if (reached.contains(script) || !mayBuildCuda(context.files, script))
      continue;
    Reading reading = ScriptReader(context, makefiles, script).read();
    for (const Path inner : reading.filesRead[script]) {
      reached.insert(inner);
      readings.erase(inner);
    }
    readings[script] = std::move(reading);
  }
  for (auto &[script, reading] : readings)
    if (!reading.commands.empty() || !reading.gaps.empty() || !reading.pins.empty())
      all.append(std::move(reading));
  return all;
}

} // namespace culift
