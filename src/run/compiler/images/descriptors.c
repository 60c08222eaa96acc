/* Images and samplers as handles, and the variants that each handle may have.
 *
 * A variable of descriptors is a constant table of handles. Most handles are constants by the time that they are used.
 * One that comes from an array has the variants of that array, and one that a variable picks may have any
 * that its type has. The simplifier later drops the code for those that it cannot have after all. */
#include "run/compiler/images/images.h"

#include "spirv/analysis/types.h"

typedef struct TypedHandle {
    uint32_t handle;
    Id type;
} TypedHandle;

struct Descriptors {
    VEC(TypedHandle) all;
    Map tables; /* By region: the index of its constant in `constants`, plus one. */
    LirValues constants;
    LIR_TABLE(Words) variants;
    Map held_images; /* By the id of a variable: the handle that it always holds. */
};

static Descriptors *descriptors_of(Flattener *f)
{
    if (!f->descriptors) {
        f->descriptors = NEW(f->k->scratch, Descriptors);
        f->descriptors->variants.arena = f->k->scratch;
    }
    return f->descriptors;
}

static uint32_t sampler_handle(WhorlSampler sampler)
{
    return (sampler.linear ? HANDLE_LINEAR : 0) | (sampler.mip_linear ? HANDLE_MIP_LINEAR : 0) |
           (sampler.unnormalized ? HANDLE_UNNORMALIZED : 0) | (uint32_t)sampler.address << HANDLE_ADDRESS_SHIFT |
           (uint32_t)sampler.compare << HANDLE_COMPARE_SHIFT;
}

WhorlSampler image_sampler_of(uint32_t handle)
{
    return (WhorlSampler){.linear = handle & HANDLE_LINEAR,
                          .mip_linear = handle & HANDLE_MIP_LINEAR,
                          .unnormalized = handle & HANDLE_UNNORMALIZED,
                          .address = (WhorlAddressMode)(handle >> HANDLE_ADDRESS_SHIFT & WHORL_ADDRESS_BORDER),
                          .compare = (WhorlCompare)(handle >> HANDLE_COMPARE_SHIFT)};
}

static uint32_t constant_sampler(Inst inst)
{
    static const uint8_t modes[] = {[SamplerAddressingModeClamp] = WHORL_ADDRESS_BORDER,
                                    [SamplerAddressingModeRepeat] = WHORL_ADDRESS_REPEAT,
                                    [SamplerAddressingModeRepeatMirrored] = WHORL_ADDRESS_MIRROR};
    uint32_t mode = inst[ConstantSampler_SamplerAddressingMode];
    return sampler_handle((WhorlSampler){.linear = inst[ConstantSampler_SamplerFilterMode] == SamplerFilterModeLinear,
                                         .unnormalized = !inst[ConstantSampler_Param],
                                         .address = mode < COUNT_OF(modes) ? modes[mode] : WHORL_ADDRESS_CLAMP});
}

const char *image_name(Flattener *f, uint32_t handle)
{
    const Kernel *k = f->k;
    const CpuRegion *region = &k->regions.items[handle & HANDLE_REGION];
    const char *name = k->bytes.start + region->name;
    Text text = text_in(k->scratch);
    if (k->description.is_opencl)
        put_format(&text, "argument %u", region->binding);
    else
        put_format(&text, region->element ? "image %u.%u[%u]" : "image %u.%u", region->set, region->binding,
                   region->element);
    if (*name)
        put_format(&text, " (%s)", name);
    return text_str(&text).data;
}

/* Four channels that hold all that the shader can see. An OpenCL type does not tell, which gives 0. */
static uint32_t widest_format(const Module *module, Id sampled)
{
    if (!type_is_int(module, sampled))
        return type_is_float(module, sampled) ? ImageFormatRgba32f : 0;
    if (type_width(module, sampled) == 64)
        return type_is_signed(module, sampled) ? ImageFormatR64i : ImageFormatR64ui;
    return type_is_signed(module, sampled) ? ImageFormatRgba32i : ImageFormatRgba32ui;
}

static bool is_read_only(const Kernel *k, Inst declaration, Id id)
{
    if (k->description.is_opencl)
        return inst_at(declaration, TypeImage_AccessQualifier) == AccessQualifierReadOnly;
    return declaration[TypeImage_Sampled] == SAMPLED_WITH_SAMPLER ||
           (has_decoration(k->source->annotations, id, DecorationNonWritable) &&
            !has_decoration(k->source->annotations, id, DecorationAliased));
}

