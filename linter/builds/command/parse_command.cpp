#include "builds/command/parse_command.h"

#include "builds/command/options.h"
#include "builds/command/programs.h"

#include <cstdlib>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace culift {

namespace {

constexpr size_t kMostResponseFiles = 64;
constexpr size_t kMostResponseText = size_t{2} << 20;

/// Orders the dialects of C++: 11 for c++11 and for gnu++0x.
int yearOf(llvm::StringRef dialect) {
  const llvm::StringRef name = dialect.take_back(2);
  int year = 0;
  if (llvm::to_integer(name, year, 10))
    return year == 98 ? 0 : year;
  return name == "0x" ? 11 : name == "1y" ? 14 : name == "1z" ? 17 : 20;
}

class StepBuilder {
public:
  StepBuilder(Step &step, const Files &files, std::vector<Gap> &gaps)
      : step_(step), words_(step.command.words), files_(files), gaps_(gaps),
        syntax_(step.driver == Driver::Nvcc ? OptionSyntax::Nvcc : OptionSyntax::Host) {}

  /// False if the command builds nothing.
  bool build() {
    if (step_.driver == Driver::Nvcc)
      addFlagsOfEnvironment();
    expandResponseFiles();
    if (step_.driver == Driver::Archiver)
      return readArchiver();
    for (Option &option : parseOptions(syntax_, words_, step_.programWord + 1)) {
      apply(syntax_, option);
      if (!option.name.empty())
        step_.options.push_back(std::move(option));
    }
    if (has({"version", "help", "list-gpu-arch", "list-gpu-code"}) || (step_.inputs.empty() && !has({"output-file"})))
      return false;
    if (step_.driver == Driver::Nvcc)
      finishNvcc();
    step_.action = action();
    step_.output = output();
    return true;
  }

  void noteUnknownWords() {
    std::vector<bool> isHarmless(words_.size());
    for (const Option &option : step_.options)
      if (isOneOf(option.name, {"define-macro", "include-path", "system-include", "library-path", "compiler-bindir",
                                "threads", "dependency-output", "dependency-target-name"}) ||
          (step_.action == Action::Compile && isOneOf(option.name, {"library", "compiler-options"})))
        std::fill_n(isHarmless.begin() + option.firstWord, option.wordCount, true);
    for (size_t at = step_.programWord + 1; at < words_.size(); ++at) {
      if (isHarmless[at] || words_[at].isKnown())
        continue;
      step_.hasUnknownWords = true;
      const Span cause = words_[at].substr(words_[at].str().find(TracedText::kUnknown), 1).origin();
      if (cause && step_.driver == Driver::Nvcc && !step_.command.condition.speculative)
        gaps_.push_back({cause, "nvcc is given a value from here that is unknown without running the build, so that "
                                "value is not checked"});
    }
  }

private:
  bool has(std::initializer_list<std::string_view> names) const {
    return llvm::any_of(names, [&](std::string_view name) { return step_.option(name); });
  }

  Path resolve(const TracedText &text) const {
    return text.isKnown() && !text.empty() ? step_.command.directory / text.str() : Path();
  }

  Words flagsOfEnvironment(const std::string &name) const {
    for (size_t at = step_.programWord; at-- > 0;)
      if (words_[at].str().starts_with(name + "="))
        return splitShellWords(words_[at].substr(name.size() + 1));
    return {};
  }

  void addFlagsOfEnvironment() {
    const Words before = flagsOfEnvironment("NVCC_PREPEND_FLAGS");
    words_.insert(words_.begin() + step_.programWord + 1, before.begin(), before.end());
    llvm::append_range(words_, flagsOfEnvironment("NVCC_APPEND_FLAGS"));
  }

  Words readResponseFile(const TracedText &name) {
    const Path file = resolve(name);
    const bool isThere = !file.empty() && files_.isFile(file);
    responseText_ += isThere ? files_.text(file).size() : 0;
    const bool isTooMany = ++responseFiles_ > kMostResponseFiles || responseText_ > kMostResponseText;
    if (isThere && !isTooMany)
      return splitShellWords(writtenLines(files_.text(file), file));
    step_.hasUnknownWords = true;
    if (!file.empty())
      gaps_.push_back({name.origin() ? name.origin() : step_.command.origin,
                       isTooMany ? fmt::format("a command reads more than {} response files, or {} MiB of them",
                                               kMostResponseFiles, kMostResponseText >> 20)
                                 : fmt::format("the response file '{}' is missing", name.str())});
    return {};
  }

