/* The variables that an entry point lists: SPIR-V 2.16.1 and 3.3.5, and Vulkan's chapter on shader interfaces. */
#include "spirv/validate/interface/locations.h"
#include "spirv/validate/memory/uses.h"

enum { MOST_MISSING_NAMED = 10 };

/* One entry point's interface, as far as it has been read. */
typedef struct Interface {
    const EntryPoint *entry;
    uint32_t stamp;     /* Its own number, for the two tables. */
    uint32_t *listed;   /* By slot. */
    Map *built_ins;     /* By storage class and built-in. */
    StorageSet storage; /* Of its variables. */
    StorageSet built_in_blocks;
    uint32_t workgroup_variables, workgroup_blocks, aliased_blocks;
} Interface;

/* A variable in it. */
typedef struct InterfaceItem {
    Id id;
    uint32_t operand, storage;
    Inst inst;
    Type type;
} InterfaceItem;

static void reject_item(Checker *c, const Interface *interface, const InterfaceItem *item, const char *fault)
{
    reject(c, interface->entry->inst, item->operand, "%s %s", id_name(c, item->id), fault);
    note_defined(c, item->id);
}

static void check_single(Checker *c, Interface *interface, const InterfaceItem *item)
{
    const char *rule = NULL;
    switch (item->storage) {
    case StorageClassPushConstant:
        rule = has_capability(c, CapabilityPushConstantBanksNV) ? NULL : "StandaloneSpirv-OpVariable-06673";
        break;
    case StorageClassIncomingRayPayloadKHR: rule = "StandaloneSpirv-IncomingRayPayloadKHR-04700"; break;
    case StorageClassHitAttributeKHR: rule = "StandaloneSpirv-HitAttributeKHR-04702"; break;
    case StorageClassIncomingCallableDataKHR: rule = "StandaloneSpirv-IncomingCallableDataKHR-04706"; break;
    default: break;
    }
    bool is_single = (c->vulkan && rule) || item->storage == StorageClassTaskPayloadWorkgroupEXT;
    if (is_single && storage_in(item->storage, interface->storage))
        reject_item(citing(c, rule), interface, item,
                    arena_format(c->arena, "is a second %s variable, but an entry point may have only one",
                                 storage_name(item->storage)));
    interface->storage |= storage_bit(item->storage);
}

static void claim_built_in(Checker *c, Interface *interface, const InterfaceItem *item,
                           const AnnotationList *decorations)
{
    const Annotation *built_in = annotation_find(decorations, DecorationBuiltIn);
    if (!built_in || !c->vulkan || !storage_in(item->storage, IN_INPUT_OR_OUTPUT))
        return;
    uint32_t *last = map_at(c->arena, interface->built_ins, pair_key(item->storage, built_in->operands[0]));
    if (*last == interface->stamp)
        reject_item(citing(c, item->storage == StorageClassInput ? "StandaloneSpirv-OpEntryPoint-09658"
                                                                 : "StandaloneSpirv-OpEntryPoint-09659"),
                    interface, item,
                    arena_format(c->arena, "declares the %s built-in %s a second time", storage_name(item->storage),
                                 value_name(KindBuiltIn, built_in->operands[0])));
    *last = interface->stamp;
}

static void check_built_in_item(Checker *c, Interface *interface, const InterfaceItem *item)
{
    bool is_struct = item->type->opcode == OpTypeStruct;
    const Annotated *annotated = annotated_id(c->annotations, is_struct ? item->type->id : item->id);
    if (!has_decoration_anywhere(c->annotations, annotated->id, DecorationBuiltIn))
        return;
    claim_built_in(c, interface, item, &annotated->decorations);
    for (uint32_t i = 0; i < annotated->member_count; i++)
        claim_built_in(c, interface, item, &annotated->members[i].decorations);
    if (c->vulkan && (decorated(c, item->id, DecorationLocation) || decorated(c, item->id, DecorationComponent)))
        reject_item(citing(c, "StandaloneSpirv-Location-04915"), interface, item,
                    "is a built-in, and so cannot have a Location or a Component");
    if (!is_struct)
        return;
    if (!decorated(c, item->type->id, DecorationBlock))
        reject_item(citing(c, "StandaloneSpirv-Location-04919"), interface, item,
                    "is a struct of built-ins, which must be a Block");
    if (storage_in(item->storage, interface->built_in_blocks))
        reject_item(c, interface, item, "is a second struct of built-ins in its storage class");
    interface->built_in_blocks |= storage_bit(item->storage) & IN_INPUT_OR_OUTPUT;
}

