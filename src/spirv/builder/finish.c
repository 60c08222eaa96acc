/* Writing a builder's lists as a module. */
#include "spirv/builder/internal.h"

#include <whorl/limits.h>

/* Nodes lie in memory mostly in the order of their lists. */
enum { PREFETCH_DISTANCE = 1024 };

typedef struct ModuleWriter {
    Arena *arena;
    Words words;
    SourceMap map;
} ModuleWriter;

static void check_size(const ModuleWriter *w, const Builder *b, size_t more)
{
    if (UNLIKELY(w->words.count + more > WHORL_MAX_INPUT_SIZE / sizeof(uint32_t)))
        fail_with(b->job, WHORL_TOO_LARGE, build_place(b, 0), "the module would be larger than %u MiB",
                  WHORL_MAX_INPUT_SIZE >> 20);
}

static inline void write_inst(ModuleWriter *w, const Builder *b, Inst inst, uint32_t origin)
{
    check_size(w, b, inst_size(inst));
    if (origin)
        vec_push(w->arena, &w->map.insts, (InstOrigin){w->words.count, origin - 1});
    words_push_inst(w->arena, &w->words, inst);
}

static void write_list(ModuleWriter *w, const Builder *b, uint32_t list)
{
    EACH_NODE(node, b, list) {
        prefetch_lines(node, PREFETCH_DISTANCE, 1);
        if (!node->is_run)
            write_inst(w, b, node->words, node->origin);
        else
            for (Inst inst = node->words; *inst; inst = inst_next(inst) + 1)
                write_inst(w, b, inst, *inst_next(inst));
    }
}

static bool has_body(const Builder *b, uint32_t function)
{
    EACH_NODE(node, b, function) {
        if (inst_opcode(node->words) == OpLabel)
            return true;
    }
    return false;
}

static void write_functions(ModuleWriter *w, const Builder *b, bool with_bodies)
{
    for (uint32_t list = SECTION_COUNT; list < b->lists.count; list++) {
        if (has_body(b, list) == with_bodies)
            write_list(w, b, list);
    }
}

static Module *write_module(Builder *b)
{
    ModuleWriter w = {.arena = arena_new(b->job), .map.source = b->map.source};
    const uint32_t header[HEADER_WORDS] = {SPIRV_MAGIC, b->version, b->generator, b->bound};
    vec_append(w.arena, &w.words, header, HEADER_WORDS);
    vec_append(w.arena, &w.map.ids, b->map.ids.items, b->map.ids.count);
    for (uint32_t section = 0; section < SECTION_COUNT; section++) {
        if (section == SECTION_TRAILER) {
            write_functions(&w, b, false);
            write_functions(&w, b, true);
            check_size(&w, b, b->code.count);
            vec_append(w.arena, &w.words, b->code.items, b->code.count);
        }
        write_list(&w, b, section);
    }
    return module_from_words(w.arena, w.words.items, w.words.count, &w.map);
}

Module *builder_finish(Builder *b, const FinishOptions *options)
{
    static const FinishOptions defaults;
    options = options ? options : &defaults;
    build_order_globals(b);
    Module *module = write_module(b);
    Requirements requirements = {.version = b->version};
    if (options->infer)
        requirements = infer_requirements(b->job, module, &options->target);
    if (options->list_interfaces && build_list_interfaces(b, module, requirements.version)) {
        arena_free(module->arena);
        module = write_module(b);
    }
    if (!options->infer)
        return module;
    Module *complete = module_with_requirements(b->job, module, &requirements, options->target.keep_declared);
    arena_free(module->arena);
    return complete;
}
