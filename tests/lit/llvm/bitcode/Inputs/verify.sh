# Prints the bitcode as text, if every LLVM reads and verifies it. Broken debug information would be only a warning.
set -eu
# LLVM 17's opt refuses a triple whose architecture it does not know.
for opt in $(for prefix in $WHORL_OLDER_LLVM; do echo "$prefix/bin/opt"; done) opt; do
    if ! "$opt" -mtriple=spir64 -passes=verify -S "$1" -o "$1.ll" 2> "$1.log" || grep -q invalid "$1.log"; then
        cat "$1.log" >&2
        exit 1
    fi
done
cat "$1.ll"
