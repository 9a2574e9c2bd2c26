#include "builds/data/traced_data.h"
#include "model/error.h"

#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include "builds/words.h"
#include <map>

namespace culift {
namespace {

namespace yaml = llvm::yaml;
using Kind = TracedData::Kind;

class YamlReader {
public:
  YamlReader(std::string_view text, Path file) : text_(text), file_(file) {
    sources_.setDiagHandler(
        [](const llvm::SMDiagnostic &diagnostic, void *self) {
          static_cast<YamlReader *>(self)->complain(
              fmt::format("line {}: {}", diagnostic.getLineNo(), diagnostic.getMessage().lower()));
        },
        this);
  }

  llvm::Expected<TracedData> read() {
    TracedData all{Kind::Object};
    yaml::Stream stream(text_, sources_);
    for (yaml::Document &document : stream) {
      llvm::append_range(all.items, convert(document.getRoot()).items);
      if (!complaint_.empty())
        return failure("not valid YAML: {}", complaint_);
    }
    return all;
  }

private:
  static constexpr size_t kMostBytes = size_t{32} << 20, kDeepest = 100;

  void complain(std::string message) {
    if (complaint_.empty())
      complaint_ = std::move(message);
  }

  TracedData scalar(std::string_view value, const char *start) const {
    const size_t offset = start - text_.begin();
    const TracedText text = tracedFrom(value, text_, file_, offset);
    return {Kind::String, extentOf(text), "", text};
  }

  TracedData mapping(yaml::MappingNode &node) {
    TracedData object{Kind::Object};
    std::vector<TracedData> merged;
    for (yaml::KeyValueNode &entry : node) {
      const TracedData key = convert(entry.getKey());
      TracedData value = convert(entry.getValue());
      value.key = key.text.str();
      if (value.key != "<<")
        object.items.push_back(std::move(value));
      else
        for (const TracedData &base : value.kind == Kind::Array ? value.items : std::vector{value})
          llvm::append_range(merged, base.items);
    }
    for (TracedData &item : merged)
      if (object[item.key].key.empty())
        object.items.push_back(std::move(item));
    return object;
  }

  TracedData convertBare(yaml::Node &node) {
    llvm::SmallString<64> storage;
    if (const auto *plain = llvm::dyn_cast<yaml::ScalarNode>(&node))
      return scalar(plain->getValue(storage), plain->getRawValue().begin());
    if (const auto *block = llvm::dyn_cast<yaml::BlockScalarNode>(&node))
      return scalar(block->getValue(), block->getSourceRange().Start.getPointer());
    if (auto *object = llvm::dyn_cast<yaml::MappingNode>(&node))
      return mapping(*object);
    if (const auto *alias = llvm::dyn_cast<yaml::AliasNode>(&node)) {
      const auto &[value, bytes] = anchors_[alias->getName()];
      bytes_ += bytes;
      return value;
    }
    TracedData array;
    if (auto *sequence = llvm::dyn_cast<yaml::SequenceNode>(&node)) {
      array.kind = Kind::Array;
      for (yaml::Node &item : *sequence)
        array.items.push_back(convert(&item));
    }
    return array;
  }

  TracedData convert(yaml::Node *node) {
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    if (node && (bytes_ > kMostBytes || depth_ > kDeepest))
      node->setError("too large or too deeply nested", node->peekNext());
    if (!node || !complaint_.empty())
      return {};
    const size_t before = bytes_;
    TracedData value = convertBare(*node);
    bytes_ += sizeof value + value.text.size();
    if (!node->getAnchor().empty())
      anchors_[node->getAnchor()] = {value, bytes_ - before};
    return value;
  }

  std::string_view text_;
  Path file_;
  llvm::SourceMgr sources_;
  std::string complaint_;
  std::map<llvm::StringRef, std::pair<TracedData, size_t>> anchors_;
  size_t bytes_ = 0, depth_ = 0;
};

} // namespace

llvm::Expected<TracedData> parseTracedYaml(std::string_view text, Path file) { return YamlReader(text, file).read(); }

} // namespace culift
