/* The record of each instruction. Each function here adds the operands, and gives the code. */
#include "llvm/bitcode/body.h"

enum {
    CODE_BINARY = 2,
    CODE_CAST = 3,
    CODE_EXTRACT_ELEMENT = 6,
    CODE_INSERT_ELEMENT = 7,
    CODE_SHUFFLE = 8,
    CODE_RET = 10,
    CODE_BR = 11,
    CODE_SWITCH = 12,
    CODE_UNREACHABLE = 15,
    CODE_PHI = 16,
    CODE_ALLOCA = 19,
    CODE_LOAD = 20,
    CODE_EXTRACT_VALUE = 26,
    CODE_INSERT_VALUE = 27,
    CODE_COMPARE = 28,
    CODE_SELECT = 29,
    CODE_FENCE = 36,
    CODE_ATOMIC_LOAD = 41,
    CODE_GEP = 43,
    CODE_STORE = 44,
    CODE_ATOMIC_STORE = 45,
    CODE_CMPXCHG = 46,
    CODE_BUNDLE = 55,
    CODE_UNARY = 56,
    CODE_FREEZE = 58,
    CODE_ATOMIC_RMW = 59,
};

/* Only the CPU compiler makes LLVM's own atomics, and there every scope is the whole system. */
enum { SYSTEM_SCOPE = 1 };

uint32_t bitcode_convention(LirConvention convention)
{
    static const uint8_t numbers[] = {[LIR_C_CALL] = 0, [LIR_SPIR_FUNCTION] = 75, [LIR_SPIR_KERNEL] = 76};
    return numbers[convention];
}

/* For an operand whose type the reader knows. */
static void add_value(BodyWriter *b, const LirValue *value)
{
    stream_add(b->s, b->next - numbered(b->w, value)->number);
}

/* One that comes later says its type. */
static void add_typed(BodyWriter *b, const LirValue *value)
{
    add_value(b, value);
    if (numbered(b->w, value)->number >= b->next)
        stream_add(b->s, value->type->id);
}

/* Each letter of `forms` stands for the next operand: 't' if it is typed, or else 'v'. */
ALWAYS_INLINE void add_operands(BodyWriter *b, const LirValue *inst, const char *forms)
{
    for (uint32_t i = 0; forms[i]; i++)
        (forms[i] == 't' ? add_typed : add_value)(b, lir_operand(inst, i));
}

static uint32_t fast_math_of(const LirValue *inst)
{
    enum { REASSOC = 1 << 7 };
    LirType type = inst->op == LIR_FCMP ? lir_operand(inst, 0)->type : inst->type;
    while (type->kind == LIR_TYPE_ARRAY)
        type = type->element;
    if (lir_scalar_of(type)->kind != LIR_TYPE_FLOAT)
        return 0;
    return (inst->flags & LIR_FAST_MATH & ~(uint32_t)LIR_REASSOC) | (inst->flags & LIR_REASSOC ? REASSOC : 0);
}

static uint32_t flags_of(const LirValue *inst)
{
    enum { NO_UNSIGNED_WRAP = 1, NO_SIGNED_WRAP = 2 };
    switch (inst->op) {
    case LIR_ADD:
    case LIR_SUB:
    case LIR_MUL:
    case LIR_SHL: return (inst->flags & LIR_NUW ? NO_UNSIGNED_WRAP : 0) | (inst->flags & LIR_NSW ? NO_SIGNED_WRAP : 0);
    case LIR_UDIV:
    case LIR_SDIV:
    case LIR_LSHR:
    case LIR_ASHR: return (inst->flags & LIR_EXACT) != 0;
    default: return fast_math_of(inst);
    }
}

static uint32_t with_flags(BodyWriter *b, const LirValue *inst, uint32_t code)
{
    uint32_t flags = inst->flags ? flags_of(inst) : 0;
    if (flags)
        stream_add(b->s, flags);
    return code;
}

static uint32_t implied_operand(const BodyWriter *b, const LirValue *inst)
{
    return b->w->values.items[numbered(b->w, inst)->implied].number;
}

/* LLVM's phi names a block once for each edge from it, and LIR's only once. */
static uint32_t add_phi(BodyWriter *b, const LirValue *phi)
{
    stream_add(b->s, phi->type->id);
    for (uint32_t i = 0; i < phi->count; i++) {
        uint32_t count = map_get(&b->edges, pair_key(phi->targets[i]->id, phi->block->id));
        for (uint32_t edge = 0; edge < MAX(count, 1); edge++) {
            stream_add_signed(b->s, (int64_t)b->next - numbered(b->w, lir_operand(phi, i))->number);
            stream_add(b->s, b->blocks[phi->targets[i]->id]);
        }
    }
    return with_flags(b, phi, CODE_PHI);
}

