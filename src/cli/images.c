/* --image and --sampler. A kernel is compiled for them, so they are matched with the module's reflection before it has
 * any parameters. */
#include "run.h"

#include <whorl/reflect.h>
#include <whorl/spirv.h>

/* What stands in for one of the kernel's parameters. */
typedef struct StandIn {
    WhorlParameter parameter;
    const WhorlVariable *variable;
} StandIn;

static bool is_image(const WhorlVariable *variable)
{
    return variable->image != NULL;
}

static bool is_sampler(const WhorlVariable *variable)
{
    return variable->descriptor_type <= WHORL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER ||
           (variable->type_info && variable->type_info->opcode == WhorlOpTypeSampler);
}

/* The first at that place that passes the test, or NULL. */
static const WhorlVariable *variable_at(const Run *run, WhorlBinding at, bool (*test)(const WhorlVariable *))
{
    for (const WhorlParameter **next = run->parameters; *next; next++) {
        const WhorlVariable *variable = ((const StandIn *)*next)->variable;
        if ((*next)->set == at.set && (*next)->binding == at.binding && test(variable))
            return variable;
    }
    return NULL;
}

static const WhorlParameter *stand_in(const Cli *cli, const WhorlVariable *variable, uint32_t set, uint32_t binding)
{
    StandIn *made = cli_allocate(cli, 1, sizeof *made);
    *made = (StandIn){{.set = set == WHORL_ABSENT ? 0 : set,
                       .binding = binding == WHORL_ABSENT ? 0 : binding,
                       .name = variable->name,
                       .block_name = variable->structure ? variable->structure->name : ""},
                      variable};
    return &made->parameter;
}

/* False if there is no such entry point, which the compiler will explain. With no name, the one that runs is the only
 * one that can have arguments. */
static bool list_variables(Run *run, const WhorlReflection *all)
{
    const WhorlEntryInfo *entry = NULL;
    for (uint32_t i = 0; i < all->entry_point_count; i++) {
        const WhorlEntryInfo *one = all->entry_points[i];
        if (run->options.entry ? strcmp(one->name, run->options.entry) == 0
                               : !entry || one->argument_count > entry->argument_count)
            entry = one;
    }
    if (!entry)
        return false;
    size_t count = (size_t)all->resource_count + entry->argument_count;
    const WhorlParameter **end = run->parameters = cli_allocate(run->cli, count + 1, sizeof *run->parameters);
    for (uint32_t i = 0; i < entry->argument_count; i++)
        *end++ = stand_in(run->cli, entry->arguments[i], 0, i);
    for (uint32_t i = 0; i < all->resource_count; i++)
        *end++ = stand_in(run->cli, all->resources[i], all->resources[i]->set, all->resources[i]->binding);
    return true;
}

BoundImage *cli_find_image(const Run *run, WhorlBinding at)
{
    for (BoundImage *one = run->images; one < run->images + run->image_count; one++)
        if (one->about.set == at.set && one->about.binding == at.binding && one->about.element == at.element)
            return one;
    return NULL;
}

/* A module that is not valid may have a type that leads back to itself. */
static WhorlScalar sampled_scalar(const WhorlTypeInfo *type)
{
    for (uint32_t depth = 0; type && depth < WHORL_MAX_TYPE_DEPTH; depth++, type = type->element) {
        if (type->opcode == WhorlOpTypeFloat)
            return WHORL_F32;
        if (type->opcode == WhorlOpTypeInt)
            return type->is_signed ? WHORL_I32 : WHORL_U32;
    }
    return WHORL_MIXED;
}

