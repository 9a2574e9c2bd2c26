// Child kernels that mix one value in each thread.
#pragma once

#include "reference.cuh"

static __global__ void mixAtOnce(unsigned *values, unsigned salt) {
  values[threadIdx.x] = mix(values[threadIdx.x], salt);
}

static __global__ void mixSlowly(unsigned *values, unsigned salt) {
  linger();
  values[threadIdx.x] = mix(values[threadIdx.x], salt);
}
