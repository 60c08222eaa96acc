/* Copying a verified LLVM module into LIR: read_code.c has functions' bodies, and read_module.c the rest. */
#ifndef WHORL_LLVM_READER_H
#define WHORL_LLVM_READER_H

#include "base/report.h"
#include "lir/build.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

typedef struct Reader {
    Job *job;
    Arena *arena; /* For the reader's own tables. */
    const Source *source;
    LirModule *lir;
    LLVMContextRef context;
    LLVMTargetDataRef layout; /* NULL if the module states none. */
    LLVMValueRef at;          /* The global or the instruction being read, for messages. */

    Map index; /* From LLVM's objects to `copies`. */
    VEC(void *) copies;
    uint32_t depth;
    Words metadata_kinds, attribute_kinds;
    Words scope_ids;
    const char *last_file_name;
    uint32_t last_file;
} Reader;

LirModule *llvm_to_lir(Job *job, Arena *arena, const Source *source, LLVMModuleRef module);

/* What has been made of one of LLVM's types, values, blocks or metadata, or NULL. */
void *reader_recall(const Reader *r, const void *original);
void reader_remember(Reader *r, const void *original, const void *copy);
PRINTF_LIKE(2) _Noreturn void reader_refuse(Reader *r, const char *format, ...);

Str read_name(Reader *r, LLVMValueRef value);
LirType read_type(Reader *r, LLVMTypeRef type);
/* An instruction that has not been read yet gives a placeholder, which reading it replaces. */
LirValue *read_value(Reader *r, LLVMValueRef value);
/* The items of a list from LLVM's C API, which this frees. */
void read_attachments(Reader *r, LirValue *owner, LLVMValueMetadataEntry *entries, size_t count);

/* An instruction or a constant expression, in no block. */
LirValue *read_operation(Reader *r, LLVMValueRef value, LLVMOpcode opcode);
LirLine read_line(Reader *r, LLVMValueRef value);
void read_body(Reader *r, LLVMValueRef original, LirFunction *function);

#endif
