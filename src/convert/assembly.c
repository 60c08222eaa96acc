/* The calls of <whorl/assembly.h>, which must tell forms apart before src/spirv/asm can do the work. */
#include "convert/pipeline.h"
#include "spirv/asm/asm.h"

WhorlStatus whorl_assemble(WhorlContext *context, WhorlInput text, const WhorlAssembleOptions *given, WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlAssembleOptions options;
        read_options(&job, &options, sizeof options, given);
        Source source = source_of_input(&job, text);
        if (wide_encoding_of(source.text))
            fail_on_unknown_form(&job, &source);
        if (is_spirv_binary(source.text))
            fail(&job, place_of_file(&source), "this is a SPIR-V binary already, not assembly");
        Words words = asm_assemble(&job, &source, &options);
        sink_write(&job, sink, words.items, sizeof(uint32_t) * words.count);
    }
    return job_end(&job);
}

static void disassemble(Job *job, Source source, const WhorlDisassembleOptions *options, Text *out)
{
    WhorlForm form = options->unknown_opcodes ? form_of_bytes(source.text) : WHORL_FORM_UNKNOWN;
    if (form != WHORL_FORM_BINARY && form != WHORL_FORM_HEX) {
        asm_disassemble(job, convert_read(job, source, &(WhorlReadOptions){.borrow = true}), NULL, options, out);
        return;
    }
    SourceMap map = {.source.name = source.name};
    Words words = form == WHORL_FORM_HEX ? words_of_hex_text(job->arena, &source)
                                         : words_of_binary(job->arena, &map.source, source.text, true);
    const uint32_t *known = asm_blank_unknown(job->arena, words.items, words.count);
    asm_disassemble(job, module_from_words(job->arena, known, words.count, &map), words.items, options, out);
}

WhorlStatus whorl_disassemble(WhorlContext *context, WhorlInput input, const WhorlDisassembleOptions *given,
                              WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlDisassembleOptions options;
        read_options(&job, &options, sizeof options, given);
        Text out = text_to(job.arena, sink);
        disassemble(&job, source_of_input(&job, input), &options, &out);
        text_flush(&out);
    }
    return job_end(&job);
}
