/* An LLVM module as LIR's: first every definition's symbol, then initializers and bodies. A function that is only
 * declared is copied when first used. */
#include "bridge/reader.h"

static LirLinkage read_linkage(LLVMValueRef symbol)
{
    switch (LLVMGetLinkage(symbol)) {
    case LLVMInternalLinkage: return LIR_INTERNAL;
    case LLVMPrivateLinkage: return LIR_PRIVATE;
    case LLVMLinkOnceODRLinkage:
    case LLVMWeakODRLinkage: return LIR_LINK_ONCE;
    case LLVMLinkOnceAnyLinkage:
    case LLVMCommonLinkage:
    case LLVMWeakAnyLinkage: return LIR_WEAK_LINKAGE;
    case LLVMAvailableExternallyLinkage: return LIR_AVAILABLE_EXTERNALLY;
    case LLVMAppendingLinkage: return LIR_APPENDING;
    default: return LIR_EXTERNAL;
    }
}

static void read_symbol_attachments(Reader *r, LLVMValueRef symbol, LirValue *value)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(symbol, &count);
    llvm_read_attachments(r, value, entries, count);
}

static bool is_per_invocation(uint32_t space)
{
    return space == spir_space_of(StorageClassInput) || space == spir_space_of(StorageClassOutput) ||
           space == spir_space_of(StorageClassPrivate);
}

LirValue *llvm_read_global(Reader *r, LLVMValueRef original)
{
    LirType pointee = llvm_read_type(r, LLVMGlobalGetValueType(original));
    uint32_t space = LLVMGetPointerAddressSpace(LLVMTypeOf(original));
    if (LLVMIsThreadLocal(original) && !is_per_invocation(space))
        llvm_refuse(r, "SPIR-V has no thread-local variables");
    LirGlobal *global = lir_global_new(r->lir, llvm_read_name(r, original), pointee, space);
    global->linkage = read_linkage(original);
    global->constant = LLVMIsGlobalConstant(original);
    /* The variable is another module's. A copy would do only for a constant whose address does not count. */
    if (global->linkage == LIR_AVAILABLE_EXTERNALLY && (!global->constant || !LLVMGetUnnamedAddress(original)))
        global->linkage = LIR_EXTERNAL;
    global->value.alignment = LLVMGetAlignment(original);
    return &global->value;
}

LirValue *llvm_read_function(Reader *r, LLVMValueRef original)
{
    LirType signature = llvm_read_type(r, LLVMGlobalGetValueType(original));
    LirFunction *function = lir_function_new(r->lir, llvm_read_name(r, original), signature);
    llvm_remember(&r->others, original, function);
    function->value.type = llvm_read_type(r, LLVMTypeOf(original));
    function->value.line = llvm_read_line(r, original);
    function->linkage = read_linkage(original);
    function->convention = LLVMGetFunctionCallConv(original) == LLVMSPIRKERNELCallConv ? LIR_SPIR_KERNEL : LIR_C_CALL;
    llvm_read_attributes(r, original, LLVMAttributeFunctionIndex, &function->value.attributes);
    if (LLVMGetVisibility(original) == LLVMHiddenVisibility)
        lir_add_attribute(r->lir, &function->value.attributes, (LirAttribute){STR(LIFT_HIDDEN)});
    llvm_read_attributes(r, original, LLVMAttributeReturnIndex, &function->result_attributes);
    for (uint32_t i = 0; i < signature->count; i++) {
        LLVMValueRef parameter = LLVMGetParam(original, i);
        function->parameters[i]->name = llvm_read_name(r, parameter);
        llvm_read_attributes(r, original, i + 1, &function->parameters[i]->attributes);
        llvm_remember(&r->others, parameter, function->parameters[i]);
    }
    read_symbol_attachments(r, original, &function->value);
    return &function->value;
}

/* Such as llvm.used and the strings of annotations: directions to LLVM, which are no part of the program. */
static bool is_for_llvm_alone(LLVMValueRef global)
{
    size_t size;
    const char *bytes = LLVMGetValueName2(global, &size);
    Str name = {bytes, size};
    return str_is(name, "llvm.used") || str_is(name, "llvm.compiler.used") || str_is(name, "llvm.global.annotations");
}

