/* Patterns for the gpu ops that invocations run together: shuffles and reductions.
 *
 * They work on each lane alone, widened to 32 bits, since Vulkan needs a feature for narrower ones. A reduction that
 * the target has no instruction for is a butterfly of shuffles in a subgroup, and a tree in memory in a workgroup. */
#include "mlir/to_spirv/converter.h"

#include "mlir/serialize/format.h"

/* A reduction's instructions for any invocations, and for all of a group; that one may be 0. */
static const struct {
    uint16_t combination, non_uniform, uniform;
} REDUCTIONS[] = {
    {MLIR_arith_addi, MLIR_GroupNonUniformIAdd, MLIR_GroupIAdd},
    {MLIR_arith_addf, MLIR_GroupNonUniformFAdd, MLIR_GroupFAdd},
    {MLIR_arith_muli, MLIR_GroupNonUniformIMul, MLIR_KHR_GroupIMul},
    {MLIR_arith_mulf, MLIR_GroupNonUniformFMul, MLIR_KHR_GroupFMul},
    {MLIR_arith_minui, MLIR_GroupNonUniformUMin, MLIR_GroupUMin},
    {MLIR_arith_minsi, MLIR_GroupNonUniformSMin, MLIR_GroupSMin},
    {MLIR_arith_minnumf, MLIR_GroupNonUniformFMin, MLIR_GroupFMin},
    {MLIR_arith_minimumf, MLIR_GroupNonUniformSMin, MLIR_GroupSMin}, /* On the float's key: see order_key. */
    {MLIR_arith_maxui, MLIR_GroupNonUniformUMax, MLIR_GroupUMax},
    {MLIR_arith_maxsi, MLIR_GroupNonUniformSMax, MLIR_GroupSMax},
    {MLIR_arith_maxnumf, MLIR_GroupNonUniformFMax, MLIR_GroupFMax},
    {MLIR_arith_maximumf, MLIR_GroupNonUniformSMax, MLIR_GroupSMax},
    {MLIR_arith_andi, MLIR_GroupNonUniformBitwiseAnd, 0},
    {MLIR_arith_ori, MLIR_GroupNonUniformBitwiseOr, 0},
    {MLIR_arith_xori, MLIR_GroupNonUniformBitwiseXor, 0},
};

static const MlirType *scalar_of_op(const SpirvConverter *c)
{
    return spirv_source_scalar(c->op->results->type);
}

static MlirValue *word(SpirvConverter *c, uint64_t number)
{
    return spirv_bits(c, mlir_i32_type(c->tree), number);
}

/* `second` may be NULL. */
static MlirOp *group_op(SpirvConverter *c, MlirCode code, uint32_t scope, MlirValue *value, MlirValue *second)
{
    MlirOp *op = spirv_op(c, code, value->type, (MlirValue *[]){value, second}, second ? 2 : 1);
    spirv_set_enum(c, op, "execution_scope", KindScope, scope);
    return op;
}

/* --- Shuffles --- */

/* Without `lane`, from the first active invocation. */
static MlirValue *exchange(SpirvConverter *c, MlirCode code, MlirValue *value, MlirValue *lane)
{
    value = spirv_widen(c, value, scalar_of_op(c), UPPER_ANY);
    if (lane)
        return spirv_narrow(c, spirv_checked(c, group_op(c, code, ScopeSubgroup, value, lane)), scalar_of_op(c));
    const MlirAttr *scope = spirv_item(c, OPERAND_VALUE, mlir_i32_attr(c->tree, ScopeSubgroup));
    MlirOp *op =
        spirv_op(c, mlir_code_for(c->tree, STR("spirv.GroupNonUniformBroadcastFirst")), value->type, &value, 1);
    mlir_set(c->tree, op, ESCAPE_OPERANDS,
             mlir_array_attr(c->tree, arena_copy(c->tree->arena, (const void *)&scope, sizeof(MlirAttr *)), 1));
    return spirv_narrow(c, op->results, scalar_of_op(c));
}

static void exchange_lanes(SpirvConverter *c, MlirCode code, MlirValue *lane)
{
    const VectorLane *source = spirv_lanes(c, mlir_operands(c->op)[0]);
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    for (uint32_t i = 0, count = spirv_lane_count(c, c->op->results->type); i < count; i++)
        lanes[i].value = exchange(c, code, spirv_scalar(c, source[i]), lane);
}

