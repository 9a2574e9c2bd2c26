#include "validate/relocation.h"

#include <gtest/gtest.h>

namespace culift {
namespace {

std::string moved(std::string_view text) { return relocate(text, Path("/app"), Path("/copy")); }

TEST(Relocation, MovesAbsolutePaths) {
  EXPECT_EQ(moved("TOP=/app\ncc -I/app/include \"/app/a.c\" -Wl,-rpath,/app:/app"),
            "TOP=/copy\ncc -I/copy/include \"/copy/a.c\" -Wl,-rpath,/copy:/copy");
}

TEST(Relocation, LeavesPathsThatOnlyLookAlike) {
  const std::string text = "./app build/app $(BIN)/app ${BIN}/app \"$bin\"/app /apple /app.old /usr/app";
  EXPECT_EQ(moved(text), text);
}

} // namespace
} // namespace culift
