#include "report/json_writer.h"
#include "report/positions.h"
#include "report/report.h"
#include "text/lines.h"

#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <map>

namespace culift {

void writeGitLab(llvm::raw_ostream &out, const Report &report) {
  JsonWriter json(out, 2);
  Positions positions(report.files);
  std::map<std::string, int> repeats;
  json.array([&] {
    for (const Finding &finding : report.findings)
      json.object([&] {
        // GitLab compares two branches by fingerprints, so one must not change when its line moves.
        const llvm::StringRef line =
            finding.span && finding.span.hasLine() ? report.files.text(lineAround(report.files, finding.span)) : "";
        const std::string identity =
            fmt::format("{}\n{}\n{}\n{}", finding.rule, shownFile(finding.span), finding.subject, line.trim().str());
        json.text("description", finding.message + remarksOn(finding));
        json.text("check_name", finding.rule);
        json.text("fingerprint", fmt::format("{:016x}-{}", llvm::xxh3_64bits(identity), repeats[identity]++));
        json.text("severity", finding.severity == Severity::Error     ? "critical"
                              : finding.severity == Severity::Warning ? "minor"
                                                                      : "info");
        json.attributeObject("location", [&] {
          json.text("path", shownFile(finding.span));
          json.attributeObject(
              "lines", [&] { json.attribute("begin", std::max<size_t>(positions.start(finding.span).line, 1)); });
        });
      });
  });
  out << '\n';
}

} // namespace culift
