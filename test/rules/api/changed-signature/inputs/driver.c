/* The driver calls whose parameters have changed since CUDA 11.8. */
#include <cuda.h>
#include <stdio.h>

#define SHOW(status, ...) (printf("%d", status), printf(__VA_ARGS__), puts(""))

enum { kBytes = 1 << 21 };

static int rangeAttribute(CUdeviceptr memory, CUmem_range_attribute attribute) {
  int value = 99;
  cuMemRangeGetAttribute(&value, sizeof value, attribute, memory, kBytes);
  return value;
}

static unsigned contextFlags(void) {
  unsigned flags = 99;
  cuCtxGetFlags(&flags);
  return flags;
}

static void createContexts(CUdevice device) {
  CUcontext context;
  SHOW(cuCtxCreate(&context, CU_CTX_SCHED_YIELD, device), ", %u", contextFlags());
  SHOW(cuCtxCreate_v2(&context, CU_CTX_SCHED_SPIN, device), ", %u", contextFlags());
  SHOW(cuCtxCreate_v3(&context, NULL, 0, CU_CTX_SCHED_BLOCKING_SYNC, device), ", %u", contextFlags());
}

static void adviseAndPrefetch(CUdevice device) {
  CUdeviceptr memory;
  cuMemAllocManaged(&memory, kBytes, CU_MEM_ATTACH_GLOBAL);
  SHOW(cuMemAdvise(memory, kBytes, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU), ", %d",
       rangeAttribute(memory, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION));
  SHOW(cuMemAdvise(memory, kBytes, CU_MEM_ADVISE_SET_READ_MOSTLY, CU_DEVICE_INVALID), ", %d",
       rangeAttribute(memory, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY));
  SHOW(cuMemAdvise(memory, kBytes, CU_MEM_ADVISE_UNSET_READ_MOSTLY, 77), ", %d",
       rangeAttribute(memory, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY));
  SHOW(cuMemPrefetchAsync(memory, kBytes, device, 0), ", %d",
       rangeAttribute(memory, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION));
  SHOW(cuMemPrefetchAsync(memory, kBytes, CU_DEVICE_CPU, 0), ", %d",
       rangeAttribute(memory, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION));
  SHOW(cuMemPrefetchAsync(memory, kBytes, CU_DEVICE_INVALID, 0), ", %d",
       rangeAttribute(memory, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION));
}

static void editGraph(void) {
  CUgraph graph, empty;
  CUgraphExec exec;
  CUgraphNode first, second, from = NULL, to = NULL, failed;
  CUgraphExecUpdateResult result;
  size_t count = 1;
  char log[8] = "";
  cuGraphCreate(&graph, 0);
  cuGraphCreate(&empty, 0);
  cuGraphAddEmptyNode(&first, graph, NULL, 0);
  cuGraphAddEmptyNode(&second, graph, NULL, 0);
  SHOW(cuGraphAddDependencies(graph, &first, &second, 1), ".");
  SHOW(cuGraphGetEdges(graph, &from, &to, &count), ", %d %d %zu", from == first, to == second, count);
  SHOW(cuGraphNodeGetDependencies(second, &to, &count), ", %d %zu", to == first, count);
  SHOW(cuGraphNodeGetDependentNodes(first, &from, &count), ", %d %zu", from == second, count);
  SHOW(cuGraphInstantiate(&exec, graph, &failed, log, sizeof log), ", '%s'", log);
  SHOW(cuGraphExecUpdate(exec, graph, &failed, &result), ", %d", result);
  SHOW(cuGraphExecUpdate(exec, empty, &failed, &result), ", %d", result != 0);
  SHOW(cuGraphRemoveDependencies(graph, &first, &second, 1), ".");
  SHOW(cuGraphGetEdges(graph, NULL, NULL, &count), ", %zu", count);
}

static void capture(void) {
  CUstream stream;
  CUgraph graph;
  CUgraphNode node;
  const CUgraphNode *last;
  CUstreamCaptureStatus state;
  cuuint64_t id = 0;
  size_t count;
  cuStreamCreate(&stream, 0);
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  SHOW(cuStreamGetCaptureInfo(stream, &state, &id), ", %d %d", state, id != 0);
  SHOW(cuStreamGetCaptureInfo_v2(stream, &state, &id, &graph, &last, &count), ", %zu", count);
  cuGraphAddEmptyNode(&node, graph, NULL, 0);
  SHOW(cuStreamUpdateCaptureDependencies(stream, &node, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES), ".");
  SHOW(cuStreamGetCaptureInfo_v2(stream, &state, &id, &graph, &last, &count), ", %d %zu", *last == node, count);
  cuStreamEndCapture(stream, &graph);
}

int main(void) {
  CUdevice device;
  void *function;
  cuInit(0);
  cuDeviceGet(&device, 0);
  createContexts(device);
  adviseAndPrefetch(device);
  editGraph();
  capture();
  SHOW(cuGetProcAddress("cuInit", &function, 11000, 0), ", %d", function != NULL);
  SHOW(cuGetProcAddress("cuNoSuchCall", &function, 11000, 0), ".");
  return 0;
}
