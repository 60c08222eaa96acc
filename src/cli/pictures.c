/* Images as .png and .npy files. Either is an array: of layers, then of depth, rows and columns as the image has them,
 * and last of channels. A PNG has all its layers or slices one below the other. */
#include "run.h"

#include <inttypes.h>

enum { CUBE_FACES = 6, RGB = 3, RGBA = 4 };

static uint32_t or_one(uint32_t count)
{
    return count ? count : 1;
}

/* The counts that are an array's dimensions, outermost first. Returns how many there are. */
static uint32_t dimensions_of(BoundImage *image, uint32_t *counts[])
{
    uint32_t rank = 0;
    if (image->has_layers)
        counts[rank++] = &image->about.layers;
    for (uint32_t axis = image->axes; axis-- > 0;)
        counts[rank++] = &image->about.extent[axis];
    return rank;
}

/* With several levels or samples it is one list of texels. */
static WhorlArray array_of(BoundImage *image, WhorlScalar scalar, uint32_t channels)
{
    uint32_t *counts[RGBA];
    WhorlArray array = {scalar, dimensions_of(image, counts)};
    for (uint32_t i = 0; i < array.rank; i++)
        array.shape[i] = or_one(*counts[i]);
    if (image->about.levels > 1 || image->about.samples > 1)
        array = (WhorlArray){scalar, 1, {image->size / whorl_texel_format(image->about.format)->size}};
    array.shape[array.rank++] = channels;
    return array;
}

static uint64_t texel_count(const WhorlArray *array)
{
    uint64_t count = 1;
    for (uint32_t i = 0; i + 1 < array->rank; i++)
        count *= array->shape[i];
    return count;
}

/* The one that holds such numbers as they are, or else the widest. */
static const char *format_for(const BoundImage *image, WhorlScalar scalar, uint64_t channels)
{
    bool is_float = scalar >= WHORL_F16, is_narrow = scalar == WHORL_U8 || scalar == WHORL_U16;
    bool wants_integers = image->seen_as ? image->seen_as != WHORL_F32 : !is_float && !is_narrow;
    for (uint32_t i = 1; whorl_texel_format_name(i); i++) {
        const WhorlTexelFormat *format = whorl_texel_format(whorl_texel_format_name(i));
        if (format->scalar == scalar && format->channels == (channels == RGB ? RGBA : channels) &&
            format->is_integer == wants_integers && scalar != WHORL_I64 && scalar != WHORL_U64)
            return format->name;
    }
    if (!wants_integers)
        return "rgba32f";
    return image->seen_as == WHORL_U32 ? "rgba32ui" : "rgba32i";
}

void cli_settle_size(const Run *run, BoundImage *image)
{
    WhorlImage *about = &image->about;
    for (const BoundImage *model = run->images; !about->extent[0] && model < run->images + run->image_count; model++) {
        if (model->axes != image->axes || model->is_cube != image->is_cube || !model->about.extent[0])
            continue;
        memcpy(about->extent, model->about.extent, sizeof about->extent);
        about->layers = about->layers || !image->has_layers ? about->layers : model->about.layers;
    }
    if (!about->extent[0])
        cli_usage_error(run->cli, "the size of %s is not known: give it, as in --image %s=%s,64x64", image->place,
                        image->place, about->format);
    about->layers = !about->layers && image->is_cube ? CUBE_FACES : about->layers;
    cli_require(run->cli, whorl_image_size(run->cli->context, about, &image->size));
}

static void fit_png(const Run *run, BoundImage *image, const WhorlArray *picture, const char *path)
{
    WhorlImage *about = &image->about;
    uint32_t height = (uint32_t)picture->shape[0], width = (uint32_t)picture->shape[1];
    if (!about->extent[0]) {
        about->extent[0] = width;
        about->extent[1] = or_one(height / or_one(about->layers));
        if (image->is_cube || (image->axes == 1 && image->has_layers)) {
            about->extent[1] = image->is_cube ? width : 1;
            about->layers = height / about->extent[1];
        }
    }
    cli_settle_size(run, image);
    if (about->levels > 1 || about->samples > 1)
        cli_fail(run->cli, path, "a picture has one level and one sample, but %s has more", image->place);
    uint64_t rows = image->size / whorl_texel_format(about->format)->size / about->extent[0];
    if (width != about->extent[0] || height != rows)
        cli_fail(run->cli, path, "the picture is %ux%u, but %s needs %ux%" PRIu64, width, height, image->place,
                 about->extent[0], rows);
}

