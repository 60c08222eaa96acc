/* What the modules must agree in, apart from their symbols: versions, models, entry points and workgroup sizes. */
#include "spirv/analysis/constants.h"
#include "spirv/grammar/environment.h"
#include "spirv/transform/link/linker.h"
#include "spirv/transform/passes.h"

static Place place_in(Unit *unit, Inst inst)
{
    return inst == NO_INST ? place_of_file(&unit->module->map.source) : describe_place(&unit->describer, inst, 0);
}

static void check_model(Linker *l, Unit *unit, Kind kind, uint32_t index)
{
    Inst model = unit->annotations->memory_model, first = l->units->annotations->memory_model;
    if (model[index] != first[index])
        report(l->job, place_in(unit, model), "the %s is %s, but %s in %s", kind_name(kind),
               value_name(kind, model[index]), value_name(kind, first[index]), link_unit_name(l->units));
}

uint32_t link_check_headers(Linker *l)
{
    uint32_t first = l->units->module->version, highest = first;
    for (Unit *unit = l->units; unit < l->units + l->unit_count; unit++) {
        uint32_t version = unit->module->version;
        highest = MAX(highest, version);
        if (version != first && !l->options->use_highest_version)
            report(l->job, place_in(unit, NO_INST),
                   "the module is SPIR-V 1.%u, but %s is 1.%u; --use-highest-version links them",
                   version_minor(version), link_unit_name(l->units), version_minor(first));
        if (unit->annotations->memory_model == NO_INST)
            fail(l->job, place_in(unit, NO_INST), "the module has no OpMemoryModel");
        check_model(l, unit, KindAddressingModel, MemoryModel_AddressingModel);
        check_model(l, unit, KindMemoryModel, MemoryModel_MemoryModel);
    }
    return highest;
}

void link_check_entry_points(Linker *l)
{
    StrMap owners = {0};
    for (uint32_t i = 0; i < l->unit_count; i++) {
        VEC_EACH(const EntryPoint, entry, &l->units[i].annotations->entry_points) {
            const char *model = value_name(KindExecutionModel, entry->model);
            uint32_t *owner = str_map_at(
                l->arena, &owners, str_of(arena_format(l->arena, "%s entry point \"%s\"", model, entry->name.data)));
            if (*owner)
                report(l->job, place_in(&l->units[i], entry->inst), "the %s entry point \"%s\" is also in %s", model,
                       entry->name.data, link_unit_name(&l->units[*owner - 1]));
            *owner = i + 1;
        }
    }
}

static bool has_workgroups(const EntryPoint *entry, const Unit *unit)
{
    return entry->model == ExecutionModelGLCompute ||
           find_mode(unit->annotations, entry->function, ExecutionModeLocalSize) ||
           find_mode(unit->annotations, entry->function, ExecutionModeLocalSizeId);
}

static bool repeats_local_size(const Unit *unit, Inst constant)
{
    enum { DIMENSIONS = 3 };
    bool repeats = inst_opcode(constant) == OpConstantComposite;
    VEC_EACH(const EntryPoint, entry, &unit->annotations->entry_points) {
        const Annotation *mode = find_mode(unit->annotations, entry->function, ExecutionModeLocalSize);
        for (uint32_t i = 0; i < DIMENSIONS && has_workgroups(entry, unit); i++)
            repeats &= mode && mode->operands[i] ==
                                   constant_or(unit->module, inst_at(constant, inst_first_operand(constant) + i), 0);
    }
    return repeats;
}

/* A constant that is the WorkgroupSize built-in sets the size of every entry point in its module, so it would change
 * those of the other modules. It can be dropped where it only repeats LocalSize. */
bool link_check_workgroup_sizes(Linker *l)
{
    uint32_t sized_units = 0;
    for (const Unit *unit = l->units; unit < l->units + l->unit_count; unit++) {
        bool is_sized = false;
        VEC_EACH(const EntryPoint, entry, &unit->annotations->entry_points)
            is_sized |= has_workgroups(entry, unit);
        EACH_GLOBAL(inst, unit->module)
            is_sized |= makes_workgroup_size(unit->module, inst);
        sized_units += is_sized;
    }
    for (Unit *unit = l->units; unit < l->units + l->unit_count && sized_units > 1; unit++) {
        EACH_GLOBAL(inst, unit->module) {
            if (makes_workgroup_size(unit->module, inst) &&
                !repeats_local_size(unit, id_def(unit->module, inst[Decorate_Target])))
                report(l->job, place_in(unit, inst),
                       "the WorkgroupSize built-in would also set the size of the other modules' entry points; use "
                       "LocalSizeId");
        }
    }
    return sized_units > 1;
}
