/* Variables, addresses and accesses under physical addressing, where a cast gives a pointer any pointee. */
#include "llvm/lift/lifter.h"

static Id lift_alloca(Lifter *f, const LirValue *inst)
{
    const LirMeta *description = lir_attachment(inst, SPIR_TYPE);
    Id element = description ? lift_description(f, description) : lift_type(f, inst->pointee), type = element;
    LirValue *count = inst->count ? lir_operand(inst, 0) : lir_i32(f->lir, 1);
    if (inst->type->space)
        lift_refuse(f, "a function's variables must be in address space 0");
    bool is_single = count->op == LIR_INT && count->bits <= 1;
    Id length = is_single ? 0 : lift_value(f, count), id;
    /* A variable is made once for each call, so in a loop it serves only if its address cannot outlast an iteration. */
    bool must_be_fresh = f->keeps_pointers && f->blocks[inst->block->id].may_repeat;
    if ((length && !opcode_is_constant(built_opcode(f->b, length))) || must_be_fresh) {
        id = BUILD(f->b, OpVariableLengthArrayINTEL, lift_pointer_type(f, inst->type, element), lift_value(f, count));
    } else {
        type = is_single ? element : BUILD(f->b, OpTypeArray, 0, element, length);
        id = BUILD(f->b, OpVariable, lift_pointer_type(f, inst->type, type), StorageClassFunction);
    }
    if (inst->alignment && !f->is_shader)
        lift_decorate(f, id, DecorationAlignment, &inst->alignment, 1);
    return id;
}

static Id lift_address(Lifter *f, const LirValue *gep)
{
    LirValue *base = lir_operand(gep, 0);
    const LirValue *step = gep->count > 1 ? lir_operand(gep, 1) : NULL;
    bool stays = !step || (step->op == LIR_INT && step->bits == 0);
    if (stays && gep->count <= 2) {
        Id same = lift_value(f, base);
        return lir_attachment(gep, SPIR_DECORATIONS) ? BUILD(f->b, OpCopyObject, built_type(f->b, same), same) : same;
    }
    Id *operands = NEW_UNSET(f->arena, Id, gep->count);
    uint32_t count = 0;
    LirType type = gep->pointee;
    operands[count++] = lift_pointer_to(f, base, lift_type(f, type));
    for (uint32_t i = stays ? 2 : 1; i < gep->count; i++) {
        operands[count++] = lift_operand(f, gep, i);
        type = i > 1 ? lir_member_type(type, lir_operand(gep, i)->bits) : type;
    }
    /* With no step, LLVM's inbounds allows an index to leave its array for another part of the object. */
    Opcode stepping = gep->flags & LIR_INBOUNDS ? OpInBoundsPtrAccessChain : OpPtrAccessChain;
    Opcode opcode = stays ? OpAccessChain : stepping;
    return build_op(f->b, opcode, lift_pointer_type(f, base->type, lift_type(f, type)), operands, count);
}

/* Where the memory holds pointers, it is the value that is cast, so the variable is still accessed as what it is. */
static Id accessed_type(Lifter *f, LirValue *pointer, LirType type)
{
    Id held =
        type->kind == LIR_TYPE_POINTER && !lir_is_constant(pointer) ? lifted_pointee(f, lift_value(f, pointer)) : 0;
    Inst definition = built_def(f->b, held);
    bool serves =
        inst_opcode(definition) == OpTypePointer && definition[TypePointer_StorageClass] == lift_storage_class(f, type);
    return serves ? held : lift_type(f, type);
}

/* A cache control counts only on the very pointer that an access takes, which may be a cast of the decorated one. */
static Id accessed_pointer(Lifter *f, LirValue *pointer, Id type)
{
    Id id = lift_pointer_to(f, pointer, type);
    if (pointer->op == LIR_GEP && pointer->attachments)
        lift_decorations(f, id, lir_attachment(pointer, SPIR_DECORATIONS));
    return id;
}

static Id lift_access(Lifter *f, const LirValue *inst)
{
    bool is_load = inst->op == LIR_LOAD;
    LirValue *pointer = lir_operand(inst, 0);
    Id type = accessed_type(f, pointer, lir_accessed_type(inst));
    uint32_t operands[4] = {accessed_pointer(f, pointer, type)}, count = 1;
    if (!is_load)
        operands[count++] = lift_as(f, lir_operand(inst, 1), type);
    bool is_aligned = inst->alignment && !f->is_shader;
    uint32_t mask = (inst->flags & LIR_VOLATILE ? MemoryAccessVolatile : 0) | (is_aligned ? MemoryAccessAligned : 0) |
                    (inst->flags & LIR_NONTEMPORAL ? MemoryAccessNontemporal : 0);
    if (mask)
        operands[count++] = mask;
    if (is_aligned)
        operands[count++] = inst->alignment;
    return build_op(f->b, is_load ? OpLoad : OpStore, is_load ? type : 0, operands, count);
}

static Id lift_space_cast(Lifter *f, const LirValue *cast)
{
    LirValue *pointer = lir_operand(cast, 0);
    if (pointer->type->kind == LIR_TYPE_TARGET)
        return lift_value(f, pointer);
    if (pointer->op == LIR_ZERO)
        return build_null(f->b, lift_type(f, cast->type));
    Opcode opcode = lift_opcode(f, cast);
    Id id = lift_value(f, pointer);
    return opcode == OpBitcast ? id : BUILD(f->b, opcode, lift_pointer_type(f, cast->type, lifted_pointee(f, id)), id);
}

/* SPIR 1.2 mangles an image without its access, so the kernel's own account of it prevails. */
static Id lift_pointer_cast(Lifter *f, const LirValue *cast)
{
    LirValue *value = lir_operand(cast, 0);
    bool is_same_kind = value->type->kind == LIR_TYPE_TARGET && str_equal(value->type->name, cast->type->name);
    return is_same_kind ? lift_value(f, value) : lift_as(f, value, lift_type(f, cast->type));
}

Id lift_memory(Lifter *f, const LirValue *inst)
{
    switch (inst->op) {
    case LIR_ALLOCA: return lift_alloca(f, inst);
    case LIR_GEP: return lift_address(f, inst);
    case LIR_ADDRSPACECAST: return lift_space_cast(f, inst);
    case LIR_BITCAST: return lift_pointer_cast(f, inst);
    default: return lift_access(f, inst);
    }
}
