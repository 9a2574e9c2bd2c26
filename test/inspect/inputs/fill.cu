// CHECK:      built by       nvcc [[RELEASE]]
// CHECK-NEXT: source         fill.cu
// CHECK-NEXT: device code    relocatable (rdc)
// CHECK-NEXT: machine code   sm_80
// CHECK-NEXT: PTX            compute_80
// CHECK-NEXT: kernels        fill(int*)
// CHECK-NEXT: device needs   taper(int)
__device__ int taper(int value);
__global__ void fill(int *out) { out[threadIdx.x] = taper(threadIdx.x); }
