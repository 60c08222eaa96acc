/* The types and constants of the module being optimized, old and new. */
#ifndef WHORL_SPIRV_OPTIMIZE_GLOBALS_H
#define WHORL_SPIRV_OPTIMIZE_GLOBALS_H

#include "spirv/analysis/types.h"
#include "spirv/optimize/code.h"
#include "spirv/semantics/expr.h"

enum { MOST_LANES = 16 };

typedef struct OptType {
    OptNode node; /* First: see opt_expr_type. */
    ExprType expr;
} OptType;

/* Makes the node of an instruction outside functions. */
OptNode *opt_adopt(Optimizer *o, Id id, const uint8_t *kinds);
/* As build_op. */
OptNode *opt_declare(Optimizer *o, Opcode opcode, Id type, const uint32_t *operands, size_t count);

/* --- Types. Each answers 0 where it does not apply. --- */

static inline uint32_t opt_type_word(const Optimizer *o, Id type, Opcode opcode, uint32_t index)
{
    const OptNode *node = o->nodes.items[type];
    return node->opcode == opcode ? node->words[index] : 0;
}

static inline Opcode opt_type_opcode(const Optimizer *o, Id type)
{
    return o->nodes.items[type]->opcode;
}

static inline bool opt_type_has(const Optimizer *o, Id type, unsigned traits)
{
    return o->nodes.items[type]->traits & traits;
}

static inline uint32_t opt_lanes(const Optimizer *o, Id type)
{
    return opt_type_word(o, type, OpTypeVector, TypeVector_ComponentCount);
}

/* A vector's component type; any other type itself. */
static inline Id opt_component_type(const Optimizer *o, Id type)
{
    return opt_lanes(o, type) ? opt_type_word(o, type, OpTypeVector, TypeVector_ComponentType) : type;
}

static inline Id opt_pointee(const Optimizer *o, Id type)
{
    return opt_type_word(o, type, OpTypePointer, TypePointer_Type);
}

static inline uint32_t opt_storage_class(const Optimizer *o, Id type)
{
    const OptNode *node = o->nodes.items[type];
    bool is_pointer = node->opcode == OpTypePointer || node->opcode == OpTypeUntypedPointerKHR;
    return is_pointer ? node->words[TypePointer_StorageClass] : NO_STORAGE_CLASS;
}

/* Of an integer or a float, or of a vector's components. */
uint32_t opt_type_width(const Optimizer *o, Id type);
/* Of a struct, a vector, a matrix, or an array whose length is known. */
uint32_t opt_part_count(const Optimizer *o, Id type);
Id opt_part_type(const Optimizer *o, Id type, uint32_t index);
Id opt_pointer_type(Optimizer *o, uint32_t storage_class, Id pointee);
Id opt_vector_type(Optimizer *o, Id component, uint32_t lanes);

/* EXPR_NONE for a type that the evaluator must not compute with. */
static inline ExprType opt_expr_type(const Optimizer *o, Id type)
{
    return ((const OptType *)o->nodes.items[type])->expr;
}

static inline bool opt_is_private_variable(const OptNode *node)
{
    return node->opcode == OpVariable && node->words[Variable_StorageClass] == StorageClassPrivate;
}

/* --- Constants. --- */

static inline bool opt_is_known(const OptNode *node)
{
    return node->traits & TRAIT_KNOWN;
}

/* Whether it is a known scalar, or a vector of equal ones. */
bool opt_bits_of(const Optimizer *o, const OptNode *node, uint64_t *bits);
/* Whether it is a known index of a part of `type`. */
bool opt_index_in(const Optimizer *o, const OptNode *node, Id type, uint32_t *index);

OptNode *opt_undef(Optimizer *o, Id type);
/* A scalar, or a vector of equal ones. */
OptNode *opt_number(Optimizer *o, Id type, uint64_t bits);
/* Of 32 bits. */
OptNode *opt_index(Optimizer *o, uint32_t number);
/* A part of a known constant or of an undefined value. */
OptNode *opt_constant_part(Optimizer *o, const OptNode *constant, uint32_t index);

/* What an instruction gives for these operands, if all are known and the evaluator can tell; else NULL. */
OptNode *opt_evaluate(Optimizer *o, const OptNode *node, OptNode *const *operands, uint32_t count);

/* The index of the first word that is an argument of the instruction's operation. */
static inline uint32_t opt_first_argument(const OptNode *node)
{
    return node->set == KindOp ? Bitcast_Operand : ExtInst_Operands;
}

#endif
