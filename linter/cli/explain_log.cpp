#include "cli/explain_log.h"

#include "builds/systems.h"
#include "cli/analysis.h"
#include "cli/choices.h"
#include "machine/log_causes.h"
#include "model/error.h"
#include "model/file_kinds.h"
#include "report/json_writer.h"
#include "report/positions.h"
#include "report/style.h"

#include <algorithm>

#include "text/matches.h"
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr int kLogSchema = 1;
constexpr size_t kMostListed = 5;
constexpr size_t kLongestQuote = 300;
constexpr std::array<std::string_view, 3> kToolkitRules = {"mixed-toolkits", "old-toolkit-path", "stale-cmake-cache"};

struct Explained {
  LogCause cause;
  std::vector<const Finding *> findings;
};

/// A log can be explained anywhere, and reading all of a home folder for it would take minutes.
bool isInProject(const Request &request, const Files &files) {
  const auto showsProject = [](Path file) {
    return isBuildFile(file) || isSourceFile(file) || file.name() == kConfigName;
  };
  return std::ranges::any_of(files.list(request.settings.root), showsProject) ||
         files.isFolder(request.settings.root / ".git");
}

bool mentions(const Finding &finding, const LogCause &cause) {
  const auto isNamed = [&](llvm::StringRef name) {
    name = name.split('(').first;
    name = name.substr(name.find_last_of("/: ") + 1);
    name.consume_front("compute");
    return !name.empty() && (llvm::StringRef(finding.message).contains(name) || finding.subject == name);
  };
  return std::ranges::any_of(cause.names, isNamed);
}

/// Those of the cause's rules that name the same thing, or failing that the others.
std::vector<const Finding *> findingsFor(const LogCause &cause, const std::vector<Finding> &findings) {
  std::vector<const Finding *> named;
  std::vector<const Finding *> others;
  for (const Finding &finding : findings) {
    if (!llvm::is_contained(cause.rules, finding.rule))
      continue;
    if (mentions(finding, cause))
      named.push_back(&finding);
    // A finding about the toolkit in use cannot name what the log does.
    const bool namesNothing = cause.details.empty() || llvm::is_contained(kToolkitRules, finding.rule);
    if (finding.severity != Severity::Note && namesNothing)
      others.push_back(&finding);
  }
  return named.empty() ? others : named;
}

void writeCause(llvm::raw_ostream &out, const Explained &explained, Positions &positions) {
  const LogCause &cause = explained.cause;
  const auto row = [&](std::string_view label, std::string_view text) {
    out << fmt::format("  {:<9}{}\n", label, printable(text));
  };
  const auto rows = [&](std::string_view label, const std::vector<std::string> &texts) {
    for (size_t i = 0; i < std::min(texts.size(), kMostListed); ++i)
      row(i == 0 ? label : "", texts[i]);
    if (texts.size() > kMostListed)
      row("", fmt::format("and {} more", texts.size() - kMostListed));
  };
  out << Styled{kBold, printable(cause.title)} << " [" << cause.id << "]\n";
  row("log:",
      fmt::format("line {}{}: {}{}", cause.firstLineNumber,
                  cause.lineCount > 1 ? fmt::format(" and {} more", cause.lineCount - 1) : "",
                  cause.firstLine.substr(0, kLongestQuote), cause.firstLine.size() > kLongestQuote ? "..." : ""));
  row("why:", cause.explanation);
  rows("", cause.details);
  row("remedy:", cause.remedy);
  std::vector<std::string> places;
  places.reserve(explained.findings.size());
  for (const Finding *finding : explained.findings)
    places.push_back(fmt::format("{}: {}: {} [{}]", positions.place(finding->span), severityName(finding->severity),
                                 finding->message, finding->rule));
  rows("project:", places);
  out << '\n';
}

void writeAsText(llvm::raw_ostream &out, const std::vector<Explained> &all, Positions &positions, Version target,
                 bool hasErrors) {
  for (const Explained &explained : all)
    writeCause(out, explained, positions);
  out << fmt::format("CUDA {}: {}.\n", target.str(),
                     all.empty() ? std::string("no error in this log is one that culift knows; ") +
                                       (hasErrors ? "'culift check --compile' ties each to its line"
                                                  : "errors go to standard error, so use 2>&1")
                                 : counted(all.size(), "cause") + " found");
}

void writeAsJson(llvm::raw_ostream &out, const std::vector<Explained> &all, Positions &positions, Version target) {
  JsonWriter json(out, 2);
  json.object([&] {
    json.attribute("schema", kLogSchema);
    json.text("to", target.str());
    json.objects("causes", all, [&](const Explained &explained) {
      const LogCause &cause = explained.cause;
      json.text("cause", cause.id);
      json.text("title", cause.title);
      json.text("explanation", cause.explanation);
      json.text("remedy", cause.remedy);
      json.texts("names", cause.names);
      json.texts("details", cause.details);
      json.attribute("line", cause.firstLineNumber);
      json.attribute("lineCount", cause.lineCount);
      json.objects("findings", explained.findings, [&](const Finding *finding) {
        json.text("rule", finding->rule);
        json.text("severity", severityName(finding->severity));
        json.text("file", shownFile(finding->span));
        if (finding->span && finding->span.hasLine())
          json.attribute("line", positions.start(finding->span).line);
        json.text("message", finding->message);
      });
    });
  });
  out << '\n';
}

} // namespace

llvm::Expected<Outcome> explainLog(std::string_view log, const ProjectFlags &flags) {
  if (llvm::Error error = checkTextOrJson("'explain -'", flags.format))
    return error;
  llvm::Expected<Request> request = makeRequest(flags, BaselineUse::Replace);
  if (!request)
    return request.takeError();
  // The build may have run in a folder of its own, or anywhere below the top.
  request->paths = {request->settings.root};
  const Version target = request->settings.to;
  const std::vector<LogCause> causes = causesIn(log, target);

  const Files files;
  std::vector<Finding> findings;
  if (std::ranges::any_of(causes, [](const LogCause &cause) { return !cause.rules.empty(); }) &&
      isInProject(*request, files))
    findings = analyze(*request, files).findings;
  std::vector<Explained> all;
  all.reserve(causes.size());
  for (const LogCause &cause : causes)
    all.push_back({cause, findingsFor(cause, findings)});

  Positions positions(files);
  if (request->format == "json")
    writeAsJson(llvm::outs(), all, positions, target);
  else
    writeAsText(llvm::outs(), all, positions, target, matches("(error|fatal)[ #0-9A-Z-]*:|undefined reference", log));
  return Outcome::Clean;
}

} // namespace culift
