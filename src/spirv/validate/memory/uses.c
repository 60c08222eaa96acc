/* Finds the uses of ids, in one walk over the module's operands.
 *
 * Several rules are on all uses of certain ids, so those ids are marked first. The walk also makes the graph of who
 * uses which global, whose nodes are the globals of interest, in the module's order, and then the functions. */
#include "spirv/validate/memory/uses.h"

enum {
    MARK_POINTER = 1,      /* A logical pointer. */
    MARK_POINTER_TYPE = 2, /* The type of one. */
    MARK_CONFINED = 4,     /* A pointer type or a variable whose storage class some entry point here cannot use. */
    MARK_ROUNDED = 8,      /* It has an FPRoundingMode. */
    MARK_GROUP = 16,
    MARK_WANTED = 32, /* It is to be a node. */
    NODE_SHIFT = 6,   /* The rest of a mark is a node plus one. */
};

typedef struct UseNode {
    Inst inst;
    Reach reach;
    uint32_t first_edge;
    uint32_t stamp; /* The last user or search to have met it. */
    /* A node from which the same variables are reached, or NO_NODE if none is. Searches skip to it, so that entry
     * points which share a large call tree do not each walk all of it. */
    uint32_t shortcut;
} UseNode;

typedef struct Uses {
    uint32_t *marks;    /* By slot. */
    VEC(UseNode) nodes; /* And one that ends the last one's edges. */
    Words edges, stack;
    uint32_t global_count, stamp;
} Uses;

static uint32_t *mark_of(const Checker *c, Id id)
{
    return &c->memory->uses->marks[id_slot(c->module, id)];
}

static uint32_t storage_of(const Checker *c, Inst inst)
{
    return inst_is_variable(inst) ? inst[Variable_StorageClass] : type_by_id(c, inst_result(inst))->storage;
}

static void mark_types(Checker *c, Uses *uses)
{
    ModelSet models = 0;
    const char *rule;
    VEC_EACH(EntryPoint, entry, &c->annotations->entry_points)
        models |= model_bit(entry->model);
    bool logical = c->memory->logical && !has_flag(c, WHORL_RELAX_LOGICAL_POINTER);
    for (Type type = c->types; type < c->types + c->type_count; type++) {
        if (type->storage == NO_STORAGE_CLASS)
            continue;
        if (logical && type->storage != StorageClassPhysicalStorageBuffer)
            *mark_of(c, type->id) |= MARK_POINTER_TYPE;
        if (type->opcode == OpTypePointer && models & ~storage_models(c, type->storage, &rule))
            *mark_of(c, type->id) |= MARK_CONFINED;
    }
    for (uint32_t slot = 0; logical && slot < c->module->slot_count; slot++)
        if (*mark_of(c, c->module->definitions[slot].type) & MARK_POINTER_TYPE)
            uses->marks[slot] |= MARK_POINTER;
}

static void mark_decorated(Checker *c)
{
    uint64_t wanted = annotation_bit(DecorationBuiltIn) | annotation_bit(DecorationNoContraction) |
                      annotation_bit(DecorationFPFastMathMode);
    VEC_EACH(Annotated, target, &c->annotations->targets) {
        if ((target->decorations.filter | target->member_filter) & wanted &&
            id_def(c->module, target->id) < c->module->code)
            *mark_of(c, target->id) |= MARK_WANTED;
        if (c->shader && annotation_find(&target->decorations, DecorationFPRoundingMode) &&
            id_opcode(c->module, target->id) == OpFConvert)
            *mark_of(c, target->id) |= MARK_ROUNDED;
    }
}

static void mark_groups(Checker *c)
{
    if (!uses_opcode(c, OpDecorationGroup))
        return;
    EACH_DECLARATION(inst, c->module) {
        if (inst_opcode(inst) == OpDecorationGroup)
            *mark_of(c, inst_result(inst)) |= MARK_GROUP;
    }
}

static void check_confined_use(Checker *c, Inst inst, uint32_t operand, ModelSet models)
{
    const char *rule;
    uint32_t storage = storage_of(c, operand_def(c, inst, operand));
    ModelSet wrong = models & MODELS_ALL & ~storage_models(c, storage, &rule);
    if (!wrong)
        return;
    reject(citing(c, rule), inst, operand, "the %s storage class cannot be used by a %s entry point",
           storage_name(storage), models_text(c, wrong));
    *mark_of(c, inst[operand]) &= ~(uint32_t)MARK_CONFINED;
}

