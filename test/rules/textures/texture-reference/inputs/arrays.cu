// References over arrays of every shape, and surfaces.
#include "report.h"

#include <cuda_fp16.h>

namespace curves {
texture<float> line;
}
texture<float, 2> image;
texture<float, 2> mirrored(1, cudaFilterModeLinear, cudaAddressModeMirror);
texture<unsigned char, 3, cudaReadModeNormalizedFloat> volume;
texture<float, cudaTextureType2DLayered> layers;
texture<float, cudaTextureTypeCubemap> sky;
texture<float, 2> pyramid;
texture<float, 2> halves;
surface<void, cudaSurfaceType2D> canvas;
surface<void, 3> block;

__global__ void readLine(float *out) {
  const float at[] = {-0.125f, 0.375f, 0.875f, 1.375f};
  out[threadIdx.x] = tex1D(curves::line, at[threadIdx.x]);
}
__global__ void readImage(float *out) {
  out[0] = tex2D(image, 1.25f, 1.75f), out[1] = tex2D<float>(image, -2.0f, 7.0f), out[2] = tex2D(image, 0.3f, 0.6f);
}
__global__ void readOthers(float *out) {
  out[0] = tex2D(mirrored, 1.3f, -0.4f);
  out[1] = tex3D(volume, 1.0f, 1.0f, 1.0f), out[2] = tex3D(volume, 9.0f, -1.0f, 9.0f);
  out[3] = tex2DLayered(layers, 1, 1, 1);
  out[4] = texCubemap(sky, 0.1f, -1.0f, 0.3f);
  out[5] = tex2DLod(pyramid, 0.5f, 0.5f, 1.0f), out[6] = tex2DLod(pyramid, 0.5f, 0.5f, 0.5f);
  out[7] = tex2D(halves, 1, 0);
  const float4 corners = tex2Dgather(image, 2.0f, 2.0f);
  out[8] = corners.x, out[9] = corners.z;
}
__global__ void paint(float *out) {
  float cell;
  surf2Dread(&cell, canvas, 99 * sizeof(float), 1, cudaBoundaryModeClamp);
  surf2Dwrite(cell + surf2Dread<float>(canvas, 4, 0), canvas, 4, 1);
  surf3Dwrite(cell, block, 4, 1, 1);
}
__global__ void readSurfaces(float *out) { out[0] = surf2Dread<float>(canvas, 4, 1), out[1] = surf3Dread<float>(block, 4, 1, 1); }

template <typename T>
void fill(cudaArray_t array, cudaExtent size, T first) {
  T values[128];
  for (int i = 0; i < 128; ++i)
    values[i] = first + i;
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(values, size.width * sizeof(T), size.width, size.height ? size.height : 1);
  copy.dstArray = array;
  copy.extent = make_cudaExtent(size.width, size.height ? size.height : 1, size.depth ? size.depth : 1);
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
}

template <typename T>
cudaArray_t arrayOf(size_t width, size_t height, size_t depth, unsigned flags = 0, T first = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaArray_t array;
  CHECK(cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth), flags));
  fill(array, make_cudaExtent(width, height, depth), first);
  return array;
}

static void configure(cudaTextureFilterMode filter) { image.filterMode = filter; }

// The array of the round before is freed while still bound.
static void sampleOnce(cudaTextureFilterMode filter, float *out) {
  configure(filter);
  cudaArray_t array = arrayOf<float>(4, 4, 0);
  CHECK(cudaBindTextureToArray(image, array));
  readImage<<<1, 1>>>(out);
  report("freed while bound", out, 3);
  CHECK(cudaFreeArray(array));
}

static void bindPyramid() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMipmappedArray_t levels;
  CHECK(cudaMallocMipmappedArray(&levels, &format, make_cudaExtent(4, 4, 0), 2));
  for (int level = 0; level < 2; ++level) {
    cudaArray_t array;
    CHECK(cudaGetMipmappedArrayLevel(&array, levels, level));
    fill(array, make_cudaExtent(4 >> level, 4 >> level, 0), 100.0f * level);
  }
  pyramid.normalized = 1;
  pyramid.mipmapFilterMode = cudaFilterModeLinear;
  pyramid.maxMipmapLevelClamp = 1;
  CHECK(cudaBindTextureToMipmappedArray(pyramid, levels));
}

static void bindHalves() {
  const __half values[2] = {__float2half(0.5f), __float2half(2.25f)};
  halves.channelDesc = cudaCreateChannelDescHalf();
  cudaArray_t array;
  CHECK(cudaMallocArray(&array, &halves.channelDesc, 2, 1));
  CHECK(cudaMemcpy2DToArray(array, 0, 0, values, sizeof values, sizeof values, 1, cudaMemcpyHostToDevice));
  CHECK(cudaBindTextureToArray(halves, array, halves.channelDesc));
}

int main() {
  float *out = ramp<float>(32);

  curves::line.normalized = 1;
  CHECK(cudaBindTextureToArray(curves::line, arrayOf<float>(4, 0, 0, 0, 10)));
  readLine<<<1, 4>>>(out);
  report("clamped by default", out, 4);

  sampleOnce(cudaFilterModeLinear, out);
  sampleOnce(cudaFilterModePoint, out);

  CHECK(cudaBindTextureToArray(image, arrayOf<float>(4, 4, 0, cudaArrayTextureGather)));
  readImage<<<1, 1>>>(out);
  image.filterMode = cudaFilterModeLinear;
  readImage<<<1, 1>>>(out + 3);
  image.normalized = true;
  image.addressMode[0] = image.addressMode[1] = cudaAddressModeWrap;
  readImage<<<1, 1>>>(out + 6);
  report("modes changed after the bind", out, 9);
  image.normalized = false;

  CHECK(cudaBindTextureToArray(mirrored, arrayOf<float>(4, 4, 0)));
  volume.filterMode = cudaFilterModeLinear;
  CHECK(cudaBindTextureToArray(volume, arrayOf<unsigned char>(4, 4, 4), cudaCreateChannelDesc<unsigned char>()));
  CHECK(cudaBindTextureToArray(layers, arrayOf<float>(4, 4, 2, cudaArrayLayered)));
  CHECK(cudaBindTextureToArray(sky, arrayOf<float>(4, 4, 6, cudaArrayCubemap)));
  bindPyramid();
  bindHalves();
  readOthers<<<1, 1>>>(out);
  report("other shapes", out, 10);

  CHECK(cudaBindSurfaceToArray(canvas, arrayOf<float>(4, 4, 0, cudaArraySurfaceLoadStore)));
  CHECK(cudaBindSurfaceToArray(block, arrayOf<float>(2, 2, 2, cudaArraySurfaceLoadStore), cudaCreateChannelDesc<float>()));
  paint<<<1, 1>>>(out);
  readSurfaces<<<1, 1>>>(out);
  report("surfaces", out, 2);
}
