// The calls that cuSPARSE removed, on its generic API. C and C++; it may be edited freely.
// Each honours the descriptor's index base, and the handle's stream and pointer mode.
// with P=S T=float KIND=CUDA_R_32F
// with P=D T=double KIND=CUDA_R_64F
// with P=C T=cuComplex KIND=CUDA_C_32F
// with P=Z T=cuDoubleComplex KIND=CUDA_C_64F
#ifndef CUSPARSE_COMPAT_H
#define CUSPARSE_COMPAT_H

#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#if CUDART_VERSION >= 11030
// clang-format off

// What one call has made, and its first failure. After a failure the other steps are skipped.
typedef struct {
  cusparseHandle_t handle;
  cudaStream_t stream;
  cusparseStatus_t status;
  cusparseSpMatDescr_t sparse[3];
  cusparseDnVecDescr_t vectors[2];
  cusparseDnMatDescr_t dense[2];
  cusparseSpVecDescr_t entries;
  void *buffers[12];
  int sparseCount, vectorCount, denseCount, bufferCount;
} SpCall;

#define SP_TRY(call, step) ((call)->status = (call)->status ? (call)->status : (step))
#define SP_CUDA(call, step) SP_TRY(call, (step) ? CUSPARSE_STATUS_EXECUTION_FAILED : CUSPARSE_STATUS_SUCCESS)

static inline SpCall spBegin(cusparseHandle_t handle) {
  SpCall call;
  memset(&call, 0, sizeof call);
  call.handle = handle;
  call.status = cusparseGetStream(handle, &call.stream);
  return call;
}

static inline cusparseStatus_t spEnd(SpCall *call) {
  while (call->sparseCount)
    cusparseDestroySpMat(call->sparse[--call->sparseCount]);
  while (call->vectorCount)
    cusparseDestroyDnVec(call->vectors[--call->vectorCount]);
  while (call->denseCount)
    cusparseDestroyDnMat(call->dense[--call->denseCount]);
  if (call->entries)
    cusparseDestroySpVec(call->entries);
  while (call->bufferCount)
    cudaFreeAsync(call->buffers[--call->bufferCount], call->stream);
  return call->status;
}
// if spBuffer

// From the device's pool, which is told to keep some memory, so that a solver's loop allocates nothing.
static inline void *spBuffer(SpCall *call, size_t bytes) {
  unsigned long long kept = 0, wanted = 4 * (unsigned long long)bytes + (64 << 20);
  cudaMemPool_t pool;
  void *buffer = NULL;
  int device = 0;
  if (!cudaGetDevice(&device) && !cudaDeviceGetMemPool(&pool, device) &&
      !cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept) && kept < wanted)
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &wanted);
  SP_TRY(call, cudaMallocAsync(&buffer, bytes + 16, call->stream) ? CUSPARSE_STATUS_ALLOC_FAILED : call->status);
  return call->status ? NULL : (call->buffers[call->bufferCount++] = buffer);
}
// if spWidth

static inline size_t spWidth(cudaDataType kind) { return kind == CUDA_R_32F ? 4 : kind == CUDA_C_64F ? 16 : 8; }
// if spOperation

static inline cusparseOperation_t spOperation(cusparseOperation_t operation, cudaDataType kind) {
  const int isReal = kind == CUDA_R_32F || kind == CUDA_R_64F;
  return isReal && operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? CUSPARSE_OPERATION_TRANSPOSE : operation;
}
// if spRead

static inline void spRead(SpCall *call, void *host, const void *device, size_t bytes) {
  SP_CUDA(call, cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, call->stream));
  SP_CUDA(call, cudaStreamSynchronize(call->stream));
}
// if spCount

// The number of entries, which some old calls were not given.
static inline int spCount(SpCall *call, const int *starts, int lines, cusparseIndexBase_t base) {
  int end = 0;
  spRead(call, &end, starts + lines, sizeof end);
  return end - (int)base;
}
// if spGeneralBase

// The generic API has no matrix that is stored by half.
static inline cusparseIndexBase_t spGeneralBase(SpCall *call, cusparseMatDescr_t descriptor) {
  const cusparseMatrixType_t type = cusparseGetMatType(descriptor);
  if (type == CUSPARSE_MATRIX_TYPE_SYMMETRIC || type == CUSPARSE_MATRIX_TYPE_HERMITIAN)
    SP_TRY(call, CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED);
  return cusparseGetMatIndexBase(descriptor);
}
// if SpMatrix

typedef struct {
  int rows, columns, count;
  const void *values;
  const int *starts, *indices;
  cusparseIndexBase_t base;
  cudaDataType kind;
} SpMatrix;

static inline cusparseSpMatDescr_t spSparse(SpCall *call, SpMatrix a, int byColumn) {
  cusparseSpMatDescr_t made = NULL;
  SP_TRY(call, (byColumn ? cusparseCreateCsc : cusparseCreateCsr)(
                   &made, a.rows, a.columns, a.count, (void *)a.starts, (void *)a.indices, (void *)a.values,
                   CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, a.base, a.kind));
  return call->status ? NULL : (call->sparse[call->sparseCount++] = made);
}
// if spVector

static inline cusparseDnVecDescr_t spVector(SpCall *call, int size, const void *values, cudaDataType kind) {
  cusparseDnVecDescr_t made = NULL;
  SP_TRY(call, cusparseCreateDnVec(&made, size, (void *)values, kind));
  return call->status ? NULL : (call->vectors[call->vectorCount++] = made);
}
// if spDense

