/* The tables of OpenCL C's built-in functions. */
#include "llvm/lift/builtins/opencl_names.h"

const OpenclFunction opencl_functions[] = {
    {"isfinite", OpIsFinite, "b:."},
    {"isinf", OpIsInf, "b:."},
    {"isnan", OpIsNan, "b:."},
    {"isnormal", OpIsNormal, "b:."},
    {"signbit", OpSignBitSet, "b:."},
    {"bit_reverse", OpBitReverse, ".:."},
    {"bitfield_insert", OpBitFieldInsert, ".:..uu"},
    {"bitfield_extract_signed", OpBitFieldSExtract, ".:.uu"},
    {"bitfield_extract_unsigned", OpBitFieldUExtract, ".:.uu"},
    {"clock_read_hilo_device", OpReadClockKHR, "v:D"},
    {"clock_read_hilo_work_group", OpReadClockKHR, "v:W"},
    {"clock_read_hilo_sub_group", OpReadClockKHR, "v:S"},
    {"clock_read_device", OpReadClockKHR, ".:D"},
    {"clock_read_work_group", OpReadClockKHR, ".:W"},
    {"clock_read_sub_group", OpReadClockKHR, ".:S"},

    {"work_group_all", OpGroupAll, "b:Wb"},
    {"work_group_any", OpGroupAny, "b:Wb"},
    {"sub_group_all", OpGroupAll, "b:Sb"},
    {"sub_group_any", OpGroupAny, "b:Sb"},
    {"wait_group_events", OpGroupWaitEvents, ".:W.e"},
    {"sub_group_elect", OpGroupNonUniformElect, "b:S"},
    {"sub_group_non_uniform_all", OpGroupNonUniformAll, "b:Sb"},
    {"sub_group_non_uniform_any", OpGroupNonUniformAny, "b:Sb"},
    {"sub_group_non_uniform_all_equal", OpGroupNonUniformAllEqual, "b:S."},
    {"sub_group_non_uniform_broadcast", OpGroupNonUniformBroadcast, ".:Suu"},
    {"sub_group_broadcast_first", OpGroupNonUniformBroadcastFirst, ".:Su"},
    {"sub_group_ballot", OpGroupNonUniformBallot, ".:Sb"},
    {"sub_group_inverse_ballot", OpGroupNonUniformInverseBallot, "b:Su"},
    {"sub_group_ballot_bit_extract", OpGroupNonUniformBallotBitExtract, "b:Suu"},
    {"sub_group_ballot_bit_count", OpGroupNonUniformBallotBitCount, ".:S0u"},
    {"sub_group_ballot_inclusive_scan", OpGroupNonUniformBallotBitCount, ".:S1u"},
    {"sub_group_ballot_exclusive_scan", OpGroupNonUniformBallotBitCount, ".:S2u"},
    {"sub_group_ballot_find_lsb", OpGroupNonUniformBallotFindLSB, ".:Su"},
    {"sub_group_ballot_find_msb", OpGroupNonUniformBallotFindMSB, ".:Su"},
    {"sub_group_shuffle", OpGroupNonUniformShuffle, ".:S.u"},
    {"sub_group_shuffle_xor", OpGroupNonUniformShuffleXor, ".:S.u"},
    {"sub_group_shuffle_up", OpGroupNonUniformShuffleUp, ".:S.u"},
    {"sub_group_shuffle_down", OpGroupNonUniformShuffleDown, ".:S.u"},
    {"sub_group_rotate", OpGroupNonUniformRotateKHR, ".:S.."},
    {"sub_group_clustered_rotate", OpGroupNonUniformRotateKHR, ".:S..u"},
    {"intel_sub_group_shuffle", OpSubgroupShuffleINTEL, ".:.u"},
    {"intel_sub_group_shuffle_xor", OpSubgroupShuffleXorINTEL, ".:.u"},
    {"intel_sub_group_shuffle_up", OpSubgroupShuffleUpINTEL, ".:..u"},
    {"intel_sub_group_shuffle_down", OpSubgroupShuffleDownINTEL, ".:..u"},

    {"__read_pipe_2", OpReadPipe, ".:rp.."},
    {"__write_pipe_2", OpWritePipe, ".:wp.."},
    {"__read_pipe_4", OpReservedReadPipe, ".:ri.p.."},
    {"__write_pipe_4", OpReservedWritePipe, ".:wi.p.."},
    {"__reserve_read_pipe", OpReserveReadPipePackets, "i:r..."},
    {"__reserve_write_pipe", OpReserveWritePipePackets, "i:w..."},
    {"__commit_read_pipe", OpCommitReadPipe, ".:ri.."},
    {"__commit_write_pipe", OpCommitWritePipe, ".:wi.."},
    {"__work_group_reserve_read_pipe", OpGroupReserveReadPipePackets, "i:Wr..."},
    {"__work_group_reserve_write_pipe", OpGroupReserveWritePipePackets, "i:Ww..."},
    {"__work_group_commit_read_pipe", OpGroupCommitReadPipe, ".:Wri.."},
    {"__work_group_commit_write_pipe", OpGroupCommitWritePipe, ".:Wwi.."},
    {"__sub_group_reserve_read_pipe", OpGroupReserveReadPipePackets, "i:Sr..."},
    {"__sub_group_reserve_write_pipe", OpGroupReserveWritePipePackets, "i:Sw..."},
    {"__sub_group_commit_read_pipe", OpGroupCommitReadPipe, ".:Sri.."},
    {"__sub_group_commit_write_pipe", OpGroupCommitWritePipe, ".:Swi.."},
    {"__get_pipe_num_packets_ro", OpGetNumPipePackets, ".:r.."},
    {"__get_pipe_num_packets_wo", OpGetNumPipePackets, ".:w.."},
    {"__get_pipe_max_packets_ro", OpGetMaxPipePackets, ".:r.."},
    {"__get_pipe_max_packets_wo", OpGetMaxPipePackets, ".:w.."},
    {"is_valid_reserve_id", OpIsValidReserveId, "t:i"},

    {"get_default_queue", OpGetDefaultQueue, "q:"},
    {"enqueue_marker", OpEnqueueMarker, ".:qukl"},
    {"create_user_event", OpCreateUserEvent, "d:"},
    {"retain_event", OpRetainEvent, ".:d"},
    {"release_event", OpReleaseEvent, ".:d"},
    {"is_valid_event", OpIsValidEvent, "t:d"},
    {"set_user_event_status", OpSetUserEventStatus, ".:d."},
    {"capture_event_profiling_info", OpCaptureEventProfilingInfo, ".:d.p"},
    {""},
};

