#!/usr/bin/env bash
# try.sh BUILD: installs whorl in each way that the README offers, outside the checkout, and has each convert a module.
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"
cp -r "$root/tests/install" user

converts() { # WAY COMMAND...
  "${@:2}" | grep -e '^spirv.module Logical GLSL450' -e '^define' >/dev/null
  echo "works: $1"
}

user_project() { # FOLDER CMAKE_FLAG...
  cmake -G Ninja -S user -B "$@" >/dev/null
  cmake --build "$1" --target user user-static user-shaders >/dev/null
  converts "$1" "$1/user"
  converts "$1, static" "$1/user-static"
  "$1/shaders/user-shaders" hlsl | prefix/bin/whorl val --target-env vulkan1.3 -
  embeds "$1" 1234
  echo "works: $1, shaders"
}

embeds() { # FOLDER CONSTANT: only the optimizer makes that one.
  "$1/shaders/user-shaders" | prefix/bin/whorl dis - | grep "OpConstant %int $2" >/dev/null
}

module=$root/tests/lit/cli/Inputs/tiny.spvasm
cmake --install "$build" --strip --prefix prefix >/dev/null
converts 'cmake --install' prefix/bin/whorl convert "$module" --to mlir
test -s prefix/share/man/man1/whorl.1 -a -s prefix/share/bash-completion/completions/whorl

size=$(stat -c %s prefix/bin/whorl)
echo "the stripped whorl has $size bytes"
((size < 3000000))
[[ -z $(readelf -d prefix/bin/whorl | grep NEEDED | grep -v -e '\[libc\.' || true) ]]

export PKG_CONFIG_PATH=$place/prefix/lib/pkgconfig
read -ra flags < <(pkg-config --cflags --libs whorl)
cc user/user.c -o with-pkg-config "${flags[@]}" -Wl,-rpath,"$place/prefix/lib"
converts pkg-config ./with-pkg-config

cc -O2 -s -Iprefix/include user/reflect.c prefix/lib/libwhorl.a -Wl,--gc-sections -lm -o reflect
[[ $(prefix/bin/whorl convert "$module" --to spv -o - | ./reflect) == 1 ]]
size=$(stat -c %s reflect)
echo "a program that only reflects has $size bytes"
((size < 400000))

user_project find_package -DCMAKE_PREFIX_PATH="$place/prefix"
user_project FetchContent -DWHORL_URL="file://$root" -DWHORL_TAG="$(git -C "$root" rev-parse HEAD)"

sed -i s/1200/5600/ user/shaders/include/value.glsl
cmake --build find_package >/dev/null
embeds find_package 5634
echo 'works: a shader follows the file that it includes'

cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
dpkg-deb --extract packages/*.deb unpacked
converts 'the .deb' unpacked/usr/bin/whorl convert "$module" --to ll
cp packages/*.deb "$build"
