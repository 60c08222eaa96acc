/* Replaces the calls of built-in functions, OpenCL C's and the `__spirv_` ones, by LIR_SPIRV and plain instructions.
 *
 * Where an instruction needs a pointer to a certain type, or a handle that older IR holds as a pointer, its operand is
 * a bitcast to that typed pointer or handle. llvm/lift/pointers/infer.h learns from these casts, and most of them then
 * vanish. */
#ifndef WHORL_LLVM_LIFT_BUILTINS_BUILTINS_H
#define WHORL_LLVM_LIFT_BUILTINS_BUILTINS_H

#include "llvm/lift/legalize/legalize.h"

void translate_builtins(LirLegalizer *l);

/* Gives parameters the pointees and handle types that their function's mangled name or kernel metadata states. */
void lift_type_declared_parameters(LirModule *module);

/* Makes a kernel's built-in variables inputs, each loaded whole. Maps each BuiltIn to its global's index plus one. */
void load_built_ins_whole(Arena *arena, LirModule *module, Map *variables);

/* The type that an OpenCL.std instruction's pointer must point to, or NULL if any will do. */
LirType opencl_pointee(LirModule *module, uint32_t instruction, LirType result, LirValue *const *operands);

/* The BuiltIn that a name such as "__spirv_BuiltInWorkgroupId" stands for, or NULL. */
const Entry *lift_built_in_named(Str name);

#endif
