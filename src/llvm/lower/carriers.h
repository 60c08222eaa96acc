/* What carries a decoration, an execution mode or a memory operand through LLVM IR.
 *
 * LLVM's passes keep the metadata of a module, a global and a function. An instruction's they drop, or keep from only
 * one of two instructions that they merge, and they never act on it. So what changes a result needs another carrier. */
#ifndef WHORL_LLVM_LOWER_CARRIERS_H
#define WHORL_LLVM_LOWER_CARRIERS_H

#include "spirv/grammar/grammar.h"

/* Whatever else carries it, one that stands on a type, a variable, a function or a parameter is in its metadata too,
 * unless the native form says all. */
typedef enum LlvmCarrier {
    BY_SYMBOL,         /* That metadata is enough: no pass can go against it. */
    BY_NATIVE_FORM,    /* LLVM has its like: an attribute, a linkage, an offset, a token, or its own default. */
    BY_FLAG,           /* A fast-math flag, which merged instructions keep only if both have it. */
    BY_CALL,           /* The instruction is a call, whose callee or arguments say it. */
    BY_FLOAT_CALLS,    /* Every operation on floats of that width is a call, which LLVM cannot fold. */
    BY_VOLATILE,       /* The accesses are volatile. */
    BY_HIDDEN_ADDRESS, /* A variable that may overlap another is reached through a call, whose result LLVM cannot tell.
                        */
    BY_INFERENCE,      /* It is worked out again on the way back, on the safe side. */
    AS_HINT,           /* An instruction's metadata, whose loss costs only speed. */
    DROPPED,           /* A promise that LLVM's passes could make false. */
    REFUSED,
} LlvmCarrier;

LlvmCarrier carrier_of_decoration(uint32_t decoration);
LlvmCarrier carrier_of_mode(uint32_t mode);
/* The bits of a MemoryAccess mask that have this carrier. */
uint32_t memory_operands_with(LlvmCarrier carrier);

#endif
