/* The command line of llvm-spirv, which `whorl translate` takes. */
#include "translate.h"

const Flag translate_flags[] = {
    {"-o", "FILE", "where to write (IN, with another extension)"},
    {"-r", NULL, "from SPIR-V to LLVM's bitcode"},
    {"--spirv-max-version", "1.0|1.1|1.2|1.3|1.4|1.5|1.6", "the latest version to write"},
    {"--spirv-ext", "+A,-B", "extensions that may be used, or +all"},
    {"--spirv-allow-unknown-intrinsics", "PREFIX,...", "import those, or with no value all"},
    {"--spirv-fp-contract", "on|off|fast", "whether products and sums may be fused"},
    {"--spirv-tools-dis", NULL, "write SPIR-V as assembly"},
    {"--spirv-target-env", "CL1.2|CL2.0|SPV-IR", "with -r: whose built-ins to call"},
    {"--spirv-builtin-format", "function|global", "with -r: how to read built-in variables"},
    {"--spirv-gen-kernel-arg-name-md", NULL, "with -r: write !kernel_arg_name"},
    {"--spec-const", "ID:TYPE:VALUE", "with -r: specialize, as in \"7:i32:42 8:f32:1.5\""},
    {"--spec-const-info", NULL, "list a module's specialization constants"},
    {"--spirv-print-report", NULL, "list a module's version and requirements"},
    {0},
};

static const char TRANSLATOR_TEXT[] = "that text is llvm-spirv's own; --spirv-tools-dis writes SPIR-V assembly";
static const char FIXED_SPACES[] = "whorl's address spaces are always SPIR's";
static const char NO_VARIANTS[] = "whorl does not choose among the variants of a function";

/* One that has a help is refused, for that reason. */
const Flag translate_unlisted_flags[] = {
    {"--preserve-ocl-kernel-arg-type-metadata-through-string"},
    {"--spirv-ext-inst", "none|OpenCL.std"},
    {"--spirv-replace-fmuladd-with-ocl-mad", "true|false"},
    {"--spirv-debug-info-version", "legacy|ocl-100|nonsemantic-shader-100|nonsemantic-shader-200"},
    {"--spirv-preserve-auxdata"},
    {"--dump-lir"},
    /* These change how llvm-spirv goes about its work, and not what the result means. */
    {"--spirv-allow-extra-diexpressions"},
    {"--spirv-error-handling", "abort|exit|ignore"},
    {"--spirv-mem2reg"},
    {"--spirv-use-llvm-backend-target"},
    {"--spirv-lower-const-expr"},
    {"--spirv-expand-step"},
    {"--spirv-erase-cl-md"},
    {"--spirv-verify-regularize-passes"},
    {"--spirv-debug"},
    {"--opaque-pointers"},
    {"--emit-opaque-pointers"},

    {"--spirv-text", NULL, TRANSLATOR_TEXT},
    {"--to-text", NULL, TRANSLATOR_TEXT},
    {"--to-binary", NULL, TRANSLATOR_TEXT},
    {"-s", NULL, "whorl does not rewrite LLVM IR as LLVM IR; translate it to SPIR-V and back"},
    {"--spirv-emit-function-ptr-addr-space", NULL, FIXED_SPACES},
    {"--spirv-function-program-addrspace", "N", FIXED_SPACES},
    {"--spirv-addrspace-map", "FROM:TO,...", FIXED_SPACES},
    {"--fnvar-spec-enable", NULL, NO_VARIANTS},
    {"--fnvar-category", "N", NO_VARIANTS},
    {"--fnvar-family", "N", NO_VARIANTS},
    {"--fnvar-arch", "N", NO_VARIANTS},
    {"--fnvar-target", "N", NO_VARIANTS},
    {"--fnvar-features", "N,...", NO_VARIANTS},
    {"--fnvar-capabilities", "N,...", NO_VARIANTS},
    {"--fnvar-spv-out", "FILE", NO_VARIANTS},
    {0},
};

static bool is_among(const char *word, const char *choices)
{
    for (size_t size; *choices; choices += size + (choices[size] == '|')) {
        size = strcspn(choices, "|");
        if (strlen(word) == size && memcmp(word, choices, size) == 0)
            return true;
    }
    return false;
}

static bool is_true(const Cli *cli, const Flag *flag, const char *value)
{
    if (!is_among(value, "|1|true|True|TRUE|0|false|False|FALSE"))
        cli_usage_error(cli, "%s is true or false, not '%s'", flag->name, value);
    return !is_among(value, "0|false|False|FALSE");
}

/* LLVM's tools take any flag with one dash or two, and a switch with "=true" or "=false". Gives NULL for a word that
 * says nothing. `takes_next` tells whether the next word is the flag's value. */
static char *respell_flag(const Cli *cli, const char *word, bool *takes_next)
{
    const char *name = word + strspn(word, "-"), *equals = strchr(name, '=');
    int size = (int)strcspn(name, "=");
    char *spelt = cli_format(cli, "%s%.*s", size == 1 ? "-" : "--", size, name);
    const Flag *flag = cli_find_flag(cli, spelt, strlen(spelt));
    if (!flag)
        return spelt;
    if (!flag->value)
        return !equals || is_true(cli, flag, equals + 1) ? spelt : NULL;
    if (strcmp(flag->value, "true|false") == 0)
        return cli_format(cli, "%s=%s", spelt, !equals || is_true(cli, flag, equals + 1) ? "true" : "false");
    bool is_optional = strcmp(spelt, "--spirv-allow-unknown-intrinsics") == 0;
    *takes_next = !equals && !is_optional;
    return *takes_next ? spelt : cli_format(cli, "%s=%s", spelt, equals ? equals + 1 : "");
}

char **translate_respell(const Cli *cli, char **words)
{
    size_t count = 0;
    while (words[count])
        count++;
    char **respelt = (char **)cli_allocate(cli, count + 1, sizeof *respelt), **end = respelt;
    for (bool is_value = false, flags_ended = false; *words; words++) {
        flags_ended |= !is_value && strcmp(*words, "--") == 0;
        bool names_flag = !is_value && !flags_ended && (*words)[0] == '-' && (*words)[1];
        is_value = false;
        *end = names_flag ? respell_flag(cli, *words, &is_value) : *words;
        end += *end != NULL;
    }
    return respelt;
}

void translate_check_flags(const Cli *cli)
{
    EACH_GIVEN(given, cli) {
        const Flag *flag = given->flag;
        if (flag->value && strchr(flag->value, '|') && !is_among(given->value, flag->value))
            cli_usage_error(cli, "%s takes %s, not '%s'", flag->name, flag->value, given->value);
        for (const Flag *unlisted = translate_unlisted_flags; unlisted->name; unlisted++)
            if (flag == unlisted && flag->help)
                cli_usage_error(cli, "%s is not supported: %s", flag->name, flag->help);
    }
}
