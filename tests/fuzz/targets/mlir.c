/* MLIR: the parser, the verifier, and each way on from the op tree, for spirv ops and for the whole files of a GPU
 * pipeline. */
#include "tokens.h"

/* The ops of gpu, memref and vector become other instructions for each client. */
static void convert_for_clients(WhorlContext *context, WhorlInput input)
{
    static const WhorlConvertOptions choices[] = {
        {sizeof *choices, WHORL_ENV_VULKAN_1_0},
        {sizeof *choices, WHORL_ENV_VULKAN_1_3},
        {sizeof *choices, WHORL_ENV_OPENCL_2_0},
        {sizeof *choices, .mlir_module = "first"},
    };
    /* The input's size picks one, so that a finding repeats. */
    outcome(context,
            whorl_convert(context, input, WHORL_FORM_BINARY, &choices[input.size % COUNT_OF(choices)], NO_OUTPUT));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    WhorlInput input = {data, size, "input"};
    if (whorl_form_of(input) != WHORL_FORM_MLIR)
        return 0;
    clock_t start = clock();
    WhorlContext *context = whorl_context_new(NULL);
    if (outcome(context, whorl_convert(context, input, WHORL_FORM_MLIR, NULL, NO_OUTPUT))) {
        WhorlConvertOptions legalize = {sizeof legalize, .legalize = true};
        outcome(context, whorl_convert(context, input, WHORL_FORM_MLIR, &legalize, NO_OUTPUT));
        outcome(context, whorl_convert(context, input, WHORL_FORM_LLVM_DIALECT, NULL, NO_OUTPUT));
        outcome(context, whorl_convert(context, input, WHORL_FORM_BINARY, NULL, NO_OUTPUT));
        convert_for_clients(context, input);
    }
    whorl_context_free(context);
    return keep_if(true, start);
}
