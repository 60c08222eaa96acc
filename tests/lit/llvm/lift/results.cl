// A kernel gives the same results at every level of optimization.
// REQUIRES: clang
// DEFINE: %{level} =
// DEFINE: %{check} = clang -cl-std=CL2.0 -target spir64 %{level} -c -emit-llvm %s -o %t.bc && \
// DEFINE:   whorl convert %t.bc -o %t.spv && \
// DEFINE:   whorl run %t.spv --groups 1 --local 1 --in 0=i32:3000,7,0,0,0,0 --print 0:i32 | FileCheck %s
// REDEFINE: %{level} = -O0
// RUN: %{check}
// REDEFINE: %{level} = -O3
// RUN: %{check}
// CHECK: 8995500 1 -1 255 98 8

typedef struct {
    char tag;
    float3 place;
} Record;

constant char *constant names[] = {"a", "b"};

kernel void k(global int *io)
{
    int count = io[0], seven = io[1];
    long squares = 0; // The optimizer sums this in 65 bits.
    for (long i = 0; i < count; i++)
        squares += i * i;
    Record record = {0};
    record.place.z = seven;
    io[0] = squares / 1000;
    io[1] = get_local_size(seven);
    io[2] = isless(record.place, 8.0f).z;
    io[3] = convert_uchar_sat(count);
    io[4] = names[seven & 1][0];
    io[5] = convert_int_rtp(record.place.z + 0.25f);
}
