/* Making LIR instructions at a place in a block.
 *
 * The builder folds what is plain (integer constants, adding zero, a cast to the same type, an element of a constant),
 * so a result need not be a new instruction: set flags on it only if it is. lir_emit never folds. */
#ifndef WHORL_LLVM_LIR_BUILD_H
#define WHORL_LLVM_LIR_BUILD_H

#include "spirv/semantics/primitives.h"
#include "llvm/lir/lir.h"

typedef struct LirBuilder {
    LirModule *module;
    LirBlock *block;  /* With none, what is made is a constant expression. */
    LirValue *before; /* NULL for the block's end. */
    LirLine line;     /* This and `word` go to each new instruction. */
    uint32_t word;
} LirBuilder;

static inline LirBuilder lir_at_end(LirBlock *block)
{
    return (LirBuilder){.module = block->function->module, .block = block};
}

static inline LirBuilder lir_before(LirValue *inst)
{
    return (LirBuilder){inst->block->function->module, inst->block, inst, inst->line, inst->word};
}

/* Two arguments, an array and its length: lir_intrinsic(b, "llvm.fma", type, LIR_LIST(x, y, z)). */
#define LIR_LIST(...) (LirValue *[]){__VA_ARGS__}, (uint32_t)(sizeof((LirValue *[]){__VA_ARGS__}) / sizeof(LirValue *))

LirValue *lir_emit(LirBuilder *b, LirOp op, LirType type, LirValue *const *operands, uint32_t count);

/* The primitive that an instruction or a call of an intrinsic is, or PRIM_NONE. */
Primitive lir_primitive_of(const LirValue *inst);
/* A primitive of integer constants, or vectors of them, as a constant; or NULL. A unary one takes `left` twice. */
LirValue *lir_fold(LirModule *module, Primitive primitive, LirType type, LirValue *left, LirValue *right);

LirValue *lir_binary(LirBuilder *b, LirOp op, LirValue *left, LirValue *right);
/* The same with an integer constant, or a splat of it, on the right. */
LirValue *lir_binary_int(LirBuilder *b, LirOp op, LirValue *left, uint64_t right);
LirValue *lir_not(LirBuilder *b, LirValue *value);
LirValue *lir_cast(LirBuilder *b, LirOp op, LirValue *value, LirType type);
/* Truncates or extends an integer, or a float, as the widths ask. */
LirValue *lir_resize(LirBuilder *b, LirValue *value, LirType type, bool is_signed);
/* An icmp or an fcmp, by the predicate. */
LirValue *lir_compare(LirBuilder *b, LirPredicate predicate, LirValue *left, LirValue *right);
LirValue *lir_select(LirBuilder *b, LirValue *condition, LirValue *if_true, LirValue *if_false);
/* At the start of the builder's block, and empty: see lir_add_edge. */
LirValue *lir_phi(LirBuilder *b, LirType type);

/* Of a vector, an array or a struct. */
LirValue *lir_extract(LirBuilder *b, LirValue *composite, uint32_t index);
LirValue *lir_insert_at(LirBuilder *b, LirValue *composite, LirValue *element, uint32_t index);
LirValue *lir_compose(LirBuilder *b, LirType type, LirValue *const *elements);
/* `second` may be NULL. The mask is copied. */
LirValue *lir_shuffle(LirBuilder *b, LirValue *first, LirValue *second, const int32_t *mask, uint32_t lanes);
/* The scalar in each lane, if `shape` is a vector, and else itself. */
LirValue *lir_splat(LirBuilder *b, LirValue *scalar, LirType shape);

/* At the start of the function, wherever the builder is. */
LirValue *lir_alloca(LirBuilder *b, LirType pointee);
LirValue *lir_load(LirBuilder *b, LirType type, LirValue *pointer, uint32_t alignment);
LirValue *lir_store(LirBuilder *b, LirValue *pointer, LirValue *value, uint32_t alignment);
/* The first operand is the pointer. If any operand is a vector, so is the result. */
LirValue *lir_gep(LirBuilder *b, LirType pointee, LirValue *const *operands, uint32_t count);
/* The pointer plus `index` times `stride` bytes. */
LirValue *lir_offset(LirBuilder *b, LirValue *pointer, LirValue *index, uint64_t stride);

LirValue *lir_call(LirBuilder *b, LirFunction *callee, LirValue *const *arguments, uint32_t count);
/* The name is not copied. */
LirValue *lir_intrinsic(LirBuilder *b, const char *name, LirType type, LirValue *const *arguments, uint32_t count);
LirValue *lir_spirv(LirBuilder *b, Kind set, uint32_t opcode, LirType type, LirValue *const *operands, uint32_t count);

LirValue *lir_br(LirBuilder *b, LirBlock *target);
LirValue *lir_cond_br(LirBuilder *b, LirValue *condition, LirBlock *if_true, LirBlock *if_false);
/* With no cases yet: see lir_add_edge. */
LirValue *lir_switch(LirBuilder *b, LirValue *selector, LirBlock *otherwise);
/* `value` may be NULL. */
LirValue *lir_ret(LirBuilder *b, LirValue *value);

#endif
