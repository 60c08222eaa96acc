/* Stage 1: one walk that checks where each instruction stands, and that each id names the right sort of thing and is
 * defined in time. It is the gate for all other rules, so it takes nothing on trust. */
#include "spirv/validate/frame.h"

/* What an id is, once its definition has been passed. */
enum {
    SORT_VALUE = 1 << 0,
    SORT_TYPE = 1 << 1,
    SORT_FUNCTION = 1 << 2,
    SORT_FUNCTION_TYPE = 1 << 3,
    SORT_NON_SEMANTIC = 1 << 4,
    SORT_DEBUG = 1 << 5, /* A string or an import. */
    SORT_OTHER = 1 << 6, /* A label, a decoration group or the like. */
    SORT_MASK = (1 << 7) - 1,
    SORT_FORWARD_POINTER = 1 << 7, /* Only until its definition. */

    VALUES = SORT_VALUE | SORT_DEBUG,
    TYPES = VALUES | SORT_TYPE,
    TARGETS = SORT_MASK & ~SORT_NON_SEMANTIC,
};

/* What the walk asks of an opcode, worked out at its first use. */
typedef struct OpcodeTraits {
    uint8_t operand_sorts;
    uint8_t first_operand; /* The index of its word. */
    uint8_t last_string;   /* The word from which the instruction is one string, or 0. */
    uint8_t first_ahead;   /* The word from which any operand may be a forward reference, or 0. */
    bool has_type, has_result, declares_type;
    Placement placement;
} OpcodeTraits;

typedef struct IdState {
    uint32_t sort : 8;
    uint32_t region : 24; /* See IdWalk. */
} IdState;

enum { REGION_LIMIT = (1 << 24) - 1 };

typedef struct IdWalk {
    Checker *c;
    IdState *ids;         /* By slot. */
    OpcodeTraits *traits; /* Of the opcodes in c->opcodes. */
    /* A number for each block, which parameters share with the first; 0 outside functions. Where numbers run out, the
     * last stands for many blocks. */
    uint32_t region, region_count;
    uint32_t entry_region; /* That of the function's first block, which dominates all its others. */
    uint32_t near[2];      /* Those two, but 0 for the one that stands for many. */
    VEC(Inst) types;
    size_t mild_faults; /* Those that leave the rest fit to be checked. */
    bool lacks_definitions;
    Map reported; /* Ids with no definition, which get one error each. */
} IdWalk;

