/* Makes one function of scalars from an entry point: inlines each call, takes vectors and aggregates apart, and expands
 * what LLVM lacks. An invocation is about to become a lane, so a vector of its own would only be in the way.
 *
 * Phis and results go through variables, which lets an expansion add blocks as it likes. A lowered instruction's
 * scratch holds its parts, in the call that is being inlined. */
#include "run/compiler/flatten/flatten.h"

/* A call that is being inlined. */
typedef struct Frame {
    LirValue *result; /* A variable. */
    LirBlock *after;
    LirFlow flow;
    LirBlocks *lost_loops; /* By block, or NULL: see rounds.c. */
    Map phi_index;
    LirValues phi_variables;
} Frame;

static Parts inline_call(Flattener *f, LirFunction *callee, const Parts *arguments);
static Parts flatten_inst(Flattener *f, const LirValue *inst);

_Noreturn void flat_refuse(Flattener *f, uint32_t word, const char *what)
{
    fail_unsupported(f->k->job, cpu_place(f->k, word), "%s cannot run on the CPU", what);
}

static void define(Flattener *f, LirValue *value, Parts parts)
{
    value->scratch = arena_copy(f->k->scratch, &parts, sizeof parts);
}

Parts flat_parts_of(Flattener *f, LirValue *value)
{
    if (lir_is_constant(value))
        return flat_constant_parts(f, value);
    if (value->op == LIR_GLOBAL)
        return flat_one_part(f, flat_global_pointer(f, lir_as_global(value)));
    if (value->block || value->op == LIR_PARAMETER) {
        if (!value->scratch)
            fail(f->k->job, cpu_place(f->k, f->b.word), "a value is used where its definition does not reach");
        return *(Parts *)value->scratch;
    }
    if (value->op == LIR_FUNCTION || ++f->depth > WHORL_MAX_CALL_DEPTH)
        flat_refuse(f, f->b.word, "this operand");
    Parts parts = flatten_inst(f, value);
    f->depth--;
    return parts;
}

/* A float that its integer cannot hold gives some number, and not poison. */
static LirValue *convert(Flattener *f, LirOp op, LirValue *value, LirType type)
{
    LirBuilder *b = &f->b;
    switch (op) {
    case LIR_PTRTOINT: return lir_resize(b, lir_cast(b, op, value, f->module->i64), type, false);
    case LIR_INTTOPTR:
        if (value->type->width < 64 && !lir_is_constant(value))
            flat_refuse(f, b->word, "a pointer that is made from fewer than 64 bits");
        return lir_cast(b, op, lir_resize(b, value, f->module->i64, false), type);
    case LIR_FPTRUNC: return flat_narrow_float(b, value, type, FPRoundingModeRTE);
    case LIR_FPTOSI:
    case LIR_FPTOUI: return lir_emit(b, LIR_FREEZE, type, LIR_LIST(lir_cast(b, op, value, type)));
    default: return lir_cast(b, op, value, type);
    }
}

static LirValue *as_integer(Flattener *f, LirValue *value)
{
    return value->type->kind == LIR_TYPE_POINTER
               ? lir_cast(&f->b, LIR_PTRTOINT, value, f->module->i64)
               : lir_cast(&f->b, LIR_BITCAST, value, lir_int_type(f->module, value->type->width));
}

static LirValue *flatten_component(Flattener *f, const LirValue *inst, LirType type, LirValue **x)
{
    LirValue *directed = flat_expand_directed(f, lir_primitive_of(inst), type, x, flat_rounding_mode(f, type));
    if (directed)
        return directed;
    if (lir_is_cast(inst->op))
        return convert(f, inst->op, x[0], type);
    if (inst->op == LIR_FREEZE)
        return x[0];
    LirValue *remainder = inst->op == LIR_FREM ? flat_expand_shortcut(f, PRIM_frem, x[0], x[1]) : NULL;
    if (remainder)
        return remainder;
    if (inst->op == LIR_ICMP)
        return lir_compare(&f->b, inst->predicate, as_integer(f, x[0]), as_integer(f, x[1]));
    LirValue *copy = lir_emit(&f->b, inst->op, inst->op == LIR_SELECT ? x[1]->type : type, x, inst->count);
    copy->bits = inst->bits;
    copy->flags = inst->flags & LIR_FAST_MATH;
    return copy;
}

