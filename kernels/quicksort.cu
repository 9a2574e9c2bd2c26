// Quicksort by recursive launches. Each level needs the result of a child, and gets it by the order of a stream.

#include "reference.cuh"

constexpr int kLevels = 5;

/// Where each node of the recursion put its pivot. The children of node n are 2n and 2n + 1.
__device__ int pivots[1 << kLevels];

__host__ __device__ void exchange(unsigned &left, unsigned &right) {
  const unsigned held = left;
  left = right;
  right = held;
}

__host__ __device__ void insertionSort(unsigned *values, int count) {
  for (int next = 1; next < count; ++next)
    for (int i = next; i > 0 && values[i] < values[i - 1]; --i)
      exchange(values[i], values[i - 1]);
}

__global__ void partition(unsigned *values, int count, int node) {
  linger();
  int smaller = 0;
  for (int i = 0; i < count - 1; ++i)
    if (values[i] < values[count - 1])
      exchange(values[i], values[smaller++]);
  exchange(values[smaller], values[count - 1]);
  pivots[node] = smaller;
}

__global__ void sortHalves(unsigned *values, int count, int node);

__global__ void sort(unsigned *values, int count, int node) {
  if (count < 2 || node >= 1 << kLevels) {
    insertionSort(values, count);
    return;
  }
  partition<<<1, 1>>>(values, count, node);
  sortHalves<<<1, 1>>>(values, count, node);
}

__global__ void sortHalves(unsigned *values, int count, int node) {
  const int pivot = pivots[node];
  sort<<<1, 1>>>(values, pivot, 2 * node);
  sort<<<1, 1>>>(values + pivot + 1, count - pivot - 1, 2 * node + 1);
}

int main() {
  unsigned expected[kCount];
  unsigned *values = makeInput(expected);
  sort<<<1, 1>>>(values, kCount, 1);
  insertionSort(expected, kCount);
  return compare(values, expected);
}
