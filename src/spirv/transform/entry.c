/* Keeps one entry point, and the module's initializers and finalizers: marks what they reach, and sweeps away the rest.
 *
 * Debug information refers to what it describes, and must not keep that alive. So an extended instruction outside
 * functions is a root only if nothing that it leads to is a dead function or variable. */
#include "spirv/analysis/annotations.h"
#include "spirv/analysis/initializers.h"
#include "spirv/analysis/parts.h"
#include "spirv/analysis/types.h"
#include "spirv/builder/builder.h"
#include "spirv/transform/passes.h"
#include "spirv/transform/sweep.h"

typedef struct Marker {
    Arena *arena;
    const Module *module;
    const Annotations *annotations;
    Str name;
    uint64_t *dead, *entry_functions;
    Words pending;
} Marker;

static void mark(Marker *m, Id id)
{
    uint32_t slot = id_slot(m->module, id);
    if (bits_has(m->dead, slot)) {
        bits_remove(m->dead, slot);
        vec_push(m->arena, &m->pending, id);
    }
}

static void mark_ids(Marker *m, Inst inst)
{
    const uint8_t *kinds = inst_kinds(m->module, inst);
    for (uint32_t i = 1; i < inst_size(inst); i++) {
        if (kind_is_id((Kind)kinds[i]) || kinds[i] == KindUnknown)
            mark(m, inst[i]);
    }
}

static void mark_annotations(Marker *m, const AnnotationList *list)
{
    EACH_ANNOTATION(annotation, list)
        mark_ids(m, annotation->inst);
}

static void mark_definition(Marker *m, Id id)
{
    Inst inst = id_def(m->module, id), end = module_end(m->module);
    bool is_function = inst_opcode(inst) == OpFunction;
    mark_annotations(m, decorations_of(m->annotations, id));
    uint32_t member_count = inst_opcode(inst) == OpTypeStruct ? part_count(m->module, inst) : 0;
    for (uint32_t member = 0; member < member_count; member++)
        mark_annotations(m, member_decorations_of(m->annotations, id, member));
    do {
        mark_ids(m, inst);
        inst = inst_next(inst);
    } while (inst < end &&
             (is_function ? inst_opcode(inst) != OpFunctionEnd : opcode_is_continuation(inst_opcode(inst))));
}

static void mark_pending(Marker *m)
{
    while (m->pending.count)
        mark_definition(m, vec_pop(&m->pending));
}

static bool drops(const void *data, Inst inst)
{
    const Marker *m = data;
    if (inst_opcode(inst) == OpExecutionMode || inst_opcode(inst) == OpExecutionModeId)
        return !bits_has(m->entry_functions, id_slot(m->module, inst[ExecutionMode_EntryPoint]));
    return inst_opcode(inst) == OpEntryPoint && !str_equal(inst_string(inst, EntryPoint_Name), m->name) &&
           !runs_by_itself(m->annotations, inst[EntryPoint_EntryPoint]);
}

static void find_entry_functions(Job *job, Marker *m)
{
    Suggestion suggestion = suggestion_for(m->name);
    bool found = false;
    VEC_EACH(const EntryPoint, entry, &m->annotations->entry_points) {
        suggestion_consider(&suggestion, entry->name);
        found |= str_equal(entry->name, m->name);
        if (str_equal(entry->name, m->name) || runs_by_itself(m->annotations, entry->function))
            bits_add(m->entry_functions, id_slot(m->module, entry->function));
    }
    if (!found)
        fail(job, place_of_file(&m->module->map.source), "the module has no entry point named \"%.*s\"%s",
             STR_ARG(m->name), suggestion_text(job->arena, &suggestion, ""));
}

static bool is_root(const Marker *m, Inst inst)
{
    switch (inst_opcode(inst)) {
    case OpEntryPoint:
    case OpExecutionMode:
    case OpExecutionModeId: return !drops(m, inst);
    case OpDecorate: return makes_workgroup_size(m->module, inst);
    case OpSource:
    case OpLine:
    case OpDecorationGroup:
    case OpConditionalCapabilityINTEL:
    case OpConditionalExtensionINTEL:
    case OpConditionalEntryPointINTEL: return true;
    default: return false;
    }
}

/* Graphs are kept whole. Adds to `descriptions` the extended instructions outside functions. */
static void mark_roots(Marker *m, Words *descriptions)
{
    bool in_function = false, in_graphs = false;
    EACH_INST(inst, m->module) {
        Opcode opcode = inst_opcode(inst);
        in_function = in_function ? opcode != OpFunctionEnd : opcode == OpFunction;
        in_graphs |= opcode == OpGraphEntryPointARM || opcode == OpGraphARM;
        if (in_graphs || (!in_function && is_root(m, inst)))
            mark_ids(m, inst);
        else if (!in_function && opcode_is_extended(opcode))
            vec_push(m->arena, descriptions, inst_result(inst));
    }
}

static void mark_descriptions(Marker *m, const Words *descriptions)
{
    const Module *module = m->module;
    uint64_t *describes_dead = bits_new(m->arena, module->slot_count);
    VEC_EACH(const Id, id, descriptions) {
        Inst inst = id_def(module, *id);
        EACH_ID_USE(index, module, inst) {
            Inst used = id_def(module, inst[index]);
            uint32_t slot = id_slot(module, inst[index]);
            bool is_described = inst_opcode(used) == OpFunction || inst_is_variable(used);
            bool is_no_entry = inst_opcode(used) == OpFunction && id_set(module, inst[ExtInst_Set]) == KindClspv &&
                               !bits_has(m->entry_functions, slot);
            if (bits_has(describes_dead, slot) || (is_described && bits_has(m->dead, slot)) || is_no_entry)
                bits_add(describes_dead, id_slot(module, *id));
        }
        if (!bits_has(describes_dead, id_slot(module, *id)))
            mark(m, *id);
    }
}

Module *keep_entry_point(Job *job, const Module *module, Str name)
{
    Arena *arena = job->arena;
    Marker m = {.arena = arena,
                .module = module,
                .annotations = annotations_of(arena, module),
                .name = name,
                .dead = bits_new(arena, module->slot_count),
                .entry_functions = bits_new(arena, module->slot_count)};
    for (uint32_t slot = 0; slot < module->slot_count; slot++) {
        if (module->definitions[slot].word)
            bits_add(m.dead, slot);
    }
    Words descriptions = {0};
    find_entry_functions(job, &m);
    mark_roots(&m, &descriptions);
    mark_pending(&m);
    mark_descriptions(&m, &descriptions);
    mark_pending(&m);
    return sweep(job, module, m.dead, drops, &m);
}
