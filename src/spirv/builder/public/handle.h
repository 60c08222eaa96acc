/* The public builder: the internal one, with a job that lasts from call to call and checks on what the caller gives. */
#ifndef WHORL_SPIRV_BUILDER_PUBLIC_HANDLE_H
#define WHORL_SPIRV_BUILDER_PUBLIC_HANDLE_H

#include "spirv/builder/internal.h"

#include <whorl/build.h>

/* An if, a loop or a switch that has begun and not ended. */
typedef struct OpenStatement {
    Opcode opcode; /* OpBranchConditional, OpLoopMerge or OpSwitch. */
    BuildNode *node;
    Id merge, header, continue_target;
    bool in_last_part; /* Past whorl_else, whorl_continuing or whorl_default. */
    bool is_left;      /* Something branches to the merge block. */
    Id last_case;
    Words cases;
} OpenStatement;

enum { ERROR_SIZE = 256 };

struct WhorlBuilder {
    Job job;
    Builder *b;
    char error[ERROR_SIZE];
    Id next_result;
    VEC(OpenStatement) constructs;
    Words dead_ends; /* Merge blocks that nothing leads to. */
    Words operands;
    BuildUses uses;
    VEC(WhorlNodeUse) public_uses;
};

/* Notes the error that has just ended a call. */
void builder_record_failure(WhorlBuilder *handle);

/* Runs the statement after it, unless the builder has failed. If the statement fails, the builder has. */
#define BUILDER_CALL(handle)                                                                                           \
    if (!(handle) || (handle)->job.status != WHORL_OK) {                                                               \
    } else if (setjmp((handle)->job.escape) != 0) {                                                                    \
        builder_record_failure(handle);                                                                                \
    } else

#define misuse(handle, ...) fail_with(&(handle)->job, WHORL_MISUSE, NOWHERE, __VA_ARGS__)

void builder_require_id(WhorlBuilder *handle, Id id);
/* Fails unless the instruction's words follow the grammar. */
void builder_check_node(WhorlBuilder *handle, const BuildNode *node);
/* Whether the cursor is in a block that has no terminator before it. */
bool builder_block_is_open(const WhorlBuilder *handle);
/* Fails unless it is. `what` is the opcode or function that needs the block. */
void builder_require_block(WhorlBuilder *handle, const char *what);

#endif
