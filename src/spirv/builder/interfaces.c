/* Completing entry points' interfaces. SPIR-V 1.4 lists every global variable that an entry point uses, and earlier
 * versions list its inputs and outputs. */
#include "spirv/analysis/annotations.h"
#include "spirv/analysis/calls.h"
#include "spirv/analysis/types.h"
#include "spirv/builder/internal.h"

typedef struct InterfaceLister {
    Builder *b;
    Arena *arena;
    const Module *module;
    Functions functions;
    CallGraph calls;
    Words *variables;         /* By function: those that it uses itself. */
    bool *is_summarized;      /* Its variables include those of all that it calls. */
    uint32_t *function_marks; /* The number of the last walk that met each. */
    uint32_t *slot_marks;
    uint32_t walk;
    Words pending, operands;
} InterfaceLister;

static bool mark_id(InterfaceLister *l, Id id)
{
    uint32_t *mark = &l->slot_marks[id_slot(l->module, id)];
    bool is_new = *mark != l->walk;
    *mark = l->walk;
    return is_new;
}

static bool must_be_listed(Inst variable, uint32_t version)
{
    uint32_t storage_class = variable[Variable_StorageClass];
    return storage_class == StorageClassInput || storage_class == StorageClassOutput ||
           (storage_class != StorageClassFunction && version >= WHORL_SPIRV_VERSION(1, 4));
}

/* A constant expression or another variable's initializer may hide a variable. */
static void find_variables(InterfaceLister *l, const Function *function, uint32_t version)
{
    const Module *module = l->module;
    l->walk++;
    EACH_INST_IN(inst, function->inst, function->end) {
        EACH_ID_USE(index, module, inst) {
            if (index >= inst_first_operand(inst) && id_def(module, inst[index]) < module->code)
                vec_push(l->arena, &l->pending, inst[index]);
        }
        while (l->pending.count) {
            Id id = vec_pop(&l->pending);
            Inst used = id_def(module, id);
            if (!id_type(module, id) || used >= module->code || !mark_id(l, id))
                continue;
            if (inst_is_variable(used) && must_be_listed(used, version))
                vec_push(l->arena, &l->variables[function->index], id);
            EACH_ID_USE(index, module, used) {
                if (inst_opcode(used) != OpExtInst)
                    vec_push(l->arena, &l->pending, used[index]);
            }
        }
    }
}

/* Many entry points may share a deep tree of calls. While the sets are small, each function takes in its callees', so
 * that no entry point need walk that tree. */
static void summarize(InterfaceLister *l, uint32_t function)
{
    enum { LARGEST_SUMMARY = 64 };
    Words *variables = &l->variables[function];
    l->walk++;
    VEC_EACH(const Id, variable, variables)
        mark_id(l, *variable);
    EACH_EDGE(callee, &l->calls.callees, function) {
        if (!l->is_summarized[callee] || variables->count > LARGEST_SUMMARY)
            return;
        VEC_EACH(const Id, variable, &l->variables[callee]) {
            if (mark_id(l, *variable))
                vec_push(l->arena, variables, *variable);
        }
    }
    l->is_summarized[function] = variables->count <= LARGEST_SUMMARY;
}

static void reach(InterfaceLister *l, uint32_t function)
{
    if (l->function_marks[function] != l->walk)
        vec_push(l->arena, &l->pending, function);
    l->function_marks[function] = l->walk;
}

static bool complete(InterfaceLister *l, BuildNode *entry_point)
{
    Inst inst = entry_point->words;
    const Function *root = function_by_id(&l->functions, inst[EntryPoint_EntryPoint]);
    if (!root)
        return false;
    l->walk++;
    l->operands.count = 0;
    vec_append(l->arena, &l->operands, inst + 1, inst_size(inst) - 1);
    for (uint32_t i = EntryPoint_Name + string_words(inst_string(inst, EntryPoint_Name)); i < inst_size(inst); i++)
        mark_id(l, inst[i]);
    reach(l, root->index);
    while (l->pending.count) {
        uint32_t function = vec_pop(&l->pending);
        VEC_EACH(const Id, variable, &l->variables[function]) {
            if (mark_id(l, *variable))
                vec_push(l->arena, &l->operands, *variable);
        }
        if (l->is_summarized[function])
            continue;
        EACH_EDGE(callee, &l->calls.callees, function)
            reach(l, callee);
    }
    bool grew = l->operands.count >= inst_size(inst);
    if (grew)
        build_rewrite(l->b, entry_point, OpEntryPoint, 0, l->operands.items, l->operands.count);
    return grew;
}

bool build_list_interfaces(Builder *b, const Module *module, uint32_t version)
{
    Arena *arena = arena_new(b->job);
    InterfaceLister l = {.b = b, .arena = arena, .module = module, .functions = functions_of(arena, module)};
    l.calls = call_graph_of(arena, &l.functions);
    l.variables = NEW_ARRAY(arena, Words, l.functions.count);
    l.function_marks = NEW_ARRAY(arena, uint32_t, l.functions.count);
    l.slot_marks = NEW_ARRAY(arena, uint32_t, module->slot_count);
    EACH_FUNCTION(function, &l.functions)
        find_variables(&l, function, version);
    l.is_summarized = NEW_ARRAY(arena, bool, l.functions.count);
    for (uint32_t i = 0; i < l.calls.acyclic_count; i++)
        summarize(&l, l.calls.order[i]);
    bool changed = false;
    EACH_NODE(node, b, SECTION_ENTRY_POINTS) {
        if (inst_opcode(node->words) == OpEntryPoint)
            changed |= complete(&l, node);
    }
    arena_free(arena);
    return changed;
}