static inline cusparseDnMatDescr_t spDense(SpCall *call, int rows, int columns, const void *values, int stride,
                                           cudaDataType kind) {
  cusparseDnMatDescr_t made = NULL;
  SP_TRY(call, cusparseCreateDnMat(&made, rows, columns, stride, (void *)values, kind, CUSPARSE_ORDER_COL));
  return call->status ? NULL : (call->dense[call->denseCount++] = made);
}
// if spMultiplyVector

static inline cusparseStatus_t spMultiplyVector(SpCall *call, cusparseOperation_t operation, const void *alpha,
                                                SpMatrix a, const void *x, const void *beta, void *y) {
  const int plain = operation == CUSPARSE_OPERATION_NON_TRANSPOSE;
  cusparseSpMatDescr_t matrix = spSparse(call, a, 0);
  cusparseDnVecDescr_t in = spVector(call, plain ? a.columns : a.rows, x, a.kind);
  cusparseDnVecDescr_t out = spVector(call, plain ? a.rows : a.columns, y, a.kind);
  size_t bytes = 0;
  operation = spOperation(operation, a.kind);
  SP_TRY(call, cusparseSpMV_bufferSize(call->handle, operation, alpha, matrix, in, beta, out, a.kind,
                                       CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  SP_TRY(call, cusparseSpMV(call->handle, operation, alpha, matrix, in, beta, out, a.kind, CUSPARSE_SPMV_ALG_DEFAULT,
                            spBuffer(call, bytes)));
  return spEnd(call);
}
// if cusparse$Pcsrmv

static inline cusparseStatus_t cusparse$Pcsrmv(cusparseHandle_t handle, cusparseOperation_t operation, int m, int n,
    int count, const $T *alpha, cusparseMatDescr_t descriptor, const $T *values, const int *starts,
    const int *indices, const $T *x, const $T *beta, $T *y) {
  SpCall call = spBegin(handle);
  const SpMatrix a = {m, n, count, values, starts, indices, spGeneralBase(&call, descriptor), $KIND};
  return spMultiplyVector(&call, operation, alpha, a, x, beta, y);
}
// if cusparse$Pcsrmv_mp

#define cusparse$Pcsrmv_mp cusparse$Pcsrmv
// if cusparse$Pcsrmm2

static inline cusparseStatus_t cusparse$Pcsrmm2(cusparseHandle_t handle, cusparseOperation_t onA,
    cusparseOperation_t onB, int m, int n, int k, int count, const $T *alpha, cusparseMatDescr_t descriptor,
    const $T *values, const int *starts, const int *indices, const $T *b, int strideB, const $T *beta, $T *c,
    int strideC) {
  SpCall call = spBegin(handle);
  const SpMatrix a = {m, k, count, values, starts, indices, spGeneralBase(&call, descriptor), $KIND};
  const int plainA = onA == CUSPARSE_OPERATION_NON_TRANSPOSE, plainB = onB == CUSPARSE_OPERATION_NON_TRANSPOSE;
  const int inner = plainA ? k : m;
  cusparseSpMatDescr_t matrix = spSparse(&call, a, 0);
  cusparseDnMatDescr_t in = spDense(&call, plainB ? inner : n, plainB ? n : inner, b, strideB, a.kind);
  cusparseDnMatDescr_t out = spDense(&call, plainA ? m : k, n, c, strideC, a.kind);
  size_t bytes = 0;
  onA = spOperation(onA, a.kind);
  onB = spOperation(onB, a.kind);
  SP_TRY(&call, cusparseSpMM_bufferSize(handle, onA, onB, alpha, matrix, in, beta, out, a.kind,
                                        CUSPARSE_SPMM_ALG_DEFAULT, &bytes));
  SP_TRY(&call, cusparseSpMM(handle, onA, onB, alpha, matrix, in, beta, out, a.kind, CUSPARSE_SPMM_ALG_DEFAULT,
                             spBuffer(&call, bytes)));
  return spEnd(&call);
}
// if cusparse$Pcsrmm

static inline cusparseStatus_t cusparse$Pcsrmm(cusparseHandle_t handle, cusparseOperation_t onA, int m, int n, int k,
    int count, const $T *alpha, cusparseMatDescr_t descriptor, const $T *values, const int *starts,
    const int *indices, const $T *b, int strideB, const $T *beta, $T *c, int strideC) {
  return cusparse$Pcsrmm2(handle, onA, CUSPARSE_OPERATION_NON_TRANSPOSE, m, n, k, count, alpha, descriptor, values,
                          starts, indices, b, strideB, beta, c, strideC);
}
// if spTranspose

static inline void spTranspose(SpCall *call, SpMatrix a, void *values, int *starts, int *indices,
                               cusparseAction_t action) {
  size_t bytes = 0;
  SP_TRY(call, cusparseCsr2cscEx2_bufferSize(call->handle, a.rows, a.columns, a.count, a.values, a.starts, a.indices,
                                             values, starts, indices, a.kind, action, a.base, CUSPARSE_CSR2CSC_ALG1,
                                             &bytes));
  SP_TRY(call, cusparseCsr2cscEx2(call->handle, a.rows, a.columns, a.count, a.values, a.starts, a.indices, values,
                                  starts, indices, a.kind, action, a.base, CUSPARSE_CSR2CSC_ALG1,
                                  spBuffer(call, bytes)));
}
// if cusparse$Pcsr2csc

static inline cusparseStatus_t cusparse$Pcsr2csc(cusparseHandle_t handle, int m, int n, int count, const $T *values,
    const int *starts, const int *indices, $T *newValues, int *newIndices, int *newStarts, cusparseAction_t action,
    cusparseIndexBase_t base) {
  SpCall call = spBegin(handle);
  const SpMatrix a = {m, n, count, values, starts, indices, base, $KIND};
  spTranspose(&call, a, newValues, newStarts, newIndices, action);
  return spEnd(&call);
}
// if spToDense

static inline cusparseStatus_t spToDense(cusparseHandle_t handle, SpMatrix a, int byColumn, void *dense, int stride) {
  SpCall call = spBegin(handle);
  cusparseDnMatDescr_t out = spDense(&call, a.rows, a.columns, dense, stride, a.kind);
  cusparseSpMatDescr_t in;
  size_t bytes = 0;
  a.count = spCount(&call, a.starts, byColumn ? a.columns : a.rows, a.base);
  in = spSparse(&call, a, byColumn);
  SP_TRY(&call, cusparseSparseToDense_bufferSize(handle, in, out, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, &bytes));
  SP_TRY(&call, cusparseSparseToDense(handle, in, out, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, spBuffer(&call, bytes)));
  return spEnd(&call);
}
// if spFromDense

static inline cusparseStatus_t spFromDense(cusparseHandle_t handle, SpMatrix a, int byColumn, const void *dense,
                                           int stride) {
  SpCall call = spBegin(handle);
  cusparseDnMatDescr_t in = spDense(&call, a.rows, a.columns, dense, stride, a.kind);
  cusparseSpMatDescr_t out = spSparse(&call, a, byColumn);
  size_t bytes = 0;
  void *buffer;
  SP_TRY(&call, cusparseDenseToSparse_bufferSize(handle, in, out, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, &bytes));
  buffer = spBuffer(&call, bytes);
  SP_TRY(&call, cusparseDenseToSparse_analysis(handle, in, out, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer));
  SP_TRY(&call, cusparseDenseToSparse_convert(handle, in, out, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer));
  return spEnd(&call);
}
// if cusparse$Pcsr2dense cusparse$Pcsc2dense

#if CUDART_VERSION >= 12000
static inline cusparseStatus_t cusparse$Pcsr2dense(cusparseHandle_t handle, int m, int n,
    cusparseMatDescr_t descriptor, const $T *values, const int *starts, const int *indices, $T *dense, int stride) {
  const SpMatrix a = {m, n, 0, values, starts, indices, cusparseGetMatIndexBase(descriptor), $KIND};
  return spToDense(handle, a, 0, dense, stride);
}

static inline cusparseStatus_t cusparse$Pcsc2dense(cusparseHandle_t handle, int m, int n,
    cusparseMatDescr_t descriptor, const $T *values, const int *indices, const int *starts, $T *dense, int stride) {
  const SpMatrix a = {m, n, 0, values, starts, indices, cusparseGetMatIndexBase(descriptor), $KIND};
  return spToDense(handle, a, 1, dense, stride);
}
#endif
// if cusparse$Pdense2csr cusparse$Pdense2csc

#if CUDART_VERSION >= 12000
static inline cusparseStatus_t cusparse$Pdense2csr(cusparseHandle_t handle, int m, int n,
    cusparseMatDescr_t descriptor, const $T *dense, int stride, const int *counts, $T *values, int *starts,
    int *indices) {
  const SpMatrix a = {m, n, 0, values, starts, indices, cusparseGetMatIndexBase(descriptor), $KIND};
  (void)counts;
  return spFromDense(handle, a, 0, dense, stride);
}

static inline cusparseStatus_t cusparse$Pdense2csc(cusparseHandle_t handle, int m, int n,
    cusparseMatDescr_t descriptor, const $T *dense, int stride, const int *counts, $T *values, int *indices,
    int *starts) {
  const SpMatrix a = {m, n, 0, values, starts, indices, cusparseGetMatIndexBase(descriptor), $KIND};
  (void)counts;
  return spFromDense(handle, a, 1, dense, stride);
}
#endif
// if cusparseXcsrgeamNnz

static inline cusparseStatus_t cusparseXcsrgeamNnz(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t a,
    int countA, const int *startsA, const int *indicesA, cusparseMatDescr_t b, int countB, const int *startsB,
    const int *indicesB, cusparseMatDescr_t c, int *startsC, int *countC) {
  SpCall call = spBegin(handle);
  const float unused = 1;
  size_t bytes = 0;
  SP_TRY(&call, cusparseScsrgeam2_bufferSizeExt(handle, m, n, &unused, a, countA, NULL, startsA, indicesA, &unused, b,
                                                countB, NULL, startsB, indicesB, c, NULL, startsC, NULL, &bytes));
  SP_TRY(&call, cusparseXcsrgeam2Nnz(handle, m, n, a, countA, startsA, indicesA, b, countB, startsB, indicesB, c,
                                     startsC, countC, spBuffer(&call, bytes)));
  return spEnd(&call);
}
// if cusparse$Pcsrgeam

static inline cusparseStatus_t cusparse$Pcsrgeam(cusparseHandle_t handle, int m, int n, const $T *alpha,
    cusparseMatDescr_t a, int countA, const $T *valuesA, const int *startsA, const int *indicesA, const $T *beta,
    cusparseMatDescr_t b, int countB, const $T *valuesB, const int *startsB, const int *indicesB,
    cusparseMatDescr_t c, $T *valuesC, int *startsC, int *indicesC) {
  SpCall call = spBegin(handle);
  size_t bytes = 0;
  SP_TRY(&call, cusparse$Pcsrgeam2_bufferSizeExt(handle, m, n, alpha, a, countA, valuesA, startsA, indicesA, beta, b,
                                                countB, valuesB, startsB, indicesB, c, valuesC, startsC, indicesC,
                                                &bytes));
  SP_TRY(&call, cusparse$Pcsrgeam2(handle, m, n, alpha, a, countA, valuesA, startsA, indicesA, beta, b, countB, valuesB,
                                  startsB, indicesB, c, valuesC, startsC, indicesC, spBuffer(&call, bytes)));
  return spEnd(&call);
}
// if spOne

typedef union {
  float narrow[4];
  double wide[2];
} SpScalar;

static inline SpScalar spOne(cudaDataType kind) {
  SpScalar one = {{0}};
  if (kind == CUDA_R_32F || kind == CUDA_C_32F)
    one.narrow[0] = 1;
  else
    one.wide[0] = 1;
  return one;
}
// if spZeros

static inline void *spZeros(SpCall *call, size_t bytes) {
  void *zeros = spBuffer(call, bytes);
  SP_CUDA(call, cudaMemsetAsync(zeros, 0, bytes, call->stream));
  return zeros;
}
// if spMultiplySparse

// The generic product takes no operation, so a transposed factor is made first. `a` has the shape after it.
static inline SpMatrix spFactor(SpCall *call, cusparseOperation_t operation, SpMatrix a) {
  SpMatrix stored = a;
  if (operation == CUSPARSE_OPERATION_NON_TRANSPOSE)
    return a;
  if (spOperation(operation, a.kind) != CUSPARSE_OPERATION_TRANSPOSE)
    SP_TRY(call, CUSPARSE_STATUS_NOT_SUPPORTED);
  stored.rows = a.columns;
  stored.columns = a.rows;
  a.values = spBuffer(call, a.count * spWidth(a.kind));
  a.starts = (int *)spBuffer(call, (a.rows + 1) * sizeof(int));
  a.indices = (int *)spBuffer(call, a.count * sizeof(int));
  spTranspose(call, stored, (void *)a.values, (int *)a.starts, (int *)a.indices, CUSPARSE_ACTION_NUMERIC);
  return a;
}

// Where `c` has no room for entries, only its starts are written. Gives the number of entries.
static inline int spMultiplySparse(SpCall *call, SpMatrix a, SpMatrix b, SpMatrix c) {
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const SpScalar one = spOne(a.kind), zero = {{0}};
  cusparseSpMatDescr_t left = spSparse(call, a, 0), right = spSparse(call, b, 0), out = spSparse(call, c, 0);
  cusparsePointerMode_t mode = CUSPARSE_POINTER_MODE_HOST;
  cusparseSpGEMMDescr_t plan = NULL;
  int64_t rows = 0, columns = 0, count = 0;
  size_t first = 0, second = 0;
  cusparseGetPointerMode(call->handle, &mode);
  cusparseSetPointerMode(call->handle, CUSPARSE_POINTER_MODE_HOST);
  SP_TRY(call, cusparseSpGEMM_createDescr(&plan));
#define SP_PRODUCT call->handle, plain, plain, &one, left, right, &zero, out, a.kind, CUSPARSE_SPGEMM_DEFAULT, plan
  SP_TRY(call, cusparseSpGEMM_workEstimation(SP_PRODUCT, &first, NULL));
  SP_TRY(call, cusparseSpGEMM_workEstimation(SP_PRODUCT, &first, spBuffer(call, first)));
  SP_TRY(call, cusparseSpGEMM_compute(SP_PRODUCT, &second, NULL));
  SP_TRY(call, cusparseSpGEMM_compute(SP_PRODUCT, &second, spBuffer(call, second)));
  SP_TRY(call, cusparseSpMatGetSize(out, &rows, &columns, &count));
  if (!c.indices) {
    c.values = spBuffer(call, count * (spWidth(a.kind) + sizeof(int)));
    c.indices = (const int *)c.values + count * (spWidth(a.kind) / sizeof(int));
  }
  SP_TRY(call, cusparseCsrSetPointers(out, (void *)c.starts, (void *)c.indices, (void *)c.values));
  SP_TRY(call, cusparseSpGEMM_copy(SP_PRODUCT));
#undef SP_PRODUCT
  if (plan)
    cusparseSpGEMM_destroyDescr(plan);
  cusparseSetPointerMode(call->handle, mode);
  return (int)count;
}
// if spAnswer

// Stores a number where the pointer mode says that `result` points.
static inline void spAnswer(SpCall *call, int *result, int value) {
  cusparsePointerMode_t mode = CUSPARSE_POINTER_MODE_HOST;
  cusparseGetPointerMode(call->handle, &mode);
  if (result && mode == CUSPARSE_POINTER_MODE_HOST)
    *result = value;
  else if (result)
    SP_CUDA(call, cudaMemcpyAsync(result, &value, sizeof value, cudaMemcpyHostToDevice, call->stream));
}
// if cusparseXcsrgemmNnz

static inline cusparseStatus_t cusparseXcsrgemmNnz(cusparseHandle_t handle, cusparseOperation_t onA,
    cusparseOperation_t onB, int m, int n, int k, cusparseMatDescr_t ofA, int countA, const int *startsA,
    const int *indicesA, cusparseMatDescr_t ofB, int countB, const int *startsB, const int *indicesB,
    cusparseMatDescr_t ofC, int *startsC, int *countC) {
  SpCall call = spBegin(handle);
  const void *zeros = spZeros(&call, (countA > countB ? countA : countB) * sizeof(float));
  const SpMatrix a = {m, k, countA, zeros, startsA, indicesA, spGeneralBase(&call, ofA), CUDA_R_32F};
  const SpMatrix b = {k, n, countB, zeros, startsB, indicesB, spGeneralBase(&call, ofB), CUDA_R_32F};
  const SpMatrix c = {m, n, 0, NULL, startsC, NULL, spGeneralBase(&call, ofC), CUDA_R_32F};
  spAnswer(&call, countC, spMultiplySparse(&call, spFactor(&call, onA, a), spFactor(&call, onB, b), c));
  return spEnd(&call);
}
// if cusparse$Pcsrgemm

static inline cusparseStatus_t cusparse$Pcsrgemm(cusparseHandle_t handle, cusparseOperation_t onA,
    cusparseOperation_t onB, int m, int n, int k, cusparseMatDescr_t ofA, int countA, const $T *valuesA,
    const int *startsA, const int *indicesA, cusparseMatDescr_t ofB, int countB, const $T *valuesB,
    const int *startsB, const int *indicesB, cusparseMatDescr_t ofC, $T *valuesC, const int *startsC, int *indicesC) {
  SpCall call = spBegin(handle);
  const SpMatrix a = {m, k, countA, valuesA, startsA, indicesA, spGeneralBase(&call, ofA), $KIND};
  const SpMatrix b = {k, n, countB, valuesB, startsB, indicesB, spGeneralBase(&call, ofB), $KIND};
  const SpMatrix c = {m, n, 0, valuesC, startsC, indicesC, spGeneralBase(&call, ofC), $KIND};
  spMultiplySparse(&call, spFactor(&call, onA, a), spFactor(&call, onB, b), c);
  return spEnd(&call);
}
// if SpSolver

// The analysis is put off until the first solve, since the old calls let the values and the triangle change until then.
typedef struct SpSolver {
  SpMatrix a;
  cusparseOperation_t operation;
  cusparseFillMode_t fill;
  cusparseDiagType_t diagonal;
  cusparseSpMatDescr_t matrix;
  cusparseSpSVDescr_t plan;
  void *buffer;
} SpSolver;

static inline cusparseStatus_t spCreateSolver(SpSolver **solver) {
  *solver = (SpSolver *)calloc(1, sizeof **solver);
  return *solver ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ALLOC_FAILED;
}

static inline void spForgetPlan(SpSolver *solver) {
  if (solver->plan)
    cusparseSpSV_destroyDescr(solver->plan);
  if (solver->matrix)
    cusparseDestroySpMat(solver->matrix);
  if (solver->buffer)
    cudaFree(solver->buffer);
  solver->plan = NULL;
  solver->matrix = NULL;
  solver->buffer = NULL;
}

static inline cusparseStatus_t spDestroySolver(SpSolver *solver) {
  if (solver)
    spForgetPlan(solver);
  free(solver);
  return CUSPARSE_STATUS_SUCCESS;
}

static inline cusparseStatus_t spAnalyse(SpSolver *solver, cusparseMatDescr_t descriptor, SpMatrix a) {
  spForgetPlan(solver);
  solver->a = a;
  solver->fill = cusparseGetMatFillMode(descriptor);
  solver->diagonal = cusparseGetMatDiagType(descriptor);
  return CUSPARSE_STATUS_SUCCESS;
}

static inline cusparseStatus_t spSolve(cusparseHandle_t handle, SpSolver *solver, cusparseOperation_t operation,
    const void *alpha, cusparseMatDescr_t descriptor, SpMatrix a, const void *known, void *unknown) {
  SpCall call = spBegin(handle);
  cusparseDnVecDescr_t in = spVector(&call, a.rows, known, a.kind), out = spVector(&call, a.rows, unknown, a.kind);
  int fits = 0;
  size_t bytes = 0;
  operation = spOperation(operation, a.kind);
#if CUSPARSE_VERSION >= 12100
  // A plan holds a copy of the values, which may have changed since the last solve.
  fits = solver->plan && solver->operation == operation && solver->a.values == a.values &&
         solver->a.starts == a.starts && solver->a.indices == a.indices &&
         solver->fill == cusparseGetMatFillMode(descriptor) && solver->diagonal == cusparseGetMatDiagType(descriptor) &&
         !cusparseSpSV_updateMatrix(handle, solver->plan, (void *)a.values, CUSPARSE_SPSV_UPDATE_GENERAL);
#endif
#define SP_SYSTEM handle, operation, alpha, solver->matrix, in, out, a.kind, CUSPARSE_SPSV_ALG_DEFAULT, solver->plan
  if (!fits) {
    spAnalyse(solver, descriptor, a);
    solver->operation = operation;
    solver->matrix = spSparse(&call, a, 0);
    call.sparseCount = 0;
    SP_TRY(&call, cusparseSpMatSetAttribute(solver->matrix, CUSPARSE_SPMAT_FILL_MODE, &solver->fill,
                                            sizeof solver->fill));
    SP_TRY(&call, cusparseSpMatSetAttribute(solver->matrix, CUSPARSE_SPMAT_DIAG_TYPE, &solver->diagonal,
                                            sizeof solver->diagonal));
    SP_TRY(&call, cusparseSpSV_createDescr(&solver->plan));
    SP_TRY(&call, cusparseSpSV_bufferSize(SP_SYSTEM, &bytes));
    SP_CUDA(&call, cudaMalloc(&solver->buffer, bytes));
    SP_TRY(&call, cusparseSpSV_analysis(SP_SYSTEM, solver->buffer));
  }
  SP_TRY(&call, cusparseSpSV_solve(SP_SYSTEM));
#undef SP_SYSTEM
  if (call.status)
    spForgetPlan(solver);
  return spEnd(&call);
}
// if cusparseSolveAnalysisInfo_t cusparseCreateSolveAnalysisInfo cusparseDestroySolveAnalysisInfo

typedef SpSolver *cusparseSolveAnalysisInfo_t;
#define cusparseCreateSolveAnalysisInfo spCreateSolver
#define cusparseDestroySolveAnalysisInfo spDestroySolver
// if cusparse$Pcsrsv_analysis cusparse$Pcsrsv_solve

static inline cusparseStatus_t cusparse$Pcsrsv_analysis(cusparseHandle_t handle, cusparseOperation_t operation, int m,
    int count, cusparseMatDescr_t descriptor, const $T *values, const int *starts, const int *indices,
    SpSolver *solver) {
  const SpMatrix a = {m, m, count, values, starts, indices, cusparseGetMatIndexBase(descriptor), $KIND};
  (void)handle, (void)operation;
  return spAnalyse(solver, descriptor, a);
}

static inline cusparseStatus_t cusparse$Pcsrsv_solve(cusparseHandle_t handle, cusparseOperation_t operation, int m,
    const $T *alpha, cusparseMatDescr_t descriptor, const $T *values, const int *starts, const int *indices,
    SpSolver *solver, const $T *known, $T *unknown) {
  const SpMatrix a = {m, m, solver->a.count, values, starts, indices, cusparseGetMatIndexBase(descriptor), $KIND};
  return spSolve(handle, solver, operation, alpha, descriptor, a, known, unknown);
}
// if cusparse$Pcsrilu0

static inline cusparseStatus_t cusparse$Pcsrilu0(cusparseHandle_t handle, cusparseOperation_t operation, int m,
    cusparseMatDescr_t descriptor, $T *values, const int *starts, const int *indices, SpSolver *solver) {
  const cusparseSolvePolicy_t policy = CUSPARSE_SOLVE_POLICY_USE_LEVEL;
  SpCall call = spBegin(handle);
  csrilu02Info_t info = NULL;
  int bytes = 0;
  void *buffer;
  SP_TRY(&call, operation ? CUSPARSE_STATUS_NOT_SUPPORTED : cusparseCreateCsrilu02Info(&info));
#define SP_FACTORS handle, m, solver->a.count, descriptor, values, starts, indices, info
  SP_TRY(&call, cusparse$Pcsrilu02_bufferSize(SP_FACTORS, &bytes));
  buffer = spBuffer(&call, bytes);
  SP_TRY(&call, cusparse$Pcsrilu02_analysis(SP_FACTORS, policy, buffer));
  SP_TRY(&call, cusparse$Pcsrilu02(SP_FACTORS, policy, buffer));
#undef SP_FACTORS
  if (info)
    cusparseDestroyCsrilu02Info(info);
  return spEnd(&call);
}
// if csrsv2Info_t cusparseCreateCsrsv2Info cusparseDestroyCsrsv2Info

#if CUDART_VERSION >= 12000
typedef SpSolver *csrsv2Info_t;
#define cusparseCreateCsrsv2Info spCreateSolver
#define cusparseDestroyCsrsv2Info spDestroySolver
#endif
// if cusparseXcsrsv2_zeroPivot

#if CUDART_VERSION >= 12000
// The first row whose diagonal entry is absent or, once a solve has run, zero. It is looked for on the host.
static inline cusparseStatus_t cusparseXcsrsv2_zeroPivot(cusparseHandle_t handle, SpSolver *solver, int *position) {
  const SpMatrix a = solver->a;
  const int base = (int)a.base, narrow = a.kind == CUDA_R_32F || a.kind == CUDA_C_32F;
  const int parts = (int)spWidth(a.kind) / (narrow ? 4 : 8);
  SpCall call = spBegin(handle);
  int *starts = (int *)malloc((a.rows + 1 + (size_t)a.count) * sizeof(int)), *indices = starts + a.rows + 1;
  void *values = malloc(a.count * spWidth(a.kind) + 1);
  int pivot = -1, row, at, part;
  SP_TRY(&call, starts && values ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ALLOC_FAILED);
  spRead(&call, starts, a.starts, (a.rows + 1) * sizeof(int));
  spRead(&call, indices, a.indices, a.count * sizeof(int));
  spRead(&call, values, a.values, a.count * spWidth(a.kind));
  for (row = 0; row < a.rows && pivot < 0 && !call.status && solver->diagonal != CUSPARSE_DIAG_TYPE_UNIT; ++row) {
    pivot = row + base;
    for (at = starts[row] - base; at < starts[row + 1] - base; ++at)
      for (part = at * parts; indices[at] == row + base && part < (at + 1) * parts; ++part)
        if (!solver->plan || (narrow ? ((float *)values)[part] : ((double *)values)[part]) != 0)
          pivot = -1;
  }
  free(starts);
  free(values);
  spAnswer(&call, position, pivot);
  SP_TRY(&call, pivot < 0 ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ZERO_PIVOT);
  return spEnd(&call);
}
#endif
// if cusparse$Pcsrsv2_bufferSize cusparse$Pcsrsv2_analysis cusparse$Pcsrsv2_solve

#if CUDART_VERSION >= 12000
// The solver keeps a buffer of its own, so the caller's is idle.
static inline cusparseStatus_t cusparse$Pcsrsv2_bufferSize(cusparseHandle_t handle, cusparseOperation_t operation,
    int m, int count, cusparseMatDescr_t descriptor, const $T *values, const int *starts, const int *indices,
    SpSolver *solver, int *bytes) {
  (void)handle, (void)operation, (void)m, (void)count, (void)descriptor, (void)values, (void)starts, (void)indices;
  *bytes = 128;
  return solver ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE;
}

static inline cusparseStatus_t cusparse$Pcsrsv2_analysis(cusparseHandle_t handle, cusparseOperation_t operation, int m,
    int count, cusparseMatDescr_t descriptor, const $T *values, const int *starts, const int *indices,
    SpSolver *solver, int policy, void *buffer) {
  const SpMatrix a = {m, m, count, values, starts, indices, cusparseGetMatIndexBase(descriptor), $KIND};
  (void)handle, (void)operation, (void)policy, (void)buffer;
  return spAnalyse(solver, descriptor, a);
}

static inline cusparseStatus_t cusparse$Pcsrsv2_solve(cusparseHandle_t handle, cusparseOperation_t operation, int m,
    int count, const $T *alpha, cusparseMatDescr_t descriptor, const $T *values, const int *starts,
    const int *indices, SpSolver *solver, const $T *known, $T *unknown, int policy, void *buffer) {
  const SpMatrix a = {m, m, count, values, starts, indices, cusparseGetMatIndexBase(descriptor), $KIND};
  (void)policy, (void)buffer;
  return spSolve(handle, solver, operation, alpha, descriptor, a, known, unknown);
}
#endif
// if spEntries

// The old calls were not told the length of the dense vector, and most new ones touch only the listed places.
static inline cusparseSpVecDescr_t spEntries(SpCall *call, int size, int count, const void *values, const int *indices,
                                             cusparseIndexBase_t base, cudaDataType kind) {
  SP_TRY(call, cusparseCreateSpVec(&call->entries, size, count, (void *)indices, (void *)values, CUSPARSE_INDEX_32I,
                                   base, kind));
  return call->entries;
}
// if cusparse$Pgthr cusparse$Psctr

#if CUDART_VERSION >= 12000
static inline cusparseStatus_t cusparse$Pgthr(cusparseHandle_t handle, int count, const $T *y, $T *values,
    const int *indices, cusparseIndexBase_t base) {
  SpCall call = spBegin(handle);
  SP_TRY(&call, cusparseGather(handle, spVector(&call, INT_MAX, y, $KIND),
                               spEntries(&call, INT_MAX, count, values, indices, base, $KIND)));
  return spEnd(&call);
}

static inline cusparseStatus_t cusparse$Psctr(cusparseHandle_t handle, int count, const $T *values,
    const int *indices, $T *y, cusparseIndexBase_t base) {
  SpCall call = spBegin(handle);
  SP_TRY(&call, cusparseScatter(handle, spEntries(&call, INT_MAX, count, values, indices, base, $KIND),
                                spVector(&call, INT_MAX, y, $KIND)));
  return spEnd(&call);
}
#endif
// if cusparse$Pgthrz

#if CUDART_VERSION >= 12000
static inline cusparseStatus_t cusparse$Pgthrz(cusparseHandle_t handle, int count, $T *y, $T *values,
    const int *indices, cusparseIndexBase_t base) {
  SpCall call = spBegin(handle);
  SP_TRY(&call, cusparse$Pgthr(handle, count, y, values, indices, base));
  SP_TRY(&call, cusparse$Psctr(handle, count, ($T *)spZeros(&call, count * sizeof *y), indices, y, base));
  return spEnd(&call);
}
#endif
// if spDot

static inline cusparseStatus_t spDot(cusparseHandle_t handle, cusparseOperation_t operation, int count,
    const void *values, const int *indices, const void *y, void *result, cusparseIndexBase_t base, cudaDataType kind) {
  SpCall call = spBegin(handle);
  cusparseSpVecDescr_t entries = spEntries(&call, INT_MAX, count, values, indices, base, kind);
  cusparseDnVecDescr_t dense = spVector(&call, INT_MAX, y, kind);
  size_t bytes = 0;
  SP_TRY(&call, cusparseSpVV_bufferSize(handle, operation, entries, dense, result, kind, &bytes));
  SP_TRY(&call, cusparseSpVV(handle, operation, entries, dense, result, kind, spBuffer(&call, bytes)));
  return spEnd(&call);
}
// if cusparse$Pdoti

static inline cusparseStatus_t cusparse$Pdoti(cusparseHandle_t handle, int count, const $T *values,
    const int *indices, const $T *y, $T *result, cusparseIndexBase_t base) {
  return spDot(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, count, values, indices, y, result, base, $KIND);
}
// if cusparse$Pdotci

static inline cusparseStatus_t cusparse$Pdotci(cusparseHandle_t handle, int count, const $T *values,
    const int *indices, const $T *y, $T *result, cusparseIndexBase_t base) {
  return spDot(handle, CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, count, values, indices, y, result, base, $KIND);
}
// if cusparse$Proti

#if CUDART_VERSION >= 12000
static inline cusparseStatus_t cusparse$Proti(cusparseHandle_t handle, int count, $T *values, const int *indices,
    $T *y, const $T *cosine, const $T *sine, cusparseIndexBase_t base) {
  SpCall call = spBegin(handle);
  SP_TRY(&call, cusparseRot(handle, cosine, sine, spEntries(&call, INT_MAX, count, values, indices, base, $KIND),
                            spVector(&call, INT_MAX, y, $KIND)));
  return spEnd(&call);
}
#endif
// if cusparse$Paxpyi

#if CUDART_VERSION >= 12000
// The new call scales all of y, so its length is taken from the highest index.
static inline cusparseStatus_t cusparse$Paxpyi(cusparseHandle_t handle, int count, const $T *alpha, const $T *values,
    const int *indices, $T *y, cusparseIndexBase_t base) {
  SpCall call = spBegin(handle);
  const SpScalar one = spOne($KIND);
  cusparsePointerMode_t mode = CUSPARSE_POINTER_MODE_HOST;
  int *places = (int *)malloc((count + 1) * sizeof(int)), size = 0, at;
  $T factor;
  SP_TRY(&call, places ? cusparseGetPointerMode(handle, &mode) : CUSPARSE_STATUS_ALLOC_FAILED);
  spRead(&call, places, indices, count * sizeof(int));
  for (at = 0; at < count && !call.status; ++at)
    size = places[at] - (int)base < size ? size : places[at] - (int)base + 1;
  free(places);
  if (mode == CUSPARSE_POINTER_MODE_HOST)
    factor = *alpha;
  else
    spRead(&call, &factor, alpha, sizeof factor);
  cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_HOST);
  SP_TRY(&call, cusparseAxpby(handle, &factor, spEntries(&call, size, count, values, indices, base, $KIND), &one,
                              spVector(&call, size, y, $KIND)));
  cusparseSetPointerMode(handle, mode);
  return spEnd(&call);
}
#endif
// if cusparseHybMat_t cusparseCreateHybMat cusparseDestroyHybMat cusparseHybPartition_t CUSPARSE_HYB_PARTITION_AUTO CUSPARSE_HYB_PARTITION_USER CUSPARSE_HYB_PARTITION_MAX

// A HYB matrix is kept as a copy in CSR.
typedef SpMatrix *cusparseHybMat_t;
typedef enum {
  CUSPARSE_HYB_PARTITION_AUTO,
  CUSPARSE_HYB_PARTITION_USER,
  CUSPARSE_HYB_PARTITION_MAX
} cusparseHybPartition_t;

static inline cusparseStatus_t cusparseCreateHybMat(cusparseHybMat_t *matrix) {
  *matrix = (SpMatrix *)calloc(1, sizeof **matrix);
  return *matrix ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ALLOC_FAILED;
}

static inline cusparseStatus_t cusparseDestroyHybMat(cusparseHybMat_t matrix) {
  if (matrix)
    cudaFree((void *)matrix->values);
  free(matrix);
  return CUSPARSE_STATUS_SUCCESS;
}
// if cusparse$Pcsr2hyb

static inline cusparseStatus_t cusparse$Pcsr2hyb(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descriptor,
    const $T *values, const int *starts, const int *indices, cusparseHybMat_t matrix, int width,
    cusparseHybPartition_t partition) {
  SpCall call = spBegin(handle);
  const cusparseIndexBase_t base = spGeneralBase(&call, descriptor);
  const int count = spCount(&call, starts, m, base);
  const size_t ofValues = (count * sizeof *values + 255) / 256 * 256, ofIndices = (count + (size_t)63) / 64 * 256;
  char *copy = NULL;
  (void)width, (void)partition;
  SP_CUDA(&call, cudaFree((void *)matrix->values));
  SP_CUDA(&call, cudaMalloc((void **)&copy, ofValues + ofIndices + (m + 1) * sizeof(int)));
  {
    const SpMatrix a = {m, n, count, copy, (int *)(copy + ofValues + ofIndices), (int *)(copy + ofValues), base, $KIND};
    *matrix = a;
    SP_CUDA(&call, cudaMemcpyAsync(copy, values, count * sizeof *values, cudaMemcpyDefault, call.stream));
    SP_CUDA(&call, cudaMemcpyAsync((void *)a.indices, indices, count * sizeof(int), cudaMemcpyDefault, call.stream));
    SP_CUDA(&call, cudaMemcpyAsync((void *)a.starts, starts, (m + 1) * sizeof(int), cudaMemcpyDefault, call.stream));
  }
  return spEnd(&call);
}
// if cusparse$Phybmv

static inline cusparseStatus_t cusparse$Phybmv(cusparseHandle_t handle, cusparseOperation_t operation, const $T *alpha,
    cusparseMatDescr_t descriptor, cusparseHybMat_t matrix, const $T *x, const $T *beta, $T *y) {
  SpCall call = spBegin(handle);
  spGeneralBase(&call, descriptor);
  return spMultiplyVector(&call, operation, alpha, *matrix, x, beta, y);
}
// always

// clang-format on
#endif
#endif
