/* What a driver must be given for an entry point: its reflection as parameters, to be matched with bindings. */
#include "run/device/device.h"

#include "run/runtime/runtime.h"
#include "spirv/analysis/types.h"
#include "spirv/inspect/reflect.h"

#include <inttypes.h>
#include <whorl/limits.h>

typedef struct ParameterLister {
    Job *job;
    WhorlDevice *device;
    const CpuSource *source;
    const WhorlCompileOptions *options;
    const Layouts *layouts; /* After specialization, unlike the reflection's. */
    const uint32_t *users;  /* By slot: not 0 for what the entry point uses. */
    Map taken;              /* The sets and bindings that have slots, to the first of them. */
} ParameterLister;

static bool is_used(const ParameterLister *l, Id id)
{
    return l->users[id_slot(l->source->module, id)] != 0;
}

static DeviceSlot slot_for(const ParameterLister *l, const WhorlVariable *variable, WhorlParameterKind kind, Id type)
{
    Arena *arena = l->device->arena;
    const char *block_name = variable->structure && !l->device->is_kernel ? variable->structure->name : "";
    return (DeviceSlot){
        {.kind = kind,
         .name = arena_format(arena, "%s", variable->name),
         .block_name = arena_format(arena, "%s", block_name),
         .id = variable->id,
         .scalar = cpu_scalar_of_type(l->source->module, type, !l->device->is_kernel),
         .written = (kind == WHORL_PARAMETER_BUFFER || kind == WHORL_PARAMETER_IMAGE) && !variable->read_only},
        .descriptor = variable->descriptor_type};
}

/* `otherwise` for a type that is no image and no sampler. */
static WhorlParameterKind kind_of_type(const Module *module, Id type, WhorlParameterKind otherwise)
{
    if (image_declaration(module, type))
        return WHORL_PARAMETER_IMAGE;
    return id_opcode(module, type) == OpTypeSampler ? WHORL_PARAMETER_SAMPLER : otherwise;
}

/* A driver's result would be undefined for a storage image whose format is not the one that the module states. */
static void describe_image(const ParameterLister *l, DeviceSlot *slot, Inst declaration, WhorlBinding at)
{
    const WhorlImage *given = find_image(l->options->images, l->options->image_count, at);
    slot->image = image_type_of(declaration);
    if (given) {
        uint32_t stated = slot->image.format,
                 format = given->format || !stated ? format_named(l->job, given->format) : stated;
        bool differs = stated && stated != format && declaration[TypeImage_Sampled] == SAMPLED_AS_STORAGE;
        if (slot->is_used && (differs || !image_suits(l->source->module, declaration, format)))
            fail_with(l->job, WHORL_MISUSE, place_of_file(&l->device->source), "the type of %s rules out the format %s",
                      describe_slot(l->job->arena, l->device, slot), whorl_texel_format_name(format));
        slot->image.format = (uint8_t)format;
        WhorlImage kept = *given;
        kept.format = NULL;
        slot->described = arena_copy(l->device->arena, &kept, sizeof kept);
    }
    slot->parameter.format = whorl_texel_format_name(slot->image.format);
    slot->parameter.scalar = texel_formats[slot->image.format].about.scalar;
}

/* Adds what the options say of its image and its sampler. A sampler counts as bound, unless nobody needs it. */
static void add_slot(const ParameterLister *l, DeviceSlot slot)
{
    const Module *module = l->source->module;
    WhorlBinding at = {slot.parameter.set, slot.parameter.binding, slot.parameter.element};
    Id type = id_type(module, slot.parameter.id);
    type = type_without_arrays(module, type_is_pointer(module, type) ? type_pointee(module, type) : type);
    if (slot.parameter.kind == WHORL_PARAMETER_IMAGE)
        describe_image(l, &slot, image_declaration(module, type), at);
    slot.sampler = find_sampler(l->job, l->options->samplers, l->options->sampler_count, at);
    if (slot.sampler.unnormalized && (slot.sampler.compare || slot.sampler.address == WHORL_ADDRESS_REPEAT ||
                                      slot.sampler.address == WHORL_ADDRESS_MIRROR))
        device_lacks(l->job, l->device, "a device's unnormalized sampler can neither repeat nor compare");
    if (slot.parameter.kind == WHORL_PARAMETER_SAMPLER) {
        slot.is_bound = slot.parameter.required || slot.sampler.element == at.element;
        slot.parameter.required = false;
    }
    vec_push(l->device->arena, &l->device->slots, slot);
}

static WhorlParameterKind argument_kind(const WhorlVariable *argument)
{
    switch (argument->storage_class) {
    case WHORL_ABSENT: return WHORL_PARAMETER_VALUE;
    case StorageClassWorkgroup: return WHORL_PARAMETER_SHARED;
    default: return WHORL_PARAMETER_BUFFER;
    }
}

