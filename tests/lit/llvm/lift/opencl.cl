// OpenCL C's built-ins, as clang calls them with and without optimization.
// REQUIRES: clang
// RUN: clang -cl-std=CL2.0 -target spir64 -O1 -c -emit-llvm %s -o %t.bc
// RUN: whorl convert %t.bc --to spvasm -o - | FileCheck %s
// RUN: clang -cl-std=CL2.0 -target spir -O0 -c -emit-llvm %s -o %t.bc
// RUN: whorl convert %t.bc --to spvasm -o - | FileCheck %s --check-prefix=KNOWN
// KNOWN-NOT: LinkageAttributes "{{_Z|__[a-rt-z]}}{{.*}}" Import

// CHECK-LABEL: %numbers = OpFunction
// CHECK: OpExtInst %v4uint %{{.*}} u_max
// CHECK: OpExtInst %v4uint %{{.*}} s_clamp
// CHECK: OpExtInst %v4float %{{.*}} vload_halfn %{{.*}} 4
// CHECK: OpIsNan %v4bool
// CHECK: OpSatConvertSToU %v4uchar
uchar4 numbers(uint4 u, int4 s, global half *h)
{
    int4 largest = as_int4(max(u, 3u));
    int4 clamped = clamp(s, -1, 1);
    return convert_uchar4_sat(largest + clamped + isnan(vload_half4(0, h)));
}

// CHECK-LABEL: %together = OpFunction
// CHECK: OpAtomicUMin %uint %{{.*}} %uint_1 %uint_0
// CHECK: OpAtomicIAdd %uint %{{.*}} %uint_2 %uint_772
// CHECK: OpControlBarrier %uint_2 %uint_2 %uint_272
// CHECK: OpGroupAsyncCopy
// CHECK: OpGroupWaitEvents
// CHECK: OpGroupSMax %uint %uint_2 InclusiveScan
int together(global uint *u, global atomic_int *a, local float *near, global float *far)
{
    atomic_min(u, 1u);
    int old = atomic_fetch_add_explicit(a, 1, memory_order_release, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(near, far, 8, 0);
    wait_group_events(1, &copied);
    return work_group_scan_inclusive_max(old);
}

constant sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

// CHECK-LABEL: %images = OpFunction
// CHECK: OpImageSampleExplicitLod %v4uint %{{.*}} Lod|ZeroExtend
// CHECK: OpImageQuerySizeLod %v2uint
// CHECK: OpImageWrite %{{.*}} SignExtend
void images(read_only image2d_t from, write_only image2d_t to)
{
    uint4 texel = read_imageui(from, linear, (float2)(0.5f));
    write_imagei(to, get_image_dim(from), as_int4(texel));
}

// CHECK-LABEL: %queues = OpFunction
// CHECK: OpReadPipe
// CHECK: OpGetDefaultQueue
// CHECK: OpBuildNDRange
// CHECK: OpEnqueueKernel
void queues(read_only pipe int in, global int *out)
{
    int packet;
    read_pipe(in, &packet);
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(4), ^{ out[get_global_id(0)] = packet; });
}
