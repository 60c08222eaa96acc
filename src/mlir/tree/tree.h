/* The op tree: one MLIR file in memory.
 *
 * An op has operands, results, attributes, successors and regions; a region is a list of blocks, and a block has
 * arguments and a list of ops. There are no use lists: values and blocks are numbered densely, so a pass keeps what it
 * knows of them in arrays of its own. Everything lives in the tree's arena, and no Str is copied. */
#ifndef WHORL_MLIR_TREE_TREE_H
#define WHORL_MLIR_TREE_TREE_H

#include "base/report.h"
#include "mlir/dialect/ops.h"
#include "mlir/tree/attrs.h"

typedef struct MlirBlock MlirBlock;

typedef struct MlirValue {
    const MlirType *type;
    union {
        MlirOp *op;       /* Whose result it is. */
        MlirBlock *block; /* Whose argument it is. */
    };
    uint32_t id : 31; /* Below the tree's value_count. */
    uint32_t is_argument : 1;
    uint32_t offset; /* Of the byte after its name's '%' in the source, or 0. */
} MlirValue;

typedef enum MlirLocationKind { MLIR_LOCATION_PLAIN, MLIR_LOCATION_FUSED, MLIR_LOCATION_CALL_SITE } MlirLocationKind;

/* loc("name"("file":line:column)), where the name or the file may be absent (its `data` is NULL). A fused location or a
 * call site takes these fields from the first of its parts that has them. */
typedef struct MlirLocation {
    Str name, file;
    uint32_t line, column;
    MlirLocationKind kind;
    uint32_t part_count;
    const struct MlirLocation **parts;
} MlirLocation;

typedef struct MlirRegion {
    MlirBlock *first, *last;
    MlirOp *op;
} MlirRegion;

struct MlirBlock {
    MlirBlock *next, *previous;
    MlirRegion *region;
    MlirOp *first, *last;
    MlirValue **arguments;
    const MlirLocation **argument_locations; /* NULL, or one (perhaps NULL) for each argument. */
    uint32_t argument_count;
    uint32_t id; /* Below the tree's block_count. */
};

/* A branch's target, with the values for its arguments. These are not among the op's operands, and the attributes that
 * part them in the generic form (operandSegmentSizes, case_operand_segments) are not kept. */
typedef struct MlirSuccessor {
    MlirBlock *block;
    MlirValue **arguments;
    uint32_t argument_count;
} MlirSuccessor;

/* Inherent and discardable alike, under the names of the generic form. Ops share a list, so it never changes. */
typedef struct MlirAttrList {
    uint32_t count;
    MlirNamedAttr items[];
} MlirAttrList;

/* Where control goes from an op. Few have any of this, and the others share one empty record. */
typedef struct MlirControl {
    MlirSuccessor *successors;
    MlirRegion *regions;
    uint32_t successor_count, region_count;
} MlirControl;

extern const MlirAttrList mlir_no_attrs __attribute__((visibility("hidden")));
extern const MlirControl mlir_no_control __attribute__((visibility("hidden")));

/* Fresh memory is much of a conversion's time, so an op is small, and one allocation with its results and operands. */
struct MlirOp {
    MlirOp *next, *previous;
    MlirBlock *block;
    const MlirAttrList *attrs;
    const MlirControl *control;
    const MlirLocation *location; /* Or NULL. */
    uint32_t code;                /* An MlirCode; from MLIR_CODE_COUNT on, an op that the table lacks. */
    uint32_t offset;              /* Of its name in the source; or of its instruction in the module, or 0. */
    uint32_t operand_count, result_count;
    MlirValue results[];
};

static inline MlirValue **mlir_operands(const MlirOp *op)
{
    return (MlirValue **)&op->results[op->result_count];
}

typedef struct MlirOpKey MlirOpKey;

/* A list of attributes, and the one that it was made from by adding its last. */
typedef struct MlirAttrExtension {
    const MlirAttrList *from, *to;
} MlirAttrExtension;

struct MlirTree {
    Job *job;
    Arena *arena;
    Arena *op_arena;      /* For ops, blocks and values: the same, unless they are made only to be printed. */
    const Source *source; /* NULL if it was not read from text. */
    const struct WhorlModule *module; /* NULL if it was not made from one. */
    MlirBlock *top;                   /* The file's ops. It is the one block of a builtin.module that is not printed. */
    uint32_t value_count, block_count;
    /* An op was made in it that is of neither the spirv nor the builtin dialect. */
    bool has_foreign_ops;
    bool had_type_aliases; /* Then a type may be far longer than the text that it was read from. */
    /* Text that is only passed on may use the input's aliases, whose definitions must then be printed too. */
    bool needs_aliases;
    VEC(Str) alias_definitions;

    VEC(const MlirType *) types; /* By index. */
    StrMap type_keys, struct_names, codes;
    VEC(Str) unknown_names;
    Words type_key; /* Of the type that is being looked up. */
    /* For sharing, the latest by a hash: a file repeats a few numbers, enumerants and types many times. */
    const MlirAttr *recent_attrs[256];
    MlirAttrExtension recent_lists[256];
    MlirOpKey *verdicts; /* Ops that the verifier has accepted. */
    const MlirType *integers[MLIR_UNSIGNED + 1][64 / 8 + 1],
        *floats[FLOAT_E5M2 + 1]; /* The commonest types, which need no hashing. */
};

MlirTree *mlir_tree_new(Job *job, Arena *arena);

/* The code for a full name, such as "spirv.IAdd". A name that the table lacks gets a code in this tree. */
uint32_t mlir_code_for(MlirTree *tree, Str name);
Str mlir_op_name(const MlirTree *tree, const MlirOp *op);

