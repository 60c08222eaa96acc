/* Lifting under logical addressing, where a pointer has one type and cannot be cast.
 *
 * Values have the lifter's plain types: unsigned, with arrays for matrices, and a u64 or two u32 for a physical
 * pointer. Variables have the exact types that metadata describes. So a getelementptr only records an address, each use
 * of it makes the access chain that it needs, and what is loaded or stored is converted. */
#ifndef WHORL_LLVM_LIFT_SHADER_SHADER_H
#define WHORL_LLVM_LIFT_SHADER_SHADER_H

#include "llvm/lift/lifter.h"

static inline bool shader_is_logical(LirType type)
{
    return type->kind == LIR_TYPE_POINTER && !spir_is_physical(type);
}

static inline bool shader_is_number(LirType type)
{
    return type->kind == LIR_TYPE_INT || type->kind == LIR_TYPE_FLOAT || spir_is_physical(type);
}

/* Whether it is the built-in function that only hides its argument from the optimizer. */
static inline bool is_opaque_copy(const LirFunction *function)
{
    LirType signature = function->signature;
    return !function->first && str_starts_with(function->value.name, "_Z18" SPIR_PREFIX "CopyObject") &&
           signature->count == 1 && signature->members[0] == signature->element;
}

static inline bool shader_is_descriptor_type(Opcode type)
{
    return type == OpTypeImage || type == OpTypeSampler || type == OpTypeSampledImage ||
           type == OpTypeAccelerationStructureKHR || type == OpTypeTensorARM;
}

/* flatten.c: while the IR still shows which indices were hidden from the optimizer. */

void shader_flatten_variables(LirLegalizer *l);

/* choices.c: before any function is lifted. */

/* The flag of an access for one of several addresses, not all of which need be possible. */
enum { SHADER_IS_ALTERNATIVE = LIR_OWN_FLAG };

void shader_remove_choices(Lifter *f);

/* strays.c */

/* The flag of a getelementptr with an index that was hidden from the optimizer, and so stays in its array. */
enum { SHADER_HAS_HIDDEN_INDEX = LIR_OWN_FLAG << 1 };

/* While the IR still has its opaque copies. */
void shader_flag_hidden_indices(LirLegalizer *l);
/* After choices are removed, and functions have their types. */
void shader_resolve_strays(Lifter *f);

/* uniformity.c: after all functions are lifted. */

void shader_infer_non_uniform(Lifter *f);

/* variables.c */

/* What a global or an alloca holds, or 0 if an untyped one does not say. */
Id shader_variable_type(Lifter *f, const LirValue *variable);
/* An `id` of 0 takes a new one. */
Id shader_lift_variable(Lifter *f, const LirValue *variable, Id id);
void shader_lift_initializer(Lifter *f, const LirGlobal *global);

/* shapes.c: questions on the types that have been built. */

/* Records a decoration of a described type, in case it is one of layout. `member` may be NO_MEMBER. */
void shader_record_layout(Lifter *f, Id type, int32_t member, uint32_t decoration, uint32_t value);
/* 0 if there is none. RowMajor and Block have the value 1. */
uint32_t shader_layout(const Lifter *f, Id type, int32_t member, uint32_t decoration);
/* 0 for a type that has no parts. */
Id shader_part_type(const Lifter *f, Id type, uint32_t index);
/* The type in which LLVM IR holds it. An array of unknown length has no elements. */
LirType shader_stored_type(Lifter *f, Id type);
/* Whether a load of `form` reads just one value of the type. */
bool shader_fits(Lifter *f, Id type, LirType form);
/* A LIR type that is lifted as that very type. */
LirType shader_exact_type(Lifter *f, LirType plain, Id type);

/* convert.c */

/* The same bits, part by part, in another type. */
Id shader_convert(Lifter *f, Id value, Id type);
/* The same for a LIR value. A constant stays one. */
Id shader_value_as(Lifter *f, LirValue *value, Id type);
void shader_check_size(Lifter *f);

/* specialize.c: the integers of an instruction as a constant, or 0 if they are computed from anything else. */

