/* Makes a function's values right for its new graph.
 *
 * The old blocks still run in the old order, but a definition need no longer dominate its uses, and a phi's block may
 * have other predecessors. Such values go through Function variables, which takes one store and one load each where
 * new phis could take one for every merge block on the way. A logical pointer or an image cannot be stored, so it is
 * computed again where it is used. */
#include "spirv/analysis/types.h"
#include "spirv/transform/structurize/rewrite.h"

#include <whorl/limits.h>

Id structurize_variable(Rewriter *r, Id type)
{
    Builder *b = r->b;
    Id pointer = build_pointer_type(b, StorageClassFunction, type);
    Id variable = BUILD(b, OpVariable, pointer, StorageClassFunction);
    if (type_storage_class(r->module, type_without_arrays(r->module, type)) == StorageClassPhysicalStorageBuffer)
        build_decoration(b, variable, DecorationAliasedPointer, NULL, 0);
    return variable;
}

static void store_at_end(Rewriter *r, uint32_t step, Id variable, Id value)
{
    build_inst_after(r->b, r->laid[step].ending->previous, OpStore, 0, 0, WORDS(variable, value));
}

/* --- Phis --- */

typedef struct PhiMover {
    Rewriter *r;
    uint32_t *last_block; /* By step: the old block that ran last, if that is always the same. Else NO_NODE. */
    uint32_t *leads_to;   /* By block: the latest block seen that it is a predecessor of. */
    Id *incoming;         /* By block, for the phi at hand. */
} PhiMover;

static uint32_t *find_last_blocks(const Rewriter *r)
{
    uint32_t *last = NEW_UNSET(r->arena, uint32_t, r->plan.steps.count);
    VEC_EACH(const uint32_t, step, &r->plan.order) {
        last[*step] = r->plan.steps.items[*step].block;
        if (last[*step] == NO_NODE && edge_count(&r->predecessors, *step) == 1)
            last[*step] = last[edges_of(&r->predecessors, *step)[0]];
    }
    return last;
}

/* The step that can hold a block's phis as phis: its own, or its loop's header. NO_NODE if they need variables. */
static uint32_t find_phi_step(PhiMover *m, uint32_t block)
{
    const Rewriter *r = m->r;
    uint32_t step = r->step_of_block[block];
    if (edge_count(&r->predecessors, step) == 1) {
        uint32_t before = edges_of(&r->predecessors, step)[0];
        if (r->plan.steps.items[before].continue_target != NO_NODE)
            step = before;
    }
    EACH_EDGE(predecessor, &r->cfg.predecessors, block)
        m->leads_to[predecessor] = block;
    EACH_EDGE(predecessor, &r->predecessors, step) {
        if (m->last_block[predecessor] == NO_NODE || m->leads_to[m->last_block[predecessor]] != block)
            return NO_NODE;
    }
    return step;
}

/* The block of a phi's operand, or NO_NODE if it never runs. */
static uint32_t parent_at(const Rewriter *r, Inst phi, uint32_t index)
{
    uint32_t parent = block_index(r->functions, r->cfg.function, phi[index + 1]);
    return parent != NO_NODE && r->step_of_block[parent] != NO_NODE ? parent : NO_NODE;
}

static void keep_phi(PhiMover *m, Inst phi, uint32_t step)
{
    Rewriter *r = m->r;
    EACH_EDGE(predecessor, &r->predecessors, step)
        m->incoming[m->last_block[predecessor]] = 0;
    for (uint32_t i = Phi_Variables; i < inst_size(phi); i += 2) {
        if (parent_at(r, phi, i) != NO_NODE)
            m->incoming[parent_at(r, phi, i)] = phi[i];
    }
    r->operands.count = 0;
    EACH_EDGE(predecessor, &r->predecessors, step) {
        if (!m->incoming[m->last_block[predecessor]])
            fail(r->b->job, module_place(r->module, phi), "OpPhi: a predecessor of the block has no value");
        vec_push(r->arena, &r->operands, m->incoming[m->last_block[predecessor]]);
        vec_push(r->arena, &r->operands, r->laid[predecessor].label);
    }
    BuildNode *node = built_node(r->b, inst_result(phi));
    build_rewrite(r->b, node, OpPhi, inst_type(phi), r->operands.items, r->operands.count);
    if (r->plan.steps.items[step].block == NO_NODE)
        build_move_after(r->b, node, r->laid[step].ending->previous);
}

