/* The ids of values: constants, which are made when first used, and the casts that give a use the type it needs. */
#include "llvm/lift/lifter.h"
#include "llvm/lift/shader/shader.h"

Id lift_function_id(Lifter *f, const LirFunction *function)
{
    Id *id = lift_cell(f, &f->ids, function->value.id);
    if (!*id)
        *id = build_id(f->b);
    return *id;
}

/* A block's literal holds the address of its function, which no call in SPIR-V ever reads. */
static Id lift_function_pointer(Lifter *f, const LirFunction *function)
{
    if (!legalize_allows(f->l, SPV_INTEL_function_pointers) && strstr(function->value.name.data, "_block_invoke"))
        return build_null(f->b, lift_type(f, function->value.type));
    Id type = lift_pointer_type(f, function->value.type, lift_type(f, function->signature));
    return BUILD(f->b, OpConstantFunctionPointerINTEL, type, lift_function_id(f, function));
}

static Id lift_composite(Lifter *f, LirValue *constant)
{
    LirType type = constant->type;
    Id *parts = NEW_UNSET(f->arena, Id, type->count);
    bool is_plain = true;
    for (uint64_t i = 0; i < type->count; i++) {
        LirValue *part = lir_constant_element(f->lir, constant, i);
        parts[i] = lift_constant_as(f, part, lift_type(f, lir_member_type(type, i)));
        is_plain = is_plain && !opcode_is_spec_constant(built_opcode(f->b, parts[i]));
    }
    return build_op(f->b, is_plain ? OpConstantComposite : OpSpecConstantComposite, lift_type(f, type), parts,
                    type->count);
}

/* An initializer's addresses go by bytes, whatever types they were computed in. */
static Id lift_expression(Lifter *f, const LirValue *expression)
{
    Id type = lift_type(f, expression->type);
    uint64_t offset = 0;
    bool is_scalar = !lir_is_vector(expression->type);
    if (is_scalar && expression->op == LIR_GEP && legal_constant_offset(expression, &offset)) {
        Id base = lift_constant_as(f, lir_operand(expression, 0), type);
        Id index = build_number(f->b, build_int_type(f->b, f->lir->pointer_width, false), offset);
        return BUILD(f->b, OpSpecConstantOp, type, OpPtrAccessChain, base, index);
    }
    if (!is_scalar || (!lir_is_cast(expression->op) && !lir_is_binary(expression->op)))
        lift_refuse(f, "SPIR-V cannot compute %s in an initializer", lir_op_name(expression->op));
    uint32_t operands[3] = {lift_opcode(f, expression)};
    for (uint32_t i = 0; i < expression->count; i++)
        operands[1 + i] =
            lift_constant_as(f, lir_operand(expression, i), lift_type(f, lir_operand(expression, i)->type));
    if (expression->op == LIR_ADDRSPACECAST)
        operands[1] =
            lift_constant_as(f, lir_operand(expression, 0),
                             lift_pointer_type(f, lir_operand(expression, 0)->type, lift_type(f, f->lir->i8)));
    return build_op(f->b, OpSpecConstantOp, type, operands, 1 + expression->count);
}

static Id lift_new_value(Lifter *f, LirValue *value)
{
    switch (value->op) {
    case LIR_INT:
    case LIR_FLOAT: return build_number(f->b, lift_type(f, value->type), value->bits);
    case LIR_ZERO: return build_null(f->b, lift_type(f, value->type));
    case LIR_UNDEF:
    case LIR_POISON: return build_undef(f->b, lift_type(f, value->type));
    case LIR_AGGREGATE:
    case LIR_BYTES: return lift_composite(f, value);
    case LIR_GLOBAL: return lift_global(f, lir_as_global(value));
    default: return lift_expression(f, value);
    }
}

Id lift_value(Lifter *f, LirValue *value)
{
    if (value->op == LIR_FUNCTION)
        return lift_function_pointer(f, lir_as_function(value));
    Id id = *lift_cell(f, &f->ids, value->id);
    if (!id) {
        id = lift_new_value(f, value);
        f->ids.items[value->id] = id;
    }
    return id;
}

