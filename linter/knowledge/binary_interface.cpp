#include "knowledge/binary_interface.h"

#include "knowledge/releases.h"
#include "knowledge/table.h"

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
  for (const Row &row : readTable("code_versions"))
    if (const std::optional<Version> code = row.version(column))
      releases.emplace(*code, *row.version("release"));
  return releases;
}

std::optional<Version> find(const ReleaseByCodeVersion &releases, Version code) {
  const auto found = releases.find(code);
  return found == releases.end() ? std::nullopt : std::optional(found->second);
}

} // namespace

std::optional<Lifetime> lifetimeOfRuntimeSymbol(std::string_view symbol) {
  return couldBeRuntimeSymbol(symbol) ? findLifetime("runtime_exports", symbol) : std::nullopt;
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
  for (const Row &row : findRows("abi_changes", function))
    changes.push_back({*row.version("changed_in"), row["harms"] == "both",
                       row["severity"] == "note" ? Severity::Note : Severity::Error, row["change"]});
  return changes;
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
  if (!releases.empty())
    return "nvcc " + llvm::join(llvm::map_range(releases, [](Version each) { return each.str(); }), " and ");
  const std::vector<Release> &known = culift::releases();
  const auto next = std::ranges::upper_bound(known, after.value_or(Version{}), {}, &Release::version);
  if (!after || next == known.end())
    return latest ? fmt::format("CUDA {} or older", latest->str()) : "";
  return latest ? fmt::format("CUDA {} to {}", next->version.str(), latest->str())
                : fmt::format("CUDA {} or newer", next->version.str());
}

Age ageOf(const ObjectFacts &object) {
  Age age{.releases = object.releases()};
  const auto narrow = [&](const std::optional<Lifetime> &lifetime) {
    if (!lifetime)
      return;
    age.after = std::max(age.after, lifetime->absentIn);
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
