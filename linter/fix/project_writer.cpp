// A rename changes one file in one step, but a fix may span many. So the old and new text of every file go into a
// journal first; then all files are staged, then renamed, and the journal goes last. Whoever finds a journal can
// tell from each file's text how far the write got.

#include "fix/project_writer.h"

#include "fix/editable.h"
#include "fix/journal.h"
#include "fix/staged_file.h"
#include "model/error.h"
#include "model/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace culift {
namespace {

namespace fs = llvm::sys::fs;

// It holds the text of files that others may not be allowed to read.
constexpr unsigned kJournalMode = 0600;

Path journalOf(Path root) { return root / ".culift-journal"; }

enum class State { Old, New, Other };

State stateOf(const FileChange &change) {
  if (!fs::exists(change.file.str()))
    return change.before ? State::Other : State::Old;
  const Files disk;
  std::optional<std::string> text;
  if (const auto decoded = llvm::expectedToOptional(disk.read(change.file)))
    text = disk.saved(change.file, *decoded);
  if (text == change.after)
    return State::New;
  return text && text == change.before ? State::Old : State::Other;
}

llvm::Error checkUnchanged(std::span<const FileChange> changes) {
  for (const FileChange &change : changes)
    if (stateOf(change) != State::Old)
      return failure("{} changed after it was read", change.file.shown());
  return llvm::Error::success();
}

llvm::Error replace(Path file, const std::optional<std::string> &text) {
  if (!text)
    return llvm::errorCodeToError(fs::remove(file.str()));
  if (llvm::Error error = stage(file, *text))
    return error;
  return commitStaged(file);
}

llvm::Error undo(std::span<const FileChange> changes) {
  for (const FileChange &change : changes)
    if (stateOf(change) == State::New)
      if (llvm::Error error = replace(change.file, change.before))
        return error;
  return llvm::Error::success();
}

llvm::Error finish(std::span<const FileChange> changes) {
  for (const FileChange &change : changes)
    if (stateOf(change) == State::Old)
      if (llvm::Error error = replace(change.file, change.after))
        return error;
  return llvm::Error::success();
}

bool hasHardLinks(Path file) {
  fs::file_status status;
  return !fs::status(file.str(), status) && status.getLinkCount() > 1;
}

} // namespace

// The folder itself is locked, which leaves no file behind. Where it cannot be, as on some network file systems,
// checkUnchanged() still keeps one run from overwriting the other.
ProjectWriter::ProjectWriter(Path root, Listener notify)
    : root_(root), notify_(std::move(notify)), lock_(open(root.str().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    notify_("waiting for another run that is fixing this project");
    flock(lock_, LOCK_EX);
  }
}

ProjectWriter::~ProjectWriter() { close(lock_); }

llvm::Expected<std::vector<FileChange>> ProjectWriter::readJournal() const {
  const Path journal = journalOf(root_);
  if (!fs::is_regular_file(journal.str()))
    return failure("it is not a regular file");
  const auto buffer = llvm::MemoryBuffer::getFile(journal.str());
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  llvm::Expected<std::vector<FileChange>> changes = decodeJournal(root_, (*buffer)->getBuffer());
  if (!changes)
    return changes;
  for (FileChange &change : *changes)
    if (llvm::Error error = resolveInProject(root_, change.file).moveInto(change.file))
      return error;
  return changes;
}

void ProjectWriter::closeJournal(std::span<const FileChange> changes) const {
  for (const FileChange &change : changes)
    discardStaged(change.file);
  discardStaged(journalOf(root_));
  unlink(journalOf(root_).str().c_str());
}

llvm::Error ProjectWriter::recover() const {
  discardStaged(journalOf(root_));
  if (!fs::exists(journalOf(root_).str()))
    return llvm::Error::success();
  llvm::Expected<std::vector<FileChange>> changes = readJournal();
  if (!changes)
    return failure("cannot finish the interrupted fix in {}: {}; look over the project, then delete that file",
                   journalOf(root_).shown(), llvm::toString(changes.takeError()));

  // A file that was edited after its turn came has the fix in it. One that still has a staged text does not.
  const auto isEdited = [](const FileChange &change) { return stateOf(change) == State::Other; };
  const auto isWaiting = [](const FileChange &change) { return fs::exists(stagingPlaceOf(change.file).str()); };
  const auto missed =
      llvm::find_if(*changes, [&](const FileChange &change) { return isEdited(change) && isWaiting(change); });
  const bool hasBegun =
      llvm::any_of(*changes, [](const FileChange &change) { return stateOf(change) == State::New; }) ||
      (llvm::any_of(*changes, isEdited) && isWaiting(changes->back()));
  // This run may have been asked for less than that one, so it starts from the old text wherever that can be had.
  if (hasBegun) {
    const bool canUndo = missed != changes->end() || llvm::none_of(*changes, isEdited);
    if (llvm::Error error = canUndo ? undo(*changes) : finish(*changes))
      return error;
    notify_(!canUndo ? "finished an interrupted fix, since a file that holds a part of it was edited meanwhile"
            : missed == changes->end()
                ? "undid an interrupted fix, and starts again"
                : fmt::format("undid an interrupted fix, since {} was edited meanwhile", missed->file.shown()));
  }
  closeJournal(*changes);
  return llvm::Error::success();
}

llvm::Error ProjectWriter::prepare(std::span<const FileChange> changes) const {
  if (llvm::Error error = checkUnchanged(changes))
    return error;
  if (llvm::Error error = stage(journalOf(root_), encodeJournal(root_, changes), kJournalMode))
    return error;
  if (llvm::Error error = commitStaged(journalOf(root_)))
    return error;
  for (const FileChange &change : changes)
    if (llvm::Error error = stage(change.file, change.after))
      return error;
  return checkUnchanged(changes);
}

llvm::Error ProjectWriter::commit(std::span<const FileChange> changes) const {
  for (const FileChange &change : changes) {
    if (hasHardLinks(change.file))
      notify_(fmt::format("{} has other hard links, which keep the old text", change.file.shown()));
    if (llvm::Error error = commitStaged(change.file))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error ProjectWriter::write(std::span<const FileChange> changes) const {
  if (changes.empty())
    return llvm::Error::success();
  const auto nothingWritten = [](llvm::Error error) {
    return failure("{}; no file was changed", llvm::toString(std::move(error)));
  };
  for (const FileChange &change : changes)
    if (llvm::Error error = checkWritable(change.file))
      return nothingWritten(std::move(error));
  if (llvm::Error error = prepare(changes)) {
    closeJournal(changes);
    return nothingWritten(std::move(error));
  }

  llvm::Error error = commit(changes);
  if (error)
    if (llvm::Error undoError = undo(changes))
      return failure("{}; some files are written, and the next 'culift fix' finishes the job",
                     llvm::toString(llvm::joinErrors(std::move(error), std::move(undoError))));
  closeJournal(changes);
  return error ? nothingWritten(std::move(error)) : llvm::Error::success();
}

llvm::Error checkNoWritePending(Path root) {
  if (fs::exists(journalOf(root).str()))
    return failure("a fix of this project was interrupted, or is being written now; run 'culift fix' to finish it");
  return llvm::Error::success();
}

} // namespace culift
