/* Keeps a shader within the widths of integers that it was written for.
 *
 * LLVM narrows arithmetic to 8 and 16 bits and widens it to 64 whatever the target has, and each of those widths is a
 * capability that many devices lack. Where the IR lists its capabilities, a width that is not among them counts as odd,
 * so that integers.c holds it in 32-bit limbs. A physical pointer's arithmetic is done on integers, and follows suit.
 */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

static uint32_t widths_in(LirType type, unsigned depth)
{
    enum { MOST_DEPTH = 2 };
    uint32_t widths = type->kind == LIR_TYPE_INT ? (type->width > 32 ? 64 : type->width & -type->width) : 0;
    if (type->element && type->kind != LIR_TYPE_POINTER && depth < MOST_DEPTH)
        widths |= widths_in(type->element, depth + 1);
    for (uint32_t i = 0; type->kind == LIR_TYPE_STRUCT && depth < MOST_DEPTH && i < type->count; i++)
        widths |= widths_in(type->members[i], depth + 1);
    return widths;
}

/* The widths that the instruction cannot do without. */
static uint32_t required_widths(const LirValue *inst)
{
    bool converts = inst->op >= LIR_FPTOUI && inst->op <= LIR_SITOFP;
    bool is_built_in = inst->op == LIR_SPIRV && !lir_is_spirv(inst, KindOp, OpCompositeConstruct);
    if (!converts && !is_built_in && !legal_is_atomic(inst))
        return 0;
    uint32_t widths = widths_in(inst->type, 0);
    for (uint32_t i = 0; i < inst->count; i++)
        widths |= widths_in(lir_operand(inst, i)->type, 0);
    return converts ? widths & 64 : widths;
}

static uint32_t unlisted_widths(const LirLegalizer *l)
{
    /* Only these let a pointer be cast to two words. */
    bool splits_pointers = l->least_minor_version >= 5 || legalize_allows(l, SPV_KHR_physical_storage_buffer);
    bool has_int64 = legalize_states(l, CapabilityInt64) ||
                     (legalize_states(l, CapabilityPhysicalStorageBufferAddresses) && !splits_pointers);
    return (legalize_states(l, CapabilityInt8) ? 0 : 8) | (legalize_states(l, CapabilityInt16) ? 0 : 16) |
           (has_int64 ? 0 : 64);
}

/* For IR that lists none, backend_translate may have chosen. */
void legalize_find_lacking_widths(LirLegalizer *l)
{
    if (legalize_states(l, CapabilityShader))
        l->lacking_widths = unlisted_widths(l);
    if (!l->lacking_widths)
        return;
    LEGAL_EACH_INST(inst, l->module)
        l->lacking_widths &= ~required_widths(inst);
}

static LirValue *address_of(LirBuilder *b, LirValue *pointer)
{
    return lir_cast(b, LIR_PTRTOINT, pointer, b->module->i64);
}

/* NULL for an instruction that can stay. */
static LirValue *on_addresses(LirLegalizer *l, LirBuilder *b, LirValue *inst)
{
    LirValue *first = lir_operand(inst, 0);
    switch (inst->op) {
    case LIR_GEP: {
        LirValue *offset = legal_byte_offset(l, b, inst);
        return lir_cast(b, LIR_INTTOPTR, lir_binary(b, LIR_ADD, address_of(b, first), offset), inst->type);
    }
    case LIR_PTRTOINT: return lir_resize(b, address_of(b, first), inst->type, false);
    case LIR_INTTOPTR: return lir_cast(b, LIR_INTTOPTR, lir_resize(b, first, l->module->i64, false), inst->type);
    case LIR_ICMP:
        first = address_of(b, first);
        return lir_compare(b, inst->predicate, first, address_of(b, lir_operand(inst, 1)));
    case LIR_SELECT: {
        LirValue *if_true = address_of(b, lir_operand(inst, 1));
        return lir_cast(b, LIR_INTTOPTR, lir_select(b, first, if_true, address_of(b, lir_operand(inst, 2))),
                        inst->type);
    }
    default: return NULL;
    }
}

void legalize_physical_pointers(LirLegalizer *l)
{
    VEC_EACH(LirType, type, &l->module->types)
        if (spir_is_physical(*type) && (*type)->width != 64)
            legalize_refuse(l, NULL, "a PhysicalStorageBuffer pointer has 64 bits, but the target gives it %u",
                            (*type)->width);
    LEGAL_EACH_INST(inst, l->module) {
        if (!inst->count || (!spir_is_physical(inst->type) && !spir_is_physical(lir_operand(inst, 0)->type)))
            continue;
        LirBuilder b = lir_before(inst);
        LirValue *result = on_addresses(l, &b, inst);
        if (result)
            lir_replace(inst, result);
    }
}
