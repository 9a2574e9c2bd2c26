#include "cli/analysis.h"
#include "cli/write_baseline.h"
#include "model/error.h"
#include "model/file_kinds.h"
#include "model/product.h"
#include "report/style.h"

#include "text/characters.h"
#include <fmt/ranges.h>

namespace culift {
namespace {

constexpr std::string_view kBaselineName = ".culift-baseline.json";

struct InitFlags {
  ProjectFlags project;
  std::string folder;
  bool baseline = false;
};

std::string configFor(const Settings &settings, bool hasBaseline) {
  std::string config = fmt::format("version: 1\nto: {}\n", settings.to.str());
  config += settings.from ? fmt::format("from: {}\n", settings.from->str())
                          : "# from: X.Y  # The release being left. Safe fixes still build with it.\n";
  if (!settings.gpus.empty())
    config += fmt::format("gpus: [sm_{}]\n", fmt::join(settings.gpus, ", sm_"));
  return hasBaseline ? config + fmt::format("baseline: {}\n", kBaselineName) : config;
}

llvm::Expected<Outcome> init(InitFlags flags) {
  if (!flags.folder.empty())
    flags.project.paths = {flags.folder};
  llvm::Expected<Request> request = makeRequest(flags.project);
  if (!request)
    return request.takeError();
  if (!request->config.empty())
    return failure("{} exists already, and is not overwritten", request->config.shown());
  Settings &settings = request->settings;
  request->paths = {settings.root};
  const Analysis analysis = analyze(*request, Files());
  if (analysis.foundNothingToRead)
    return failure("found no source or build file in '{}'", settings.root.str());
  settings.from = settings.from ? settings.from : analysis.unlisted.inferredFrom;
  if (flags.baseline)
    if (llvm::Error error = writeBaseline(*request, settings.root / kBaselineName).takeError())
      return error;

  const Path file = settings.root / kConfigName;
  const std::string config = configFor(settings, flags.baseline);
  if (llvm::Error error = llvm::writeToOutput(file.str(), [&](llvm::raw_ostream &out) {
        out << config;
        return llvm::Error::success();
      }))
    return error;
  llvm::outs() << "Wrote " << printable(file.shown()) << ":\n\n" << config << '\n';
  for (const std::string &remark : analysis.unlisted.remarks)
    llvm::outs() << printable(remark) << '\n';
  llvm::outs()
      << "To check each commit, add this to .pre-commit-config.yaml:\n\n"
         "repos:\n  - repo: local\n    hooks:\n      - id: culift\n        name: culift check\n"
         "        entry: culift check\n        language: system\n        require_serial: true\n\nNext: culift check\n";
  return Outcome::Clean;
}

} // namespace

Subcommand initCommand() {
  const auto flags = std::make_shared<InitFlags>();
  std::vector<Flag> all{{"FOLDER", "", "A folder of the project (default: .)", &flags->folder}};
  llvm::copy_if(flags->project.flags(), std::back_inserter(all),
                [](const Flag &flag) { return llvm::is_contained({"--to", "--from", "--gpus"}, flag.names); });
  all.push_back(
      {"--baseline", "", "Also record today's findings, so that only new ones are reported", &flags->baseline});
  return {"init", "Write the project's config, and print the lines for its hook", all,
          [flags] { return init(*flags); }};
}

} // namespace culift
