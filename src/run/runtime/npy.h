/* A .npy file as it lies. */
#ifndef WHORL_RUN_RUNTIME_NPY_H
#define WHORL_RUN_RUNTIME_NPY_H

#include "base/report.h"
#include "run/runtime/numbers.h"

typedef struct NpyFile {
    WhorlArray array; /* Of WHORL_MIXED, and with no shape, if whorl has no such numbers. Booleans are WHORL_U8. */
    Str dtype;        /* As the header spells it, without the byte order. */
    bool is_big_endian, is_fortran;
} NpyFile;

NpyFile npy_parse(Job *job, WhorlInput input);

#endif