/* Run-time arrays of several types may share a binding, so there an image that does not suit is another's. */
static uint32_t add_image(Flattener *f, Inst declaration, Id id, WhorlBinding at, bool is_optional)
{
    Kernel *k = f->k;
    const Module *module = k->source->module;
    const WhorlImage *given = find_image(k->options.images, k->options.image_count, at);
    CpuImageType type = image_type_of(declaration);
    if (given && given->format)
        type.format = (uint8_t)format_named(k->job, given->format);
    bool suits = !type.format || image_suits(module, declaration, type.format);
    if (!suits && is_optional)
        return 0;
    uint32_t format = type.format ? type.format : widest_format(module, declaration[TypeImage_SampledType]);
    type.format = (uint8_t)(format ? format : ImageFormatRgba32f);
    if (!f->image_shapes)
        f->image_shapes = cpu_add_region(k, (CpuRegion){.kind = CPU_DATA, .constant = true, .holds_shapes = true});
    uint32_t region = cpu_add_region(k, (CpuRegion){.kind = CPU_BUFFER,
                                                    .set = at.set,
                                                    .binding = at.binding,
                                                    .element = at.element,
                                                    .name = cpu_string(k, name_of(k->source->annotations, id)),
                                                    .id = id,
                                                    .required = k->description.is_opencl,
                                                    .is_used = k->description.is_opencl,
                                                    .constant = is_read_only(k, declaration, id),
                                                    .image = type});
    if (region > HANDLE_REGION)
        fail_with(k->job, WHORL_TOO_LARGE, cpu_place(k, 0), "the kernel has more than %d descriptors", HANDLE_REGION);
    if (!suits)
        fail_with(k->job, WHORL_MISUSE, module_place(module, id_def(module, id)),
                  "%s holds %u-bit %s, so its format cannot be %s", image_name(f, region),
                  type_width(module, declaration[TypeImage_SampledType]),
                  type_is_int(module, declaration[TypeImage_SampledType]) ? "integers" : "floats",
                  texel_formats[format].about.name);
    k->regions.items[f->image_shapes].size = (region + 1) * sizeof(CpuImageShape);
    return region | format << HANDLE_FORMAT_SHIFT;
}

LirValue *flat_declare_descriptor(Flattener *f, Id id, Id type, WhorlBinding at, bool is_optional)
{
    const Kernel *k = f->k;
    Inst image = image_declaration(k->source->module, type);
    Opcode opcode = id_opcode(k->source->module, type);
    if (!image && opcode != OpTypeSampler)
        return NULL;
    uint32_t handle = image ? add_image(f, image, id, at, is_optional) : 0;
    if (opcode != OpTypeImage)
        handle |= sampler_handle(find_sampler(k->job, k->options.samplers, k->options.sampler_count, at));
    vec_push(k->scratch, &descriptors_of(f)->all, (TypedHandle){handle, type});
    return lir_i32(f->module, handle);
}

LirValue *flat_declare_descriptors(Flattener *f, const LirGlobal *global)
{
    const CpuSource *source = f->k->source;
    Inst variable = source->module->words + global->value.word;
    Id id = inst_result(variable), type = variable_data_type(source->module, variable);
    Id element = type_without_arrays(source->module, type);
    bool is_open = id_opcode(source->module, type) == OpTypeRuntimeArray;
    uint64_t count = is_open ? WHORL_MAX_DESCRIPTOR_ARRAY : global->value.pointee->size / sizeof(uint32_t);
    WhorlBinding at = {decoration_value(source->annotations, id, DecorationDescriptorSet, 0),
                       decoration_value(source->annotations, id, DecorationBinding, 0)};
    if (!count || count > WHORL_MAX_DESCRIPTOR_ARRAY)
        return NULL;
    LirValue **handles = NEW_UNSET(f->k->scratch, LirValue *, count);
    for (; at.element < count; at.element++) {
        handles[at.element] = flat_declare_descriptor(f, id, element, at, is_open);
        if (!handles[at.element])
            return NULL;
    }
    return lir_aggregate(f->module, lir_array_type(f->module, f->module->i32, count), handles);
}

static uint32_t handle_at(Flattener *f, LirValue *table, uint64_t index)
{
    return (uint32_t)lir_constant_element(f->module, table, index)->bits;
}

LirValue *flat_descriptor_table(Flattener *f, const LirGlobal *global, LirValue *table)
{
    Kernel *k = f->k;
    Descriptors *d = descriptors_of(f);
    for (uint32_t i = 0; i < table->type->count; i++) {
        CpuRegion *image = &k->regions.items[handle_at(f, table, i) & HANDLE_REGION];
        image->is_used = image->image.format != 0;
        image->required = image->is_used && global->value.pointee->size;
    }
    LirValue *pointer = flat_data_pointer(f, table);
    uint64_t region = lir_operand(pointer, 0)->bits;
    uint32_t name = cpu_string(k, global->value.name);
    k->regions.items[region].name = name;
    vec_push(k->scratch, &d->constants, table);
    *map_at(k->scratch, &d->tables, region) = d->constants.count;
    return pointer;
}

static void add_variant(Flattener *f, Words *variants, uint32_t handle)
{
    VEC_EACH(uint32_t, known, variants)
        if ((*known ^ handle) <= HANDLE_REGION)
            return;
    vec_push(f->k->scratch, variants, handle);
}

