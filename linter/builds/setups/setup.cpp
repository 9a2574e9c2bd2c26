#include "builds/setups/setup.h"

#include "builds/capabilities.h"
#include "builds/setups/pins.h"
#include "builds/shell/interpreter.h"
#include "builds/shell/read_scripts.h"
#include "builds/switches.h"

#include "builds/command/programs.h"
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr auto kArchitectureLists =
    std::to_array<std::string_view>({"TORCH_CUDA_ARCH_LIST", "CMAKE_CUDA_ARCHITECTURES", "CUDAARCHS"});

bool hasWordOf(Path file, const Words &words) {
  return llvm::any_of(join(words).pieces(), [&](const TracedText::Piece &piece) { return piece.origin.file == file; });
}

/// All that can make this start of make differ from the makefile's own reading in what it asks of nvcc.
std::string gpuSettingsOf(const shell::Call &call) {
  Words settings = call.words;
  for (const auto &[key, value] : call.environment)
    settings.push_back(TracedText(key + "=") + value);
  std::erase_if(settings, [](const TracedText &word) {
    const llvm::StringRef text = word.str();
    return !text.contains('=') || !(mentionsGpu(text) || text.contains_insensitive("sm") || text.contains("compute"));
  });
  return settings.empty() ? "" : identityOf({.directory = call.directory, .origin = call.origin, .words = settings});
}

} // namespace

TracedText expandVariables(const BuildContext &context, const TracedText &text, const Environment &variables) {
  if (text.str().find('$') == std::string::npos)
    return text;
  shell::Interpreter interpreter(context, context.settings.root, variables);
  interpreter.run(TracedText("value=\"") + text + TracedText("\""));
  return interpreter.variable("value").value_or(TracedText::unknown());
}

void Setup::name(std::string_view role, const TracedText &text, Runs runs) {
  if (std::optional<Pin> pin = pinOf(role, text, reader_->context.settings.to))
    pins_.emplace_back(std::move(*pin), runs);
}

void Setup::note(std::string_view key, const TracedText &value) {
  name("setting", TracedText(std::string(key) + "=") + value, Runs::Maybe);
  addArchitectures(key, value, {});
  if (key.ends_with("CMAKE_ARGS"))
    for (const TracedText &word : splitShellWords(value))
      if (const size_t equals = word.str().find('='); equals != std::string::npos)
        addArchitectures(word.str().substr(0, equals), word.substr(equals + 1), {});
}

void Setup::noteAll(const TracedData &data, std::string_view key) {
  key = data.key.empty() ? key : data.key;
  if (data.kind == TracedData::Kind::String) {
    note(key, data.text);
    name(llvm::StringRef(key).ends_with_insensitive("image") || key == "container" ? "image" : "package", data.text,
         Runs::Maybe);
    for (const TracedText &word : splitShellWords(data.text))
      if (const size_t equals = word.str().find('='); equals != std::string::npos)
        note(word.str().substr(0, equals), word.substr(equals + 1));
  }
  for (const TracedData &item : data.items) {
    // Poetry and Pixi write a package as a key.
    if (key.ends_with("dependencies") && item.kind == TracedData::Kind::String && !item.key.empty())
      name("package", TracedText(item.key, item.span) + TracedText(" ") + item.text, Runs::Maybe);
    else
      noteAll(item, key);
  }
}

void Setup::exportVariable(const std::string &key, const TracedText &value) {
  note(key, value);
  variables_[key] = value;
}

void Setup::addArchitectures(std::string_view key, const TracedText &list, const Condition &condition) {
  const auto isNamed = [&](std::string_view name) {
    const llvm::StringRef whole = llvm::StringRef(key).split(':').first;
    return whole == llvm::StringRef(name) || (whole.starts_with("-") && whole.ends_with(name));
  };
  if (llvm::none_of(kArchitectureLists, isNamed) || !list.isKnown() || list.origin().file != file_)
    return;
  Words words{TracedText("nvcc"), TracedText("-c"), TracedText::unknown(), TracedText("-o"), TracedText::unknown()};
  llvm::append_range(words, isNamed(kArchitectureLists[0]) ? gencodeForCapabilities(list) : architectureFlags(list));
  commands_.push_back({nullptr, file_, file_.parent(), condition, list.origin(), std::move(words)});
}

