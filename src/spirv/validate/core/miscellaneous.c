/* Small families: debug instructions, OpUndef, the number of variables, primitives, pipes, clocks and interlocks. */
#include "spirv/validate/core/core.h"
#include "spirv/validate/memory/memory.h"

static void check_member_name(Checker *c, Inst inst)
{
    Type type = type_by_id(c, inst[MemberName_Type]);
    if (expect_defined_by(c, inst, MemberName_Type, OpTypeStruct) && inst[MemberName_Member] >= type->count) {
        reject(c, inst, MemberName_Member, "%s has no member %u", id_name(c, type->id), inst[MemberName_Member]);
        note_defined(c, type->id);
    }
}

static void check_line(Checker *c, Inst inst)
{
    expect_defined_by(c, inst, Line_File, OpString);
}

static void check_undefined(Checker *c, Inst inst)
{
    if (type_is(result_type(c, inst), VOID_TYPE))
        reject(c, inst, RESULT_TYPE, "the result may not be void");
}

static void count_variable(Checker *c, Inst inst)
{
    bool is_local = inst[Variable_StorageClass] == StorageClassFunction;
    uint32_t *count = is_local ? &c->core->local_variables : &c->core->global_variables;
    uint32_t limit = is_local ? c->options.max_local_variables : c->options.max_global_variables;
    if ((*count)++ == limit)
        reject(c, inst, WHOLE_INST, "the module has more %s variables than the limit of %u",
               is_local ? "local" : "global", limit);
}

static void check_primitive(Checker *c, Inst inst)
{
    require_models(c, inst, MODEL_GEOMETRY, NULL);
    if (inst_size(inst) > EmitStreamVertex_Stream)
        expect_constant(c, inst, EmitStreamVertex_Stream, INT_SCALAR);
}

static void require_fragment(Checker *c, Inst inst)
{
    require_models(c, inst, MODEL_FRAGMENT, NULL);
}

static void require_any_hit(Checker *c, Inst inst)
{
    require_models(c, inst, MODEL_ANY_HIT, NULL);
}

static bool has_mode_from(const Checker *c, const EntryPoint *entry, uint32_t first)
{
    for (uint32_t mode = first; mode <= ExecutionModeShadingRateInterlockUnorderedEXT; mode++) {
        if (find_mode(c->annotations, entry->function, mode))
            return true;
    }
    return false;
}

static void check_interlock(Checker *c, Inst inst)
{
    require_fragment(c, inst);
    require_of_entries(c, inst, has_mode_from, ExecutionModePixelInterlockOrderedEXT,
                       "needs an interlock execution mode");
}

static void check_clock(Checker *c, Inst inst)
{
    uint32_t scope;
    if (check_scope(c, inst, ReadClockKHR_Scope, &scope) && scope != ScopeSubgroup && scope != ScopeDevice &&
        (c->vulkan || (c->opencl && scope != ScopeWorkgroup)))
        reject(citing(c, "StandaloneSpirv-OpReadClockKHR-04652"), inst, ReadClockKHR_Scope,
               "%s has no clock of %s scope", c->env->name, value_name(KindScope, scope));
    expect_64_bit_handle(c, inst, RESULT_TYPE);
}

static void check_abort(Checker *c, Inst inst)
{
    Type wanted = type_by_id(c, inst[AbortKHR_MessageType]), given = operand_type(c, inst, AbortKHR_Message);
    if (given == NO_TYPE || (given != wanted && !types_match_logically(c, given, wanted, MATCH_PARTS)))
        reject_type(c, inst, AbortKHR_Message, "a logical match of %s", id_name(c, inst[AbortKHR_MessageType]));
}

static void check_lifetime(Checker *c, Inst inst)
{
    if (expect_operand(c, inst, LifetimeStart_Pointer, TYPED_POINTER_TYPE))
        expect_storage(c, inst, LifetimeStart_Pointer, IN_FUNCTION);
    if (inst[LifetimeStart_Size])
        expect_capability(c, inst, LifetimeStart_Size, CapabilityAddresses, "a size other than 0");
}

/* The instruction's pipe has one of the two access qualifiers. */
static void expect_pipe_access(Checker *c, Inst inst, uint32_t access, uint32_t other_access)
{
    for (uint32_t operand = inst_first_operand(inst); operand < inst_size(inst); operand++) {
        Type pipe = operand_type(c, inst, operand);
        if (pipe->opcode == OpTypePipe && pipe->inst[TypePipe_Qualifier] != access &&
            pipe->inst[TypePipe_Qualifier] != other_access)
            reject(c, inst, operand, "does not work on a %s pipe, as %s is",
                   value_name(KindAccessQualifier, pipe->inst[TypePipe_Qualifier]), id_name(c, inst[operand]));
    }
}

static void check_pipe_read(Checker *c, Inst inst)
{
    expect_pipe_access(c, inst, AccessQualifierReadOnly, AccessQualifierReadOnly);
}

static void check_pipe_write(Checker *c, Inst inst)
{
    expect_pipe_access(c, inst, AccessQualifierWriteOnly, AccessQualifierWriteOnly);
}

static void check_pipe_query(Checker *c, Inst inst)
{
    expect_pipe_access(c, inst, AccessQualifierReadOnly, AccessQualifierWriteOnly);
}

Rule *miscellaneous_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpMemberName: return check_member_name;
    case OpLine: return check_line;
    case OpUndef: return check_undefined;
    case OpVariable: return count_variable;
    case OpEmitVertex:
    case OpEndPrimitive:
    case OpEmitStreamVertex:
    case OpEndStreamPrimitive: return check_primitive;
    case OpKill:
    case OpTerminateInvocation:
    case OpDemoteToHelperInvocation:
    case OpIsHelperInvocationEXT: return require_fragment;
    case OpIgnoreIntersectionKHR:
    case OpTerminateRayKHR: return require_any_hit;
    case OpBeginInvocationInterlockEXT:
    case OpEndInvocationInterlockEXT: return check_interlock;
    case OpReadClockKHR: return check_clock;
    case OpAbortKHR: return check_abort;
    case OpLifetimeStart:
    case OpLifetimeStop: return check_lifetime;
    case OpReadPipe:
    case OpReservedReadPipe:
    case OpReserveReadPipePackets:
    case OpGroupReserveReadPipePackets:
    case OpCommitReadPipe:
    case OpGroupCommitReadPipe: return check_pipe_read;
    case OpWritePipe:
    case OpReservedWritePipe:
    case OpReserveWritePipePackets:
    case OpGroupReserveWritePipePackets:
    case OpCommitWritePipe:
    case OpGroupCommitWritePipe: return check_pipe_write;
    case OpGetNumPipePackets:
    case OpGetMaxPipePackets: return check_pipe_query;
    default: return NULL;
    }
}
