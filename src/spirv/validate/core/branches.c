/* SPIR-V 3.3.17: control-flow instructions, one at a time. flow.c looks at whole functions. */
#include "spirv/validate/core/core.h"

static bool expect_label(Checker *c, Inst inst, uint32_t operand)
{
    if (block_index(&c->functions, c->function, inst[operand]) != NO_NODE)
        return true;
    if (expect_defined_by(c, inst, operand, OpLabel)) {
        reject(c, inst, operand, "%s is a block of another function", id_name(c, inst[operand]));
        note_defined(c, inst[operand]);
    }
    return false;
}

static void check_targets(Checker *c, Inst inst)
{
    EACH_TARGET(operand, c->module, inst) {
        if (expect_label(c, inst, operand) && inst[operand] == block_id(c->function->blocks))
            reject(c, inst, operand, "%s is the function's first block, to which nothing may branch",
                   id_name(c, inst[operand]));
    }
}

static void check_conditional(Checker *c, Inst inst)
{
    uint32_t weights = inst_size(inst) - BranchConditional_BranchWeights;
    expect_operand(c, inst, BranchConditional_Condition, BOOL_SCALAR);
    check_targets(c, inst);
    if (weights != 0 && weights != 2)
        reject(c, inst, BranchConditional_BranchWeights, "there must be two branch weights or none, not %u", weights);
    if (c->minor >= 6 && inst[BranchConditional_TrueLabel] == inst[BranchConditional_FalseLabel])
        reject(c, inst, BranchConditional_FalseLabel, "from SPIR-V 1.6 on, the two labels must differ");
}

static void check_switch(Checker *c, Inst inst)
{
    Type selector = operand_type(c, inst, Switch_Selector);
    if (!expect_operand(c, inst, Switch_Selector, INT_SCALAR))
        return;
    uint32_t literal_words = (uint32_t)(((uint64_t)selector->width + 31) / 32);
    uint32_t cases = (inst_size(inst) - Switch_Target) / (literal_words + 1);
    check_targets(c, inst);
    if (cases > c->options.max_switch_branches)
        reject(c, inst, WHOLE_INST, "there are %u cases, but the limit is %u", cases, c->options.max_switch_branches);
    for (uint32_t index = 0; index < cases; index++)
        check_literal(c, inst, Switch_Target + index * (literal_words + 1), selector);
}

static void check_selection_merge(Checker *c, Inst inst)
{
    expect_label(c, inst, SelectionMerge_MergeBlock);
}

static void check_loop_controls(Checker *c, Inst inst)
{
    enum {
        UNROLLING = LoopControlUnroll | LoopControlPeelCount | LoopControlPartialCount,
        EARLIER_PARAMETERS = LoopControlDependencyLength | LoopControlMinIterations | LoopControlMaxIterations,
    };
    uint32_t controls = inst[LoopMerge_LoopControl], unrolling = controls & UNROLLING;
    uint32_t multiple = LoopMerge_LoopControl + 1 + (uint32_t)__builtin_popcount(controls & EARLIER_PARAMETERS);
    if (controls & LoopControlDontUnroll && unrolling)
        reject(c, inst, LoopMerge_LoopControl, "DontUnroll and %s exclude each other",
               value_name(KindLoopControl, unrolling & -unrolling));
    if (controls & LoopControlIterationMultiple && inst[multiple] == 0)
        reject(c, inst, multiple, "the IterationMultiple may not be 0");
}

static void check_loop_merge(Checker *c, Inst inst)
{
    Id merge = inst[LoopMerge_MergeBlock];
    expect_label(c, inst, LoopMerge_MergeBlock);
    expect_label(c, inst, LoopMerge_ContinueTarget);
    if (merge == block_id(c->block) || merge == inst[LoopMerge_ContinueTarget])
        reject(c, inst, LoopMerge_MergeBlock, "%s cannot be both the merge block and the %s", id_name(c, merge),
               merge == block_id(c->block) ? "header" : "continue target");
    check_loop_controls(c, inst);
}

static bool is_fixed_pointer(const Checker *c, Type type)
{
    return type_is(type, POINTER_TYPE) && c->addressing_model == AddressingModelLogical &&
           !has_capability(c, CapabilityVariablePointersStorageBuffer);
}

static void check_return(Checker *c, Inst inst)
{
    Type wanted = result_type(c, c->function->inst), given = operand_type(c, inst, ReturnValue_Value);
    Id function = c->function->id;
    Opcode fitting = wanted->opcode == OpTypeVoid ? OpReturn : OpReturnValue;
    if (inst_opcode(inst) != fitting) {
        reject(c, inst, WHOLE_INST, "%s returns %s, so this must be an %s", id_name(c, function), type_text(c, wanted),
               opcode_name(fitting));
        note_defined(c, function);
    } else if (fitting == OpReturnValue && given != wanted) {
        reject(c, inst, ReturnValue_Value, "%s is %s, but %s returns %s", id_name(c, inst[ReturnValue_Value]),
               a_type(c, given), id_name(c, function), a_type(c, wanted));
        note_defined(c, function);
    } else if (is_fixed_pointer(c, wanted) && !has_flag(c, WHORL_RELAX_LOGICAL_POINTER)) {
        expect_capability(c, inst, ReturnValue_Value, CapabilityVariablePointersStorageBuffer, "returning a pointer");
    }
}

static void check_phi(Checker *c, Inst inst)
{
    Type type = result_type(c, inst);
    if (type->opcode == OpTypeVoid)
        reject(c, inst, RESULT_TYPE, "the result may not be void");
    else if (is_fixed_pointer(c, type))
        expect_capability(c, inst, RESULT_TYPE, CapabilityVariablePointersStorageBuffer, "a choice of pointers");
    else if (type->bits & (SAMPLED_IMAGE_TYPE | IMAGE_TYPE | SAMPLER_TYPE) &&
             !has_flag(c, WHORL_BEFORE_HLSL_LEGALIZATION) && (type->opcode == OpTypeSampledImage || c->shader))
        expect_capability(c, inst, RESULT_TYPE, CapabilityBindlessTextureNV, "a choice of images or samplers");
    for (uint32_t operand = Phi_Variables; operand < inst_size(inst); operand += 2) {
        /* It may be a forward reference, whose sort was not known when the ids were checked. */
        if (inst_opcode(operand_def(c, inst, operand)) == OpFunction)
            reject(c, inst, operand, "%s is a function, where a value is needed", id_name(c, inst[operand]));
        expect_operand_type(c, inst, operand, type);
        expect_label(c, inst, operand + 1);
    }
}

static void check_abort(Checker *c, Inst inst)
{
    Type wanted = type_by_id(c, inst[AbortKHR_MessageType]), given = operand_type(c, inst, AbortKHR_Message);
    if (given == NO_TYPE || (given != wanted && !types_match_logically(c, given, wanted, MATCH_PARTS)))
        reject_type(c, inst, AbortKHR_Message, "a logical match of %s", id_name(c, inst[AbortKHR_MessageType]));
}

Rule *branch_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpBranch: return check_targets;
    case OpBranchConditional: return check_conditional;
    case OpSwitch: return check_switch;
    case OpSelectionMerge: return check_selection_merge;
    case OpLoopMerge: return check_loop_merge;
    case OpReturn:
    case OpReturnValue: return check_return;
    case OpPhi: return check_phi;
    case OpAbortKHR: return check_abort;
    default: return NULL;
    }
}
