/* The types that ordinary instructions take and give, as a table.
 *
 * A signature is a list of clauses, such as "the result is a float scalar or vector" and "each operand has the result's
 * type". It is checked against TypeFacts, which any representation of types can fill in. signatures/forms.def has the
 * signatures, and the other files there give one to each instruction. */
#ifndef WHORL_SPIRV_SEMANTICS_SIGNATURES_H
#define WHORL_SPIRV_SEMANTICS_SIGNATURES_H

#include "spirv/grammar/grammar.h"
#include "spirv/semantics/typeset.h"

typedef struct TypeFacts {
    TypeSet bits;                  /* See type_bits. */
    const void *identity, *scalar; /* Equal for equal types: of the type, and of its scalar. */
    uint32_t width;                /* Of the scalar. */
    uint32_t count;                /* Of components, columns or members; 1 for a scalar; 0 if not known. */
    uint32_t rows;                 /* Of a matrix. */
    uint32_t storage;              /* Of a pointer. */
    /* What a pointer points to, or a struct's first two members. A clause on a part that is NULL holds. */
    const struct TypeFacts *parts[2];
} TypeFacts;

/* What a clause speaks of. A position counts the operands from 1, after those that name an extended instruction. */
enum {
    THE_RESULT = 0,
    MAX_SIGNATURE_OPERANDS = 6,
    EACH_OPERAND = 15,
    POSITION_MASK = 15,
    FIRST_PART = 16, /* Added to a position. */
    SECOND_PART = 32,
};

typedef enum Relation {
    RELATION_END,
    RELATION_IN_SET,
    RELATION_IN_STORAGE, /* The set has a bit for each storage class. */
    RELATION_SAME_TYPE,
    RELATION_ALIKE, /* The same, but for the ids that give the sizes of a cooperative type. */
    RELATION_SAME_SCALAR,
    RELATION_OTHER_SCALAR,
    RELATION_SAME_WIDTH,
    RELATION_OTHER_WIDTH,
    RELATION_HALF_WIDTH,
    RELATION_SAME_COUNT,
    RELATION_SAME_SHAPE, /* The same TypeShape, and the same count if both are known. */
    RELATION_SAME_ROWS,
    RELATION_ROWS_ARE_COUNT,
    RELATION_COUNT_IS_ROWS,
} Relation;

typedef struct Clause {
    TypeSet set;
    uint8_t relation, subject, object;
} Clause;

/* The clauses of an instruction of KindOp, KindGLSL or KindOpenCL, up to one of RELATION_END. NULL if it has none. */
const Clause *signature_of(Kind set, uint32_t number);

typedef struct Mismatch {
    const Clause *clause; /* NULL if all hold. */
    uint32_t position;    /* Of its subject. */
} Mismatch;

/* `types` are those of the result and then of `count - 1` operands, and none is NULL. Clauses on more operands hold. */
Mismatch signature_check(const Clause *signature, const TypeFacts *const *types, uint32_t count);

/* What the clause asks, to follow "must ": "be a float scalar", or "have as many components as" and then its object. */
void put_clause(Text *text, const Clause *clause);

static inline bool clause_has_object(const Clause *clause)
{
    return clause->relation > RELATION_IN_STORAGE;
}

#endif
