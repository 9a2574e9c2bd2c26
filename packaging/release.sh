#!/usr/bin/env bash
# Leaves a manylinux wheel and a tarball in dist/. conda-forge's toolchain links them against glibc 2.28.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CULIFT_TOOLCHAIN=conda
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/venv"
PATH=$work/venv/bin:$PATH
pip install --quiet auditwheel patchelf

pip wheel --no-deps --wheel-dir "$work/wheel" --config-settings "build-dir=$work/build" .
auditwheel repair --plat "manylinux_2_28_$(uname -m)" --only-plat --wheel-dir dist "$work"/wheel/*.whl
"$(./dev toolchain)/bin/cpack" --config "$work/build/CPackConfig.cmake" -B "$work/tarball"
cp "$work"/tarball/*.tar.gz dist/

pip install --quiet --no-index --find-links dist culift
culift --version
