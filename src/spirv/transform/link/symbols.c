/* Matches imports with exports.
 *
 * Their types are compared by unification: two types are taken to be one while their parts are compared, which ends
 * even where they recur through pointers, and looks at each pair only once. */
#include "spirv/analysis/types.h"
#include "spirv/transform/link/linker.h"

typedef struct LinkSymbol {
    Unit *unit;
    Id id;
    Linkage linkage;
} LinkSymbol;

typedef struct Resolver {
    Linker *l;
    VEC(LinkSymbol) symbols;
    StrMap by_name; /* The symbol that stands for the name, plus one. */
    Words pairs, joined;
} Resolver;

static Place place_of(const LinkSymbol *symbol)
{
    return describe_place(&symbol->unit->describer, id_def(symbol->unit->module, symbol->id), 0);
}

/* The type that a symbol's users see. */
static Id symbol_type(const LinkSymbol *symbol)
{
    Inst inst = id_def(symbol->unit->module, symbol->id);
    return inst_opcode(inst) == OpFunction ? inst[Function_FunctionType] : inst_type(inst);
}

static void push_pair(Resolver *r, Id first, Id second)
{
    vec_push(r->l->arena, &r->pairs, first);
    vec_push(r->l->arena, &r->pairs, second);
}

/* Compares two declarations' own words, and leaves their ids to be compared. */
static bool match_words(Resolver *r, const Unit *first, Inst a, const Unit *second, Inst b)
{
    if (a == NO_INST || a[0] != b[0] || !(opcode_is_type(inst_opcode(a)) || opcode_is_constant(inst_opcode(a))) ||
        link_decoration_print(first, inst_result(a)) != link_decoration_print(second, inst_result(b)))
        return false;
    const uint8_t *kinds = inst_kinds(first->module, a);
    for (uint32_t i = 1; i < inst_size(a); i++) {
        if (kind_is_id_use((Kind)kinds[i]))
            push_pair(r, a[i], b[i]);
        else if (kinds[i] != KindIdResult && a[i] != b[i])
            return false;
    }
    return true;
}

/* Unifies the pairs that are waiting, or else takes back what it has joined. */
static bool unify(Resolver *r, const Unit *first, const Unit *second)
{
    Linker *l = r->l;
    bool matches = true;
    r->joined.count = 0;
    while (r->pairs.count && matches) {
        Id b = vec_pop(&r->pairs), a = vec_pop(&r->pairs);
        uint32_t one = link_find(l, link_index(first, a)), other = link_find(l, link_index(second, b));
        if (one == other)
            continue;
        vec_push(l->arena, &r->joined, MAX(one, other));
        link_replace(l, MAX(one, other), MIN(one, other));
        matches = match_words(r, first, id_def(first->module, a), second, id_def(second->module, b));
    }
    while (!matches && r->joined.count)
        l->ids[vec_pop(&r->joined)].parent = 0;
    r->pairs.count = 0;
    return matches;
}

static bool types_match(Resolver *r, const LinkSymbol *used, const LinkSymbol *kept)
{
    const Module *first = used->unit->module, *second = kept->unit->module;
    Inst a = id_def(first, symbol_type(used)), b = id_def(second, symbol_type(kept));
    if (!r->l->options->allow_pointer_mismatch || inst_opcode(a) != OpTypeFunction || a[0] != b[0]) {
        push_pair(r, symbol_type(used), symbol_type(kept));
        return unify(r, used->unit, kept->unit);
    }
    for (uint32_t i = TypeFunction_ReturnType; i < inst_size(a); i++) {
        bool may_differ = i >= TypeFunction_Parameters && type_is_pointer(first, a[i]);
        if (may_differ && type_storage_class(first, a[i]) == type_storage_class(second, b[i]))
            continue;
        push_pair(r, a[i], b[i]);
    }
    return unify(r, used->unit, kept->unit);
}

