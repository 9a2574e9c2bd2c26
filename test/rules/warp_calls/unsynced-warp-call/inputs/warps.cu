// Each kernel stores one value a thread. The program prints a checksum of them.
#include <cstdio>

#define SWAP(v) __shfl_xor(v, 1)
#define SHUFFLE_UP __shfl_up

__device__ int warpSum(int v) {
  for (int gap = warpSize / 2; gap > 0; gap /= 2)
    v += __shfl_down(v, gap);
  return v;
}

__global__ void converged(int *out) {
  __shared__ int sums[32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int v = warpSum(threadIdx.x);
  if (lane == 0)
    sums[warp] = v;
  __syncthreads();
  if (warp == 0)
    v = warpSum(lane < 2 ? sums[lane] : 0);
  out[threadIdx.x] = __shfl(v, 0) + SWAP(lane) + SHUFFLE_UP(lane, 2, 8) + __any(lane == 7) + __all(lane < 31) + any(lane == 3);
}

__global__ void branches(int *out, int n) {
  const int i = threadIdx.x;
  if (i < n) {
    out[i] = __ballot(i % 3 == 0);
    if (i & 1)
      out[i] += __popc(__ballot(1));
  } else {
    out[i] = __all(i >= n) + __popc(__ballot(1));
  }
}

__global__ void earlyReturn(int *out, int n) {
  const int i = threadIdx.x;
  if (i >= n)
    return;
  out[i] = __ballot(1) + __shfl(i, 1);
}

__global__ void unevenLoop(int *out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    if (i % 5 == 0)
      continue;
    out[threadIdx.x] += __popc(__ballot(1));
  }
}

__device__ int claim(int *counter) {
  const unsigned peers = __ballot(1);
  const int lane = threadIdx.x & 31, leader = __ffs(peers) - 1;
  int first = 0;
  if (lane == leader)
    first = atomicAdd(counter, __popc(peers));
  return __shfl(first, leader) + __popc(peers & ((1u << lane) - 1));
}

__global__ void divergentCaller(int *out) {
  __shared__ int counters[2];
  counters[threadIdx.x / 32] = 0;
  __syncthreads();
  if (threadIdx.x % 3 == 0)
    out[threadIdx.x] = claim(&counters[threadIdx.x / 32]);
}

__global__ void operand(int *out) { out[threadIdx.x] = threadIdx.x % 4 == 0 ? __popc(__ballot(1)) : 0; }

__global__ void inlinePtx(int *out, int n) {
  const int i = threadIdx.x;
  int above, odd = 0, some = 0;
  asm volatile("shfl.down.b32 %0, %1, "
               "1, 31;"
               : "=r"(above) : "r"(i));
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; @p vote.ballot.b32 %0, p; }" : "+r"(odd) : "r"(i & 1));
  if (i < n)
    asm volatile("{ .reg .pred p; setp.gt.s32 p, %1, 2; vote.ballot.b32 %0, p; }" : "=r"(some) : "r"(i) : "memory");
  out[i] = above + odd + some;
}

static int *out;

static void report(const char *title) {
  int values[64];
  const cudaError_t status = cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
  unsigned checksum = 0;
  for (const int value : values)
    checksum = checksum * 31 + value;
  printf("%s: %s %08x\n", title, cudaGetErrorName(status), checksum);
  cudaMemset(out, 0, sizeof values);
}

int main() {
  cudaMalloc(&out, 64 * sizeof(int));
  cudaMemset(out, 0, 64 * sizeof(int));
  converged<<<1, 64>>>(out), report("converged");
  branches<<<1, 64>>>(out, 41), report("branches");
  earlyReturn<<<1, 64>>>(out, 41), report("early return");
  unevenLoop<<<1, 64>>>(out, 150), report("uneven loop");
  divergentCaller<<<1, 64>>>(out), report("divergent caller");
  operand<<<1, 64>>>(out), report("operand");
  inlinePtx<<<1, 64>>>(out, 41), report("inline PTX");
}
