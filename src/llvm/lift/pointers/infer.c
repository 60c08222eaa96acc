/* Infers pointees by unification on a union-find forest, as in Steensgaard's analysis (1996), in near-linear time.
 *
 * Any choice gives a right module, since a cast mends each disagreement; a good one gives few casts. So evidence is
 * taken from the strongest down, and what contradicts earlier evidence is ignored: what a definition says, then the
 * casts that built-ins asked for, then accesses, and last the values that flow into one another. */
#include "llvm/lift/pointers/infer.h"

/* A class of pointers with one pointee. Node 0 stands for whatever is no pointer, or is a constant. */
typedef struct PointerClass {
    uint32_t parent;
    uint32_t held; /* The class of the pointers stored there, if `pointee` is an opaque pointer. */
    LirType pointee, handle;
} PointerClass;

typedef struct Inference {
    Arena *arena;
    LirModule *module;
    VEC(PointerClass) nodes;
    uint32_t *node_of;   /* By value id. */
    uint32_t *result_of; /* By the id of a function's value. */
} Inference;

static PointerClass *root(const Inference *in, uint32_t index)
{
    PointerClass *nodes = in->nodes.items;
    while (nodes[index].parent != index)
        index = nodes[index].parent = nodes[nodes[index].parent].parent;
    return &nodes[index];
}

static uint32_t new_node(Inference *in, LirType type)
{
    if (type->kind != LIR_TYPE_POINTER && type->kind != LIR_TYPE_TARGET)
        return 0;
    PointerClass node = {in->nodes.count, 0, type->element, type->kind == LIR_TYPE_TARGET ? type : NULL};
    vec_push(in->arena, &in->nodes, node);
    return node.parent;
}

static uint32_t operand_node(const Inference *in, const LirValue *inst, uint32_t index)
{
    return in->node_of[lir_operand(inst, index)->id];
}

static void suggest(const Inference *in, uint32_t index, LirType pointee)
{
    PointerClass *node = root(in, index);
    if (index && !node->pointee && !node->handle)
        node->pointee = pointee;
}

static uint32_t held_by(Inference *in, uint32_t index)
{
    const PointerClass *node = root(in, index);
    if (node->pointee && !node->held) {
        uint32_t held = new_node(in, node->pointee);
        root(in, index)->held = held;
    }
    return root(in, index)->held;
}

static bool is_opaque(LirType type)
{
    return type->kind == LIR_TYPE_POINTER && !type->element;
}

/* A pointer to an opaque pointer may turn out to be one to a handle. */
static bool pointees_agree(LirType first, LirType second)
{
    return !first || !second || first == second || (is_opaque(first) && second->kind == LIR_TYPE_TARGET) ||
           (is_opaque(second) && first->kind == LIR_TYPE_TARGET);
}

static void unite(Inference *in, uint32_t first, uint32_t second)
{
    while (first && second) {
        uint32_t first_held = held_by(in, first), second_held = held_by(in, second);
        PointerClass *kept = root(in, first), *merged = root(in, second);
        bool has_handle = kept->handle || merged->handle;
        if (kept == merged || !pointees_agree(kept->pointee, merged->pointee) ||
            (kept->handle && merged->handle && kept->handle != merged->handle) ||
            (has_handle && (kept->pointee || merged->pointee)))
            return;
        merged->parent = kept->parent;
        kept->pointee = kept->pointee ? kept->pointee : merged->pointee;
        kept->handle = kept->handle ? kept->handle : merged->handle;
        kept->held = first_held ? first_held : second_held;
        first = first_held;
        second = second_held;
    }
}

static LirType addressed_type(const LirValue *gep)
{
    LirType type = gep->pointee;
    for (uint32_t i = 2; i < gep->count; i++)
        type = lir_member_type(type, lir_operand(gep, i)->bits);
    return type;
}

static void define(Inference *in, LirValue *value)
{
    uint32_t node = in->node_of[value->id] = new_node(in, value->type);
    if (value->op == LIR_GLOBAL || value->op == LIR_ALLOCA)
        suggest(in, node, value->pointee);
    else if (value->op == LIR_GEP)
        suggest(in, node, addressed_type(value));
    else if (value->op == LIR_PARAMETER)
        for (const LirAttribute *attribute = value->attributes; attribute; attribute = attribute->next)
            suggest(in, node, attribute->type);
}

static void learn_from_cast(Inference *in, LirValue *inst)
{
    if (inst->op == LIR_BITCAST)
        unite(in, operand_node(in, inst, 0), in->node_of[inst->id]);
}

