/* Limitations: what an instruction asks of each entry point that reaches it, such as an execution model or a mode.
 *
 * Asking each entry point about each function that it reaches takes quadratic time. But a module has few distinct
 * limitations, so each is put to each entry point once, and only those that fail it are propagated down the call graph.
 */
#include "spirv/validate/frame.h"

typedef struct LimitationSite {
    Inst inst;
    uint32_t function;
    const char *rule, *text;
} LimitationSite;

typedef struct Limitation {
    EntryTest *accepts;
    uint32_t argument;
    VEC(LimitationSite) sites; /* The first in each function. */
} Limitation;

typedef struct Limitations {
    VEC(Limitation) list;
} Limitations;

const char *models_text(Checker *c, ModelSet models)
{
    Text text = text_in(c->arena);
    EACH_ENTRY(entry, KindExecutionModel) {
        ModelSet bit = 1u << entry_index(entry);
        if (!(models & bit))
            continue;
        models &= ~bit;
        put_list_separator(&text, text_size(&text) == 0, models == 0);
        put(&text, entry_name(entry));
    }
    return text_str(&text).data;
}

void find_function_models(Checker *c)
{
    ModelSet *models = c->function_models = NEW_ARRAY(c->arena, ModelSet, c->functions.count);
    Words changed = {0};
    VEC_EACH(const EntryPoint, entry, &c->annotations->entry_points) {
        const Function *function = function_by_id(&c->functions, entry->function);
        if (!function)
            continue;
        ModelSet bit = model_bit(entry->model);
        vec_push(c->arena, &changed, function->index);
        while (changed.count) {
            uint32_t caller = vec_pop(&changed);
            if (models[caller] & bit)
                continue;
            models[caller] |= bit;
            vec_append(c->arena, &changed, edges_of(&c->calls.callees, caller), edge_count(&c->calls.callees, caller));
        }
    }
}

bool lacks_mode(const Checker *c, const EntryPoint *entry, uint32_t mode)
{
    return !find_mode(c->annotations, entry->function, mode);
}

uint32_t *new_function_marks(Checker *c)
{
    uint32_t *marks = NEW_UNSET(c->arena, uint32_t, c->functions.count);
    for (uint32_t index = 0; index < c->functions.count; index++)
        marks[index] = NO_NODE;
    return marks;
}

const uint32_t *entries_refused(Checker *c, EntryTest *accepts, uint32_t argument)
{
    uint32_t *marks = NULL;
    for (uint32_t index = 0; index < c->annotations->entry_points.count; index++) {
        const EntryPoint *entry = &c->annotations->entry_points.items[index];
        const Function *function = function_by_id(&c->functions, entry->function);
        if (!function || accepts(c, entry, argument))
            continue;
        if (!marks)
            marks = new_function_marks(c);
        marks[function->index] = MIN(marks[function->index], index);
    }
    if (marks)
        digraph_spread(c->arena, &c->calls.callees, marks);
    return marks;
}

static Limitation *limitation_for(Checker *c, EntryTest *accepts, uint32_t argument)
{
    if (!c->limitations)
        c->limitations = NEW(c->arena, Limitations);
    VEC_EACH(Limitation, limitation, &c->limitations->list) {
        if (limitation->accepts == accepts && limitation->argument == argument)
            return limitation;
    }
    vec_push(c->arena, &c->limitations->list, (Limitation){accepts, argument});
    return &vec_last(&c->limitations->list);
}

void require_of_entries(Checker *c, Inst inst, EntryTest *accepts, uint32_t argument, const char *requirement)
{
    const char *rule = c->rule;
    c->rule = NULL;
    if (!c->models)
        return;
    Limitation *limitation = limitation_for(c, accepts, argument);
    const LimitationSite *last = limitation->sites.count ? &vec_last(&limitation->sites) : NULL;
    if (!last || last->function != c->function->index || last->rule != rule)
        vec_push(c->arena, &limitation->sites, (LimitationSite){inst, c->function->index, rule, requirement});
}

static bool has_model(const Checker *c, const EntryPoint *entry, uint32_t models)
{
    (void)c;
    return model_bit(entry->model) & models;
}

void require_models(Checker *c, Inst inst, ModelSet models, const char *what)
{
    if (LIKELY((c->models & ~models) == 0))
        c->rule = NULL;
    else
        require_of_entries(c, inst, has_model, models, what);
}

void reject_reached(Checker *c, Inst inst, const EntryPoint *entry, const char *requirement)
{
    reject(c, inst, WHOLE_INST, "%s, but the %s entry point \"%.*s\" reaches it", requirement,
           value_name(KindExecutionModel, entry->model), STR_ARG(entry->name));
    add_note(c, entry->inst, "the entry point is declared here");
}

static void reject_site(Checker *c, const Limitation *limitation, const LimitationSite *site, const EntryPoint *entry)
{
    const char *text = site->text;
    if (limitation->accepts == has_model)
        text = arena_format(c->arena, "%s%sneeds the execution model %s", text ? text : "", text ? " " : "",
                            models_text(c, limitation->argument));
    reject_reached(citing(c, site->rule), site->inst, entry, text);
}

void check_limitations(Checker *c)
{
    if (!c->limitations)
        return;
    VEC_EACH(const Limitation, limitation, &c->limitations->list) {
        const uint32_t *refused = entries_refused(c, limitation->accepts, limitation->argument);
        VEC_EACH(const LimitationSite, site, &limitation->sites) {
            if (refused && refused[site->function] != NO_NODE)
                reject_site(c, limitation, site, &c->annotations->entry_points.items[refused[site->function]]);
        }
    }
}
