/* Copies LLVM's instructions and constant expressions into LIR, one for one. */
#include "bridge/reader.h"

#include <llvm-c/DebugInfo.h>

/* Zero, which is LIR_INT, stands for an opcode that LIR lacks. */
static const uint8_t OPS[] = {
    [LLVMRet] = LIR_RET,
    [LLVMBr] = LIR_BR,
    [LLVMSwitch] = LIR_SWITCH,
    [LLVMUnreachable] = LIR_UNREACHABLE,
    [LLVMFNeg] = LIR_FNEG,
    [LLVMAdd] = LIR_ADD,
    [LLVMFAdd] = LIR_FADD,
    [LLVMSub] = LIR_SUB,
    [LLVMFSub] = LIR_FSUB,
    [LLVMMul] = LIR_MUL,
    [LLVMFMul] = LIR_FMUL,
    [LLVMUDiv] = LIR_UDIV,
    [LLVMSDiv] = LIR_SDIV,
    [LLVMFDiv] = LIR_FDIV,
    [LLVMURem] = LIR_UREM,
    [LLVMSRem] = LIR_SREM,
    [LLVMFRem] = LIR_FREM,
    [LLVMShl] = LIR_SHL,
    [LLVMLShr] = LIR_LSHR,
    [LLVMAShr] = LIR_ASHR,
    [LLVMAnd] = LIR_AND,
    [LLVMOr] = LIR_OR,
    [LLVMXor] = LIR_XOR,
    [LLVMAlloca] = LIR_ALLOCA,
    [LLVMLoad] = LIR_LOAD,
    [LLVMStore] = LIR_STORE,
    [LLVMGetElementPtr] = LIR_GEP,
    [LLVMTrunc] = LIR_TRUNC,
    [LLVMZExt] = LIR_ZEXT,
    [LLVMSExt] = LIR_SEXT,
    [LLVMFPToUI] = LIR_FPTOUI,
    [LLVMFPToSI] = LIR_FPTOSI,
    [LLVMUIToFP] = LIR_UITOFP,
    [LLVMSIToFP] = LIR_SITOFP,
    [LLVMFPTrunc] = LIR_FPTRUNC,
    [LLVMFPExt] = LIR_FPEXT,
    [LLVMPtrToInt] = LIR_PTRTOINT,
    [LLVMPtrToAddr] = LIR_PTRTOINT,
    [LLVMIntToPtr] = LIR_INTTOPTR,
    [LLVMBitCast] = LIR_BITCAST,
    [LLVMAddrSpaceCast] = LIR_ADDRSPACECAST,
    [LLVMICmp] = LIR_ICMP,
    [LLVMFCmp] = LIR_FCMP,
    [LLVMPHI] = LIR_PHI,
    [LLVMCall] = LIR_CALL,
    [LLVMSelect] = LIR_SELECT,
    [LLVMExtractElement] = LIR_EXTRACT_ELEMENT,
    [LLVMInsertElement] = LIR_INSERT_ELEMENT,
    [LLVMShuffleVector] = LIR_SHUFFLE,
    [LLVMExtractValue] = LIR_EXTRACT_VALUE,
    [LLVMInsertValue] = LIR_INSERT_VALUE,
    [LLVMFreeze] = LIR_FREEZE,
    [LLVMFence] = LIR_FENCE,
    [LLVMAtomicCmpXchg] = LIR_CMPXCHG,
    [LLVMAtomicRMW] = LIR_ATOMIC_RMW,
};

static const struct {
    char name[16];
    uint8_t scope;
} SCOPES[] = {
    {"", ScopeCrossDevice},       {"all_svm_devices", ScopeCrossDevice}, {"device", ScopeDevice},
    {"agent", ScopeDevice},       {"workgroup", ScopeWorkgroup},         {"subgroup", ScopeSubgroup},
    {"sub_group", ScopeSubgroup}, {"singlethread", ScopeInvocation},     {"work_item", ScopeInvocation},
};

