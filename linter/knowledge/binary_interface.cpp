#include "knowledge/binary_interface.h"

#include "knowledge/api.h"
#include "knowledge/releases.h"
#include "knowledge/table.h"
#include "text/name_list.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

std::optional<Lifetime> findLifetime(std::string_view table, std::string_view name) {
  const std::vector<Row> rows = findRows(table, name);
  if (rows.empty())
    return std::nullopt;
  return Lifetime{rows[0].version("absent_in"), rows[0].version("last_seen"), rows[0].version("gone_in")};
}

/// Saves a search for the bulk of a program's symbols.
bool couldBeRuntimeSymbol(std::string_view symbol) {
  return symbol.starts_with("cuda") || symbol.starts_with("__cuda");
}

using ReleaseByCodeVersion = std::map<Version, Version>;

ReleaseByCodeVersion readCodeVersions(std::string_view column) {
  ReleaseByCodeVersion releases;
  for (const Row &row : readTable("code-versions"))
    if (const std::optional<Version> code = row.version(column))
      releases.emplace(*code, *row.version("release"));
  return releases;
}

std::optional<Version> find(const ReleaseByCodeVersion &releases, Version code) {
  const auto found = releases.find(code);
  return found == releases.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Version> releaseAfter(Version version) {
  const auto next = std::ranges::upper_bound(releases(), version, {}, &Release::version);
  return next == releases().end() ? std::nullopt : std::optional(next->version);
}

} // namespace

bool isToolkitSymbol(std::string_view symbol) {
  constexpr std::array kPrefixes = {"cuda",   "__cuda", "__fatbinwrap", "cublas", "cusparse", "cusolver", "cufft",
                                    "curand", "cudnn",  "npp",          "nvrtc",  "nvjpeg",   "nvtx",     "nccl"};
  const bool isOfDriver = symbol.starts_with("cu") && symbol.size() > 2 && llvm::isUpper(symbol[2]);
  return isOfDriver || std::ranges::any_of(kPrefixes, [&](const char *prefix) { return symbol.starts_with(prefix); });
}

std::optional<Lifetime> lifetimeOfRuntimeSymbol(std::string_view symbol) {
  return couldBeRuntimeSymbol(symbol) ? findLifetime("runtime-exports", symbol) : std::nullopt;
}

std::optional<Lifetime> lifetimeOfSymbol(std::string_view symbol) {
  if (couldBeRuntimeSymbol(symbol))
    return lifetimeOfRuntimeSymbol(symbol);
  if (!isToolkitSymbol(symbol))
    return std::nullopt;
  const std::optional<Api> api = findApi(symbol);
  if (!api || !api->unexported)
    return std::nullopt;
  return Lifetime{.lastSeen = api->removed == api->unexported ? api->lastSeen : std::nullopt,
                  .goneIn = api->unexported};
}

std::optional<Lifetime> lifetimeOfSoname(std::string_view soname) {
  if (const std::optional<Lifetime> lifetime = findLifetime("sonames", soname))
    return lifetime;
  const size_t suffix = soname.find(".so.");
  if (!soname.starts_with("libnpp") || suffix == std::string_view::npos)
    return std::nullopt;
  return findLifetime("sonames", fmt::format("libnppc{}", soname.substr(suffix)));
}

std::vector<AbiChange> abiChangesOf(std::string_view symbol) {
  if (!couldBeRuntimeSymbol(symbol))
    return {};
  llvm::StringRef function = symbol;
  function.consume_back("_ptsz");
  std::vector<AbiChange> changes;
  for (const Row &row : findRows("abi-changes", function))
    changes.push_back({*row.version("changed_in"), row["harms"] == "both",
                       row["severity"] == "note" ? Severity::Note : Severity::Error, row["change"]});
  return changes;
}

std::optional<LinkRefusal> refusalOfOlderCode(const DeviceImage &image, Version builtBy, Version linker) {
  for (const Row &row : readTable("link-refusals"))
    if (const Version since = *row.version("since");
        image.name().starts_with(row["image"]) && builtBy < since && since <= linker)
      return LinkRefusal{since, row["message"]};
  return std::nullopt;
}

bool isDeviceWait(std::string_view symbol) {
  return symbol == "cudaDeviceSynchronize" || symbol == "__cudaDeviceSynchronizeDeprecationAvoidance";
}

bool breaksToolkit(const ToolkitPart &part, Version nvcc) {
  if (part.name == "ptxas" || part.name == "nvlink" || part.name == "fatbinary")
    return part.release < nvcc;
  if (part.name == "cicc" || part.name == "cudafe++")
    return part.release != nvcc;
  return part.release > nvcc || part.release.major != nvcc.major;
}

std::string listOfParts(const std::vector<ToolkitPart> &parts) {
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const ToolkitPart &part : parts)
    names.push_back(fmt::format("{} of {}", part.name, part.release.str()));
  return listOfNames(names, "");
}

std::optional<Version> releaseThatWritesPtx(Version isa) {
  static const ReleaseByCodeVersion byPtx = readCodeVersions("ptx");
  return find(byPtx, isa);
}

std::optional<Version> releaseThatWrites(const DeviceImage &image) {
  static const ReleaseByCodeVersion byLto = readCodeVersions("lto");
  if (image.kind == DeviceImage::Kind::Machine)
    return std::nullopt;
  return image.kind == DeviceImage::Kind::Ptx ? releaseThatWritesPtx(image.codeVersion)
                                              : find(byLto, image.codeVersion);
}

std::string Age::str() const {
  if (!releases.empty()) {
    const auto names = llvm::map_range(releases, [](Version each) { return each.str(); });
    return "nvcc " + listOfNames({names.begin(), names.end()}, "");
  }
  if (!oldest)
    return latest ? fmt::format("CUDA {} or older", latest->str()) : "";
  return latest ? fmt::format("CUDA {} to {}", oldest->str(), latest->str())
                : fmt::format("CUDA {} or newer", oldest->str());
}

Age ageOf(const ObjectFacts &object) {
  Age age{.releases = object.releases()};
  const auto narrow = [&](const std::optional<Lifetime> &lifetime) {
    if (!lifetime)
      return;
    if (lifetime->absentIn)
      age.oldest = std::max(age.oldest, releaseAfter(*lifetime->absentIn));
    if (lifetime->lastSeen && (!age.latest || *lifetime->lastSeen < *age.latest))
      age.latest = lifetime->lastSeen;
  };
  for (const std::string &symbol : object.undefined)
    narrow(lifetimeOfRuntimeSymbol(symbol));
  for (const std::string &soname : object.neededLibraries)
    if (soname.starts_with("libcudart."))
      narrow(lifetimeOfSoname(soname));
  return age;
}

} // namespace culift
