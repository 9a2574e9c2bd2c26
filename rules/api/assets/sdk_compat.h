// What this project uses of the helpers that came with CUDA's samples. C and C++; it may be edited freely.
#ifndef SDK_COMPAT_H
#define SDK_COMPAT_H

#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
// if CUTBoolean CUTTrue CUTFalse

typedef enum { CUTFalse, CUTTrue } CUTBoolean;
// if MIN MAX

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
// if EXIT_WAIVED

#define EXIT_WAIVED 2
// if sdkStopIf

static inline void sdkStopIf(int failed, const char *what, const char *file, int line) {
  if (failed) {
    fprintf(stderr, "%s:%d: %s failed with status %d\n", file, line, what, failed);
    exit(EXIT_FAILURE);
  }
}
// if CUDA_SAFE_CALL CUDA_SAFE_CALL_NO_SYNC

#ifndef CUDA_SAFE_CALL
#define CUDA_SAFE_CALL(call) { sdkStopIf((int)(call), #call, __FILE__, __LINE__); }
#define CUDA_SAFE_CALL_NO_SYNC CUDA_SAFE_CALL
#endif
// if CU_SAFE_CALL CU_SAFE_CALL_NO_SYNC CUFFT_SAFE_CALL

#ifndef CU_SAFE_CALL
#define CU_SAFE_CALL(call) { sdkStopIf((int)(call), #call, __FILE__, __LINE__); }
#define CU_SAFE_CALL_NO_SYNC CU_SAFE_CALL
#define CUFFT_SAFE_CALL CU_SAFE_CALL
#endif
// if cutilSafeCall cutilSafeCallNoSync cutilDrvSafeCall cutilDrvSafeCallNoSync cufftSafeCall

#define cutilSafeCall(call) sdkStopIf((int)(call), #call, __FILE__, __LINE__)
#define cutilSafeCallNoSync cutilSafeCall
#define cutilDrvSafeCall cutilSafeCall
#define cutilDrvSafeCallNoSync cutilSafeCall
#define cufftSafeCall cutilSafeCall
// if checkCudaErrors

#ifndef checkCudaErrors
#define checkCudaErrors(call) sdkStopIf((int)(call), #call, __FILE__, __LINE__)
#endif
// if CUT_SAFE_CALL cutilCheckError CUT_SAFE_MALLOC cutilSafeMalloc CUT_CONDITION cutilCondition

#define cutilCheckError(call) sdkStopIf(!(call), #call, __FILE__, __LINE__)
#define CUT_SAFE_CALL(call) { cutilCheckError(call); }
#define CUT_SAFE_MALLOC CUT_SAFE_CALL
#define CUT_CONDITION CUT_SAFE_CALL
#define cutilSafeMalloc cutilCheckError
#define cutilCondition cutilCheckError
// if CUT_CHECK_ERROR cutilCheckMsg getLastCudaError

#define getLastCudaError(what) sdkStopIf((int)cudaGetLastError(), what, __FILE__, __LINE__)
#define cutilCheckMsg getLastCudaError
#ifndef CUT_CHECK_ERROR
#define CUT_CHECK_ERROR(what) { getLastCudaError(what); }
#endif
// if cutilSafeThreadSync CUDA_SAFE_THREAD_SYNC cutilDeviceSynchronize cutilDeviceReset

#define cutilDeviceSynchronize cudaDeviceSynchronize
#define cutilDeviceReset cudaDeviceReset
#define cutilSafeThreadSync() sdkStopIf((int)cudaDeviceSynchronize(), "a kernel", __FILE__, __LINE__)
#define CUDA_SAFE_THREAD_SYNC() { cutilSafeThreadSync(); }
// if CUT_EXIT cutilExit

#define CUT_EXIT(argc, argv) exit(EXIT_SUCCESS);
#define cutilExit(argc, argv) exit(EXIT_SUCCESS)
// if CUT_BANK_CHECKER cutilBankChecker

#define CUT_BANK_CHECKER(array, index) (array)[index]
#define cutilBankChecker CUT_BANK_CHECKER
// if cutFree

#define cutFree free
// if shrLog shrLogEx shrSetLogFileName

#define shrLog printf
#define shrLogEx(where, error, ...) printf(__VA_ARGS__)
#define shrSetLogFileName(name) ((void)(name))
// if shrQAStart shrQAFinish shrQAFinishExit

enum { QA_FAILED, QA_PASSED, QA_WAIVED };
#define shrQAStart(argc, argv) printf("[%s] starting\n", (argv)[0])
#define shrQAFinish(argc, argv, result) puts((result) == QA_FAILED ? "FAILED" : (result) == QA_PASSED ? "PASSED" : "WAIVED")
#define shrQAFinishExit(argc, argv, result) (shrQAFinish(argc, argv, result), exit((result) == QA_FAILED))
// if StopWatchInterface sdkCreateTimer

