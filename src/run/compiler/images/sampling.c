/* Sampling and gathering, in the steps of Vulkan's chapter "Image Operations", of which OpenCL's rules are a part:
 * project, choose the level, find the texels around the point, wrap them, compare, and filter.
 *
 * As on a GPU, a point is rounded to 1/256 of a texel before it is filtered. A point that is meant to lie on a texel's
 * middle then does, whatever the rounding of its division, and neighbouring lanes find neighbouring texels. */
#include "run/compiler/images/images.h"

enum { SUBTEXEL_BITS = 8, SUBTEXELS = 1 << SUBTEXEL_BITS, MOST_TAPS = 1 << MOST_AXES, FAR_OUTSIDE = 1 << 20 };

/* What is sampled, whatever the level. OpenCL's coordinates may be integers. */
typedef struct SamplePoint {
    LirValue *place[MOST_AXES];
    LirValue *layer; /* Of a cube, that of its first face. */
    Real direction[3];
    CubeFace face;
} SamplePoint;

/* Along one axis: the nearest texel, or the two around the point. */
typedef struct Neighbors {
    LirValue *texels[2], *inside[2];
    Real weights[2];
} Neighbors;

/* One texel of a filter. Bit N of its index among the taps says that it is the further one along axis N. */
typedef struct Tap {
    LirValue *coordinates[MOST_COORDINATES];
    LirValue *inside;
    Real weight;
    Real fraction; /* Along the first axis on which it is the further one. If that is 0, so is its weight. */
} Tap;

static LirValue *clamp_index(LirBuilder *b, LirValue *index, LirValue *count)
{
    index = apply_two(b, "llvm.smin", index, lir_binary_int(b, LIR_SUB, count, 1));
    return apply_two(b, "llvm.smax", index, lir_i32(b->module, 0));
}

/* As an i32 or an f32. */
static LirValue *in_32_bits(LirBuilder *b, LirValue *x)
{
    return lir_resize(b, x, x->type->kind == LIR_TYPE_INT ? b->module->i32 : b->module->f32, true);
}

static Real near_image(LirBuilder *b, Real x)
{
    return bounded(b, x, number(b, x, -FAR_OUTSIDE), number(b, x, FAR_OUTSIDE));
}

static LirValue *choose_layer(const ImageAccess *a, LirValue *layer)
{
    LirBuilder *b = a->b;
    uint32_t faces = a->type.dim == DimCube ? CUBE_FACES : 1;
    if (layer->type->kind == LIR_TYPE_FLOAT)
        layer = as_whole(b, apply(b, "llvm.roundeven", near_image(b, layer)));
    LirValue *count = lir_binary_int(b, LIR_UDIV, image_shape(a, offsetof(CpuImageShape, layers)), faces);
    return lir_binary_int(b, LIR_MUL, clamp_index(b, layer, count), faces);
}

static LirValue *coordinate(const ImageAccess *a, uint32_t index)
{
    const Parts *given = &a->call.arguments[1];
    return in_32_bits(a->b, given->items[MIN(index, given->count - 1)]);
}

static SamplePoint find_point(const ImageAccess *a, Real divisor)
{
    LirBuilder *b = a->b;
    bool is_cube = a->type.dim == DimCube;
    uint32_t count = is_cube ? 3 : a->axes;
    SamplePoint point = {.layer = a->type.arrayed ? choose_layer(a, coordinate(a, count)) : lir_i32(b->module, 0)};
    for (uint32_t i = 0; i < count; i++)
        point.direction[i] = point.place[i] = divisor ? over(b, coordinate(a, i), divisor) : coordinate(a, i);
    if (is_cube) {
        point.face = cube_face(b, point.direction);
        cube_project(b, point.face, point.direction, point.place);
    }
    return point;
}

/* --- Texels around a point --- */

static bool repeats(WhorlAddressMode mode)
{
    return mode == WHORL_ADDRESS_REPEAT || mode == WHORL_ADDRESS_MIRROR;
}