uint32_t signature_constant(char letter)
{
    switch (letter) {
    case 'D': return ScopeDevice;
    case 'W': return ScopeWorkgroup;
    case 'S': return ScopeSubgroup;
    default: return (uint32_t)(letter - '0');
    }
}

const OpenclReduction opencl_reductions[] = {
    {"add", {OpGroupIAdd, 0, OpGroupFAdd}, {OpGroupNonUniformIAdd, 0, OpGroupNonUniformFAdd}},
    {"mul", {OpGroupIMulKHR, 0, OpGroupFMulKHR}, {OpGroupNonUniformIMul, 0, OpGroupNonUniformFMul}},
    {"min",
     {OpGroupSMin, OpGroupUMin, OpGroupFMin},
     {OpGroupNonUniformSMin, OpGroupNonUniformUMin, OpGroupNonUniformFMin}},
    {"max",
     {OpGroupSMax, OpGroupUMax, OpGroupFMax},
     {OpGroupNonUniformSMax, OpGroupNonUniformUMax, OpGroupNonUniformFMax}},
    {"and", {OpGroupBitwiseAndKHR}, {OpGroupNonUniformBitwiseAnd}},
    {"or", {OpGroupBitwiseOrKHR}, {OpGroupNonUniformBitwiseOr}},
    {"xor", {OpGroupBitwiseXorKHR}, {OpGroupNonUniformBitwiseXor}},
    {"logical_and", {OpGroupLogicalAndKHR}, {OpGroupNonUniformLogicalAnd}},
    {"logical_or", {OpGroupLogicalOrKHR}, {OpGroupNonUniformLogicalOr}},
    {"logical_xor", {OpGroupLogicalXorKHR}, {OpGroupNonUniformLogicalXor}},
    {""},
};

const char opencl_group_operations[][20] = {
    [GroupOperationReduce] = "reduce_",
    [GroupOperationInclusiveScan] = "scan_inclusive_",
    [GroupOperationExclusiveScan] = "scan_exclusive_",
    [GroupOperationClusteredReduce] = "clustered_reduce_",
};

