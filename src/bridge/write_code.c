/* LIR's instructions as LLVM's. Blocks are written in reverse postorder, so only a phi can name a later value. */
#include "bridge/writer.h"

static const uint8_t opcodes[] = {
    [LIR_ADD] = LLVMAdd,
    [LIR_SUB] = LLVMSub,
    [LIR_MUL] = LLVMMul,
    [LIR_UDIV] = LLVMUDiv,
    [LIR_SDIV] = LLVMSDiv,
    [LIR_UREM] = LLVMURem,
    [LIR_SREM] = LLVMSRem,
    [LIR_SHL] = LLVMShl,
    [LIR_LSHR] = LLVMLShr,
    [LIR_ASHR] = LLVMAShr,
    [LIR_AND] = LLVMAnd,
    [LIR_OR] = LLVMOr,
    [LIR_XOR] = LLVMXor,
    [LIR_FADD] = LLVMFAdd,
    [LIR_FSUB] = LLVMFSub,
    [LIR_FMUL] = LLVMFMul,
    [LIR_FDIV] = LLVMFDiv,
    [LIR_FREM] = LLVMFRem,
    [LIR_TRUNC] = LLVMTrunc,
    [LIR_ZEXT] = LLVMZExt,
    [LIR_SEXT] = LLVMSExt,
    [LIR_FPTRUNC] = LLVMFPTrunc,
    [LIR_FPEXT] = LLVMFPExt,
    [LIR_FPTOUI] = LLVMFPToUI,
    [LIR_FPTOSI] = LLVMFPToSI,
    [LIR_UITOFP] = LLVMUIToFP,
    [LIR_SITOFP] = LLVMSIToFP,
    [LIR_PTRTOINT] = LLVMPtrToInt,
    [LIR_INTTOPTR] = LLVMIntToPtr,
    [LIR_BITCAST] = LLVMBitCast,
    [LIR_ADDRSPACECAST] = LLVMAddrSpaceCast,
};

/* The types by which an intrinsic is overloaded: 'r' for the result's, 'e' for that of the result's last member, 'l'
 * for the last operand's, a digit for that operand's. The first row whose name starts the intrinsic's counts. Others go
 * by the result, or else the first operand. */
static const struct {
    char name[28], overloads[4];
} overloaded[] = {
    {"llvm.memcpy", "012"},
    {"llvm.memmove", "012"},
    {"llvm.memset", "02"},
    {"llvm.masked.load", "r0"},
    {"llvm.masked.gather", "r0"},
    {"llvm.masked.store", "01"},
    {"llvm.masked.scatter", "01"},
    {"llvm.vector.reduce.", "l"},
    {"llvm.vector.extract", "r0"},
    {"llvm.vector.insert", "r1"},
    {"llvm.fptosi.sat", "r0"},
    {"llvm.fptoui.sat", "r0"},
    {"llvm.fptrunc.round", "r0"},
    {"llvm.lrint", "r0"},
    {"llvm.lround", "r0"},
    {"llvm.llrint", "r0"},
    {"llvm.llround", "r0"},
    {"llvm.scmp", "r0"},
    {"llvm.ucmp", "r0"},
    {"llvm.ldexp", "r1"},
    {"llvm.powi", "r1"},
    {"llvm.ptrmask", "r1"},
    {"llvm.is.", "0"},
    {"llvm.frexp", "0e"},
};

static LLVMTypeRef overload_type(LlvmWriter *w, const LirValue *call, char code)
{
    if (code == 'e' && call->type->kind == LIR_TYPE_STRUCT && call->type->count)
        return llvm_write_type(w, call->type->members[call->type->count - 1]);
    if (code == 'r' || call->count == 0)
        return llvm_write_type(w, call->type);
    uint32_t last = call->count - 1, index = is_digit(code) ? (uint32_t)(code - '0') : last;
    return llvm_write_type(w, lir_operand(call, MIN(index, last))->type);
}

static LLVMTypeRef type_of_call(LlvmWriter *w, const LirValue *call)
{
    LLVMTypeRef *parameters = NEW_UNSET(w->scratch, LLVMTypeRef, call->count);
    for (uint32_t i = 0; i < call->count; i++)
        parameters[i] = llvm_write_type(w, lir_operand(call, i)->type);
    return LLVMFunctionType(llvm_write_type(w, call->type), parameters, call->count, false);
}

