// Pipes, events and enqueued kernels come back as the calls that clang makes.
// REQUIRES: clang
// RUN: bash %S/Inputs/same-names.sh %s %t -cl-std=CL2.0 -spirv-target-env=CL2.0 | FileCheck %s --match-full-lines --implicit-check-not=_
// CHECK: end
kernel void k(read_only pipe int in, write_only pipe int out, global int *n, global ulong *times)
{
    int value;
    n[0] = read_pipe(in, &value) + write_pipe(out, &value) + get_pipe_num_packets(in);
    reserve_id_t reserved = work_group_reserve_read_pipe(in, 2);
    if (is_valid_reserve_id(reserved))
        read_pipe(in, reserved, 1, n + 1);
    work_group_commit_read_pipe(in, reserved);

    queue_t queue = get_default_queue();
    size_t sizes[2] = {n[2], 2};
    clk_event_t gate = create_user_event(), done;
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(0, 4, 2), ^{ n[3] = 1; });
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(sizes, sizes, sizes), 1, &gate, &done,
                   ^(local void *scratch) { n[4] = 1; }, 16u);
    enqueue_marker(queue, 1, &gate, &done);
    capture_event_profiling_info(done, CLK_PROFILING_COMMAND_EXEC_TIME, times);
    n[5] = is_valid_event(done) + get_kernel_work_group_size(^{ n[6] = 1; }) +
           get_kernel_sub_group_count_for_ndrange(ndrange_1D(0, 8, 2), ^{ n[7] = 1; });
    release_event(done);
}
