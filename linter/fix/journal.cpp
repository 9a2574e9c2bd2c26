// After the line "culift-journal 1" come three fields for each file: its path from the root, its old text and its
// new text. A field is its length in bytes, a newline, the bytes and a newline; a new file's old text is "none".
// JSON would not do, since names and texts need not be UTF-8.

#include "fix/journal.h"

#include "model/error.h"

namespace culift {
namespace {

constexpr std::string_view kMagic = "culift-journal ";
constexpr int kVersion = 1;
constexpr std::string_view kNone = "none\n";

std::string field(std::string_view bytes) { return fmt::format("{}\n{}\n", bytes.size(), bytes); }

std::optional<std::string> takeField(llvm::StringRef &rest) {
  size_t length = 0;
  if (rest.consumeInteger(10, length) || !rest.consume_front("\n") || length >= rest.size() || rest[length] != '\n')
    return std::nullopt;
  std::string bytes = rest.take_front(length).str();
  rest = rest.drop_front(length + 1);
  return bytes;
}

} // namespace

std::string encodeJournal(Path root, std::span<const FileChange> changes) {
  std::string journal = fmt::format("{}{}\n", kMagic, kVersion);
  for (const auto &[file, before, after] : changes)
    journal += field(file.relativeTo(root)) + (before ? field(*before) : std::string(kNone)) + field(after);
  return journal;
}

llvm::Expected<std::vector<FileChange>> decodeJournal(Path root, std::string_view journal) {
  llvm::StringRef rest = journal;
  int version = 0;
  if (!rest.consume_front(kMagic) || rest.consumeInteger(10, version) || !rest.consume_front("\n"))
    return failure("it is not a journal");
  if (version != kVersion)
    return failure("it has version {}, and this culift reads version {}", version, kVersion);

  std::vector<FileChange> changes;
  while (!rest.empty()) {
    const std::optional<std::string> name = takeField(rest);
    const bool isNew = rest.consume_front(kNone);
    const std::optional<std::string> before = isNew ? std::nullopt : takeField(rest);
    const std::optional<std::string> after = takeField(rest);
    if (!name || (!isNew && !before) || !after)
      return failure("it is damaged");
    changes.push_back({root / *name, before, *after});
  }
  return changes;
}

} // namespace culift
