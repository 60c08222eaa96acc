/* MLIR as text: all that the rest of whorl needs of this folder. */
#ifndef WHORL_MLIR_MLIR_H
#define WHORL_MLIR_MLIR_H

#include "base/report.h"
#include "base/text.h"

#include <whorl/target.h>

typedef struct MlirTree MlirTree;
typedef struct WhorlModule Module;

/* Parses and verifies, or fails. The tree lives in `arena`, and points to the source and into its text. */
MlirTree *mlir_read(Job *job, Arena *arena, const Source *source);

void mlir_print(const MlirTree *tree, Text *out);

/* Any valid module as a tree with one spirv.module; an invalid one may fail. The tree points into the module. */
MlirTree *mlir_deserialize(Job *job, Arena *arena, const Module *module);

/* The tree's one spirv.module as a module, which has an arena of its own and is not validated. Where the text states no
 * requirements they are inferred, for `env`. A shader's branches are given structure where they lack it. The tree's
 * arena is freed, so that the module can take its memory. */
Module *mlir_serialize(MlirTree *tree, WhorlEnv env);

/* Rewrites func, arith, math, scf and cf ops as spirv ops, and warns of those that stay. */
void mlir_legalize(MlirTree *tree, WhorlEnv env);
/* The same before mlir_serialize, but those that stay are errors; and bare functions become one spirv.module that
 * exports them. Returns whether it left branches that a shader must still have structured. */
bool mlir_legalize_as_module(MlirTree *tree, WhorlEnv env);

/* Rewrites the spirv ops as ops of the llvm dialect, or fails on those that have no counterpart there. */
void mlir_lower_to_llvm_dialect(MlirTree *tree);

/* A conversion from MLIR to MLIR, with mlir-opt's two flags for tests. */
typedef struct MlirRewrite {
    bool split_input_file, verify_diagnostics;
    void (*transform)(MlirTree *tree, void *data); /* Between reading and printing; or NULL. */
    void *data;
} MlirRewrite;

/* Reads, transforms and prints each piece. Nothing is written to `out` if it fails. */
void mlir_rewrite(Job *job, const Source *source, const MlirRewrite *rewrite, Text *out);

#endif
