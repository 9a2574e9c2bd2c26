#include "build/cmake/presets.h"

#include "build/words.h"

#include <llvm/Support/JSON.h>

namespace culift::cmake {

namespace {

constexpr size_t kMostFiles = 32;
constexpr size_t kDeepestJson = 100;

struct Preset {
  Path file;
  llvm::json::Object fields;
  size_t offset = 0; ///< Of its name in the file.
};

/// LLVM's parser recurses without a limit.
bool isTooDeep(std::string_view text) {
  size_t depth = 0;
  return llvm::any_of(text, [&](char c) {
    depth += (c == '[' || c == '{') - (depth > 0 && (c == ']' || c == '}'));
    return depth > kDeepestJson;
  });
}

/// Where the text of the value stands, in the first `"key": "value"` at or after `from`.
size_t offsetOfValue(std::string_view text, std::string_view key, std::string_view value, size_t from) {
  const std::string quotedKey = "\"" + std::string(key) + "\"";
  for (size_t at = text.find(quotedKey, from); at != std::string_view::npos; at = text.find(quotedKey, at + 1)) {
    const llvm::StringRef rest = llvm::StringRef(text).substr(at + quotedKey.size()).ltrim(" \t\r\n:");
    const llvm::StringRef written = rest.starts_with('{') ? rest.split("\"value\"").second.ltrim(" \t\r\n:") : rest;
    if (written.starts_with("\"" + std::string(value) + "\""))
      return written.data() + 1 - text.data();
  }
  return std::string_view::npos;
}

class PresetReader {
public:
  PresetReader(const Files &files, Path folder, std::vector<Gap> &gaps) : files_(files), folder_(folder), gaps_(gaps) {}

  void read(Path file) {
    if (!files_.isFile(file) || read_.size() == kMostFiles || !read_.insert(file).second)
      return;
    llvm::StringRef text = files_.text(file);
    text.consume_front("\xEF\xBB\xBF");
    llvm::Expected<llvm::json::Value> json = llvm::json::parse(isTooDeep(text) ? "" : text);
    if (!json)
      return gaps_.push_back(
          {Span::whole(file), "these presets are not valid JSON: " + llvm::toString(json.takeError())});
    const llvm::json::Object *top = json->getAsObject();
    for (const llvm::json::Value &included : itemsOf(top, "include"))
      read(file.parent() / included.getAsString().value_or("."));
    for (const llvm::json::Value &entry : itemsOf(top, "configurePresets")) {
      const llvm::json::Object *fields = entry.getAsObject();
      if (const auto name = fields ? fields->getString("name") : std::nullopt)
        presets_[name->str()] = {file, *fields, offsetOfValue(files_.text(file), "name", *name, 0)};
    }
  }

  std::vector<Configuration> configurations() const {
    std::vector<Configuration> all;
    for (const auto &[name, preset] : presets_) {
      Configuration configuration{.preset = name};
      std::set<std::string> visited;
      if (!preset.fields.getBoolean("hidden").value_or(false) && inherit(name, configuration, visited) &&
          llvm::none_of(configuration.cache, [](const auto &entry) {
            return namesOtherPlatform(entry.first) && entry.second.str() != "OFF";
          }))
        all.push_back(std::move(configuration));
    }
    return all;
  }

private:
  static std::vector<llvm::json::Value> itemsOf(const llvm::json::Object *object, llvm::StringRef key) {
    const llvm::json::Value *value = object ? object->get(key) : nullptr;
    if (!value)
      return {};
    const llvm::json::Array *array = value->getAsArray();
    return array ? std::vector(array->begin(), array->end()) : std::vector<llvm::json::Value>(1, *value);
  }

  static bool isForAnotherSystem(const llvm::json::Object &fields) {
    const llvm::json::Object *condition = fields.getObject("condition");
    if (!condition || condition->getString("lhs") != "${hostSystemName}")
      return false;
    return (condition->getString("rhs") == "Linux") != (condition->getString("type") == "equals");
  }

  TracedText valueOf(const Preset &preset, llvm::StringRef name, const llvm::json::Value &given) const {
    const llvm::json::Object *typed = given.getAsObject();
    const llvm::json::Value &value = typed && typed->get("value") ? *typed->get("value") : given;
    if (const std::optional<bool> truth = value.getAsBoolean())
      return TracedText(*truth ? "ON" : "OFF");
    const std::string_view text = value.getAsString().value_or("");
    const size_t offset = offsetOfValue(files_.text(preset.file), name, text, preset.offset);
    const TracedText traced = offset == std::string_view::npos ? TracedText(text, Span::whole(preset.file))
                                                               : TracedText::written(text, preset.file, offset);
    const TracedText expanded = replaceAll(traced, "${sourceDir}", TracedText(folder_.str()));
    const bool hasMacro =
        expanded.str().find("${") != std::string::npos || expanded.str().find("env{") != std::string::npos;
    return hasMacro ? TracedText::unknown(traced.origin()) : expanded;
  }

  /// Adds what the configuration does not have yet. False if the preset is not for Linux.
  bool inherit(const std::string &name, Configuration &configuration, std::set<std::string> &visited) const {
    const auto found = presets_.find(name);
    if (found == presets_.end() || visited.size() == kDeepestJson || !visited.insert(name).second)
      return true;
    const Preset &preset = found->second;
    if (const llvm::json::Object *variables = preset.fields.getObject("cacheVariables"))
      for (const auto &[variable, value] : *variables)
        configuration.cache.try_emplace(variable.str(), valueOf(preset, variable, value));
    if (const llvm::json::Value *toolchain = preset.fields.get("toolchainFile"))
      configuration.cache.try_emplace("CMAKE_TOOLCHAIN_FILE", valueOf(preset, "toolchainFile", *toolchain));
    if (const llvm::json::Object *environment = preset.fields.getObject("environment"))
      if (const llvm::json::Value *architectures = environment->get("CUDAARCHS"))
        configuration.cache.try_emplace("CMAKE_CUDA_ARCHITECTURES", valueOf(preset, "CUDAARCHS", *architectures));
    return !isForAnotherSystem(preset.fields) &&
           llvm::all_of(itemsOf(&preset.fields, "inherits"), [&](const llvm::json::Value &parent) {
             return inherit(parent.getAsString().value_or("").str(), configuration, visited);
           });
  }

  const Files &files_;
  Path folder_;
  std::vector<Gap> &gaps_;
  std::set<Path> read_;
  std::map<std::string, Preset> presets_;
};

} // namespace

std::vector<Configuration> readPresets(const Files &files, Path folder, std::vector<Gap> &gaps) {
  PresetReader reader(files, folder, gaps);
  reader.read(folder / "CMakePresets.json");
  reader.read(folder / "CMakeUserPresets.json");
  return reader.configurations();
}

} // namespace culift::cmake
