#!/bin/sh
# usage: layouts.sh FOLDER SEED...
# Runs each seed's shader as it is, after a trip through LLVM IR, and after one through the optimizer.
set -e
folder=$1
shift
flags="--target-env vulkan1.2 --scalar-block-layout"
for seed; do
    echo "seed $seed"
    python3 "$(dirname "$0")/layouts.py" "$seed" "$folder"
    whorl convert $flags "$folder/shader.spvasm" -o "$folder/shader.ll"
    opt -O2 "$folder/shader.ll" -o "$folder/shader.bc"
    for form in spvasm ll bc; do
        whorl run $flags "$folder/shader.$form" --groups 1 --in 0.0="$folder/source.bin" \
            --zeros 0.1="$(wc -c <"$folder/expected.bin")" --out 0.1="$folder/got.bin"
        cmp "$folder/got.bin" "$folder/expected.bin"
    done
done
