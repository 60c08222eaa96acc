/* Expands an image instruction, once for each variant that its handle may have.
 *
 * A texel outside its image reads as zeros and is not written, as with Vulkan's robustImageAccess. */
#include "run/compiler/images/images.h"

#include "spirv/analysis/types.h"

typedef enum ImageAction { QUERY, READ, WRITE, POINT, SAMPLE, GATHER } ImageAction;

typedef struct ImageOp {
    uint16_t opcode, sparse_opcode;
    ImageAction action;
    uint32_t mask_at;
    bool compares, projects;
} ImageOp;

enum { IMAGE, COORDINATE, THIRD };

static const ImageOp image_ops[] = {
    {OpImageRead, OpImageSparseRead, READ, 2},
    {OpImageFetch, OpImageSparseFetch, READ, 2},
    {OpImageWrite, .action = WRITE, 3},
    {OpImageTexelPointer, .action = POINT, 3},
    {OpImageSampleExplicitLod, OpImageSparseSampleExplicitLod, SAMPLE, 2},
    {OpImageSampleDrefExplicitLod, OpImageSparseSampleDrefExplicitLod, SAMPLE, 3, .compares = true},
    {OpImageSampleProjExplicitLod, .action = SAMPLE, 2, .projects = true},
    {OpImageSampleProjDrefExplicitLod, .action = SAMPLE, 3, .compares = true, .projects = true},
    {OpImageGather, OpImageSparseGather, GATHER, 3},
    {OpImageDrefGather, OpImageSparseDrefGather, GATHER, 3, .compares = true},
    {OpImageQuerySize},
    {OpImageQuerySizeLod},
    {OpImageQueryLevels},
    {OpImageQuerySamples},
    {OpImageQueryFormat},
    {OpImageQueryOrder},
};

const Parts *image_operand(const ImageAccess *a, uint32_t bit)
{
    enum {
        WITHOUT_OPERAND = ImageOperandsNonPrivateTexel | ImageOperandsVolatileTexel | ImageOperandsSignExtend |
                          ImageOperandsZeroExtend | ImageOperandsNontemporal
    };
    uint32_t mask = a->mask_at < a->call.inst->count ? (uint32_t)literal(a->call, a->mask_at) : 0;
    uint32_t earlier = mask & (bit - 1) & ~(uint32_t)WITHOUT_OPERAND;
    uint32_t at = a->mask_at + 1 + (uint32_t)__builtin_popcount(earlier) + ((earlier & ImageOperandsGrad) != 0);
    return mask & bit ? &a->call.arguments[at] : NULL;
}

static LirValue *as_index(const ImageAccess *a, LirValue *value)
{
    if (value->type->kind != LIR_TYPE_INT)
        flat_refuse(a->f, a->b->word, "a texel's coordinate that is no integer");
    return lir_resize(a->b, value, a->b->module->i32, true);
}

static LirValue *index_operand(const ImageAccess *a, uint32_t bit)
{
    const Parts *operand = image_operand(a, bit);
    return operand ? as_index(a, operand->items[0]) : NULL;
}

static void show_outside(const ImageAccess *a, const char *verb, LirValue *inside, LirValue *const *coordinates,
                         LirValue *level, LirValue *sample)
{
    Kernel *k = a->f->k;
    LirValue *values[] = {lir_not(a->b, inside), a->region,      level,         sample,
                          coordinates[0],        coordinates[1], coordinates[2]};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = values[i] ? values[i] : lir_i32(k->module, 0);
    cpu_hook(k, a->b, (CpuSite){CPU_TEXEL_OUTSIDE, .text = cpu_string(k, str_of(verb))}, values, COUNT_OF(values));
}

