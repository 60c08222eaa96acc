/* Makes one function of scalars from an entry point: inlines each call, takes vectors and aggregates apart, and expands
 * what LLVM lacks. An invocation is about to become a lane, so a vector of its own would only be in the way.
 *
 * Phis and results go through variables, which lets an expansion add blocks as it likes. */
#include "run/compiler/flatten/flatten.h"

/* A call that is being inlined. */
typedef struct Frame {
    LirValue *result; /* A variable. */
    LirBlock *after;
    LirFlow flow;
    LirBlocks *lost_loops; /* By block, or NULL: see convergence.c. */
    LirBlock **blocks;     /* By id: what each has become. */
    CpuValueMap phi_variables;
} Frame;

static void define(Flattener *f, LirValue *value, Parts parts)
{
    *lir_at(&f->parts, value) = parts.items ? parts : flat_new_parts(f, 0);
}

static LirValue *phi_variable(Flattener *f, Frame *frame, const LirValue *phi)
{
    LirValue **variable = lir_at(&frame->phi_variables, phi);
    return *variable ? *variable : (*variable = flat_variable(f, phi->type));
}

/* The cases that share a target share a branch, so that its lanes arrive together. */
static void flatten_switch(Flattener *f, const Frame *frame, const LirValue *inst)
{
    LirValue *selector = flat_parts_of(f, lir_operand(inst, 0)).items[0], *matches = NULL;
    for (uint32_t i = 1; i < inst->count; i++) {
        LirValue *equal = lir_compare(&f->b, LIR_EQ, selector, lir_operand(inst, i));
        matches = matches ? lir_binary(&f->b, LIR_OR, matches, equal) : equal;
        if (i + 1 < inst->count && inst->targets[i + 1] == inst->targets[i])
            continue;
        LirBlock *next = lir_block_new(f->k->function, NULL);
        lir_cond_br(&f->b, matches, frame->blocks[inst->targets[i]->id], next);
        f->b.block = next;
        matches = NULL;
    }
    lir_br(&f->b, frame->blocks[inst->targets[0]->id]);
}

static void flatten_branch(Flattener *f, Frame *frame, const LirValue *inst)
{
    if (frame->lost_loops)
        flat_keep_in_loops(f, &frame->lost_loops[inst->block->id], frame->blocks);
    VEC_EACH(LirBlock *, target, &frame->flow.nodes[inst->block->id].successors)
        LIR_EACH_PHI(phi, *target) {
            LirValue *value = lir_incoming(phi, inst->block);
            if (value)
                flat_store_parts(f, phi->type, phi_variable(f, frame, phi), flat_parts_of(f, value), 0);
        }
    if (inst->op == LIR_UNREACHABLE && f->k->options.check)
        cpu_hook(f->k, &f->b, (CpuSite){CPU_UNREACHABLE}, LIR_LIST(cpu_true(f->module)));
    if (inst->op == LIR_RET && inst->count)
        flat_store_parts(f, lir_operand(inst, 0)->type, frame->result, flat_parts_of(f, lir_operand(inst, 0)), 0);
    if (inst->op == LIR_COND_BR)
        lir_cond_br(&f->b, flat_parts_of(f, lir_operand(inst, 0)).items[0], frame->blocks[inst->targets[0]->id],
                    frame->blocks[inst->targets[1]->id]);
    else if (inst->op == LIR_SWITCH)
        flatten_switch(f, frame, inst);
    else
        lir_br(&f->b, inst->op == LIR_BR ? frame->blocks[inst->targets[0]->id] : frame->after);
}

void flat_trap_if(Flattener *f, LirValue *condition, const char *cause)
{
    const InvocationIds *at = &f->position;
    cpu_hook(f->k, &f->b, (CpuSite){CPU_TRAP, .text = cpu_string(f->k, str_of(cause))},
             LIR_LIST(condition, at->index, at->group[0], at->group[1], at->group[2]));
}

/* An abort ends its invocation at once. */
static void flatten_abort(Flattener *f)
{
    flat_trap_if(f, cpu_true(f->module), "");
    lir_br(&f->b, f->end);
    f->b.block = lir_block_new(f->k->function, NULL);
}

static void flatten_block(Flattener *f, Frame *frame, const LirBlock *block)
{
    f->b.block = frame->blocks[block->id];
    LIR_EACH_INST(inst, block) {
        f->b.line = inst->line;
        f->b.word = inst->word;
        if (inst->op == LIR_PHI)
            define(f, inst, flat_load_parts(f, inst->type, phi_variable(f, frame, inst), 0));
        else if (lir_is_spirv(inst, KindOp, OpAbortKHR))
            flatten_abort(f);
        else if (lir_is_terminator(inst->op))
            flatten_branch(f, frame, inst);
        else
            define(f, inst, flat_flush_result(f, inst, flat_instruction(f, inst)));
    }
}

static void pass_arguments(Flattener *f, const LirFunction *callee, const Parts *arguments)
{
    for (uint32_t i = 0; i < callee->signature->count; i++) {
        const LirAttribute *by_value = lir_attribute(callee->parameters[i]->attributes, "byval");
        LirValue *copy = by_value ? flat_variable(f, by_value->type) : NULL;
        if (copy)
            flat_copy_bytes(f, copy, arguments[i].items[0], lir_int(f->module, f->module->i64, by_value->type->size));
        define(f, callee->parameters[i], copy ? flat_one_part(f, copy) : arguments[i]);
    }
}

