/* Threads that sleep until a dispatch has work for them. */
#define _GNU_SOURCE /* sched_getaffinity */
#include "runtime/runtime.h"

#include <sched.h>
#include <unistd.h>
#include <whorl/limits.h>

struct WhorlPool {
    Arena *arena; /* Owns the pool. */
    pthread_t *threads;
    unsigned thread_count;
    pthread_mutex_t turn; /* Held for a whole dispatch. */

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

/* `work` returns only when no work is left to take, so a thread that has not started by then need not. */
void pool_run(WhorlPool *pool, unsigned count, void (*work)(void *data, unsigned thread), void *data)
{
    if (count == 1) {
        work(data, 0);
        return;
    }
    pthread_mutex_lock(&pool->turn);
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

static unsigned core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : (unsigned)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

WhorlStatus whorl_pool_new(WhorlContext *context, unsigned count, WhorlPool **pool)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        unsigned helpers = MIN(count ? count : core_count(), WHORL_MAX_THREADS) - 1;
        Arena *arena = arena_new(&job);
        WhorlPool *made = NEW(arena, WhorlPool);
        *made = (WhorlPool){arena,
                            NEW_ARRAY(arena, pthread_t, helpers),
                            0,
                            PTHREAD_MUTEX_INITIALIZER,
                            PTHREAD_MUTEX_INITIALIZER,
                            PTHREAD_COND_INITIALIZER,
                            PTHREAD_COND_INITIALIZER};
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
