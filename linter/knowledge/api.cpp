#include "knowledge/api.h"

#include "knowledge/releases.h"
#include "text/placeholders.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/GlobPattern.h>

namespace culift {
namespace {

constexpr auto kKinds = std::to_array<std::string_view>({"function", "type", "constant", "field", "macro", "header"});
constexpr auto kFixes =
    std::to_array<std::string_view>({"", "rename", "call", "define", "case", "idle", "wrapper", "attribute", "member",
                                     "base", "identity", "context", "retype", "header", "sketch", "support"});

/// `spellings` is in the order of the enumerators.
template <typename Enum, size_t Count>
Enum enumeratorFor(std::string_view cell, const std::array<std::string_view, Count> &spellings) {
  const auto found = std::ranges::find(spellings, cell);
  if (found == spellings.end())
    llvm::reportFatalInternalError(llvm::Twine("unknown table value ") + cell);
  return static_cast<Enum>(found - spellings.begin());
}

Api apiFrom(const Row &row) {
  return {row["name"],
          row["library"],
          enumeratorFor<Api::Kind>(row["kind"], kKinds),
          row.version("deprecated"),
          row["mark"] == "warns",
          row.version("last_seen"),
          row.version("removed"),
          row.version("unexported"),
          row["alias"],
          row.version("last_missing")};
}

const Row *successorRow(std::string_view name) {
  static const auto patterns = [] {
    constexpr size_t kMostAlternatives = 64;
    std::vector<std::pair<llvm::GlobPattern, Row>> all;
    for (const Row &row : readTable("successors"))
      all.emplace_back(llvm::cantFail(llvm::GlobPattern::create(row["names"], kMostAlternatives)), row);
    return all;
  }();
  const auto found = std::ranges::find_if(patterns, [&](const auto &each) { return each.first.match(name); });
  return found == patterns.end() ? nullptr : &found->second;
}

std::string adviceToUse(const Successor &successor) {
  if (successor.fix == Successor::Fix::Header)
    return fmt::format("include <{}> instead", successor.replacement);
  llvm::StringRef name = successor.replacement;
  name.consume_front("::");
  if (name.empty())
    return "it has no direct successor, so do without it or keep a version of your own";
  return fmt::format("use '{}'", name.substr(0, name.find_first_of("<(")).str());
}

} // namespace

std::string_view Api::kindName() const { return kKinds.at(static_cast<size_t>(kind)); }

bool Api::isRemovalExact() const {
  return lastSeen &&
         std::ranges::none_of(releases(), [&](const Release &each) { return mayBeRemovedIn(each.version); });
}

std::optional<Api> findApi(std::string_view name) {
  const std::vector<Row> rows = findRows("api", name);
  return rows.empty() ? std::nullopt : std::optional(apiFrom(rows.front()));
}

std::vector<Api> allApis() {
  std::vector<Api> all;
  for (const Row &row : readTable("api"))
    all.push_back(apiFrom(row));
  return all;
}

Successor successorOf(const Api &api) {
  Successor successor;
  if (const Row *row = successorRow(api.name)) {
    const Placeholders parts = {{"name", std::string(api.name)},
                                {"word", std::string(api.name.substr(api.name.rfind(':') + 1))},
                                {"stem", std::string(api.name.substr(0, api.name.rfind("_v")))},
                                {"alias", std::string(api.alias)}};
    successor = {(*row)["rule"],
                 enumeratorFor<Successor::Fix>((*row)["fix"], kFixes),
                 fillPlaceholders((*row)["replacement"], parts),
                 row->version("since"),
                 row->list("headers"),
                 (*row)["assumption"],
                 fillPlaceholders((*row)["advice"], parts)};
  }
  if (successor.advice.empty())
    successor.advice = adviceToUse(successor);
  return successor;
}

std::string_view libraryTitle(std::string_view library) {
  const std::vector<Row> rows = findRows("api-libraries", library);
  return rows.empty() ? library : rows.front()["title"];
}

} // namespace culift