/* The value is valid if the invocation that it comes from is within the width. */
static void convert_shuffle(SpirvConverter *c)
{
    /* In the order of MLIR_KIND_SHUFFLE. */
    static const struct {
        uint16_t instruction, capability, source;
    } modes[] = {
        {MLIR_GroupNonUniformShuffleXor, CapabilityGroupNonUniformShuffle, MLIR_BitwiseXor},
        {MLIR_GroupNonUniformShuffleDown, CapabilityGroupNonUniformShuffleRelative, MLIR_IAdd},
        {MLIR_GroupNonUniformShuffleUp, CapabilityGroupNonUniformShuffleRelative, MLIR_ISub},
        {MLIR_GroupNonUniformShuffle, CapabilityGroupNonUniformShuffle, MLIR_CODE_COUNT},
    };
    uint64_t mode = mlir_get(c->op, "mode")->bits;
    MlirValue *offset = spirv_operand(c, 1), *source = offset;
    if (modes[mode].source != MLIR_CODE_COUNT)
        source =
            spirv_binary(c, (MlirCode)modes[mode].source, spirv_built_in(c, BuiltInSubgroupLocalInvocationId), offset);
    if (spirv_target_allows(&c->target, modes[mode].capability))
        exchange_lanes(c, (MlirCode)modes[mode].instruction, offset);
    else
        exchange_lanes(c, MLIR_GroupNonUniformShuffle, source);
    spirv_define_splat(c, &c->op->results[1], spirv_test(c, MLIR_ULessThan, source, spirv_operand(c, 2)));
}

static void convert_rotate(SpirvConverter *c)
{
    MlirValue *offset = word(c, mlir_get(c->op, "offset")->bits), *width = word(c, mlir_get(c->op, "width")->bits);
    MlirValue *lane = spirv_built_in(c, BuiltInSubgroupLocalInvocationId);
    if (spirv_target_lists(&c->target, CapabilityGroupNonUniformRotateKHR) && !mlir_is_vector(c->op->results->type)) {
        MlirValue *operands[] = {spirv_widen(c, spirv_operand(c, 0), scalar_of_op(c), UPPER_ANY), offset, width};
        MlirOp *op = spirv_op(c, MLIR_GroupNonUniformRotateKHR, operands[0]->type, operands, COUNT_OF(operands));
        spirv_set_enum(c, op, "execution_scope", KindScope, ScopeSubgroup);
        spirv_result(c, spirv_narrow(c, spirv_checked(c, op), scalar_of_op(c)));
    } else {
        exchange_lanes(c, MLIR_GroupNonUniformShuffle, spirv_binary(c, MLIR_UMod, spirv_add(c, lane, offset), width));
    }
    spirv_define_splat(c, &c->op->results[1], spirv_test(c, MLIR_ULessThan, lane, width));
}

/* Before SPIR-V 1.5 a broadcast's lane must be a constant, and a shuffle's need not. */
static void convert_broadcast(SpirvConverter *c)
{
    bool shuffles = spirv_target_allows(&c->target, CapabilityGroupNonUniformShuffle);
    exchange_lanes(c, shuffles ? MLIR_GroupNonUniformShuffle : MLIR_GroupNonUniformBroadcast,
                   c->op->operand_count > 1 ? spirv_operand(c, 1) : NULL);
}

/* --- Reductions --- */

/* Turns a float's bits into an integer that is ordered as the floats are, with -0 below +0; and back again. */
static MlirValue *order_key(SpirvConverter *c, MlirValue *bits)
{
    MlirValue *sign = spirv_with_bits(c, MLIR_ShiftRightArithmetic, bits, bits->type->width - 1);
    return spirv_binary(c, MLIR_BitwiseXor, bits, spirv_with_bits(c, MLIR_ShiftRightLogical, sign, 1));
}

/* SPIR-V's minimum and maximum of floats pass over a NaN. So minimumf and maximumf reduce keys, and a NaN has the one
 * that wins, which also stands for a NaN. `cluster` may be NULL. */
