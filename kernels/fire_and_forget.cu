// Fire-and-forget children run in any order, yet all of them end before the parent's tail launch starts.

#include "stages.cuh"

constexpr int kSlice = 32;

__global__ void parent(unsigned *values) {
  for (int start = 0; start < kCount; start += kSlice)
    mixSlowly<<<1, kSlice, 0, cudaStreamFireAndForget>>>(values + start, 1);
  mixAtOnce<<<1, kCount, 0, cudaStreamTailLaunch>>>(values, 2);
}

int main() {
  unsigned expected[kCount];
  unsigned *values = makeInput(expected);
  parent<<<1, 1>>>(values);
  mixOnCpu(expected, 1);
  mixOnCpu(expected, 2);
  return compare(values, expected);
}
