/* The runtime calls whose parameters have changed since CUDA 11.8. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#define SHOW(status, ...) (printf("%s", cudaGetErrorName(status)), printf(__VA_ARGS__), puts(""))

enum { kBytes = 1 << 21 };

static int rangeAttribute(void *memory, enum cudaMemRangeAttribute attribute) {
  int value = 99;
  cudaMemRangeGetAttribute(&value, sizeof value, attribute, memory, kBytes);
  return value;
}

static void adviseAndPrefetch(void) {
  void *memory;
  int device = -1;
  cudaMallocManaged(&memory, kBytes, cudaMemAttachGlobal);
  SHOW(cudaMemAdvise(memory, kBytes, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId), ", %d",
       rangeAttribute(memory, cudaMemRangeAttributePreferredLocation));
  SHOW(cudaMemAdvise(memory, kBytes, cudaMemAdviseSetPreferredLocation, ++device), ", %d",
       rangeAttribute(memory, cudaMemRangeAttributePreferredLocation));
  SHOW(cudaMemAdvise(memory, kBytes, cudaMemAdviseSetAccessedBy, cudaCpuDeviceId), ", %d",
       rangeAttribute(memory, cudaMemRangeAttributeAccessedBy));
  /* This advice names no device, so any number passes. */
  SHOW(cudaMemAdvise(memory, kBytes, cudaMemAdviseSetReadMostly, cudaInvalidDeviceId), ", %d",
       rangeAttribute(memory, cudaMemRangeAttributeReadMostly));
  SHOW(cudaMemAdvise(memory, kBytes, cudaMemAdviseUnsetReadMostly, 77), ", %d",
       rangeAttribute(memory, cudaMemRangeAttributeReadMostly));
  SHOW(cudaMemAdvise(memory, kBytes, cudaMemAdviseUnsetPreferredLocation, cudaInvalidDeviceId), ", %d",
       rangeAttribute(memory, cudaMemRangeAttributePreferredLocation));
  SHOW(cudaMemPrefetchAsync(memory, kBytes, device, 0), ", %d",
       rangeAttribute(memory, cudaMemRangeAttributeLastPrefetchLocation));
  SHOW(cudaMemPrefetchAsync(memory, kBytes, cudaCpuDeviceId, 0), ", %d",
       rangeAttribute(memory, cudaMemRangeAttributeLastPrefetchLocation));
  SHOW(cudaMemPrefetchAsync(memory, kBytes, cudaInvalidDeviceId, 0), ", %d",
       rangeAttribute(memory, cudaMemRangeAttributeLastPrefetchLocation));
}

static void editGraph(void) {
  cudaGraph_t graph, empty;
  cudaGraphExec_t exec;
  cudaGraphNode_t first, second, from = NULL, to = NULL, failed;
  enum cudaGraphExecUpdateResult result;
  size_t count = 1;
  char log[8] = "";
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&empty, 0);
  cudaGraphAddEmptyNode(&first, graph, NULL, 0);
  cudaGraphAddEmptyNode(&second, graph, NULL, 0);
  SHOW(cudaGraphAddDependencies(graph, &first, &second, 1), ".");
  SHOW(cudaGraphGetEdges(graph, &from, &to, &count), ", %d %d %zu", from == first, to == second, count);
  SHOW(cudaGraphNodeGetDependencies(second, &to, &count), ", %d %zu", to == first, count);
  SHOW(cudaGraphNodeGetDependentNodes(first, &from, &count), ", %d %zu", from == second, count);
  SHOW(cudaGraphInstantiate(&exec, graph, &failed, log, sizeof log), ", '%s'", log);
  SHOW(cudaGraphLaunch(exec, 0), ".");
  SHOW(cudaGraphExecUpdate(exec, graph, &failed, &result), ", %d", result);
  SHOW(cudaGraphExecUpdate(exec, empty, &failed, &result), ", %d", result != 0);
  SHOW(cudaGraphRemoveDependencies(graph, &first, &second, 1), ".");
  SHOW(cudaGraphGetEdges(graph, NULL, NULL, &count), ", %zu", count);
}

static void capture(void) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  const cudaGraphNode_t *last;
  enum cudaStreamCaptureStatus state;
  unsigned long long id = 0;
  size_t count;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cudaStreamGetCaptureInfo(stream, &state, &id), ", %d %d", state, id != 0);
  SHOW(cudaStreamGetCaptureInfo_v2(stream, &state, &id, &graph, &last, &count), ", %zu", count);
  cudaGraphAddEmptyNode(&node, graph, NULL, 0);
  SHOW(cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies), ".");
  SHOW(cudaStreamGetCaptureInfo_v2(stream, &state, &id, &graph, &last, &count), ", %d %zu", *last == node, count);
  cudaStreamEndCapture(stream, &graph);
}

static void findEntryPoints(void) {
  void *function;
  SHOW(cudaGetDriverEntryPoint("cuInit", &function, cudaEnableDefault), ", %d", function != NULL);
  SHOW(cudaGetDriverEntryPoint("cuNoSuchCall", &function, cudaEnableDefault), ".");
}

int main(void) {
  adviseAndPrefetch();
  editGraph();
  capture();
  findEntryPoints();
  return 0;
}
