/* MLIR as text: all that the rest of whorl needs of this folder. */
#ifndef WHORL_MLIR_MLIR_H
#define WHORL_MLIR_MLIR_H

#include "base/report.h"
#include "base/text.h"

typedef struct MlirTree MlirTree;

/* Parses and verifies, or fails. The tree lives in `arena`, and points to the source and into its text. */
MlirTree *mlir_read(Job *job, Arena *arena, const Source *source);

void mlir_print(const MlirTree *tree, Text *out);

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
