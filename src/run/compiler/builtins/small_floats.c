/* bfloat16 and the two 8-bit floats, which lowering has made integers.
 *
 * A float holds each of their values, and has more than twice their digits. So an instruction on them is done in floats
 * and rounded once more, which gives the nearest result. */
#include "run/compiler/builtins/real.h"

#include "spirv/analysis/types.h"
#include "spirv/semantics/meaning.h"

enum { FLOAT_BIAS = 127, BYTE_SIGN = 0x80, BYTE_MAGNITUDE = 0x7f };

bool flat_is_small_float(const Flattener *f, Id type, FloatFormat *format)
{
    const Module *module = f->k->source->module;
    Id scalar = type_scalar(module, type);
    *format = type_is_float(module, scalar) ? type_float_format(module, scalar) : FLOAT_SINGLE;
    return *format > FLOAT_DOUBLE;
}

/* A bfloat16 is the upper half of a float, and an E5M2 that of a half. An E4M3 is a half but for its bias and its NaN.
 */
Real real_from_small(LirBuilder *b, LirValue *code, FloatFormat format)
{
    LirModule *module = b->module;
    uint32_t width = code->type->width;
    LirValue *bits = lir_binary_int(b, LIR_SHL, lir_cast(b, LIR_ZEXT, code, lir_int_type(module, 2 * width)), width);
    if (format == FLOAT_BFLOAT16)
        return lir_cast(b, LIR_BITCAST, bits, module->f32);
    if (format == FLOAT_E5M2)
        return widened(b, lir_cast(b, LIR_BITCAST, bits, module->f16));
    bits = lir_binary_int(b, LIR_AND, lir_binary_int(b, LIR_ASHR, bits, 1), ~((uint64_t)BYTE_SIGN << (width - 1)));
    Real x = widened(b, lir_cast(b, LIR_BITCAST, bits, module->f16));
    x = scaled(b, x, ldexp(1, float_shape(FLOAT_HALF).bias - float_shape(format).bias));
    LirValue *is_nan = cpu_compare_int(b, LIR_EQ, lir_binary_int(b, LIR_AND, code, BYTE_MAGNITUDE), BYTE_MAGNITUDE);
    return lir_select(b, is_nan, number(b, x, NAN), x);
}

LirValue *real_to_small(LirBuilder *b, Real x, FloatFormat format, bool saturates)
{
    FloatShape shape = float_shape(format);
    uint32_t dropped = FLOAT_FRACTION_BITS - shape.fraction_bits;
    Real size = magnitude(b, x);
    LirValue *bits = bits_of(b, size), *kept = lir_binary_int(b, LIR_LSHR, bits, dropped);
    LirValue *code = lir_binary(b, LIR_ADD, bits, lir_binary_int(b, LIR_AND, kept, 1));
    code = lir_binary_int(b, LIR_LSHR, lir_binary_int(b, LIR_ADD, code, low_bits(dropped - 1)), dropped);
    if (shape.bias != FLOAT_BIAS) {
        /* The sum's last bit is worth the least denormal. */
        Real rounder = number(b, x, ldexp(1, 1 - shape.bias + (int)dropped));
        LirValue *denormal = lir_binary_int(b, LIR_SUB, bits_of(b, plus(b, size, rounder)), rounder->bits);
        code = lir_binary_int(b, LIR_SUB, code, (uint64_t)(FLOAT_BIAS - shape.bias) << shape.fraction_bits);
        code = lir_select(b, is(b, size, LIR_OLT, ldexp(1, 1 - shape.bias)), denormal, code);
    }
    uint64_t magnitudes = low_bits(shape.width - 1u), too_large = float_from_double(format, INFINITY) & magnitudes;
    code = apply_two(b, "llvm.umin", code, lir_int(b->module, code->type, too_large - saturates));
    LirValue *nan = lir_binary_int(b, LIR_OR, kept, float_from_double(format, NAN));
    code = lir_select(b, lir_compare(b, LIR_UNO, x, x), lir_binary_int(b, LIR_AND, nan, magnitudes), code);
    LirValue *sign = lir_binary_int(b, LIR_LSHR, bits_of(b, x), x->type->width - shape.width);
    code = lir_binary(b, LIR_OR, code, lir_binary_int(b, LIR_AND, sign, magnitudes + 1));
    return lir_cast(b, LIR_TRUNC, code, lir_int_type(b->module, shape.width));
}

Parts flat_without_small_floats(Flattener *f, Call call, uint32_t operand)
{
    Inst inst = flat_source_of(f, call);
    Parts parts = call.arguments[operand];
    FloatFormat format;
    if (!flat_is_small_float(f, id_type(f->k->source->module, inst_at(inst, inst_first_operand(inst) + operand)),
                             &format))
        return parts;
    Parts wide = flat_new_parts(f, parts.count);
    for (uint32_t i = 0; i < parts.count; i++)
        wide.items[i] = real_from_small(&f->b, parts.items[i], format);
    return wide;
}

