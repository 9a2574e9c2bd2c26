#include "../report.h"
#include "tables.cuh"

texture<float, 1> common;

static __global__ void read(float *out) { out[0] = tex1Dfetch(perUnit, 1), out[1] = tex1Dfetch(common, 1); }

static void bindAny(const textureReference *reference, const float *memory) {
  CHECK(cudaBindTexture(NULL, reference, memory, &reference->channelDesc, 16));
}

void readInOtherUnit(float *out, const float *own) {
  const textureReference *found;
  CHECK(cudaGetTextureReference(&found, &perUnit));
  CHECK(cudaUnbindTexture(found));
  bindAny(&perUnit, own);
  read<<<1, 1>>>(out);
}
