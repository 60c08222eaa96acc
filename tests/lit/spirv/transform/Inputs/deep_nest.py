"""Prints a kernel with a subgroup's sum in a nest of this many loops, after two arms of different lengths."""

import sys

depth = int(sys.argv[1])
print("""target triple = "spir64-unknown-unknown"
declare i32 @_Z20sub_group_reduce_addj(i32)
declare i64 @_Z13get_global_idj(i32)
define spir_kernel void @k(ptr addrspace(1) %out) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %id
  %odd = trunc i64 %id to i1
  %again = icmp eq i64 %id, 99
  br label %head0""")
for level in range(depth):
    print(f"head{level}:\n  br label %head{level + 1}")
print(f"""head{depth}:
  br i1 %odd, label %detour, label %sum
detour:
  store i32 9, ptr addrspace(1) %at
  br label %sum
sum:
  %count = call i32 @_Z20sub_group_reduce_addj(i32 1)
  store i32 %count, ptr addrspace(1) %at
  br label %tail{depth}""")
for level in range(depth, 0, -1):
    print(f"tail{level}:\n  br i1 %again, label %head{level - 1}, label %tail{level - 1}")
print("tail0:\n  ret void\n}")
