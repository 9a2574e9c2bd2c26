#pragma once

#include "model/path.h"

#include <set>

namespace culift {

/// Has the kernel keep child processes from writing under some paths, where it can (Landlock).
class WriteFence {
public:
  /// The paths must be free of links. New entries directly in the folders above them are refused too.
  explicit WriteFence(const std::set<Path> &fenced);
  ~WriteFence();
  WriteFence(const WriteFence &) = delete;
  WriteFence &operator=(const WriteFence &) = delete;

  static bool isAvailable();
  /// For a child, between fork and exec.
  void enter() const;

private:
  void allowAround(Path folder, const std::set<Path> &fenced) const;

  int rules_ = -1;
};

} // namespace culift
