/* Writes and verifies LIR after a pass. The text comes first, so that it shows what the error is about. */
#include "llvm/lir/trace.h"

#include "llvm/lir/check.h"
#include "llvm/lir/flow.h"
#include "llvm/lir/table.h"

typedef struct SsaVerifier {
    const LirFunction *function;
    LirFlow flow;
    LIR_TABLE(bool) is_defined; /* By the instructions that have been visited. */
} SsaVerifier;

static void put_function(Text *text, const LirFunction *function)
{
    put_format(text, "function @%.*s\n", STR_ARG(function->value.name));
    LIR_EACH_BLOCK(block, function) {
        put_format(text, "b%u:\n", block->id);
        LIR_EACH_INST(inst, block) {
            put(text, "  ");
            lir_put_inst(text, inst);
            put_char(text, '\n');
        }
    }
}

static bool is_reached(const SsaVerifier *v, const LirBlock *block)
{
    return block->function == v->function && v->flow.nodes[block->id].position != LIR_UNREACHED;
}

static bool operand_reaches(const SsaVerifier *v, const LirValue *inst, uint32_t index)
{
    const LirValue *value = lir_operand(inst, index);
    const LirBlock *use = inst->op == LIR_PHI ? inst->targets[index] : inst->block;
    if (!value->block || !is_reached(v, use))
        return true;
    return is_reached(v, value->block) && lir_dominates(&v->flow, value->block, use) &&
           (inst->op == LIR_PHI || lir_get(&v->is_defined, value));
}

/* NULL if there is no fault. */
static const char *fault_of(const SsaVerifier *v, const LirValue *inst)
{
    bool is_misplaced = lir_is_terminator(inst->op) != !inst->next ||
                        (inst->op == LIR_PHI && inst->previous && inst->previous->op != LIR_PHI);
    bool is_complete = true, is_dominated = true;
    VEC_EACH(LirBlock *, from, &v->flow.nodes[inst->block->id].predecessors)
        is_complete &= inst->op != LIR_PHI || lir_incoming(inst, *from);
    for (uint32_t i = 0; i < inst->count; i++)
        is_dominated &= operand_reaches(v, inst, i);
    if (is_misplaced || !is_complete)
        return is_misplaced ? "is out of place in its block" : "lacks a predecessor";
    return is_dominated ? NULL : "uses a value where its definition does not reach";
}

static const char *verify(Arena *arena, const LirFunction *function)
{
    SsaVerifier v = {function, lir_flow(arena, function), {.arena = arena}};
    lir_find_dominators(arena, function, &v.flow);
    VEC_EACH(LirBlock *, block, &v.flow.order)
        LIR_EACH_INST(inst, *block) {
            const char *fault = fault_of(&v, inst);
            if (fault)
                return arena_format(arena, "the instruction with id %u in b%u %s", inst->id, (*block)->id, fault);
            *lir_at(&v.is_defined, inst) = true;
        }
    return NULL;
}

void lir_trace(const LirModule *module, const LirFunction *function, const char *pass)
{
    if (!module->trace.write)
        return;
    Arena *arena = arena_new(module->arena->job);
    Text text = text_to(arena, module->trace);
    const char *fault = NULL;
    put_format(&text, "; after %s\n", pass);
    VEC_EACH(LirFunction *, each, &module->functions)
        if ((*each)->first && (!function || *each == function)) {
            put_function(&text, *each);
            fault = fault ? fault : verify(arena, *each);
        }
    text_flush(&text);
    fault = fault ? fault : lir_check(arena, module).message;
    if (fault)
        fail(arena->job, NOWHERE, "LIR is broken after %s: %s", pass, fault);
    arena_free(arena);
}
