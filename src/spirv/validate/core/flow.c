/* SPIR-V 2.16: the rules on a function's whole control flow graph. Definitions dominate their uses, an OpPhi names each
 * parent once, and a shader is structured. */
#include "spirv/validate/core/core.h"

#include <assert.h>

typedef struct FlowChecker {
    Checker *c;
    const Function *function;
    const Cfg *cfg;          /* NULL for a function with no branch. */
    uint32_t *parent_stamps; /* By block: whether the OpPhi at hand has named it as a parent. See check_phi. */
} FlowChecker;

static const char *block_name(const FlowChecker *f, uint32_t block)
{
    return id_name(f->c, block_id(&f->function->blocks[block]));
}

/* The operand's definition must dominate `block`, which is NO_NODE for a use in none. A label need only be in the same
 * function. */
static void check_use(const FlowChecker *f, Inst inst, uint32_t operand, uint32_t block)
{
    Checker *c = f->c;
    Inst definition = operand_def(c, inst, operand);
    if (definition < f->function->inst || definition >= f->function->end) {
        const Function *home = definition < c->module->code ? NULL : function_holding(&c->functions, definition);
        if (!home || home->inst == definition)
            return;
        reject(c, inst, operand, "%s belongs to the function %s", id_name(c, inst[operand]), id_name(c, home->id));
    } else {
        if (!f->cfg || block == NO_NODE || !is_reached(&f->cfg->dominators, block) ||
            inst_opcode(definition) == OpLabel)
            return;
        uint32_t source = block_holding(f->function, definition);
        if (source == NO_NODE || dominates(&f->cfg->dominators, source, block))
            return;
        reject(c, inst, operand, "%s is defined in the block %s, but %s can be reached without passing that",
               id_name(c, inst[operand]), block_name(f, source), block_name(f, block));
    }
    note_defined(c, inst[operand]);
}

static void check_phi(const FlowChecker *f, Inst phi, uint32_t block)
{
    Checker *c = f->c;
    const Digraph *parents = &f->cfg->predecessors;
    /* Stamps that no other OpPhi uses, so that they need no clearing. */
    uint32_t unnamed = 2 * module_offset(c->module, phi), named = unnamed + 1;
    uint32_t pairs = (inst_size(phi) - Phi_Variables) / 2;
    /* Too many parents could not all be named, and looking at them for each OpPhi would take quadratic time. */
    uint32_t looked_at = MIN(edge_count(parents, block), pairs + 1);
    for (uint32_t index = 0; index < looked_at; index++)
        f->parent_stamps[edges_of(parents, block)[index]] = unnamed;
    for (uint32_t operand = Phi_Variables; operand < inst_size(phi); operand += 2) {
        uint32_t parent = block_index(&c->functions, f->function, phi[operand + 1]);
        if (parent == NO_NODE)
            return;
        if (f->parent_stamps[parent] == named)
            reject(c, phi, operand + 1, "the parent %s is named twice", block_name(f, parent));
        else if (f->parent_stamps[parent] != unnamed && looked_at == edge_count(parents, block))
            reject(c, phi, operand + 1, "%s does not branch to %s", block_name(f, parent), block_name(f, block));
        f->parent_stamps[parent] = named;
        check_use(f, phi, operand, is_reached(&f->cfg->dominators, block) ? parent : NO_NODE);
    }
    for (uint32_t index = 0; index < looked_at; index++) {
        uint32_t parent = edges_of(parents, block)[index];
        if (f->parent_stamps[parent] == unnamed)
            reject(c, phi, WHOLE_INST, "there is no value for the parent %s", block_name(f, parent));
    }
}

static void check_phis(const FlowChecker *f, uint32_t block)
{
    EACH_BLOCK_INST(inst, &f->function->blocks[block]) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpPhi && !is_broken(f->c, inst))
            check_phi(f, inst, block);
        else if (opcode != OpPhi && !opcode_is_line(opcode) && opcode != OpExtInst)
            break;
    }
}

