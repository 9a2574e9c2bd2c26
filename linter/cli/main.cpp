#include "cli/command_line.h"
#include "model/error.h"
#include "text/characters.h"

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <new>

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

namespace culift {
namespace {

constexpr int kCouldNotRun = 2;

/// Paths are spelled from the folder as the kernel knows it, so that ".." means the same to everyone.
llvm::Error settleWorkingDirectory() {
  std::error_code error;
  const std::filesystem::path here = std::filesystem::current_path(error);
  if (error)
    return failure("cannot read the working directory: {}", error.message());
  setenv("PWD", here.c_str(), /*replace=*/1);
  return llvm::Error::success();
}

void prepareStreams() {
  // A reader that leaves early must not stop a fix halfway. Unlike SIG_IGN, a handler is not passed on to programs.
  std::signal(SIGPIPE, [](int) {});
  const char *noColour = std::getenv("NO_COLOR");
  for (llvm::raw_fd_ostream *stream : {&llvm::outs(), &llvm::errs()})
    stream->enable_colors(stream->has_colors() && !(noColour && *noColour));
}

/// A fix that this cuts short is finished by the next run, as after a kill.
[[noreturn]] void runOutOfMemory() {
  llvm::errs() << "culift: out of memory; raise the limit, or give it less to read\n";
  std::_Exit(kCouldNotRun);
}

llvm::Error finishOutput() {
  llvm::outs().flush();
  const std::error_code error = llvm::outs().error();
  llvm::outs().clear_error();
  return error && error != std::errc::broken_pipe ? failure("cannot write the output: {}", error.message())
                                                  : llvm::Error::success();
}

int run(int argc, char **argv) {
  prepareStreams();
  std::set_new_handler(runOutOfMemory);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { runOutOfMemory(); });
  Outcome outcome = Outcome::Clean;
  llvm::Error error = settleWorkingDirectory();
  if (!error)
    error = runCommandLine(argc, argv, allCommands()).moveInto(outcome);
  error = llvm::joinErrors(std::move(error), finishOutput());
  const int status = error ? kCouldNotRun : static_cast<int>(outcome);
  llvm::handleAllErrors(std::move(error), [](const llvm::ErrorInfoBase &cause) {
    llvm::errs() << "culift: " << printable(cause.message()) << '\n';
  });
  llvm::errs().clear_error();
  return status;
}

} // namespace
} // namespace culift

int main(int argc, char **argv) { return culift::run(argc, argv); }
