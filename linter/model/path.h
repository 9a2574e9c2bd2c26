#pragma once

#include <compare>
#include <functional>
#include <string>
#include <string_view>

namespace culift {

/// An absolute path without "." or ".." parts. Interned: copying and testing for equality cost a pointer.
class Path {
public:
  Path() = default;
  /// A relative `text` is taken from the working directory.
  explicit Path(std::string_view text);

  const std::string &str() const;
  bool empty() const { return text_ == nullptr; }
  std::string_view name() const;
  std::string_view stem() const;
  std::string_view extension() const; ///< With its dot.
  Path parent() const;                ///< Empty for the root.

  /// `other` taken from this folder; an absolute `other` stays as it is.
  Path operator/(std::string_view other) const;
  bool isWithin(Path folder) const; ///< True for the folder itself too.
  std::string relativeTo(Path folder) const;
  /// As messages spell it: relative to the working directory.
  std::string shown() const;

  bool operator==(const Path &) const = default;
  std::strong_ordering operator<=>(const Path &other) const {
    return *this == other ? std::strong_ordering::equal : str() <=> other.str();
  }

private:
  friend struct std::hash<Path>;
  const std::string *text_ = nullptr;
};

} // namespace culift

template <>
struct std::hash<culift::Path> {
  size_t operator()(culift::Path path) const { return std::hash<const void *>()(path.text_); }
};