static unsigned operand_sorts(Opcode opcode)
{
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
    case OpGroupMemberDecorate: return TARGETS;
    case OpFunction:
    case OpAsmINTEL: return TARGETS & ~SORT_FUNCTION;
    case OpFunctionCall:
    case OpEnqueueKernel:
    case OpGetKernelNDrangeSubGroupCount:
    case OpGetKernelNDrangeMaxSubGroupSize:
    case OpGetKernelWorkGroupSize:
    case OpGetKernelPreferredWorkGroupSizeMultiple:
    case OpGetKernelLocalSizeForSubgroupCount:
    case OpGetKernelMaxNumSubgroups:
    case OpCooperativeMatrixPerElementOpNV:
    case OpCooperativeMatrixReduceNV:
    case OpCooperativeMatrixLoadTensorNV:
    case OpConstantFunctionPointerINTEL: return VALUES | SORT_FUNCTION;
    case OpSizeOf:
    case OpCooperativeMatrixLengthNV:
    case OpCooperativeMatrixLengthKHR:
    case OpUntypedArrayLengthKHR:
    case OpUntypedVariableKHR:
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR:
    case OpAbortKHR: return TYPES | SORT_OTHER;
    case OpTypeStructContinuedINTEL:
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
    if (inst_opcode(inst) == OpTypePointer && has_capability(c, CapabilityFunctionPointersINTEL))
        return SORT_FUNCTION_TYPE;
    if (is_non_semantic(c, inst))
        return SORT_MASK;
    Kind set = inst_opcode(inst) == OpExtInst ? id_set(c->module, inst[ExtInst_Set]) : KindNone;
    return set == KindDebugInfo || set == KindClDebug ? SORT_TYPE | SORT_FUNCTION : 0;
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

/* It must really be a pointer: any other type could then hold itself. */
static bool is_forward_pointer(const IdWalk *w, Id id)
{
    return w->ids[id_slot(w->c->module, id)].sort == SORT_FORWARD_POINTER && type_is_pointer(w->c->module, id);
}

/* SPIR-V 2.4: the operands that may be forward references, as far as they are all from some word on. */
static uint8_t first_ahead(Opcode opcode)
{
    enum { FIRST_OPERAND = 1 }; /* A group, a condition, a selector or a result type. */
    switch (opcode) {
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
    case OpBranch: return FIRST_OPERAND;
    case OpGroupDecorate:
    case OpGroupMemberDecorate:
    case OpBranchConditional:
    case OpSwitch:
    case OpPhi: return FIRST_OPERAND + 1;
    default: return 0;
    }
}

/* The rest of them. */
static bool may_come_later(const IdWalk *w, Inst inst, uint32_t index)
{
    switch (inst_opcode(inst)) {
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
    case OpTypeStructContinuedINTEL: return is_forward_pointer(w, inst[index]);
    default: return w->traits[inst_opcode(inst)].declares_type && is_forward_pointer(w, inst[index]);
    }
}

static const char *sort_fault(unsigned sort)
{
    switch (sort) {
    case SORT_TYPE: return "is a type, where a value is needed";
    case SORT_FUNCTION: return "is a function, where a value is needed";
    case SORT_FUNCTION_TYPE: return "is a function type, which no value can have";
    case SORT_NON_SEMANTIC: return "is non-semantic, so only non-semantic instructions may use it";
    default: return "is no value";
    }
}

static bool is_result_type(const IdWalk *w, Inst inst, uint32_t index)
{
    return inst_kinds(w->c->module, inst)[index] == KindIdResultType;
}

static void reject_operand(Checker *c, Inst inst, uint32_t index, const char *fault)
{
    reject(c, inst, index, "%s %s", id_name(c, inst[index]), fault);
    note_defined(c, inst[index]);
}

/* For an operand whose definition has not been passed. */
static void check_forward_reference(IdWalk *w, Inst inst, uint32_t index)
{
    Checker *c = w->c;
    Inst definition = id_def(c->module, inst[index]);
    uint32_t ahead = w->traits[inst_opcode(inst)].first_ahead;
    if (definition == NO_INST) {
        if ((*map_at(c->arena, &w->reported, inst[index]))++ == 0)
            reject_undefined(c, inst, index);
        else
            c->faults++;
        w->mild_faults += !is_result_type(w, inst, index) && w->traits[inst_opcode(inst)].placement.is_plain;
        w->lacks_definitions = true;
    } else if (is_result_type(w, inst, index) || !(ahead ? index >= ahead : may_come_later(w, inst, index))) {
        reject_operand(c, inst, index, "is used before its definition");
    } else if (w->region && inst_opcode(inst) != OpPhi && !(ahead && inst_opcode(definition) == OpLabel) &&
               inst_opcode(definition) != OpFunction) {
        vec_push(c->arena, &c->distant_uses, (DistantUse){module_offset(c->module, inst), index, NO_NODE});
    }
}

/* For an operand that is defined, but is not of the sorts that its opcode usually takes. */
static void check_unusual_sort(IdWalk *w, Inst inst, uint32_t index, unsigned sort)
{
    bool is_type = is_result_type(w, inst, index);
    if (is_type && sort != SORT_FUNCTION_TYPE)
        reject_operand(w->c, inst, index, "is no type, and so cannot be the result type");
    else if (!(sort & further_sorts(w->c, inst)))
        reject_operand(w->c, inst, index, sort_fault(sort));
    else
        return;
    /* A function can be taken for a value of the type that it returns, and its type for any other. */
    if (sort == SORT_FUNCTION_TYPE)
        w->mild_faults += is_type || w->traits[inst_opcode(inst)].operand_sorts & SORT_TYPE;
    else
        w->mild_faults += sort == SORT_FUNCTION && !is_type;
}

/* Returns whether it is a forward reference. */
static bool check_unusual_operand(IdWalk *w, Inst inst, uint32_t index, unsigned sort)
{
    if (sort)
        check_unusual_sort(w, inst, index, sort);
    else
        check_forward_reference(w, inst, index);
    return !sort;
}

/* Functions, extended instructions, strings, imports and the scopes of aliasing are all among the opcodes whose
 * operands may be of SORT_OTHER, so that trait keeps them off the common path. */
static inline unsigned result_sort(const IdWalk *w, Inst inst, const OpcodeTraits *traits)
{
    if (traits->declares_type)
        return inst_opcode(inst) == OpTypeFunction ? SORT_FUNCTION_TYPE : SORT_TYPE;
    if (!traits->has_type)
        return traits->operand_sorts & SORT_OTHER ? SORT_DEBUG : SORT_OTHER;
    if (LIKELY(!(traits->operand_sorts & SORT_OTHER)))
        return SORT_VALUE;
    if (inst_opcode(inst) == OpFunction)
        return SORT_FUNCTION;
    return is_non_semantic(w->c, inst) ? SORT_NON_SEMANTIC : SORT_VALUE;
}

/* Whether it takes the dominator tree to tell that a definition in the region reaches the instruction at hand. */
static inline bool is_distant(const uint32_t near[2], uint32_t region)
{
    return (region != 0) & (region != near[0]) & (region != near[1]);
}

static uint32_t block_of(const IdWalk *w, uint32_t region)
{
    return w->region && region > w->entry_region && region < REGION_LIMIT ? region - w->entry_region : NO_NODE;
}

static void check_each_id(IdWalk *w, Inst inst, const OpcodeTraits *traits)
{
    Checker *c = w->c;
    const uint8_t *kinds = inst_kinds(c->module, inst);
    bool refers_forward = false;
    for (uint32_t index = 1, end = traits->last_string ? MIN(traits->last_string, inst_size(inst)) : inst_size(inst);
         index < end; index++) {
        if (!kind_is_id_use((Kind)kinds[index]))
            continue;
        IdState id = w->ids[id_slot(c->module, inst[index])];
        if (!(id.sort & (kinds[index] == KindIdResultType ? SORT_TYPE : traits->operand_sorts)))
            refers_forward |= check_unusual_operand(w, inst, index, id.sort & SORT_MASK);
        /* Branches have rules of their own on labels. Any other use of one must still be in its function. */
        bool is_stray_label = id.sort & SORT_OTHER && !traits->first_ahead && w->region;
        if ((is_distant(w->near, id.region) && inst_opcode(inst) != OpPhi) || is_stray_label)
            vec_push(c->arena, &c->distant_uses,
                     (DistantUse){module_offset(c->module, inst), index, block_of(w, id.region)});
    }
    if (inst_opcode(inst) == OpExtInstWithForwardRefsKHR && (!refers_forward || !is_non_semantic(c, inst)))
        reject(c, inst, WHOLE_INST, "is only for a non-semantic instruction that has a forward reference");
}

static inline void define_result(IdWalk *w, Inst inst, const OpcodeTraits *traits)
{
    const Module *module = w->c->module;
    uint32_t result = traits->first_operand - 1u;
    unsigned sort = result_sort(w, inst, traits);
    w->ids[id_slot(module, inst[result])] = (IdState){sort, sort & (SORT_OTHER | SORT_FUNCTION) ? 0 : w->region};
    if (UNLIKELY(inst[result] >= module->bound))
        reject(w->c, inst, result, "the id %u is not below the header's bound of %u", inst[result], module->bound);
}

/* Passes the plain instructions of a block for which check_each_id would find nothing to do, and gives the next.
 * Operands' kinds follow no pattern that a processor could predict, so this looks every word up as if it were an id,
 * and does not branch on it. A sparse id counts as undefined. */
static Inst pass_usual_code(IdWalk *w, Inst inst)
{
    const Module *module = w->c->module;
    const IdState *ids = w->ids;
    const uint8_t *kinds = inst_kinds(module, inst);
    const uint32_t dense_count = module->dense_count, near[] = {w->near[0], w->near[1]};
    for (Inst end = module_end(module); inst < end && uses_opcode(w->c, inst_opcode(inst));) {
        const OpcodeTraits *traits = &w->traits[inst_opcode(inst)];
        const uint32_t size = inst_size(inst), sorts = traits->operand_sorts & ~SORT_OTHER;
        if (!traits->placement.is_plain ||
            (traits->has_type && (inst[RESULT_TYPE] >= dense_count || !(ids[inst[RESULT_TYPE]].sort & SORT_TYPE))))
            break;
        for (uint32_t index = traits->first_operand; index < size; index++) {
            IdState id = ids[inst[index] < dense_count ? inst[index] : 0];
            bool is_id = kind_is_id_use((Kind)kinds[index]), is_far = is_distant(near, id.region);
            if (is_id & (!(id.sort & sorts) | is_far))
                return inst;
        }
        if (traits->has_result)
            define_result(w, inst, traits);
        inst += size;
        kinds += size;
    }
    return inst;
}

/* For an instruction that is not plain. */
static void step(IdWalk *w, Position *position, Inst inst, const OpcodeTraits *traits)
{
    Checker *c = w->c;
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpFunction || (opcode == OpLabel && position->within != WITHIN_PARAMETERS))
        w->region = w->region_count = MIN(w->region_count + 1, REGION_LIMIT);
    else if (opcode == OpFunctionEnd)
        w->region = 0;
    if (opcode == OpFunction || opcode == OpFunctionEnd)
        w->entry_region = w->region;
    w->near[0] = w->region == REGION_LIMIT ? 0 : w->region;
    w->near[1] = w->entry_region == REGION_LIMIT ? 0 : w->entry_region;
    if (!continues_section(position, traits->placement))
        check_position(c, position, inst, traits->placement);
    if (traits->declares_type || opcode == OpTypeForwardPointer)
        vec_push(c->arena, &w->types, inst);
    if (opcode == OpTypeForwardPointer) {
        IdState *pointer = &w->ids[id_slot(c->module, inst[TypeForwardPointer_PointerType])];
        pointer->sort = pointer->sort ? pointer->sort : SORT_FORWARD_POINTER;
    }
}

