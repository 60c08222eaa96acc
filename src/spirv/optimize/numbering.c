/* Global value numbering: a hash table of the instructions seen so far, of which one that dominates serves again.
 *
 * The table has no scopes. An entry that does not dominate gives way to the new instruction, since in the order of the
 * blocks it is seldom of use again. If it costs nothing to run, it moves up to where it serves both instead. */
#include "spirv/optimize/passes.h"
#include "spirv/optimize/simplifier.h"

enum { FIRST_CAPACITY = 128, HIGHEST_CLIMB = 32, FIRST_OPERAND = 3 };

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

static bool are_equal(const OptNode *a, const OptNode *b)
{
    if (a->words[0] != b->words[0] || a->type != b->type || a->decorated_as != b->decorated_as ||
        (is_bound_to_block(a) && a->block != b->block))
        return false;
    const uint32_t *left = a->words + FIRST_OPERAND, *right = b->words + FIRST_OPERAND;
    return memcmp(left, right, (opt_size(a) - FIRST_OPERAND) * sizeof *left) == 0 ||
           (opt_is_commutative(a) && left[0] == right[1] && left[1] == right[0]);
}

static void grow_table(Simplifier *s)
{
    uint32_t capacity = MAX(FIRST_CAPACITY, 4 * s->value_capacity);
    NumberedValue *values = NEW_ARRAY(s->o->pass_arena, NumberedValue, capacity);
    for (uint32_t old = 0; old < s->value_capacity; old++) {
        if (!s->values[old].node)
            continue;
        uint32_t at = s->values[old].hash;
        while (values[at & (capacity - 1)].node)
            at++;
        values[at & (capacity - 1)] = s->values[old];
    }
    s->values = values;
    s->value_capacity = capacity;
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
    if (2 * s->value_count >= s->value_capacity)
        grow_table(s);
    uint32_t hash = hash_of(s, node, version);
    for (uint32_t at = hash;; at++) {
        NumberedValue *value = &s->values[at & (s->value_capacity - 1)];
        OptNode *earlier = value->node;
        if (earlier && (value->hash != hash || value->version != version || !are_equal(earlier, node)))
            continue;
        if (earlier && (opt_dominates(earlier->block, node->block) || hoist_above(s, earlier, node->block))) {
            merge_decorations(earlier, node);
            return earlier;
        }
        s->value_count += !earlier;
        *value = (NumberedValue){node, hash, version};
        return NULL;
    }
}