static uint32_t add_alloca(BodyWriter *b, const LirValue *inst)
{
    enum { LOW_BITS = 5, HAS_TYPE = 1 << 6, HIGH_BITS_AT = 8 };
    const LirValue *count = inst->count ? lir_operand(inst, 0) : NULL;
    uint32_t alignment = encoded_alignment(inst->alignment);
    STREAM_ADD(b->s, inst->pointee->id, count ? count->type->id : b->w->lir->i32->id,
               count ? numbered(b->w, count)->number : implied_operand(b, inst),
               (alignment & low_bits(LOW_BITS)) | HAS_TYPE | alignment >> LOW_BITS << HIGH_BITS_AT);
    return CODE_ALLOCA;
}

static uint32_t encoded_ordering(uint32_t ordering)
{
    return ordering - (ordering >= LIR_ACQUIRE);
}

/* LLVM's reader gives a plain access with no alignment its type's. An atomic one needs at least its size. */
static uint32_t alignment_of(const LirValue *access)
{
    return encoded_alignment(access->alignment || !access->ordering ? access->alignment
                                                                    : lir_accessed_type(access)->size);
}

static uint32_t add_access(BodyWriter *b, const LirValue *inst, uint32_t plain_code, uint32_t atomic_code)
{
    stream_add(b->s, alignment_of(inst));
    stream_add(b->s, (inst->flags & LIR_VOLATILE) != 0);
    if (!inst->ordering)
        return plain_code;
    STREAM_ADD(b->s, encoded_ordering(inst->ordering), SYSTEM_SCOPE);
    return atomic_code;
}

static uint32_t add_update(BodyWriter *b, const LirValue *inst)
{
    bool is_volatile = inst->flags & LIR_VOLATILE, is_weak = inst->flags & LIR_WEAK;
    if (inst->op == LIR_ATOMIC_RMW) {
        add_operands(b, inst, "tt");
        STREAM_ADD(b->s, inst->rmw, is_volatile, encoded_ordering(inst->ordering), SYSTEM_SCOPE, alignment_of(inst));
        return CODE_ATOMIC_RMW;
    }
    add_operands(b, inst, "ttv");
    STREAM_ADD(b->s, is_volatile, encoded_ordering(inst->ordering), SYSTEM_SCOPE,
               encoded_ordering(inst->failure_ordering), is_weak, alignment_of(inst));
    return CODE_CMPXCHG;
}

static uint32_t add_call(BodyWriter *b, const LirValue *call)
{
    enum { CONVENTION_AT = 1, HAS_FAST_MATH = 1 << 17, TOKEN_TAG = 0 };
    const LirValue *token = spir_token_of(call);
    if (token) {
        stream_add(b->s, TOKEN_TAG);
        add_typed(b, token);
        stream_record(b->s, CODE_BUNDLE);
    }
    const LirFunction *callee = lir_callee(call);
    const Numbered *own = numbered(b->w, call);
    LirType signature =
        call->op == LIR_INTRINSIC ? b->w->intrinsics.items[own->intrinsic].signature : bitcode_type_of_call(b->w, call);
    uint32_t convention =
        call->op == LIR_CALL ? bitcode_convention(callee ? callee->convention : LIR_SPIR_FUNCTION) : 0;
    uint32_t fast_math = fast_math_of(call);
    stream_add(b->s, callee ? numbered(b->w, &callee->value)->attributes : own->attributes);
    stream_add(b->s, convention << CONVENTION_AT | CALL_HAS_TYPE | (fast_math ? HAS_FAST_MATH : 0));
    if (fast_math)
        stream_add(b->s, fast_math);
    stream_add(b->s, signature->id);
    if (call->op == LIR_INTRINSIC)
        stream_add(b->s, b->next - b->w->first_intrinsic - own->intrinsic);
    else
        add_typed(b, lir_current(call->callee));
    for (uint32_t i = 0; i < call->count; i++)
        (i < signature->count ? add_value : add_typed)(b, lir_operand(call, i));
    return CODE_CALL;
}

static uint32_t add_branch(BodyWriter *b, const LirValue *inst)
{
    for (uint32_t i = 0; i < lir_target_count(inst); i++)
        stream_add(b->s, b->blocks[inst->targets[i]->id]);
    if (inst->count)
        add_operands(b, inst, "v");
    return CODE_BR;
}

