#include "knowledge/toolkit_headers.h"

#include "knowledge/api.h"
#include "knowledge/releases.h"
#include "knowledge/table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/GlobPattern.h>

namespace culift {
namespace {

HeaderInfo lookUpHeader(std::string_view name) {
  static const PatternTable known("header-origins");
  // Some projects spell out where a header is installed.
  if (const size_t folder = name.rfind("/include/"); name.starts_with('/') && folder != std::string_view::npos)
    name.remove_prefix(folder + std::size("/include"));
  if (const Row *found = known.find(name)) {
    const Row &row = *found;
    const std::string_view origin = row["origin"];
    std::vector<std::string_view> macros = row.list("macros");
    for (const Row &guard : findRows("include-guards", name))
      macros.push_back(guard["macro"]);
    return {origin == "toolkit"  ? HeaderOrigin::Toolkit
            : origin == "system" ? HeaderOrigin::System
                                 : HeaderOrigin::OtherVendor,
            std::move(macros)};
  }
  // Only the C++ library names its headers without a folder or an extension.
  return {name.find_first_of("./") == std::string_view::npos ? HeaderOrigin::System : HeaderOrigin::Unknown};
}

Version componentVersion(std::string_view component, Version release) {
  if (component == "cccl") {
    const int encoded = findRelease(release)->ccclVersion;
    return {encoded / 100000, encoded / 100 % 1000};
  }
  Version version = release;
  for (const Row &row : findRows("library-versions", component))
    if (row.version("release") <= release)
      version = *row.version("version");
  return version;
}

} // namespace

const HeaderInfo &describeHeader(std::string_view name) {
  thread_local llvm::StringMap<HeaderInfo> described;
  const auto [entry, added] = described.try_emplace(name);
  if (added)
    entry->second = lookUpHeader(name);
  return entry->second;
}

int toolkitMacroValue(std::string_view macro, Version release) {
  const std::vector<Row> rows = findRows("macro-values", macro);
  if (rows.empty())
    return 1;
  const Version version = componentVersion(rows[0]["component"], release);
  const bool isRescaled = !rows[0]["from_major"].empty() && version.major >= rows[0].number("from_major");
  return version.major * rows[0].number(isRescaled ? "later_per_major" : "per_major") +
         version.minor * rows[0].number("per_minor");
}

bool isToolkitVersionMacro(std::string_view macro) {
  return llvm::any_of(findRows("macro-values", macro), [](const Row &row) { return row["component"] == "cuda"; });
}

bool isNamedLikeToolkitHeader(Path file) {
  return file.name().starts_with("cuda_") && describeHeader(file.name()).origin == HeaderOrigin::Toolkit;
}

bool toolkitHasHeader(std::string_view name, Version release) {
  const std::optional<Api> api = findApi(name);
  return describeHeader(name).origin == HeaderOrigin::Toolkit && !(api && api->isRemovedIn(release));
}

bool toolkitDefinesFlag(std::string_view macro, Version release) {
  return llvm::any_of(findRows("flag-macros", macro),
                      [&](const Row &row) { return row.version("since").value_or(release) <= release; });
}

std::optional<Version> cudaOnlySince(std::string_view header, Version release) {
  for (const Row &row : findRows("cuda-only-headers", header))
    if (const std::vector<std::string_view> failing = row.list("releases"); llvm::is_contained(failing, release.str()))
      return Version::parse(failing.front());
  return std::nullopt;
}

namespace {

const Row *deadMacroRow(std::string_view macro) {
  static const PatternTable dead("dead-macros");
  static llvm::StringMap<const Row *> answers;
  const auto [answer, isNew] = answers.try_emplace(macro);
  return isNew ? answer->second = dead.find(macro) : answer->second;
}

} // namespace

bool isDeadMacro(std::string_view macro) { return deadMacroRow(macro) != nullptr; }

bool isNeverDefined(std::string_view macro) {
  const Row *row = deadMacroRow(macro);
  return row && (*row)["defined"] == "never";
}

} // namespace culift
