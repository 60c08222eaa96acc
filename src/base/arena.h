/* Memory that is taken piece by piece and freed at once.
 *
 * An allocation never returns NULL: when there is no memory it ends the arena's job (see job.h). */
#ifndef WHORL_BASE_ARENA_H
#define WHORL_BASE_ARENA_H

#include "base/common.h"

#include <stdarg.h>
#include <whorl/base.h>

typedef struct Job Job;
typedef struct ArenaBlock ArenaBlock;

typedef struct Arena {
    char *next, *end;
    ArenaBlock *blocks;
    size_t chunk_size;
    WhorlAllocator allocator;
    Job *job;                      /* Frees the arena when it ends; NULL once the arena is kept. */
    struct Arena *older, *younger; /* Among the job's arenas. */
} Arena;

/* A further arena of the job, for memory that is to go sooner, or stay longer, than the job's own. */
Arena *arena_new(Job *job);
void arena_free(Arena *arena);
/* Lets the arena outlive its job, for a handle that the caller frees. Nothing more may be allocated in it. */
void arena_keep(Arena *arena);
/* Makes all of the arena's memory free for use again. */
void arena_clear(Arena *arena);
/* The same, and gives all of it back to the allocator. */
void arena_release(Arena *arena);

enum { ARENA_ALIGNMENT = 8 };

void *arena_alloc_slowly(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* Uninitialized memory. */
static inline void *arena_alloc(Arena *arena, size_t size)
{
    if (UNLIKELY(size >= (size_t)(arena->end - arena->next)))
        return arena_alloc_slowly(arena, size);
    char *memory = arena->next;
    arena->next += (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    return memory;
}

/* The size of an array, or one that no allocator can give. */
static inline size_t array_size(size_t count, size_t size)
{
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

static inline void *arena_zeroed(Arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

#define NEW(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, array_size(count, sizeof(Type))))
#define NEW_UNSET(arena, Type, count) ((Type *)arena_alloc(arena, array_size(count, sizeof(Type))))

/* Grows memory that this function gave (or NULL), keeping its bytes. A large block moves without leaving a hole. */
void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size) __attribute__((returns_nonnull));

void *arena_copy(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
/* A copy that ends in a zero byte. */
Str arena_copy_str(Arena *arena, Str text);
PRINTF_LIKE(2) char *arena_format(Arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *arena_vformat(Arena *arena, const char *format, va_list arguments);

#endif
