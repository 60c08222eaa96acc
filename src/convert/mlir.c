/* The steps from MLIR's text to a module and back. */
#include "convert/pipeline.h"

#include "mlir/mlir.h"

Module *convert_from_mlir(Job *job, const Source *source, WhorlEnv env, const char *module_name)
{
    Arena *arena = arena_new(job);
    MlirTree *tree = mlir_read(job, arena, source);
    MlirChosenModule chosen = mlir_choose_module(tree, env, module_name);
    return mlir_serialize(tree, &chosen, env);
}

void convert_to_mlir(Job *job, const Module *module, WhorlForm form, Text *out)
{
    if (form != WHORL_FORM_LLVM_DIALECT) {
        mlir_print_module(job, module, out);
        return;
    }
    Arena *arena = arena_new(job);
    MlirTree *tree = mlir_deserialize(job, arena, module);
    mlir_lower_to_llvm_dialect(tree);
    mlir_print(tree, out);
    arena_free(arena);
}

typedef struct Steps {
    const WhorlConvertOptions *options;
    WhorlForm form;
} Steps;

static void transform(MlirTree *tree, void *data)
{
    const Steps *steps = data;
    if (steps->options->legalize)
        mlir_convert_to_spirv(tree, steps->options->env);
    if (steps->form == WHORL_FORM_LLVM_DIALECT)
        mlir_lower_to_llvm_dialect(tree);
}

void convert_within_mlir(Job *job, const Source *source, WhorlForm form, const WhorlConvertOptions *options, Text *out)
{
    MlirRewrite rewrite = {options->split_input_file, options->verify_diagnostics, transform, &(Steps){options, form}};
    mlir_rewrite(job, source, &rewrite, out);
}
