/* What the files of the lowering share. */
#ifndef WHORL_LLVM_LOWER_LOWERING_H
#define WHORL_LLVM_LOWER_LOWERING_H

#include "spirv/analysis/cfg.h"
#include "spirv/analysis/layout.h"
#include "spirv/analysis/types.h"
#include "llvm/lir/build.h"
#include "llvm/lir/spir.h"
#include "llvm/lower/lower.h"

/* Stands for the type of a string, which has none in SPIR-V. */
#define LOWER_STRING_TYPE UINT32_MAX

/* What a pointer's type does not say of the memory behind it. */
typedef struct MemoryTraits {
    uint32_t matrix_stride; /* Within a member that holds matrices; else 0. */
    bool row_major : 1;
    bool packed : 1; /* Within a CPacked struct. */
    bool is_volatile : 1;
    bool is_from_variable : 1; /* It is known which variable, and so whether that is volatile. */
    bool is_nested : 1;        /* Within an array, or a struct of several members. */
} MemoryTraits;

/* What only types, constants, variables and functions have. */
typedef struct LoweredDetails {
    LirType type;   /* Of a type: that of its values. */
    LirType stored; /* The same in memory and in aggregates. */

    LirValue *local;   /* A deferred constant in its owner, or what hides a variable's address. */
    LirValue *zeroing; /* The store that zeroes a variable, until something may have read it. */
    union {
        const LirMeta *description; /* Of a type or a constant. */
        const Str *reserved_name;   /* Of a variable or a function. */
    };
} LoweredDetails;

/* What an id has become. Each id has one, so it is kept small. */
typedef struct Lowered {
    LirValue *value;          /* For a deferred constant, its default. */
    const LirFunction *owner; /* The function that computes `value`, or for a deferred constant `local`. */
    MemoryTraits traits;
    uint32_t details; /* An index into the lowering's, of which the first is empty. */

    bool deferred : 1;    /* A constant that each function computes for itself, since LLVM has no such constant. */
    bool is_hidden : 1;   /* A function's variable that is reached through `local`. */
    bool specialized : 1; /* A constant, or the size of a type, that specialization can change. */
    /* A type that is or holds an array or a vector of specialized length, or a shader's long vector. */
    bool has_opaque_length : 1;
    bool is_frozen : 1;     /* Such a type of which the IR has the default size. */
    bool has_handle : 1;    /* A type that holds an image or the like, and so has no zero. */
    bool has_pointer : 1;   /* A type that is or holds a logical pointer. */
    bool holds_address : 1; /* A type that has a pointer among its parts. */
    bool describing : 1;    /* A type whose description has been begun. */
    bool is_entry : 1;      /* A function that has been made an entry point. */
} Lowered;

typedef struct Lowering {
    Job *job;
    Arena *arena, *scratch;
    Arena *tables; /* Lasts until the module is lowered. */
    const Module *module;
    const Annotations *annotations;
    const Constants *constants;
    const Layouts *layouts; /* Of a shader. */
    bool (*prefers_call)(const Module *module, Inst inst);
    Functions functions;
    LirModule *lir;
    Lowered *ids; /* By slot. */
    VEC(LoweredDetails *) details;

    bool names_matrices;
    uint32_t subgroup_size;
    bool for_cpu, is_shader, is_logical;
    bool contracts;        /* Whether float operations may be fused unless they say otherwise. */
    bool workgroup_blocks; /* Whether Workgroup memory has an explicit layout. */
    bool converges;        /* Whether a convergent function is called. */
    bool has_volatile_buffers;
    bool only_stores_halves;  /* A shader that cannot compute with 16-bit floats. */
    uint32_t widths_in_calls; /* The widths of floats, joined as bits, whose operations must all be calls. */
    Map binding_counts;       /* How many buffers have each set and binding. */
    uint64_t most_values;

    StrMap symbols;       /* Each name in use, to the count of its variants. */
    StrMap builtin_index; /* From an instruction's shape, or a mangled name and its type, into `lir->functions`. */
    Map constant_index;   /* From a Constant's address into `evaluated`. */
    LirValues evaluated;
    Map group_operations;       /* The ids of the built-in functions that are group operations. */
    Map descriptor_picks;       /* The ids of the calls that pick one of an array of descriptors by a computed index. */
    struct LoweredDebug *debug; /* NULL for the CPU, and if the module has no debug instructions. */
    Words key;

    Inst inst; /* The instruction at hand, and its words' kinds. */
    const uint8_t *kinds;
    LirBuilder b;
    LirFunction *function;
    LirValue *prologue_end; /* The last instruction that computes a deferred constant. */
} Lowering;