/* The variable is read only at the top of the phi's block, so a store on the way to another block does no harm. */
static void phi_to_variable(Rewriter *r, Inst phi)
{
    Id variable = structurize_variable(r, inst_type(phi));
    for (uint32_t i = Phi_Variables; i < inst_size(phi); i += 2) {
        if (parent_at(r, phi, i) != NO_NODE && id_opcode(r->module, phi[i]) != OpUndef)
            store_at_end(r, r->step_of_block[parent_at(r, phi, i)], variable, phi[i]);
    }
    build_rewrite(r->b, built_node(r->b, inst_result(phi)), OpLoad, inst_type(phi), &variable, 1);
}

static void move_phis(Rewriter *r)
{
    const Function *function = r->cfg.function;
    PhiMover m = {r, find_last_blocks(r), NEW_ARRAY(r->arena, uint32_t, function->block_count),
                  NEW_ARRAY(r->arena, Id, function->block_count)};
    for (uint32_t block = 0; block < function->block_count; block++) {
        if (r->step_of_block[block] == NO_NODE)
            continue;
        uint32_t phi_step = find_phi_step(&m, block);
        EACH_BLOCK_INST(inst, &function->blocks[block]) {
            bool is_phi = inst_opcode(inst) == OpPhi;
            if (is_phi && phi_step != NO_NODE)
                keep_phi(&m, inst, phi_step);
            else if (is_phi)
                phi_to_variable(r, inst);
            if (inst_type(inst) && id_opcode(r->module, inst_type(inst)) != OpTypeVoid)
                r->homes[id_slot(r->module, inst_result(inst))].step = r->step_of_block[block] + 1;
        }
    }
}

/* --- Uses that their definition no longer dominates --- */

typedef struct UseMender {
    Rewriter *r;
    Dominators dominators;
    bool has_logical_pointers;
    Map step_of_label;
} UseMender;

static bool can_be_stored(const UseMender *m, Id type)
{
    const Module *module = m->r->module;
    type = type_without_arrays(module, type);
    switch (id_opcode(module, type)) {
    case OpTypePointer:
    case OpTypeUntypedPointerKHR:
        return !m->has_logical_pointers || type_storage_class(module, type) == StorageClassPhysicalStorageBuffer;
    case OpTypeImage:
    case OpTypeSampler:
    case OpTypeSampledImage:
    case OpTypeAccelerationStructureKHR:
    case OpTypeTensorARM: return false;
    default: return true;
    }
}

/* What is left, such as a phi of pointers, needs a capability that lets a variable hold the value too. */
static bool can_be_repeated(const UseMender *m, Inst inst)
{
    const Module *module = m->r->module;
    switch (inst_opcode(inst)) {
    case OpPhi:
    case OpFunctionCall: return false;
    case OpLoad: return type_storage_class(module, id_type(module, inst[Load_Pointer])) == StorageClassUniformConstant;
    default: return true;
    }
}

static Id value_before(UseMender *m, Id id, uint32_t step, BuildNode *user, uint32_t depth);

static Id repeat(UseMender *m, Inst inst, uint32_t step, BuildNode *user, uint32_t depth)
{
    Rewriter *r = m->r;
    if (depth > WHORL_MAX_REPEAT_DEPTH)
        fail_with(r->b->job, WHORL_TOO_LARGE, module_place(r->module, inst),
                  "%s: the pointer is derived in more than %u steps, too many to repeat in another block",
                  inst_name(inst), WHORL_MAX_REPEAT_DEPTH);
    uint32_t *words = arena_copy(r->arena, inst, inst_size(inst) * sizeof *inst), first = inst_first_operand(inst);
    EACH_ID_USE(index, r->module, inst)
        words[index] = value_before(m, inst[index], step, user, depth + 1);
    BuildNode *copy = build_inst_after(r->b, user->previous, inst_opcode(inst), inst_type(inst), 0, words + first,
                                       inst_size(inst) - first);
    EACH_ANNOTATION(decoration, decorations_of(r->annotations, inst_result(inst)))
        build_decoration(r->b, inst_result(copy->words), decoration->kind, decoration->operands,
                         decoration->operand_count);
    return inst_result(copy->words);
}

