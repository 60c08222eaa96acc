/* The reflection of <whorl/reflect.h>. Each struct and variable is described once, however many others lead to it, so
 * the result is no larger than the module. */
#include "spirv/inspect/reflect.h"

#include "spirv/analysis/parts.h"
#include "spirv/analysis/types.h"

typedef VEC(const WhorlVariable *) Variables;

static const char *keep(Reflection *r, Str text)
{
    return arena_copy_str(r->arena, text).data;
}

static const char *type_text(Reflection *r, Id type)
{
    const char **text = &r->type_texts[id_slot(r->module, type)];
    if (!*text)
        *text = keep(r, str_of(describe_type(&r->describer, type)));
    return *text;
}

/* The struct inside a type's arrays, or NULL. Its members are filled in later, which needs no recursion. */
static const WhorlStruct *struct_in(Reflection *r, Id type)
{
    type = type_without_arrays(r->module, type);
    if (id_opcode(r->module, type) != OpTypeStruct)
        return NULL;
    void **made = &r->made[id_slot(r->module, type)];
    if (!*made) {
        WhorlStruct *structure = *made = NEW(r->arena, WhorlStruct);
        *structure = (WhorlStruct){type, keep(r, name_of(r->annotations, type)), layout_of_type(r->layouts, type).size};
        vec_push(r->arena, &r->structs, structure);
    }
    return *made;
}

static void fill_members(Reflection *r, WhorlStruct *structure)
{
    PartList types = parts_of(r->arena, r->module, id_def(r->module, structure->id));
    uint32_t count = types.count;
    const WhorlMember **members = NEW_UNSET(r->arena, const WhorlMember *, count);
    for (uint32_t i = 0; i < count; i++) {
        Id type = types.ids[i];
        MemberLayout place = layout_of_member(r->layouts, structure->id, i);
        WhorlMember member = {.name = keep(r, member_name_of(r->annotations, structure->id, i)),
                              .type = type_text(r, type),
                              .offset = place.offset,
                              .size = place.layout.size,
                              .array_stride = type_is_array(r->module, type) ? place.layout.stride : 0,
                              .matrix_stride = place.matrix_stride,
                              .row_major = place.row_major,
                              .structure = struct_in(r, type)};
        members[i] = arena_copy(r->arena, &member, sizeof member);
    }
    structure->members = members;
    structure->member_count = count;
}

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

static WhorlVariable *new_variable(Reflection *r, Id id, Id type, uint32_t storage_class)
{
    uint32_t stages = r->stages[id_slot(r->module, id)];
    WhorlVariable *variable = r->made[id_slot(r->module, id)] = NEW(r->arena, WhorlVariable);
    *variable = (WhorlVariable){
        .id = id,
        .name = keep(r, name_of(r->annotations, id)),
        .type = type ? type_text(r, type) : "",
        .storage_class = storage_class,
        .set = decoration_value(r->annotations, id, DecorationDescriptorSet, WHORL_ABSENT),
        .binding = decoration_value(r->annotations, id, DecorationBinding, WHORL_ABSENT),
        .location = decoration_value(r->annotations, id, DecorationLocation, WHORL_ABSENT),
        .built_in = decoration_value(r->annotations, id, DecorationBuiltIn, WHORL_ABSENT),
        .descriptor_type = WHORL_DESCRIPTOR_NONE,
        .descriptor_count = 1,
        .stages = stages & ~USED_OTHERWISE,
        .is_used = stages != 0,
    };
    return variable;
}

static const WhorlVariable *reflect_variable(Reflection *r, Inst inst)
{
    Id id = inst_result(inst), type = variable_data_type(r->module, inst),
       element = type_without_arrays(r->module, type);
    uint32_t storage_class = inst[Variable_StorageClass];
    if (r->made[id_slot(r->module, id)])
        return r->made[id_slot(r->module, id)];
    WhorlVariable *variable = new_variable(r, id, type, storage_class);
    if (storage_class == StorageClassInput || storage_class == StorageClassOutput)
        return variable;
    variable->structure = struct_in(r, type);
    variable->size = variable->structure ? variable->structure->size : 0;
    variable->descriptor_type = descriptor_of(r, storage_class, element);
    variable->descriptor_count = descriptor_count(r, type);
    variable->read_only = has_access(r, id, element, DecorationNonWritable);
    variable->write_only = has_access(r, id, element, DecorationNonReadable);
    return variable;
}

