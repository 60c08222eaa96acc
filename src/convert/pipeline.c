/* <whorl/convert.h>: read, validate, write. */
#include "convert/pipeline.h"

#include "spirv/asm/asm.h"
#include "spirv/builder/publish.h"

#include "llvm/bitcode/bitcode.h"
#include <whorl/validate.h>

Module *convert_read(Job *job, Source source, const WhorlReadOptions *options)
{
    switch (form_of_bytes(source.text)) {
    case WHORL_FORM_BINARY: return module_from_binary(job, source.text, source.name, options->borrow);
    case WHORL_FORM_HEX: {
        Words words = words_of_hex_text(job->arena, &source);
        return module_from_binary(job, (Str){(const char *)words.items, sizeof(uint32_t) * words.count}, source.name,
                                  false);
    }
    case WHORL_FORM_ASSEMBLY: {
        Arena *arena = arena_new(job);
        SourceMap map = {.source = source};
        if (!options->borrow)
            source_map_detach(arena, &map);
        return asm_read(arena, &map.source, options->env);
    }
    case WHORL_FORM_MLIR: {
        Module *module = convert_from_mlir(job, &source, options->env, options->mlir_module);
        if (!options->borrow)
            source_map_detach(module->arena, &module->map);
        return module;
    }
    case WHORL_FORM_LLVM_TEXT:
    case WHORL_FORM_LLVM_BITCODE:
        fail_unsupported(job, place_of_file(&source), "this is LLVM IR: `whorl convert` reads it, or libwhorl-llvm");
    default: fail_on_unknown_form(job, &source);
    }
}

static bool is_mlir(WhorlForm form)
{
    return form == WHORL_FORM_MLIR || form == WHORL_FORM_LLVM_DIALECT;
}

static void write_bitcode(Job *job, const Module *module, const WhorlLlvmWriteOptions *given, WhorlSink sink)
{
    WhorlLlvmWriteOptions options;
    read_options(job, &options, sizeof options, given);
    Str bytes = bitcode_of_module(job->arena, module, &options);
    sink_write(job, sink, bytes.data, bytes.size);
}

static void write_module(Job *job, const Module *module, WhorlForm form, Text *out)
{
    if (form == WHORL_FORM_BINARY)
        sink_write(job, out->sink, module->words, sizeof(uint32_t) * module->word_count);
    else if (form == WHORL_FORM_ASSEMBLY)
        asm_write(job, module, out);
    else if (is_mlir(form))
        convert_to_mlir(job, module, form, out);
    else if (form == WHORL_FORM_LLVM_BITCODE)
        write_bitcode(job, module, NULL, out->sink);
    else
        fail_with(job, WHORL_MISUSE, NOWHERE, "libwhorl writes a binary, assembly, MLIR, the llvm dialect or bitcode");
}

WhorlStatus whorl_read(WhorlContext *context, WhorlInput input, const WhorlReadOptions *given, WhorlModule **module)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlReadOptions options;
        read_options(&job, &options, sizeof options, given);
        Source source = source_of_input(&job, input);
        *module = options.drop_faulty_debug_info ? convert_read_forgiving(&job, source, &options, false)
                                                 : convert_read(&job, source, &options);
        arena_keep((*module)->arena);
    }
    return job_end(&job);
}

WhorlStatus whorl_write(WhorlContext *context, const WhorlModule *module, WhorlForm form, WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        Text out = text_to(job.arena, sink);
        write_module(&job, module, form, &out);
        text_flush(&out);
    }
    return job_end(&job);
}

WhorlStatus whorl_write_bitcode(WhorlContext *context, const WhorlModule *module, const WhorlLlvmWriteOptions *options,
                                WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context))
        write_bitcode(&job, module, options, sink);
    return job_end(&job);
}

static void convert(Job *job, Source source, WhorlForm form, WhorlConvertOptions options, Text *out)
{
    WhorlValidateOptions validation;
    read_options(job, &validation, sizeof validation, options.validation);
    options.env = validation.env = options.env ? options.env : validation.env;
    if (is_mlir(form) && form_of_bytes(source.text) == WHORL_FORM_MLIR) {
        convert_within_mlir(job, &source, form, &options, out);
        return;
    }
    WhorlReadOptions reading = {sizeof reading, options.env, true, options.mlir_module, &validation};
    Module *module = options.skip_validation ? convert_read(job, source, &reading)
                                             : convert_read_forgiving(job, source, &reading, true);
    job_stop_if_failed(job);
    write_module(job, module, form, out);
}

WhorlStatus whorl_convert(WhorlContext *context, WhorlInput input, WhorlForm form, const WhorlConvertOptions *given,
                          WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlConvertOptions options;
        read_options(&job, &options, sizeof options, given);
        Text out = text_to(job.arena, sink);
        convert(&job, source_of_input(&job, input), form, options, &out);
        text_flush(&out);
    }
    return job_end(&job);
}