/* The number of the texel that integer coordinates name, and whether there is one. */
static LirValue *find_texel(const ImageAccess *a, const char *verb, LirValue *sample, LirValue **inside)
{
    LirBuilder *b = a->b;
    LirValue *level_number = index_operand(a, ImageOperandsLod), *coordinates[MOST_COORDINATES] = {0};
    const Parts *given = &a->call.arguments[COORDINATE], *offsets = image_operand(a, ImageOperandsConstOffset);
    offsets = offsets ? offsets : image_operand(a, ImageOperandsOffset);
    MipLevel level = image_level(a, level_number);
    *inside = NULL;
    for (uint32_t i = 0; i < a->coordinate_count; i++) {
        coordinates[i] = i < given->count ? as_index(a, given->items[i]) : lir_i32(b->module, 0);
        if (offsets && i < offsets->count)
            coordinates[i] = lir_binary(b, LIR_ADD, coordinates[i], as_index(a, offsets->items[i]));
        *inside = both(b, *inside, lir_compare(b, LIR_ULT, coordinates[i], level.limits[i]));
    }
    if (level_number)
        *inside =
            both(b, *inside, lir_compare(b, LIR_ULT, level_number, image_shape(a, offsetof(CpuImageShape, levels))));
    LirValue *texel = image_texel_number(a, &level, coordinates);
    if (sample && a->type.multisampled) {
        LirValue *samples = image_shape(a, offsetof(CpuImageShape, samples));
        *inside = both(b, *inside, lir_compare(b, LIR_ULT, sample, samples));
        texel = lir_binary(b, LIR_ADD, lir_binary(b, LIR_MUL, texel, samples), sample);
    }
    if (a->f->k->options.check)
        show_outside(a, verb, *inside, coordinates, level_number, sample);
    return texel;
}

static Texel read_texel(const ImageAccess *a)
{
    LirValue *inside, *texel = find_texel(a, "reads", index_operand(a, ImageOperandsSample), &inside);
    return image_complete(a, image_load(a, image_texel_pointer(a, texel), inside));
}

static void write_texel(const ImageAccess *a)
{
    LirValue *inside, *texel = find_texel(a, "writes", index_operand(a, ImageOperandsSample), &inside);
    LirBlock *after = flat_open_if(a->f, inside);
    image_store(a, image_texel_pointer(a, texel), a->call.arguments[THIRD]);
    flat_close_if(a->f, after);
}

static LirValue *point_at_texel(const ImageAccess *a)
{
    LirValue *inside, *texel = find_texel(a, "updates", as_index(a, argument(a->call, THIRD)), &inside);
    return image_texel_pointer(a, lir_select(a->b, inside, texel, lir_int(a->b->module, texel->type, UINT32_MAX)));
}

static Texel query(const ImageAccess *a)
{
    LirModule *module = a->b->module;
    uint32_t opcode = a->call.opcode, order = 0, data_type = 0;
    if (opcode == OpImageQueryLevels || opcode == OpImageQuerySamples)
        return (Texel){{image_shape(a, opcode == OpImageQueryLevels ? offsetof(CpuImageShape, levels)
                                                                    : offsetof(CpuImageShape, samples))}};
    if (opcode == OpImageQueryFormat || opcode == OpImageQueryOrder) {
        format_in_opencl(a->type.format, &order, &data_type);
        return (Texel){{lir_i32(module, opcode == OpImageQueryOrder ? order : data_type)}};
    }
    MipLevel level = image_level(a, opcode == OpImageQuerySizeLod ? as_index(a, argument(a->call, 1)) : NULL);
    Texel size;
    memcpy(size.channels, level.limits, sizeof size.channels);
    if (a->type.dim == DimCube)
        size.channels[a->axes] = lir_binary_int(a->b, LIR_UDIV, size.channels[a->axes], CUBE_FACES);
    return size;
}

/* What the instruction gives or stores, without a sparse one's code of residency. */
static LirType texel_type(Call call, const ImageOp *op)
{
    LirType type = op->action == WRITE ? lir_operand(call.inst, THIRD)->type : call.inst->type;
    return type->kind == LIR_TYPE_STRUCT ? type->members[type->count - 1] : type;
}

