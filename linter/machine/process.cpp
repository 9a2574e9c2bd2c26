#include "machine/process.h"

#include "model/error.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include "machine/write_fence.h"
#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

namespace culift {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kLargestOutput = size_t{16} << 20;
constexpr int kCouldNotStart = 127;
constexpr int kSignalBase = 128;

/// The child has a process group of its own, out of the terminal's reach, so signals are caught and passed on.
class InterruptWatch {
public:
  InterruptWatch() {
    const std::scoped_lock lock(mutex);
    if (watches++ > 0)
      return;
    caught = false;
    struct sigaction action = {};
    action.sa_handler = [](int) { caught = true; };
    for (size_t i = 0; i < kSignals.size(); ++i)
      if (::sigaction(kSignals[i], nullptr, &previous[i]) == 0 && previous[i].sa_handler != SIG_IGN)
        ::sigaction(kSignals[i], &action, nullptr);
  }
  ~InterruptWatch() {
    const std::scoped_lock lock(mutex);
    if (--watches == 0)
      for (size_t i = 0; i < kSignals.size(); ++i)
        ::sigaction(kSignals[i], &previous[i], nullptr);
  }
  InterruptWatch(const InterruptWatch &) = delete;
  InterruptWatch &operator=(const InterruptWatch &) = delete;

  bool fired() const { return caught; }

private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};
  // Signal handlers belong to the whole process, so all threads share one set.
  static inline std::atomic<bool> caught = false;
  static inline std::mutex mutex;
  static inline int watches = 0;
  static inline std::array<struct sigaction, kSignals.size()> previous{};
};

class Pipe {
public:
  Pipe() {
    if (::pipe2(ends_.data(), O_CLOEXEC) != 0)
      ends_ = {-1, -1};
  }
  ~Pipe() {
    close(0);
    close(1);
  }
  Pipe(const Pipe &) = delete;
  Pipe &operator=(const Pipe &) = delete;

  int reading() const { return ends_[0]; }
  int writing() const { return ends_[1]; }
  void closeWriting() { close(1); }

  /// What is waiting; at the end of the stream nothing, and the pipe is closed.
  std::string take() {
    std::string text(65536, '\0');
    const ssize_t count = ::read(reading(), text.data(), text.size());
    if (count == 0 || (count < 0 && errno != EINTR))
      close(0);
    text.resize(std::max<ssize_t>(count, 0));
    return text;
  }

private:
  void close(size_t end) {
    if (ends_[end] >= 0)
      ::close(std::exchange(ends_[end], -1));
  }

  std::array<int, 2> ends_{};
};

void appendBounded(std::string &text, std::string_view more) {
  text += more;
  if (text.size() > kLargestOutput)
    text.replace(kLargestOutput / 4, kLargestOutput / 2, "\n[output left out]\n");
}

bool isProgram(Path file) {
  return llvm::sys::fs::is_regular_file(file.str()) && ::access(file.str().c_str(), X_OK) == 0;
}

Path findProgramIn(std::string_view name, std::string_view searchPath) {
  for (const Path folder : foldersIn(searchPath))
    if (isProgram(folder / name))
      return folder / name;
  return {};
}

Path programOf(const Invocation &invocation) {
  const std::string &name = invocation.words.front();
  if (name.find('/') != std::string::npos) {
    const Path file = invocation.directory.empty() ? Path(name) : invocation.directory / name;
    return isProgram(file) ? file : Path();
  }
  const auto path = invocation.environment.find("PATH");
  return path == invocation.environment.end() ? findProgram(name) : findProgramIn(name, path->second);
}

std::vector<std::string> environmentOf(const Invocation &invocation) {
  std::vector<std::string> entries;
  for (char **entry = environ; *entry != nullptr; ++entry)
    if (!invocation.environment.contains(llvm::StringRef(*entry).split('=').first.str()))
      entries.emplace_back(*entry);
  for (const auto &[name, value] : invocation.environment)
    entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char *> pointersTo(std::vector<std::string> &strings) {
  std::vector<char *> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string &each) { return each.data(); });
  return pointers;
}

