/* The names of values and blocks.
 *
 * Each name has one binding for the whole file, which is cleared, or restored, when its region ends. Printers number
 * most values, and tell the others apart by a suffix, so a number finds its binding without hashing. */
#include "base/number.h"
#include "mlir/parse/parser.h"

/* A use of a value that is not defined yet. */
typedef struct EarlyUse {
    Use use;
    MlirValue **operand; /* NULL once it is set. */
    uint32_t earlier;    /* The one before it of the same name, plus one. */
} EarlyUse;

typedef struct ValueBinding {
    MlirValue *values;
    uint32_t count;
    uint32_t early_use; /* The latest, plus one. */
} ValueBinding;

/* For names such as %cst_12. The first name to end in a number keeps that number's place. */
typedef struct SuffixBinding {
    Str name;
    ValueBinding binding;
} SuffixBinding;

typedef struct BlockBinding {
    MlirBlock *block;
    Str name;        /* Where it is first named. */
    uint32_t hidden; /* The binding of the same name in a region around, plus one. */
} BlockBinding;

enum { PAGE_SIZE = 256 };

struct Scopes {
    VEC(ValueBinding *) pages, named; /* Pages hold PAGE_SIZE numbered bindings. */
    VEC(SuffixBinding *) suffix_pages;
    StrMap value_names, block_names;
    VEC(ValueBinding *) defined;
    VEC(EarlyUse) early_uses;
    VEC(BlockBinding) blocks;
    uint32_t first_block; /* Of the innermost region. */
};

Scopes *mlir_scopes_new(Arena *arena)
{
    return NEW(arena, Scopes);
}

static inline ValueBinding *numbered_binding(Parser *p, uint32_t number)
{
    Scopes *scopes = p->scopes;
    vec_extend(p->scratch, &scopes->pages, number / PAGE_SIZE + 1);
    ValueBinding **page = &scopes->pages.items[number / PAGE_SIZE];
    if (UNLIKELY(!*page))
        *page = NEW_ARRAY(p->scratch, ValueBinding, PAGE_SIZE);
    return *page + number % PAGE_SIZE;
}

/* NULL if another name has the place. */
static ValueBinding *suffix_binding(Parser *p, Str name, uint32_t number)
{
    Scopes *scopes = p->scopes;
    vec_extend(p->scratch, &scopes->suffix_pages, number / PAGE_SIZE + 1);
    SuffixBinding **page = &scopes->suffix_pages.items[number / PAGE_SIZE];
    if (UNLIKELY(!*page))
        *page = NEW_ARRAY(p->scratch, SuffixBinding, PAGE_SIZE);
    SuffixBinding *place = *page + number % PAGE_SIZE;
    if (!place->name.data)
        place->name = name;
    return str_equal(place->name, name) ? &place->binding : NULL;
}

/* The value of the digits that a name ends in, up to seven, and their `count`. It takes eight bytes at once, since a
 * loop over the digits would mispredict its end. */
static inline uint32_t final_number(const Parser *p, Str name, size_t *count)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    uint64_t word = 0;
    if (LIKELY((size_t)(name.data - p->start) + name.size >= sizeof word))
        memcpy(&word, name.data + name.size - sizeof word, sizeof word);
    else
        memcpy((char *)&word + sizeof word - name.size, name.data, name.size);
    /* A name is ASCII, and a carry from what lies before it can only reach its sigil. */
    word ^= ones * '0';
    uint64_t others = ((word + ones * (0x80 - 10)) | word | 0x80) & ones * 0x80;
    *count = (size_t)__builtin_clzll(others) / 8;
    return join_eight_digits(word & ~(UINT64_MAX >> 8 * *count));
}

static ValueBinding *named_binding(Parser *p, Str name)
{
    Scopes *scopes = p->scopes;
    uint32_t *entry = str_map_at(p->scratch, &scopes->value_names, name);
    if (!*entry) {
        vec_push(p->scratch, &scopes->named, NEW(p->scratch, ValueBinding));
        *entry = scopes->named.count;
    }
    return scopes->named.items[*entry - 1];
}

ALWAYS_INLINE ValueBinding *binding_of(Parser *p, Str name)
{
    size_t digits;
    uint32_t number = final_number(p, name, &digits);
    if (!digits || number > (size_t)(p->end - p->start))
        return named_binding(p, name);
    if (name.size == digits + 1 && (name.data[1] != '0' || digits == 1))
        return numbered_binding(p, number);
    ValueBinding *binding = suffix_binding(p, name, number);
    return binding ? binding : named_binding(p, name);
}

