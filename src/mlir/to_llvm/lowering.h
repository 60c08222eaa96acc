/* What the files of the lowering to the llvm dialect share.
 *
 * A pattern appends llvm ops, and names the value that replaces the spirv op's result. It may give them the old op's
 * operands as they are: once all is lowered, every operand is exchanged for its replacement. So the order of blocks
 * does not matter, and a pattern still sees signedness and pointee types. */
#ifndef WHORL_MLIR_TO_LLVM_LOWERING_H
#define WHORL_MLIR_TO_LLVM_LOWERING_H

#include "mlir/dialect/enums.h"
#include "mlir/print/print.h"
#include "mlir/serialize/format.h"
#include "mlir/tree/symbols.h"

typedef struct LoweredType {
    const MlirType *type;
    uint64_t size, alignment;  /* As LLVM lays it out by default. */
    uint64_t scalar_alignment; /* That of its widest scalar, which is all that a shader's layout promises. */
    const uint32_t *positions; /* Of a struct with padding between its members: the index that each has in LLVM. */
    bool pads_elements;        /* Of an array: each element is the first member of a struct that fills the stride. */
    bool misaligns;            /* One of its parts lies at an offset that is no multiple of its scalar_alignment. */
    bool holds_volatile;       /* A member of it, at any depth, is Volatile or Coherent. */
} LoweredType;

typedef VEC(const MlirAttr *) EntryList;
typedef VEC(uint64_t) Indices;

typedef struct LoweredAccess {
    MlirOp *op;
    MlirValue *pointer;
    bool is_aligned; /* It says so itself, or is atomic. */
} LoweredAccess;

typedef struct LoweredModule {
    Str name;               /* Of a spirv.module. */
    MlirSymbols symbols;    /* Those of the input, and then the functions that are declared. */
    MlirBlock declarations; /* They go before all else, the latest first. */
    Map pointer_strides;    /* By a pointer type's index. */
    StrMap entry_points;    /* From a function's symbol to its list in `entry_lists`, plus one. */
    VEC(EntryList) entry_lists;
    VEC(LoweredAccess) accesses;
    bool is_kernel;                 /* It has OpenCL's memory model, and so its layout. */
    const MlirOp *workgroup_memory; /* The largest Workgroup block. All of them share its memory. */
} LoweredModule;

typedef struct DialectLowering {
    MlirTree *tree;
    Arena *scratch;
    const MlirOp *op; /* Is being lowered. */
    MlirBlock *block; /* Takes the new ops. */
    LoweredModule *module;

    LoweredType *types[2];    /* By the module's is_kernel, and then by the input's types. */
    MlirValue **replacements; /* By the input's values. */
    StrMap position_keys;     /* From the indices of a path to its place in `positions`, plus one. */
    VEC(const MlirAttr *) positions;
    Indices path; /* Of the latest PartPath. */
    Map hazards;  /* By a new pointer's number: the Hazard bits that it adds to those of its base. */
    uint32_t type_count, value_count, type_depth;
    uint32_t constant_depth, constant_parts; /* Of the module's constants, which each use writes out. */
    StrMap formula_codes;
} DialectLowering;

/* --- lower.c --- */

/* Fails on the op that is being lowered. */
COLD PRINTF_LIKE(2) _Noreturn void mlir_cannot_lower(const DialectLowering *l, const char *format, ...);
#define NO_COUNTERPART "it has no counterpart there"

/* The value that stands for one of the input, so far. */
MlirValue *mlir_replacement_of(DialectLowering *l, MlirValue *value);

/* Appends an op. `result` is a type of the input or NULL; the result is returned, or NULL. */
MlirValue *mlir_emit(DialectLowering *l, MlirCode code, const MlirType *result, MlirValue *const *operands,
                     uint32_t count);
#define emit(l, code, result, ...)                                                                                     \
    mlir_emit(l, code, result, (MlirValue *[]){__VA_ARGS__}, sizeof((MlirValue *[]){__VA_ARGS__}) / sizeof(MlirValue *))

static inline MlirValue *emit_poison(DialectLowering *l, const MlirType *type)
{
    return mlir_emit(l, MLIR_llvm_poison, type, NULL, 0);
}

