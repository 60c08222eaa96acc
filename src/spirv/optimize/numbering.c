/* Global value numbering: a hash table of the instructions seen so far, of which one that dominates serves again.
 *
 * The table has no scopes. An entry that does not dominate gives way to the new instruction, since in the order of the
 * blocks it is seldom of use again. If it costs nothing to run, it moves up to where it serves both instead.
 *
 * An instruction's first two places in the table follow from its highest operand. Ids rise with the code, so these
 * places do too, and a large function's table is walked in order rather than at random. */
#include "spirv/optimize/passes.h"
#include "spirv/optimize/simplifier.h"

enum { SMALLEST_CAPACITY = 16, HIGHEST_CLIMB = 32, FIRST_OPERAND = 3 };

/* Equal instructions that depend on the neighbouring invocations, or on their place, are equal only in one block. */
static bool is_bound_to_block(const OptNode *node)
{
    return node->effects & (EFFECT_CONVERGENT | EFFECT_PINNED);
}

static uint32_t hash_of(const Simplifier *s, const OptNode *node, uint32_t version)
{
    const uint32_t *words = node->words;
    uint64_t hash = hash_mix((uintptr_t)s->o + version, pair_key(words[0], node->type));
    if (is_bound_to_block(node))
        hash = hash_mix(hash, node->block->index);
    if (opt_is_commutative(node))
        return (uint32_t)(hash_mix(hash, words[FIRST_OPERAND]) + hash_mix(hash, words[FIRST_OPERAND + 1]));
    for (uint32_t index = FIRST_OPERAND; index < opt_size(node); index++)
        hash = hash_mix(hash, words[index]);
    return (uint32_t)hash;
}

static bool are_equal(const Optimizer *o, const OptNode *a, const OptNode *b)
{
    if (a->words[0] != b->words[0] || a->type != b->type || opt_decorated_as(o, a) != opt_decorated_as(o, b) ||
        (is_bound_to_block(a) && a->block != b->block))
        return false;
    const uint32_t *left = a->words + FIRST_OPERAND, *right = b->words + FIRST_OPERAND;
    return memcmp(left, right, (opt_size(a) - FIRST_OPERAND) * sizeof *left) == 0 ||
           (opt_is_commutative(a) && left[0] == right[1] && left[1] == right[0]);
}

/* The place of the entry for such an instruction, or else the empty one where that belongs. */
static inline NumberedValue *place_of(const Simplifier *s, const OptNode *node, uint32_t hash, uint32_t version)
{
    uint32_t at = 0;
    for (uint32_t index = FIRST_OPERAND; index < opt_size(node); index++)
        at = MAX(at, node->words[index]);
    for (uint32_t step = 1;; at += step, step = hash | 1) {
        NumberedValue *value = &s->values[at & (s->value_capacity - 1)];
        if (!value->id ||
            (value->hash == hash && value->version == version && are_equal(s->o, opt_node(s->o, value->id), node)))
            return value;
    }
}

static bool fits(uint32_t count, uint32_t capacity)
{
    return count < capacity - capacity / 4;
}

static void grow_table(Simplifier *s)
{
    const NumberedValue *old = s->values, *end = old ? old + s->value_capacity : old;
    s->value_capacity = MAX(SMALLEST_CAPACITY, 2 * s->value_capacity);
    while (!fits(s->function->size, s->value_capacity))
        s->value_capacity *= 2;
    s->values = NEW_ARRAY(s->o->pass_arena, NumberedValue, s->value_capacity);
    for (; old != end; old++) {
        if (old->id)
            *place_of(s, opt_node(s->o, old->id), old->hash, old->version) = *old;
    }
}

/* Addresses and renamings of registers, for which a device runs no instruction. */
static bool is_free(const OptNode *node)
{
    return opt_is_chain(node) || node->opcode == OpBitcast || node->opcode == OpLoad ||
           inst_entry(node->words)->inst_class == ClassComposite;
}

/* The operands dominate both places, and so their nearest common dominator. */
static bool hoist_above(Simplifier *s, OptNode *earlier, const OptBlock *block)
{
    if ((!is_free(earlier) && !s->o->options->for_size) || !opt_may_speculate(s->o, earlier))
        return false;
    OptBlock *above = earlier->block;
    for (int step = 0; step < HIGHEST_CLIMB && !opt_dominates(above, block); step++)
        above = above->dominator;
    if (!opt_dominates(above, block))
        return false;
    /* Folding a branch may have made an operand dominate what it did not when the function was analyzed. */
    if (!opt_operands_reach(s->o, earlier, above))
        return false;
    opt_move(above == block ? s->current : opt_terminator(above), earlier);
    return true;
}

/* What serves for two has the permissions that both had, and the restrictions of either. */
static void merge_decorations(OptNode *kept, const OptNode *dropped)
{
    enum { RESTRICTIONS = OPT_NON_UNIFORM | OPT_NO_CONTRACTION };
    kept->decorations =
        (kept->decorations & dropped->decorations) | ((kept->decorations | dropped->decorations) & RESTRICTIONS);
}

OptNode *opt_find_equal(Simplifier *s, OptNode *node, uint32_t version)
{
    if (!fits(s->value_count, s->value_capacity))
        grow_table(s);
    uint32_t hash = hash_of(s, node, version);
    NumberedValue *value = place_of(s, node, hash, version);
    OptNode *earlier = value->id ? opt_node(s->o, value->id) : NULL;
    if (earlier && (opt_dominates(earlier->block, node->block) || hoist_above(s, earlier, node->block))) {
        merge_decorations(earlier, node);
        return earlier;
    }
    s->value_count += !earlier;
    *value = (NumberedValue){node->id, hash, version};
    return NULL;
}
