#include "validate/run_comparison.h"

#include "report/report.h"
#include "validate/data_comparison.h"

namespace culift {
namespace {

using Status = ValidationStep::Status;

/// By their size and their turn among copies of that size, since a fix's own helper may add some.
std::map<std::pair<size_t, size_t>, const GpuTrace::Copy *> copiesByTurn(const GpuTrace &trace) {
  std::map<size_t, size_t> turns;
  std::map<std::pair<size_t, size_t>, const GpuTrace::Copy *> copies;
  for (const GpuTrace::Copy &copy : trace.copies)
    if (!copy.kernel.empty())
      copies[{copy.bytes, turns[copy.bytes]++}] = &copy;
  return copies;
}

Difference compareCopies(const GpuTrace &old, const GpuTrace &again, const GpuTrace &now, double tolerance) {
  const auto first = copiesByTurn(old), second = copiesByTurn(again), third = copiesByTurn(now);
  const auto countOf = [](const auto &copies, size_t bytes) {
    return std::distance(copies.lower_bound({bytes, 0}), copies.lower_bound({bytes + 1, 0}));
  };
  std::map<const GpuTrace::Copy *, std::string> differences;
  std::map<size_t, bool> isAligned;
  size_t compared = 0;
  for (const auto &[turn, copy] : first) {
    const auto [aligned, isNew] = isAligned.try_emplace(turn.first);
    if (isNew)
      aligned->second = countOf(first, turn.first) == countOf(second, turn.first) &&
                        countOf(first, turn.first) == countOf(third, turn.first);
    if (!aligned->second || copy->start.empty() || copy->start.size() != third.at(turn)->start.size())
      continue;
    ++compared;
    if (std::optional<std::string> how =
            differenceInData(copy->start, second.at(turn)->start, third.at(turn)->start, tolerance))
      differences[third.at(turn)] = std::move(*how);
  }
  if (differences.empty())
    return {compared ? ValidationStep::passed(
                           fmt::format("{} of {} from the GPU equal", compared, counted(first.size(), "result")))
                     : ValidationStep::skipped("no result from the GPU could be compared")};
  const auto &[copy, how] = *differences.begin();
  return {ValidationStep::failed(
              fmt::format("copy {} from the GPU ({} bytes, after the kernel '{}') differs from the baseline",
                          copy - now.copies.data() + 1, copy->bytes, copy->kernel),
              {how}),
          copy->kernel};
}

ValidationStep compareFiles(const Observation &old, const Observation &again, const Observation &now,
                            const Leeway &leeway) {
  size_t compared = 0;
  for (const auto &[name, bytes] : old.files) {
    if (!again.files.contains(name))
      continue;
    if (!now.files.contains(name))
      return ValidationStep::failed(fmt::format("the file {} is no longer written", name));
    ValidationStep step;
    if (bytes.find('\0') == std::string::npos)
      step = compareOutputs(bytes, again.files.at(name), now.files.at(name), leeway);
    else if (const std::optional<std::string> how =
                 differenceInData(bytes, again.files.at(name), now.files.at(name), leeway.tolerance))
      step = ValidationStep::failed("", {*how});
    if (step.status == Status::Failed)
      return ValidationStep::failed(fmt::format("the file {} differs from the baseline", name), step.details);
    ++compared;
  }
  return compared ? ValidationStep::passed(counted(compared, "written file") + " equal")
                  : ValidationStep::skipped("no file is written");
}

template <typename Measure>
double bestOf(std::span<const Observation> runs, Measure measure) {
  return std::ranges::min(llvm::map_range(runs, measure));
}

} // namespace

Difference compareResults(const Observation &old, const Observation &again, const Observation &now,
                          const Leeway &leeway) {
  for (const std::string &call : now.gpu.failedCalls)
    if (old.gpu.isWatched && !old.gpu.failedCalls.contains(call) && !again.gpu.failedCalls.contains(call))
      return {ValidationStep::failed(call + ", which it did not in the baseline")};
  const Difference copies = compareCopies(old.gpu, again.gpu, now.gpu, leeway.tolerance);
  const std::array parts = {old.isOutputCut || now.isOutputCut
                                ? ValidationStep::skipped("the output is too long to be kept whole")
                                : compareOutputs(old.output, again.output, now.output, leeway),
                            copies.step, compareFiles(old, again, now, leeway)};
  std::map<Status, std::vector<std::string>> summaries;
  std::vector<std::string> details;
  for (const ValidationStep &part : parts) {
    summaries[part.status].push_back(part.summary);
    llvm::append_range(details, part.details);
  }
  if (summaries.contains(Status::Failed))
    return {ValidationStep::failed(llvm::join(summaries[Status::Failed], "; "), details), copies.kernel};
  if (!summaries.contains(Status::Passed))
    return {ValidationStep::skipped(llvm::join(summaries[Status::Skipped], "; "))};
  return {ValidationStep::passed(llvm::join(summaries[Status::Passed], "; "), summaries[Status::Skipped])};
}

ValidationStep compareTimes(std::span<const Observation> old, std::span<const Observation> now) {
  constexpr double kMostRatio = 2;
  // Starting CUDA varies by this much, and a kernel's time by that.
  constexpr double kProgramNoise = 1, kKernelNoise = 1e-3;
  const auto whole = [](const Observation &run) { return run.seconds; };
  const double before = bestOf(old, whole), after = bestOf(now, whole);
  const std::string summary = fmt::format("{:.2f} s against {:.2f} s, {:.2f} times the baseline", after, before,
                                          after / std::max(before, 1e-3));
  std::vector<std::string> slower;
  if (after > kMostRatio * before + kProgramNoise)
    slower.emplace_back("the program is more than twice as slow");
  for (const std::string &name : llvm::make_first_range(old.front().gpu.kernelSeconds)) {
    const auto ofKernel = [&](const Observation &run) {
      return run.gpu.kernelSeconds.contains(name) ? run.gpu.kernelSeconds.at(name) : 0.0;
    };
    if (bestOf(old, ofKernel) > 0 && bestOf(now, ofKernel) > kMostRatio * bestOf(old, ofKernel) + kKernelNoise)
      slower.push_back(fmt::format("the kernel '{}' takes {:.1f} ms, and took {:.1f} ms", name,
                                   1e3 * bestOf(now, ofKernel), 1e3 * bestOf(old, ofKernel)));
  }
  return slower.empty() ? ValidationStep::passed(summary) : ValidationStep::failed(summary, slower);
}

} // namespace culift