static void check_interpolation(Checker *c, const Interface *interface, const InterfaceItem *item)
{
    uint64_t interpolations = annotation_bit(DecorationFlat) | annotation_bit(DecorationNoPerspective) |
                              annotation_bit(DecorationSample) | annotation_bit(DecorationCentroid);
    bool is_input = item->storage == StorageClassInput, is_fragment = interface->entry->model == ExecutionModelFragment;
    if (decorations_of(c->annotations, item->id)->filter & interpolations) {
        if (is_input && interface->entry->model == ExecutionModelVertex)
            reject_item(citing(c, "StandaloneSpirv-Flat-06202"), interface, item,
                        "is a vertex shader's input, which is not interpolated");
        if (!is_input && is_fragment)
            reject_item(citing(c, "StandaloneSpirv-Flat-06201"), interface, item,
                        "is a fragment shader's output, which is not interpolated");
    }
    if (is_input && is_fragment && (type_is(item->type, INTS) || type_is(item->type, FLOAT_SCALAR | BITS_64)) &&
        !decorated(c, item->id, DecorationFlat))
        reject_item(citing(c, "StandaloneSpirv-Flat-04744"), interface, item,
                    "is a fragment shader's input of integers or 64-bit floats, and so must be Flat");
}

static void check_stage_variable(Checker *c, const Interface *interface, const InterfaceItem *item)
{
    check_interpolation(c, interface, item);
    if (item->type->reaches & HOLDS_BFLOAT16)
        reject_item(citing(c, "StandaloneSpirv-OpTypeFloat-10370"), interface, item,
                    "holds a bfloat16, which no input or output may");
    if (item->type->reaches & HOLDS_FLOAT8)
        reject_item(citing(c, "StandaloneSpirv-OpTypeFloat-10823"), interface, item,
                    "holds an 8-bit float, which no input or output may");
}

static void count_workgroup_item(Checker *c, Interface *interface, const InterfaceItem *item)
{
    bool is_a_block = decorated(c, item->type->id, DecorationBlock);
    interface->workgroup_variables++;
    interface->workgroup_blocks += is_a_block;
    interface->aliased_blocks += is_a_block && decorated(c, item->id, DecorationAliased);
    if (is_a_block)
        expect_enabled(c, interface->entry->inst, item->operand, rule_for_block(StorageClassWorkgroup));
    else if (inst_opcode(item->inst) == OpUntypedVariableKHR && c->shader)
        reject_item(c, interface, item, "is an untyped Workgroup variable, and so must hold a Block");
}

/* SPV_KHR_workgroup_memory_explicit_layout: all blocks are views of the same memory. */
static void check_workgroup_blocks(Checker *c, const Interface *interface)
{
    if (!interface->workgroup_blocks || has_capability(c, CapabilityUntypedPointersKHR))
        return;
    if (interface->workgroup_blocks != interface->workgroup_variables)
        reject(c, interface->entry->inst, WHOLE_INST, "either all of its Workgroup variables are Blocks, or none");
    else if (interface->workgroup_blocks > 1 && interface->aliased_blocks != interface->workgroup_blocks)
        reject(c, interface->entry->inst, WHOLE_INST, "it has several Workgroup Blocks, so each must be Aliased");
}

