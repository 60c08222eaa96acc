/* The values of constants. All of it is safe on any module, valid or not. */
#ifndef WHORL_SPIRV_ANALYSIS_CONSTANTS_H
#define WHORL_SPIRV_ANALYSIS_CONSTANTS_H

#include "spirv/analysis/annotations.h"

/* The bits, zero-extended, of a scalar constant that specialization cannot change. False for any other id. */
bool constant_bits(const Module *module, Id id, uint64_t *bits);

static inline uint64_t constant_or(const Module *module, Id id, uint64_t otherwise)
{
    uint64_t bits;
    return constant_bits(module, id, &bits) ? bits : otherwise;
}

/* A scalar or a composite. Values share their parts, so a walk of all paths can be far longer than the module. */
typedef struct Constant {
    Id type;
    bool is_zero;   /* Known to be all zeros: it came from OpConstantNull or OpUndef. */
    bool repeated;  /* Then all parts are parts[0]. */
    uint32_t count; /* Of parts; 0 for a scalar, or the null of a pointer or an opaque type. */
    uint64_t bits;  /* Of a scalar, zero-extended. */
    const struct Constant **parts;
} Constant;

/* NULL past the end. */
static inline const Constant *constant_part(const Constant *composite, uint32_t index)
{
    return index < composite->count ? composite->parts[composite->repeated ? 0 : index] : NULL;
}

typedef struct Constants {
    const Module *module;
    const Constant **values; /* By slot. A type's is its null. */
    Id workgroup_size;       /* The constant that is the WorkgroupSize built-in, or 0. */
} Constants;

/* Evaluates every constant before the first function. The last override of a SpecId counts, and specialization
 * constants that have none keep their defaults. What SPIR-V leaves undefined (OpUndef, division by zero) is 0. */
const Constants *constants_evaluate(Arena *arena, const Annotations *annotations, const WhorlSpecBits *overrides,
                                    size_t override_count);

/* NULL for what is no constant, is ill-formed, or has no value before it runs (an address, a sampler). */
const Constant *constant_of(const Constants *constants, Id id);
/* A composite type's number of components, columns, elements or members after specialization; 0 if it is not known. */
uint64_t constants_part_count(const Constants *constants, Id type);

/* An entry point's workgroup size, by the WorkgroupSize built-in, LocalSizeId or LocalSize. False if it has none. */
bool constants_workgroup_size(const Constants *constants, const Annotations *annotations, Id function,
                              uint32_t size[3]);

#endif
