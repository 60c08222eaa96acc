/* Stage 1: one walk that checks where each instruction stands, and that each id names the right sort of thing and is
 * defined in time. It is the gate for all other rules, so it takes nothing on trust. */
#include "check/frame.h"

/* What an id is, once its definition has been passed. 0 until then. */
enum {
    SORT_VALUE = 1,
    SORT_TYPE = 2,
    SORT_NON_SEMANTIC = 4,
    SORT_DEBUG = 8,
    SORT_OTHER = 16,
    SORT_FORWARD_POINTER = 32
};

/* Of an opcode, beside the sorts that its operands may have. */
enum { TRAIT_DECLARES_TYPE = 32, TRAIT_PLAIN = 64, SORT_MASK = 31 };

typedef struct Walk {
    Checker *c;
    uint8_t *sorts;               /* By slot. */
    uint8_t traits[OPCODE_LIMIT]; /* Of the opcodes in c->opcodes. */
    VEC(Inst) types;
    Map reported; /* Ids with no definition, which get one error each. */
} Walk;

static unsigned operand_sorts(Opcode opcode)
{
    enum { VALUES = SORT_VALUE | SORT_DEBUG, TYPES = VALUES | SORT_TYPE };
    switch (opcode) {
    case OpSource:
    case OpName:
    case OpMemberName:
    case OpString:
    case OpLine:
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorate:
    case OpMemberDecorateIdEXT:
    case OpMemberDecorateString:
    case OpGroupDecorate:
    case OpGroupMemberDecorate:
    case OpFunction:
    case OpSizeOf:
    case OpCooperativeMatrixLengthNV:
    case OpCooperativeMatrixLengthKHR:
    case OpUntypedArrayLengthKHR:
    case OpUntypedVariableKHR:
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR:
    case OpAsmINTEL:
    case OpAbortKHR: return TYPES | SORT_OTHER;
    case OpConstantSizeOfEXT:
    case OpBufferPointerEXT:
    case OpUntypedImageTexelPointerEXT: return TYPES;
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR:
    case OpExtInstImport:
    case OpSelectionMerge:
    case OpLoopMerge:
    case OpBranch:
    case OpBranchConditional:
    case OpSwitch:
    case OpPhi:
    case OpAliasScopeDeclINTEL:
    case OpAliasScopeListDeclINTEL: return VALUES | SORT_OTHER;
    default: return opcode_is_type(opcode) ? TYPES : VALUES;
    }
}

/* The sorts that depend on more than the opcode. */
static unsigned further_sorts(const Checker *c, Inst inst)
{
    if (inst_opcode(inst) == OpSpecConstantOp) {
        Opcode operation = inst[SpecConstantOp_Opcode];
        return operation == OpCooperativeMatrixLengthNV || operation == OpCooperativeMatrixLengthKHR ? SORT_TYPE : 0;
    }
    if (is_non_semantic(c, inst))
        return SORT_TYPE | SORT_NON_SEMANTIC;
    Kind set = inst_opcode(inst) == OpExtInst ? id_set(c->module, inst[ExtInst_Set]) : KindNone;
    return set == KindDebugInfo || set == KindClDebug ? SORT_TYPE : 0;
}

static bool debug_operand_may_come_later(const Checker *c, Inst inst, uint32_t index)
{
    Kind set = id_set(c->module, inst[ExtInst_Set]);
    uint32_t number = inst[ExtInst_Instruction];
    if (set == KindClDebug)
        return number == ClDebug_DebugFunction
                   ? index == ClDebug_DebugFunction_Function
                   : number == ClDebug_DebugTypeComposite && index >= ClDebug_DebugTypeComposite_Members;
    if (set == KindDebugInfo)
        return number == DebugInfo_DebugFunction
                   ? index == DebugInfo_DebugFunction_Function
                   : number == DebugInfo_DebugTypeComposite && index >= DebugInfo_DebugTypeComposite_Members;
    return set == KindShaderDebug && inst_opcode(inst) == OpExtInstWithForwardRefsKHR;
}

