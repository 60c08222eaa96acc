/* Any words: the reader, the disassembler, the lossless form, the validator, and dropping faulty debug
 * information. */
#include "words.h"

#include <whorl/assembly.h>
#include <whorl/validate.h>

static void check_lossless(WhorlContext *context, const WhorlModule *module)
{
    WhorlBuffer *text = whorl_buffer_new(context);
    WhorlModule *back = NULL;
    promise(context,
            whorl_write(context, module, WHORL_FORM_ASSEMBLY, whorl_buffer_sink(text)) == WHORL_OK &&
                whorl_read(context, input_of(text), NULL, &back) == WHORL_OK,
            "whorl reads its own assembly");
    promise(context, same_words(module, back), "assembly is lossless");
    whorl_module_free(back);
    whorl_buffer_free(text);
}

static void drop_faulty_debug_info(WhorlContext *context, WhorlInput input)
{
    WhorlValidateOptions validation = {sizeof validation};
    WhorlReadOptions options = {sizeof options, .drop_faulty_debug_info = &validation};
    WhorlModule *module = NULL;
    outcome(context, whorl_read(context, input, &options, &module));
    whorl_module_free(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const WhorlEnv envs[] = {WHORL_ENV_DEFAULT, WHORL_ENV_VULKAN_1_4, WHORL_ENV_OPENCL_3_0};
    WhorlContext *context = whorl_context_new(NULL);
    WhorlModule *module = read_form(context, data, size, WHORL_FORM_BINARY);
    WhorlDisassembleOptions style = {sizeof style, .nested_indent = true, .reorder_blocks = true, .comments = true,
                                     .unknown_opcodes = true};
    outcome(context, whorl_disassemble(context, (WhorlInput){data, size}, &style, NO_OUTPUT));
    if (module) {
        check_lossless(context, module);
        drop_faulty_debug_info(context, (WhorlInput){data, size, "input"});
    }
    for (size_t i = 0; module && i < sizeof envs / sizeof *envs; i++) {
        WhorlValidateOptions options = {sizeof options, envs[i], i == 0 ? WHORL_PEDANTIC : 0};
        outcome(context, whorl_validate(context, module, &options));
    }
    whorl_module_free(module);
    whorl_context_free(context);
    return 0;
}
