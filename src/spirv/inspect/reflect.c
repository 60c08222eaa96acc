/* The reflection of <whorl/reflect.h>. Each type and variable is described once, however many others lead to it. */
#include "spirv/inspect/reflect.h"

#include "spirv/analysis/parts.h"
#include "spirv/analysis/types.h"

static WhorlDescriptorType descriptor_of_image(Inst image, WhorlDescriptorType when_sampled)
{
    bool is_storage = inst_at(image, TypeImage_Sampled) == SAMPLED_AS_STORAGE;
    switch (inst_at(image, TypeImage_Dim)) {
    case DimSubpassData: return WHORL_DESCRIPTOR_INPUT_ATTACHMENT;
    case DimBuffer: return is_storage ? WHORL_DESCRIPTOR_STORAGE_TEXEL_BUFFER : WHORL_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    default: return is_storage ? WHORL_DESCRIPTOR_STORAGE_IMAGE : when_sampled;
    }
}

static WhorlDescriptorType descriptor_of(const Reflection *r, uint32_t storage_class, Id element)
{
    Inst type = id_def(r->module, element);
    if (storage_class == StorageClassStorageBuffer || has_decoration(r->annotations, element, DecorationBufferBlock))
        return WHORL_DESCRIPTOR_STORAGE_BUFFER;
    if (storage_class == StorageClassUniform)
        return WHORL_DESCRIPTOR_UNIFORM_BUFFER;
    switch (inst_opcode(type)) {
    case OpTypeSampler: return WHORL_DESCRIPTOR_SAMPLER;
    case OpTypeImage: return descriptor_of_image(type, WHORL_DESCRIPTOR_SAMPLED_IMAGE);
    case OpTypeSampledImage:
        return descriptor_of_image(id_def(r->module, type[TypeSampledImage_ImageType]),
                                   WHORL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER);
    case OpTypeAccelerationStructureKHR: return WHORL_DESCRIPTOR_ACCELERATION_STRUCTURE;
    case OpTypeTensorARM: return WHORL_DESCRIPTOR_TENSOR;
    default: return WHORL_DESCRIPTOR_NONE;
    }
}

const char *descriptor_name(WhorlDescriptorType type)
{
    switch (type) {
    case WHORL_DESCRIPTOR_SAMPLER: return "sampler";
    case WHORL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER: return "combined_image_sampler";
    case WHORL_DESCRIPTOR_SAMPLED_IMAGE: return "sampled_image";
    case WHORL_DESCRIPTOR_STORAGE_IMAGE: return "storage_image";
    case WHORL_DESCRIPTOR_UNIFORM_TEXEL_BUFFER: return "uniform_texel_buffer";
    case WHORL_DESCRIPTOR_STORAGE_TEXEL_BUFFER: return "storage_texel_buffer";
    case WHORL_DESCRIPTOR_UNIFORM_BUFFER: return "uniform_buffer";
    case WHORL_DESCRIPTOR_STORAGE_BUFFER: return "storage_buffer";
    case WHORL_DESCRIPTOR_INPUT_ATTACHMENT: return "input_attachment";
    case WHORL_DESCRIPTOR_ACCELERATION_STRUCTURE: return "acceleration_structure";
    case WHORL_DESCRIPTOR_TENSOR: return "tensor";
    default: return "";
    }
}

static uint32_t descriptor_count(const Reflection *r, Id type)
{
    uint64_t count = 1;
    for (Id inner = type_without_arrays(r->module, type); type != inner && type_is_array(r->module, type) && count;
         type = type_element(r->module, type)) {
        /* In a module that is not valid an array may hold itself. */
        if (id_def(r->module, type_element(r->module, type)) >= id_def(r->module, type))
            break;
        count = MIN(layout_times(count, constants_part_count(r->constants, type)), UINT32_MAX);
    }
    return (uint32_t)count;
}

/* Front ends mark a block's members rather than its variable. */
static bool has_access(const Reflection *r, Id variable, Id block, uint32_t decoration)
{
    Inst type = id_def(r->module, block);
    uint32_t marked = 0, count = inst_opcode(type) == OpTypeStruct ? part_count(r->module, type) : 0;
    while (marked < count && find_member_decoration(r->annotations, block, marked, decoration))
        marked++;
    return has_decoration(r->annotations, variable, decoration) || (count && marked == count);
}

/* The index of the word that holds the value of a decoration, if only this id has it. */
static uint32_t decoration_word(const Reflection *r, Id id, uint32_t kind)
{
    const Annotation *decoration = find_decoration(r->annotations, id, kind);
    bool is_own = decoration && decoration->operand_count && decoration->inst[Decorate_Target] == id;
    return is_own ? module_offset(r->module, decoration->operands) : WHORL_ABSENT;
}

