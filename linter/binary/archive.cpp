// llvm::object::Archive needs the whole file mapped, which Bytes exists to avoid, so the headers are walked here.
#include "binary/archive.h"

#include "model/error.h"

#include <array>

#include <llvm/ADT/StringRef.h>

namespace culift {
namespace {

constexpr size_t kMagicSize = 8;
constexpr size_t kHeaderSize = 60;
constexpr size_t kLongestName = 4096;

struct Header {
  std::string name;
  uint64_t size = 0;

  bool holdsLongNames() const { return name == "//"; }
  bool isIndex() const { return name == "/" || name == "/SYM64/"; }
};

llvm::Expected<Header> readMemberHeader(const Bytes &archive, uint64_t offset) {
  std::array<char, kHeaderSize> raw{};
  if (llvm::Error error = archive.copy(offset, raw))
    return error;
  const llvm::StringRef text(raw.data(), raw.size());
  Header header{text.take_front(16).rtrim(' ').str()};
  if (!text.ends_with("`\n") || text.substr(48, 10).rtrim(' ').getAsInteger(10, header.size))
    return failure("the member header at byte {} is not valid", offset);
  return header;
}

/// GNU keeps long names in a table of their own, BSD in front of the contents.
llvm::Expected<ArchiveMember> nameMember(llvm::StringRef field, const Bytes &contents, llvm::StringRef longNames) {
  uint64_t number = 0;
  if (field.consume_front("#1/")) {
    if (field.getAsInteger(10, number) || number > kLongestName)
      return failure("a member's name is not valid");
    llvm::Expected<std::string> name = contents.slice(0, number).read();
    if (!name)
      return name.takeError();
    return ArchiveMember{llvm::StringRef(*name).rtrim('\0').str(), contents.slice(number)};
  }
  if (field.consume_front("/")) {
    if (field.consumeInteger(10, number) || number >= longNames.size())
      return failure("a member's name is not valid");
    field = longNames.substr(number, kLongestName).take_until([](char c) { return c == '\n' || c == '\0'; });
  }
  field.consume_back("/");
  return ArchiveMember{field.str(), contents};
}

} // namespace

llvm::Error forEachMember(const Bytes &archive, llvm::function_ref<void(const ArchiveMember &)> visit) {
  llvm::Expected<std::string> magic = archive.slice(0, kMagicSize).read();
  if (!magic)
    return magic.takeError();
  const bool isThin = *magic == "!<thin>\n";
  std::string longNames;
  for (uint64_t offset = kMagicSize; offset < archive.size(); offset += offset % 2) {
    llvm::Expected<Header> header = readMemberHeader(archive, offset);
    if (!header)
      return header.takeError();
    offset += kHeaderSize;
    const bool isStored = !isThin || header->isIndex() || header->holdsLongNames();
    const Bytes contents = archive.slice(offset, isStored ? header->size : 0);
    if (isStored && contents.size() < header->size)
      return failure("it is cut short");
    offset += contents.size();
    if (header->holdsLongNames()) {
      if (llvm::Error error = contents.read().moveInto(longNames))
        return error;
    } else if (!header->isIndex()) {
      llvm::Expected<ArchiveMember> member = nameMember(header->name, contents, longNames);
      if (!member)
        return member.takeError();
      if (isThin)
        member->contents.reset();
      if (!member->name.starts_with("__.SYMDEF"))
        visit(*member);
    }
  }
  return llvm::Error::success();
}

} // namespace culift
