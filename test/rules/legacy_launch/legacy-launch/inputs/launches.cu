#include <cstdio>

#define PUSH(value)                                                                                                    \
  do {                                                                                                                 \
    offset = (offset + sizeof(value) - 1) / sizeof(value) * sizeof(value);                                             \
    cudaSetupArgument(&value, sizeof(value), offset);                                                                  \
    offset += sizeof(value);                                                                                           \
  } while (0)

__global__ void show(char tag, double scale, int count) { printf("%c %.1f %d %d\n", tag, scale, count, blockDim.y); }
__global__ void pair(int first, int second) { printf("%d %d\n", first, second); }

int main() {
  const char tag = 'a';
  double scale = 2.5;
  int count = 3;

  cudaConfigureCall(1, dim3(1, 1));
  cudaSetupArgument(&count, sizeof count, 16);
  cudaSetupArgument(&tag, sizeof tag, 0);
  cudaSetupArgument(&scale, sizeof scale, 8);
  cudaLaunch((const void *)show);

  {
    size_t offset = 0;
    cudaConfigureCall(1, 1);
    PUSH(tag);
    PUSH(scale);
    PUSH(count);
    cudaLaunch(show);
  }

  // One variable carries both arguments, and one argument has no address.
  cudaError_t status = cudaConfigureCall(1, 1);
  cudaSetupArgument(&count, sizeof count, 0);
  count = 8;
  cudaSetupArgument(count + 1, 4);
  status = cudaLaunch("pair");
  return status != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
