/* A kernel's LIR as machine code: for the JIT, or as an object file.
 *
 * None of LLVM's optimizing passes run. The LIR is already vectorized, simplified and hoisted, so they would mostly
 * cost time; and they could use what the shader leaves undefined to remove a test of bounds. */
#include "bridge/write.h"
#include "run/runtime/header.h"
#include "run/runtime/runtime.h"
#include "run/runtime/source.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#define SLEEF_LIBRARY "libsleef.so.3"

#ifdef __aarch64__
#define ALWAYS_HAS_FMA true
#else
#define ALWAYS_HAS_FMA false
#endif

/* What LLVM has allocated for the job. */
typedef struct CodeGenerator {
    Job *job;
    LLVMContextRef context;
    const char *cpu, *features;
    LLVMTargetMachineRef machine;
    LLVMMemoryBufferRef code;
    LLVMOrcLLJITRef jit;
    char *message;
    CpuOptions target;
} CodeGenerator;

/* LLVM's C API cannot say what a named CPU has. */
static const struct {
    char name[16];
    uint16_t vector_bits;
} known_cpus[] = {
    {"generic", 128},
#ifdef __x86_64__
    {"x86-64", 128},         {"x86-64-v2", 128}, {"x86-64-v3", 256},      {"x86-64-v4", 512},      {"haswell", 256},
    {"broadwell", 256},      {"skylake", 256},   {"alderlake", 256},      {"skylake-avx512", 512}, {"cascadelake", 512},
    {"icelake-server", 512}, {"tigerlake", 512}, {"sapphirerapids", 512}, {"znver2", 256},         {"znver3", 256},
    {"znver4", 512},         {"znver5", 512},
#endif
};

static void release_jit(void *jit)
{
    LLVMConsumeError(LLVMOrcDisposeLLJIT(jit));
}

static void release(void *data)
{
    CodeGenerator *backend = data;
    if (backend->jit)
        release_jit(backend->jit);
    LLVMDisposeMessage(backend->message);
    LLVMDisposeMemoryBuffer(backend->code);
    LLVMDisposeTargetMachine(backend->machine);
    LLVMContextDispose(backend->context);
}

/* A copy in the job's arena of a string that LLVM has allocated. */
static const char *take_message(CodeGenerator *backend, char *message)
{
    LLVMDisposeMessage(backend->message);
    backend->message = message;
    return arena_copy_str(backend->job->arena, str_of(message)).data;
}

static _Noreturn void fail_in_llvm(CodeGenerator *backend, const char *message)
{
    fail_unsupported(backend->job, NOWHERE, "LLVM cannot make the kernel's code: %s", message);
}

static void require(CodeGenerator *backend, LLVMErrorRef error)
{
    if (!error)
        return;
    char *message = LLVMGetErrorMessage(error), *copy = LLVMCreateMessage(message);
    LLVMDisposeErrorMessage(message);
    fail_in_llvm(backend, take_message(backend, copy));
}

static void initialize_llvm(void)
{
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
}

static uint32_t vector_bits_of(CodeGenerator *backend, const char *cpu)
{
    Text names = text_in(backend->job->arena);
    for (size_t i = 0; i < COUNT_OF(known_cpus); i++) {
        if (strcmp(cpu, known_cpus[i].name) == 0)
            return known_cpus[i].vector_bits;
        put_format(&names, ", %s", known_cpus[i].name);
    }
    fail_with(backend->job, WHORL_MISUSE, NOWHERE, "the CPU '%s' is not one of native%s", cpu, text_str(&names).data);
}

static uint32_t vector_bits_with(const char *features)
{
    if (strstr(features, "+avx512vl"))
        return 512;
    return strstr(features, "+avx2") ? 256 : 128;
}

static CodeGenerator *backend_for(Job *job, const char *cpu)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_llvm);
    CodeGenerator *backend = NEW(job->arena, CodeGenerator);
    job_defer(job, release, backend);
    backend->job = job;
    backend->context = LLVMContextCreate();
    if (!cpu || strcmp(cpu, "native") == 0) {
        backend->cpu = take_message(backend, LLVMGetHostCPUName());
        backend->features = take_message(backend, LLVMGetHostCPUFeatures());
        backend->target.vector_bits = vector_bits_with(backend->features);
    } else {
        backend->cpu = cpu;
        backend->features = "";
        backend->target.vector_bits = vector_bits_of(backend, cpu);
    }
    /* Where LLVM holds AVX2's gathers to be slow, it makes a branch for each lane. That is no faster, and takes up to
     * three times as long to compile. */
    if (backend->target.vector_bits == 256)
        backend->features =
            arena_format(job->arena, "+fast-gather%s%s", *backend->features ? "," : "", backend->features);
    backend->target.has_avx512 = backend->target.vector_bits == 512;
    backend->target.has_fma = backend->target.vector_bits > 128 || ALWAYS_HAS_FMA;
    return backend;
}

static void make_machine(CodeGenerator *backend, const char *triple, LLVMCodeGenOptLevel effort)
{
    LLVMTargetRef target;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        fail_in_llvm(backend, take_message(backend, message));
    backend->machine = LLVMCreateTargetMachine(target, triple, backend->cpu, backend->features, effort, LLVMRelocPIC,
                                               LLVMCodeModelSmall);
}

