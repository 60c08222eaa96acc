/* Composites that are made in one instruction, as SPIR-V can and LLVM cannot, and the offsets of their parts. */
#include "llvm/lift/legalize/legalize.h"

LirValue *legal_compose(LirBuilder *b, LirType type, LirValue *const *parts)
{
    for (uint32_t i = 0; i < type->count; i++)
        if (!lir_is_constant(parts[i]))
            return lir_spirv(b, KindOp, OpCompositeConstruct, type, parts, (uint32_t)type->count);
    return lir_aggregate(b->module, type, parts);
}

LirValue *legal_part(LirBuilder *b, LirValue *composite, uint32_t index)
{
    if (lir_is_spirv(composite, KindOp, OpCompositeConstruct) && composite->count == composite->type->count)
        return lir_operand(composite, index);
    return lir_extract(b, composite, index);
}

bool legal_constant_offset(const LirValue *gep, uint64_t *offset)
{
    LirType type = gep->pointee;
    for (uint32_t i = 1; i < gep->count; i++) {
        uint64_t index;
        LirValue *operand = lir_operand(gep, i);
        if (!lir_int_value(operand, &index))
            return false;
        if (i > 1 && type->kind == LIR_TYPE_STRUCT) {
            *offset += type->offsets[index];
            type = type->members[index];
            continue;
        }
        type = i > 1 ? type->element : type;
        *offset += (uint64_t)sign_extend(index, lir_scalar_of(operand->type)->width) * type->size;
    }
    return true;
}
