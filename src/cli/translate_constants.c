/* Specialization constants as llvm-spirv takes and lists them: --spec-const and --spec-const-info. */
#include "translate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <whorl/reflect.h>

static WhorlReflection *reflect(const Cli *cli, const WhorlModule *module)
{
    WhorlReflection *reflection = NULL;
    cli_require(cli, whorl_reflect(cli->context, module, &reflection));
    return reflection;
}

/* As LLVM spells it: "i1", "i32" or "f64". */
static const char *type_of(const Cli *cli, const WhorlSpecConstant *constant)
{
    if (strcmp(constant->type, "bool") == 0)
        return "i1";
    return cli_format(cli, "%c%" PRIu32, strchr(constant->type, 'f') ? 'f' : 'i', constant->size * 8);
}

static uint64_t bytes_in(const char *type)
{
    return (strtoull(type + 1, NULL, 10) + 7) / 8;
}

/* ID:TYPE:VALUE. A driver knows only a value's size, so an integer or a hexadecimal float gives the constant's bits. */
static WhorlSpecValue read_item(const Cli *cli, const char *item, const char **type)
{
    const char *at = item;
    uint64_t id, width, bits = 0;
    bool fits = cli_take_number(&at, UINT32_MAX, &id) && cli_take_mark(&at, ':');
    *type = at;
    fits = fits && (cli_take_mark(&at, 'i') || cli_take_mark(&at, 'f')) && cli_take_number(&at, 64, &width) && width &&
           cli_take_mark(&at, ':');
    bool is_text = fits && **type == 'f' && !cli_after(at, "0x");
    if (!fits || (!is_text && (!cli_take_number(&at, UINT64_MAX >> (64 - width), &bits) || *at)))
        cli_usage_error(cli, "--spec-const takes ID:TYPE:VALUE, such as 7:i32:42 or 8:f32:1.5, not '%s'", item);
    return (WhorlSpecValue){(uint32_t)id, is_text ? *type : NULL, bits};
}

/* The type of a constant of this id that has another size, or NULL. */
static const char *misfit_of(const Cli *cli, const WhorlReflection *reflection, uint32_t id, const char *type)
{
    for (uint32_t i = 0; i < reflection->spec_constant_count; i++) {
        const WhorlSpecConstant *constant = reflection->spec_constants[i];
        if (constant->spec_id == id && bytes_in(type_of(cli, constant)) != bytes_in(type))
            return type_of(cli, constant);
    }
    return NULL;
}

const WhorlModule *translate_specialize(const Cli *cli, const WhorlModule *module)
{
    const char *list = cli_value_or(cli, "--spec-const", "");
    WhorlSpecValue *values = cli_allocate(cli, strlen(list) + 1, sizeof *values);
    const char **types = (const char **)cli_allocate(cli, strlen(list) + 1, sizeof *types);
    size_t count = 0;
    for (list += strspn(list, " "); *list; list += strspn(list, " "), count++) {
        const char *item = cli_copy_text(cli, list, strcspn(list, " "));
        values[count] = read_item(cli, item, &types[count]);
        list += strlen(item);
    }
    if (!count)
        return module;
    WhorlReflection *reflection = reflect(cli, module);
    const char *misfit = NULL;
    size_t at = 0;
    while (at < count && !(misfit = misfit_of(cli, reflection, values[at].spec_id, types[at])))
        at++;
    whorl_reflection_free(reflection);
    if (misfit)
        cli_fail(cli, NULL, "--spec-const %" PRIu32 ":%s: the constant is an %s", values[at].spec_id, types[at],
                 misfit);
    WhorlModule *result = NULL;
    cli_require(cli, whorl_specialize(cli->context, module, values, count, &result));
    return cli_keep(cli, result);
}

void translate_print_constants(const Cli *cli, const WhorlModule *module)
{
    WhorlReflection *reflection = reflect(cli, module);
    uint32_t count = 0;
    for (uint32_t i = 0; i < reflection->spec_constant_count; i++)
        count += reflection->spec_constants[i]->spec_id != WHORL_ABSENT;
    printf("Number of scalar specialization constants in the module = %" PRIu32 "\n", count);
    for (uint32_t i = 0; i < reflection->spec_constant_count; i++) {
        const WhorlSpecConstant *constant = reflection->spec_constants[i];
        const char *type = type_of(cli, constant);
        if (constant->spec_id != WHORL_ABSENT)
            printf("Spec const id = %" PRIu32 ", size in bytes = %" PRIu64 ", type = %s\n", constant->spec_id,
                   bytes_in(type), type);
    }
    whorl_reflection_free(reflection);
}
