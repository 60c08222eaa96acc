// Atomics of OpenCL C 2.0 keep their names, orders and scopes. For 1.2, fences stand in for those.
// REQUIRES: clang
// RUN: bash %S/Inputs/same-names.sh %s %t -cl-std=CL2.0 -spirv-target-env=CL2.0 | FileCheck %s --match-full-lines --implicit-check-not=_
// CHECK: end
// RUN: llvm-dis %t.back.bc -o - | FileCheck %s --check-prefix=NEW
// NEW: atomic_load_explicit{{.*}}, i32 2, i32 1)
// NEW: atomic_store_explicit{{.*}}, i32 3, i32 2)
// NEW: atomic_compare_exchange_strong_explicit{{.*}}, i32 4, i32 0, i32 3)
// NEW: atomic_work_item_fence{{.*}}(i32 6, i32 5, i32 2)

// RUN: whorl translate -r %t.spv -o - | llvm-dis | FileCheck %s --check-prefix=OLD
// OLD: @_Z10atomic_addPU3AS4Vii(ptr addrspace(4) %{{.*}}, i32 0)
// OLD-NEXT: fence acquire
// OLD: fence release
// OLD-NEXT: @_Z11atomic_xchgPU3AS4Vii(
// OLD-NOT: fence
// OLD: @_Z8atom_maxPU3AS4Vmm(
// OLD-NOT: fence
// OLD: fence release
// OLD-NEXT: @_Z14atomic_cmpxchgPU3AS4Viii(
// OLD: fence seq_cst
// OLD-NEXT: @_Z9mem_fencej(i32 6)
// OLD: @_Z17sub_group_barrierj(i32 1)

// Either form computes what the kernel does.
// DEFINE: %{run} = --groups 1 --local 1 --in 0=i32:4,4,0,0,0,0,0,0 --print 0:i32 | FileCheck %s --check-prefix=RUNS
// RUN: whorl run %t.spv %{run}
// RUN: whorl run %t.back.bc %{run}
// RUN: whorl translate -r %t.spv -o - | whorl run - %{run}
// RUNS: 7 5 9 0 0 1 4 0
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
kernel void k(global int *words)
{
    atomic_int *a = (atomic_int *)words;
    int seen = atomic_load_explicit(a, memory_order_acquire, memory_scope_work_group);
    atomic_store_explicit(a + 1, seen + 1, memory_order_release, memory_scope_device);
    atomic_fetch_max_explicit((atomic_ulong *)(a + 2), 9, memory_order_relaxed, memory_scope_device);
    words[5] = atomic_compare_exchange_strong_explicit(a, &seen, 7, memory_order_acq_rel, memory_order_relaxed,
                                                       memory_scope_all_svm_devices);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_sub_group);
    words[6] = seen + atomic_flag_test_and_set_explicit((atomic_flag *)(a + 4), memory_order_relaxed, memory_scope_device);
    atomic_flag_clear_explicit((atomic_flag *)(a + 4), memory_order_relaxed, memory_scope_device);
}
