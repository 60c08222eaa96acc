/* Which instructions tell invocations that run together from those that do not. */
#ifndef WHORL_SPIRV_ANALYSIS_CONVERGENCE_H
#define WHORL_SPIRV_ANALYSIS_CONVERGENCE_H

#include "spirv/grammar/grammar.h"

/* On the safe side: a call, and an image's access, which may take derivatives, always count. */
static inline bool opcode_may_converge(Opcode opcode)
{
    switch (opcode_entry(opcode)->inst_class) {
    case ClassBarrier:
    case ClassDerivative:
    case ClassGroup:
    case ClassImage:
    case ClassNonUniform:
    case ClassPipe:
    case ClassReserved: return true;
    default: return opcode == OpFunctionCall;
    }
}

#endif
