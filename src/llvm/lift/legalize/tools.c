/* Small tools of the legalizing passes: integers of any width, composites, and helper functions with loops. */
#include "llvm/lift/legalize/passes.h"

#include <whorl/limits.h>

bool legal_is_odd_vector(const LirLegalizer *l, LirType type)
{
    if (!lir_is_vector(type))
        return false;
    bool fits = (type->count >= 2 && type->count <= 4) || (!l->is_shader && (type->count == 8 || type->count == 16));
    return !fits || type->element->kind == LIR_TYPE_POINTER || legal_is_odd_int(type->element);
}

static LirValue *integer_of_words(LirModule *module, LirType type, const uint64_t *words)
{
    LirType scalar = lir_scalar_of(type);
    if (scalar->width <= 64)
        return lir_int(module, type, words[0]);
    LirValue **lanes = NEW_UNSET(module->arena, LirValue *, lir_lanes_of(type));
    for (uint32_t i = 0; i < lir_lanes_of(type); i++)
        lanes[i] = lir_wide_int(module, scalar, words);
    return lir_is_vector(type) ? lir_aggregate(module, type, lanes) : lanes[0];
}

/* An expansion may double a width. */
enum { MOST_WORDS = 2 * WHORL_MAX_INTEGER_WIDTH / 64 + 1 };

LirValue *legal_low_ones(LirModule *module, LirType type, uint32_t count)
{
    uint64_t words[MOST_WORDS] = {0};
    for (uint32_t at = 0; at < count; at += 64)
        words[at / 64] = low_bits(count - at);
    return integer_of_words(module, type, words);
}

LirValue *legal_sign_bit(LirModule *module, LirType type)
{
    uint64_t words[MOST_WORDS] = {0};
    bits_add(words, lir_scalar_of(type)->width - 1);
    return integer_of_words(module, type, words);
}

LirType legal_bits_type(LirModule *module, LirType type)
{
    return lir_type_like(module, type, lir_int_type(module, lir_scalar_of(type)->width));
}

uint64_t legal_constant_word(const LirValue *constant, uint32_t index)
{
    if (constant->op != LIR_INT && constant->op != LIR_FLOAT)
        return 0;
    if (index < constant->count)
        return constant->operands[index]->bits;
    return index == 0 ? constant->bits : 0;
}

LirValue *legal_compose(LirBuilder *b, LirType type, LirValue *const *parts)
{
    for (uint32_t i = 0; i < type->count; i++)
        if (!lir_is_constant(parts[i]))
            return lir_spirv(b, KindOp, OpCompositeConstruct, type, parts, (uint32_t)type->count);
    return lir_aggregate(b->module, type, parts);
}

LirValue *legal_part(LirBuilder *b, LirValue *composite, uint32_t index)
{
    if (lir_is_spirv(composite, KindOp, OpCompositeConstruct) && composite->count == composite->type->count)
        return lir_operand(composite, index);
    return lir_extract(b, composite, index);
}

bool legal_constant_offset(const LirValue *gep, uint64_t *offset)
{
    LirType type = gep->pointee;
    for (uint32_t i = 1; i < gep->count; i++) {
        uint64_t index;
        LirValue *operand = lir_operand(gep, i);
        if (!lir_int_value(operand, &index))
            return false;
        if (i > 1 && type->kind == LIR_TYPE_STRUCT) {
            *offset += type->offsets[index];
            type = type->members[index];
            continue;
        }
        type = i > 1 ? type->element : type;
        *offset += (uint64_t)sign_extend(index, lir_scalar_of(operand->type)->width) * type->size;
    }
    return true;
}

LirValue *legal_call_helper(LirLegalizer *l, LirBuilder *b, const char *name, LegalHelper *define,
                            const LirValue *original, LirValue *const *arguments, uint32_t count)
{
    LirType *parameters = NEW_UNSET(l->arena, LirType, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = arguments[i]->type;
    LirType signature = lir_function_type(l->module, original->type, parameters, count);
    Str key = str_of(arena_format(l->module->arena, "whorl.%s.%u", name, signature->id));
    uint32_t *known = str_map_at(l->arena, &l->helpers, key);
    if (!*known) {
        LirFunction *helper = lir_function_new(l->module, key, signature);
        *known = l->module->functions.count;
        helper->linkage = LIR_INTERNAL;
        LirBuilder body = lir_at_end(lir_block_new(helper, NULL));
        define(&body, helper->parameters, original);
    }
    return lir_call(b, l->module->functions.items[*known - 1], arguments, count);
}

LegalLoop legal_begin_loop(LirBuilder *b, LirValue *count)
{
    LirFunction *function = b->block->function;
    LegalLoop loop = {.before = b->block, .header = lir_block_new(function, NULL)};
    LirBlock *body = lir_block_new(function, NULL);
    loop.exit = lir_block_new(function, NULL);
    lir_br(b, loop.header);
    b->block = loop.header;
    loop.index = lir_phi(b, count->type);
    lir_add_edge(b->module, loop.index, lir_zero(b->module, count->type), loop.before);
    lir_cond_br(b, lir_compare(b, LIR_ULT, loop.index, count), body, loop.exit);
    b->block = body;
    return loop;
}

void legal_end_loop(LirBuilder *b, const LegalLoop *loop)
{
    lir_add_edge(b->module, loop->index, lir_binary_int(b, LIR_ADD, loop->index, 1), b->block);
    lir_br(b, loop->header);
    b->block = loop->exit;
}