Parts flat_inline_call(Flattener *f, LirFunction *callee, const Parts *arguments)
{
    if (!callee->first)
        fail(f->k->job, cpu_place(f->k, f->b.word), "%.*s is imported: link its module in first",
             STR_ARG(callee->value.name));
    if (lir_get(&f->is_active, &callee->value))
        flat_refuse(f, f->b.word, "a recursive call");
    if (++f->depth > WHORL_MAX_CALL_DEPTH)
        fail_with(f->k->job, WHORL_TOO_LARGE, cpu_place(f->k, f->b.word), "calls are nested more than %u deep",
                  WHORL_MAX_CALL_DEPTH);
    LirType type = callee->signature->element;
    Frame frame = {type->kind == LIR_TYPE_VOID ? NULL : flat_variable(f, type), lir_block_new(f->k->function, NULL)};
    frame.blocks = NEW_ARRAY(f->k->scratch, LirBlock *, callee->block_count);
    frame.phi_variables.arena = f->k->scratch;
    *lir_at(&f->is_active, &callee->value) = true;
    pass_arguments(f, callee, arguments);
    frame.flow = lir_flow(f->k->scratch, callee);
    if (f->uses_subgroups)
        frame.lost_loops = flat_find_lost_loops(f, callee, &frame.flow);
    VEC_EACH(LirBlock *, block, &frame.flow.order)
        frame.blocks[(*block)->id] = lir_block_new(f->k->function, NULL);
    lir_br(&f->b, frame.blocks[callee->first->id]);
    VEC_EACH(LirBlock *, block, &frame.flow.order)
        flatten_block(f, &frame, *block);
    f->b.block = frame.after;
    *lir_at(&f->is_active, &callee->value) = false;
    f->depth--;
    return frame.result ? flat_load_parts(f, type, frame.result, 0) : (Parts){0};
}

/* Inlines the module's other functions that have this execution mode, and returns whether there are any. */
static bool run_in_phase(Flattener *f, uint32_t mode, CpuPhase phase)
{
    const CpuSource *source = f->k->source;
    LirBlock *after = NULL;
    VEC_EACH(LirFunction *, function, &f->module->functions) {
        uint32_t word = (*function)->value.word;
        if (!word || *function == source->function ||
            !find_mode(source->annotations, inst_result(source->module->words + word), mode))
            continue;
        if ((*function)->signature->count)
            flat_refuse(f, word, "an initializer or a finalizer with parameters");
        if (!after) {
            LirValue *is_due = cpu_compare_int(&f->b, LIR_EQ, cpu_input(&f->b, CPU_PHASE), phase);
            LirValue *is_first = cpu_compare_int(&f->b, LIR_EQ, f->position.index, 0);
            is_first = lir_binary(&f->b, LIR_AND, is_first, cpu_compare_int(&f->b, LIR_EQ, f->position.group[0], 0));
            after = flat_open_if(f, lir_binary(&f->b, LIR_AND, is_due, is_first));
        }
        flat_inline_call(f, *function, NULL);
    }
    if (after)
        flat_close_if(f, after);
    return after;
}

static void run_entry_point(Flattener *f)
{
    LirFunction *entry = f->k->source->function;
    Parts *arguments = NEW_UNSET(f->k->scratch, Parts, entry->signature->count);
    for (uint32_t i = 0; i < entry->signature->count; i++)
        arguments[i] = flat_kernel_argument(f, i);
    bool has_phases = run_in_phase(f, ExecutionModeInitializer, CPU_PHASE_INITIALIZE);
    has_phases |= run_in_phase(f, ExecutionModeFinalizer, CPU_PHASE_FINALIZE);
    if (!has_phases) {
        flat_inline_call(f, entry, arguments);
        return;
    }
    cpu_add_site(f->k, &f->b, (CpuSite){.kind = CPU_INITIALIZERS});
    LirBlock *after = flat_open_if(f, cpu_compare_int(&f->b, LIR_EQ, cpu_input(&f->b, CPU_PHASE), CPU_PHASE_MAIN));
    flat_inline_call(f, entry, arguments);
    flat_close_if(f, after);
}

void cpu_flatten(Kernel *k)
{
    LirModule *module = k->module;
    Flattener f = {k, module, .part_counts = NEW_ARRAY(k->scratch, uint32_t, module->types.count)};
    f.globals.arena = f.parts.arena = f.is_active.arena = k->scratch;
    flat_survey(&f);
    flat_read_float_modes(&f);
    LirType parameters[] = {k->pointer_type, k->pointer_type, module->i32, module->i32, module->i32, module->i32};
    k->function = lir_function_new(module, STR("kernel"),
                                   lir_function_type(module, module->void_type, parameters, CPU_PARAMETER_COUNT));
    f.b = lir_at_end(lir_block_new(k->function, NULL));
    flat_declare_resources(&f);
    f.end = flat_open_if(&f, flat_place_invocation(&f));
    LirBlock *body = lir_block_new(k->function, NULL);
    f.prologue = f.b.block;
    f.b.block = body;
    run_entry_point(&f);
    flat_close_if(&f, f.end);
    lir_ret(&f.b, NULL);
    f.b.block = f.prologue;
    lir_br(&f.b, body);
    flat_write_global_data(&f);
}
