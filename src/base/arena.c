/* Arenas as chunks from the caller's allocator, and copies and formatted strings made in them. */
#include "base/arena.h"

#include "base/job.h"

#include <stdio.h>

struct ArenaBlock {
    ArenaBlock *previous, *next;
};

enum { FIRST_CHUNK = 8 << 10, LARGEST_CHUNK = 256 << 10 };

/* From this size on, an allocation is a block of its own. Under a sanitizer each one is, so that overruns show. */
#ifdef WHORL_SANITIZED
static const size_t OWN_BLOCK = 0;
#else
static const size_t OWN_BLOCK = 8 << 10;
#endif

static void *resize_block(Arena *arena, ArenaBlock *old, size_t size)
{
    ArenaBlock *block = NULL;
    if (size < PTRDIFF_MAX / 2)
        block = arena->allocator.resize(arena->allocator.user, old, sizeof *block + size);
    if (!block)
        job_out_of_memory(arena->job);
    if (!old)
        *block = (ArenaBlock){.next = arena->blocks};
    *(block->previous ? &block->previous->next : &arena->blocks) = block;
    if (block->next)
        block->next->previous = block;
    return block + 1;
}

static void *take_from_chunk(Arena *arena, size_t size)
{
    if (size >= (size_t)(arena->end - arena->next)) {
        arena->chunk_size = arena->end ? MIN(2 * arena->chunk_size, LARGEST_CHUNK) : FIRST_CHUNK;
        arena->next = resize_block(arena, NULL, arena->chunk_size);
        arena->end = arena->next + arena->chunk_size;
    }
    char *memory = arena->next;
    arena->next += align_up(size, ARENA_ALIGNMENT);
    return memory;
}

void *arena_alloc_slowly(Arena *arena, size_t size)
{
    return size >= OWN_BLOCK ? resize_block(arena, NULL, size) : take_from_chunk(arena, size);
}

void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size)
{
    if (memory && old_size >= OWN_BLOCK)
        return resize_block(arena, (ArenaBlock *)memory - 1, new_size);
    void *grown = arena_alloc_slowly(arena, new_size);
    return memory ? memcpy(grown, memory, old_size) : grown;
}

Arena *arena_new(Job *job)
{
    WhorlAllocator allocator = job->context->allocator;
    Arena *arena = allocator.resize(allocator.user, NULL, sizeof *arena);
    if (!arena)
        job_out_of_memory(job);
    *arena = (Arena){.allocator = allocator, .job = job, .older = job->arenas};
    if (job->arenas)
        job->arenas->younger = arena;
    job->arenas = arena;
    return arena;
}

void arena_keep(Arena *arena)
{
    if (!arena->job)
        return;
    *(arena->younger ? &arena->younger->older : &arena->job->arenas) = arena->older;
    if (arena->older)
        arena->older->younger = arena->younger;
    arena->job = NULL;
}

void arena_release(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        arena->allocator.resize(arena->allocator.user, block, 0);
    }
    arena->next = arena->end = NULL;
}

/* Most functions of a module need only the first chunk of a scratch arena, so that is kept for the next. */
void arena_clear(Arena *arena)
{
    if (arena->end && !arena->blocks->next)
        arena->next = (char *)(arena->blocks + 1);
    else
        arena_release(arena);
}

void arena_free(Arena *arena)
{
    arena_keep(arena);
    arena_release(arena);
    arena->allocator.resize(arena->allocator.user, arena, 0);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

Str arena_copy_str(Arena *arena, Str text)
{
    char *copy = arena_alloc(arena, text.size + 1);
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (Str){copy, text.size};
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = (size_t)MAX(length, 0) + 1;
    char *text = arena_zeroed(arena, size);
    (void)vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}
