/* The context, and the buffer in which a caller gathers output. */
#include "base/report.h"

#include <stdlib.h>

enum { DEFAULT_MAX_ERRORS = 20 };

static void *resize_with_malloc(void *user, void *block, size_t size)
{
    (void)user;
    if (size)
        return realloc(block, size);
    free(block);
    return NULL;
}

static void release(WhorlAllocator allocator, void *block)
{
    if (block)
        allocator.resize(allocator.user, block, 0);
}

const char *whorl_version(void)
{
    return WHORL_VERSION;
}

WhorlContext *whorl_context_new(const WhorlAllocator *allocator)
{
    WhorlAllocator chosen = allocator ? *allocator : (WhorlAllocator){resize_with_malloc, NULL};
    WhorlContext *context = chosen.resize(chosen.user, NULL, sizeof *context);
    if (context)
        *context = (WhorlContext){.allocator = chosen, .max_errors = DEFAULT_MAX_ERRORS};
    return context;
}

void whorl_context_free(WhorlContext *context)
{
    if (!context)
        return;
    forget_diagnostics(context, 0);
    release(context->allocator, (void *)context->diagnostics);
    release(context->allocator, context);
}

void whorl_context_set_max_errors(WhorlContext *context, size_t count)
{
    context->max_errors = count;
}

struct WhorlBuffer {
    WhorlAllocator allocator;
    char *data;
    size_t size, capacity;
};

WhorlBuffer *whorl_buffer_new(const WhorlContext *context)
{
    WhorlBuffer *buffer = context->allocator.resize(context->allocator.user, NULL, sizeof *buffer);
    if (buffer)
        *buffer = (WhorlBuffer){.allocator = context->allocator};
    return buffer;
}

void whorl_buffer_free(WhorlBuffer *buffer)
{
    if (!buffer)
        return;
    release(buffer->allocator, buffer->data);
    release(buffer->allocator, buffer);
}

static bool append(void *user, const void *bytes, size_t size)
{
    WhorlBuffer *buffer = user;
    if (size >= buffer->capacity - buffer->size) {
        size_t capacity = MAX(2 * buffer->capacity, buffer->size + size + 1);
        char *data = buffer->allocator.resize(buffer->allocator.user, buffer->data, capacity);
        if (!data)
            return false;
        buffer->data = data;
        buffer->capacity = capacity;
    }
    memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return true;
}

WhorlSink whorl_buffer_sink(WhorlBuffer *buffer)
{
    return (WhorlSink){append, buffer};
}

const void *whorl_buffer_data(const WhorlBuffer *buffer)
{
    static const max_align_t nothing;
    return buffer->size ? (const void *)buffer->data : &nothing;
}

size_t whorl_buffer_size(const WhorlBuffer *buffer)
{
    return buffer->size;
}

void whorl_buffer_clear(WhorlBuffer *buffer)
{
    buffer->size = 0;
}