static LirValue *period_of(LirBuilder *b, WhorlAddressMode mode, LirValue *size)
{
    return lir_binary_int(b, LIR_MUL, size, mode == WHORL_ADDRESS_MIRROR ? 2 : 1);
}

/* In texels. A point that repeats is brought to within a quarter of a texel of the first period, so that wrapping the
 * texels around it takes no division. */
static Real unnormalize(const ImageAccess *a, WhorlAddressMode mode, Real x, LirValue *size, LirValue *offset)
{
    LirBuilder *b = a->b;
    if (!a->sampler.unnormalized || a->type.dim == DimCube)
        x = times(b, x, as_real(b, size));
    if (offset)
        x = plus(b, x, as_real(b, offset));
    if (!repeats(mode))
        return near_image(b, x);
    Real period = as_real(b, period_of(b, mode, size));
    Real turns = apply(b, "llvm.floor", times(b, x, over(b, number(b, x, 1), period)));
    return bounded(b, multiply_add(b, turns, negated(b, period), x), number(b, x, -0.25),
                   plus(b, period, number(b, x, 0.25)));
}

static void wrap(LirBuilder *b, WhorlAddressMode mode, LirValue *size, Neighbors *neighbors, uint32_t count)
{
    LirValue *period = period_of(b, mode, size);
    for (uint32_t i = 0; i < count; i++) {
        LirValue *texel = neighbors->texels[i];
        if (mode == WHORL_ADDRESS_BORDER)
            neighbors->inside[i] = lir_compare(b, LIR_ULT, texel, size);
        if (!repeats(mode))
            texel = clamp_index(b, texel, size);
        /* Only the first can be -1, and only the last can be the period. */
        if (repeats(mode) && i == 0)
            texel = apply_two(b, "llvm.umin", texel, lir_binary(b, LIR_ADD, texel, period));
        if (repeats(mode) && i == count - 1)
            texel = apply_two(b, "llvm.umin", texel, lir_binary(b, LIR_SUB, texel, period));
        if (mode == WHORL_ADDRESS_MIRROR)
            texel = apply_two(b, "llvm.umin", texel, lir_binary(b, LIR_ADD, lir_not(b, texel), period));
        neighbors->texels[i] = texel;
    }
}

static Neighbors round_to_texels(LirBuilder *b, Real x, bool linear)
{
    if (!linear)
        return (Neighbors){{as_whole(b, apply(b, "llvm.floor", x))}};
    x = multiply_add(b, x, number(b, x, SUBTEXELS), number(b, x, -0.5 * SUBTEXELS));
    Real fixed = apply(b, "llvm.roundeven", x), point = scaled(b, fixed, 1.0 / SUBTEXELS);
    Real fraction = minus(b, point, apply(b, "llvm.floor", point));
    return (Neighbors){{lir_binary_int(b, LIR_ASHR, as_whole(b, fixed), SUBTEXEL_BITS)},
                       .weights = {minus(b, number(b, x, 1), fraction), fraction}};
}

static Neighbors find_neighbors(const ImageAccess *a, uint32_t axis, LirValue *x, LirValue *size, LirValue *offset,
                                bool linear)
{
    LirBuilder *b = a->b;
    bool is_cube = a->type.dim == DimCube, is_whole = x->type->kind == LIR_TYPE_INT;
    WhorlAddressMode mode = a->sampler.address;
    if (is_cube || (is_whole && repeats(mode)))
        mode = WHORL_ADDRESS_CLAMP;
    Neighbors neighbors =
        is_whole ? (Neighbors){{x}} : round_to_texels(b, unnormalize(a, mode, x, size, offset), linear);
    if (axis == 0 && !is_whole && !is_cube) {
        neighbors.texels[0] = lir_emit(b, LIR_FREEZE, size->type, neighbors.texels, 1);
        neighbors.texels[0]->flags = CPU_COLUMN;
    }
    neighbors.texels[1] = lir_binary_int(b, LIR_ADD, neighbors.texels[0], 1);
    if (!is_cube || !linear)
        wrap(b, mode, size, &neighbors, linear ? 2 : 1);
    return neighbors;
}

