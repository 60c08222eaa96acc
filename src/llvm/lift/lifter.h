/* What the parts of the lifter share. It writes legal LIR through the builder, one instruction after another.
 *
 * A value has the type that its SPIR-V instruction gave it, which for a pointer need not be the inferred one. So each
 * use asks for the type that it needs, with lift_as. */
#ifndef WHORL_LLVM_LIFT_LIFTER_H
#define WHORL_LLVM_LIFT_LIFTER_H

#include "spirv/builder/builder.h"
#include "llvm/lift/legalize/legalize.h"
#include "llvm/lir/spir.h"
#include "llvm/lir/table.h"

typedef struct LiftedBlock {
    Id label;
    Id last_label;        /* Another, if an instruction such as OpKill has ended the first. */
    BuildNode *last_node; /* Before the terminator. */
    bool may_repeat;      /* It may lie in a loop. */
} LiftedBlock;

typedef struct LiftedFunction {
    Id entry; /* What its entry points name, or 0. */
    bool is_called;
    bool is_listed;            /* In the metadata of entry points. */
    bool needs_exact_products; /* It reaches an `fadd` of an `fmul` that must not be fused. */
} LiftedFunction;

typedef struct Lifter {
    LirLegalizer *l;
    Arena *arena;
    LirModule *lir;
    Builder *b;
    bool is_shader;
    bool has_float_defaults; /* An entry point has FPFastMathDefault, which rules out the older controls. */

    Words ids, type_ids, file_ids; /* By the id of a value, by that of a type, and by a file's index. */
    LIR_TABLE(LiftedFunction) functions;
    Map descriptions, spec_constants, annotations, constant_casts;
    VEC(LirGlobal *) pending; /* Variables that have no initializer yet. */
    Words words;              /* For one instruction's operands, which must all have been lifted. */

    Id assembly_target;

    /* For shader/. */
    Map layouts, stored_types, fitting_types, exact_constants, address_index;
    VEC(const struct LogicalAddress *) addresses;
    bool has_workgroup_blocks, has_non_uniform;

    const LirValue *at;  /* The instruction or the symbol being lifted, for messages. */
    LiftedBlock *blocks; /* Of the current function, by id. */
    bool keeps_pointers; /* The current function may carry a pointer from one iteration of a loop to the next. */
    LirLine line;
    struct LiftedDebug *debug;
} Lifter;

#define lift_refuse(lifter, ...) legalize_refuse((lifter)->l, (lifter)->at, __VA_ARGS__)

/* The cell of a table that grows on demand. The pointer holds until the table next grows. */
uint32_t *lift_cell(Lifter *f, Words *table, uint32_t index);

/* carriers.c: before anything else reads the IR. */

void lift_read_carriers(LirLegalizer *l);

/* types.c */

Id lift_type(Lifter *f, LirType type);
uint32_t lift_storage_class(Lifter *f, LirType pointer);
/* A pointer of the same storage class as `pointer`, which is a LIR type. */
Id lift_pointer_type(Lifter *f, LirType pointer, Id pointee);

/* What a SPIR-V value points to, or 0 if it is no pointer. */
static inline Id lifted_pointee(const Lifter *f, Id value)
{
    Inst type = built_def(f->b, built_type(f->b, value));
    return inst_opcode(type) == OpTypePointer ? type[TypePointer_Type] : 0;
}

/* values.c */

Id lift_value(Lifter *f, LirValue *value);
/* The value as one of that type: a pointer is cast, and a null or an undef is made anew. */
Id lift_as(Lifter *f, LirValue *value, Id type);
Id lift_pointer_to(Lifter *f, LirValue *pointer, Id pointee);
/* The same outside any function, where a cast is an OpSpecConstantOp. */
Id lift_constant_as(Lifter *f, LirValue *constant, Id type);
/* The id of the OpFunction, which may be still to come. */
Id lift_function_id(Lifter *f, const LirFunction *function);
/* Made once for each SpecId. `value` is an ordinary scalar constant. */
Id lift_spec_constant(Lifter *f, uint32_t spec_id, Id value);

static inline Id lift_operand(Lifter *f, const LirValue *inst, uint32_t index)
{
    return lift_value(f, lir_operand(inst, index));
}

/* symbols.c */

Id lift_global(Lifter *f, LirGlobal *global);
void lift_symbols(Lifter *f);

/* code.c */

void lift_body(Lifter *f, const LirFunction *function);

/* arithmetic.c: also comparisons and casts. */

Opcode lift_opcode(Lifter *f, const LirValue *inst);
Id lift_arithmetic(Lifter *f, const LirValue *inst);
/* Decorates the result of any instruction as its flags for floats and for wrapping ask. */
void lift_flags(Lifter *f, const LirValue *inst, Id id);

/* assembly.c: the OpAsmINTEL that a declaration with LIFT_ASSEMBLY stands for. */

Id lift_assembly(Lifter *f, const LirFunction *function);

/* loops.c: after the function's blocks and phis are complete. */

void lift_loop_hints(Lifter *f, const LirFunction *function);

/* memory.c: alloca, getelementptr, load, store and casts of pointers. */

Id lift_memory(Lifter *f, const LirValue *inst);

/* instructions.c */

Id lift_spirv(Lifter *f, const LirValue *inst);

/* Steps through the operands that the grammar gives an instruction or an enumerant. */
typedef struct OperandWalk {
    const OperandInfo *next, *end;
    uint8_t pending[40]; /* Kinds that come first, such as an enumerant's parameters. The last is next. */
    uint32_t pending_count;
    const OperandInfo *info; /* Of the last operand, unless that was a pending one. */
} OperandWalk;

/* It skips an instruction's result and result type. */
OperandWalk lift_walk_operands(const Entry *entry);
/* KindNone after the last. */
Kind lift_walk_next(OperandWalk *walk);
/* Tells the walk a literal operand's value, which may bring parameters. Refuses an enumerant that does not exist. */
void lift_walk_literal(Lifter *f, OperandWalk *walk, Kind kind, uint32_t value);

/* metadata.c */

/* The type or constant that a tuple describes. */
Id lift_description(Lifter *f, const LirMeta *description);
/* Unless the target has this decoration already. */
void lift_decorate(Lifter *f, Id target, uint32_t decoration, const uint32_t *operands, size_t count);
bool lift_is_decorated(const Lifter *f, Id target, uint32_t decoration);
void lift_decorations(Lifter *f, Id target, const LirMeta *list);
/* The items of `tuple` from `first` on, as the operands of `entry`. */
Words lift_meta_operands(Lifter *f, const Entry *entry, const LirMeta *tuple, uint32_t first);

/* entries.c */

/* Fills `functions`. A kernel that is also called gets an id of its own, for a function that only calls it. */
void lift_find_entry_points(Lifter *f);
void lift_entry_points(Lifter *f);

/* finish.c */

const Module *lift_finish(Lifter *f, WhorlEnv env);

#endif