/* A scope of another target is read as the widest, which orders at least as much. */
static uint8_t read_scope(Reader *r, LLVMValueRef inst)
{
    for (size_t i = r->scope_ids.count; i < COUNT_OF(SCOPES); i++)
        vec_push(r->arena, &r->scope_ids, LLVMGetSyncScopeID(r->context, SCOPES[i].name, strlen(SCOPES[i].name)));
    for (size_t i = 0; i < COUNT_OF(SCOPES); i++)
        if (LLVMGetAtomicSyncScopeID(inst) == r->scope_ids.items[i])
            return SCOPES[i].scope;
    return ScopeCrossDevice;
}

LirLine llvm_read_line(Reader *r, LLVMValueRef value)
{
    uint32_t line = LLVMGetDebugLocLine(value);
    if (!line)
        return (LirLine){0};
    unsigned name_size = 0, folder_size = 0;
    const char *name = LLVMGetDebugLocFilename(value, &name_size);
    if (!name || name != r->last_file_name) {
        const char *folder = LLVMGetDebugLocDirectory(value, &folder_size);
        r->last_file = llvm_read_file(r, (Str){folder, folder_size}, (Str){name, name_size});
        r->last_file_name = name;
    }
    return (LirLine){r->last_file, line, LLVMIsAInstruction(value) ? LLVMGetDebugLocColumn(value) : 0};
}

/* An intrinsic's metadata argument is read as its string, if it is one. */
static LirValue *read_operand(Reader *r, LLVMValueRef user, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(user, index);
    if (LLVMGetValueKind(operand) != LLVMMetadataAsValueValueKind)
        return llvm_read_value(r, operand);
    unsigned size;
    const char *string = LLVMGetMDString(operand, &size);
    return string ? lir_bytes(r->lir, arena_copy_str(r->lir->arena, (Str){string, size})) : lir_i32(r->lir, 0);
}

static LirValue *with_operands(Reader *r, LLVMValueRef original, LirOp op, uint32_t count)
{
    LirValue *inst = lir_value_new(r->lir, op, llvm_read_type(r, LLVMTypeOf(original)), NULL, count);
    for (uint32_t i = 0; i < count; i++)
        inst->operands[i] = read_operand(r, original, i);
    return inst;
}

static LirBlock *block_of(const Reader *r, LLVMBasicBlockRef block)
{
    return llvm_recall(&r->locals, block);
}

static LirValue *read_branch(Reader *r, LLVMValueRef original)
{
    LirValue *branch = LLVMIsConditional(original) ? with_operands(r, original, LIR_COND_BR, 1)
                                                   : with_operands(r, original, LIR_BR, 0);
    for (uint32_t i = 0; i < lir_target_count(branch); i++)
        branch->targets[i] = block_of(r, LLVMGetSuccessor(original, i));
    return branch;
}

static LirValue *read_switch(Reader *r, LLVMValueRef original)
{
    LirValue *branch = lir_value_new(r->lir, LIR_SWITCH, r->lir->void_type, NULL, LLVMGetNumSuccessors(original));
    for (uint32_t i = 0; i < branch->count; i++) {
        branch->targets[i] = block_of(r, LLVMGetSuccessor(original, i));
        branch->operands[i] = llvm_read_value(r, i ? LLVMGetSwitchCaseValue(original, i) : LLVMGetOperand(original, 0));
    }
    return branch;
}

/* LLVM lists a predecessor once for each of its edges, and LIR only once. */
static LirValue *read_phi(Reader *r, LLVMValueRef original)
{
    LirValue *phi = with_operands(r, original, LIR_PHI, 0);
    for (uint32_t i = 0, count = LLVMCountIncoming(original); i < count; i++) {
        LirBlock *from = block_of(r, LLVMGetIncomingBlock(original, i));
        if (r->last_phis[from->id] != phi)
            lir_add_edge(r->lir, phi, llvm_read_value(r, LLVMGetIncomingValue(original, i)), from);
        r->last_phis[from->id] = phi;
    }
    return phi;
}

