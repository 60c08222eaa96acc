# usage: same.sh SOURCE FLAG...
# After trip.sh: the shader must leave the same in buffer 0.0 as before.
set -e
source=$1
shift
whorl run "$source.spv" --groups 1 "$@" --out "0.0=$source.before"
whorl run "$source.back.spv" --groups 1 "$@" --out "0.0=$source.after"
cmp "$source.before" "$source.after"
