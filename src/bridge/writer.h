/* What the files that write LLVM share. */
#ifndef WHORL_BRIDGE_WRITER_H
#define WHORL_BRIDGE_WRITER_H

#include "base/report.h"
#include "bridge/write.h"
#include "llvm/lir/flow.h"
#include "llvm/lir/spir.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

struct LlvmWriter {
    Job *job;
    Arena *arena, *scratch; /* The second lasts for one function. */
    const LirModule *lir;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder, folder; /* The second has no block, and makes constant expressions. */

    LLVMTypeRef *types; /* These three by id, and NULL until they are made. */
    LLVMValueRef *values;
    LLVMMetadataRef *metadata;
    LLVMBasicBlockRef *blocks;
    uint32_t depth; /* Of constants within constants. */

    LLVMDIBuilderRef debug;
    LLVMMetadataRef *files, subprogram;
    LirLine line;
    uint32_t subprogram_file;
};

/* write_values.c */
LLVMTypeRef llvm_write_type(LlvmWriter *w, LirType type);
LLVMValueRef llvm_write_constant(LlvmWriter *w, const LirValue *constant);
const char *llvm_c_string(LlvmWriter *w, Str text);

static inline LLVMValueRef llvm_write_value(LlvmWriter *w, const LirValue *value)
{
    return w->values[value->id] ? w->values[value->id] : llvm_write_constant(w, value);
}

/* write_code.c */
LLVMValueRef llvm_write_operation(LlvmWriter *w, LLVMBuilderRef builder, const LirValue *inst);
void llvm_write_body(LlvmWriter *w, const LirFunction *function);

/* write_notes.c */
LLVMAttributeRef llvm_write_attribute(LlvmWriter *w, const LirAttribute *attribute);
void llvm_write_attachments(LlvmWriter *w, const LirValue *value);
void llvm_write_named_metadata(LlvmWriter *w);
void llvm_begin_debug_info(LlvmWriter *w);
void llvm_begin_subprogram(LlvmWriter *w, const LirFunction *function);
void llvm_move_to_line(LlvmWriter *w, LirLine line);

#endif