static uint32_t add_switch(BodyWriter *b, const LirValue *inst)
{
    stream_add(b->s, lir_operand(inst, 0)->type->id);
    add_operands(b, inst, "v");
    stream_add(b->s, b->blocks[inst->targets[0]->id]);
    for (uint32_t i = 1; i < inst->count; i++)
        STREAM_ADD(b->s, numbered(b->w, lir_operand(inst, i))->number, b->blocks[inst->targets[i]->id]);
    return CODE_SWITCH;
}

static uint32_t add_all_typed(BodyWriter *b, const LirValue *inst, uint32_t code)
{
    for (uint32_t i = 0; i < inst->count; i++)
        add_typed(b, lir_operand(inst, i));
    return code;
}

static uint32_t ending_in(BodyWriter *b, uint32_t code, uint64_t last)
{
    stream_add(b->s, last);
    return code;
}

static uint32_t add_instruction(BodyWriter *b, const LirValue *inst)
{
    if (lir_is_binary(inst->op)) {
        add_operands(b, inst, "tv");
        return with_flags(b, inst, ending_in(b, CODE_BINARY, bitcode_opcode(inst->op)));
    }
    if (lir_is_cast(inst->op)) {
        add_operands(b, inst, "t");
        stream_add(b->s, inst->type->id);
        return ending_in(b, CODE_CAST, bitcode_opcode(inst->op));
    }
    switch (inst->op) {
    case LIR_FNEG: return with_flags(b, inst, ending_in(b, add_all_typed(b, inst, CODE_UNARY), 0));
    case LIR_FREEZE: return add_all_typed(b, inst, CODE_FREEZE);
    case LIR_ICMP:
    case LIR_FCMP: add_operands(b, inst, "tv"); return with_flags(b, inst, ending_in(b, CODE_COMPARE, inst->predicate));
    case LIR_SELECT:
        add_typed(b, lir_operand(inst, 1));
        add_value(b, lir_operand(inst, 2));
        add_typed(b, lir_operand(inst, 0));
        return with_flags(b, inst, CODE_SELECT);
    case LIR_PHI: return add_phi(b, inst);
    case LIR_EXTRACT_ELEMENT: return add_all_typed(b, inst, CODE_EXTRACT_ELEMENT);
    case LIR_INSERT_ELEMENT: add_operands(b, inst, "tvt"); return CODE_INSERT_ELEMENT;
    case LIR_SHUFFLE:
        add_operands(b, inst, "tv");
        return ending_in(b, CODE_SHUFFLE, b->next - implied_operand(b, inst));
    case LIR_EXTRACT_VALUE: return ending_in(b, add_all_typed(b, inst, CODE_EXTRACT_VALUE), inst->index);
    case LIR_INSERT_VALUE: return ending_in(b, add_all_typed(b, inst, CODE_INSERT_VALUE), inst->index);
    case LIR_GEP:
        stream_add(b->s, (inst->flags & LIR_INBOUNDS) != 0);
        stream_add(b->s, inst->pointee->id);
        return add_all_typed(b, inst, CODE_GEP);
    case LIR_ALLOCA: return add_alloca(b, inst);
    case LIR_LOAD:
        add_operands(b, inst, "t");
        stream_add(b->s, inst->type->id);
        return add_access(b, inst, CODE_LOAD, CODE_ATOMIC_LOAD);
    case LIR_STORE: add_operands(b, inst, "tt"); return add_access(b, inst, CODE_STORE, CODE_ATOMIC_STORE);
    case LIR_ATOMIC_RMW:
    case LIR_CMPXCHG: return add_update(b, inst);
    case LIR_FENCE: STREAM_ADD(b->s, encoded_ordering(inst->ordering), SYSTEM_SCOPE); return CODE_FENCE;
    case LIR_CALL:
    case LIR_INTRINSIC: return add_call(b, inst);
    case LIR_BR:
    case LIR_COND_BR: return add_branch(b, inst);
    case LIR_SWITCH: return add_switch(b, inst);
    case LIR_RET: return add_all_typed(b, inst, CODE_RET);
    case LIR_UNREACHABLE: return CODE_UNREACHABLE;
    default:
        fail_unsupported(b->w->job, NOWHERE, "%s has no form in LLVM IR",
                         inst->op == LIR_SPIRV ? value_name((Kind)inst->spirv.set, inst->spirv.opcode)
                                               : lir_op_name(inst->op));
    }
}

void bitcode_write_instruction(BodyWriter *b, const LirValue *inst)
{
    stream_record(b->s, add_instruction(b, inst));
}
