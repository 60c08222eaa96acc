/* Reductions, scans, broadcasts, asynchronous copies and Intel's block accesses, as OpenCL C's functions. */
#include "llvm/driver/rewriter.h"

/* NULL for any other scope. */
static const char *group_prefix(const DriverCall *c)
{
    uint64_t scope = driver_constant(c, 0, ScopeDevice);
    if (scope == ScopeWorkgroup)
        return "work_group_";
    return scope == ScopeSubgroup ? "sub_group_" : NULL;
}

static LirValue *rewrite_reduction(DriverCall *c, const char *name, bool is_uniform, bool is_unsigned)
{
    enum { SCOPE, OPERATION, VALUE, CLUSTER_SIZE };
    uint64_t operation = driver_constant(c, OPERATION, UINT64_MAX);
    bool is_clustered = operation == GroupOperationClusteredReduce, is_logical = lir_is_boolean(c->type);
    if (operation >= COUNT_OF(opencl_group_operations) || c->count != (uint32_t)CLUSTER_SIZE + is_clustered ||
        (is_logical && lir_is_vector(c->type)))
        return NULL;
    name = driver_name(c, "%s%s%s%s", group_prefix(c), is_uniform || is_clustered ? "" : "non_uniform_",
                       opencl_group_operations[operation], name);
    LirValue *arguments[] = {is_logical ? driver_int_of(c, c->operands[VALUE]) : c->operands[VALUE],
                             c->operands[c->count - 1]};
    LirValue *result = driver_call(c, name, arguments[0]->type, is_unsigned ? "u" : ".u", arguments, 1u + is_clustered);
    return is_logical ? driver_truth_of(c, result) : result;
}

static LirValue *rewrite_broadcast(DriverCall *c)
{
    enum { SCOPE, VALUE, ID };
    LirValue *arguments[4] = {c->operands[VALUE], c->operands[ID]};
    uint32_t dimensions = lir_lanes_of(c->operands[ID]->type);
    if (dimensions >= COUNT_OF(arguments))
        return NULL;
    for (uint32_t i = 0; dimensions > 1 && i < dimensions; i++)
        arguments[1 + i] = lir_extract(&c->b, c->operands[ID], i);
    return driver_call(c, driver_name(c, "%sbroadcast", group_prefix(c)), c->type, "u", arguments, 1 + dimensions);
}

/* Such as "_us4". The plain block accesses have no letters for 32 bits. */
static const char *data_suffix(const DriverCall *c, LirType data, const char *for_words)
{
    const char *lanes = lir_is_vector(data) ? driver_name(c, "%u", lir_lanes_of(data)) : "";
    switch (lir_scalar_of(data)->width) {
    case 8: return driver_name(c, "_uc%s", lanes);
    case 16: return driver_name(c, "_us%s", lanes);
    case 64: return driver_name(c, "_ul%s", lanes);
    default: return driver_name(c, "%s%s", for_words, lanes);
    }
}

static LirValue *rewrite_block_access(DriverCall *c, const char *codes)
{
    bool is_read = c->type != c->lir->void_type;
    LirType data = is_read ? c->type : c->operands[c->count - 1]->type;
    const char *name =
        driver_name(c, "intel_sub_group_block_%s%s", is_read ? "read" : "write", data_suffix(c, data, ""));
    c->pointee = lir_scalar_of(data);
    return driver_call(c, name, c->type, codes, c->operands, c->count);
}

/* The image goes from the first place to the last. */
static LirValue *rewrite_media_block(DriverCall *c)
{
    bool is_read = c->type != c->lir->void_type;
    const char *suffix = data_suffix(c, is_read ? c->type : c->operands[c->count - 1]->type, "_ui");
    LirValues arguments = {0};
    vec_append(c->r->arena, &arguments, c->operands + 1, c->count - 1);
    vec_push(c->r->arena, &arguments, c->operands[0]);
    return driver_call(c, driver_name(c, "intel_sub_group_media_block_%s%s", is_read ? "read" : "write", suffix),
                       c->type, "...u", arguments.items, arguments.count);
}

LirValue *driver_rewrite_group(DriverCall *c)
{
    switch (c->op.opcode) {
    case OpSubgroupBlockReadINTEL: return rewrite_block_access(c, "K");
    case OpSubgroupBlockWriteINTEL: return rewrite_block_access(c, "u");
    case OpSubgroupImageBlockReadINTEL:
    case OpSubgroupImageBlockWriteINTEL: return rewrite_block_access(c, "..u");
    case OpSubgroupImageMediaBlockReadINTEL:
    case OpSubgroupImageMediaBlockWriteINTEL: return rewrite_media_block(c);
    default: break;
    }
    if (!group_prefix(c))
        return NULL;
    if (c->op.opcode == OpGroupBroadcast)
        return rewrite_broadcast(c);
    if (c->op.opcode == OpGroupAsyncCopy && c->pointee && driver_constant(c, 0, 0) == ScopeWorkgroup)
        return driver_call(c, "async_work_group_strided_copy", c->type, "uKu", c->operands + 1, c->count - 1);
    EACH_ROW(reduction, opencl_reductions)
    for (uint32_t kind = 0; kind < NUMBER_KINDS; kind++)
        if (reduction->uniform[kind] == c->op.opcode || reduction->non_uniform[kind] == c->op.opcode)
            return rewrite_reduction(c, reduction->name, reduction->uniform[kind] == c->op.opcode, kind == OF_UNSIGNED);
    return NULL;
}