static LLVMValueRef declare_intrinsic(LlvmWriter *w, const LirValue *call)
{
    Str name = *call->text;
    unsigned id = LLVMLookupIntrinsicID(name.data, name.size);
    if (!id)
        fail_unsupported(w->job, NOWHERE, "LLVM has no intrinsic %s", name.data);
    const char *codes = call->type->kind == LIR_TYPE_VOID || call->type->kind == LIR_TYPE_STRUCT ? "0" : "r";
    for (size_t i = COUNT_OF(overloaded); i--;)
        if (str_starts_with(name, overloaded[i].name))
            codes = overloaded[i].overloads;
    LLVMTypeRef types[sizeof overloaded->overloads];
    size_t count = LLVMIntrinsicIsOverloaded(id) ? strlen(codes) : 0;
    for (size_t i = 0; i < count; i++)
        types[i] = overload_type(w, call, codes[i]);
    LLVMValueRef declaration = LLVMGetIntrinsicDeclaration(w->module, id, types, count);
    if (LLVMGlobalGetValueType(declaration) != type_of_call(w, call))
        fail(w->job, NOWHERE, "the operands of %s have the wrong types", name.data);
    return declaration;
}

static LLVMValueRef build_call(LlvmWriter *w, const LirValue *inst, LLVMTypeRef type, LLVMValueRef callee,
                               LLVMValueRef *arguments)
{
    const LirValue *used = spir_token_of(inst);
    if (!used)
        return LLVMBuildCall2(w->builder, type, callee, arguments, inst->count, "");
    LLVMValueRef token = llvm_write_value(w, used);
    LLVMOperandBundleRef bundle = LLVMCreateOperandBundle(SPIR_TOKEN, strlen(SPIR_TOKEN), &token, 1);
    LLVMValueRef call =
        LLVMBuildCallWithOperandBundles(w->builder, type, callee, arguments, inst->count, &bundle, 1, "");
    LLVMDisposeOperandBundle(bundle);
    return call;
}

static LLVMValueRef call_intrinsic(LlvmWriter *w, const LirValue *inst, LLVMValueRef *arguments)
{
    LLVMValueRef callee = declare_intrinsic(w, inst);
    LLVMValueRef call = build_call(w, inst, LLVMGlobalGetValueType(callee), callee, arguments);
    for (uint32_t i = 0; inst->alignment && i < inst->count; i++)
        if (lir_scalar_of(lir_operand(inst, i)->type)->kind == LIR_TYPE_POINTER)
            LLVMSetInstrParamAlignment(call, i + 1, inst->alignment);
    return call;
}

/* How an argument is passed must be said at the call as well. */
static void add_passing_attributes(LlvmWriter *w, LLVMValueRef call, unsigned index, const LirAttribute *list)
{
    for (; list; list = list->next)
        if (list->type || str_is(list->name, "zeroext") || str_is(list->name, "signext"))
            LLVMAddCallSiteAttribute(call, index, llvm_write_attribute(w, list));
}

static LLVMValueRef call_function(LlvmWriter *w, const LirValue *inst, LLVMValueRef *arguments)
{
    const LirFunction *function = lir_callee(inst);
    LLVMValueRef callee = llvm_write_value(w, lir_current(inst->callee));
    LLVMTypeRef type = function ? llvm_write_type(w, function->signature) : type_of_call(w, inst);
    LLVMValueRef call = build_call(w, inst, type, callee, arguments);
    if (!function)
        return call;
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
    add_passing_attributes(w, call, LLVMAttributeReturnIndex, function->result_attributes);
    for (unsigned i = 0; i < function->signature->count; i++)
        add_passing_attributes(w, call, i + 1, function->parameters[i]->attributes);
    return call;
}

