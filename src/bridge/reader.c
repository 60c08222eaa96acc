/* The tools of the files that read LLVM: tables of copies, names, and refusals. */
#include "bridge/reader.h"

#include <whorl/limits.h>

void *llvm_recall(const Counterparts *copies, const void *original)
{
    uint32_t index = map_get(&copies->index, (uintptr_t)original);
    return index ? copies->list.items[index - 1] : NULL;
}

void *llvm_remember(Counterparts *copies, const void *original, const void *copy)
{
    uint32_t *index = map_at(copies->arena, &copies->index, (uintptr_t)original);
    void *earlier = *index ? copies->list.items[*index - 1] : NULL;
    vec_push(copies->arena, &copies->list, (void *)copy);
    *index = copies->list.count;
    return earlier;
}

static void dispose_message(void *message)
{
    LLVMDisposeMessage(message);
}

static Str take_message(Job *job, char *message)
{
    job_defer(job, dispose_message, message);
    Str text = str_of(message);
    while (text.size && is_space(text.data[0]))
        text = str_skip(text, 1);
    return text;
}

Str llvm_take_message(Reader *r, char *message)
{
    return take_message(r->job, message);
}

const char *llvm_describe_instruction(Job *job, LLVMValueRef inst)
{
    Str function, text = take_message(job, LLVMPrintValueToString(inst));
    function.data = LLVMGetValueName2(LLVMGetBasicBlockParent(LLVMGetInstructionParent(inst)), &function.size);
    return arena_format(job->arena, "in @%.*s, at `%.*s`", STR_ARG(function), STR_ARG(text));
}

void llvm_refuse(Reader *r, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_vformat(r->arena, format, arguments);
    va_end(arguments);
    Place place = place_of_file(r->source);
    if (!r->at)
        fail_unsupported(r->job, place, "%s", reason);
    if (!LLVMIsAInstruction(r->at))
        fail_unsupported(r->job, place, "@%.*s: %s", STR_ARG(llvm_read_name(r, r->at)), reason);
    fail_unsupported(r->job, place, "%s: %s", llvm_describe_instruction(r->job, r->at), reason);
}

void llvm_descend(Reader *r)
{
    if (++r->depth > WHORL_MAX_TYPE_DEPTH)
        fail_with(r->job, WHORL_TOO_LARGE, place_of_file(r->source),
                  "types, constants or metadata are nested more than %u deep", WHORL_MAX_TYPE_DEPTH);
}

Str llvm_copy_text(Reader *r, const char *bytes, size_t size)
{
    return size ? arena_copy_str(r->lir->arena, (Str){bytes, size}) : STR("");
}

Str llvm_read_name(Reader *r, LLVMValueRef value)
{
    size_t size;
    const char *name = LLVMGetValueName2(value, &size);
    return llvm_copy_text(r, name, size);
}
