/* SPIR-V 3.3.21 and 3.3.24: what the signatures leave of the rules on group instructions. */
#include "spirv/validate/memory/memory.h"

/* The optional last operand is a cluster's size, or under SPV_NV_shader_subgroup_partitioned a ballot. */
static void check_subgroup_arithmetic(Checker *c, Inst inst)
{
    enum { EXTRA = GroupNonUniformIAdd_ClusterSize };
    uint32_t operation = inst[GroupNonUniformIAdd_Operation];
    bool partitioned =
        operation >= GroupOperationPartitionedReduceNV && operation <= GroupOperationPartitionedExclusiveScanNV;
    if (!has_operand(inst, EXTRA)) {
        if (partitioned || operation == GroupOperationClusteredReduce)
            reject(c, inst, GroupNonUniformIAdd_Operation, "%s needs %s as the last operand",
                   value_name(KindGroupOperation, operation), partitioned ? "a ballot" : "a ClusterSize");
    } else if (partitioned) {
        expect_operand(c, inst, EXTRA, INT_VECTOR | COUNT_4);
    } else {
        expect_constant(c, inst, EXTRA, UNSIGNED_SCALAR);
    }
}

static void check_bit_count(Checker *c, Inst inst)
{
    if (inst[GroupNonUniformBallotBitCount_Operation] > GroupOperationExclusiveScan)
        reject(citing(c, "StandaloneSpirv-OpGroupNonUniformBallotBitCount-04685"), inst,
               GroupNonUniformBallotBitCount_Operation, "the operation must be Reduce, InclusiveScan or ExclusiveScan");
}

static void check_rotation(Checker *c, Inst inst)
{
    uint64_t size;
    if (known_integer(c, inst_at(inst, GroupNonUniformRotateKHR_ClusterSize), &size) && !is_power_of_two(size))
        reject(c, inst, GroupNonUniformRotateKHR_ClusterSize, "ClusterSize is %llu, but must be a power of two",
               (unsigned long long)size);
}

/* It copies numbers from Workgroup to CrossWorkgroup memory, or back. */
static void check_async_copy(Checker *c, Inst inst)
{
    Type to = operand_type(c, inst, GroupAsyncCopy_Destination), from = operand_type(c, inst, GroupAsyncCopy_Source);
    expect_storage(c, inst, GroupAsyncCopy_Destination, IN_WORKGROUP | IN_CROSS_WORKGROUP);
    if (!type_is(to->element, NUMBERS))
        reject_type(c, inst, GroupAsyncCopy_Destination, "a pointer to %s", type_set_text(c, NUMBERS));
    if (from->element != to->element)
        reject_type(c, inst, GroupAsyncCopy_Source, "a pointer to %s, as Destination is", a_type(c, to->element));
    expect_storage(c, inst, GroupAsyncCopy_Source,
                   to->storage == StorageClassWorkgroup ? IN_CROSS_WORKGROUP : IN_WORKGROUP);
}

Rule *group_rule(const Checker *c, Opcode opcode)
{
    switch (opcode) {
    case OpGroupNonUniformBallotBitCount: return c->vulkan ? check_bit_count : NULL;
    case OpGroupNonUniformRotateKHR: return check_rotation;
    case OpGroupAsyncCopy: return check_async_copy;
    default:
        return opcode >= OpGroupNonUniformIAdd && opcode <= OpGroupNonUniformLogicalXor ? check_subgroup_arithmetic
                                                                                        : NULL;
    }
}