static MlirValue *reduce_by_instruction(SpirvConverter *c, uint32_t combination, MlirCode code, MlirValue *value,
                                        MlirValue *cluster)
{
    bool is_signed = combination == MLIR_arith_minsi || combination == MLIR_arith_maxsi;
    bool has_keys = combination == MLIR_arith_minimumf || combination == MLIR_arith_maximumf;
    value = spirv_widen(c, value, scalar_of_op(c), is_signed ? UPPER_SIGN : UPPER_ZEROS);
    const MlirType *type = value->type;
    if (has_keys) {
        MlirValue *key = order_key(c, spirv_to_bits(c, value, type));
        MlirValue *winner = spirv_bits(c, key->type, low_bits(type->width - 1) + (combination == MLIR_arith_minimumf));
        value = spirv_select(c, spirv_test(c, MLIR_IsNan, value, NULL), winner, key);
    }
    MlirOp *op = group_op(c, code, c->op->code == MLIR_gpu_all_reduce ? ScopeWorkgroup : ScopeSubgroup, value, cluster);
    spirv_set_enum(c, op, "group_operation", KindGroupOperation,
                   cluster ? GroupOperationClusteredReduce : GroupOperationReduce);
    value = spirv_checked(c, op);
    return spirv_narrow(c, has_keys ? spirv_from_bits(c, order_key(c, value), type) : value, scalar_of_op(c));
}

static size_t reduction_row(uint32_t combination)
{
    size_t row = 0;
    while (REDUCTIONS[row].combination != combination)
        row++;
    return row;
}

/* The instruction for all of a group, if the target has it; else 0. */
static MlirCode uniform_instruction(const SpirvConverter *c, uint32_t combination)
{
    bool is_product = combination == MLIR_arith_muli || combination == MLIR_arith_mulf;
    bool is_there = is_product ? spirv_target_lists(&c->target, CapabilityGroupUniformArithmeticKHR)
                               : spirv_target_allows(&c->target, CapabilityGroups);
    return (MlirCode)(c->target.is_kernel && is_there ? REDUCTIONS[reduction_row(combination)].uniform : 0);
}

/* Whether all invocations of the group run the op together: it says so, or stands in no construct of a kernel. */
static bool is_uniform(const SpirvConverter *c)
{
    return mlir_get(c->op, "uniform") ||
           (c->out == mlir_body(c->function.op) && spirv_is_kernel_function(c->function.op));
}

/* 0 if it is not known. */
static uint64_t workgroup_invocations(const SpirvConverter *c)
{
    enum { MOST = 1 << 16 };
    const uint64_t *size = c->function.workgroup_size;
    return size && MAX(size[0], MAX(size[1], size[2])) <= MOST ? size[0] * size[1] * size[2] : 0;
}

/* A shuffle from an invocation that is not active gives any value, so a butterfly needs all of each span to be. */
static bool can_reduce_by_shuffles(const SpirvConverter *c, uint64_t span)
{
    return spirv_target_allows(&c->target, CapabilityGroupNonUniformShuffle) && is_uniform(c) &&
           is_power_of_two(span) && workgroup_invocations(c) && workgroup_invocations(c) % span == 0;
}

static MlirValue *reduce_in_subgroup(SpirvConverter *c, uint32_t combination, MlirValue *value)
{
    const MlirAttr *size = mlir_get(c->op, "cluster_size"), *stride = mlir_get(c->op, "cluster_stride");
    const MlirAttr *subgroup = mlir_entry(mlir_entry(c->target.attr, "limits"), "subgroup_size");
    uint64_t step = size && stride ? stride->bits : 1, whole = subgroup ? subgroup->bits : 0;
    uint64_t span = size ? step * size->bits : whole;
    if (size && !is_power_of_two(span))
        spirv_refuse(c, "a cluster's size and stride must be powers of two");
    uint32_t capability = size ? CapabilityGroupNonUniformClustered : CapabilityGroupNonUniformArithmetic;
    if (step > 1 || !spirv_target_allows(&c->target, capability)) {
        if (!size && is_uniform(c) && uniform_instruction(c, combination))
            return reduce_by_instruction(c, combination, uniform_instruction(c, combination), value, NULL);
        if (can_reduce_by_shuffles(c, span)) {
            for (uint64_t distance = step; distance < span; distance *= 2)
                value = spirv_combine(c, combination, scalar_of_op(c), value,
                                      exchange(c, MLIR_GroupNonUniformShuffleXor, value, word(c, distance)));
            return value;
        }
        if (step > 1)
            spirv_refuse(c, "with a stride it must be `uniform`, and needs the capability GroupNonUniformShuffle and a "
                            "workgroup_size that its clusters fill");
    }
    /* If the target lacks the instruction's capability, writing the module says so. */
    MlirCode code = (MlirCode)REDUCTIONS[reduction_row(combination)].non_uniform;
    return reduce_by_instruction(c, combination, code, value, size ? word(c, size->bits) : NULL);
}

