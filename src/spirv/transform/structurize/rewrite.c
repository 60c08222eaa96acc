/* Lays out each function that is not structured as its plan says. */
#include "spirv/transform/structurize/rewrite.h"

#include "spirv/analysis/structure.h"
#include "spirv/transform/structurize.h"

static Id label_of(const Rewriter *r, uint32_t step)
{
    return r->laid[step].label;
}

static Id key_variable(Rewriter *r)
{
    if (!r->key_variable)
        r->key_variable = structurize_variable(r, build_int_type(r->b, 32, false));
    return r->key_variable;
}

static void store_key(Rewriter *r, Id key)
{
    Id variable = key_variable(r);
    BUILD(r->b, OpStore, 0, variable, key);
}

/* The edge of a block to one of its targets. `edge_to` must have been filled for the block. */
static PlannedEdge *edge_for(const Rewriter *r, const uint32_t *edge_to, Id label)
{
    return &r->plan.edges[edge_to[block_index(r->functions, r->cfg.function, label)]];
}

/* A key that is stored for an edge that needs none does no harm, since it is stored again before it is read. */
static void store_branch_key(Rewriter *r, uint32_t block, const uint32_t *edge_to)
{
    Inst terminator = r->cfg.function->blocks[block].terminator;
    uint32_t count = edge_count(&r->cfg.successors, block);
    if (count == 0 || (count > 1 && inst_opcode(terminator) == OpSwitch))
        return;
    const PlannedEdge *first = edge_for(r, edge_to, terminator[first_target(terminator)]);
    const PlannedEdge *second = count > 1 ? edge_for(r, edge_to, terminator[BranchConditional_FalseLabel]) : first;
    if (first != second && first->is_keyed && second->is_keyed) {
        Id if_true = build_u32(r->b, first->key), if_false = build_u32(r->b, second->key);
        store_key(r, BUILD(r->b, OpSelect, built_type(r->b, if_true), terminator[BranchConditional_Condition], if_true,
                           if_false));
    } else if (first->is_keyed || second->is_keyed) {
        store_key(r, build_u32(r->b, first->is_keyed ? first->key : second->key));
    }
}

static Id test_key(Rewriter *r, const Step *step)
{
    Builder *b = r->b;
    Id variable = key_variable(r), first = build_u32(b, step->first_key);
    Id number = built_type(b, first), boolean = build_bool_type(b);
    Id key = BUILD(b, OpLoad, number, variable);
    if (step->key_count == 1)
        return BUILD(b, OpIEqual, boolean, key, first);
    Id offset = BUILD(b, OpISub, number, key, first);
    return BUILD(b, OpULessThan, boolean, offset, build_u32(b, step->key_count));
}

static void add_merge(Rewriter *r, const Step *step)
{
    bool is_loop = step->continue_target != NO_NODE;
    Opcode opcode = is_loop ? OpLoopMerge : OpSelectionMerge;
    uint32_t controls_at = is_loop ? LoopMerge_LoopControl : SelectionMerge_SelectionControl;
    uint32_t own_block = step->ending == STEP_TERMINATOR ? step->block : NO_NODE;
    uint32_t block = is_loop ? step->loop_block : own_block;
    Inst old = block == NO_NODE ? NO_INST : r->cfg.function->blocks[block].merge;
    r->operands.count = 0;
    vec_push(r->arena, &r->operands, label_of(r, step->merge));
    if (is_loop)
        vec_push(r->arena, &r->operands, label_of(r, step->continue_target));
    if (inst_opcode(old) == opcode)
        vec_append(r->arena, &r->operands, old + controls_at, inst_size(old) - controls_at);
    else
        vec_push(r->arena, &r->operands, is_loop ? (uint32_t)LoopControlNone : (uint32_t)SelectionControlNone);
    build_op(r->b, opcode, 0, r->operands.items, r->operands.count);
}