static void add_argument(ParameterLister *l, const WhorlVariable *argument, uint32_t index)
{
    const Module *module = l->source->module;
    Id type = id_type(module, argument->id), held = type_is_pointer(module, type) ? type_pointee(module, type) : type;
    WhorlParameterKind kind = kind_of_type(module, type, argument_kind(argument));
    bool is_value = kind == WHORL_PARAMETER_VALUE;
    if (is_value && !type_is_scalar(module, held) && !type_element(module, held) &&
        id_opcode(module, held) != OpTypeStruct)
        device_lacks(l->job, l->device, "argument %u is a pipe or a queue, which whorl cannot bind", index);
    DeviceSlot slot = slot_for(l, argument, kind, held);
    slot.parameter.binding = index;
    slot.parameter.required = slot.is_used = true;
    if (is_value) {
        Layout layout = layout_of_type(l->layouts, held);
        slot.padded_size = layout.size;
        /* A vector of three may come without its padding. */
        slot.parameter.least_size =
            type_is_vector(module, held) ? layout.stride * type_component_count(module, held) : layout.size;
    }
    if (kind == WHORL_PARAMETER_IMAGE)
        slot.parameter.written = inst_at(id_def(module, type), TypeImage_AccessQualifier) != AccessQualifierReadOnly;
    add_slot(l, slot);
}

/* Variables with one binding are views of the same buffers. */
static void add_elements(ParameterLister *l, DeviceSlot slot, uint32_t count)
{
    WhorlDevice *device = l->device;
    uint32_t *first = map_at(l->job->arena, &l->taken, pair_key(slot.parameter.binding + 1, slot.parameter.set));
    if (!*first) {
        *first = device->slots.count + 1;
        for (; slot.parameter.element < count; slot.parameter.element++)
            add_slot(l, slot);
        return;
    }
    for (uint32_t i = 0, at = *first - 1; i < count && slot.is_used; i++, at++) {
        DeviceSlot *known = &device->slots.items[at];
        if (at == device->slots.count || known->parameter.element != i || known->descriptor != slot.descriptor)
            device_lacks(l->job, device, "the variables of binding %u.%u differ in their kind or number of descriptors",
                         slot.parameter.set, slot.parameter.binding);
        known->parameter.least_size = MAX(known->parameter.least_size, slot.parameter.least_size);
        known->parameter.required |= slot.parameter.required;
        known->parameter.written |= slot.parameter.written;
    }
}

static void add_resource(ParameterLister *l, const WhorlVariable *variable)
{
    const Module *module = l->source->module;
    Id type = variable_data_type(module, id_def(module, variable->id)), block = type_without_arrays(module, type);
    bool pushed = variable->storage_class == StorageClassPushConstant,
         is_uniform = variable->descriptor_type == WHORL_DESCRIPTOR_UNIFORM_BUFFER;
    bool is_open = id_opcode(module, type) == OpTypeRuntimeArray, used = is_used(l, variable->id);
    uint64_t count = 1;
    if (block != type)
        count = is_open ? WHORL_MAX_DESCRIPTOR_ARRAY : constants_part_count(l->source->constants, type);
    bool can_bind = pushed || variable->descriptor_type <= WHORL_DESCRIPTOR_STORAGE_BUFFER;
    if (used && !can_bind)
        device_lacks(l->job, l->device, "binding %u.%u is no buffer, image or sampler, and whorl can bind only those",
                     variable->set, variable->binding);
    if (used && count > WHORL_MAX_DESCRIPTOR_ARRAY)
        device_lacks(l->job, l->device, "binding %u.%u is an array of more than %u descriptors", variable->set,
                     variable->binding, WHORL_MAX_DESCRIPTOR_ARRAY);
    if (!can_bind)
        return;
    DeviceSlot slot =
        slot_for(l, variable,
                 kind_of_type(module, block, pushed ? WHORL_PARAMETER_PUSH_CONSTANTS : WHORL_PARAMETER_BUFFER), type);
    slot.parameter.set = pushed ? WHORL_SET_PUSH_CONSTANTS : variable->set;
    slot.parameter.binding = pushed ? 0 : variable->binding;
    slot.parameter.least_size =
        used && slot.parameter.kind < WHORL_PARAMETER_IMAGE ? layout_of_type(l->layouts, block).size : 0;
    slot.parameter.required = used && !is_open;
    slot.parameter.written &= !is_uniform;
    slot.is_used = used;
    add_elements(l, slot, (uint32_t)MIN(count, WHORL_MAX_DESCRIPTOR_ARRAY));
}

static void add_resources(ParameterLister *l, const WhorlVariable *const *variables, uint32_t count)
{
    /* Those that are used come first, to decide what a binding is. */
    for (int used = 1; used >= 0; used--) {
        for (uint32_t i = 0; i < count; i++) {
            if (is_used(l, variables[i]->id) == used)
                add_resource(l, variables[i]);
        }
    }
}

