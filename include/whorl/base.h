/* What every call of whorl shares: statuses, the context, diagnostics and output.
 *
 * The library never exits, prints or keeps global state. A call that can fail takes a context, returns a status and
 * leaves the reasons in the context. On failure its results are untouched and nothing is leaked.
 *
 * An options struct starts with its own size, so that later releases can add fields at its end. A field left zero has
 * its default, and NULL stands for all the defaults:
 *
 *     WhorlValidateOptions options = {.size = sizeof options, .env = WHORL_ENV_VULKAN_1_3};
 */
#ifndef WHORL_BASE_H
#define WHORL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define WHORL_API __attribute__((visibility("default")))
#else
#define WHORL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define WHORL_VERSION "0.1.0"

/* The library's release, and that of the SPIR-V headers from which its grammar comes. */
WHORL_API const char *whorl_version(void);
WHORL_API const char *whorl_grammar_version(void);

typedef enum WhorlStatus {
    WHORL_OK = 0,
    WHORL_INVALID = 1,     /* The input breaks a rule of its form. */
    WHORL_UNSUPPORTED = 2, /* The input may be right, but whorl or the form asked for cannot express it. */
    WHORL_TOO_LARGE = 3,   /* The input passes a limit in <whorl/limits.h>. */
    WHORL_NO_MEMORY = 4,
    WHORL_MISUSE = 5,      /* The call's arguments break its contract. */
    WHORL_SINK_FAILED = 6, /* A sink refused the output. */
    WHORL_FAULT = 7,       /* A program failed while it ran. */
} WhorlStatus;

/* `resize` acts as realloc, and as free when `size` is 0. It returns NULL when it has no memory. It is called from each
 * thread that uses or frees an object made with it. */
typedef struct WhorlAllocator {
    void *(*resize)(void *user, void *block, size_t size);
    void *user;
} WhorlAllocator;

/* An allocator, and the diagnostics of the last call. One thread uses a context at a time. */
typedef struct WhorlContext WhorlContext;

/* With no allocator, memory comes from malloc. Returns NULL when there is none. */
WHORL_API WhorlContext *whorl_context_new(const WhorlAllocator *allocator);
WHORL_API void whorl_context_free(WhorlContext *context);
/* A call stops after this many errors: 20 at first, and 0 for no limit. */
WHORL_API void whorl_context_set_max_errors(WhorlContext *context, size_t count);

typedef enum WhorlSeverity {
    WHORL_ERROR = 0,
    WHORL_WARNING = 1,
    WHORL_NOTE = 2, /* Adds to the error or warning before it. */
} WhorlSeverity;

/* Only the library makes these, and later releases may add fields at the end. Absent strings are NULL. The strings may
 * quote the input, unescaped. */
typedef struct WhorlDiagnostic {
    WhorlSeverity severity;
    const char *message;
    const char *rule; /* A Vulkan rule's id, such as "VUID-StandaloneSpirv-None-04633". */
    const char *file; /* The name that the caller gave the input. */

    /* A place in text. Lines and columns count from 1, columns and lengths in bytes. `line` is 0 for other places. */
    uint32_t line, column, length;
    /* A place in a binary: the index of a word. */
    bool has_word;
    uint32_t word;

    /* The line of text, from `excerpt_column` on, or the binary's instruction as assembly. */
    const char *excerpt;
    uint32_t excerpt_column;

    /* The high-level source that the module names for this place. `source_line` is 0 if it names none. */
    const char *source_file;
    uint32_t source_line, source_column;
    const char *source_text;
} WhorlDiagnostic;

/* The diagnostics of the last call that took this context, valid until the next one. NULL past the end. */
WHORL_API size_t whorl_diagnostic_count(const WhorlContext *context);
WHORL_API const WhorlDiagnostic *whorl_diagnostic(const WhorlContext *context, size_t index);

/* Where output goes, piece by piece. `write` returns false to end the call with WHORL_SINK_FAILED. After a call that
 * failed, discard what the sink has received. */
typedef struct WhorlSink {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} WhorlSink;

/* Output gathered in memory. A buffer may outlive its context. */
typedef struct WhorlBuffer WhorlBuffer;

/* Returns NULL when there is no memory. */
WHORL_API WhorlBuffer *whorl_buffer_new(const WhorlContext *context);
WHORL_API void whorl_buffer_free(WhorlBuffer *buffer);
/* A sink that appends to the buffer. */
WHORL_API WhorlSink whorl_buffer_sink(WhorlBuffer *buffer);
/* The bytes, aligned for any type and followed by a zero byte that the size does not count. */
WHORL_API const void *whorl_buffer_data(const WhorlBuffer *buffer);
WHORL_API size_t whorl_buffer_size(const WhorlBuffer *buffer);
WHORL_API void whorl_buffer_clear(WhorlBuffer *buffer);

/* Bytes to read, and the name that diagnostics give them (or NULL). */
typedef struct WhorlInput {
    const void *data;
    size_t size;
    const char *name;
} WhorlInput;

/* A SPIR-V module. It never changes, so threads may share it, and it may outlive its context. */
typedef struct WhorlModule WhorlModule;

WHORL_API void whorl_module_free(WhorlModule *module);
/* The module's words in the host's byte order, header included. They live as long as the module. */
WHORL_API const uint32_t *whorl_module_words(const WhorlModule *module, size_t *count);

/* A value for the specialization constants that have this SpecId. A Boolean is true if any bit is set. */
typedef struct WhorlSpecBits {
    uint32_t spec_id;
    uint64_t bits;
} WhorlSpecBits;

#ifdef __cplusplus
}
#endif

#endif
