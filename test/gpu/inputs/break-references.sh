#!/bin/sh
# Usage: break-references.sh KERNELS
# Breaks the ordering or the linking of each reference program, in a copy made in the working directory, and prints
# how it fails. A program that still passed would prove nothing when it is left whole.
set -eu
kernels=$1

# try NAME FILE SED-SCRIPT [SOURCE...]
try() {
  name=$1 file=$2 script=$3
  shift 3
  cp -r "$kernels" "$name"
  cd "$name"
  sed -i "$script" "$file"
  if cmp -s "$file" "$kernels/$file"; then
    echo "$name: the edit changed nothing"
  else
    nvcc -w -arch=native -rdc=true "$file" "$@" -o program
    ./program >output && status=passed || status=failed
    echo "$name: $status: $(cat output)"
  fi
  cd ..
}

no_wait='s/cudaDeviceSynchronize()/cudaSuccess/'
no_tail='s/cudaStreamTailLaunch/cudaStreamFireAndForget/'
try across-units across_units.cu 's/^extern __device__/static __device__/' other_unit.cu
try static-library library_member.cu 's/mixAtOnce<<<1, kCount/&, 0, cudaStreamFireAndForget/' static_library.cu
try nested-launches legacy/nested_launches.cu "$no_wait"
try live-values legacy/live_values.cu "$no_wait"
try tail-launch-order tail_launch_order.cu "$no_tail"
try fire-and-forget fire_and_forget.cu "$no_tail"
try streams-and-events streams_and_events.cu '/cudaStreamWaitEvent/d'
try quicksort quicksort.cu 's/sortHalves<<<1, 1/&, 0, cudaStreamFireAndForget/'
try pending-launches pending_launches.cu "$no_tail"
try pending-limit pending_launches.cu '/cudaDeviceSetLimit/d'

# The host compiler links the library, but nothing has linked its device code.
nvcc -arch=native -dc "$kernels/static_library.cu" "$kernels/library_member.cu"
ar rcs libmember.a library_member.o
if nvcc --no-device-link static_library.o libmember.a -lcudadevrt -o program 2>output; then
  echo "no-device-link: passed"
else
  echo "no-device-link: failed: $(grep -m1 -o 'undefined reference to .__cudaRegisterLinkedBinary' output)"
fi