/* Every texel is resident. */
static Parts as_result(const ImageAccess *a, const ImageOp *op, Texel texel)
{
    LirType type = texel_type(a->call, op), scalar = lir_scalar_of(type);
    uint32_t first = a->call.opcode == op->sparse_opcode;
    Parts result = flat_new_parts(a->f, first + lir_lanes_of(type));
    result.items[0] = lir_i32(a->b->module, 0);
    for (uint32_t i = 0; i < lir_lanes_of(type); i++) {
        LirValue *channel = i < CHANNELS ? texel.channels[i] : NULL;
        result.items[first + i] =
            channel ? lir_resize(a->b, channel, scalar, format_is_signed(a->format)) : lir_zero(a->b->module, scalar);
    }
    return result;
}

static Parts expand(const ImageAccess *a, const ImageOp *op)
{
    Real reference = op->compares ? lir_resize(a->b, argument(a->call, THIRD), a->b->module->f32, true) : NULL;
    switch (op->action) {
    case READ: return as_result(a, op, read_texel(a));
    case WRITE: write_texel(a); return (Parts){0};
    case POINT: return flat_one_part(a->f, point_at_texel(a));
    case SAMPLE: return as_result(a, op, image_sample(a, reference, op->projects));
    case GATHER: return as_result(a, op, image_gather(a, reference, argument(a->call, THIRD)));
    default: return as_result(a, op, query(a));
    }
}

/* Why the instruction is undefined for the variant, as words that follow the image's name; or NULL. */
static const char *find_misfit(const ImageAccess *a, const ImageOp *op)
{
    Arena *arena = a->f->k->scratch;
    const Module *module = a->f->k->source->module;
    const WhorlTexelFormat *format = &a->format->about;
    uint32_t order, data_type;
    if (a->f->k->description.is_opencl && !format_in_opencl(a->type.format, &order, &data_type))
        return arena_format(arena, "has the format %s, which OpenCL lacks", format->name);
    if (op->action == QUERY)
        return NULL;
    if (op->action == POINT) {
        uint32_t bits = type_width(module, type_pointee(module, inst_type(module->words + a->call.inst->word)));
        bool fits = a->format->bits[0] == bits && (format->channels == 1 || a->format->encoding == TEXEL_SFLOAT);
        return fits ? NULL
                    : arena_format(arena, "has the format %s, which atomic operations cannot take", format->name);
    }
    if (format->is_integer != (lir_scalar_of(texel_type(a->call, op))->kind == LIR_TYPE_INT) ||
        (format->is_integer && op->compares))
        return arena_format(arena, "has the format %s, but is used for %s", format->name,
                            format->is_integer ? "floats" : "integers");
    if (op->action == SAMPLE && format->is_integer && (a->sampler.linear || a->sampler.mip_linear))
        return arena_format(arena, "has the format %s, whose integers a linear sampler cannot blend", format->name);
    if (op->compares && !a->sampler.compare)
        return "is compared with a depth, but its sampler has no comparison";
    return NULL;
}

/* An OpenCL image whose format nobody has stated holds four 32-bit numbers of the kind that it is used for. */
static void choose_variant(ImageAccess *a, const ImageOp *op, uint32_t handle)
{
    uint8_t format = (handle & HANDLE_FORMAT) >> HANDLE_FORMAT_SHIFT;
    CpuImageType *declared = &a->f->k->regions.items[handle & HANDLE_REGION].image;
    if (!format && op->action != QUERY && lir_scalar_of(texel_type(a->call, op))->kind == LIR_TYPE_INT)
        declared->format = ImageFormatRgba32i;
    a->type.format = format ? format : declared->format;
    a->format = &texel_formats[a->type.format];
    a->sampler = image_sampler_of(handle);
}

static LirValue *has_variant(LirBuilder *b, LirValue *handle, uint32_t variant)
{
    return cpu_compare_int(b, LIR_EQ, lir_binary_int(b, LIR_LSHR, handle, HANDLE_FORMAT_SHIFT),
                           variant >> HANDLE_FORMAT_SHIFT);
}