/* SPV_KHR_maximal_reconvergence: paths may join only where a merge instruction or a switch says so. */
static void check_reconvergence(const FlowChecker *f, Arena *scratch)
{
    Checker *c = f->c;
    const Function *function = f->function;
    bool *may_join = NEW_ARRAY(scratch, bool, function->block_count);
    for (const Block *block = function->blocks; block < function->blocks + function->block_count; block++) {
        Inst branch = block->terminator;
        if (block->merge != NO_INST)
            may_join[block_index(&c->functions, function, block->merge[LoopMerge_MergeBlock])] = true;
        if (inst_opcode(block->merge) == OpLoopMerge) {
            may_join[block - function->blocks] = true;
            may_join[block_index(&c->functions, function, block->merge[LoopMerge_ContinueTarget])] = true;
        }
        if (inst_opcode(branch) == OpSwitch) {
            EACH_EDGE(target, &f->cfg->successors, block - function->blocks)
                may_join[target] = true;
        } else if (inst_opcode(branch) == OpBranchConditional &&
                   branch[BranchConditional_TrueLabel] == branch[BranchConditional_FalseLabel]) {
            reject(c, branch, BranchConditional_FalseLabel, "with MaximallyReconvergesKHR, the two labels must differ");
        }
    }
    for (uint32_t block = 0; block < function->block_count; block++) {
        if (edge_count(&f->cfg->predecessors, block) > 1 && !may_join[block])
            reject(c, function->blocks[block].label, WHOLE_INST,
                   "with MaximallyReconvergesKHR, only a loop header, a merge block, a continue target or a case may "
                   "have several parents, as %s has",
                   block_name(f, block));
    }
}

static void check_graph(FlowChecker *f, Arena *scratch, bool reconverges)
{
    Checker *c = f->c;
    FlowFault fault = find_block_fault(scratch, &c->functions, f->cfg);
    if (fault.kind == FLOW_SOUND && c->shader)
        fault = find_structure_fault(scratch, &c->functions, f->cfg, c->options.max_control_flow_nesting_depth);
    if (fault.kind != FLOW_SOUND)
        reject_flow(c, f->function, fault);
    f->parent_stamps = NEW_ARRAY(scratch, uint32_t, f->function->block_count);
    /* A wrong branch also gives blocks the wrong parents. */
    for (uint32_t block = 1; fault.kind == FLOW_SOUND && block < f->function->block_count; block++)
        check_phis(f, block);
    if (reconverges)
        check_reconvergence(f, scratch);
}

/* Checks the function's distant uses, which start at `next`, and returns the index after them. */
static uint32_t check_distant_uses(const FlowChecker *f, uint32_t next)
{
    Checker *c = f->c;
    const Block *blocks = f->function->blocks;
    for (uint32_t block = 0; next < c->distant_uses.count; next++) {
        DistantUse use = c->distant_uses.items[next];
        Inst inst = c->module->words + use.word;
        if (inst >= f->function->end)
            break;
        while (block < f->function->block_count && blocks[block].end <= inst)
            block++;
        uint32_t user = block < f->function->block_count && blocks[block].label < inst ? block : NO_NODE;
        assert(use.home == NO_NODE || use.home < f->function->block_count);
        bool is_dominated =
            f->cfg && user != NO_NODE && use.home != NO_NODE && dominates(&f->cfg->dominators, use.home, user);
        if (!is_dominated && inst >= f->function->inst)
            check_use(f, inst, use.operand, user);
    }
    return next;
}

void check_control_flow(Checker *c)
{
    const uint32_t *reconverging = entries_refused(c, lacks_mode, ExecutionModeMaximallyReconvergesKHR);
    Arena *scratch = NULL;
    uint32_t next_use = 0;
    EACH_FUNCTION(function, &c->functions) {
        FlowChecker flow = {c, function};
        Cfg cfg;
        if (function->block_count > 1 && (!c->errors || function_has_sound_targets(&c->functions, function))) {
            scratch = scratch ? scratch : arena_new(c->job);
            arena_clear(scratch);
            cfg = cfg_of(scratch, &c->functions, function, EDGES_BRANCHES);
            flow.cfg = &cfg;
            check_graph(&flow, scratch, reconverging && reconverging[function->index] != NO_NODE);
        }
        next_use = check_distant_uses(&flow, next_use);
    }
    if (scratch)
        arena_free(scratch);
}