static void add_terminator(Rewriter *r, Inst old, const uint32_t *edge_to)
{
    r->operands.count = 0;
    vec_append(r->arena, &r->operands, old + 1, inst_size(old) - 1);
    EACH_TARGET(index, r->module, old)
        r->operands.items[index - 1] = label_of(r, edge_for(r, edge_to, old[index])->step);
    build_op(r->b, inst_opcode(old), 0, r->operands.items, r->operands.count);
}

static void end_step(Rewriter *r, uint32_t number, const uint32_t *edge_to)
{
    Builder *b = r->b;
    const Step *step = &r->plan.steps.items[number];
    if (step->block != NO_NODE)
        store_branch_key(r, step->block, edge_to);
    if (step->edge != NO_NODE && r->plan.edges[step->edge].is_keyed)
        store_key(r, build_u32(b, r->plan.edges[step->edge].key));
    Id condition = step->ending == STEP_GUARD ? test_key(r, step) : 0;
    if (step->merge != NO_NODE)
        add_merge(r, step);
    switch (step->ending) {
    case STEP_UNREACHABLE: build_op(b, OpUnreachable, 0, NULL, 0); break;
    case STEP_BRANCH: BUILD(b, OpBranch, 0, label_of(r, step->next)); break;
    case STEP_TERMINATOR: add_terminator(r, r->cfg.function->blocks[step->block].terminator, edge_to); break;
    case STEP_GUARD: BUILD(b, OpBranchConditional, 0, condition, label_of(r, step->next), label_of(r, step->otherwise));
    }
    r->laid[number].ending = step->merge != NO_NODE ? b->cursor->previous : b->cursor;
}

/* These stand just before the terminator and speak of its edges, so they go with it. */
static bool belongs_to_ending(Opcode opcode)
{
    return opcode_is_merge(opcode) || opcode == OpLoopControlINTEL;
}

/* Moves a block to the cursor, without its ending. What is added after it has the terminator's place in the source. */
static void move_block(Rewriter *r, const Block *block)
{
    Builder *b = r->b;
    BuildNode *node = built_node(b, block_id(block));
    EACH_INST_IN(inst, block->label, block->end) {
        BuildNode *next = node->next;
        b->origin = node->origin;
        if (inst == block->terminator || belongs_to_ending(inst_opcode(inst))) {
            build_erase(b, node);
        } else {
            build_move_after(b, node, b->cursor);
            b->cursor = node;
        }
        node = next;
    }
}

static void erase_block(Rewriter *r, const Block *block)
{
    BuildNode *node = built_node(r->b, block_id(block));
    EACH_INST_IN(inst, block->label, block->end) {
        Id result = inst_result(inst);
        if (result && has_annotations(r->annotations, result))
            build_move_annotations(r->b, result, 0);
        build_erase(r->b, node);
        node = node->next;
    }
}

static void name_steps(Rewriter *r)
{
    const Function *function = r->cfg.function;
    r->laid = NEW_ARRAY(r->arena, LaidStep, r->plan.steps.count);
    r->step_of_block = NEW_UNSET(r->arena, uint32_t, function->block_count);
    for (uint32_t block = 0; block < function->block_count; block++)
        r->step_of_block[block] = NO_NODE;
    VEC_EACH(const uint32_t, step, &r->plan.order) {
        uint32_t block = r->plan.steps.items[*step].block;
        r->laid[*step].label = block == NO_NODE ? build_id(r->b) : block_id(&function->blocks[block]);
        if (block != NO_NODE)
            r->step_of_block[block] = *step;
    }
}

static void lay_out_steps(Rewriter *r)
{
    Builder *b = r->b;
    const Function *function = r->cfg.function;
    const Digraph *successors = &r->cfg.successors;
    uint32_t *edge_to = NEW_UNSET(r->arena, uint32_t, function->block_count);
    for (uint32_t block = 0; block < function->block_count; block++) {
        if (r->step_of_block[block] == NO_NODE)
            erase_block(r, &function->blocks[block]);
    }
    b->cursor = built_node(b, block_id(&function->blocks[0]))->previous;
    VEC_EACH(const uint32_t, step, &r->plan.order) {
        uint32_t block = r->plan.steps.items[*step].block;
        if (block == NO_NODE) {
            b->cursor = build_inst_after(b, b->cursor, OpLabel, 0, label_of(r, *step), NULL, 0);
        } else {
            move_block(r, &function->blocks[block]);
            for (uint32_t edge = successors->first[block]; edge < successors->first[block + 1]; edge++)
                edge_to[successors->targets[edge]] = edge;
        }
        end_step(r, *step, edge_to);
    }
}

