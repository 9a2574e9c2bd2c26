// Three levels of launches, where each parent waits for its child and then goes on.
// Written for CUDA 11: validation rewrites the waits before it builds this.

#include "../stages.cuh"

__global__ void inner(unsigned *values) {
  mixSlowly<<<1, kCount>>>(values, 1);
  cudaDeviceSynchronize();
  for (int i = 0; i < kCount; ++i)
    values[i] = mix(values[i], 2);
}

__global__ void outer(unsigned *values) {
  inner<<<1, 1>>>(values);
  cudaDeviceSynchronize();
  for (int i = 0; i < kCount; ++i)
    values[i] = mix(values[i], 3);
}

int main() {
  unsigned expected[kCount];
  unsigned *values = makeInput(expected);
  outer<<<1, 1>>>(values);
  for (unsigned salt = 1; salt <= 3; ++salt)
    mixOnCpu(expected, salt);
  return compare(values, expected);
}
