#include "binary/binary_file.h"
#include "binary/bytes.h"

#include <gtest/gtest.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/raw_ostream.h>

namespace culift {
namespace {

TEST(Bytes, ASliceNeverReachesPastItsParent) {
  const Bytes middle = Bytes(std::string("abcdef")).slice(1, 3);
  EXPECT_EQ(llvm::cantFail(middle.slice(1, UINT64_MAX).read()), "cd");
  EXPECT_EQ(middle.slice(UINT64_MAX, 2).size(), 0U);
  EXPECT_FALSE(middle.holds(2, UINT64_MAX));
  std::string four(4, ' ');
  EXPECT_EQ(llvm::toString(middle.copy(0, four)), "it is cut short");
}

TEST(Bytes, AFileThatShrinksIsAnErrorAndNoSignal) {
  int descriptor = -1;
  llvm::SmallString<128> name;
  ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("culift", "o", descriptor, name));
  const llvm::FileRemover remover(name);
  const llvm::raw_fd_ostream closer(descriptor, /*shouldClose=*/true);
  ASSERT_FALSE(llvm::sys::fs::resize_file(descriptor, 65536));
  const Bytes bytes = llvm::cantFail(Bytes::open(Path(name.str())));
  ASSERT_FALSE(llvm::sys::fs::resize_file(descriptor, 10));
  EXPECT_EQ(llvm::toString(bytes.read().takeError()), "it shrank while it was being read");
}

TEST(Bytes, AFileThatHasVanishedIsNotInspected) {
  EXPECT_EQ(readBinaryFile(Path("/nonexistent/gone.o")).problem, "not inspected: No such file or directory");
}

} // namespace
} // namespace culift
