/* Surveys the call graph from the entry points and exports, by a depth-first search. */
#include "spirv/optimize/memory.h"
#include "spirv/optimize/passes.h"

typedef struct CallSurvey {
    Optimizer *o;
    Words stack, order;
    bool *is_on_path; /* By function. */
} CallSurvey;

enum { LEAVING = 1u << 30 };

static OptFunction *reach(CallSurvey *s, Id id)
{
    OptFunction *function = opt_function(s->o, id);
    uint32_t index = (uint32_t)(function - s->o->functions.items);
    function->is_recursive |= s->is_on_path[index];
    vec_push(s->o->pass_arena, &s->stack, index);
    return function;
}

static void reach_operands(CallSurvey *s, const OptNode *node, bool may_inline)
{
    if (set_is_debug((Kind)node->set))
        return;
    OPT_EACH_OPERAND(index, node) {
        if (opt_operand(s->o, node, index)->opcode != OpFunction)
            continue;
        OptFunction *callee = reach(s, node->words[index]);
        callee->calls++;
        callee->is_named_elsewhere |= !may_inline || node->opcode != OpFunctionCall || index != FunctionCall_Function;
    }
}

static void reach_roots(CallSurvey *s)
{
    Optimizer *o = s->o;
    VEC_EACH(const EntryPoint, entry, &o->annotations->entry_points)
        reach(s, entry->function)->is_entry_point = true;
    VEC_EACH(OptFunction, function, &o->functions) {
        if (function->entry && linkage_of(o->annotations, function->node->id).present)
            reach(s, function->node->id)->is_named_elsewhere = true;
    }
    for (Section section = SECTION_GLOBALS; section <= SECTION_TRAILER; section++) {
        EACH_NODE(global, o->b, section) {
            Opcode opcode = inst_opcode(global->words);
            if (opcode_is_extended(opcode) || opcode == OpConstantFunctionPointerINTEL)
                reach_operands(s, opt_node(o, inst_result(global->words)), false);
        }
    }
}

Words opt_survey_calls(Optimizer *o)
{
    CallSurvey s = {.o = o, .is_on_path = NEW_ARRAY(o->pass_arena, bool, o->functions.count)};
    reach_roots(&s);
    while (s.stack.count) {
        uint32_t index = vec_pop(&s.stack);
        if (index & LEAVING) {
            s.is_on_path[index - LEAVING] = false;
            vec_push(o->arena, &s.order, index - LEAVING);
            continue;
        }
        OptFunction *function = &o->functions.items[index];
        if (function->is_reached)
            continue;
        function->is_reached = s.is_on_path[index] = true;
        vec_push(o->pass_arena, &s.stack, index | LEAVING);
        OPT_EACH_BLOCK(block, function) {
            OPT_EACH_NODE(node, block) {
                if (node->effects & EFFECT_WRITES && node->opcode != OpStore)
                    reach_operands(&s, node, !function->is_frozen);
            }
        }
    }
    return s.order;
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
    return !linkage_of(o->annotations, function->node->id).present;
}
