/* What an instruction does beside giving its result. */
#ifndef WHORL_SPIRV_SEMANTICS_EFFECTS_H
#define WHORL_SPIRV_SEMANTICS_EFFECTS_H

#include "spirv/grammar/grammar.h"

/* An instruction with none of these is pure: its result depends on its operands alone. It may still be undefined
 * behaviour for some operands, as a division by zero is, so it must not be moved to where it would not have run. */
typedef enum Effects {
    EFFECT_READS = 1 << 0,      /* Its result depends on memory, or on other state that an instruction may change. */
    EFFECT_WRITES = 1 << 1,     /* It changes such state, or orders accesses to it. */
    EFFECT_CONVERGENT = 1 << 2, /* It depends on which other invocations run it. */
    EFFECT_ENDS = 1 << 3,       /* It ends the invocation. */
    EFFECT_PINNED = 1 << 4,     /* It belongs to its place, as a variable, a phi, a branch or a debug line does. */
} Effects;

/* `set` is KindOp, or an extended set. What is not known, OpExtInst and OpFunctionCall too, reads, writes and is
 * convergent. The opcode does not tell that an access is volatile, or that arithmetic is on cooperative matrices and
 * therefore convergent: the caller must look. */
Effects instruction_effects(Kind set, uint32_t opcode);

/* Whether an instruction with a result must stay though nothing uses that. */
static inline bool effects_are_visible(Effects effects)
{
    return effects & (EFFECT_WRITES | EFFECT_ENDS);
}

#endif