#include <time.h>

typedef struct {
  double started, total;
  int running, laps;
} StopWatchInterface;

static inline double sdkMilliseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static inline int sdkCreateTimer(StopWatchInterface **timer) {
  return (*timer = (StopWatchInterface *)calloc(1, sizeof **timer)) != NULL;
}

static inline int sdkDeleteTimer(StopWatchInterface **timer) {
  free(*timer);
  *timer = NULL;
  return 1;
}

static inline float sdkGetTimerValue(StopWatchInterface **timer) {
  return *timer ? (float)((*timer)->total + ((*timer)->running ? sdkMilliseconds() - (*timer)->started : 0)) : 0;
}

static inline float sdkGetAverageTimerValue(StopWatchInterface **timer) {
  return *timer && (*timer)->laps ? (float)((*timer)->total / (*timer)->laps) : 0;
}

static inline int sdkStartTimer(StopWatchInterface **timer) {
  if (*timer)
    (*timer)->started = sdkMilliseconds(), (*timer)->running = 1;
  return 1;
}

static inline int sdkStopTimer(StopWatchInterface **timer) {
  if (*timer)
    (*timer)->total += sdkMilliseconds() - (*timer)->started, (*timer)->running = 0, ++(*timer)->laps;
  return 1;
}

static inline int sdkResetTimer(StopWatchInterface **timer) {
  if (*timer)
    (*timer)->started = sdkMilliseconds(), (*timer)->total = 0, (*timer)->laps = 0;
  return 1;
}
// if cutCreateTimer cutStartTimer cutStopTimer cutResetTimer cutGetTimerValue cutGetAverageTimerValue cutDeleteTimer

// One table for the whole program, since a timer's number may be passed to another unit.
#ifdef __cplusplus
extern "C" {
#endif
#ifdef _MSC_VER
__declspec(selectany)
#else
__attribute__((weak))
#endif
struct SdkTimers { StopWatchInterface **all; unsigned count; } sdkTimers = {NULL, 0};
#ifdef __cplusplus
}
#endif

static inline CUTBoolean cutCreateTimer(unsigned *timer) {
  void *grown = realloc(sdkTimers.all, (sdkTimers.count + 1) * sizeof *sdkTimers.all);
  if (!grown)
    return CUTFalse;
  sdkTimers.all = (StopWatchInterface **)grown;
  *timer = ++sdkTimers.count;
  return (CUTBoolean)sdkCreateTimer(sdkTimers.all + *timer - 1);
}

#define SDK_TIMER(Result, name, call)                                                                                  \
  static inline Result name(unsigned timer) {                                                                          \
    return (Result)(timer - 1 < sdkTimers.count ? call(sdkTimers.all + timer - 1) : 0);                                \
  }
SDK_TIMER(CUTBoolean, cutStartTimer, sdkStartTimer)
SDK_TIMER(CUTBoolean, cutStopTimer, sdkStopTimer)
SDK_TIMER(CUTBoolean, cutResetTimer, sdkResetTimer)
SDK_TIMER(CUTBoolean, cutDeleteTimer, sdkDeleteTimer)
SDK_TIMER(float, cutGetTimerValue, sdkGetTimerValue)
SDK_TIMER(float, cutGetAverageTimerValue, sdkGetAverageTimerValue)
// if sdkArgument

// What follows --name= in the last such argument, "" for a bare --name, or null.
static inline const char *sdkArgument(int argc, const char *const *argv, const char *name) {
  const size_t length = strlen(name);
  while (--argc > 0) {
    const char *word = argv[argc] + strspn(argv[argc], "-");
    if (!strncmp(word, name, length) && (word[length] == '=' || !word[length]))
      return word + length + (word[length] == '=');
  }
  return NULL;
}
// if cutCheckCmdLineFlag checkCmdLineFlag shrCheckCmdLineFlag

static inline CUTBoolean checkCmdLineFlag(int argc, const char *const *argv, const char *name) {
  return sdkArgument(argc, argv, name) ? CUTTrue : CUTFalse;
}
#define cutCheckCmdLineFlag checkCmdLineFlag
#define shrCheckCmdLineFlag checkCmdLineFlag
// if cutGetCmdLineArgumenti shrGetCmdLineArgumenti getCmdLineArgumentInt

