/* Checks that LIR's types, constants and instructions are well typed. */
#include "llvm/lir/check.h"

static LirTypeKind scalar_kind(LirType type)
{
    return lir_scalar_of(type)->kind;
}

static bool is_data(LirType type)
{
    return type->kind != LIR_TYPE_VOID && type->kind != LIR_TYPE_FUNCTION;
}

static bool is_scalar(LirType type)
{
    return type->kind >= LIR_TYPE_INT && type->kind <= LIR_TYPE_POINTER;
}

static bool same_shape(LirType a, LirType b)
{
    return lir_is_vector(a) == lir_is_vector(b) && lir_lanes_of(a) == lir_lanes_of(b);
}

static bool type_is_sound(LirType type)
{
    if (type->kind == LIR_TYPE_INT)
        return type->width > 0;
    if (type->kind == LIR_TYPE_VECTOR)
        return type->count && is_scalar(type->element);
    if (type->kind == LIR_TYPE_ARRAY)
        return is_data(type->element);
    if (type->kind == LIR_TYPE_FUNCTION && type->element->kind == LIR_TYPE_FUNCTION)
        return false;
    for (uint64_t i = 0; (type->kind == LIR_TYPE_STRUCT || type->kind == LIR_TYPE_FUNCTION) && i < type->count; i++)
        if (!is_data(type->members[i]))
            return false;
    return true;
}

static bool constant_is_sound(const LirValue *constant)
{
    LirType type = constant->type;
    if (constant->op == LIR_INT)
        return type->kind == LIR_TYPE_INT;
    for (uint32_t i = 0; constant->op == LIR_AGGREGATE && i < constant->count; i++)
        if (lir_operand(constant, i)->type != lir_member_type(type, i))
            return false;
    return is_data(type);
}

static bool cast_is_sound(LirOp op, LirType from, LirType to)
{
    enum { INT = LIR_TYPE_INT, FLOAT = LIR_TYPE_FLOAT, POINTER = LIR_TYPE_POINTER };
    /* `growth` is the sign of the change in width, where it matters. */
    static const struct {
        int8_t from, to, growth;
    } casts[] = {
        [LIR_TRUNC] = {INT, INT, -1},       [LIR_ZEXT] = {INT, INT, 1},      [LIR_SEXT] = {INT, INT, 1},
        [LIR_FPTRUNC] = {FLOAT, FLOAT, -1}, [LIR_FPEXT] = {FLOAT, FLOAT, 1}, [LIR_FPTOUI] = {FLOAT, INT},
        [LIR_FPTOSI] = {FLOAT, INT},        [LIR_UITOFP] = {INT, FLOAT},     [LIR_SITOFP] = {INT, FLOAT},
        [LIR_PTRTOINT] = {POINTER, INT},    [LIR_INTTOPTR] = {INT, POINTER}, [LIR_ADDRSPACECAST] = {POINTER, POINTER},
    };
    LirType source = lir_scalar_of(from), target = lir_scalar_of(to);
    /* The lifter gives a pointer a pointee, or takes it for a handle, by such a cast. */
    if (op == LIR_BITCAST && (from->kind == LIR_TYPE_POINTER || to->kind == LIR_TYPE_POINTER))
        return from->kind == to->kind ? from->space == to->space
                                      : from->kind == LIR_TYPE_TARGET || to->kind == LIR_TYPE_TARGET;
    if (op == LIR_BITCAST)
        return is_scalar(source) && is_scalar(target) && source->kind != LIR_TYPE_POINTER &&
               target->kind != LIR_TYPE_POINTER &&
               (uint64_t)source->width * lir_lanes_of(from) == (uint64_t)target->width * lir_lanes_of(to);
    int growth = (target->width > source->width) - (target->width < source->width);
    return same_shape(from, to) && (int)source->kind == casts[op].from && (int)target->kind == casts[op].to &&
           (!casts[op].growth || casts[op].growth == growth);
}

static bool address_is_sound(const LirValue *gep)
{
    LirType type = gep->pointee;
    for (uint32_t i = 1; i < gep->count; i++) {
        const LirValue *index = lir_operand(gep, i);
        if (scalar_kind(index->type) != LIR_TYPE_INT ||
            (lir_is_vector(index->type) && !same_shape(index->type, gep->type)))
            return false;
        if (i == 1)
            continue;
        if (type->kind == LIR_TYPE_STRUCT ? index->op != LIR_INT || index->bits >= type->count : !type->element)
            return false;
        type = lir_member_type(type, index->bits);
    }
    return is_data(gep->pointee) && scalar_kind(gep->type) == LIR_TYPE_POINTER;
}

static bool call_is_sound(const LirValue *call)
{
    const LirFunction *callee = lir_callee(call);
    if (!callee)
        return true;
    LirType signature = callee->signature;
    if (signature->variadic ? call->count < signature->count : call->count != signature->count)
        return false;
    for (uint32_t i = 0; i < signature->count; i++)
        if (lir_operand(call, i)->type != signature->members[i])
            return false;
    return call->type == signature->element;
}

static bool operands_are(const LirValue *inst, uint32_t first, LirType type)
{
    for (uint32_t i = first; i < inst->count; i++)
        if (lir_operand(inst, i)->type != type)
            return false;
    return true;
}

static LirType type_at(const LirValue *inst, uint32_t index)
{
    return lir_operand(inst, MIN(index, inst->count - 1))->type;
}

