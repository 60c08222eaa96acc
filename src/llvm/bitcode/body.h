/* What the writing of one function's body keeps. */
#ifndef WHORL_LLVM_BITCODE_BODY_H
#define WHORL_LLVM_BITCODE_BODY_H

#include "llvm/bitcode/writer.h"

/* An instruction with metadata, and how many come before it. */
typedef struct Attached {
    const LirValue *inst;
    uint32_t index;
} Attached;

typedef struct BodyWriter {
    BitcodeWriter *w;
    Bitstream *s;
    const LirFunction *function;
    uint32_t *blocks; /* Their numbers, by id. */
    Map edges;        /* By two blocks' ids: how often the first one's branch names the second, if more than once. */
    uint32_t next;    /* The number of the value that is being written. Operands count back from it. */
    LirLine line;     /* The last that was written. */
    VEC(Attached) attached;
} BodyWriter;

enum { CODE_CALL = 34 };
/* The bit of a call's second operand which says that the callee's type follows. */
enum { CALL_HAS_TYPE = 1 << 15 };

void bitcode_write_instruction(BodyWriter *b, const LirValue *inst);

#endif