/* The name without the types that overload it: the shortest prefix that LLVM takes for the same intrinsic. */
static const Str *intrinsic_name(Reader *r, LLVMValueRef callee)
{
    const void *key = (const char *)callee + 1; /* The function's own address may come to stand for its copy. */
    Str *name = llvm_recall(&r->others, key);
    if (name)
        return name;
    Str whole = llvm_read_name(r, callee);
    size_t size = sizeof "llvm.";
    while (size < whole.size &&
           (whole.data[size] != '.' || LLVMLookupIntrinsicID(whole.data, size) != LLVMGetIntrinsicID(callee)))
        size++;
    name = NEW(r->lir->arena, Str);
    *name = arena_copy_str(r->lir->arena, (Str){whole.data, size});
    llvm_remember(&r->others, key, name);
    return name;
}

static void read_token_use(Reader *r, LLVMValueRef original, LirValue *call)
{
    for (unsigned i = 0; i < LLVMGetNumOperandBundles(original); i++) {
        LLVMOperandBundleRef bundle = LLVMGetOperandBundleAtIndex(original, i);
        Str tag;
        tag.data = LLVMGetOperandBundleTag(bundle, &tag.size);
        LLVMValueRef token = str_is(tag, SPIR_TOKEN) ? LLVMGetOperandBundleArgAtIndex(bundle, 0) : NULL;
        LLVMDisposeOperandBundle(bundle);
        if (token)
            spir_use_token(r->lir, call, llvm_read_value(r, token));
    }
}

static void attach_item(Reader *r, LirValue *call, const char *kind, const LirMeta *item)
{
    lir_attach(r->lir, call, str_of(kind), lir_meta_tuple(r->lir, &item, 1));
}

static void read_error_bound(Reader *r, LLVMValueRef original, LirValue *call)
{
    static const char name[] = "fpbuiltin-max-error";
    LLVMAttributeRef bound = LLVMGetCallSiteStringAttribute(original, LLVMAttributeFunctionIndex, name, strlen(name));
    if (!bound)
        return;
    unsigned size;
    const char *text = LLVMGetStringAttributeValue(bound, &size);
    uint64_t bits;
    if (!parse_float(r->arena, (Str){text, size}, FLOAT_SINGLE, &bits))
        llvm_refuse(r, "its \"%s\" is no number", name);
    attach_item(r, call, LIFT_ERROR_BOUND, lir_meta_value(r->lir, lir_int(r->lir, r->lir->f32, bits)));
}

static LirValue *read_call(Reader *r, LLVMValueRef original)
{
    LLVMValueRef callee = LLVMGetCalledValue(original);
    bool is_intrinsic = LLVMIsAFunction(callee) && LLVMGetIntrinsicID(callee);
    LirValue *call =
        with_operands(r, original, is_intrinsic ? LIR_INTRINSIC : LIR_CALL, LLVMGetNumArgOperands(original));
    if (is_intrinsic)
        call->text = intrinsic_name(r, callee);
    else
        call->callee = llvm_read_value(r, callee);
    if (is_intrinsic && r->keeps_symbols)
        attach_item(r, call, LIFT_SYMBOL, lir_meta_string(r->lir, llvm_read_name(r, callee)));
    if (lir_callee(call) && str_starts_with(call->callee->name, "llvm.fpbuiltin."))
        read_error_bound(r, original, call);
    read_token_use(r, original, call);
    return call;
}

static void read_memory_order(Reader *r, LLVMValueRef original, LirValue *inst)
{
    if (inst->op != LIR_FENCE) {
        inst->alignment = LLVMGetAlignment(original);
        inst->flags |= LLVMGetVolatile(original) ? LIR_VOLATILE : 0;
    }
    if (inst->op == LIR_CMPXCHG) {
        inst->ordering = (uint8_t)LLVMGetCmpXchgSuccessOrdering(original);
        inst->failure_ordering = (uint8_t)LLVMGetCmpXchgFailureOrdering(original);
    } else {
        inst->ordering = (uint8_t)LLVMGetOrdering(original);
    }
    if (inst->op == LIR_ATOMIC_RMW)
        inst->rmw = (uint8_t)LLVMGetAtomicRMWBinOp(original);
    if (inst->ordering != LIR_NOT_ATOMIC)
        inst->scope = read_scope(r, original);
}

