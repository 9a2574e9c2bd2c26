#include "builds/switches.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "text/matches.h"

namespace culift {

namespace {

std::optional<std::string_view> oppositeOf(std::string_view value) {
  constexpr std::array<std::array<std::string_view, 2>, 11> kPairs = {{{"1", "0"},
                                                                       {"y", "n"},
                                                                       {"Y", "N"},
                                                                       {"yes", "no"},
                                                                       {"Yes", "No"},
                                                                       {"YES", "NO"},
                                                                       {"on", "off"},
                                                                       {"ON", "OFF"},
                                                                       {"true", "false"},
                                                                       {"True", "False"},
                                                                       {"TRUE", "FALSE"}}};
  for (const auto &[on, off] : kPairs)
    if (value == on || value == off)
      return value == on ? off : on;
  return std::nullopt;
}

} // namespace

TracedText anyOtherValue() { return TracedText::unknown(); }

bool isDecidable(const TracedText &text) {
  return text.isKnown() || llvm::none_of(text.pieces(), [&](const TracedText::Piece &piece) {
           return piece.origin &&
                  llvm::StringRef(text.str()).substr(piece.start, piece.length).contains(TracedText::kUnknown);
         });
}

bool mayBeEqual(const TracedText &one, const TracedText &other) {
  const auto agree = [](const auto &left, const auto &right) {
    const auto [a, b] =
        std::ranges::mismatch(left, right, [](char x, char y) { return x == y && x != TracedText::kUnknown; });
    return (a == left.end() && b == right.end()) || (a != left.end() && *a == TracedText::kUnknown) ||
           (b != right.end() && *b == TracedText::kUnknown);
  };
  return agree(one.str(), other.str()) && agree(llvm::reverse(one.str()), llvm::reverse(other.str()));
}

bool namesOtherPlatform(std::string_view word) {
  return matches("(^|[^a-z])(darwin|mac|macos|macosx|osx|apple|ios|win|windows|mingw|cygwin|msys|msvc|"
                 "qnx|android|freebsd|openbsd|netbsd|sunos|solaris|aix|arm|armv[0-9]+l?|aarch|sbsa|"
                 "ppc|powerpc|i[3-6]86)([^a-z]|$)",
                 llvm::StringRef(word).lower());
}

bool describesMachine(std::string_view name) {
  return matches("(cuda|nvcc|ctk|toolkit)_?(toolkit_?)?(ver|major|minor|release|[0-9])|"
                 "^(host_?name|os|ostype|os_size|x86_64|uname.*|msystem|comspec|systemroot|windir|makelevel|makeflags|"
                 "make_version|make_restarts)$",
                 llvm::StringRef(name).lower()) ||
         namesOtherPlatform(name);
}

std::vector<Switch> switchesOf(const std::string &name, const TracedText &current, const Words &literals,
                               const std::function<std::optional<bool>(const TracedText &)> &test) {
  std::vector<Switch> switches;
  const std::optional<bool> otherwise = test(anyOtherValue());
  if (!otherwise || current.str().starts_with('-'))
    return switches;
  // The value is not a copy of the literal: a fix must not rewrite the conditional.
  for (const TracedText &literal : literals)
    if (literal.str() != current.str() && !literal.str().starts_with('-') && !namesOtherPlatform(literal.str()) &&
        test(literal) == !*otherwise)
      switches.push_back({name, TracedText(literal.str(), literal.origin())});
  const std::optional<std::string_view> opposite = oppositeOf(current.str());
  if (test(current) == otherwise) {
    if (opposite && test(TracedText()) == !*otherwise)
      switches.push_back({name, TracedText()});
  } else if (opposite && test(TracedText(*opposite)) == otherwise) {
    switches.push_back({name, TracedText(*opposite)});
  } else if (!namesOtherPlatform(current.str()) && !llvm::StringRef(current.str()).contains_insensitive("linux")) {
    switches.push_back({name, anyOtherValue()});
  }
  return switches;
}

bool namesOtherVendor(std::string_view name) {
  static const llvm::StringSet<> vendors = {"hip",  "hipcc",     "hipblas", "rocm", "rocblas",     "amd",  "amdgpu",
                                            "sycl", "intelsycl", "dpcpp",   "musa", "musatoolkit", "metal"};
  const std::string lower = llvm::StringRef(name).lower();
  return llvm::any_of(llvm::split(lower, '_'), [](llvm::StringRef part) { return vendors.contains(part); });
}

bool mentionsGpu(std::string_view text) {
  return llvm::any_of(
      std::initializer_list<llvm::StringRef>{"cuda", "gpu", "nvcc", "arch", "sm_", "compute_", "gencode"},
      [&](llvm::StringRef word) { return llvm::StringRef(text).contains_insensitive(word); });
}

} // namespace culift
