#include "source/run/worker_pool.h"

#include "model/error.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Compiler.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/ErrorHandling.h>
#include <malloc.h>

namespace culift {
namespace {

using Task = std::function<std::string(size_t)>;

constexpr rlim_t kMostMemory = rlim_t{4} << 30;
constexpr int kOutOfMemoryStatus = 75;

/// The lower of our own limit and the user's.
rlim_t memoryLimit() {
  rlim_t lowest = kMostMemory;
  for (const int resource : {RLIMIT_DATA, RLIMIT_AS})
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      lowest = std::min(lowest, limit.rlim_cur);
  return lowest;
}

bool sendAll(int socket, const void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t sent = llvm::sys::RetryAfterSignal(-1, ::send, socket, static_cast<const char *>(data) + done,
                                                     size - done, MSG_NOSIGNAL);
    if (sent <= 0)
      return false;
    done += sent;
  }
  return true;
}

bool receiveAll(int socket, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = llvm::sys::RetryAfterSignal(-1, ::read, socket, static_cast<char *>(data) + done, size - done);
    if (got <= 0)
      return false;
    done += got;
  }
  return true;
}

void limitResources() {
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  std::set_new_handler([] { _exit(kOutOfMemoryStatus); });
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { _exit(kOutOfMemoryStatus); });
  // AddressSanitizer reserves terabytes at start-up.
  if (const rlimit memory{memoryLimit(), memoryLimit()}; !LLVM_ADDRESS_SANITIZER_BUILD)
    setrlimit(RLIMIT_DATA, &memory);
}

[[noreturn]] void serve(int socket, const WorkerLimits &limits, const Task &task) {
  limitResources();
  // Each task would otherwise hand its memory back, and the next fault it in again.
  constexpr int kKeptBytes = 256 << 20, kLargestFromHeap = 32 << 20;
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
  // The parent reports a failure in its own words.
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  for (size_t index = 0; receiveAll(socket, &index, sizeof index);) {
    alarm(limits.timePerTask.count());
    const std::string bytes = task(index);
    alarm(0);
    const size_t size = bytes.size();
    if (!sendAll(socket, &size, sizeof size) || !sendAll(socket, bytes.data(), size))
      break;
  }
  _exit(0);
}

struct Worker {
  pid_t process = -1;
  int socket = -1;
  size_t task = 0;
  std::chrono::steady_clock::time_point since;
};

llvm::Expected<Worker> startWorker(const std::vector<Worker> &others, const WorkerLimits &limits, const Task &task) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return failure("no process could be started: {}", llvm::sys::StrError());
  const pid_t process = fork();
  if (process == 0) {
    // A worker ends when the parent's end of its socket closes, so no sibling may hold a copy.
    close(ends[0]);
    for (const Worker &other : others)
      close(other.socket);
    serve(ends[1], limits, task);
  }
  const std::string reason = llvm::sys::StrError();
  close(ends[1]);
  if (process > 0)
    return Worker{process, ends[0]};
  close(ends[0]);
  return failure("no process could be started: {}", reason);
}

/// Returns its wait status.
int stopWorker(Worker &worker) {
  close(std::exchange(worker.socket, -1));
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, ::waitpid, worker.process, &status, 0);
  return status;
}

llvm::Expected<std::string> collect(Worker &worker, const WorkerLimits &limits) {
  size_t size = 0;
  if (receiveAll(worker.socket, &size, sizeof size))
    if (std::string bytes(size, '\0'); receiveAll(worker.socket, bytes.data(), size))
      return bytes;
  const int status = stopWorker(worker);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    return failure("the parser took longer than the limit of {} s", limits.timePerTask.count());
  if (WIFEXITED(status) && WEXITSTATUS(status) == kOutOfMemoryStatus)
    return failure("the parser needed more than the limit of {} MiB of memory", memoryLimit() >> 20);
  return failure("the parser crashed");
}

size_t takeFirst(std::deque<size_t> &tasks) {
  const size_t first = tasks.front();
  tasks.pop_front();
  return first;
}

/// Starts its next task, or stops it if there is none.
void assign(Worker &worker, std::deque<size_t> &tasks) {
  if (tasks.empty()) {
    stopWorker(worker);
    return;
  }
  worker.task = takeFirst(tasks);
  worker.since = std::chrono::steady_clock::now();
  sendAll(worker.socket, &worker.task, sizeof worker.task);
}

} // namespace

void runIsolated(std::deque<size_t> tasks, WorkerLimits &limits, const Task &task,
                 const std::function<void(size_t, llvm::Expected<std::string>)> &finished) {
  const auto giveUpIfLate = [&] {
    while (limits.timeSpent > limits.timeInAll && !tasks.empty())
      finished(takeFirst(tasks), failure("not checked: parsing reached the limit of {} s for one run; run again, which "
                                         "goes on from the cache",
                                         limits.timeInAll.count()));
  };
  giveUpIfLate();
  std::vector<Worker> workers;
  while (!tasks.empty() || !workers.empty()) {
    while (!tasks.empty() && workers.size() < std::max(limits.processes, 1U)) {
      llvm::Expected<Worker> worker = startWorker(workers, limits, task);
      if (worker) {
        assign(workers.emplace_back(*worker), tasks);
        continue;
      }
      const std::string reason = llvm::toString(worker.takeError());
      if (!workers.empty())
        break;
      finished(takeFirst(tasks), failure("{}", reason));
    }
    std::vector<pollfd> waits;
    waits.reserve(workers.size());
    for (const Worker &worker : workers)
      waits.push_back({worker.socket, POLLIN, 0});
    if (waits.empty() || poll(waits.data(), waits.size(), -1) < 0)
      continue;
    for (auto [worker, wait] : llvm::zip(workers, waits)) {
      if (wait.revents == 0)
        continue;
      const size_t done = worker.task;
      llvm::Expected<std::string> result = collect(worker, limits);
      limits.timeSpent += std::chrono::steady_clock::now() - worker.since;
      giveUpIfLate();
      if (result)
        assign(worker, tasks);

      finished(done, std::move(result));
    }
    std::erase_if(workers, [](const Worker &worker) { return worker.socket < 0; });
  }
}

} // namespace culift
