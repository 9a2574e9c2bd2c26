#include "machine/write_fence.h"

#include "model/files.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

// Landlock lists what is allowed, so everything beside the way to each fenced path is listed. Its numbers are spelled
// out, since the oldest systems that culift is built on have no header for it.

namespace culift {
namespace {

constexpr long kCreateRules = 444, kAddRule = 445, kRestrictSelf = 446;
constexpr uint64_t kWriteFile = 1 << 1, kChangeFolder = 0x1ff0, kMoveBetweenFolders = 1 << 13, kTruncate = 1 << 14;
/// Before this version, no file could be moved to another folder, which builds do.
constexpr long kOldestUsable = 2;

long version() { return syscall(kCreateRules, nullptr, 0, 1); }
uint64_t rightsOfFile() { return kWriteFile | (version() > kOldestUsable ? kTruncate : 0); }

} // namespace

bool WriteFence::isAvailable() { return version() >= kOldestUsable; }

WriteFence::WriteFence(const std::set<Path> &fenced) {
  const uint64_t handled = rightsOfFile() | kChangeFolder | kMoveBetweenFolders;
  rules_ = isAvailable() ? static_cast<int>(syscall(kCreateRules, &handled, sizeof handled, 0)) : -1;
  if (rules_ >= 0)
    allowAround(Path("/"), fenced);
}

WriteFence::~WriteFence() {
  if (rules_ >= 0)
    close(rules_);
}

void WriteFence::allowAround(Path folder, const std::set<Path> &fenced) const {
  for (const Path entry : Files().list(folder)) {
    if (fenced.contains(entry))
      continue;
    if (llvm::any_of(fenced, [&](Path path) { return path.isWithin(entry); })) {
      allowAround(entry, fenced);
      continue;
    }
    struct [[gnu::packed]] {
      uint64_t rights;
      int descriptor;
    } rule{rightsOfFile(), open(entry.str().c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC)};
    if (struct stat status = {}; fstat(rule.descriptor, &status) == 0 && !S_ISLNK(status.st_mode)) {
      rule.rights |= S_ISDIR(status.st_mode) ? kChangeFolder | kMoveBetweenFolders : 0;
      syscall(kAddRule, rules_, 1, &rule, 0);
    }
    close(rule.descriptor);
  }
}

void WriteFence::enter() const {
  if (rules_ >= 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
    syscall(kRestrictSelf, rules_, 0);
}

} // namespace culift
