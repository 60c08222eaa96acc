// Races as OpenCL's memory model has them, and the faults that only a kernel can have.
// REQUIRES: clang
// RUN: clang --target=spir64 -cl-std=CL3.0 -O2 -c -emit-llvm %s -o %t.bc
// DEFINE: %{run} = whorl run %t.bc --check --entry
// DEFINE: %{says} = 2>&1 | FileCheck %s --check-prefix
#define DEVICE memory_scope_device
#define RELAXED memory_order_relaxed

// A lock is passed on through thousands of workgroups, which is enough for the clocks to be collected.
// RUN: %{run} lock --groups 20000 --local 1 --zeros 0=8 --scalar 1=u32:99999 --print 0:u32 | FileCheck %s --check-prefix=LOCK
// LOCK: 0 20000
// RUN: not %{run} lock --groups 20000 --local 1 --zeros 0=8 --scalar 1=u32:19000 %{says}=LOST
// LOST: data race: invocation 0 of workgroup 19001 reads {{.*}} which invocation 0 of workgroup 19000 writes
kernel void lock(global atomic_int *words, uint careless)
{
    for (int free = 0; !atomic_compare_exchange_strong_explicit(words, &free, 1, memory_order_acquire, RELAXED, DEVICE);)
        free = 0;
    ((global int *)words)[1]++;
    if (get_group_id(0) == careless)
        atomic_store_explicit(words, 0, RELAXED, DEVICE);
    else
        atomic_store_explicit(words, 0, memory_order_release, DEVICE);
}

// A compare-exchange that fails has its second order. An invocation's own store continues its release sequence.
// RUN: %{run} failure --groups 2 --local 1 --zeros 0=12 --scalar 1=u32:1
// RUN: not %{run} failure --groups 2 --local 1 --zeros 0=12 --scalar 1=u32:0 %{says}=RACE
// RACE: error: data race
kernel void failure(global atomic_int *words, uint acquires)
{
    global int *plain = (global int *)words;
    int zero = 0;
    if (get_group_id(0) == 0) {
        plain[1] = 7;
        atomic_store_explicit(words, 1, memory_order_release, DEVICE);
        atomic_store_explicit(words, 2, RELAXED, DEVICE);
        return;
    }
    if (acquires)
        atomic_compare_exchange_strong_explicit(words, &zero, 1, memory_order_acq_rel, memory_order_acquire, DEVICE);
    else
        atomic_compare_exchange_strong_explicit(words, &zero, 1, memory_order_acq_rel, RELAXED, DEVICE);
    plain[2] = plain[1];
}

// The atomic functions of OpenCL C 1.x hold in the whole device, and the others in their scope.
// RUN: %{run} scopes --groups 2 --local 8 --zeros 0=8 --scalar 1=u32:0
// RUN: %{run} scopes --groups 1 --local 8 --zeros 0=8 --scalar 1=u32:1
// RUN: not %{run} scopes --groups 2 --local 8 --zeros 0=8 --scalar 1=u32:1 %{says}=SCOPE
// SCOPE: data race: {{.*}} updates atomically in a scope that does not hold both
// RUN: not %{run} scopes --groups 1 --local 8 --zeros 0=8 --scalar 1=u32:2 %{says}=SIZE
// SIZE: data race: {{.*}} updates atomically in another size
kernel void scopes(global int *count, uint how)
{
    atomic_inc(count);
    if (how == 1)
        atomic_fetch_add_explicit((global atomic_int *)count, 1, RELAXED, memory_scope_work_group);
    if (how == 2)
        atom_inc((global long *)count);
}

// A barrier orders the memory that its flags name. An argument in local memory starts unset.
// RUN: %{run} flags --groups 2 --local 32 --zeros 0=256 --shared 1=132 --scalar 2=u32:0
// RUN: not %{run} flags --groups 2 --local 32 --zeros 0=256 --shared 1=132 --scalar 2=u32:1 %{says}=FLAGS
// FLAGS: data race: {{.*}} of argument 1{{.*}} before a barrier that does not order this memory
// RUN: not %{run} flags --groups 2 --local 32 --zeros 0=256 --shared 1=132 --scalar 2=u32:2 %{says}=UNSET
// UNSET: uninitialized value: invocation 0 of workgroup 0 stores a value in argument 0
// RUN: not %{run} flags --groups 2 --local 32 --zeros 0=256 --shared 1=128 --scalar 2=u32:2 %{says}=OUTSIDE
// OUTSIDE: out of bounds: invocation 0 of workgroup 0 reads 4 bytes at offset 128 of argument 1
kernel void flags(global int *results, local int *tile, uint how)
{
    size_t me = get_local_id(0);
    tile[me] = me;
    if (how == 1)
        barrier(CLK_GLOBAL_MEM_FENCE);
    else
        barrier(CLK_LOCAL_MEM_FENCE);
    results[get_global_id(0)] = tile[31 - me + how / 2];
}

// Neighbouring bytes do not race, even in a word that was first accessed whole.
// RUN: %{run} bytes --groups 1 --local 16 --zeros 0=128 --scalar 1=u32:0
// RUN: not %{run} bytes --groups 1 --local 16 --zeros 0=128 --scalar 1=u32:4 %{says}=BYTES
// BYTES: data race: invocation 0 of workgroup 0 writes byte 4 of argument 0{{.*}}, which invocation {{[0-9]+}} of workgroup 0 reads
kernel void bytes(global volatile int *words, uint start)
{
    size_t me = get_local_id(0);
    words[16 + me] = words[1];
    if (me < 4)
        ((global volatile char *)words)[start + me] = me;
}

// What earlier workgroups have read must not be written by a later one.
// RUN: %{run} earlier --groups 3 --local 16 --zeros 0=256 --scalar 1=u32:9
// RUN: not %{run} earlier --groups 3 --local 16 --zeros 0=256 --scalar 1=u32:2 %{says}=EARLIER
// EARLIER: data race: invocation 0 of workgroup 2 writes {{.*}} of workgroup 0 reads with no order between them
kernel void earlier(global int *words, uint writer)
{
    words[16 + get_global_id(0)] = words[0];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_global_id(0) == writer * 16)
        words[0] = 1;
}

// RUN: %{run} subgroup --groups 1 --local 8 --subgroup-size 4 --scalar 0=u32:4
// RUN: not %{run} subgroup --groups 1 --local 8 --subgroup-size 4 --scalar 0=u32:6 %{says}=SUBGROUP
// SUBGROUP: divergent barrier: invocation 4 of workgroup 0 waits here, but invocation 6 does not come
kernel void subgroup(uint count)
{
    if (get_local_id(0) < count)
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}

// A trap stops the run, with or without --check, and nothing after it happens in its invocation.
// RUN: whorl run %t.bc --entry guard --groups 5,2 --local 2,2 --scalar 0=u32:99
// RUN: not whorl run %t.bc --entry guard --groups 5,2 --local 2,2 --scalar 0=u32:7 %{says}=TRAP --implicit-check-not=after
// RUN: not %{run} guard --groups 5,2 --local 2,2 --scalar 0=u32:7 %{says}=TRAP --implicit-check-not=after
// TRAP: error: trap: invocation (1, 0) of workgroup (3, 1) has aborted the dispatch
__attribute__((noinline)) void require(bool holds)
{
    if (!holds)
        __builtin_trap();
}

kernel void guard(uint bad)
{
    bool is_bad = get_global_id(0) == bad && get_global_id(1) == 2;
    require(!is_bad);
    if (is_bad)
        printf("after\n");
}
