/* The index of <whorl/inspect.h>. All of it is made at once, so that it never changes and no question can fail. */
#include "spirv/analysis/annotations.h"
#include "spirv/analysis/cfg.h"
#include "spirv/analysis/requirements/list.h"
#include "spirv/grammar/environment.h"

#include <whorl/inspect.h>

typedef struct IndexedUse {
    uint32_t inst, word; /* The instruction's offset, and the operand's index in it. */
} IndexedUse;

/* The instructions from `first_word` up to the next run's have this line. */
typedef struct LineRun {
    uint32_t first_word;
    WhorlSourceLine line;
} LineRun;

struct WhorlIndex {
    Arena *arena;
    const Module *module;
    const Annotations *annotations;
    const RequirementFinder *requirement_finder;
    Functions functions;
    WhorlFunction *function_views;
    WhorlEntryPoint *entry_points;
    uint32_t *first_use; /* By slot, and one more. */
    IndexedUse *uses;
    VEC(LineRun) lines;
};

static const WhorlInst *handle_of(Inst inst)
{
    return inst == NO_INST ? NULL : (const WhorlInst *)inst;
}

static const WhorlBlock *const *view_blocks(WhorlIndex *index, const Function *function)
{
    Cfg cfg = cfg_of(index->arena, &index->functions, function, EDGES_BRANCHES);
    const WhorlBlock **views = NEW_UNSET(index->arena, const WhorlBlock *, function->block_count);
    for (uint32_t i = 0; i < function->block_count; i++) {
        const Block *block = &function->blocks[i];
        WhorlBlock view = {block_id(block),
                           handle_of(block->label),
                           handle_of(block->merge),
                           handle_of(block->terminator),
                           edges_of(&cfg.successors, i),
                           edges_of(&cfg.predecessors, i),
                           edge_count(&cfg.successors, i),
                           edge_count(&cfg.predecessors, i)};
        views[i] = arena_copy(index->arena, &view, sizeof view);
    }
    return views;
}

static void view_functions(WhorlIndex *index)
{
    index->function_views = NEW_UNSET(index->arena, WhorlFunction, index->functions.count);
    EACH_FUNCTION(function, &index->functions) {
        const WhorlInst **parameters = NEW_UNSET(index->arena, const WhorlInst *, function->parameter_count);
        for (uint32_t i = 0; i < function->parameter_count; i++)
            parameters[i] = handle_of(function->parameters[i]);
        index->function_views[function->index] =
            (WhorlFunction){function->id,
                            handle_of(function->inst),
                            parameters,
                            function->block_count ? view_blocks(index, function) : NULL,
                            function->parameter_count,
                            function->block_count};
    }
    WhorlEntryPoint *view = index->entry_points =
        NEW_UNSET(index->arena, WhorlEntryPoint, index->annotations->entry_points.count);
    VEC_EACH(const EntryPoint, entry, &index->annotations->entry_points)
        *view++ = (WhorlEntryPoint){entry->name.data, entry->model, entry->function, entry->interface,
                                    entry->interface_count};
}

/* A counting sort. While the uses are filled in, each slot's next place is kept in the cell after its own. */
static void index_uses(WhorlIndex *index)
{
    const Module *module = index->module;
    uint32_t *first = index->first_use = NEW_ARRAY(index->arena, uint32_t, (size_t)module->slot_count + 2);
    EACH_INST(inst, module) {
        EACH_ID_USE(word, module, inst)
            first[id_slot(module, inst[word]) + 2]++;
    }
    for (uint32_t slot = 0; slot < module->slot_count; slot++)
        first[slot + 2] += first[slot + 1];
    index->uses = NEW_UNSET(index->arena, IndexedUse, first[module->slot_count + 1]);
    EACH_INST(inst, module) {
        EACH_ID_USE(word, module, inst)
            index->uses[first[id_slot(module, inst[word]) + 1]++] = (IndexedUse){module_offset(module, inst), word};
    }
}

static void index_lines(WhorlIndex *index)
{
    SourcePosition position = {0}, last = {0};
    vec_push(index->arena, &index->lines, (LineRun){0});
    EACH_INST(inst, index->module) {
        source_position_step(index->module, &position, inst);
        if (position.file != last.file || position.line != last.line || position.column != last.column) {
            WhorlSourceLine line = {string_of(index->module, position.file).data, position.line, position.column};
            vec_push(index->arena, &index->lines, (LineRun){module_offset(index->module, inst), line});
        }
        last = position;
    }
}

