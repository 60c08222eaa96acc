/* Copies LLVM's types, constants, metadata, attributes and global symbols into LIR.
 *
 * Each is copied when first met, so a declaration that nothing uses is left out, whatever types it names. The C API
 * cannot name a kind of metadata or attribute, only look one up: those that the lifter reads are listed here. */
#include "llvm/reader.h"

#include "lir/spir.h"

#include <llvm-c/DebugInfo.h>
#include <whorl/limits.h>

static const char METADATA_KINDS[][32] = {
    SPIR_DECORATIONS,
    SPIR_PARAMETER_DECORATIONS,
    "llvm.loop",
    "nontemporal",
    "reqd_work_group_size",
    "work_group_size_hint",
    "vec_type_hint",
    "intel_reqd_sub_group_size",
    "reqd_sub_group_size",
    "kernel_arg_base_type",
    "kernel_arg_type_qual",
    "kernel_arg_access_qual",
    "kernel_arg_name",
    SPIR_TYPE,
    SPIR_INITIALIZER,
    SPIR_MEMORY_ACCESS,
};

static const char ATTRIBUTE_KINDS[][16] = {
    "alwaysinline", "noinline", "inlinehint", "zeroext",  "signext",  "byval",
    "sret",         "noalias",  "captures",   "readonly", "readnone", "align",
};

void *reader_recall(const Reader *r, const void *original)
{
    uint32_t index = map_get(&r->index, (uintptr_t)original);
    return index ? r->copies.items[index - 1] : NULL;
}

void reader_remember(Reader *r, const void *original, const void *copy)
{
    vec_push(r->arena, &r->copies, (void *)copy);
    *map_at(r->arena, &r->index, (uintptr_t)original) = r->copies.count;
}

static void dispose_message(void *message)
{
    LLVMDisposeMessage(message);
}

static Str printed(Reader *r, char *message)
{
    job_defer(r->job, dispose_message, message);
    Str text = str_of(message);
    while (text.size && is_space(text.data[0]))
        text = str_skip(text, 1);
    return text;
}

void reader_refuse(Reader *r, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_vformat(r->arena, format, arguments);
    va_end(arguments);
    Place place = place_of_file(r->source);
    if (!r->at)
        fail_unsupported(r->job, place, "%s", reason);
    if (!LLVMIsAInstruction(r->at))
        fail_unsupported(r->job, place, "@%.*s: %s", STR_ARG(read_name(r, r->at)), reason);
    Str function = read_name(r, LLVMGetBasicBlockParent(LLVMGetInstructionParent(r->at)));
    Str inst = printed(r, LLVMPrintValueToString(r->at));
    fail_unsupported(r->job, place, "in @%.*s, at `%.*s`: %s", STR_ARG(function), STR_ARG(inst), reason);
}

static void descend(Reader *r)
{
    if (++r->depth > WHORL_MAX_TYPE_DEPTH)
        fail_with(r->job, WHORL_TOO_LARGE, place_of_file(r->source),
                  "types, constants or metadata are nested more than %u deep", WHORL_MAX_TYPE_DEPTH);
}

static Str kept(Reader *r, const char *bytes, size_t size)
{
    return size ? arena_copy_str(r->lir->arena, (Str){bytes, size}) : STR("");
}

Str read_name(Reader *r, LLVMValueRef value)
{
    size_t size;
    const char *name = LLVMGetValueName2(value, &size);
    return kept(r, name, size);
}

/* Types. */

static const LirType *read_types(Reader *r, const LLVMTypeRef *originals, uint64_t count)
{
    LirType *types = NEW_UNSET(r->arena, LirType, count);
    for (uint64_t i = 0; i < count; i++)
        types[i] = read_type(r, originals[i]);
    return types;
}