/* Leaves out the variants for which the instruction is undefined, and traps where the handle has one of those. Ends the
 * job if that is all of them. */
static Words fitting_variants(ImageAccess *a, const ImageOp *op, LirValue *handle, Words variants)
{
    Kernel *k = a->f->k;
    Words fitting = {0};
    const char *complaint = "its image is none that can be bound";
    VEC_EACH(uint32_t, one, &variants) {
        const char *misfit = "has a format that does not suit its type";
        if (*one & HANDLE_REGION) {
            choose_variant(a, op, *one);
            misfit = find_misfit(a, op);
            if (!misfit) {
                vec_push(k->scratch, &fitting, *one);
                continue;
            }
            complaint = arena_format(k->scratch, "%s %s", image_name(a->f, *one), misfit);
        }
        flat_trap_if(a->f, has_variant(a->b, handle, *one), arena_format(k->scratch, "picks an image that %s", misfit));
    }
    if (!fitting.count)
        fail_with(k->job, WHORL_MISUSE, cpu_place(k, a->b->word), "%s", complaint);
    return fitting;
}

static Parts expand_variants(ImageAccess *a, const ImageOp *op, LirValue *handle, Words variants)
{
    Flattener *f = a->f;
    LirType type = a->call.inst->type;
    Words fitting = fitting_variants(a, op, handle, variants);
    if (variants.count == 1) {
        choose_variant(a, op, fitting.items[0]);
        return expand(a, op);
    }
    LirValue *result = flat_variable(f, type);
    VEC_EACH(uint32_t, one, &fitting) {
        LirBlock *after = flat_open_if(f, has_variant(a->b, handle, *one));
        choose_variant(a, op, *one);
        Parts parts = expand(a, op);
        if (parts.count)
            flat_store_parts(f, type, result, parts, 0);
        flat_close_if(f, after);
    }
    return op->action == WRITE ? (Parts){0} : flat_load_parts(f, type, result, 0);
}

static Parts expand_op(Flattener *f, Call call, const ImageOp *op)
{
    const Module *module = f->k->source->module;
    Inst inst = flat_source_of(f, call);
    Id type = id_type(module, inst[inst_first_operand(inst)]);
    LirValue *handle = argument(call, IMAGE);
    if (op->action == POINT) {
        LirValue *known = flat_load_descriptor(f, handle);
        handle = known ? known : lir_load(&f->b, f->module->i32, handle, 0);
        type = type_pointee(module, type);
    }
    Inst declaration = image_declaration(module, type);
    if (!declaration || image_type_of(declaration).dim == DimSubpassData)
        flat_refuse(f, f->b.word, "an image of this type");
    ImageAccess a = {f, &f->b, call, image_type_of(declaration), .mask_at = op->mask_at};
    a.region = lir_binary_int(a.b, LIR_AND, handle, HANDLE_REGION);
    a.axes = image_axes(a.type);
    a.coordinate_count = a.axes + (a.type.arrayed || a.type.dim == DimCube);
    if (op->action == GATHER && image_operand(&a, ImageOperandsBias))
        flat_refuse(f, f->b.word, "a gather with a bias, which needs derivatives,");
    return expand_variants(&a, op, handle, image_variants(f, handle, type));
}

bool flat_expand_image(Flattener *f, Call call, Parts *result)
{
    if (call.inst->spirv.set != KindOp)
        return false;
    LirValue *value = call.opcode == OpImageSparseTexelsResident ? cpu_true(f->module) : image_make_handle(f, call);
    if (value) {
        *result = flat_one_part(f, value);
        return true;
    }
    for (const ImageOp *op = image_ops; op < image_ops + COUNT_OF(image_ops); op++) {
        if (op->opcode == call.opcode || op->sparse_opcode == call.opcode) {
            *result = expand_op(f, call, op);
            return true;
        }
    }
    return false;
}
