/* SPIR-V 3.3.23: which instructions a pipe's access qualifier allows. */
#include "spirv/validate/checker.h"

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

Rule *pipe_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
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
