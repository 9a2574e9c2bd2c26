#include "build/build_file.h"

#include "model/error.h"

#include <llvm/Support/ConvertUTF.h>

namespace culift {

llvm::Expected<std::string_view> readBuildFile(const Files &files, Path file) {
  constexpr size_t kLargest = size_t{2} << 20;
  llvm::Expected<std::string_view> text = files.read(file);
  if (text && text->size() > kLargest)
    return failure("this build file is larger than the limit of {} MiB, so it is not checked", kLargest >> 20);
  if (text && llvm::hasUTF16ByteOrderMark({text->data(), text->size()}))
    return failure("this build file is UTF-16, so it is not checked; save it as UTF-8");
  return text;
}

} // namespace culift
