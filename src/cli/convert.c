/* whorl convert. */
#include "cli.h"

#include <whorl/validate.h>

static bool convert_input(const Work *work, const void *data)
{
    const WhorlConvertOptions *options = data;
    if (work->form != WHORL_FORM_HEX && work->form != WHORL_FORM_LLVM_TEXT && !is_llvm_form(whorl_form_of(work->input)))
        return cli_step(work, whorl_convert(work->context, work->input, work->form, options, work->output));
    WhorlModule *module = NULL;
    bool done =
        cli_step(work, cli_read_module(work->cli, work->context, work->input, &module)) &&
        (options->skip_validation || cli_step(work, whorl_validate(work->context, module, options->validation))) &&
        cli_write_module(work, module);
    whorl_module_free(module);
    return done;
}

static int run_convert(Cli *cli)
{
    WhorlConvertOptions options = {
        .size = sizeof options,
        .env = cli_env(cli),
        .validation = cli_validation(cli),
        .skip_validation = cli_flag(cli, "--no-validate"),
        .legalize = cli_flag(cli, "--legalize"),
        .split_input_file = cli_flag(cli, "--split-input-file"),
        .verify_diagnostics = cli_flag(cli, "--verify-diagnostics"),
        .mlir_module = cli_value(cli, "--module"),
    };
    return cli_each_conversion(cli, convert_input, &options, WHORL_FORM_UNKNOWN);
}

static const Flag flags[] = {
    {"--no-validate", NULL, "do not validate the SPIR-V"},
    {"--spirv-ext", "+A,-B", "extensions that LLVM IR may use, or +all"},
    {"--module", "NAME", "the MLIR module to convert, among several"},
    {"--legalize", NULL, "rewrite MLIR's other dialects as spirv ops"},
    {"--split-input-file", NULL, "treat MLIR between '// -----' lines apart"},
    {"--verify-diagnostics", NULL, "check MLIR's expected-error comments"},
    {"--dump-lir", NULL, "print and verify LLVM IR's code after each pass"},
    {0},
};

const Command convert_command = {
    .name = "convert",
    .arguments = "(IN -o OUT | IN... --out-dir DIR) [FLAGS]",
    .summary = "Convert a module among binary, assembly, MLIR and LLVM IR",
    .example = "whorl convert blur.spv -o blur.mlir --target-env vulkan1.3",
    .flags = {output_flags, flags, validation_flags},
    .min_files = 1,
    .max_files = ANY_NUMBER,
    .run = run_convert,
};
