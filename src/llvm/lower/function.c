/* Functions' bodies: blocks, phis, branches and calls. Each reachable block becomes one of LIR's. */
#include "llvm/lower/debug.h"

typedef struct Body {
    const Function *function;
    Cfg cfg;
    LirBlock **blocks; /* By index; NULL for those that are not reached. */
    VEC(Inst) phis;
    SourcePosition position;
    Id file; /* The last one that was looked up, and its index. */
    uint32_t file_index;
} Body;

static LirValue *lower_call(Lowering *l)
{
    const Function *callee = function_by_id(&l->functions, l->inst[FunctionCall_Function]);
    if (!callee)
        lower_refuse(l, "it calls no function");
    uint32_t count = inst_size(l->inst) - FunctionCall_Arguments;
    LirValue **arguments = NEW_UNSET(l->scratch, LirValue *, count);
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = lower_operand(l, FunctionCall_Arguments + i);
        lower_attach_variable_type(l, arguments[i]);
    }
    return lir_call(&l->b, lower_declare_function(l, callee), arguments, count);
}

static void check_address_fits(const Lowering *l)
{
    if (type_is_pointer(l->module, inst_type(l->inst)) &&
        !type_is_pointer(l->module, lower_operand_type(l, ConvertUToPtr_IntegerValue)))
        lower_require_wide_pointers(l, "make a pointer from a number");
}

LirValue *lower_operation(Lowering *l)
{
    LirValue *value = NULL;
    InstClass inst_class = (InstClass)inst_entry(l->inst)->inst_class;
    if (inst_class != ClassExtension && lower_must_be_call(l))
        return lower_builtin(l);
    if (inst_class == ClassConversion)
        check_address_fits(l);
    switch (inst_class) {
    case ClassMemory:
        value = lower_access(l);
        value = value ? value : lower_address(l);
        break;
    case ClassComposite: value = lower_composite(l); break;
    case ClassExtension: return lower_extended(l);
    case ClassAtomic:
    case ClassImage: break;
    default: value = lower_arithmetic(l); break;
    }
    return value ? value : lower_builtin(l);
}

static uint32_t index_of_label(Lowering *l, const Body *body, Id label)
{
    uint32_t index = block_index(&l->functions, body->function, label);
    if (index == NO_NODE)
        lower_refuse(l, "it names no block of its function");
    return index;
}

static LirBlock *target_at(Lowering *l, const Body *body, uint32_t index)
{
    LirBlock *target = body->blocks[index_of_label(l, body, l->inst[index])];
    if (!target || target == l->function->first)
        lower_refuse(l, "it branches to the first block, or does not end its own");
    return target;
}

static LirValue *lower_switch(Lowering *l, const Body *body)
{
    Inst inst = l->inst;
    LirValue *selector = lower_operand(l, Switch_Selector);
    if (selector->type->kind != LIR_TYPE_INT || selector->type->width > 64)
        lower_fail(l, WHORL_UNSUPPORTED, "the selector is no integer of up to 64 bits");
    LirValue *branch = lir_switch(&l->b, selector, target_at(l, body, Switch_Default));
    uint32_t words = selector->type->width > 32 ? 2 : 1;
    Map literals = {0};
    for (uint32_t at = Switch_Target; at + words < inst_size(inst); at += words + 1) {
        LirValue *literal = lir_int(l->lir, selector->type, inst_number(inst, at) & low_bits(32 * words));
        /* Validators let this pass, but LLVM does not. */
        if (!l->for_cpu && (*map_at(l->scratch, &literals, literal->id))++)
            lower_refuse(l, "two of its literals are equal");
        lir_add_edge(l->lir, branch, literal, target_at(l, body, at + words));
    }
    return branch;
}

static LirValue *lower_terminator(Lowering *l, const Body *body)
{
    switch (inst_opcode(l->inst)) {
    case OpBranch: return lir_br(&l->b, target_at(l, body, Branch_TargetLabel));
    case OpBranchConditional:
        return lir_cond_br(&l->b, lower_operand(l, BranchConditional_Condition),
                           target_at(l, body, BranchConditional_TrueLabel),
                           target_at(l, body, BranchConditional_FalseLabel));
    case OpSwitch: return lower_switch(l, body);
    case OpReturn: return lir_ret(&l->b, NULL);
    case OpReturnValue: return lir_ret(&l->b, lower_operand(l, ReturnValue_Value));
    default: lower_builtin(l); FALLTHROUGH;
    case OpUnreachable: return lir_emit(&l->b, LIR_UNREACHABLE, l->lir->void_type, NULL, 0);
    }
}

static LirValue *lower_instruction(Lowering *l, Body *body)
{
    switch (inst_opcode(l->inst)) {
    case OpNop:
    case OpLine:
    case OpNoLine:
    case OpSelectionMerge:
    case OpLoopMerge:
    case OpLoopControlINTEL:
    case OpLifetimeStart:
    case OpLifetimeStop:
    case OpFunctionEnd: return NULL;
    case OpUndef: return lower_undefined(l, inst_type(l->inst), lower_result_type(l));
    case OpFunctionCall: return lower_call(l);
    case OpPhi:
        vec_push(l->scratch, &body->phis, l->inst);
        return lir_emit(&l->b, LIR_PHI, lower_result_type(l), NULL, 0);
    default: return opcode_is_terminator(inst_opcode(l->inst)) ? lower_terminator(l, body) : lower_operation(l);
    }
}

