/* Turns llvm.global_ctors and llvm.global_dtors into kernels with the execution modes Initializer and Finalizer.
 *
 * SPIR-V runs such kernels in no stated order. So only where every function is a kernel and all have one priority does
 * each get the mode itself. Otherwise one new kernel calls them all, by their priorities. */
#include "base/sort.h"
#include "llvm/lift/legalize/passes.h"

/* The members of a list's element. */
enum { PRIORITY, FUNCTION };

typedef VEC(LirFunction *) Constructors;

static void call_from_one_kernel(LirLegalizer *l, const Constructors *functions, uint32_t mode)
{
    LirModule *module = l->module;
    /* Entry points of linked modules must differ in name, as the first function of each source file does. */
    const char *name = arena_format(module->arena, "%.*s.%s", STR_ARG(functions->items[0]->value.name),
                                    mode == ExecutionModeInitializer ? "initializer" : "finalizer");
    LirFunction *kernel = lir_function_new(module, str_of(name), functions->items[0]->signature);
    LirBuilder b = lir_at_end(lir_block_new(kernel, NULL));
    VEC_EACH(LirFunction *, function, functions)
        lir_call(&b, *function, NULL, 0);
    lir_ret(&b, NULL);
    kernel->convention = LIR_SPIR_KERNEL;
    legalize_add_mode(l, kernel, mode, NULL, 0);
}

static LirValue *member_of(const LirLegalizer *l, const LirGlobal *list, uint64_t index, uint32_t member)
{
    return lir_constant_element(l->module, lir_constant_element(l->module, list->initializer, index), member);
}

/* The list's functions in the order in which they run, but for those that the metadata already gives the mode. */
static Constructors read_list(const LirLegalizer *l, const LirGlobal *list, uint32_t mode, bool *is_ordered)
{
    uint32_t count = list->initializer->op == LIR_AGGREGATE ? list->initializer->count : 0;
    uint64_t *keys = NEW_UNSET(l->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = pair_key((uint32_t)member_of(l, list, i, PRIORITY)->bits, i);
    sort_numbers(l->arena, keys, count);
    *is_ordered = count && keys[0] >> 32 != keys[count - 1] >> 32;

    Constructors functions = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)keys[mode == ExecutionModeInitializer ? i : count - 1 - i];
        LirValue *value = lir_without_casts(member_of(l, list, index, FUNCTION));
        LirFunction *function = lir_as_function(value);
        if (lir_is_constant(value) || (function && legalize_has_mode(l, function, mode)))
            continue;
        if (!function || function->signature->count || function->signature->element != l->module->void_type)
            legalize_refuse(l, &list->value, "each entry must be a function with no parameters and no result");
        vec_push(l->arena, &functions, function);
    }
    return functions;
}

static void translate_list(LirLegalizer *l, const LirGlobal *list, uint32_t mode)
{
    bool needs_caller;
    Constructors functions = read_list(l, list, mode, &needs_caller);
    if (!functions.count)
        return;
    if (l->is_shader)
        legalize_refuse(l, &list->value,
                        "a shader runs no constructors or destructors; call them from its entry point");
    VEC_EACH(LirFunction *, function, &functions)
        needs_caller |= (*function)->convention != LIR_SPIR_KERNEL || !(*function)->first;
    if (needs_caller) {
        call_from_one_kernel(l, &functions, mode);
        return;
    }
    VEC_EACH(LirFunction *, function, &functions)
        legalize_add_mode(l, *function, mode, NULL, 0);
}

void legalize_constructors(LirLegalizer *l)
{
    uint32_t kept = 0;
    VEC_EACH(LirGlobal *, each, &l->module->globals) {
        LirGlobal *global = *each;
        bool constructs = str_is(global->value.name, "llvm.global_ctors");
        if (!constructs && !str_is(global->value.name, "llvm.global_dtors"))
            l->module->globals.items[kept++] = global;
        else if (global->initializer)
            translate_list(l, global, constructs ? ExecutionModeInitializer : ExecutionModeFinalizer);
    }
    l->module->globals.count = kept;
}
