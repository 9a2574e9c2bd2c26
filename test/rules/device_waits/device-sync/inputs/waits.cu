// Kernels that wait for slow children. Each result is compared with what the wait must give.
#include <cstdio>

#define CHECK(call)                                                                                                    \
  do {                                                                                                                 \
    if ((call) != cudaSuccess)                                                                                         \
      printf("failed\n");                                                                                              \
  } while (0)

__global__ void addSlowly(int *cells, int amount) {
  for (const long long start = clock64(); clock64() - start < 200000;)
    ;
  cells[threadIdx.x] += amount;
}

__global__ void trailing(int *cells) {
  addSlowly<<<1, 1>>>(cells + threadIdx.x, threadIdx.x);
  CHECK(cudaDeviceSynchronize());
}

// The wait of one thread, then a barrier.
__global__ void wholeBlocks(int *cells, int scale) {
  __shared__ int tile[16];
  const int first = blockIdx.x * blockDim.x, i = first + threadIdx.x;
  cells[i] = i;
  __syncthreads();
  if (threadIdx.x == 0) {
    addSlowly<<<1, 16>>>(cells + first, 5);
    cudaDeviceSynchronize();
  }
  __syncthreads();
  tile[threadIdx.x] = cells[i]; // Read after the child wrote it.
  __syncthreads();
  cells[i] = scale * tile[15 - threadIdx.x];
}

__global__ void guarded(int *cells, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  addSlowly<<<1, 1>>>(cells + i, i);
  cudaDeviceSynchronize();
  cells[i] *= 2;
}

__global__ void ownValues(int *cells) {
  const int before = atomicAdd(cells + threadIdx.x, 3) + 1;
  if (threadIdx.x % 2 == 0) {
    addSlowly<<<1, 1>>>(cells + threadIdx.x, 10);
    cudaDeviceSynchronize();
    cells[threadIdx.x] += before;
  }
  cells[threadIdx.x] *= 2;
}

template <typename T, int Amount>
__global__ void keepsStatus(T *cells) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  addSlowly<<<1, 32, 0, stream>>>(cells, Amount);
  cudaDeviceSynchronize();
  cudaStreamDestroy(stream);
  addSlowly<<<1, 32>>>(cells, cells[0]);
  const cudaError_t status = cudaDeviceSynchronize();
  for (int i = 0; i < 32; ++i)
    cells[i] = status == cudaSuccess ? cells[i] + i : -1;
}

__host__ __device__ inline cudaError_t drain() { return cudaDeviceSynchronize(); }

__device__ void addAndWait(int *cells) {
  addSlowly<<<1, 32>>>(cells, 4);
  cudaDeviceSynchronize();
}

__global__ void throughHelpers(int *cells) {
  addSlowly<<<1, 32>>>(cells, 1);
  drain();
  addSlowly<<<1, 32>>>(cells, cells[0]);
  drain();
  cells[1] = cells[0] * 10;
}

__global__ void throughLauncher(int *cells) {
  addAndWait(cells);
  cells[1] = cells[0] * 10;
}

__global__ void countDown(int *cells, int depth) {
  if (depth == 32)
    return;
  if (depth % 8 == 0)
    addSlowly<<<1, 8>>>(cells + depth, depth ? cells[depth - 1] + 1 : 1);
  cudaDeviceSynchronize();
  countDown<<<1, 1>>>(cells, depth + 8);
}

static int *cells, failures;

static void expect(const char *title, int (*wanted)(int)) {
  int values[32];
  bool isRight = drain() == cudaSuccess;
  cudaMemcpy(values, cells, sizeof values, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 32; ++i)
    isRight &= values[i] == wanted(i);
  printf("%s: %s\n", title, isRight ? "right" : "WRONG");
  failures += !isRight;
  cudaMemset(cells, 0, sizeof values);
}

int main() {
  CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 8));
  cudaMalloc(&cells, 32 * sizeof(int));
  cudaMemset(cells, 0, 32 * sizeof(int));
  trailing<<<1, 32>>>(cells);
  expect("trailing", [](int i) { return i; });
  wholeBlocks<<<2, 16>>>(cells, 3);
  expect("whole blocks", [](int i) { return 3 * ((i ^ 15) + 5); });
  guarded<<<4, 8>>>(cells, 27);
  expect("guarded", [](int i) { return i < 27 ? 2 * i : 0; });
  ownValues<<<1, 32>>>(cells);
  expect("own values", [](int i) { return i % 2 ? 6 : 28; });
  keepsStatus<int, 7><<<1, 1>>>(cells);
  expect("status, stream and template", [](int i) { return 14 + i; });
  throughHelpers<<<1, 1>>>(cells);
  expect("helper that waits", [](int i) { return i == 1 ? 20 : 2; });
  throughLauncher<<<1, 1>>>(cells);
  expect("helper that launches", [](int i) { return i == 1 ? 40 : 4; });
  countDown<<<1, 1>>>(cells, 0);
  expect("recursion", [](int i) { return i / 8 + 1; });
  return failures;
}
