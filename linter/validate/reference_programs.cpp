#include "validate/reference_programs.h"

#include "binary/binary_file.h"
#include "knowledge/embedded.h"
#include "report/report.h"
#include "validate/failure_causes.h"
#include "validate/reference_commands.h"
#include "validate/toolkit_use.h"
#include "validate/workspace.h"

#include "machine/process.h"
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>

namespace culift {
namespace {

constexpr std::string_view kKernels = "kernels/";
// Status 0 alone would also be what a launcher gives that only queues the job.
constexpr std::string_view kSuccess = "values match the CPU";

bool isLegacy(const Row &program) { return program["sources"].starts_with("legacy/"); }

/// The rest of the first line that holds `mark`. A launcher may put a label before it.
std::optional<std::string> lineAfter(llvm::StringRef output, llvm::StringRef mark) {
  if (!output.contains(mark))
    return std::nullopt;
  return output.split(mark).second.split('\n').first.trim().str();
}

} // namespace

llvm::Error References::unpack() const {
  for (const auto &[path, text] : embeddedFiles())
    if (path.starts_with(kKernels))
      if (llvm::Error error = writeScratchFile(folder_ / path.substr(kKernels.size()), text))
        return error;
  return llvm::Error::success();
}

std::optional<ProcessResult> References::failureToMake(const std::string &title, const std::string &command,
                                                       const std::vector<Path> &outputs) {
  const Files disk;
  std::string inputs = command;
  for (const char *name : {"CXX", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "LIBRARY_PATH"})
    inputs += "\n" + llvm::sys::Process::GetEnv(name).value_or("");
  for (const Path compiler : {toolkit_.nvcc, findProgram("gcc"), findProgram("c++")})
    inputs += fmt::format("\n{} {}", compiler.str(), compiler.empty() ? 0 : disk.modified(compiler).value_or(0));
  const auto keyOf = [&](Path output) { return cache_.keyOf(inputs + output.relativeTo(folder_)); };

  std::map<Path, std::string> kept;
  for (const Path output : outputs)
    if (std::optional<std::string> bytes = cache_.load(keyOf(output)))
      kept[output] = std::move(*bytes);
  if (kept.size() == outputs.size()) {
    for (const auto &[output, bytes] : kept) {
      if (llvm::Error error = writeScratchFile(output, bytes))
        runner_.abandon(std::move(error));
      std::ignore = llvm::sys::fs::setPermissions(output.str(), llvm::sys::fs::owner_all);
    }
    return std::nullopt;
  }

  ProcessResult result = runner_.run(title, command, folder_, environment_);
  if (!result.succeeded())
    return result;
  for (const Path output : outputs)
    if (const auto bytes = llvm::MemoryBuffer::getFile(output.str()))
      cache_.store(keyOf(output), (*bytes)->getBuffer());
  return std::nullopt;
}

ValidationStep References::migrateLegacyForms(const Migrator &migrate) {
  const FixResult result = migrate(folder_);
  for (const FileChange &change : result.changes)
    if (llvm::Error error = writeScratchFile(change.file, change.after))
      return runner_.abandon(std::move(error));
  if (result.left.empty())
    return ValidationStep::passed(
        fmt::format("rewrote {} in the legacy programs first", counted(result.fixed.size(), "device-side wait")));
  return ValidationStep::failed("culift could not migrate its own reference programs, which is a bug in culift",
                                {result.left.front().message, result.left.front().manual});
}

ValidationStep References::build(const std::vector<Recipe> &recipes, const Migrator &migrate) {
  if (llvm::Error error = unpack())
    return runner_.abandon(std::move(error));
  std::vector<Row> programs;
  std::vector<std::string_view> tooNew;
  for (const Row &row : readTable("reference-programs")) {
    if (row.version("since") <= toolkit_.release)
      programs.push_back(row);
    else
      tooNew.push_back(row["name"]);
  }

  std::vector<std::string> details;
  if (llvm::any_of(programs, isLegacy)) {
    ValidationStep migration = migrateLegacyForms(migrate);
    if (migration.status != ValidationStep::Status::Passed)
      return migration;
    details.push_back(migration.summary);
  }
  if (!tooNew.empty())
    details.push_back(fmt::format("left out, since they need a newer CUDA: {}", fmt::join(tooNew, ", ")));

  for (const auto &[index, recipe] : llvm::enumerate(recipes)) {
    for (const Row &program : llvm::ArrayRef(programs).take_front(index == 0 ? programs.size() : 1)) {
      const std::string_view name = program["name"];
      Built built{std::string(name), std::string(name)};
      if (index > 0)
        built = {fmt::format("{}-{}", name, index + 1), fmt::format("{} with {}", name, recipe.str())};
      built.object = folder_ / referenceObject(built.name, program.list("sources").front());
      const std::string command = commandToBuild(program, built.name, recipe, libraryFolderOf(toolkit_));
      std::vector<Path> outputs = {built.object, folder_ / built.name / "program"};
      if (recipe.linking == Recipe::Linking::SharedLibrary)
        outputs.push_back(folder_ / built.name / "libprogram.so");
      if (const std::optional<ProcessResult> result = failureToMake(built.name, command, outputs))
        return ValidationStep::failed(
            fmt::format("the build of {} with {} {}", name, recipe.str(), runner_.ending(*result)),
            diagnose(result->output, toolkit_.release));
      built_.push_back(built);
      if (index > 0)
        details.push_back("also " + built.title);
    }
  }
  return ValidationStep::passed(
      fmt::format("built {} with {}", counted(programs.size(), "program"), recipes.front().str()), std::move(details));
}

ValidationStep References::findGpu(const Recipe &recipe) {

  if (const std::optional<ProcessResult> built =
          failureToMake("building the probe", nvccOf(recipe) + " find_gpu.cu -o find_gpu", {folder_ / "find_gpu"}))
    return ValidationStep::failed("the build of the GPU probe " + runner_.ending(*built),
                                  diagnose(built->output, toolkit_.release));
  const ProcessResult result = runner_.runOnGpu("looking for a GPU", "./find_gpu", folder_, environment_);
  if (const std::optional<std::string> reason = lineAfter(result.output, "no GPU: "); reason && result.succeeded())
    return ValidationStep::skipped("no GPU: " + *reason);
  if (const std::optional<std::string> gpu = lineAfter(result.output, "GPU: "); gpu && result.succeeded()) {
    llvm::StringRef(*gpu).split("(sm_").second.consumeInteger(10, gpu_);
    return ValidationStep::passed(*gpu);
  }
  return ValidationStep::failed(result.succeeded()
                                    ? "the GPU probe gave no answer; --launcher must wait for its command"
                                    : "the GPU probe " + runner_.ending(result),
                                diagnose(result.output, toolkit_.release));
}

// With rdc the runtime blames a missing symbol where the whole image is missing, so the object is asked first.
std::vector<std::string> References::causesOf(const Built &program, std::string_view output) const {
  const BinaryFile file = readBinaryFile(program.object);
  const std::vector<DeviceImage> images =
      file.objects.empty() ? std::vector<DeviceImage>() : file.objects.front().images();
  if (images.empty() || gpu_ == 0 || llvm::any_of(images, [&](const DeviceImage &image) { return image.runsOn(gpu_); }))
    return namedCauses(output, toolkit_.release);
  return {fmt::format("cause: No kernel image for this GPU: it is sm_{}, and the build makes only {}", gpu_,
                      fmt::join(llvm::map_range(images, std::mem_fn(&DeviceImage::name)), ", ")),
          fmt::format("remedy: Build for sm_{} too, or add PTX for an architecture no newer than that.", gpu_)};
}

ValidationStep References::run() {
  std::vector<std::string> details;
  std::vector<std::string_view> passed;
  std::vector<std::string> causes;
  for (const Built &program : built_) {
    const std::string &name = program.name;
    const ProcessResult result = runner_.runOnGpu(name, name + "/program", folder_, environment_);
    if (result.succeeded() && llvm::StringRef(result.output).contains(kSuccess)) {
      passed.push_back(name);
      continue;
    }
    const std::vector<std::string> lines = tellingLines(result.output);
    details.push_back(fmt::format("{}: {}", program.title,
                                  lines.empty() || result.timedOut ? runner_.ending(result) : lines.front()));
    for (std::string &line : causesOf(program, result.output))
      if (!llvm::is_contained(causes, line))
        causes.push_back(std::move(line));
  }
  if (details.empty())
    return ValidationStep::passed(fmt::format("all {} match the CPU", counted(built_.size(), "program")),
                                  {fmt::to_string(fmt::join(passed, ", "))});
  const std::string summary = fmt::format("{} of {} failed", details.size(), counted(built_.size(), "program"));
  llvm::append_range(details, causes);
  return ValidationStep::failed(summary, std::move(details));
}

} // namespace culift
