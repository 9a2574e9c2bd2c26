#include "builds/cmake/presets.h"

#include "builds/data/traced_json.h"
#include "builds/switches.h"
#include "builds/target_machine.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::cmake {

namespace {

using Kind = TracedData::Kind;

/// Of included files, and of the presets that one inherits from.
constexpr size_t kMostFollowed = 64;

TracedText stringOf(const TracedData &object, std::string_view key) {
  const TracedData *member = object.member(key, Kind::String);
  return member ? member->text : TracedText();
}

std::span<const TracedData> itemsOf(const TracedData &object, std::string_view key, Kind kind) {
  const TracedData *member = object.member(key, kind);
  return member ? std::span(member->items) : std::span<const TracedData>();
}

bool isForAnotherSystem(const TracedData &preset) {
  const TracedData *condition = preset.member("condition", Kind::Object);
  if (!condition || stringOf(*condition, "lhs").str() != "${hostSystemName}")
    return false;
  return (stringOf(*condition, "rhs").str() == "Linux") != (stringOf(*condition, "type").str() == "equals");
}

class PresetReader {
public:
  PresetReader(const Files &files, Path folder, std::vector<Gap> &gaps) : files_(files), folder_(folder), gaps_(gaps) {}

  void read(Path file) {
    if (!files_.isFile(file) || !read_.insert(file).second)
      return;
    if (read_.size() > kMostFollowed)
      return gaps_.push_back(
          {Span::whole(file),
           fmt::format("only {} files of presets are read, so this one is not checked", kMostFollowed)});
    const ParsedJson json = parseTracedJson(files_.text(file), file);
    if (json.error)
      gaps_.push_back({*json.error, "this is not valid JSON, so the presets from here on are not checked"});
    for (const TracedData &included : itemsOf(json.value, "include", Kind::Array))
      read(file.parent() / included.text.str());
    for (const TracedData &preset : itemsOf(json.value, "configurePresets", Kind::Array))
      presets_[stringOf(preset, "name").str()] = preset;
  }

  Presets usable() const {
    const auto choosesOtherVendor = [](const auto &entry) {
      return namesOtherVendor(entry.first) && entry.second.str() != "OFF";
    };
    Presets all;
    for (const auto &[name, preset] : presets_) {
      Settings settings;
      const TracedData *hidden = preset.member("hidden", Kind::Other);
      if (name.empty() || (hidden && files_.text(hidden->span) == "true") || !inherit(name, settings))
        continue;
      if (std::map<std::string, TracedText> cache = cacheOf(settings); llvm::none_of(cache, choosesOtherVendor))
        all[name] = std::move(cache);
    }
    return all;
  }

private:
  /// What a preset and those that it inherits from set. A null is kept as empty text, since it hides what they set.
  struct Settings {
    std::map<std::string, TracedText> cache;
    Environment environment;
    std::set<std::string> visited;
  };

  TracedText valueOf(const TracedData &given) const {
    for (const TracedData &member : given.items)
      if (member.key == "value")
        return valueOf(member);
    if (given.kind == Kind::String)
      return given.text;
    const std::string_view word = files_.text(given.span);
    return TracedText(word == "null" ? "" : word == "true" ? "ON" : "OFF", given.span);
  }

  TracedText withoutMacros(const TracedText &value, const Environment &environment) const {
    TracedText text = value;
    for (const auto &[name, setting] : environment)
      if (text.size() * setting.size() < kLongestValue)
        text = replaceAll(text, "$env{" + name + "}", setting);
    text = replaceAll(text, "${sourceDir}", TracedText(folder_.str()));
    const bool hasMacro = text.str().find("${") != std::string::npos || text.str().find("env{") != std::string::npos;
    return hasMacro ? TracedText::unknown(value.origin()) : text;
  }

  std::map<std::string, TracedText> cacheOf(Settings &settings) const {
    if (const auto given = settings.environment.find("CUDAARCHS"); given != settings.environment.end())
      settings.cache.try_emplace("CMAKE_CUDA_ARCHITECTURES", given->second);
    std::map<std::string, TracedText> cache;
    for (const auto &[name, value] : settings.cache)
      if (!value.empty())
        cache[name] = withoutMacros(value, settings.environment);
    return cache;
  }

  /// Adds what the settings do not have yet. False if the preset is not for Linux, or cannot be followed.
  bool inherit(const std::string &name, Settings &settings) const {
    const auto found = presets_.find(name);
    if (found == presets_.end() || !settings.visited.insert(name).second)
      return true;
    const TracedData &preset = found->second;
    if (settings.visited.size() > kMostFollowed) {
      gaps_.push_back(
          {preset.span,
           fmt::format("only {} presets are inherited from, so a preset that reaches this one is not checked",
                       kMostFollowed)});
      return false;
    }
    for (const TracedData &variable : itemsOf(preset, "cacheVariables", Kind::Object))
      settings.cache.try_emplace(variable.key, valueOf(variable));
    if (const TracedData *toolchain = preset.member("toolchainFile", Kind::String))
      settings.cache.try_emplace("CMAKE_TOOLCHAIN_FILE", valueOf(*toolchain));
    for (const TracedData &variable : itemsOf(preset, "environment", Kind::Object))
      settings.environment.try_emplace(variable.key, valueOf(variable));
    const TracedData *single = preset.member("inherits", Kind::String);
    return !isForAnotherSystem(preset) &&
           llvm::all_of(single ? std::span(single, 1) : itemsOf(preset, "inherits", Kind::Array),
                        [&](const TracedData &parent) { return inherit(parent.text.str(), settings); });
  }

  const Files &files_;
  Path folder_;
  std::vector<Gap> &gaps_;
  std::set<Path> read_;
  std::map<std::string, TracedData> presets_;
};

} // namespace

Presets readPresets(const Files &files, Path folder, std::vector<Gap> &gaps) {
  PresetReader reader(files, folder, gaps);
  reader.read(folder / "CMakePresets.json");
  reader.read(folder / "CMakeUserPresets.json");
  return reader.usable();
}

} // namespace culift::cmake