/* The optimizer addresses everything in bytes, so that says nothing. */
static void learn_from_access(Inference *in, LirValue *inst)
{
    if (inst->op == LIR_LOAD)
        suggest(in, operand_node(in, inst, 0), inst->type);
    else if (inst->op == LIR_STORE)
        suggest(in, operand_node(in, inst, 0), lir_operand(inst, 1)->type);
    else if (inst->op == LIR_GEP && inst->pointee != in->module->i8)
        suggest(in, operand_node(in, inst, 0), inst->pointee);
}

static void learn_from_call(Inference *in, const LirValue *call)
{
    const LirFunction *callee = lir_callee(call);
    if (!callee)
        return;
    for (uint32_t i = 0; i < call->count && i < callee->signature->count; i++)
        unite(in, in->node_of[callee->parameters[i]->id], operand_node(in, call, i));
    unite(in, in->result_of[callee->value.id], in->node_of[call->id]);
}

static void learn_from_flow(Inference *in, LirValue *inst)
{
    uint32_t node = in->node_of[inst->id];
    switch (inst->op) {
    case LIR_PHI:
    case LIR_SELECT:
    case LIR_ADDRSPACECAST:
        for (uint32_t i = 0; i < inst->count; i++)
            unite(in, node, operand_node(in, inst, i));
        break;
    case LIR_LOAD: unite(in, held_by(in, operand_node(in, inst, 0)), node); break;
    case LIR_STORE: unite(in, held_by(in, operand_node(in, inst, 0)), operand_node(in, inst, 1)); break;
    case LIR_CALL: learn_from_call(in, inst); break;
    case LIR_RET:
        if (inst->count)
            unite(in, in->result_of[inst->block->function->value.id], operand_node(in, inst, 0));
        break;
    default: break;
    }
}

/* Pointers may point to themselves, so the type is cut off at some depth. */
static LirType inferred(const Inference *in, uint32_t index, LirType type, uint32_t depth)
{
    enum { MOST_DEPTH = 4 };
    const PointerClass *node = root(in, index);
    if (!is_opaque(type) || depth == MOST_DEPTH || (!node->handle && !node->pointee))
        return type;
    if (node->handle)
        return node->handle;
    bool holds_itself = root(in, node->held) == node;
    return lir_typed_pointer(in->module, type->space,
                             inferred(in, node->held, node->pointee, holds_itself ? MOST_DEPTH : depth + 1));
}

static void retype(Inference *in, LirValue *value)
{
    uint32_t node = in->node_of[value->id];
    if (!node)
        return;
    if (value->op == LIR_GLOBAL || value->op == LIR_ALLOCA)
        value->pointee = inferred(in, root(in, node)->held, value->pointee, 1);
    value->type = inferred(in, node, value->type, 0);
}

static void retype_signature(Inference *in, LirFunction *function)
{
    LirTypeInfo signature = *function->signature;
    LirType *parameters = NEW_UNSET(in->arena, LirType, signature.count);
    for (uint32_t i = 0; i < signature.count; i++) {
        retype(in, function->parameters[i]);
        parameters[i] = function->parameters[i]->type;
    }
    signature.members = parameters;
    signature.element = inferred(in, in->result_of[function->value.id], signature.element, 0);
    function->signature = lir_type(in->module, signature);
}

void lir_infer_pointees(Arena *scratch, LirModule *module)
{
    static void (*const STEPS[])(Inference *, LirValue *) = {
        define, learn_from_cast, learn_from_access, learn_from_flow, retype,
    };
    Inference in = {.arena = scratch, .module = module};
    in.node_of = NEW_ARRAY(scratch, uint32_t, module->value_count);
    in.result_of = NEW_ARRAY(scratch, uint32_t, module->value_count);
    vec_push(scratch, &in.nodes, (PointerClass){0});
    VEC_EACH(LirGlobal *, global, &module->globals)
        define(&in, &(*global)->value);
    VEC_EACH(LirFunction *, function, &module->functions) {
        in.result_of[(*function)->value.id] = new_node(&in, (*function)->signature->element);
        for (uint32_t i = 0; i < (*function)->signature->count; i++)
            define(&in, (*function)->parameters[i]);
    }
    for (size_t step = 0; step < COUNT_OF(STEPS); step++)
        VEC_EACH(LirFunction *, function, &module->functions)
            LIR_EACH_BLOCK(block, *function)
                LIR_EACH_INST(inst, block)
                    STEPS[step](&in, inst);
    VEC_EACH(LirGlobal *, global, &module->globals)
        retype(&in, &(*global)->value);
    VEC_EACH(LirFunction *, function, &module->functions)
        retype_signature(&in, *function);
}
