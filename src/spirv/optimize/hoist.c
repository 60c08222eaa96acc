/* Loop-invariant code motion: what every iteration computes from the same operands moves before the loop.
 * It then runs even if the loop does not, so only what is safe to speculate moves. */
#include "spirv/optimize/memory.h"
#include "spirv/optimize/passes.h"
#include "spirv/semantics/meaning.h"

enum { MOST_LOOPS_LEFT = 16 };

/* An index out of bounds is undefined behaviour even if nothing is accessed. */
static bool is_within_variable(const Optimizer *o, const OptNode *pointer)
{
    const OptNode *base = opt_base_of(o, pointer);
    Id type = opt_pointee(o, base->type);
    for (uint32_t at = 0, index; at < opt_index_count(pointer); at++) {
        if (!opt_index_in(o, opt_operand(o, pointer, AccessChain_Indexes + at), type, &index))
            return false;
        type = opt_part_type(o, type, index);
    }
    return base->opcode == OpVariable;
}

/* A descriptor need not be valid unless the shader really accesses it, so of all memory only inputs and push constants
 * are always there. */
static bool is_always_readable(const Optimizer *o, const OptNode *load)
{
    const OptNode *pointer = opt_pointer_of(o, load);
    uint32_t storage_class = opt_storage_class(o, pointer->type);
    return (storage_class == StorageClassInput || storage_class == StorageClassPushConstant) &&
           is_within_variable(o, pointer) && opt_is_plain_access(o, load);
}

bool opt_may_speculate(const Optimizer *o, const OptNode *node)
{
    uint64_t divisor;
    if (node->opcode == OpLoad)
        return is_always_readable(o, node);
    if (node->effects || opt_is_decorated(node) || node->decorations & (OPT_NO_SIGNED_WRAP | OPT_NO_UNSIGNED_WRAP))
        return false;
    if (opt_is_chain(node))
        return is_within_variable(o, node);
    if (!opt_part_count(o, node->type) && !opt_type_width(o, node->type) &&
        opt_type_opcode(o, node->type) != OpTypeBool)
        return false;
    switch (node->opcode) {
    case OpUDiv:
    case OpSDiv:
    case OpUMod:
    case OpSRem:
    case OpSMod:
        return opt_bits_of(o, opt_operand(o, node, UDiv_Operand2), &divisor) && divisor &&
               divisor != low_bits(opt_type_width(o, node->type));
    case OpConvertFToS:
    case OpConvertFToU:
    case OpVectorExtractDynamic:
    case OpVectorInsertDynamic: return false;
    case OpExtInst: return has_meaning(node->set, node->words[ExtInst_Instruction]);
    default: return inst_entry(node->words)->inst_class == ClassComposite || has_meaning(KindOp, node->opcode);
    }
}

/* The block before the innermost loop around `block`, if each iteration of that passes `block`; else NULL. */
static OptBlock *preheader_of(const OptBlock *block)
{
    const OptBlock *loop = block->loop;
    if (!loop || loop->dominator->loop != loop->outer_loop)
        return NULL;
    return opt_dominates(block, loop->predecessors[loop->predecessor_count - 1]) ? loop->dominator : NULL;
}

bool opt_hoist_invariants(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        if (!preheader_of(block))
            continue;
        OPT_EACH_NODE(node, block) {
            for (int step = 0; step < MOST_LOOPS_LEFT; step++) {
                const OptBlock *preheader = preheader_of(node->block);
                if (!preheader || !opt_operands_reach(o, node, preheader) || !opt_may_speculate(o, node))
                    break;
                opt_move(opt_terminator(preheader), node);
                changed = true;
            }
        }
    }
    return changed;
}
