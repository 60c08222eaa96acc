// Constant buffers lie as HLSL packs them, though LLVM's vectors of three are larger. Each float here is its own index.
// REQUIRES: clang
// DEFINE: %{level} =
// DEFINE: %{check} = %hlsl-compute %{level} %s -o %t.ll && whorl convert %t.ll --target-env vulkan1.3 -o %t.spv && \
// DEFINE:   whorl run %t.spv --groups 1 --zeros 0.0=112 \
// DEFINE:   --in 0.1=f32:0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43 \
// DEFINE:   --in 0.2=f32:0,1,2,3,4,5,6,7 \
// DEFINE:   --in 0.3=f32:0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19 --push f32:7+f32:8+f32:9 --print 0.0:f32 | FileCheck %s
// REDEFINE: %{level} = -O0
// RUN: %{check}
// REDEFINE: %{level} = -O2
// RUN: %{check}
// CHECK: 1 3 8 13 26 29 35 36 5 0 8 3 4 10 1 3 12 13 26 33 35 36 5 0 9 7 8 19{{$}}

[[vk::binding(0)]] RWStructuredBuffer<float> o;

struct Light { float3 colour; float power; float range[2]; float last; };
cbuffer Scene : register(b1) {
    float3 direction;
    float bias;
    Light lights[2];
    float2 tail;
    float3 corners[2];
    float after;
    float next;
};
cbuffer Placed : register(b2) { float high : packoffset(c1.y); float low : packoffset(c0.x); };
cbuffer Plain : register(b3) { float4 rows[2]; float weights[2]; };
struct Push { float first; float rest[2]; };
[[vk::push_constant]] Push push;

[numthreads(2, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint i = id.x, at = 14 * i;
    o[at++] = direction.y;
    o[at++] = bias;
    o[at++] = lights[0].range[i];
    o[at++] = lights[0].last;
    o[at++] = tail.x;
    o[at++] = corners[i].y;
    o[at++] = after;
    o[at++] = next;
    o[at++] = high;
    o[at++] = low;
    o[at++] = push.rest[i];
    o[at++] = rows[i].w;
    o[at++] = i ? weights[0] : rows[1].x;
    o[at++] = i ? lights[1].power : direction[i + 2] + weights[0];
}
