#!/usr/bin/env bash
# symbols.sh BUILD [--update]: compares what the libraries export with include/symbols.txt.
# A name that was released must never go, and no name but whorl_* may be exported.
set -euo pipefail
list=$(dirname "$0")/../include/symbols.txt

exported() { # NM_FLAG LIBRARY...
  nm --defined-only --format=just-symbols "$@" | grep -v -e '^$' -e ':$' | LC_ALL=C sort -u
}

shared=$(exported --dynamic "$1"/lib/libwhorl*.so)
if [[ ${2:-} == --update ]]; then
  LC_ALL=C sort -u -o "$list" "$list" - <<<"$shared"
fi
diff --label include/symbols.txt --label 'the shared libraries' -U0 "$list" - <<<"$shared"
diff --label include/symbols.txt --label 'the static libraries' -U0 "$list" <(exported --extern-only "$1"/lib/libwhorl{,-llvm}.a)
! grep -v '^whorl_' "$list"
