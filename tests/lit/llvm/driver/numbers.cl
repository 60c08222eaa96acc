// Functions on numbers come back under clang's own names.
// REQUIRES: clang
// RUN: bash %S/Inputs/same-names.sh %s %t -cl-std=CL3.0 -spirv-target-env=CL1.2 | FileCheck %s --match-full-lines --implicit-check-not=_
// Drivers have names of their own for the max and min of floats.
// CHECK: < _Z3maxDv4_fS_
// CHECK: < _Z3minDv4_fS_
// CHECK: > _Z11fmax_commonDv4_fS_
// CHECK: > _Z11fmin_commonDv4_fS_
// CHECK: end
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(global float4 *f, global int4 *i, global uint4 *u, global half *h, global float *s, global double2 *d,
              global uchar4 *b, global char4 *c, global uint *w, global int *n, local float *shared)
{
    int4 exponent;
    f[0] = sin(f[1]) + fabs(f[2]) + fma(f[3], f[4], f[5]) + frexp(f[6], &exponent) + fract(f[7], f + 8);
    f[1] = clamp(f[1], f[2], f[3]) + max(f[4], f[5]) + min(f[6], f[7]) + nan(u[0]) + ldexp(f[8], exponent);
    i[0] = min(i[1], i[2]) + mad24(i[3], i[4], i[5]) + clz(i[6]) + popcount(i[7]) + isnan(f[9]) + signbit(f[10]);
    u[0] = max(u[1], u[2]) + abs(i[8]) + mul_hi(u[3], u[4]) + shuffle(u[5], u[6]);
    u[1] = convert_uint4_sat(i[9]) + convert_uint4_sat_rtp(f[11]) + convert_uint4(f[12]);
    b[0] = convert_uchar4_sat(u[7]);
    c[0] = convert_char4_sat(u[8]) + convert_char4_sat(i[10]);
    f[2] = convert_float4_rtz(u[9]) + convert_float4(i[11]) + vload4(1, s) + vloada_half4(2, h) + vload_half4(3, h);
    s[0] = dot(f[13], f[14]) + vload_half(0, h) + convert_float_rtn(d[0].x) + length(f[15]);
    d[1] = convert_double2(isinf(d[2]));
    vstore3(f[16].xyz, 1, shared);
    vstore_half_rtz(s[1], 2, h);
    vstorea_half4_rte(f[17], 3, h);
    prefetch(s, 8);
    w[0] = dot(b[1], b[2]) + dot_4x8packed_uu_uint(w[1], w[2]) + dot_acc_sat_4x8packed_su_int(w[3], w[4], n[0]);
    n[1] = dot_acc_sat(c[1], c[2], n[2]) + isnormal(s[2]) + upsample(c[3].x, b[3].x);
    printf("%d %v4hlf\n", n[3], f[18]);
}
