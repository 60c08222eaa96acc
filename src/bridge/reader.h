/* What the files that copy a verified LLVM module into LIR share. */
#ifndef WHORL_BRIDGE_READER_H
#define WHORL_BRIDGE_READER_H

#include "base/report.h"
#include "llvm/lift/lift.h"
#include "llvm/lir/build.h"
#include "llvm/lir/spir.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

/* What has been made of LLVM's objects. */
typedef struct Counterparts {
    Arena *arena;
    Map index; /* Into `list`, plus one. */
    VEC(void *) list;
} Counterparts;

typedef struct DebugReader DebugReader;

typedef struct Reader {
    Job *job;
    Arena *arena; /* For the reader's own tables. */
    const Source *source;
    LirModule *lir;
    LLVMContextRef context;
    LLVMTargetDataRef layout; /* NULL if the module states none. */
    LLVMValueRef at;          /* The global or the instruction being read, for messages. */

    /* `locals` has one function's blocks and instructions. Apart, the tables that are busy stay in the cache. */
    Counterparts types, locals, others;
    const LirValue **last_phis; /* By block id: the latest phi that has a value from the block. */
    uint32_t depth;
    uint32_t instruction_count;
    bool keeps_symbols; /* Intrinsics get LIFT_SYMBOL. */
    Words metadata_kinds, attribute_kinds;
    Words scope_ids;
    const char *last_file_name;
    uint32_t last_file;
    DebugReader *debug; /* NULL if only lines are read. */
} Reader;

LirModule *llvm_to_lir(Job *job, Arena *arena, const Source *source, LLVMModuleRef module, bool keeps_symbols);

/* reader.c */

/* "in @f, at `...`", in the job's arena. */
const char *llvm_describe_instruction(Job *job, LLVMValueRef inst);
/* NULL if there is none. */
void *llvm_recall(const Counterparts *copies, const void *original);
/* Gives the copy that this one replaces, or NULL. */
void *llvm_remember(Counterparts *copies, const void *original, const void *copy);
PRINTF_LIKE(2) _Noreturn void llvm_refuse(Reader *r, const char *format, ...);
/* Counts one more level of nesting, up to the limit. The caller takes it off `depth` again. */
void llvm_descend(Reader *r);
/* A string that LLVM has allocated, which the job frees, without its indent. */
Str llvm_take_message(Reader *r, char *message);
/* These two copy into the LIR's arena. */
Str llvm_copy_text(Reader *r, const char *bytes, size_t size);
Str llvm_read_name(Reader *r, LLVMValueRef value);

/* read_values.c */

LirType llvm_read_type(Reader *r, LLVMTypeRef original);
/* An instruction that has not been read yet gives a placeholder, which reading it replaces. */
LirValue *llvm_read_value(Reader *r, LLVMValueRef original);

/* read_metadata.c */

void llvm_look_up_kinds(Reader *r);
/* The items of a list from LLVM's C API, which this frees. */
void llvm_read_attachments(Reader *r, LirValue *owner, LLVMValueMetadataEntry *entries, size_t count);
void llvm_read_named_metadata(Reader *r, LLVMModuleRef module);
void llvm_read_attributes(Reader *r, LLVMValueRef function, LLVMAttributeIndex index, const LirAttribute **list);

/* read_debug.c: all but the first two need `debug`. */

/* Its index in the LIR's files. */
uint32_t llvm_read_file(Reader *r, Str folder, Str name);
void llvm_read_units(Reader *r, LLVMModuleRef module);
void llvm_read_global_debug(Reader *r, LLVMValueRef original, LirGlobal *global);
LirDebug *llvm_read_subprogram(Reader *r, LLVMValueRef function);
/* For a LirLine. `location` may be NULL. */
uint32_t llvm_read_scope(Reader *r, LLVMMetadataRef location);
/* Those before the instruction, which must be in its block. */
void llvm_read_records(Reader *r, LLVMValueRef original, LirValue *inst);

/* read_module.c: symbols, without their initializers and bodies. */

LirValue *llvm_read_global(Reader *r, LLVMValueRef original);
LirValue *llvm_read_function(Reader *r, LLVMValueRef original);

/* read_code.c */

/* An instruction or a constant expression, in no block. */
LirValue *llvm_read_operation(Reader *r, LLVMValueRef original, LLVMOpcode opcode);
LirLine llvm_read_line(Reader *r, LLVMValueRef value);
void llvm_read_body(Reader *r, LLVMValueRef original, LirFunction *function);

#endif
