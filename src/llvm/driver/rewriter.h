/* What the files share that rewrite lowered kernels for a driver. */
#ifndef WHORL_LLVM_DRIVER_REWRITER_H
#define WHORL_LLVM_DRIVER_REWRITER_H

#include "spirv/analysis/annotations.h"
#include "spirv/analysis/constants.h"
#include "llvm/driver/driver.h"
#include "llvm/lift/builtins/builtins.h"
#include "llvm/lift/builtins/demangle.h"
#include "llvm/lift/builtins/opencl_names.h"
#include "llvm/lir/spir.h"
#include "llvm/lir/table.h"

typedef struct DriverRewriter {
    Arena *arena; /* For what the LIR does not keep. */
    LirModule *lir;
    const Annotations *annotations;
    WhorlLlvmBuiltins builtins;
    uint64_t features;
    StrMap functions;           /* From a name to its function's index, plus one. */
    const Constants *constants; /* NULL until they are needed. */
    uint64_t *callers;          /* The ids of the functions that call one with a body. */
} DriverRewriter;

enum { MOST_DRIVER_ARGUMENTS = 12 };

/* A call of a `__spirv_` function that is to become OpenCL C's. */
typedef struct DriverCall {
    DriverRewriter *r;
    LirModule *lir;
    LirBuilder b;
    LirSpirv op;
    LirType type;
    LirValue *const *operands;
    uint32_t count;
    LirType pointee;                /* What its pointers point to; NULL for void. */
    const LirAttribute *attributes; /* For the functions that it calls. */
    bool has_failed;                /* Then what has been made for it is taken back. */
} DriverCall;

/* The result of the OpFunction. */
static inline Id driver_id_of(const DriverRewriter *r, const LirFunction *function)
{
    return inst_result(r->annotations->module->words + function->value.word);
}

/* symbols.c: fills `functions`. */
void driver_index_functions(DriverRewriter *r);
/* Whether a function with a built-in's name may stand for the instruction. */
bool driver_may_call(const DriverCall *c, const LirFunction *callee);
/* metadata.c: does nothing unless the value has such an attachment. */
void driver_replace_attachment(LirValue *value, const char *kind, const LirMeta *meta);

/* mangle.c */

/* Calls a built-in, mangled as clang does unless its name starts with "__". `codes` has a letter for each argument, and
 * the last letter stands for any further ones:
 *
 *     .  signed            k  a pointer to const       v  to volatile      a  to a volatile atomic type
 *     u  unsigned          K  the same, unsigned       V  likewise         A  likewise
 *     p  void *            c  const void *             o  memory_order     s  memory_scope
 *
 * The call fails if OpenCL C has no such types, or the module has another use for the name. */
LirValue *driver_call(DriverCall *c, const char *name, LirType result, const char *codes, LirValue *const *arguments,
                      uint32_t count);
/* The same for a function whose symbol and type are known. */
LirValue *driver_call_symbol(DriverCall *c, Str symbol, LirType signature, LirValue *const *arguments, uint32_t count);
PRINTF_LIKE(2) const char *driver_name(const DriverCall *c, const char *format, ...);

/* Each gives the call's result, or NULL if OpenCL C has no function for the instruction. */
LirValue *driver_rewrite_number(DriverCall *c);       /* numbers.c */
LirValue *driver_rewrite_by_signature(DriverCall *c); /* signatures.c */
LirValue *driver_rewrite_group(DriverCall *c);        /* groups.c */
LirValue *driver_rewrite_atomic(DriverCall *c);       /* atomics.c: barriers and fences too */
LirValue *driver_rewrite_image(DriverCall *c);        /* images.c */
LirValue *driver_rewrite_enqueue(DriverCall *c);      /* enqueue.c */

/* numbers.c: whether an instruction that LLVM could express is to be a call of OpenCL C's function all the same. */
bool driver_prefers_call(const Module *module, Inst inst);

/* signatures.c: between a Boolean and OpenCL C's `int`. */
LirValue *driver_int_of(DriverCall *c, LirValue *boolean);
LirValue *driver_truth_of(DriverCall *c, LirValue *number);

void driver_rewrite_variables(DriverRewriter *r);
void driver_add_metadata(DriverRewriter *r);
/* It must come last, since it changes values' types in place. */
void driver_make_handles_pointers(DriverRewriter *r);

/* `otherwise` unless the operand is a constant. */
static inline uint64_t driver_constant(const DriverCall *c, uint32_t index, uint64_t otherwise)
{
    return index < c->count && c->operands[index]->op == LIR_INT ? c->operands[index]->bits : otherwise;
}

/* Whether the lowering has declared the function for an instruction, and not for one of the module's. */
static inline bool driver_is_instruction(const LirFunction *function)
{
    return function && !function->first && !function->value.word;
}

#endif
