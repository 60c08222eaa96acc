/* Drops casts between signed and unsigned integers. Most of SPIR-V's operations take either, and give either, while
 * front ends cast wherever their own language's types differ. */
#include "spirv/optimize/simplifier.h"

static bool ignores_signs(Opcode opcode)
{
    // clang-format off
    switch (opcode) {
    case OpIAdd: case OpISub: case OpIMul: case OpSNegate: case OpSDiv: case OpSRem: case OpSMod:
    case OpNot: case OpBitwiseAnd: case OpBitwiseOr: case OpBitwiseXor:
    case OpShiftLeftLogical: case OpShiftRightLogical: case OpShiftRightArithmetic:
    case OpIEqual: case OpINotEqual:
    case OpULessThan: case OpULessThanEqual: case OpUGreaterThan: case OpUGreaterThanEqual:
    case OpSLessThan: case OpSLessThanEqual: case OpSGreaterThan: case OpSGreaterThanEqual:
    case OpConvertSToF: case OpConvertUToF: case OpSConvert:
        return true;
    default:
        return false;
    }
    // clang-format on
}

/* With relaxed precision an integer's sign tells how its upper bits are filled. */
static OptNode *before_sign_cast(const Optimizer *o, const OptNode *cast)
{
    if (cast->opcode != OpBitcast || cast->decorations & OPT_RELAXED || opt_is_decorated(cast))
        return NULL;
    OptNode *source = opt_operand(o, cast, Bitcast_Operand);
    ExprType type = opt_expr_type(o, cast->type);
    bool is_sign_cast = type.kind == EXPR_INTEGER && same_expr_type(type, opt_expr_type(o, source->type));
    return is_sign_cast && !(source->decorations & OPT_RELAXED) ? source : NULL;
}

static OptNode *simplify_bitcast(Simplifier *s, OptNode *cast)
{
    Optimizer *o = s->o;
    OptNode *source = opt_operand(o, cast, Bitcast_Operand);
    if (source->type == cast->type)
        return source;
    if ((cast->decorations | source->decorations) & OPT_RELAXED || opt_is_decorated(source))
        return NULL;
    if (source->opcode == OpBitcast) {
        const OptNode *first = opt_operand(o, source, Bitcast_Operand);
        uint32_t storage_class = opt_storage_class(o, first->type);
        bool are_numbers = opt_expr_type(o, first->type).kind && opt_expr_type(o, cast->type).kind;
        bool are_pointers = storage_class != NO_STORAGE_CLASS && storage_class == opt_storage_class(o, cast->type);
        return first->type == cast->type || are_numbers || are_pointers
                   ? opt_make(s, OpBitcast, cast->type, WORDS(first->id))
                   : NULL;
    }
    if (source->uses != 1 || source->block != cast->block || !before_sign_cast(o, cast) ||
        !(ignores_signs(source->opcode) || source->opcode == OpConvertFToS))
        return NULL;
    return opt_make(s, source->opcode, cast->type, source->words + Bitcast_Operand, opt_size(source) - Bitcast_Operand);
}

OptNode *opt_skip_sign_casts(Simplifier *s, OptNode *node)
{
    if (node->opcode == OpBitcast)
        return simplify_bitcast(s, node);
    if (!ignores_signs(node->opcode) || node->decorations & OPT_RELAXED)
        return NULL;
    OPT_EACH_OPERAND(index, node) {
        const OptNode *cast = opt_operand(s->o, node, index), *source = before_sign_cast(s->o, cast);
        if (source) {
            node->words[index] = source->id;
            node->decorations |= cast->decorations & OPT_NON_UNIFORM;
        }
    }
    return NULL;
}
