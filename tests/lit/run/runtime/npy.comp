// REQUIRES: glslangValidator
// RUN: rm -rf %t && mkdir %t && cd %t && %glsl %s -o in.spv
// DEFINE: %{save} = bash %S/Inputs/save-npy.sh
// DEFINE: %{run} = whorl run in.spv --groups 1 --zeros ints=4
// DEFINE: %{in} = > in.npy && %{run} --out 0.1=out.npy --print 0.1 --in 0.1=in.npy
// DEFINE: %{floats} = | whorl run in.spv --groups 1 --zeros ints=4 --zeros 0.1=4 --print floats --in floats=-
// DEFINE: %{refused} = > in.npy && not %{run} --zeros floats=4 --in 0.1=in.npy 2>&1 | grep -F

// Order and byte order do not matter.
// RUN: %{save} '>u4' 2,1,3 '00000001 00000004 00000002 00000005 00000003 00000006' True %{in} --zeros floats=4 | grep -x 'u = 1 2 3 4 5 6'
// RUN: grep -aF "'<u4', 'fortran_order': False, 'shape': (2, 1, 3)" out.npy

// NumPy's default types, and the other sign, are converted by value.
// RUN: %{save} '<i8' 2, '0700000000000000 ffffffff00000000' %{in} --zeros floats=4 | grep -x 'u = 7 4294967295'
// RUN: %{save} '>f8' '' 4008000000000000 %{in} --zeros floats=4 | grep -x 'u = 3' && grep -aF "'shape': ()" out.npy
// RUN: %{save} '<i4' 1, 09000000 %{in} --zeros floats=4 | grep -x 'u = 9'
// RUN: %{save} '>f8' 2, '3fb999999999999a fff0000000000000' %{floats} | grep -x 'f = 0.1 -inf'
// RUN: %{save} '>i8' 1, fffffffffffffffe %{floats} | grep -x 'f = -2'
// RUN: %{save} '>i8' 2, '0000000000000001 0000000100000000' %{refused} "element 1 is the i64 4294967296, which does not fit the buffer's u32"
// RUN: %{save} '<i4' 1, ffffffff %{refused} 'the i32 -1, which does not fit'
// RUN: %{save} '>f8' 1, 3ff8000000000000 %{refused} 'the f64 1.5, which does not fit'
// RUN: %{save} '>f8' 1, 7fe0000000000000 > in.npy && not %{run} --in floats=in.npy 2>&1 | grep -F "does not fit the buffer's f32"
// RUN: %{save} '>i8' 1, 0000000001000001 > in.npy && not %{run} --in floats=in.npy 2>&1 | grep -F '16777217, which does not fit'

// Narrower integers are packed data. Booleans stay so while they can.
// RUN: %{save} '>u2' 2, '0001 0002' %{in} --zeros floats=4 | grep -x 'u = 131073'
// RUN: %{save} '|b1' 4, 01000001 %{in} --zeros floats=4 && cmp in.npy out.npy
// RUN: %{save} '|b1' 4, 02000001 %{in} --zeros floats=4 && grep -aF "'|u1'" out.npy

// All else is refused.
// RUN: %{save} '<f4' 1, 00000000 %{refused} 'the array holds f32, but the buffer holds u32'
// RUN: %{save} '<u8' 1, 0000000000000000 %{refused} 'the array holds u64, but the buffer holds u32'
// RUN: %{save} '<c8' 1, 0000000000000000 %{refused} 'the array holds c8, but the buffer holds u32'
// RUN: %{save} '<f8' 1, 0000000000000000 > in.npy && not %{run} --in mixed=in.npy 2>&1 | grep -F 'the buffer holds u32, f32'
// RUN: printf 'PK\3\4%%22s\5\0\0\0a.npy' > saved && not %{run} --in 0.1=saved 2>&1 | grep -F 'it is an .npz archive'
// RUN: not %{run} --out ints=out.npz 2>&1 | grep -F 'writes no .npz'
#version 450
layout(binding = 0) buffer Ints { int i[]; } ints;
layout(binding = 1) buffer Uints { uint u[]; } uints;
layout(binding = 2) buffer Floats { float f[]; } floats;
layout(binding = 3) buffer Mixed { uint count; float weights[]; } mixed;

void main() { ints.i[0] = uints.u.length() + floats.f.length(); }
