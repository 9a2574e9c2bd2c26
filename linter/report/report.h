#pragma once

#include "model/files.h"
#include "model/finding.h"
#include "model/rule_info.h"
#include "model/settings.h"
#include "model/severity_name.h"

#include <span>

#include "model/pin.h"
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

namespace culift {

/// What a run met but does not list.
struct Unlisted {
  size_t partlyRead = 0; ///< Files with a gap, whether or not its note is listed.
  size_t suppressed = 0;
  size_t baselined = 0;
  size_t sources = 0, buildFiles = 0; ///< That were read.
  Path config;
  std::vector<std::string> remarks; ///< Sentences on how the run went.
  std::vector<Pin> pins;
  std::optional<Version> inferredFrom;
};

/// A finished run, as the formats see it.
struct Report {
  const Settings &settings;
  const Files &files;
  std::span<const Finding> findings;
  std::vector<RuleInfo> rules;
  Unlisted unlisted;
  llvm::json::Object extra; ///< More members for the JSON document.
  bool showsAll = false;
  std::string arguments; ///< What the commands that are advised need, to see the project as this run did.
};

struct Counts {
  size_t errors = 0, warnings = 0, notes = 0;
  size_t safeFixes = 0, unsafeFixes = 0;

  void add(const Finding &finding);
  size_t total() const { return errors + warnings + notes; }
};

Counts countFindings(std::span<const Finding> findings);
/// The rule with the most errors comes first.
std::vector<std::pair<std::string_view, Counts>> countByRule(std::span<const Finding> findings);
std::string_view safetyName(const Fix &fix);
/// The switch, the fix and the manual steps, each after a line break, for formats that have only a message.
std::string remarksOn(const Finding &finding);
/// "1 error", "2 errors".
std::string counted(size_t number, std::string_view noun);

/// Those for people are in colour if `out` has colours enabled.
void writeText(llvm::raw_ostream &out, const Report &report);
void writeConcise(llvm::raw_ostream &out, const Report &report);
/// With all that its fix changes, for a person to decide on.
void writeForReview(llvm::raw_ostream &out, const Files &files, const Finding &finding);
void writeSummary(llvm::raw_ostream &out, const Report &report);
void writeStatistics(llvm::raw_ostream &out, const Report &report);
llvm::json::Array statisticsAsJson(std::span<const Finding> findings);
void writeJson(llvm::raw_ostream &out, const Report &report);
void writeSarif(llvm::raw_ostream &out, const Report &report);
void writeGitHub(llvm::raw_ostream &out, const Report &report);
void writeGitLab(llvm::raw_ostream &out, const Report &report);
void writeHtml(llvm::raw_ostream &out, const Report &report);

} // namespace culift