static const int32_t *read_mask(Reader *r, LLVMValueRef shuffle)
{
    uint32_t count = LLVMGetNumMaskElements(shuffle);
    int32_t *mask = NEW_UNSET(r->lir->arena, int32_t, count);
    for (uint32_t i = 0; i < count; i++)
        mask[i] = LLVMGetMaskValue(shuffle, i);
    return mask;
}

static void read_details(Reader *r, LLVMValueRef original, LirValue *inst)
{
    switch (inst->op) {
    case LIR_ADD:
    case LIR_SUB:
    case LIR_MUL:
    case LIR_SHL:
        if (LLVMIsAInstruction(original))
            inst->flags |= (LLVMGetNSW(original) ? LIR_NSW : 0) | (LLVMGetNUW(original) ? LIR_NUW : 0);
        break;
    case LIR_ICMP: inst->predicate = (LirPredicate)LLVMGetICmpPredicate(original); break;
    case LIR_FCMP: inst->predicate = (LirPredicate)LLVMGetFCmpPredicate(original); break;
    case LIR_SHUFFLE:
        if (!LLVMIsAInstruction(original))
            llvm_refuse(r, "whorl cannot read a shufflevector that is a constant expression");
        inst->mask = read_mask(r, original);
        break;
    case LIR_GEP:
        inst->pointee = llvm_read_type(r, LLVMGetGEPSourceElementType(original));
        inst->flags |= LLVMIsInBounds(original) ? LIR_INBOUNDS : 0;
        break;
    case LIR_ALLOCA:
        inst->pointee = llvm_read_type(r, LLVMGetAllocatedType(original));
        inst->alignment = LLVMGetAlignment(original);
        break;
    case LIR_STORE: {
        LirValue *value = inst->operands[0];
        inst->operands[0] = inst->operands[1];
        inst->operands[1] = value;
    }
        FALLTHROUGH;
    case LIR_LOAD:
    case LIR_ATOMIC_RMW:
    case LIR_CMPXCHG:
    case LIR_FENCE: read_memory_order(r, original, inst); break;
    default: break;
    }
}

static LirOp op_of(Reader *r, LLVMOpcode opcode)
{
    if ((size_t)opcode >= COUNT_OF(OPS) || !OPS[opcode])
        llvm_refuse(r, "SPIR-V has no exceptions, computed jumps or variable arguments");
    return (LirOp)OPS[opcode];
}

LirValue *llvm_read_operation(Reader *r, LLVMValueRef original, LLVMOpcode opcode)
{
    LirOp op = op_of(r, opcode);
    if (op == LIR_BR)
        return read_branch(r, original);
    if (op == LIR_SWITCH)
        return read_switch(r, original);
    if (op == LIR_PHI)
        return read_phi(r, original);
    if (op == LIR_CALL)
        return read_call(r, original);
    LirValue *inst = with_operands(r, original, op, (uint32_t)LLVMGetNumOperands(original));
    read_details(r, original, inst);
    return inst;
}

