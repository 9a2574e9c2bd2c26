#include "project/config.h"

#include "model/error.h"
#include "model/files.h"
#include "text/characters.h"
#include "text/suggestion.h"

#include <array>
#include <set>

#include <fmt/ranges.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace culift {
namespace {

namespace yaml = llvm::yaml;

constexpr std::string_view kVersionKey = "version", kVersion = "1";
constexpr std::string_view kPerPathKey = "per-path-ignores";

struct Key {
  std::string_view name;
  std::vector<Written> Config::*values;
  bool takesList;
};

constexpr auto kKeys = std::to_array<Key>({{"to", &Config::to, false},
                                           {"from", &Config::from, false},
                                           {"fail-on", &Config::failOn, false},
                                           {"compile", &Config::compile, false},
                                           {"build-dir", &Config::buildDirectory, false},
                                           {"baseline", &Config::baseline, false},
                                           {"gpus", &Config::gpus, true},
                                           {"select", &Config::select, true},
                                           {"ignore", &Config::ignore, true},
                                           {"exclude", &Config::exclude, true},
                                           {"include-dirs", &Config::includeDirectories, true},
                                           {"defines", &Config::defines, true}});

std::string unknownKey(std::string_view name) {
  std::vector<std::string_view> known{kVersionKey, kPerPathKey};
  for (const Key &key : kKeys)
    known.push_back(key.name);
  const std::string suggestion = didYouMean(name, known);
  return fmt::format("unknown key '{}'{}", name,
                     suggestion.empty() ? fmt::format("; the keys are {}", fmt::join(known, ", ")) : suggestion);
}

/// LLVM parses as the nodes are visited, so complaints of its own and ours arrive in the order of the text. The
/// first one is kept.
class ConfigParser {
public:
  explicit ConfigParser(Path file) : file_(file) {
    sources_.setDiagHandler(
        [](const llvm::SMDiagnostic &diagnostic, void *self) {
          static_cast<ConfigParser *>(self)->complain(diagnostic.getLineNo(),
                                                      "not valid YAML: " + diagnostic.getMessage().lower());
        },
        this);
  }

  llvm::Expected<Config> parse(std::string_view text) {
    yaml::Stream stream(text, sources_);
    for (yaml::Document &document : stream) {
      forEachEntry(document.getRoot(), "expected lines such as 'to: 13.0'",
                   [&](const Written &key, yaml::Node *value) { readSetting(key, value); });
      if (!complaint_.empty())
        break;
    }
    if (!complaint_.empty())
      return failure("{}", complaint_);
    return std::move(config_);
  }

private:
  void complain(unsigned line, std::string_view message) {
    if (complaint_.empty())
      complaint_ = fmt::format("{}:{}: {}", file_.shown(), line, message);
  }

  unsigned lineOf(const yaml::Node *node) const {
    const auto *alias = llvm::dyn_cast<yaml::AliasNode>(node);
    const llvm::SMLoc start =
        alias ? llvm::SMLoc::getFromPointer(alias->getName().begin()) : node->getSourceRange().Start;
    return sources_.FindBufferContainingLoc(start) ? sources_.FindLineNumber(start) : line_;
  }

  static bool isAbsent(const yaml::Node *node) {
    if (const auto *plain = llvm::dyn_cast_or_null<yaml::ScalarNode>(node))
      return plain->getRawValue() == "null" || plain->getRawValue() == "~";
    return !node || llvm::isa<yaml::NullNode>(node);
  }

  std::optional<Written> scalar(yaml::Node *node, std::string_view key) {
    if (const auto *plain = llvm::dyn_cast_or_null<yaml::ScalarNode>(node)) {
      llvm::SmallString<64> storage;
      line_ = lineOf(node);
      return Written{plain->getValue(storage).str(), fmt::format("{}:{}: {}", file_.shown(), line_, key),
                     file_.parent()};
    }
    if (llvm::isa_and_present<yaml::AliasNode>(node))
      complain(lineOf(node), "a pattern that starts with '*' needs quotes");
    else if (llvm::isa_and_present<yaml::NullNode>(node) && key == "exclude")
      complain(line_, "an entry of 'exclude' is empty; a pattern that starts with '!' needs quotes");
    else
      complain(line_, key.empty() ? "expected a key" : fmt::format("expected a single value in '{}'", key));
    return std::nullopt;
  }

  std::vector<Written> values(yaml::Node *node, std::string_view key, bool takesList) {
    std::vector<Written> all;
    const auto add = [&](yaml::Node *item) {
      if (std::optional<Written> value = scalar(item, key))
        all.push_back(std::move(*value));
    };
    if (auto *list = llvm::dyn_cast_or_null<yaml::SequenceNode>(node); list && takesList)
      for (yaml::Node &item : *list)
        add(&item);
    else if (!isAbsent(node))
      add(node);
    return all;
  }

  void forEachEntry(yaml::Node *node, std::string_view expectation,
                    llvm::function_ref<void(const Written &, yaml::Node *)> visit) {
    auto *mapping = llvm::dyn_cast_or_null<yaml::MappingNode>(node);
    if (!mapping) {
      if (!isAbsent(node))
        complain(lineOf(node), expectation);
      return;
    }
    std::set<std::string> seen;
    for (yaml::KeyValueNode &entry : *mapping) {
      const std::optional<Written> key = scalar(entry.getKey(), "");
      if (key && !seen.insert(key->text).second)
        complain(line_, fmt::format("'{}' is given twice", key->text));
      if (!complaint_.empty())
        return;
      visit(*key, entry.getValue());
      if (!complaint_.empty())
        return;
    }
  }

  void readSetting(const Written &key, yaml::Node *value) {
    if (key.text == kVersionKey) {
      if (const std::optional<Written> version = scalar(value, key.text); version && version->text != kVersion)
        complain(line_, fmt::format("this culift reads config version {}, not {}", kVersion, version->text));
    } else if (key.text == kPerPathKey) {
      forEachEntry(value, "per-path-ignores takes lines such as 'legacy/: [removed-api]'",
                   [&](const Written &pattern, yaml::Node *rules) {
                     config_.perPathIgnores.push_back({pattern, values(rules, kPerPathKey, true)});
                   });
    } else if (const auto known = std::ranges::find(kKeys, key.text, &Key::name); known != kKeys.end()) {
      config_.*known->values = values(value, key.text, known->takesList);
    } else {
      complain(line_, unknownKey(key.text));
    }
  }

  Path file_;
  llvm::SourceMgr sources_;
  Config config_;
  unsigned line_ = 1; ///< Of the last scalar.
  std::string complaint_;
};

} // namespace

llvm::Expected<Config> readConfig(Path file) {
  const Files files;
  llvm::Expected<std::string_view> text = files.read(file);
  if (!text)
    return failure("cannot read '{}': {}", file.shown(), llvm::toString(text.takeError()));
  if (text->find('\0') != std::string_view::npos)
    return failure("'{}' is UTF-16 or binary; save it as UTF-8", file.shown());
  // The parser stops at a byte that is not UTF-8, even in a comment.
  return ConfigParser(file).parse(validUtf8(*text));
}

} // namespace culift
