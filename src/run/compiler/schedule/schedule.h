/* What the files that schedule a workgroup's vectors share. */
#ifndef WHORL_RUN_COMPILER_SCHEDULE_SCHEDULE_H
#define WHORL_RUN_COMPILER_SCHEDULE_SCHEDULE_H

#include "run/compiler/kernel.h"

/* A vector's state, with which its frame starts. Each barrier has its own, from FIRST_BARRIER on. */
enum { STARTING, FINISHED, FIRST_BARRIER };

typedef struct Scheduler {
    Kernel *k;
    LirBlock *group_start, *group_end;
    /* With barriers, the first ends in a switch on the vector's state. The second goes back to it, or ends the sweep.
     */
    LirBlock *chunk_start, *chunk_end;
    LirValue *group, *chunk; /* Loads of the counters' variables. */
    LirValue *frame;
    uint64_t frame_size;
    LIR_TABLE(uint64_t) places; /* Of the values that are kept in the frame; else 0. */
} Scheduler;

enum { SCHEDULERS_BLOCKS = 2 };

typedef struct Phase {
    const Scheduler *s;
    LirBlock *first;
    LirBlocks blocks; /* The scheduler's come first. */
    LirValues exits;  /* The stores of the states that it may leave a vector in. */
    uint32_t size;
    bool writes; /* To anything but the scheduler's variables and the vector's frame. */
} Phase;

/* A loop that runs the phase for the remaining vectors, whatever their states. */
typedef struct PhaseCopy {
    LirBlock *header, *first, *latch;
    LirValue *frame;
} PhaseCopy;

/* phase.c. It stops once the size passes `longest`. */
Phase cpu_find_phase(const Scheduler *s, LirBlock *first, uint32_t longest);
PhaseCopy cpu_copy_phase(const Phase *p);
/* Returns a new way into the loop, which computes and loads what is the same for all vectors. */
LirBlock *cpu_add_preheader(const Phase *p, PhaseCopy copy);

/* lockstep.c. Returns false, with nothing changed, if the vectors may wait at different barriers. */
bool cpu_chain_phases(const Scheduler *s);

/* sweep.c */
void cpu_loop_phases(const Scheduler *s);

#endif
