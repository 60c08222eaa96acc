// clang packs a struct more tightly than Vulkan lets a vector or a double lie. Counters and lengths work too.
// REQUIRES: clang
// DEFINE: %{level} =
// DEFINE: %{check} = %hlsl-compute %{level} %s -o %t.ll && whorl convert %t.ll --target-env vulkan1.3 -o %t.spv && \
// DEFINE:   whorl run %t.spv --groups 1 --in 0.0=f32:0,1,2,3,4,5,6,7,8,9 --zeros 0.1=24 --zeros 0.2=8 --zeros 0.3=4 \
// DEFINE:   --in 0.4=u32:7,8 --in 0.5=u32:2 --zeros 0.6=12 --print 0.0:f32 --print 0.1:u32 --print 0.2:u32 --print 0.3:u32 | FileCheck %s
// REDEFINE: %{level} = -O0
// RUN: %{check}
// REDEFINE: %{level} = -O2
// RUN: %{check}
// CHECK: 5 6 7 8 9 5 12 14 16 18{{$}}
// CHECK: 0 0 0 1 0 1072693248{{$}}
// CHECK: 8 12{{$}}
// CHECK: 2{{$}}

struct Particle { float mass; float4 place; };
struct Mixed { uint tag; double value; };
RWStructuredBuffer<Particle> particles;
RWStructuredBuffer<Mixed> mixed;
AppendStructuredBuffer<uint> appended;
ConsumeStructuredBuffer<uint> consumed;
ByteAddressBuffer bytes;
groupshared uint shared_word;

[numthreads(1, 1, 1)]
void main()
{
    Particle copy = particles[1];
    particles[0].mass = copy.mass;
    particles[0].place = copy.place;
    particles[1].place *= 2;
    mixed[1].tag = 1;
    mixed[1].value = mixed[0].value + 1;
    bytes.GetDimensions(shared_word);
    __builtin_hlsl_group_memory_barrier_with_group_sync();
    appended.Append(consumed.Consume());
    appended.Append(shared_word);
}
