// Arithmetic on CUDA's vector types, in place of the header that came with its samples. It may be edited freely.
#ifndef VECTOR_COMPAT_H
#define VECTOR_COMPAT_H

#include <cuda_runtime.h>
#include <math.h>

typedef unsigned int uint;
typedef unsigned short ushort;

// clang-format off
#define VC_INLINE inline __host__ __device__
#ifndef __CUDACC__
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline float rsqrtf(float value) { return 1.0f / sqrtf(value); }
#endif

// Each makes a vector of N parts from `part`, which is given the name of a field and `with`.
#define VC_2(T, part, with) make_##T##2(part(x, with), part(y, with))
#define VC_3(T, part, with) make_##T##3(part(x, with), part(y, with), part(z, with))
#define VC_4(T, part, with) make_##T##4(part(x, with), part(y, with), part(z, with), part(w, with))
#define VC_SAME(f, value) value
#define VC_BOTH(f, op) a.f op b.f
#define VC_LEFT(f, op) a.f op b
#define VC_RIGHT(f, op) a op b.f
#define VC_ONE(f, function) function(a.f)
#define VC_TWO(f, function) function(a.f, b.f)
#define VC_CLAMP(f, unused) clamp(a.f, low.f, high.f)

#define VC_OPERATOR(T, N, op)                                                                                          \
  VC_INLINE T##N operator op(T##N a, T##N b) { return VC_##N(T, VC_BOTH, op); }                                        \
  VC_INLINE T##N operator op(T##N a, T b) { return VC_##N(T, VC_LEFT, op); }                                           \
  VC_INLINE T##N operator op(T a, T##N b) { return VC_##N(T, VC_RIGHT, op); }                                          \
  VC_INLINE void operator op##=(T##N &a, T##N b) { a = a op b; }                                                       \
  VC_INLINE void operator op##=(T##N &a, T b) { a = a op b; }

#define VC_VECTOR(T, N, lower, higher)                                                                                 \
  VC_INLINE T##N make_##T##N(T value) { return VC_##N(T, VC_SAME, value); }                                            \
  VC_OPERATOR(T, N, +) VC_OPERATOR(T, N, -) VC_OPERATOR(T, N, *) VC_OPERATOR(T, N, /)                                  \
  VC_INLINE T##N operator-(T##N a) { return VC_##N(T, VC_ONE, -); }                                                    \
  VC_INLINE T##N lower(T##N a, T##N b) { return VC_##N(T, VC_TWO, lower); }                                            \
  VC_INLINE T##N higher(T##N a, T##N b) { return VC_##N(T, VC_TWO, higher); }                                          \
  VC_INLINE T##N clamp(T##N a, T##N low, T##N high) { return VC_##N(T, VC_CLAMP, 0); }                                 \
  VC_INLINE T##N clamp(T##N a, T low, T high) { return clamp(a, make_##T##N(low), make_##T##N(high)); }

#define VC_SCALAR(T, lower, higher)                                                                                    \
  VC_INLINE T clamp(T value, T low, T high) { return higher(low, lower(value, high)); }                                \
  VC_VECTOR(T, 2, lower, higher) VC_VECTOR(T, 3, lower, higher) VC_VECTOR(T, 4, lower, higher)                         \
  VC_INLINE T##2 make_##T##2(T##3 a) { return make_##T##2(a.x, a.y); }                                                 \
  VC_INLINE T##3 make_##T##3(T##4 a) { return make_##T##3(a.x, a.y, a.z); }                                            \
  VC_INLINE T##3 make_##T##3(T##2 a, T z = 0) { return make_##T##3(a.x, a.y, z); }                                     \
  VC_INLINE T##4 make_##T##4(T##3 a, T w = 0) { return make_##T##4(a.x, a.y, a.z, w); }                                \
  VC_INLINE T dot(T##2 a, T##2 b) { return a.x * b.x + a.y * b.y; }                                                    \
  VC_INLINE T dot(T##3 a, T##3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }                                        \
  VC_INLINE T dot(T##4 a, T##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

#define VC_CONVERT(N, To, From) VC_INLINE To##N make_##To##N(From##N a) { return VC_##N(To, VC_ONE, (To)); }

#define VC_GEOMETRY(N)                                                                                                 \
  VC_CONVERT(N, float, int) VC_CONVERT(N, float, uint) VC_CONVERT(N, int, float) VC_CONVERT(N, int, uint)              \
  VC_CONVERT(N, uint, int)                                                                                             \
  VC_INLINE float length(float##N a) { return sqrtf(dot(a, a)); }                                                      \
  VC_INLINE float##N normalize(float##N a) { return a * rsqrtf(dot(a, a)); }                                           \
  VC_INLINE float##N lerp(float##N a, float##N b, float share) { return a + share * (b - a); }                         \
  VC_INLINE float##N floorf(float##N a) { return VC_##N(float, VC_ONE, floorf); }                                      \
  VC_INLINE float##N fracf(float##N a) { return a - floorf(a); }                                                       \
  VC_INLINE float##N fabs(float##N a) { return VC_##N(float, VC_ONE, fabsf); }                                         \
  VC_INLINE float##N fmodf(float##N a, float##N b) { return VC_##N(float, VC_TWO, fmodf); }

VC_SCALAR(float, fminf, fmaxf) VC_SCALAR(int, min, max) VC_SCALAR(uint, min, max)
VC_GEOMETRY(2) VC_GEOMETRY(3) VC_GEOMETRY(4)

VC_INLINE float fracf(float a) { return a - floorf(a); }
#if __cplusplus < 202002L
VC_INLINE float lerp(float a, float b, float share) { return a + share * (b - a); }
#endif
VC_INLINE float3 cross(float3 a, float3 b) {
  return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
VC_INLINE float3 reflect(float3 ray, float3 normal) { return ray - 2.0f * normal * dot(normal, ray); }
// clang-format on

#endif
