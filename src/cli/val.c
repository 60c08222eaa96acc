/* whorl val, and the flags of every command that validates. */
#include "cli.h"

#include <whorl/validate.h>

#define SWITCHES(SWITCH)                                                                                               \
    SWITCH("--relax-block-layout", WHORL_RELAX_BLOCK_LAYOUT, "vectors need only their scalar's alignment")             \
    SWITCH("--uniform-buffer-standard-layout", WHORL_UNIFORM_BUFFER_STANDARD_LAYOUT, "std430 in uniform buffers")      \
    SWITCH("--scalar-block-layout", WHORL_SCALAR_BLOCK_LAYOUT, "scalar alignment in all buffers")                      \
    SWITCH("--workgroup-scalar-block-layout", WHORL_WORKGROUP_SCALAR_BLOCK_LAYOUT, "and in Workgroup blocks")          \
    SWITCH("--skip-block-layout", WHORL_SKIP_BLOCK_LAYOUT, "do not check offsets and strides")                         \
    SWITCH("--relax-logical-pointer", WHORL_RELAX_LOGICAL_POINTER, "let variables and calls hold pointers")            \
    SWITCH("--relax-struct-store", WHORL_RELAX_STRUCT_STORE, "store to any struct of the same layout")                 \
    SWITCH("--allow-localsizeid", WHORL_ALLOW_LOCALSIZEID, "LocalSizeId before Vulkan 1.3")                            \
    SWITCH("--allow-offset-texture-operand", WHORL_ALLOW_OFFSET_TEXTURE_OPERAND, "Offset outside gathers in Vulkan")   \
    SWITCH("--allow-vulkan-32-bit-bitwise", WHORL_ALLOW_VULKAN_32_BIT_BITWISE, "bit fields of any width in Vulkan")    \
    SWITCH("--before-hlsl-legalization", WHORL_BEFORE_HLSL_LEGALIZATION, "allow what legalization removes")            \
    SWITCH("--pedantic", WHORL_PEDANTIC, "add the rules that spirv-val omits")

#define LIMITS(LIMIT)                                                                                                  \
    LIMIT("--max-struct-members", max_struct_members, "16383")                                                         \
    LIMIT("--max-struct-depth", max_struct_depth, "255")                                                               \
    LIMIT("--max-local-variables", max_local_variables, "524287")                                                      \
    LIMIT("--max-global-variables", max_global_variables, "65535")                                                     \
    LIMIT("--max-switch-branches", max_switch_branches, "16383")                                                       \
    LIMIT("--max-function-args", max_function_args, "255")                                                             \
    LIMIT("--max-control-flow-nesting-depth", max_control_flow_nesting_depth, "1023")                                  \
    LIMIT("--max-access-chain-indexes", max_access_chain_indexes, "255")                                               \
    LIMIT("--max-id-bound", max_id_bound, "4194303")

#define SWITCH_ROW(name, bit, help) {name, NULL, help},
#define LIMIT_ROW(name, field, universal) {name, "N", "instead of " universal},

const Flag validation_flags[] = {
    {"--target-env", "ENV", "vulkan1.3, opencl2.0, spv1.5, ..."},
    SWITCHES(SWITCH_ROW) LIMITS(LIMIT_ROW){0},
};

static uint32_t limit_of(const Cli *cli, const char *name)
{
    if (!cli_flag(cli, name))
        return 0;
    uint32_t limit = (uint32_t)cli_number(cli, name, 0, UINT32_MAX);
    if (limit == WHORL_LIMIT_ZERO)
        return limit - 1;
    return limit ? limit : WHORL_LIMIT_ZERO;
}

const WhorlValidateOptions *cli_validation(const Cli *cli)
{
    WhorlValidateOptions *options = cli_allocate(cli, 1, sizeof *options);
    *options = (WhorlValidateOptions){.size = sizeof *options, .env = cli_env(cli)};
#define TAKE_SWITCH(name, bit, help) options->flags |= cli_flag(cli, name) ? (uint32_t)(bit) : 0;
#define TAKE_LIMIT(name, field, universal) options->field = limit_of(cli, name);
    SWITCHES(TAKE_SWITCH)
    LIMITS(TAKE_LIMIT)
    if (cli_number(cli, "--max-id-bound", 0, UINT32_MAX) == UINT32_MAX)
        options->flags |= WHORL_ANY_ID_BOUND;
    return options;
}

static bool validate_input(const Work *work, const void *options)
{
    WhorlModule *module = NULL;
    bool is_valid = cli_step(work, cli_read_module(work->cli, work->context, work->input, &module)) &&
                    cli_step(work, whorl_validate(work->context, module, options));
    whorl_module_free(module);
    return is_valid;
}

static int run_val(Cli *cli)
{
    return cli_each_input(cli, validate_input, cli_validation(cli));
}

static const Flag val_flags[] = {
    {"-j", "N", "threads; by default one for each core"},
    {0},
};

const Command val_command = {
    .name = "val",
    .arguments = "[FILE | FOLDER]... [FLAGS]",
    .summary = "Validate modules, as spirv-val does",
    .example = "whorl val blur.spv shaders/ --target-env vulkan1.3",
    .flags = {validation_flags, val_flags},
    .max_files = ANY_NUMBER,
    .run = run_val,
};