pid_t start(Path program, const Invocation &invocation, const Pipe &output, const Pipe &errors) {
  std::vector<std::string> words = invocation.words;
  std::vector<std::string> environment = environmentOf(invocation);
  const std::vector<char *> wordPointers = pointersTo(words);
  const std::vector<char *> environmentPointers = pointersTo(environment);
  const char *directory = invocation.directory.empty() ? "." : invocation.directory.str().c_str();
  const pid_t child = ::fork();
  if (child != 0) {
    // Set on both sides, since either may run first.
    if (child > 0)
      ::setpgid(child, child);
    return child;
  }
  ::setpgid(0, 0);
  ::signal(SIGPIPE, SIG_DFL);
  if (invocation.fence)
    invocation.fence->enter();
  const int nothing = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (nothing >= 0 && ::dup2(nothing, STDIN_FILENO) >= 0 && ::dup2(output.writing(), STDOUT_FILENO) >= 0 &&
      ::dup2(errors.writing(), STDERR_FILENO) >= 0 && ::chdir(directory) == 0)
    ::execve(program.str().c_str(), wordPointers.data(), environmentPointers.data());
  ::_exit(kCouldNotStart);
}

/// Waits briefly for output. False if none came.
bool collect(Pipe &output, Pipe &errors, ProcessResult &result, int milliseconds) {
  std::array<pollfd, 2> waiting{{{output.reading(), POLLIN, 0}, {errors.reading(), POLLIN, 0}}};
  if (::poll(waiting.data(), waiting.size(), milliseconds) <= 0)
    return false;
  if (waiting[0].revents != 0) {
    const std::string text = output.take();
    result.isStandardOutputCut |= result.standardOutput.size() + text.size() > kLargestOutput;
    appendBounded(result.standardOutput, text);
    appendBounded(result.output, text);
  }
  if (waiting[1].revents != 0)
    appendBounded(result.output, errors.take());
  return true;
}

/// Leaves the child unreaped, so that its number still names its group.
bool hasEnded(pid_t child) {
  siginfo_t info = {};
  return ::waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == child;
}

} // namespace

llvm::Expected<ProcessResult> runProcess(const Invocation &invocation) {
  const Path program = programOf(invocation);
  if (program.empty())
    return failure("cannot run '{}': no such program", invocation.words.front());
  const InterruptWatch interrupt;
  Pipe output;
  Pipe errors;
  const pid_t child = output.reading() < 0 || errors.reading() < 0 ? -1 : start(program, invocation, output, errors);
  if (child < 0)
    return failure("cannot run '{}': {}", invocation.words.front(), llvm::errnoAsErrorCode().message());
  output.closeWriting();
  errors.closeWriting();

  ProcessResult result;
  const Clock::time_point deadline = Clock::now() + invocation.timeLimit;
  while (!hasEnded(child) && !interrupt.fired() && !result.timedOut) {
    collect(output, errors, result, output.reading() < 0 && errors.reading() < 0 ? 2 : 50);
    result.timedOut = Clock::now() >= deadline && !hasEnded(child);
  }
  if (result.timedOut || interrupt.fired())
    ::kill(-child, SIGKILL);
  // A server that the child left behind, such as a compiler cache, may hold the pipes open for ever.
  const Clock::time_point lastCall = Clock::now() + std::chrono::seconds(1);
  while (collect(output, errors, result, 0) && Clock::now() < lastCall) {
  }
  // A program stuck in a faulty driver does not even die, so that wait has a limit too.
  while (!hasEnded(child) && Clock::now() < lastCall)
    ::poll(nullptr, 0, 2);
  int status = SIGKILL;
  ::waitpid(child, &status, WNOHANG);
  if (interrupt.fired())
    return failure("interrupted");
  result.status = WIFSIGNALED(status) ? kSignalBase + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

std::vector<Path> foldersIn(std::string_view list) {
  std::vector<Path> folders;
  for (const llvm::StringRef folder : llvm::split(list, ':'))
    if (!folder.empty())
      folders.emplace_back(folder);
  return folders;
}

std::string environmentValue(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

Path findProgram(std::string_view name) { return findProgramIn(name, environmentValue("PATH")); }

} // namespace culift
