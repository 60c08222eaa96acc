/* The functions whose result depends on several components: geometry, matrices, packing, shuffles and dot products. */
#include "run/compiler/builtins/real.h"

static Parts map_parts(Flattener *f, Parts parts, LirType type)
{
    Parts result = flat_new_parts(f, parts.count);
    for (uint32_t i = 0; i < parts.count; i++)
        result.items[i] = flat_narrow_float(&f->b, parts.items[i], type, FPRoundingModeRTE);
    return result;
}

static Real dot(LirBuilder *b, Parts x, Parts y)
{
    Real sum = times(b, x.items[0], y.items[0]);
    for (uint32_t i = 1; i < x.count; i++)
        sum = multiply_add(b, x.items[i], y.items[i], sum);
    return sum;
}

/* x * factor + y, or with no y just the product. */
static Parts combine(Flattener *f, Parts x, Real factor, const Parts *y)
{
    Parts result = flat_new_parts(f, x.count);
    for (uint32_t i = 0; i < x.count; i++)
        result.items[i] = y ? multiply_add(&f->b, x.items[i], factor, y->items[i]) : times(&f->b, x.items[i], factor);
    return result;
}

/* OpenCL's must not overflow or underflow on the way. This power of two brings the largest component near 1. */
static Real safe_scale(LirBuilder *b, Parts x, Real *largest)
{
    *largest = magnitude(b, x.items[0]);
    for (uint32_t i = 1; i < x.count; i++)
        *largest = at_least(b, *largest, magnitude(b, x.items[i]));
    int bias = float_shape((*largest)->type->format).bias;
    Real if_small = lir_select(b, is(b, *largest, LIR_OLT, ldexp(1, -bias / 3)),
                               number(b, *largest, ldexp(1, bias * 3 / 4)), number(b, *largest, 1));
    return lir_select(b, is(b, *largest, LIR_OGT, ldexp(1, bias / 3)), number(b, *largest, ldexp(1, -bias * 3 / 4)),
                      if_small);
}

static Real length(Flattener *f, Parts x, bool careful)
{
    LirBuilder *b = &f->b;
    if (x.count == 1)
        return magnitude(b, x.items[0]);
    if (!careful)
        return apply(b, "llvm.sqrt", dot(b, x, x));
    Real largest, scale = safe_scale(b, x, &largest);
    return over(b, length(f, combine(f, x, scale, NULL), false), scale);
}

static Parts normalize(Flattener *f, Parts x, bool careful, bool keeps_zero)
{
    LirBuilder *b = &f->b;
    if (careful) {
        Real largest, scale = safe_scale(b, x, &largest);
        x = combine(f, x, scale, NULL);
        /* Infinite components count as 1, and the others then as 0. */
        for (uint32_t i = 0; i < x.count; i++) {
            Real item = x.items[i], unit = with_sign(b, number(b, item, 1), item);
            Real among_infinities =
                lir_select(b, is(b, magnitude(b, item), LIR_OEQ, INFINITY), unit, scaled(b, item, 0));
            x.items[i] = lir_select(b, is(b, largest, LIR_OEQ, INFINITY), among_infinities, item);
        }
    }
    Real square = dot(b, x, x), factor = real_inverse_root(b, square);
    return combine(f, x, keeps_zero ? lir_select(b, is(b, square, LIR_OEQ, 0), square, factor) : factor, NULL);
}

static Real difference_of_products(LirBuilder *b, Real p, Real q, Real r, Real s)
{
    return minus(b, times(b, p, q), times(b, r, s));
}

static Parts cross(Flattener *f, Parts x, Parts y)
{
    Parts result = flat_new_parts(f, x.count);
    for (uint32_t i = 0; i < x.count; i++) {
        uint32_t j = (i + 1) % 3, k = (i + 2) % 3;
        result.items[i] = i < 3 ? difference_of_products(&f->b, x.items[j], y.items[k], x.items[k], y.items[j])
                                : number(&f->b, x.items[0], 0);
    }
    return result;
}

static Parts refract(Flattener *f, Parts incident, Parts normal, Real eta)
{
    LirBuilder *b = &f->b;
    Real one = number(b, eta, 1), cosine = dot(b, normal, incident);
    Real k = minus(b, one, times(b, times(b, eta, eta), minus(b, one, times(b, cosine, cosine))));
    Parts bent = combine(f, incident, eta, NULL);
    bent = combine(f, normal, negated(b, multiply_add(b, eta, cosine, apply(b, "llvm.sqrt", k))), &bent);
    for (uint32_t i = 0; i < bent.count; i++)
        bent.items[i] = lir_select(b, is(b, k, LIR_OLT, 0), number(b, k, 0), bent.items[i]);
    return bent;
}