static _Noreturn void refuse_call(Flattener *f, Call call)
{
    uint32_t inst_class = call.inst->spirv.set == KindOp ? opcode_entry(call.opcode)->inst_class : ClassExtension;
    const char *name = value_name((Kind)call.inst->spirv.set, call.opcode);
    if (inst_class == ClassImage)
        fail_unsupported(f->k->job, cpu_place(f->k, f->b.word), "%s: images cannot run on the CPU yet", name);
    flat_refuse(f, f->b.word, name);
}

static Parts flatten_components(Flattener *f, Call call)
{
    const LirValue *inst = call.inst;
    Parts result = flat_new_parts(f, inst->op == LIR_SELECT ? call.arguments[1].count : lir_lanes_of(inst->type));
    for (uint32_t i = 0; i < result.count; i++) {
        LirValue *x[MOST_PRIMITIVE_ARGUMENTS] = {0};
        for (uint32_t operand = 0; operand < inst->count; operand++)
            x[operand] = component(call, operand, i);
        result.items[i] = flatten_component(f, inst, flat_part_type(f, lir_scalar_of(inst->type)), x);
    }
    return result;
}

/* Between vectors of different lengths. */
static Parts regroup_bits(Flattener *f, Parts value, LirType type)
{
    LirBuilder *b = &f->b;
    Parts result = flat_new_parts(f, lir_lanes_of(type));
    LirType scalar = lir_scalar_of(type), bits = lir_int_type(f->module, scalar->width);
    uint32_t from = value.items[0]->type->width;
    for (uint32_t i = 0; i < result.count; i++) {
        LirValue *whole = lir_zero(f->module, bits);
        for (uint32_t at = i * bits->width; at < (i + 1) * bits->width; at += from) {
            LirValue *piece = lir_binary_int(b, LIR_LSHR, as_integer(f, value.items[at / from]), at % from);
            piece = lir_binary_int(b, LIR_SHL, lir_resize(b, piece, bits, false), at % bits->width);
            whole = lir_binary(b, LIR_OR, piece, whole);
        }
        result.items[i] = lir_cast(b, LIR_BITCAST, whole, scalar);
    }
    return result;
}

static Parts copy_parts(Flattener *f, Parts parts)
{
    return (Parts){arena_copy(f->k->scratch, parts.items, parts.count * sizeof *parts.items), parts.count};
}

static Parts flatten_vector_op(Flattener *f, const LirValue *inst, const Parts *arguments)
{
    Parts vector = arguments[0];
    if (inst->op == LIR_SHUFFLE) {
        Parts result = flat_new_parts(f, lir_lanes_of(inst->type));
        for (uint32_t i = 0; i < result.count; i++) {
            uint32_t lane = (uint32_t)MAX(inst->mask[i], 0);
            result.items[i] = arguments[lane >= vector.count].items[lane % vector.count];
        }
        return result;
    }
    bool inserts = inst->op == LIR_INSERT_ELEMENT;
    LirValue *index = arguments[inserts ? 2 : 1].items[0];
    Parts result = inserts ? copy_parts(f, vector) : flat_one_part(f, vector.items[0]);
    for (uint32_t i = 0; i < vector.count; i++) {
        LirValue *chosen = index->op == LIR_INT ? lir_int(f->module, f->module->i1, index->bits == i)
                                                : cpu_compare_int(&f->b, LIR_EQ, index, i);
        LirValue **item = &result.items[inserts ? i : 0];
        *item = lir_select(&f->b, chosen, inserts ? arguments[1].items[0] : vector.items[i], *item);
    }
    return result;
}

