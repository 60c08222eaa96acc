/* The functions of OpenCL C that are one instruction with the same arguments in the same order.
 *
 * A signature has a letter for the result, and after a colon one for each operand. These take an argument:
 *
 *     .  as it is        b  a Boolean, from an integer     p  a pointer to bytes
 *     r  a read pipe     w  a write pipe                   i  a reservation          q  a queue
 *     d  a device event  l  a pointer to device events     e  a pointer to events
 *
 * These are constants: D, W and S for the scope of a device, a work-group and a sub-group, and a digit for itself,
 * which is a group operation. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lir/spir.h"

static const struct {
    char name[40];
    uint16_t opcode;
    char signature[10];
} FUNCTIONS[] = {
    {"isfinite", OpIsFinite, "b:."},
    {"isinf", OpIsInf, "b:."},
    {"isnan", OpIsNan, "b:."},
    {"isnormal", OpIsNormal, "b:."},
    {"signbit", OpSignBitSet, "b:."},
    {"bit_reverse", OpBitReverse, ".:."},
    {"bitfield_insert", OpBitFieldInsert, ".:...."},
    {"bitfield_extract_signed", OpBitFieldSExtract, ".:..."},
    {"bitfield_extract_unsigned", OpBitFieldUExtract, ".:..."},
    {"clock_read_device", OpReadClockKHR, ".:D"},
    {"clock_read_work_group", OpReadClockKHR, ".:W"},
    {"clock_read_sub_group", OpReadClockKHR, ".:S"},
    {"clock_read_hilo_device", OpReadClockKHR, ".:D"},
    {"clock_read_hilo_work_group", OpReadClockKHR, ".:W"},
    {"clock_read_hilo_sub_group", OpReadClockKHR, ".:S"},

    {"work_group_all", OpGroupAll, "b:Wb"},
    {"work_group_any", OpGroupAny, "b:Wb"},
    {"sub_group_all", OpGroupAll, "b:Sb"},
    {"sub_group_any", OpGroupAny, "b:Sb"},
    {"wait_group_events", OpGroupWaitEvents, ".:W.e"},
    {"sub_group_elect", OpGroupNonUniformElect, "b:S"},
    {"sub_group_non_uniform_all", OpGroupNonUniformAll, "b:Sb"},
    {"sub_group_non_uniform_any", OpGroupNonUniformAny, "b:Sb"},
    {"sub_group_non_uniform_all_equal", OpGroupNonUniformAllEqual, "b:S."},
    {"sub_group_non_uniform_broadcast", OpGroupNonUniformBroadcast, ".:S.."},
    {"sub_group_broadcast_first", OpGroupNonUniformBroadcastFirst, ".:S."},
    {"sub_group_ballot", OpGroupNonUniformBallot, ".:Sb"},
    {"sub_group_inverse_ballot", OpGroupNonUniformInverseBallot, "b:S."},
    {"sub_group_ballot_bit_extract", OpGroupNonUniformBallotBitExtract, "b:S.."},
    {"sub_group_ballot_bit_count", OpGroupNonUniformBallotBitCount, ".:S0."},
    {"sub_group_ballot_inclusive_scan", OpGroupNonUniformBallotBitCount, ".:S1."},
    {"sub_group_ballot_exclusive_scan", OpGroupNonUniformBallotBitCount, ".:S2."},
    {"sub_group_ballot_find_lsb", OpGroupNonUniformBallotFindLSB, ".:S."},
    {"sub_group_ballot_find_msb", OpGroupNonUniformBallotFindMSB, ".:S."},
    {"sub_group_shuffle", OpGroupNonUniformShuffle, ".:S.."},
    {"sub_group_shuffle_xor", OpGroupNonUniformShuffleXor, ".:S.."},
    {"sub_group_shuffle_up", OpGroupNonUniformShuffleUp, ".:S.."},
    {"sub_group_shuffle_down", OpGroupNonUniformShuffleDown, ".:S.."},
    {"sub_group_rotate", OpGroupNonUniformRotateKHR, ".:S.."},
    {"sub_group_clustered_rotate", OpGroupNonUniformRotateKHR, ".:S..."},
    {"intel_sub_group_shuffle", OpSubgroupShuffleINTEL, ".:.."},
    {"intel_sub_group_shuffle_xor", OpSubgroupShuffleXorINTEL, ".:.."},
    {"intel_sub_group_shuffle_up", OpSubgroupShuffleUpINTEL, ".:..."},
    {"intel_sub_group_shuffle_down", OpSubgroupShuffleDownINTEL, ".:..."},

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
    {"is_valid_reserve_id", OpIsValidReserveId, "b:i"},

    {"get_default_queue", OpGetDefaultQueue, "q:"},
    {"enqueue_marker", OpEnqueueMarker, ".:q.ll"},
    {"create_user_event", OpCreateUserEvent, "d:"},
    {"retain_event", OpRetainEvent, ".:d"},
    {"release_event", OpReleaseEvent, ".:d"},
    {"is_valid_event", OpIsValidEvent, "b:d"},
    {"set_user_event_status", OpSetUserEventStatus, ".:d."},
    {"capture_event_profiling_info", OpCaptureEventProfilingInfo, ".:d.p"},
};

static LirType handle_of(LirModule *module, char letter)
{
    switch (letter) {
    case 'r': return opencl_handle_type(module, OpTypePipe, AccessQualifierReadOnly);
    case 'w': return opencl_handle_type(module, OpTypePipe, AccessQualifierWriteOnly);
    case 'i': return opencl_handle_type(module, OpTypeReserveId, 0);
    case 'q': return opencl_handle_type(module, OpTypeQueue, 0);
    case 'e': return opencl_handle_type(module, OpTypeEvent, 0);
    default: return opencl_handle_type(module, OpTypeDeviceEvent, 0);
    }
}

static bool takes_argument(char letter)
{
    return letter == '.' || letter >= 'a';
}

static LirValue *operand_of(const BuiltinCall *c, char letter, LirValue *argument)
{
    switch (letter) {
    case 'D': return lir_i32(c->module, ScopeDevice);
    case 'W': return lir_i32(c->module, ScopeWorkgroup);
    case 'S': return lir_i32(c->module, ScopeSubgroup);
    case '.': return argument;
    case 'b': return call_boolean(c, argument);
    case 'p': return call_pointer_to(c, argument, c->module->i8);
    case 'e':
    case 'l': return call_pointer_to(c, argument, handle_of(c->module, letter));
    default:
        return is_digit(letter) ? lir_i32(c->module, (uint32_t)(letter - '0'))
                                : call_handle(c, argument, handle_of(c->module, letter));
    }
}

static LirValue *by_signature(const BuiltinCall *c, Opcode opcode, const char *signature)
{
    const char *letters = strchr(signature, ':') + 1;
    uint32_t count = 0, taken = 0;
    for (const char *letter = letters; *letter; letter++)
        taken += takes_argument(*letter);
    if (taken != c->count)
        return NULL;
    LirValue *operands[sizeof FUNCTIONS[0].signature];
    for (taken = 0; letters[count]; count++)
        operands[count] = operand_of(c, letters[count], takes_argument(letters[count]) ? c->arguments[taken++] : NULL);
    LirType type = c->type;
    if (*signature != '.')
        type = *signature == 'b' ? call_boolean_type(c) : handle_of(c->module, *signature);
    return lir_spirv(c->b, KindOp, opcode, type, operands, count);
}

/* The functions on generic pointers, which come close to that. */
static LirValue *translate_generic(BuiltinCall *c)
{
    if (str_is(c->name, "get_fence")) {
        LirValue *semantics = LEGAL_OP(c->b, OpGenericPtrMemSemantics, c->module->i32, c->arguments[0]);
        return lir_binary_int(c->b, LIR_UDIV, semantics, MemorySemanticsWorkgroupMemory);
    }
    if (!str_is(c->name, "__to_global") && !str_is(c->name, "__to_local") && !str_is(c->name, "__to_private"))
        return NULL;
    c->name = STR(SPIR_PREFIX "GenericCastToPtrExplicit");
    return translate_spirv_call(c);
}

LirValue *translate_opencl_by_signature(BuiltinCall *c)
{
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (FUNCTIONS[i].name[0] == c->name.data[0] && str_is(c->name, FUNCTIONS[i].name))
            return by_signature(c, FUNCTIONS[i].opcode, FUNCTIONS[i].signature);
    if (str_starts_with(c->name, "intel_convert_as_bfloat16"))
        return by_signature(c, OpConvertBF16ToFINTEL, ".:.");
    if (str_starts_with(c->name, "intel_convert_bfloat16"))
        return by_signature(c, OpConvertFToBF16INTEL, ".:.");
    return c->count == 1 ? translate_generic(c) : NULL;
}