  void expandResponseFiles() {
    for (size_t at = step_.programWord + 1; at < words_.size();) {
      const std::string &word = words_[at].str();
      Words names;
      size_t count = 1;
      if (word.starts_with('@') && word.size() > 1) {
        names = {words_[at].substr(1)};
      } else if (syntax_ == OptionSyntax::Nvcc && (word.starts_with("--options-file") || word.starts_with("-optf"))) {
        const Option option = parseOptions(syntax_, std::span(words_).first(std::min(at + 2, words_.size())), at)[0];
        names = valuesOf(syntax_, option);
        count = option.wordCount;
      } else {
        ++at;
        continue;
      }
      Words contents;
      for (const TracedText &name : names)
        llvm::append_range(contents, readResponseFile(name));
      words_.insert(words_.erase(words_.begin() + at, words_.begin() + at + count), contents.begin(), contents.end());
    }
  }

  /// `ar rcs lib.a a.o`, where the operation may be spread over several words.
  bool readArchiver() {
    size_t at = step_.programWord + 1;
    std::string operation;
    for (; at < words_.size() && (operation.empty() || words_[at].str().starts_with('-')); ++at)
      if (!words_[at].str().starts_with("--"))
        operation += words_[at].str();
    if (at == words_.size() || operation.find_first_of("rq") == std::string::npos)
      return false;
    step_.action = Action::Archive;
    step_.output = resolve(words_[at]);
    while (++at < words_.size())
      addFile(words_[at], at);
    return true;
  }

  std::optional<Language> languageOf(std::string_view extension) const {
    const bool isNvcc = step_.driver == Driver::Nvcc;
    if (!language_.empty())
      return language_ == "cu" && isNvcc ? Language::Cuda : language_ == "c" ? Language::C : Language::Cxx;
    if (extension == ".cu")
      return isNvcc ? Language::Cuda : Language::Cxx;
    if (extension == ".c")
      return step_.driver == Driver::HostCxx ? Language::Cxx : Language::C;
    if (isOneOf(extension, {".cpp", ".cc", ".cxx", ".C", ".c++", ".cp", ".CPP"}))
      return Language::Cxx;
    return std::nullopt;
  }

  void addFile(const TracedText &text, size_t word) {
    const std::string_view name = programName(text.str());
    const std::string_view extension = llvm::sys::path::extension(name);
    Input input{.text = text, .file = resolve(text), .word = word};
    if (isOneOf(extension, {".a", ".lib", ".la"})) {
      input.kind = Input::Kind::Archive;
    } else if (isOneOf(extension, {".so", ".dylib", ".dll"}) || name.find(".so.") != std::string_view::npos) {
      input.kind = Input::Kind::SharedLibrary;
    } else if (isOneOf(extension, {"", ".h", ".hpp", ".cuh"}) && language_.empty()) {
      return;
    } else if (const auto language = languageOf(extension); language && !isOneOf(extension, {".o", ".obj"})) {
      input.kind = Input::Kind::Source;
      input.language = *language;
    }
    step_.inputs.push_back(std::move(input));
  }

  void undefine(std::string_view definition) {
    const auto nameOf = [](std::string_view text) { return text.substr(0, text.find('=')); };
    std::erase_if(step_.defines, [&](const TracedText &each) { return nameOf(each.str()) == nameOf(definition); });
  }

  void apply(OptionSyntax syntax, const Option &option) {
    const std::string &name = option.name;
    if (name.empty())
      addFile(option.value, option.firstWord);
    else if (name == "x" && isOneOf(option.value.str(), {"c", "c++", "cu", "none"}))
      language_ = option.value.str() == "none" ? "" : option.value.str();
    else if (name == "std")
      step_.standard = option.value;
    else if (name == "shared")
      isShared_ = true;
    else if (isOneOf(name, {"compiler-options", "linker-options", "Wl"}))
      applyForwarded(option);
    else if (isOneOf(name, {"include-path", "system-include", "library-path", "library", "pre-include", "define-macro",
                            "undefine-macro"}))
      for (const TracedText &value : valuesOf(syntax, option))
        applyValue(option, value);
  }

  void applyValue(const Option &option, const TracedText &value) {
    if (option.name == "library") {
      step_.inputs.push_back({.kind = Input::Kind::LibraryName, .text = value, .word = option.firstWord});
    } else if (option.name == "library-path") {
      step_.libraryFolders.push_back({value, resolve(value)});
    } else if (option.name.ends_with("-macro")) {
      undefine(value.str());
      if (option.name == "define-macro")
        step_.defines.push_back(value);
    } else if (option.name != "pre-include") {
      step_.includeFolders.push_back({value, resolve(value)});
    } else if (value.isKnown()) {
      step_.forcedIncludes.push_back(resolve(value));
    }
  }

