// OpenCL 3.0 lets a write say how its integers are extended. Earlier versions allow a write no operands.
// REQUIRES: clang
// RUN: clang -cl-std=CL2.0 -target spir64 -O1 -c -emit-llvm %s -o %t.bc
// RUN: whorl convert %t.bc --target-env opencl3.0 -o %t.spvasm && FileCheck %s < %t.spvasm
// CHECK: OpImageWrite {{.*}} SignExtend
// CHECK: OpImageWrite {{.*}} ZeroExtend
// RUN: sed -E 's/(OpImageWrite .*) SignExtend/\1 ConstOffset %%uint_0/' %t.spvasm | not whorl val - --target-env opencl3.0 2>&1 | FileCheck %s --check-prefix=OFFSET
// OFFSET: error: {{.*}}OpenCL does not allow a ConstOffset here
// RUN: whorl convert %t.bc --target-env opencl2.2 -o %t.spvasm && not grep Extend %t.spvasm
// RUN: sed -E 's/OpImageWrite .*/& None/' %t.spvasm | not whorl val - --target-env opencl2.2 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: error: {{.*}}OpenCL allows no image operands here
kernel void copy(read_only image1d_t a, write_only image1d_t b, read_only image1d_t c, write_only image1d_t d)
{
    write_imagei(b, 0, read_imagei(a, 0));
    write_imageui(d, 0, read_imageui(c, 0));
}
