/* The steps of linking in their order, and the last of them: writing what is left of each module. */
#include "spirv/analysis/types.h"
#include "spirv/builder/builder.h"
#include "spirv/transform/link/linker.h"
#include "spirv/transform/passes.h"
#include "spirv/transform/sweep.h"

#include <whorl/limits.h>

/* Where an index's id is defined. */
typedef struct UnitDefinition {
    const Unit *unit;
    Inst inst;
} UnitDefinition;

typedef struct LinkWriter {
    Linker *l;
    Builder *b;
    const Unit *unit;
    Words words;
    StrMap extensions; /* Those that are written. */
    uint64_t *dropped; /* By index: what is defined within a function that is replaced. */
    bool has_linkage, has_entry_point, drops_workgroup_size;
} LinkWriter;

static Id id_at(LinkWriter *o, uint32_t index)
{
    LinkedId *linked = &o->l->ids[link_find(o->l, index)];
    if (!linked->id)
        linked->id = build_id(o->b);
    return linked->id;
}

static bool is_replaced(const LinkWriter *o, Id id)
{
    uint32_t index = link_index(o->unit, id);
    return o->l->ids[index].parent || bits_has(o->dropped, index);
}

/* Sets the output's words to the instruction's, with the result's ids. */
static void renumber(LinkWriter *o, Inst inst)
{
    const uint8_t *kinds = inst_kinds(o->unit->module, inst);
    uint32_t size = inst_size(inst);
    o->words.count = size;
    for (uint32_t i = 0; i < size; i++)
        o->words.items[i] = kind_is_id((Kind)kinds[i]) ? id_at(o, link_index(o->unit, inst[i])) : inst[i];
}

/* Adds the output's words, after the cursor or else where they belong. */
static void add(LinkWriter *o, bool at_cursor)
{
    Inst inst = o->words.items;
    uint32_t first = inst_first_operand(inst), count = o->words.count - first;
    if (at_cursor)
        o->b->cursor = build_inst_after(o->b, o->b->cursor, inst_opcode(inst), inst_type(inst), inst_result(inst),
                                        inst + first, count);
    else
        build_inst(o->b, inst_opcode(inst), inst_type(inst), inst_result(inst), inst + first, count);
}

static UnitDefinition origin_of(const Linker *l, uint32_t index)
{
    uint32_t low = 0, high = l->unit_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (l->units[middle].first <= index)
            low = middle;
        else
            high = middle;
    }
    const Unit *unit = &l->units[low];
    uint32_t word = unit->module->definitions[index - unit->first].word;
    return (UnitDefinition){unit, word ? unit->module->words + word : NO_INST};
}

/* Casts each pointer argument that the function called takes in another type. */
static void cast_arguments(LinkWriter *o, Inst call)
{
    UnitDefinition callee = origin_of(o->l, link_find(o->l, link_index(o->unit, call[FunctionCall_Function])));
    Inst type = id_def(callee.unit->module, inst_at(callee.inst, Function_FunctionType));
    for (uint32_t i = FunctionCall_Arguments; i < inst_size(call); i++) {
        Id parameter = inst_at(type, i - FunctionCall_Arguments + TypeFunction_Parameters);
        if (!type_is_pointer(callee.unit->module, parameter))
            continue;
        Id wanted = id_at(o, link_index(callee.unit, parameter));
        if (wanted != id_at(o, link_index(o->unit, id_type(o->unit->module, call[i]))))
            o->words.items[i] = BUILD(o->b, OpBitcast, wanted, o->words.items[i]);
    }
}

static Inst end_of_function(const Module *module, Inst inst)
{
    while (inst < module_end(module) && inst_opcode(inst) != OpFunctionEnd)
        inst = inst_next(inst);
    return inst < module_end(module) ? inst_next(inst) : inst;
}

static void write_function(LinkWriter *o, Inst line, Inst function, Inst end)
{
    EACH_INST_IN(inst, function, end) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpFunctionEnd)
            break;
        renumber(o, inst);
        if (opcode == OpFunctionCall && o->l->options->allow_pointer_mismatch)
            cast_arguments(o, inst);
        add(o, inst != function);
    }
    if (line) {
        o->b->cursor = &o->b->lists.items[o->b->cursor->list]->head;
        renumber(o, line);
        add(o, true);
    }
    o->b->cursor = NULL;
}

static void drop_replaced_functions(LinkWriter *o)
{
    const Module *module = o->unit->module;
    bool is_dropped = false;
    EACH_INST_IN(inst, module->code, module_end(module)) {
        if (inst_opcode(inst) == OpFunction)
            is_dropped = is_replaced(o, inst_result(inst));
        else if (inst_opcode(inst) == OpFunctionEnd)
            is_dropped = false;
        else if (is_dropped && inst_result(inst))
            bits_add(o->dropped, link_index(o->unit, inst_result(inst)));
    }
}

static void write_group_use(LinkWriter *o, Inst inst)
{
    uint32_t step = inst_group_target_words(inst);
    o->words.count = GroupDecorate_DecorationGroup;
    o->words.items[0] = inst[0];
    o->words.items[o->words.count++] = id_at(o, link_index(o->unit, inst[GroupDecorate_DecorationGroup]));
    for (uint32_t i = GroupDecorate_Targets; i < inst_size(inst); i += step) {
        if (is_replaced(o, inst[i]))
            continue;
        o->words.items[o->words.count++] = id_at(o, link_index(o->unit, inst[i]));
        if (inst_opcode(inst) == OpGroupMemberDecorate)
            o->words.items[o->words.count++] = inst[i + 1];
    }
    add(o, false);
}