/* Of the rows and the columns whose bits are set. The simplifier shares the minors that come up again. */
static Real determinant(LirBuilder *b, Parts matrix, uint32_t size, uint32_t rows, uint32_t columns)
{
    uint32_t column = (uint32_t)__builtin_ctz(columns), taken = 0;
    Real sum = NULL;
    for (uint32_t row = 0; row < size; row++) {
        if (!(rows >> row & 1))
            continue;
        Real term = matrix.items[column * size + row];
        if (rows != 1u << row)
            term = times(b, term, determinant(b, matrix, size, rows & ~(1u << row), columns & (columns - 1)));
        sum = taken ? lir_binary(b, taken % 2 ? LIR_FSUB : LIR_FADD, sum, term) : term;
        taken++;
    }
    return sum;
}

static Parts on_matrix(Flattener *f, Parts matrix, bool inverts)
{
    LirBuilder *b = &f->b;
    uint32_t size = 1;
    while (size * size < matrix.count)
        size++;
    uint32_t all = (uint32_t)low_bits(size);
    Real whole = determinant(b, matrix, size, all, all);
    if (!inverts)
        return flat_one_part(f, whole);
    Real factor = over(b, number(b, whole, 1), whole);
    Parts inverse = flat_new_parts(f, matrix.count);
    for (uint32_t column = 0; column < size; column++)
        for (uint32_t row = 0; row < size; row++) {
            Real minor = determinant(b, matrix, size, all & ~(1u << column), all & ~(1u << row));
            inverse.items[column * size + row] = times(b, (row + column) % 2 ? negated(b, minor) : minor, factor);
        }
    return inverse;
}

static bool is_one_of(uint32_t opcode, uint32_t first, uint32_t last)
{
    return opcode >= first && opcode <= last;
}

/* With all of its operands as floats or doubles. */
static Parts geometry(Flattener *f, Call call, const Parts *x)
{
    LirBuilder *b = &f->b;
    bool is_opencl = call.inst->spirv.set == KindOpenCL, careful = is_opencl && call.opcode < OpenCL_fast_distance;
    Real minus_one = number(b, x[0].items[0], -1);
    /* The two sets' numbers do not meet here. */
    switch (call.opcode) {
    case GLSL_Length:
    case OpenCL_length:
    case OpenCL_fast_length: return flat_one_part(f, length(f, x[0], careful));
    case GLSL_Distance:
    case OpenCL_distance:
    case OpenCL_fast_distance: return flat_one_part(f, length(f, combine(f, x[1], minus_one, &x[0]), careful));
    case GLSL_Normalize:
    case OpenCL_normalize:
    case OpenCL_fast_normalize: return normalize(f, x[0], careful, is_opencl);
    case GLSL_Cross:
    case OpenCL_cross: return cross(f, x[0], x[1]);
    case GLSL_FaceForward:
        return combine(f, x[0],
                       lir_select(b, is(b, dot(b, x[2], x[1]), LIR_OLT, 0), number(b, minus_one, 1), minus_one), NULL);
    case GLSL_Reflect: return combine(f, x[1], scaled(b, dot(b, x[1], x[0]), -2), &x[0]);
    case GLSL_Refract: return refract(f, x[0], x[1], x[2].items[0]);
    default: return on_matrix(f, x[0], call.opcode == GLSL_MatrixInverse);
    }
}

static Parts expand_geometry(Flattener *f, Call call)
{
    LirType type = argument(call, 0)->type;
    Parts wide[3] = {0};
    for (uint32_t i = 0; i < call.inst->count; i++)
        wide[i] = map_parts(f, call.arguments[i], type == f->module->f16 ? f->module->f32 : type);
    return map_parts(f, geometry(f, call, wide), type);
}

static LirValue *pack_component(LirBuilder *b, uint32_t opcode, LirValue *x, LirType field)
{
    bool is_signed = opcode == GLSL_PackSnorm4x8 || opcode == GLSL_PackSnorm2x16;
    if (opcode == GLSL_PackDouble2x32)
        return x;
    if (opcode == GLSL_PackHalf2x16)
        return bits_of(b, lir_cast(b, LIR_FPTRUNC, x, b->module->f16));
    x = scaled(b, clamped(b, x, is_signed ? -1 : 0, 1), (double)low_bits(field->width - is_signed));
    return lir_cast(b, LIR_TRUNC, to_integer(b, apply(b, "llvm.roundeven", x), b->module->i32), field);
}

static LirValue *pack(Flattener *f, Call call)
{
    LirBuilder *b = &f->b;
    Parts x = call.arguments[0];
    LirType type = call.inst->type, bits = lir_int_type(f->module, type->width);
    LirType field = lir_int_type(f->module, type->width / x.count);
    LirValue *whole = lir_zero(f->module, bits);
    for (uint32_t i = 0; i < x.count; i++) {
        LirValue *piece = lir_cast(b, LIR_ZEXT, pack_component(b, call.opcode, x.items[i], field), bits);
        whole = lir_binary(b, LIR_OR, lir_binary_int(b, LIR_SHL, piece, i * field->width), whole);
    }
    return lir_cast(b, LIR_BITCAST, whole, type);
}

