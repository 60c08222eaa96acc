/* Testing an instruction's types against the clauses of its signature, and putting a clause into words. */
#include "spirv/semantics/signatures.h"

#define IS(subject, set) {set, RELATION_IN_SET, subject, 0}
#define STORED_IN(subject, classes) {classes, RELATION_IN_STORAGE, subject, 0}
#define HAS(subject, relation, object) {0, RELATION_##relation, subject, object}
#define FORM(name, ...) static const Clause name[] = {__VA_ARGS__, {0}};
#include "spirv/semantics/signatures/forms.def"

const Clause *signature_of(Kind set, uint32_t number)
{
#define SIGNATURE(instruction, form)                                                                                   \
    case instruction: return form;
    if (set == KindOp) {
        switch (number) {
#include "spirv/semantics/signatures/core.def"
        default: break;
        }
    } else if (set == KindGLSL) {
        switch (number) {
#include "spirv/semantics/signatures/glsl.def"
        default: break;
        }
    } else if (set == KindOpenCL) {
        switch (number) {
#include "spirv/semantics/signatures/opencl.def"
        default: break;
        }
    }
    return NULL;
}

static bool same_shape(const TypeFacts *a, const TypeFacts *b)
{
    int shape_a = __builtin_ctzll(a->bits) / SCALAR_KIND_COUNT, shape_b = __builtin_ctzll(b->bits) / SCALAR_KIND_COUNT;
    return shape_a == shape_b && (a->count == b->count || !a->count || !b->count);
}

static inline bool clause_holds(const Clause *clause, const TypeFacts *a, const TypeFacts *b)
{
    switch ((Relation)clause->relation) {
    case RELATION_IN_SET: return type_set_has(clause->set, a->bits);
    case RELATION_IN_STORAGE: return a->storage < 64 && clause->set >> a->storage & 1;
    case RELATION_SAME_TYPE: return a->identity == b->identity;
    case RELATION_ALIKE:
        return a->identity == b->identity ||
               (b->bits & (COOPERATIVE_KHR_TYPE | ID_VECTOR_TYPE) && a->scalar == b->scalar && same_shape(a, b));
    case RELATION_SAME_SCALAR: return a->scalar == b->scalar;
    case RELATION_OTHER_SCALAR: return a->scalar != b->scalar;
    case RELATION_SAME_WIDTH: return a->width == b->width;
    case RELATION_OTHER_WIDTH: return a->width != b->width;
    case RELATION_HALF_WIDTH: return 2 * (uint64_t)a->width == b->width;
    case RELATION_SAME_COUNT: return a->count == b->count;
    case RELATION_SAME_SHAPE: return same_shape(a, b);
    case RELATION_SAME_ROWS: return a->rows == b->rows;
    case RELATION_ROWS_ARE_COUNT: return a->rows == b->count;
    case RELATION_COUNT_IS_ROWS: return a->count == b->rows;
    default: return true;
    }
}

static inline const TypeFacts *part_of(const TypeFacts *type, unsigned reference)
{
    return LIKELY(reference < FIRST_PART) ? type : type->parts[reference >= SECOND_PART];
}

Mismatch signature_check(const Clause *signature, const TypeFacts *const *types, uint32_t count)
{
    for (const Clause *clause = signature; clause->relation != RELATION_END; clause++) {
        uint32_t first = clause->subject & POSITION_MASK, end = MIN(first + 1, count);
        if (first == EACH_OPERAND) {
            first = 1;
            end = count;
        }
        uint32_t other = clause->object & POSITION_MASK;
        const TypeFacts *object = other < count ? part_of(types[other], clause->object) : NULL;
        for (uint32_t position = first; object && position < end; position++) {
            const TypeFacts *subject = part_of(types[position], clause->subject);
            if (subject && UNLIKELY(!clause_holds(clause, subject, object)))
                return (Mismatch){clause, position};
        }
    }
    return (Mismatch){NULL, 0};
}

void put_clause(Text *text, const Clause *clause)
{
    static const char phrases[][48] = {
        [RELATION_IN_SET] = "be ",
        [RELATION_IN_STORAGE] = "be in the storage class ",
        [RELATION_SAME_TYPE] = "have the type of",
        [RELATION_ALIKE] = "have the type of",
        [RELATION_SAME_SCALAR] = "have the scalar type of",
        [RELATION_OTHER_SCALAR] = "differ in its scalar type from",
        [RELATION_SAME_WIDTH] = "have the bit width of",
        [RELATION_OTHER_WIDTH] = "differ in bit width from",
        [RELATION_HALF_WIDTH] = "have half the bit width of",
        [RELATION_SAME_COUNT] = "have as many components or columns as",
        [RELATION_SAME_SHAPE] = "have the shape of",
        [RELATION_SAME_ROWS] = "have as many rows as",
        [RELATION_ROWS_ARE_COUNT] = "have a row for each component or column of",
        [RELATION_COUNT_IS_ROWS] = "have a component or column for each row of",
    };
    put(text, phrases[clause->relation]);
    if (clause->relation == RELATION_IN_SET)
        put_type_set(text, clause->set);
    for (uint64_t left = clause->relation == RELATION_IN_STORAGE ? clause->set : 0; left; left &= left - 1) {
        put_list_separator(text, left == clause->set, is_power_of_two(left));
        put(text, value_name(KindStorageClass, (uint32_t)__builtin_ctzll(left)));
    }
}