/* Adds the dimension of channels to an array that has none. */
static void find_channels(const Run *run, BoundImage *image, WhorlArray *array, const char *path)
{
    uint32_t *counts[RGBA];
    uint32_t rank = image->about.levels > 1 || image->about.samples > 1 ? 1 : dimensions_of(image, counts);
    if (array->rank == rank)
        array->shape[array->rank++] = 1;
    if (array->rank != rank + 1 || array->shape[rank] > RGBA || !array->size)
        cli_fail(run->cli, path,
                 "%s needs an array of %u dimensions that is not empty, and may have one more for up to "
                 "4 channels",
                 image->place, rank);
}

static void fit_array(const Run *run, BoundImage *image, const WhorlArray *array, const char *path)
{
    uint32_t *counts[RGBA];
    uint32_t rank = image->about.extent[0] ? 0 : dimensions_of(image, counts);
    for (uint32_t i = 0; i < rank && rank + 1 == array->rank; i++)
        *counts[i] = array->shape[i] > UINT32_MAX ? UINT32_MAX : (uint32_t)array->shape[i];
    cli_settle_size(run, image);
    WhorlArray wanted = array_of(image, array->scalar, 1);
    for (uint32_t i = 0; i + 1 < wanted.rank; i++)
        if (array->shape[i] != wanted.shape[i])
            cli_fail(run->cli, path, "the array's dimension %u is %" PRIu64 " long, but %s needs %" PRIu64, i,
                     array->shape[i], image->place, wanted.shape[i]);
}

void cli_read_picture(const Run *run, BoundImage *image, const char *path)
{
    Cli *cli = run->cli;
    WhorlInput file = cli_data_input(cli, path);
    WhorlArray array;
    bool is_png = cli_has_extension(path, "png");
    if (is_png) {
        array = cli_read_png(cli, file);
    } else {
        cli_require(cli, whorl_npy_read_for(cli->context, file, NULL, 0, cli_buffer(cli), &array));
        find_channels(run, image, &array, path);
    }
    if (!image->about.format)
        image->about.format = format_for(image, array.scalar, array.shape[array.rank - 1]);
    (is_png ? fit_png : fit_array)(run, image, &array, path);
    image->texels = cli_allocate(cli, image->size, 1);
    cli_require(cli, whorl_texels_from_array(cli->context, &array, image->about.format, image->texels));
}

void cli_plan_picture(BoundImage *image, const char *path)
{
    if (!image->about.format)
        image->about.format = format_for(image, cli_has_extension(path, "png") ? WHORL_U8 : WHORL_F64, RGBA);
}

/* The first level, with 16 bits for a format that has more than 8 and is not one of floats. */
static WhorlArray png_of(const BoundImage *image, const WhorlTexelFormat *format)
{
    const WhorlImage *about = &image->about;
    bool is_deep = format->scalar != WHORL_U8 && format->scalar != WHORL_I8 &&
                   (format->is_integer || format->scalar == WHORL_U16 || format->scalar == WHORL_I16);
    uint64_t rows = (uint64_t)or_one(about->extent[1]) * or_one(about->extent[2]) * or_one(about->layers);
    return (WhorlArray){
        is_deep ? WHORL_U16 : WHORL_U8,
        3,
        {rows, (uint64_t)about->extent[0] * or_one(about->samples), format->channels == 2 ? RGB : format->channels}};
}

void cli_write_picture(const Run *run, BoundImage *image, const void *texels, const char *path)
{
    Cli *cli = run->cli;
    const WhorlTexelFormat *format = whorl_texel_format(image->about.format);
    bool is_png = cli_has_extension(path, "png");
    WhorlScalar unpacked = format->is_integer ? WHORL_U16 : WHORL_F32;
    WhorlArray array =
        is_png ? png_of(image, format) : array_of(image, format->scalar ? format->scalar : unpacked, format->channels);
    size_t number_size = array.scalar == WHORL_U8 ? 1 : 2;
    if (!is_png)
        number_size = format->scalar ? format->size / format->channels : 2u << !format->is_integer;
    array.size = texel_count(&array) * array.shape[array.rank - 1] * number_size;
    void *numbers = cli_allocate(cli, array.size, 1);
    cli_require(cli, whorl_texels_to_array(cli->context, texels, format->name, &array, numbers));
    array.data = numbers;
    if (is_png) {
        cli_write_png(cli, &array, path);
        return;
    }
    array.rank -= format->channels == 1;
    cli_require(cli, whorl_npy_write(cli->context, &array, cli_output(cli, path)));
}