COLD _Noreturn static void fail_on_value(Parser *p, Str name, const MlirValue *value, const char *message)
{
    Place place = place_in_text(p->tree->source, (size_t)(name.data - p->start), name.size);
    report(p->tree->job, place, "%.*s %s", STR_ARG(name), message);
    place.offset = value->offset - 1;
    note(p->tree->job, place, "%.*s is defined here", STR_ARG(name));
    job_stop(p->tree->job);
}

static inline MlirValue *value_for(Parser *p, const ValueBinding *binding, const Use *use)
{
    if (UNLIKELY(use->result_index >= binding->count))
        fail_on_value(p, use->name, binding->values, arena_format(p->scratch, "has no result #%u", use->result_index));
    MlirValue *value = &binding->values[use->result_index];
    if (UNLIKELY(value->type != use->type))
        fail_on_value(p, use->name, value,
                      arena_format(p->scratch, "has type %s, but is used as %s", mlir_type_text(p->tree, value->type),
                                   mlir_type_text(p->tree, use->type)));
    return value;
}

void mlir_define_values(Parser *p, Str name, MlirValue *values, uint32_t count)
{
    ValueBinding *binding = binding_of(p, name);
    if (binding->values)
        fail_on_value(p, name, binding->values, "is defined twice");
    binding->values = values;
    binding->count = count;
    for (uint32_t i = 0; i < count; i++)
        values[i].offset = (uint32_t)(name.data - p->start) + 1;
    vec_push(p->scratch, &p->scopes->defined, binding);
    while (binding->early_use) {
        EarlyUse *early = &p->scopes->early_uses.items[binding->early_use - 1];
        *early->operand = value_for(p, binding, &early->use);
        early->operand = NULL;
        binding->early_use = early->earlier;
    }
}

void mlir_resolve_use(Parser *p, const Use *use, MlirValue **operand)
{
    ValueBinding *binding = binding_of(p, use->name);
    if (LIKELY(binding->values)) {
        *operand = value_for(p, binding, use);
        return;
    }
    vec_push(p->scratch, &p->scopes->early_uses, (EarlyUse){*use, operand, binding->early_use});
    binding->early_use = p->scopes->early_uses.count;
}

MlirValue *mlir_known_value(Parser *p, const Use *use)
{
    p->has_looked_up_value = true;
    const ValueBinding *binding = binding_of(p, use->name);
    return binding->values && use->result_index < binding->count ? &binding->values[use->result_index] : NULL;
}

MlirBlock *mlir_name_block(Parser *p, Str name, bool is_definition)
{
    Scopes *scopes = p->scopes;
    uint32_t *entry = str_map_at(p->scratch, &scopes->block_names, name);
    if (*entry <= scopes->first_block) {
        vec_push(p->scratch, &scopes->blocks, (BlockBinding){mlir_block_new(p->tree, NULL), name, *entry});
        *entry = scopes->blocks.count;
    }
    MlirBlock *block = scopes->blocks.items[*entry - 1].block;
    if (is_definition && block->region)
        mlir_error_at(p, name, "%.*s is defined twice", STR_ARG(name));
    return block;
}

Scope mlir_open_scope(Parser *p)
{
    Scopes *scopes = p->scopes;
    Scope scope = {scopes->defined.count, scopes->first_block, scopes->early_uses.count};
    scopes->first_block = scopes->blocks.count;
    return scope;
}

void mlir_close_scope(Parser *p, Scope scope, bool is_isolated)
{
    Scopes *scopes = p->scopes;
    for (uint32_t i = scopes->first_block; i < scopes->blocks.count; i++) {
        const BlockBinding *binding = &scopes->blocks.items[i];
        if (!binding->block->region)
            mlir_error_at(p, binding->name, "this region has no block %.*s", STR_ARG(binding->name));
        *str_map_at(p->scratch, &scopes->block_names, binding->name) = binding->hidden;
    }
    scopes->blocks.count = scopes->first_block;
    scopes->first_block = scope.blocks;
    while (scopes->defined.count > scope.values)
        vec_pop(&scopes->defined)->values = NULL;
    if (!is_isolated)
        return;
    for (uint32_t i = scope.early_uses; i < scopes->early_uses.count; i++) {
        const EarlyUse *early = &scopes->early_uses.items[i];
        if (early->operand)
            mlir_error_at(p, early->use.name, "%.*s is not defined", STR_ARG(early->use.name));
    }
    scopes->early_uses.count = scope.early_uses;
}
