#include "project/baseline.h"

#include "model/error.h"
#include "model/severity_name.h"
#include "text/characters.h"
#include "text/lines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

namespace culift {
namespace {

namespace json = llvm::json;

constexpr llvm::StringLiteral kBaselineVersionKey = "culift_baseline";
constexpr int64_t kBaselineVersion = 1;
constexpr int kDeepestNesting = 100;

int nestingOf(std::string_view text) {
  int depth = 0;
  int deepest = 0;
  bool isQuoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    at += letter == '\\';
    isQuoted ^= letter == '"';
    if (!isQuoted)
      depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

/// A line gains or loses its continuation when a neighbour is added, so backslashes count as blanks.
std::string hashOfLine(const Files &files, Span span) {
  std::string line(span && span.hasLine() ? files.text(lineAround(files, span)) : "");
  std::erase_if(line, [](char letter) { return llvm::isSpace(letter) || letter == '\\'; });
  return fmt::format("{:016x}", llvm::xxh3_64bits(line));
}

} // namespace

Baseline::Entry Baseline::entryOf(const Files &files, const Finding &finding) const {
  return {validUtf8(finding.span ? finding.span.file.relativeTo(root_) : "."), finding.rule,
          std::string(severityName(finding.severity)), validUtf8(finding.subject), hashOfLine(files, finding.span)};
}

void Baseline::add(const Files &files, const Finding &finding) { ++counts_[entryOf(files, finding)]; }

bool Baseline::take(const Files &files, const Finding &finding) {
  if (counts_.empty())
    return false;
  const auto entry = counts_.find(entryOf(files, finding));
  if (entry == counts_.end())
    return false;
  if (--entry->second <= 0)
    counts_.erase(entry);
  return true;
}

void Baseline::forget(llvm::function_ref<bool(Path, std::string_view)> matches) {
  std::erase_if(counts_, [&](const auto &entry) { return matches(root_ / entry.first.file, entry.first.rule); });
}

llvm::Expected<Baseline> Baseline::read(Path file, Path root) {
  const Files files;
  llvm::Expected<std::string_view> text = files.read(file);
  if (!text)
    return failure("cannot read the baseline '{}': {}", file.shown(), llvm::toString(text.takeError()));
  const llvm::StringRef body = *text;
  // The parser recurses, and a baseline has one array of flat objects.
  if (nestingOf(body) > kDeepestNesting)
    return failure("'{}' is not a culift baseline", file.shown());
  llvm::Expected<json::Value> document = json::parse(body);
  if (!document)
    return failure("'{}' is not a culift baseline ({})", file.shown(), llvm::toString(document.takeError()));
  const json::Object *top = document->getAsObject();
  const std::optional<int64_t> version = top ? top->getInteger(kBaselineVersionKey) : std::nullopt;
  if (version && *version != kBaselineVersion)
    return failure("'{}' is a baseline of version {}, and this culift reads version {}", file.shown(), *version,
                   kBaselineVersion);
  const json::Array *findings = version ? top->getArray("findings") : nullptr;
  if (!findings)
    return failure("'{}' is not a culift baseline", file.shown());

  Baseline baseline(root);
  for (const auto &[index, finding] : llvm::enumerate(*findings)) {
    json::Path::Root unused;
    json::ObjectMapper fields(finding, unused);
    Entry entry;
    int64_t count = 0;
    if (!fields || !fields.map("file", entry.file) || !fields.map("rule", entry.rule) ||
        !fields.map("severity", entry.severity) || !fields.map("subject", entry.subject) ||
        !fields.map("line_hash", entry.lineHash) || !fields.map("count", count) || count < 1 || count > INT32_MAX)
      return failure("entry {} of the baseline '{}' is damaged", index + 1, file.shown());
    baseline.counts_[entry] += count;
  }
  return baseline;
}

llvm::Error Baseline::write(Path file) const {
  // The new text is renamed into place, which would put an end to a link.
  llvm::SmallString<256> target(file.str());
  if (llvm::sys::fs::is_symlink_file(file.str()))
    if (const std::error_code error = llvm::sys::fs::real_path(file.str(), target))
      return failure("cannot write '{}': {}", file.shown(), error.message());
  llvm::Error error = llvm::writeToOutput(target, [&](llvm::raw_ostream &out) {
    // An entry a line, so that a review shows what was accepted and two branches merge.
    out << "{\"" << kBaselineVersionKey << "\": " << kBaselineVersion << ", \"findings\": [";
    llvm::ListSeparator comma(",");
    for (const auto &[entry, count] : counts_) {
      out << comma << "\n  ";
      json::OStream line(out);
      line.object([&] {
        line.attribute("file", entry.file);
        line.attribute("rule", entry.rule);
        line.attribute("severity", entry.severity);
        line.attribute("subject", entry.subject);
        line.attribute("line_hash", entry.lineHash);
        line.attribute("count", count);
      });
    }
    out << "\n]}\n";
    return llvm::Error::success();
  });
  if (error)
    return failure("cannot write '{}': {}", file.shown(), llvm::errorToErrorCode(std::move(error)).message());
  return llvm::Error::success();
}

} // namespace culift