/* Optimized IR addresses members by their offsets, so SPIR-V's struct must have the same ones. */
static void check_layout(Reader *r, LLVMTypeRef original, LirType type)
{
    if (!r->layout || !LLVMTypeIsSized(original))
        return;
    bool same = LLVMABISizeOfType(r->layout, original) == type->size;
    for (uint32_t i = 0; same && i < type->count; i++)
        same = LLVMOffsetOfElement(r->layout, original, i) == type->offsets[i];
    if (!same)
        reader_refuse(r, "the module's data layout does not lay out %.*s as SPIR-V does; compile for spir or spir64",
                      STR_ARG(printed(r, LLVMPrintTypeToString(original))));
}

static LirType read_struct_type(Reader *r, LLVMTypeRef original)
{
    uint32_t count = LLVMCountStructElementTypes(original);
    LLVMTypeRef *members = NEW_UNSET(r->arena, LLVMTypeRef, count);
    LLVMGetStructElementTypes(original, members);
    LirTypeInfo info = {.kind = LIR_TYPE_STRUCT, .count = count, .packed = LLVMIsPackedStruct(original)};
    info.members = read_types(r, members, count);
    info.name = LLVMIsLiteralStruct(original) ? STR("") : str_of(LLVMGetStructName(original));
    LirType type = lir_type(r->lir, info);
    check_layout(r, original, type);
    return type;
}

static LirType read_function_type(Reader *r, LLVMTypeRef original)
{
    uint32_t count = LLVMCountParamTypes(original);
    LLVMTypeRef *parameters = NEW_UNSET(r->arena, LLVMTypeRef, count);
    LLVMGetParamTypes(original, parameters);
    LirTypeInfo info = {.kind = LIR_TYPE_FUNCTION, .count = count, .variadic = LLVMIsFunctionVarArg(original)};
    info.element = read_type(r, LLVMGetReturnType(original));
    info.members = read_types(r, parameters, count);
    return lir_type(r->lir, info);
}

static LirType read_target_type(Reader *r, LLVMTypeRef original)
{
    LirTypeInfo info = {.kind = LIR_TYPE_TARGET,
                        .name = str_of(LLVMGetTargetExtTypeName(original)),
                        .count = LLVMGetTargetExtTypeNumTypeParams(original),
                        .number_count = LLVMGetTargetExtTypeNumIntParams(original)};
    LirType *members = NEW_UNSET(r->arena, LirType, info.count);
    uint32_t *numbers = NEW_UNSET(r->arena, uint32_t, info.number_count);
    for (uint32_t i = 0; i < info.count; i++)
        members[i] = read_type(r, LLVMGetTargetExtTypeTypeParam(original, i));
    for (uint32_t i = 0; i < info.number_count; i++)
        numbers[i] = LLVMGetTargetExtTypeIntParam(original, i);
    info.members = members;
    info.numbers = numbers;
    return lir_type(r->lir, info);
}

static LirType read_new_type(Reader *r, LLVMTypeRef original)
{
    LirModule *lir = r->lir;
    switch (LLVMGetTypeKind(original)) {
    case LLVMVoidTypeKind: return lir->void_type;
    case LLVMHalfTypeKind: return lir->f16;
    case LLVMBFloatTypeKind: return lir_float_type(lir, FLOAT_BFLOAT16);
    case LLVMFloatTypeKind: return lir->f32;
    case LLVMDoubleTypeKind: return lir->f64;
    case LLVMIntegerTypeKind:
        if (LLVMGetIntTypeWidth(original) > WHORL_MAX_INTEGER_WIDTH)
            fail_with(r->job, WHORL_TOO_LARGE, place_of_file(r->source), "i%u is wider than %u bits",
                      LLVMGetIntTypeWidth(original), WHORL_MAX_INTEGER_WIDTH);
        return lir_int_type(lir, LLVMGetIntTypeWidth(original));
    case LLVMPointerTypeKind: return lir_pointer_type(lir, LLVMGetPointerAddressSpace(original));
    case LLVMVectorTypeKind:
        if (LLVMGetVectorSize(original) > WHORL_MAX_SPLIT_ELEMENTS)
            fail_with(r->job, WHORL_TOO_LARGE, place_of_file(r->source), "a vector has more than %u elements",
                      WHORL_MAX_SPLIT_ELEMENTS);
        return lir_vector_type(lir, read_type(r, LLVMGetElementType(original)), LLVMGetVectorSize(original));
    case LLVMArrayTypeKind:
        return lir_array_type(lir, read_type(r, LLVMGetElementType(original)), LLVMGetArrayLength2(original));
    case LLVMStructTypeKind: return read_struct_type(r, original);
    case LLVMFunctionTypeKind: return read_function_type(r, original);
    case LLVMTargetExtTypeKind: return read_target_type(r, original);
    default: reader_refuse(r, "SPIR-V has no type %.*s", STR_ARG(printed(r, LLVMPrintTypeToString(original))));
    }
}

