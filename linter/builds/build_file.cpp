#include "builds/build_file.h"

#include "model/error.h"

namespace culift {

llvm::Expected<std::string_view> readBuildText(const Files &files, Path file) {
  llvm::Expected<std::string_view> read = files.read(file);
  if (!read)
    return failure("this build file is not checked: {}", llvm::toString(read.takeError()));
  const llvm::StringRef text = *read;

  // To XML, a line end is a blank like any other.
  if (text.rtrim().contains('\r') && !text.contains('\n') && !text.rtrim().ends_with(">"))
    return failure("the lines of this build file end in a carriage return alone, so it is not checked");
  return read;
}

llvm::Expected<std::string_view> readBuildFile(const Files &files, Path file) {
  constexpr size_t kLargest = size_t{2} << 20;
  llvm::Expected<std::string_view> text = readBuildText(files, file);
  if (text && text->size() > kLargest)
    return failure("this build file is larger than the limit of {} MiB, so it is not checked", kLargest >> 20);
  return text;
}

} // namespace culift