static void replace_symbol(Resolver *r, const LinkSymbol *used, const LinkSymbol *kept)
{
    Linker *l = r->l;
    if (types_match(r, used, kept)) {
        link_replace(l, link_index(used->unit, used->id), link_index(kept->unit, kept->id));
        l->has_resolved = true;
        return;
    }
    const char *here = describe_type(&used->unit->describer, symbol_type(used));
    const char *there = describe_type(&kept->unit->describer, symbol_type(kept));
    report(l->job, place_of(used), "\"%.*s\" has the type %s here, but %s in %s", STR_ARG(used->linkage.name), here,
           strcmp(here, there) ? there : "another of that name", link_unit_name(kept->unit));
    note(l->job, place_of(kept), "\"%.*s\" is %s here", STR_ARG(used->linkage.name),
         kept->linkage.type == LinkageTypeImport ? "also imported" : "exported");
}

static void collect_symbols(Resolver *r, Unit *unit)
{
    EACH_INST(inst, unit->module) {
        if (inst_opcode(inst) != OpFunction && !inst_is_variable(inst))
            continue;
        Linkage linkage = linkage_of(unit->annotations, inst_result(inst));
        if (linkage.present)
            vec_push(r->l->arena, &r->symbols, (LinkSymbol){unit, inst_result(inst), linkage});
    }
}

/* An export wins over a definition that may be repeated, and that over an import. */
static int strength(const LinkSymbol *symbol)
{
    return symbol->linkage.type == LinkageTypeExport ? 2 : symbol->linkage.type != LinkageTypeImport;
}

static void report_missing(Resolver *r, const LinkSymbol *import)
{
    enum { MOST_CANDIDATES = 4096 };
    Suggestion suggestion = suggestion_for(import->linkage.name);
    for (uint32_t i = 0; i < MIN(r->symbols.count, MOST_CANDIDATES); i++) {
        if (strength(&r->symbols.items[i]))
            suggestion_consider(&suggestion, r->symbols.items[i].linkage.name);
    }
    report(r->l->job, place_of(import), "\"%.*s\" is imported, but no module exports it%s",
           STR_ARG(import->linkage.name), suggestion_text(r->l->arena, &suggestion, ""));
}

static void resolve(Resolver *r, const LinkSymbol *symbol)
{
    Linker *l = r->l;
    const LinkSymbol *kept = &r->symbols.items[str_map_get(&r->by_name, symbol->linkage.name) - 1];
    bool is_built_in = has_decoration(symbol->unit->annotations, symbol->id, DecorationBuiltIn);
    /* A built-in is imported from the device, and each module may see it in a type of its own. */
    if (is_built_in && !strength(kept)) {
        if (kept->unit != symbol->unit && types_match(r, symbol, kept))
            link_replace(l, link_index(symbol->unit, symbol->id), link_index(kept->unit, kept->id));
    } else if (!strength(kept) && !l->options->allow_partial_linkage) {
        report_missing(r, symbol);
    } else if (symbol != kept && symbol->linkage.type == LinkageTypeExport) {
        report(l->job, place_of(symbol), "\"%.*s\" is exported twice: here and in %s", STR_ARG(symbol->linkage.name),
               link_unit_name(kept->unit));
        note(l->job, place_of(kept), "\"%.*s\" is first exported here", STR_ARG(symbol->linkage.name));
    } else if (symbol != kept) {
        replace_symbol(r, symbol, kept);
    }
}

void link_resolve_symbols(Linker *l)
{
    Resolver r = {.l = l};
    for (uint32_t i = 0; i < l->unit_count; i++)
        collect_symbols(&r, &l->units[i]);
    for (uint32_t i = 0; i < r.symbols.count; i++) {
        uint32_t *kept = str_map_at(l->arena, &r.by_name, r.symbols.items[i].linkage.name);
        if (!*kept || strength(&r.symbols.items[i]) > strength(&r.symbols.items[*kept - 1]))
            *kept = i + 1;
    }
    VEC_EACH(const LinkSymbol, symbol, &r.symbols)
        resolve(&r, symbol);
}