void Setup::run(const TracedText &script, Path directory, Runs runs) {
  const BuildContext &context = reader_->context;
  const Condition condition{.speculative = runs == Runs::Maybe};
  shell::Interpreter interpreter(context, directory, variables_, script.origin());
  interpreter.observe([&](const Words &words, bool isInDoubt) {
    for (Pin &pin : pinsOfCommand(words, context.settings.to)) {
      // A container that a command starts is an environment of its own, and a script may make several.
      const bool mayBeApart = isInDoubt || pin.kind == "image" || pin.span.file != file_;
      pins_.emplace_back(std::move(pin), mayBeApart ? Runs::Maybe : runs);
    }
    for (const TracedText &word : words)
      if (const size_t equals = word.str().find('='); equals != std::string::npos)
        addArchitectures(word.str().substr(0, equals), word.substr(equals + 1),
                         {.speculative = condition.speculative || isInDoubt});
  });
  interpreter.run(script);
  for (const std::string_view key : kArchitectureLists)
    if (const std::optional<TracedText> list = interpreter.variable(std::string(key));
        list && !variables_.contains(key))
      addArchitectures(key, *list, condition);

  for (const shell::Call &call : interpreter.record().calls) {
    std::vector<Command> commands;
    if (!call.isMake) {
      commands.push_back({nullptr, file_, call.directory, {}, call.origin, call.words});
    } else if (const std::string key = gpuSettingsOf(call); !key.empty()) {
      const auto [entry, isNew] = reader_->followedMakes.try_emplace(key);
      if (isNew)
        entry->second = followMake(context, reader_->makefiles, file_, call, {});
      commands = entry->second.commands;
    }
    // The rest is known from the scripts and makefiles themselves.
    for (Command &command : commands)
      if (runsNvcc(command.words) && hasWordOf(file_, command.words)) {
        command.condition.speculative |= condition.speculative || call.isSpeculative;
        // What else the job builds, and from which files, is not followed.
        command.words.push_back(TracedText::unknown());
        commands_.push_back(std::move(command));
      }
  }
}

const Pin *Setup::toolkit() const {
  const Pin *best = nullptr;
  for (const Pin &pin : llvm::make_first_range(pins_))
    if (pin.gives != Pin::Gives::Library && (!best || pin.gives >= best->gives))
      best = &pin;
  return best;
}

void Setup::finish(std::string_view kind) const {
  Reading &reading = reader_->reading;
  const int target = reader_->context.settings.to.major;
  const Pin *host = toolkit();
  const auto kindOf = [&](const Pin &pin) {
    const bool givesToolkit = pin.gives != Pin::Gives::Library && !kind.empty();
    return givesToolkit ? std::string(kind) : pin.kind;
  };
  const auto moved = llvm::find_if(
      pins_, [&](const auto &each) { return each.second == Runs::Surely && each.first.release.major == target; });
  for (auto [pin, runs] : pins_) {
    // A setting that went into the name of an image or a package is told of there.
    const auto isFuller = [&](const Pin &other) {
      return other.gives != Pin::Gives::Hint && other.span.contains(pin.span.atStart());
    };
    if (pin.gives == Pin::Gives::Hint && llvm::any_of(llvm::make_first_range(pins_), isFuller))
      continue;
    // Whoever installs one package for both releases means to.
    const std::string twin =
        replaceAll(TracedText(pin.text), std::to_string(pin.release.major), TracedText(std::to_string(target))).str();
    const bool hasTwin =
        pin.gives == Pin::Gives::Library &&
        llvm::any_of(llvm::make_first_range(pins_), [&](const Pin &other) { return other.text == twin; });
    if (runs == Runs::Surely && moved != pins_.end() && pin.release.major < target && !hasTwin) {
      pin.clash = moved->first.span;
      pin.clashText = moved->first.text;
    }
    pin.kind = kindOf(pin);
    pin.hostKind = host ? kindOf(*host) : "";
    reading.pins.push_back(std::move(pin));
  }
  // Where nothing is seen to install the toolkit, the libraries beside it tell its release.
  const auto isOlder = [&](const Pin &pin) { return pin.release.major < target; };
  const bool hasOlderToolkit =
      host ? isOlder(*host) : !pins_.empty() && llvm::all_of(llvm::make_first_range(pins_), isOlder);
  for (Command command : commands_) {
    command.hasOlderToolkit = hasOlderToolkit;
    reading.commands.push_back(std::move(command));
  }
  if (!pins_.empty() || !commands_.empty())
    reading.filesRead[file_].insert(file_);
}

} // namespace culift
