#include "builds/cmake/generate/link_commands.h"

#include "builds/capabilities.h"
#include "builds/cmake/generate/compile_flags.h"
#include "builds/cmake/toolkit.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::cmake {

namespace {

using Kind = Target::Kind;

/// A library that has been device-linked by itself takes no part in the device links of its users.
bool isResolved(const Target *library) {
  return library && truthOf(library->properties["CUDA_RESOLVE_DEVICE_SYMBOLS"]) == true;
}

class Linker {
public:
  Linker(Usage &usage, Sources &sources) : usage_(usage), sources_(sources), project_(usage.project()) {}

  void link(const Target &target) {
    const std::vector<const Target *> closure = linkClosure({&target, "CXX", true});
    Words objects = sources_.contentsOf(target).objects;
    if (needsDeviceLink(closure))
      objects.push_back(deviceLink(closure));
    if (target.kind == Kind::Static) {
      objects.insert(objects.begin(), {TracedText("ar"), TracedText("qc"), usage_.outputOf(target)});
      return commands.push_back(std::move(objects));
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
    commands.push_back(std::move(words));
  }

  std::vector<Words> commands;

private:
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
      return sources_.contentsOf(*each).languages.contains(language) ||
             each->properties["IMPORTED_LINK_INTERFACE_LANGUAGES"].str().find(language) != std::string::npos;
    });
  }

  /// As measured on CMake 3.25. What is unknown counts for the device link, so that its absence is never a guess.
  bool needsDeviceLink(const std::vector<const Target *> &closure) {
    const Target &target = *closure.front();
    // Code that was not read may have enabled the language.
    const auto compilesCuda = [&](const Target *each) {
      return !each->usesFindCuda && sources_.contentsOf(*each).languages.contains("CUDA");
    };
    if ((!project_.languages.contains("CUDA") && llvm::none_of(closure, compilesCuda)) || target.usesFindCuda)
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
    return llvm::any_of(llvm::drop_begin(closure),
                        [&](const Target *each) { return isSeparable(each) && !isResolved(each); });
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
    llvm::append_range(words, sources_.contentsOf(target).objects);
    appendLibraryFolders(words, subject);
    for (const TracedText &item : usage_.linkedItems(subject))
      if (std::optional<TracedText> word = linkWord(item);
          word && !word->str().ends_with(".so") && !isResolved(project_.findTarget(item.str())))
        words.push_back(std::move(*word));
    const TracedText output(
        fmt::format("{}/CMakeFiles/{}.dir/cmake_device_link.o", target.directory->binary.str(), target.name));
    llvm::append_range(words, Words{TracedText("-lcudadevrt"), TracedText("-o"), output});
    commands.push_back(std::move(words));
    return output;
  }

  void appendLibraries(Words &words, const Subject &subject, bool hasCuda) {
    const Target &target = *subject.target;
    appendLibraryFolders(words, subject);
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

  void appendLibraryFolders(Words &words, const Subject &subject) {
    for (const TracedText &folder : usage_.collect("LINK_DIRECTORIES", subject))
      words.push_back(TracedText("-L") + folder);
  }

  Usage &usage_;
  Sources &sources_;
  const Project &project_;
};

} // namespace

std::vector<Words> linkCommands(Usage &usage, Sources &sources, const Target &target) {
  Linker linker(usage, sources);
  linker.link(target);
  return std::move(linker.commands);
}

} // namespace culift::cmake
