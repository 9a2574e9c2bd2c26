// One kernel that waits twice, tests the result of a wait, and keeps values across both.
// Written for CUDA 11: validation rewrites the waits before it builds this.

#include "../stages.cuh"

__global__ void twoRounds(unsigned *values) {
  const unsigned first = values[0];
  mixSlowly<<<1, kCount>>>(values, 1);
  cudaDeviceSynchronize();
  const unsigned second = values[0];
  mixSlowly<<<1, kCount>>>(values, second);
  if (cudaDeviceSynchronize() != cudaSuccess)
    return;
  for (int i = 0; i < kCount; ++i)
    values[i] = mix(values[i], first ^ second);
}

int main() {
  unsigned expected[kCount];
  unsigned *values = makeInput(expected);
  twoRounds<<<1, 1>>>(values);
  const unsigned first = expected[0];
  mixOnCpu(expected, 1);
  const unsigned second = expected[0];
  mixOnCpu(expected, second);
  mixOnCpu(expected, first ^ second);
  return compare(values, expected);
}
