// A pointer to a texel becomes reads and writes of the whole.
// REQUIRES: clang
// RUN: %hlsl-compute -O0 %s -o - | whorl convert - --target-env vulkan1.3 --to spvasm -o - | FileCheck %s
// RUN: %hlsl-compute -O2 %s -o - | whorl convert - --target-env vulkan1.3 --to spvasm -o - | FileCheck %s

// CHECK: OpCapability StorageTexelBufferArrayNonUniformIndexing
// CHECK-NOT: OpTypeImage %half
[[vk::binding(0)]] RWBuffer<float4> colours;
[[vk::binding(1)]] RWBuffer<int> counts;
[[vk::binding(2)]] Buffer<half2> halves;
[[vk::binding(3)]] RWBuffer<int> many[];

[numthreads(2, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint i = id.x, length;
    // CHECK: OpImageQuerySize
    counts.GetDimensions(length);
    // CHECK-NOT: OpImageRead
    // CHECK: OpImageWrite
    counts[i] = length;
    // CHECK: OpImageFetch %v4float
    // CHECK: OpImageRead %v4float
    // CHECK: OpImageWrite
    colours[i].y = halves[i].y;
    // CHECK: OpImageRead %v4float
    // CHECK: OpImageWrite
    colours[i + 2].x = 5;
    // CHECK: OpAccessChain %{{.*}} %many
    // CHECK: OpImageWrite
    many[__builtin_hlsl_resource_nonuniformindex(i) + 1][0] = 1;
}
