// Declares what kernels/ uses of CUDA, so that clang-tidy can read those files without a toolkit.
#pragma once

#include <stddef.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))

#include <__clang_cuda_builtin_vars.h>

struct dim3 {
  __host__ __device__ dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1);
};
struct cudaDeviceProp {
  char name[256];
  int major, minor;
};
using cudaStream_t = struct Stream *;
using cudaEvent_t = struct Event *;
enum cudaError_t { cudaSuccess, cudaErrorNoDevice };
enum Constant {
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaStreamNonBlocking,
  cudaEventDisableTiming,
  cudaLimitDevRuntimePendingLaunchCount
};
extern __device__ cudaStream_t cudaStreamTailLaunch, cudaStreamFireAndForget;

__device__ long long clock64();
const char *cudaGetErrorName(cudaError_t), *cudaGetErrorString(cudaError_t);
__host__ __device__ int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
__device__ int cudaLaunchDevice(void *, void *, dim3, dim3, unsigned, cudaStream_t);
__device__ void *cudaGetParameterBuffer(size_t, size_t);

#define CALL(name)                                                                                                     \
  template <typename... Arguments>                                                                                     \
  __host__ __device__ cudaError_t name(Arguments...)
CALL(cudaDeviceSetLimit);
CALL(cudaDeviceSynchronize);
CALL(cudaDriverGetVersion);
CALL(cudaEventCreateWithFlags);
CALL(cudaEventDestroy);
CALL(cudaEventRecord);
CALL(cudaGetDeviceCount);
CALL(cudaGetDeviceProperties);
CALL(cudaGetLastError);
CALL(cudaMalloc);
CALL(cudaMemcpy);
CALL(cudaStreamCreateWithFlags);
CALL(cudaStreamDestroy);
CALL(cudaStreamWaitEvent);
#undef CALL
