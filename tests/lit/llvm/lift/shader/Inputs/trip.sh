# usage: trip.sh SOURCE [ENV [PASSES]]
# Takes a shader, in GLSL or assembly, to LLVM IR, through LLVM's optimizer and back. It leaves SOURCE.spv, SOURCE.ll and
# SOURCE.back.spv, and prints the last as assembly.
set -e
source=$1 env=${2:-vulkan1.2} passes=${3:-default<O2>}
case $source in
*.spvasm) whorl convert "$source" --target-env "$env" -o "$source.spv" ;;
*) glslangValidator --quiet -V --target-env "$env" "$source" -o "$source.spv" ;;
esac
whorl convert "$source.spv" --target-env "$env" -o "$source.ll"
opt -passes="$passes" -S "$source.ll" -o "$source.opt.ll"
whorl convert "$source.opt.ll" --target-env "$env" -o "$source.back.spv"
whorl dis --no-indent "$source.back.spv"