uint32_t lower_file(Lowering *l, Id name)
{
    Str path = string_of(l->module, name);
    return lir_file(l->lir, path.size ? path : STR("<unnamed>"));
}

static void follow_source(Lowering *l, Body *body, Inst inst)
{
    source_position_step(l->module, &body->position, inst);
    if (body->position.line && (body->position.file != body->file || !body->file)) {
        body->file = body->position.file;
        body->file_index = lower_file(l, body->file);
    }
    l->b.line = (LirLine){body->file_index, body->position.line, body->position.column, l->b.line.scope};
    if (l->debug)
        lower_debug_instruction(l, inst);
    if (!l->function->value.line.line)
        l->function->value.line = l->b.line;
}

/* `fresh` says that the instruction made the value, and did not merely pass one on. */
static void define(Lowering *l, Id id, LirValue *value, bool fresh)
{
    Lowered *result = lowered(l, id);
    result->value = value;
    result->owner = l->function;
    const Annotated *annotated = annotated_id(l->annotations, id);
    if (!fresh || value->type->kind == LIR_TYPE_VOID)
        return;
    if ((value->op == LIR_PHI || value->op == LIR_SELECT) && lowered(l, id_type(l->module, id))->has_pointer)
        lower_attach_type(l, value, id_type(l->module, id));
    if (name_inst_of(l->annotations, id))
        value->name = name_of(l->annotations, id);
    const LirFunction *callee = lir_callee(value);
    if (annotated->decorations.first && !l->for_cpu &&
        !(l->is_shader && callee && lir_attachment(&callee->value, SPIR_RESULT_DECORATIONS)))
        lower_attach_decorations(l, value, id, SPIR_DECORATIONS);
}

static void mark_back_edges(Lowering *l, const Body *body, uint32_t index)
{
    EACH_EDGE(target, &body->cfg.successors, index) {
        Inst merge = body->function->blocks[target].merge;
        if (inst_opcode(merge) == OpLoopMerge && is_back_edge(&body->cfg.dominators, index, target))
            lower_attach_loop_control(l, l->b.block->last, merge);
    }
}

static void lower_block(Lowering *l, Body *body, uint32_t index)
{
    const Block *block = &body->function->blocks[index];
    l->b.block = body->blocks[index];
    lower_begin(l, block->label);
    if (block->terminator == NO_INST)
        lower_refuse(l, "the block has no terminator");
    /* In a kernel the instruction only carries hints, and says nothing of where invocations meet. */
    if (l->is_shader && inst_opcode(block->merge) == OpLoopMerge) {
        l->b.block->is_loop_header = true;
        l->b.block->loop_merge = body->blocks[index_of_label(l, body, block->merge[LoopMerge_MergeBlock])];
    }
    follow_source(l, body, block->label);
    EACH_INST_IN(inst, inst_next(block->label), inst_next(block->terminator)) {
        lower_begin(l, inst);
        follow_source(l, body, inst);
        uint32_t first_new = l->lir->value_count;
        LirValue *value = lower_instruction(l, body);
        if (value && inst_result(inst))
            define(l, inst_result(inst), value, value->block && value->id >= first_new && value->word == l->b.word);
    }
    mark_back_edges(l, body, index);
}

static void fill_phi(Lowering *l, const Body *body, Inst inst)
{
    lower_begin(l, inst);
    LirValue *phi = lowered(l, inst_result(inst))->value;
    for (uint32_t at = Phi_Variables; at + 1 < inst_size(inst); at += 2) {
        LirBlock *parent = body->blocks[index_of_label(l, body, inst[at + 1])];
        if (parent)
            lir_add_edge(l->lir, phi, lower_operand(l, at), parent);
    }
}

void lower_body(Lowering *l, const Function *function)
{
    lower_begin(l, function->inst);
    LirFunction *defined = lower_declare_function(l, function);
    if (!l->for_cpu) {
        lower_attach_decorations(l, &defined->value, function->id, SPIR_DECORATIONS);
        lower_attach_parameters(l, defined, function);
    }
    if (function->block_count == 0)
        return;
    arena_clear(l->scratch);
    Body body = {function, cfg_of(l->scratch, &l->functions, function, EDGES_BRANCHES),
                 NEW_ARRAY(l->scratch, LirBlock *, function->block_count)};
    l->function = defined;
    l->prologue_end = NULL;
    if (l->debug)
        lower_debug_function(l, function);
    for (uint32_t i = 0; i < function->block_count; i++) {
        if (!is_reached(&body.cfg.dominators, i))
            continue;
        body.blocks[i] = lir_block_new(defined, NULL);
        body.blocks[i]->name = name_of(l->annotations, block_id(&function->blocks[i]));
    }
    for (uint32_t i = 0; i < function->block_count; i++)
        if (body.blocks[i])
            lower_block(l, &body, i);
    VEC_EACH(Inst, phi, &body.phis)
        fill_phi(l, &body, *phi);
    lower_debug_function_end(l);
    l->function = NULL;
    l->b = (LirBuilder){.module = l->lir};
}
