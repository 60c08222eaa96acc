/* What the rules on annotation instructions (annotations.c) and on decorated ids (decorations.c) share. */
#ifndef WHORL_SPIRV_VALIDATE_INTERFACE_DECORATIONS_H
#define WHORL_SPIRV_VALIDATE_INTERFACE_DECORATIONS_H

#include "spirv/validate/memory/uses.h"

typedef enum Target {
    ON_ANYTHING,
    ON_SPEC_CONSTANT,
    ON_STRUCT,
    ON_STRIDED_TYPE,
    ON_VARIABLE,
    ON_MEMORY_OBJECT,
    ON_MEMBER,
} Target;

enum { NO_MEMBER = 1, TAKES_IDS = 2, REPEATS = 4 };

typedef struct DecorationRule {
    uint16_t decoration;
    uint8_t target; /* When it is not on a member. */
    uint8_t flags;
    uint16_t excludes; /* A decoration that the same target cannot have. */
} DecorationRule;

DecorationRule decoration_rule_of(uint32_t decoration);
const char *decoration_name(uint32_t decoration);
void reject_decoration_target(Checker *c, Inst inst, uint32_t decoration, Id target, const char *wanted);
bool is_memory_object(const Checker *c, Inst target);
/* NULL if the target is of the kind, and else what it should be. */
const char *wanted_target(const Module *module, Target kind, Inst target);

#endif
