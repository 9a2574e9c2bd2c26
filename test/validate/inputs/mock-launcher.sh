#!/bin/sh
# Stands in for `srun -G1`: only what it starts has a GPU, and it labels the output as `srun -l` does.
[ "$1" = -G1 ] || exit 64
shift
output=$(MOCK_GPU="GPU: Remote (sm_90)" ON_GPU_NODE=1 "$@") || exit
echo "0: $output"
