/* The alternatives of each tracked value: a forward data-flow analysis to a fixed point finds their recipes, and one
 * more pass makes the phis and selects that carry their inputs and say which one is chosen. */
#include "llvm/lift/shader/choices.h"

#include <assert.h>

enum { MOST_ALTERNATIVES = 256, MOST_DEPTH = 32, MOST_ITERATIONS = 2 * MOST_DEPTH };

static const Recipe *intern(ChoiceRemover *c, Recipe recipe, const Words *key)
{
    Str bytes = {(const char *)key->items, key->count * sizeof *key->items};
    uint32_t *known = str_map_at(c->arena, &c->recipe_index, bytes);
    if (!*known) {
        recipe.id = c->recipes.count;
        vec_push(c->arena, &c->recipes, arena_copy(c->arena, &recipe, sizeof recipe));
        *known = c->recipes.count;
    }
    return c->recipes.items[*known - 1];
}

static void add_to_key(ChoiceRemover *c, Words *key, const uint32_t *words, size_t count)
{
    vec_append(c->arena, key, words, count);
}

/* Numbers of one type share an input, except in a call: there two indices must stay apart, since each is known to be
 * uniform only where it is used. */
static const Recipe *leaf_recipe(ChoiceRemover *c, const LirValue *user, LirValue *value)
{
    bool is_fixed = !value->block || value->op == LIR_ALLOCA;
    bool is_shared = !is_fixed && value->type->kind == LIR_TYPE_INT && user->op != LIR_SPIRV;
    RecipeKind kind = is_fixed ? RECIPE_FIXED : RECIPE_INPUT;
    Words key = {0};
    add_to_key(c, &key, WORDS(kind, value->type->id, is_shared ? UINT32_MAX : value->id));
    return intern(c, (Recipe){kind, value, .input_count = !is_fixed}, &key);
}

static const Recipe *derived_recipe(ChoiceRemover *c, LirValue *inst, const Recipe **operands)
{
    Recipe recipe = {RECIPE_DERIVED, inst, operands};
    const LirMeta *signature = lir_attachment(inst, SPIR_SIGNATURE);
    const LirMeta *decorations = lir_attachment(inst, SPIR_RESULT_DECORATIONS);
    Words key = {0};
    add_to_key(c, &key,
               WORDS(RECIPE_DERIVED, inst->op, inst->type->id, inst->op == LIR_GEP ? inst->pointee->id : 0,
                     inst->op == LIR_SPIRV ? inst->spirv.opcode : 0u, signature ? signature->id + 1 : 0,
                     decorations ? decorations->id + 1 : 0));
    for (uint32_t i = 0; i < inst->count; i++) {
        vec_push(c->arena, &key, operands[i]->id);
        recipe.depth = MAX(recipe.depth, operands[i]->depth + 1);
        recipe.input_count += operands[i]->input_count;
    }
    c->is_too_large |= recipe.depth > MOST_DEPTH || recipe.input_count > MOST_ALTERNATIVES;
    return intern(c, recipe, &key);
}

static LirValue *truth(const ChoiceRemover *c, bool value)
{
    return lir_int(c->lir, c->lir->i1, value);
}

/* An offset that is tracked for one getelementptr is a plain number to any other instruction. */
static Alternatives alternatives_of_operand(ChoiceRemover *c, const LirValue *user, uint32_t index)
{
    LirValue *operand = lir_operand(user, index);
    TrackedValue tracked = lir_get(&c->values, operand);
    if (tracked.is_tracked &&
        (operand->type->kind != LIR_TYPE_INT || is_choice(user) || lir_get(&c->values, user).splits_offset))
        return tracked.alternatives;
    Alternatives single = {0};
    if (!is_choice(user) || !lir_is_undefined(operand)) {
        Alternative leaf = {leaf_recipe(c, user, operand), truth(c, true),
                            arena_copy(c->arena, &operand, sizeof operand)};
        vec_push(c->arena, &single, leaf);
    }
    return single;
}

