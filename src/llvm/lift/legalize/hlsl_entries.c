/* States HLSL's entry points, which clang marks with attributes, in the metadata that the lifter reads. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

static const struct {
    char name[16];
    uint32_t model;
} STAGES[] = {
    {"compute", ExecutionModelGLCompute},
    {"vertex", ExecutionModelVertex},
    {"pixel", ExecutionModelFragment},
};

static uint32_t model_of(const LirLegalizer *l, const LirFunction *function, Str stage)
{
    for (size_t i = 0; i < COUNT_OF(STAGES); i++)
        if (str_is(stage, STAGES[i].name))
            return STAGES[i].model;
    legalize_refuse(l, &function->value, "whorl does not translate HLSL's stage \"%.*s\"", STR_ARG(stage));
}

/* The attribute reads "8,1,1". */
static void add_local_size(LirLegalizer *l, LirFunction *function)
{
    enum { AXES = 3 };
    const LirAttribute *threads = lir_attribute(function->value.attributes, "hlsl.numthreads");
    uint32_t sizes[AXES];
    const char *rest = threads ? threads->text.data : "";
    for (uint32_t axis = 0; axis < AXES; axis++) {
        Str digits = {rest, strcspn(rest, ",")};
        uint64_t size;
        if (!parse_digits(digits, 10, &size) || size > UINT32_MAX)
            legalize_refuse(l, &function->value, "an HLSL compute shader needs \"hlsl.numthreads\"=\"X,Y,Z\"");
        sizes[axis] = (uint32_t)size;
        rest += digits.size + (rest[digits.size] == ',');
    }
    legalize_add_mode(l, function, ExecutionModeLocalSize, sizes, AXES);
}

void legalize_hlsl_entries(LirLegalizer *l)
{
    LirModule *module = l->module;
    VEC_EACH(LirFunction *, each, &module->functions) {
        LirValue *symbol = &(*each)->value;
        const LirAttribute *stage = lir_attribute(symbol->attributes, "hlsl.shader");
        if (!stage || !(*each)->first)
            continue;
        if (!l->is_shader)
            legalize_refuse(l, symbol, "an HLSL entry point needs a triple or a --target-env that names Vulkan");
        uint32_t model = model_of(l, *each, stage->text);
        const LirMeta *entry[] = {lir_meta_i32(module, model), lir_meta_value(module, symbol),
                                  lir_meta_string(module, symbol->name)};
        lir_add_named_meta(module, STR(SPIR_ENTRY_POINT), lir_meta_tuple(module, entry, COUNT_OF(entry)));
        if (model == ExecutionModelFragment)
            legalize_add_mode(l, *each, ExecutionModeOriginUpperLeft, NULL, 0);
        else if (model == ExecutionModelGLCompute)
            add_local_size(l, *each);
    }
}
