/* HLSL's entry points, which clang marks with attributes, and what they mean for the module's other symbols. */
#include "llvm/lift/backend/passes.h"

static const struct {
    char name[16];
    uint32_t model;
} STAGES[] = {
    {"compute", ExecutionModelGLCompute},
    {"vertex", ExecutionModelVertex},
    {"pixel", ExecutionModelFragment},
};

static const LirAttribute *stage_of(const LirFunction *function)
{
    return function->first ? lir_attribute(function->value.attributes, "hlsl.shader") : NULL;
}

bool backend_has_entries(const LirModule *module)
{
    VEC_EACH(LirFunction *, function, &module->functions)
        if (stage_of(*function))
            return true;
    return false;
}

static uint32_t model_of(const LirLegalizer *l, const LirFunction *function)
{
    Str stage = stage_of(function)->text;
    for (size_t i = 0; i < COUNT_OF(STAGES); i++)
        if (str_is(stage, STAGES[i].name))
            return STAGES[i].model;
    legalize_refuse(l, &function->value, "whorl does not translate HLSL's stage \"%.*s\"", STR_ARG(stage));
}

/* The attribute reads "8,1,1". */
void backend_read_local_size(const LirLegalizer *l, const LirFunction *function, uint32_t sizes[BACKEND_AXES])
{
    const LirAttribute *threads = lir_attribute(function->value.attributes, "hlsl.numthreads");
    const char *rest = threads ? threads->text.data : "";
    for (uint32_t axis = 0; axis < BACKEND_AXES; axis++) {
        Str digits = {rest, strcspn(rest, ",")};
        uint64_t size;
        if (!parse_digits(digits, 10, &size) || size > UINT32_MAX)
            legalize_refuse(l, &function->value, "an HLSL compute shader needs \"hlsl.numthreads\"=\"X,Y,Z\"");
        sizes[axis] = (uint32_t)size;
        rest += digits.size + (rest[digits.size] == ',');
    }
}

static void state_entry(LirLegalizer *l, LirFunction *function)
{
    LirModule *module = l->module;
    LirValue *symbol = &function->value;
    if (!l->is_shader)
        legalize_refuse(l, symbol, "an HLSL entry point cannot have OpenCL's memory model");
    uint32_t model = model_of(l, function), sizes[BACKEND_AXES];
    const LirMeta *entry[] = {lir_meta_i32(module, model), lir_meta_value(module, symbol),
                              lir_meta_string(module, symbol->name)};
    lir_add_named_meta(module, STR(SPIR_ENTRY_POINT), lir_meta_tuple(module, entry, COUNT_OF(entry)));
    if (model == ExecutionModelFragment)
        legalize_add_mode(l, function, ExecutionModeOriginUpperLeft, NULL, 0);
    if (model == ExecutionModelGLCompute) {
        backend_read_local_size(l, function, sizes);
        legalize_add_mode(l, function, ExecutionModeLocalSize, sizes, BACKEND_AXES);
    }
    if (lir_attribute(symbol->attributes, "hlsl.wavesize"))
        legalize_warn(l, symbol, "[WaveSize] is left out; in Vulkan the pipeline requires a subgroup size");
}

/* Vulkan links no modules, and neither is a module for one stage meant to be. */
static bool may_export(const LirLegalizer *l)
{
    bool has_stage = false;
    for (size_t i = 0; i < COUNT_OF(STAGES); i++)
        has_stage |= str_ends_with(l->module->triple, STAGES[i].name);
    return !has_stage && environment_of(l->options->read.env)->client != CLIENT_VULKAN;
}

/* clang hides all that the source does not mark `export`. */
static void settle_linkage(LirLegalizer *l, LirFunction *function)
{
    bool is_exported = function->linkage == LIR_EXTERNAL && !lir_attribute(function->value.attributes, LIFT_HIDDEN);
    if (is_exported && may_export(l))
        return;
    if (is_exported)
        legalize_warn(l, &function->value, "a shader for Vulkan exports no functions");
    function->linkage = LIR_INTERNAL;
}

/* Each entry point already calls the constructors, which a library also lists. And `groupshared` memory starts out
 * undefined, though clang says zero, which a device would need a feature for. */
static void drop_initializers(LirModule *module)
{
    VEC_EACH(LirGlobal *, each, &module->globals) {
        LirGlobal *global = *each;
        bool is_shared = global->value.type->space == spir_space_of(StorageClassWorkgroup);
        if (global->linkage == LIR_APPENDING ||
            (is_shared && global->initializer == lir_zero(module, global->value.pointee)))
            global->initializer = NULL;
    }
}

/* HLSL lets a product be fused with a sum. clang gives every fast-math flag but that one, and without it each
 * instruction would be NoContraction. */
static void allow_contraction(LirModule *module)
{
    LEGAL_EACH_INST(inst, module)
        if ((inst->flags & LIR_FAST_MATH) == (LIR_FAST_MATH & ~LIR_CONTRACT))
            inst->flags |= LIR_CONTRACT;
}

void backend_state_entries(LirLegalizer *l)
{
    if (!backend_has_entries(l->module))
        return;
    VEC_EACH(LirFunction *, function, &l->module->functions) {
        if (stage_of(*function))
            state_entry(l, *function);
        else if ((*function)->first)
            settle_linkage(l, *function);
    }
    drop_initializers(l->module);
    allow_contraction(l->module);
}

static bool is_interpolated(LirType type)
{
    while (type->element)
        type = type->element;
    return type->kind != LIR_TYPE_INT && type->width != 64;
}

/* Vulkan wants a fragment shader's integers and doubles to be Flat, which HLSL implies. Other stages must not say so.
 */
void backend_fit_interface(Backend *c)
{
    LIR_TABLE(bool) is_flat = {.arena = c->scratch};
    bool has_pixels = false;
    VEC_EACH(LirFunction *, function, &c->module->functions)
        has_pixels |= stage_of(*function) && model_of(c->l, *function) == ExecutionModelFragment;
    VEC_EACH(LirFunction *, function, &c->module->functions) {
        if (!has_pixels || (stage_of(*function) && model_of(c->l, *function) != ExecutionModelFragment))
            continue;
        BACKEND_EACH_INST(inst, *function)
        {
            LirValue *input = inst->count ? lir_operand(inst, 0) : NULL;
            if (!input || input->op != LIR_GLOBAL || input->type->space != spir_space_of(StorageClassInput) ||
                is_interpolated(input->pointee) || lir_get(&is_flat, input))
                continue;
            *lir_at(&is_flat, input) = true;
            backend_decorate(c, input, WORDS(DecorationFlat));
        }
    }
}
