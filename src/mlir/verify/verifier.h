/* What the verifier's files share. A rule returns whether the op passes, and says why not through `refuse`. */
#ifndef WHORL_MLIR_VERIFY_VERIFIER_H
#define WHORL_MLIR_VERIFY_VERIFIER_H

#include "mlir/dialect/enums.h"
#include "mlir/print/print.h"
#include "mlir/tree/symbols.h"
#include "mlir/verify/verify.h"

/* Where an op stands. All is zero for an op that is asked about alone. */
typedef struct Surroundings {
    const MlirSymbols *symbols; /* Of the nearest module of either dialect. */
    const MlirOp *module;       /* The nearest spirv.module. */
    const MlirOp *function;     /* The nearest function or graph within the nearest module. */
    const MlirAttr *target_env;
} Surroundings;

typedef struct Verifier {
    MlirTree *tree;
    const MlirOp *op;
    bool quiet;
    Surroundings around;
    Arena *scratch;
    Map entry_points; /* By function and model. */
} Verifier;

/* Reports on the verifier's op, unless it is quiet, and returns false. */
COLD PRINTF_LIKE(2) bool mlir_refuse(const Verifier *v, const char *format, ...);
#define refuse(...) (mlir_refuse(__VA_ARGS__), false)
/* "WHAT is a FOUND, but must be a WANTED". */
bool mlir_expect_type(const Verifier *v, const char *what, const MlirType *found, const MlirType *wanted);
/* The same for the types of several values. */
bool mlir_expect_members(const Verifier *v, const char *what, MlirValue *const *values, uint32_t count,
                         const MlirMember *wanted, uint32_t wanted_count);

/* The numbers and kinds of operands, results, attributes, regions and successors, as the op's shape has them. */
bool mlir_check_shape(const Verifier *v);
/* The rest take an op of the right shape, and pass those that they have no rule for. These need only the op. */
bool mlir_check_instruction(const Verifier *v);
bool mlir_check_image(const Verifier *v);
bool mlir_check_declaration(const Verifier *v);
bool mlir_check_dialect_attrs(const Verifier *v);
/* These look at its place, its regions and the symbols that it names. */
bool mlir_check_structure(Verifier *v);
bool mlir_check_standard(const Verifier *v);
bool mlir_check_device(const Verifier *v);
bool mlir_check_successor(const Verifier *v, const MlirSuccessor *successor);

/* Parts of several rules. */
bool mlir_check_same_shape(const Verifier *v, const MlirType *a, const MlirType *b);
/* The op that a symbol names, which must be of that code; NULL after refusing. */
const MlirOp *mlir_check_symbol(const Verifier *v, const MlirAttr *symbol, MlirCode code);
bool mlir_check_call(const Verifier *v, MlirCode callee_code);
bool mlir_check_call_type(const Verifier *v, const MlirType *type, uint32_t first_argument);
/* That a function's first block takes its parameters. */
bool mlir_check_body(const Verifier *v);
/* That the op's operands from `first` on are the results of the op around it. */
bool mlir_check_yield(const Verifier *v, uint32_t first);
/* That the attribute of that name has one value for each case. */
bool mlir_check_switch(const Verifier *v, const char *name);

static inline const MlirType *type_of_operand(const Verifier *v, uint32_t index)
{
    return mlir_operands(v->op)[index]->type;
}

static inline const MlirType *type_of_result(const Verifier *v)
{
    return v->op->results[0].type;
}

/* The element of a vector, a tensor or a cooperative matrix; a scalar is its own. */
static inline const MlirType *element_of(const MlirType *type)
{
    return type->element ? type->element : type;
}

static inline const char *spelt(const Verifier *v, const MlirType *type)
{
    return v->quiet ? "" : mlir_type_text(v->tree, type);
}

/* An enum's or a number's value; 0 if the op lacks it. */
static inline uint32_t word_of(const Verifier *v, const char *name)
{
    const MlirAttr *attr = mlir_get(v->op, name);
    return attr ? (uint32_t)attr->bits : 0;
}

#endif
