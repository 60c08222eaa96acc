/* whorl opt: runs passes in the order given. opt_spelling.c turns spirv-opt's command line into these flags. */
#include "passes.h"

#include <stdio.h>
#include <whorl/optimize.h>

typedef struct OptOptions {
    const WhorlValidateOptions *validation; /* NULL with --no-validate. */
    const WhorlSpecValue *specs, *defaults;
    size_t spec_count, default_count;
} OptOptions;

typedef struct OptStep {
    const Work *work;
    const OptOptions *options;
    const GivenFlag *given;
    const WhorlModule *module;
} OptStep;

/* It must not use the optimizer's context. */
static void show_step(void *user, const char *pass, const WhorlModule *module)
{
    const Work *work = user;
    WhorlContext *context = whorl_context_new(NULL);
    char title[128];
    int size = snprintf(title, sizeof title, "; after %s\n", pass);
    work->diagnostics.write(work->diagnostics.user, title, (size_t)size);
    if (!context)
        return;
    if (cli_flag(work->cli, "--print-all"))
        whorl_write(context, module, WHORL_FORM_ASSEMBLY, work->diagnostics);
    if (cli_flag(work->cli, "--validate-after-all") &&
        whorl_validate(context, module, cli_validation(work->cli)) != WHORL_OK)
        cli_render_diagnostics(work->cli, context, work->diagnostics);
    whorl_context_free(context);
}

/* A pass that was asked for by name drops nothing that an application can see, unless spirv-opt's would. */
static WhorlStatus optimize(const OptStep *step, WhorlModule **result)
{
    static const WhorlValidateOptions lenient = {
        .size = sizeof lenient, .flags = WHORL_SKIP_BLOCK_LAYOUT | WHORL_BEFORE_HLSL_LEGALIZATION | WHORL_ANY_ID_BOUND};
    const Work *work = step->work;
    const Cli *cli = work->cli;
    bool keeps_all = !cli_flag(cli, "-O") && !cli_flag(cli, "--optimize-size") && !cli_flag(cli, "--legalize-hlsl") &&
                     !cli_flag(cli, "--eliminate-dead-code-aggressive");
    WhorlOptimizeOptions options = {
        .size = sizeof options,
        .validation = step->options->validation ? step->options->validation : &lenient,
        .for_size = cli_flag(cli, "--optimize-size"),
        .inline_all = cli_flag(cli, "--inline-entry-points-exhaustive"),
        .legalize_hlsl = cli_flag(cli, "--legalize-hlsl"),
        .preserve_bindings = keeps_all || cli_flag(cli, "--preserve-bindings"),
        .preserve_interface = keeps_all || cli_flag(cli, "--preserve-interface"),
        .preserve_spec_constants = keeps_all || cli_flag(cli, "--preserve-spec-constants"),
        .trace = cli_flag(cli, "--print-all") || cli_flag(cli, "--validate-after-all") ? show_step : NULL,
        .trace_user = (void *)work,
    };
    return whorl_optimize(work->context, step->module, &options, result);
}

static WhorlStatus infer(const OptStep *step, WhorlModule **result)
{
    WhorlInferOptions target = {.size = sizeof target, .env = cli_env(step->work->cli)};
    return whorl_infer_requirements(step->work->context, step->module, &target, result);
}

static WhorlStatus specialize(const OptStep *step, WhorlModule **result)
{
    size_t count = is_flag(step->given, "--spec") ? step->options->spec_count : 0;
    return whorl_specialize(step->work->context, step->module, step->options->specs, count, result);
}

static WhorlStatus set_defaults(const OptStep *step, WhorlModule **result)
{
    const OptOptions *options = step->options;
    return whorl_set_spec_defaults(step->work->context, step->module, options->defaults, options->default_count,
                                   result);
}

static WhorlStatus keep_entry(const OptStep *step, WhorlModule **result)
{
    return whorl_keep_entry_point(step->work->context, step->module, step->given->value, result);
}

enum {
    MENDS = 1 << 0,     /* Its input need not be valid. */
    MAY_BREAK = 1 << 1, /* Its result is validated. */
    ONCE = 1 << 2,      /* It takes all of its flags' values where the first stands. */
};

typedef struct Pass {
    const char *flag;
    unsigned traits;
    WhorlStatus (*run)(const OptStep *step, WhorlModule **result);
    WhorlStatus (*run_plainly)(WhorlContext *context, const WhorlModule *module, WhorlModule **result);
} Pass;

static const Pass passes[] = {
    {"-O", MAY_BREAK, optimize},
    {"--optimize-size", MAY_BREAK, optimize},
    {"--legalize-hlsl", MENDS | MAY_BREAK, optimize},
    {"--simplify-instructions", MAY_BREAK, optimize},
    {"--eliminate-dead-code-aggressive", MAY_BREAK, optimize},
    {"--inline-entry-points-exhaustive", MAY_BREAK, optimize},
    {"--infer-requirements", MENDS | MAY_BREAK, infer},
    {"--spec", ONCE | MAY_BREAK, specialize},
    {"--fold-spec-const-op-composite", MAY_BREAK, specialize},
    {"--set-spec-const-default-value", ONCE | MAY_BREAK, set_defaults},
    {"--entry", MAY_BREAK, keep_entry},
    {"--freeze-spec-const", MAY_BREAK, NULL, whorl_freeze_spec_constants},
    {"--trim-capabilities", MAY_BREAK, NULL, whorl_trim_capabilities},
    {"--structurize", MENDS | MAY_BREAK, NULL, whorl_structurize},
    {"--strip-debug", 0, NULL, whorl_strip_debug},
    {"--strip-nonsemantic", 0, NULL, whorl_strip_nonsemantic},
    {"--compact-ids", 0, NULL, whorl_compact_ids},
};

