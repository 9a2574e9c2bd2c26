#include "knowledge/embedded.h"

#include <algorithm>

#include <llvm/ADT/Twine.h>
#include <llvm/Support/ErrorHandling.h>

namespace culift {

std::string_view embeddedFile(std::string_view path) {
  const auto found = std::ranges::find(embeddedFiles(), path, &EmbeddedFile::path);
  if (found == embeddedFiles().end())
    llvm::reportFatalInternalError(llvm::Twine("no embedded file ") + path);
  return found->text;
}

} // namespace culift