static const WhorlVariable *reflect_argument(Reflection *r, Inst parameter)
{
    Id id = inst_result(parameter), type = inst_type(parameter), pointee = type_pointee(r->module, type);
    if (r->made[id_slot(r->module, id)])
        return r->made[id_slot(r->module, id)];
    bool by_value = false, no_write = false;
    EACH_ANNOTATION(decoration, decorations_of(r->annotations, id)) {
        if (decoration->kind != DecorationFuncParamAttr)
            continue;
        by_value |= decoration->operands[0] == FunctionParameterAttributeByVal;
        no_write |= decoration->operands[0] == FunctionParameterAttributeNoWrite;
    }
    type = by_value && pointee ? pointee : type;
    WhorlVariable *argument = new_variable(r, id, type, type_storage_class(r->module, type));
    Inst image = id_def(r->module, type);
    uint32_t access =
        inst_opcode(image) == OpTypeImage ? inst_at(image, TypeImage_AccessQualifier) : AccessQualifierReadWrite;
    argument->size = layout_of_type(r->layouts, type).size;
    argument->structure = struct_in(r, pointee ? pointee : type);
    argument->read_only =
        no_write || access == AccessQualifierReadOnly || argument->storage_class == StorageClassUniformConstant;
    argument->write_only = access == AccessQualifierWriteOnly;
    argument->is_used = true;
    return argument;
}

static Variables interface_of(Reflection *r, const EntryPoint *entry, uint32_t storage_class)
{
    Variables found = {0};
    for (uint32_t i = 0; i < entry->interface_count; i++) {
        Inst inst = id_def(r->module, entry->interface[i]);
        if (inst_is_variable(inst) && inst[Variable_StorageClass] == storage_class)
            vec_push(r->arena, &found, reflect_variable(r, inst));
    }
    return found;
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

static const WhorlEntryInfo *reflect_entry(Reflection *r, const EntryPoint *entry)
{
    Variables inputs = interface_of(r, entry, StorageClassInput), outputs = interface_of(r, entry, StorageClassOutput),
              arguments = {0};
    const Function *function = function_by_id(&r->functions, entry->function);
    for (uint32_t i = 0; function && i < function->parameter_count; i++)
        vec_push(r->arena, &arguments, reflect_argument(r, function->parameters[i]));
    WhorlEntryInfo info = {.name = keep(r, entry->name),
                           .model = entry->model,
                           .function = entry->function,
                           .inputs = inputs.items,
                           .outputs = outputs.items,
                           .arguments = arguments.items,
                           .input_count = inputs.count,
                           .output_count = outputs.count,
                           .argument_count = arguments.count};
    info.has_workgroup_size =
        has_workgroups(entry->model) &&
        constants_workgroup_size(r->constants, r->annotations, entry->function, info.workgroup_size);
    return arena_copy(r->arena, &info, sizeof info);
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
    WhorlSpecConstant constant = {.id = id,
                                  .spec_id = decoration_value(r->annotations, id, DecorationSpecId, WHORL_ABSENT),
                                  .name = keep(r, name_of(r->annotations, id)),
                                  .type = type_text(r, type),
                                  .size = (uint32_t)layout_of_type(r->layouts, type).size,
                                  .default_bits = value ? value->bits : 0};
    constant.default_text = value_text(r, type, constant.default_bits);
    return arena_copy(r->arena, &constant, sizeof constant);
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
    Variables resources = {0}, push_constants = {0};
    VEC(const WhorlSpecConstant *) constants = {0};
    EACH_GLOBAL(inst, r->module) {
        if (inst_is_variable(inst) && is_resource(r, inst))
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
                                  .spec_constant_count = constants.count};
}

Reflection *reflect(Job *job, const Module *module)
{
    Arena *arena = arena_new(job), *scratch = job->arena;
    Reflection *r = NEW(arena, Reflection);
    *r = (Reflection){.arena = arena,
                      .module = module,
                      .annotations = annotations_of(scratch, module),
                      .describer = describer_of(job, module)};
    r->is_kernel = r->annotations->memory_model[MemoryModel_MemoryModel] == MemoryModelOpenCL;
    r->constants = constants_evaluate(scratch, r->annotations, NULL, 0);
    r->layouts = layouts_of(scratch, r->annotations, r->constants, r->is_kernel ? LAYOUT_OPENCL : LAYOUT_EXPLICIT);
    r->functions = functions_of(scratch, module);
    r->stages = stages_using(scratch, r->annotations, &r->functions);
    r->made = NEW_ARRAY(scratch, void *, module->slot_count);
    r->type_texts = NEW_ARRAY(scratch, const char *, module->slot_count);
    reflect_globals(r);

    const WhorlEntryInfo **entries = NEW_UNSET(arena, const WhorlEntryInfo *, r->annotations->entry_points.count);
    VEC_EACH(const EntryPoint, entry, &r->annotations->entry_points)
        entries[r->result.entry_point_count++] = reflect_entry(r, entry);
    r->result.entry_points = entries;
    for (uint32_t i = 0; i < r->structs.count; i++)
        fill_members(r, r->structs.items[i]);
    r->result.structs = (const WhorlStruct *const *)r->structs.items;
    r->result.struct_count = r->structs.count;
    return r;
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