static LLVMValueRef shuffle_mask(LlvmWriter *w, const LirValue *shuffle)
{
    LLVMTypeRef i32 = LLVMInt32TypeInContext(w->context);
    unsigned count = lir_lanes_of(shuffle->type);
    LLVMValueRef *lanes = NEW_UNSET(w->scratch, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = shuffle->mask[i] < 0 ? LLVMGetPoison(i32) : LLVMConstInt(i32, (unsigned)shuffle->mask[i], false);
    return LLVMConstVector(lanes, count);
}

static unsigned sync_scope(LlvmWriter *w, uint32_t scope)
{
    /* By SPIR-V's Scope. */
    static const char names[][13] = {"", "device", "workgroup", "subgroup", "singlethread"};
    const char *name = names[scope < COUNT_OF(names) ? scope : 0];
    return LLVMGetSyncScopeID(w->context, name, strlen(name));
}

static LLVMValueRef write_access(LlvmWriter *w, const LirValue *inst, LLVMValueRef *x)
{
    LLVMBuilderRef b = w->builder;
    LLVMAtomicOrdering ordering = (LLVMAtomicOrdering)inst->ordering;
    LLVMValueRef access;
    if (inst->op == LIR_LOAD)
        access = LLVMBuildLoad2(b, llvm_write_type(w, inst->type), x[0], "");
    else if (inst->op == LIR_STORE)
        access = LLVMBuildStore(b, x[1], x[0]);
    else if (inst->op == LIR_ATOMIC_RMW)
        access = LLVMBuildAtomicRMW(b, (LLVMAtomicRMWBinOp)inst->rmw, x[0], x[1], ordering, false);
    else
        access =
            LLVMBuildAtomicCmpXchg(b, x[0], x[1], x[2], ordering, (LLVMAtomicOrdering)inst->failure_ordering, false);
    if (ordering && inst->op <= LIR_STORE)
        LLVMSetOrdering(access, ordering);
    if (ordering)
        LLVMSetAtomicSyncScopeID(access, sync_scope(w, inst->scope));
    return access;
}

static LLVMValueRef write_switch(LlvmWriter *w, const LirValue *inst, LLVMValueRef *x)
{
    LLVMValueRef branch = LLVMBuildSwitch(w->builder, x[0], w->blocks[inst->targets[0]->id], inst->count - 1);
    for (uint32_t i = 1; i < inst->count; i++)
        LLVMAddCase(branch, x[i], w->blocks[inst->targets[i]->id]);
    return branch;
}

static LLVMValueRef write_alloca(LlvmWriter *w, const LirValue *inst, LLVMValueRef *x)
{
    LLVMTypeRef type = llvm_write_type(w, inst->pointee);
    return inst->count ? LLVMBuildArrayAlloca(w->builder, type, x[0], "") : LLVMBuildAlloca(w->builder, type, "");
}

LLVMValueRef llvm_write_operation(LlvmWriter *w, LLVMBuilderRef b, const LirValue *inst)
{
    if (inst->op == LIR_PHI)
        return LLVMBuildPhi(b, llvm_write_type(w, inst->type), "");
    LLVMValueRef few[4] = {0};
    LLVMValueRef *x = inst->count <= COUNT_OF(few) ? few : NEW_UNSET(w->scratch, LLVMValueRef, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        x[i] = llvm_write_value(w, lir_operand(inst, i));
    if (lir_is_binary(inst->op))
        return LLVMBuildBinOp(b, (LLVMOpcode)opcodes[inst->op], x[0], x[1], "");
    if (lir_is_cast(inst->op))
        return LLVMBuildCast(b, (LLVMOpcode)opcodes[inst->op], x[0], llvm_write_type(w, inst->type), "");
    switch (inst->op) {
    case LIR_FNEG: return LLVMBuildFNeg(b, x[0], "");
    case LIR_FREEZE: return LLVMBuildFreeze(b, x[0], "");
    case LIR_ICMP: return LLVMBuildICmp(b, (LLVMIntPredicate)inst->predicate, x[0], x[1], "");
    case LIR_FCMP: return LLVMBuildFCmp(b, (LLVMRealPredicate)inst->predicate, x[0], x[1], "");
    case LIR_SELECT: return LLVMBuildSelect(b, x[0], x[1], x[2], "");
    case LIR_EXTRACT_ELEMENT: return LLVMBuildExtractElement(b, x[0], x[1], "");
    case LIR_INSERT_ELEMENT: return LLVMBuildInsertElement(b, x[0], x[1], x[2], "");
    case LIR_SHUFFLE: return LLVMBuildShuffleVector(b, x[0], x[1], shuffle_mask(w, inst), "");
    case LIR_EXTRACT_VALUE: return LLVMBuildExtractValue(b, x[0], inst->index, "");
    case LIR_INSERT_VALUE: return LLVMBuildInsertValue(b, x[0], x[1], inst->index, "");
    case LIR_GEP:
        return LLVMBuildGEPWithNoWrapFlags(b, llvm_write_type(w, inst->pointee), x[0], x + 1, inst->count - 1, "",
                                           inst->flags & LIR_INBOUNDS ? LLVMGEPFlagInBounds : 0);
    case LIR_ALLOCA: return write_alloca(w, inst, x);
    case LIR_LOAD:
    case LIR_STORE:
    case LIR_ATOMIC_RMW:
    case LIR_CMPXCHG: return write_access(w, inst, x);
    case LIR_FENCE:
        return LLVMBuildFenceSyncScope(b, (LLVMAtomicOrdering)inst->ordering, sync_scope(w, inst->scope), "");
    case LIR_CALL: return call_function(w, inst, x);
    case LIR_INTRINSIC: return call_intrinsic(w, inst, x);
    case LIR_BR: return LLVMBuildBr(b, w->blocks[inst->targets[0]->id]);
    case LIR_COND_BR: return LLVMBuildCondBr(b, x[0], w->blocks[inst->targets[0]->id], w->blocks[inst->targets[1]->id]);
    case LIR_SWITCH: return write_switch(w, inst, x);
    case LIR_RET: return inst->count ? LLVMBuildRet(b, x[0]) : LLVMBuildRetVoid(b);
    case LIR_UNREACHABLE: return LLVMBuildUnreachable(b);
    default:
        fail_unsupported(w->job, NOWHERE, "%s has no form in LLVM IR",
                         inst->op == LIR_SPIRV ? value_name((Kind)inst->spirv.set, inst->spirv.opcode)
                                               : lir_op_name(inst->op));
    }
}

static void set_flags(LlvmWriter *w, LLVMValueRef made, uint32_t flags, LirOp op)
{
    bool may_wrap = op <= LIR_MUL || op == LIR_SHL, is_access = op >= LIR_LOAD && op <= LIR_CMPXCHG;
    if (flags & LIR_FAST_MATH && LLVMCanValueUseFastMathFlags(made))
        LLVMSetFastMathFlags(made, flags & LIR_FAST_MATH);
    if (flags & LIR_NSW && may_wrap)
        LLVMSetNSW(made, true);
    if (flags & LIR_NUW && may_wrap)
        LLVMSetNUW(made, true);
    if (flags & LIR_EXACT)
        LLVMSetExact(made, true);
    if (flags & LIR_WEAK)
        LLVMSetWeak(made, true);
    if (flags & LIR_VOLATILE && is_access)
        LLVMSetVolatile(made, true);
    if (flags & LIR_NONTEMPORAL) {
        LLVMMetadataRef one = LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(w->context), 1, false));
        LLVMSetMetadata(made, LLVMGetMDKindIDInContext(w->context, "nontemporal", strlen("nontemporal")),
                        LLVMMetadataAsValue(w->context, LLVMMDNodeInContext2(w->context, &one, 1)));
    }
}

