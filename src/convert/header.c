/* A module's words as an array in a C header, which hex.c reads back. */
#include "run/runtime/header.h"
#include "base/text.h"
#include "spirv/module/module.h"

#include <whorl/convert.h>

enum { WORDS_A_LINE = 8, DIGITS_A_WORD = 8 };

static void put_header(Text *out, const Module *module, const char *name)
{
    put_format(out,
               "/* A SPIR-V module, written by whorl. */\n#ifndef WHORL_MODULE_%s_H\n#define WHORL_MODULE_%s_H\n\n"
               "#include <stdint.h>\n\nstatic const uint32_t %s[] = {",
               name, name, name);
    for (uint32_t i = 0; i < module->word_count; i++) {
        put(out, i % WORDS_A_LINE ? " 0x" : "\n    0x");
        put_hex(out, module->words[i], DIGITS_A_WORD);
        put_char(out, ',');
    }
    put(out, "\n};\n\n#endif\n");
}

WhorlStatus whorl_write_header(WhorlContext *context, const WhorlModule *module, const char *name, WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        require_c_identifier(&job, name ? name : "");
        Text out = text_to(job.arena, sink);
        put_header(&out, module, name);
        text_flush(&out);
    }
    return job_end(&job);
}
