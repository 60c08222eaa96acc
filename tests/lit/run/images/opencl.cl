// OpenCL's images: samplers as constants and as arguments, integers that saturate, and questions on the format.
// REQUIRES: clang
// RUN: clang --target=spir64 -cl-std=CL2.0 -O0 -c -emit-llvm %s -o %t.bc
// DEFINE: %{run} = whorl run %t.bc --groups 1 --local 1 --image 0=r32f,2x1 --in 0=f32:10,20 --sampler 1=linear --print 2
// RUN: %{run} --image 2=rgba8i,2,layers=1 | FileCheck %s
// RUN: %{run} --image 2=rgba8i,2,layers=1 --check | FileCheck %s
// CHECK: 15 20 0 127 -128 2 1 1
// RUN: not %{run} --image 2=rgba8,2 2>&1 | FileCheck %s --check-prefix=FLOATS
// FLOATS: error: argument 2{{.*}} has the format rgba8, but is used for integers
// RUN: not %{run} --image 2=rgb10_a2ui,2 2>&1 | FileCheck %s --check-prefix=LACKS
// LACKS: has the format rgb10_a2ui, which OpenCL lacks
// RUN: whorl compile %t.bc --local 1 -o %t.o --header - | FileCheck %s --check-prefix=HEADER
// HEADER: argument 2{{.*}}, with texels of rgba32i, which it writes
constant sampler_t framed = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void probe(read_only image2d_t in, sampler_t given, write_only image1d_array_t out)
{
    write_imagei(out, (int2)(0, 0), (int4)(read_imagef(in, given, (float2)(0.5f)).x, read_imagef(in, framed, (int2)(1, 0)).x,
                                           read_imagef(in, framed, (int2)(2, 0)).x, 1000));
    write_imagei(out, (int2)(1, 0), (int4)(-1000, get_image_width(in), get_image_channel_order(in) == CLK_R,
                                           get_image_channel_data_type(out) == CLK_SIGNED_INT8));
}
