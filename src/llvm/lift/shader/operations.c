/* The instructions of a shader that make or take pointers, and those whose SPIR-V types must have a sign or be
 * matrices. */
#include "llvm/lift/shader/shader.h"
#include "llvm/lir/flow.h"

Id shader_stated_pointer_type(Lifter *f, const LirMeta *description, LirType plain)
{
    Id type = description ? lift_description(f, description) : 0;
    Inst pointer = built_def(f->b, type);
    if (inst_opcode(pointer) != OpTypePointer || pointer[TypePointer_StorageClass] != lift_storage_class(f, plain))
        return 0;
    /* An argument must be the variable itself, whose type has no decorations. */
    return shader_layout(f, type, NO_MEMBER, DecorationArrayStride) && plain->space
               ? type
               : lift_pointer_type(f, plain, pointer[TypePointer_Type]);
}

/* With no description, a parameter points to what it is first used as. */
static Id pointee_by_use(Lifter *f, const LirUsers *users, const LirValue *parameter)
{
    LirValues uses = lir_users_of(users, parameter);
    LirType type = NULL;
    VEC_EACH(LirValue *, use, &uses) {
        if ((*use)->op == LIR_GEP && (*use)->count > 2)
            return lift_type(f, (*use)->pointee);
        if (!type && ((*use)->op == LIR_LOAD || (*use)->op == LIR_STORE) && lir_operand(*use, 0) == parameter)
            type = lir_accessed_type(*use);
    }
    if (!type)
        lift_refuse(f, "what its pointers point to is not known; !" SPIR_TYPE " may describe its type");
    return lift_type(f, type);
}

static void type_function(Lifter *f, LirFunction *function)
{
    LirTypeInfo signature = *function->signature;
    const LirMeta *stated = lir_attachment(&function->value, SPIR_TYPE);
    stated = lir_meta_count(stated) == SPIR_NODE_OPERANDS + 1 + signature.count ? stated : NULL;
    LirType *parameters = NEW_UNSET(f->arena, LirType, signature.count);
    LirUsers users = {0};
    f->at = &function->value;
    for (uint32_t i = 0; i < signature.count; i++) {
        LirValue *parameter = function->parameters[i];
        if (shader_is_logical(parameter->type)) {
            Id type = shader_stated_pointer_type(f, lir_meta_item(stated, SPIR_NODE_OPERANDS + 1 + i), parameter->type);
            users = type || users.lists.count ? users : lir_find_users(f->arena, function);
            type = type ? type : lift_pointer_type(f, parameter->type, pointee_by_use(f, &users, parameter));
            parameter->type = shader_exact_type(f, parameter->type, type);
        }
        parameters[i] = parameter->type;
    }
    if (shader_is_logical(signature.element)) {
        Id type = shader_stated_pointer_type(f, lir_meta_item(stated, SPIR_NODE_OPERANDS), signature.element);
        if (!type)
            lift_refuse(f, "what its result points to is not known; !" SPIR_TYPE " may describe its type");
        signature.element = shader_exact_type(f, signature.element, type);
    }
    signature.members = parameters;
    function->signature = lir_type(f->lir, signature);
}

void shader_type_functions(Lifter *f)
{
    VEC_EACH(LirFunction *, function, &f->lir->functions)
        type_function(f, *function);
}

Id shader_variable_type(Lifter *f, const LirValue *variable)
{
    const LirMeta *description = lir_attachment(variable, SPIR_TYPE);
    uint32_t storage_class = lift_storage_class(f, variable->type);
    if (!description && (storage_class == StorageClassStorageBuffer || storage_class == StorageClassUniform ||
                         storage_class == StorageClassPushConstant))
        lift_refuse(f, "a shader's buffer needs its block's type in !" SPIR_TYPE);
    Id type = description ? lift_description(f, description) : lift_type(f, variable->pointee);
    f->has_workgroup_blocks |=
        storage_class == StorageClassWorkgroup && shader_layout(f, type, NO_MEMBER, DecorationBlock);
    return type;
}

