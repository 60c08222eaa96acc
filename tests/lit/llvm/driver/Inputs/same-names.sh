# usage: same-names.sh SOURCE WORK CLANG-FLAG TRANSLATE-FLAG
# Takes a kernel to SPIR-V and back for a driver, and prints the functions that clang declared and whorl did not, with
# "<", and the other way round, with ">". Then it must come back to SPIR-V, valid and with no import.
set -eu
declared() { llvm-dis "$1" -o - | sed -n 's/^declare [^@]*@\([^(]*\)(.*/\1/p' | grep -v '^llvm\.' | LC_ALL=C sort; }
clang -target spir64 -O1 -Xclang -finclude-default-header -Wno-everything $3 -c -emit-llvm "$1" -o "$2.bc"
whorl translate --spirv-ext=+all "$2.bc" -o "$2.spv"
whorl val "$2.spv"
whorl translate -r $4 "$2.spv" -o "$2.back.bc"
diff <(declared "$2.bc") <(declared "$2.back.bc") | grep '^[<>]' | LC_ALL=C sort || true
whorl convert --spirv-ext=+all "$2.back.bc" --to spvasm -o - | grep 'LinkageAttributes.*Import' | grep -v BuiltIn || echo end
