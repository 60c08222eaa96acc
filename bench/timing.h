/* What the programs that time calls share: `PROGRAM JOB FILE` prints the CPU seconds of one call of the job. */
#ifndef WHORL_BENCH_TIMING_H
#define WHORL_BENCH_TIMING_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct Binary {
    uint32_t *words;
    size_t count;
} Binary;

typedef struct Call {
    const char *name;
    void (*run)(void);
} Call;

static inline void check(int succeeded)
{
    if (!succeeded)
        exit(1);
}

static inline Binary load_binary(const char *path)
{
    FILE *file = fopen(path, "rb");
    check(file && fseek(file, 0, SEEK_END) == 0);
    long size = ftell(file);
    check(size > 0 && fseek(file, 0, SEEK_SET) == 0);
    Binary binary = {(uint32_t *)malloc((size_t)size), (size_t)size / sizeof(uint32_t)};
    check(binary.words && fread(binary.words, sizeof(uint32_t), binary.count, file) == binary.count && !fclose(file));
    return binary;
}

/* The best of several batches. They grow until they are long enough for the clock. */
static inline double seconds_of(void (*run)(void))
{
    const double least_batch = 0.005, budget = 0.1;
    double best = 0, spent = 0;
    for (long calls = 1; spent < budget;) {
        clock_t start = clock();
        for (long i = 0; i < calls; i++)
            run();
        double batch = (double)(clock() - start) / CLOCKS_PER_SEC, each = batch / (double)calls;
        spent += batch;
        if (batch < least_batch)
            calls *= 2;
        else if (best == 0 || each < best)
            best = each;
    }
    return best;
}

/* The list ends with a call that has no name. Returns the program's status. */
static inline int time_call(const Call *calls, const char *name)
{
    while (calls->name && strcmp(calls->name, name) != 0)
        calls++;
    return calls->name && printf("%g\n", seconds_of(calls->run)) > 0 ? 0 : 2;
}

#endif