/* Adds an edge from the node that is being made, which has the current stamp. */
static void visit_marked(Checker *c, Inst inst, uint32_t operand, uint32_t mark, ModelSet models)
{
    Uses *uses = c->memory->uses;
    if (mark & MARK_POINTER)
        check_pointer_use(c, inst, operand);
    if (mark & MARK_POINTER_TYPE && inst_kinds(c->module, inst)[operand] == KindIdResultType)
        check_pointer_result(c, inst);
    if (mark & MARK_CONFINED)
        check_confined_use(c, inst, operand, models);
    if (mark & MARK_ROUNDED)
        check_rounded_use(c, inst, operand);
    if (mark & MARK_GROUP)
        check_group_use(c, inst, operand);
    uint32_t node = (mark >> NODE_SHIFT) - 1;
    if (node != NO_NODE && uses->nodes.items[node].stamp != uses->stamp) {
        uses->nodes.items[node].stamp = uses->stamp;
        vec_push(c->arena, &uses->edges, node);
    }
}

static void visit_operands(Checker *c, Inst begin, Inst end, ModelSet models)
{
    const uint32_t *marks = c->memory->uses->marks, dense_count = c->module->dense_count;
    EACH_INST_IN(inst, begin, end) {
        const uint8_t *kinds = inst_kinds(c->module, inst);
        uint32_t wanted = UINT32_MAX;
        for (uint32_t operand = 1, size = inst_size(inst); operand < size; operand++) {
            if (!kind_is_id_use((Kind)kinds[operand]))
                continue;
            uint32_t mark = LIKELY(inst[operand] < dense_count) ? marks[inst[operand]] : *mark_of(c, inst[operand]);
            if (LIKELY(!mark))
                continue;
            visit_marked(c, inst, operand, mark & wanted, models);
            wanted &= ~(mark & MARK_POINTER); /* The first pointer stands for all. */
        }
    }
}

static void visit_globals(Checker *c, Uses *uses)
{
    EACH_DECLARATION(inst, c->module) {
        /* Any id may be named, and these are mostly long strings. */
        if (inst_opcode(inst) == OpName || inst_opcode(inst) == OpSourceContinued || inst_opcode(inst) == OpString)
            continue;
        uint32_t first_edge = uses->edges.count;
        uses->stamp++;
        visit_operands(c, inst, inst_next(inst), 0);
        Id id = inst_result(inst);
        uint32_t *mark = mark_of(c, id);
        if (!id) {
            uses->edges.count = first_edge;
        } else if (inst_is_variable(inst) || *mark & MARK_WANTED || uses->edges.count > first_edge) {
            Reach reach = {.storage = storage_bit(storage_of(c, inst))};
            vec_push(c->arena, &uses->nodes, (UseNode){.inst = inst, .reach = reach, .first_edge = first_edge});
            *mark = (*mark & ~(uint32_t)MARK_WANTED) | uses->nodes.count << NODE_SHIFT;
            if (inst_opcode(inst) == OpVariable)
                *mark |= *mark_of(c, inst_type(inst)) & MARK_CONFINED;
        }
    }
    uses->global_count = uses->nodes.count;
}

static bool replaces_depth(const Checker *c, const EntryPoint *entry, uint32_t mode)
{
    return entry->model != ExecutionModelFragment || find_mode(c->annotations, entry->function, mode);
}

static void visit_functions(Checker *c, Uses *uses)
{
    const uint32_t *keeping_depth = entries_refused(c, replaces_depth, ExecutionModeDepthReplacing);
    const uint32_t *with_default = entries_refused(c, lacks_mode, ExecutionModeFPFastMathDefault);
    EACH_FUNCTION(function, &c->functions) {
        ModelSet models = c->function_models[function->index];
        if (!(models & MODEL_MESH_EXT))
            models |= USED_OUTSIDE_MESH_EXT;
        if (keeping_depth && keeping_depth[function->index] != NO_NODE)
            models |= USED_WITHOUT_DEPTH_REPLACING;
        if (with_default && with_default[function->index] != NO_NODE)
            models |= USED_WITH_FAST_MATH_DEFAULT;
        uses->stamp++;
        vec_push(c->arena, &uses->nodes,
                 (UseNode){.inst = function->inst, .reach.models = models, .first_edge = uses->edges.count});
        visit_operands(c, function->inst, function->end, models);
        EACH_EDGE(callee, &c->calls.callees, function->index)
            vec_push(c->arena, &uses->edges, uses->global_count + callee);
    }
    vec_push(c->arena, &uses->nodes, (UseNode){.first_edge = uses->edges.count});
}

