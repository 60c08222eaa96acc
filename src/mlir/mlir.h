/* MLIR as text: all that the rest of whorl needs of this folder. */
#ifndef WHORL_MLIR_MLIR_H
#define WHORL_MLIR_MLIR_H

#include "base/report.h"
#include "base/text.h"
#include "spirv/analysis/requirements.h"

#include <whorl/target.h>

typedef struct MlirTree MlirTree;
typedef struct WhorlModule Module;

/* Parses and verifies all but host code, or fails. The tree lives in `arena`, and points to the source and into its
 * text. */
MlirTree *mlir_read(Job *job, Arena *arena, const Source *source);

void mlir_print(const MlirTree *tree, Text *out);

/* Any valid module as a tree with one spirv.module; an invalid one may fail. The tree points into the module. */
MlirTree *mlir_deserialize(Job *job, Arena *arena, const Module *module);
/* The text of that tree, made in less memory. */
void mlir_print_module(Job *job, const Module *module, Text *out);

/* The spirv.module that a file is written as. */
typedef struct MlirChosenModule {
    const struct MlirOp *op;
    bool has_device;       /* It has a spirv.target_env, */
    Requirements device;   /* which allows this. */
    bool is_given;         /* The file has it as a spirv.module, so nothing has kept it within that target. */
    bool lacks_interfaces; /* Some of its entry points come from ABI attributes, and list no variables yet. */
} MlirChosenModule;

/* The chosen module as a module, which has an arena of its own and is not validated. Where the text states no
 * requirements they are inferred, for `env`. A shader's branches are given structure where they lack it. The tree's
 * arena is freed, so that the module can take its memory. */
Module *mlir_serialize(MlirTree *tree, const MlirChosenModule *chosen, WhorlEnv env);

/* Rewrites the functions of builtin modules as spirv ops, and warns of the ops that stay. Each gpu.module gets a
 * spirv.module beside it. */
void mlir_convert_to_spirv(MlirTree *tree, WhorlEnv env);
/* The file's one spirv.module or gpu.module, or the one of that `name` unless it is NULL; failing both, a module that
 * exports its bare functions. It is converted, an op that would stay is an error, and its ABI attributes are lowered.
 */
MlirChosenModule mlir_choose_module(MlirTree *tree, WhorlEnv env, const char *name);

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