LirType read_type(Reader *r, LLVMTypeRef original)
{
    LirType type = reader_recall(r, original);
    if (!type) {
        descend(r);
        reader_remember(r, original, type = read_new_type(r, original));
        r->depth--;
    }
    return type;
}

/* Metadata and attributes. */

static const LirMeta *read_meta(Reader *r, LLVMValueRef original);

static const LirMeta *read_tuple(Reader *r, LLVMValueRef original)
{
    uint32_t count = LLVMGetMDNodeNumOperands(original), kept_count = 0;
    LLVMValueRef *operands = NEW_UNSET(r->arena, LLVMValueRef, count);
    const LirMeta **items = NEW_UNSET(r->arena, const LirMeta *, count);
    LLVMGetMDNodeOperands(original, operands);
    for (uint32_t i = 0; i < count; i++)
        if (operands[i] != original)
            items[kept_count++] = read_meta(r, operands[i]);
    return lir_meta_tuple(r->lir, items, kept_count);
}

/* Debug information, and a reference that would close a cycle, are read as NULL. */
static const LirMeta *read_meta(Reader *r, LLVMValueRef original)
{
    if (!original)
        return NULL;
    if (LLVMIsAConstant(original))
        return lir_meta_value(r->lir, read_value(r, original));
    if (map_get(&r->index, (uintptr_t)original))
        return reader_recall(r, original);
    unsigned size;
    const char *string = LLVMGetMDString(original, &size);
    if (string)
        return lir_meta_string(r->lir, kept(r, string, size));
    /* As a value, a tuple of one constant passes for the constant's own metadata. */
    LLVMMetadataKind kind = LLVMGetMetadataKind(LLVMValueAsMetadata(original));
    if (kind != LLVMMDTupleMetadataKind && kind != LLVMConstantAsMetadataMetadataKind)
        return NULL;
    descend(r);
    reader_remember(r, original, NULL);
    const LirMeta *tuple = read_tuple(r, original);
    reader_remember(r, original, tuple);
    r->depth--;
    return tuple;
}

void read_attachments(Reader *r, LirValue *owner, LLVMValueMetadataEntry *entries, size_t count)
{
    LLVMMetadataRef found[COUNT_OF(METADATA_KINDS)] = {0};
    for (unsigned entry = 0; entry < count; entry++)
        for (uint32_t i = 0; i < r->metadata_kinds.count; i++)
            if (LLVMValueMetadataEntriesGetKind(entries, entry) == r->metadata_kinds.items[i])
                found[i] = LLVMValueMetadataEntriesGetMetadata(entries, entry);
    LLVMDisposeValueMetadataEntries(entries);
    for (uint32_t i = 0; count && i < COUNT_OF(found); i++)
        if (found[i])
            lir_attach(r->lir, owner, str_of(METADATA_KINDS[i]),
                       read_meta(r, LLVMMetadataAsValue(r->context, found[i])));
}