static LirValue *with_variants(Flattener *f, LirValue *handle, Words variants)
{
    if (handle->block)
        *lir_at(&descriptors_of(f)->variants, handle) = variants;
    return handle;
}

/* Unoptimized code keeps each argument in a variable, and an OpenCL image with no format takes one from its uses. */
void flat_note_image_store(Flattener *f, Call store)
{
    const Module *module = f->k->source->module;
    const LirValue *variable = lir_operand(store.inst, 0);
    if (!f->descriptors || !variable->word || !flat_is_assigned_once(f, variable))
        return;
    Id type = type_pointee(module, inst_type(module->words + variable->word));
    if (id_opcode(module, type) == OpTypeImage && argument(store, 1)->op == LIR_INT)
        *map_at(f->k->scratch, &f->descriptors->held_images, argument(store, 0)->id) = (uint32_t)literal(store, 1);
}

LirValue *flat_load_descriptor(Flattener *f, LirValue *pointer)
{
    if (!f->descriptors)
        return NULL;
    uint32_t held = map_get(&f->descriptors->held_images, pointer->id);
    if (held)
        return lir_i32(f->module, held);
    const LirValue *base = pointer;
    uint64_t offset = 0;
    bool is_constant = true;
    for (; base->op == LIR_GEP; base = lir_operand(base, 0)) {
        is_constant &= lir_operand(base, 1)->op == LIR_INT;
        offset += lir_operand(base, 1)->bits;
    }
    bool is_known = base->op == CPU_REGION && lir_operand(base, 0)->op == LIR_INT;
    uint32_t found = is_known ? map_get(&f->descriptors->tables, lir_operand(base, 0)->bits) : 0;
    if (!found)
        return NULL;
    LirValue *table = f->descriptors->constants.items[found - 1];
    if (is_constant && offset < table->type->size)
        return lir_constant_element(f->module, table, offset / sizeof(uint32_t));
    Words variants = {0};
    for (uint32_t i = 0; i < table->type->count; i++)
        add_variant(f, &variants, handle_at(f, table, i));
    return with_variants(f, lir_load(&f->b, f->module->i32, pointer, 0), variants);
}

static Words combine(Flattener *f, Words images, Words samplers)
{
    Words variants = {0};
    VEC_EACH(uint32_t, image, &images)
        VEC_EACH(uint32_t, sampler, &samplers)
            add_variant(f, &variants, (*image & HANDLE_IMAGE) | (*sampler & ~(uint32_t)HANDLE_IMAGE));
    return variants;
}

static Words any_sampler(Flattener *f)
{
    Words variants = {0};
    VEC_EACH(TypedHandle, known, &descriptors_of(f)->all)
        if (id_opcode(f->k->source->module, known->type) != OpTypeImage)
            add_variant(f, &variants, known->handle & ~(uint32_t)HANDLE_IMAGE);
    EACH_GLOBAL(inst, f->k->source->module)
        if (inst_opcode(inst) == OpConstantSampler)
            add_variant(f, &variants, constant_sampler(inst));
    return variants;
}

Words image_variants(Flattener *f, LirValue *handle, Id type)
{
    const Module *module = f->k->source->module;
    Words variants = lir_get(&descriptors_of(f)->variants, handle);
    if (handle->op == LIR_INT)
        add_variant(f, &variants, (uint32_t)handle->bits);
    if (variants.count)
        return variants;
    Inst image = image_declaration(module, type);
    if (!image)
        return any_sampler(f);
    VEC_EACH(TypedHandle, known, &f->descriptors->all)
        if (image_declaration(module, known->type) == image)
            add_variant(f, &variants, known->handle & HANDLE_IMAGE);
    return id_opcode(module, type) == OpTypeImage ? variants : combine(f, variants, any_sampler(f));
}

LirValue *image_make_handle(Flattener *f, Call call)
{
    const Module *module = f->k->source->module;
    Inst inst = flat_source_of(f, call);
    if (call.opcode == OpConstantSampler)
        return lir_i32(f->module, constant_sampler(inst));
    if (call.opcode != OpImage && call.opcode != OpSampledImage)
        return NULL;
    Words images = image_variants(f, argument(call, 0), id_type(module, inst[SampledImage_Image]));
    LirValue *image = lir_binary_int(&f->b, LIR_AND, argument(call, 0), HANDLE_IMAGE);
    if (call.opcode == OpImage)
        return with_variants(f, image, combine(f, images, (Words){&(uint32_t){0}, 1}));
    Words samplers = image_variants(f, argument(call, 1), id_type(module, inst[SampledImage_Sampler]));
    LirValue *sampled = lir_binary(&f->b, LIR_OR, image, argument(call, 1));
    return with_variants(f, sampled, combine(f, images, samplers));
}
