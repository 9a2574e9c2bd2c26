#!/usr/bin/env bash
# run.sh BUILD SECONDS TARGET: runs one fuzzer, seeded with the files of the lit tests.
set -euo pipefail
tests=$(dirname "${BASH_SOURCE[0]}")/..
build=$1 seconds=$2 target=$3
work=$build/fuzz/$target

# Prints those files of the lit tests whose names match the regular expression, each followed by a zero byte.
test_files() {
  local test
  rm -rf "$work/unpacked"
  while IFS= read -r test; do
    split-file "$test" "$work/unpacked/${test//[\/.]/-}"
  done < <(grep -rlE --include='*.test' '^//--- ' "$tests")
  find "$work/unpacked" -type f -regextype posix-extended -regex ".*/($1)" -print0
}

add_seeds() {
  local file
  while IFS= read -rd '' file; do
    cp "$file" "$work/corpus/$(sha1sum <"$file" | cut -c1-40)"
  done
}

mkdir -p "$work/corpus"
case $target in
make_evaluator) test_files 'Makefile|[^/]*\.mk' | add_seeds ;;
cmake_evaluator) test_files 'CMakeLists\.txt|[^/]*\.cmake' | add_seeds ;;
shell_interpreter) test_files '[^/]*\.sh' | add_seeds ;;
other_builds) test_files 'SConstruct|setup\.py|meson\.build|configure\.ac|[^/]*\.vcxproj' | add_seeds ;;
setup_files) test_files 'Dockerfile|[^/]*\.ya?ml|pyproject\.toml|requirements\.txt' | add_seeds ;;
source_outline) test_files '[^/]*\.(cu|cuh|hpp)' | add_seeds ;;
script_lines) test_files '[^/]*\.(py|pyx|pxd)' | add_seeds ;;
command_line)
  test_files 'compile_commands\.json' | add_seeds
  grep -rhoE '\bnvcc -.*' "$tests" | sort -u | split -l 1 - "$work/corpus/line-"
  ;;
build_log) split -l 3 "$tests/explain-log/inputs/toolkits.txt" "$work/corpus/lines-" ;;
# The lit tests make their binaries, so these seeds exist only after a run of them.
binary_reader) find "$build/test" -path '*/Output/*' -type f -size -64k \( -name '*.[oa]' -o -name '*.so' \) -print0 | add_seeds ;;
*)
  echo "no fuzz target is called $target" >&2
  exit 2
  ;;
esac

if "$build/bin/fuzz-$target" -max_total_time="$seconds" -max_len=4096 -timeout=60 -artifact_prefix="$work/" \
  "$work/corpus" &>"$work/log"; then
  echo "$target: $(tail -n 1 "$work/log")"
else
  tail -n 40 "$work/log"
  exit 1
fi
