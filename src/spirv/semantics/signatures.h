/* The types that instructions take and give, as a table.
 *
 * A signature is a list of clauses, such as "the result is a float scalar or vector" and "each operand has the result's
 * type". signatures/language.def has the words in which they are written, and forms.def the signatures that many
 * instructions share. The other files there have one line for each instruction. The validator applies them. */
#ifndef WHORL_SPIRV_SEMANTICS_SIGNATURES_H
#define WHORL_SPIRV_SEMANTICS_SIGNATURES_H

#include "spirv/semantics/sets.h"
#include "spirv/semantics/typeset.h"

/* What a clause speaks of. A position counts the operands from 1, after those that name an extended instruction. */
enum {
    THE_RESULT = 0,
    MAX_POSITION = 16,
    NEXT_POSITION = 30, /* The one after that of the last such clause. The first is the result, if there is one. */
    EACH_OPERAND = 31,
    POSITION_MASK = 31,
    FIRST_PART = 32, /* Added to a position: what a pointer points to, or a struct's first member. */
    SECOND_PART = 64,
};

/* A clause holds if its subject or its object is absent. */
typedef enum Constraint {
    CONSTRAINT_END,

    /* On the subject's type. */
    CONSTRAINT_IN_SET,
    CONSTRAINT_IN_STORAGE,  /* The argument is a StorageSet. */
    CONSTRAINT_DECLARED_BY, /* The argument is the opcode of the type. */

    /* Between the types of the subject and the object. */
    CONSTRAINT_SAME_TYPE,
    CONSTRAINT_ALIKE, /* The same, but for the ids that give the sizes of a cooperative type. */
    CONSTRAINT_SAME_SCALAR,
    CONSTRAINT_OTHER_SCALAR,
    CONSTRAINT_SAME_WIDTH,
    CONSTRAINT_OTHER_WIDTH,
    CONSTRAINT_HALF_WIDTH,
    CONSTRAINT_SAME_COUNT,
    CONSTRAINT_SAME_SHAPE, /* The same TypeShape, and the same count if both are known. */
    CONSTRAINT_SAME_ROWS,
    CONSTRAINT_ROWS_ARE_COUNT,
    CONSTRAINT_COUNT_IS_ROWS,
    CONSTRAINT_SAME_MATRIX,      /* If the result is a cooperative matrix: its scope, rows, columns and use. */
    CONSTRAINT_CONVERTED_MATRIX, /* The same, but a capability lets an accumulator take another use. */

    /* On the operand itself, or on more of its type than a set tells. Most also ask that the type is in the set. */
    CONSTRAINT_NONE,
    CONSTRAINT_CONSTANT,
    CONSTRAINT_CONSTANT_BEFORE_1_5,
    CONSTRAINT_PAIRED,     /* It is optional, but the next operand comes with it. */
    CONSTRAINT_SIZE,       /* As wide as an address. */
    CONSTRAINT_DEFINED_BY, /* The argument is an opcode. */
    CONSTRAINT_POINTER_TO, /* The argument is the opcode of the pointee. */
    CONSTRAINT_VARIABLE,   /* The argument is a StorageSet. */
    CONSTRAINT_ARRAY,      /* The set is the element's, and the argument the length. */
    CONSTRAINT_MATRIX,     /* The set is the column's, and the argument their number. */
    CONSTRAINT_MATRIX_USE, /* The argument is a CooperativeMatrixUse. */
    CONSTRAINT_RANKED,     /* A tensor that has a rank. */
    /* A pointer. The set is the pointee's, or with ARRAY_TYPE its element's. The argument is a StorageSet, or 0. */
    CONSTRAINT_MEMORY,
    CONSTRAINT_EXECUTION_SCOPE,
    CONSTRAINT_READ_OPERANDS, /* The Memory Operands of an access through the first operand. */
    CONSTRAINT_WRITE_OPERANDS,

    /* On the whole instruction. */
    CONSTRAINT_MODELS,   /* The argument is the ModelSet of the entry points that may reach it. */
    CONSTRAINT_PEDANTIC, /* As the first clause: the signature applies only under WHORL_PEDANTIC. */
} Constraint;

typedef struct Clause {
    TypeSet set;
    uint32_t argument;
    uint8_t constraint, subject, object;
} Clause;

/* The clauses of an instruction of KindOp, KindGLSL or KindOpenCL, up to one of CONSTRAINT_END. NULL if it has none. */
const Clause *signature_of(Kind set, uint32_t number);

#endif
