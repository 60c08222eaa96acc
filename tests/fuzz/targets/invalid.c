/* What --no-validate lets a module reach that follows only the grammar. */
#include "steps.h"
#include "words.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    clock_t start = clock();
    WhorlContext *context = whorl_context_new(NULL);
    WhorlModule *module = read_form(context, data, size, WHORL_FORM_BINARY);
    bool is_read = module != NULL;
    if (is_read) {
        run_passes(context, module);
        run_mlir(context, module);
        run_reports(context, module);
        run_bitcode(context, module);
    }
    whorl_module_free(module);
    whorl_context_free(context);
    return keep_if(is_read, start);
}
