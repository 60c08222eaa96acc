/* Fails each allocation of a call in turn. The call must give WHORL_NO_MEMORY, make nothing and leak nothing.
 * Under a sanitizer every piece of an arena is an allocation of its own, so far more places are tried there.
 *
 * A program lists CALL(name, expression) rows, in which `context` and `made` are in scope, and gives the list
 * DEFINE_ALLOCATION_TEST and then LIST_ALLOCATION_TEST. */
#ifndef WHORL_TESTS_ALLOCATION_H
#define WHORL_TESTS_ALLOCATION_H

#include "support.h"

#include <stdatomic.h>

typedef struct Countdown {
    atomic_long left; /* Allocations until the one that fails. */
    atomic_long live_blocks;
    bool stays_empty; /* Those after it fail too. */
} Countdown;

static inline void *resize_counting_down(void *user, void *block, size_t size)
{
    Countdown *countdown = user;
    if (size == 0) {
        countdown->live_blocks--;
        free(block);
        return NULL;
    }
    long left = countdown->left--;
    if (left == 0 || (left < 0 && countdown->stays_empty))
        return NULL;
    countdown->live_blocks += !block;
    return realloc(block, size);
}

typedef WhorlStatus Call(WhorlContext *context, WhorlModule **made);

/* Returns whether the call came to the allocation that fails. */
static inline bool fail_allocation(Call *call, long spared, bool stays_empty)
{
    Countdown countdown = {.left = spared, .stays_empty = stays_empty};
    WhorlContext *context = whorl_context_new(&(WhorlAllocator){resize_counting_down, &countdown});
    WhorlModule *made = NULL;
    WhorlStatus status = context ? call(context, &made) : WHORL_NO_MEMORY;
    bool has_failed = countdown.left < 0;
    if (status != (has_failed ? WHORL_NO_MEMORY : WHORL_OK) || (has_failed && made))
        fail_msg("status %d after %ld allocations: %s", status, spared, context ? first_message(context) : "");
    whorl_module_free(made);
    whorl_context_free(context);
    assert_int_equal(countdown.live_blocks, 0);
    return has_failed;
}

static inline void fail_each_allocation(Call *call)
{
    long spared = 0;
    while (fail_allocation(call, spared, false) && fail_allocation(call, spared, true))
        spared++;
    assert_true(spared > 0);
}

#define DEFINE_ALLOCATION_TEST(name, expression)                                                                       \
    static WhorlStatus call_##name(WhorlContext *context, WhorlModule **made)                                          \
    {                                                                                                                  \
        (void)made;                                                                                                    \
        return expression;                                                                                             \
    }                                                                                                                  \
    static void name(void **state)                                                                                     \
    {                                                                                                                  \
        (void)state;                                                                                                   \
        fail_each_allocation(call_##name);                                                                             \
    }

#define LIST_ALLOCATION_TEST(name, expression) cmocka_unit_test(name),

#endif
