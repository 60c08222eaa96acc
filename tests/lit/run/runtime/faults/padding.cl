// A copy keeps, byte by byte, what is set and what is not: in private memory, in local memory and back.
// REQUIRES: clang
// RUN: clang --target=spir64 -cl-std=CL1.2 -O0 -c -emit-llvm %s -o %t.bc
// DEFINE: %{run} = whorl run %t.bc --check --groups 1 --local 4 --zeros 0=4 --scalar
// RUN: %{run} 1=u32:0
// RUN: %{run} 1=u32:2
// RUN: not %{run} 1=u32:1 2>&1 | FileCheck %s
// RUN: not %{run} 1=u32:3 2>&1 | FileCheck %s
// CHECK: error: uninitialized value: invocation 0 of workgroup 0 stores a value in argument 0
typedef struct {
    char bytes[4];
    int number;
} Record;

kernel void pass_on(global char *results, uint which)
{
    local Record shared[4];
    size_t me = get_local_id(0);
    Record made;
    made.bytes[0] = made.bytes[2] = made.number = 7;
    Record sent = made;
    shared[me] = sent;
    Record received = shared[me];
    results[me] = received.bytes[which];
}
