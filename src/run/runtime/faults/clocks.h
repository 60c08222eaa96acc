/* Vector clocks: for each invocation of a dispatch, the last epoch of it that is known. 0 stands for none. */
#ifndef WHORL_RUN_RUNTIME_FAULTS_CLOCKS_H
#define WHORL_RUN_RUNTIME_FAULTS_CLOCKS_H

#include "base/vec.h"

/* A clock never changes, so equal handles are equal clocks. The handle 0 knows nothing. */
typedef uint32_t Clock;

typedef struct ClockNode {
    uint64_t range;         /* Of invocations: twice the first, plus their count. */
    uint32_t floor, latest; /* The epoch that is known of all of them, and the greatest that is known of any. */
    Clock halves[2];
} ClockNode;

typedef struct Clocks {
    Arena *arena;
    VEC(ClockNode) nodes; /* A handle is an index plus one. */
    ClockNode *old_nodes; /* During a collection. */
    Arena *old_arena;
    uint32_t collect_at;
    Clock last_joined[2], last_join;
} Clocks;

Clocks clocks_new(Job *job);
/* The count is a power of two, and the first invocation a multiple of it. */
Clock clock_of_range(Clocks *clocks, uint64_t first, uint64_t count, uint32_t epoch);
Clock clock_join(Clocks *clocks, Clock one, Clock other);
uint32_t clock_epoch(const Clocks *clocks, Clock clock, uint64_t invocation);

/* Garbage collection. If the first returns true, each handle that is to live must be replaced by its clock_keep before
 * the last is called. */
bool clocks_begin_collection(Clocks *clocks);
Clock clock_keep(Clocks *clocks, Clock clock);
void clocks_end_collection(Clocks *clocks, size_t root_count);

#endif
