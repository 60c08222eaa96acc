/* whorl_llvm_write: a module's bitcode, which LLVM verifies, and prints as text. */
#include "bridge/write.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>

static void release_message(void *message)
{
    LLVMDisposeMessage(*(char **)message);
}

static void release_context(void *context)
{
    LLVMContextDispose(*(LLVMContextRef *)context);
}

LLVMModuleRef llvm_parse(Job *job, LLVMContextRef context, Str bitcode, bool verifies, const char **reason)
{
    char **message = NEW(job->arena, char *);
    job_defer(job, release_message, (void *)message);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "", false);
    LLVMModuleRef module;
    bool failed = LLVMParseIRInContext2(context, buffer, &module, message) ||
                  (verifies && LLVMVerifyModule(module, LLVMReturnStatusAction, message));
    LLVMDisposeMemoryBuffer(buffer);
    *reason = *message;
    return failed ? NULL : module;
}

static LLVMModuleRef parse_or_fail(Job *job, const Module *module, Str bitcode, uint64_t promises)
{
    LLVMContextRef *context = NEW(job->arena, LLVMContextRef);
    if (!(promises & WHORL_LLVM_EXITS_SOON))
        job_defer(job, release_context, (void *)context);
    *context = LLVMContextCreate();
    const char *reason;
    LLVMModuleRef parsed = llvm_parse(job, *context, bitcode, !(promises & WHORL_LLVM_VALIDATED), &reason);
    if (!parsed)
        fail(job, place_of_file(&module->map.source), "the module has no form in LLVM IR: %.*s",
             (int)strcspn(reason, "\n"), reason);
    return parsed;
}

static void write_module(Job *job, const Module *module, const WhorlLlvmWriteOptions *options, WhorlSink sink)
{
    Str bitcode = bitcode_of_module(job->arena, module, options);
    if (options->bitcode) {
        if (!(options->promises & WHORL_LLVM_VALIDATED))
            parse_or_fail(job, module, bitcode, options->promises);
        sink_write(job, sink, bitcode.data, bitcode.size);
        return;
    }
    char **text = NEW(job->arena, char *);
    job_defer(job, release_message, (void *)text);
    *text = LLVMPrintModuleToString(parse_or_fail(job, module, bitcode, options->promises));
    sink_write(job, sink, *text, strlen(*text));
}

WhorlStatus whorl_llvm_write(WhorlContext *context, const WhorlModule *module, const WhorlLlvmWriteOptions *given,
                             WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlLlvmWriteOptions options;
        read_options(&job, &options, sizeof options, given);
        write_module(&job, module, &options, sink);
    }
    return job_end(&job);
}
