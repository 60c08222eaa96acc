/* What the loads and stores of accesses.c share with bits.c. */
#ifndef WHORL_LLVM_LIFT_SHADER_ACCESSES_H
#define WHORL_LLVM_LIFT_SHADER_ACCESSES_H

#include "llvm/lift/shader/shader.h"

typedef struct ShaderAccess {
    Lifter *f;
    LogicalAddress address;
    const LirValue *inst; /* Whose memory operands it has, or NULL. */
    uint32_t alignment;   /* Through a physical pointer; else 0. */
    bool is_piece;        /* Of a wider access, which LLVM may have stretched over padding. */
} ShaderAccess;

/* A store if `value` is not 0. */
Id shader_build_access(const ShaderAccess *access, Id pointer, Id value);
_Noreturn void shader_refuse_access(Lifter *f);
/* The type of what a load gives and a store takes: a word, for an integer that the device can only store. */
Id shader_register_type(Lifter *f, LirType type);

/* Between a number of up to 32 bits and the low bits of a word. */
Id shader_widen(Lifter *f, Id number);
Id shader_narrow(Lifter *f, Id word, Id type);

Id shader_load_bits(const ShaderAccess *access, LirType type);
void shader_store_bits(const ShaderAccess *access, LirType type, Id value);

#endif
