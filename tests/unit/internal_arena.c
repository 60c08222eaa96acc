/* What an arena keeps and gives back when it is cleared. */
#include "allocation.h"

#include "base/job.h"

#include <limits.h>

enum { SMALL = 100, LARGE = 1 << 20 };

#ifdef WHORL_SANITIZED
enum { KEPT_CHUNKS = 0 }; /* Each allocation is a block of its own. */
#else
enum { KEPT_CHUNKS = 1 };
#endif

/* Fills and clears an arena several times, and returns how many blocks it holds after the last. */
static long blocks_after_clearing(size_t count, size_t size)
{
    Countdown countdown = {.left = LONG_MAX};
    WhorlContext *context = whorl_context_new(&(WhorlAllocator){resize_counting_down, &countdown});
    Job job;
    Arena *arena = arena_new(job_begin(&job, context));
    long before = countdown.live_blocks;
    for (int round = 0; round < 200; round++) {
        for (size_t i = 0; i < count; i++)
            memset(arena_alloc(arena, size), round, size);
        arena_clear(arena);
    }
    long held = countdown.live_blocks - before;
    assert_int_equal(job_end(&job), WHORL_OK);
    whorl_context_free(context);
    assert_int_equal(countdown.live_blocks, 0);
    return held;
}

static void a_lone_chunk_is_used_again(void **state)
{
    (void)state;
    assert_int_equal(blocks_after_clearing(1, SMALL), KEPT_CHUNKS);
    assert_int_equal(blocks_after_clearing(50, SMALL), KEPT_CHUNKS);
}

static void anything_more_is_given_back(void **state)
{
    (void)state;
    assert_int_equal(blocks_after_clearing(1000, SMALL), 0);
    assert_int_equal(blocks_after_clearing(1, LARGE), 0);
    assert_int_equal(blocks_after_clearing(0, SMALL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_chunk_is_used_again),
        cmocka_unit_test(anything_more_is_given_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
