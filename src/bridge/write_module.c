/* A LIR module as LLVM's: first every symbol, then the initializers and bodies that may name them. */
#include "bridge/writer.h"

static const uint8_t linkages[] = {
    [LIR_EXTERNAL] = LLVMExternalLinkage,    [LIR_INTERNAL] = LLVMInternalLinkage,
    [LIR_PRIVATE] = LLVMPrivateLinkage,      [LIR_LINK_ONCE] = LLVMLinkOnceODRLinkage,
    [LIR_WEAK_LINKAGE] = LLVMWeakAnyLinkage, [LIR_AVAILABLE_EXTERNALLY] = LLVMAvailableExternallyLinkage,
    [LIR_APPENDING] = LLVMAppendingLinkage,
};

static const uint8_t conventions[] = {
    [LIR_C_CALL] = LLVMCCallConv,
    [LIR_SPIR_FUNCTION] = LLVMSPIRFUNCCallConv,
    [LIR_SPIR_KERNEL] = LLVMSPIRKERNELCallConv,
};

static void declare_global(LlvmWriter *w, const LirGlobal *global)
{
    const LirValue *value = &global->value;
    LLVMValueRef made = LLVMAddGlobalInAddressSpace(w->module, llvm_write_type(w, value->pointee),
                                                    llvm_c_string(w, value->name), value->type->space);
    LLVMSetLinkage(made, (LLVMLinkage)linkages[global->linkage]);
    LLVMSetGlobalConstant(made, global->constant);
    LLVMSetExternallyInitialized(made, global->externally_initialized);
    LLVMSetUnnamedAddress(made, global->unnamed_address ? LLVMGlobalUnnamedAddr : LLVMNoUnnamedAddr);
    LLVMSetAlignment(made, value->alignment);
    w->values[value->id] = made;
}

static void add_attributes(LlvmWriter *w, LLVMValueRef function, LLVMAttributeIndex index, const LirAttribute *list)
{
    for (; list; list = list->next)
        LLVMAddAttributeAtIndex(function, index, llvm_write_attribute(w, list));
}

static void declare_function(LlvmWriter *w, const LirFunction *function)
{
    LLVMValueRef made =
        LLVMAddFunction(w->module, llvm_c_string(w, function->value.name), llvm_write_type(w, function->signature));
    LLVMSetLinkage(made, (LLVMLinkage)linkages[function->linkage]);
    LLVMSetFunctionCallConv(made, conventions[function->convention]);
    add_attributes(w, made, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, function->value.attributes);
    add_attributes(w, made, LLVMAttributeReturnIndex, function->result_attributes);
    for (unsigned i = 0; i < function->signature->count; i++) {
        const LirValue *parameter = function->parameters[i];
        add_attributes(w, made, i + 1, parameter->attributes);
        if (function->first)
            w->values[parameter->id] = LLVMGetParam(made, i);
        if (function->first && parameter->name.size)
            LLVMSetValueName2(w->values[parameter->id], parameter->name.data, parameter->name.size);
    }
    w->values[function->value.id] = made;
}

static void release_builders(void *writer)
{
    LlvmWriter *w = writer;
    if (w->debug) {
        LLVMDIBuilderFinalize(w->debug);
        LLVMDisposeDIBuilder(w->debug);
    }
    LLVMDisposeBuilder(w->builder);
    LLVMDisposeBuilder(w->folder);
    w->debug = NULL;
    w->builder = w->folder = NULL;
}

static LlvmWriter *writer_new(Job *job, LLVMContextRef context, const LirModule *lir)
{
    LlvmWriter *w = NEW(job->arena, LlvmWriter);
    Arena *arena = arena_new(job);
    *w = (LlvmWriter){.job = job, .arena = arena, .scratch = arena_new(job), .lir = lir, .context = context};
    w->types = NEW_ARRAY(arena, LLVMTypeRef, lir->types.count);
    w->values = NEW_ARRAY(arena, LLVMValueRef, lir->value_count);
    w->metadata = NEW_ARRAY(arena, LLVMMetadataRef, lir->meta_count);
    job_defer(job, release_builders, w);
    w->builder = LLVMCreateBuilderInContext(context);
    w->folder = LLVMCreateBuilderInContext(context);
    w->module = LLVMModuleCreateWithNameInContext(llvm_c_string(w, lir->source_name), context);
    LLVMSetTarget(w->module, llvm_c_string(w, lir->triple));
    LLVMSetDataLayout(w->module, llvm_c_string(w, lir->data_layout));
    return w;
}

static void write_stub(LlvmWriter *w, LLVMValueRef function)
{
    LLVMPositionBuilderAtEnd(w->builder, LLVMAppendBasicBlockInContext(w->context, function, ""));
    LLVMBuildUnreachable(w->builder);
}

LlvmWriter *llvm_write_symbols(Job *job, LLVMContextRef context, const LirModule *lir, LLVMModuleRef *module)
{
    LlvmWriter *w = writer_new(job, context, lir);
    VEC_EACH(LirGlobal *, global, &lir->globals)
        declare_global(w, *global);
    VEC_EACH(LirFunction *, function, &lir->functions)
        declare_function(w, *function);
    VEC_EACH(LirGlobal *, global, &lir->globals) {
        if ((*global)->initializer)
            LLVMSetInitializer(w->values[(*global)->value.id],
                               llvm_write_value(w, lir_current((*global)->initializer)));
        llvm_write_attachments(w, &(*global)->value);
    }
    VEC_EACH(LirFunction *, function, &lir->functions) {
        llvm_write_attachments(w, &(*function)->value);
        if ((*function)->first)
            write_stub(w, w->values[(*function)->value.id]);
    }
    *module = w->module;
    return w;
}

void llvm_write_bodies(LlvmWriter *w)
{
    if (w->lir->files.count)
        llvm_begin_debug_info(w);
    VEC_EACH(LirFunction *, function, &w->lir->functions) {
        if (!(*function)->first)
            continue;
        arena_clear(w->scratch);
        LLVMDeleteBasicBlock(LLVMGetFirstBasicBlock(w->values[(*function)->value.id]));
        llvm_write_body(w, *function);
    }
    llvm_write_named_metadata(w);
    release_builders(w);
    arena_free(w->scratch);
    arena_free(w->arena);
}

LLVMModuleRef llvm_from_lir(Job *job, LLVMContextRef context, const LirModule *lir)
{
    LLVMModuleRef module;
    llvm_write_bodies(llvm_write_symbols(job, context, lir, &module));
    return module;
}
