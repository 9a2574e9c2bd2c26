#include "model/product.h"
#include "report/json_writer.h"
#include "report/positions.h"
#include "report/report.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>

namespace culift {
namespace {

constexpr std::string_view kSarifSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr std::string_view kBase = "SRCROOT";
// GitHub refuses a file with more.
constexpr size_t kMostResults = 25'000, kMostRelatedPlaces = 999, kLongestDescription = 1024;

/// Notes are the first to go.
std::vector<const Finding *> resultsAmong(std::span<const Finding> findings) {
  const auto all = llvm::make_pointer_range(findings);
  std::vector<const Finding *> results(all.begin(), all.end());
  if (results.size() > kMostResults) {
    std::ranges::stable_sort(results, std::greater(), &Finding::severity);
    results.resize(kMostResults);
    llvm::errs() << fmt::format("culift: SARIF holds the {} most severe of {} findings; --format json has all\n",
                                kMostResults, findings.size());
  }
  return results;
}

std::string uriOf(std::string_view path) {
  std::string uri;
  for (const char letter : path) {
    if (llvm::isAlnum(letter) || llvm::StringRef("/-._~").contains(letter))
      uri += letter;
    else
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return uri;
}

/// A SARIF message reads "[text](target)" as a link and "{0}" as a placeholder.
std::string plainMessage(std::string_view text) {
  const bool mayHoldLink = text.find("](") != std::string_view::npos;
  std::string plain;
  for (const char letter : text) {
    if (letter == '{' || letter == '}')
      plain += letter;
    else if (mayHoldLink && (letter == '[' || letter == ']' || letter == '\\'))
      plain += '\\';
    plain += letter;
  }
  return plain;
}

std::string helpOf(const RuleInfo &rule) {
  std::string help = fmt::format("{}\n\n{}\n", rule.summary, rule.why);
  for (const auto &[title, example] : {std::pair("Before", rule.before), std::pair("After", rule.after)})
    if (!example.empty())
      help += fmt::format("\n{}:\n\n```{}\n{}\n```\n", title, rule.language, llvm::StringRef(example).trim('\n').str());
  return help;
}

class SarifWriter {
public:
  SarifWriter(llvm::raw_ostream &out, const Report &report)
      : json_(out, 2), positions_(report.files), report_(report) {}

  void writeLog() {
    json_.object([&] {
      json_.text("version", "2.1.0");
      json_.text("$schema", kSarifSchema);
      json_.attributeArray("runs", [&] { json_.object([&] { writeRun(); }); });
    });
  }

private:
  void writeRun() {
    json_.attributeObject("tool", [&] {
      json_.attributeObject("driver", [&] {
        json_.text("name", "culift");
        json_.text("version", productVersion());
        json_.objects("rules", report_.rules, [&](const RuleInfo &rule) { writeRule(rule); });
      });
    });
    json_.attributeObject("originalUriBaseIds", [&] {
      const std::string folder = uriOf(llvm::StringRef(here_.str()).rtrim('/'));
      json_.attributeObject(kBase, [&] { json_.text("uri", "file://" + folder + "/"); });
    });
    json_.text("defaultEncoding", "utf-8");
    json_.text("columnKind", "unicodeCodePoints");
    json_.objects("results", resultsAmong(report_.findings), [&](const Finding *finding) { writeResult(*finding); });
    json_.attributeObject("properties", [&] {
      json_.text("to", report_.settings.to.str());
      json_.attribute("notFullyRead", report_.unlisted.partlyRead);
    });
  }

  void writeMessage(llvm::StringRef key, std::string_view text) {
    json_.attributeObject(key, [&] { json_.text("text", plainMessage(text)); });
  }

  void writeRule(const RuleInfo &rule) {
    json_.text("id", rule.name);
    writeMessage("shortDescription", rule.summary);
    writeMessage("fullDescription", llvm::StringRef(rule.why).split("\n\n").first.take_front(kLongestDescription));
    json_.attributeObject("help", [&] {
      const std::string help = helpOf(rule);
      json_.text("text", help);
      json_.text("markdown", help);
    });
  }

  void writeResult(const Finding &finding) {
    json_.text("ruleId", finding.rule);
    if (const auto rule = std::ranges::find(report_.rules, finding.rule, &RuleInfo::name); rule != report_.rules.end())
      json_.attribute("ruleIndex", rule - report_.rules.begin());
    json_.text("level", severityName(finding.severity));
    writeMessage("message", finding.message + remarksOn(finding));
    json_.objects("locations", std::array{finding.span}, [&](Span span) { writeLocation(span); });
    int id = 0;
    if (!finding.related.empty())
      json_.objects("relatedLocations", llvm::ArrayRef(finding.related).take_front(kMostRelatedPlaces),
                    [&](const RelatedPlace &place) {
                      json_.attribute("id", ++id);
                      writeLocation(place.span);
                      writeMessage("message", place.message);
                    });
    if (finding.fix && !finding.fix->edits.empty())
      json_.attributeArray("fixes", [&] { json_.object([&] { writeFix(*finding.fix); }); });
    json_.attributeObject("properties", [&] {
      json_.textIfAny("subject", finding.subject);
      json_.textIfAny("since", finding.since ? finding.since->str() : "");
      json_.textIfAny("when", describe(finding.when));
    });
  }

  void writeArtifact(Span span) {
    json_.attributeObject("artifactLocation", [&] {
      // A relative reference may not climb out of its base.
      if (span && !span.file.isWithin(here_)) {
        json_.text("uri", "file://" + uriOf(span.file.str()));
        return;
      }
      json_.text("uri", uriOf(shownFile(span)));
      json_.text("uriBaseId", kBase);
    });
  }

  void writeLinesAndColumns(Span span) {
    const Position start = positions_.start(span);
    const Position end = positions_.end(span);
    json_.attribute("startLine", start.line);
    json_.attribute("startColumn", start.column);
    json_.attribute("endLine", end.line);
    json_.attribute("endColumn", end.column);
  }

  void writeLocation(Span span) {
    json_.attributeObject("physicalLocation", [&] {
      writeArtifact(span);
      if (span && span.hasLine())
        json_.attributeObject("region", [&] { writeLinesAndColumns(span); });
    });
  }

  void writeFix(const Fix &fix) {
    std::map<Path, std::vector<Edit>> byFile;
    for (const Edit &edit : fix.edits)
      if (std::vector<Edit> &edits = byFile[edit.span.file]; !llvm::is_contained(edits, edit))
        edits.push_back(edit);
    writeMessage("description", describe(fix));
    json_.objects("artifactChanges", byFile, [&](const auto &entry) {
      writeArtifact(Span::whole(entry.first));
      json_.objects("replacements", entry.second, [&](const Edit &edit) { writeReplacement(edit); });
    });
    json_.attributeObject("properties", [&] { json_.text("safety", safetyName(fix)); });
  }

  void writeReplacement(const Edit &edit) {
    json_.attributeObject("deletedRegion", [&] {
      writeLinesAndColumns(edit.span);
      const Span bytes = positions_.files().savedSpan(edit.span);
      json_.attribute("byteOffset", bytes.offset);
      json_.attribute("byteLength", bytes.length);
    });
    json_.attributeObject("insertedContent", [&] {
      if (llvm::json::isUTF8(edit.text))
        json_.text("text", edit.text);
      // The standard asks for this wherever the region has byte offsets.
      json_.text("binary", llvm::encodeBase64(encode(edit.text, positions_.files().encodingOf(edit.span.file))));
    });
  }

  JsonWriter json_;
  Positions positions_;
  const Report &report_;
  const Path here_{"."};
};

} // namespace

void writeSarif(llvm::raw_ostream &out, const Report &report) {
  SarifWriter(out, report).writeLog();
  out << '\n';
}

} // namespace culift
