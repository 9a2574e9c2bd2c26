#include "cli/values.h"

#include "cli/choices.h"
#include "knowledge/releases.h"
#include "model/error.h"
#include "model/product.h"
#include "text/suggestion.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

namespace culift {

void ValueReader::complain(const Written &value, std::string_view message) {
  if (complaint_.empty())
    complaint_ = fmt::format("{}: {}", value.origin, message);
}

llvm::Error ValueReader::takeError() const {
  return complaint_.empty() ? llvm::Error::success() : failure("{}", complaint_);
}

std::optional<Version> ValueReader::release(const Written &value) {
  const std::optional<Version> version = Version::parse(value.text);
  const Version newest = releases().back().version;
  if (!version) {
    complain(value, fmt::format("'{}' is not a CUDA version such as {}", value.text, newest.str()));
  } else if (*version > newest) {
    llvm::errs() << fmt::format("culift: note: CUDA {} is newer than culift {} knows, and is checked as {}\n",
                                version->str(), productVersion(), newest.str());
    return newest;
  } else if (*version > releases().front().version && !findRelease(*version)) {
    const auto next = std::ranges::lower_bound(releases(), *version, {}, &Release::version);
    complain(value, fmt::format("there is no CUDA {}; did you mean {} or {}?", version->str(),
                                std::prev(next)->version.str(), next->version.str()));
  } else {
    return version;
  }
  return std::nullopt;
}

Version ValueReader::target(const Written &value) {
  const Version version = release(value).value_or(releases().back().version);
  if (const Release *known = findRelease(version); !known || !known->isTarget)
    complain(value, fmt::format("CUDA {} is too old to be a target; the oldest is {}", version.str(),
                                releaseNames(/*targetsOnly=*/true).front()));
  return version;
}

int ValueReader::gpu(const Written &value) {
  // sm_86, as nvcc has it, or 8.6, as nvidia-smi does.
  llvm::StringRef name = value.text;
  std::ignore = name.consume_front("sm_") || name.consume_front("compute_");
  const llvm::StringRef suffix = name.drop_while([](char letter) { return llvm::isDigit(letter) || letter == '.'; });
  std::string digits(name.drop_back(suffix.size()));
  std::erase(digits, '.');
  int number = 0;
  if (!llvm::to_integer(digits, number, 10) || !findArchitecture(number, suffix))
    complain(value, fmt::format("'{}' is not a GPU architecture; expected one of {}", value.text,
                                fmt::join(gpuNames(), ", ")));
  return number;
}

std::string ValueReader::rule(const Written &value) {
  if (const std::vector<std::string_view> known = ruleNames(); !llvm::is_contained(known, value.text)) {
    const std::string suggestion = didYouMean(value.text, known);
    complain(value, fmt::format("there is no rule '{}'{}", value.text,
                                suggestion.empty() ? "; 'culift explain' lists them" : suggestion));
  }
  return value.text;
}

std::string ValueReader::oneOf(const Written &value, const std::vector<std::string_view> &known) {
  if (!llvm::is_contained(known, value.text))
    complain(value, fmt::format("'{}' is not one of {}", value.text, fmt::join(known, ", ")));
  return value.text;
}

std::string ValueReader::macro(const Written &value) {
  if (!llvm::Regex("^[A-Za-z_][A-Za-z0-9_]*(\\([^)]*\\))?(=[^\n]*)?$").match(value.text))
    complain(value, fmt::format("'{}' is not NAME or NAME=VALUE", value.text));
  return value.text;
}

unsigned ValueReader::jobs(const Written &value) {
  constexpr unsigned kMostJobs = 1024;
  unsigned count = 0;
  if (!llvm::to_integer(value.text, count, 10) || count == 0)
    complain(value, fmt::format("'{}' is not a positive number", value.text));
  return std::min(count, kMostJobs);
}

Path ValueReader::folder(const Written &value, bool mustExist) {
  const Path folder = value.folder / value.text;
  if (mustExist && !llvm::sys::fs::is_directory(folder.str()))
    complain(value, fmt::format("'{}' is not a folder", value.text));
  return folder;
}

} // namespace culift