static const Alternative *find_alternative(const Alternatives *alternatives, const Recipe *recipe)
{
    VEC_EACH(const Alternative, each, alternatives)
        if (each->recipe == recipe)
            return each;
    return NULL;
}

/* One alternative for each way to pick one of every operand. With no builder, only their recipes. */
static Alternatives combine_operands(ChoiceRemover *c, LirBuilder *b, LirValue *inst)
{
    Alternatives *operands = NEW_UNSET(c->arena, Alternatives, inst->count), combined = {0};
    uint32_t total = 1;
    for (uint32_t i = 0; i < inst->count; i++) {
        operands[i] = alternatives_of_operand(c, inst, i);
        total = MIN(total * operands[i].count, MOST_ALTERNATIVES + 1);
    }
    for (uint32_t number = 0; number < total; number++) {
        const Recipe **recipes = NEW_UNSET(c->arena, const Recipe *, inst->count);
        LirValue *is_chosen = truth(c, true);
        LirValues inputs = {0};
        for (uint32_t i = 0, rest = number; i < inst->count; rest /= operands[i++].count) {
            const Alternative *picked = &operands[i].items[rest % operands[i].count];
            recipes[i] = picked->recipe;
            if (b) {
                is_chosen = is_chosen == truth(c, true) ? picked->is_chosen
                                                        : lir_binary(b, LIR_AND, is_chosen, picked->is_chosen);
                vec_append(c->arena, &inputs, picked->inputs, picked->recipe->input_count);
            }
        }
        Alternative alternative = {derived_recipe(c, inst, recipes), is_chosen, inputs.items};
        vec_push(c->arena, &combined, alternative);
    }
    return combined;
}

/* Whether the value has gained an alternative. */
static bool update_recipes(ChoiceRemover *c, LirValue *value)
{
    TrackedValue *tracked = lir_at(&c->values, value);
    Alternatives *known = &tracked->alternatives;
    uint32_t before = known->count;
    if (tracked->constants.count) {
        for (uint32_t i = known->count; i < tracked->constants.count; i++)
            vec_push(c->arena, known, (Alternative){leaf_recipe(c, value, tracked->constants.items[i])});
    } else if (is_choice(value)) {
        for (uint32_t i = first_option(value); i < value->count && known->count <= MOST_ALTERNATIVES; i++) {
            Alternatives options = alternatives_of_operand(c, value, i);
            VEC_EACH(Alternative, option, &options)
                if (!find_alternative(known, option->recipe))
                    vec_push(c->arena, known, (Alternative){option->recipe});
        }
    } else {
        *known = combine_operands(c, NULL, value);
    }
    c->is_too_large |= known->count > MOST_ALTERNATIVES;
    return known->count > before;
}

bool choices_find_recipes(ChoiceRemover *c)
{
    bool has_changed = true;
    for (unsigned iteration = 0; has_changed && iteration < MOST_ITERATIONS; iteration++) {
        has_changed = false;
        VEC_EACH(LirValue *, value, &c->tracked) {
            has_changed |= update_recipes(c, *value);
            if (c->is_too_large)
                return false;
        }
    }
    return !has_changed;
}

/* Inputs. */

static void add_zero_inputs(ChoiceRemover *c, LirValues *zeros, const Recipe *recipe)
{
    if (recipe->kind == RECIPE_INPUT)
        vec_push(c->arena, zeros, lir_zero(c->lir, recipe->source->type));
    for (uint32_t i = 0; recipe->kind == RECIPE_DERIVED && i < recipe->source->count; i++)
        add_zero_inputs(c, zeros, recipe->operands[i]);
}

/* An alternative that is never chosen. */
static Alternative absent(ChoiceRemover *c, const Recipe *recipe)
{
    LirValues zeros = {0};
    add_zero_inputs(c, &zeros, recipe);
    return (Alternative){recipe, truth(c, false), zeros.items};
}

