/* whorl opt and whorl link: a module made from others. */
#include "cli.h"

#include <whorl/passes.h>
#include <whorl/validate.h>

static void validate(Cli *cli, const WhorlModule *module)
{
    if (!cli_flag(cli, "--no-validate"))
        cli_require(cli, whorl_validate(cli->context, module, cli_validation(cli)));
}

static WhorlSpecValue spec_value_of(const Cli *cli, const char *text)
{
    WhorlSpecValue value = {0};
    value.text = cli_split_spec(cli, text, "0=64", &value.spec_id);
    return value;
}

/* All values are set at once, where the first --spec stands. */
static WhorlStatus specialize(Cli *cli, const WhorlModule *module, const GivenFlag *here, WhorlModule **result)
{
    WhorlSpecValue *values = cli_allocate(cli, (size_t)cli->given_count, sizeof *values);
    size_t count = 0;
    EACH_GIVEN(given, cli) {
        if (is_flag(given, "--spec") && given < here)
            return WHORL_OK;
        if (is_flag(given, "--spec"))
            values[count++] = spec_value_of(cli, given->value);
    }
    return whorl_specialize(cli->context, module, values, count, result);
}

/* Leaves `result` alone if the flag is no pass. */
static WhorlStatus run_pass(Cli *cli, const WhorlModule *module, const GivenFlag *given, WhorlModule **result)
{
    WhorlInferOptions target = {.size = sizeof target, .env = cli_env(cli)};
    if (is_flag(given, "--infer-requirements"))
        return whorl_infer_requirements(cli->context, module, &target, result);
    if (is_flag(given, "--strip-debug"))
        return whorl_strip_debug(cli->context, module, result);
    if (is_flag(given, "--compact-ids"))
        return whorl_compact_ids(cli->context, module, result);
    if (is_flag(given, "--spec"))
        return specialize(cli, module, given, result);
    if (is_flag(given, "--entry"))
        return whorl_keep_entry_point(cli->context, module, given->value, result);
    if (is_flag(given, "--structurize"))
        return whorl_structurize(cli->context, module, result);
    return WHORL_OK;
}

static int run_opt(Cli *cli)
{
    const char *path = cli_value(cli, "-o");
    if (!path)
        cli_usage_error(cli, "say where to write with -o");
    WhorlForm form = cli_output_form(cli, path, WHORL_FORM_BINARY);
    const WhorlModule *module = cli_module(cli, cli->files[0]);
    /* These two mend what the validator would refuse. Stripping and compacting keep a module valid, so
     * after those alone the result is not validated again. */
    bool mends = cli_flag(cli, "--infer-requirements") || cli_flag(cli, "--structurize");
    if (!mends)
        validate(cli, module);
    EACH_GIVEN(given, cli) {
        WhorlModule *result = NULL;
        cli_require(cli, run_pass(cli, module, given, &result));
        if (result)
            module = cli_keep(cli, result);
    }
    if (mends || cli_flag(cli, "--spec") || cli_flag(cli, "--entry"))
        validate(cli, module);
    cli_write_module(cli, module, path, form);
    return 0;
}

static const Flag opt_flags[] = {
    {"-o", "FILE", "where to write; its extension picks the form"},
    {"--infer-requirements", NULL, "declare just what the module needs"},
    {"--strip-debug", NULL, "drop names, source text and debug information"},
    {"--compact-ids", NULL, "number the ids from 1"},
    {"--spec", "ID=VALUE", "fix a specialization constant"},
    {"--entry", "NAME", "keep one entry point and what it reaches"},
    {"--structurize", NULL, "give every function structured control flow"},
    {"--no-validate", NULL, "do not validate the SPIR-V"},
    {0},
};

const Command opt_command = {
    .name = "opt",
    .arguments = "IN -o OUT PASS...",
    .summary = "Run passes on a module, in the order given",
    .example = "whorl opt blur.spv -o small.spv --spec 0=64 --strip-debug --compact-ids",
    .flags = {opt_flags, validation_flags},
    .min_files = 1,
    .max_files = 1,
    .run = run_opt,
};

static int run_link(Cli *cli)
{
    const char *path = cli_value_or(cli, "-o", "out.spv");
    if (cli_flag(cli, "--fnvar-targets") || cli_flag(cli, "--fnvar-architectures") ||
        cli_flag(cli, "--fnvar-capabilities"))
        cli_usage_error(cli,
                        "whorl cannot combine modules as variants for several targets (SPV_INTEL_function_variants)");
    WhorlForm form = cli_output_form(cli, path, WHORL_FORM_BINARY);
    const WhorlModule **modules = cli_allocate(cli, (size_t)cli->file_count, sizeof(WhorlModule *));
    for (int i = 0; i < cli->file_count; i++) {
        modules[i] = cli_module(cli, cli->files[i]);
        validate(cli, modules[i]);
    }
    WhorlLinkOptions options = {
        .size = sizeof options,
        .create_library = cli_flag(cli, "--create-library"),
        .allow_partial_linkage = cli_flag(cli, "--allow-partial-linkage"),
        .allow_pointer_mismatch = cli_flag(cli, "--allow-pointer-mismatch"),
        .use_highest_version = cli_flag(cli, "--use-highest-version"),
    };
    WhorlModule *linked = NULL;
    cli_require(cli, whorl_link(cli->context, modules, (size_t)cli->file_count, &options, &linked));
    validate(cli, cli_keep(cli, linked));
    cli_write_module(cli, linked, path, form);
    return 0;
}

static const Flag link_flags[] = {
    {"-o", "FILE", "where to write (out.spv)"},
    {"--create-library", NULL, "keep the exports"},
    {"--allow-partial-linkage", NULL, "keep imports that nothing exports"},
    {"--allow-pointer-mismatch", NULL, "cast pointer arguments of other types"},
    {"--use-highest-version", NULL, "let the modules' SPIR-V versions differ"},
    {"--verify-ids", NULL, "check that ids are unique (always done)"},
    {"--no-validate", NULL, "do not validate the SPIR-V"},
    {"--fnvar-targets", "FILE", "not supported"},
    {"--fnvar-architectures", "FILE", "not supported"},
    {"--fnvar-capabilities", NULL, "not supported"},
    {0},
};

const Command link_command = {
    .name = "link",
    .arguments = "IN... -o OUT [FLAGS]",
    .summary = "Link modules, as spirv-link does",
    .example = "whorl link kernel.spv library.spv -o program.spv",
    .flags = {link_flags, validation_flags},
    .min_files = 1,
    .max_files = ANY_NUMBER,
    .run = run_link,
};
