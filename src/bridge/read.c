/* whorl_llvm_read: LLVM parses and verifies the IR, and whorl does the rest on its own copy. */
#include "bridge/reader.h"
#include "spirv/builder/publish.h"
#include "llvm/lift/lift.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <whorl/limits.h>
#include <whorl/llvm.h>

/* What LLVM has allocated. */
typedef struct Session {
    LLVMContextRef context; /* It owns the module. */
    LLVMMemoryBufferRef buffer;
    char *message;
} Session;

static void end_session(void *data)
{
    Session *session = data;
    LLVMDisposeMessage(session->message);
    LLVMContextDispose(session->context);
    LLVMDisposeMemoryBuffer(session->buffer);
    *session = (Session){0};
}

/* Without a handler, LLVM prints its diagnostics and exits on an error. The parser returns those too. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef info, void *user)
{
    (void)info, (void)user;
}

static Str line_of(const char *text)
{
    return (Str){text, strcspn(text, "\n")};
}

static size_t offset_of_line(Str text, uint64_t line)
{
    size_t offset = 0;
    for (; line > 1 && offset < text.size; offset++)
        line -= text.data[offset] == '\n';
    return offset;
}

#define BUFFER_NAME "ir"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* LLVM's message starts with the buffer's name, then for text ":LINE:COLUMN", and then ": error: ". */
static _Noreturn void fail_to_parse(Job *job, const Source *source, const char *message)
{
    const char *marker = strstr(message, "error: ");
    Str reason = line_of(marker ? marker + strlen("error: ") : message);
    message += str_starts_with(str_of(message), BUFFER_NAME) ? strlen(BUFFER_NAME) : 0;
    uint64_t numbers[2];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        message += *message == ':';
        Str digits = {message, strspn(message, "0123456789")};
        if (!source->text.size || !parse_digits(digits, 10, &numbers[i]) || !numbers[i])
            fail(job, place_of_file(source), "LLVM cannot read it: %.*s", STR_ARG(reason));
        message += digits.size;
    }
    size_t offset = MIN(offset_of_line(source->text, numbers[0]) + numbers[1] - 1, source->text.size);
    fail(job, place_in_text(source, offset, 1), "%.*s", STR_ARG(reason));
}

/* The verifier says the rule that is broken, and on the next lines what breaks it. */
static _Noreturn void fail_to_verify(Job *job, const Source *source, const char *message)
{
    Str rule = line_of(message);
    const char *rest = message + rule.size;
    Str culprit = line_of(rest + strspn(rest, "\n "));
    fail(job, place_of_file(source), "the IR is not valid: %.*s%s%.*s%s", STR_ARG(rule), culprit.size ? " At `" : "",
         STR_ARG(culprit), culprit.size ? "`" : "");
}

static bool is_bitcode(Str bytes)
{
    return str_starts_with(bytes, "BC\xc0\xde") || str_starts_with(bytes, "\xde\xc0\x17\x0b");
}

static LirModule *read_lir(Job *job, Arena *arena, Source *source, Str bytes, bool exits_soon)
{
    if (bytes.size > WHORL_MAX_INPUT_SIZE)
        fail_with(job, WHORL_TOO_LARGE, place_of_file(source), "it has more than %u bytes", WHORL_MAX_INPUT_SIZE);
    if (str_starts_with(bytes, BYTE_ORDER_MARK))
        bytes = str_skip(bytes, strlen(BYTE_ORDER_MARK));
    source->text = is_bitcode(bytes) ? STR("") : bytes;

    Session *session = NEW(job->arena, Session);
    if (!exits_soon)
        job_defer(job, end_session, session);
    session->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(session->context, ignore_diagnostic, NULL);
    session->buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.data, bytes.size, BUFFER_NAME);
    LLVMModuleRef module;
    if (LLVMParseIRInContext2(session->context, session->buffer, &module, &session->message))
        fail_to_parse(job, source, session->message);
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &session->message))
        fail_to_verify(job, source, session->message);
    LirModule *lir = llvm_to_lir(job, arena, source, module);
    if (!exits_soon)
        end_session(session);
    return lir;
}

WhorlStatus whorl_llvm_read(WhorlContext *context, WhorlInput input, const WhorlLlvmReadOptions *given,
                            WhorlModule **module)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlLlvmReadOptions options;
        read_options(&job, &options, sizeof options, given);
        Source source = {.name = input.name};
        LirModule *lir = read_lir(&job, arena_new(&job), &source, (Str){input.data, input.size},
                                  options.promises & WHORL_LLVM_EXITS_SOON);
        *module = module_publish((Module *)lift_module(&job, lir, options.env, options.extensions));
    }
    return job_end(&job);
}