/* Where SPIR-V gives only an undefined value, LLVM's poison would spread to all that uses it. */
static inline MlirValue *emit_freeze(DialectLowering *l, MlirValue *value)
{
    return emit(l, MLIR_llvm_freeze, value->type, value);
}

/* Sets an attribute of the op that was appended last. */
static inline void set_last(DialectLowering *l, const char *name, const MlirAttr *value)
{
    mlir_set(l->tree, l->block->last, name, value);
}

/* The same for one that is printed as a bare word, such as a linkage. */
static inline void set_last_word(DialectLowering *l, const char *name, const char *word)
{
    set_last(l, name, mlir_attr(l->tree, (MlirAttr){.kind = MLIR_ATTR_OPAQUE, .text = str_of(word)}));
}

/* In bytes. 0 leaves it to LLVM. */
static inline void set_last_alignment(DialectLowering *l, uint64_t alignment)
{
    if (has_several_bits(alignment))
        mlir_cannot_lower(l, "its alignment is no power of two");
    if (alignment)
        set_last(l, "alignment", mlir_number_attr(l->tree, mlir_integer_type(l->tree, 64, MLIR_SIGNLESS), alignment));
}

static inline const MlirType *result_type(const DialectLowering *l)
{
    return l->op->result_count ? l->op->results[0].type : NULL;
}

/* The value of an integer or an enum among the op's attributes, or 0. */
static inline uint64_t number_in(const MlirOp *op, const char *name)
{
    const MlirAttr *attr = mlir_get(op, name);
    return mlir_attr_is(attr, MLIR_ATTR_INTEGER) || mlir_attr_is(attr, MLIR_ATTR_ENUM) ? attr->bits : 0;
}

/* --- types.c --- */

LoweredType mlir_lowered_type(DialectLowering *l, const MlirType *type);
/* Whether a struct as a whole, or one member, has the decoration. */
bool mlir_is_decorated(const MlirType *type, uint32_t decoration);
const MlirDecoration *mlir_member_decoration(const MlirMember *member, uint32_t decoration);

static inline const MlirType *mlir_llvm_type(DialectLowering *l, const MlirType *type)
{
    if (type->kind == MLIR_TYPE_LLVM_ARRAY || type->kind == MLIR_TYPE_LLVM_STRUCT)
        return type;
    const MlirType *known = type->index < l->type_count ? l->types[l->module->is_kernel][type->index].type : NULL;
    return known ? known : mlir_lowered_type(l, type).type;
}

/* The way from a composite down to one of its parts, by LLVM's indices. */
typedef struct PartPath {
    const MlirType *type; /* The part's, in the input. */
    const MlirType *held; /* As LLVM holds it there: a vector that lacks room for its padding is an array. */
    Indices *position;
} PartPath;

/* Paths all use the same memory, so take a path's attribute before starting another. */
static inline PartPath path_from(DialectLowering *l, const MlirType *composite)
{
    l->path.count = 0;
    return (PartPath){.type = composite, .held = mlir_llvm_type(l, composite), .position = &l->path};
}

/* Goes on to a part that exists. Outside structs the index may be MLIR_DYNAMIC_INDEX. */
void mlir_path_step(DialectLowering *l, PartPath *path, uint64_t index);
const MlirAttr *mlir_path_attr(DialectLowering *l, const PartPath *path);

/* --- composites.c. `type` is the whole's, in the input. --- */

MlirValue *mlir_emit_part(DialectLowering *l, const MlirType *type, MlirValue *whole, uint64_t index);
MlirValue *mlir_emit_with_part(DialectLowering *l, const MlirType *type, MlirValue *whole, uint64_t index,
                               MlirValue *part);
MlirValue *mlir_emit_insert(DialectLowering *l, const MlirType *type, MlirValue *whole, const uint64_t *indices,
                            uint32_t count, MlirValue *part);
/* A scalar in each of the lanes that `shape` has. */
MlirValue *mlir_emit_splat(DialectLowering *l, MlirValue *scalar, const MlirType *shape);
/* An array of i32 as an array<i32>. */
const MlirAttr *mlir_dense_numbers(DialectLowering *l, const MlirAttr *array);

/* --- constants.c --- */