/* An op that is in no block yet. The caller sets each operand, and each result's type. */
static inline MlirOp *mlir_op_new(MlirTree *tree, uint32_t code, uint32_t operand_count, uint32_t result_count)
{
    size_t size = sizeof(MlirOp) + result_count * sizeof(MlirValue) + operand_count * sizeof(MlirValue *);
    MlirOp *op = arena_alloc(tree->op_arena, size);
    *op = (MlirOp){.attrs = &mlir_no_attrs,
                   .control = &mlir_no_control,
                   .code = code,
                   .operand_count = operand_count,
                   .result_count = result_count};
    tree->has_foreign_ops |= code >= MLIR_func_func;
    for (uint32_t i = 0; i < result_count; i++)
        op->results[i] = (MlirValue){.op = op, .id = tree->value_count++ & INT32_MAX};
    return op;
}

/* The same, filled in and appended to `block` unless that is NULL. `result` is NULL for an op that has none. */
MlirOp *mlir_op_add(MlirTree *tree, MlirBlock *block, uint32_t code, const MlirType *result, MlirValue *const *operands,
                    uint32_t operand_count);
/* Give an op its regions, empty, or its successors, zeroed. */
MlirRegion *mlir_op_add_regions(MlirTree *tree, MlirOp *op, uint32_t count);
MlirSuccessor *mlir_op_add_successors(MlirTree *tree, MlirOp *op, uint32_t count);

void mlir_append(MlirBlock *block, MlirOp *op);
void mlir_insert_before(MlirOp *position, MlirOp *op);
/* Takes it out of its block. It may be put elsewhere. */
void mlir_remove(MlirOp *op);

/* A block that is appended to `region` unless that is NULL. */
MlirBlock *mlir_block_new(MlirTree *tree, MlirRegion *region);
void mlir_block_append(MlirRegion *region, MlirBlock *block);
void mlir_block_insert_after(MlirBlock *position, MlirBlock *block);
void mlir_block_remove(MlirBlock *block);
/* `location` may be NULL. */
MlirValue *mlir_block_add_argument(MlirTree *tree, MlirBlock *block, const MlirType *type,
                                   const MlirLocation *location);

/* A list of `count` attributes, of which the first `given` are copied and the caller sets the rest. */
MlirAttrList *mlir_attr_list(MlirTree *tree, const MlirNamedAttr *first, uint32_t given, uint32_t count);

/* NULL if the op has no such attribute. */
static inline const MlirAttr *mlir_get_str(const MlirOp *op, Str name)
{
    return mlir_find_named(op->attrs->items, op->attrs->count, name);
}

static inline const MlirAttr *mlir_get(const MlirOp *op, const char *name)
{
    return mlir_get_str(op, (Str){name, strlen(name)});
}

/* Adds or replaces an attribute. NULL removes it. */
void mlir_set_str(MlirTree *tree, MlirOp *op, Str name, const MlirAttr *value);

static inline void mlir_set(MlirTree *tree, MlirOp *op, const char *name, const MlirAttr *value)
{
    mlir_set_str(tree, op, (Str){name, strlen(name)}, value);
}

/* The text of its sym_name; `data` is NULL if it has none. */
Str mlir_symbol_name(const MlirOp *op);

/* NULL for an op that is in no region. */
static inline MlirOp *mlir_parent(const MlirOp *op)
{
    return op->block && op->block->region ? op->block->region->op : NULL;
}

/* NULL for a block's argument. */
static inline MlirOp *mlir_defining_op(const MlirValue *value)
{
    return value->is_argument ? NULL : value->op;
}

/* The first block of its first region, or NULL. */
static inline MlirBlock *mlir_body(const MlirOp *op)
{
    return op->control->region_count ? op->control->regions[0].first : NULL;
}

/* The op after `op` in the order of the text, nested ones included, among those inside `root`; NULL after the last.
 * Start with `op` equal to `root`. It needs no stack. */
MlirOp *mlir_walk_next(const MlirOp *root, const MlirOp *op);

/* Ops lie in memory mostly in the order of the text, so a walk over a large tree can ask for them ahead. */
static inline void mlir_prefetch_after(const MlirOp *op)
{
    enum { AHEAD = 16 * CACHE_LINE };
    prefetch_lines(op, AHEAD, 3);
}

#define MLIR_EACH_OP(op, block) for (MlirOp *op = (block)->first; op; op = op->next)
#define MLIR_EACH_BLOCK(block, region) for (MlirBlock *block = (region)->first; block; block = block->next)
#define MLIR_EACH_NESTED(op, root) for (MlirOp *op = mlir_walk_next(root, root); op; op = mlir_walk_next(root, op))

/* For reports: the op's name in the source or its instruction in the module, or just the file if `op` is NULL. */
Place mlir_place(const MlirTree *tree, const MlirOp *op);
/* The author's name for a value, with its '%'; empty if it has none. */
Str mlir_value_name(const MlirTree *tree, const MlirValue *value);

/* By byte: 'w' if a bare word may hold it, 's' if only the name of a value or a block may, and else 0. */
extern const char mlir_char_classes[256] __attribute__((visibility("hidden")));

static inline bool mlir_is_word_char(char c)
{
    return mlir_char_classes[(unsigned char)c] == 'w';
}

/* What may follow the '%' of a value or the '^' of a block. */
static inline bool mlir_is_suffix_char(char c)
{
    return mlir_char_classes[(unsigned char)c] != 0;
}

#endif