/* A phi's or a select's pointer has the stated type if that still fits, else that of the innermost part. */
static void type_merged_pointer(Lifter *f, LirValue *inst)
{
    Id type = shader_stated_pointer_type(f, lir_attachment(inst, SPIR_TYPE), inst->type);
    for (uint32_t i = inst->op == LIR_SELECT; i < inst->count; i++) {
        LirValue *source = lir_operand(inst, i);
        if (lir_is_constant(source) ||
            (source->block && !*lift_cell(f, &f->ids, source->id) && !map_get(&f->address_index, source->id)))
            continue;
        Address address = shader_address_of(f, source);
        if (!type || !shader_holds(f, address, built_def(f->b, type)[TypePointer_Type]))
            type = lift_pointer_type(f, inst->type, shader_innermost_type(f, address));
    }
    if (!type)
        lift_refuse(f, "what the pointer points to is not known; !" SPIR_TYPE " may describe its type");
    inst->type = shader_exact_type(f, inst->type, type);
}

static Id compare_pointers(Lifter *f, const LirValue *inst)
{
    bool swaps = lir_is_constant(lir_operand(inst, 0));
    if (inst->predicate != LIR_EQ && inst->predicate != LIR_NE)
        lift_refuse(f, "a shader's pointers have no order");
    LirValue *other = lir_operand(inst, !swaps);
    Address address = shader_address_of(f, lir_operand(inst, swaps));
    /* No access chain may start from a null pointer. */
    bool is_whole = lir_is_constant(other) && !address.path && !address.terms && !address.offset;
    Id first = is_whole ? address.root : shader_pointer(f, address, (Wanted){0});
    Id second = shader_pointer_as(f, other, built_type(f->b, first));
    return BUILD(f->b, inst->predicate == LIR_EQ ? OpPtrEqual : OpPtrNotEqual, lift_type(f, inst->type), first, second);
}

static Id physical_address(Lifter *f, const LirValue *gep)
{
    Builder *b = f->b;
    Id u64 = lift_type(f, f->lir->i64), sum = lift_operand(f, gep, 0);
    LirType type = NULL;
    for (uint32_t i = 1; i < gep->count; i++) {
        const LirValue *index = lir_operand(gep, i);
        LirType part = type ? lir_member_type(type, index->bits) : gep->pointee;
        Id bytes;
        if (index->op == LIR_INT) {
            uint64_t number = (uint64_t)sign_extend(index->bits, index->type->width);
            bytes = build_number(b, u64,
                                 type && type->kind == LIR_TYPE_STRUCT ? type->offsets[number] : number * part->size);
        } else {
            bytes = lift_operand(f, gep, i);
            bytes = built_type(b, bytes) == u64 ? bytes : BUILD(b, OpSConvert, u64, bytes);
            bytes = BUILD(b, OpIMul, u64, bytes, build_number(b, u64, part->size));
        }
        sum = BUILD(b, OpIAdd, u64, sum, bytes);
        type = part;
    }
    return sum;
}

static Id cast_physical(Lifter *f, const LirValue *cast)
{
    if (shader_is_logical(cast->type) || shader_is_logical(lir_operand(cast, 0)->type))
        lift_refuse(f, "a shader's pointer has no address, unless it is physical");
    Id value = lift_operand(f, cast, 0), type = lift_type(f, cast->type);
    return built_type(f->b, value) == type ? value : BUILD(f->b, OpUConvert, type, value);
}

bool shader_lift_operation(Lifter *f, LirValue *inst, Id *id)
{
    *id = 0;
    switch (inst->op) {
    case LIR_LOAD:
    case LIR_STORE: *id = shader_lift_access(f, inst); return true;
    case LIR_INTRINSIC: shader_lift_bytes_intrinsic(f, inst); return true;
    case LIR_SPIRV: *id = shader_lift_spirv(f, inst); return true;
    case LIR_PTRTOINT:
    case LIR_INTTOPTR: *id = cast_physical(f, inst); return true;
    case LIR_GEP:
    case LIR_BITCAST:
    case LIR_ADDRSPACECAST:
        if (shader_is_logical(inst->type))
            shader_note_address(f, inst);
        else if (shader_is_physical(inst->type))
            *id = inst->op == LIR_GEP ? physical_address(f, inst) : cast_physical(f, inst);
        return inst->type->kind == LIR_TYPE_POINTER;
    case LIR_ICMP: *id = shader_is_logical(lir_operand(inst, 0)->type) ? compare_pointers(f, inst) : 0; return *id != 0;
    case LIR_PHI:
    case LIR_SELECT:
        if (shader_is_logical(inst->type))
            type_merged_pointer(f, inst);
        return false;
    default: return false;
    }
}