static void convert_subgroup_reduce(SpirvConverter *c)
{
    uint32_t combination = spirv_combining_code(c, mlir_get(c->op, "op"), scalar_of_op(c));
    const VectorLane *source = spirv_lanes(c, mlir_operands(c->op)[0]);
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    for (uint32_t i = 0, count = spirv_lane_count(c, c->op->results->type); i < count; i++)
        lanes[i].value = reduce_in_subgroup(c, combination, spirv_scalar(c, source[i]));
}

static MlirValue *load_partial(SpirvConverter *c, const MemrefView *partials, MlirValue *index)
{
    VectorLane lane;
    spirv_load(c, partials, index, &lane);
    return lane.value;
}

/* Each step halves the values that are left. `combination` is 0 if the op's region combines them. */
static MlirValue *reduce_in_memory(SpirvConverter *c, uint32_t combination, MlirValue *value)
{
    int64_t count = (int64_t)workgroup_invocations(c);
    if (!count)
        spirv_refuse(c, "for this target it needs the kernel's workgroup_size");
    MlirType memref = {.kind = MLIR_TYPE_MEMREF, .element = scalar_of_op(c), .shape = &count, .rank = 1};
    memref.decorations = (const MlirDecoration[MLIR_MEMREF_ATTRS]){0};
    memref.decoration_count = MLIR_MEMREF_ATTRS;
    const MemrefView *partials = spirv_allocate(c, mlir_type(c->tree, &memref), StorageClassWorkgroup);
    MlirValue *own = spirv_built_in(c, BuiltInLocalInvocationIndex);
    spirv_store(c, partials, own, &(VectorLane){value, 0});
    for (int64_t left = count; left > 1; left -= left / 2) {
        spirv_barrier(c);
        OpenConstruct selection = spirv_begin_if(c, spirv_is_less(c, own, spirv_index(c, left / 2)), NULL, 0);
        MlirValue *pair[2];
        pair[0] = load_partial(c, partials, own);
        pair[1] = load_partial(c, partials, spirv_add(c, own, spirv_index(c, left - left / 2)));
        value = combination ? spirv_combine(c, combination, scalar_of_op(c), pair[0], pair[1])
                            : spirv_apply_region(c, pair);
        spirv_store(c, partials, own, &(VectorLane){value, 0});
        spirv_end_if(c, &selection, NULL, 0);
    }
    spirv_barrier(c);
    value = load_partial(c, partials, spirv_index(c, 0));
    spirv_barrier(c); /* In a loop, the next reduction overwrites it. */
    return value;
}

static void convert_all_reduce(SpirvConverter *c)
{
    const MlirAttr *kind = mlir_get(c->op, "op");
    uint32_t combination = kind ? spirv_combining_code(c, kind, scalar_of_op(c)) : 0;
    MlirCode code = kind ? uniform_instruction(c, combination) : (MlirCode)0;
    if (!is_uniform(c))
        spirv_refuse(c, "here it must be `uniform`: no instruction reduces among only some of a workgroup");
    MlirValue *value = spirv_operand(c, 0);
    spirv_result(c, code ? reduce_by_instruction(c, combination, code, value, NULL)
                         : reduce_in_memory(c, combination, value));
}

const SpirvPattern spirv_group_patterns[] = {
    PATTERN(gpu_shuffle, convert_shuffle),
    PATTERN(gpu_rotate, convert_rotate),
    PATTERN(gpu_subgroup_broadcast, convert_broadcast),
    PATTERN(gpu_subgroup_reduce, convert_subgroup_reduce),
    PATTERN(gpu_all_reduce, convert_all_reduce),
    {0},
};
