// References that are static members, as in old copies of CUB.
#include "report.h"

namespace {
template <int Id>
struct Table {
  typedef texture<float> Reference;
  static Reference values;

  static void bind(const float *memory) {
    values.channelDesc = cudaCreateChannelDesc<float>();
    CHECK(cudaBindTexture(NULL, values, memory));
  }
  static __device__ float at(int i) { return tex1Dfetch(values, i); }
};

template <int Id>
typename Table<Id>::Reference Table<Id>::values = 0;
} // namespace

__global__ void read(float *out) {
  out[0] = Table<0>::at(1), out[1] = Table<1>::at(1), out[2] = Table<2>::at(1);
}

int main() {
  float *out = ramp<float>(3);
  Table<0>::bind(ramp<float>(2, 10));
  Table<1>::bind(ramp<float>(2, 20));
  Table<2>::bind(ramp<float>(2, 30));
  read<<<1, 1>>>(out);
  report("one for each instance", out, 3);
}
