/* whorl convert, and the choice and writing of an output form for every command that makes a module. */
#include "cli.h"

#include <string.h>
#include <strings.h>
#include <whorl/validate.h>

static WhorlForm form_named(const char *name)
{
    static const struct {
        char name[16];
        WhorlForm form;
    } forms[] = {
        {"spv", WHORL_FORM_BINARY},   {"spvasm", WHORL_FORM_ASSEMBLY},
        {"mlir", WHORL_FORM_MLIR},    {"llvm-dialect", WHORL_FORM_LLVM_DIALECT},
        {"ll", WHORL_FORM_LLVM_TEXT}, {"bc", WHORL_FORM_LLVM_BITCODE},
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (strcasecmp(name, forms[i].name) == 0)
            return forms[i].form;
    }
    return WHORL_FORM_UNKNOWN;
}

WhorlForm cli_output_form(Cli *cli, const char *path, WhorlForm otherwise)
{
    const char *named = cli_value(cli, "--to"), *dot = strrchr(path, '.'), *extension = dot ? dot + 1 : "";
    WhorlForm form = form_named(named ? named : extension);
    if (named && !form)
        cli_usage_error(cli, "there is no form '%s': --to takes spv, spvasm, mlir, llvm-dialect, ll or bc", named);
    if (is_llvm_form(form))
        cli_need_llvm(cli);
    return form ? form : otherwise;
}

void cli_write_module(Cli *cli, const WhorlModule *module, const char *path, WhorlForm form)
{
    WhorlSink sink = cli_output(cli, path);
    cli_require(cli, is_llvm_form(form) ? cli_write_llvm(cli, module, form, sink)
                                        : whorl_write(cli->context, module, form, sink));
    cli_commit(cli);
}

static int run_convert(Cli *cli)
{
    const char *path = cli_value_or(cli, "-o", "-");
    if (!cli_flag(cli, "-o") && !cli_flag(cli, "--to"))
        cli_usage_error(cli, "say where to write with -o, or in which form with --to");
    WhorlForm form = cli_output_form(cli, path, WHORL_FORM_UNKNOWN);
    if (!form)
        cli_usage_error(cli, "the name '%s' does not tell which form to write: add --to", path);
    WhorlConvertOptions options = {
        .size = sizeof options,
        .env = cli_env(cli),
        .validation = cli_validation(cli),
        .skip_validation = cli_flag(cli, "--no-validate"),
        .legalize = cli_flag(cli, "--legalize"),
        .split_input_file = cli_flag(cli, "--split-input-file"),
        .verify_diagnostics = cli_flag(cli, "--verify-diagnostics"),
    };
    WhorlInput input = cli_input(cli, cli->files[0]);
    if (!is_llvm_form(form) && !is_llvm_form(whorl_form_of(input))) {
        cli_require(cli, whorl_convert(cli->context, input, form, &options, cli_output(cli, path)));
        cli_commit(cli);
        return 0;
    }
    WhorlModule *module = NULL;
    cli_require(cli, cli_read_module(cli, cli->context, input, &module));
    cli_keep(cli, module);
    if (!options.skip_validation)
        cli_require(cli, whorl_validate(cli->context, module, options.validation));
    cli_write_module(cli, module, path, form);
    return 0;
}

static const Flag flags[] = {
    {"-o", "FILE", "where to write; its extension picks the form"},
    {"--to", "spv|spvasm|mlir|llvm-dialect|ll|bc", "the form to write"},
    {"--no-validate", NULL, "do not validate the SPIR-V"},
    {"--spirv-ext", "+A,-B", "extensions that LLVM IR may use, or +all"},
    {"--legalize", NULL, "rewrite func, arith, math, scf and cf ops"},
    {"--split-input-file", NULL, "treat MLIR between '// -----' lines apart"},
    {"--verify-diagnostics", NULL, "check MLIR's expected-error comments"},
    {0},
};

const Command convert_command = {
    .name = "convert",
    .arguments = "IN -o OUT [FLAGS]",
    .summary = "Convert a module among binary, assembly, MLIR and LLVM IR",
    .example = "whorl convert blur.spv -o blur.mlir --target-env vulkan1.3",
    .flags = {flags, validation_flags},
    .min_files = 1,
    .max_files = 1,
    .run = run_convert,
};
