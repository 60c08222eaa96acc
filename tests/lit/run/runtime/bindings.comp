// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv
// RUN: whorl run %t.spv --groups 1 --in 0.0=f32:1,2,3,4 --zeros result=48 --push f32:0.5+i32:-2 --spec 3=u32:7 --print result --print 0.0:u32 --print Input | FileCheck %s
// CHECK:      count = 7
// CHECK-NEXT: items = {weight = 0.5, shift = -2} {weight = 1, shift = -1} {weight = 1.5, shift = 0} {weight = 2, shift = 1} {weight = 0, shift = 0}
// CHECK-NEXT: 1065353216 1073741824 1077936128 1082130432
// CHECK-NEXT: values = 1 2 3 4

// Pieces of any kind join, and bytes that make no whole number show.
// RUN: whorl run %t.spv --groups 1 --in 0.0=u32:7+08000000+f32:1e+1,+inf+u8:1 --zeros 1.2=48 --push u64:0 --print 0.0:u32 | FileCheck %s --check-prefix=JOINED
// JOINED: 7 8 1092616192 2139095040 ?

// A .npy keeps its type on the way out and back.
// RUN: whorl run %t.spv --groups 1 --in 0.0=f32:4,3,2,1e+0 --zeros 1.2=48 --push 0000004000000000 --out 0.0=%t.npy
// RUN: head -c 80 %t.npy | tail -c 70 | FileCheck %s --check-prefix=NPY
// NPY: {'descr': '<f4', 'fortran_order': False, 'shape': (4,), }
// RUN: whorl run %t.spv --groups 1 --in 0.0=%t.npy --zeros 1.2=20 --push f32:2+i32:0 --print 1.2 | FileCheck %s --check-prefix=BACK
// BACK: items = {weight = 8, shift = 0} {weight = 6, shift = 1}
// RUN: head -c 140 %t.npy > %t.short.npy
// RUN: not whorl run %t.spv --groups 1 --in 0.0=%t.short.npy 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: short.npy: error: its shape needs 16 bytes of data, but it has 12

// RUN: not whorl run %t.spv --groups 1 --zeros 1.2=2 --push 00 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING-DAG: error: buffer 0.0 (Input) is not bound
// MISSING-DAG: error: buffer 1.2 (result) has 2 bytes, but needs at least 4
// MISSING-DAG: error: the push constant block (Push) has 1 bytes, but needs at least 8
// MISSING: To bind, see `whorl run --help` on --in or --zeros.
// RUN: not whorl run %t.spv --groups 1 --zeros reslut=4 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: no buffer or argument named 'reslut'; it has {{.*}}1.2 (result)
// RUN: not whorl run %t.spv --groups 1 --in 0.0=1,2,3 2>&1 | grep 'needs its type, as in f32:1,2,3'
// RUN: not whorl run %t.spv --groups 1 --in 0.0=u8:256 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: '256' is no u8
// RUN: not whorl run %t.spv --groups 1 --in 0.0=f16:65520 2>&1 | grep "'65520' is no f16"
// RUN: not whorl run %t.spv --groups 1 --spec 3=u32:1,2 2>&1 | grep 'takes an unsigned integer of 32 bits'
// RUN: not whorl run %t.spv --groups 1 --spec 3=40000000 2>&1 | grep 'write u32:40000000 or hex:40000000'
// RUN: not whorl compile %t.spv -o %t.o --spec 4=1 2>&1 | grep 'no constant has SpecId 4'
// DEFINE: %{bound} = whorl run %t.spv --groups 1 --zeros 0.0=16 --zeros result=48 --push u64:0
// RUN: for value in 64 0x40 u32:64 hex:40000000; do %{bound} --spec 3=$value --print result | grep 'count = 64' || exit 1; done
// RUN: %{bound} --zeros 0.7=4 2>&1 | grep 'warning: it has no buffer or argument 0.7'

// If one output cannot be written, the others stay as they were.
// RUN: echo old > %t.kept && not %{bound} --out 0.0=%t.kept --out result=/dev/full && grep -x old %t.kept
// RUN: not whorl run %t.spv --groups 1 --local 8 2>&1 | FileCheck %s --check-prefix=LOCAL
// LOCAL: main needs a local size of 4,1,1
// RUN: not whorl run %t.spv --groups 1 --entry other 2>&1 | FileCheck %s --check-prefix=ENTRY
// ENTRY: no entry point 'other' to run; the module has main
#version 450
layout(local_size_x = 4) in;
layout(constant_id = 3) const uint wanted = 1;
struct Item { float weight; int shift; };
layout(binding = 0) readonly buffer Input { float values[]; };
layout(set = 1, binding = 2) buffer Result { uint count; Item items[]; } result;
layout(push_constant) uniform Push { float factor; int base; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    result.items[i] = Item(values[i] * factor, base + int(i));
    if (i == 0)
        result.count = wanted;
}