static void read_named_metadata(Reader *r, LLVMModuleRef module)
{
    for (LLVMNamedMDNodeRef node = LLVMGetFirstNamedMetadata(module); node; node = LLVMGetNextNamedMetadata(node)) {
        size_t size;
        const char *bytes = LLVMGetNamedMetadataName(node, &size);
        Str name = kept(r, bytes, size);
        if (!str_starts_with(name, "spirv.") && !str_starts_with(name, "opencl.") && !str_starts_with(name, "whorl."))
            continue;
        uint32_t count = LLVMGetNamedMetadataNumOperands(module, name.data);
        LLVMValueRef *tuples = NEW_UNSET(r->arena, LLVMValueRef, count);
        LLVMGetNamedMetadataOperands(module, name.data, tuples);
        for (uint32_t i = 0; i < count; i++)
            lir_add_named_meta(r->lir, name, read_meta(r, tuples[i]));
    }
}

/* Its name is empty if the lifter has no use for it. */
static LirAttribute read_attribute(Reader *r, LLVMAttributeRef original)
{
    LirAttribute attribute = {0};
    if (LLVMIsStringAttribute(original)) {
        unsigned name_size, text_size;
        const char *name = LLVMGetStringAttributeKind(original, &name_size);
        const char *text = LLVMGetStringAttributeValue(original, &text_size);
        return (LirAttribute){.name = kept(r, name, name_size), .text = kept(r, text, text_size)};
    }
    uint32_t kind = LLVMGetEnumAttributeKind(original);
    for (uint32_t i = 0; i < r->attribute_kinds.count; i++) {
        if (kind != r->attribute_kinds.items[i])
            continue;
        attribute.name = str_of(ATTRIBUTE_KINDS[i]);
        if (LLVMIsTypeAttribute(original))
            attribute.type = read_type(r, LLVMGetTypeAttributeValue(original));
        else
            attribute.number = LLVMGetEnumAttributeValue(original);
    }
    return attribute;
}