LirValue *field_of(LirBuilder *b, uint32_t table, LirValue *index)
{
    LirValue *shift = lir_binary_int(b, LIR_MUL, index, FIELD_WIDTH);
    return lir_binary_int(b, LIR_AND, lir_binary(b, LIR_LSHR, lir_i32(b->module, table), shift), low_bits(FIELD_WIDTH));
}

const OpenclAtomic opencl_atomic_updates[] = {
    {"add", 1, OpAtomicIAdd, 0, OpAtomicFAddEXT},
    {"sub", 1, OpAtomicISub, 0, OpAtomicFAddEXT},
    {"min", 1, OpAtomicSMin, OpAtomicUMin, OpAtomicFMinEXT},
    {"max", 1, OpAtomicSMax, OpAtomicUMax, OpAtomicFMaxEXT},
    {"and", 1, OpAtomicAnd},
    {"or", 1, OpAtomicOr},
    {"xor", 1, OpAtomicXor},
    {"xchg", 1, OpAtomicExchange},
    {"inc", 0, OpAtomicIIncrement},
    {"dec", 0, OpAtomicIDecrement},
    {"cmpxchg", 2, OpAtomicCompareExchange},
    {""},
};

const OpenclAtomic opencl_atomic_accesses[] = {
    {"load", 0, OpAtomicLoad},
    {"store", 1, OpAtomicStore},
    {"exchange", 1, OpAtomicExchange},
    {"flag_test_and_set", 0, OpAtomicFlagTestAndSet},
    {"flag_clear", 0, OpAtomicFlagClear},
    {""},
};

/* Of cl_channel_order and cl_channel_type. */
enum { FIRST_CHANNEL_ORDER = 0x10b0, FIRST_CHANNEL_TYPE = 0x10d0 };

const OpenclQuery opencl_image_properties[] = {
    {"channel_order", OpImageQueryOrder, FIRST_CHANNEL_ORDER},
    {"channel_data_type", OpImageQueryFormat, FIRST_CHANNEL_TYPE},
    {"num_mip_levels", OpImageQueryLevels},
    {"num_samples", OpImageQuerySamples},
    {""},
};

const OpenclQuery opencl_kernel_queries[] = {
    {"work_group_size_impl", OpGetKernelWorkGroupSize},
    {"preferred_work_group_size_multiple_impl", OpGetKernelPreferredWorkGroupSizeMultiple},
    {"max_sub_group_size_for_ndrange_impl", OpGetKernelNDrangeMaxSubGroupSize},
    {"sub_group_count_for_ndrange_impl", OpGetKernelNDrangeSubGroupCount},
    {""},
};

const OpenclVariable opencl_variables[] = {
    {"get_global_id", BuiltInGlobalInvocationId, INDEXED_OR_ZERO},
    {"get_local_id", BuiltInLocalInvocationId, INDEXED_OR_ZERO},
    {"get_group_id", BuiltInWorkgroupId, INDEXED_OR_ZERO},
    {"get_global_offset", BuiltInGlobalOffset, INDEXED_OR_ZERO},
    {"get_global_size", BuiltInGlobalSize, INDEXED_OR_ONE},
    {"get_local_size", BuiltInWorkgroupSize, INDEXED_OR_ONE},
    {"get_enqueued_local_size", BuiltInEnqueuedWorkgroupSize, INDEXED_OR_ONE},
    {"get_num_groups", BuiltInNumWorkgroups, INDEXED_OR_ONE},
    {"get_work_dim", BuiltInWorkDim},
    {"get_global_linear_id", BuiltInGlobalLinearId, ONE_SIZE},
    {"get_local_linear_id", BuiltInLocalInvocationIndex, ONE_SIZE},
    {"get_sub_group_size", BuiltInSubgroupSize},
    {"get_max_sub_group_size", BuiltInSubgroupMaxSize},
    {"get_num_sub_groups", BuiltInNumSubgroups},
    {"get_enqueued_num_sub_groups", BuiltInNumEnqueuedSubgroups},
    {"get_sub_group_id", BuiltInSubgroupId},
    {"get_sub_group_local_id", BuiltInSubgroupLocalInvocationId},
    {"get_sub_group_eq_mask", BuiltInSubgroupEqMask},
    {"get_sub_group_ge_mask", BuiltInSubgroupGeMask},
    {"get_sub_group_gt_mask", BuiltInSubgroupGtMask},
    {"get_sub_group_le_mask", BuiltInSubgroupLeMask},
    {"get_sub_group_lt_mask", BuiltInSubgroupLtMask},
    {""},
};
