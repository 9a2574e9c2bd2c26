#!/bin/sh
# Usage: demo.sh CULIFT
# Shows check, fix and validate on a scratch copy of this folder. It needs neither a GPU nor nvcc.
set -eu

if [ $# -ne 1 ] || ! culift=$(command -v "$1"); then
  echo "usage: $0 PATH-OF-CULIFT" >&2
  exit 2
fi
culift=$(realpath "$culift")
example=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/example"
cp "$example/Makefile" "$example/sum.cu" "$scratch/example"
cd "$scratch/example"
touch .culift.yaml

# Aim at the toolkit that is installed, if it is one that the example must be changed for and culift knows.
to=$(nvcc --version 2>/dev/null | sed -n 's/.*release \(1[3-9]\.[0-9]*\),.*/\1/p')
has_nvcc=yes
status=0
"$culift" check --to "${to:-none}" >/dev/null 2>&1 || status=$?
if [ $status != 1 ]; then
  to=13.0
  has_nvcc=no
fi

# show STATUS ARGUMENT...: runs culift, and stops the demo unless it exits with that status.
show() {
  expected=$1
  shift
  printf '\n$ culift'
  for word; do
    case $word in *' '*) printf " '%s'" "$word" ;; *) printf ' %s' "$word" ;; esac
  done
  printf '\n'
  status=0
  "$culift" "$@" || status=$?
  case " $expected " in
  *" $status "*) ;;
  *)
    echo "demo: culift exited with status $status, not $expected" >&2
    exit 1
    ;;
  esac
}

show 1 check --to "$to"
show 1 fix --unsafe --diff --to "$to"
show 0 fix --unsafe --to "$to"
if [ $has_nvcc = yes ]; then
  show 0 validate --to "$to" --run 'make check'
else
  show '0 2' validate --to "$to" --run 'make check'
  [ "$status" = 0 ] || echo "Validation needs the nvcc of CUDA $to. With it, this step rebuilds and runs the example."
fi
