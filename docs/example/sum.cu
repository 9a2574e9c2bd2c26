// Written for CUDA 9: a parent kernel has a child fill an array, waits for it, and adds up the result.
#include <cstdio>

__global__ void fill(int *values) { values[threadIdx.x] = threadIdx.x; }

__global__ void addUp(int *values, int count, int *sum) {
  fill<<<1, count>>>(values);
  cudaDeviceSynchronize();
  for (int i = 0; i < count; ++i)
    *sum += values[i];
}

int main() {
  const int count = 32;
  int *memory = nullptr;
  cudaMalloc(&memory, (count + 1) * sizeof(int));
  cudaMemset(memory, 0, (count + 1) * sizeof(int));
  addUp<<<1, 1>>>(memory, count, memory + count);
  cudaThreadSynchronize();

  int sum = 0;
  cudaMemcpy(&sum, memory + count, sizeof sum, cudaMemcpyDeviceToHost);
  cudaFree(memory);
  std::printf("sum = %d\n", sum);
  return 0;
}
