#include "builds/setups/pins.h"

#include "knowledge/releases.h"
#include "knowledge/table.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

const std::vector<std::pair<Row, llvm::Regex>> &spellings() {
  static const auto all = [] {
    std::vector<std::pair<Row, llvm::Regex>> rows;
    for (const Row &row : readTable("pins"))
      rows.emplace_back(row, llvm::Regex(row["pattern"]));
    return rows;
  }();
  return all;
}

/// "12.4", "12-4", "124", "92" or "12".
bool readRelease(std::string digits, Pin &pin) {
  std::ranges::replace(digits, '-', '.');
  if (!llvm::is_contained(digits, '.') && (digits.size() > 2 || (digits.size() == 2 && digits[0] != '1')))
    digits.insert(digits.size() - 1, ".");
  pin.hasMinor = llvm::is_contained(digits, '.');
  pin.release = Version::parse(digits).value_or(Version());
  return pin.release.major >= releases().front().version.major &&
         pin.release.major <= releases().back().version.major + 1;
}

void nameSuccessor(Pin &pin, const Row &row, const TracedText &text, llvm::StringRef digits, size_t at,
                   llvm::StringRef name, Version target) {
  const std::string_view whole = text.str();
  const size_t end = std::min(whole.find_first_of(" =<>!~;", at), whole.size());
  const std::string_view after = whole.substr(0, end).substr(std::min(end, at + digits.size()));
  const int missingFrom = row.number("missing_from");
  pin.isMissing = missingFrom && pin.release.major >= missingFrom;
  if (row["successor"].empty() || target.major < missingFrom)
    return;
  pin.successor =
      fmt::format(fmt::runtime(row["successor"]), fmt::arg("before", whole.substr(0, at)), fmt::arg("after", after),
                  fmt::arg("name", name.str()), fmt::arg("major", target.major), fmt::arg("minor", target.minor));
  // A version that is asked for need not exist under the new name.
  if (!row["certain"].empty() && (end == whole.size() || llvm::StringRef(whole).substr(end).ltrim().starts_with(";")))
    pin.certainName = text.substr(0, end).verbatimOrigin();
}

std::string_view roleOfArguments(const Words &words) {
  const std::string_view program = llvm::sys::path::filename(words[0].str());
  const auto has = [&](std::initializer_list<std::string_view> verbs) {
    return llvm::any_of(words, [&](const TracedText &word) { return isOneOf(word.str(), verbs); });
  };
  if (program == "ml" || (program == "module" && has({"load", "add"})))
    return "module";
  if (isOneOf(program, {"docker", "podman", "apptainer", "singularity", "buildah"}))
    return has({"run", "pull", "exec", "from"}) ? "image" : "";
  if (isOneOf(program, {"wget", "curl"}))
    return "download";
  return !isOneOf(program, {"echo", "printf", "make", "cmake"}) &&
                 has({"install", "add", "create", "download", "wheel"})
             ? "package"
             : "";
}

} // namespace

bool mayNameRelease(std::string_view text) {
  return llvm::any_of(std::array{"cuda", "cu1", "nvidia", "nvcc"},
                      [&](const char *word) { return llvm::StringRef(text).contains_insensitive(word); });
}

std::optional<Pin> pinOf(std::string_view role, const TracedText &text, Version target) {
  constexpr size_t kLongestPin = 300;
  std::string plain = llvm::StringRef(text.str()).take_front(kLongestPin).lower();
  if (plain.find("cu") == std::string::npos && plain.find("nv") == std::string::npos)
    return std::nullopt;
  std::ranges::replace(plain, '_', '-');
  llvm::SmallVector<llvm::StringRef> groups;
  for (const auto &[row, pattern] : spellings()) {
    if (row["role"] != role || !pattern.match(plain, &groups))
      continue;
    const llvm::StringRef digits = groups[row.number("digits")];
    const size_t at = digits.data() - plain.data();
    Pin pin{.kind = std::string(row["kind"]),
            .span = text.substr(at, digits.size()).origin(),
            .text = replaceAll(text, TracedText::unknown().str(), TracedText("...")).str()};
    if (pin.kind.empty() || !pin.span ||
        !readRelease(std::string(row["release"].empty() ? std::string_view(digits) : row["release"]), pin))
      return std::nullopt;
    pin.gives = row["gives"] == "toolkit" ? Pin::Gives::Toolkit
                : row["gives"] == "hint"  ? Pin::Gives::Hint
                                          : Pin::Gives::Library;
    nameSuccessor(pin, row, text, digits, at, groups[1], target);
    return pin;
  }
  return std::nullopt;
}

std::vector<Pin> pinsOfCommand(const Words &words, Version target) {
  std::vector<Pin> pins;
  const std::string_view role = roleOfArguments(words);
  for (size_t index = 1; index < words.size(); ++index) {
    const std::string &before = words[index - 1].str();
    const bool isBuildArgument = before == "--build-arg";
    if ((role.empty() && !isBuildArgument) || isOneOf(before, {"-n", "--name"}))
      continue;
    if (std::optional<Pin> pin = pinOf(isBuildArgument ? "setting" : role, words[index], target)) {
      if (isBuildArgument)
        pin->kind = "image";
      pins.push_back(std::move(*pin));
    }
  }
  return pins;
}

} // namespace culift
