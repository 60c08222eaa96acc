/* Growable arrays in an arena. A zeroed one is empty. Growing moves the items.
 *
 *     VEC(Id) labels = {0};
 *     vec_push(arena, &labels, id);
 *     VEC_EACH(Id, label, &labels)
 *         visit(*label);
 *
 * The macros evaluate `vec` more than once, and the value pushed must not itself push to it. */
#ifndef WHORL_BASE_VEC_H
#define WHORL_BASE_VEC_H

#include "base/arena.h"

#define VEC(Type)                                                                                                      \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

typedef VEC(uint32_t) Words;

void *vec_grow(Arena *arena, void *items, uint32_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));

/* Makes room for `more` items after the last. */
#define vec_reserve(arena, vec, more)                                                                                  \
    (UNLIKELY((size_t)(more) > (vec)->capacity - (vec)->count)                                                         \
         ? (void)((vec)->items = vec_grow(arena, (void *)(vec)->items, &(vec)->capacity,                               \
                                          (size_t)(vec)->count + (more), sizeof *(vec)->items))                        \
         : (void)0)

#define vec_push(arena, vec, ...)                                                                                      \
    (vec_reserve(arena, vec, 1), (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

#define vec_append(arena, vec, values, number)                                                                         \
    do {                                                                                                               \
        size_t vec_more = (number);                                                                                    \
        if (vec_more == 0)                                                                                             \
            break;                                                                                                     \
        vec_reserve(arena, vec, vec_more);                                                                             \
        memcpy((void *)((vec)->items + (vec)->count), (const void *)(values), vec_more * sizeof *(vec)->items);        \
        (vec)->count += (uint32_t)vec_more;                                                                            \
    } while (0)

/* Adds zeroed items until there are at least `number`. */
#define vec_extend(arena, vec, number)                                                                                 \
    do {                                                                                                               \
        size_t vec_wanted = (number);                                                                                  \
        if (LIKELY(vec_wanted <= (vec)->count))                                                                        \
            break;                                                                                                     \
        vec_reserve(arena, vec, vec_wanted - (vec)->count);                                                            \
        memset((void *)((vec)->items + (vec)->count), 0, (vec_wanted - (vec)->count) * sizeof *(vec)->items);          \
        (vec)->count = (uint32_t)vec_wanted;                                                                           \
    } while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])

/* The array must not grow during the loop. */
#define VEC_EACH(Type, item, vec)                                                                                      \
    for (__typeof__(Type) *item = (vec)->items, *item##_end = item ? item + (vec)->count : item; item != item##_end;   \
         item++)

#endif
