/* Merges the reflections of a pipeline's stages into one layout.
 *
 * As in Vulkan's "Shader Resource Interface", only a variable that is used asks anything of its binding. Each is
 * compared with what the earlier users of the binding have made of it. */
#include "base/sort.h"
#include "spirv/inspect/reflect.h"

#include <inttypes.h>

const char *pipeline_name(const Reflection *pipeline, const WhorlVariable *variable)
{
    if (*variable->name)
        return variable->name;
    if (variable->structure && *variable->structure->name)
        return variable->structure->name;
    return describe_id(&pipeline->parts[variable->module]->describer, variable->id);
}

Place pipeline_place(const Reflection *pipeline, const WhorlVariable *variable)
{
    Reflection *part = pipeline->parts[variable->module];
    return describe_place(&part->describer, id_def(part->module, variable->id), 0);
}

static void note_other(Job *job, const Reflection *pipeline, const WhorlVariable *other)
{
    note(job, pipeline_place(pipeline, other), "%s is declared here", pipeline_name(pipeline, other));
}

/* A combined image sampler serves for each of these. */
static bool is_part_of_combined(WhorlDescriptorType type)
{
    return type == WHORL_DESCRIPTOR_SAMPLER || type == WHORL_DESCRIPTOR_SAMPLED_IMAGE ||
           type == WHORL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
}

/* The sampled type of a variable that is one image; else NULL. */
static const WhorlTypeInfo *texel_of(const WhorlVariable *variable)
{
    const WhorlTypeInfo *type = variable->image ? variable->type_info : NULL;
    type = type && type->opcode == OpTypeSampledImage ? type->element : type;
    return type && type->image ? type->element : NULL;
}

/* Arrays are let be: shaders without bindings put views of all kinds in one array, and declare it once for each. */
static bool need_different_views(const WhorlVariable *a, const WhorlVariable *b)
{
    if (!texel_of(a) || !texel_of(b))
        return false;
    const WhorlImageType *x = a->image, *y = b->image;
    bool have_formats = x->format != ImageFormatUnknown && y->format != ImageFormatUnknown;
    return x->dim != y->dim || x->arrayed != y->arrayed || x->multisampled != y->multisampled ||
           (have_formats && x->format != y->format) || strcmp(texel_of(a)->text, texel_of(b)->text) != 0;
}

/* Two views of one buffer are allowed. But a member of one name in two places comes of a declaration that is stale. */
static void compare_blocks(Job *job, const Reflection *pipeline, const WhorlVariable *known, const WhorlVariable *added)
{
    if (!known->structure || !added->structure || known->module == added->module)
        return;
    StrMap names = {0};
    for (uint32_t i = 0; i < known->structure->member_count; i++)
        *str_map_at(job->arena, &names, str_of(known->structure->members[i]->name)) = i + 1;
    for (uint32_t i = 0; i < added->structure->member_count; i++) {
        const WhorlMember *ours = added->structure->members[i];
        uint32_t found = *ours->name ? str_map_get(&names, str_of(ours->name)) : 0;
        const WhorlMember *theirs = found ? known->structure->members[found - 1] : ours;
        bool are_numbers = ours->type_info->width || theirs->type_info->width;
        if (ours->offset == theirs->offset && (!are_numbers || strcmp(ours->type, theirs->type) == 0))
            continue;
        warn(job, pipeline_place(pipeline, added),
             "member %s of %s is %s at offset %" PRIu64 " here, but %s at offset %" PRIu64 " in another stage",
             ours->name, pipeline_name(pipeline, added), ours->type, ours->offset, theirs->type, theirs->offset);
        note_other(job, pipeline, known);
        return;
    }
}

static void merge_use(WhorlVariable *known, const WhorlVariable *added)
{
    bool is_open = !known->descriptor_count || !added->descriptor_count;
    known->descriptor_count = is_open ? 0 : MAX(known->descriptor_count, added->descriptor_count);
    known->offset = MIN(known->offset, added->offset);
    known->size = MAX(known->size, added->size);
    known->read_only &= added->read_only;
    known->write_only &= added->write_only;
    known->stages |= added->stages;
    known->is_used |= added->is_used;
}

static void merge_binding(Job *job, const Reflection *pipeline, WhorlVariable *known, const WhorlVariable *added)
{
    bool is_same = known->descriptor_type == added->descriptor_type;
    bool combine = is_part_of_combined(known->descriptor_type) && is_part_of_combined(added->descriptor_type);
    if ((!is_same && !combine) || need_different_views(known, added)) {
        report(job, pipeline_place(pipeline, added), "set %u, binding %u cannot be both %s (%s, %s) and %s (%s, %s)",
               added->set, added->binding, pipeline_name(pipeline, added), descriptor_name(added->descriptor_type),
               added->type, pipeline_name(pipeline, known), descriptor_name(known->descriptor_type), known->type);
        note_other(job, pipeline, known);
        return;
    }
    compare_blocks(job, pipeline, known, added);
    WhorlVariable earlier = *known;
    /* Of a sampler and an image, the image says more. */
    if (added->image && !known->image)
        *known = *added;
    merge_use(known, &earlier);
    merge_use(known, added);
    known->descriptor_type = is_same ? added->descriptor_type : WHORL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
}

