/* Makes specialization constants again of what the IR computes from them. An image's offset, a scope and many more
 * operands must be constants, and LLVM IR has only instructions for those that can be specialized. */
#include "llvm/lift/shader/shader.h"

enum { MOST_INSTRUCTIONS = 32, MOST_OPERANDS = 8 };

static bool is_constant(const Lifter *f, Id value)
{
    return opcode_is_constant(built_opcode(f->b, value)) || built_opcode(f->b, value) == OpUndef;
}

/* A shader may specialize only what works on integers and Booleans. */
static bool may_be_specialized(Lifter *f, Inst inst)
{
    InstClass inst_class = (InstClass)inst_entry(inst)->inst_class;
    Opcode opcode = inst_opcode(inst);
    return opcode_may_be_specialized(opcode) && inst_size(inst) <= IAdd_Operand1 + MOST_OPERANDS &&
           (inst_class == ClassArithmetic || inst_class == ClassBit || inst_class == ClassRelationalAndLogical ||
            inst_class == ClassComposite) &&
           lir_scalar_of(shader_stored_type(f, inst_type(inst)))->kind == LIR_TYPE_INT;
}

/* Ids come before literals in all these instructions. */
static uint32_t id_count(Lifter *f, Id value)
{
    const BuildNode *node = built_node(f->b, value);
    const uint8_t *kinds = built_kinds(f->b, node);
    uint32_t end = IAdd_Operand1;
    while (end < inst_size(node->words) && kind_is_id((Kind)kinds[end]))
        end++;
    return end - IAdd_Operand1;
}

static bool is_computed_from_constants(Lifter *f, Id value, uint32_t *budget)
{
    Inst inst = built_def(f->b, value);
    if (is_constant(f, value))
        return true;
    if (*budget == 0 || !may_be_specialized(f, inst))
        return false;
    --*budget;
    for (uint32_t i = 0, count = id_count(f, value); i < count; i++)
        if (!is_computed_from_constants(f, inst[IAdd_Operand1 + i], budget))
            return false;
    return true;
}

static Id specialize(Lifter *f, Id value)
{
    if (is_constant(f, value))
        return value;
    Inst inst = built_def(f->b, value);
    uint32_t count = inst_size(inst) - IAdd_Operand1, ids = id_count(f, value);
    uint32_t operands[1 + MOST_OPERANDS] = {inst_opcode(inst)};
    for (uint32_t i = 0; i < count; i++)
        operands[1 + i] = i < ids ? specialize(f, inst[IAdd_Operand1 + i]) : inst[IAdd_Operand1 + i];
    return build_op(f->b, OpSpecConstantOp, inst_type(inst), operands, 1 + count);
}

Id shader_as_constant(Lifter *f, LirValue *value)
{
    if (!value->block || lir_scalar_of(value->type)->kind != LIR_TYPE_INT)
        return 0;
    uint32_t budget = MOST_INSTRUCTIONS;
    Id id = lift_value(f, value);
    return is_computed_from_constants(f, id, &budget) ? specialize(f, id) : 0;
}
