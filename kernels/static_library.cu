// A kernel that calls into a static library, which launches children. Linked by `nvcc -dlink`, then the host compiler.

#include "reference.cuh"

__device__ void launchFromLibrary(unsigned *values);

__global__ void parent(unsigned *values) { launchFromLibrary(values); }

int main() {
  unsigned expected[kCount];
  unsigned *values = makeInput(expected);
  parent<<<1, 1>>>(values);
  mixOnCpu(expected, 1);
  mixOnCpu(expected, 2);
  return compare(values, expected);
}
