// Handles reach their uses through variables, arguments, arrays and choices.
// REQUIRES: clang
// DEFINE: %{level} =
// DEFINE: %{check} = %hlsl-compute %{level} %s -o %t.ll && whorl convert %t.ll --target-env vulkan1.3 -o %t.spv && \
// DEFINE:   whorl run %t.spv --groups 1 --zeros 0.0=32 --in 0.1=u32:1,2 --in 0.2=u32:10,20,30 --in 1.0=u32:100,200 --print 0.0:u32 | FileCheck %s
// REDEFINE: %{level} = -O0
// RUN: %{check}
// REDEFINE: %{level} = -O2
// RUN: %{check}
// CHECK: 10 2 101 220 111 222 34 20{{$}}
// RUN: whorl convert %t.spv --to spvasm -o - | FileCheck %s --check-prefix=TEXT --implicit-check-not=Int64 \
// RUN:   --implicit-check-not=VariablePointers
// TEXT: OpDecorate %a Binding 1
// TEXT: OpSelectionMerge %{{.*}} DontFlatten

[[vk::binding(0)]] RWStructuredBuffer<uint> o;
StructuredBuffer<uint> a;
StructuredBuffer<uint> b;
StructuredBuffer<uint> c : register(t0, space1);

struct Pair { uint low, high; };

__attribute__((noinline)) uint twice(uint x) { return 2 * x; }
__attribute__((noinline)) uint read(StructuredBuffer<uint> from, uint i) { return i > 5 ? 0 : from[i]; }
__attribute__((noinline)) uint sum(Pair pair) { pair.low += pair.high; return pair.low; }
__attribute__((noinline)) void put(uint at, uint value) { o[at] = value; }

[numthreads(2, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint i = id.x;
    StructuredBuffer<uint> chosen = a;
    if (i == 0)
        chosen = b;
    put(i, chosen[i]);

    StructuredBuffer<uint> both[2] = {a, b};
    put(2 + i, both[i][i] + read(c, i));

    uint total = 0;
    StructuredBuffer<uint> next = a;
    for (uint k = 0; k < 2 + __builtin_spirv_workgroup_size(1); k++) {
        total += next[i];
        if (k == 0)
            next = b;
        else
            next = c;
    }
    put(4 + i, total);

    uint count, stride;
    b.GetDimensions(count, stride);
    Pair pair = {10 * count, 4};
    [branch] if (i)
        put(7, twice(b[0]));
    else
        o[6] = sum(pair);
}
