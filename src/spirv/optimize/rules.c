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

/* What a rule needs of the operands of its root, as a set that turns down most rules at once: a bit for each literal,
 * one for any constant, and those from FIRST_OPERATION_BIT on for operations. */
typedef uint64_t Features;
enum { IS_CONSTANT = 1 << (TRUE + 1 - ZERO), FIRST_OPERATION_BIT = 8 };

typedef struct RuleIndex {
    uint8_t first[TERM_VARIABLE]; /* By operation: the first rule for it, plus one. */
    Features needs[COUNT_OF(rules)];
} RuleIndex;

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

static Features constant_features(const Optimizer *o, OptNode *constant)
{
    uint64_t bits, wanted;
    if (constant->literals)
        return constant->literals;
    constant->literals = IS_CONSTANT;
    if (!opt_bits_of(o, constant, &bits))
        return IS_CONSTANT;
    for (uint32_t term = ZERO; term <= TRUE; term++) {
        if (literal_bits(term, opt_expr_type(o, constant->type), &wanted) && bits == wanted)
            constant->literals |= 1u << (term - ZERO);
    }
    return constant->literals;
}

static Features term_features(uint32_t term)
{
    if (term >> ARITY_SHIFT)
        return (Features)1 << (FIRST_OPERATION_BIT + (term & OPERATION_MASK) % (64 - FIRST_OPERATION_BIT));
    return term >= TERM_LITERAL ? 1u << (term - ZERO) : term >= TERM_CONSTANT ? IS_CONSTANT : 0;
}

static Features features_of(const Optimizer *o, OptNode *node)
{
    return opt_is_known(node) ? constant_features(o, node) : term_features(1u << ARITY_SHIFT | operation_of(node));
}

/* Gives the term that follows the one matched, or NULL. */
static const uint16_t *match(Match *m, const uint16_t *term, OptNode *node)
{
    Optimizer *o = m->s->o;
    uint32_t arity = *term >> ARITY_SHIFT;
    if (!arity && *term >= TERM_LITERAL)
        return features_of(o, node) & term_features(*term) ? term + 1 : NULL;
    if (!arity) {
        OptNode **bound = &m->bound[*term - TERM_VARIABLE];
        if ((*bound && *bound != node) || (*term >= TERM_CONSTANT && !opt_is_known(node)))
            return NULL;
        *bound = node;
        return term + 1;
    }
    if (operation_of(node) != (*term & OPERATION_MASK) || opt_is_decorated(node) ||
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

static Features needs_of(const uint16_t *pattern)
{
    Features needs = 0;
    const uint16_t *term = pattern + 1;
    for (uint32_t argument = 0; argument < *pattern >> ARITY_SHIFT; argument++) {
        needs |= term_features(*term);
        for (uint32_t left = 1; left; left--)
            left += *term++ >> ARITY_SHIFT;
    }
    return needs;
}

void opt_index_rules(Optimizer *o)
{
    _Static_assert(COUNT_OF(rules) < UINT8_MAX, "a rule's number fits a byte");
    RuleIndex *index = NEW(o->arena, RuleIndex);
    for (uint32_t number = COUNT_OF(rules); number-- > 0;) {
        index->first[rules[number].pattern[0] & OPERATION_MASK] = (uint8_t)(number + 1);
        index->needs[number] = needs_of(rules[number].pattern);
    }
    o->rule_index = index;
}

OptNode *opt_apply_rules(Simplifier *s, OptNode *node)
{
    Optimizer *o = s->o;
    uint32_t operation = operation_of(node), number = operation < TERM_VARIABLE ? o->rule_index->first[operation] : 0;
    if (!number || opt_expr_type(o, node->type).kind == EXPR_NONE)
        return NULL;
    const AlgebraicRule *first = &rules[number - 1];
    Features features = 0;
    for (uint32_t at = 0; at < first->pattern[0] >> ARITY_SHIFT; at++)
        features |= features_of(o, opt_operand(o, node, opt_first_argument(node) + at));
    for (const AlgebraicRule *rule = first; rule < rules + COUNT_OF(rules) && rule->pattern[0] == first->pattern[0];
         rule++) {
        if (o->rule_index->needs[rule - rules] & ~features || rule->freedoms & ~o->freedoms)
            continue;
        Match m = {s, node, rule};
        const uint16_t *next = rule->replacement;
        OptNode *value = match(&m, rule->pattern, node) ? opt_as_type(s, build(&m, &next, true), node->type) : NULL;
        if (value)
            return value;
    }
    return NULL;
}
