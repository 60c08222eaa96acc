/* What the fuzz targets share. A target aborts where whorl breaks a promise; the sanitizers find the rest. */
#ifndef WHORL_TESTS_FUZZ_H
#define WHORL_TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <whorl/convert.h>
#include <whorl/validate.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline bool discard(void *user, const void *bytes, size_t size)
{
    (void)user, (void)bytes, (void)size;
    return true;
}

#define NO_OUTPUT ((WhorlSink){discard, NULL})

static inline bool print(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size;
}

static inline void promise(const WhorlContext *context, bool kept, const char *what)
{
    if (kept)
        return;
    (void)fprintf(stderr, "broken promise: %s\n", what);
    whorl_render_diagnostics(context, WHORL_DIAGNOSTICS_PLAIN, (WhorlSink){print, stderr});
    abort();
}

/* Returns whether the call succeeded. */
static inline bool outcome(const WhorlContext *context, WhorlStatus status)
{
    if (status == WHORL_OK)
        return true;
    promise(context, whorl_diagnostic_count(context) > 0, "a failure has a message");
    promise(context, status != WHORL_NO_MEMORY, "memory grows in step with the input");
    whorl_render_diagnostics(context, WHORL_DIAGNOSTICS_COLOR, NO_OUTPUT);
    return false;
}

/* What a target returns to libFuzzer. An input that comes near a limit has been tried, but is not kept to be changed
 * further, since its like would take all the time. */
static inline int keep_if(bool is_wanted, clock_t start)
{
    return is_wanted && clock() - start < CLOCKS_PER_SEC / 4 ? 0 : -1;
}

static inline WhorlInput input_of(const WhorlBuffer *buffer)
{
    return (WhorlInput){whorl_buffer_data(buffer), whorl_buffer_size(buffer), "buffer"};
}

static inline bool same_words(const WhorlModule *a, const WhorlModule *b)
{
    size_t a_count, b_count;
    const uint32_t *a_words = whorl_module_words(a, &a_count), *b_words = whorl_module_words(b, &b_count);
    return a_count == b_count && memcmp(a_words, b_words, a_count * sizeof *a_words) == 0;
}

/* NULL if the input has another form, or cannot be read. */
static inline WhorlModule *read_form(WhorlContext *context, const uint8_t *data, size_t size, WhorlForm form)
{
    WhorlInput input = {data, size, "input"};
    WhorlModule *module = NULL;
    if (whorl_form_of(input) == form)
        outcome(context, whorl_read(context, input, NULL, &module));
    return module;
}

/* A valid module of the target's own. */
static inline WhorlModule *read_fixed(WhorlContext *context, const char *text)
{
    WhorlModule *module = read_form(context, (const uint8_t *)text, strlen(text), WHORL_FORM_ASSEMBLY);
    promise(context, module && whorl_validate(context, module, NULL) == WHORL_OK, "the target's module is valid");
    return module;
}

#endif
