/* whorl translate, with the flags, defaults and reports of llvm-spirv. Like that, it validates nothing. */
#include "translate.h"

#include <inttypes.h>
#include <stdio.h>
#include <whorl/inspect.h>
#include <whorl/llvm.h>
#include <whorl/spirv.h>

static const char TYPE_STRINGS[] = "--preserve-ocl-kernel-arg-type-metadata-through-string";

static bool has_value(const Cli *cli, const char *name, const char *value)
{
    return strcmp(cli_value_or(cli, name, ""), value) == 0;
}

static const char *input_path(const Cli *cli)
{
    return cli->file_count ? cli->files[0] : "-";
}

static const char *output_path(const Cli *cli, const char *extension)
{
    const char *input = input_path(cli), *dot = strrchr(cli_base_name(input), '.');
    if (cli_flag(cli, "-o") || strcmp(input, "-") == 0)
        return cli_value_or(cli, "-o", "-");
    return cli_format(cli, "%.*s.%s", (int)(dot ? (size_t)(dot - input) : strlen(input)), input, extension);
}

static int write_module(Cli *cli, const WhorlModule *module, const char *extension, WhorlForm form)
{
    Work work = cli_lone_work(cli, output_path(cli, extension), form);
    return cli_end_lone_work(cli, cli_write_module(&work, module));
}

/* To SPIR-V. */

/* Several flags add up, and one with no value stands for every name. */
static const char *imported_intrinsics(const Cli *cli)
{
    const char *list = NULL;
    EACH_GIVEN(given, cli) {
        if (is_flag(given, "--spirv-allow-unknown-intrinsics"))
            list = list ? cli_format(cli, "%s,%s", list, given->value) : given->value;
    }
    return list;
}

static const WhorlLlvmReadOptions *read_options(const Cli *cli)
{
    WhorlLlvmReadOptions *options = cli_allocate(cli, 1, sizeof *options);
    options->size = sizeof *options;
    options->imported_intrinsics = imported_intrinsics(cli);
    whorl_env_from_name(cli_format(cli, "spv%s", cli_value_or(cli, "--spirv-max-version", "1.6")), &options->env);
    options->features =
        WHORL_LLVM_LOWEST_VERSION | (cli_flag(cli, TYPE_STRINGS) ? WHORL_LLVM_ARGUMENT_TYPE_STRINGS : 0);
    if (has_value(cli, "--spirv-ext-inst", "none") || has_value(cli, "--spirv-replace-fmuladd-with-ocl-mad", "false"))
        options->features |= WHORL_LLVM_SPLIT_MULTIPLY_ADD;
    if (cli_after(cli_value_or(cli, "--spirv-debug-info-version", ""), "nonsemantic-"))
        options->features |= WHORL_LLVM_NON_SEMANTIC_DEBUG;
    if (has_value(cli, "--spirv-fp-contract", "off"))
        options->contraction = WHORL_LLVM_CONTRACT_NEVER;
    else if (has_value(cli, "--spirv-fp-contract", "fast"))
        options->contraction = WHORL_LLVM_CONTRACT_ALWAYS;
    return options;
}

static int translate_to_spirv(Cli *cli)
{
    cli_need_llvm(cli);
    cli->llvm_reading = read_options(cli);
    WhorlInput input = cli_input(cli, input_path(cli));
    if (whorl_form_of(input) == WHORL_FORM_BINARY)
        cli_fail(cli, input.name, "this is SPIR-V, not LLVM IR; add -r to translate it the other way");
    if (!input.size)
        cli_fail(cli, input.name, "the file is empty");
    if (cli_flag(cli, "--spirv-preserve-auxdata"))
        cli_warn(cli, input.name, "--spirv-preserve-auxdata: attributes and metadata that SPIR-V lacks are left out");
    WhorlModule *module = NULL;
    cli_require(cli, cli_read_llvm(cli, cli->context, input, &module));
    cli_keep(cli, module);
    return write_module(cli, module, "spv",
                        cli_flag(cli, "--spirv-tools-dis") ? WHORL_FORM_ASSEMBLY : WHORL_FORM_BINARY);
}

/* From SPIR-V. */

static WhorlModule *read_spirv(Cli *cli)
{
    WhorlInput input = cli_input(cli, input_path(cli));
    if (is_llvm_form(whorl_form_of(input)))
        cli_fail(cli, input.name, "this is LLVM IR, not SPIR-V");
    WhorlModule *module = NULL;
    cli_require(cli, cli_read_module(cli, cli->context, input, &module));
    return cli_keep(cli, module);
}

