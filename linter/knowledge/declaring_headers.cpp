#include "knowledge/declaring_headers.h"

#include "knowledge/table.h"

#include <algorithm>
#include <map>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

struct Measurement {
  std::vector<std::string_view> headers; ///< Sorted.
  std::map<std::string_view, Row> names;

  bool knows(std::string_view header) const { return std::ranges::binary_search(headers, header); }
};

const std::map<Version, Measurement> &measurements() {
  static const auto all = [] {
    std::map<Version, Measurement> byRelease;
    for (const Row &row : readTable("includes")) {
      Measurement &measurement = byRelease[*row.version("release")];
      if (row["header"] == "*")
        measurement.headers = row.list("through");
      for (const std::string_view name : row.list("names"))
        measurement.names.emplace(name, row);
    }
    return byRelease;
  }();
  return all;
}

/// The nearest measurements at or below and at or above `release` that satisfy `covers`; either may be null.
std::pair<const Measurement *, const Measurement *> around(Version release,
                                                           llvm::function_ref<bool(const Measurement &)> covers) {
  const Measurement *below = nullptr;
  const Measurement *above = nullptr;
  for (const auto &[version, measurement] : measurements()) {
    if (!covers(measurement))
      continue;
    if (version <= release)
      below = &measurement;
    if (version >= release && !above)
      above = &measurement;
  }
  return {below, above};
}

bool mayDeclare(const Measurement *measurement, std::string_view header, std::string_view name) {
  if (!measurement)
    return false;
  const auto row = measurement->names.find(name);
  return row != measurement->names.end() && llvm::is_contained(row->second.list("through"), header);
}

} // namespace

std::string_view declaringHeader(std::string_view name, Version release) {
  const auto [below, above] = around(release, [&](const Measurement &each) { return each.names.contains(name); });
  return below ? below->names.at(name)["header"] : "";
}

std::string_view headerToInclude(std::string_view name, Version release) {
  static const PatternTable standard("standard-names");
  const Row *row = standard.find(name);
  return row ? (*row)["header"] : declaringHeader(name, release);
}

bool isSurelyUndeclared(std::string_view name, const std::vector<std::string_view> &headers, Version release) {
  return !declaringHeader(name, release).empty() && std::ranges::all_of(headers, [&](std::string_view header) {
    const auto [below, above] = around(release, [&](const Measurement &each) { return each.knows(header); });
    return below && !mayDeclare(below, header, name) && !mayDeclare(above, header, name);
  });
}

bool isSurelyDeclared(std::string_view name, std::string_view header, Version release) {
  const auto [below, above] = around(release, [&](const Measurement &each) { return each.knows(header); });
  return mayDeclare(below, header, name) && (!above || mayDeclare(above, header, name));
}

} // namespace culift
