/* Hex text and C arrays, and telling any input's form. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    WhorlContext *context = whorl_context_new(NULL);
    whorl_module_free(read_form(context, data, size, WHORL_FORM_HEX));
    whorl_module_free(read_form(context, data, size, WHORL_FORM_UNKNOWN));
    whorl_context_free(context);
    return 0;
}
