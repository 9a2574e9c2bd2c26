#pragma once

#include "fix/file_change.h"

#include <functional>
#include <span>

#include <llvm/Support/Error.h>

namespace culift {

/// The only code that changes a project. While one exists, other runs that want to write there wait.
class ProjectWriter {
public:
  using Listener = std::function<void(const std::string &message)>;

  /// `notify` hears what the user should know although nothing failed.
  ProjectWriter(Path root, Listener notify);
  ~ProjectWriter();
  ProjectWriter(const ProjectWriter &) = delete;
  ProjectWriter &operator=(const ProjectWriter &) = delete;

  /// Undoes what a killed run left half done, and clears its leftovers. Call it before reading the project.
  llvm::Error recover() const;

  /// Writes all of the files, or none: none if one is read-only or no longer holds its `before`.
  llvm::Error write(std::span<const FileChange> changes) const;

private:
  llvm::Expected<std::vector<FileChange>> readJournal() const;
  llvm::Error prepare(std::span<const FileChange> changes) const;
  llvm::Error commit(std::span<const FileChange> changes) const;
  void closeJournal(std::span<const FileChange> changes) const;

  Path root_;
  Listener notify_;
  int lock_ = -1;
};

/// An error if a fix is half written, for commands that would otherwise build on that state.
llvm::Error checkNoWritePending(Path root);

} // namespace culift
