// Work-items' places, barriers and group operations come back under clang's own names.
// REQUIRES: clang
// RUN: bash %S/Inputs/same-names.sh %s %t '-cl-std=CL2.0 -Dcl_intel_subgroups -include opencl-c.h' -spirv-target-env=CL2.0 | FileCheck %s --match-full-lines --implicit-check-not=_
// CHECK: end
uint __attribute__((overloadable)) intel_sub_group_media_block_read_ui(int2, int, int, read_only image2d_t);
void __attribute__((overloadable)) intel_sub_group_media_block_write_us2(int2, int, int, ushort2, write_only image2d_t);

kernel void k(global int *i, global uint *u, global float *f, global uint4 *masks, global ulong *l, local uint *shared,
              read_only image2d_t source, write_only image2d_t target)
{
    l[0] = get_global_id(0) + get_local_size(u[0]) + get_global_linear_id() + get_work_dim() + get_sub_group_local_id();
    masks[0] = get_sub_group_lt_mask() + sub_group_ballot(i[0]);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);
    i[0] = work_group_all(i[1]) + sub_group_elect() + sub_group_reduce_min(i[2]) + sub_group_shuffle_xor(i[3], u[1]);
    i[1] = sub_group_non_uniform_scan_inclusive_logical_or(i[4]) + sub_group_clustered_reduce_add(i[5], 4);
    u[0] = work_group_scan_exclusive_max(u[2]) + work_group_broadcast(u[3], 1, 2) + sub_group_broadcast(u[4], 1);
    u[1] = sub_group_ballot_exclusive_scan(masks[1]) + sub_group_ballot_bit_extract(masks[2], u[5]);
    f[0] = sub_group_non_uniform_reduce_mul(f[1]) + intel_sub_group_shuffle_down(f[2], f[3], u[6]);
    event_t copy = async_work_group_strided_copy(shared, u, 4, 2, 0);
    wait_group_events(1, &copy);
    intel_sub_group_block_write2(u, intel_sub_group_block_read2(source, (int2)(0)) + intel_sub_group_block_read(u));
    intel_sub_group_media_block_write_us2((int2)(1), 2, 4, (ushort2)intel_sub_group_media_block_read_ui((int2)(0), 1, 8, source), target);
    int *either = i[6] ? (int *)i : (int *)shared;
    i[2] = get_fence((const int *)either) + (to_global(either) != 0) + (to_local(either) != 0) + (to_private(either) != 0);
}
