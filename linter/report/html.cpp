#include "knowledge/embedded.h"
#include "model/product.h"
#include "report/excerpts.h"
#include "report/json_writer.h"
#include "report/report.h"
#include "report/upgrade_path.h"

#include "report/causes.h"
#include <llvm/ADT/StringExtras.h>

// The page is drawn by report.js from one block of JSON. The script sets only text, never markup, so nothing in a
// project can become part of the page.

namespace culift {
namespace {

/// Many fixes may each add the same long support file.
constexpr size_t kMostExtraLines = 40;

std::string printableLines(std::string_view text) {
  return llvm::join(llvm::map_range(llvm::split(text, '\n'), printable), "\n");
}

class DataWriter {
public:
  DataWriter(llvm::raw_ostream &out, const Report &report) : json_(out), positions_(report.files), report_(report) {}

  void write() {
    const Settings &settings = report_.settings;
    const std::optional<Version> from = settings.from ? settings.from : report_.unlisted.inferredFrom;
    for (const auto &[number, cause] : llvm::enumerate(causesOf(report_.findings)))
      for (const Finding *finding : cause)
        causes_[finding] = number;
    json_.object([&] {
      json_.text("version", productVersion());
      json_.text("project", printable(settings.root.name()));
      json_.text("to", settings.to.str());
      json_.textIfAny("from", from ? from->str() : "");
      json_.attribute("partlyRead", report_.unlisted.partlyRead);
      json_.attribute("suppressed", report_.unlisted.suppressed);
      json_.attribute("baselined", report_.unlisted.baselined);
      json_.objects("rules", report_.rules, [&](const RuleInfo &rule) {
        json_.text("name", rule.name);
        json_.text("summary", rule.summary);
      });
      json_.objects("stops", upgradePath(settings, report_.findings), [&](const Stop &stop) { writeStop(stop); });
      json_.objects("lostGpus", lostGpus(settings, report_.findings), [&](const LostGpu &gpu) { writeGpu(gpu); });
      json_.objects("pins", report_.unlisted.pins, [&](const Pin &pin) {
        writePlace(pin.span, pin.text);
        json_.text("kind", pin.kind);
        json_.text("release", pin.releaseName());
      });
      if (report_.extra.get("verdict"))
        for (const char *key : {"verdict", "steps"})
          json_.attribute(key, *report_.extra.get(key));
      json_.objects("findings", report_.findings, [&](const Finding &finding) { writeFinding(finding); });
    });
  }

private:
  void writeStop(const Stop &stop) {
    json_.text("release", stop.release.str());
    json_.textIfAny("through", stop.through != stop.release ? stop.through.str() : "");
    json_.attribute("errors", stop.errors);
    json_.attribute("warnings", stop.warnings);
  }

  void writeGpu(const LostGpu &gpu) {
    json_.text("name", gpu.name);
    json_.text("family", gpu.family);
    json_.textIfAny("removed", gpu.removed ? gpu.removed->str() : "");
    json_.attribute("isWanted", gpu.isWanted);
  }

  std::string fileName(Span span) const { return span ? printable(span.file.relativeTo(report_.settings.root)) : "."; }

  void writePlace(Span span, std::string_view message) {
    json_.text("file", fileName(span));
    json_.attribute("line", positions_.start(span).line);
    json_.text("message", printable(message));
    if (const std::optional<Snippet> snippet = snippetOf(positions_, span))
      json_.texts("snippet", std::array{snippet->before, snippet->marked, snippet->after});
  }

  void writeFinding(const Finding &finding) {
    json_.text("rule", finding.rule);
    json_.attribute("cause", causes_[&finding]);
    json_.text("severity", severityName(finding.severity));
    writePlace(finding.span, finding.message);
    if (const std::optional<Version> stop = stopOf(report_.settings, finding))
      json_.text("stop", stop->str());
    json_.textIfAny("when", printable(describe(finding.when)));
    json_.textIfAny("manual", printableLines(finding.manual));
    json_.objects("related", finding.related,
                  [&](const RelatedPlace &place) { writePlace(place.span, place.message); });
    if (finding.fix)
      json_.attributeObject("fix", [&] { writeFix(*finding.fix); });
  }

  void writeFix(const Fix &fix) {
    json_.text("safety", safetyName(fix));
    json_.text("summary", printableLines(describe(fix)));
    json_.objects("changes", changesOf(positions_, fix), [&](const Change &change) {
      json_.text("file", fileName(Span::whole(change.file)));
      json_.attribute("line", change.line);
      json_.texts("removed", change.removed);
      const auto shown = llvm::ArrayRef(change.added).take_front(change.removed.size() + kMostExtraLines);
      json_.texts("added", shown);
      json_.attribute("omitted", change.added.size() - shown.size());
    });
  }

  JsonWriter json_;
  Positions positions_;
  const Report &report_;
  std::map<const Finding *, size_t> causes_;
};

/// Without a "<", nothing can end the script element that holds it.
std::string dataOf(const Report &report) {
  std::string data;
  llvm::raw_string_ostream out(data);
  DataWriter(out, report).write();
  return llvm::join(llvm::split(data, '<'), "\\u003c");
}

} // namespace

void writeHtml(llvm::raw_ostream &out, const Report &report) {
  llvm::StringRef page = embeddedFile("linter/report/assets/report.html");
  const auto fill = [&](llvm::StringRef slot, std::string_view content) {
    const auto [before, after] = page.split(slot);
    out << before << content;
    page = after;
  };
  fill("@STYLE@", embeddedFile("linter/report/assets/report.css"));
  fill("@DATA@", dataOf(report));
  fill("@SCRIPT@", embeddedFile("linter/report/assets/report.js"));
  out << page;
}

} // namespace culift
