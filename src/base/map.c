/* Open addressing with linear probing. A table's seed is an address that the system chose. It is kept with the table,
 * since libwhorl and libwhorl-llvm each have a copy of this code and read one another's tables. */
#include "base/map.h"

#include "base/job.h"

struct MapCell {
    uint64_t key;
    uint32_t value;
    bool used;
};

/* Small cells keep a table in the cache, and quick to grow. The keys lie in the order of their coming. */
struct StrMapCell {
    uint32_t hash, item; /* `item` counts from 1, and is 0 in a free cell. */
};

struct StrMapItem {
    const char *data;
    uint32_t size, value;
};

enum { FIRST_CAPACITY = 16 };

static bool is_crowded(uint32_t count, uint32_t capacity)
{
    return count >= capacity - capacity / 4;
}

static uint32_t next_capacity(Arena *arena, uint32_t capacity)
{
    if (capacity > UINT32_MAX / 4)
        job_out_of_memory(arena->job);
    return capacity ? 2 * capacity : FIRST_CAPACITY;
}

static struct MapCell *find_cell(const Map *map, uint64_t key)
{
    for (uint64_t at = hash_mix(hash_mix((uintptr_t)map->cells, key), 0);; at++) {
        struct MapCell *cell = &map->cells[at & (map->capacity - 1)];
        if (!cell->used || cell->key == key)
            return cell;
    }
}

uint32_t map_get(const Map *map, uint64_t key)
{
    return map->count ? find_cell(map, key)->value : 0;
}

void map_reserve(Arena *arena, Map *map, uint32_t count)
{
    Map grown = {.count = map->count, .capacity = map->capacity};
    while (count && is_crowded(count - 1, grown.capacity))
        grown.capacity = next_capacity(arena, grown.capacity);
    if (grown.capacity == map->capacity)
        return;
    grown.cells = NEW_ARRAY(arena, struct MapCell, grown.capacity);
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (map->cells[i].used)
            *find_cell(&grown, map->cells[i].key) = map->cells[i];
    }
    *map = grown;
}

uint32_t *map_at(Arena *arena, Map *map, uint64_t key)
{
    struct MapCell *cell = map->capacity ? find_cell(map, key) : NULL;
    if (cell && cell->used)
        return &cell->value;
    if (!cell || is_crowded(map->count, map->capacity)) {
        map_reserve(arena, map, map->count + 1);
        cell = find_cell(map, key);
    }
    map->count++;
    *cell = (struct MapCell){.key = key, .used = true};
    return &cell->value;
}

static inline struct StrMapCell *find_str_cell(const StrMap *map, Str key, uint32_t hash)
{
    for (uint32_t at = hash;; at++) {
        struct StrMapCell *cell = &map->cells[at & (map->capacity - 1)];
        if (cell->item == 0)
            return cell;
        if (cell->hash == hash &&
            str_equal((Str){map->items[cell->item - 1].data, map->items[cell->item - 1].size}, key))
            return cell;
    }
}

uint32_t str_map_get(const StrMap *map, Str key)
{
    uint32_t item = map->count ? find_str_cell(map, key, (uint32_t)hash_bytes(map->seed, key.data, key.size))->item : 0;
    return item ? map->items[item - 1].value : 0;
}

static void grow_str_map(Arena *arena, StrMap *map)
{
    uint32_t capacity = next_capacity(arena, map->capacity);
    struct StrMapCell *cells = NEW_ARRAY(arena, struct StrMapCell, capacity);
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (!map->cells[i].item)
            continue;
        uint32_t at = map->cells[i].hash;
        while (cells[at & (capacity - 1)].item)
            at++;
        cells[at & (capacity - 1)] = map->cells[i];
    }
    map->items = arena_grow(arena, map->items, map->capacity * sizeof *map->items, capacity * sizeof *map->items);
    map->cells = cells;
    map->capacity = capacity;
}

static inline struct StrMapItem *str_item_at(Arena *arena, StrMap *map, Str key, bool copy)
{
    if (!map->capacity)
        map->seed = (uintptr_t)map;
    uint32_t hash = (uint32_t)hash_bytes(map->seed, key.data, key.size);
    struct StrMapCell *cell = map->capacity ? find_str_cell(map, key, hash) : NULL;
    if (cell && cell->item)
        return &map->items[cell->item - 1];
    if (!cell || is_crowded(map->count, map->capacity)) {
        grow_str_map(arena, map);
        cell = find_str_cell(map, key, hash);
    }
    if (copy)
        key = arena_copy_str(arena, key);
    map->items[map->count++] = (struct StrMapItem){key.data ? key.data : "", (uint32_t)key.size};
    *cell = (struct StrMapCell){hash, map->count};
    return &map->items[map->count - 1];
}

uint32_t *str_map_at(Arena *arena, StrMap *map, Str key)
{
    return &str_item_at(arena, map, key, false)->value;
}

uint32_t *str_map_intern(Arena *arena, StrMap *map, Str *key)
{
    struct StrMapItem *item = str_item_at(arena, map, *key, true);
    key->data = item->data;
    return &item->value;
}