  /// What -Xcompiler, -Xlinker and -Wl pass on. The language stays nvcc's own.
  void applyForwarded(const Option &outer) {
    const Words inner = splitAt(outer.value, ", \t");
    for (Option &option : parseOptions(OptionSyntax::Host, inner, 0)) {
      option.firstWord = outer.firstWord;
      if (option.name == "std")
        hostStandard_ = option.value;
      const bool isInput = option.name.empty() && isOneOf(llvm::sys::path::extension(option.value.str()), {".a", ".o"});
      if (isInput || !isOneOf(option.name, {"", "x", "std", "linker-options", "compiler-options", "Wl"}))
        apply(OptionSyntax::Host, option);
    }
  }

  /// Unlike a host compiler's, nvcc's -x holds for the files before it too.
  void finishNvcc() {
    for (Input &input : step_.inputs)
      if (input.kind == Input::Kind::Source && !language_.empty())
        input.language = *languageOf("");
    // The host compiler preprocesses device code too, and meets its own -std last. So the older of the two limits it.
    if (hostStandard_ && (!step_.standard || yearOf(hostStandard_->str()) < yearOf(step_.standard->str())))
      step_.standard = hostStandard_;
    step_.codeRequests = codeRequestsOf(step_.options);
    const Option *rdc = step_.option("relocatable-device-code");
    const auto isSource = [](const Input &input) { return input.kind == Input::Kind::Source; };
    const bool isImplied = has({"device-c"}) || (has({"device-link"}) && llvm::any_of(step_.inputs, isSource));
    step_.rdc = rdc ? rdc->value.str() == "true" : isImplied;
  }

  Action action() const {
    if (has({"preprocess", "generate-dependencies", "generate-nonsystem-dependencies", "dryrun"}))
      return Action::Other;
    if (has({"device-link"}))
      return Action::DeviceLink;
    if (has({"compile", "device-c", "device-w", "assemble", "fsyntax-only"}) || !deviceOnlyExtension().empty())
      return Action::Compile;
    if (has({"lib", "relocatable-link"}))
      return Action::Archive;
    return isShared_ ? Action::SharedLibrary : Action::Executable;
  }

  std::string deviceOnlyExtension() const {
    for (const std::string_view phase : {"ptx", "cubin", "fatbin", "optix-ir", "ltoir", "cuda"})
      if (step_.driver == Driver::Nvcc && step_.option(phase))
        return fmt::format(".{}", phase);
    return "";
  }

  Path output() const {
    if (const Option *named = step_.option("output-file"))
      return resolve(named->value);
    const Option *named = step_.option("output-directory");
    const Path folder = named ? resolve(named->value) : step_.command.directory;
    if (folder.empty() || step_.action == Action::Other)
      return {};
    if (step_.action != Action::Compile)
      return folder / (step_.action == Action::DeviceLink ? "a_dlink.o" : step_.option("lib") ? "a.a" : "a.out");
    auto sources =
        llvm::make_filter_range(step_.inputs, [](const Input &each) { return each.kind == Input::Kind::Source; });
    if (!llvm::hasSingleElement(sources) || sources.begin()->file.empty())
      return {};
    const std::string extension = deviceOnlyExtension();
    return folder / (std::string(sources.begin()->file.stem()) + (extension.empty() ? ".o" : extension));
  }

  Step &step_;
  Words &words_;
  const Files &files_;
  std::vector<Gap> &gaps_;
  OptionSyntax syntax_;
  std::string language_;
  std::optional<TracedText> hostStandard_;
  bool isShared_ = false;
  size_t responseFiles_ = 0, responseText_ = 0;
};

/// Of a tool that nvcc otherwise runs itself, only what a release can refuse is kept.
Step parseToolCommand(Command command, size_t programWord) {
  Step step{.command = std::move(command), .programWord = programWord, .hasUnknownWords = true};
  for (Option &option : parseOptions(OptionSyntax::Nvcc, step.command.words, programWord + 1)) {
    if (option.name == "gpu-name")
      option.name = "gpu-architecture";
    if (isOneOf(option.name, {"gpu-architecture", "image"}))
      step.options.push_back(std::move(option));
  }
  step.codeRequests = codeRequestsOf(step.options);
  return step;
}

} // namespace

std::optional<Step> parseCommand(Command command, const Files &files, std::vector<Gap> &gaps) {
  const size_t programWord = findProgramWord(command.words);
  if (programWord < command.words.size() && isInnerTool(command.words[programWord].str()))
    return parseToolCommand(std::move(command), programWord);
  const std::optional<Driver> driver = driverOf(std::span(command.words).subspan(programWord));
  if (!driver)
    return std::nullopt;
  Step step{.command = std::move(command), .driver = *driver, .programWord = programWord};
  StepBuilder builder(step, files, gaps);
  if (!builder.build())
    return std::nullopt;
  builder.noteUnknownWords();
  return step;
}

} // namespace culift
