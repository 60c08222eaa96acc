/* Removes the phis and selects of pointers and handles, which LLVM's optimizer makes and a shader cannot have.
 *
 * Sinking a load into both arms of its branch would undo only the simplest: the choice may be made in one iteration of
 * a loop and used in the next, or after it. So each such value is rematerialized. It is described by the few recipes
 * that can give it, such as "element i of this variable". Phis carry only the recipes' indices, and a Boolean for each
 * recipe that says whether it is the chosen one. Each user then branches on those, and computes its operand in place.
 */
#include "llvm/lift/shader/choices.h"

#include <assert.h>

static LirValue *materialize(ChoiceRemover *c, LirBuilder *b, const Recipe *recipe, LirValue *const **inputs)
{
    if (recipe->kind != RECIPE_DERIVED)
        return recipe->kind == RECIPE_FIXED ? recipe->source : *(*inputs)++;
    LirValue *copy = lir_clone(c->lir, recipe->source);
    for (uint32_t i = 0; i < copy->count; i++)
        copy->operands[i] = materialize(c, b, recipe->operands[i], inputs);
    lir_insert(b->block, b->before, copy);
    return copy;
}

static void give_operand(ChoiceRemover *c, LirValue *user, uint32_t index, const Alternative *alternative)
{
    LirBuilder b = lir_before(user);
    LirValue *const *inputs = alternative->inputs;
    user->operands[index] = materialize(c, &b, alternative->recipe, &inputs);
}

static bool starts_from_null(const Recipe *recipe)
{
    while (recipe->kind == RECIPE_DERIVED)
        recipe = recipe->operands[0];
    return recipe->kind == RECIPE_FIXED && recipe->source->op == LIR_ZERO;
}

/* An access through a null pointer never happens. */
static Alternatives possible_alternatives(ChoiceRemover *c, const LirValue *user, uint32_t index)
{
    Alternatives all = lir_get(&c->values, lir_operand(user, index)).alternatives, possible = {0};
    bool is_access = index == 0 && (user->op == LIR_LOAD || user->op == LIR_STORE || user->op == LIR_SPIRV);
    VEC_EACH(Alternative, each, &all)
        if (!is_access || !starts_from_null(each->recipe))
            vec_push(c->arena, &possible, *each);
    return possible;
}

void choices_branch_on(ChoiceRemover *c, LirValue *user, uint32_t index, const Alternatives *alternatives,
                       LirValues *pending)
{
    LirBuilder test = lir_before(user);
    LirBuilder join = test;
    join.block = lir_split_block(user);
    test.before = NULL;
    LirValue *result = user->type == c->lir->void_type ? NULL : lir_phi(&join, user->type);
    for (uint32_t i = 0; i < alternatives->count; i++) {
        LirBuilder arm = test;
        if (i + 1 < alternatives->count) {
            arm.block = lir_block_new(test.block->function, test.block);
            LirBlock *next = lir_block_new(test.block->function, arm.block);
            lir_cond_br(&test, alternatives->items[i].is_chosen, arm.block, next);
            test.block = next;
        }
        LirValue *copy = lir_clone(c->lir, user);
        copy->flags |= SHADER_IS_ALTERNATIVE;
        lir_insert(arm.block, NULL, copy);
        lir_br(&arm, join.block);
        give_operand(c, copy, index, &alternatives->items[i]);
        if (result)
            lir_add_edge(c->lir, result, copy, arm.block);
        vec_push(c->arena, pending, copy);
    }
    if (result)
        lir_replace(user, result);
    else
        lir_erase(user);
}

static void rewrite_user(ChoiceRemover *c, LirValue *user, LirValues *pending)
{
    for (uint32_t i = 0; i < user->count; i++) {
        if (!lir_get(&c->values, lir_operand(user, i)).is_rebuilt)
            continue;
        assert(!is_choice(user) && !lir_is_terminator(user->op));
        legalize_check_size(c->f->l, user, c->lir->value_count);
        Alternatives alternatives = possible_alternatives(c, user, i);
        if (alternatives.count == 1) {
            give_operand(c, user, i, alternatives.items);
            continue;
        }
        if (alternatives.count)
            choices_branch_on(c, user, i, &alternatives, pending);
        else
            lir_replace(user, lir_undef(c->lir, user->type));
        return;
    }
}

static void rewrite_users(ChoiceRemover *c, const LirFunction *function)
{
    /* The last comes first, so that splitting a block moves few instructions. */
    LirValues pending = {0};
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_INST(inst, block)
            if (!lir_get(&c->values, inst).is_rebuilt)
                vec_push(c->arena, &pending, inst);
    while (pending.count)
        rewrite_user(c, vec_pop(&pending), &pending);
}

void shader_remove_choices(Lifter *f)
{
    Arena *arena = arena_new(f->l->job);
    VEC_EACH(LirFunction *, function, &f->lir->functions) {
        ChoiceRemover c = {f, f->lir, arena, {.arena = arena}};
        if (choices_find_tracked(&c, *function) && choices_find_recipes(&c)) {
            choices_compute_inputs(&c);
            rewrite_users(&c, *function);
            VEC_EACH(LirValue *, value, &c.tracked)
                if (lir_get(&c.values, *value).is_rebuilt)
                    lir_erase(*value);
        }
        arena_clear(arena);
    }
    arena_free(arena);
}
