/* Between a value's plain type and the exact type of the memory that holds it. They differ in signs, in matrices, in
 * Booleans, in physical pointers and in decorations. */
#include "llvm/lift/shader/shader.h"

void shader_check_size(Lifter *f)
{
    legalize_check_size(f->l, f->at, f->b->bound);
}

static Id scalar_type(const Lifter *f, Id type)
{
    return built_opcode(f->b, type) == OpTypeVector ? shader_part_type(f, type, 0) : type;
}

static Id ones(Lifter *f, Id type)
{
    Id parts[4], one = build_number(f->b, scalar_type(f, type), 1);
    uint32_t count = MIN(lir_lanes_of(shader_stored_type(f, type)), COUNT_OF(parts));
    for (uint32_t i = 0; i < count; i++)
        parts[i] = one;
    return count == 1 ? one : build_op(f->b, OpConstantComposite, type, parts, count);
}

static Id convert_parts(Lifter *f, Id value, Id from, Id to)
{
    for (uint32_t i = 0; i < 2; i++) {
        Inst type = built_def(f->b, i ? from : to);
        if (inst_opcode(type) == OpTypeArray && built_opcode(f->b, type[TypeArray_Length]) != OpConstant)
            lift_refuse(f, "an array whose length is a specialization constant cannot be loaded or stored whole");
    }
    Words parts = {0};
    for (uint32_t i = 0; i < shader_stored_type(f, to)->count; i++) {
        shader_check_size(f);
        Id part = BUILD(f->b, OpCompositeExtract, shader_part_type(f, from, i), value, i);
        part = shader_convert(f, part, shader_part_type(f, to, i));
        vec_push(f->arena, &parts, part);
    }
    return build_op(f->b, OpCompositeConstruct, to, parts.items, parts.count);
}

/* Only cooperative matrices that differ in their components' sign. */
static bool handles_convert(Inst from, Inst to)
{
    return from[0] == to[0] && inst_opcode(from) == OpTypeCooperativeMatrixKHR &&
           !memcmp(from + TypeCooperativeMatrixKHR_Scope, to + TypeCooperativeMatrixKHR_Scope,
                   (inst_size(from) - TypeCooperativeMatrixKHR_Scope) * sizeof *from);
}

Id shader_convert(Lifter *f, Id value, Id to)
{
    Id from = built_type(f->b, value);
    if (from == to)
        return value;
    LirType stored = shader_stored_type(f, to);
    if (!shader_fits(f, from, stored) || shader_is_logical(stored) ||
        (stored->kind == LIR_TYPE_TARGET && !handles_convert(built_def(f->b, from), built_def(f->b, to))))
        lift_refuse(f, "a value of %s cannot become one of another %s", inst_name(built_def(f->b, from)),
                    inst_name(built_def(f->b, to)));
    if (lir_is_aggregate(stored))
        return convert_parts(f, value, from, to);
    Opcode source = built_opcode(f->b, scalar_type(f, from)), target = built_opcode(f->b, scalar_type(f, to));
    if (source == OpTypeBool) {
        Id one = ones(f, to);
        return BUILD(f->b, OpSelect, to, value, one, build_null(f->b, to));
    }
    if (target == OpTypeBool)
        return BUILD(f->b, OpINotEqual, to, value, build_null(f->b, from));
    bool is_scalar = !lir_is_vector(stored) && built_opcode(f->b, from) != OpTypeVector;
    bool from_pointer = source == OpTypePointer || source == OpTypeUntypedPointerKHR;
    bool to_pointer = target == OpTypePointer || target == OpTypeUntypedPointerKHR;
    if (is_scalar && from_pointer && target == OpTypeInt)
        return BUILD(f->b, OpConvertPtrToU, to, value);
    return BUILD(f->b, is_scalar && source == OpTypeInt && to_pointer ? OpConvertUToPtr : OpBitcast, to, value);
}

static Id constant_as(Lifter *f, LirValue *constant, Id type)
{
    Opcode opcode = built_opcode(f->b, type);
    if (lir_is_undefined(constant))
        return build_undef(f->b, type);
    if (constant->op == LIR_ZERO || (opcode == OpTypePointer && constant->op == LIR_INT && !constant->bits))
        return opcode == OpTypePointer && spir_is_physical(shader_stored_type(f, type))
                   ? shader_convert(f, build_null(f->b, lift_type(f, shader_stored_type(f, type))), type)
                   : build_null(f->b, type);
    if (lir_is_vector(constant->type) ? constant->type->count != shader_stored_type(f, type)->count
                                      : opcode == OpTypeVector)
        return 0;
    if (constant->op <= LIR_FLOAT && opcode != OpTypePointer)
        return build_number(f->b, type, opcode == OpTypeBool ? constant->bits != 0 : constant->bits);
    if (constant->op != LIR_AGGREGATE && constant->op != LIR_BYTES)
        return 0;
    uint32_t known = map_get(&f->exact_constants, pair_key(constant->id, type));
    if (known)
        return known;
    Id *parts = NEW_UNSET(f->arena, Id, constant->type->count);
    for (uint32_t i = 0; i < constant->type->count; i++) {
        parts[i] = constant_as(f, lir_constant_element(f->lir, constant, i), shader_part_type(f, type, i));
        if (!parts[i] || (!opcode_is_constant(built_opcode(f->b, parts[i])) && built_opcode(f->b, parts[i]) != OpUndef))
            return 0;
    }
    Id id = build_op(f->b, OpConstantComposite, type, parts, constant->type->count);
    return *map_at(f->arena, &f->exact_constants, pair_key(constant->id, type)) = id;
}

Id shader_value_as(Lifter *f, LirValue *value, Id type)
{
    if (shader_is_logical(value->type))
        return shader_pointer_as(f, value, type);
    bool is_constant = value->op == LIR_ZERO || (lir_is_constant(value) && shader_fits(f, type, value->type));
    Id constant = is_constant ? constant_as(f, value, type) : 0;
    return constant ? constant : shader_convert(f, lift_value(f, value), type);
}