WhorlStatus whorl_index_new(WhorlContext *context, const WhorlModule *module, WhorlIndex **result)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        Arena *arena = arena_new(&job);
        WhorlIndex *index = NEW(arena, WhorlIndex);
        *index = (WhorlIndex){arena, module, annotations_of(arena, module)};
        index->requirement_finder = requirement_finder_new(arena, index->annotations);
        index->functions = functions_of(arena, module);
        view_functions(index);
        index_uses(index);
        index_lines(index);
        arena_keep(arena);
        *result = index;
    }
    return job_end(&job);
}

void whorl_index_free(WhorlIndex *index)
{
    if (index)
        arena_free(index->arena);
}

const WhorlFunction *whorl_function_at(const WhorlIndex *index, size_t number)
{
    return number < index->functions.count ? &index->function_views[number] : NULL;
}

const WhorlFunction *whorl_function_by_id(const WhorlIndex *index, WhorlId id)
{
    const Function *function = function_by_id(&index->functions, id);
    return function ? &index->function_views[function->index] : NULL;
}

const WhorlEntryPoint *whorl_entry_point_at(const WhorlIndex *index, size_t number)
{
    return number < index->annotations->entry_points.count ? &index->entry_points[number] : NULL;
}

const WhorlInst *whorl_use_at(const WhorlIndex *index, WhorlId id, size_t number, uint32_t *word)
{
    uint32_t slot = id_slot(index->module, id);
    if (slot == 0 || number >= index->first_use[slot + 1] - index->first_use[slot])
        return NULL;
    IndexedUse use = index->uses[index->first_use[slot] + number];
    if (word)
        *word = use.word;
    return handle_of(index->module->words + use.inst);
}

const char *whorl_name_of(const WhorlIndex *index, WhorlId id, uint32_t member)
{
    return (member == WHORL_NO_MEMBER ? name_of(index->annotations, id)
                                      : member_name_of(index->annotations, id, member))
        .data;
}

const WhorlAnnotation *whorl_decorations_of(const WhorlIndex *index, WhorlId id, uint32_t member)
{
    const AnnotationList *list = member == WHORL_NO_MEMBER ? decorations_of(index->annotations, id)
                                                           : member_decorations_of(index->annotations, id, member);
    return (const WhorlAnnotation *)list->first;
}

const WhorlAnnotation *whorl_modes_of(const WhorlIndex *index, WhorlId function)
{
    return (const WhorlAnnotation *)modes_of(index->annotations, function)->first;
}

const WhorlAnnotation *whorl_next_annotation(const WhorlAnnotation *annotation)
{
    return (const WhorlAnnotation *)((const Annotation *)annotation)->next;
}

const WhorlAnnotation *whorl_find_annotation(const WhorlAnnotation *list, uint32_t kind)
{
    while (list && whorl_annotation_kind(list) != kind)
        list = whorl_next_annotation(list);
    return list;
}

uint32_t whorl_annotation_kind(const WhorlAnnotation *annotation)
{
    return ((const Annotation *)annotation)->kind;
}

const uint32_t *whorl_annotation_operands(const WhorlAnnotation *annotation, size_t *count)
{
    *count = ((const Annotation *)annotation)->operand_count;
    return ((const Annotation *)annotation)->operands;
}

const WhorlInst *whorl_annotation_inst(const WhorlAnnotation *annotation)
{
    return handle_of(((const Annotation *)annotation)->inst);
}

const char *whorl_linkage_of(const WhorlIndex *index, WhorlId id, uint32_t *type)
{
    Linkage linkage = linkage_of(index->annotations, id);
    if (linkage.present && type)
        *type = linkage.type;
    return linkage.present ? linkage.name.data : NULL;
}

const WhorlSourceLine *whorl_source_line_of(const WhorlIndex *index, const WhorlInst *inst)
{
    uint32_t word = module_offset(index->module, (Inst)inst), low = 0, high = index->lines.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (index->lines.items[middle].first_word <= word)
            low = middle;
        else
            high = middle;
    }
    return index->lines.items[low].line.line ? &index->lines.items[low].line : NULL;
}

WhorlStatus whorl_requirements_of(WhorlContext *context, const WhorlIndex *index, const WhorlInst *inst,
                                  WhorlRequirement *requirements, size_t capacity, size_t *count)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        RequirementList list = requirements_of_inst(job.arena, index->requirement_finder, (Inst)inst);
        for (size_t i = 0; i < MIN(list.count, capacity); i++) {
            const Requirement *requirement = &list.items[i];
            requirements[i] = (WhorlRequirement){version_of_minor(requirement->min_version), requirement->capabilities,
                                                 requirement->extensions, requirement->capability_count,
                                                 requirement->extension_count};
        }
        *count = list.count;
    }
    return job_end(&job);
}