typedef VEC(WhorlVariable *) Merged;

static const WhorlVariable *const *sorted_by_binding(Job *job, Arena *arena, const Merged *merged)
{
    const WhorlVariable **by_binding = NEW_UNSET(job->arena, const WhorlVariable *, merged->count),
                        **sorted = NEW_UNSET(arena, const WhorlVariable *, merged->count);
    uint64_t *order = NEW_UNSET(job->arena, uint64_t, merged->count);
    for (uint32_t i = 0; i < merged->count; i++)
        order[i] = pair_key(merged->items[i]->binding, i);
    sort_numbers(job->arena, order, merged->count);
    for (uint32_t i = 0; i < merged->count; i++) {
        by_binding[i] = merged->items[(uint32_t)order[i]];
        order[i] = pair_key(by_binding[i]->set, i);
    }
    sort_numbers(job->arena, order, merged->count);
    for (uint32_t i = 0; i < merged->count; i++)
        sorted[i] = by_binding[(uint32_t)order[i]];
    return sorted;
}

static void merge_resources(Job *job, Reflection *pipeline)
{
    Merged merged = {0};
    Map numbers = {0};
    for (uint32_t i = 0; i < pipeline->result.resource_count; i++) {
        const WhorlVariable *added = pipeline->result.resources[i];
        uint32_t *number = added->binding == WHORL_ABSENT
                               ? &(uint32_t){0}
                               : map_at(job->arena, &numbers, pair_key(added->binding + 1, added->set));
        if (!*number) {
            vec_push(job->arena, &merged, arena_copy(pipeline->arena, added, sizeof *added));
            *number = merged.count;
        } else if (added->is_used && merged.items[*number - 1]->is_used) {
            merge_binding(job, pipeline, merged.items[*number - 1], added);
        } else if (added->is_used) {
            *merged.items[*number - 1] = *added;
        }
    }
    pipeline->result.resources = sorted_by_binding(job, pipeline->arena, &merged);
    pipeline->result.resource_count = merged.count;
}

static void merge_push_constants(Job *job, Reflection *pipeline)
{
    Merged merged = {0};
    StrMap numbers = {0};
    for (uint32_t i = 0; i < pipeline->result.push_constant_count; i++) {
        const WhorlVariable *added = pipeline->result.push_constants[i];
        const char *key =
            arena_format(job->arena, "%" PRIu64 " %" PRIu64 " %s", added->offset, added->size, added->name);
        uint32_t *number = str_map_at(job->arena, &numbers, str_of(key));
        if (merged.count && added->offset < merged.items[0]->size && merged.items[0]->offset < added->size)
            compare_blocks(job, pipeline, merged.items[0], added);
        if (*number) {
            merge_use(merged.items[*number - 1], added);
        } else {
            vec_push(pipeline->arena, &merged, arena_copy(pipeline->arena, added, sizeof *added));
            *number = merged.count;
        }
    }
    pipeline->result.push_constants = (const WhorlVariable *const *)merged.items;
    pipeline->result.push_constant_count = merged.count;
}

/* Sets one of the pipeline's lists to those of its parts, one after another. */
#define JOIN(pipeline, part_count, Type, list, length)                                                                 \
    do {                                                                                                               \
        VEC(const Type *) joined = {0};                                                                                \
        for (size_t part = 0; part < (part_count); part++)                                                             \
            vec_append((pipeline)->arena, &joined, (pipeline)->parts[part]->result.list,                               \
                       (pipeline)->parts[part]->result.length);                                                        \
        (pipeline)->result.list = joined.items;                                                                        \
        (pipeline)->result.length = joined.count;                                                                      \
    } while (0)

Reflection *reflect_pipeline(Job *job, const Module *const *modules, size_t count)
{
    Arena *arena = arena_new(job);
    Reflection *pipeline = NEW(arena, Reflection);
    *pipeline = (Reflection){.arena = arena, .parts = NEW_UNSET(job->arena, Reflection *, count)};
    for (size_t i = 0; i < count; i++)
        pipeline->parts[i] = reflect_part(job, arena, modules[i], (uint32_t)i);
    JOIN(pipeline, count, WhorlEntryInfo, entry_points, entry_point_count);
    JOIN(pipeline, count, WhorlVariable, resources, resource_count);
    JOIN(pipeline, count, WhorlVariable, heaps, heap_count);
    JOIN(pipeline, count, WhorlVariable, push_constants, push_constant_count);
    JOIN(pipeline, count, WhorlSpecConstant, spec_constants, spec_constant_count);
    JOIN(pipeline, count, WhorlStruct, structs, struct_count);
    JOIN(pipeline, count, WhorlTypeInfo, types, type_count);
    merge_resources(job, pipeline);
    merge_push_constants(job, pipeline);
    reflect_push_ranges(pipeline);
    match_interfaces(job, pipeline);
    job_stop_if_failed(job);
    return pipeline;
}

WhorlStatus whorl_reflect_pipeline(WhorlContext *context, const WhorlModule *const *modules, size_t count,
                                   WhorlReflection **reflection)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        Reflection *pipeline = reflect_pipeline(&job, modules, count);
        arena_keep(pipeline->arena);
        *reflection = &pipeline->result;
    }
    return job_end(&job);
}
