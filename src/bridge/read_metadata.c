/* LLVM's metadata and attributes as LIR's. The C API cannot name a kind of either, only look one up: so those that the
 * lifter reads are listed here. */
#include "bridge/reader.h"

#include <llvm-c/DebugInfo.h>

static const char METADATA_KINDS[][36] = {
    SPIR_DECORATIONS,
    SPIR_PARAMETER_DECORATIONS,
    "llvm.loop",
    LIFT_SELECTION_HINT,
    "nontemporal",
    "reqd_work_group_size",
    "work_group_size_hint",
    "vec_type_hint",
    "intel_reqd_sub_group_size",
    "reqd_sub_group_size",
    "max_work_group_size",
    "max_global_work_dim",
    "no_global_work_offset",
    "num_simd_work_items",
    "scheduler_target_fmax_mhz",
    "fpmath",
    LIFT_CACHE_CONTROLS,
    "kernel_arg_type",
    "kernel_arg_base_type",
    "kernel_arg_type_qual",
    "kernel_arg_access_qual",
    "kernel_arg_name",
    SPIR_TYPE,
    SPIR_INITIALIZER,
    SPIR_MEMORY_ACCESS,
    SPIR_SIGNATURE,
    SPIR_RESULT_DECORATIONS,
    SPIR_UNTYPED,
    SPIR_UNIFORM,
};

static const char ATTRIBUTE_KINDS[][16] = {
    "alwaysinline", "noinline", "inlinehint", "optnone",  "zeroext",  "signext", "byval",
    "sret",         "noalias",  "captures",   "readonly", "readnone", "align",
};

void llvm_look_up_kinds(Reader *r)
{
    for (size_t i = 0; i < COUNT_OF(METADATA_KINDS); i++)
        vec_push(r->arena, &r->metadata_kinds,
                 LLVMGetMDKindIDInContext(r->context, METADATA_KINDS[i], (unsigned)strlen(METADATA_KINDS[i])));
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTE_KINDS); i++)
        vec_push(r->arena, &r->attribute_kinds,
                 LLVMGetEnumAttributeKindForName(ATTRIBUTE_KINDS[i], strlen(ATTRIBUTE_KINDS[i])));
}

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
        return lir_meta_value(r->lir, llvm_read_value(r, original));
    if (map_get(&r->others.index, (uintptr_t)original))
        return llvm_recall(&r->others, original);
    unsigned size;
    const char *string = LLVMGetMDString(original, &size);
    if (string)
        return lir_meta_string(r->lir, llvm_copy_text(r, string, size));
    /* As a value, a tuple of one constant passes for the constant's own metadata. */
    LLVMMetadataKind kind = LLVMGetMetadataKind(LLVMValueAsMetadata(original));
    if (kind != LLVMMDTupleMetadataKind && kind != LLVMConstantAsMetadataMetadataKind)
        return NULL;
    llvm_descend(r);
    llvm_remember(&r->others, original, NULL);
    const LirMeta *tuple = read_tuple(r, original);
    llvm_remember(&r->others, original, tuple);
    r->depth--;
    return tuple;
}

void llvm_read_attachments(Reader *r, LirValue *owner, LLVMValueMetadataEntry *entries, size_t count)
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

void llvm_read_named_metadata(Reader *r, LLVMModuleRef module)
{
    for (LLVMNamedMDNodeRef node = LLVMGetFirstNamedMetadata(module); node; node = LLVMGetNextNamedMetadata(node)) {
        size_t size;
        const char *bytes = LLVMGetNamedMetadataName(node, &size);
        Str name = llvm_copy_text(r, bytes, size);
        if (!str_starts_with(name, "spirv.") && !str_starts_with(name, "opencl.") && !str_starts_with(name, "whorl.") &&
            !str_starts_with(name, "hlsl."))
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
        return (LirAttribute){.name = llvm_copy_text(r, name, name_size), .text = llvm_copy_text(r, text, text_size)};
    }
    uint32_t kind = LLVMGetEnumAttributeKind(original);
    for (uint32_t i = 0; i < r->attribute_kinds.count; i++) {
        if (kind != r->attribute_kinds.items[i])
            continue;
        attribute.name = str_of(ATTRIBUTE_KINDS[i]);
        if (LLVMIsTypeAttribute(original))
            attribute.type = llvm_read_type(r, LLVMGetTypeAttributeValue(original));
        else
            attribute.number = LLVMGetEnumAttributeValue(original);
    }
    return attribute;
}

void llvm_read_attributes(Reader *r, LLVMValueRef function, LLVMAttributeIndex index, const LirAttribute **list)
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