static inline Lowered *lowered(const Lowering *l, Id id)
{
    return &l->ids[id_slot(l->module, id)];
}

static inline const LoweredDetails *details_of(const Lowering *l, const Lowered *found)
{
    return l->details.items[found->details];
}

/* The same, to be changed. */
static inline LoweredDetails *own_details(Lowering *l, Lowered *found)
{
    if (!found->details) {
        found->details = l->details.count;
        vec_push(l->tables, &l->details, NEW(l->tables, LoweredDetails));
    }
    return l->details.items[found->details];
}

/* module.c */
COLD PRINTF_LIKE(3) _Noreturn void lower_fail(const Lowering *l, WhorlStatus status, const char *format, ...);
/* For what the validator would have refused. */
COLD _Noreturn void lower_refuse(const Lowering *l, const char *reason);
/* Fails if the LIR would pass its limit with `more` values. */
void lower_check_size(const Lowering *l, uint64_t more);
void lower_begin(Lowering *l, Inst inst);
/* Refuses, for the CPU, what would show that a pointer of Physical32 has 64 bits there. */
void lower_require_wide_pointers(const Lowering *l, const char *in_order_to);

/* carriers.c */
void lower_survey_carriers(Lowering *l);
/* Whether the module declares the capability, or one that implies it. */
bool lower_declares(const Lowering *l, uint32_t capability);
/* Whether the instruction at hand has a decoration that only a callee of its own can carry. */
bool lower_needs_own_callee(const Lowering *l);
/* Whether the operation at hand must be a call, though LLVM has an instruction for it. */
bool lower_must_be_call(const Lowering *l);
/* Whether LLVM must not know where the variable is. */
bool lower_hides_address(const Lowering *l, Inst variable);

/* uniformity.c: once the variables are lowered. */
void lower_mark_uniform_arrays(Lowering *l);

/* types.c */
void lower_type_declaration(Lowering *l, Inst inst);
LirType lower_type(Lowering *l, Id type);
LirType lower_stored_type(Lowering *l, Id type);
/* Records that the IR depends on the type's size. If that is specialized, the IR is right only for the default. */
void lower_rely_on_size(Lowering *l, Id type);
/* Between a value and its form in memory and in aggregates. */
LirValue *lower_to_stored(Lowering *l, LirValue *value);
LirValue *lower_from_stored(Lowering *l, LirValue *stored, LirType type);

/* constants.c */
void lower_constant(Lowering *l, Inst inst);
LirValue *lower_value(Lowering *l, Id id);
/* What stands for a value that SPIR-V leaves undefined. */
LirValue *lower_undefined(Lowering *l, Id type, LirType form);
LirValue *lower_string(Lowering *l, Str string);

static inline LirValue *lower_operand(Lowering *l, uint32_t index)
{
    return lower_value(l, inst_at(l->inst, index));
}

static inline Id lower_operand_type(const Lowering *l, uint32_t index)
{
    return id_type(l->module, inst_at(l->inst, index));
}

static inline LirType lower_result_type(Lowering *l)
{
    return inst_type(l->inst) ? lower_type(l, inst_type(l->inst)) : l->lir->void_type;
}

/* symbols.c */
void lower_reserve_names(Lowering *l);
/* The name, or a variant of it, that no other symbol has. */
Str lower_unique_name(Lowering *l, Str name);
void lower_global(Lowering *l, Inst variable);
void lower_add_attribute(Lowering *l, LirValue *function, const char *name);
LirFunction *lower_declare_function(Lowering *l, const Function *function);