/* LIR's extractvalue and insertvalue take one index, so a path of several becomes a chain. */
static LirValue *read_member_access(Reader *r, LirBuilder *b, LLVMValueRef original, bool is_insert)
{
    uint32_t depth = LLVMGetNumIndices(original);
    const unsigned *path = LLVMGetIndices(original);
    LirValue **levels = NEW_UNSET(r->arena, LirValue *, depth + 1);
    levels[0] = read_operand(r, original, 0);
    for (uint32_t i = 0; i < depth - is_insert; i++) {
        levels[i + 1] = lir_emit(b, LIR_EXTRACT_VALUE, lir_member_type(levels[i]->type, path[i]), LIR_LIST(levels[i]));
        levels[i + 1]->index = path[i];
    }
    LirValue *result = is_insert ? read_operand(r, original, 1) : levels[depth];
    for (uint32_t i = depth; is_insert && i--;) {
        result = lir_emit(b, LIR_INSERT_VALUE, levels[i]->type, LIR_LIST(levels[i], result));
        result->index = path[i];
    }
    return result;
}

static void read_instruction(Reader *r, LirBuilder *b, LLVMValueRef original, Str name)
{
    r->at = original;
    b->line = llvm_read_line(r, original);
    if (r->debug)
        b->line.scope = llvm_read_scope(r, LLVMInstructionGetDebugLoc(original));
    b->word = ++r->instruction_count;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(original);
    LirValue *inst;
    if (opcode == LLVMExtractValue || opcode == LLVMInsertValue) {
        inst = read_member_access(r, b, original, opcode == LLVMInsertValue);
    } else {
        inst = llvm_read_operation(r, original, opcode);
        inst->line = b->line;
        inst->word = b->word;
        lir_insert(b->block, NULL, inst);
    }
    if (r->debug)
        llvm_read_records(r, original, inst);
    bool has_result = inst->type != r->lir->void_type;
    if (has_result)
        inst->name = llvm_copy_text(r, name.data, name.size);
    if (LLVMCanValueUseFastMathFlags(original))
        inst->flags |= LLVMGetFastMathFlags(original);
    if (LLVMHasMetadata(original)) {
        size_t count;
        LLVMValueMetadataEntry *entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(original, &count);
        llvm_read_attachments(r, inst, entries, count);
        inst->flags |= lir_attachment(inst, "nontemporal") ? LIR_NONTEMPORAL : 0;
    }
    LirValue *placeholder = has_result ? llvm_remember(&r->locals, original, inst) : NULL;
    if (placeholder)
        lir_replace(placeholder, inst);
}

typedef struct NamedInst {
    LLVMValueRef original;
    Str name;
} NamedInst;

typedef VEC(NamedInst) NamedInsts;

/* LLVM keeps names in one large hash table. In a loop that does nothing else, the misses of the cache overlap. */
static NamedInsts list_instructions(Arena *arena, LLVMBasicBlockRef first)
{
    NamedInsts all = {0};
    for (LLVMBasicBlockRef block = first; block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst))
            vec_push(arena, &all, (NamedInst){inst});
    VEC_EACH(NamedInst, inst, &all)
        inst->name.data = LLVMGetValueName2(inst->original, &inst->name.size);
    return all;
}

void llvm_read_body(Reader *r, LLVMValueRef original, LirFunction *function)
{
    arena_clear(r->locals.arena);
    r->locals = (Counterparts){r->locals.arena};
    function->subprogram = r->debug ? llvm_read_subprogram(r, original) : NULL;
    LLVMBasicBlockRef first = LLVMGetFirstBasicBlock(original);
    NamedInsts all = list_instructions(r->locals.arena, first);
    map_reserve(r->locals.arena, &r->locals.index, all.count + LLVMCountBasicBlocks(original));
    for (LLVMBasicBlockRef block = first; block; block = LLVMGetNextBasicBlock(block)) {
        LirBlock *copy = lir_block_new(function, NULL);
        copy->name = llvm_read_name(r, LLVMBasicBlockAsValue(block));
        llvm_remember(&r->locals, block, copy);
    }
    r->last_phis = NEW_ARRAY(r->locals.arena, const LirValue *, function->block_count);
    const NamedInst *next = all.items;
    for (LLVMBasicBlockRef block = first; block; block = LLVMGetNextBasicBlock(block)) {
        LirBuilder b = lir_at_end(block_of(r, block));
        for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst))
            read_instruction(r, &b, inst, next++->name);
    }
}