static void connect_steps(Rewriter *r)
{
    const StructurePlan *plan = &r->plan;
    uint32_t *first = NEW_ARRAY(r->arena, uint32_t, plan->steps.count + 1);
    Words targets = {0};
    for (uint32_t number = 0; number < plan->steps.count; number++) {
        const Step *step = &plan->steps.items[number];
        if (label_of(r, number) && (step->ending == STEP_BRANCH || step->ending == STEP_GUARD))
            vec_push(r->arena, &targets, step->next);
        if (step->ending == STEP_GUARD)
            vec_push(r->arena, &targets, step->otherwise);
        if (step->ending == STEP_TERMINATOR) {
            const uint32_t *edges = &r->cfg.successors.first[step->block];
            bool merge_is_listed = false;
            for (uint32_t edge = edges[0]; edge < edges[1]; edge++) {
                bool is_merge = plan->edges[edge].step == step->merge;
                if (!is_merge || !merge_is_listed)
                    vec_push(r->arena, &targets, plan->edges[edge].step);
                merge_is_listed |= is_merge;
            }
        }
        first[number + 1] = targets.count;
    }
    r->successors = (Digraph){plan->steps.count, first, targets.items};
    r->predecessors = digraph_reversed(r->arena, &r->successors);
}

/* The pass takes modules that the validator would refuse, so it checks for itself what it relies on. */
static void check_graph(const Rewriter *r, const Function *function)
{
    Job *job = r->b->job;
    for (const Block *block = function->blocks; block < function->blocks + function->block_count; block++) {
        if (block->terminator == NO_INST || inst_next(block->terminator) != block->end)
            fail(job, module_place(r->module, block->label), "OpLabel: the block does not end in a terminator");
        EACH_TARGET(index, r->module, block->terminator) {
            uint32_t target = block_index(r->functions, function, block->terminator[index]);
            if (target == NO_NODE || target == 0)
                fail(job, module_place(r->module, block->terminator), "%s: a target is %s",
                     inst_name(block->terminator), target ? "no block of this function" : "the function's first block");
        }
        EACH_BLOCK_INST(inst, block) {
            if (inst_opcode(inst) == OpFunctionParameter)
                fail(job, module_place(r->module, inst), "OpFunctionParameter must come before the first block");
        }
    }
}

static void rewrite_function(Rewriter *r, const Function *function)
{
    check_graph(r, function);
    r->cfg = cfg_of(r->arena, r->functions, function, EDGES_BRANCHES);
    r->plan = plan_structure(r->arena, r->module, &r->cfg);
    r->key_variable = 0;
    r->operands = (Words){0};
    name_steps(r);
    lay_out_steps(r);
    connect_steps(r);
    structurize_repair_values(r);
}

const Module *structurize(Job *job, const Module *module)
{
    Arena *arena = arena_new(job);
    Functions functions = functions_of(arena, module);
    Rewriter r = {.module = module, .functions = &functions, .arena = arena_new(job)};
    EACH_FUNCTION(function, &functions) {
        arena_clear(r.arena);
        if (function->block_count == 0 || function_is_structured(r.arena, &functions, function))
            continue;
        if (!r.b) {
            r.b = builder_from_module(job, module);
            r.annotations = annotations_of(arena, module);
            r.homes = NEW_ARRAY(arena, ValueHome, module->slot_count);
        }
        rewrite_function(&r, function);
    }
    arena_free(r.arena);
    arena_free(arena);
    if (!r.b)
        return module;
    module = builder_finish(r.b, NULL);
    builder_free(r.b);
    return module;
}
