/* Gives LLVM's opaque pointers the pointees that SPIR-V's need. */
#ifndef WHORL_LLVM_LIFT_POINTERS_INFER_H
#define WHORL_LLVM_LIFT_POINTERS_INFER_H

#include "llvm/lir/lir.h"

/* A pointer type with an `element`. Only the way from LLVM to SPIR-V has these. */
static inline LirType lir_typed_pointer(LirModule *module, uint32_t space, LirType pointee)
{
    return lir_type(module, (LirTypeInfo){.kind = LIR_TYPE_POINTER, .space = space, .element = pointee});
}

/* Retypes the pointer values, the signatures, and the variables that hold one pointer. A pointer that is cast to or
 * from a handle, or has one's value, becomes that handle. A pointer of which nothing is known stays opaque.
 *
 * No instruction is added: where a use needs another pointee than its operand has, the lifter casts. */
void lir_infer_pointees(Arena *scratch, LirModule *module);

#endif
