#pragma once

#include "model/span.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/encoding.h"
#include <llvm/Support/Error.h>
#include <memory>
#include <set>
#include <unordered_set>

namespace culift {

/// The one way to read text from a project. A file is read once, so that spans stay true for the whole run, and
/// pending fixes are laid over the disk. Not for several threads at once.
class Files {
public:
  static constexpr uint64_t kLargestText = uint64_t{64} << 20;

  Files() = default;
  /// What is derived points into the texts, so it could not be copied with them.
  Files(Files &&) = default;
  Files &operator=(Files &&) = default;

  /// Decoded. The view is followed by a zero byte, and lives until the file is overlaid.
  llvm::Expected<std::string_view> read(Path file) const;
  /// Empty if the file cannot be read.
  std::string_view text(Path file) const;
  std::string_view text(Span span) const;

  bool isFile(Path path) const;
  bool isFolder(Path path) const;
  /// The entries of a folder, sorted.
  std::vector<Path> list(Path folder) const;
  /// Nanoseconds since the epoch. An overlaid file is newer than any other.
  std::optional<int64_t> modified(Path file) const;

  /// What `make` works out from a file's text. It is kept until the file is overlaid.
  template <typename Result>
  const Result &derived(Path file, Result (*make)(const Files &, Path)) const {
    if (questions_)
      questions_->texts.insert(file);
    auto &slot = derived_[file][reinterpret_cast<const void *>(make)];
    if (!slot)
      slot = std::make_shared<const Result>(make(*this, file));
    return *static_cast<const Result *>(slot.get());
  }

  void overlay(Path file, std::string text);
  const std::map<Path, std::string> &overlaid() const { return overlay_; }
  /// What the disk held when the file was first read, whatever is laid over it.
  llvm::Expected<std::string_view> original(Path file) const;

  Encoding encodingOf(Path file) const;
  /// The bytes of the file if it held `text`.
  std::string saved(Path file, std::string_view text) const;
  /// Where the span lies among the file's bytes.
  Span savedSpan(Span span) const;

  /// Stands in for the files that the build writes while configuring, in place of those given before.
  void assumeGenerated(std::map<Path, std::string> texts) const;
  bool isGenerated(Path file) const { return generated_.contains(file); }

  /// What was asked of the disk: a result that rests on no more holds for as long as the answers do.
  struct Questions {
    std::unordered_set<Path> texts, kinds, listings;
  };
  /// Null ends the recording.
  void recordInto(Questions *questions) const { questions_ = questions; }

private:
  enum class Kind { File, Folder, Other };
  Kind kindOf(Path path) const;

  std::map<Path, std::string> overlay_;
  mutable std::unordered_map<Path, std::string> read_;
  mutable std::unordered_map<Path, Kind> kinds_;
  mutable std::unordered_map<Path, Encoding> encodings_;
  mutable std::map<Path, std::string> generated_;
  mutable std::unordered_set<Path> generatedFolders_;
  mutable Questions *questions_ = nullptr;
  mutable std::unordered_map<Path, std::map<const void *, std::shared_ptr<const void>>> derived_;
};

} // namespace culift