static void check_item(Checker *c, Interface *interface, Locations *locations, InterfaceItem *item)
{
    if (!inst_is_variable(item->inst)) {
        reject_item(c, interface, item, "is in the interface, but is no variable");
        return;
    }
    uint32_t *listed = &interface->listed[id_slot(c->module, item->id)];
    bool is_repeated = *listed == interface->stamp;
    *listed = interface->stamp;
    item->storage = item->inst[Variable_StorageClass];
    item->type = variable_type(c, item->inst);
    if (item->storage == StorageClassFunction)
        reject_item(c, interface, item, "is in the interface, but is no global variable");
    else if (!is_interface_variable(c, item->inst))
        reject_item(c, interface, item, "is no Input or Output variable, as before SPIR-V 1.4 the interface's must be");
    else if (is_repeated && c->minor >= 4)
        reject_item(c, interface, item, "is in the interface twice");
    check_single(c, interface, item);
    check_built_in_item(c, interface, item);
    if (item->storage == StorageClassWorkgroup)
        count_workgroup_item(c, interface, item);
    if (c->vulkan && storage_in(item->storage, IN_INPUT_OR_OUTPUT) && !is_repeated && !is_broken(c, item->inst)) {
        check_stage_variable(c, interface, item);
        claim_locations(c, locations, interface->entry, item->inst);
    }
}

static void check_all_listed(Checker *c, const Interface *interface, const VariableList *used)
{
    const EntryPoint *entry = interface->entry;
    uint32_t missing = 0;
    VEC_EACH(Inst, variable, used) {
        Id id = inst_result(*variable);
        if (!is_interface_variable(c, *variable) || interface->listed[id_slot(c->module, id)] == interface->stamp)
            continue;
        if (missing++ == 0) {
            reject(c, entry->inst, WHOLE_INST, "\"%.*s\" uses %s, which is missing from its interface",
                   STR_ARG(entry->name), id_name(c, id));
            note_defined(c, id);
        } else if (missing <= MOST_MISSING_NAMED) {
            add_note(c, *variable, "%s is missing too", id_name(c, id));
        }
    }
}

static void check_push_constants(Checker *c, const EntryPoint *entry, const VariableList *used)
{
    Id earlier = 0;
    VEC_EACH(Inst, variable, used) {
        if ((*variable)[Variable_StorageClass] != StorageClassPushConstant)
            continue;
        if (earlier)
            reject(citing(c, "StandaloneSpirv-OpEntryPoint-06674"), entry->inst, WHOLE_INST,
                   "\"%.*s\" uses two blocks of push constants, %s and %s", STR_ARG(entry->name), id_name(c, earlier),
                   id_name(c, inst_result(*variable)));
        earlier = inst_result(*variable);
    }
}

void check_interfaces(Checker *c)
{
    uint32_t *listed = NEW_ARRAY(c->arena, uint32_t, c->module->slot_count);
    Locations *locations = c->vulkan ? locations_new(c) : NULL;
    Map built_ins = {0};
    VariableList used = {0};
    VEC_EACH(EntryPoint, entry, &c->annotations->entry_points) {
        if (!function_by_id(&c->functions, entry->function))
            continue;
        Interface interface = {entry, module_offset(c->module, entry->inst), listed, .built_ins = &built_ins};
        for (const Id *id = entry->interface; id < entry->interface + entry->interface_count; id++) {
            InterfaceItem item = {.id = *id, .operand = (uint32_t)(id - entry->inst), .inst = id_def(c->module, *id)};
            check_item(c, &interface, locations, &item);
        }
        if (locations)
            check_claims(c, locations, entry);
        check_workgroup_blocks(c, &interface);
        find_used_variables(c, function_by_id(&c->functions, entry->function), &used);
        check_all_listed(c, &interface, &used);
        if (c->vulkan && !has_capability(c, CapabilityPushConstantBanksNV))
            check_push_constants(c, entry, &used);
    }
}
