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

/* phases.c */
void cpu_loop_phases(const Scheduler *s);

#endif
