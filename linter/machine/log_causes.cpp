#include "machine/log_causes.h"

#include "knowledge/api.h"
#include "knowledge/binary_interface.h"
#include "knowledge/releases.h"
#include "text/name_list.h"
#include "text/placeholders.h"

#include <algorithm>

#include "knowledge/declaring_headers.h"
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

using llvm::StringRef;

constexpr size_t kLongestLine = 16384;
constexpr size_t kMostNames = 1000;

std::string withoutColours(StringRef line) {
  std::string plain;
  while (!line.empty()) {
    const auto [before, after] = line.split("\x1b[");
    plain += before;
    line = after.drop_until(llvm::isAlpha).substr(1);
  }
  return plain;
}

/// Compilers quote by locale, and each linker has its own words for a missing symbol.
std::string inCommonSpelling(std::string line) {
  for (const std::string_view quote : {"`", "\u2018", "\u2019"})
    line = llvm::join(llvm::split(line, quote), "'");
  // A log copied from a web page.
  line = llvm::join(llvm::split(line, "\u00a0"), " ");
  const StringRef symbol = StringRef(line).split("undefined symbol: ").second;
  return symbol.empty() ? line : fmt::format("undefined reference to '{}'", symbol.split(", version").first.str());
}

/// A row of log-signs.tsv.
struct Sign {
  std::string_view cause;
  StringRef text;
  std::string_view question;
  std::vector<llvm::GlobPattern> names;
};

const std::vector<Sign> &signs() {
  static const std::vector<Sign> all = [] {
    std::vector<Sign> rows;
    for (const Row &row : readTable("log-signs")) {
      Sign &sign = rows.emplace_back(Sign{row["cause"], row["text"]});
      if (row["names"].starts_with('@'))
        sign.question = row["names"];
      else
        for (const std::string_view pattern : row.list("names"))
          sign.names.push_back(llvm::cantFail(llvm::GlobPattern::create(pattern)));
    }
    return rows;
  }();
  return all;
}

/// The name that `pattern` takes from the line, empty if it takes none. Nothing if it does not fit.
std::optional<std::string> match(StringRef pattern, StringRef line) {
  std::string name;
  for (bool takes = false;;) {
    const StringRef literal = pattern.take_front(std::min(pattern.find('*'), pattern.find("{}")));
    // A name at the very end runs to the end of the word.
    const size_t found = literal.empty() ? std::min(line.find_first_of(": "), line.size()) : line.find(literal);
    if (found == StringRef::npos)
      return std::nullopt;
    if (takes)
      name += (name.empty() ? "" : "::") + line.take_front(found).str();
    line = line.drop_front(found + literal.size());
    pattern = pattern.drop_front(literal.size());
    if (pattern.empty())
      return name;
    takes = pattern.consume_front("{}");
    if (!takes)
      pattern = pattern.drop_front();
  }
}

/// Nothing if the knowledge base says no; else what it knows of the name, which may be nothing.
std::optional<std::string> ask(std::string_view question, const std::string &name) {
  if (question == "@soname")
    return lifetimeOfSoname(name) ? std::optional<std::string>("") : std::nullopt;
  if (question == "@removed") {
    const std::optional<Api> api = findApi(name);
    if (!api || !api->removed)
      return std::nullopt;
    return fmt::format("'{}' is gone from CUDA {} on: {}", name, api->removed->str(), successorOf(*api).advice);
  }
  if (question == "@header") {
    const std::string_view header = headerToInclude(name, releases().back().version);
    return header.empty() ? std::nullopt : std::optional(fmt::format("'{}' is declared in <{}>", name, header));
  }
  if (question == "@dropped") {
    int number = 0;
    StringRef(name).split('_').second.consumeInteger(10, number);
    const Architecture *architecture = findArchitecture(number);
    if (!architecture || !architecture->removed)
      return std::nullopt;
    return fmt::format("sm_{} ({}) was removed in CUDA {}", number, architecture->family, architecture->removed->str());
  }
  const Lifetime lifetime = lifetimeOfSymbol(name).value_or(Lifetime());
  if (question == "@gone" && lifetime.goneIn)
    return fmt::format("'{}' is gone from CUDA {} on{}", name, lifetime.goneIn->str(),
                       lifetime.absentIn ? fmt::format(", and {} did not have it yet", lifetime.absentIn->str()) : "");
  if (question == "@added" && lifetime.absentIn)
    return fmt::format("'{}' is not in CUDA {} or older", name, lifetime.absentIn->str());
  return std::nullopt;
}

