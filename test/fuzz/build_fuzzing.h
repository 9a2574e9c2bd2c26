#pragma once

#include "builds/reading.h"

#include <cstdint>
#include <cstdlib>

namespace culift {

/// A project of one file, which exists only in memory.
struct FuzzedProject {
  FuzzedProject(std::string_view name, const uint8_t *data, size_t size, const std::string &opening = "")
      : file(settings.root / name), inventory{{file}} {
    files.overlay(file, opening + std::string(data, data + size));
  }

  BuildContext context() const { return {settings, files, inventory, kNothingRead}; }

  /// A fix edits the bytes that a word is traced to, so they must be the word's own.
  void requireTrueOrigins(const Reading &reading) const {
    for (const Command &command : reading.commands)
      for (const TracedText &word : command.words)
        for (const TracedText::Piece &piece : word.pieces())
          if (piece.verbatim && files.text(piece.origin) != word.str().substr(piece.start, piece.length))
            std::abort();
  }

  Settings settings{.root = Path("/culift-fuzzing/project"), .to = {13, 0}};
  Path file;
  Inventory inventory;
  Files files;
};

} // namespace culift
