/* Vulkan's "Interface Matching": what a graphics stage reads, the stage before must write.
 *
 * Stages may group their values in different blocks and arrays. So the outputs are spread over a table of components,
 * in which each component of an input is then looked up. */
#include "spirv/inspect/reflect.h"

#include <whorl/limits.h>

enum { COMPONENTS = 4, CELLS = WHORL_MAX_PIPELINE_LOCATIONS * COMPONENTS };

typedef struct Cell {
    const WhorlVariable *output;
    const WhorlTypeInfo *type; /* The scalar or the vector that lies here. */
} Cell;

typedef struct Matcher {
    Job *job;
    const Reflection *pipeline;
    const WhorlEntryInfo *writer;
    Cell *cells;                   /* Those of a vertex, and then those of a patch. */
    const WhorlVariable *variable; /* That is being spread or looked up. */
    bool is_reported;
} Matcher;

static const WhorlTypeInfo *scalar_of(const WhorlTypeInfo *type)
{
    return type->element ? type->element : type;
}

static void look_up(Matcher *m, const Cell *cell, const WhorlTypeInfo *type, uint32_t at)
{
    const WhorlVariable *input = m->variable;
    const WhorlTypeInfo *written = cell->type;
    bool is_equal = written && strcmp(scalar_of(written)->text, scalar_of(type)->text) == 0;
    if (m->is_reported || (is_equal && written->count <= MAX(type->count, 1)))
        return;
    m->is_reported = true;
    Place place = pipeline_place(m->pipeline, input);
    const char *name = pipeline_name(m->pipeline, input), *stage = value_name(KindExecutionModel, m->writer->model);
    if (!written) {
        (input->is_used ? report : warn)(
            m->job, place, "the input %s is at location %u, component %u, where the %s stage has no %s", name,
            at / COMPONENTS, at % COMPONENTS, stage, input->per_patch ? "output for a patch" : "output");
        return;
    }
    (is_equal ? warn : report)(m->job, place, "the input %s reads %s at location %u, but the %s stage writes %s%s",
                               name, type->text, at / COMPONENTS, stage, written->text,
                               is_equal ? "; that needs the feature maintenance4" : "");
    note(m->job, pipeline_place(m->pipeline, cell->output), "the output %s is declared here",
         pipeline_name(m->pipeline, cell->output));
}

static _Noreturn void refuse_as_too_large(const Matcher *m)
{
    fail_with(m->job, WHORL_TOO_LARGE, pipeline_place(m->pipeline, m->variable),
              "%s goes past location %u, or its type is more than %u levels deep",
              pipeline_name(m->pipeline, m->variable), WHORL_MAX_PIPELINE_LOCATIONS - 1, WHORL_MAX_TYPE_DEPTH);
}

/* Takes each component of a type that starts at `location`, and returns the location after it. */
static uint32_t visit(Matcher *m, const WhorlTypeInfo *type, uint32_t location, uint32_t depth)
{
    if (!type || !type->location_count)
        return location;
    if (depth > WHORL_MAX_TYPE_DEPTH)
        refuse_as_too_large(m);
    if (type->structure) {
        for (uint32_t i = 0; i < type->structure->member_count; i++)
            location = visit(m, type->structure->members[i]->type_info, location, depth + 1);
        return location;
    }
    if (type->opcode == OpTypeArray || type->opcode == OpTypeMatrix) {
        for (uint64_t i = 0; i < type->count; i++)
            location = visit(m, type->element, location, depth + 1);
        return location;
    }
    uint64_t first = (uint64_t)location * COMPONENTS + m->variable->component;
    uint64_t end = first + MIN(MAX(type->count, 1), CELLS) * (type->width == 64 ? 2 : 1);
    if (end > CELLS)
        refuse_as_too_large(m);
    for (uint32_t at = (uint32_t)first; at < end; at++) {
        Cell *cell = &m->cells[m->variable->per_patch ? CELLS + at : at];
        if (m->variable->storage_class == StorageClassOutput)
            *cell = (Cell){m->variable, type};
        else
            look_up(m, cell, type, at);
    }
    return location + type->location_count;
}

/* A block's members may have locations of their own, unless there is an array of blocks. Built-ins have none. */
static void visit_variables(Matcher *m, const WhorlVariable *const *variables, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const WhorlVariable *variable = m->variable = variables[i];
        const WhorlTypeInfo *type = variable->per_vertex ? variable->type_info->element : variable->type_info;
        m->is_reported = false;
        if (variable->member_count && (type->structure || variable->location == WHORL_ABSENT))
            visit_variables(m, variable->members, variable->member_count);
        else if (variable->location != WHORL_ABSENT)
            visit(m, type, variable->location, 0);
    }
}

/* The graphics stages run in the order of their execution models. A mesh shader stands for all before the last. */
enum { GRAPHICS_STAGES = ExecutionModelFragment + 1 };

static uint32_t position_of(uint32_t model)
{
    return model == ExecutionModelMeshEXT || model == ExecutionModelMeshNV ? ExecutionModelVertex : model;
}

static Place place_of_entry(const Reflection *pipeline, const WhorlEntryInfo *entry)
{
    return place_of_file(&pipeline->parts[entry->module]->module->map.source);
}

void match_interfaces(Job *job, const Reflection *pipeline)
{
    const WhorlEntryInfo *stages[GRAPHICS_STAGES] = {0};
    for (uint32_t i = 0; i < pipeline->result.entry_point_count; i++) {
        const WhorlEntryInfo *entry = pipeline->result.entry_points[i];
        uint32_t position = position_of(entry->model);
        if (position >= GRAPHICS_STAGES)
            continue;
        if (stages[position]) {
            report(job, place_of_entry(pipeline, entry),
                   "the %s entry point \"%s\" cannot join a pipeline that has a %s stage already",
                   value_name(KindExecutionModel, entry->model), entry->name,
                   value_name(KindExecutionModel, stages[position]->model));
            note(job, place_of_entry(pipeline, stages[position]), "that is \"%s\"", stages[position]->name);
            return;
        }
        stages[position] = entry;
    }
    const WhorlEntryInfo *writer = NULL;
    for (uint32_t position = 0; position < GRAPHICS_STAGES; position++) {
        const WhorlEntryInfo *reader = stages[position];
        if (reader && writer) {
            Matcher m = {job, pipeline, writer, NEW_ARRAY(job->arena, Cell, (size_t)2 * CELLS)};
            visit_variables(&m, writer->outputs, writer->output_count);
            visit_variables(&m, reader->inputs, reader->input_count);
        }
        writer = reader ? reader : writer;
    }
}
