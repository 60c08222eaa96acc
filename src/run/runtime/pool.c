/* Threads that sleep until a dispatch has work for them. */
#define _GNU_SOURCE /* sched_getaffinity, sched_getcpu, pthread_setaffinity_np */
#include "run/runtime/runtime.h"

#include <sched.h>
#include <unistd.h>
#include <whorl/limits.h>

struct WhorlPool {
    Arena *arena; /* Owns the pool. */
    pthread_t *threads;
    unsigned thread_count;
    cpu_set_t cores; /* That the threads may use; none if that is not known. */

    pthread_mutex_t turn; /* Held for a whole dispatch. */
    int callers_core;     /* Which the threads keep off, or -1. */

    pthread_mutex_t lock; /* Of all that follows. */
    pthread_cond_t wanted, idle;
    void (*work)(void *data, unsigned thread);
    void *data;
    unsigned openings, busy;
    bool closing;
};

static void *serve(void *data)
{
    WhorlPool *pool = data;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (!pool->openings) {
            pthread_cond_wait(&pool->wanted, &pool->lock);
            continue;
        }
        unsigned number = pool->openings--;
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        pool->work(pool->data, number);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy == 0)
            pthread_cond_signal(&pool->idle);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

unsigned pool_size(const WhorlPool *pool)
{
    return pool ? pool->thread_count + 1 : 1;
}

/* Unless another core is quite idle, Linux wakes a thread on the core of its waker, and takes longer to part them than
 * many a dispatch lasts. */
static void keep_off_callers_core(WhorlPool *pool)
{
    int core = sched_getcpu();
    if (core < 0 || core == pool->callers_core || pool->thread_count >= (unsigned)CPU_COUNT(&pool->cores))
        return;
    pool->callers_core = core;
    cpu_set_t others = pool->cores;
    CPU_CLR((size_t)core, &others);
    for (unsigned i = 0; i < pool->thread_count; i++)
        (void)pthread_setaffinity_np(pool->threads[i], sizeof others, &others);
}

/* `work` returns only when no work is left to take, so a thread that has not started by then need not. */
void pool_run(WhorlPool *pool, unsigned count, void (*work)(void *data, unsigned thread), void *data)
{
    if (count == 1) {
        work(data, 0);
        return;
    }
    pthread_mutex_lock(&pool->turn);
    keep_off_callers_core(pool);
    pthread_mutex_lock(&pool->lock);
    pool->work = work;
    pool->data = data;
    pool->openings = count - 1;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->wanted);
    work(data, 0);
    pthread_mutex_lock(&pool->lock);
    pool->openings = 0;
    while (pool->busy)
        pthread_cond_wait(&pool->idle, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_mutex_unlock(&pool->turn);
}

static unsigned core_count(const WhorlPool *pool)
{
    int count = CPU_COUNT(&pool->cores);
    return count ? (unsigned)count : (unsigned)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

WhorlStatus whorl_pool_new(WhorlContext *context, unsigned count, WhorlPool **pool)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        if (count > WHORL_MAX_THREADS)
            fail_with(&job, WHORL_TOO_LARGE, NOWHERE, "a pool has at most %u threads, not %u", WHORL_MAX_THREADS,
                      count);
        Arena *arena = arena_new(&job);
        WhorlPool *made = NEW(arena, WhorlPool);
        *made = (WhorlPool){.arena = arena,
                            .turn = PTHREAD_MUTEX_INITIALIZER,
                            .callers_core = -1,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .wanted = PTHREAD_COND_INITIALIZER,
                            .idle = PTHREAD_COND_INITIALIZER};
        (void)sched_getaffinity(0, sizeof made->cores, &made->cores);
        unsigned helpers = MIN(count ? count : core_count(made), WHORL_MAX_THREADS) - 1;
        made->threads = NEW_ARRAY(arena, pthread_t, helpers);
        arena_keep(arena);
        /* Fewer threads than were asked for still do the work. */
        while (made->thread_count < helpers &&
               pthread_create(&made->threads[made->thread_count], NULL, serve, made) == 0)
            made->thread_count++;
        *pool = made;
    }
    return job_end(&job);
}

void whorl_pool_free(WhorlPool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->wanted);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    arena_free(pool->arena);
}