struct Sighting {
  std::string_view cause;
  std::string name;
  std::string detail;
};

std::optional<Sighting> recognise(StringRef line) {
  for (const Sign &sign : signs()) {
    const std::optional<std::string> name = match(sign.text, line);
    if (!name || (!sign.names.empty() && llvm::none_of(sign.names, [&](auto &each) { return each.match(*name); })))
      continue;
    if (const std::optional<std::string> detail = sign.question.empty() ? "" : ask(sign.question, *name))
      return Sighting{sign.cause, llvm::demangle(*name), *detail};
  }
  // Compilers differ in their words, and translate them, but all quote the name behind the place.
  static const llvm::Regex place("^[^ ]+(:[0-9]+:|\\([0-9,]+\\) ?:)");
  if (!place.match(line) || line.contains_insensitive("warn") || line.contains("note:") || line.contains("eprecated"))
    return std::nullopt;
  const auto isNameLetter = [](char letter) { return llvm::isAlnum(letter) || letter == '_' || letter == ':'; };
  for (StringRef rest = line; !rest.empty();) {
    const StringRef gap = rest.take_until(isNameLetter);
    const StringRef name = rest.drop_front(gap.size()).take_while(isNameLetter);
    rest = rest.drop_front(gap.size() + name.size());
    const bool isQuoted =
        !gap.rtrim().empty() && (StringRef("'\"").contains(gap.back()) || !llvm::isASCII(gap.rtrim().back()));
    if (const std::optional<std::string> detail =
            isQuoted && llvm::any_of(name, llvm::isUpper) ? ask("@removed", name.str()) : std::nullopt)
      return Sighting{std::ranges::find(signs(), "@removed", &Sign::question)->cause, name.str(), *detail};
  }
  return std::nullopt;
}

void addOnce(std::vector<std::string> &list, const std::string &text) {
  if (!text.empty() && list.size() < kMostNames && !llvm::is_contained(list, text))
    list.push_back(text);
}

std::vector<LogCause> sightingsByCause(StringRef log) {
  std::vector<LogCause> causes;
  for (size_t number = 1; !log.empty(); ++number) {
    // Progress displays end a line with a carriage return alone.
    const StringRef raw = log.take_until([](char c) { return c == '\n' || c == '\r'; });
    log = log.drop_front(raw.size());
    if (!log.consume_front("\r\n"))
      log = log.substr(1);
    const std::string line = withoutColours(raw.take_front(kLongestLine).trim());
    const std::optional<Sighting> sighting = recognise(inCommonSpelling(line));
    if (!sighting)
      continue;
    auto cause = std::ranges::find(causes, sighting->cause, &LogCause::id);
    if (cause == causes.end())
      cause = causes.insert(cause, {.id = sighting->cause, .firstLine = line, .firstLineNumber = number});
    ++cause->lineCount;
    addOnce(cause->names, sighting->name);
    addOnce(cause->details, sighting->detail);
  }
  return causes;
}

void word(LogCause &cause, const Row &row, Version target) {
  const Release *release = findRelease(target);
  const Placeholders values{{"NAMES", listOfNames(cause.names)},
                            {"FIRST", cause.names.empty() ? "" : "'" + cause.names.front() + "'"},
                            {"TARGET", target.str()},
                            {"LOWEST", std::to_string(architecturesBuiltBy(target).front())},
                            {"DRIVER", release ? std::string(release->driver) : ""}};
  cause.title = fillPlaceholders(row["title"], values);
  cause.explanation = fillPlaceholders(row["explanation"], values);
  cause.remedy = fillPlaceholders(row["remedy"], values);
  cause.rules = row.list("rules");
}

} // namespace

std::vector<LogCause> causesIn(std::string_view log, Version target) {
  std::vector<LogCause> causes = sightingsByCause(log);
  for (const Row &row : readTable("log-causes")) {
    const auto cause = std::ranges::find(causes, row["cause"], &LogCause::id);
    if (cause == causes.end())
      continue;
    if (const auto whole = std::ranges::find(causes, row["part_of"], &LogCause::id); whole != causes.end()) {
      whole->lineCount += cause->lineCount;
      causes.erase(cause);
    } else {
      word(*cause, row, target);
    }
  }
  return causes;
}

} // namespace culift