static bool keeps_annotation(LinkWriter *o, Inst inst)
{
    if (is_replaced(o, inst[Decorate_Target]) ||
        (o->drops_workgroup_size && makes_workgroup_size(o->unit->module, inst)))
        return false;
    if (inst_opcode(inst) != OpDecorate || inst[Decorate_Decoration] != DecorationLinkageAttributes)
        return true;
    bool stays = o->l->options->create_library || inst[inst_size(inst) - 1] == LinkageTypeImport;
    o->has_linkage |= stays;
    return stays;
}

/* Any string is an extension, so there may be too many for the builder's search. */
static void write_extension(LinkWriter *o, Str name)
{
    if ((*str_map_at(o->l->arena, &o->extensions, name))++ == 0)
        build_with_string(o->b, OpExtension, NULL, 0, name, NULL, 0);
}

static void write_global(LinkWriter *o, Inst inst)
{
    switch (inst_opcode(inst)) {
    case OpCapability: build_capability(o->b, inst[Capability_Capability]); return;
    case OpExtension: write_extension(o, inst_string(inst, Extension_Name)); return;
    case OpMemoryModel:
        build_memory_model(o->b, inst[MemoryModel_AddressingModel], inst[MemoryModel_MemoryModel]);
        return;
    case OpTypeForwardPointer: return; /* The builder adds those that the new order needs. */
    case OpGroupDecorate:
    case OpGroupMemberDecorate: write_group_use(o, inst); return;
    case OpEntryPoint:
    case OpGraphEntryPointARM: o->has_entry_point = true; break;
    default: break;
    }
    bool annotates = inst_opcode(inst) == OpName || inst_opcode(inst) == OpMemberName ||
                     inst_entry(inst)->inst_class == ClassAnnotation;
    if (annotates ? !keeps_annotation(o, inst) : inst_result(inst) && is_replaced(o, inst_result(inst)))
        return;
    renumber(o, inst);
    bool is_trailing = inst > o->unit->module->code && !o->b->cursor && inst_entry(inst)->inst_class != ClassGraph;
    if (is_trailing)
        o->b->cursor = built_last(o->b, SECTION_TRAILER);
    add(o, is_trailing);
    if (is_trailing)
        o->b->cursor = NULL;
}

static void write_unit(LinkWriter *o)
{
    const Module *module = o->unit->module;
    drop_replaced_functions(o);
    Inst line = NULL;
    for (Inst inst = module_begin(module), next; inst < module_end(module); inst = next) {
        next = inst_next(inst);
        if (inst_opcode(inst) == OpFunction) {
            next = end_of_function(module, inst);
            if (!is_replaced(o, inst_result(inst)))
                write_function(o, line, inst, next);
            line = NULL;
        } else if (inst_opcode(inst) == OpLine && next < module_end(module) && inst_opcode(next) == OpFunction) {
            line = inst;
        } else {
            write_global(o, inst);
        }
    }
    o->b->cursor = NULL;
}

/* A module with no entry point needs the capability whether or not it exports anything. */
static void drop_linkage_capability(LinkWriter *o)
{
    EACH_NODE(node, o->b, SECTION_CAPABILITIES) {
        if (!o->has_linkage && o->has_entry_point && inst_opcode(node->words) == OpCapability &&
            node->words[Capability_Capability] == CapabilityLinkage)
            build_erase(o->b, node);
    }
}

/* Returns how many indices the units take. */
static uint32_t make_units(Linker *l, const Module *const *modules, size_t count)
{
    size_t words = 0, slots = 0;
    l->units = NEW_ARRAY(l->arena, Unit, count);
    for (size_t i = 0; i < count; i++) {
        require_known_operands(l->job, modules[i], "linking");
        l->units[l->unit_count++] =
            (Unit){modules[i], annotations_of(l->arena, modules[i]), describer_of(l->job, modules[i]), (uint32_t)slots};
        words += modules[i]->word_count;
        slots += modules[i]->slot_count;
        if (words > WHORL_MAX_INPUT_SIZE / sizeof(uint32_t) || slots > WHORL_MAX_INPUT_SIZE)
            fail_with(l->job, WHORL_TOO_LARGE, NOWHERE, "the modules together are larger than %u MiB",
                      WHORL_MAX_INPUT_SIZE >> 20);
    }
    return (uint32_t)slots;
}

Module *link_modules(Job *job, const Module *const *modules, size_t count, const WhorlLinkOptions *options)
{
    Linker l = {.job = job, .arena = job->arena, .options = options};
    uint32_t index_count = make_units(&l, modules, count);
    l.ids = NEW_ARRAY(l.arena, LinkedId, index_count);
    LinkWriter o = {.l = &l, .b = builder_new(job), .dropped = bits_new(l.arena, index_count)};
    o.b->version = link_check_headers(&l);
    o.drops_workgroup_size = link_check_workgroup_sizes(&l);
    link_check_entry_points(&l);
    link_resolve_symbols(&l);
    job_stop_if_failed(job);
    link_merge_declarations(&l);

    vec_reserve(l.arena, &o.words, MAX_INST_WORDS);
    for (o.unit = l.units; o.unit < l.units + l.unit_count; o.unit++)
        write_unit(&o);
    drop_linkage_capability(&o);
    build_set_source(o.b, (Source){.name = "the linked module"});
    return builder_finish(o.b, &(FinishOptions){.list_interfaces = l.has_resolved || options->use_highest_version});
}
