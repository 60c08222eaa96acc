/* A call of a built-in function that is being translated, and what its translators share. */
#ifndef WHORL_LLVM_LIFT_BUILTINS_CALL_H
#define WHORL_LLVM_LIFT_BUILTINS_CALL_H

#include "llvm/lift/builtins/builtins.h"
#include "llvm/lift/builtins/demangle.h"

typedef struct BuiltinCall {
    LirLegalizer *l;
    LirModule *module;
    LirBuilder *b;
    const LirValue *inst;
    Str name;
    const MangledType *mangled; /* MOST_MANGLED_PARAMETERS of them. */
    LirValue **arguments;       /* Without a pointer for the result. */
    uint32_t count;
    LirType type;   /* Of the result. */
    Map *variables; /* From a BuiltIn to its global's index plus one. */
} BuiltinCall;

/* Each gives the call's result, or NULL, having made nothing, if the function is none of its own. The result may be a
 * Boolean, another width of integer, a typed pointer or a handle where the call has an integer or a plain pointer. */
LirValue *translate_spirv_call(BuiltinCall *c);
LirValue *translate_bounded_call(BuiltinCall *c);
LirValue *translate_variable_call(BuiltinCall *c);
LirValue *translate_opencl_math(BuiltinCall *c);
LirValue *translate_opencl_atomic(BuiltinCall *c);
LirValue *translate_opencl_group(BuiltinCall *c);
LirValue *translate_opencl_image(BuiltinCall *c);
LirValue *translate_opencl_enqueue(BuiltinCall *c);
LirValue *translate_opencl_by_signature(BuiltinCall *c);

static inline bool is_integral(LirType type)
{
    return lir_scalar_of(type)->kind == LIR_TYPE_INT;
}

static inline bool is_floating(LirType type)
{
    return lir_scalar_of(type)->kind == LIR_TYPE_FLOAT;
}

/* Refuses the call unless its arguments are as the built-in's declaration has them. */
void call_expect(const BuiltinCall *c, bool as_declared);
/* These refuse a value that cannot be what is asked for. */
LirValue *call_pointer_to(const BuiltinCall *c, LirValue *pointer, LirType pointee);
LirValue *call_handle(const BuiltinCall *c, LirValue *value, LirType handle);
LirValue *call_boolean(const BuiltinCall *c, LirValue *number);
LirValue *call_word(const BuiltinCall *c, LirValue *number);
/* The argument as the handle, or the pointer, that its mangled type says it is. */
LirValue *call_as_mangled(const BuiltinCall *c, uint32_t index);
/* Booleans in the shape of the call's result. */
LirType call_boolean_type(const BuiltinCall *c);

/* A core or extended instruction, with its pointer operands cast to what it needs. */
LirValue *call_instruction(const BuiltinCall *c, LirSpirv op, LirType type, LirValue **operands, uint32_t count);

#endif
