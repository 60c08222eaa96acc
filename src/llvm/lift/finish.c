/* Finishes the module within the target's version and extensions.
 *
 * What the target lacks is found in the finished words, where the author never looks. So each such error is told again
 * of the IR that the instruction came from. */
#include "llvm/lift/lifter.h"

typedef struct Finish {
    Builder *b;
    FinishOptions options;
    Module *module;
} Finish;

static void finish(Job *job, void *data)
{
    (void)job;
    Finish *attempt = data;
    attempt->module = builder_finish(attempt->b, &attempt->options);
}

/* By id: the first instruction or symbol that each was made for. */
static const LirValue **origins_of_ids(Lifter *f)
{
    const LirValue **origins = NEW_ARRAY(f->arena, const LirValue *, f->b->bound);
    VEC_EACH(LirGlobal *, global, &f->lir->globals)
        origins[*lift_cell(f, &f->ids, (*global)->value.id)] = &(*global)->value;
    VEC_EACH(LirFunction *, function, &f->lir->functions) {
        origins[*lift_cell(f, &f->ids, (*function)->value.id)] = &(*function)->value;
        for (uint32_t i = 0; i < (*function)->signature->count; i++)
            origins[*lift_cell(f, &f->ids, (*function)->parameters[i]->id)] = &(*function)->value;
    }
    LEGAL_EACH_INST(inst, f->lir) {
        Id id = *lift_cell(f, &f->ids, inst->id);
        origins[id] = origins[id] ? origins[id] : inst;
    }
    origins[0] = NULL;
    return origins;
}

static const LirValue *first_without_result(const LirValue *function, Opcode opcode)
{
    LIR_EACH_BLOCK(block, (const LirFunction *)function)
        LIR_EACH_INST(inst, block)
            if (lir_is_spirv(inst, KindOp, opcode))
                return inst;
    return function;
}

/* An annotation is blamed on its target, and a type or a constant on the first thing that depends on it. */
static const LirValue *origin_of(Lifter *f, const Module *module, const LirValue **origins, Inst culprit)
{
    bool annotates = inst_entry(culprit)->inst_class == ClassAnnotation || inst_opcode(culprit) == OpExecutionMode ||
                     inst_opcode(culprit) == OpExecutionModeId;
    Id id = annotates ? culprit[Decorate_Target] : inst_result(culprit);
    if (origins[id])
        return origins[id];
    uint64_t *depends = bits_new(f->arena, f->b->bound);
    bits_add(depends, id);
    const LirValue *function = NULL;
    EACH_INST(inst, module) {
        function = inst_opcode(inst) == OpFunction ? origins[inst_result(inst)] : function;
        if (inst == culprit && function && !id)
            return first_without_result(function, inst_opcode(culprit));
        EACH_ID_USE(index, module, inst) {
            if (!bits_has(depends, inst[index]) || (!function && !inst_result(inst)))
                continue;
            if (origins[inst_result(inst)] || (function && !inst_result(inst)))
                return inst_result(inst) ? origins[inst_result(inst)] : function;
            bits_add(depends, inst_result(inst));
        }
    }
    return NULL;
}

static _Noreturn void retell_errors(Lifter *f, size_t first)
{
    Job *job = f->l->job;
    const Module *module = builder_finish(f->b, NULL); /* As inference saw it, with no interfaces yet. */
    const LirValue **origins = origins_of_ids(f);
    VEC(const char *) messages = {0};
    for (size_t i = first; i < job->context->diagnostic_count; i++) {
        const WhorlDiagnostic *error = job->context->diagnostics[i];
        bool is_placed = error->has_word && error->word < module->word_count;
        const LirValue *origin = is_placed ? origin_of(f, module, origins, module->words + error->word) : NULL;
        const char *message = arena_format(f->arena, "%s%s%s", origin ? legalize_describe(f->l, origin) : "",
                                           origin ? ": " : "", error->message);
        vec_push(f->arena, &messages, message);
    }
    forget_diagnostics(job->context, first);
    job->error_count = 0;
    VEC_EACH(const char *, message, &messages)
        report(job, place_of_file(f->lir->source), "%s", *message);
    job->status = WHORL_UNSUPPORTED;
    job_stop(job);
}

/* LLVM changes no type in a shader's interface. So where the IR lists capabilities, it has those for narrow types in
 * memory that the original had, and validators let a module with Int16 or Int8 leave them out. */
static CapabilityBits settled_capabilities(const Lifter *f)
{
    static const uint16_t STORAGE[] = {
        CapabilityStorageBuffer16BitAccess,
        CapabilityUniformAndStorageBuffer16BitAccess,
        CapabilityStoragePushConstant16,
        CapabilityStorageBuffer8BitAccess,
        CapabilityUniformAndStorageBuffer8BitAccess,
        CapabilityStoragePushConstant8,
    };
    CapabilityBits settled = {0};
    bool is_listed = legalize_states(f->l, CapabilityShader);
    for (size_t i = 0; is_listed && i < COUNT_OF(STORAGE); i++)
        bits_add(settled.bits, entry_index(entry_by_value(KindCapability, STORAGE[i])));
    return settled;
}

const Module *lift_finish(Lifter *f, WhorlEnv env)
{
    InferTarget target = {env,           .raise_version = true, .keep_declared = true,
                          f->l->allowed, "--spirv-ext=+",       settled_capabilities(f)};
    Finish attempt = {f->b, {.infer = true, .list_interfaces = true, .target = target}};
    size_t earlier = f->l->job->context->diagnostic_count;
    if (!job_attempt(f->l->job, finish, &attempt))
        retell_errors(f, earlier);
    return attempt.module;
}