static void read_attributes(Reader *r, LLVMValueRef function, LLVMAttributeIndex index, const LirAttribute **list)
{
    uint32_t count = LLVMGetAttributeCountAtIndex(function, index);
    LLVMAttributeRef *originals = NEW_UNSET(r->arena, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(function, index, originals);
    for (uint32_t i = 0; i < count; i++) {
        LirAttribute attribute = read_attribute(r, originals[i]);
        if (attribute.name.size)
            lir_add_attribute(r->lir, list, attribute);
    }
}

/* Global symbols. */

static LirLinkage read_linkage(LLVMValueRef symbol)
{
    switch (LLVMGetLinkage(symbol)) {
    case LLVMInternalLinkage: return LIR_INTERNAL;
    case LLVMPrivateLinkage: return LIR_PRIVATE;
    case LLVMLinkOnceODRLinkage:
    case LLVMLinkOnceAnyLinkage: return LIR_LINK_ONCE;
    case LLVMWeakODRLinkage:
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
    read_attachments(r, value, entries, count);
}

static LirValue *declare_global(Reader *r, LLVMValueRef original)
{
    if (LLVMIsThreadLocal(original))
        reader_refuse(r, "SPIR-V has no thread-local variables");
    LirType pointee = read_type(r, LLVMGlobalGetValueType(original));
    uint32_t space = LLVMGetPointerAddressSpace(LLVMTypeOf(original));
    LirGlobal *global = lir_global_new(r->lir, read_name(r, original), pointee, space);
    global->linkage = read_linkage(original);
    global->constant = LLVMIsGlobalConstant(original);
    global->value.alignment = LLVMGetAlignment(original);
    return &global->value;
}

static LirValue *declare_function(Reader *r, LLVMValueRef original)
{
    LirType signature = read_type(r, LLVMGlobalGetValueType(original));
    LirFunction *function = lir_function_new(r->lir, read_name(r, original), signature);
    reader_remember(r, original, function);
    function->value.type = read_type(r, LLVMTypeOf(original));
    function->value.line = read_line(r, original);
    function->linkage = read_linkage(original);
    function->convention = LLVMGetFunctionCallConv(original) == LLVMSPIRKERNELCallConv ? LIR_SPIR_KERNEL : LIR_C_CALL;
    read_attributes(r, original, LLVMAttributeFunctionIndex, &function->value.attributes);
    read_attributes(r, original, LLVMAttributeReturnIndex, &function->result_attributes);
    for (uint32_t i = 0; i < signature->count; i++) {
        LLVMValueRef parameter = LLVMGetParam(original, i);
        function->parameters[i]->name = read_name(r, parameter);
        read_attributes(r, original, i + 1, &function->parameters[i]->attributes);
        reader_remember(r, parameter, function->parameters[i]);
    }
    read_symbol_attachments(r, original, &function->value);
    return &function->value;
}

/* Such as llvm.used and the strings of annotations: notes to LLVM's tools, which are no part of the program. */
static bool is_note_to_tools(LLVMValueRef global)
{
    size_t size;
    const char *bytes = LLVMGetValueName2(global, &size);
    Str name = {bytes, size};
    return str_is(name, "llvm.used") || str_is(name, "llvm.compiler.used") || str_is(name, "llvm.global.annotations");
}

/* Constants. */

static LirValue *read_integer(Reader *r, LLVMValueRef original, LirType type)
{
    if (type->width <= 64)
        return lir_int(r->lir, type, LLVMConstIntGetZExtValue(original));
    uint64_t words[WHORL_MAX_INTEGER_WIDTH / 64];
    LLVMBuilderRef folder = LLVMCreateBuilderInContext(r->context); /* Given constants, it inserts nothing. */
    for (uint32_t at = 0; at < type->width; at += 64) {
        LLVMValueRef rest = LLVMBuildLShr(folder, original, LLVMConstInt(LLVMTypeOf(original), at, false), "");
        words[at / 64] = LLVMConstIntGetZExtValue(LLVMConstTrunc(rest, LLVMInt64TypeInContext(r->context)));
    }
    LLVMDisposeBuilder(folder);
    return lir_wide_int(r->lir, type, words);
}

static LirValue *read_aggregate(Reader *r, LLVMValueRef original, LirType type)
{
    if (LLVMIsAConstantDataArray(original) && LLVMIsConstantString(original)) {
        size_t size;
        const char *bytes = LLVMGetAsString(original, &size);
        return lir_bytes(r->lir, kept(r, bytes, size));
    }
    LirValue **elements = NEW_UNSET(r->arena, LirValue *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        elements[i] = read_value(r, LLVMGetAggregateElement(original, i));
    return lir_aggregate(r->lir, type, elements);
}

static LirValue *read_new_value(Reader *r, LLVMValueRef original)
{
    LirType type = read_type(r, LLVMTypeOf(original));
    switch (LLVMGetValueKind(original)) {
    case LLVMInstructionValueKind: return lir_value_new(r->lir, LIR_FREEZE, type, NULL, 0);
    case LLVMFunctionValueKind: return declare_function(r, original);
    case LLVMGlobalVariableValueKind: return declare_global(r, original);
    case LLVMGlobalAliasValueKind: return read_value(r, LLVMAliasGetAliasee(original));
    case LLVMConstantExprValueKind: return read_operation(r, original, LLVMGetConstOpcode(original));
    case LLVMUndefValueValueKind: return lir_undef(r->lir, type);
    case LLVMPoisonValueValueKind: return lir_poison(r->lir, type);
    case LLVMConstantAggregateZeroValueKind:
    case LLVMConstantPointerNullValueKind:
    case LLVMConstantTargetNoneValueKind: return lir_zero(r->lir, type);
    case LLVMConstantIntValueKind:
        return lir_is_vector(type) ? read_aggregate(r, original, type) : read_integer(r, original, type);
    case LLVMConstantFPValueKind:
        if (lir_is_vector(type))
            return read_aggregate(r, original, type);
        return read_integer(r, LLVMConstBitCast(original, LLVMIntTypeInContext(r->context, type->width)), type);
    case LLVMConstantArrayValueKind:
    case LLVMConstantStructValueKind:
    case LLVMConstantVectorValueKind:
    case LLVMConstantDataArrayValueKind:
    case LLVMConstantDataVectorValueKind: return read_aggregate(r, original, type);
    case LLVMInlineAsmValueKind: reader_refuse(r, "inline assembly has no form in SPIR-V");
    default: reader_refuse(r, "SPIR-V has no value like %.*s", STR_ARG(printed(r, LLVMPrintValueToString(original))));
    }
}

LirValue *read_value(Reader *r, LLVMValueRef original)
{
    LirValue *value = reader_recall(r, original);
    if (!value) {
        descend(r);
        reader_remember(r, original, value = read_new_value(r, original));
        r->depth--;
    }
    return value;
}

/* The module. */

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
        if (!is_note_to_tools(r->at))
            read_value(r, r->at);
    for (r->at = LLVMGetFirstFunction(module); r->at; r->at = LLVMGetNextFunction(r->at))
        if (!LLVMIsDeclaration(r->at))
            read_value(r, r->at);
    for (r->at = LLVMGetFirstGlobal(module); r->at; r->at = LLVMGetNextGlobal(r->at)) {
        if (is_note_to_tools(r->at))
            continue;
        LirGlobal *global = reader_recall(r, r->at);
        if (LLVMGetInitializer(r->at))
            global->initializer = read_value(r, LLVMGetInitializer(r->at));
        if (LLVMIsExternallyInitialized(r->at) && global->value.type->space == spir_space_of(StorageClassWorkgroup))
            global->initializer = lir_undef(r->lir, global->value.pointee);
        read_symbol_attachments(r, r->at, &global->value);
    }
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            read_body(r, function, reader_recall(r, function));
    r->at = NULL;
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias))
        if (read_linkage(alias) != LIR_INTERNAL && read_linkage(alias) != LIR_PRIVATE)
            warn(r->job, place_of_file(r->source), "the alias @%.*s is not exported: a SPIR-V symbol has one name",
                 STR_ARG(read_name(r, alias)));
}