/* SPIR-V 2.4: the operands that may be forward references. */
static bool may_come_later(const Walk *w, Inst inst, uint32_t index)
{
    switch (inst_opcode(inst)) {
    case OpEntryPoint:
    case OpConditionalEntryPointINTEL:
    case OpConditionalCapabilityINTEL:
    case OpConditionalExtensionINTEL:
    case OpExecutionMode:
    case OpExecutionModeId:
    case OpName:
    case OpMemberName:
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorate:
    case OpMemberDecorateIdEXT:
    case OpMemberDecorateString:
    case OpTypeForwardPointer:
    case OpSelectionMerge:
    case OpLoopMerge:
    case OpBranch: return true;
    case OpGroupDecorate:
    case OpGroupMemberDecorate:
    case OpBranchConditional:
    case OpSwitch:
    case OpPhi: return index > 1;
    case OpFunctionCall: return index == FunctionCall_Function;
    case OpConstantFunctionPointerINTEL: return index == ConstantFunctionPointerINTEL_Function;
    case OpEnqueueKernel: return index == EnqueueKernel_Invoke;
    case OpGetKernelNDrangeSubGroupCount:
    case OpGetKernelNDrangeMaxSubGroupSize: return index == GetKernelNDrangeSubGroupCount_Invoke;
    case OpGetKernelWorkGroupSize:
    case OpGetKernelPreferredWorkGroupSizeMultiple: return index == GetKernelWorkGroupSize_Invoke;
    case OpCooperativeMatrixPerElementOpNV: return index == CooperativeMatrixPerElementOpNV_Func;
    case OpCooperativeMatrixReduceNV: return index == CooperativeMatrixReduceNV_Reduce + 1;
    case OpCooperativeMatrixLoadTensorNV: return index > CooperativeMatrixLoadTensorNV_MemoryOperand;
    case OpGraphEntryPointARM: return index == GraphEntryPointARM_Graph;
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR: return index > RESULT_TYPE && debug_operand_may_come_later(w->c, inst, index);
    default: {
        /* Only a pointer: any other type could then hold itself. */
        Opcode named = id_opcode(w->c->module, inst[index]);
        return w->traits[inst_opcode(inst)] & TRAIT_DECLARES_TYPE &&
               w->sorts[id_slot(w->c->module, inst[index])] == SORT_FORWARD_POINTER &&
               (named == OpTypePointer || named == OpTypeUntypedPointerKHR);
    }
    }
}

COLD static void reject_undefined(Walk *w, Inst inst, uint32_t index)
{
    enum { MAX_SUGGESTIONS = 20 }; /* Each looks at every name. */
    Checker *c = w->c;
    if ((*map_at(c->arena, &w->reported, inst[index]))++)
        return;
    const char *name = id_name(c, inst[index]);
    Suggestion suggestion = suggestion_for(str_of(name + 1));
    VEC_EACH(const IdOrigin, origin, &c->module->map.ids) {
        if (w->reported.count > MAX_SUGGESTIONS)
            break;
        if (!is_digit(name[1]) && id_def(c->module, origin->id) != NO_INST)
            suggestion_consider(&suggestion, origin->name);
    }
    reject(c, inst, index, "%s is not defined%s", name, suggestion_text(c->arena, &suggestion, "%"));
}

/* For an operand that is not one of the usual sorts. Returns whether it is a forward reference. */
static bool check_unusual_operand(Walk *w, Inst inst, uint32_t index, unsigned sort)
{
    Checker *c = w->c;
    Id id = inst[index];
    bool is_result_type = inst_kinds(c->module, inst)[index] == KindIdResultType;
    const char *fault;
    if (id_def(c->module, id) == NO_INST) {
        reject_undefined(w, inst, index);
        return true;
    } else if (!sort) {
        if (!is_result_type && may_come_later(w, inst, index))
            return true;
        fault = "is used before its definition";
    } else if (is_result_type) {
        fault = "is no type, and so cannot be the result type";
    } else if (sort & further_sorts(c, inst)) {
        return false;
    } else {
        fault = sort == SORT_TYPE           ? "is a type, where a value is needed"
                : sort == SORT_NON_SEMANTIC ? "is non-semantic, so only non-semantic instructions may use it"
                                            : "is no value";
    }
    reject(c, inst, index, "%s %s", id_name(c, id), fault);
    note_defined(c, id);
    return !sort;
}

