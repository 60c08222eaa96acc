/* Makes llvm.trap end the invocation, where no extension can stop the whole program.
 *
 * The trap sets a flag and returns, and so does each caller in turn when it finds the flag set. A shader keeps the flag
 * in a private variable. A kernel has no such storage, so there a function that is called takes the flag's address as
 * one more parameter, and its symbol stays behind as a wrapper with the old signature. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

typedef struct Callable {
    VEC(LirFunction *) callers;
    LirFunction *code; /* If it may trap: the function that has its blocks. */
} Callable;

typedef struct Unwinder {
    LirLegalizer *l;
    LIR_TABLE(Callable) callables; /* By function. */
    VEC(LirFunction *) trapping;
    LirValue *private_flag; /* A shader's. */
} Unwinder;

static Callable *callable_of(Unwinder *u, const LirFunction *function)
{
    return lir_at(&u->callables, &function->value);
}

static LirFunction *direct_callee(const LirValue *inst)
{
    LirFunction *callee = lir_callee(inst);
    return callee && callee->signature->count == inst->count ? callee : NULL;
}

static void record_trapping(Unwinder *u, LirFunction *function)
{
    if (!callable_of(u, function)->code)
        vec_push(u->l->arena, &u->trapping, function);
    callable_of(u, function)->code = function;
}

static void find_trapping(Unwinder *u)
{
    LirLegalizer *l = u->l;
    LEGAL_EACH_INST(inst, l->module) {
        if (legal_is_trap(inst))
            record_trapping(u, inst->block->function);
        else if (direct_callee(inst))
            vec_push(l->arena, &callable_of(u, direct_callee(inst))->callers, inst->block->function);
    }
    for (uint32_t i = 0; i < u->trapping.count; i++)
        VEC_EACH(LirFunction *, caller, &callable_of(u, u->trapping.items[i])->callers)
            record_trapping(u, *caller);
}

static LirValue *new_flag(LirBuilder *b)
{
    LirValue *flag = lir_alloca(b, b->module->i32);
    lir_store(b, flag, lir_i32(b->module, false), 0);
    return flag;
}

/* The arguments and then the flag. */
static LirValue **with_flag(const LirLegalizer *l, LirValue *const *arguments, uint32_t count, LirValue *flag)
{
    LirValues all = {0};
    vec_append(l->arena, &all, arguments, count);
    vec_push(l->arena, &all, flag);
    return all.items;
}

/* Moves the blocks to a new function that also takes the flag. */
static LirFunction *split_off_code(const LirLegalizer *l, LirFunction *wrapper)
{
    LirModule *module = l->module;
    uint32_t count = (uint32_t)wrapper->signature->count;
    VEC(LirType) parameters = {0};
    vec_append(l->arena, &parameters, wrapper->signature->members, count);
    vec_push(l->arena, &parameters, lir_pointer_type(module, spir_space_of(StorageClassFunction)));
    Str name = str_of(arena_format(module->arena, "whorl.trapping.%.*s", STR_ARG(wrapper->value.name)));
    LirFunction *code = lir_function_new(
        module, name, lir_function_type(module, wrapper->signature->element, parameters.items, count + 1));
    code->linkage = LIR_INTERNAL;
    for (uint32_t i = 0; i < count; i++) {
        code->parameters[i] = wrapper->parameters[i];
        wrapper->parameters[i] = lir_clone(module, code->parameters[i]);
    }
    code->first = wrapper->first;
    code->last = wrapper->last;
    code->block_count = wrapper->block_count;
    code->subprogram = wrapper->subprogram;
    code->records = wrapper->records;
    LIR_EACH_BLOCK(block, code)
        block->function = code;

    wrapper->first = wrapper->last = NULL;
    wrapper->subprogram = NULL;
    wrapper->records.count = 0;
    LirBuilder b = lir_at_end(lir_block_new(wrapper, NULL));
    LirValue *result = lir_call(&b, code, with_flag(l, wrapper->parameters, count, new_flag(&b)), count + 1);
    lir_ret(&b, result->type == module->void_type ? NULL : result);
    return code;
}

static LirValue *flag_of(Unwinder *u, const LirFunction *function)
{
    const LirFunction *code = callable_of(u, function)->code;
    if (u->private_flag)
        return u->private_flag;
    if (code != function)
        return code->parameters[function->signature->count];
    LirBuilder b = lir_before(code->first->first);
    return new_flag(&b);
}

static void leave_at_trap(LirValue *trap, LirValue *flag, LirBlock *exit)
{
    LirBuilder b = lir_at_end(trap->block);
    lir_split_block(trap->next);
    lir_erase(trap);
    lir_store(&b, flag, lir_i32(b.module, true), 0);
    lir_br(&b, exit);
}

static void leave_after_call(Unwinder *u, LirValue *call, LirValue *flag, LirBlock *exit)
{
    LirBuilder b = lir_at_end(call->block);
    LirBlock *rest = lir_split_block(call->next);
    LirFunction *code = callable_of(u, direct_callee(call))->code;
    if (code->signature->count > call->count) {
        call->operands = with_flag(u->l, call->operands, call->count, flag);
        call->capacity = ++call->count;
        call->callee = &code->value;
    }
    LirValue *has_trapped = lir_compare(&b, LIR_NE, lir_load(&b, b.module->i32, flag, 0), lir_i32(b.module, false));
    lir_cond_br(&b, has_trapped, exit, rest);
}

/* It goes backwards, so that no instruction moves to a new block twice. */
static void unwind(Unwinder *u, const LirFunction *function)
{
    LirFunction *code = callable_of(u, function)->code;
    LirValue *flag = flag_of(u, function);
    LirBlock *exit = lir_block_new(code, NULL);
    LirBuilder b = lir_at_end(exit);
    LirType result = code->signature->element;
    lir_ret(&b, result == b.module->void_type ? NULL : lir_undef(b.module, result));
    for (LirBlock *block = exit->previous; block; block = block->previous) {
        for (LirValue *inst = block->last; inst; inst = inst->previous) {
            if (legal_is_trap(inst))
                leave_at_trap(inst, flag, exit);
            else if (direct_callee(inst) && callable_of(u, direct_callee(inst))->code)
                leave_after_call(u, inst, flag, exit);
        }
    }
}

void legalize_traps(LirLegalizer *l)
{
    Unwinder u = {.l = l, .callables.arena = l->arena};
    find_trapping(&u);
    warn(l->job, place_of_file(l->module->source),
         "%s may trap, which will only make the invocation return from this module's functions; to stop the dispatch "
         "and tell the host, add --spirv-ext=+SPV_KHR_abort",
         legalize_describe(l, &u.trapping.items[0]->value));
    if (l->is_shader) {
        LirGlobal *flag =
            lir_global_new(l->module, STR("whorl.trapped"), l->module->i32, spir_space_of(StorageClassPrivate));
        flag->linkage = LIR_INTERNAL;
        flag->initializer = lir_i32(l->module, false);
        u.private_flag = &flag->value;
    } else {
        VEC_EACH(LirFunction *, function, &u.trapping)
            if (callable_of(&u, *function)->callers.count)
                callable_of(&u, *function)->code = split_off_code(l, *function);
    }
    VEC_EACH(LirFunction *, function, &u.trapping)
        unwind(&u, *function);
}
