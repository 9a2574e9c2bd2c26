#include "report/json_writer.h"
#include "report/positions.h"
#include "report/report.h"

#include <llvm/Support/Base64.h>

namespace culift {
namespace {

constexpr int kSchema = 1;

void writePlace(JsonWriter &json, Positions &positions, Span span) {
  json.text("file", shownFile(span));
  if (const Position position = positions.start(span); position.line) {
    json.attribute("line", position.line);
    json.attribute("column", position.column);
  }
}

void writeFix(JsonWriter &json, const Files &files, const Fix &fix) {
  json.text("safety", safetyName(fix));
  json.text("summary", describe(fix));
  if (!fix.isSafe())
    json.texts("assumptions", fix.assumptions);
  json.objects("edits", fix.edits, [&](const Edit &edit) {
    json.text("file", shownFile(edit.span));
    const Span bytes = files.savedSpan(edit.span);
    json.attribute("offset", bytes.offset);
    json.attribute("length", bytes.length);
    json.text("text", edit.text);
    if (const std::string saved = encode(edit.text, files.encodingOf(edit.span.file));
        saved != edit.text || !llvm::json::isUTF8(saved))
      json.text("base64", llvm::encodeBase64(saved));
  });
}

void writeFinding(JsonWriter &json, Positions &positions, const Finding &finding) {
  json.text("rule", finding.rule);
  json.text("severity", severityName(finding.severity));
  writePlace(json, positions, finding.span);
  json.text("message", finding.message);
  json.textIfAny("subject", finding.subject);
  if (finding.since)
    json.text("since", finding.since->str());
  json.textIfAny("when", describe(finding.when));
  if (!finding.related.empty())
    json.objects("related", finding.related, [&](const RelatedPlace &place) {
      writePlace(json, positions, place.span);
      json.text("message", place.message);
    });
  if (finding.fix)
    json.attributeObject("fix", [&] { writeFix(json, positions.files(), *finding.fix); });
  json.textIfAny("manual", finding.manual);
  if (finding.isUnbuilt)
    json.attribute("unbuilt", true);
  if (!finding.lostGpus.empty())
    json.texts("lost_gpus", finding.lostGpus);
}

llvm::json::Object countsAsJson(const Counts &counts) {
  return llvm::json::Object{{"errors", counts.errors},
                            {"warnings", counts.warnings},
                            {"notes", counts.notes},
                            {"safe_fixes", counts.safeFixes},
                            {"unsafe_fixes", counts.unsafeFixes}};
}

llvm::json::Object summaryOf(const Report &report) {
  llvm::json::Object summary = countsAsJson(countFindings(report.findings));
  summary["not_fully_read"] = report.unlisted.partlyRead;
  summary["sources_read"] = report.unlisted.sources;
  summary["build_files_read"] = report.unlisted.buildFiles;
  if (!report.unlisted.config.empty())
    summary["config"] = validUtf8(report.unlisted.config.shown());
  if (!report.unlisted.remarks.empty())
    summary["remarks"] = llvm::json::Array(llvm::map_range(report.unlisted.remarks, validUtf8));
  summary["suppressed"] = report.unlisted.suppressed;
  summary["in_baseline"] = report.unlisted.baselined;
  return summary;
}

} // namespace

llvm::json::Array statisticsAsJson(std::span<const Finding> findings) {
  llvm::json::Array rows;
  for (const auto &[rule, counts] : countByRule(findings)) {
    llvm::json::Object row = countsAsJson(counts);
    row["rule"] = std::string(rule);
    rows.emplace_back(std::move(row));
  }
  return rows;
}

void writeJson(llvm::raw_ostream &out, const Report &report) {
  JsonWriter json(out, 2);
  Positions positions(report.files);
  json.object([&] {
    json.attribute("schema", kSchema);
    json.text("to", report.settings.to.str());
    if (const std::optional<Version> from = report.settings.from ? report.settings.from : report.unlisted.inferredFrom)
      json.text("from", from->str());
    json.objects("findings", report.findings, [&](const Finding &finding) { writeFinding(json, positions, finding); });
    json.objects("inventory", report.unlisted.pins, [&](const Pin &pin) {
      writePlace(json, positions, pin.span);
      json.text("kind", pin.kind);
      json.text("text", pin.text);
      json.text("release", pin.releaseName());
    });
    for (const auto *member : llvm::json::sortedElements(report.extra))
      json.attribute(member->first, member->second);
    json.attribute("summary", summaryOf(report));
  });
  out << '\n';
}

} // namespace culift