WhorlVariable *new_reflected_variable(Reflection *r, Id id, Id type, uint32_t storage_class)
{
    uint32_t stages = r->stages[id_slot(r->module, id)];
    const WhorlTypeInfo *info = type ? reflect_type(r, type) : NULL;
    WhorlVariable *variable = r->variable_at[id_slot(r->module, id)] = NEW(r->arena, WhorlVariable);
    *variable = (WhorlVariable){
        .id = id,
        .name = reflection_keep(r, name_of(r->annotations, id)),
        .type = info ? info->text : "",
        .storage_class = storage_class,
        .set = decoration_value(r->annotations, id, DecorationDescriptorSet, WHORL_ABSENT),
        .binding = decoration_value(r->annotations, id, DecorationBinding, WHORL_ABSENT),
        .location = decoration_value(r->annotations, id, DecorationLocation, WHORL_ABSENT),
        .built_in = decoration_value(r->annotations, id, DecorationBuiltIn, WHORL_ABSENT),
        .descriptor_type = WHORL_DESCRIPTOR_NONE,
        .descriptor_count = 1,
        .stages = stages & ~USED_OTHERWISE,
        .is_used = stages != 0,
        .module = r->module_index,
        .type_info = info,
        .input_attachment_index = decoration_value(r->annotations, id, DecorationInputAttachmentIndex, WHORL_ABSENT),
        .format_name = "",
        .semantic = "",
        .set_word = decoration_word(r, id, DecorationDescriptorSet),
        .binding_word = decoration_word(r, id, DecorationBinding),
    };
    return variable;
}

static const WhorlImageType *image_in(Reflection *r, Id type)
{
    Id sampled = type_operand(r->module, type, OpTypeSampledImage, TypeSampledImage_ImageType),
       image = sampled ? sampled : type;
    return id_opcode(r->module, image) == OpTypeImage ? reflect_type(r, image)->image : NULL;
}

static uint64_t lowest_offset(const Reflection *r, const WhorlStruct *block)
{
    uint64_t lowest = block->size;
    for (uint32_t i = 0; i < block->member_count && lowest; i++)
        lowest = MIN(lowest, layout_of_member(r->layouts, block->id, i).offset);
    return lowest;
}

static const WhorlVariable *reflect_variable(Reflection *r, Inst inst)
{
    Id id = inst_result(inst), type = variable_data_type(r->module, inst),
       element = type_without_arrays(r->module, type);
    uint32_t storage_class = inst[Variable_StorageClass];
    if (r->variable_at[id_slot(r->module, id)])
        return r->variable_at[id_slot(r->module, id)];
    WhorlVariable *variable = new_reflected_variable(r, id, type, storage_class);
    variable->structure = reflect_struct_in(r, type);
    variable->size = variable->structure ? variable->structure->size : 0;
    variable->offset = variable->structure ? lowest_offset(r, variable->structure) : 0;
    variable->image = image_in(r, element);
    variable->descriptor_type = descriptor_of(r, storage_class, element);
    variable->descriptor_count = descriptor_count(r, type);
    variable->read_only = has_access(r, id, element, DecorationNonWritable);
    variable->write_only = has_access(r, id, element, DecorationNonReadable);
    return variable;
}

static const WhorlVariable *reflect_argument(Reflection *r, Inst parameter)
{
    Id id = inst_result(parameter), type = inst_type(parameter), pointee = type_pointee(r->module, type);
    if (r->variable_at[id_slot(r->module, id)])
        return r->variable_at[id_slot(r->module, id)];
    bool by_value = false, no_write = false;
    EACH_ANNOTATION(decoration, decorations_of(r->annotations, id)) {
        if (decoration->kind != DecorationFuncParamAttr)
            continue;
        by_value |= decoration->operands[0] == FunctionParameterAttributeByVal;
        no_write |= decoration->operands[0] == FunctionParameterAttributeNoWrite;
    }
    type = by_value && pointee ? pointee : type;
    WhorlVariable *argument = new_reflected_variable(r, id, type, type_storage_class(r->module, type));
    Inst image = id_def(r->module, type);
    uint32_t access =
        inst_opcode(image) == OpTypeImage ? inst_at(image, TypeImage_AccessQualifier) : AccessQualifierReadWrite;
    argument->size = layout_of_type(r->layouts, type).size;
    argument->structure = reflect_struct_in(r, pointee ? pointee : type);
    argument->image = image_in(r, type);
    argument->read_only =
        no_write || access == AccessQualifierReadOnly || argument->storage_class == StorageClassUniformConstant;
    argument->write_only = access == AccessQualifierWriteOnly;
    argument->is_used = true;
    return argument;
}