/* NULL if the module has no image there. */
static BoundImage *image_at(Run *run, const char *place)
{
    WhorlBinding at = cli_place(run, place);
    const WhorlVariable *variable = variable_at(run, at, is_image);
    if (!variable || cli_find_image(run, at))
        return cli_find_image(run, at);
    const WhorlImageType *type = variable->image;
    BoundImage *image = &run->images[run->image_count++];
    *image = (BoundImage){{at.set, at.binding, at.element, whorl_texel_format_name(type->format)}, place};
    image->axes = type->dim == WhorlDim1D || type->dim == WhorlDimBuffer ? 1 : 2 + (type->dim == WhorlDim3D);
    image->is_cube = type->dim == WhorlDimCube;
    image->has_layers = image->is_cube || type->arrayed;
    image->seen_as = sampled_scalar(variable->type_info);
    return image;
}

/* The text up to the next comma, or NULL at the end. */
static const char *take_word(const Cli *cli, const char **text)
{
    if (!**text)
        return NULL;
    size_t size = strcspn(*text, ",");
    const char *word = cli_copy_text(cli, *text, size);
    *text += size + ((*text)[size] == ',');
    return word;
}

static bool take_count(const char **text, uint32_t *count)
{
    uint64_t number = 0;
    bool found = *text && cli_take_number(text, UINT32_MAX, &number) && number;
    *count = found ? (uint32_t)number : *count;
    return found;
}

static bool read_image_word(const char *word, WhorlImage *image)
{
    const char *names[] = {"layers=", "levels=", "samples="};
    uint32_t *counts[] = {&image->layers, &image->levels, &image->samples};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *rest = cli_after(word, names[i]);
        if (take_count(&rest, counts[i]))
            return !*rest;
    }
    /* In decimal, since "0x" would start a hexadecimal number. */
    for (int axis = 0; axis < 3 && *word != '0' && take_count(&word, &image->extent[axis]); axis++)
        if (!cli_take_mark(&word, 'x'))
            return !*word;
    return false;
}

static _Noreturn void fail_on_format(const Cli *cli, const char *name)
{
    char known[1024] = "";
    for (uint32_t i = 1; whorl_texel_format_name(i); i++)
        cli_append(known, sizeof known, " %s", whorl_texel_format_name(i));
    cli_usage_error(cli, "'%s' is no format of texels; these are:%s", name, known);
}

static void read_image(Run *run, const GivenFlag *given)
{
    Cli *cli = run->cli;
    const char *place = cli_assigned_place(cli, given), *text = cli_assigned_value(cli, given);
    WhorlImage about = {.format = *text ? take_word(cli, &text) : ""};
    if (!whorl_texel_format(about.format))
        fail_on_format(cli, about.format);
    for (const char *word; (word = take_word(cli, &text));)
        if (!read_image_word(word, &about))
            cli_usage_error(cli, "after its format --image takes W[xH[xD]], layers=N, levels=N and samples=N, not '%s'",
                            word);
    WhorlBinding at = cli_place(run, place);
    if (cli_find_image(run, at))
        cli_usage_error(cli, "%s has --image twice", place);
    BoundImage *image = image_at(run, place);
    if (!image) {
        cli_warn(cli, cli->files[0], "it has no image %s, so that --image has no effect", place);
        return;
    }
    about.set = at.set;
    about.binding = at.binding;
    about.element = at.element;
    image->about = about;
}

/* Its index among the words of a list that has a space after each, or -1. */
static int index_in(const char *list, const char *word)
{
    size_t size = word ? strlen(word) : 0;
    for (int index = 0; word && *list; index++, list = strchr(list, ' ') + 1)
        if (strcspn(list, " ") == size && memcmp(list, word, size) == 0)
            return index;
    return -1;
}

