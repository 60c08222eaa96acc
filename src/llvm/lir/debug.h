/* Debug information: a graph of nodes like LLVM's, which may have cycles, and the places of variables.
 *
 * None of it is an instruction or an operand. So no pass sees it, and it cannot change what code means. */
#ifndef WHORL_LLVM_LIR_DEBUG_H
#define WHORL_LLVM_LIR_DEBUG_H

#include "llvm/lir/lir.h"

/* Beside each kind stand the fields that it uses. */
typedef enum LirDebugKind {
    LIR_DI_LIST,       /* items */
    LIR_DI_FILE,       /* name; value: its index in the module's files */
    LIR_DI_UNIT,       /* file; name: the producer; value: the language; flags: the emission kind; list: the globals */
    LIR_DI_SIGNATURE,  /* flags; list: the result, and then the parameters */
    LIR_DI_SUBPROGRAM, /* name, linkage_name, file, line, scope, type, flags, traits, unit, list; value: the body's line
                        */
    LIR_DI_BLOCK,      /* file, line, column, scope */
    LIR_DI_BLOCK_FILE, /* file, scope: the same scope, for lines of another file */
    LIR_DI_LOCATION,   /* line, column, scope, inlined_at */
    LIR_DI_KIND_COUNT
} LirDebugKind;

/* A subprogram's traits, with LLVM's numbers. */
enum { LIR_DI_LOCAL_TO_UNIT = 1 << 2, LIR_DI_DEFINITION = 1 << 3, LIR_DI_OPTIMIZED = 1 << 4 };
/* A unit's emission kinds. */
enum { LIR_DI_FULL = 1, LIR_DI_LINE_TABLES = 2 };

struct LirDebug {
    LirDebugKind kind;
    uint32_t id; /* One more than its index in the module's list. */
    uint64_t tag, line, column, size, offset, flags, traits, value;
    Str name, linkage_name;
    LirDebug *file, *scope, *type, *unit, *list, *inlined_at;
    VEC(LirDebug *) items; /* One may be NULL. */
    VEC(uint64_t) operations;
};

/* From just before an instruction on, a variable has this value, or lies at this address. */
struct LirDebugRecord {
    LirValue *before, *value;
    LirDebug *variable, *expression;
    LirLine line;
    bool is_address;
};

LirDebug *lir_debug_new(LirModule *module, LirDebug description);
/* The one node for a file of the module. */
LirDebug *lir_debug_file(LirModule *module, uint32_t file);
/* The number for a LirLine's `scope`. */
uint32_t lir_debug_scope(LirModule *module, LirDebug *scope, LirDebug *inlined_at);

/* The location whose `scope` and `inlined_at` are those of the line, or NULL. */
static inline LirDebug *lir_scope_of(const LirModule *module, LirLine line)
{
    return line.scope ? module->debug.items[line.scope - 1] : NULL;
}

/* LLVM keeps a line only within a scope of the line's file. This gives each function with lines a subprogram, and each
 * instruction in a subprogram such a scope. */
void lir_scope_lines(LirModule *module);

#endif
