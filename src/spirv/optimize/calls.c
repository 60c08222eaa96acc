/* Surveys the call graph from the entry points and exports, by a depth-first search. */
#include "spirv/optimize/memory.h"
#include "spirv/optimize/passes.h"

/* A function is pushed once for each reference to it, and again to be left. */
typedef struct CallVisit {
    OptFunction *function;
    bool is_leaving;
} CallVisit;

typedef struct CallSurvey {
    Optimizer *o;
    VEC(CallVisit) stack;
} CallSurvey;

void opt_add_references(Optimizer *o, const OptNode *node)
{
    if (set_is_debug((Kind)node->set))
        return;
    OPT_EACH_OPERAND(index, node) {
        bool is_call = node->opcode == OpFunctionCall && index == FunctionCall_Function;
        if (is_call || id_opcode(o->module, node->words[index]) == OpFunction)
            vec_push(o->arena, &o->references, (OptReference){node->words[index], is_call});
    }
}

static OptFunction *reach(CallSurvey *s, Id id)
{
    OptFunction *function = opt_function(s->o, id);
    function->is_recursive |= function->is_on_path;
    vec_push(s->o->pass_arena, &s->stack, (CallVisit){function});
    return function;
}

static void reach_references(CallSurvey *s, uint32_t first, uint32_t count, bool may_inline)
{
    for (uint32_t at = first; at < first + count; at++) {
        OptReference reference = s->o->references.items[at];
        OptFunction *callee = reach(s, reference.function);
        callee->calls++;
        callee->is_named_elsewhere |= !may_inline || !reference.is_call;
    }
}

static void reach_roots(CallSurvey *s)
{
    Optimizer *o = s->o;
    VEC_EACH(const EntryPoint, entry, &o->annotations->entry_points)
        reach(s, entry->function)->is_entry_point = true;
    VEC_EACH(OptFunction *, function, &o->functions) {
        if ((*function)->entry && linkage_of(o->annotations, (*function)->node.id).present)
            reach(s, (*function)->node.id)->is_named_elsewhere = true;
    }
    uint32_t first = o->references.count;
    for (Section section = SECTION_GLOBALS; section <= SECTION_TRAILER; section++) {
        EACH_NODE(global, o->b, section) {
            Opcode opcode = inst_opcode(global->words);
            if (opcode_is_extended(opcode) || opcode == OpConstantFunctionPointerINTEL)
                opt_add_references(o, opt_node(o, inst_result(global->words)));
        }
    }
    reach_references(s, first, o->references.count - first, false);
}

OptFunctions opt_survey_calls(Optimizer *o)
{
    CallSurvey s = {o};
    OptFunctions order = {0};
    reach_roots(&s);
    while (s.stack.count) {
        CallVisit visit = vec_pop(&s.stack);
        OptFunction *function = visit.function;
        if (visit.is_leaving) {
            function->is_on_path = false;
            vec_push(o->arena, &order, function);
        } else if (!function->is_reached) {
            function->is_reached = function->is_on_path = true;
            vec_push(o->pass_arena, &s.stack, (CallVisit){function, true});
            reach_references(&s, function->first_reference, function->reference_count, !function->is_frozen);
        }
    }
    return order;
}

/* A kernel's loop is not taken to end, and a weak definition may be replaced when the module is linked. */
bool opt_only_reads(Optimizer *o, OptFunction *function)
{
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        if ((block->loop || function->is_irreducible) && !o->is_structured)
            return false;
        OPT_EACH_NODE(node, block) {
            const OptNode *root = node->opcode == OpStore ? opt_root_of(o, opt_pointer_of(o, node)) : NULL;
            if (opt_must_stay(o, node) &&
                !(root && root->opcode == OpVariable && root->block && opt_is_plain_access(o, node)))
                return false;
        }
    }
    return !linkage_of(o->annotations, function->node.id).present;
}
