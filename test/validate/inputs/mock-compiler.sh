#!/bin/sh
# Stands in for nvcc and for the host compiler. It prints its arguments, and each output is a script that runs
# mock-program.sh. With MOCK_ERROR set, it prints that and fails.
if [ "$1" = --version ]; then
  echo "Cuda compilation tools, release ${release:?}, V$release.1"
  exit 0
fi
echo "mock ${release:-host} $*"
if [ -n "$MOCK_ERROR" ]; then
  echo "$MOCK_ERROR"
  exit 1
fi
while [ $# -gt 1 ] && [ "$1" != -o ]; do shift; done
printf '#!/bin/sh\nexec "%s/mock-program.sh" "%s" "%s"\n' "$MOCK_INPUTS" "$2" "$release" >"$2"
chmod +x "$2"
