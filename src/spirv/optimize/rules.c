/* Matches instructions with the patterns of rules.def, and makes their replacements. Both are terms in prefix order. */
#include "spirv/optimize/simplifier.h"
#include "spirv/optimize/terms.h"

/* A term below TERM_GLSL is an opcode. */
// clang-format off
enum {
    TERM_GLSL = 256,
    TERM_VARIABLE = 512,
    x = TERM_VARIABLE, y, z, w,
    TERM_CONSTANT,
    a = TERM_CONSTANT, b, c,
    TERM_LITERAL,
    ZERO = TERM_LITERAL, ONE, MINUS_ONE, NEGATIVE_ZERO, FALSE, TRUE,
};
// clang-format on

enum { ARITY_SHIFT = 12, OPERATION_MASK = (1 << ARITY_SHIFT) - 1, LONGEST_TERM = 8, MOST_ARGUMENTS = 3 };

typedef struct AlgebraicRule {
    uint16_t pattern[LONGEST_TERM], replacement[LONGEST_TERM];
    uint8_t freedoms;
} AlgebraicRule;

static const AlgebraicRule rules[] = {
#define RULE(pattern, replacement, freedoms) {{pattern}, {replacement}, freedoms},
#include "spirv/optimize/rules.def"
#undef RULE
};

typedef struct Match {
    Simplifier *s;
    OptNode *root;
    const AlgebraicRule *rule;
    OptNode *bound[TERM_LITERAL - TERM_VARIABLE];
} Match;

/* 0 for what no rule can name. */
static uint32_t operation_of(const OptNode *node)
{
    if (node->set == KindGLSL)
        return TERM_GLSL + node->words[ExtInst_Instruction];
    return node->set == KindOp && node->opcode < TERM_GLSL ? node->opcode : 0;
}

bool opt_is_commutative(const OptNode *node)
{
    // clang-format off
    switch (node->opcode) {
    case OpIAdd: case OpIMul: case OpFAdd: case OpFMul: case OpDot:
    case OpBitwiseAnd: case OpBitwiseOr: case OpBitwiseXor: case OpIEqual: case OpINotEqual:
    case OpLogicalAnd: case OpLogicalOr: case OpLogicalEqual: case OpLogicalNotEqual:
    case OpFOrdEqual: case OpFOrdNotEqual: case OpFUnordEqual: case OpFUnordNotEqual:
        return true;
    default:
        return false;
    }
    // clang-format on
}

/* False if the type has no such number. */
static bool literal_bits(uint32_t term, ExprType type, uint64_t *bits)
{
    static const double numbers[] = {
        [ONE - ZERO] = 1, [MINUS_ONE - ZERO] = -1, [NEGATIVE_ZERO - ZERO] = -0.0, [TRUE - ZERO] = 1};
    double number = numbers[term - ZERO];
    *bits = type.kind == EXPR_FLOAT ? float_from_double(type.format, number)
                                    : (uint64_t)(int64_t)number & low_bits(type.width);
    return type.kind != EXPR_NONE && !type.columns && (term < FALSE || type.width == 1);
}

/* Gives the term that follows the one matched, or NULL. */
static const uint16_t *match(Match *m, const uint16_t *term, OptNode *node)
{
    Optimizer *o = m->s->o;
    uint32_t arity = *term >> ARITY_SHIFT;
    uint64_t bits, wanted;
    if (!arity && *term >= TERM_LITERAL) {
        bool is_equal =
            opt_bits_of(o, node, &bits) && literal_bits(*term, opt_expr_type(o, node->type), &wanted) && bits == wanted;
        return is_equal ? term + 1 : NULL;
    }
    if (!arity) {
        OptNode **bound = &m->bound[*term - TERM_VARIABLE];
        if ((*bound && *bound != node) || (*term >= TERM_CONSTANT && !opt_is_known(node)))
            return NULL;
        *bound = node;
        return term + 1;
    }
    if (operation_of(node) != (*term & OPERATION_MASK) || node->decorated_as ||
        (node->decorations & OPT_NO_CONTRACTION && (m->rule->freedoms || !(m->root->decorations & OPT_NO_CONTRACTION))))
        return NULL;
    uint32_t first = opt_first_argument(node);
    for (uint32_t swapped = 0; swapped <= opt_is_commutative(node); swapped++) {
        Match attempt = *m;
        const uint16_t *next = term + 1;
        for (uint32_t at = 0; next && at < arity; at++)
            next = match(&attempt, next, opt_operand(o, node, first + (at ^ swapped)));
        if (next) {
            *m = attempt;
            return next;
        }
    }
    return NULL;
}