static unsigned result_sort(const Walk *w, Inst inst, unsigned traits)
{
    if (inst_entry(inst)->flags & ENTRY_HAS_TYPE)
        return traits & SORT_OTHER && is_non_semantic(w->c, inst) ? SORT_NON_SEMANTIC : SORT_VALUE;
    return traits & TRAIT_DECLARES_TYPE ? SORT_TYPE : traits & SORT_OTHER ? SORT_DEBUG : SORT_OTHER;
}

static inline void check_ids(Walk *w, Inst inst, unsigned traits)
{
    Checker *c = w->c;
    const Module *module = c->module;
    const uint8_t *kinds = inst_kinds(module, inst);
    bool refers_forward = false;
    uint32_t result = 0;
    for (uint32_t index = 1, size = inst_size(inst); index < size; index++) {
        if (kinds[index] == KindIdResult) {
            result = index;
        } else if (kind_is_id_use((Kind)kinds[index])) {
            unsigned sort = w->sorts[id_slot(module, inst[index])] & SORT_MASK;
            if (UNLIKELY(!(sort & (kinds[index] == KindIdResultType ? SORT_TYPE : traits))))
                refers_forward |= check_unusual_operand(w, inst, index, sort);
        }
    }
    if (result) {
        w->sorts[id_slot(module, inst[result])] = (uint8_t)result_sort(w, inst, traits);
        if (UNLIKELY(inst[result] >= module->bound))
            reject(c, inst, result, "the id %u is not below the header's bound of %u", inst[result], module->bound);
    }
    if (UNLIKELY(inst_opcode(inst) == OpExtInstWithForwardRefsKHR) && (!refers_forward || !is_non_semantic(c, inst)))
        reject(c, inst, WHOLE_INST, "is only for a non-semantic instruction that has a forward reference");
}

void check_structure(Checker *c)
{
    Walk w;
    w.c = c;
    w.sorts = NEW_ARRAY(c->arena, uint8_t, c->module->slot_count);
    w.reported = (Map){0};
    memset(&w.types, 0, sizeof w.types);
    Position position = {0};
    EACH_INST(inst, c->module) {
        Opcode opcode = inst_opcode(inst);
        if (UNLIKELY(!uses_opcode(c, opcode))) {
            bits_add(c->opcodes, opcode);
            w.traits[opcode] = (uint8_t)(operand_sorts(opcode) | (opcode_is_type(opcode) ? TRAIT_DECLARES_TYPE : 0) |
                                         (is_plain_opcode(opcode) ? TRAIT_PLAIN : 0));
        }
        unsigned traits = w.traits[opcode];
        check_ids(&w, inst, traits);
        if (LIKELY(traits & TRAIT_PLAIN && position.within == WITHIN_BLOCK)) {
            position.may_lead = OpNop;
            continue;
        }
        check_position(c, &position, inst);
        if (traits & TRAIT_DECLARES_TYPE || opcode == OpTypeForwardPointer)
            vec_push(c->arena, &w.types, inst);
        if (opcode == OpTypeForwardPointer && operand_def(c, inst, TypeForwardPointer_PointerType) > inst)
            w.sorts[id_slot(c->module, inst[TypeForwardPointer_PointerType])] = SORT_FORWARD_POINTER;
    }
    check_end_position(c, &position);
    if (c->errors)
        job_stop(c->job);
    summarize_types(c, w.types.items, w.types.count);
}
