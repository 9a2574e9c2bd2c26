#include "build/cmake/presets.h"

#include "build/traced_json.h"

#include <llvm/ADT/STLExtras.h>

namespace culift::cmake {

namespace {

using Kind = TracedJson::Kind;

/// Of included files, and of the presets that one inherits from.
constexpr size_t kMostFollowed = 64;

TracedText stringOf(const TracedJson &object, std::string_view key) {
  const TracedJson *member = object.member(key, Kind::String);
  return member ? member->text : TracedText();
}

std::span<const TracedJson> itemsOf(const TracedJson &object, std::string_view key, Kind kind) {
  const TracedJson *member = object.member(key, kind);
  return member ? std::span(member->items) : std::span<const TracedJson>();
}

bool isForAnotherSystem(const TracedJson &preset) {
  const TracedJson *condition = preset.member("condition", Kind::Object);
  if (!condition || stringOf(*condition, "lhs").str() != "${hostSystemName}")
    return false;
  return (stringOf(*condition, "rhs").str() == "Linux") != (stringOf(*condition, "type").str() == "equals");
}

class PresetReader {
public:
  PresetReader(const Files &files, Path folder, std::vector<Gap> &gaps) : files_(files), folder_(folder), gaps_(gaps) {}

  void read(Path file) {
    if (!files_.isFile(file) || read_.size() == kMostFollowed || !read_.insert(file).second)
      return;
    const ParsedJson json = parseTracedJson(files_.text(file), file);
    if (json.error)
      gaps_.push_back({*json.error, "this is not valid JSON, so the presets from here on are not checked"});
    for (const TracedJson &included : itemsOf(json.value, "include", Kind::Array))
      read(file.parent() / included.text.str());
    for (const TracedJson &preset : itemsOf(json.value, "configurePresets", Kind::Array))
      presets_[stringOf(preset, "name").str()] = preset;
  }

  std::vector<Configuration> configurations() const {
    const auto choosesOtherVendor = [](const auto &entry) {
      return namesOtherVendor(entry.first) && entry.second.str() != "OFF";
    };
    std::vector<Configuration> all;
    for (const auto &[name, preset] : presets_) {
      Configuration configuration{.preset = name};
      std::set<std::string> visited;
      const TracedJson *hidden = preset.member("hidden", Kind::Other);
      if (!name.empty() && !(hidden && files_.text(hidden->span) == "true") && inherit(name, configuration, visited) &&
          llvm::none_of(configuration.cache, choosesOtherVendor))
        all.push_back(std::move(configuration));
    }
    return all;
  }

private:
  TracedText valueOf(const TracedJson &given) const {
    for (const TracedJson &member : given.items)
      if (member.key == "value")
        return valueOf(member);
    if (given.kind != Kind::String)
      return TracedText(files_.text(given.span) == "true" ? "ON" : "OFF", given.span);
    const TracedText text = replaceAll(given.text, "${sourceDir}", TracedText(folder_.str()));
    const bool hasMacro = text.str().find("${") != std::string::npos || text.str().find("env{") != std::string::npos;
    return hasMacro ? TracedText::unknown(given.span) : text;
  }

  /// Adds what the configuration does not have yet. False if the preset is not for Linux.
  bool inherit(const std::string &name, Configuration &configuration, std::set<std::string> &visited) const {
    const auto found = presets_.find(name);
    if (found == presets_.end() || visited.size() == kMostFollowed || !visited.insert(name).second)
      return true;
    const TracedJson &preset = found->second;
    for (const TracedJson &variable : itemsOf(preset, "cacheVariables", Kind::Object))
      configuration.cache.try_emplace(variable.key, valueOf(variable));
    if (const TracedJson *toolchain = preset.member("toolchainFile", Kind::String))
      configuration.cache.try_emplace("CMAKE_TOOLCHAIN_FILE", valueOf(*toolchain));
    for (const TracedJson &variable : itemsOf(preset, "environment", Kind::Object))
      if (variable.key == "CUDAARCHS")
        configuration.cache.try_emplace("CMAKE_CUDA_ARCHITECTURES", valueOf(variable));
    const TracedJson *single = preset.member("inherits", Kind::String);
    return !isForAnotherSystem(preset) &&
           llvm::all_of(single ? std::span(single, 1) : itemsOf(preset, "inherits", Kind::Array),
                        [&](const TracedJson &parent) { return inherit(parent.text.str(), configuration, visited); });
  }

  const Files &files_;
  Path folder_;
  std::vector<Gap> &gaps_;
  std::set<Path> read_;
  std::map<std::string, TracedJson> presets_;
};

} // namespace

std::vector<Configuration> readPresets(const Files &files, Path folder, std::vector<Gap> &gaps) {
  PresetReader reader(files, folder, gaps);
  reader.read(folder / "CMakePresets.json");
  reader.read(folder / "CMakeUserPresets.json");
  return reader.configurations();
}

} // namespace culift::cmake
