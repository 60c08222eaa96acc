/* SPIR-V assembly exactly as spirv-as reads it and spirv-dis writes it.
 * For assembly that is both readable and lossless, use whorl_read and whorl_write in <whorl/convert.h>. */
#ifndef WHORL_ASSEMBLY_H
#define WHORL_ASSEMBLY_H

#include <whorl/target.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct WhorlAssembleOptions {
    size_t size;
    WhorlEnv env;              /* Picks the version. The default is the text's "; Version:" comment, or else 1.6. */
    bool preserve_numeric_ids; /* %7 is id 7, and names fill the gaps. */
} WhorlAssembleOptions;

/* Writes the binary, which is not validated: raw words in the text ("!0x11") can make any words at all. */
WHORL_API WhorlStatus whorl_assemble(WhorlContext *context, WhorlInput text, const WhorlAssembleOptions *options,
                                     WhorlSink sink);

typedef struct WhorlDisassembleOptions {
    size_t size;
    bool raw_ids; /* Numbers in place of names. */
    bool no_header;
    bool no_indent;
    bool nested_indent;  /* Indent by the nesting of structured control flow. */
    bool reorder_blocks; /* Put blocks in the order of structured control flow. */
    bool offsets;        /* Give each instruction's offset in bytes. */
    bool comments;       /* Title the sections, and repeat decorations at their targets. */
    bool color;
    bool unknown_opcodes; /* Write what the grammar lacks as OpUnknown, rather than fail. */
} WhorlDisassembleOptions;

/* The input is a module in any form that whorl_read takes. */
WHORL_API WhorlStatus whorl_disassemble(WhorlContext *context, WhorlInput input, const WhorlDisassembleOptions *options,
                                        WhorlSink sink);

#ifdef __cplusplus
}
#endif

#endif
