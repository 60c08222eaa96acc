/* The choice of an output's form, and writing it, for every command that makes a module. */
#include "cli.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

typedef struct OutputForm {
    char name[16], extension[8];
    WhorlForm form;
} OutputForm;

static const OutputForm forms[] = {
    {"spv", "spv", WHORL_FORM_BINARY},  {"spvasm", "spvasm", WHORL_FORM_ASSEMBLY},
    {"mlir", "mlir", WHORL_FORM_MLIR},  {"llvm-dialect", "mlir", WHORL_FORM_LLVM_DIALECT},
    {"ll", "ll", WHORL_FORM_LLVM_TEXT}, {"bc", "bc", WHORL_FORM_LLVM_BITCODE},
    {"h", "h", WHORL_FORM_HEX},
};

const Flag output_flags[] = {
    {"-o", "FILE", "where to write; its extension picks the form"},
    {"--to", "spv|spvasm|mlir|llvm-dialect|ll|bc|h", "the form to write"},
    {"--name", "NAME", "the array's name in a C header"},
    {"--out-dir", "DIR", "where to write for many files and folders"},
    {"-j", "N", "threads; by default one for each core"},
    {0},
};

/* By --to, or else by the path's extension; NULL if neither tells. */
static const OutputForm *chosen_form(const Cli *cli, const char *path)
{
    const char *named = cli_value(cli, "--to");
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (named ? strcasecmp(named, forms[i].name) == 0 : cli_has_extension(path, forms[i].extension))
            return &forms[i];
    }
    if (named)
        cli_usage_error(cli, "there is no form '%s': --to takes spv, spvasm, mlir, llvm-dialect, ll, bc or h", named);
    return NULL;
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static void check_array_name(const Cli *cli)
{
    const char *name = cli_value_or(cli, "--name", "_"), *end = name;
    while (is_name_character(*end))
        end++;
    if (*end || end == name || isdigit((unsigned char)*name))
        cli_usage_error(cli, "--name takes a C identifier, not '%s'", name);
}

WhorlForm cli_output_form(Cli *cli, const char *path, WhorlForm otherwise)
{
    const OutputForm *chosen = chosen_form(cli, path);
    check_array_name(cli);
    if (chosen && chosen->form == WHORL_FORM_LLVM_TEXT)
        cli_need_llvm(cli);
    return chosen ? chosen->form : otherwise;
}

WhorlForm cli_form_beside(const Cli *cli, const char *path, WhorlInput input)
{
    const OutputForm *chosen = chosen_form(cli, path);
    WhorlForm form = chosen ? chosen->form : whorl_form_of(input);
    return form ? form : WHORL_FORM_BINARY;
}

const char *cli_output_extension(const Cli *cli)
{
    const OutputForm *chosen = chosen_form(cli, "");
    return chosen ? chosen->extension : NULL;
}

/* blur.comp.h gives blur_comp_spv. With that ending, no name is a keyword or one of the C library's. */
static void name_array(const char *path, char *name, size_t room)
{
    const char *base = strcmp(path, "-") == 0 ? "shader" : cli_base_name(path), *dot = strrchr(base, '.');
    cli_append(name, room, "%s%.*s", isalpha((unsigned char)*base) ? "" : "shader_",
               (int)(dot ? (size_t)(dot - base) : strlen(base)), base);
    if (!cli_has_extension(name, "spv"))
        cli_append(name, room, "_spv");
    for (; *name; name++)
        *name = is_name_character(*name) ? *name : (char)'_';
}

bool cli_write_module(const Work *work, const WhorlModule *module)
{
    if (work->form == WHORL_FORM_LLVM_TEXT)
        return cli_step(work, cli_write_llvm(work->cli, work->context, module, work->output));
    if (work->form == WHORL_FORM_LLVM_BITCODE)
        return cli_step(work, whorl_write_bitcode(work->context, module, work->cli->llvm_writing, work->output));
    if (work->form != WHORL_FORM_HEX)
        return cli_step(work, whorl_write(work->context, module, work->form, work->output));
    char name[2 * NAME_MAX] = "";
    name_array(work->output_path, name, sizeof name);
    return cli_step(work,
                    whorl_write_header(work->context, module, cli_value_or(work->cli, "--name", name), work->output));
}
