/* In `whorl-llvm`: PNG files, through libpng. Their numbers pass as they are, whatever gamma or profile they state. */
#include "run.h"

#include <png.h>

enum { ROWS, COLUMNS, CHANNELS, RANK };
enum { SIGNATURE_SIZE = 8, RGBA = 4 };

typedef struct PngFile {
    const Cli *cli;
    WhorlInput input; /* What is left to read. */
    WhorlSink sink;
} PngFile;

static void fail_to_read(png_structp png, png_const_charp message)
{
    const PngFile *file = png_get_error_ptr(png);
    cli_fail(file->cli, file->input.name, "the picture is damaged: %s", message);
}

static void fail_to_write(png_structp png, png_const_charp message)
{
    const PngFile *file = png_get_error_ptr(png);
    cli_fail(file->cli, file->input.name, "cannot write the picture: %s", message);
}

/* libpng warns of chunks that do not change the numbers. */
static void ignore_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size)
{
    WhorlInput *input = &((PngFile *)png_get_io_ptr(png))->input;
    if (size > input->size)
        png_error(png, "it ends too soon");
    memcpy(bytes, input->data, size);
    input->data = (const char *)input->data + size;
    input->size -= size;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size)
{
    const WhorlSink *sink = &((PngFile *)png_get_io_ptr(png))->sink;
    sink->write(sink->user, bytes, size);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static png_bytepp rows_of(const Cli *cli, const WhorlArray *picture)
{
    png_bytepp rows = cli_allocate(cli, picture->shape[ROWS], sizeof *rows);
    for (size_t row = 0; row < picture->shape[ROWS]; row++)
        rows[row] = (png_bytep)picture->data + row * (picture->size / picture->shape[ROWS]);
    return rows;
}

static png_infop new_info(const PngFile *file, png_structp png)
{
    png_infop info = png_create_info_struct(png);
    if (!info)
        cli_fail(file->cli, file->input.name, "libpng has no memory for it");
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    return info;
}

WhorlArray cli_read_png(const Cli *cli, WhorlInput input)
{
    if (input.size < SIGNATURE_SIZE || png_sig_cmp(input.data, 0, SIGNATURE_SIZE) != 0)
        cli_fail(cli, input.name, "it is no PNG picture");
    PngFile file = {cli, input};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &file, fail_to_read, ignore_warning);
    png_infop info = new_info(&file, png);
    png_set_read_fn(png, &file, read_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    size_t channel_size = png_get_bit_depth(png, info) == 16 ? 2 : 1;
    if (width > WHORL_MAX_IMAGE_SIDE || (uint64_t)width * height * RGBA * channel_size > WHORL_MAX_SMALL_BUFFER)
        cli_fail(cli, input.name, "the picture is too large: it is %ux%u, and the limits are a side of %u and 2 GiB",
                 width, height, WHORL_MAX_IMAGE_SIDE);
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_set_swap(png);
    WhorlArray picture = {channel_size == 2 ? WHORL_U16 : WHORL_U8, RANK, {height, width, RGBA}};
    picture.size = (size_t)width * height * RGBA * channel_size;
    picture.data = cli_allocate(cli, picture.size, 1);
    png_read_image(png, rows_of(cli, &picture));
    png_read_end(png, NULL);
    png_destroy_read_struct(&png, &info, NULL);
    return picture;
}

void cli_write_png(const Cli *cli, const WhorlArray *picture, const char *path)
{
    static const int color_types[] = {[1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    PngFile file = {cli, {.name = path}, cli_output(cli, path)};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &file, fail_to_write, ignore_warning);
    png_infop info = new_info(&file, png);
    png_set_write_fn(png, &file, write_bytes, flush_nothing);
    png_set_IHDR(png, info, (png_uint_32)picture->shape[COLUMNS], (png_uint_32)picture->shape[ROWS],
                 picture->scalar == WHORL_U16 ? 16 : 8, color_types[picture->shape[CHANNELS]], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    png_write_image(png, rows_of(cli, picture));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
}
