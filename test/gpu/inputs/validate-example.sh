#!/bin/sh
# Usage: validate-example.sh EXAMPLE
# Validates the example as it is and in two broken forms, in copies made in the working directory, with the nvcc in PATH.
set -eu
example=$1
to=$(nvcc --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')

# try NAME SED-SCRIPT [FLAG...]
try() {
  name=$1 script=$2
  shift 2
  mkdir "$name"
  touch "$name/.culift.yaml"
  for file in Makefile sum.cu; do sed "$script" "$example/$file" >"$name/$file"; done
  echo "== $name"
  culift validate "$name" --to "$to" --unsafe --require-gpu --scratch scratch "$@" 2>/dev/null || echo "status $?"
}

try whole '' --run 'make check'
try deleted-wait '/cudaDeviceSynchronize/d' --run 'make check'
try only-sm_75 's/-arch=sm_52/-gencode arch=compute_75,code=sm_75/' --ignore missing-ptx
