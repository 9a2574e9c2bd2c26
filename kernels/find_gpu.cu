// Says which GPU a program gets. It runs where the other programs will, which under a launcher is another machine.

#include "reference.cuh"

int main() {
  int driver = 0;
  int count = 0;
  cudaDriverGetVersion(&driver);
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (driver == 0 || status == cudaErrorNoDevice) {
    std::printf("no GPU: %s\n", driver == 0 ? "there is no NVIDIA driver" : cudaGetErrorString(status));
    return 0;
  }
  require(status);
  cudaDeviceProp gpu;
  require(cudaGetDeviceProperties(&gpu, 0));
  std::printf("GPU: %s (sm_%d%d), with a driver for CUDA %d.%d\n", gpu.name, gpu.major, gpu.minor, driver / 1000,
              driver % 1000 / 10);
  return 0;
}
