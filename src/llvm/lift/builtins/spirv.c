/* Calls of `__spirv_` functions, which the grammar names, and what instructions ask of their pointer operands. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lift/pointers/infer.h"
#include "llvm/lir/spir.h"

LirType opencl_pointee(LirModule *module, uint32_t instruction, LirType result, LirValue *const *operands)
{
    switch (instruction) {
    case OpenCL_fract:
    case OpenCL_modf:
    case OpenCL_sincos: return result;
    case OpenCL_frexp:
    case OpenCL_lgamma_r:
    case OpenCL_remquo: return lir_type_like(module, result, module->i32);
    case OpenCL_vloadn: return lir_scalar_of(result);
    case OpenCL_vstoren: return lir_scalar_of(operands[0]->type);
    case OpenCL_printf: return module->i8;
    default: return instruction >= OpenCL_vload_half && instruction <= OpenCL_vstorea_halfn_r ? module->f16 : NULL;
    }
}

static LirType core_pointee(LirModule *module, Opcode opcode, LirType result, LirValue *const *operands, uint32_t count)
{
    switch (opcode) {
    case OpLoad: return result;
    case OpStore: return count > 1 ? operands[1]->type : NULL;
    case OpAtomicStore: return operands[count - 1]->type;
    case OpAtomicFlagClear:
    case OpAtomicFlagTestAndSet: return module->i32;
    case OpGroupWaitEvents: return opencl_handle_type(module, OpTypeEvent, 0);
    case OpEnqueueMarker: return opencl_handle_type(module, OpTypeDeviceEvent, 0);
    case OpGenericCastToPtr:
    case OpGenericCastToPtrExplicit:
    case OpPtrCastToGeneric: return module->i8;
    default: return opcode_entry(opcode)->inst_class == ClassAtomic ? result : NULL;
    }
}

static LirType needed_pointee(const BuiltinCall *c, LirSpirv op, LirType result, LirValue *const *operands,
                              uint32_t count)
{
    if (!count || c->l->is_shader)
        return NULL;
    if (op.set == KindOpenCL)
        return opencl_pointee(c->module, op.opcode, result, operands);
    return op.set == KindOp ? core_pointee(c->module, op.opcode, result, operands, count) : NULL;
}

/* Atomics take no pointers as values, so one that is exchanged goes as its address. */
static LirValue *atomic_on_addresses(const BuiltinCall *c, LirSpirv op, LirType type, LirValue **operands,
                                     uint32_t count)
{
    LirType address = lir_size_type(c->module);
    for (uint32_t i = 1; i < count; i++)
        if (operands[i]->type->kind == LIR_TYPE_POINTER)
            operands[i] = lir_cast(c->b, LIR_PTRTOINT, operands[i], address);
    return lir_cast(c->b, LIR_INTTOPTR, call_instruction(c, op, address, operands, count), type);
}

LirValue *call_instruction(const BuiltinCall *c, LirSpirv op, LirType type, LirValue **operands, uint32_t count)
{
    if (op.set == KindOp && opcode_entry(op.opcode)->inst_class == ClassAtomic && type->kind == LIR_TYPE_POINTER)
        return atomic_on_addresses(c, op, type, operands, count);
    LirType pointee = needed_pointee(c, op, type, operands, count);
    bool only_first = op.set == KindOpenCL ? op.opcode == OpenCL_printf : op.opcode == OpStore;
    for (uint32_t i = 0; pointee && i < (only_first ? 1 : count); i++)
        if (operands[i]->type->kind == LIR_TYPE_POINTER)
            operands[i] = call_pointer_to(c, operands[i], pointee);
    if (pointee && type->kind == LIR_TYPE_POINTER && op.opcode != OpLoad)
        type = lir_typed_pointer(c->module, type->space, pointee);
    LirValue *inst = lir_spirv(c->b, (Kind)op.set, op.opcode, type, operands, count);
    inst->spirv = op;
    return inst;
}

/* Older IR gives a pointer for a handle. */
static LirType result_handle(const BuiltinCall *c, Opcode opcode, LirValue *const *operands)
{
    switch (opcode) {
    case OpSampledImage:
    case OpImage: {
        call_expect(c, c->count && operands[0]->type->kind == LIR_TYPE_TARGET);
        LirTypeInfo image = *operands[0]->type;
        image.name = spir_type_name(c->module->arena, opcode == OpImage ? OpTypeImage : OpTypeSampledImage);
        return lir_type(c->module, image);
    }
    case OpConstantSampler: return opencl_handle_type(c->module, OpTypeSampler, 0);
    case OpGroupAsyncCopy: return opencl_handle_type(c->module, OpTypeEvent, 0);
    case OpCreateUserEvent: return opencl_handle_type(c->module, OpTypeDeviceEvent, 0);
    case OpGetDefaultQueue: return opencl_handle_type(c->module, OpTypeQueue, 0);
    case OpReserveReadPipePackets:
    case OpReserveWritePipePackets:
    case OpGroupReserveReadPipePackets:
    case OpGroupReserveWritePipePackets: return opencl_handle_type(c->module, OpTypeReserveId, 0);
    default: return c->type;
    }
}