/* Names may be half of a module's instructions. */
static inline bool is_usual_name(const IdWalk *w, const Position *position, Inst name)
{
    uint32_t slot = id_slot(w->c->module, name[Name_Target]);
    return position->section == SECTION_NAMES && !w->ids[slot].sort && w->c->module->definitions[slot].word;
}

static OpcodeTraits traits_of_opcode(Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    const Entry *entry = inst_entry(inst);
    bool ends_in_string =
        entry->flags & ENTRY_OPEN_END && entry_operands(entry)[entry->operands.count - 1].kind == KindLiteralString;
    return (OpcodeTraits){
        .operand_sorts = (uint8_t)operand_sorts(opcode),
        .first_operand = (uint8_t)inst_first_operand(inst),
        .last_string = ends_in_string ? (uint8_t)entry->operands.count : 0,
        .first_ahead = first_ahead(opcode),
        .has_type = entry->flags & ENTRY_HAS_TYPE,
        .has_result = entry->flags & ENTRY_HAS_RESULT,
        .declares_type = opcode_is_type(opcode),
        .placement = placement_of(opcode),
    };
}

bool check_structure(Checker *c)
{
    OpcodeTraits by_opcode[OPCODE_LIMIT];
    IdWalk w = {.c = c, .ids = NEW_ARRAY(c->arena, IdState, c->module->slot_count), .traits = by_opcode};
    Position position = {0};
    EACH_INST(inst, c->module) {
        if (position.within == WITHIN_BLOCK) {
            Inst next = pass_usual_code(&w, inst);
            position.may_lead = next == inst ? position.may_lead : OpNop;
            if ((inst = next) == module_end(c->module))
                break;
        }
        Opcode opcode = inst_opcode(inst);
        if (UNLIKELY(!uses_opcode(c, opcode))) {
            bits_add(c->opcodes, opcode);
            w.traits[opcode] = traits_of_opcode(inst);
        }
        const OpcodeTraits *traits = &w.traits[opcode];
        if (opcode == OpName && is_usual_name(&w, &position, inst))
            continue;
        bool is_plain = traits->placement.is_plain && position.within == WITHIN_BLOCK;
        check_each_id(&w, inst, traits);
        if (traits->has_result)
            define_result(&w, inst, traits);
        if (is_plain)
            position.may_lead = OpNop;
        else
            step(&w, &position, inst, traits);
    }
    check_end_position(c, &position);
    check_continuations(c);
    if (c->faults > w.mild_faults)
        job_stop(c->job);
    summarize_types(c, w.types.items, w.types.count);
    return !w.lacks_definitions;
}
