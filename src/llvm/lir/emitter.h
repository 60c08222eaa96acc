/* The primitives of spirv/semantics in LIR. */
#ifndef WHORL_LLVM_LIR_EMITTER_H
#define WHORL_LLVM_LIR_EMITTER_H

#include "spirv/semantics/meaning.h"
#include "llvm/lir/build.h"

/* Its users embed it in turn, and say in `apply` which primitives they have. */
typedef struct LirEmitter {
    Emitter base;
    LirBuilder *b;
} LirEmitter;

LirEmitter lir_emitter(Arena *scratch, LirBuilder *b, Expr (*apply)(Emitter *, Primitive, ExprType, const Expr *));
/* One that has all of LLVM's instructions and intrinsics. */
LirEmitter lir_plain_emitter(LirBuilder *b);

/* A matrix is an array of vectors. EXPR_NONE for what is no scalar, vector or matrix of numbers. */
ExprType lir_expr_type(LirType type);
LirType lir_type_of_expr(LirModule *module, ExprType type);

static inline Expr lir_expr(LirValue *value)
{
    return expr_of(lir_expr_type(value->type), value);
}

/* One instruction; or for any other primitive a call of the intrinsic of its name. */
LirValue *lir_primitive(LirBuilder *b, Primitive primitive, LirType type, LirValue *const *arguments);
/* The same for `apply`. */
Expr lir_apply(LirEmitter *e, Primitive primitive, ExprType result, const Expr *arguments);

#endif