/* Three texels meet at a corner, and share the weight of the fourth. */
static void cross_edges(const ImageAccess *a, const SamplePoint *point, LirValue *size, Tap taps[4])
{
    LirBuilder *b = a->b;
    Real zero = number(b, taps[0].weight, 0), lost = zero;
    LirValue *is_corner[4];
    for (int i = 0; i < 4; i++) {
        LirValue **texel = taps[i].coordinates;
        is_corner[i] = both(b, lir_compare(b, LIR_UGE, texel[0], size), lir_compare(b, LIR_UGE, texel[1], size));
        lost = lir_select(b, is_corner[i], taps[i].weight, lost);
        CubeFace face = cube_cross_edge(b, point->face, size, texel);
        texel[2] = lir_binary(b, LIR_ADD, point->layer, cube_face_number(b, face));
    }
    for (int i = 0; i < 4; i++)
        taps[i].weight = lir_select(b, is_corner[i], zero, plus(b, taps[i].weight, scaled(b, lost, 1.0 / 3)));
}

/* `offsets` has one for each axis, or is NULL. Returns the number of taps. */
static uint32_t find_taps(const ImageAccess *a, const SamplePoint *point, const MipLevel *level,
                          LirValue *const *offsets, bool linear, Tap *taps)
{
    LirBuilder *b = a->b;
    uint32_t count = linear ? 1u << a->axes : 1;
    memset(taps, 0, count * sizeof *taps);
    for (uint32_t axis = 0; axis < a->axes; axis++) {
        Neighbors neighbors = find_neighbors(a, axis, point->place[axis], level->limits[axis],
                                             offsets ? in_32_bits(b, offsets[axis]) : NULL, linear);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t side = i >> axis & 1;
            taps[i].coordinates[axis] = neighbors.texels[side];
            taps[i].coordinates[a->axes] = point->layer;
            if (side && !taps[i].fraction)
                taps[i].fraction = neighbors.weights[side];
            taps[i].inside = both(b, taps[i].inside, neighbors.inside[side]);
            taps[i].weight =
                taps[i].weight ? times(b, taps[i].weight, neighbors.weights[side]) : neighbors.weights[side];
        }
    }
    if (a->type.dim == DimCube && linear)
        cross_edges(a, point, level->limits[0], taps);
    else if (a->type.dim == DimCube)
        taps[0].coordinates[2] = lir_binary(b, LIR_ADD, point->layer, cube_face_number(b, point->face));
    return count;
}

static LirValue *const *offsets_of(const ImageAccess *a)
{
    const Parts *offsets = image_operand(a, ImageOperandsConstOffset);
    offsets = offsets ? offsets : image_operand(a, ImageOperandsOffset);
    return offsets ? offsets->items : NULL;
}

/* --- Reading and filtering --- */

/* With a reference, its one channel is 1 or 0. */
static Texel read_tap(const ImageAccess *a, const MipLevel *level, const Tap *tap, Real reference)
{
    static const uint8_t predicates[] = {[WHORL_COMPARE_LESS] = LIR_OLT,       [WHORL_COMPARE_EQUAL] = LIR_OEQ,
                                         [WHORL_COMPARE_LESS_EQUAL] = LIR_OLE, [WHORL_COMPARE_GREATER] = LIR_OGT,
                                         [WHORL_COMPARE_NOT_EQUAL] = LIR_FUNE, [WHORL_COMPARE_GREATER_EQUAL] = LIR_OGE,
                                         [WHORL_COMPARE_NEVER] = LIR_FALSE,    [WHORL_COMPARE_ALWAYS] = LIR_TRUE};
    LirBuilder *b = a->b;
    Texel texel = image_load(a, image_texel_pointer(a, image_texel_number(a, level, tap->coordinates)), tap->inside);
    if (!reference)
        return texel;
    if (a->format->encoding == TEXEL_UNORM)
        reference = clamped(b, reference, 0, 1);
    LirValue *passes =
        lir_compare(b, (LirPredicate)predicates[a->sampler.compare], reference, image_complete(a, texel).channels[0]);
    return (Texel){{lir_select(b, passes, number(b, reference, 1), number(b, reference, 0))}};
}

