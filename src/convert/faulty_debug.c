/* Some producers' debug information is invalid where their code is not. Such a module is read without it.
 *
 * The fault may be one of grammar, which leaves no module to strip. So this works on bare words. */
#include "convert/pipeline.h"

#include "spirv/validate/check.h"

typedef struct Reading {
    Source source;
    const WhorlReadOptions *options;
    Module *module; /* NULL until it has been read. */
    bool validates_any;
} Reading;

static bool imports_debug_set(Inst inst)
{
    const char *name = (const char *)(inst + ExtInstImport_Name);
    return inst_opcode(inst) == OpExtInstImport && inst_size(inst) > ExtInstImport_Name &&
           set_is_debug(
               set_of_import((Str){name, strnlen(name, (inst_size(inst) - ExtInstImport_Name) * sizeof *inst)}));
}

static bool has_debug_set(const Module *module)
{
    for (Inst inst = module_begin(module); inst < module_end(module) && inst_opcode(inst) != OpMemoryModel;
         inst = inst_next(inst))
        if (imports_debug_set(inst))
            return true;
    return false;
}

static void read_and_check(Job *job, void *data)
{
    Reading *reading = data;
    reading->module = convert_read(job, reading->source, reading->options);
    if (reading->validates_any || has_debug_set(reading->module))
        check_module(job, reading->module, reading->options->drop_faulty_debug_info);
}

/* The set that an instruction imports or belongs to, or the id that it names; or 0. */
static Id subject_of(Inst inst)
{
    if (opcode_is_extended(inst_opcode(inst)))
        return inst_at(inst, ExtInst_Set);
    if (inst_opcode(inst) == OpName)
        return inst_at(inst, Name_Target);
    return imports_debug_set(inst) ? inst_result(inst) : 0;
}

/* Empty if there is no debug set, or if the words are not whole instructions. */
static Words without_debug_sets(Arena *arena, const uint32_t *words, size_t count)
{
    Map dropped = {0};
    for (Inst inst = words + HEADER_WORDS; inst < words + count; inst = inst_next(inst)) {
        if (!inst_size(inst) || inst_size(inst) > (size_t)(words + count - inst))
            return (Words){0};
        if (imports_debug_set(inst) || (opcode_is_extended(inst_opcode(inst)) && map_get(&dropped, subject_of(inst))))
            *map_at(arena, &dropped, inst_result(inst)) = inst_result(inst) != 0;
    }
    Words kept = {0};
    if (!dropped.count)
        return kept;
    vec_append(arena, &kept, words, HEADER_WORDS);
    for (Inst inst = words + HEADER_WORDS; inst < words + count; inst = inst_next(inst)) {
        if (!map_get(&dropped, subject_of(inst)))
            vec_append(arena, &kept, inst, inst_size(inst));
    }
    return kept;
}

static Words stripped_words(Job *job, const Reading *reading)
{
    if (reading->module)
        return without_debug_sets(job->arena, reading->module->words, reading->module->word_count);
    Str bytes = reading->source.text;
    if (form_of_bytes(bytes) != WHORL_FORM_BINARY || bytes.size % sizeof(uint32_t) ||
        bytes.size < HEADER_WORDS * sizeof(uint32_t))
        return (Words){0};
    return without_debug_sets(job->arena, arena_copy(job->arena, bytes.data, bytes.size),
                              bytes.size / sizeof(uint32_t));
}

static void forgive(Job *job, size_t earlier)
{
    forget_diagnostics(job->context, earlier);
    job->error_count = 0;
    job->status = WHORL_OK;
}

Module *convert_read_forgiving(Job *job, Source source, const WhorlReadOptions *options, bool validates)
{
    size_t earlier = job->context->diagnostic_count;
    Reading whole = {source, options, .validates_any = validates};
    if (job_attempt(job, read_and_check, &whole))
        return whole.module;
    Words words = stripped_words(job, &whole);
    if (!words.count)
        job_stop(job);
    size_t first_error = earlier;
    while (job->context->diagnostics[first_error]->severity != WHORL_ERROR)
        first_error++;
    const char *fault = arena_copy_str(job->arena, str_of(job->context->diagnostics[first_error]->message)).data;
    forgive(job, earlier);

    WhorlReadOptions copying = *options;
    copying.borrow = false;
    Reading bare = {
        {source.name, {(const char *)words.items, words.count * sizeof *words.items}}, &copying, .validates_any = true};
    if (job_attempt(job, read_and_check, &bare)) {
        warn(job, place_of_file(&source),
             "its debug information is not valid, and is dropped but for names and OpLine: %s", fault);
        return bare.module;
    }
    forgive(job, earlier);
    Module *module = convert_read(job, source, options);
    if (validates)
        check_module(job, module, options->drop_faulty_debug_info);
    return module;
}