static Alternative option_or_absent(ChoiceRemover *c, const Alternatives *options, const Recipe *recipe)
{
    const Alternative *found = find_alternative(options, recipe);
    return found ? *found : absent(c, recipe);
}

static void compute_select(ChoiceRemover *c, LirValue *select, Alternatives *alternatives)
{
    LirBuilder b = lir_before(select);
    LirValue *condition = lir_operand(select, 0);
    Alternatives first = alternatives_of_operand(c, select, 1), second = alternatives_of_operand(c, select, 2);
    VEC_EACH(Alternative, each, alternatives) {
        Alternative if_true = option_or_absent(c, &first, each->recipe);
        Alternative if_false = option_or_absent(c, &second, each->recipe);
        if (alternatives->count == 1)
            each->is_chosen = truth(c, true);
        else if (if_true.is_chosen == truth(c, true) && if_false.is_chosen == truth(c, false))
            each->is_chosen = condition;
        else
            each->is_chosen = lir_select(&b, condition, if_true.is_chosen, if_false.is_chosen);
        bool is_in_first = find_alternative(&first, each->recipe),
             is_in_second = find_alternative(&second, each->recipe);
        each->inputs = NEW_UNSET(c->arena, LirValue *, each->recipe->input_count);
        for (uint32_t i = 0; i < each->recipe->input_count; i++)
            each->inputs[i] = is_in_first && is_in_second
                                  ? lir_select(&b, condition, if_true.inputs[i], if_false.inputs[i])
                                  : (is_in_first ? if_true : if_false).inputs[i];
    }
}

static void begin_phis(ChoiceRemover *c, LirValue *phi, Alternatives *alternatives)
{
    LirBuilder b = lir_before(phi);
    VEC_EACH(Alternative, each, alternatives) {
        *each = absent(c, each->recipe);
        each->is_chosen = alternatives->count == 1 ? truth(c, true) : lir_phi(&b, c->lir->i1);
        for (uint32_t i = 0; i < each->recipe->input_count; i++)
            each->inputs[i] = lir_phi(&b, each->inputs[i]->type);
    }
}

static void finish_phis(ChoiceRemover *c, const LirValue *phi, const Alternatives *alternatives)
{
    for (uint32_t edge = 0; edge < phi->count; edge++) {
        Alternatives options = alternatives_of_operand(c, phi, edge);
        VEC_EACH(const Alternative, each, alternatives) {
            Alternative option = option_or_absent(c, &options, each->recipe);
            assert(option.is_chosen);
            if (alternatives->count > 1)
                lir_add_edge(c->lir, each->is_chosen, option.is_chosen, phi->targets[edge]);
            for (uint32_t i = 0; i < each->recipe->input_count; i++)
                lir_add_edge(c->lir, each->inputs[i], option.inputs[i], phi->targets[edge]);
        }
    }
}

static void compare_with_constants(LirValue *offset, Alternatives *alternatives)
{
    LirBuilder b = lir_before(offset->next);
    VEC_EACH(Alternative, each, alternatives)
        each->is_chosen = lir_compare(&b, LIR_EQ, offset, each->recipe->source);
}

void choices_compute_inputs(ChoiceRemover *c)
{
    VEC_EACH(LirValue *, each, &c->tracked) {
        LirValue *value = *each;
        TrackedValue *tracked = lir_at(&c->values, value);
        LirBuilder b = lir_before(value);
        if (tracked->constants.count)
            compare_with_constants(value, &tracked->alternatives);
        else if (value->op == LIR_PHI)
            begin_phis(c, value, &tracked->alternatives);
        else if (value->op == LIR_SELECT)
            compute_select(c, value, &tracked->alternatives);
        else
            tracked->alternatives = combine_operands(c, &b, value);
        legalize_check_size(c->f->l, value, c->lir->value_count);
    }
    VEC_EACH(LirValue *, value, &c->tracked)
        if ((*value)->op == LIR_PHI)
            finish_phis(c, *value, &lir_at(&c->values, *value)->alternatives);
}