static void read_sampler_word(const Cli *cli, const char *word, WhorlSampler *sampler)
{
    static const char filters[] = "nearest linear ", modes[] = "clamp repeat mirror border ",
                      comparisons[] = "never less equal less-equal greater not-equal greater-equal always ";
    int filter = index_in(filters, word), mip_filter = index_in(filters, cli_after(word, "mip-"));
    int mode = index_in(modes, word), comparison = index_in(comparisons, cli_after(word, "compare="));
    if (filter >= 0)
        sampler->linear = filter;
    else if (mip_filter >= 0)
        sampler->mip_linear = mip_filter;
    else if (mode >= 0)
        sampler->address = (WhorlAddressMode)mode;
    else if (comparison >= 0)
        sampler->compare = (WhorlCompare)(WHORL_COMPARE_NEVER + comparison);
    else if (strcmp(word, "unnormalized") == 0)
        sampler->unnormalized = true;
    else
        cli_usage_error(cli,
                        "--sampler does not know '%s'; it takes %smip-nearest mip-linear %sunnormalized, and "
                        "compare= with one of %.*s",
                        word, filters, modes, (int)strlen(comparisons) - 1, comparisons);
}

static WhorlSampler read_sampler(const Run *run, const GivenFlag *given)
{
    Cli *cli = run->cli;
    const char *place = cli_assigned_place(cli, given), *text = cli_assigned_value(cli, given);
    WhorlBinding at = cli_place(run, place);
    WhorlSampler sampler = {at.set, at.binding, at.element};
    for (const char *word; (word = take_word(cli, &text));)
        read_sampler_word(cli, word, &sampler);
    if (!variable_at(run, at, is_sampler))
        cli_warn(cli, cli->files[0], "it has no sampler %s, so that --sampler has no effect", place);
    return sampler;
}

static bool names_picture(const GivenFlag *given)
{
    return (is_flag(given, "--in") || is_flag(given, "--out")) &&
           (cli_has_extension(given->value, "png") || cli_has_extension(given->value, "npy"));
}

/* The inputs come first, since an output may take its size from one. */
static void read_pictures(Run *run, const char *flag)
{
    Cli *cli = run->cli;
    EACH_GIVEN(given, cli) {
        if (!names_picture(given) || !is_flag(given, flag))
            continue;
        const char *path = cli_assigned_value(cli, given), *place = cli_assigned_place(cli, given);
        BoundImage *image = image_at(run, place);
        if (!image && cli_has_extension(path, "png"))
            cli_warn(cli, path, "%s is no image, so the file stands for its bytes and not for a picture", place);
        else if (image && is_flag(given, "--in"))
            cli_read_picture(run, image, path);
        else if (image)
            cli_plan_picture(image, path);
    }
}

static void read_flags(Run *run)
{
    Cli *cli = run->cli;
    WhorlImage *images = cli_allocate(cli, (size_t)cli->given_count, sizeof *images);
    WhorlSampler *samplers = cli_allocate(cli, (size_t)cli->given_count, sizeof *samplers);
    run->images = cli_allocate(cli, (size_t)cli->given_count, sizeof *run->images);
    EACH_GIVEN(given, cli) {
        if (is_flag(given, "--image"))
            read_image(run, given);
        else if (is_flag(given, "--sampler"))
            samplers[run->options.sampler_count++] = read_sampler(run, given);
    }
    read_pictures(run, "--in");
    read_pictures(run, "--out");
    for (size_t i = 0; i < run->image_count; i++) {
        if (run->dispatch.dimensions)
            cli_settle_size(run, &run->images[i]);
        images[i] = run->images[i].about;
    }
    run->dispatch.images = run->options.images = images;
    run->dispatch.image_count = run->options.image_count = run->image_count;
    run->options.samplers = samplers;
}

void cli_describe_images(Run *run)
{
    Cli *cli = run->cli;
    bool has_any = false;
    EACH_GIVEN(given, cli) {
        has_any |= is_flag(given, "--image") || is_flag(given, "--sampler") || names_picture(given);
        if (names_picture(given) && cli_has_extension(given->value, "png"))
            cli_need_llvm(cli);
    }
    if (!has_any)
        return;
    /* In reach of a leak checker when an error ends the command. */
    static WhorlReflection *reflection;
    cli_require(cli, whorl_reflect(cli->context, run->module, &reflection));
    if (list_variables(run, reflection))
        read_flags(run);
    run->parameters = NULL;
    whorl_reflection_free(reflection);
}
