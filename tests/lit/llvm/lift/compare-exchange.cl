// The expected value is written only on failure. Here it is the object itself.
// REQUIRES: clang
// RUN: clang -cl-std=CL3.0 -target spir64 -O1 -c -emit-llvm %s -o %t.bc
// RUN: whorl run %t.bc --groups 1 --local 1 --in 0=i32:1,20,30,0,0 --print 0:i32 | FileCheck %s
// CHECK: 5 20 20 1 0
kernel void k(global int *p)
{
    p[3] = atomic_compare_exchange_weak((volatile global atomic_int *)p, p, 5);
    p[4] = atomic_compare_exchange_strong((volatile global atomic_int *)(p + 1), p + 2, 6);
}
