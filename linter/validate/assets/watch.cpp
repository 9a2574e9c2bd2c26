// Loaded into a program by the CUDA driver, through CUDA_INJECTION64_PATH. It writes what the GPU handed back, the
// calls that failed and each kernel's time to $CULIFT_WATCH/<pid>.log, and the bytes themselves to <pid>.data.
#include <cupti.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

const size_t kMostOfOneCopy = size_t(4) << 20, kMostOfAll = size_t(256) << 20, kBuffer = size_t(1) << 20;

struct Pending {
  const void *memory;
  size_t bytes;
  CUstream stream;
};

// Never destroyed: CUDA calls go on while the program exits.
struct State {
  std::recursive_mutex mutex;
  FILE *log = nullptr;
  int data = -1;
  size_t written = 0;
  std::string kernel = "-";
  std::vector<Pending> pending;
  std::map<CUdeviceptr, size_t> managedSizes;
  std::vector<CUdeviceptr> managed;
} &state = *new State;

void record(const void *memory, size_t bytes) {
  const size_t wanted = state.written >= kMostOfAll ? 0 : bytes < kMostOfOneCopy ? bytes : kMostOfOneCopy;
  // write() fails on memory that is gone, where reading it here would crash.
  const ssize_t kept = wanted ? write(state.data, memory, wanted) : 0;
  if (kept < 0)
    return;
  fprintf(state.log, "copy %zu %zu %zd %s\n", bytes, state.written, kept, state.kernel.c_str());
  state.written += kept;
}

void recordManaged(CUdeviceptr address) {
  const auto found = state.managedSizes.find(address);
  if (found == state.managedSizes.end())
    return;
  record(reinterpret_cast<const void *>(address), found->second);
  state.managedSizes.erase(found);
}

void recordPending(bool all, CUstream stream) {
  std::vector<Pending> left;
  for (const Pending &copy : state.pending)
    all || copy.stream == stream ? record(copy.memory, copy.bytes) : left.push_back(copy);
  state.pending.swap(left);
}

template <class Function>
Function driver(const char *name) {
  return reinterpret_cast<Function>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name));
}

// A kernel's fault shows only to a later call, which the program may never make.
void finish() {
  CUcontext context = nullptr;
  driver<CUresult (*)(CUcontext *)>("cuCtxGetCurrent")(&context);
  const bool isIdle = context && driver<CUresult (*)()>("cuCtxSynchronize")() == CUDA_SUCCESS;
  cuptiActivityFlushAll(1);
  const std::lock_guard<std::recursive_mutex> lock(state.mutex);
  for (const CUdeviceptr address : isIdle ? state.managed : std::vector<CUdeviceptr>())
    recordManaged(address);
  fflush(state.log);
}

bool startsWith(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

void afterDriverCall(const CUpti_CallbackData &call) {
  const char *name = call.functionName;
  if (startsWith(name, "cuMemcpyDtoH_v2")) {
    const auto &copy = *static_cast<const cuMemcpyDtoH_v2_params *>(call.functionParams);
    record(copy.dstHost, copy.ByteCount);
  } else if (startsWith(name, "cuMemcpyDtoHAsync_v2")) {
    const auto &copy = *static_cast<const cuMemcpyDtoHAsync_v2_params *>(call.functionParams);
    state.pending.push_back({copy.dstHost, copy.ByteCount, copy.hStream});
  } else if (startsWith(name, "cuStreamSynchronize")) {
    recordPending(false, static_cast<const cuStreamSynchronize_params *>(call.functionParams)->hStream);
  } else if (startsWith(name, "cuCtxSynchronize")) {
    recordPending(true, nullptr);
  } else if (startsWith(name, "cuMemAllocManaged")) {
    const auto &made = *static_cast<const cuMemAllocManaged_params *>(call.functionParams);
    state.managed.push_back(*made.dptr);
    state.managedSizes[*made.dptr] = made.bytesize;
  } else if (startsWith(name, "cuLaunchKernel") || startsWith(name, "cuLaunchCooperative") ||
             startsWith(name, "cuGraphLaunch")) {
    static const int registered = atexit(finish);
    state.kernel = registered == 0 && call.symbolName && name[2] == 'L' ? call.symbolName : "-";
    fprintf(state.log, "launch\n");
  }
}

void CUPTIAPI onCall(void *, CUpti_CallbackDomain domain, CUpti_CallbackId, const void *details) {
  const auto &call = *static_cast<const CUpti_CallbackData *>(details);
  const char *name = call.functionName;
  const bool isDriver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  const std::lock_guard<std::recursive_mutex> lock(state.mutex);
  if (call.callbackSite == CUPTI_API_ENTER) {
    if (isDriver && startsWith(name, "cuMemFree_v2"))
      recordManaged(static_cast<const cuMemFree_v2_params *>(call.functionParams)->dptr);
    else if (startsWith(name, "cudaDeviceReset") || startsWith(name, "cudaThreadExit"))
      for (const CUdeviceptr address : state.managed)
        recordManaged(address);
    return;
  }
  // These return something other than a status.
  if (!call.functionReturnValue || startsWith(name, "cudaCreateChannelDesc") || startsWith(name, "cudaGetError"))
    return;
  if (const int status = *static_cast<const int *>(call.functionReturnValue)) {
    fprintf(state.log, "failed %d %s %s\n", status, name, state.kernel.c_str());
    fflush(state.log);
  } else if (isDriver) {
    afterDriverCall(call);
  }
}

void CUPTIAPI giveBuffer(uint8_t **buffer, size_t *size, size_t *mostRecords) {
  *buffer = static_cast<uint8_t *>(malloc(*size = kBuffer));
  *mostRecords = 0;
}

void CUPTIAPI takeBuffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used) {
  for (CUpti_Activity *each = nullptr; cuptiActivityGetNextRecord(buffer, used, &each) == CUPTI_SUCCESS;) {
    // Later versions of the record only add fields.
    const auto &kernel = *reinterpret_cast<const CUpti_ActivityKernel4 *>(each);
    if (each->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel.end > kernel.start)
      fprintf(state.log, "kernel %llu %s\n", static_cast<unsigned long long>(kernel.end - kernel.start), kernel.name);
  }
  free(buffer);
}

} // namespace

extern "C" int InitializeInjection() {
  const char *folder = getenv("CULIFT_WATCH");
  const std::string stem = std::string(folder ? folder : ".") + "/" + std::to_string(1000000000 + getpid());
  CUpti_SubscriberHandle subscriber;
  if (!folder || cuptiSubscribe(&subscriber, onCall, nullptr) != CUPTI_SUCCESS ||
      !(state.log = fopen((stem + ".log").c_str(), "we")))
    return 1;
  state.data = open((stem + ".data").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
  cuptiActivityRegisterCallbacks(giveBuffer, takeBuffer);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  return 1;
}
