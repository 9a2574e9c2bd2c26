#include "builds/reading.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/STLExtras.h>

namespace culift {

void Reading::append(Reading more) {
  std::ranges::move(more.commands, std::back_inserter(commands));
  llvm::append_range(cmake, more.cmake);
  llvm::append_range(gaps, more.gaps);
  llvm::append_range(refusals, more.refusals);
  llvm::append_range(pins, more.pins);
  generated.files.merge(more.generated.files);
  generated.macros.merge(more.generated.macros);
  for (auto &[buildFile, files] : more.filesRead)
    filesRead[buildFile].merge(files);
}

std::string identityOf(const Command &command) {
  std::string identity;
  const auto addPlace = [&](Span span) {
    const std::array<size_t, 2> numbers = {std::hash<Path>()(span.file), span.offset};
    identity.append(reinterpret_cast<const char *>(numbers.data()), sizeof numbers);
  };
  addPlace({command.buildFile});
  addPlace({command.directory});
  addPlace(command.origin);
  for (const TracedText &word : command.words) {
    identity += word.str();
    identity += '\0';
    for (const TracedText::Piece &piece : word.pieces())
      addPlace(piece.origin);
  }
  return identity;
}

} // namespace culift