Id shader_as_constant(Lifter *f, LirValue *value);

/* address.c */

/* An index times a stride, or one index of an access chain into `within`. */
typedef struct AddressTerm {
    const struct AddressTerm *previous;
    LirValue *index;
    uint64_t stride;
    Id within;
    bool is_typed; /* The stride is that of a getelementptr's type, which the optimizer keeps. */
    bool is_fixed; /* An index of a call: the IR knows no bytes that lead out of its part. */
} AddressTerm;

/* A path of indices from a root, which leads to a `type`; and from there a sum of bytes. */
typedef struct LogicalAddress {
    Id root, type;
    const AddressTerm *path, *terms;
    int64_t offset;
    const LirValue *decorated; /* The last step that has decorations, or NULL. */
} LogicalAddress;

/* Of the things that start at an address, which one is meant. With all zeros, the innermost. */
typedef struct Wanted {
    Id type;
    LirType form;  /* See shader_fits. */
    uint64_t size; /* In memory with no explicit layout. */
    bool is_struct;
    bool is_within_bounds; /* No constant index may be past its composite's end. */
    Id pointer_type;       /* For the result, if it is not the plain one. */
} Wanted;

LogicalAddress shader_address_of(Lifter *f, LirValue *pointer);
/* For a getelementptr, a cast or an OpAccessChain. */
void shader_record_address(Lifter *f, const LirValue *inst);
LogicalAddress shader_add_bytes(Lifter *f, LogicalAddress address, uint64_t bytes);
/* For a getelementptr that has an index. */
void shader_add_gep_bytes(Lifter *f, LogicalAddress *address, const LirValue *gep);
bool shader_is_explicit(const Lifter *f, uint32_t storage_class);

static inline uint32_t shader_storage_class(const Lifter *f, Id pointer)
{
    return built_def(f->b, built_type(f->b, pointer))[TypePointer_StorageClass];
}

/* chains.c */

/* 0, with nothing built, if there is no such thing at the address. */
Id shader_try_pointer(Lifter *f, LogicalAddress address, Wanted wanted);
Id shader_pointer(Lifter *f, LogicalAddress address, Wanted wanted);
bool shader_holds(Lifter *f, LogicalAddress address, Id type);
Id shader_innermost_type(Lifter *f, LogicalAddress address);
/* The type for a variable pointer to the address: to the innermost element that starts there, with its array's stride.
 */
Id shader_variable_pointer_type(Lifter *f, LogicalAddress address);
/* Whether any value of `offset` leads from a part of the variable to the same part of another element. */
bool shader_moves_by_elements(Lifter *f, const LirValue *variable, const LirValue *offset);

/* The scalar or the handle that a byte belongs to. `type` is 0 if that depends on what is computed. */
typedef struct Innermost {
    Id type;
    uint64_t offset;
    bool is_padding;
} Innermost;

Innermost shader_innermost_at(Lifter *f, LogicalAddress address);
Id shader_pointer_as(Lifter *f, LirValue *pointer, Id type);

/* accesses.c */

Id shader_lift_access(Lifter *f, const LirValue *inst);
void shader_lift_bytes_intrinsic(Lifter *f, const LirValue *call);

/* builtins.c */

Id shader_lift_spirv(Lifter *f, const LirValue *inst);
/* What a built-in's pointer operand must point to. */
Wanted shader_wanted_pointee(Lifter *f, const LirValue *inst, uint32_t index);
/* The type that metadata gives a call's pointer operand, or 0. */
Id shader_stated_operand_type(Lifter *f, const LirValue *call, uint32_t index);

/* operations.c */

/* 0 unless the description, which may be NULL, is of a pointer type with the storage class of `plain`. */
Id shader_stated_pointer_type(Lifter *f, const LirMeta *description, LirType plain);
/* Gives functions' pointer parameters and results their exact types. */
void shader_type_functions(Lifter *f);

/* False for an instruction that is lifted as in a kernel. `id` is 0 for one with no result of its own. */
bool shader_lift_operation(Lifter *f, LirValue *inst, Id *id);

#endif