/* Regrouping must not make a constant that overflows, or that is too small to keep its precision. */
static bool is_moderate(Optimizer *o, const OptNode *constant)
{
    ExprType type = opt_expr_type(o, constant->type);
    uint64_t bits;
    for (uint32_t lane = 0; type.kind == EXPR_FLOAT && lane < MAX(type.lanes, 1); lane++) {
        if (!opt_bits_of(o, type.lanes ? opt_constant_part(o, constant, lane) : constant, &bits))
            return false;
        FloatShape shape = float_shape(type.format);
        if (!float_is_finite(type.format, bits) || !(bits >> shape.fraction_bits & low_bits(shape.exponent_bits)))
            return false;
    }
    return true;
}

/* Builds the term at `*next` and steps past it. NULL if the types do not allow it. An operation has the root's type,
 * unless it is arithmetic within another: then it has its first argument's. */
static OptNode *build(Match *m, const uint16_t **next, bool is_root)
{
    Optimizer *o = m->s->o;
    uint32_t term = *(*next)++, arity = term >> ARITY_SHIFT, operation = term & OPERATION_MASK;
    Id type = m->root->type;
    uint64_t bits;
    if (!arity && term >= TERM_LITERAL)
        return literal_bits(term, opt_expr_type(o, type), &bits) ? opt_number(o, type, bits) : NULL;
    if (!arity)
        return m->bound[term - TERM_VARIABLE];
    uint32_t words[2 + MOST_ARGUMENTS], count = 0;
    if (operation >= TERM_GLSL) {
        words[count++] = m->root->words[ExtInst_Set];
        words[count++] = operation - TERM_GLSL;
    }
    Opcode opcode = operation >= TERM_GLSL ? OpExtInst : operation;
    uint32_t inst_class = opcode_entry(opcode)->inst_class;
    for (uint32_t at = 0; at < arity; at++) {
        const OptNode *argument = build(m, next, false);
        bool may_be_scalar = (opcode == OpSelect && at == 0) || (opcode == OpVectorTimesScalar && at == 1);
        if (argument && at == 0 && !is_root && (inst_class == ClassArithmetic || inst_class == ClassBit))
            type = argument->type;
        if (!argument || (opt_lanes(o, argument->type) != opt_lanes(o, type) && !may_be_scalar))
            return NULL;
        words[count++] = argument->id;
    }
    OptNode *made = opt_make(m->s, opcode, type, words, count);
    return is_root || (opt_is_known(made) && (!(m->rule->freedoms & REGROUP) || is_moderate(o, made))) ? made : NULL;
}

void opt_index_rules(Optimizer *o)
{
    _Static_assert(COUNT_OF(rules) < UINT8_MAX, "a rule's number fits a byte");
    uint8_t *first_rules = NEW_ARRAY(o->arena, uint8_t, TERM_VARIABLE);
    for (uint32_t number = COUNT_OF(rules); number > 0; number--)
        first_rules[rules[number - 1].pattern[0] & OPERATION_MASK] = (uint8_t)number;
    o->first_rules = first_rules;
}

/* A cheap test that turns down most rules: each argument of the pattern's root needs an operand of its kind. */
static bool may_match(const AlgebraicRule *rule, OptNode *const *operands, uint32_t count)
{
    uint32_t term = rule->pattern[1];
    if (term < TERM_CONSTANT)
        term = rule->pattern[2];
    if (term < TERM_CONSTANT)
        return true;
    for (uint32_t at = 0; at < count; at++) {
        if (term >> ARITY_SHIFT ? operation_of(operands[at]) == (term & OPERATION_MASK) : opt_is_known(operands[at]))
            return true;
    }
    return false;
}

OptNode *opt_apply_rules(Simplifier *s, OptNode *node)
{
    Optimizer *o = s->o;
    uint32_t operation = operation_of(node), number = operation < TERM_VARIABLE ? o->first_rules[operation] : 0;
    if (!number || opt_expr_type(o, node->type).kind == EXPR_NONE)
        return NULL;
    const AlgebraicRule *first = &rules[number - 1];
    OptNode *operands[MOST_ARGUMENTS];
    uint32_t count = first->pattern[0] >> ARITY_SHIFT;
    for (uint32_t at = 0; at < count; at++)
        operands[at] = opt_operand(o, node, opt_first_argument(node) + at);
    for (const AlgebraicRule *rule = first; rule < rules + COUNT_OF(rules) && rule->pattern[0] == first->pattern[0];
         rule++) {
        if (rule->freedoms & ~o->freedoms || !may_match(rule, operands, count))
            continue;
        Match m = {s, node, rule};
        const uint16_t *next = rule->replacement;
        OptNode *value = match(&m, rule->pattern, node) ? opt_as_type(s, build(&m, &next, true), node->type) : NULL;
        if (value)
            return value;
    }
    return NULL;
}