static void check_castable(Lifter *f, Id from, Id to)
{
    Inst source = built_def(f->b, from), target = built_def(f->b, to);
    if (inst_opcode(source) != OpTypePointer || inst_opcode(target) != OpTypePointer)
        lift_refuse(f, "a value of %s is used as one of another %s", inst_name(source), inst_name(target));
    if (source[TypePointer_StorageClass] != target[TypePointer_StorageClass])
        lift_refuse(f, "SPIR-V cannot use a pointer to %s storage as one to %s storage",
                    value_name(KindStorageClass, source[TypePointer_StorageClass]),
                    value_name(KindStorageClass, target[TypePointer_StorageClass]));
}

/* 0 unless the value is a null or an undef, which any type has. */
static Id lift_typeless(Lifter *f, const LirValue *value, Id type)
{
    if (value->op == LIR_ZERO)
        return build_null(f->b, type);
    return lir_is_undefined(value) ? build_undef(f->b, type) : 0;
}

Id lift_as(Lifter *f, LirValue *value, Id type)
{
    if (f->is_shader)
        return shader_value_as(f, value, type);
    Id id = lift_typeless(f, value, type);
    if (id)
        return id;
    id = lift_value(f, value);
    if (built_type(f->b, id) == type)
        return id;
    check_castable(f, built_type(f->b, id), type);
    return BUILD(f->b, OpBitcast, type, id);
}

/* How many levels down an aggregate starts with a member of that type, or 0. */
static uint32_t depth_of_first(const Lifter *f, Id aggregate, Id member)
{
    uint32_t depth = 0;
    for (Id type = aggregate; type != member; depth++) {
        Inst definition = built_def(f->b, type);
        if (inst_opcode(definition) != OpTypeStruct && inst_opcode(definition) != OpTypeArray)
            return 0;
        type = inst_at(definition, inst_first_operand(definition));
    }
    return depth;
}

/* LLVM leaves out the indices that lead to a first member. With them, a driver can take the variable apart. */
Id lift_pointer_to(Lifter *f, LirValue *pointer, Id pointee)
{
    enum { MOST_DEPTH = 8 };
    Id operands[1 + MOST_DEPTH] = {lir_is_constant(pointer) ? 0 : lift_value(f, pointer)};
    uint32_t depth = depth_of_first(f, lifted_pointee(f, operands[0]), pointee);
    for (uint32_t i = 1; i <= depth && depth <= MOST_DEPTH; i++)
        operands[i] = build_u32(f->b, 0);
    if (depth && depth <= MOST_DEPTH)
        return build_op(f->b, OpInBoundsAccessChain, lift_pointer_type(f, pointer->type, pointee), operands, 1 + depth);
    return lift_as(f, pointer, lift_pointer_type(f, pointer->type, pointee));
}

/* A variable is no constant, but a cast of it is. */
Id lift_constant_as(Lifter *f, LirValue *constant, Id type)
{
    Id id = lift_typeless(f, constant, type);
    if (id)
        return id;
    id = lift_value(f, constant);
    if (built_type(f->b, id) == type && constant->op != LIR_GLOBAL)
        return id;
    check_castable(f, built_type(f->b, id), type);
    Id *cast = map_at(f->arena, &f->constant_casts, pair_key(id, type));
    if (!*cast)
        *cast = BUILD(f->b, OpSpecConstantOp, type, OpBitcast, id);
    return *cast;
}

Id lift_spec_constant(Lifter *f, uint32_t spec_id, Id value)
{
    Inst constant = built_def(f->b, value);
    Id *id = map_at(f->arena, &f->spec_constants, pair_key(spec_id, value));
    if (*id)
        return *id;
    Opcode opcode = inst_opcode(constant) == OpConstantTrue ? OpSpecConstantTrue : OpSpecConstantFalse;
    if (inst_opcode(constant) == OpConstant)
        opcode = OpSpecConstant;
    *id = build_op(f->b, opcode, inst_type(constant), constant + Constant_Value, inst_size(constant) - Constant_Value);
    lift_decorate(f, *id, DecorationSpecId, &spec_id, 1);
    Id made = *id;
    /* With no value, the key finds a constant of that SpecId whatever its type. */
    return *map_at(f->arena, &f->spec_constants, pair_key(spec_id, 0)) = made;
}
