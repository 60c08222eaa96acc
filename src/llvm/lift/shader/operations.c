/* Picks out the instructions that a shader lifts otherwise than a kernel, and gives parameters, phis and selects that
 * are logical pointers their exact types. */
#include "llvm/lift/shader/shader.h"
#include "llvm/lir/flow.h"

Id shader_stated_pointer_type(Lifter *f, const LirMeta *description, LirType plain)
{
    Id type = description ? lift_description(f, description) : 0;
    Inst pointer = built_def(f->b, type);
    bool is_untyped = inst_opcode(pointer) == OpTypeUntypedPointerKHR;
    if ((inst_opcode(pointer) != OpTypePointer && !is_untyped) ||
        pointer[TypePointer_StorageClass] != lift_storage_class(f, plain))
        return 0;
    /* An argument must be the variable itself, whose type has no decorations. */
    return is_untyped || (shader_layout(f, type, NO_MEMBER, DecorationArrayStride) && plain->space)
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

/* A phi's or a select's pointer has the stated type if that still fits, else one that suits where it comes from. */
static void type_merged_pointer(Lifter *f, LirValue *inst)
{
    Id type = shader_stated_pointer_type(f, lir_attachment(inst, SPIR_TYPE), inst->type);
    uint32_t storage_class = lift_storage_class(f, inst->type);
    if (storage_class != StorageClassStorageBuffer && storage_class != StorageClassWorkgroup)
        lift_refuse(f, "a shader cannot choose among pointers to %s storage, and these are too many to branch on",
                    value_name(KindStorageClass, storage_class));
    for (uint32_t i = inst->op == LIR_SELECT; i < inst->count && built_opcode(f->b, type) != OpTypeUntypedPointerKHR;
         i++) {
        LirValue *source = lir_operand(inst, i);
        if (lir_is_constant(source) ||
            (source->block && !*lift_cell(f, &f->ids, source->id) && !map_get(&f->address_index, source->id)))
            continue;
        LogicalAddress address = shader_address_of(f, source);
        if (!type || !shader_holds(f, address, built_def(f->b, type)[TypePointer_Type]))
            type = shader_variable_pointer_type(f, address);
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
    if (other == lir_operand(inst, swaps) && !lir_is_vector(inst->type))
        return lift_value(f, lir_int(f->lir, inst->type, inst->predicate == LIR_EQ));
    LogicalAddress address = shader_address_of(f, lir_operand(inst, swaps));
    /* No access chain may start from a null pointer. */
    bool is_whole = lir_is_constant(other) && !address.path && !address.terms && !address.offset;
    Id first = is_whole ? address.root : shader_pointer(f, address, (Wanted){0});
    Id second = shader_pointer_as(f, other, built_type(f->b, first));
    return BUILD(f->b, inst->predicate == LIR_EQ ? OpPtrEqual : OpPtrNotEqual, lift_type(f, inst->type), first, second);
}

/* A physical pointer is lifted as its address. */
static Id cast_physical(Lifter *f, const LirValue *cast)
{
    if (shader_is_logical(cast->type) || shader_is_logical(lir_operand(cast, 0)->type))
        lift_refuse(f, "a shader's pointer has no address, unless it is physical");
    return lift_operand(f, cast, 0);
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
    case LIR_ALLOCA: *id = lir_attachment(inst, SPIR_UNTYPED) ? shader_lift_variable(f, inst, 0) : 0; return *id != 0;
    case LIR_TRUNC:
    case LIR_ZEXT: /* A narrow integer that is only stored is lifted as a word. */
        if (legalize_lacks_int(f->l, inst->type) || legalize_lacks_int(f->l, lir_operand(inst, 0)->type))
            *id = lift_operand(f, inst, 0);
        return *id != 0;
    case LIR_GEP:
    case LIR_BITCAST:
    case LIR_ADDRSPACECAST:
        if (shader_is_logical(inst->type))
            shader_record_address(f, inst);
        else if (spir_is_physical(inst->type) || spir_is_physical(lir_operand(inst, 0)->type))
            *id = cast_physical(f, inst);
        return *id || shader_is_logical(inst->type);
    case LIR_ICMP: *id = shader_is_logical(lir_operand(inst, 0)->type) ? compare_pointers(f, inst) : 0; return *id != 0;
    case LIR_PHI:
    case LIR_SELECT:
        if (shader_is_logical(inst->type))
            type_merged_pointer(f, inst);
        return false;
    default: return false;
    }
}