static void accumulate(LirBuilder *b, Texel *sum, Texel texel, Real weight)
{
    for (uint32_t i = 0; i < CHANNELS && texel.channels[i]; i++)
        sum->channels[i] = sum->channels[i] ? multiply_add(b, texel.channels[i], weight, sum->channels[i])
                                            : times(b, texel.channels[i], weight);
}

typedef struct Filter {
    const ImageAccess *a;
    MipLevel level;
    Tap taps[MOST_TAPS];
    Real reference;
    Texel sum;
} Filter;

/* Where texels are finite, one without weight does no harm. All lanes then go the same way, which needs no masks. */
static LirValue *has_weight(const Filter *filter, const Tap *tap)
{
    LirBuilder *b = filter->a->b;
    TexelEncoding encoding = filter->a->format->encoding;
    if (filter->a->type.dim == DimCube) /* A corner's weight goes to the other three. */
        return cpu_true(b->module);
    LirValue *counts = is(b, tap->fraction, LIR_OGT, 0);
    if (encoding == TEXEL_SFLOAT || encoding == TEXEL_UFLOAT || filter->a->f->k->options.check)
        return counts;
    return cpu_compare_int(b, LIR_NE, cpu_emit(b, CPU_BALLOT, b->module->i64, &counts, 1), 0);
}

/* Of `count` taps, the further half is skipped if the point lies on the middle of the nearer texels. That is so along
 * one axis in a separable filter, and along all where a picture is read pixel by pixel. */
static void add_taps(Filter *filter, const Tap *taps, uint32_t count)
{
    const ImageAccess *a = filter->a;
    if (count == 1) {
        accumulate(a->b, &filter->sum, read_tap(a, &filter->level, taps, filter->reference), taps->weight);
        return;
    }
    add_taps(filter, taps, count / 2);
    LirValue *needed = has_weight(filter, taps + count / 2);
    LirBlock *before = a->b->block, *after = flat_open_if(a->f, needed);
    Texel nearer = filter->sum;
    add_taps(filter, taps + count / 2, count / 2);
    LirBlock *further = a->b->block;
    flat_close_if(a->f, after);
    for (uint32_t i = 0; i < CHANNELS && nearer.channels[i]; i++) {
        LirValue *phi = lir_phi(a->b, nearer.channels[i]->type);
        lir_add_edge(a->b->module, phi, nearer.channels[i], before);
        lir_add_edge(a->b->module, phi, filter->sum.channels[i], further);
        filter->sum.channels[i] = phi;
    }
}

static Texel filter_level(const ImageAccess *a, const SamplePoint *point, LirValue *level_number, Real reference)
{
    Filter filter = {a, image_level(a, level_number), .reference = reference};
    bool linear = a->sampler.linear && point->place[0]->type->kind == LIR_TYPE_FLOAT;
    uint32_t count = find_taps(a, point, &filter.level, offsets_of(a), linear, filter.taps);
    if (!linear)
        return read_tap(a, &filter.level, filter.taps, reference);
    add_taps(&filter, filter.taps, count);
    return filter.sum;
}

/* --- Levels --- */

/* The logarithm of the longer gradient, in texels of the first level. */
static Real detail_of_gradients(const ImageAccess *a, const SamplePoint *point, const Parts gradients[2])
{
    LirBuilder *b = a->b;
    MipLevel first = image_level(a, NULL);
    Real squares[2];
    for (int which = 0; which < 2; which++) {
        Real gradient[MOST_AXES];
        for (uint32_t i = 0; i < MOST_AXES; i++)
            gradient[i] = in_32_bits(b, gradients[which].items[MIN(i, gradients[which].count - 1)]);
        if (a->type.dim == DimCube)
            cube_project_gradient(b, point->face, point->direction, gradient);
        squares[which] = number(b, gradient[0], 0);
        for (uint32_t i = 0; i < a->axes; i++) {
            Real texels = times(b, gradient[i], as_real(b, first.limits[i]));
            squares[which] = multiply_add(b, texels, texels, squares[which]);
        }
    }
    return scaled(b, real_log(b, at_least(b, squares[0], squares[1]), true), 0.5);
}

