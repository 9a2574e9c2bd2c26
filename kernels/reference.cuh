// What the reference programs share. Each works an array on the GPU and again on the CPU, and compares the two.
#pragma once

#include <cstdio>
#include <cstdlib>

#include <cuda_runtime.h>

constexpr int kCount = 256;

/// No two calls with different salts commute, so any change of order changes the result.
__host__ __device__ inline unsigned mix(unsigned value, unsigned salt) { return value * 31 + salt; }

/// Takes a few milliseconds, so that whatever fails to wait for the caller overtakes it.
__device__ inline void linger() {
  const long long start = clock64();
  while (clock64() - start < 5000000) {
  }
}

inline void require(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::printf("%s: %s\n", cudaGetErrorName(status), cudaGetErrorString(status));
  std::exit(1);
}

/// Fills `values` with scattered numbers, and returns a copy of them on the device.
template <int Count>
unsigned *makeInput(unsigned (&values)[Count]) {
  for (int i = 0; i < Count; ++i)
    values[i] = (i + 1) * 2654435761U >> 12;
  unsigned *copy = nullptr;
  require(cudaMalloc(&copy, sizeof values));
  require(cudaMemcpy(copy, values, sizeof values, cudaMemcpyHostToDevice));
  return copy;
}

template <int Count>
void mixOnCpu(unsigned (&values)[Count], unsigned salt) {
  for (unsigned &value : values)
    value = mix(value, salt);
}

/// Waits for the GPU, and returns the program's exit status.
template <int Count>
int compare(const unsigned *onDevice, const unsigned (&expected)[Count]) {
  require(cudaGetLastError());
  unsigned actual[Count];
  require(cudaMemcpy(actual, onDevice, sizeof actual, cudaMemcpyDeviceToHost));
  for (int i = 0; i < Count; ++i) {
    if (actual[i] != expected[i]) {
      std::printf("wrong result: value %d is %u on the GPU and %u on the CPU\n", i, actual[i], expected[i]);
      return 1;
    }
  }
  std::printf("%d values match the CPU\n", Count);
  return 0;
}
