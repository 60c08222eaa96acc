/* Constants. All are in one table of the module, each after its parts. */
#include "llvm/bitcode/writer.h"

#include <whorl/limits.h>

enum {
    CONSTANT_SET_TYPE = 1,
    CONSTANT_ZERO = 2,
    CONSTANT_UNDEF = 3,
    CONSTANT_INTEGER = 4,
    CONSTANT_WIDE_INTEGER = 5,
    CONSTANT_FLOAT = 6,
    CONSTANT_AGGREGATE = 7,
    CONSTANT_STRING = 8,
    CONSTANT_BINARY = 10,
    CONSTANT_CAST = 11,
    CONSTANT_GEP = 12,
    CONSTANT_INBOUNDS_GEP = 20,
    CONSTANT_DATA = 22,
    CONSTANT_POISON = 26,
};

uint32_t bitcode_opcode(LirOp op)
{
    // clang-format off
    static const uint8_t opcodes[] = {
        [LIR_ADD] = 0, [LIR_SUB] = 1, [LIR_MUL] = 2, [LIR_UDIV] = 3, [LIR_SDIV] = 4, [LIR_UREM] = 5, [LIR_SREM] = 6,
        [LIR_SHL] = 7, [LIR_LSHR] = 8, [LIR_ASHR] = 9, [LIR_AND] = 10, [LIR_OR] = 11, [LIR_XOR] = 12,
        [LIR_FADD] = 0, [LIR_FSUB] = 1, [LIR_FMUL] = 2, [LIR_FDIV] = 4, [LIR_FREM] = 6,
        [LIR_TRUNC] = 0, [LIR_ZEXT] = 1, [LIR_SEXT] = 2, [LIR_FPTOUI] = 3, [LIR_FPTOSI] = 4, [LIR_UITOFP] = 5,
        [LIR_SITOFP] = 6, [LIR_FPTRUNC] = 7, [LIR_FPEXT] = 8, [LIR_PTRTOINT] = 9, [LIR_INTTOPTR] = 10,
        [LIR_BITCAST] = 11, [LIR_ADDRSPACECAST] = 12,
    };
    // clang-format on
    return opcodes[op];
}

/* Whether every release from LLVM 17 on has it as a constant expression. */
static bool makes_constant(LirOp op)
{
    return op == LIR_ADD || op == LIR_SUB || op == LIR_XOR || op == LIR_TRUNC ||
           (op >= LIR_PTRTOINT && op <= LIR_ADDRSPACECAST) || op == LIR_GEP;
}

/* Whether it is a vector or an array of plain numbers, which one record holds. */
static bool is_data(const LirValue *constant)
{
    if (constant->op != LIR_AGGREGATE || constant->type->kind == LIR_TYPE_STRUCT)
        return false;
    uint32_t width = constant->type->element->width;
    for (uint32_t i = 0; i < constant->count; i++)
        if (lir_operand(constant, i)->op > LIR_FLOAT)
            return false;
    return width >= 8 && width <= 64 && is_power_of_two(width);
}

void bitcode_survey_constant(BitcodeWriter *w, LirValue *constant)
{
    if (UNLIKELY(constant->id >= w->values.count))
        bitcode_make_room(w);
    if (numbered(w, constant)->is_surveyed || constant->op == LIR_GLOBAL || constant->op == LIR_FUNCTION)
        return;
    if (constant->block || constant->op == LIR_PARAMETER)
        fail(w->job, NOWHERE, "the result of %s is used where it is not defined", lir_op_name(constant->op));
    if (!lir_is_constant(constant) && !makes_constant(constant->op))
        fail_unsupported(w->job, NOWHERE, "LLVM has no constant that is the result of %s", lir_op_name(constant->op));
    if (w->depth++ > WHORL_MAX_TYPE_DEPTH)
        fail_with(w->job, WHORL_TOO_LARGE, NOWHERE, "constants are nested more than %u deep", WHORL_MAX_TYPE_DEPTH);
    uint32_t part_count = constant->op == LIR_INT || is_data(constant) ? 0 : constant->count;
    for (uint32_t i = 0; i < part_count; i++)
        bitcode_survey_constant(w, lir_operand(constant, i));
    w->depth--;
    vec_push(w->arena, &w->constants, constant);
    numbered(w, constant)->is_surveyed = true;
}

static uint32_t add_integer(Bitstream *s, const LirValue *constant)
{
    if (!constant->count)
        stream_add_signed(s, sign_extend(constant->bits, constant->type->width));
    for (uint32_t i = 0; i < constant->count; i++)
        stream_add_signed(s, (int64_t)constant->operands[i]->bits);
    return constant->count ? CONSTANT_WIDE_INTEGER : CONSTANT_INTEGER;
}

static uint32_t add_aggregate(BitcodeWriter *w, const LirValue *constant)
{
    if (!constant->count)
        return CONSTANT_ZERO;
    bool plain = is_data(constant);
    for (uint32_t i = 0; i < constant->count; i++)
        stream_add(&w->stream, plain ? lir_operand(constant, i)->bits : numbered(w, lir_operand(constant, i))->number);
    return plain ? CONSTANT_DATA : CONSTANT_AGGREGATE;
}

static uint32_t add_expression(BitcodeWriter *w, const LirValue *constant)
{
    stream_add(&w->stream, constant->op == LIR_GEP ? constant->pointee->id : bitcode_opcode(constant->op));
    for (uint32_t i = 0; i < constant->count; i++) {
        const LirValue *operand = lir_operand(constant, i);
        if (!lir_is_binary(constant->op))
            stream_add(&w->stream, operand->type->id);
        stream_add(&w->stream, numbered(w, operand)->number);
    }
    if (constant->op == LIR_GEP)
        return constant->flags & LIR_INBOUNDS ? CONSTANT_INBOUNDS_GEP : CONSTANT_GEP;
    return lir_is_binary(constant->op) ? CONSTANT_BINARY : CONSTANT_CAST;
}

/* Adds the record's operands, and gives its code. */
static uint32_t add_constant(BitcodeWriter *w, const LirValue *constant)
{
    switch (constant->op) {
    case LIR_INT: return add_integer(&w->stream, constant);
    case LIR_FLOAT: stream_add(&w->stream, constant->bits); return CONSTANT_FLOAT;
    case LIR_ZERO: return CONSTANT_ZERO;
    case LIR_UNDEF: return CONSTANT_UNDEF;
    case LIR_POISON: return CONSTANT_POISON;
    case LIR_AGGREGATE: return add_aggregate(w, constant);
    case LIR_BYTES:
        stream_add_text(&w->stream, *constant->text);
        return constant->text->size ? CONSTANT_STRING : CONSTANT_ZERO;
    default: return add_expression(w, constant);
    }
}

void bitcode_write_constants(BitcodeWriter *w)
{
    Bitstream *s = &w->stream;
    LirType type = NULL;
    stream_open_block(s, BLOCK_CONSTANTS);
    VEC_EACH(LirValue *, constant, &w->constants) {
        if ((*constant)->type != type) {
            type = (*constant)->type;
            stream_add(s, type->id);
            stream_record(s, CONSTANT_SET_TYPE);
        }
        stream_record(s, add_constant(w, *constant));
    }
    stream_close_block(s);
}
