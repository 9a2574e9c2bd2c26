// A kernel that uses a device function and a device variable of another unit.

#include "reference.cuh"

extern __device__ unsigned otherSalt;
__device__ unsigned mixElsewhere(unsigned value);

__global__ void useOtherUnit(unsigned *values) {
  values[threadIdx.x] = mix(mixElsewhere(values[threadIdx.x]), otherSalt);
}

int main() {
  unsigned expected[kCount];
  unsigned *values = makeInput(expected);
  useOtherUnit<<<1, kCount>>>(values);
  mixOnCpu(expected, 1);
  mixOnCpu(expected, 2);
  return compare(values, expected);
}
