/* MLIR: the parser, the verifier, and each way on from the op tree. */
#include "tokens.h"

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
    }
    whorl_context_free(context);
    return keep_if(true, start);
}
