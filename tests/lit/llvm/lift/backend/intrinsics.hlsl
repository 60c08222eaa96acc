// The intrinsics that need more than one instruction.
// REQUIRES: clang
// DEFINE: %{level} =
// DEFINE: %{check} = %hlsl-compute %{level} %s -o %t.ll && whorl convert %t.ll --target-env vulkan1.3 -o %t.spv && \
// DEFINE:   whorl run %t.spv --groups 1 --subgroup-size 4 --zeros 0.0=72 --in 0.1=i32:-2,256,0,33555199 --print 0.0:i32 | FileCheck %s
// REDEFINE: %{level} = -O0
// RUN: %{check}
// REDEFINE: %{level} = -O2
// RUN: %{check}
// CHECK: 40 8 -1 0 8 -1 1 1 0 65540 11 65035 1 180 2 6 3 4{{$}}

[[vk::binding(0)]] RWStructuredBuffer<int> o;
[[vk::binding(1)]] StructuredBuffer<int> x;
[[vk::ext_builtin_input(27)]] static const uint3 own_id;
__attribute__((clang_builtin_alias(__builtin_hlsl_elementwise_sign))) int sign(int);
__attribute__((clang_builtin_alias(__builtin_hlsl_elementwise_sign))) int sign(float);
__attribute__((clang_builtin_alias(__builtin_hlsl_wave_active_sum))) uint WaveActiveSum(uint);

[numthreads(4, 1, 1)]
void main(uint3 id : SV_GroupThreadID)
{
    uint count = __builtin_hlsl_wave_active_count_bits(id.x < 2), sum = WaveActiveSum(own_id.x);
    uint last = __builtin_hlsl_wave_read_lane_at(__builtin_hlsl_wave_get_lane_index(), 3u);
    if (!__builtin_hlsl_wave_is_first_lane())
        return;
    int2 pair = int2(x[0], x[1]);
    o[0] = __builtin_hlsl_elementwise_firstbithigh((int64_t)x[1] << 32);
    o[1] = __builtin_hlsl_elementwise_firstbitlow((uint16_t)x[1]);
    o[2] = __builtin_hlsl_elementwise_firstbitlow((int64_t)x[2]);
    o[3] = __builtin_hlsl_elementwise_firstbithigh((int64_t)x[0]);
    o[4] = __builtin_hlsl_elementwise_firstbithigh((uint)x[1]);
    o[5] = sign(x[0]);
    o[6] = sign((float)x[1]);
    o[7] = __builtin_hlsl_all((float2)pair);
    o[8] = __builtin_hlsl_any(x[2]);
    o[9] = __builtin_hlsl_dot(pair, pair);
    o[10] = __builtin_hlsl_dot4add_i8packed((uint)x[3], (uint)x[3], 2);
    o[11] = __builtin_hlsl_dot4add_u8packed((uint)x[3], (uint)x[3], 2u);
    o[12] = __builtin_hlsl_elementwise_saturate((float)x[1]);
    o[13] = __builtin_hlsl_elementwise_degrees(x[0] * -1.571f);
    o[14] = count;
    o[15] = sum;
    o[16] = last;
    o[17] = __builtin_hlsl_wave_get_lane_count();
}
