// A child and a tail launch from each of 2,048 threads. That is twice the default limit on pending launches, past
// which they fail while the host still sees success.

#include "stages.cuh"

constexpr int kBlocks = 8;
constexpr int kThreads = kBlocks * kCount;

__global__ void parent(unsigned *values) {
  unsigned *own = values + blockIdx.x * blockDim.x + threadIdx.x;
  mixSlowly<<<1, 1, 0, cudaStreamFireAndForget>>>(own, 1);
  mixAtOnce<<<1, 1, 0, cudaStreamTailLaunch>>>(own, 2);
}

int main() {
  require(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4 * kThreads));
  unsigned expected[kThreads];
  unsigned *values = makeInput(expected);
  parent<<<kBlocks, kCount>>>(values);
  mixOnCpu(expected, 1);
  mixOnCpu(expected, 2);
  return compare(values, expected);
}
