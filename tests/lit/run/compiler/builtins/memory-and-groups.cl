// OpenCL C's functions on workgroups, atomics, pointers and memory. Each kernel also runs under --check.
// REQUIRES: clang
// RUN: clang --target=spir64 -cl-std=CL2.0 -O1 -c -emit-llvm %s -o %t.bc
// DEFINE: %{kernel} =
// DEFINE: %{flags} =
// DEFINE: %{once} = whorl run %t.bc --entry %{kernel} --print 0:i32 %{flags}
// DEFINE: %{run} = %{once} | FileCheck %s --check-prefix=%{kernel} && %{once} --check | FileCheck %s --check-prefix=%{kernel}
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// REDEFINE: %{kernel} = COLLECTIVES
// REDEFINE: %{flags} = --groups 1,1 --local 10,2 --zeros 0=28
// RUN: %{run}
// COLLECTIVES: 190 19 78 66 1 0 13
kernel void COLLECTIVES(global int *results)
{
    int me = get_local_linear_id();
    int all[] = {work_group_reduce_add(me), work_group_reduce_max(me), work_group_scan_inclusive_add(me),
                 work_group_scan_exclusive_add(me), work_group_any(me == 7) != 0, work_group_all(me < 19) != 0,
                 work_group_broadcast(me, 3, 1)};
    for (int i = 0; me == 12 && i < 7; i++)
        results[i] = all[i];
}

// The last of three subgroups has two invocations.
// REDEFINE: %{kernel} = POSITIONS
// REDEFINE: %{flags} = --groups 2,3 --local 5,2 --zeros 0=40 --subgroup-size 4
// RUN: %{run}
// POSITIONS: 2 10 6 3 5 0 2 4 3 2
kernel void POSITIONS(global int *results)
{
    int all[] = {get_work_dim(), get_global_size(0), get_global_size(1), get_num_groups(1), get_enqueued_local_size(0),
                 get_global_offset(0), get_sub_group_size(), get_max_sub_group_size(), get_num_sub_groups(),
                 get_sub_group_id()};
    for (int i = 0; get_global_linear_id() == 59 && i < 10; i++)
        results[i] = all[i];
}

// REDEFINE: %{kernel} = ATOMICS
// REDEFINE: %{flags} = --groups 2 --local 4 --in 0=i32:0,0,0,0,-1,-1,0,0,0,0,0
// RUN: %{run}
// ATOMICS: -28 -3 4 -1 0 -256 255 8 -8 1 1
kernel void ATOMICS(global int *results)
{
    int me = get_global_id(0);
    atomic_sub(&results[0], me);
    atomic_min(&results[1], me - 3);
    atomic_max(&results[2], me - 3);
    atomic_max((global uint *)&results[3], me - 3);
    atomic_min((global uint *)&results[4], me - 3);
    atomic_and(&results[5], ~(1 << me));
    atomic_or(&results[6], 1 << me);
    atomic_xor(&results[7], me + 1);
    atomic_dec(&results[8]);
    if (!atomic_flag_test_and_set((global atomic_flag *)&results[9]))
        atomic_inc(&results[10]);
}

// REDEFINE: %{kernel} = SPACES
// REDEFINE: %{flags} = --groups 1 --local 1 --zeros 0=12
// RUN: %{run}
// SPACES: 102 11 1000
__attribute__((noinline)) int space_of(int *pointer)
{
    if (to_private(pointer))
        return 1000;
    return (to_global(pointer) != 0) * 100 + (to_local(pointer) != 0) * 10 + get_fence(pointer);
}

kernel void SPACES(global int *results)
{
    local int shared;
    int own;
    results[0] = space_of(results);
    results[1] = space_of(&shared);
    results[2] = space_of(&own);
}

// 2049 lies between two halves.
// REDEFINE: %{kernel} = VECTORS
// REDEFINE: %{flags} = --groups 1 --local 1 --in 0=i32:1,2,3,2049,5,6 --zeros 1=16
// RUN: %{run}
// VECTORS: 2050 5 6 2048 5 6
kernel void VECTORS(global int *results, global half *halves)
{
    float3 numbers = convert_float3(vload3(1, results));
    vstorea_half3_rtp(numbers, 1, halves);
    vstore_half3(numbers, 0, halves);
    vstore3(convert_int3(vloada_half3(1, halves)), 0, results);
    vstore3(convert_int3(vload_half3(0, halves)), 1, results);
}

// REDEFINE: %{kernel} = COPIES
// REDEFINE: %{flags} = --groups 1 --local 2 --in 0=i32:1,2,3,4,5,6,0,0,0
// RUN: %{run}
// COPIES: 1 2 3 4 5 6 1 3 5
kernel void COPIES(global int *results)
{
    local int tile[3];
    event_t event = async_work_group_strided_copy(tile, results, 3, 2, 0);
    wait_group_events(1, &event);
    event = async_work_group_copy(results + 6, tile, 3, 0);
    wait_group_events(1, &event);
}

// A cycle with two ways in.
// REDEFINE: %{kernel} = TANGLE
// REDEFINE: %{flags} = --groups 1 --local 4 --in 0=i32:1,2,3,40
// RUN: %{run}
// TANGLE: 31 23 31 81
__attribute__((optnone, noinline)) kernel void TANGLE(global int *results)
{
    int x = results[get_global_id(0)];
    if (x & 1)
        goto odd;
    do {
        x *= 2;
    odd:
        x += x & 1 ? 0 : 1;
    } while (x < 20);
    results[get_global_id(0)] = x;
}
