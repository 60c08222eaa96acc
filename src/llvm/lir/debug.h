/* Debug information: a graph of nodes like LLVM's, which may have cycles, and the places of variables.
 *
 * None of it is an instruction or an operand. So no pass sees it, and it cannot change what code means. */
#ifndef WHORL_LLVM_LIR_DEBUG_H
#define WHORL_LLVM_LIR_DEBUG_H

#include "llvm/lir/lir.h"
#include "llvm/lir/table.h"

/* Beside each kind stand the fields that it uses. "Declared" is short for name, file, line, scope, type and flags. */
typedef enum LirDebugKind {
    LIR_DI_LIST,       /* items */
    LIR_DI_FILE,       /* name; value: its index in the module's files */
    LIR_DI_UNIT,       /* file; name: the producer; value: the language; flags: the emission kind; list: the globals;
                          type: a list of the types to keep */
    LIR_DI_BASIC,      /* tag, name, size; value: the encoding */
    LIR_DI_DERIVED,    /* tag, declared, size, offset; value: one more than a pointer's address space, or 0 */
    LIR_DI_COMPOSITE,  /* tag, declared, size; list: the members, enumerators or ranges */
    LIR_DI_SIGNATURE,  /* flags; list: the result, and then the parameters */
    LIR_DI_RANGE,      /* value: an array's length, or LIR_DI_ANY_LENGTH */
    LIR_DI_ENUMERATOR, /* name, value; flags: LIR_DI_UNSIGNED or 0 */
    LIR_DI_SUBPROGRAM, /* declared, linkage_name, traits, unit; list: the variables; value: the body's line */
    LIR_DI_BLOCK,      /* file, line, column, scope */
    LIR_DI_BLOCK_FILE, /* file, scope: the same scope, for lines of another file */
    LIR_DI_NAMESPACE,  /* name, scope */
    LIR_DI_LOCATION,   /* line, column, scope, inlined_at */
    LIR_DI_GLOBAL,     /* declared, linkage_name, traits */
    LIR_DI_PLACED,     /* scope: a LIR_DI_GLOBAL; list: the expression that leads to it from a global's address */
    LIR_DI_LOCAL,      /* declared; value: a parameter's number from 1, or 0 */
    LIR_DI_EXPRESSION, /* operations: DWARF's, each with its operands after it */
    LIR_DI_KIND_COUNT
} LirDebugKind;

enum {
    DW_TAG_array_type = 0x01,
    DW_TAG_class_type = 0x02,
    DW_TAG_enumeration_type = 0x04,
    DW_TAG_member = 0x0d,
    DW_TAG_pointer_type = 0x0f,
    DW_TAG_reference_type = 0x10,
    DW_TAG_structure_type = 0x13,
    DW_TAG_typedef = 0x16,
    DW_TAG_union_type = 0x17,
    DW_TAG_inheritance = 0x1c,
    DW_TAG_base_type = 0x24,
    DW_TAG_rvalue_reference_type = 0x42,
};
enum { DW_ATE_signed = 5, DW_ATE_signed_char = 6, DW_LANG_OpenCL = 0x15 };
enum {
    DW_OP_constu = 0x10,
    DW_OP_swap = 0x16,
    DW_OP_xderef = 0x18,
    DW_OP_stack_value = 0x9f,
    DW_OP_LLVM_fragment = 0x1000
};

#define LIR_DI_ANY_LENGTH UINT64_MAX
/* Flags, with LLVM's numbers. */
enum { LIR_DI_UNSIGNED = 1 << 1, LIR_DI_DECLARATION = 1 << 2, LIR_DI_VECTOR = 1 << 11 };
/* Traits, with LLVM's numbers. */
enum { LIR_DI_LOCAL_TO_UNIT = 1 << 2, LIR_DI_DEFINITION = 1 << 3, LIR_DI_OPTIMIZED = 1 << 4 };
/* A unit's emission kinds. */
enum { LIR_DI_FULL = 1, LIR_DI_LINE_TABLES = 2 };

typedef VEC(LirDebug *) LirDebugList;

struct LirDebug {
    LirDebugKind kind;
    uint32_t id; /* One more than its index in the module's list. */
    uint64_t tag, line, column, size, offset, flags, traits, value;
    Str name, linkage_name;
    LirDebug *file, *scope, *type, *unit, *list, *inlined_at;
    LirDebugList items; /* One may be NULL. */
    VEC(uint64_t) operations;
};

/* From just before an instruction on, a variable has this value, or lies at this address. */
struct LirDebugRecord {
    LirBlock *block;
    LirValue *before; /* If it is erased, what follows it counts, or else the block's terminator. */
    LirValue *value;  /* NULL if it is not known. */
    LirType type;     /* A value of another type that replaces this one does not describe the variable. */
    LirDebug *variable, *expression;
    LirLine line;
    bool is_address;
    LirDebugRecord *next; /* In a list of lir_records_of. */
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

/* The items of the node's list, if it has one. */
static inline LirDebugList lir_debug_items(const LirDebug *node)
{
    return node->list ? node->list->items : (LirDebugList){0};
}

static inline bool lir_is_debug_type(const LirDebug *node)
{
    return node && node->kind >= LIR_DI_BASIC && node->kind <= LIR_DI_SIGNATURE;
}

/* The type behind typedefs and qualifiers. It may be NULL, as `type` may. */
LirDebug *lir_plain_debug_type(LirDebug *type);

/* For each instruction, the first of the records just before it. */
typedef LIR_TABLE(LirDebugRecord *) LirRecords;
LirRecords lir_records_of(Arena *arena, const LirFunction *function);
/* The record's value as it is now, or NULL if that is gone. It is an instruction, a parameter, a global or a number. */
LirValue *lir_recorded_value(const LirDebugRecord *record);

/* LLVM keeps a line only within a scope of the line's file. This gives each function with lines a subprogram, and each
 * instruction in a subprogram such a scope. */
void lir_scope_lines(LirModule *module);

#endif
