#include "builds/workflows/read_workflows.h"

#include "builds/data/traced_data.h"
#include "builds/setups/pins.h"
#include "builds/setups/setup.h"
#include "builds/workflows/expressions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

using Kind = TracedData::Kind;
using Runs = Setup::Runs;

/// GitHub refuses a larger matrix, and GitLab sooner still.
constexpr size_t kMostJobs = 256;

/// An object gives keys such as "config.cuda".
void flatten(const std::string &key, const TracedData &value, Environment &into) {
  if (value.kind == Kind::String)
    into[key] = value.text;
  for (const TracedData &item : value.items)
    if (value.kind == Kind::Object)
      flatten(key.empty() ? item.key : key + "." + item.key, item, into);
}

Environment flattened(const TracedData &object) {
  Environment values;
  flatten("", object, values);
  return values;
}

std::vector<Environment> productOf(const TracedData &axes) {
  std::vector<Environment> jobs(1);
  for (const TracedData &axis : axes.items) {
    if (isOneOf(axis.key, {"include", "exclude"}))
      continue;
    for (const Environment &job : std::exchange(jobs, {}))
      for (const TracedData &value : axis.kind == Kind::Array ? std::span(axis.items) : std::span(&axis, 1))
        if (jobs.size() < 4 * kMostJobs)
          flatten(axis.key, value, jobs.emplace_back(job));
  }
  return jobs;
}

std::vector<Environment> jobsOfMatrix(const TracedData &matrix) {
  std::vector<Environment> jobs = productOf(matrix);
  const auto agrees = [&](const Environment &job, const Environment &entry) {
    return llvm::all_of(entry, [&](const auto &pair) {
      const auto found = job.find(pair.first);
      return found == job.end() || matrix[llvm::StringRef(pair.first).split('.').first].key.empty() ||
             found->second.str() == pair.second.str();
    });
  };
  for (const TracedData &entry : matrix["exclude"].items)
    std::erase_if(jobs, [&](const Environment &job) { return agrees(job, flattened(entry)); });
  if (!matrix["include"].items.empty())
    std::erase_if(jobs, [](const Environment &job) { return job.empty(); });
  const size_t original = jobs.size();
  for (const TracedData &written : matrix["include"].items) {
    const Environment entry = flattened(written);
    bool isMerged = false;
    for (Environment &job : std::span(jobs).first(original))
      if (agrees(job, entry)) {
        isMerged = true;
        for (const auto &[key, value] : entry)
          if (matrix[key].key.empty())
            job[key] = value;
      }
    if (!isMerged)
      jobs.push_back(entry);
  }
  jobs.resize(std::min(jobs.size(), kMostJobs));
  return jobs;
}

class WorkflowReader {
public:
  WorkflowReader(SetupReader &reader, Path file, const TracedData &top) : reader_(reader), file_(file), top_(top) {}

  void readGitHub() {
    for (const TracedData &job : top_["jobs"].items)
      for (const Environment &matrix : jobsOfMatrix(job["strategy"]["matrix"]))
        readGitHubJob(job, matrix);
  }

  void readGitLab() {
    for (const TracedData &job : top_.items) {
      if (job.kind != Kind::Object || isOneOf(job.key, {"variables", "default", "workflow", "include"}) ||
          isExtended(job.key))
        continue;
      std::vector<Environment> jobs;
      for (const TracedData &axes : inherited(job, "parallel")["matrix"].items)
        llvm::append_range(jobs, productOf(axes));
      jobs.resize(std::clamp<size_t>(jobs.size(), 1, kMostJobs));
      for (const Environment &matrix : jobs)
        readGitLabJob(job, matrix);
    }
  }

  /// Of other CI systems only the pins are read, and not which of them go together.
  void readOther() {
    Setup setup(reader_, file_);
    setup.noteAll(top_);
    setup.finish("CI job");
  }

  void readCompose() {
    for (const TracedData &service : top_["services"].items) {
      Setup setup(reader_, file_);
      setup.name("image", service["image"].text);
      for (const TracedData &argument : service["build"]["args"].items)
        setup.note(argument.key, argument.text);
      setup.finish("image");
    }
  }

private:
  static constexpr int kDeepestExtension = 11;

  static void exportAll(const TracedData &variables, Setup &setup, Environment &values) {
    for (const TracedData &variable : variables.items) {
      const TracedText value = withExpressions(variable.text, values);
      setup.exportVariable(variable.key, value);
      values["env." + llvm::StringRef(variable.key).lower()] = value;
    }
  }

  /// An input of an action or of a called workflow.
  static void noteInputs(const TracedData &inputs, Setup &setup, const Environment &values) {
    for (const TracedData &input : inputs.items) {
      const TracedText value = withExpressions(input.text, values);
      setup.note(input.key, value);
      if (llvm::StringRef(input.key).contains_insensitive("image"))
        setup.name("image", value, Runs::Maybe);
    }
  }