LirModule *llvm_to_lir(Job *job, Arena *arena, const Source *source, LLVMModuleRef module)
{
    Reader reader = {.job = job, .arena = arena_new(job), .source = source, .context = LLVMGetModuleContext(module)};
    Reader *r = &reader;
    r->layout = *LLVMGetDataLayoutStr(module) ? LLVMGetModuleDataLayout(module) : NULL;
    if (r->layout && LLVMByteOrder(r->layout) != LLVMLittleEndian)
        reader_refuse(r, "the module's data layout is big-endian, which whorl does not translate");
    if (LLVMGetFirstGlobalIFunc(module))
        reader_refuse(r, "an ifunc has no form in SPIR-V");
    for (size_t i = 0; i < COUNT_OF(METADATA_KINDS); i++)
        vec_push(r->arena, &r->metadata_kinds,
                 LLVMGetMDKindIDInContext(r->context, METADATA_KINDS[i], (unsigned)strlen(METADATA_KINDS[i])));
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTE_KINDS); i++)
        vec_push(r->arena, &r->attribute_kinds,
                 LLVMGetEnumAttributeKindForName(ATTRIBUTE_KINDS[i], strlen(ATTRIBUTE_KINDS[i])));

    Str triple = str_of(LLVMGetTarget(module));
    r->lir = lir_module_new(arena, pointer_width(triple, r->layout));
    r->lir->triple = arena_copy_str(arena, triple);
    r->lir->source = source;
    read_symbols(r, module);
    read_named_metadata(r, module);
    arena_free(r->arena);
    return r->lir;
}