static inline CUTBoolean cutGetCmdLineArgumenti(int argc, const char *const *argv, const char *name, int *value) {
  const char *text = sdkArgument(argc, argv, name);
  return text && sscanf(text, "%d", value) == 1 ? CUTTrue : CUTFalse;
}
#define shrGetCmdLineArgumenti cutGetCmdLineArgumenti

static inline int getCmdLineArgumentInt(int argc, const char *const *argv, const char *name) {
  int value = 0;
  cutGetCmdLineArgumenti(argc, argv, name, &value);
  return value;
}
// if cutGetCmdLineArgumentf getCmdLineArgumentFloat

static inline CUTBoolean cutGetCmdLineArgumentf(int argc, const char *const *argv, const char *name, float *value) {
  const char *text = sdkArgument(argc, argv, name);
  return text && sscanf(text, "%f", value) == 1 ? CUTTrue : CUTFalse;
}

static inline float getCmdLineArgumentFloat(int argc, const char *const *argv, const char *name) {
  float value = 0;
  cutGetCmdLineArgumentf(argc, argv, name, &value);
  return value;
}
// if getCmdLineArgumentString

static inline int getCmdLineArgumentString(int argc, const char *const *argv, const char *name, char **value) {
  return (*value = (char *)sdkArgument(argc, argv, name)) != NULL;
}
// if cutGetCmdLineArgumentstr shrGetCmdLineArgumentstr

// The caller frees the copy.
static inline CUTBoolean cutGetCmdLineArgumentstr(int argc, const char *const *argv, const char *name, char **value) {
  const char *text = sdkArgument(argc, argv, name);
  *value = text ? (char *)malloc(strlen(text) + 1) : NULL;
  return *value && strcpy(*value, text) ? CUTTrue : CUTFalse;
}
#define shrGetCmdLineArgumentstr cutGetCmdLineArgumentstr
// if cutFindFilePath sdkFindFilePath shrFindFilePath

// Beside the caller or in ./data. The caller frees the path.
static inline char *sdkFindFilePath(const char *name, const char *program) {
  char *path = (char *)malloc(strlen(name) + sizeof "data/");
  int inData;
  (void)program;
  for (inData = 0; path && inData < 2; ++inData) {
    FILE *file = fopen(strcat(strcpy(path, inData ? "data/" : ""), name), "rb");
    if (file)
      return fclose(file), path;
  }
  free(path);
  return NULL;
}
#define cutFindFilePath sdkFindFilePath
#define shrFindFilePath sdkFindFilePath
// if gpuGetMaxGflopsDeviceId cutGetMaxGflopsDeviceId

// The one with the most multiprocessors, weighed by their clock.
static inline int gpuGetMaxGflopsDeviceId(void) {
  int count = 0, best = 0, device;
  double highest = 0;
  cudaGetDeviceCount(&count);
  for (device = 0; device < count; ++device) {
    int processors = 0, clock = 0;
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
    cudaDeviceGetAttribute(&clock, cudaDevAttrClockRate, device);
    if ((double)processors * clock > highest)
      highest = (double)processors * clock, best = device;
  }
  return best;
}
#define cutGetMaxGflopsDeviceId gpuGetMaxGflopsDeviceId
// if findCudaDevice cutilChooseCudaDevice cutilDeviceInit gpuDeviceInit CUT_DEVICE_INIT

static inline int gpuDeviceInit(int device) {
  sdkStopIf((int)cudaSetDevice(device), "choosing a GPU", __FILE__, __LINE__);
  return device;
}

static inline int sdkChooseDevice(int argc, const char *const *argv, int otherwise) {
  const char *text = sdkArgument(argc, argv, "device");
  return gpuDeviceInit(text ? atoi(text) : otherwise);
}
#define findCudaDevice(argc, argv) sdkChooseDevice(argc, (const char *const *)(argv), gpuGetMaxGflopsDeviceId())
#define cutilChooseCudaDevice findCudaDevice
#define cutilDeviceInit(argc, argv) sdkChooseDevice(argc, (const char *const *)(argv), 0)
// It was called with the program's arguments, and earlier with none.
#define SDK_FIRST_TWO(argc, argv, ...) cutilDeviceInit(argc + 0, argv)
#define CUT_DEVICE_INIT(...) { SDK_FIRST_TWO(__VA_ARGS__, NULL, 0); }
// if cutComparef cutComparefe cutComparei cutCompareL2fe sdkCompareL2fe

static inline CUTBoolean cutComparefe(const float *wanted, const float *found, unsigned count, float tolerance) {
  while (count--)
    if (!(fabsf(wanted[count] - found[count]) <= tolerance))
      return CUTFalse;
  return CUTTrue;
}
#define cutComparef(wanted, found, count) cutComparefe(wanted, found, count, 0)
#define cutComparei(wanted, found, count) (memcmp(wanted, found, (count) * sizeof(int)) ? CUTFalse : CUTTrue)

