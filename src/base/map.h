/* Hash tables in an arena, from numbers or from bytes to a 32-bit value. A zeroed one is empty.
 *
 * The value 0 means "absent", so store an index plus one. There is no walk over a table: its order changes from run to
 * run, so that no input can be made to collide. */
#ifndef WHORL_BASE_MAP_H
#define WHORL_BASE_MAP_H

#include "base/arena.h"

/* tools/grammar.py computes the same function, for the grammar's table of names. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

ALWAYS_INLINE uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t hash = seed + size, word = 0;
    if (size >= 8) {
        for (; size > 8; at += 8, size -= 8) {
            memcpy(&word, at, 8);
            hash = hash_mix(hash, word);
        }
        memcpy(&word, at + size - 8, 8);
    } else if (size >= 4) {
        uint32_t first, last;
        memcpy(&first, at, 4);
        memcpy(&last, at + size - 4, 4);
        word = (uint64_t)last << 32 | first;
    } else if (size) {
        word = at[0] | (uint64_t)at[size / 2] << 8 | (uint64_t)at[size - 1] << 16;
    }
    return hash_mix(hash_mix(hash, word), 0);
}

typedef struct Map {
    struct MapCell *cells;
    uint32_t count, capacity;
} Map;

/* Makes room for that many keys in all. */
void map_reserve(Arena *arena, Map *map, uint32_t count);
uint32_t map_get(const Map *map, uint64_t key);
/* The key's value, 0 if it is new. The pointer holds until the next key is added. */
uint32_t *map_at(Arena *arena, Map *map, uint64_t key);

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Its keys are not copied: their bytes must stay where they are. */
typedef struct StrMap {
    struct StrMapCell *cells;
    struct StrMapItem *items;
    uint32_t count, capacity;
    uint64_t seed;
} StrMap;

uint32_t str_map_get(const StrMap *map, Str key);
uint32_t *str_map_at(Arena *arena, StrMap *map, Str key);
/* The same, but a new key is copied into the arena. `key` then points to the table's copy, new or old. */
uint32_t *str_map_intern(Arena *arena, StrMap *map, Str *key);

#endif
