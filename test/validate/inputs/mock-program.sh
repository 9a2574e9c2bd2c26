#!/bin/sh
# Stands in for the program $1, built by release $2.
#   MOCK_GPU      what the GPU probe prints; it finds none if this is not set
#   MOCK_BROKEN   a pattern for the reference programs that print MOCK_FAILURE and fail
# The project's own program prints the project's file output-RELEASE, if there is one.
# shellcheck disable=SC2254
case $1 in
find_gpu)
  echo "${MOCK_GPU:-no GPU: there is no NVIDIA driver}"
  case $MOCK_GPU in cudaError*) exit 1 ;; esac
  ;;
${MOCK_BROKEN:-none}/program)
  echo "$MOCK_FAILURE"
  exit 1
  ;;
*/program) echo "256 values match the CPU" ;;
*) if [ -f "output-$2" ]; then cat "output-$2"; fi ;;
esac