static const WhorlLlvmWriteOptions *write_options(const Cli *cli)
{
    WhorlLlvmWriteOptions *options = cli_allocate(cli, 1, sizeof *options);
    *options = (WhorlLlvmWriteOptions){sizeof *options, .features = WHORL_LLVM_FOR_A_DRIVER, WHORL_LLVM_OPENCL_1_2};
    if (has_value(cli, "--spirv-target-env", "CL2.0"))
        options->builtins = WHORL_LLVM_OPENCL_2_0;
    else if (has_value(cli, "--spirv-target-env", "SPV-IR"))
        options->builtins = WHORL_LLVM_SPIRV_FRIENDLY;
    if (has_value(cli, "--spirv-builtin-format", "global"))
        options->features &= ~(uint64_t)WHORL_LLVM_VARIABLES_AS_CALLS;
    options->features |= (cli_flag(cli, "--spirv-gen-kernel-arg-name-md") ? WHORL_LLVM_ARGUMENT_NAMES : 0) |
                         (cli_flag(cli, TYPE_STRINGS) ? WHORL_LLVM_ARGUMENT_TYPE_STRINGS : 0);
    return options;
}

static int translate_to_llvm(Cli *cli)
{
    cli->llvm_writing = write_options(cli);
    return write_module(cli, translate_specialize(cli, read_spirv(cli)), "bc", WHORL_FORM_LLVM_BITCODE);
}

/* An enumerant's name, or a string with '?' for what a terminal would not print. */
static void print_operand(const char *title, const WhorlModule *module, const WhorlInst *inst, uint32_t word)
{
    WhorlOperand operand = {0};
    while (whorl_next_operand(module, inst, &operand) && operand.index < word)
        continue;
    const WhorlEntry *entry = operand.string ? NULL : whorl_entry_by_value(operand.kind, (uint32_t)operand.value);
    printf("%s: ", title);
    for (const char *at = entry ? whorl_entry_name(entry) : operand.string; at && *at; at++)
        putchar(*at >= ' ' && *at <= '~' ? *at : '?');
    putchar('\n');
}

static void print_report(const WhorlModule *module)
{
    static const struct {
        uint32_t opcode, word;
        const char *plural, *title;
    } LISTS[] = {
        {WhorlOpCapability, 1, "capabilities", "  Capability"},
        {WhorlOpExtension, 1, "extensions", "  Extension"},
        {WhorlOpExtInstImport, 2, "extended instruction sets", "  Extended Instruction Set"},
    };
    uint32_t version = whorl_module_version(module);
    printf("SPIR-V module report:\n Version: %" PRIu32 ".%" PRIu32 "\n", version >> 16, version >> 8 & 0xff);
    const WhorlInst *model = whorl_first_inst(module);
    while (model && whorl_inst_opcode(model) != WhorlOpMemoryModel)
        model = whorl_next_inst(module, model);
    if (model) {
        print_operand(" Memory model", module, model, 2);
        print_operand(" Addressing model", module, model, 1);
    }
    for (size_t i = 0; i < sizeof LISTS / sizeof *LISTS; i++) {
        size_t count = 0;
        for (const WhorlInst *inst = whorl_first_inst(module); inst != model; inst = whorl_next_inst(module, inst))
            count += whorl_inst_opcode(inst) == LISTS[i].opcode;
        printf(" Number of %s: %zu\n", LISTS[i].plural, count);
        for (const WhorlInst *inst = whorl_first_inst(module); inst != model; inst = whorl_next_inst(module, inst))
            if (whorl_inst_opcode(inst) == LISTS[i].opcode)
                print_operand(LISTS[i].title, module, inst, LISTS[i].word);
    }
}

static int run_translate(Cli *cli)
{
    translate_check_flags(cli);
    if (cli_flag(cli, "-r"))
        return translate_to_llvm(cli);
    if (!cli_flag(cli, "--spec-const-info") && !cli_flag(cli, "--spirv-print-report"))
        return translate_to_spirv(cli);
    const WhorlModule *module = read_spirv(cli);
    if (cli_flag(cli, "--spec-const-info"))
        translate_print_constants(cli, module);
    if (cli_flag(cli, "--spirv-print-report"))
        print_report(module);
    return cli_finish_printing(cli);
}

/* PoCL's build takes a translator only for its own LLVM. whorl serves several, and the link's name says which. */
static void print_llvm_version(const Cli *cli)
{
    enum { OLDEST_LLVM = 17, NEWEST_LLVM = 22 };
    const char *suffix = cli_after(cli_base_name(cli->arguments[0]), "llvm-spirv-");
    uint64_t release;
    bool is_served = suffix && cli_take_number(&suffix, NEWEST_LLVM, &release) && release >= OLDEST_LLVM;
    printf("  in place of llvm-spirv for LLVM version %" PRIu64 ".0.0\n", is_served ? release : NEWEST_LLVM);
}

const Command translate_command = {
    .name = "translate",
    .arguments = "[-r] [IN] [FLAGS]",
    .summary = "Translate between LLVM IR and SPIR-V, as llvm-spirv does",
    .example = "whorl translate kernel.bc --spirv-max-version=1.2 -o kernel.spv",
    .flags = {translate_flags},
    .max_files = 1,
    .run = run_translate,
    .unlisted_flags = translate_unlisted_flags,
    .respell = translate_respell,
    .add_to_version = print_llvm_version,
};
