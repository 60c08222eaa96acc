/* What the files that write one function share. */
#ifndef WHORL_MLIR_SERIALIZE_FUNCTION_H
#define WHORL_MLIR_SERIALIZE_FUNCTION_H

#include "mlir/serialize/serializer.h"

typedef struct PhiEdge {
    struct PhiEdge *next;
    const MlirSuccessor *successor; /* NULL for an edge that never runs. */
    Id source;
} PhiEdge;

typedef struct BlockWriter {
    Id label;
    bool is_reached, is_waiting, is_written;
    PhiEdge *first_edge, *last_edge; /* Those that pass values to it. */
} BlockWriter;

typedef VEC(const MlirBlock *) BlockList;

/* A block of its own for an edge, where one terminator passes a block two different lists of values. */
typedef struct Detour {
    const MlirSuccessor *successor;
    Id label;
} Detour;

typedef struct FlatConstruct {
    const MlirOp *op;
    Id header;
    const MlirBlock *header_block; /* The one whose arguments are the header's phis, or NULL. */
} FlatConstruct;

typedef struct FunctionWriter {
    Serializer *s;
    Id label;                     /* Of the block being filled. */
    const MlirBlock *started;     /* The block of MLIR's that starts with that label, or NULL. */
    const MlirOp *open_loop;      /* The region or flat loop that it heads, until its OpLoopMerge is written. */
    const MlirOp *open_selection; /* The flat selection that it heads. */
    VEC(FlatConstruct) flat_constructs;
    BlockList with_arguments;
    VEC(Detour) detours;
} FunctionWriter;

/* --- blocks.c --- */

/* The core instruction that an op which MLIR does not know stands for, or OpNop. */
Opcode serialize_escaped_opcode(Serializer *s, const MlirOp *op);
Id serialize_label_in(Serializer *s, const MlirOp *op);
void serialize_start_label(FunctionWriter *w, Id label);
void serialize_start_block(FunctionWriter *w, const MlirBlock *block);
/* `op` is a selection's or a loop's region, or a flat construct's merge op. */
void serialize_merge_of(FunctionWriter *w, const MlirOp *op);
void serialize_close_loop_header(FunctionWriter *w);
/* Ends the block with a branch to a new one. A loop's header does so before all that it cannot hold. */
void serialize_go_on_in(FunctionWriter *w, Id label);
void serialize_branch(FunctionWriter *w, const MlirOp *op);
void serialize_phis(FunctionWriter *w, const MlirBlock *block);
/* A merge block that never runs ends at once, and a continue target goes back to its header. */
void serialize_erased_blocks(FunctionWriter *w, const FlatConstruct *construct);

#endif