/* What these do depends on the size of the pointee, which only the mangled name tells. */
static void match_pointees(const BuiltinCall *c, LirValue **pair, bool size_matters)
{
    call_expect(c, pair[0]->type->kind == LIR_TYPE_POINTER);
    LirType pointee = pair[0]->type->element;
    if (!pointee && (pair[0]->op == LIR_ALLOCA || pair[0]->op == LIR_GLOBAL) && !lir_is_aggregate(pair[0]->pointee))
        pointee = pair[0]->pointee;
    if (!pointee && size_matters)
        legalize_refuse(c->l, c->inst, "the function's name does not tell what its pointers point to");
    for (uint32_t i = 0; i < 2; i++)
        pair[i] = call_pointer_to(c, pair[i], pointee ? pointee : c->module->i8);
}

/* Mends the ways in which C++ front ends stray from the grammar. `operands` has room for one more. */
static LirType adapt_core(BuiltinCall *c, LirSpirv *op, LirValue **operands)
{
    switch (op->opcode) {
    case OpAbortKHR:
        if (c->count == 1) {
            operands[c->count++] = operands[0];
            operands[0] = lir_undef(c->module, operands[1]->type);
        }
        break;
    case OpConstantComposite: op->opcode = OpCompositeConstruct; break;
    case OpUntypedAccessChainKHR:
        if (c->count && operands[0]->type->kind == LIR_TYPE_POINTER)
            op->opcode = OpAccessChain;
        break;
    case OpGenericCastToPtr:
    case OpGenericCastToPtrExplicit: {
        uint32_t storage_class = 0;
        call_expect(c, c->count && c->type->kind == LIR_TYPE_POINTER &&
                           spir_storage_class_of(c->type->space, &storage_class));
        operands[1] = lir_i32(c->module, storage_class);
        c->count = op->opcode == OpGenericCastToPtr ? 1 : 2;
        break;
    }
    case OpGroupAsyncCopy:
        call_expect(c, c->count == GroupAsyncCopy_Event - GroupAsyncCopy_Execution + 1);
        match_pointees(c, operands + 1, true);
        operands[c->count - 1] = call_handle(c, operands[c->count - 1], result_handle(c, op->opcode, operands));
        break;
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff:
        call_expect(c, c->count == 2);
        if (!c->l->is_shader)
            match_pointees(c, operands, op->opcode == OpPtrDiff);
        break;
    case OpSelect:
    case OpAny:
    case OpAll:
        call_expect(c, c->count);
        operands[0] = call_boolean(c, operands[0]);
        break;
    default: break;
    }
    if (opcode_entry(op->opcode)->inst_class == ClassRelationalAndLogical && op->opcode != OpSelect)
        return call_boolean_type(c);
    return c->type->kind == LIR_TYPE_POINTER ? result_handle(c, op->opcode, operands) : c->type;
}

LirValue *translate_spirv_call(BuiltinCall *c)
{
    LirSpirv op;
    if (!spir_parse_name(c->name, &op))
        return NULL;
    LirValue **operands = NEW_UNSET(c->l->arena, LirValue *, c->count + 1);
    bool has_pointee = needed_pointee(c, op, c->type, c->arguments, c->count) != NULL;
    for (uint32_t i = 0; i < c->count; i++) {
        LirValue *function = lir_without_casts(c->arguments[i]);
        bool is_handle = i < MOST_MANGLED_PARAMETERS && !c->mangled[i].pointers;
        if (function->op == LIR_FUNCTION)
            operands[i] = function;
        else
            operands[i] = has_pointee && !is_handle ? c->arguments[i] : call_as_mangled(c, i);
    }
    LirType type = op.set == KindOp ? adapt_core(c, &op, operands) : c->type;
    return call_instruction(c, op, type, operands, c->count);
}

/* DPC++'s llvm.fpbuiltin.sin.f32 and its like, whose error bound is a decoration by now. */
LirValue *translate_bounded_call(BuiltinCall *c)
{
    Str name = c->name;
    if (!take_prefix(&name, "llvm.fpbuiltin."))
        return NULL;
    name.size = strcspn(name.data, ".");
    for (LirOp op = LIR_FADD; op <= LIR_FREM; op++) {
        if (!str_is(name, lir_op_name(op)))
            continue;
        call_expect(c, c->count == 2 && c->arguments[0]->type == c->type && c->arguments[1]->type == c->type);
        LirValue *result = lir_emit(c->b, op, c->type, c->arguments, c->count);
        result->attachments = c->inst->attachments;
        result->name = c->inst->name;
        return result;
    }
    const Entry *entry = entry_by_name(KindOpenCL, name);
    if (!entry || entry->operands.count != c->count)
        return NULL;
    return call_instruction(c, (LirSpirv){(uint16_t)entry->value, KindOpenCL}, c->type, c->arguments, c->count);
}
