/* whorl_llvm_write: a module, through LIR, to LLVM's text or bitcode. */
#include "bridge/write.h"

#include "llvm/driver/driver.h"
#include "llvm/lir/check.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <whorl/llvm.h>

/* What LLVM has allocated for the job. */
typedef struct Held {
    LLVMContextRef context;
    char *text;
    LLVMMemoryBufferRef bitcode;
} Held;

static void release(void *data)
{
    Held *held = data;
    LLVMDisposeMessage(held->text);
    LLVMDisposeMemoryBuffer(held->bitcode);
    LLVMContextDispose(held->context);
}

static void verify(Job *job, Held *held, const Module *module, LLVMModuleRef made)
{
    if (LLVMVerifyModule(made, LLVMReturnStatusAction, &held->text))
        fail(job, place_of_file(&module->map.source), "the module has no form in LLVM IR: %.*s",
             (int)strcspn(held->text, "\n"), held->text);
    LLVMDisposeMessage(held->text);
    held->text = NULL;
}

static LLVMModuleRef translate(Job *job, Held *held, const Module *module, const WhorlLlvmWriteOptions *options)
{
    bool is_validated = options->promises & WHORL_LLVM_VALIDATED;
    Arena *arena = arena_new(job);
    LirModule *lir = lower_for_driver(arena, module, options);
    LirFault fault = lir_check(arena, lir);
    if (fault.message)
        fail(job, fault.word ? module_place(module, module->words + fault.word) : place_of_file(&module->map.source),
             "the module has no form in LLVM IR: %s", fault.message);
    LLVMModuleRef made;
    LlvmWriter *writer = llvm_write_symbols(job, held->context, lir, &made);
    if (is_validated)
        verify(job, held, module, made);
    llvm_write_bodies(writer);
    if (!is_validated)
        verify(job, held, module, made);
    arena_free(arena);
    return made;
}

WhorlStatus whorl_llvm_write(WhorlContext *context, const WhorlModule *module, const WhorlLlvmWriteOptions *given,
                             WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlLlvmWriteOptions options;
        read_options(&job, &options, sizeof options, given);
        Held *held = NEW(job.arena, Held);
        if (!(options.promises & WHORL_LLVM_EXITS_SOON))
            job_defer(&job, release, held);
        held->context = LLVMContextCreate();
        LLVMModuleRef made = translate(&job, held, module, &options);
        if (options.bitcode) {
            held->bitcode = LLVMWriteBitcodeToMemoryBuffer(made);
            sink_write(&job, sink, LLVMGetBufferStart(held->bitcode), LLVMGetBufferSize(held->bitcode));
        } else {
            held->text = LLVMPrintModuleToString(made);
            sink_write(&job, sink, held->text, strlen(held->text));
        }
    }
    return job_end(&job);
}
