/* Integer constants of any width, and splats of them. */
#include "llvm/lift/legalize/passes.h"

#include <assert.h>
#include <whorl/limits.h>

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
    assert(count <= lir_scalar_of(type)->width && count < 64 * MOST_WORDS);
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
