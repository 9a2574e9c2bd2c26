/* The calls that CUDA 12 added and CUDA 13 changed. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

#define SHOW(status, ...) (printf("%d", status), printf(__VA_ARGS__), puts(""))

static int *cells;

static int cell(int index) {
  int value = 0;
  cudaDeviceSynchronize();
  cudaMemcpy(&value, cells + index, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

static void copyInBatches(cudaStream_t stream) {
  size_t bytes = sizeof(int), first = 0, failed;
  void *to = cells + 1, *from = cells;
  CUdeviceptr driverTo = (CUdeviceptr)(cells + 2), driverFrom = (CUdeviceptr)cells;
  struct cudaMemcpyAttributes order = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
  CUmemcpyAttributes driverOrder = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  struct cudaMemcpy3DBatchOp box = {.src = {cudaMemcpyOperandTypePointer, .op.ptr.ptr = cells},
                                    .dst = {cudaMemcpyOperandTypePointer, .op.ptr.ptr = cells + 3},
                                    .extent = {sizeof(int), 1, 1},
                                    .srcAccessOrder = cudaMemcpySrcAccessOrderStream};
  CUDA_MEMCPY3D_BATCH_OP driverBox = {.src = {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = driverFrom},
                                      .dst = {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = (CUdeviceptr)(cells + 4)},
                                      .extent = {sizeof(int), 1, 1},
                                      .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  SHOW(cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &order, &first, 1, &failed, stream), ", %x", cell(1));
  SHOW(cuMemcpyBatchAsync(&driverTo, &driverFrom, &bytes, 1, &driverOrder, &first, 1, &failed, stream), ", %x", cell(2));
  SHOW(cudaMemcpy3DBatchAsync(1, &box, &failed, 0, stream), ", %x", cell(3));
  SHOW(cuMemcpy3DBatchAsync(1, &driverBox, &failed, 0, stream), ", %x", cell(4));
}

static void addNodes(cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphNode_t first, second;
  struct cudaGraphNodeParams empty = {cudaGraphNodeTypeEmpty};
  CUgraphNodeParams driverEmpty = {CU_GRAPH_NODE_TYPE_EMPTY};
  enum cudaStreamCaptureStatus state;
  CUstreamCaptureStatus driverState;
  size_t count = 9;
  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphAddNode(&first, graph, NULL, 0, &empty), ".");
  SHOW(cuGraphAddNode(&second, graph, &first, 1, &driverEmpty), ".");
  SHOW(cudaGraphGetEdges(graph, NULL, NULL, &count), ", %zu", count);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cudaStreamGetCaptureInfo(stream, &state, NULL, NULL, NULL, &count), ", %d %zu", state, count);
  SHOW(cuStreamGetCaptureInfo(stream, &driverState, NULL, NULL, NULL, &count), ", %d %zu", driverState, count);
  cudaStreamEndCapture(stream, &graph);
}

int main(void) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc((void **)&cells, 5 * sizeof(int));
  cudaMemset(cells, 0, 5 * sizeof(int));
  cudaMemset(cells, 7, sizeof(int));
  copyInBatches(stream);
  addNodes(stream);
  return 0;
}
