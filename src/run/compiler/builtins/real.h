/* Short spellings of floating-point arithmetic, for the expansions. Nothing here is contracted unless it says so. */
#ifndef WHORL_RUN_COMPILER_BUILTINS_REAL_H
#define WHORL_RUN_COMPILER_BUILTINS_REAL_H

#include "run/compiler/flatten/flatten.h"

#include <math.h>

/* The logarithm of 2, as a part with few bits and the rest. */
#define LN2_HIGH 0x1.62e4p-1
#define LN2_LOW (M_LN2 - LN2_HIGH)

/* Adding it rounds a float to a whole number, which then stands in the low bits. */
#define ROUNDER 0x1.8p23

enum { FLOAT_FRACTION_BITS = 23 };

typedef LirValue *Real;

/* A constant of the type that `like` has. */
static inline Real number(LirBuilder *b, Real like, double value)
{
    return lir_float(b->module, like->type, value);
}

static inline Real plus(LirBuilder *b, Real x, Real y)
{
    return lir_binary(b, LIR_FADD, x, y);
}

static inline Real minus(LirBuilder *b, Real x, Real y)
{
    return lir_binary(b, LIR_FSUB, x, y);
}

static inline Real times(LirBuilder *b, Real x, Real y)
{
    return lir_binary(b, LIR_FMUL, x, y);
}

static inline Real over(LirBuilder *b, Real x, Real y)
{
    return lir_binary(b, LIR_FDIV, x, y);
}

static inline Real scaled(LirBuilder *b, Real x, double factor)
{
    return times(b, x, number(b, x, factor));
}

static inline Real negated(LirBuilder *b, Real x)
{
    return lir_emit(b, LIR_FNEG, x->type, &x, 1);
}

static inline Real apply(LirBuilder *b, const char *intrinsic, Real x)
{
    return lir_intrinsic(b, intrinsic, x->type, &x, 1);
}

static inline Real apply_two(LirBuilder *b, const char *intrinsic, Real x, Real y)
{
    return lir_intrinsic(b, intrinsic, x->type, LIR_LIST(x, y));
}

/* Of an intrinsic whose flag would make one argument poison. */
static inline LirValue *apply_always(LirBuilder *b, const char *intrinsic, LirValue *x)
{
    return apply_two(b, intrinsic, x, lir_zero(b->module, b->module->i1));
}

/* x * y + z, fused where the CPU can. */
static inline Real multiply_add(LirBuilder *b, Real x, Real y, Real z)
{
    return lir_intrinsic(b, "llvm.fmuladd", x->type, LIR_LIST(x, y, z));
}

/* The same, rounded once on any CPU. */
static inline Real fused(LirBuilder *b, Real x, Real y, Real z)
{
    return lir_intrinsic(b, "llvm.fma", x->type, LIR_LIST(x, y, z));
}

static inline Real magnitude(LirBuilder *b, Real x)
{
    return apply(b, "llvm.fabs", x);
}

static inline Real with_sign(LirBuilder *b, Real x, Real sign)
{
    return apply_two(b, "llvm.copysign", x, sign);
}

static inline LirValue *is(LirBuilder *b, Real x, LirPredicate predicate, double value)
{
    return lir_compare(b, predicate, x, number(b, x, value));
}

/* These keep a NaN in x, and are one instruction. */
static inline Real at_least(LirBuilder *b, Real x, Real least)
{
    return lir_select(b, lir_compare(b, LIR_OGT, least, x), least, x);
}

static inline Real at_most(LirBuilder *b, Real x, Real most)
{
    return lir_select(b, lir_compare(b, LIR_OLT, most, x), most, x);
}

static inline Real clamped(LirBuilder *b, Real x, double least, double most)
{
    return at_most(b, at_least(b, x, number(b, x, least)), number(b, x, most));
}

static inline LirValue *bits_of(LirBuilder *b, Real x)
{
    return lir_cast(b, LIR_BITCAST, x, lir_int_type(b->module, x->type->width));
}

/* A half as a float, and anything else as it is. */
static inline Real widened(LirBuilder *b, Real x)
{
    return x && x->type == b->module->f16 ? lir_cast(b, LIR_FPEXT, x, b->module->f32) : x;
}

/* conversions.c */
Real real_from_integer(LirBuilder *b, LirValue *value, LirType type, bool is_signed, uint32_t mode);

/* small_floats.c. Between a float and the bits of a bfloat16 or an 8-bit float. Too large a number becomes the largest
 * if it `saturates`, and else an infinity or, in a format that has none, a NaN. */
Real real_from_small(LirBuilder *b, LirValue *code, FloatFormat format);
LirValue *real_to_small(LirBuilder *b, Real x, FloatFormat format, bool saturates);

/* library.c. NULL for a primitive that is not among its functions. */
Real real_function(LirBuilder *b, Primitive primitive, Real x, Real y);

/* elementary.c. `y` is NULL for a function of one argument. */
Real real_call(LirBuilder *b, const char *name, Real x, Real y);
/* An exponential or a logarithm, inline while the kernel has few. NULL for any other primitive. */
Real real_elementary(Flattener *f, Primitive primitive, Real x);
Real real_exp(LirBuilder *b, Real x, bool binary);
Real real_log(LirBuilder *b, Real x, bool binary);
/* The coefficients start with the highest. */
Real real_polynomial(LirBuilder *b, Real x, const double *coefficients, size_t count);
/* Of a positive normal float: x is (1 + f) * 2^power, with f from -0.3 to 0.42. Returns f. */
Real real_split_near_one(LirBuilder *b, Real x, LirValue **power);
Real real_remquo(LirBuilder *b, Real x, Real y, LirValue **quotient);

#endif
