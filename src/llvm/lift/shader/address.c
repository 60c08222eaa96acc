/* What each logical pointer points to, as a root, a path and a sum of bytes.
 *
 * A getelementptr on the variable's own type extends the path, which stays right however specialization changes an
 * array's length. Any other is a sum of bytes from the root, for chains.c to turn into indices. */
#include "llvm/lift/shader/shader.h"

static const AddressTerm *add_term(Lifter *f, AddressTerm term)
{
    return arena_copy(f->arena, &term, sizeof term);
}

bool shader_is_explicit(const Lifter *f, uint32_t storage_class)
{
    switch (storage_class) {
    case StorageClassStorageBuffer:
    case StorageClassUniform:
    case StorageClassPushConstant:
    case StorageClassShaderRecordBufferKHR: return true;
    case StorageClassWorkgroup: return f->has_workgroup_blocks;
    default: return false;
    }
}

LogicalAddress shader_address_of(Lifter *f, LirValue *pointer)
{
    uint32_t known = map_get(&f->address_index, pointer->id);
    if (known)
        return *f->addresses.items[known - 1];
    if (!shader_is_logical(pointer->type) || lir_is_constant(pointer) || pointer->op == LIR_FUNCTION)
        lift_refuse(f, "a shader's pointer must come from a variable");
    Id root = lift_value(f, pointer);
    if (!lifted_pointee(f, root))
        lift_refuse(f, "a shader's pointer must come from a variable");
    return (LogicalAddress){root, lifted_pointee(f, root)};
}

static void add_scaled(Lifter *f, LogicalAddress *address, LirValue *index, uint64_t stride)
{
    uint64_t factor;
    if (index->op == LIR_INT) {
        address->offset =
            (int64_t)((uint64_t)address->offset + (uint64_t)sign_extend(index->bits, index->type->width) * stride);
        return;
    }
    bool is_typed = stride > 1;
    /* The optimizer's byte offsets hide their strides. */
    if (stride == 1 && (index->op == LIR_MUL || index->op == LIR_SHL) &&
        lir_int_value(lir_operand(index, 1), &factor) && factor < (index->op == LIR_MUL ? INT32_MAX : 31)) {
        stride = index->op == LIR_MUL ? factor : (uint64_t)1 << factor;
        index = lir_operand(index, 0);
    }
    if (stride)
        address->terms = add_term(f, (AddressTerm){address->terms, index, stride, .is_typed = is_typed});
}

static LirType step_in_bytes(Lifter *f, LogicalAddress *address, LirType within, LirValue *index)
{
    if (within->kind == LIR_TYPE_STRUCT)
        add_scaled(f, address, lir_int(f->lir, f->lir->i64, within->offsets[index->bits]), 1);
    else
        add_scaled(f, address, index, within->element->size);
    return lir_member_type(within, index->bits);
}

void shader_add_gep_bytes(Lifter *f, LogicalAddress *address, const LirValue *gep)
{
    add_scaled(f, address, lir_operand(gep, 1), gep->pointee->size);
    LirType type = gep->pointee;
    for (uint32_t i = 2; i < gep->count; i++)
        type = step_in_bytes(f, address, type, lir_operand(gep, i));
}

/* Bytes may lead out of the part that the path ends in. */
static void give_up_path(Lifter *f, LogicalAddress *address)
{
    for (; address->path && !address->path->is_fixed; address->path = address->path->previous) {
        address->type = address->path->within;
        if (!shader_part_type(f, address->type, 0))
            lift_refuse(f, "the components of a cooperative matrix have no addresses in bytes");
        step_in_bytes(f, address, shader_stored_type(f, address->type), address->path->index);
    }
}

LogicalAddress shader_add_bytes(Lifter *f, LogicalAddress address, uint64_t bytes)
{
    if (bytes)
        give_up_path(f, &address);
    address.offset = (int64_t)((uint64_t)address.offset + bytes);
    return address;
}

static void extend_path(Lifter *f, LogicalAddress *address, AddressTerm step)
{
    const LirValue *index = step.index;
    Inst within = built_def(f->b, address->type);
    Id part =
        shader_part_type(f, address->type, index->op == LIR_INT ? (uint32_t)MIN(index->bits, UINT32_MAX) : UINT32_MAX);
    if (inst_opcode(within) == OpTypeCooperativeMatrixKHR || inst_opcode(within) == OpTypeCooperativeMatrixNV ||
        inst_opcode(within) == OpTypeVectorIdEXT)
        part = within[TypeCooperativeMatrixKHR_ComponentType];
    if (!part || index->type->kind != LIR_TYPE_INT)
        lift_refuse(f, "the indices do not fit what the pointer points to");
    step.previous = address->path;
    step.within = address->type;
    address->path = add_term(f, step);
    address->type = part;
}

/* LLVM drops a getelementptr whose indices are all zero, so the type may lie further in. */
static bool enter_type(Lifter *f, LogicalAddress *address, LirType type)
{
    Id part = address->type;
    while (part && !shader_fits(f, part, type))
        part = shader_part_type(f, part, 0);
    while (part && address->type != part)
        extend_path(f, address, (AddressTerm){.index = lir_i32(f->lir, 0)});
    return part != 0;
}

static void follow_gep(Lifter *f, LogicalAddress *address, const LirValue *gep)
{
    if (gep->count < 2)
        return;
    LirValue *first = lir_operand(gep, 1);
    bool stays = first->op == LIR_INT && first->bits == 0 && !address->terms && !address->offset;
    if (stays && !shader_is_explicit(f, shader_storage_class(f, address->root)) &&
        enter_type(f, address, gep->pointee)) {
        for (uint32_t i = 2; i < gep->count; i++)
            extend_path(f, address, (AddressTerm){.index = lir_operand(gep, i)});
        return;
    }
    give_up_path(f, address);
    shader_add_gep_bytes(f, address, gep);
}

static void follow_chain(Lifter *f, LogicalAddress *address, const LirValue *chain)
{
    Id stated = shader_stated_operand_type(f, chain, 0);
    Id base = stated ? built_def(f->b, stated)[TypePointer_Type] : address->type;
    if (address->terms || address->offset || base != address->type) {
        Id exact = shader_try_pointer(f, *address, (Wanted){base});
        *address = (LogicalAddress){exact ? exact
                                          : shader_pointer(f, *address, (Wanted){.form = shader_stored_type(f, base)})};
    }
    address->type = address->path ? address->type : lifted_pointee(f, address->root);
    for (uint32_t i = 1; i < chain->count; i++)
        extend_path(f, address, (AddressTerm){.index = lir_operand(chain, i), .is_fixed = true});
}

void shader_record_address(Lifter *f, const LirValue *inst)
{
    if (inst->count == 0)
        lift_refuse(f, "an access chain needs a base");
    LogicalAddress address = shader_address_of(f, lir_operand(inst, 0));
    if (inst->op == LIR_GEP)
        follow_gep(f, &address, inst);
    else if (inst->op == LIR_SPIRV)
        follow_chain(f, &address, inst);
    if (lir_attachment(inst, SPIR_DECORATIONS) || lir_attachment(inst, SPIR_RESULT_DECORATIONS))
        address.decorated = inst;
    vec_push(f->arena, &f->addresses, arena_copy(f->arena, &address, sizeof address));
    *map_at(f->arena, &f->address_index, inst->id) = f->addresses.count;
}
