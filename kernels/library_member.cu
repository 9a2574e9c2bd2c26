// The library of static_library.cu.

#include "stages.cuh"

__device__ void launchFromLibrary(unsigned *values) {
  mixSlowly<<<1, kCount>>>(values, 1);
  mixAtOnce<<<1, kCount>>>(values, 2);
}
