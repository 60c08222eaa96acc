/* Hex text, arrays of C and C++, and telling any input's form. */
#include "tokens.h"

static void check_header(WhorlContext *context, const WhorlModule *module)
{
    WhorlBuffer *header = whorl_buffer_new(context);
    WhorlModule *back = NULL;
    promise(context,
            whorl_write_header(context, module, "words", whorl_buffer_sink(header)) == WHORL_OK &&
                whorl_read(context, input_of(header), NULL, &back) == WHORL_OK && same_words(module, back),
            "a header reads back as the same words");
    whorl_module_free(back);
    whorl_buffer_free(header);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    WhorlContext *context = whorl_context_new(NULL);
    WhorlModule *module = read_form(context, data, size, WHORL_FORM_HEX);
    if (module)
        check_header(context, module);
    whorl_module_free(module);
    whorl_module_free(read_form(context, data, size, WHORL_FORM_UNKNOWN));
    whorl_context_free(context);
    return 0;
}