static Parts split_fields(Flattener *f, LirValue *whole, uint32_t count)
{
    Parts fields = flat_new_parts(f, count);
    LirType field = lir_int_type(f->module, whole->type->width / count);
    for (uint32_t i = 0; i < count; i++)
        fields.items[i] = lir_cast(&f->b, LIR_TRUNC, lir_binary_int(&f->b, LIR_LSHR, whole, i * field->width), field);
    return fields;
}

static Parts unpack(Flattener *f, Call call)
{
    LirBuilder *b = &f->b;
    LirType type = call.inst->type->element;
    bool is_signed = call.opcode == GLSL_UnpackSnorm4x8 || call.opcode == GLSL_UnpackSnorm2x16;
    Parts result = split_fields(f, bits_of(b, argument(call, 0)), lir_lanes_of(call.inst->type));
    for (uint32_t i = 0; i < result.count && call.opcode != GLSL_UnpackDouble2x32; i++) {
        LirValue *field = result.items[i];
        if (call.opcode == GLSL_UnpackHalf2x16) {
            result.items[i] = widened(b, flat_flushed(f, lir_cast(b, LIR_BITCAST, field, f->module->f16)));
            continue;
        }
        Real x = lir_cast(b, is_signed ? LIR_SITOFP : LIR_UITOFP, field, type);
        x = over(b, x, number(b, x, (double)low_bits(field->type->width - is_signed)));
        result.items[i] = is_signed ? at_least(b, x, number(b, x, -1)) : x;
    }
    return result;
}

static Parts shuffle(Flattener *f, Call call)
{
    uint32_t sources = call.inst->count - 1, each = call.arguments[0].count;
    Parts indices = call.arguments[sources], result = flat_new_parts(f, indices.count);
    for (uint32_t i = 0; i < indices.count; i++) {
        LirValue *index = lir_binary_int(&f->b, LIR_AND, indices.items[i], sources * each - 1);
        result.items[i] = argument(call, 0);
        for (uint32_t from = 1; from < sources * each; from++)
            result.items[i] = lir_select(&f->b, cpu_compare_int(&f->b, LIR_EQ, index, from),
                                         call.arguments[from / each].items[from % each], result.items[i]);
    }
    return result;
}

static LirValue *integer_dot(Flattener *f, Call call)
{
    enum { PACKED_COMPONENTS = 4 };
    LirBuilder *b = &f->b;
    LirType type = call.inst->type;
    bool accumulates = call.opcode >= OpSDotAccSat;
    uint32_t opcode = accumulates ? call.opcode - OpSDotAccSat + OpSDot : call.opcode;
    Parts x[2];
    for (uint32_t i = 0; i < 2; i++)
        x[i] = call.arguments[i].count > 1 ? call.arguments[i] : split_fields(f, argument(call, i), PACKED_COMPONENTS);
    LirValue *sum = lir_zero(f->module, type);
    for (uint32_t i = 0; i < x[0].count; i++) {
        LirValue *left = lir_resize(b, x[0].items[i], type, opcode != OpUDot);
        sum = lir_binary(b, LIR_ADD, lir_binary(b, LIR_MUL, left, lir_resize(b, x[1].items[i], type, opcode == OpSDot)),
                         sum);
    }
    return accumulates ? apply_two(b, opcode == OpUDot ? "llvm.uadd.sat" : "llvm.sadd.sat", sum, argument(call, 2))
                       : sum;
}

bool flat_expand_vector(Flattener *f, Call call, Parts *result)
{
    uint32_t glsl = call.inst->spirv.set == KindGLSL ? call.opcode : 0;
    uint32_t opencl = call.inst->spirv.set == KindOpenCL ? call.opcode : 0;
    if (is_one_of(glsl, GLSL_Length, GLSL_Refract) || is_one_of(glsl, GLSL_Determinant, GLSL_MatrixInverse) ||
        is_one_of(opencl, OpenCL_cross, OpenCL_fast_normalize))
        *result = expand_geometry(f, call);
    else if (is_one_of(glsl, GLSL_PackSnorm4x8, GLSL_PackDouble2x32))
        *result = flat_one_part(f, pack(f, call));
    else if (is_one_of(glsl, GLSL_UnpackSnorm2x16, GLSL_UnpackDouble2x32))
        *result = unpack(f, call);
    else if (is_one_of(opencl, OpenCL_shuffle, OpenCL_shuffle2))
        *result = shuffle(f, call);
    else if (call.inst->spirv.set == KindOp && is_one_of(call.opcode, OpSDot, OpSUDotAccSat))
        *result = flat_one_part(f, integer_dot(f, call));
    else
        return false;
    return true;
}