static inline CUTBoolean cutCompareL2fe(const float *wanted, const float *found, unsigned count, float tolerance) {
  double error = 0, size = 0;
  while (count--)
    error += pow(wanted[count] - found[count], 2.0), size += pow(wanted[count], 2.0);
  return size >= 1e-7 && sqrt(error / size) < tolerance ? CUTTrue : CUTFalse;
}
#define sdkCompareL2fe cutCompareL2fe
// if cutLoadPGMub cutLoadPPMub cutLoadPPM4ub sdkLoadPPM4ub

// A binary PGM or PPM, with `stride` bytes for each pixel. Memory is allocated where *pixels is null.
static inline CUTBoolean sdkLoadImage(const char *name, unsigned char **pixels, unsigned *width, unsigned *height,
                                      int channels, int stride) {
  FILE *file = fopen(name, "rb");
  unsigned header[3];
  size_t at;
  int good = file && fgetc(file) == 'P' && fgetc(file) == (channels == 1 ? '5' : '6');
  for (at = 0; good && at < 3;)
    if (fscanf(file, "%u", header + at) == 1)
      ++at;
    else
      good = fgetc(file) == '#' && fscanf(file, "%*[^\n]") != EOF;
  good = good && header[2] < 256 && fgetc(file) != EOF;
  if (good) {
    *width = header[0], *height = header[1];
    *pixels = *pixels ? *pixels : (unsigned char *)calloc((size_t)*width * *height, stride);
    for (at = 0, good = *pixels != NULL; good && at < (size_t)*width * *height; ++at)
      good = fread(*pixels + at * stride, channels, 1, file) == 1;
  }
  if (file)
    fclose(file);
  return good ? CUTTrue : CUTFalse;
}
#define cutLoadPGMub(name, pixels, width, height) sdkLoadImage(name, pixels, width, height, 1, 1)
#define cutLoadPPMub(name, pixels, width, height) sdkLoadImage(name, pixels, width, height, 3, 3)
#define cutLoadPPM4ub(name, pixels, width, height) sdkLoadImage(name, pixels, width, height, 3, 4)
#define sdkLoadPPM4ub cutLoadPPM4ub
// if cutLoadPGMf

static inline CUTBoolean cutLoadPGMf(const char *name, float **pixels, unsigned *width, unsigned *height) {
  unsigned char *bytes = NULL;
  size_t at;
  int good = cutLoadPGMub(name, &bytes, width, height);
  if (good && !*pixels)
    good = (*pixels = (float *)malloc((size_t)*width * *height * sizeof(float))) != NULL;
  for (at = 0; good && at < (size_t)*width * *height; ++at)
    (*pixels)[at] = bytes[at] / 255.0f;
  free(bytes);
  return good ? CUTTrue : CUTFalse;
}
// if cutSavePGMub cutSavePPMub cutSavePPM4ub sdkSavePPM4ub

static inline CUTBoolean sdkSaveImage(const char *name, const unsigned char *pixels, unsigned width, unsigned height,
                                      int channels, int stride) {
  FILE *file = fopen(name, "wb");
  size_t at;
  int good = file && fprintf(file, "P%d\n%u\n%u\n255\n", channels == 1 ? 5 : 6, width, height) > 0;
  for (at = 0; good && at < (size_t)width * height; ++at)
    good = fwrite(pixels + at * stride, channels, 1, file) == 1;
  return file && !fclose(file) && good ? CUTTrue : CUTFalse;
}
#define cutSavePGMub(name, pixels, width, height) sdkSaveImage(name, pixels, width, height, 1, 1)
#define cutSavePPMub(name, pixels, width, height) sdkSaveImage(name, pixels, width, height, 3, 3)
#define cutSavePPM4ub(name, pixels, width, height) sdkSaveImage(name, pixels, width, height, 3, 4)
#define sdkSavePPM4ub cutSavePPM4ub
// if cutSavePGMf

static inline CUTBoolean cutSavePGMf(const char *name, const float *pixels, unsigned width, unsigned height) {
  unsigned char *bytes = (unsigned char *)malloc((size_t)width * height);
  CUTBoolean saved;
  size_t at;
  for (at = 0; bytes && at < (size_t)width * height; ++at)
    bytes[at] = (unsigned char)(pixels[at] * 255.0f);
  saved = bytes ? cutSavePGMub(name, bytes, width, height) : CUTFalse;
  free(bytes);
  return saved;
}
// always

// clang-format on
#endif