static bool has_workgroups(uint32_t model)
{
    switch (model) {
    case ExecutionModelGLCompute:
    case ExecutionModelKernel:
    case ExecutionModelTaskNV:
    case ExecutionModelMeshNV:
    case ExecutionModelTaskEXT:
    case ExecutionModelMeshEXT: return true;
    default: return false;
    }
}

/* All but its inputs and outputs. */
static WhorlEntryInfo *reflect_entry(Reflection *r, const EntryPoint *entry)
{
    Variables arguments = {0};
    const Function *function = function_by_id(&r->functions, entry->function);
    for (uint32_t i = 0; function && i < function->parameter_count; i++)
        vec_push(r->arena, &arguments, reflect_argument(r, function->parameters[i]));
    WhorlEntryInfo info = {.name = reflection_keep(r, entry->name),
                           .model = entry->model,
                           .function = entry->function,
                           .arguments = arguments.items,
                           .argument_count = arguments.count,
                           .module = r->module_index};
    info.has_workgroup_size =
        has_workgroups(entry->model) &&
        constants_workgroup_size(r->constants, r->annotations, entry->function, info.workgroup_size);
    return arena_copy(r->arena, &info, sizeof info);
}

static void add_interface(Reflection *r, const EntryPoint *entry, WhorlEntryInfo *info)
{
    Variables inputs = reflect_interface(r, entry, StorageClassInput),
              outputs = reflect_interface(r, entry, StorageClassOutput);
    info->inputs = inputs.items;
    info->input_count = inputs.count;
    info->outputs = outputs.items;
    info->output_count = outputs.count;
}

static const char *value_text(Reflection *r, Id type, uint64_t bits)
{
    Text text = text_in(r->arena);
    if (type_is_bool(r->module, type))
        put(&text, bits ? "true" : "false");
    else if (type_is_float(r->module, type))
        put_shortest_float(&text, type_float_format(r->module, type), bits);
    else if (type_is_signed(r->module, type))
        put_signed(&text, sign_extend(bits, type_width(r->module, type)));
    else
        put_unsigned(&text, bits);
    return text_str(&text).data;
}

static const WhorlSpecConstant *reflect_spec_constant(Reflection *r, Inst inst)
{
    Id id = inst_result(inst), type = inst_type(inst);
    const Constant *value = constant_of(r->constants, id);
    const WhorlTypeInfo *info = reflect_type(r, type);
    WhorlSpecConstant constant = {.id = id,
                                  .spec_id = decoration_value(r->annotations, id, DecorationSpecId, WHORL_ABSENT),
                                  .name = reflection_keep(r, name_of(r->annotations, id)),
                                  .type = info->text,
                                  .size = (uint32_t)layout_of_type(r->layouts, type).size,
                                  .default_bits = value ? value->bits : 0,
                                  .module = r->module_index,
                                  .type_info = info};
    constant.default_text = value_text(r, type, constant.default_bits);
    return arena_copy(r->arena, &constant, sizeof constant);
}

static bool is_heap(const Reflection *r, Inst variable)
{
    uint32_t built_in = decoration_value(r->annotations, inst_result(variable), DecorationBuiltIn, WHORL_ABSENT);
    return built_in == BuiltInSamplerHeapEXT || built_in == BuiltInResourceHeapEXT;
}

static bool is_resource(const Reflection *r, Inst variable)
{
    uint32_t storage_class = variable[Variable_StorageClass];
    bool holds_descriptors = storage_class == StorageClassUniform || storage_class == StorageClassUniformConstant ||
                             storage_class == StorageClassStorageBuffer;
    return (holds_descriptors && !r->is_kernel) ||
           has_decoration(r->annotations, inst_result(variable), DecorationBinding);
}

static void reflect_globals(Reflection *r)
{
    Variables resources = {0}, heaps = {0}, push_constants = {0};
    VEC(const WhorlSpecConstant *) constants = {0};
    EACH_GLOBAL(inst, r->module) {
        if (opcode_is_type(inst_opcode(inst)))
            count_locations(r, inst);
        else if (inst_is_variable(inst) && is_heap(r, inst))
            vec_push(r->arena, &heaps, reflect_variable(r, inst));
        else if (inst_is_variable(inst) && is_resource(r, inst))
            vec_push(r->arena, &resources, reflect_variable(r, inst));
        else if (inst_is_variable(inst) && inst[Variable_StorageClass] == StorageClassPushConstant)
            vec_push(r->arena, &push_constants, reflect_variable(r, inst));
        else if (inst_type(inst) && has_decoration(r->annotations, inst_result(inst), DecorationSpecId))
            vec_push(r->arena, &constants, reflect_spec_constant(r, inst));
    }
    r->result = (WhorlReflection){.resources = resources.items,
                                  .push_constants = push_constants.items,
                                  .spec_constants = constants.items,
                                  .resource_count = resources.count,
                                  .push_constant_count = push_constants.count,
                                  .spec_constant_count = constants.count,
                                  .heaps = heaps.items,
                                  .heap_count = heaps.count};
}