static Parts apply_rounded(Flattener *f, LirValue *inst, const Parts *arguments, uint32_t mode)
{
    Parts result;
    inst->spirv.rounding = (mode + 1) & 7;
    if (!flat_expand_meaning(f, (Call){inst, inst->spirv.opcode, arguments}, &result))
        flat_refuse(f, f->b.word, "this operation on a float of such a format");
    return result;
}

/* What a float cannot hold goes to the odd one of its two neighbours, which the second rounding cannot spoil. */
static Parts convert_to_odd(Flattener *f, LirValue *inst, const Parts *arguments)
{
    LirBuilder *b = &f->b;
    Parts above = apply_rounded(f, inst, arguments, FPRoundingModeRTP);
    Parts below = apply_rounded(f, inst, arguments, FPRoundingModeRTN);
    for (uint32_t i = 0; i < above.count; i++) {
        LirValue *is_odd = lir_cast(b, LIR_TRUNC, bits_of(b, above.items[i]), f->module->i1);
        above.items[i] = lir_select(b, is_odd, above.items[i], below.items[i]);
    }
    return above;
}

static Parts give_small_floats(Flattener *f, LirValue *inst, const Parts *arguments, FloatFormat format, bool saturates)
{
    if (inst->spirv.rounding > FPRoundingModeRTE + 1)
        flat_refuse(f, f->b.word, "a conversion to a float of this format that rounds in a direction");
    LirType from = arguments[0].items[0]->type;
    inst->type = lir_type_like(f->module, inst->type, f->module->f32);
    Parts result = from->kind == LIR_TYPE_INT || from == f->module->f64
                       ? convert_to_odd(f, inst, arguments)
                       : apply_rounded(f, inst, arguments, FPRoundingModeRTE);
    for (uint32_t i = 0; i < result.count; i++)
        result.items[i] = real_to_small(&f->b, result.items[i], format, saturates);
    return result;
}

/* An instruction on memory or on composites only moves their bits. */
static bool computes_with_small_floats(const Flattener *f, Inst inst)
{
    if (inst_entry(inst)->inst_class == ClassMemory || inst_entry(inst)->inst_class == ClassComposite)
        return false;
    const Module *module = f->k->source->module;
    FloatFormat format;
    bool found = flat_is_small_float(f, inst_type(inst), &format);
    EACH_ID_USE(at, module, inst)
        found |= flat_is_small_float(f, id_type(module, inst[at]), &format);
    return found;
}

/* Intel's extension keeps a bfloat16 in an integer. */
static bool convert_bfloat_bits(Flattener *f, Call call, Parts *result)
{
    bool widens = lir_is_spirv(call.inst, KindOp, OpConvertBF16ToFINTEL);
    if ((!widens && !lir_is_spirv(call.inst, KindOp, OpConvertFToBF16INTEL)) ||
        argument(call, 0)->type != (widens ? f->module->i16 : f->module->f32))
        return false;
    *result = flat_new_parts(f, call.arguments[0].count);
    for (uint32_t i = 0; i < result->count; i++)
        result->items[i] = widens ? real_from_small(&f->b, component(call, 0, i), FLOAT_BFLOAT16)
                                  : real_to_small(&f->b, component(call, 0, i), FLOAT_BFLOAT16, false);
    return true;
}

bool flat_expand_small_floats(Flattener *f, Call call, Parts *result)
{
    const CpuSource *source = f->k->source;
    Inst inst = flat_source_of(f, call);
    if (!call.inst->word || !computes_with_small_floats(f, inst))
        return convert_bfloat_bits(f, call, result);
    if (call.inst->spirv.set != KindOp || !has_meaning(KindOp, call.opcode))
        flat_refuse(f, f->b.word, "this operation on a float of such a format");
    LirValue *wide = lir_clone(f->module, call.inst);
    Parts *arguments = NEW_UNSET(f->k->scratch, Parts, wide->count);
    for (uint32_t i = 0; i < wide->count; i++) {
        arguments[i] = flat_without_small_floats(f, call, i);
        if (arguments[i].items != call.arguments[i].items)
            wide->operands[i] = lir_zero(f->module, lir_type_like(f->module, wide->operands[i]->type, f->module->f32));
    }
    FloatFormat format;
    if (!flat_is_small_float(f, inst_type(inst), &format))
        return flat_expand_meaning(f, (Call){wide, call.opcode, arguments}, result);
    bool saturates =
        has_decoration(source->annotations, inst_result(inst), DecorationSaturatedToLargestFloat8NormalConversionEXT);
    *result = give_small_floats(f, wide, arguments, format, saturates);
    return true;
}
