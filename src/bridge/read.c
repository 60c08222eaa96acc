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

typedef struct Input {
    Job *job;
    Source source;
    Str bytes;
    Session session;
    LLVMModuleRef module; /* NULL while there is no session. */
} Input;

static void parse(Input *in)
{
    Session *session = &in->session;
    session->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(session->context, ignore_diagnostic, NULL);
    session->buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(in->bytes.data, in->bytes.size, BUFFER_NAME);
    if (LLVMParseIRInContext2(session->context, session->buffer, &in->module, &session->message))
        fail_to_parse(in->job, &in->source, session->message);
}

/* LLVM's module is freed before lifting, to make room. So the first message parses the input again. */
static const char *describe_instruction(void *input, uint32_t number)
{
    Input *in = input;
    if (!in->module)
        parse(in);
    for (LLVMValueRef function = LLVMGetFirstFunction(in->module); function; function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst))
                if (--number == 0)
                    return llvm_describe_instruction(in->job, inst);
    return "";
}

static LirModule *read_lir(Input *in, const WhorlLlvmReadOptions *options)
{
    Job *job = in->job;
    if (in->bytes.size > WHORL_MAX_INPUT_SIZE)
        fail_with(job, WHORL_TOO_LARGE, place_of_file(&in->source), "it has more than %u bytes", WHORL_MAX_INPUT_SIZE);
    if (str_starts_with(in->bytes, BYTE_ORDER_MARK))
        in->bytes = str_skip(in->bytes, strlen(BYTE_ORDER_MARK));
    in->source.text = is_bitcode(in->bytes) ? STR("") : in->bytes;

    bool exits_soon = options->promises & WHORL_LLVM_EXITS_SOON;
    if (!exits_soon)
        job_defer(job, end_session, &in->session);
    parse(in);
    if (LLVMVerifyModule(in->module, LLVMReturnStatusAction, &in->session.message))
        fail_to_verify(job, &in->source, in->session.message);
    LirModule *lir = llvm_to_lir(job, arena_new(job), &in->source, in->module, options->imported_intrinsics);
    if (!exits_soon) {
        end_session(&in->session);
        in->module = NULL;
    }
    return lir;
}

WhorlStatus whorl_llvm_read(WhorlContext *context, WhorlInput input, const WhorlLlvmReadOptions *given,
                            WhorlModule **module)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        Input *in = NEW(job.arena, Input);
        *in = (Input){&job, {.name = input.name}, {input.data, input.size}};
        LiftOptions options = {.describe = describe_instruction, .input = in};
        read_options(&job, &options.read, sizeof options.read, given);
        *module = module_publish((Module *)lift_module(&job, read_lir(in, &options.read), &options));
    }
    return job_end(&job);
}
