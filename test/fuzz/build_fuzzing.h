#pragma once

#include "build/reading.h"

#include <cstdint>

namespace culift {

/// A project of one file, which exists only in memory.
struct FuzzedProject {
  FuzzedProject(std::string_view name, const uint8_t *data, size_t size)
      : file(settings.root / name), inventory{{file}} {
    files.overlay(file, std::string(data, data + size));
  }

  BuildContext context() const { return {settings, files, inventory}; }

  Settings settings{.root = Path("/culift-fuzzing/project"), .to = {13, 0}};
  Path file;
  Inventory inventory;
  Files files;
};

} // namespace culift
