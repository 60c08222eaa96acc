/* The steps of `legalize`, in their order, and what they share. A step may make what only a later one removes. */
#ifndef WHORL_LLVM_LIFT_LEGALIZE_PASSES_H
#define WHORL_LLVM_LIFT_LEGALIZE_PASSES_H

#include "llvm/lift/legalize/helpers.h"
#include "llvm/lir/table.h"

/* Of legalize_prepare. */
void legalize_record_modes(LirLegalizer *l);
bool legalize_has_mode(const LirLegalizer *l, const LirFunction *function, uint32_t mode);
/* Unless the function has it. */
void legalize_add_mode(LirLegalizer *l, LirFunction *function, uint32_t mode, const uint32_t *operands, uint32_t count);
void legalize_kernel_modes(LirLegalizer *l);
void legalize_annotations(LirLegalizer *l, LirValue *inst);
void legalize_constructors(LirLegalizer *l);
void legalize_traps(LirLegalizer *l);
void legalize_convergence(Arena *scratch, LirFunction *function);

void legalize_physical_pointers(LirLegalizer *l);
void legalize_find_lacking_widths(LirLegalizer *l);
void legalize_atomic_updates(LirLegalizer *l);
void legalize_intrinsics(LirLegalizer *l);
void legalize_remainders(LirLegalizer *l); /* Of a shader. */
void legalize_globals(LirLegalizer *l);
void legalize_atomics(LirLegalizer *l);
void legalize_memory(LirLegalizer *l);
void legalize_vectors(LirLegalizer *l);
void legalize_wide_operations(LirLegalizer *l);
void legalize_integers(LirLegalizer *l);
void legalize_operations(LirLegalizer *l);

static inline bool legal_is_trap(const LirValue *inst)
{
    return lir_is_intrinsic(inst, "llvm.trap") || lir_is_intrinsic(inst, "llvm.ubsantrap");
}

static inline bool legal_is_atomic(const LirValue *inst)
{
    return inst->op >= LIR_LOAD && inst->op <= LIR_FENCE && inst->ordering != LIR_NOT_ATOMIC;
}

/* Of the widest integer that there is. */
static inline uint32_t legal_limb_width(const LirLegalizer *l)
{
    return l->lacking_widths & 64 ? 32 : 64;
}

static inline bool legal_is_odd_int(const LirLegalizer *l, LirType type)
{
    uint32_t width = type->width;
    return type->kind == LIR_TYPE_INT && width != 1 &&
           ((width != 8 && width != 16 && width != 32 && width != 64) || width & l->lacking_widths);
}

static inline bool legal_is_wide_int(const LirLegalizer *l, LirType type)
{
    return type->kind == LIR_TYPE_INT && type->width > legal_limb_width(l);
}

/* The bytes that a getelementptr adds, as an integer as wide as a pointer. */
LirValue *legal_byte_offset(LirLegalizer *l, LirBuilder *b, const LirValue *gep);

bool legal_is_odd_vector(const LirLegalizer *l, LirType type);

/* Integer constants of any width, or splats of them. */
LirValue *legal_low_ones(LirModule *module, LirType type, uint32_t count);
LirValue *legal_sign_bit(LirModule *module, LirType type);
/* The integer type of the same shape and width. */
LirType legal_bits_type(LirModule *module, LirType type);
/* An integer constant's 64 bits from `64 * index` on. */
uint64_t legal_constant_word(const LirValue *constant, uint32_t index);

/* Expansions of intrinsics. Each gives NULL for a name, without "llvm.", that is not its own. */
LirValue *legal_expand_integer(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name);
LirValue *legal_expand_float(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name);
LirValue *legal_expand_vector(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name);
LirValue *legal_expand_memory(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name);
/* A call of an import in its place, or NULL if the caller does not ask for that. */
LirValue *legal_import_intrinsic(LirLegalizer *l, LirBuilder *b, const LirValue *call);
/* An intrinsic by its name without "llvm.", expanded at once unless it is one instruction for this type. */
LirValue *legal_intrinsic(LirLegalizer *l, LirBuilder *b, const char *name, LirType type, LirValue *const *arguments,
                          uint32_t count);
/* The same for a primitive. NULL if SPIR-V cannot compute it. */
LirValue *legal_primitive(LirLegalizer *l, LirBuilder *b, Primitive primitive, LirType type,
                          LirValue *const *arguments);
/* The same in the direction of an FPRoundingMode. */
LirValue *legal_round_directed(LirLegalizer *l, LirBuilder *b, Primitive primitive, LirValue *const *arguments,
                               uint32_t mode);
/* An instruction by its formula, or NULL if it has none for these types. */
LirValue *legal_formula(LirLegalizer *l, LirBuilder *b, Kind set, uint32_t opcode, LirType type,
                        LirValue *const *arguments, uint32_t count);
/* The two results of OpenCL.std's function, by its formula, as a struct of the type; or NULL. */
LirValue *legal_pair(LirLegalizer *l, LirBuilder *b, uint32_t opencl, LirType type, LirValue *argument);
/* Makes that instruction of an intrinsic which legalize_intrinsics has left. */
void legal_select_intrinsic(const LirLegalizer *l, LirValue *call);

/* A pass that gives each value of some types a stand-in of another type. The frame in retype.c maps the aggregates,
 * signatures and constants that hold such types, and the instructions that only pass values on. */
typedef struct Retyper Retyper;
struct Retyper {
    LirLegalizer *l;
    LirType (*leaf_type)(Retyper *r, LirType type); /* Of a scalar or a vector. */
    LirValue *(*leaf_constant)(Retyper *r, LirValue *constant);
    /* The stand-in of an instruction whose result or operands have one, or NULL to have it copied with them. */
    LirValue *(*rewrite)(Retyper *r, LirValue *inst);
    /* May be NULL. Makes a proper stand-in of a value that comes from another function. */
    LirValue *(*receive)(Retyper *r, LirValue *stand_in, LirType original);

    LirBuilder b; /* Before the instruction being rewritten. */
    VEC(LirType) types;
    LIR_TABLE(LirValue *) stand_ins;
};

void retype_module(Retyper *r);
LirType retyped(Retyper *r, LirType type);
LirValue *retyped_value(Retyper *r, LirValue *value);

static inline LirValue *retyped_operand(Retyper *r, const LirValue *inst, uint32_t index)
{
    return retyped_value(r, lir_operand(inst, index));
}

/* A number as the integer of the same bits. */
static inline LirValue *legal_bits_of(LirBuilder *b, LirValue *number)
{
    return lir_cast(b, LIR_BITCAST, number, legal_bits_type(b->module, number->type));
}

#endif
