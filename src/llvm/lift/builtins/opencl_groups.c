/* OpenCL C's reductions, scans and broadcasts in work-groups and sub-groups, and its asynchronous copies. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lift/builtins/opencl_names.h"

static bool take_operation(Str *name, uint32_t *operation)
{
    for (*operation = 0; *operation < COUNT_OF(opencl_group_operations); ++*operation)
        if (take_prefix(name, opencl_group_operations[*operation]))
            return true;
    return false;
}

/* The name goes on after "work_group_" or "sub_group_": "non_uniform_scan_inclusive_min". */
static LirValue *translate_reduction(const BuiltinCall *c, Str name, uint32_t scope)
{
    bool is_uniform = !take_prefix(&name, "non_uniform_");
    uint32_t operation;
    if (!take_operation(&name, &operation))
        return NULL;
    bool is_clustered = operation == GroupOperationClusteredReduce;
    EACH_ROW(each, opencl_reductions)
    {
        if (!str_is(name, each->name) || c->count != 1u + is_clustered)
            continue;
        const uint16_t *opcodes = is_uniform && !is_clustered ? each->uniform : each->non_uniform;
        uint32_t sign = c->mangled[0].is_unsigned ? OF_UNSIGNED : OF_SIGNED,
                 kind = is_floating(c->type) ? OF_FLOATING : sign;
        LirValue *value = str_starts_with(name, "logical_") ? call_boolean(c, c->arguments[0]) : c->arguments[0];
        LirValue *operands[] = {lir_i32(c->module, scope), NULL, value, c->arguments[c->count - 1]};
        operands[1] = lir_i32(c->module, operation);
        return lir_spirv(c->b, KindOp, opcodes[kind] ? opcodes[kind] : opcodes[OF_SIGNED], value->type, operands,
                         2 + c->count);
    }
    return NULL;
}

static LirValue *translate_broadcast(const BuiltinCall *c, uint32_t scope)
{
    call_expect(c, c->count >= 2 && c->count <= 4 && c->arguments[1]->type->kind == LIR_TYPE_INT);
    LirValue *id = c->arguments[1];
    if (c->count > 2)
        id = legal_compose(c->b, lir_vector_type(c->module, id->type, c->count - 1), c->arguments + 1);
    return LEGAL_OP(c->b, OpGroupBroadcast, c->type, lir_i32(c->module, scope), c->arguments[0], id);
}

static LirValue *translate_copy(const BuiltinCall *c, bool is_strided)
{
    call_expect(c, c->count == 4u + is_strided && c->mangled[0].base && c->arguments[2]->type->kind == LIR_TYPE_INT);
    LirType event = opencl_handle_type(c->module, OpTypeEvent, 0);
    LirValue *operands[6] = {lir_i32(c->module, ScopeWorkgroup), NULL, NULL, c->arguments[2]};
    for (uint32_t i = 0; i < 2; i++)
        operands[1 + i] = call_pointer_to(c, c->arguments[i], c->mangled[0].base);
    operands[4] = is_strided ? c->arguments[3] : lir_int(c->module, c->arguments[2]->type, 1);
    operands[5] = call_handle(c, c->arguments[c->count - 1], event);
    return lir_spirv(c->b, KindOp, OpGroupAsyncCopy, event, operands, COUNT_OF(operands));
}

/* Intel's block reads and writes, of a buffer or of an image. The name's end only repeats the type. */
static LirValue *translate_block_access(const BuiltinCall *c, bool is_read)
{
    call_expect(c, c->count);
    bool of_image = c->count == (is_read ? 2 : 3);
    LirType data = is_read ? c->type : c->arguments[c->count - 1]->type;
    c->arguments[0] = of_image ? call_as_mangled(c, 0) : call_pointer_to(c, c->arguments[0], lir_scalar_of(data));
    Opcode read = of_image ? OpSubgroupImageBlockReadINTEL : OpSubgroupBlockReadINTEL;
    Opcode write = of_image ? OpSubgroupImageBlockWriteINTEL : OpSubgroupBlockWriteINTEL;
    return lir_spirv(c->b, KindOp, is_read ? read : write, c->type, c->arguments, c->count);
}

/* Intel's media block reads and writes take the image last, and their instructions first. */
static LirValue *translate_media_block(const BuiltinCall *c, bool is_read)
{
    LirValue *operands[5];
    call_expect(c, c->count == COUNT_OF(operands) - is_read);
    operands[0] = call_as_mangled(c, c->count - 1);
    memcpy((void *)(operands + 1), (const void *)c->arguments, (c->count - 1) * sizeof *operands);
    Opcode opcode = is_read ? OpSubgroupImageMediaBlockReadINTEL : OpSubgroupImageMediaBlockWriteINTEL;
    return lir_spirv(c->b, KindOp, opcode, c->type, operands, c->count);
}

LirValue *translate_opencl_group(BuiltinCall *c)
{
    Str name = c->name;
    if (str_is(name, "async_work_group_copy") || str_is(name, "async_work_group_strided_copy"))
        return translate_copy(c, !str_is(name, "async_work_group_copy"));
    if (take_prefix(&name, "intel_sub_group_block_read") || take_prefix(&name, "intel_sub_group_block_write"))
        return translate_block_access(c, c->type != c->module->void_type);
    if (take_prefix(&name, "intel_sub_group_media_block_"))
        return translate_media_block(c, str_starts_with(name, "read"));
    take_prefix(&name, "intel_");
    uint32_t scope = take_prefix(&name, "work_group_") ? ScopeWorkgroup : ScopeSubgroup;
    if (scope == ScopeSubgroup && !take_prefix(&name, "sub_group_"))
        return NULL;
    return str_is(name, "broadcast") ? translate_broadcast(c, scope) : translate_reduction(c, name, scope);
}