static uint32_t first_part(Flattener *f, LirType type, uint32_t member)
{
    uint32_t first = type->kind == LIR_TYPE_ARRAY ? member * flat_count_parts(f, type->element) : 0;
    for (uint32_t i = 0; type->kind == LIR_TYPE_STRUCT && i < member; i++)
        first += flat_count_parts(f, type->members[i]);
    return first;
}

static Parts extract_member(Flattener *f, const LirValue *inst, Parts whole)
{
    LirType type = lir_operand(inst, 0)->type;
    if (!flat_is_boxed(f, type))
        return (Parts){whole.items + first_part(f, type, inst->index), flat_count_parts(f, inst->type)};
    LirValue *member = flat_offset_pointer(f, whole.items[0], flat_member_offset(type, inst->index));
    return flat_is_boxed(f, inst->type) ? flat_one_part(f, member) : flat_load_parts(f, inst->type, member, 0);
}

static Parts insert_member(Flattener *f, const LirValue *inst, Parts whole, Parts member)
{
    if (!flat_is_boxed(f, inst->type)) {
        Parts result = copy_parts(f, whole);
        memcpy(result.items + first_part(f, inst->type, inst->index), member.items,
               member.count * sizeof *member.items);
        return result;
    }
    /* A chain of insertions fills one box. */
    const LirValue *old = lir_operand(inst, 0);
    if (old->op != LIR_INSERT_VALUE || old->block != inst->block || map_get(&f->uses, old->id) != 1)
        whole = flat_load_parts(f, inst->type, whole.items[0], 0);
    LirValue *address = flat_offset_pointer(f, whole.items[0], flat_member_offset(inst->type, inst->index));
    flat_store_parts(f, lir_operand(inst, 1)->type, address, member, 0);
    return whole;
}

/* 1 or 0. */
static LirValue *is_past_end(Flattener *f, LirValue *index, uint64_t count)
{
    LirValue *passes = cpu_compare_int(&f->b, LIR_UGE, lir_resize(&f->b, index, f->module->i64, true), count);
    return lir_cast(&f->b, LIR_ZEXT, passes, f->module->i64);
}

static LirValue *flatten_address(Flattener *f, const LirValue *inst, const Parts *arguments)
{
    LirType type = inst->pointee;
    LirValue *pointer = flat_element_pointer(f, arguments[0].items[0], arguments[1].items[0], type->size);
    for (uint32_t i = 2; i < inst->count; i++) {
        LirValue *index = arguments[i].items[0];
        pointer = type->kind == LIR_TYPE_STRUCT ? flat_offset_pointer(f, pointer, type->offsets[index->bits])
                                                : flat_element_pointer(f, pointer, index, type->element->size);
        if (f->k->options.check && !f->k->description.is_opencl && type->kind != LIR_TYPE_STRUCT)
            pointer =
                flat_element_pointer(f, pointer, is_past_end(f, index, type->count), (uint64_t)1 << CPU_BAD_INDEX_BIT);
        type = lir_member_type(type, index->bits);
    }
    return pointer;
}

static LirValue *flatten_variable(Flattener *f, const LirValue *inst)
{
    if (flat_table_of(f, inst))
        return flat_data_pointer(f, flat_table_of(f, inst));
    LirValue *variable = lir_alloca(&f->b, inst->pointee);
    variable->name = inst->name;
    return variable;
}

/* Whether a value of the type, which is not boxed, has such parts. */
static bool has_parts(Flattener *f, LirType type, LirValue *const *parts)
{
    if (!lir_is_aggregate(type)) {
        for (uint32_t i = 0; i < lir_lanes_of(type); i++) {
            if (parts[i]->type != flat_part_type(f, lir_scalar_of(type)))
                return false;
        }
        return true;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        LirType member = type->kind == LIR_TYPE_STRUCT ? type->members[i] : type->element;
        uint32_t count = flat_count_parts(f, member);
        if (count && !has_parts(f, member, parts))
            return false;
        parts += count;
    }
    return true;
}

