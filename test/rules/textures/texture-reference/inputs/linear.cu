// References over linear and pitched memory.
#include "report.h"

// The support header must not make these ambiguous.
using namespace std;
int map, mutex, ratio;
int useEverydayNames() { return map + mutex + ratio; }

#define BIND(reference, memory, bytes) CHECK(cudaBindTexture(0, reference, memory, bytes))
#define FETCH(reference, i) tex1Dfetch(reference, (i))
#define NEAREST(reference) reference.filterMode = cudaFilterModePoint
#define DECLARE(name) texture<float, 1> name

typedef texture<int2, 1, cudaReadModeElementType> PackedTexture;

texture<float> plain, second;
static PackedTexture packed;
texture<uchar4, cudaTextureType1D, cudaReadModeNormalizedFloat> colours;
texture<short, 1, cudaReadModeNormalizedFloat> levels;
texture<float, 2> pitched;
DECLARE(declared);

__global__ void readPlain(float *out, int first) { out[threadIdx.x] = tex1Dfetch(plain, first + (int)threadIdx.x); }

__device__ double fetchDouble(PackedTexture from, int i) {
  const int2 bits = tex1Dfetch(from, i);
  return __hiloint2double(bits.y, bits.x);
}
struct Sum {
  __device__ float operator()(int i) const { return FETCH(plain, i) + FETCH(second, i) + tex1Dfetch(declared, i); }
};
template <typename Reference>
__device__ float twice(Reference from, int i) {
  return 2 * tex1Dfetch(from, i);
}
template <typename Functor>
__global__ void readIndirectly(float *out, Functor functor) {
  out[0] = functor(1);
  out[1] = twice(second, 2);
  out[2] = fetchDouble(packed, 1);
}

__global__ void readNormalised(float *out) {
  const float4 colour = tex1Dfetch(colours, 1);
  out[0] = colour.x, out[1] = colour.y, out[2] = colour.w, out[3] = tex1Dfetch(levels, 0), out[4] = tex1Dfetch(levels, 1);
}

__global__ void readLate(float *out) {
  for (const long long start = clock64(); clock64() - start < 20000000;)
    ;
  *out = tex1Dfetch(plain, (int)(clock64() < 0));
}

__global__ void readPitched(float *out, float shift) {
  out[0] = tex2D(pitched, 1.0f + shift, 1.0f), out[1] = tex2D(pitched, -3.0f, 0.5f), out[2] = tex2D(pitched, 99.0f, 9.0f);
}

template <typename Reference>
void bindThroughHelper(Reference &reference, const float *memory) {
  reference.normalized = false;
  CHECK(cudaBindTexture(NULL, reference, memory, 16 * sizeof(float)));
}

int main() {
  float *out = ramp<float>(32), *low = ramp<float>(1024), *high = ramp<float>(16, 100);

  BIND(plain, low, 3 * sizeof(float));
  readPlain<<<1, 6>>>(out, -1);
  report("past the bound size", out, 6);

  CHECK(cudaBindTexture(NULL, plain, high));
  readPlain<<<1, 2>>>(out, 14);
  readPlain<<<1, 1>>>(out + 2, 100000000);
  report("no size", out, 3);

  size_t offset = 0, again = 0;
  CHECK(cudaBindTexture(&offset, plain, low + 5, 8 * sizeof(float)));
  CHECK(cudaGetTextureAlignmentOffset(&again, plain));
  readPlain<<<1, 10>>>(out, offset / sizeof(float));
  printf("offset %zu %zu\n", offset, again);
  report("unaligned", out, 10);

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  plain.normalized = true;
  plain.filterMode = cudaFilterModeLinear;
  plain.addressMode[0] = cudaAddressModeWrap;
  CHECK(cudaBindTexture(NULL, &plain, high, &format, 4 * sizeof(float)));
  readPlain<<<1, 6>>>(out, -1);
  report("modes that linear memory ignores", out, 6);

  plain.normalized = false;
  NEAREST(plain);
  BIND(plain, low, 64);
  bindThroughHelper(second, high);
  BIND(declared, high, 64);
  CHECK(cudaBindTexture(NULL, packed, ramp<double>(4, 0.25), 4 * sizeof(double)));
  readIndirectly<<<1, 1>>>(out, Sum());
  report("functor, template and helper", out, 3);

  const uchar4 pixels[2] = {{0, 0, 0, 0}, {51, 102, 0, 255}};
  const short samples[2] = {-32767, 16384};
  CHECK(cudaBindTexture(NULL, colours, upload(pixels, 2), sizeof pixels));
  CHECK(cudaBindTexture(NULL, levels, upload(samples, 2), sizeof samples));
  readNormalised<<<1, 1>>>(out);
  report("normalised", out, 5);

  cudaStream_t stream;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (int step = 0; step < 4; ++step) {
    BIND(plain, step % 2 ? high : low, 64);
    readLate<<<1, 1, 0, stream>>>(out + step);
    if (step >= 2)
      CHECK(cudaUnbindTexture(plain));
  }
  report("rebound and unbound under a running kernel", out, 4);

  CHECK(cudaBindTexture2D(NULL, pitched, low, format, 8, 4, 128 * sizeof(float)));
  readPitched<<<1, 1>>>(out, 0);
  report("pitched", out, 3);
  pitched.filterMode = cudaFilterModeLinear;
  pitched.addressMode[0] = cudaAddressModeBorder;
  CHECK(cudaBindTexture2D(&offset, pitched, low + 4, 8, 4, 128 * sizeof(float)));
  readPitched<<<1, 1>>>(out, offset / sizeof(float));
  report("pitched, filtered and unaligned", out, 3);
  pitched.filterMode = cudaFilterModePoint;
  pitched.addressMode[0] = cudaAddressModeClamp;
  CHECK(cudaBindTexture2D(&offset, pitched, low + 4, 8, 4, 128 * sizeof(float)));
  readPitched<<<1, 1>>>(out, 0);
  report("an offset does not widen the rows", out, 3);
  CHECK(cudaBindTexture2D(NULL, pitched, low, 3, 1, 3 * sizeof(float)));
  readPitched<<<1, 1>>>(out, 0);
  report("one row with an unaligned pitch", out, 3);

  // Handles are handed out in order, so a leak would show as a large one.
  for (int step = 0; step < 5000; ++step)
    BIND(plain, step % 2 ? high : low, 64);
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = low, resource.res.linear.desc = format, resource.res.linear.sizeInBytes = 64;
  const cudaTextureDesc sampler = {};
  cudaTextureObject_t next;
  CHECK(cudaCreateTextureObject(&next, &resource, &sampler, NULL));
  printf("leaks: %s\n", (next & 0xfffff) < 100 ? "no" : "yes");

  CHECK(cudaDeviceReset());
  out = ramp<float>(32);
  BIND(plain, ramp<float>(4, 7), 16);
  readPlain<<<1, 2>>>(out, 0);
  report("after a reset", out, 2);
}
