// REQUIRES: opencl, clang
// RUN: clang --target=spirv64 -cl-std=CL1.2 -O2 -c %s -o %t.spv
// DEFINE: %{run} = whorl run %t.spv --device opencl --groups 1 --local 1 --zeros 0=4

// RUN: not %{run} --entry spin --timeout 2 2>&1 | FileCheck %s --check-prefix TIMEOUT
// TIMEOUT: error: timeout: {{spin was still running on|it was not compiled}}

kernel void spin(global volatile int *flag)
{
    while (*flag == 0)
        continue;
}