/* The level of detail, within the image's levels; NULL if it is known to be the first. */
static Real find_detail(const ImageAccess *a, const SamplePoint *point)
{
    LirBuilder *b = a->b;
    const Parts *given = image_operand(a, ImageOperandsLod), *gradients = image_operand(a, ImageOperandsGrad);
    const Parts *least = image_operand(a, ImageOperandsMinLod);
    if (a->sampler.unnormalized ||
        (!gradients && (!given || (lir_is_constant(given->items[0]) && !given->items[0]->bits))))
        return NULL;
    Real detail = gradients ? detail_of_gradients(a, point, gradients) : in_32_bits(b, given->items[0]);
    if (least)
        detail = at_least(b, detail, in_32_bits(b, least->items[0]));
    Real last = as_real(b, lir_binary_int(b, LIR_SUB, image_shape(a, offsetof(CpuImageShape, levels)), 1));
    return bounded(b, detail, number(b, last, 0), last);
}

/* A half rounds down. */
static LirValue *nearest_level(LirBuilder *b, Real detail)
{
    return detail ? as_whole(b, apply(b, "llvm.ceil", minus(b, detail, number(b, detail, 0.5)))) : NULL;
}

static Texel filter_levels(const ImageAccess *a, const SamplePoint *point, Real reference)
{
    LirBuilder *b = a->b;
    Real detail = find_detail(a, point);
    if (!detail || !a->sampler.mip_linear)
        return filter_level(a, point, nearest_level(b, detail), reference);
    Real finer = apply(b, "llvm.floor", detail), fraction = minus(b, detail, finer);
    Texel sum = {0};
    accumulate(b, &sum, filter_level(a, point, as_whole(b, finer), reference),
               minus(b, number(b, fraction, 1), fraction));
    accumulate(b, &sum, filter_level(a, point, as_whole(b, apply(b, "llvm.ceil", detail)), reference), fraction);
    return sum;
}

Texel image_sample(const ImageAccess *a, Real reference, bool projects)
{
    LirBuilder *b = a->b;
    Real divisor = projects ? coordinate(a, a->axes) : NULL;
    SamplePoint point = find_point(a, divisor);
    if (reference && divisor)
        reference = over(b, reference, divisor);
    Texel texel = filter_levels(a, &point, reference);
    return reference ? texel : image_complete(a, texel);
}

static LirValue *choose_channel(LirBuilder *b, Texel texel, LirValue *channel)
{
    LirValue *chosen = texel.channels[0];
    for (uint32_t i = 1; i < CHANNELS; i++)
        chosen = lir_select(b, cpu_compare_int(b, LIR_EQ, channel, i), texel.channels[i], chosen);
    return chosen;
}

/* With four offsets, each result is the first tap at its own offset. */
Texel image_gather(const ImageAccess *a, Real reference, LirValue *channel)
{
    static const uint8_t order[] = {2, 3, 1, 0};
    const Parts *four = image_operand(a, ImageOperandsConstOffsets);
    four = four ? four : image_operand(a, ImageOperandsOffsets);
    SamplePoint point = find_point(a, NULL);
    MipLevel level = image_level(a, nearest_level(a->b, find_detail(a, &point)));
    Tap taps[MOST_TAPS];
    Texel result;
    for (size_t i = 0; i < CHANNELS; i++) {
        if (four || i == 0)
            find_taps(a, &point, &level, four ? four->items + 2 * i : offsets_of(a), true, taps);
        Texel texel = read_tap(a, &level, &taps[four ? 0 : order[i]], reference);
        result.channels[i] = reference ? texel.channels[0] : choose_channel(a->b, image_complete(a, texel), channel);
    }
    return result;
}
