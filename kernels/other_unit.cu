// The second unit of across_units.cu.

#include "reference.cuh"

__device__ unsigned otherSalt = 2;

__device__ unsigned mixElsewhere(unsigned value) { return mix(value, 1); }