static LLVMModuleRef translate(CodeGenerator *backend, CpuKernel kernel, const char *name)
{
    LirModule *lir = kernel.code->module;
    lir->triple = str_of(take_message(backend, LLVMGetDefaultTargetTriple()));
    make_machine(backend, lir->triple.data, kernel.deserves_effort ? LLVMCodeGenLevelLess : LLVMCodeGenLevelNone);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(backend->machine);
    char *layout_text = LLVMCopyStringRepOfTargetData(layout);
    LLVMDisposeTargetData(layout);
    lir->data_layout = str_of(take_message(backend, layout_text));

    kernel.code->value.name = str_of(arena_format(lir->arena, "%s_code", name));
    const char *reason;
    LLVMModuleRef module = llvm_parse(backend->job, backend->context, bitcode_of_lir(lir->arena, lir), true, &reason);
    if (!module)
        fail_in_llvm(backend, reason);
    return module;
}

static void generate(CodeGenerator *backend, LLVMModuleRef module, LLVMCodeGenFileType type)
{
    char *message = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(backend->machine, module, type, &message, &backend->code))
        fail_in_llvm(backend, take_message(backend, message));
}

/* What goes wrong also fails the lookup; ORC would otherwise print it. */
static void ignore_error(void *user, LLVMErrorRef error)
{
    (void)user;
    LLVMConsumeError(error);
}

static CpuCode *load_code(CodeGenerator *backend, bool needs_sleef)
{
    require(backend, LLVMOrcCreateLLJIT(&backend->jit, NULL));
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(backend->jit), ignore_error, NULL);
    LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(backend->jit);
    if (needs_sleef) {
        LLVMOrcDefinitionGeneratorRef sleef;
        require(backend, LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
                             &sleef, SLEEF_LIBRARY, LLVMOrcLLJITGetGlobalPrefix(backend->jit), NULL, NULL));
        LLVMOrcJITDylibAddGenerator(library, sleef);
    }
    LLVMMemoryBufferRef code = backend->code;
    backend->code = NULL;
    require(backend, LLVMOrcLLJITAddObjectFile(backend->jit, library, code));
    LLVMOrcExecutorAddress address;
    require(backend, LLVMOrcLLJITLookup(backend->jit, &address, "kernel_code"));
    return (CpuCode *)(uintptr_t)address;
}

WhorlStatus whorl_kernel_compile(WhorlContext *context, const WhorlModule *module, const WhorlCompileOptions *given,
                                 WhorlKernel **kernel)
{
    WhorlStatus status = validate_for_cpu(context, module, given);
    if (status != WHORL_OK)
        return status;
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlCompileOptions options;
        read_options(&job, &options, sizeof options, given);
        CodeGenerator *backend = backend_for(&job, NULL);
        CpuKernel compiled = kernel_of_module(&job, module, &options, backend->target);
        generate(backend, translate(backend, compiled, "kernel"), LLVMObjectFile);
        Arena *arena = arena_new(&job);
        const CpuDescription *description = arena_copy(arena, compiled.description.data, compiled.description.size);
        WhorlKernel *made =
            kernel_new(arena, description, load_code(backend, compiled.code->module->functions.count > 1));
        made->module = options.check ? module : NULL;
        made->release = release_jit;
        made->owner = backend->jit;
        backend->jit = NULL;
        arena_keep(arena);
        *kernel = made;
    }
    return job_end(&job);
}

static void add_description(CpuKernel kernel, const char *name)
{
    LirModule *lir = kernel.code->module;
    LirValue *bytes = lir_bytes(lir, kernel.description);
    LirGlobal *global = lir_global_new(lir, str_of(arena_format(lir->arena, "%s_description", name)), bytes->type, 0);
    global->initializer = bytes;
    global->constant = true;
    global->value.alignment = _Alignof(CpuDescription);
}

static void write_code(CodeGenerator *backend, LLVMModuleRef module, WhorlCodeForm form, WhorlSink sink)
{
    if (form == WHORL_CODE_LLVM) {
        const char *text = take_message(backend, LLVMPrintModuleToString(module));
        sink_write(backend->job, sink, text, strlen(text));
        return;
    }
    generate(backend, module, form == WHORL_CODE_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile);
    sink_write(backend->job, sink, LLVMGetBufferStart(backend->code), LLVMGetBufferSize(backend->code));
}

WhorlStatus whorl_kernel_write(WhorlContext *context, const WhorlModule *module, const WhorlCompileOptions *given,
                               const WhorlObjectOptions *given_object, WhorlSink object, WhorlSink header)
{
    WhorlStatus status = validate_for_cpu(context, module, given);
    if (status != WHORL_OK)
        return status;
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlCompileOptions options;
        WhorlObjectOptions output;
        read_options(&job, &options, sizeof options, given);
        read_options(&job, &output, sizeof output, given_object);
        const char *name = kernel_symbol_prefix(&job, output.name);
        CodeGenerator *backend = backend_for(&job, output.cpu);
        CpuKernel compiled = kernel_of_module(&job, module, &options, backend->target);
        add_description(compiled, name);
        write_code(backend, translate(backend, compiled, name), output.form, object);
        if (header.write)
            write_kernel_header(&job, (const CpuDescription *)compiled.description.data, name, header);
    }
    return job_end(&job);
}
