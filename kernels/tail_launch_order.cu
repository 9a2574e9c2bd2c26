// Tail launches start after the parent's other children, even later ones, and run in the order of their launch.

#include "stages.cuh"

__global__ void parent(unsigned *values) {
  mixAtOnce<<<1, kCount, 0, cudaStreamTailLaunch>>>(values, 2);
  mixSlowly<<<1, kCount, 0, cudaStreamTailLaunch>>>(values, 3);
  mixAtOnce<<<1, kCount, 0, cudaStreamTailLaunch>>>(values, 4);
  mixSlowly<<<1, kCount>>>(values, 1);
}

int main() {
  unsigned expected[kCount];
  unsigned *values = makeInput(expected);
  parent<<<1, 1>>>(values);
  for (unsigned salt = 1; salt <= 4; ++salt)
    mixOnCpu(expected, salt);
  return compare(values, expected);
}
