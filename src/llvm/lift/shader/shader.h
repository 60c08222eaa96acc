/* Lifting under logical addressing, where a pointer has one type and cannot be cast.
 *
 * Values have the lifter's plain types: unsigned, with arrays for matrices, and a u64 for a physical pointer. Variables
 * have the exact types that metadata describes. So a getelementptr only notes an address, each use of it makes the
 * access chain that it needs, and what is loaded or stored is converted. */
#ifndef WHORL_LLVM_LIFT_SHADER_SHADER_H
#define WHORL_LLVM_LIFT_SHADER_SHADER_H

#include "llvm/lift/lifter.h"

static inline bool shader_is_physical(LirType type)
{
    return type->kind == LIR_TYPE_POINTER && type->space == spir_space_of(StorageClassPhysicalStorageBuffer);
}

static inline bool shader_is_logical(LirType type)
{
    return type->kind == LIR_TYPE_POINTER && !shader_is_physical(type);
}

/* shapes.c: questions on the types that have been built. */

/* Notes a decoration of a described type, in case it is one of layout. `member` may be NO_MEMBER. */
void shader_note_layout(Lifter *f, Id type, int32_t member, uint32_t decoration, uint32_t value);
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

/* address.c */

/* An index times a stride, or one index of an access chain into `within`. */
typedef struct AddressTerm {
    const struct AddressTerm *previous;
    LirValue *index;
    uint64_t stride;
    Id within;
    bool is_fixed; /* An index of a call: the IR knows no bytes that lead out of its part. */
} AddressTerm;

/* A path of indices from a root, which leads to a `type`; and from there a sum of bytes. */
typedef struct Address {
    Id root, type;
    const AddressTerm *path, *terms;
    int64_t offset;
    const LirMeta *decorations;
} Address;

/* Of the things that start at an address, which one is meant. With all zeros, the innermost. */
typedef struct Wanted {
    Id type;
    LirType form;  /* See shader_fits. */
    uint64_t size; /* In memory with no explicit layout. */
    bool is_struct;
    Id pointer_type; /* For the result, if it is not the plain one. */
} Wanted;

Address shader_address_of(Lifter *f, LirValue *pointer);
/* For a getelementptr, a cast or an OpAccessChain. */
void shader_note_address(Lifter *f, const LirValue *inst);
Address shader_add_bytes(Lifter *f, Address address, uint64_t bytes);
bool shader_is_explicit(const Lifter *f, Id root);

/* chains.c */

/* 0, with nothing built, if there is no such thing at the address. */
Id shader_try_pointer(Lifter *f, Address address, Wanted wanted);
Id shader_pointer(Lifter *f, Address address, Wanted wanted);
bool shader_holds(Lifter *f, Address address, Id type);
Id shader_innermost_type(Lifter *f, Address address);
Id shader_pointer_as(Lifter *f, LirValue *pointer, Id type);

/* accesses.c */

Id shader_lift_access(Lifter *f, const LirValue *inst);
void shader_lift_bytes_intrinsic(Lifter *f, const LirValue *call);

/* builtins.c */

Id shader_lift_spirv(Lifter *f, const LirValue *inst);

/* operations.c */

/* 0 unless the description, which may be NULL, is of a pointer type with the storage class of `plain`. */
Id shader_stated_pointer_type(Lifter *f, const LirMeta *description, LirType plain);
/* Gives functions' pointer parameters and results their exact types. */
void shader_type_functions(Lifter *f);
/* What a global or an alloca holds. */
Id shader_variable_type(Lifter *f, const LirValue *variable);
/* False for an instruction that is lifted as in a kernel. `id` is 0 for one with no result of its own. */
bool shader_lift_operation(Lifter *f, LirValue *inst, Id *id);

#endif
