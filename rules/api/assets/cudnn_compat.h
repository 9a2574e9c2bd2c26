// The choice of convolution algorithms that cuDNN 8 removed, on the calls that replaced it. C and C++.
// with Pass=Forward Short=Fwd NAME=FWD First=Tensor Second=Filter Last=Tensor
// with Pass=BackwardData Short=BwdData NAME=BWD_DATA First=Filter Second=Tensor Last=Tensor
// with Pass=BackwardFilter Short=BwdFilter NAME=BWD_FILTER First=Tensor Second=Tensor Last=Filter
#ifndef CUDNN_COMPAT_H
#define CUDNN_COMPAT_H

#include <cudnn.h>

#if CUDNN_MAJOR >= 8
// clang-format off
// if cudnnGetConvolution$PassAlgorithm cudnnConvolution$ShortPreference_t CUDNN_CONVOLUTION_$NAME_NO_WORKSPACE CUDNN_CONVOLUTION_$NAME_PREFER_FASTEST CUDNN_CONVOLUTION_$NAME_SPECIFY_WORKSPACE_LIMIT

typedef enum {
  CUDNN_CONVOLUTION_$NAME_NO_WORKSPACE,
  CUDNN_CONVOLUTION_$NAME_PREFER_FASTEST,
  CUDNN_CONVOLUTION_$NAME_SPECIFY_WORKSPACE_LIMIT
} cudnnConvolution$ShortPreference_t;

// The fastest algorithm whose workspace fits.
static inline cudnnStatus_t cudnnGetConvolution$PassAlgorithm(
    cudnnHandle_t handle, cudnn$FirstDescriptor_t first, cudnn$SecondDescriptor_t second,
    cudnnConvolutionDescriptor_t convolution, cudnn$LastDescriptor_t result,
    cudnnConvolution$ShortPreference_t preference, size_t limit, cudnnConvolution$ShortAlgo_t *algorithm) {
  cudnnConvolution$ShortAlgoPerf_t ranked[2 * CUDNN_CONVOLUTION_$NAME_ALGO_COUNT];
  int count = 0, at;
  const cudnnStatus_t status = cudnnGetConvolution$PassAlgorithm_v7(
      handle, first, second, convolution, result, 2 * CUDNN_CONVOLUTION_$NAME_ALGO_COUNT, &count, ranked);
  if (status != CUDNN_STATUS_SUCCESS)
    return status;
  if (preference != CUDNN_CONVOLUTION_$NAME_SPECIFY_WORKSPACE_LIMIT)
    limit = preference == CUDNN_CONVOLUTION_$NAME_NO_WORKSPACE ? 0 : (size_t)-1;
  for (at = 0; at < count; ++at) {
    size_t bytes = 0;
    if (ranked[at].status == CUDNN_STATUS_SUCCESS &&
        cudnnGetConvolution$PassWorkspaceSize(handle, first, second, convolution, result, ranked[at].algo, &bytes) ==
            CUDNN_STATUS_SUCCESS &&
        bytes <= limit) {
      *algorithm = ranked[at].algo;
      return CUDNN_STATUS_SUCCESS;
    }
  }
  return CUDNN_STATUS_NOT_SUPPORTED;
}
// always
// clang-format on
#endif
#endif
