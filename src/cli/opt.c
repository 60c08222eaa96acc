/* whorl opt and whorl link: a module made from others. */
#include "cli.h"

#include <whorl/passes.h>
#include <whorl/validate.h>

typedef struct Passes {
    const WhorlValidateOptions *validation; /* NULL with --no-validate. */
    const WhorlSpecValue *specs;
    size_t spec_count;
} Passes;

static const WhorlValidateOptions *validation_unless_skipped(const Cli *cli)
{
    const WhorlValidateOptions *validation = cli_validation(cli);
    return cli_flag(cli, "--no-validate") ? NULL : validation;
}

static bool validate(const Work *work, const WhorlModule *module, const WhorlValidateOptions *validation)
{
    return !validation || cli_step(work, whorl_validate(work->context, module, validation));
}

static bool is_first_of_its_name(const Cli *cli, const GivenFlag *given)
{
    const GivenFlag *first = cli->given;
    while (first->flag != given->flag)
        first++;
    return first == given;
}

/* Leaves `result` alone if the flag is no pass. All constants are set at once, where the first --spec stands. */
static WhorlStatus run_pass(const Work *work, const Passes *passes, const GivenFlag *given, const WhorlModule *module,
                            WhorlModule **result)
{
    WhorlInferOptions target = {.size = sizeof target, .env = cli_env(work->cli)};
    if (is_flag(given, "--infer-requirements"))
        return whorl_infer_requirements(work->context, module, &target, result);
    if (is_flag(given, "--strip-debug"))
        return whorl_strip_debug(work->context, module, result);
    if (is_flag(given, "--compact-ids"))
        return whorl_compact_ids(work->context, module, result);
    if (is_flag(given, "--spec") && is_first_of_its_name(work->cli, given))
        return whorl_specialize(work->context, module, passes->specs, passes->spec_count, result);
    if (is_flag(given, "--entry"))
        return whorl_keep_entry_point(work->context, module, given->value, result);
    if (is_flag(given, "--structurize"))
        return whorl_structurize(work->context, module, result);
    return WHORL_OK;
}

static bool run_passes(const Work *work, const Passes *passes, WhorlModule **module)
{
    EACH_GIVEN(given, work->cli) {
        WhorlModule *result = NULL;
        WhorlStatus status = run_pass(work, passes, given, *module, &result);
        if (result) {
            whorl_module_free(*module);
            *module = result;
        }
        if ((result || status != WHORL_OK) && !cli_step(work, status))
            return false;
    }
    return true;
}

static bool optimize_input(const Work *work, const void *data)
{
    const Cli *cli = work->cli;
    const Passes *passes = data;
    /* These two mend what the validator would refuse. Stripping and compacting keep a module valid, so
     * after those alone the result is not validated again. */
    bool mends = cli_flag(cli, "--infer-requirements") || cli_flag(cli, "--structurize");
    bool may_break = mends || cli_flag(cli, "--spec") || cli_flag(cli, "--entry");
    WhorlModule *module = NULL;
    bool done = cli_step(work, cli_read_module(cli, work->context, work->input, &module)) &&
                (mends || validate(work, module, passes->validation)) && run_passes(work, passes, &module) &&
                (!may_break || validate(work, module, passes->validation)) && cli_write_module(work, module);
    whorl_module_free(module);
    return done;
}

static int run_opt(Cli *cli)
{
    Passes passes = {validation_unless_skipped(cli)};
    passes.specs = cli_spec_values(cli, &passes.spec_count);
    return cli_each_conversion(cli, optimize_input, &passes, WHORL_FORM_BINARY);
}

static const Flag opt_flags[] = {
    {"--infer-requirements", NULL, "declare just what the module needs"},
    {"--strip-debug", NULL, "drop names, source text and debug information"},
    {"--compact-ids", NULL, "number the ids from 1"},
    {"--spec", "ID=VALUE", "fix a constant: 64, -1.5, true, u32:64, hex:40"},
    {"--entry", "NAME", "keep one entry point and what it reaches"},
    {"--structurize", NULL, "give every function structured control flow"},
    {"--no-validate", NULL, "do not validate the SPIR-V"},
    {0},
};

const Command opt_command = {
    .name = "opt",
    .arguments = "(IN -o OUT | IN... --out-dir DIR) PASS...",
    .summary = "Run passes on a module, in the order given",
    .example = "whorl opt blur.spv -o small.spv --spec 0=64 --strip-debug --compact-ids",
    .flags = {output_flags, opt_flags, validation_flags},
    .min_files = 1,
    .max_files = ANY_NUMBER,
    .run = run_opt,
};

static int run_link(Cli *cli)
{
    const char *path = cli_value_or(cli, "-o", "out.spv");
    if (cli_flag(cli, "--fnvar-targets") || cli_flag(cli, "--fnvar-architectures") ||
        cli_flag(cli, "--fnvar-capabilities"))
        cli_usage_error(cli,
                        "whorl cannot combine modules as variants for several targets (SPV_INTEL_function_variants)");
    Work work = cli_lone_work(cli, path, cli_output_form(cli, path, WHORL_FORM_BINARY));
    const WhorlValidateOptions *validation = validation_unless_skipped(cli);
    const WhorlModule **modules = cli_allocate(cli, (size_t)cli->file_count, sizeof(WhorlModule *));
    for (int i = 0; i < cli->file_count; i++) {
        modules[i] = cli_module(cli, cli->files[i]);
        if (!validate(&work, modules[i], validation))
            return EXIT_BAD_DATA;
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
    return cli_end_lone_work(cli,
                             validate(&work, cli_keep(cli, linked), validation) && cli_write_module(&work, linked));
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
