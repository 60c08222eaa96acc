/* What the rules on debug information and reflection share. */
#ifndef WHORL_SPIRV_VALIDATE_DEBUG_DEBUG_H
#define WHORL_SPIRV_VALIDATE_DEBUG_DEBUG_H

#include "spirv/validate/checker.h"

static inline bool imports_set(const Checker *c, Kind set)
{
    EACH_DECLARATION(inst, c->module) {
        if (inst_opcode(inst) == OpMemoryModel)
            break;
        if (inst_opcode(inst) == OpExtInstImport && id_set(c->module, inst_result(inst)) == set)
            return true;
    }
    return false;
}

/* lines.c */

/* The value of a debug instruction's operand, be it a literal or a constant; 0 if it has none. */
uint64_t debug_number(const Checker *c, Inst inst, uint32_t operand);
/* For a DebugSource or a DebugSourceContinued. */
void add_debug_source(Checker *c, Inst inst);
/* Where the module holds a source's text, a line and a column lie within it. */
void check_debug_position(Checker *c, Inst inst, uint32_t source, uint32_t line_at, uint32_t column_at);
void check_debug_line(Checker *c, Inst inst);

#endif