  void readGitHubJob(const TracedData &job, const Environment &matrix) {
    Environment values;
    Setup setup(reader_, file_);
    for (const auto &[key, value] : matrix) {
      values["matrix." + llvm::StringRef(key).lower()] = value;
      setup.name("setting", TracedText(key.substr(key.rfind('.') + 1) + "=") + value, Runs::Maybe);
    }
    exportAll(top_["env"], setup, values);
    exportAll(job["env"], setup, values);
    const TracedData &container = job["container"];
    setup.name("image",
               withExpressions((container.kind == Kind::Object ? container["image"] : container).text, values));
    noteInputs(job["with"], setup, values);
    for (const TracedData &step : job["steps"].items) {
      const std::optional<bool> runs = conditionHolds(step["if"].text, values);
      if (runs == false)
        continue;
      exportAll(step["env"], setup, values);
      noteInputs(step["with"], setup, values);
      if (!step["run"].text.empty() && !isOneOf(step["shell"].text.str(), {"pwsh", "powershell", "cmd", "python"}))
        setup.run(withExpressions(step["run"].text, values),
                  reader_.context.settings.root / step["working-directory"].text.str(),
                  runs && step["continue-on-error"].text.empty() ? Runs::Surely : Runs::Maybe);
    }
    setup.finish("CI job");
  }

  bool isExtended(const std::string &name) const {
    return name.starts_with('.') && llvm::any_of(top_.items, [&](const TracedData &job) {
             return llvm::any_of(job["extends"].strings(), [&](const TracedText &base) { return base.str() == name; });
           });
  }

  /// The job and what it extends, the weakest first.
  void addLayers(const TracedData &job, std::vector<const TracedData *> &layers, int depth = 0) const {
    for (const TracedText &base : job["extends"].strings())
      if (depth < kDeepestExtension && layers.size() < kMostJobs)
        addLayers(top_[base.str()], layers, depth + 1);
    layers.push_back(&job);
  }

  /// The strongest first.
  std::vector<const TracedData *> layersOf(const TracedData &job) const {
    std::vector<const TracedData *> layers{&top_, &top_["default"]};
    addLayers(job, layers);
    std::ranges::reverse(layers);
    return layers;
  }

  const TracedData &inherited(const TracedData &job, std::string_view key) const {
    for (const TracedData *layer : layersOf(job))
      if ((*layer)[key].kind != Kind::Other)
        return (*layer)[key];
    return job[key];
  }

  void readGitLabJob(const TracedData &job, Environment variables) {
    for (const TracedData *layer : layersOf(job))
      for (const TracedData &variable : (*layer)["variables"].items)
        variables.try_emplace(variable.key, (variable.kind == Kind::Object ? variable["value"] : variable).text);
    Setup setup(reader_, file_);
    for (const auto &[key, value] : variables)
      setup.exportVariable(key, expandVariables(reader_.context, value, variables));
    const TracedData &image = inherited(job, "image");
    setup.name("image", expandVariables(reader_.context, (image.kind == Kind::Object ? image["name"] : image).text,
                                        setup.variables()));
    Words lines = inherited(job, "before_script").strings();
    llvm::append_range(lines, inherited(job, "script").strings());
    setup.run(join(lines, "\n"), reader_.context.settings.root,
              inherited(job, "allow_failure").text.str() == "true" ? Runs::Maybe : Runs::Surely);
    setup.finish("CI job");
  }

  SetupReader &reader_;
  Path file_;
  const TracedData &top_;
};

auto readerFor(Path file, Path root) -> void (WorkflowReader::*)() {
  const std::string path = "/" + file.relativeTo(root);
  if (llvm::StringRef(path).contains("/.github/workflows/"))
    return &WorkflowReader::readGitHub;
  if (llvm::StringRef(path).contains("gitlab"))
    return &WorkflowReader::readGitLab;
  if (llvm::StringRef(file.name()).contains("compose"))
    return &WorkflowReader::readCompose;
  static const llvm::Regex otherSystem(
      R"(/(\.[a-z]*ci/|ci/|\.buildkite/|\.?(azure-pipelines|travis|appveyor|drone|cirrus|woodpecker)))");
  return otherSystem.match(path) && !llvm::StringRef(file.name()).starts_with("env") && file.name() != "meta.yaml"
             ? &WorkflowReader::readOther
             : nullptr;
}

} // namespace

Reading readWorkflows(const BuildContext &context) {
  SetupReader reader(context);
  for (const Path file : context.inventory.files) {
    const auto read = isOneOf(file.extension(), {".yml", ".yaml"}) ? readerFor(file, context.settings.root) : nullptr;
    if (!read || !mayNameRelease(context.files.text(file)))
      continue;
    if (llvm::Expected<TracedData> top = parseTracedYaml(context.files.text(file), file))
      (WorkflowReader(reader, file, *top).*read)();
    else
      reader.reading.gaps.push_back({Span::whole(file), llvm::toString(top.takeError())});
  }
  return std::move(reader.reading);
}

} // namespace culift
