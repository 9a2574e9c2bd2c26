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

void writeFix(JsonWriter &json, const Fix &fix) {
  json.text("safety", safetyName(fix.safety));
  json.text("summary", fix.summary);
  json.objects("edits", fix.edits, [&](const Edit &edit) {
    json.text("file", shownFile(edit.span));
    json.attribute("offset", edit.span.offset);
    json.attribute("length", edit.span.length);
    json.text("text", edit.text);
    if (!llvm::json::isUTF8(edit.text))
      json.text("base64", llvm::encodeBase64(edit.text));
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
  json.textIfAny("when", finding.when);
  if (!finding.related.empty())
    json.objects("related", finding.related, [&](const RelatedPlace &place) {
      writePlace(json, positions, place.span);
      json.text("message", place.message);
    });
  if (finding.fix)
    json.attributeObject("fix", [&] { writeFix(json, *finding.fix); });
  json.textIfAny("manual", finding.manual);
  if (!finding.lostGpus.empty())
    json.texts("lost_gpus", finding.lostGpus);
}

void writeCounts(JsonWriter &json, const Report &report) {
  const Counts counts = countFindings(report.findings);
  json.attribute("errors", counts.errors);
  json.attribute("warnings", counts.warnings);
  json.attribute("notes", counts.notes);
  json.attribute("safe_fixes", counts.safeFixes);
  json.attribute("unsafe_fixes", counts.unsafeFixes);
  json.attribute("not_fully_read", report.unlisted.partlyRead);
  json.attribute("suppressed", report.unlisted.suppressed);
  json.attribute("in_baseline", report.unlisted.baselined);
}

} // namespace

void writeJson(llvm::raw_ostream &out, const Report &report) {
  JsonWriter json(out, 2);
  Positions positions(report.files);
  json.object([&] {
    json.attribute("schema", kSchema);
    json.text("to", report.settings.to.str());
    if (report.settings.from)
      json.text("from", report.settings.from->str());
    json.objects("findings", report.findings, [&](const Finding &finding) { writeFinding(json, positions, finding); });
    json.attributeObject("summary", [&] { writeCounts(json, report); });
  });
  out << '\n';
}

} // namespace culift