static uint32_t pointer_width(Str triple, LLVMTargetDataRef layout)
{
    if (str_starts_with(triple, "spir64") || str_starts_with(triple, "spirv64"))
        return 64;
    if (str_is(triple, "spir") || str_starts_with(triple, "spir-") || str_starts_with(triple, "spirv32"))
        return 32;
    return layout && LLVMPointerSize(layout) == 4 ? 32 : 64;
}

static void read_symbols(Reader *r, LLVMModuleRef module)
{
    for (r->at = LLVMGetFirstGlobal(module); r->at; r->at = LLVMGetNextGlobal(r->at))
        if (!is_for_llvm_alone(r->at))
            llvm_read_value(r, r->at);
    for (r->at = LLVMGetFirstFunction(module); r->at; r->at = LLVMGetNextFunction(r->at))
        if (!LLVMIsDeclaration(r->at))
            llvm_read_value(r, r->at);
    for (r->at = LLVMGetFirstGlobal(module); r->at; r->at = LLVMGetNextGlobal(r->at)) {
        if (is_for_llvm_alone(r->at))
            continue;
        LirGlobal *global = llvm_recall(&r->others, r->at);
        if (LLVMGetInitializer(r->at) && global->linkage == read_linkage(r->at))
            global->initializer = llvm_read_value(r, LLVMGetInitializer(r->at));
        if (LLVMIsExternallyInitialized(r->at) && global->value.type->space == spir_space_of(StorageClassWorkgroup))
            global->initializer = lir_undef(r->lir, global->value.pointee);
        read_symbol_attachments(r, r->at, &global->value);
        if (r->debug)
            llvm_read_global_debug(r, r->at, global);
    }
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            llvm_read_body(r, function, llvm_recall(&r->others, function));
    r->at = NULL;
    if (LLVMGetNamedGlobal(module, "llvm.global.annotations"))
        warn(r->job, place_of_file(r->source), "the annotations of @llvm.global.annotations are left out");
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias))
        if (read_linkage(alias) != LIR_INTERNAL && read_linkage(alias) != LIR_PRIVATE)
            warn(r->job, place_of_file(r->source), "the alias @%.*s is not exported: a SPIR-V symbol has one name",
                 STR_ARG(llvm_read_name(r, alias)));
}

LirModule *llvm_to_lir(Job *job, Arena *arena, const Source *source, LLVMModuleRef module, bool keeps_symbols)
{
    Reader reader = {.job = job, .arena = arena_new(job), .source = source, .context = LLVMGetModuleContext(module)};
    Reader *r = &reader;
    r->keeps_symbols = keeps_symbols;
    r->types.arena = r->others.arena = r->arena;
    r->locals.arena = arena_new(job);
    r->layout = *LLVMGetDataLayoutStr(module) ? LLVMGetModuleDataLayout(module) : NULL;
    if (r->layout && LLVMByteOrder(r->layout) != LLVMLittleEndian)
        llvm_refuse(r, "the module's data layout is big-endian, which whorl does not translate");
    if (LLVMGetFirstGlobalIFunc(module))
        llvm_refuse(r, "an ifunc has no form in SPIR-V");
    size_t assembly_size;
    LLVMGetModuleInlineAsm(module, &assembly_size);
    if (assembly_size)
        llvm_refuse(r, "a module's inline assembly has no form in SPIR-V");
    llvm_look_up_kinds(r);

    Str triple = str_of(LLVMGetTarget(module));
    r->lir = lir_module_new(arena, pointer_width(triple, r->layout));
    r->lir->triple = arena_copy_str(arena, triple);
    r->lir->source = source;
    llvm_read_units(r, module);
    read_symbols(r, module);
    llvm_read_named_metadata(r, module);
    arena_free(r->locals.arena);
    arena_free(r->arena);
    return r->lir;
}
