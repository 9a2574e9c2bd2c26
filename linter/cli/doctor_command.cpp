#include "cli/choices.h"
#include "cli/request.h"
#include "machine/diagnosis.h"
#include "model/error.h"
#include "report/json_writer.h"
#include "report/report.h"
#include "report/style.h"

#include <algorithm>

#include "machine/fetch_toolkit.h"
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

constexpr int kDoctorSchema = 1;

using Problems = std::vector<MachineProblem>;

std::string releaseText(const std::optional<Version> &release) { return release ? release->str() : "-"; }

void writeSurvey(llvm::raw_ostream &out, const MachineSurvey &survey, const Release &target) {
  const auto heading = [&](std::string_view title) { out << Styled{kBold, title} << '\n'; };
  const auto row = [&](const std::string &text) { out << "  " << printable(text) << '\n'; };
  heading("Toolkits");
  for (const auto &[toolkit, oddParts] : survey.toolkits)
    row(fmt::format("{:<5} {} ({}{})", toolkit.release.str(), toolkit.root.str(), toolkit.installer,
                    toolkit.nvcc.empty() ? ", no nvcc" : ""));
  if (survey.toolkits.empty())
    row("none");
  heading("Selected by");
  for (const ToolkitSelection &selection : survey.selections)
    row(fmt::format("{:<16} {:<5} {}", selection.name, releaseText(selection.release),
                    selection.path.empty() ? "nothing" : selection.path.str()));
  heading("Host compiler");
  for (const HostCompiler &compiler : survey.hostCompilers)
    row(compiler.family.empty()
            ? fmt::format("{}: {}", compiler.name, compiler.program.empty() ? "not found" : "unknown kind")
            : fmt::format("{} {} ({}, from {}); CUDA {} takes {}", compiler.family, compiler.version,
                          compiler.program.str(), compiler.selectedBy, target.version.str(), compiler.rangeOf(target)));
  heading("Driver and GPUs");
  row(survey.driver.version.empty()
          ? "none"
          : fmt::format("driver {}; CUDA {} comes with {}", survey.driver.version, target.version.str(),
                        target.driver.empty() ? "one that culift does not know" : target.driver));
  for (const Gpu &gpu : survey.driver.gpus)
    row(gpu.architecture == 0 ? gpu.name : fmt::format("{} (sm_{})", gpu.name, gpu.architecture));
}

void writeProblems(llvm::raw_ostream &out, const Problems &problems, Version target) {
  out << '\n';
  for (const MachineProblem &problem : problems)
    out << Styled{styleOf(problem.severity), fmt::format("{}:", severityName(problem.severity))} << ' '
        << printable(problem.message) << " [" << problem.check << "]\n  remedy: " << printable(problem.remedy) << '\n';
  const size_t errors = std::ranges::count(problems, Severity::Error, &MachineProblem::severity);
  const size_t warnings = std::ranges::count(problems, Severity::Warning, &MachineProblem::severity);
  out << fmt::format("CUDA {}: {}.\n", target.str(),
                     errors + warnings == 0 ? "no problems on this machine"
                                            : counted(errors, "error") + ", " + counted(warnings, "warning"));
}

void writeDiagnosisAsJson(llvm::raw_ostream &out, const MachineSurvey &survey, const Problems &problems,
                          Version target) {
  JsonWriter json(out, 2);
  const auto path = [&](llvm::StringRef key, Path value) { json.textIfAny(key, value.empty() ? "" : value.str()); };
  json.object([&] {
    json.attribute("schema", kDoctorSchema);
    json.text("to", target.str());
    json.objects("toolkits", survey.toolkits, [&](const InstalledToolkit &each) {
      json.text("release", each.toolkit.release.str());
      path("root", each.toolkit.root);
      path("nvcc", each.toolkit.nvcc);
      json.text("installer", each.toolkit.installer);
    });
    json.objects("selections", survey.selections, [&](const ToolkitSelection &selection) {
      json.text("by", selection.name);
      path("path", selection.path);
      json.textIfAny("release", selection.release ? selection.release->str() : "");
    });
    json.objects("hostCompilers", survey.hostCompilers, [&](const HostCompiler &compiler) {
      json.text("by", compiler.selectedBy);
      path("path", compiler.program);
      json.textIfAny("family", compiler.family);
      json.textIfAny("version", compiler.version);
    });
    json.textIfAny("driver", survey.driver.version);
    json.objects("gpus", survey.driver.gpus, [&](const Gpu &gpu) {
      json.text("name", gpu.name);
      json.textIfAny("architecture", gpu.architecture == 0 ? "" : fmt::format("sm_{}", gpu.architecture));
    });
    json.objects("problems", problems, [&](const MachineProblem &problem) {
      json.text("check", problem.check);
      json.text("severity", severityName(problem.severity));
      json.text("message", problem.message);
      json.text("remedy", problem.remedy);
    });
  });
  out << '\n';
}

struct DoctorFlags {
  ProjectFlags project;
  std::string sysroot = "/";
  bool removeToolkits = false;
};

llvm::Expected<Outcome> doctor(const DoctorFlags &flags) {
  const std::string &format = flags.project.format;
  if (llvm::Error error = checkTextOrJson("doctor", format))
    return error;
  if (!llvm::sys::fs::is_directory(flags.sysroot))
    return failure("--sysroot: '{}' is not a folder", flags.sysroot);
  llvm::Expected<Request> request = makeRequest(flags.project, BaselineUse::Replace);
  if (!request)
    return request.takeError();
  if (flags.removeToolkits) {
    llvm::Expected<size_t> count = removeFetchedToolkits(request->settings.cacheDirectory);
    if (!count)
      return count.takeError();
    llvm::outs() << "Removed " << counted(*count, "fetched toolkit") << ".\n";
    return Outcome::Clean;
  }
  const Version target = request->settings.to;
  const MachineSurvey survey = surveyMachine(Path(flags.sysroot));
  const Problems problems = diagnose(survey, request->settings);
  if (format == "json") {
    writeDiagnosisAsJson(llvm::outs(), survey, problems, target);
  } else {
    writeSurvey(llvm::outs(), survey, *findRelease(target));
    writeProblems(llvm::outs(), problems, target);
  }
  return !problems.empty() && problems.front().severity >= request->failOn ? Outcome::Problems : Outcome::Clean;
}

} // namespace

Subcommand doctorCommand() {
  const auto flags = std::make_shared<DoctorFlags>();
  std::vector<Flag> options = flags->project.flags();
  std::erase_if(options,
                [](const Flag &flag) { return !llvm::is_contained({"--to", "--gpus", "--fail-on"}, flag.names); });
  options.push_back({"--format", "FORMAT", "text (the default) or json", &flags->project.format});
  options.push_back(
      {"--sysroot", "DIR", "Look for /usr/local/cuda and the other usual folders under DIR", &flags->sysroot});
  options.push_back(
      {"--remove-toolkits", "", "Delete what --fetch-toolkit put into the cache", &flags->removeToolkits});
  return {"doctor", "Compare this machine's toolkits, host compiler, driver and GPUs with the target", options,
          [flags] { return doctor(*flags); }};
}

} // namespace culift
