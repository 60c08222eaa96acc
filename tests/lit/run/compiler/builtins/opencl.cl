// OpenCL.std on the CPU. A function of reals prints 1 if it is within 16 ulp of the value that stands beside it.
// REQUIRES: clang
// RUN: for type in float double; do \
// RUN:   clang -cl-std=CL3.0 -target spir64 -O1 -DT=$type -c -emit-llvm %s -o %t.bc && \
// RUN:   whorl run %t.bc --groups 1 --local 1 --in 0=f32:0,1,2,3,0.5,inf --in 1=i32:0,1,-1,100,2147483647 \
// RUN:     --zeros 2=256 --zeros 3=128 --print 2:i32 --print 3:i32 | FileCheck %s || exit 1; done
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define JOIN(a, b) a##b
#define VECTOR(type, count) JOIN(type, count)
#define T2 VECTOR(T, 2)
#define T4 VECTOR(T, 4)
#define EPSILON (sizeof(T) == 4 ? FLT_EPSILON : DBL_EPSILON)
#define NEAR(got, want) *near++ = fabs((got) - (T)(want)) <= 16 * EPSILON * fabs((T)(want))

// CHECK: {{^(1 ){52}0}}
static void reals(global const float *in, global int *near)
{
    T zero = in[0], one = in[1], two = in[2], three = in[3], part = in[4], infinity = in[5], other;
    int number;
    NEAR(sin(one), 0.8414709848078965);
    NEAR(sincos(one, &other) + other, 1.3817732906760363);
    NEAR(tan(one), 1.5574077246549023);
    NEAR(sinpi(one / 6), 0.5);
    NEAR(cospi(three), -1);
    NEAR(tanpi(one / 4), 1);
    NEAR(asinpi(one) + acospi(zero) + atanpi(one) + atan2pi(one, -one), 2);
    NEAR(asin(one) + acos(zero) + atan(one) + atan2(one, one), 1.5 * M_PI);
    NEAR(sinh(one) + cosh(one), M_E);
    NEAR(sinh(-one * 85), -4.1115063573114566e36);
    NEAR(tanh(atanh(part)), 0.5);
    NEAR(asinh(one), 0.881373587019543);
    NEAR(acosh(two * (T)1e20), 47.43799622100081);
    NEAR(exp(one) + exp2(three) + exp10(two), M_E + 108);
    NEAR(log(two) + log2(two * 4) + log10(one * 1000), M_LN2 + 6);
    NEAR(expm1(log1p(one / 1024)), 1.0 / 1024);
    NEAR(pow(-two, three), -8);
    NEAR(pow(three, part), 1.7320508075688772);
    NEAR(powr(two, three), 8);
    NEAR(pown(-two, (int)-three), -0.125);
    NEAR(rootn(-two * 16, (int)three + 2), -2);
    NEAR(cbrt(three * 9), 3);
    NEAR(rsqrt(two * 8), 0.25);
    NEAR(hypot(three, two * 2), 5);
    NEAR(erf(part) + 2 * erfc(part), 1.4795001221869535);
    NEAR(tgamma(three + 2), 24);
    NEAR(lgamma_r(-part, &number) * number, -1.2655121234846454);
    NEAR(fmod(-three * 3, two), -1);
    NEAR(remainder(three + 4, two), -1);
    NEAR(remquo(three * 7, -two * 2, &number) + 10 * number, -49);
    NEAR(modf(-three - part, &other) + 10 * other, -30.5);
    NEAR(fract(-part / 2, &other) + 10 * other, -9.25);
    NEAR(frexp(three * 4, &number) + number, 4.75);
    NEAR(ldexp(three, (int)-two), 0.75);
    NEAR(logb(three * 3) + ilogb(part), 2);
    NEAR(nextafter(one, two) - one, EPSILON);
    NEAR(fdim(three, one) + fdim(one, three), 2);
    NEAR(maxmag(-three, two) * minmag(-three, two), -6);
    NEAR(clamp(three, one, two) + mix(one, three, part) + step(one, two) + smoothstep(zero, two, one), 5.5);
    NEAR(sign(-three) + copysign(two, -one) + round(two + part) + rint(two + part), 2);
    NEAR(degrees(radians(three)), 3);
    NEAR(fma(two, three, one) + mad(two, three, one), 14);
    NEAR(length((T2)(three, two * 2) * (T)1e30), 5e30);
    NEAR(distance((T2)(three, two * 2) * (T)1e-30, (T2)zero), 5e-30);
    NEAR(normalize((T2)(three, two * 2)).x, 0.6);
    NEAR(normalize((T2)(-infinity, two)).x, -1);
    NEAR(dot(cross((T4)(one, zero, zero, infinity), (T4)(zero, one, zero, infinity)), (T4)(1, 2, 3, 4)), 3);
    NEAR((T)(fast_length((float2)(three, two * 2)) + fast_normalize((float2)zero).x), 5);
    NEAR(bitselect(two, -one, -zero), -2);
    NEAR((T)isnan(nan((uint)three)), 1);
    NEAR((T)fma((half)three, (half)683, (half)part / 1024), 2050);
    NEAR((T)length((half2)(three, two * 2) * 1000) + (T)nextafter((half)one * 4096, (half)zero), 9094);
}

// CHECK: 2147483647 -2147483648 0 1073741824 25 2 3 -2147483648 50 -1 6553601 101 100 -1 3 20 127 0 255 2147483647 -3 -2 16777218 0
static void integers(global const float *in, global const int *n, global int *out)
{
    int zero = n[0], one = n[1], minus_one = n[2], hundred = n[3], most = n[4];
    *out++ = add_sat(most, one);
    *out++ = mad_sat(most, -hundred, one);
    *out++ = sub_sat((uint)one, (uint)hundred);
    *out++ = hadd(most, one);
    *out++ = clz(hundred);
    *out++ = ctz(hundred);
    *out++ = popcount(hundred);
    *out++ = rotate(one, minus_one);
    *out++ = mad_hi(most, hundred, one);
    *out++ = mul_hi((long)minus_one, (long)hundred);
    *out++ = upsample((short)hundred, (ushort)one);
    *out++ = abs_diff(minus_one, hundred);
    *out++ = select(zero, hundred, one);
    *out++ = select((int2)minus_one, (int2)hundred, (int2)one).x;
    *out++ = shuffle((int4)(1, 2, 3, 4), (uint2)(hundred + 2)).x;
    *out++ = shuffle2((int2)(1, 2), (int2)(10, 20), (uint2)minus_one).y;
    *out++ = convert_char_sat(hundred * 2);
    *out++ = convert_uchar_sat(minus_one);
    *out++ = convert_uchar_sat((uint)most);
    *out++ = convert_int_sat(in[5]);
    *out++ = convert_int_rtn(-in[2] - in[4]);
    *out++ = convert_int_rte(-in[2] - in[4]);
    *out++ = convert_float_rtp(16777216 + one);
    *out++ = convert_uint_sat(-in[3]);
}

kernel void functions(global const float *in, global const int *n, global int *near, global int *out)
{
    reals(in, near);
    integers(in, n, out);
}