/* function.c */
/* The index in the LIR's files of the one that an OpString names. */
uint32_t lower_file(Lowering *l, Id name);
void lower_body(Lowering *l, const Function *function);
/* Any instruction that is no control flow. */
LirValue *lower_operation(Lowering *l);

/* These lower the instruction at hand, or give NULL if it is not theirs. One with no result gives any value. */
LirValue *lower_arithmetic(Lowering *l);
LirValue *lower_composite(Lowering *l);
LirValue *lower_access(Lowering *l);
LirValue *lower_address(Lowering *l);

/* composite.c: these fail where the value has no such part. */
LirValue *lower_part(Lowering *l, LirValue *composite, uint32_t index);
LirValue *lower_with_part(Lowering *l, LirValue *composite, LirValue *part, uint32_t index);

/* address.c */
bool lower_is_explicit(const Lowering *l, uint32_t storage_class);
/* Whether it is the type of an array of buffers, which are not in one piece of memory. */
bool lower_is_descriptor_array(const Lowering *l, uint32_t storage_class, Id type);
/* Steps into a part of a type with an explicit layout. Gives a member's offset, or the stride of any other part. */
uint64_t lower_step(Lowering *l, Id type, uint32_t member, MemoryTraits *traits);
bool lower_asks_volatile(const Lowering *l, const AnnotationList *decorations);
/* Whether a shader has the pointer only as an operand of calls: an untyped one, or a raw access chain. */
bool lower_is_opaque_pointer(const Lowering *l, Id pointer);
LirValue *lower_add_bytes(Lowering *l, LirValue *pointer, uint64_t offset);

/* builtins.c: the instruction at hand as a call, or for the CPU as a LIR_SPIRV. */
LirValue *lower_builtin(Lowering *l);
LirValue *lower_extended(Lowering *l);
LirValue *lower_sampler(Lowering *l);
void lower_builtin_attributes(Lowering *l, LirFunction *function, LirSpirv op);

/* calls.c: a call with the instruction's operands from the word `first` on. */
LirValue *lower_call_with_operands(Lowering *l, LirSpirv op, uint32_t first);
/* A call with other operands than the instruction's. `types` holds each one's SPIR-V type, or 0 for a literal. */
LirValue *lower_builtin_call(Lowering *l, LirSpirv op, LirType result, LirValue **operands, const Id *types,
                             uint32_t count);
LirValue *lower_unmangled_call(Lowering *l, LirSpirv op, const char *name, LirValue *operand);
LirValue *lower_store_call(Lowering *l, LirValue *pointer, Id pointer_type, Id object);
/* The same value, of which LLVM knows nothing. */
LirValue *lower_opaque_copy(Lowering *l, LirValue *value, Id type);

/* convergence.c: once all functions have their bodies and attributes. */
void lower_convergence(Lowering *l);

/* mangle.c */
/* "_R" and the result's type, if that is a cooperative matrix and the names are to say so; else empty. */
Str lower_matrix_postfix(Lowering *l);
Str lower_mangle(Lowering *l, Str name, const Id *types, uint32_t count, bool all_unsigned);

/* metadata.c */
const LirMeta *lower_describe(Lowering *l, Id id);
/* The operands of `inst` from `first` up to `end`. */
const LirMeta *lower_operands_meta(Lowering *l, Inst inst, uint32_t first, uint32_t end);
/* Says which SPIR-V type the value has or holds. */
void lower_attach_type(Lowering *l, LirValue *value, Id type);
/* If the pointer leads into a function's variable, gives that its exact type, which an operand must then have. */
void lower_attach_variable_type(Lowering *l, LirValue *pointer);
/* `kind` names the metadata. */
void lower_attach_decorations(Lowering *l, LirValue *value, Id id, const char *kind);
void lower_attach_parameters(Lowering *l, LirFunction *lir_function, const Function *function);
void lower_attach_loop_control(Lowering *l, LirValue *branch, Inst merge);

/* declarations.c */
void lower_module_metadata(Lowering *l);

#endif
