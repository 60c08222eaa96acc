/* Reads the caller's list of extensions. */
#include "llvm/lift/extensions.h"

#include "llvm/lir/spir.h"

/* Intel's extensions that Khronos never registered, and that DPC++ names on every command line. Each stands for its
 * registered successors, if it has any. */
static const struct {
    char name[40], successor[44];
} DRAFTS[] = {
    {"SPV_INTEL_global_variable_decorations", "SPV_INTEL_global_variable_host_access"},
    {"SPV_INTEL_global_variable_decorations", "SPV_INTEL_global_variable_fpga_decorations"},
    {"SPV_INTEL_long_constant_composite", "SPV_INTEL_long_composites"},
    {"SPV_INTEL_arithmetic_fence"},
    {"SPV_INTEL_fast_composite"},
    {"SPV_INTEL_hw_thread_queries"},
    {"SPV_INTEL_joint_matrix"},
    {"SPV_INTEL_token_type"},
};

static void set_allowed(ExtensionBits *allowed, uint32_t extension, bool is_allowed)
{
    if (is_allowed)
        bits_add(allowed->bits, extension);
    else
        bits_remove(allowed->bits, extension);
}

/* False if the name is none of the drafts. */
static bool set_successors(ExtensionBits *allowed, Str name, bool is_allowed)
{
    bool is_draft = false;
    for (size_t i = 0; i < COUNT_OF(DRAFTS); i++) {
        if (!str_is(name, DRAFTS[i].name))
            continue;
        is_draft = true;
        if (*DRAFTS[i].successor)
            set_allowed(allowed, entry_by_name(KindExtension, str_of(DRAFTS[i].successor))->value, is_allowed);
    }
    return is_draft;
}

static void read_extension_item(Job *job, ExtensionBits *allowed, Str item)
{
    Str name = str_skip(item, 1);
    if (item.data[0] != '+' && item.data[0] != '-')
        fail_with(job, WHORL_MISUSE, NOWHERE, "in a list of extensions, '%.*s' needs a + or a - before it",
                  STR_ARG(item));
    const Entry *named = entry_by_name(KindExtension, name);
    if (named) {
        set_allowed(allowed, named->value, item.data[0] == '+');
        return;
    }
    if (set_successors(allowed, name, item.data[0] == '+'))
        return;
    Suggestion suggestion = suggestion_for(name);
    EACH_ENTRY(extension, KindExtension) {
        if (str_is(name, "all"))
            set_allowed(allowed, extension->value, item.data[0] == '+');
        else
            suggestion_consider(&suggestion, entry_str(extension));
    }
    if (!str_is(name, "all"))
        warn(job, NOWHERE, "whorl knows no extension %.*s%s", STR_ARG(name),
             suggestion_text(job->arena, &suggestion, ""));
}

ExtensionBits lift_allowed_extensions(Job *job, const LirModule *lir, const char *list)
{
    ExtensionBits allowed = {0};
    LirNamedMeta stated = lir_named_meta(lir, SPIR_EXTENSION);
    VEC_EACH(const LirMeta *, tuple, &stated.tuples) {
        const Entry *extension = entry_by_name(KindExtension, lir_meta_string_at(*tuple, 0));
        if (extension)
            bits_add(allowed.bits, extension->value);
    }
    while (list && *list) {
        size_t size = strcspn(list, ",");
        if (size)
            read_extension_item(job, &allowed, (Str){list, size});
        list += size + (list[size] == ',');
    }
    return allowed;
}