/* A global's users all come after it. */
static void spread_reach(Uses *uses)
{
    for (UseNode *user = &vec_last(&uses->nodes); user-- != uses->nodes.items;) {
        Reach *from = &user->reach;
        from->as_input |= from->storage == IN_INPUT ? from->models : 0;
        from->as_output |= from->storage == IN_OUTPUT ? from->models : 0;
        for (uint32_t edge = user->first_edge; edge < user[1].first_edge; edge++) {
            if (uses->edges.items[edge] >= uses->global_count)
                continue;
            Reach *to = &uses->nodes.items[uses->edges.items[edge]].reach;
            to->models |= from->models;
            to->as_input |= from->as_input;
            to->as_output |= from->as_output;
            to->storage |= inst_is_variable(uses->nodes.items[uses->edges.items[edge]].inst) ? 0 : from->storage;
        }
    }
}

static bool is_sought(const Checker *c, Inst inst)
{
    return inst_is_variable(inst) &&
           (is_interface_variable(c, inst) || inst[Variable_StorageClass] == StorageClassPushConstant);
}

static uint32_t find_shortcut(const Uses *uses, uint32_t index)
{
    const UseNode *node = &uses->nodes.items[index];
    uint32_t shortcut = NO_NODE;
    for (uint32_t edge = node->first_edge; edge < node[1].first_edge; edge++) {
        uint32_t next = uses->nodes.items[uses->edges.items[edge]].shortcut;
        if (next != NO_NODE && shortcut != NO_NODE && next != shortcut)
            return index;
        shortcut = next == NO_NODE ? shortcut : next;
    }
    return shortcut;
}

static void find_shortcuts(const Checker *c, Uses *uses)
{
    UseNode *nodes = uses->nodes.items;
    for (uint32_t i = 0; i < uses->global_count; i++)
        nodes[i].shortcut = is_sought(c, nodes[i].inst) ? i : find_shortcut(uses, i);
    for (uint32_t rank = 0; rank < c->functions.count; rank++) {
        uint32_t i = uses->global_count + c->calls.order[rank];
        nodes[i].shortcut = rank < c->calls.acyclic_count ? find_shortcut(uses, i) : i;
    }
}

void check_uses(Checker *c)
{
    Uses *uses = memory_state(c)->uses = NEW(c->arena, Uses);
    uses->marks = NEW_ARRAY(c->arena, uint32_t, c->module->slot_count);
    mark_types(c, uses);
    mark_decorated(c);
    mark_groups(c);
    visit_globals(c, uses);
    visit_functions(c, uses);
    spread_reach(uses);
    find_shortcuts(c, uses);
}

Reach reach_of(Checker *c, Inst inst)
{
    const Uses *uses = c->memory->uses;
    const Function *function = inst < c->module->code ? NULL : function_holding(&c->functions, inst);
    if (function) {
        Reach reach = uses->nodes.items[uses->global_count + function->index].reach;
        reach.storage = storage_bit(storage_of(c, inst));
        return reach;
    }
    uint32_t number = *mark_of(c, inst_result(inst)) >> NODE_SHIFT;
    return number ? uses->nodes.items[number - 1].reach : (Reach){0};
}

static void search_from(Checker *c, Uses *uses, uint32_t node)
{
    uint32_t shortcut = uses->nodes.items[node].shortcut;
    if (shortcut != NO_NODE && uses->nodes.items[shortcut].stamp != uses->stamp) {
        uses->nodes.items[shortcut].stamp = uses->stamp;
        vec_push(c->arena, &uses->stack, shortcut);
    }
}

void find_used_variables(Checker *c, const Function *function, VariableList *variables)
{
    Uses *uses = c->memory->uses;
    variables->count = 0;
    uses->stamp++;
    search_from(c, uses, uses->global_count + function->index);
    while (uses->stack.count) {
        const UseNode *node = &uses->nodes.items[vec_pop(&uses->stack)];
        if (is_sought(c, node->inst))
            vec_push(c->arena, variables, node->inst);
        for (uint32_t edge = node[1].first_edge; edge > node->first_edge; edge--)
            search_from(c, uses, uses->edges.items[edge - 1]);
    }
}