/* A scalar, or a vector of it. */
MlirValue *mlir_emit_constant(DialectLowering *l, const MlirType *type, uint64_t bits);
/* The value of a spirv.Constant that has been verified. */
MlirValue *mlir_emit_literal(DialectLowering *l, const MlirType *type, const MlirAttr *value);
/* A symbol, or a constant as whorl.operands has it. Fails unless it is of the type. */
MlirValue *mlir_emit_item(DialectLowering *l, const MlirType *type, const MlirAttr *item);

/* --- formulas.c --- */

/* Lowers the current op as that ordinary instruction, or fails. */
MlirValue *mlir_lower_by_meaning(DialectLowering *l, Kind set, uint32_t opcode);
/* `predicate` is LLVM's name for it, such as "slt" or "oeq". */
MlirValue *mlir_emit_comparison(DialectLowering *l, Str predicate, MlirValue *left, MlirValue *right);

/* --- hazards.c --- */

/* What an access must mind that neither it nor its pointer's type tells. */
typedef enum Hazard { HAZARD_VOLATILE = 1, HAZARD_MISALIGNED = 2 } Hazard;

bool mlir_is_volatile_member(const MlirMember *member);
void mlir_set_hazards(DialectLowering *l, const MlirValue *pointer, uint32_t hazards);
/* For the op that was appended last. */
void mlir_record_access(DialectLowering *l, MlirValue *pointer, bool is_aligned);
/* Once a module's operands are exchanged, makes its accesses mind their pointers' hazards. */
void mlir_apply_hazards(DialectLowering *l, const MlirRegion *module);
/* Makes the accesses through a new pointer volatile, if the op that declares its variable asks for that. */
void mlir_mark_variable(DialectLowering *l, const MlirValue *pointer, const MlirOp *variable);

/* --- interface.c --- */

/* Reads the entry points, the Workgroup blocks and the pointers' strides, before the module's ops are lowered. */
void mlir_read_interface(DialectLowering *l, const MlirOp *module, const MlirBlock *body);
void mlir_lower_execution_mode(DialectLowering *l);
/* Makes the accesses through a Volatile or Coherent parameter volatile. `entry` is the lowered first block, or NULL. */
void mlir_mark_parameters(DialectLowering *l, const MlirOp *function, const MlirBlock *entry);
/* These give the op that was appended last what its caller must know of the one being lowered. */
void mlir_describe_function(DialectLowering *l);
void mlir_describe_variable(DialectLowering *l);

/* --- symbols.c --- */

/* Appends a global that has no name yet. */
void mlir_emit_global(DialectLowering *l, const MlirType *type, const char *linkage);
/* New ops go into a body for the op that was appended last, until it is closed. Returns where they went before. */
MlirBlock *mlir_open_body(DialectLowering *l);
void mlir_close_body(DialectLowering *l, MlirValue *returned, MlirBlock *outer);
bool mlir_is_workgroup_block(const MlirOp *op);
void mlir_lower_global_variable(DialectLowering *l);
void mlir_lower_spec_constant(DialectLowering *l);
/* The name of a function or a global: with a binding folded in, or else the name in its linkage. */
Str mlir_global_name(DialectLowering *l, const MlirOp *op);
/* Gives the op that was appended last that name of the one being lowered. */
void mlir_name_global(DialectLowering *l);
/* Enters an op among the module's symbols, or fails if its name is taken. */
void mlir_claim_name(DialectLowering *l, MlirOp *op);

/* --- Each lowers the current op, which has no region, and returns its result's replacement or NULL. --- */

MlirValue *mlir_lower_instruction(DialectLowering *l); /* Any op of the dialect. It calls the next four. */
MlirValue *mlir_lower_composite(DialectLowering *l);
MlirValue *mlir_lower_memory(DialectLowering *l);
MlirValue *mlir_lower_atomic(DialectLowering *l);
MlirValue *mlir_lower_to_call(DialectLowering *l);
MlirValue *mlir_lower_escape(DialectLowering *l);        /* Any other op whose name starts with "spirv.". */
MlirValue *mlir_lower_atomic_access(DialectLowering *l); /* The escapes for OpAtomicLoad and OpAtomicStore. */

#endif
