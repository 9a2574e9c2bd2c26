#include "project/git_index.h"

#include <algorithm>

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Regex.h>

// The layout is that of gitformat-index(5), versions 2 to 4.

namespace culift {
namespace {

constexpr size_t kStatBytes = 40;
constexpr uint16_t kExtendedFlag = 0x4000;
constexpr uint32_t kVersionWithSharedPrefixes = 4;

size_t hashBytes(const Files &files, Path top) {
  const Path common = sharedGitFolder(files, top);
  const llvm::Regex sha256("objectformat *= *sha256", llvm::Regex::IgnoreCase);
  return sha256.match(files.text(common / "config")) ? 32 : 20;
}

uint64_t readOffsetNumber(const llvm::DataExtractor &data, llvm::DataExtractor::Cursor &at) {
  uint8_t byte = data.getU8(at);
  uint64_t value = byte & 0x7F;
  while (byte & 0x80) {
    byte = data.getU8(at);
    value = ((value + 1) << 7) | (byte & 0x7F);
  }
  return value;
}

} // namespace

Path gitFolder(const Files &files, Path top) {
  llvm::StringRef link = files.text(top / ".git");
  return link.consume_front("gitdir:") ? top / link.trim() : top / ".git";
}

Path sharedGitFolder(const Files &files, Path top) {
  const Path git = gitFolder(files, top);
  return git / llvm::StringRef(files.text(git / "commondir")).trim();
}

std::map<Path, std::string> submodulesOf(const Files &files, Path top) {
  std::map<Path, std::string> modules;
  for (const llvm::StringRef section : llvm::split(files.text(top / ".gitmodules"), "[submodule")) {
    llvm::StringMap<llvm::StringRef> keys;
    for (const llvm::StringRef line : llvm::split(section, '\n'))
      keys[line.split('=').first.trim()] = line.split('=').second.trim(" \t\r\"");
    if (!keys["path"].empty())
      modules[top / keys["path"]] = keys["url"];
  }
  return modules;
}

std::vector<Path> trackedFiles(Path top) {
  const Files files;
  const Path git = gitFolder(files, top);
  const llvm::StringRef index = files.text(git / "index");
  if (!index.starts_with("DIRC"))
    return {};
  const size_t fixedBytes = kStatBytes + hashBytes(files, top);
  const llvm::DataExtractor data(index, /*IsLittleEndian=*/false, /*AddressSize=*/0);
  llvm::DataExtractor::Cursor at(4);
  const bool sharesPrefixes = data.getU32(at) == kVersionWithSharedPrefixes;

  std::vector<Path> tracked;
  std::string name;
  for (uint32_t left = data.getU32(at); left > 0 && at; --left) {
    const uint64_t start = at.tell();
    data.skip(at, fixedBytes);
    if (data.getU16(at) & kExtendedFlag)
      data.skip(at, 2);
    const uint64_t dropped = sharesPrefixes ? readOffsetNumber(data, at) : name.size();
    name.resize(name.size() - std::min<uint64_t>(dropped, name.size()));
    name += data.getCStrRef(at);
    if (at)
      tracked.push_back(top / name);
    if (!sharesPrefixes)
      at.seek(start + llvm::alignTo(at.tell() - start, 8));
  }
  llvm::consumeError(at.takeError());
  std::ranges::sort(tracked);
  return tracked;
}

} // namespace culift
