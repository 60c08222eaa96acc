// An asynchronous copy follows a barrier and precedes the wait for its event. The wait orders nothing else.
// REQUIRES: clang
// RUN: clang --target=spir64 -cl-std=CL2.0 -O2 -c -emit-llvm %s -o %t.bc
// DEFINE: %{run} = whorl run %t.bc --check --entry tiles --groups 2 --zeros 0=1024 --local 32 --scalar
// DEFINE: %{says} = 2>&1 | FileCheck %s --check-prefix
enum { RIGHT, WAIT_AS_BARRIER, BARRIER_AS_WAIT, OTHER_EVENT, NO_BARRIER, EARLY_WRITE, NO_WAIT };

// RUN: %{run} 1=u32:0
// RUN: whorl run %t.bc --check --entry tiles --groups 2 --zeros 0=1024 --local 1 --scalar 1=u32:4
// RUN: not %{run} 1=u32:1 %{says}=WAIT
// WAIT: data race: {{.*}} before a barrier that does not order this memory
// RUN: not %{run} 1=u32:2 %{says}=PENDING
// RUN: not %{run} 1=u32:3 %{says}=PENDING
// RUN: not %{run} 1=u32:5 %{says}=PENDING
// PENDING: data race: {{.*}} in an asynchronous copy, with no wait between them
// RUN: not %{run} 1=u32:4 %{says}=START
// START: data race: {{.*}} with no barrier for this memory before the asynchronous copy
// RUN: not %{run} 1=u32:6 %{says}=END
// END: unfinished copy: invocation 0 of workgroup 0 ends without waiting for it

// RUN: clang --target=spir -cl-std=CL2.0 -O2 -c -emit-llvm %s -o %t.bc
// RUN: %{run} 1=u32:0
kernel void tiles(global int *data, uint how)
{
    local int first[32], second[32], third[32], own[32];
    size_t me = get_local_id(0), count = get_local_size(0), opposite = count - 1 - me;
    data += get_group_id(0) * 128;

    event_t events[2];
    events[0] = async_work_group_copy(first, data, count, 0);
    events[1] = async_work_group_copy(second, data + 32, count, 0);
    async_work_group_copy(third, data + 32, count, events[1]);
    own[me] = me;
    if (how != WAIT_AS_BARRIER)
        barrier(CLK_LOCAL_MEM_FENCE);
    if (how != BARRIER_AS_WAIT)
        wait_group_events(how == OTHER_EVENT ? 1 : 2, events);

    first[me] += second[me] + third[opposite] + own[opposite];
    if (how != NO_BARRIER)
        barrier(CLK_LOCAL_MEM_FENCE);
    event_t stored = async_work_group_copy(data, first, count, 0);
    if (how == EARLY_WRITE)
        first[me] = 0;
    if (how != NO_WAIT)
        wait_group_events(1, &stored);
}

// One invocation that has waited can release the whole copy to another workgroup.
// DEFINE: %{relay} = whorl run %t.bc --check --entry relay --groups 2 --local 32 --zeros 0=4 --zeros 1=132 --scalar
// RUN: %{relay} 2=u32:0
// RUN: not %{relay} 2=u32:6 %{says}=PENDING
kernel void relay(global atomic_int *flag, global int *data, uint how)
{
    local int tile[32];
    size_t me = get_local_id(0);
    if (get_group_id(0)) {
        if (me == 0 && atomic_load(flag))
            data[32] = data[31];
        return;
    }
    tile[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t stored = async_work_group_copy(data, tile, 32, 0);
    if (me == 0 && how == NO_WAIT)
        atomic_store(flag, 1);
    wait_group_events(1, &stored);
    if (me == 0 && how == RIGHT)
        atomic_store(flag, 1);
}