static Id reload(Rewriter *r, Id id, ValueHome *home, BuildNode *user)
{
    Id type = id_type(r->module, id);
    if (!home->variable) {
        home->variable = structurize_variable(r, type);
        store_at_end(r, home->step - 1, home->variable, id);
    }
    Id loaded = inst_result(build_inst_after(r->b, user->previous, OpLoad, type, 0, &home->variable, 1)->words);
    if (has_decoration(r->annotations, id, DecorationNonUniform))
        build_decoration(r->b, loaded, DecorationNonUniform, NULL, 0);
    return loaded;
}

/* An id that holds the value just before `user`. */
static Id value_before(UseMender *m, Id id, uint32_t step, BuildNode *user, uint32_t depth)
{
    Rewriter *r = m->r;
    ValueHome *home = &r->homes[id_slot(r->module, id)];
    Inst inst = id_def(r->module, id);
    bool is_local = home->step && inst > r->cfg.function->inst && inst < r->cfg.function->end;
    if (!is_local || dominates(&m->dominators, home->step - 1, step))
        return id;
    if (home->copy_label != r->laid[step].label) {
        bool repeats = !can_be_stored(m, inst_type(inst)) && can_be_repeated(m, inst);
        home->copy = repeats ? repeat(m, inst, step, user, depth) : reload(r, id, home, user);
        home->copy_label = r->laid[step].label;
    }
    return home->copy;
}

static void mend_phi(UseMender *m, BuildNode *phi)
{
    for (uint32_t i = Phi_Variables; i < inst_size(phi->words); i += 2) {
        uint32_t step = map_get(&m->step_of_label, phi->words[i + 1]);
        build_set_word(m->r->b, phi, i, value_before(m, phi->words[i], step, m->r->laid[step].ending, 0));
    }
}

static void mend_operands(UseMender *m, BuildNode *node, uint32_t step, BuildNode *user)
{
    Rewriter *r = m->r;
    const uint8_t *kinds = built_kinds(r->b, node);
    r->operands.count = 0;
    for (uint32_t i = inst_first_operand(node->words); i < inst_size(node->words); i++) {
        if (kind_is_id_use((Kind)kinds[i]))
            vec_push(r->arena, &r->operands, i);
    }
    VEC_EACH(const uint32_t, index, &r->operands)
        build_set_word(r->b, node, *index, value_before(m, node->words[*index], step, user, 0));
}

/* Phis come last, so that within a step the first load of a value stands before all that share it. */
static void mend_uses(Rewriter *r)
{
    uint32_t addressing = r->annotations->memory_model[MemoryModel_AddressingModel];
    UseMender m = {r, dominators_of(r->arena, &r->successors, &r->predecessors, 0),
                   addressing != AddressingModelPhysical32 && addressing != AddressingModelPhysical64};
    VEC(BuildNode *) phis = {0};
    VEC_EACH(const uint32_t, step, &r->plan.order) {
        const LaidStep *laid = &r->laid[*step];
        *map_at(r->arena, &m.step_of_label, laid->label) = *step;
        BuildNode *node = built_node(r->b, laid->label)->next;
        for (; node != laid->ending; node = node->next) {
            r->b->origin = node->origin;
            if (inst_opcode(node->words) == OpPhi)
                vec_push(r->arena, &phis, node);
            else
                mend_operands(&m, node, *step, node);
        }
        mend_operands(&m, r->plan.steps.items[*step].merge == NO_NODE ? node : node->next, *step, node);
    }
    for (uint32_t i = 0; i < phis.count; i++)
        mend_phi(&m, phis.items[i]);
}

void structurize_repair_values(Rewriter *r)
{
    move_phis(r);
    mend_uses(r);
}
