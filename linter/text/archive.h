#pragma once

// The bytes of what is cached. Paths in the project are kept relative to its root, so that a cache survives a move.

#include "model/condition.h"
#include "model/span.h"
#include "model/version.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/LEB128.h>

#include <array>
#include <map>
#include <unordered_map>

namespace culift {

template <typename List>
concept ItemList = requires(List list) { list.emplace_back(); };

// A structured binding must name every member, so a new one cannot be forgotten here.
#define CULIFT_FIELDS(Struct, ...)                                                                                     \
  template <typename Archive, typename Value>                                                                          \
    requires std::is_same_v<std::remove_const_t<Value>, Struct>                                                        \
  void visitFields(Archive &archive, Value &whole) {                                                                   \
    auto &[__VA_ARGS__] = whole;                                                                                       \
    [&](auto &...each) { (archive.transfer(each), ...); }(__VA_ARGS__);                                                \
  }

CULIFT_FIELDS(Version, major, minor)
CULIFT_FIELDS(Span, file, offset, length)
CULIFT_FIELDS(Setting, kind, name, value)
CULIFT_FIELDS(Condition, settings, speculative)

class ArchiveWriter {
public:
  explicit ArchiveWriter(Path root) : root_(root) {}

  std::string bytes;

  template <typename Key, typename Item>
  void transfer(const std::map<Key, Item> &items) {
    transfer(items.size());
    for (const auto &[key, item] : items) {
      transfer(key);
      transfer(item);
    }
  }

  template <typename Value>
  void transfer(const Value &value) {
    if constexpr (std::is_scalar_v<Value>) {
      std::array<uint8_t, 16> buffer{};
      bytes.append(buffer.begin(), buffer.begin() + llvm::encodeULEB128(static_cast<uint64_t>(value), buffer.data()));
    } else {
      visitFields(*this, value);
    }
  }
  void transfer(const std::string &text) {
    transfer(text.size());
    bytes += text;
  }
  /// A path is spelled out once, and numbered from then on.
  void transfer(const Path &path) {
    const auto [entry, added] = paths_.try_emplace(path, paths_.size());
    transfer(entry->second);
    if (added)
      transfer(!root_.empty() && !path.empty() && path.isWithin(root_) ? path.relativeTo(root_) : path.str());
  }
  template <ItemList List>
  void transfer(const List &items) {
    transfer(items.size());
    for (const auto &item : items)
      transfer(item);
  }
  template <typename Item>
  void transfer(const std::optional<Item> &item) {
    transfer(item.has_value());
    if (item)
      transfer(*item);
  }

private:
  Path root_;
  std::unordered_map<Path, size_t> paths_;
};

class ArchiveReader {
public:
  ArchiveReader(std::string_view bytes, Path root) : rest_(bytes), root_(root.empty() ? Path("/") : root) {}

  template <typename Key, typename Item>
  void transfer(std::map<Key, Item> &items) {
    for (size_t left = count(); left > 0; --left) {
      Key key;
      transfer(key);
      transfer(items[key]);
    }
  }

  bool readAll() const { return !failed_ && rest_.empty(); }

  template <typename Value>
  void transfer(Value &value) {
    if constexpr (std::is_scalar_v<Value>)
      value = static_cast<Value>(number());
    else
      visitFields(*this, value);
  }
  void transfer(std::string &text) {
    text = rest_.take_front(count());
    rest_ = rest_.drop_front(text.size());
  }
  void transfer(Path &path) {
    const uint64_t index = number();
    if (index == paths_.size()) {
      std::string text;
      transfer(text);
      paths_.push_back(text.empty() ? Path() : root_ / text);
    }
    failed_ |= index >= paths_.size();
    path = failed_ ? Path() : paths_[index];
  }
  template <ItemList List>
  void transfer(List &items) {
    items.resize(count());
    for (auto &item : items)
      transfer(item);
  }
  template <typename Item>
  void transfer(std::optional<Item> &item) {
    if (number() != 0)
      transfer(item.emplace());
  }

private:
  uint64_t number() {
    unsigned length = 0;
    const char *error = nullptr;
    const uint64_t value = llvm::decodeULEB128(rest_.bytes_begin(), &length, rest_.bytes_end(), &error);
    rest_ = rest_.substr(length);
    failed_ |= error != nullptr;
    return failed_ ? 0 : value;
  }
  /// Every item takes a byte at least, which bounds what damaged bytes can make us allocate.
  size_t count() {
    const uint64_t value = number();
    failed_ |= value > rest_.size();
    return failed_ ? 0 : value;
  }

  llvm::StringRef rest_;
  Path root_;
  std::vector<Path> paths_;
  bool failed_ = false;
};

template <typename Value>
std::string bytesOf(const Value &value, Path root) {
  ArchiveWriter writer(root);
  writer.transfer(value);
  return std::move(writer.bytes);
}

template <typename Value>
std::optional<Value> fromBytes(std::string_view bytes, Path root) {
  ArchiveReader reader(bytes, root);
  Value value;
  reader.transfer(value);
  return reader.readAll() ? std::optional(std::move(value)) : std::nullopt;
}

} // namespace culift
