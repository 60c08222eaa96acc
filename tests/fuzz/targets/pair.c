/* Two modules of assembly, valid or not, with a form feed between them: their diff, their pipeline and their link. */
#include "tokens.h"

#include <whorl/inspect.h>
#include <whorl/passes.h>
#include <whorl/reflect.h>

static void diff(WhorlContext *context, const WhorlModule *before, const WhorlModule *after)
{
    WhorlBuffer *text = whorl_buffer_new(context);
    bool differ = false;
    if (outcome(context, whorl_write_diff(context, before, after, whorl_buffer_sink(text), &differ))) {
        promise(context, differ == (whorl_buffer_size(text) > 0), "a diff is written just if the modules differ");
        promise(context, !differ || !same_words(before, after), "a module does not differ from itself");
    }
    whorl_buffer_free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *between = memchr(data, '\f', size);
    if (!between)
        return -1;
    clock_t start = clock();
    WhorlContext *context = whorl_context_new(NULL);
    whorl_context_set_max_errors(context, 2);
    size_t first_size = (size_t)(between - data);
    WhorlModule *first = read_form(context, data, first_size, WHORL_FORM_ASSEMBLY),
                *second = read_form(context, between + 1, size - first_size - 1, WHORL_FORM_ASSEMBLY), *linked = NULL;
    bool are_read = first && second;
    if (are_read) {
        const WhorlModule *both[] = {first, second};
        diff(context, first, second);
        diff(context, second, second);
        outcome(context, whorl_write_pipeline_info(context, both, COUNT_OF(both), size % 2, NO_OUTPUT));
        outcome(context, whorl_link(context, both, COUNT_OF(both), NULL, &linked));
    }
    whorl_module_free(linked);
    whorl_module_free(second);
    whorl_module_free(first);
    whorl_context_free(context);
    return keep_if(are_read, start);
}
