/* Attributes, metadata and source lines. */
#include "bridge/writer.h"

LLVMAttributeRef llvm_write_attribute(LlvmWriter *w, const LirAttribute *attribute)
{
    Str name = attribute->name, text = attribute->text.size ? attribute->text : STR("");
    unsigned kind = LLVMGetEnumAttributeKindForName(name.data, name.size);
    if (!kind)
        return LLVMCreateStringAttribute(w->context, name.data, (unsigned)name.size, text.data, (unsigned)text.size);
    if (attribute->type)
        return LLVMCreateTypeAttribute(w->context, kind, llvm_write_type(w, attribute->type));
    return LLVMCreateEnumAttribute(w->context, kind, attribute->number);
}

static LLVMMetadataRef write_meta(LlvmWriter *w, const LirMeta *meta);

/* With room for `spare` items before the tuple's own. */
static LLVMMetadataRef *write_items(LlvmWriter *w, const LirMeta *tuple, uint32_t spare)
{
    LLVMMetadataRef *items = NEW_UNSET(w->scratch, LLVMMetadataRef, tuple->count + spare);
    for (uint32_t i = 0; i < tuple->count; i++)
        items[spare + i] = write_meta(w, tuple->items[i]);
    return items;
}

static LLVMMetadataRef write_meta(LlvmWriter *w, const LirMeta *meta)
{
    if (!meta)
        return NULL;
    if (meta->kind == LIR_META_STRING)
        return LLVMMDStringInContext2(w->context, meta->string.data, meta->string.size);
    if (meta->kind == LIR_META_VALUE)
        return LLVMValueAsMetadata(llvm_write_value(w, lir_current(meta->value)));
    if (!w->metadata[meta->id])
        w->metadata[meta->id] = LLVMMDNodeInContext2(w->context, write_items(w, meta, 0), meta->count);
    return w->metadata[meta->id];
}

/* A loop's tuple starts with itself. */
static LLVMMetadataRef write_loop(LlvmWriter *w, const LirMeta *tuple)
{
    LLVMMetadataRef *items = write_items(w, tuple, 1);
    items[0] = LLVMTemporaryMDNode(w->context, NULL, 0);
    LLVMMetadataRef loop = LLVMMDNodeInContext2(w->context, items, tuple->count + 1);
    LLVMMetadataReplaceAllUsesWith(items[0], loop);
    return loop;
}

void llvm_write_attachments(LlvmWriter *w, const LirValue *value)
{
    for (const LirAttachment *attachment = value->attachments; attachment; attachment = attachment->next) {
        Str name = attachment->kind;
        if (str_is(name, SPIR_TOKEN))
            continue;
        unsigned kind = LLVMGetMDKindIDInContext(w->context, name.data, (unsigned)name.size);
        LLVMMetadataRef meta =
            str_is(name, "llvm.loop") ? write_loop(w, attachment->meta) : write_meta(w, attachment->meta);
        if (value->op == LIR_GLOBAL || value->op == LIR_FUNCTION)
            LLVMGlobalSetMetadata(w->values[value->id], kind, meta);
        else
            LLVMSetMetadata(w->values[value->id], kind, LLVMMetadataAsValue(w->context, meta));
    }
}

void llvm_write_named_metadata(LlvmWriter *w)
{
    VEC_EACH(LirNamedMeta, named, &w->lir->named_meta) {
        const char *name = llvm_c_string(w, named->name);
        VEC_EACH(const LirMeta *, tuple, &named->tuples)
            LLVMAddNamedMetadataOperand(w->module, name, LLVMMetadataAsValue(w->context, write_meta(w, *tuple)));
    }
}

void llvm_begin_debug_info(LlvmWriter *w)
{
    static const char producer[] = "whorl", flag[] = "Debug Info Version";
    w->debug = LLVMCreateDIBuilder(w->module);
    w->files = NEW_UNSET(w->arena, LLVMMetadataRef, w->lir->files.count);
    for (uint32_t i = 0; i < w->lir->files.count; i++)
        w->files[i] =
            LLVMDIBuilderCreateFile(w->debug, w->lir->files.items[i].data, w->lir->files.items[i].size, "", 0);
    LLVMDIBuilderCreateCompileUnit(w->debug, LLVMDWARFSourceLanguageOpenCL, w->files[0], producer, strlen(producer),
                                   false, "", 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "",
                                   0);
    LLVMValueRef version = LLVMConstInt(LLVMInt32TypeInContext(w->context), LLVMDebugMetadataVersion(), false);
    LLVMAddModuleFlag(w->module, LLVMModuleFlagBehaviorWarning, flag, strlen(flag), LLVMValueAsMetadata(version));
}

static void set_line(LlvmWriter *w, LirLine line)
{
    LLVMMetadataRef scope = w->subprogram;
    if (line.line && line.file != w->subprogram_file)
        scope = LLVMDIBuilderCreateLexicalBlockFile(w->debug, scope, w->files[line.file], 0);
    LLVMSetCurrentDebugLocation2(w->builder,
                                 LLVMDIBuilderCreateDebugLocation(w->context, line.line, line.column, scope, NULL));
    w->line = line;
}

void llvm_begin_subprogram(LlvmWriter *w, const LirFunction *function)
{
    LirLine line = function->value.line;
    Str name = function->value.name;
    w->subprogram = NULL;
    LLVMSetCurrentDebugLocation2(w->builder, NULL);
    if (!w->debug || !line.line)
        return;
    LLVMMetadataRef file = w->files[line.file];
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(w->debug, file, NULL, 0, LLVMDIFlagZero);
    w->subprogram =
        LLVMDIBuilderCreateFunction(w->debug, file, name.data, name.size, "", 0, file, line.line, type,
                                    function->linkage == LIR_INTERNAL, true, line.line, LLVMDIFlagZero, false);
    w->subprogram_file = line.file;
    LLVMSetSubprogram(w->values[function->value.id], w->subprogram);
    set_line(w, line);
}

/* An instruction with no line gets line 0, since LLVM wants a place for each call in a function that has any. */
void llvm_move_to_line(LlvmWriter *w, LirLine line)
{
    if (line.line != w->line.line || line.column != w->line.column || line.file != w->line.file)
        set_line(w, line);
}
