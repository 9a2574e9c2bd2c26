#include "validate/runner.h"

#include "model/error.h"
#include "text/shell_quoting.h"

#include <csignal>
#include <cstring>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

namespace culift {

bool Runner::step(std::string_view name, const std::function<ValidationStep()> &work) {
  if (!whyAbandoned_.empty())
    return false;
  current_ = name;
  currentLog_ = {};
  const auto start = std::chrono::steady_clock::now();
  ValidationStep &step = steps_.emplace_back(work());
  step.name = name;
  step.log = currentLog_;
  step.time = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
  return step.status == ValidationStep::Status::Passed;
}

bool Runner::stepUnless(std::string_view obstacle, std::string_view name, const std::function<ValidationStep()> &work) {
  return step(name, [&] { return obstacle.empty() ? work() : ValidationStep::skipped(std::string(obstacle)); });
}

void Runner::log(std::string_view text) {
  currentLog_ = logs_ / (current_ + ".log");
  std::error_code error;
  llvm::raw_fd_ostream stream(currentLog_.str(), error, llvm::sys::fs::OF_Append);
  if (!error) {
    stream << text;
    stream.close();
    error = stream.error();
    stream.clear_error();
  }
  if (error)
    abandon(failure("cannot write {}: {}", currentLog_.str(), error.message()));
}

ProcessResult Runner::run(std::string_view activity, const std::string &command, Path folder,
                          const Environment &environment) {
  ProcessResult result{.status = -1};
  if (!whyAbandoned_.empty())
    return result;
  progress_(current_, activity);
  log(fmt::format("$ cd {}\n$ {}\n", shellQuoted(folder.str()), command));
  Invocation invocation{{"/bin/sh", "-c", command}, folder, environment, timeLimit_, fence_.get()};
  invocation.environment["PWD"] = folder.str();
  if (llvm::Error error = runProcess(invocation).moveInto(result))
    abandon(std::move(error));
  else
    log(fmt::format("{}[{}]\n\n", result.output, ending(result)));
  return result;
}

ProcessResult Runner::runOnGpu(std::string_view activity, const std::string &command, Path folder,
                               const Environment &environment) {
  if (launcher_.empty())
    return run(activity, command, folder, environment);
  // A launcher may need privileges, which a process behind the fence cannot gain.
  std::unique_ptr<WriteFence> fence = std::move(fence_);
  ProcessResult result =
      run(activity, fmt::format("{} sh -c {}", launcher_, shellQuoted(command)), folder, environment);
  fence_ = std::move(fence);
  return result;
}

std::string Runner::ending(const ProcessResult &result) const {
  constexpr int kSignalBase = 128;
  if (result.timedOut)
    return fmt::format("was stopped at the time limit of {} s (--timeout)", timeLimit_.count());
  if (const int signal = result.status - kSignalBase; signal > 0 && signal <= SIGSYS)
    return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", result.status);
}

ValidationStep Runner::abandon(llvm::Error error) {
  const std::string message = llvm::toString(std::move(error));
  if (whyAbandoned_.empty())
    whyAbandoned_ = message;
  return ValidationStep::failed(message);
}

llvm::Expected<std::vector<ValidationStep>> Runner::finish() {
  if (!whyAbandoned_.empty())
    return failure("{}", whyAbandoned_);
  return std::move(steps_);
}

} // namespace culift