static void write_instruction(LlvmWriter *w, const LirValue *inst)
{
    if (w->subprogram)
        llvm_move_to_line(w, inst->line);
    LLVMValueRef last = LLVMGetLastInstruction(w->blocks[inst->block->id]);
    LLVMValueRef made = w->values[inst->id] = llvm_write_operation(w, w->builder, inst);
    /* LLVM's builder folds constants, and may give back an operand. */
    if (made == last || made != LLVMGetLastInstruction(w->blocks[inst->block->id]))
        return;
    if (inst->flags)
        set_flags(w, made, inst->flags, inst->op);
    if (inst->alignment && inst->op >= LIR_ALLOCA && inst->op <= LIR_CMPXCHG)
        LLVMSetAlignment(made, inst->alignment);
    if (inst->name.size && inst->type->kind != LIR_TYPE_VOID)
        LLVMSetValueName2(made, inst->name.data, inst->name.size);
    if (inst->attachments)
        llvm_write_attachments(w, inst);
}

/* LLVM's phi names a block once for each edge from it, and LIR's only once. */
static void fill_phis(LlvmWriter *w, const LirFlow *flow)
{
    Map edges = {0};
    VEC_EACH(LirBlock *, block, &flow->order) {
        const LirValue *branch = (*block)->last;
        bool repeats = lir_target_count(branch) != flow->nodes[(*block)->id].successors.count;
        for (uint32_t i = 0; repeats && i < lir_target_count(branch); i++)
            ++*map_at(w->scratch, &edges, pair_key((*block)->id, branch->targets[i]->id));
    }
    VEC_EACH(LirBlock *, block, &flow->order) {
        LIR_EACH_PHI(phi, *block) {
            for (uint32_t i = 0; i < phi->count; i++) {
                LLVMBasicBlockRef from = w->blocks[phi->targets[i]->id];
                LLVMValueRef value = from ? llvm_write_value(w, lir_operand(phi, i)) : NULL;
                uint32_t count = map_get(&edges, pair_key(phi->targets[i]->id, (*block)->id));
                for (uint32_t edge = 0; from && edge < MAX(count, 1); edge++)
                    LLVMAddIncoming(w->values[phi->id], &value, &from, 1);
            }
        }
    }
}

void llvm_write_body(LlvmWriter *w, const LirFunction *function)
{
    LirFlow flow = lir_flow(w->scratch, function);
    w->blocks = NEW_ARRAY(w->scratch, LLVMBasicBlockRef, function->block_count);
    LIR_EACH_BLOCK(block, function)
        if (flow.nodes[block->id].position != LIR_UNREACHED)
            w->blocks[block->id] = LLVMAppendBasicBlockInContext(w->context, w->values[function->value.id],
                                                                 block->name.size ? llvm_c_string(w, block->name) : "");
    llvm_begin_subprogram(w, function);
    VEC_EACH(LirBlock *, block, &flow.order) {
        LLVMPositionBuilderAtEnd(w->builder, w->blocks[(*block)->id]);
        LIR_EACH_INST(inst, *block)
            write_instruction(w, inst);
    }
    fill_phis(w, &flow);
}
