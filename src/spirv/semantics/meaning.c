/* Looks instructions and primitives up in the tables of meanings/. Their rows are:
 *
 *   TWIN(instruction, primitive)                    The two are equal, so each may stand for the other.
 *   TWIN_IF_FINITE(instruction, primitive, guard)   The instruction is undefined where the primitive gives a NaN or an
 *                                                   infinity. The guard is a formula that is equal everywhere.
 *   TWIN_WITH(instruction, primitive, mend)         They differ elsewhere too, so a shader always needs the formula.
 *   FORMULA(instruction, formula)                   The formula gives a result that the instruction may give.
 *   SERVES(instruction, primitive)                  The instruction may stand for the primitive, but not the reverse.
 *
 * formula.c has the language of formulas. The tables become switches, which need no relocations. */
#include "spirv/semantics/meaning.h"

#include "spirv/semantics/internal.h"

#define TWIN_IF_FINITE(instruction, primitive, guard) TWIN(instruction, primitive)
#define TWIN_WITH(instruction, primitive, mend) TWIN(instruction, primitive)

typedef struct Meaning {
    Primitive primitive;
    const char *formula;
} Meaning;

static Meaning meaning_of(Kind set, uint32_t opcode)
{
#define TWIN(instruction, name)                                                                                        \
    case instruction: return (Meaning){.primitive = PRIM_##name};
#define FORMULA(instruction, text)                                                                                     \
    case instruction: return (Meaning){.formula = (text)};
#define SERVES(instruction, primitive)
    // NOLINTBEGIN(bugprone-branch-clone)
    if (set == KindOp) {
        switch (opcode) {
#include "spirv/semantics/meanings/core.def"
        default: break;
        }
    } else if (set == KindGLSL) {
        switch (opcode) {
#include "spirv/semantics/meanings/glsl.def"
        default: break;
        }
    } else if (set == KindOpenCL) {
        switch (opcode) {
#include "spirv/semantics/meanings/opencl.def"
        default: break;
        }
    }
    // NOLINTEND(bugprone-branch-clone)
    return (Meaning){0};
#undef TWIN
#undef FORMULA
#undef SERVES
}

bool has_meaning(Kind set, uint32_t opcode)
{
    Meaning meaning = meaning_of(set, opcode);
    return meaning.primitive || meaning.formula;
}

Primitive meaning_primitive(Kind set, uint32_t opcode)
{
    return meaning_of(set, opcode).primitive;
}

uint32_t meaning_apply(Emitter *e, Kind set, uint32_t opcode, ExprType result, const Expr *operands, uint32_t count,
                       Expr results[MOST_RESULTS])
{
    Meaning meaning = meaning_of(set, opcode);
    if (meaning.formula)
        return formula_apply(e, meaning.formula, result, operands, count, results);
    if (!meaning.primitive || count != primitives[meaning.primitive].arity)
        return 0;
    results[0] = expr_apply(e, meaning.primitive, operands, result);
    return !expr_failed(results[0]) && same_expr_type(results[0].type, result);
}

/* By primitive: the opcode plus one, or 0. */
#define TWIN(instruction, primitive) [PRIM_##primitive] = (instruction) + 1,
#define FORMULA(instruction, formula)
#define SERVES TWIN
static const uint16_t core_twins[PRIM_COUNT] = {
#include "spirv/semantics/meanings/core.def"
};
static const uint8_t glsl_twins[PRIM_COUNT] = {
#include "spirv/semantics/meanings/glsl.def"
};
static const uint8_t opencl_twins[PRIM_COUNT] = {
#include "spirv/semantics/meanings/opencl.def"
};
#undef TWIN

static Twin boolean_twin(Primitive primitive)
{
    switch (primitive) {
    case PRIM_mul:
    case PRIM_and: return (Twin){KindOp, OpLogicalAnd};
    case PRIM_or: return (Twin){KindOp, OpLogicalOr};
    case PRIM_not: return (Twin){KindOp, OpLogicalNot};
    case PRIM_eq: return (Twin){KindOp, OpLogicalEqual};
    case PRIM_add:
    case PRIM_sub:
    case PRIM_xor:
    case PRIM_ne: return (Twin){KindOp, OpLogicalNotEqual};
    case PRIM_select: return (Twin){KindOp, OpSelect};
    default: return (Twin){KindNone};
    }
}

/* Whether the twin takes that type there. */
static bool twin_is_allowed(Primitive primitive, bool is_shader, ExprType type)
{
    switch (primitive) {
    case PRIM_ord:
    case PRIM_uno:
    case PRIM_isfinite:
    case PRIM_isnormal: return !is_shader;
    case PRIM_bitreverse:
    case PRIM_msb: return is_shader && type.width == 32;
    case PRIM_ctpop: return !is_shader || type.width == 32;
    case PRIM_ldexp:
    case PRIM_powi:
    case PRIM_rootn: return type.width == 32;
    default: return !is_shader || !primitive_is_transcendental(primitive) || type.width <= 32;
    }
}

Twin twin_of(Primitive primitive, bool is_shader, ExprType type)
{
    uint32_t extended = (is_shader ? glsl_twins : opencl_twins)[primitive];
    if (type.width == 1)
        return boolean_twin(primitive);
    if (!twin_is_allowed(primitive, is_shader, type))
        return (Twin){KindNone};
    if (extended)
        return (Twin){is_shader ? KindGLSL : KindOpenCL, extended - 1};
    return core_twins[primitive] ? (Twin){KindOp, core_twins[primitive] - 1u} : (Twin){KindNone};
}

#undef TWIN_IF_FINITE
#undef TWIN_WITH
#define TWIN(instruction, primitive)
#define RETURN_FOR(primitive, formula)                                                                                 \
    case PRIM_##primitive: return formula;

const char *twin_guard(Primitive primitive)
{
#define TWIN_IF_FINITE(instruction, name, guard) RETURN_FOR(name, guard)
#define TWIN_WITH(instruction, name, mend)
    switch (primitive) {
#include "spirv/semantics/meanings/glsl.def"
    default: return NULL;
    }
#undef TWIN_IF_FINITE
#undef TWIN_WITH
}

const char *twin_mend(Primitive primitive)
{
#define TWIN_IF_FINITE(instruction, name, guard)
#define TWIN_WITH(instruction, name, mend) RETURN_FOR(name, mend)
    switch (primitive) {
#include "spirv/semantics/meanings/core.def"
#include "spirv/semantics/meanings/glsl.def"
    default: return NULL;
    }
}

bool twin_is_equal(const Emitter *e, Primitive primitive)
{
    return !e->is_shader || (!twin_mend(primitive) && (e->is_finite || !twin_guard(primitive)));
}

#define EXPANSION RETURN_FOR

const char *expansion_formula(Primitive primitive)
{
    switch (primitive) {
#include "spirv/semantics/meanings/expansions.def"
    default: return NULL;
    }
}

const char *shader_formula(Primitive primitive)
{
    switch (primitive) {
#include "spirv/semantics/meanings/shaders.def"
    default: return NULL;
    }
}
