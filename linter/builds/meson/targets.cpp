#include "builds/meson/targets.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace culift::meson {

namespace {

using python::Call;
using python::Value;
using Kind = Value::Kind;

/// The argument of that name, and the same of each dependency and library of the target, and of theirs. What a
/// dependency that is itself unknown adds to a link is unknown.
Words gathered(const Call &call, std::string_view name) {
  Words words = wordsOf(call[name]);
  std::vector<Value> pending{call["dependencies"], call["link_with"], call["link_whole"]};
  std::set<const python::Container *> seen;
  for (size_t index = 0; index < pending.size(); ++index) {
    const Value next = pending[index];
    if (next.is(Kind::Unknown) && name == "link_args")
      words.push_back(TracedText::unknown());
    if (!next.container || !seen.insert(next.container).second)
      continue;
    if (next.is(Kind::List))
      llvm::append_range(pending, next.container->items);
    if (const Value *own = next.container->find(name))
      llvm::append_range(words, wordsOf(*own));
    if (const Value *inner = next.container->find("dependencies"))
      pending.push_back(*inner);
  }
  return words;
}

void appendFlagsOf(Words &words, const std::map<std::string, Words> &byLanguage, const std::string &language) {
  if (const auto found = byLanguage.find(language); found != byLanguage.end())
    llvm::append_range(words, found->second);
}

Words compileFlags(const ProjectSettings &settings, const Call &call, Path folder, const std::string &language) {
  Words words{TracedText(language == "cuda" ? "nvcc" : language == "c" ? "cc" : "c++")};
  Options options = settings.options;
  setOptions(options, call["override_options"]);
  if (const auto dialect = options.find(language + "_std");
      dialect != options.end() && dialect->second.text.str() != "none")
    words.push_back(TracedText("-std=") + dialect->second.toText());
  if (const auto extra = options.find(language + "_args"); extra != options.end())
    llvm::append_range(words, splitShellWords(join(wordsOf(extra->second))));
  words.emplace_back("-I" + folder.str());
  for (const TracedText &each : pathsFrom(folder, gathered(call, "include_directories")))
    words.push_back(TracedText("-I") + each);
  appendFlagsOf(words, settings.compileFlags, language);
  llvm::append_range(words, gathered(call, "compile_args"));
  llvm::append_range(words, splitShellWords(join(wordsOf(call[language + "_args"]))));
  return words;
}

/// Empty for a file that is not compiled.
std::string languageOf(const TracedText &source) {
  const llvm::StringRef extension = llvm::sys::path::extension(source.str());
  if (llvm::is_contained({".cpp", ".cc", ".cxx"}, extension))
    return "cpp";
  return extension == ".cu" ? "cuda" : extension == ".c" ? "c" : "";
}

} // namespace

void setOptions(Options &options, const Value &settings) {
  if (settings.is(Kind::Dict))
    for (const auto [key, value] : llvm::zip(settings.container->keys, settings.container->items))
      options[key.text.str()] = value;
  for (const TracedText &setting : wordsOf(settings))
    if (const size_t equals = setting.str().find('='); equals != std::string::npos)
      options[setting.str().substr(0, equals)] = Value::string(setting.substr(equals + 1));
}

Words pathsFrom(Path folder, Words paths) {
  for (TracedText &path : paths)
    if (path.isKnown() && !path.str().starts_with('/'))
      path = TracedText(folder.str() + "/") + path;
  return paths;
}

BuiltTarget buildTarget(const ProjectSettings &settings, const Call &call, TargetKind kind, Path folder, Path output) {
  Words sources = gathered(call, "sources");
  for (const Value &argument : llvm::drop_begin(call.positional))
    llvm::append_range(sources, wordsOf(argument));

  BuiltTarget target{.hasCuda = !gathered(call, "has_cuda").empty()};
  Words objects;
  for (const TracedText &source : pathsFrom(folder, std::move(sources))) {
    const std::string language = languageOf(source);
    if (language.empty()) {
      if (!source.isKnown())
        objects.push_back(TracedText::unknown());
      continue;
    }
    target.hasCuda |= language == "cuda";
    Words &words = target.commands.emplace_back(compileFlags(settings, call, folder, language));
    objects.emplace_back(fmt::format("{}.p/{}.o", output.str(), objects.size()));
    llvm::append_range(words, Words{TracedText("-c"), source, TracedText("-o"), objects.back()});
  }
  if (!call["objects"].is(Kind::None))
    objects.push_back(TracedText::unknown());

  const TracedText file(kind == TargetKind::Program ? output.str()
                                                    : fmt::format("{}/lib{}.{}", output.parent().str(), output.name(),
                                                                  kind == TargetKind::StaticLibrary ? "a" : "so"));
  target.linkInputs = {file};
  Words &words = target.commands.emplace_back();
  if (kind == TargetKind::StaticLibrary) {
    words = {TracedText("ar"), TracedText("rcs"), file};
    llvm::append_range(words, objects);
    llvm::append_range(target.linkInputs, gathered(call, "link_args"));
    return target;
  }
  words = {TracedText(target.hasCuda ? "nvcc" : "c++"), TracedText("-o"), file};
  if (kind == TargetKind::SharedLibrary)
    words.emplace_back("-shared");
  llvm::append_range(words, objects);
  appendFlagsOf(words, settings.linkFlags, target.hasCuda ? "cuda" : "cpp");
  llvm::append_range(words, gathered(call, "link_args"));
  return target;
}

} // namespace culift::meson