static bool operation_is_sound(const LirValue *inst)
{
    LirType type = inst->type, first = type_at(inst, 0), second = type_at(inst, 1);
    if (lir_is_binary(inst->op) || inst->op == LIR_FNEG)
        return operands_are(inst, 0, type) &&
               scalar_kind(type) == (inst->op >= LIR_FADD ? LIR_TYPE_FLOAT : LIR_TYPE_INT);
    if (lir_is_cast(inst->op))
        return cast_is_sound(inst->op, first, type);
    switch (inst->op) {
    case LIR_ICMP: return first == second && is_scalar(lir_scalar_of(first)) && scalar_kind(first) != LIR_TYPE_FLOAT;
    case LIR_FCMP: return first == second && scalar_kind(first) == LIR_TYPE_FLOAT;
    case LIR_SELECT:
        return lir_is_boolean(first) && (!lir_is_vector(first) || same_shape(first, type)) &&
               operands_are(inst, 1, type);
    case LIR_FREEZE:
    case LIR_PHI: return operands_are(inst, 0, type);
    case LIR_EXTRACT_ELEMENT: return lir_is_vector(first) && first->element == type && second->kind == LIR_TYPE_INT;
    case LIR_INSERT_ELEMENT:
        return lir_is_vector(type) && first == type && second == type->element &&
               type_at(inst, 2)->kind == LIR_TYPE_INT;
    case LIR_SHUFFLE: return lir_is_vector(first) && first == second;
    case LIR_EXTRACT_VALUE: return lir_is_aggregate(first) && lir_member_type(first, inst->index) == type;
    case LIR_INSERT_VALUE: return lir_is_aggregate(first) && lir_member_type(first, inst->index) == second;
    case LIR_GEP: return address_is_sound(inst);
    case LIR_LOAD: return first->kind == LIR_TYPE_POINTER && is_data(type);
    case LIR_STORE:
    case LIR_ATOMIC_RMW:
    case LIR_CMPXCHG: return first->kind == LIR_TYPE_POINTER;
    case LIR_COND_BR: return lir_is_boolean(first) && !lir_is_vector(first);
    case LIR_SWITCH: return first->kind == LIR_TYPE_INT && operands_are(inst, 1, first);
    default: return true;
    }
}

static bool is_alignment(uint32_t alignment)
{
    return !has_several_bits(alignment);
}

static bool inst_is_sound(const LirValue *inst)
{
    for (uint32_t i = 0; i < inst->count; i++)
        if (!is_data(lir_operand(inst, i)->type))
            return false;
    if (!is_alignment(inst->alignment) || inst->type->kind == LIR_TYPE_FUNCTION)
        return false;
    if (inst->op == LIR_CALL)
        return call_is_sound(inst);
    if (inst->op == LIR_ALLOCA)
        return is_data(inst->pointee);
    if (inst->op == LIR_RET)
        return inst->block->function->signature->element == (inst->count ? type_at(inst, 0) : inst->type);
    return inst->count ? operation_is_sound(inst) : inst->op != LIR_PHI;
}

static LirFault fault_in(Arena *arena, const LirValue *value)
{
    Text text = text_in(arena);
    put(&text, "the types do not fit in `");
    lir_put_inst(&text, value);
    put_char(&text, '`');
    return (LirFault){text_str(&text).data, value->word};
}

/* The first constant expression in an initializer that is at fault. */
static const LirValue *unsound_expression(Arena *arena, Map *seen, LirValue *initializer)
{
    LirValues pending = {0};
    vec_push(arena, &pending, initializer);
    while (pending.count) {
        const LirValue *value = vec_pop(&pending);
        if ((*map_at(arena, seen, value->id))++)
            continue;
        if (value->op > LIR_PARAMETER && !inst_is_sound(value))
            return value;
        for (uint32_t i = 0; i < value->count; i++)
            vec_push(arena, &pending, lir_operand(value, i));
    }
    return NULL;
}

static LirFault check_globals(Arena *arena, const LirModule *module)
{
    Map seen = {0};
    VEC_EACH(LirGlobal *, at, &module->globals) {
        const LirGlobal *global = *at;
        LirValue *initializer = global->initializer ? lir_current(global->initializer) : NULL;
        if (!is_data(global->value.pointee) || !is_alignment(global->value.alignment) ||
            (initializer && initializer->type != global->value.pointee))
            return (LirFault){"a variable's type, alignment or initializer is ill-formed", global->value.word};
        const LirValue *expression = initializer ? unsound_expression(arena, &seen, initializer) : NULL;
        if (expression)
            return fault_in(arena, expression);
    }
    return (LirFault){0};
}

LirFault lir_check(Arena *arena, const LirModule *module)
{
    VEC_EACH(LirType, type, &module->types) {
        if (type_is_sound(*type))
            continue;
        Text text = text_in(arena);
        lir_put_type(&text, *type);
        put(&text, " is no type");
        return (LirFault){text_str(&text).data};
    }
    VEC_EACH(LirValue *, constant, &module->constants)
        if (!constant_is_sound(*constant))
            return fault_in(arena, *constant);
    VEC_EACH(LirFunction *, function, &module->functions)
        LIR_EACH_BLOCK(block, *function)
            LIR_EACH_INST(inst, block)
                if (!inst_is_sound(inst))
                    return fault_in(arena, inst);
    return check_globals(arena, module);
}