/* Blocks lie over one another, and other variables side by side. */
static uint64_t workgroup_memory(const ParameterLister *l)
{
    const Module *module = l->source->module;
    uint64_t total = 0;
    EACH_GLOBAL(inst, module) {
        if (!inst_is_variable(inst) || inst[Variable_StorageClass] != StorageClassWorkgroup ||
            !is_used(l, inst_result(inst)))
            continue;
        Id type = variable_data_type(module, inst);
        uint64_t size = layout_of_type(l->layouts, type).size;
        total = has_decoration(l->source->annotations, type, DecorationBlock) ? MAX(total, size)
                                                                              : MIN(total + size, LAYOUT_HUGE);
    }
    return total;
}

/* A driver takes each SpecId once, and only those that the module has. */
static void add_specs(ParameterLister *l, const WhorlReflection *reflection, const WhorlCompileOptions *options)
{
    Map waiting = {0};
    for (size_t i = 0; i < options->spec_count; i++)
        *map_at(l->job->arena, &waiting, options->specs[i].spec_id) = true;
    for (uint32_t i = 0; i < reflection->spec_constant_count; i++) {
        const WhorlSpecConstant *constant = reflection->spec_constants[i];
        const Constant *value = constant_of(l->source->constants, constant->id);
        if (!value || !map_get(&waiting, constant->spec_id))
            continue;
        *map_at(l->job->arena, &waiting, constant->spec_id) = false;
        vec_push(l->device->arena, &l->device->specs, (DeviceSpec){constant->spec_id, constant->size, value->bits});
    }
}

void device_reflect(Job *job, WhorlDevice *device, const CpuSource *source, const WhorlCompileOptions *options)
{
    const Reflection *reflection = reflect(job, source->module);
    const WhorlReflection *all = &reflection->result;
    const WhorlEntryInfo *entry = all->entry_points[source->entry - source->annotations->entry_points.items];
    Annotations alone = *source->annotations;
    alone.entry_points.items = (EntryPoint *)source->entry;
    alone.entry_points.count = 1;
    ParameterLister l = {job,
                         device,
                         source,
                         options,
                         layouts_of(job->arena, source->annotations, source->constants,
                                    device->is_kernel ? LAYOUT_OPENCL : LAYOUT_EXPLICIT),
                         stages_using(job->arena, &alone, &reflection->functions)};
    for (uint32_t i = 0; i < entry->argument_count; i++)
        add_argument(&l, entry->arguments[i], i);
    add_resources(&l, all->resources, device->is_kernel ? 0 : all->resource_count);
    add_resources(&l, all->push_constants, all->push_constant_count);
    device->has_addresses =
        source->annotations->memory_model[MemoryModel_AddressingModel] == AddressingModelPhysicalStorageBuffer64;
    for (uint32_t i = 0; device->has_addresses && i < WHORL_MAX_ADDRESSED_BUFFERS; i++)
        vec_push(
            device->arena, &device->slots,
            (DeviceSlot){{.set = WHORL_SET_ADDRESSED, .binding = i, .name = "", .block_name = "", .written = true}});
    device->workgroup_memory = workgroup_memory(&l);
    add_specs(&l, all, options);
}

const char *describe_slot(Arena *arena, const WhorlDevice *device, const DeviceSlot *slot)
{
    return describe_parameter(arena, &slot->parameter, device->is_kernel);
}

PRINTF_LIKE(3) static void misuse(Job *job, const WhorlDevice *device, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vreport(job, WHORL_ERROR, WHORL_MISUSE, place_of_file(&device->source), format, arguments);
    va_end(arguments);
}

void device_match_bindings(Job *job, WhorlDevice *device, const WhorlBinding *bindings, size_t count)
{
    VEC_EACH(DeviceSlot, slot, &device->slots) {
        const WhorlParameter *parameter = &slot->parameter;
        for (size_t i = 0; i < count; i++) {
            if (bindings[i].set != parameter->set || bindings[i].binding != parameter->binding ||
                bindings[i].element != parameter->element)
                continue;
            slot->data = bindings[i].data;
            slot->size = bindings[i].size;
            slot->is_bound = slot->data || !slot->size || parameter->kind == WHORL_PARAMETER_SHARED;
        }
        if (!slot->is_bound && parameter->required)
            misuse(job, device, "%s is not bound", describe_slot(job->arena, device, slot));
        else if (slot->is_bound && slot->size < parameter->least_size)
            misuse(job, device, "%s has %zu bytes, but needs at least %" PRIu64,
                   describe_slot(job->arena, device, slot), slot->size, parameter->least_size);
        else if (slot_has_image(slot))
            slot->shape = image_shape_for(job, (ImageBinding){describe_slot(job->arena, device, slot),
                                                              place_of_file(&device->source), slot->image,
                                                              slot->described, slot->size});
    }
    job_stop_if_failed(job);
}
