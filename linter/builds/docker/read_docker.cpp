#include "builds/docker/read_docker.h"

#include "builds/setups/pins.h"
#include "builds/setups/setup.h"

#include "builds/systems.h"

#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

/// Continued lines are joined, and a RUN takes the here-document that is its script.
Words instructionsOf(const Files &files, Path file) {
  Words instructions;
  bool continues = false;
  std::string terminator;
  for (const TracedText &written : splitAt(writtenLines(files.text(file), file), "\n")) {
    const TracedText line = trim(written);
    const llvm::StringRef text = line.str();
    if (!terminator.empty()) {
      instructions.back() += TracedText("\n") + line;
      if (text == terminator)
        terminator.clear();
    } else if (!text.empty() && !text.starts_with("#")) {
      (continues ? instructions.back() : instructions.emplace_back()) +=
          text.ends_with("\\") ? line.substr(0, line.size() - 1) + TracedText(" ") : line;
      continues = text.ends_with("\\");
      if (!continues && !text.contains("<<<"))
        terminator =
            text.split("<<").second.ltrim("-\"'").take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    }
  }
  return instructions;
}

class DockerfileReader {
public:
  DockerfileReader(SetupReader &reader, Path file)
      : reader_(reader), file_(file),
        source_(startsBuild(file.parent()) ? file.parent() : reader.context.settings.root) {}

  void read() {
    const Words instructions = instructionsOf(reader_.context.files, file_);
    // A fragment that another file includes.
    if (llvm::none_of(instructions, [](const TracedText &each) {
          return llvm::StringRef(each.str()).starts_with_insensitive("FROM");
        }))
      startStage({TracedText("scratch")});
    for (const TracedText &instruction : instructions) {
      const size_t blank = std::min(instruction.str().find_first_of(kBlanks), instruction.size());
      TracedText rest = trim(instruction.substr(blank));
      while (rest.str().starts_with("--"))
        rest = trim(rest.substr(std::min(rest.str().find_first_of(kBlanks), rest.size())));
      obey(llvm::StringRef(instruction.str()).take_front(blank).upper(), rest);
    }
    for (const Stage &stage : stages_)
      stage.setup.finish("image");
  }

private:
  struct Stage {
    Setup setup;
    std::string name;
    std::string projectFolder; ///< Where the project is copied to.
    Path workingFolder{"/"};
  };

  TracedText expanded(const TracedText &word) const {
    return expandVariables(reader_.context, word, isInStage_ ? stages_.back().setup.variables() : arguments_);
  }

  void startStage(const Words &words) {
    isInStage_ = false;
    const TracedText image = expanded(words[0]);
    const auto base = std::ranges::find(stages_, image.str(), &Stage::name);
    Stage stage = base != stages_.end() && !image.empty() ? *base : Stage{Setup(reader_, file_)};
    stage.name = words.size() > 2 ? words[2].str() : "";
    stage.setup.name("image", image);
    stages_.push_back(std::move(stage));
    isInStage_ = true;
  }

  void declare(const TracedText &word) {
    const size_t equals = word.str().find('=');
    const std::string key = word.str().substr(0, equals);
    const auto outer = arguments_.find(key);
    const TracedText value = equals != std::string::npos ? expanded(word.substr(equals + 1))
                             : outer != arguments_.end() ? outer->second
                             : key.starts_with("TARGET") ? TracedText::unknown()
                                                         : TracedText();
    if (isInStage_)
      stages_.back().setup.exportVariable(key, value);
    else
      arguments_[key] = value;
  }

  void run(Stage &stage, TracedText script) const {
    const llvm::StringRef text = script.str();
    if (text.starts_with("<<"))
      script = script.substr(std::min(text.find('\n'), text.size()));
    else if (text.starts_with("[\""))
      script = replaceAll(trim(script, "[]"), "\",", TracedText("\" "));
    Path folder = source_;
    if (stage.projectFolder.size() > 1) {
      script = replaceAll(script, " " + stage.projectFolder, TracedText(" " + source_.str()));
      if (const Path project(stage.projectFolder); stage.workingFolder.isWithin(project))
        folder = source_ / stage.workingFolder.relativeTo(project);
    }
    stage.setup.run(script, folder);
  }

  void obey(std::string_view keyword, const TracedText &rest) {
    const Words words = splitShellWords(rest);
    if (words.empty())
      return;
    if (keyword == "FROM") {
      startStage(words);
      return;
    }
    if (!isInStage_ && keyword != "ARG")
      return;
    if (keyword == "ENV" && words[0].str().find('=') == std::string::npos)
      declare(words[0] + TracedText("=") + join(std::span(words).subspan(1)));
    else if (keyword == "ARG" || keyword == "ENV")
      llvm::for_each(words, [&](const TracedText &word) { declare(word); });
    else if (keyword == "WORKDIR")
      stages_.back().workingFolder = stages_.back().workingFolder / expanded(words[0]).str();
    else if (isOneOf(keyword, {"COPY", "ADD"}) && isOneOf(words[0].str(), {".", "./"}))
      stages_.back().projectFolder = (stages_.back().workingFolder / expanded(words.back()).str()).str();
    else if (keyword == "RUN")
      run(stages_.back(), rest);
  }

  SetupReader &reader_;
  Path file_, source_;
  Environment arguments_; ///< Those before the first FROM.
  std::vector<Stage> stages_;
  bool isInStage_ = false;
};

} // namespace

Reading readDocker(const BuildContext &context) {
  SetupReader reader(context);
  for (const Path file : context.inventory.files)
    if (systemOf(file) == &buildSystem("docker") && !isOneOf(file.extension(), {".md", ".rst", ".dockerignore"}) &&
        mayNameRelease(context.files.text(file)))
      DockerfileReader(reader, file).read();
  return std::move(reader.reading);
}

} // namespace culift
