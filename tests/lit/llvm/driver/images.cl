// Functions on images come back under clang's own names, and images and samplers as pointers.
// REQUIRES: clang
// RUN: bash %S/Inputs/same-names.sh %s %t -cl-std=CL2.0 -spirv-target-env=CL1.2 | FileCheck %s --match-full-lines --implicit-check-not=_
// CHECK: end
// RUN: llvm-dis %t.back.bc -o - | FileCheck %s --check-prefix=TYPES --implicit-check-not='target("'
// TYPES: define spir_kernel void @k(ptr addrspace(1) %{{[a-z0-9]+}}, {{.*}} ptr addrspace(2) %
#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable
#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable
constant sampler_t fixed = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

kernel void k(read_only image2d_t plane, read_only image3d_t volume, read_only image2d_array_depth_t layers,
              read_write image1d_buffer_t row, write_only image2d_t out, read_only image2d_msaa_t samples,
              sampler_t given, global float4 *f, global int *n)
{
    f[0] = read_imagef(plane, fixed, f[1].xy) + read_imagef(plane, given, f[2].xy, f[2].z) + read_imagef(samples, (int2)(0), 1);
    f[1] = read_imagef(volume, fixed, f[3], f[4], f[5]) + read_imagef(layers, given, f[6]) + read_imagef(layers, (int4)(0));
    write_imageui(out, (int2)(0), read_imageui(row, n[0]));
    write_imagei(row, 1, read_imagei(plane, given, (int2)(n[1])));
    n[0] = get_image_width(row) + get_image_dim(volume).z + get_image_dim(layers).x + get_image_array_size(layers);
    n[1] = get_image_channel_order(plane) + get_image_num_samples(samples) + get_image_num_mip_levels(plane);
}
