#!/usr/bin/env bash
# demo.sh FOLDER: compiles a shader, takes it through every form in turn, and runs what comes out at the end.
set -euo pipefail
shader=$(realpath "$(dirname "$0")/shaders/collatz.comp")
mkdir -p "$1"
cd "$1"

step() {
  printf '\n$ %s\n' "$*"
  "$@"
}

# excerpt PATTERN FILE
excerpt() {
  grep -m1 -A7 -e "$1" "$2" | cut -c1-116 | sed 's/^/    /'
}

cp "$shader" .
step glslangValidator --quiet -V --target-env vulkan1.1 collatz.comp -o collatz.spv
step whorl val collatz.spv --target-env vulkan1.1
step whorl convert collatz.spv -o collatz.spvasm
excerpt OpLoopMerge collatz.spvasm
step whorl convert collatz.spvasm -o collatz.mlir
excerpt spirv.mlir.loop collatz.mlir
step whorl convert collatz.mlir -o collatz.ll
excerpt '^define' collatz.ll
step whorl convert collatz.ll -o back.spv --target-env vulkan1.1
step whorl run back.spv --groups 1 --in 0.0=u32:1,2,3,6,7,9,27,97 --print 0.0
printf '\nThe files are in %s.\n' "$1"
