/* The words for what spirv/analysis/structure.h finds. A function gets one such error, since its constructs mean little
 * after the first. */
#include "spirv/validate/core/core.h"

/* Each follows "%from branches to %to, ", and is followed by the construct. */
static const char *branch_fault_text(FlowFaultKind kind)
{
    switch (kind) {
    case FLOW_NO_LOOP_MERGE: return "which makes a loop, but has no OpLoopMerge";
    case FLOW_SECOND_BACK_EDGE: return "which already has a back edge; a loop may have only one";
    case FLOW_BACK_EDGE_OUTSIDE_CONTINUE: return "but the back edge must end the continue construct of";
    case FLOW_STRAY_LATCH: return "but may only repeat or leave";
    case FLOW_BAD_CASE_EXIT: return "which leaves its case but is no case of";
    case FLOW_FALLS_TWICE: return "but its case already falls through to another of";
    case FLOW_FALLEN_INTO_TWICE: return "into which another case falls too, in";
    case FLOW_BAD_EXIT: return "which is no structured exit from";
    case FLOW_BAD_ENTRY: return "which is in the middle of";
    case FLOW_BREAK_IN_CONTINUE: return "but only the back edge's block may leave the continue construct of";
    case FLOW_CASE_OUTSIDE: return "but a case must lie within";
    case FLOW_CASE_ORDER: return "whose case falls through, and so must come just before its target in";
    default: return "";
    }
}

static void reject_branch(Checker *c, const Function *function, FlowFault fault)
{
    static const char kinds[][20] = {
        [CONSTRUCT_FUNCTION] = "function", [CONSTRUCT_SELECTION] = "selection",         [CONSTRUCT_SWITCH] = "switch",
        [CONSTRUCT_LOOP] = "loop",         [CONSTRUCT_CONTINUE] = "continue construct",
    };
    const Block *blocks = function->blocks;
    const Construct *about = fault.construct;
    Inst branch = blocks[fault.block].terminator;
    Id target = block_id(&blocks[fault.other]);
    uint32_t operand = WHOLE_INST;
    EACH_TARGET(index, c->module, branch) {
        if (operand == WHOLE_INST && branch[index] == target)
            operand = index;
    }
    const char *construct =
        about ? arena_format(c->arena, " the %s at %s", kinds[about->kind], id_name(c, block_id(&blocks[about->entry])))
              : "";
    reject(c, branch, operand, "%s branches to %s, %s%s", id_name(c, block_id(&blocks[fault.block])),
           id_name(c, target), branch_fault_text(fault.kind), construct);
    if (about)
        add_note(c, blocks[about->kind == CONSTRUCT_CONTINUE ? about->loop->entry : about->entry].merge,
                 "the %s is declared here", kinds[about->kind]);
}

void reject_flow(Checker *c, const Function *function, FlowFault fault)
{
    const Block *block = &function->blocks[fault.block];
    const Block *other = fault.other == NO_NODE ? block : &function->blocks[fault.other];
    const char *name = id_name(c, block_id(block));
    uint32_t operand = fault.kind == FLOW_CONTINUE_NOT_DOMINATED ? LoopMerge_ContinueTarget : LoopMerge_MergeBlock;
    switch (fault.kind) {
    case FLOW_BEFORE_DOMINATOR:
        reject(c, block->label, WHOLE_INST, "the block %s must come after %s, which dominates it", name,
               id_name(c, block_id(other)));
        note_defined(c, block_id(other));
        break;
    case FLOW_SHARED_MERGE:
        reject(c, block->merge, operand, "%s is already the merge block of %s", id_name(c, block->merge[operand]),
               id_name(c, block_id(other)));
        add_note(c, other->merge, "as declared here");
        break;
    case FLOW_MERGE_NOT_DOMINATED:
    case FLOW_CONTINUE_NOT_DOMINATED:
        reject(c, block->merge, operand, "the header %s must strictly dominate its %s %s, but another path leads there",
               name, operand == LoopMerge_MergeBlock ? "merge block" : "continue target",
               id_name(c, block->merge[operand]));
        note_defined(c, block->merge[operand]);
        break;
    case FLOW_TOO_DEEP:
        reject(c, block->merge, WHOLE_INST, "constructs lie %u deep, but the limit is %u", fault.construct->depth,
               c->options.max_control_flow_nesting_depth);
        break;
    case FLOW_NO_BACK_EDGE:
        reject(c, block->merge, WHOLE_INST, "nothing branches back to the loop header %s", name);
        break;
    case FLOW_NO_SELECTION_MERGE:
        reject(c, block->terminator, WHOLE_INST,
               "the paths from %s part, so an OpSelectionMerge must say where they meet", name);
        break;
    case FLOW_END_IN_CONTINUE:
        reject(c, block->terminator, WHOLE_INST,
               "%s lies in a continue construct, where every path must reach the back edge", name);
        break;
    default: reject_branch(c, function, fault);
    }
}
