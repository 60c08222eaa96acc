/* Keeps the time that LLVM takes in step with the kernel's size. Three of its passes grow faster than that:
 *
 *   - Instruction selection and scheduling, with the length of a block. So long blocks are cut.
 *   - Loop strength reduction, with the uses of induction variables. So in a large or deep kernel it is not shown any.
 *   - The good register allocator, with blocks times values. So a vast kernel gets the quick code generator. */
#include "run/compiler/kernel.h"

enum { LONGEST_BLOCK = 1000, PIECE = 200, LARGEST_REDUCED = 1500, DEEPEST_REDUCED = 3 };
/* A call splits the life of each value that passes it. */
enum { CALL_WEIGHT = 30 };
enum { LARGEST_TUNED = 40000, MOST_TUNED_BLOCKS = 2500 };
/* A kernel that checks has many more blocks, and spends most of its time in the runtime. */
enum { LARGEST_TUNED_CHECK = 4000 };

static uint32_t length_of(const LirBlock *block)
{
    uint32_t length = 0;
    LIR_EACH_INST(inst, block)
        length += inst->op != LIR_PHI;
    return length;
}

/* LLVM would join the pieces again if a plain branch lay between, so this polls the flag that stops a dispatch. */
static void cut_before(LirValue *inst, LirBlock *stop)
{
    LirBuilder b = lir_at_end(inst->block);
    LirBlock *rest = lir_split_block(inst);
    cpu_branch_unless_stopped(&b, rest, stop);
}

/* From the end, so that no instruction moves twice. */
static void cut_block(Kernel *k, LirBlock *block, uint32_t length)
{
    LirBlock *stop = cpu_returning_block(k->function);
    for (LirValue *inst = block->last, *previous; length > PIECE / 2; inst = previous) {
        previous = inst->previous;
        if (--length % PIECE == 0)
            cut_before(inst, stop);
    }
}

/* LLVM does not look through a freeze for a recurrence. */
static void hide_induction(LirValue *phi)
{
    for (uint32_t i = 0; phi->type->kind == LIR_TYPE_INT && i < phi->count; i++) {
        LirValue *next = lir_operand(phi, i);
        LirBuilder b = lir_before(phi->targets[i]->last);
        if (next->op == LIR_ADD || next->op == LIR_SUB)
            phi->operands[i] = lir_emit(&b, LIR_FREEZE, phi->type, &next, 1);
    }
}

void cpu_bound_effort(Kernel *k)
{
    uint32_t size = 0, blocks = 0;
    LIR_EACH_BLOCK(block, k->function) {
        uint32_t length = length_of(block);
        if (length > LONGEST_BLOCK)
            cut_block(k, block, length);
        LIR_EACH_INST(inst, block)
            size += inst->op == LIR_CALL && lir_callee(inst) ? CALL_WEIGHT : inst->op != LIR_PHI;
        blocks++;
    }
    LIR_EACH_BLOCK(block, k->function)
        LIR_EACH_PHI(phi, block)
            if (size > LARGEST_REDUCED || k->loop_depth > DEEPEST_REDUCED)
                hide_induction(phi);
    k->deserves_effort =
        size <= (k->options.check ? LARGEST_TUNED_CHECK : LARGEST_TUNED) && blocks <= MOST_TUNED_BLOCKS;
}