/* NULL if the flag is no pass, or an earlier one stands for it. */
static const Pass *pass_of(const Cli *cli, const GivenFlag *given)
{
    const GivenFlag *first = cli->given;
    while (first->flag != given->flag)
        first++;
    for (const Pass *pass = passes; pass < passes + sizeof passes / sizeof *passes; pass++) {
        if (is_flag(given, pass->flag))
            return pass->traits & ONCE && first != given ? NULL : pass;
    }
    return NULL;
}

/* One run of the optimizer serves for a row of flags that ask for it. It validates its own input. */
static bool run_passes(const Work *work, const OptOptions *options, WhorlModule **module)
{
    unsigned traits = 0;
    const Pass *first = NULL, *previous = NULL;
    EACH_GIVEN(given, work->cli) {
        const Pass *pass = pass_of(work->cli, given);
        traits |= pass ? pass->traits : 0;
        first = first ? first : pass;
    }
    if (!(traits & MENDS) && !(first && first->run == optimize) && !cli_validate(work, *module, options->validation))
        return false;
    EACH_GIVEN(given, work->cli) {
        const Pass *pass = pass_of(work->cli, given);
        if (!pass || (pass->run == optimize && previous && previous->run == optimize))
            continue;
        WhorlModule *result = NULL;
        if (!cli_step(work, pass->run ? pass->run(&(OptStep){work, options, given, *module}, &result)
                                      : pass->run_plainly(work->context, *module, &result)))
            return false;
        whorl_module_free(*module);
        *module = result;
        previous = pass;
    }
    return !(traits & MAY_BREAK) || cli_validate(work, *module, options->validation);
}

static bool optimize_input(const Work *work, const void *options)
{
    WhorlModule *module = NULL;
    bool done = cli_step(work, cli_read_module(work->cli, work->context, work->input, &module)) &&
                run_passes(work, options, &module) && cli_write_module(work, module);
    whorl_module_free(module);
    return done;
}

/* Each flag holds ID:VALUE any number of times, with spaces between. */
static void read_defaults(const Cli *cli, OptOptions *options)
{
    size_t room = 0;
    EACH_GIVEN(given, cli)
        room += is_flag(given, "--set-spec-const-default-value") ? strlen(given->value) : 0;
    WhorlSpecValue *values = cli_allocate(cli, room + 1, sizeof *values);
    EACH_GIVEN(given, cli) {
        const char *text = is_flag(given, "--set-spec-const-default-value") ? given->value : "";
        while (*(text += strspn(text, " \t\n"))) {
            uint64_t id;
            if (!cli_take_number(&text, UINT32_MAX, &id) || !cli_take_mark(&text, ':'))
                cli_usage_error(cli, "%s takes \"ID:VALUE ...\", such as \"0:64 1:true\", not '%s'", given->flag->name,
                                given->value);
            size_t size = strcspn(text, " \t\n");
            values[options->default_count++] = (WhorlSpecValue){(uint32_t)id, cli_copy_text(cli, text, size)};
            text += size;
        }
    }
    options->defaults = values;
}

static int run_opt(Cli *cli)
{
    OptOptions options = {cli_validation_unless_skipped(cli)};
    options.specs = cli_spec_values(cli, &options.spec_count);
    read_defaults(cli, &options);
    return cli_each_conversion(cli, optimize_input, &options, WHORL_FORM_BINARY);
}

static const Flag opt_flags[] = {
    {"-O", NULL, "optimize; -Os does so for size"},
    {"--legalize-hlsl", NULL, "make an HLSL compiler's output valid for Vulkan"},
    {"--preserve-bindings", NULL, "keep unused ones; also -interface, -spec-constants"},
    {"--infer-requirements", NULL, "declare just what the module needs"},
    {"--strip-debug", NULL, "drop names, source text and debug information"},
    {"--compact-ids", NULL, "number the ids from 1"},
    {"--spec", "ID=VALUE", "fix a constant: 64, -1.5, true, u32:64, hex:40"},
    {"--entry", "NAME", "keep one entry point and what it reaches"},
    {"--structurize", NULL, "give every function structured control flow"},
    {"--no-validate", NULL, "do not validate the SPIR-V"},
    {0},
};

static const Flag spirv_opt_flags[] = {
    {"--optimize-size"},
    {"--simplify-instructions"},
    {"--eliminate-dead-code-aggressive"},
    {"--inline-entry-points-exhaustive"},
    {"--fold-spec-const-op-composite"},
    {"--set-spec-const-default-value", "\"ID:VALUE ...\""},
    {"--freeze-spec-const"},
    {"--trim-capabilities"},
    {"--strip-nonsemantic"},
    {"--preserve-interface"},
    {"--preserve-spec-constants"},
    {"--print-all"},
    {"--validate-after-all"},
    {0},
};

const Command opt_command = {
    .name = "opt",
    .arguments = "(IN -o OUT | IN... --out-dir DIR) PASS...",
    .summary = "Optimize a module or run other passes on it, as spirv-opt does",
    .example = "whorl opt blur.spv -o small.spv --spec 0=64 -O --strip-debug",
    .flags = {output_flags, opt_flags, validation_flags},
    .min_files = 1,
    .max_files = ANY_NUMBER,
    .run = run_opt,
    .unlisted_flags = spirv_opt_flags,
    .respell = cli_respell_opt,
};
