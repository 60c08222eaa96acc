/* A module's types and instructions as spirv/semantics sees them. */
#ifndef WHORL_SPIRV_ANALYSIS_SEMANTICS_H
#define WHORL_SPIRV_ANALYSIS_SEMANTICS_H

#include "spirv/analysis/types.h"
#include "spirv/semantics/effects.h"
#include "spirv/semantics/meaning.h"

/* EXPR_NONE for what is no Boolean, integer or float. */
static inline ExprType scalar_expr_type(const Module *module, Id type)
{
    if (type_is_float(module, type)) {
        ExprType number = expr_float_type(type_float_format(module, type));
        return number.width == type_width(module, type) ? number : (ExprType){0};
    }
    return type_is_scalar(module, type) ? expr_int_type(type_width(module, type)) : (ExprType){0};
}

static inline Effects inst_effects(const Module *module, Inst inst)
{
    return opcode_is_extended(inst_opcode(inst))
               ? instruction_effects(id_set(module, inst[ExtInst_Set]), inst[ExtInst_Instruction])
               : instruction_effects(KindOp, inst_opcode(inst));
}

#endif
