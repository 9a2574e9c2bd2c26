// Two streams made on the device, with an event that holds the second back until the first is done.

#include "stages.cuh"

__global__ void parent(unsigned *values) {
  cudaStream_t producer = nullptr;
  cudaStream_t consumer = nullptr;
  cudaEvent_t produced = nullptr;
  cudaStreamCreateWithFlags(&producer, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&consumer, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&produced, cudaEventDisableTiming);

  mixSlowly<<<1, kCount, 0, producer>>>(values, 1);
  cudaEventRecord(produced, producer);
  cudaStreamWaitEvent(consumer, produced, 0);
  mixAtOnce<<<1, kCount, 0, consumer>>>(values, 2);

  cudaEventDestroy(produced);
  cudaStreamDestroy(consumer);
  cudaStreamDestroy(producer);
}

int main() {
  unsigned expected[kCount];
  unsigned *values = makeInput(expected);
  parent<<<1, 1>>>(values);
  mixOnCpu(expected, 1);
  mixOnCpu(expected, 2);
  return compare(values, expected);
}