/* Vulkan wants multiples of four bytes, and a stage in one range only. Stages with equal ranges share one. */
void reflect_push_ranges(Reflection *r)
{
    enum { UNIT = 4, MAX_END = UINT32_MAX / 2 + 1 - UNIT };
    uint32_t left = 0;
    for (uint32_t i = 0; i < r->result.push_constant_count; i++)
        left |= r->result.push_constants[i]->stages;
    VEC(WhorlPushRange *) ranges = {0};
    for (; left; left &= left - 1) {
        uint32_t stage = left & ~(left - 1), at = 0;
        uint64_t begin = MAX_END, end = 0;
        for (uint32_t i = 0; i < r->result.push_constant_count; i++) {
            const WhorlVariable *block = r->result.push_constants[i];
            if (block->stages & stage) {
                begin = MIN(begin, block->offset / UNIT * UNIT);
                end = MAX(end, MIN((block->size + UNIT - 1) / UNIT * UNIT, MAX_END));
            }
        }
        if (end <= begin)
            continue;
        WhorlPushRange range = {0, (uint32_t)begin, (uint32_t)(end - begin)};
        while (at < ranges.count && (ranges.items[at]->offset != range.offset || ranges.items[at]->size != range.size))
            at++;
        if (at == ranges.count)
            vec_push(r->arena, &ranges, arena_copy(r->arena, &range, sizeof range));
        ranges.items[at]->stages |= stage;
    }
    r->result.push_ranges = (const WhorlPushRange *const *)ranges.items;
    r->result.push_range_count = ranges.count;
}

Reflection *reflect_part(Job *job, Arena *arena, const Module *module, uint32_t module_index)
{
    Arena *scratch = job->arena;
    Reflection *r = NEW(arena, Reflection);
    *r = (Reflection){.arena = arena,
                      .module = module,
                      .module_index = module_index,
                      .annotations = annotations_of(scratch, module),
                      .describer = describer_of(job, module)};
    r->is_kernel = r->annotations->memory_model[MemoryModel_MemoryModel] == MemoryModelOpenCL;
    r->constants = constants_evaluate(scratch, r->annotations, NULL, 0);
    r->layouts = layouts_of(scratch, r->annotations, r->constants, r->is_kernel ? LAYOUT_OPENCL : LAYOUT_EXPLICIT);
    r->functions = functions_of(scratch, module);
    r->stages = stages_using(scratch, r->annotations, &r->functions);
    r->variable_at = NEW_ARRAY(scratch, WhorlVariable *, module->slot_count);
    r->type_at = NEW_ARRAY(scratch, WhorlTypeInfo *, module->slot_count);
    r->location_counts = NEW_ARRAY(scratch, uint32_t, module->slot_count);
    reflect_globals(r);
    reflect_push_ranges(r);

    uint32_t count = r->result.entry_point_count = r->annotations->entry_points.count;
    WhorlEntryInfo **entries = NEW_UNSET(arena, WhorlEntryInfo *, count);
    for (uint32_t i = 0; i < count; i++)
        entries[i] = reflect_entry(r, &r->annotations->entry_points.items[i]);
    finish_types(r);
    /* The structs that come after this have no layout in memory. */
    r->result.struct_count = r->structs.count;
    for (uint32_t i = 0; i < count; i++)
        add_interface(r, &r->annotations->entry_points.items[i], entries[i]);
    finish_types(r);
    r->result.entry_points = (const WhorlEntryInfo *const *)entries;
    r->result.structs = r->structs.items;
    r->result.types = (const WhorlTypeInfo *const *)r->types.items;
    r->result.type_count = r->types.count;
    return r;
}

Reflection *reflect(Job *job, const Module *module)
{
    return reflect_part(job, arena_new(job), module, 0);
}

WhorlStatus whorl_reflect(WhorlContext *context, const WhorlModule *module, WhorlReflection **reflection)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        Reflection *r = reflect(&job, module);
        arena_keep(r->arena);
        *reflection = &r->result;
    }
    return job_end(&job);
}

void whorl_reflection_free(WhorlReflection *reflection)
{
    if (reflection)
        arena_free(((Reflection *)reflection)->arena);
}
