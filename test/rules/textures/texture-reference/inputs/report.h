#pragma once
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                                                                    \
  do {                                                                                                                 \
    const cudaError_t error = (call);                                                                                  \
    if (error != cudaSuccess) {                                                                                        \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(error));                                                      \
      exit(1);                                                                                                         \
    }                                                                                                                  \
  } while (0)

template <typename T>
T *upload(const T *values, size_t count) {
  T *memory;
  CHECK(cudaMalloc(&memory, count * sizeof(T)));
  CHECK(cudaMemcpy(memory, values, count * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

// first, first + 1, and so on.
template <typename T>
T *ramp(size_t count, T first = 0) {
  T *values = new T[count];
  for (size_t i = 0; i < count; ++i)
    values[i] = first + i;
  T *memory = upload(values, count);
  delete[] values;
  return memory;
}

inline void report(const char *title, const float *results, int count) {
  float values[32];
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(values, results, count * sizeof(float), cudaMemcpyDeviceToHost));
  printf("%s:", title);
  for (int i = 0; i < count; ++i)
    printf(" %.4f", values[i]);
  printf("\n");
}
