/* The steps from MLIR's text to a module and back. */
#include "mlir/mlir.h"
#include "convert/pipeline.h"

#include "mlir/mlir.h"

Module *convert_from_mlir(Job *job, const Source *source, WhorlEnv env)
{
    (void)env;
    fail_unsupported(job, place_of_file(source), "whorl cannot read MLIR yet");
}

void convert_to_mlir(Job *job, const Module *module, WhorlForm form, Text *out)
{
    if (form == WHORL_FORM_LLVM_DIALECT)
        fail_unsupported(job, place_of_file(&module->map.source), "whorl cannot write the llvm dialect yet");
    Arena *arena = arena_new(job);
    mlir_print(mlir_deserialize(job, arena, module), out);
    arena_free(arena);
}

void convert_within_mlir(Job *job, const Source *source, WhorlForm form, const WhorlConvertOptions *options, Text *out)
{
    if (form != WHORL_FORM_MLIR)
        fail_unsupported(job, place_of_file(source), "whorl cannot write the llvm dialect yet");
    MlirRewrite rewrite = {options->split_input_file, options->verify_diagnostics, NULL, NULL};
    mlir_rewrite(job, source, &rewrite, out);
}