/* By default the validator lets some instructions have a result of any type, which their expansions would not give. */
static Parts checked_result(Flattener *f, Call call, Parts result)
{
    LirType type = call.inst->type;
    if (type->kind == LIR_TYPE_VOID)
        return result;
    bool fits =
        !flat_is_boxed(f, type) && result.count == flat_count_parts(f, type) && has_parts(f, type, result.items);
    if (!fits)
        fail(f->k->job, cpu_place(f->k, f->b.word), "%s cannot give a result of this type",
             value_name((Kind)call.inst->spirv.set, call.opcode));
    return result;
}

static Parts flatten_spirv(Flattener *f, Call call)
{
    Parts result = {0};
    for (uint32_t i = 0; i < call.inst->count; i++)
        if (!call.arguments[i].count || flat_is_boxed(f, lir_operand(call.inst, i)->type))
            refuse_call(f, call);
    if (flat_expand_memory(f, call, &result) || flat_expand_group(f, call, &result) ||
        flat_expand_meaning(f, call, &result))
        return result;
    refuse_call(f, call);
}

static Parts flatten_inst(Flattener *f, const LirValue *inst)
{
    if (inst->op == LIR_STORE && flat_table_of(f, lir_operand(inst, 0)))
        return (Parts){0};
    Parts *arguments = NEW_UNSET(f->k->scratch, Parts, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        arguments[i] = flat_parts_of(f, lir_operand(inst, i));
    Call call = {inst, inst->spirv.opcode, arguments};
    switch (inst->op) {
    case LIR_EXTRACT_ELEMENT:
    case LIR_INSERT_ELEMENT:
    case LIR_SHUFFLE: return flatten_vector_op(f, inst, arguments);
    case LIR_EXTRACT_VALUE: return extract_member(f, inst, arguments[0]);
    case LIR_INSERT_VALUE: return insert_member(f, inst, arguments[0], arguments[1]);
    case LIR_GEP: return flat_one_part(f, flatten_address(f, inst, arguments));
    case LIR_ALLOCA: return flat_one_part(f, flatten_variable(f, inst));
    case LIR_LOAD: return flat_load_parts(f, inst->type, argument(call, 0), inst->flags & LIR_VOLATILE);
    case LIR_STORE:
        flat_store_parts(f, lir_operand(inst, 1)->type, argument(call, 0), arguments[1], inst->flags & LIR_VOLATILE);
        return (Parts){0};
    case LIR_CALL: return inline_call(f, lir_as_function(inst->callee), arguments);
    case LIR_SPIRV: return checked_result(f, call, flatten_spirv(f, call));
    default: break;
    }
    if (lir_is_intrinsic(inst, "llvm.memcpy")) {
        flat_copy_bytes(f, argument(call, 0), argument(call, 1), argument(call, 2));
        return (Parts){0};
    }
    if (inst->op == LIR_BITCAST && arguments[0].count != lir_lanes_of(inst->type))
        return regroup_bits(f, arguments[0], inst->type);
    return flatten_components(f, call);
}

static LirValue *phi_variable(Flattener *f, Frame *frame, const LirValue *phi)
{
    uint32_t *cell = map_at(f->k->scratch, &frame->phi_index, phi->id);
    if (!*cell) {
        vec_push(f->k->scratch, &frame->phi_variables, flat_variable(f, phi->type));
        *cell = frame->phi_variables.count;
    }
    return frame->phi_variables.items[*cell - 1];
}

/* The cases that share a target share a branch, so that its lanes arrive together. */
static void flatten_switch(Flattener *f, const LirValue *inst)
{
    LirValue *selector = flat_parts_of(f, lir_operand(inst, 0)).items[0], *matches = NULL;
    for (uint32_t i = 1; i < inst->count; i++) {
        LirValue *equal = lir_compare(&f->b, LIR_EQ, selector, lir_operand(inst, i));
        matches = matches ? lir_binary(&f->b, LIR_OR, matches, equal) : equal;
        if (i + 1 < inst->count && inst->targets[i + 1] == inst->targets[i])
            continue;
        LirBlock *next = lir_block_new(f->k->function, NULL);
        lir_cond_br(&f->b, matches, inst->targets[i]->scratch, next);
        f->b.block = next;
        matches = NULL;
    }
    lir_br(&f->b, inst->targets[0]->scratch);
}

static void flatten_branch(Flattener *f, Frame *frame, const LirValue *inst)
{
    if (frame->lost_loops)
        flat_keep_in_loops(f, &frame->lost_loops[inst->block->id]);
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
        lir_cond_br(&f->b, flat_parts_of(f, lir_operand(inst, 0)).items[0], inst->targets[0]->scratch,
                    inst->targets[1]->scratch);
    else if (inst->op == LIR_SWITCH)
        flatten_switch(f, inst);
    else
        lir_br(&f->b, inst->op == LIR_BR ? inst->targets[0]->scratch : frame->after);
}

/* A trap ends its invocation at once, and the runtime ends the others soon after. */
static void flatten_trap(Flattener *f)
{
    const Position *at = &f->position;
    cpu_hook(f->k, &f->b, (CpuSite){CPU_TRAP},
             LIR_LIST(cpu_true(f->module), at->index, at->group[0], at->group[1], at->group[2]));
    lir_br(&f->b, f->end);
    f->b.block = lir_block_new(f->k->function, NULL);
}

static void flatten_block(Flattener *f, Frame *frame, const LirBlock *block)
{
    f->b.block = block->scratch;
    LIR_EACH_INST(inst, block) {
        f->b.line = inst->line;
        f->b.word = inst->word;
        if (inst->op == LIR_PHI)
            define(f, inst, flat_load_parts(f, inst->type, phi_variable(f, frame, inst), 0));
        else if (lir_is_spirv(inst, KindOp, OpAbortKHR))
            flatten_trap(f);
        else if (lir_is_terminator(inst->op))
            flatten_branch(f, frame, inst);
        else
            define(f, inst, flat_flush_result(f, inst, flatten_inst(f, inst)));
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

/* While it is being inlined, a function's scratch is its frame. */
static Parts inline_call(Flattener *f, LirFunction *callee, const Parts *arguments)
{
    if (!callee->first)
        fail(f->k->job, cpu_place(f->k, f->b.word), "%.*s is imported: link its module in first",
             STR_ARG(callee->value.name));
    if (callee->value.scratch)
        flat_refuse(f, f->b.word, "a recursive call");
    if (++f->depth > WHORL_MAX_CALL_DEPTH)
        fail_with(f->k->job, WHORL_TOO_LARGE, cpu_place(f->k, f->b.word), "calls are nested more than %u deep",
                  WHORL_MAX_CALL_DEPTH);
    LirType type = callee->signature->element;
    Frame frame = {type->kind == LIR_TYPE_VOID ? NULL : flat_variable(f, type), lir_block_new(f->k->function, NULL)};
    callee->value.scratch = &frame;
    pass_arguments(f, callee, arguments);
    frame.flow = lir_flow(f->k->scratch, callee);
    if (f->uses_subgroups)
        frame.lost_loops = flat_find_lost_loops(f, callee, &frame.flow);
    VEC_EACH(LirBlock *, block, &frame.flow.order)
        (*block)->scratch = lir_block_new(f->k->function, NULL);
    lir_br(&f->b, callee->first->scratch);
    VEC_EACH(LirBlock *, block, &frame.flow.order)
        flatten_block(f, &frame, *block);
    f->b.block = frame.after;
    callee->value.scratch = NULL;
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
        inline_call(f, *function, NULL);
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
        inline_call(f, entry, arguments);
        return;
    }
    cpu_add_site(f->k, &f->b, (CpuSite){.kind = CPU_INITIALIZERS});
    LirBlock *after = flat_open_if(f, cpu_compare_int(&f->b, LIR_EQ, cpu_input(&f->b, CPU_PHASE), CPU_PHASE_MAIN));
    inline_call(f, entry, arguments);
    flat_close_if(f, after);
}

void cpu_flatten(Kernel *k)
{
    LirModule *module = k->module;
    Flattener f = {k, module, .part_counts = NEW_ARRAY(k->scratch, uint32_t, module->types.count)};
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
