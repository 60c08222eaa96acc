/* Loading a module into a builder. The words are copied at once, and each node points into the copy. */
#include "spirv/builder/internal.h"

typedef struct Loader {
    Builder *b;
    const Module *module;
    uint32_t function; /* The list of the function being read, or 0. */
    bool in_graphs;
    uint32_t next_origin;
} Loader;

/* A line that stands just before a function is the function's own. */
static bool starts_function(const Loader *l, Inst inst)
{
    if (inst_opcode(inst) == OpLine && inst_next(inst) < module_end(l->module))
        inst = inst_next(inst);
    return inst_opcode(inst) == OpFunction;
}

static uint32_t list_for(Loader *l, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    if (!l->function && starts_function(l, inst))
        l->function = build_new_list(l->b);
    if (l->function) {
        uint32_t list = l->function;
        if (opcode == OpFunctionEnd)
            l->function = 0;
        return list;
    }
    uint32_t section = build_section_of(inst);
    l->in_graphs |= section == SECTION_GRAPHS || section == SECTION_GRAPH_ENTRY_POINTS;
    if (l->in_graphs)
        return SECTION_GRAPHS;
    if (section != NO_SECTION)
        return section;
    return inst < l->module->code ? SECTION_GLOBALS : SECTION_TRAILER;
}

static uint32_t origin_of(Loader *l, Inst inst)
{
    const SourceMap *map = &l->module->map;
    uint32_t word = module_offset(l->module, inst);
    while (l->next_origin < map->insts.count && map->insts.items[l->next_origin].word < word)
        l->next_origin++;
    bool found = l->next_origin < map->insts.count && map->insts.items[l->next_origin].word == word;
    return found ? map->insts.items[l->next_origin].offset + 1 : 0;
}

static void record_function_part(BuildList *function, BuildNode *node)
{
    Opcode opcode = inst_opcode(node->words);
    if (opcode == OpFunction || opcode == OpFunctionParameter)
        function->last_parameter = node;
    else if (opcode == OpLabel && !function->entry_label)
        function->entry_label = node;
}

static Builder *builder_like(Job *job, const Module *module)
{
    Builder *b = builder_new(job);
    b->version = module->version;
    b->generator = module->words[HEADER_GENERATOR];
    b->has_unshared_globals = true;
    b->map.source = module->map.source;
    vec_append(b->arena, &b->map.ids, module->map.ids.items, module->map.ids.count);
    vec_reserve(b->arena, &b->definitions, module->dense_count);
    while (b->bound < module->dense_count)
        build_id(b);
    b->bound = MAX(b->bound, module->bound);
    return b;
}

static void load_run(Loader *l, Inst begin, Inst end)
{
    Builder *b = l->b;
    uint32_t *words = arena_copy(b->arena, begin, (size_t)(end - begin) * sizeof *words);
    EACH_INST_IN(inst, begin, end) {
        uint32_t list = list_for(l, inst);
        BuildNode *node = NEW_UNSET(b->arena, BuildNode, 1);
        *node = (BuildNode){.words = words + (inst - begin), .origin = origin_of(l, inst)};
        build_link(node, built_last(b, list));
        if (inst_result(inst))
            build_define(b, inst_result(inst), node);
        if (list >= SECTION_COUNT)
            record_function_part(b->lists.items[list], node);
    }
}

Builder *builder_from_module(Job *job, const Module *module)
{
    Loader loader = {builder_like(job, module), module};
    load_run(&loader, module_begin(module), module_end(module));
    return loader.b;
}

Builder *builder_from_globals(Job *job, const Module *module)
{
    Loader loader = {builder_like(job, module), module};
    Inst run = module_begin(module);
    EACH_INST(inst, module) {
        if (run && starts_function(&loader, inst)) {
            load_run(&loader, run, inst);
            run = NULL;
        } else if (inst_opcode(inst) == OpFunctionEnd) {
            run = inst_next(inst);
        }
    }
    if (run)
        load_run(&loader, run, module_end(module));
    return loader.b;
}
