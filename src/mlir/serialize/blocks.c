/* Labels, merge instructions, branches and phis. Each branch records the values that it passes, and phis are written
 * last, when all edges are known. */
#include "mlir/serialize/function.h"

void serialize_prepare_blocks(Serializer *s)
{
    s->blocks = NEW_ARRAY(s->arena, BlockWriter, s->tree->block_count);
}

Opcode serialize_escaped_opcode(Serializer *s, const MlirOp *op)
{
    const Entry *entry = op && op->code >= MLIR_CODE_COUNT ? serialize_escaped_instruction(s, op) : NULL;
    return entry && entry->kind == KindOp ? entry->value : OpNop;
}

Id serialize_label_in(Serializer *s, const MlirOp *op)
{
    if (!op->operand_count)
        return serialize_label(s, mlir_get(op, OPERAND_LABEL));
    if (op->operand_count > 1 || !opcode_is_merge(serialize_escaped_opcode(s, mlir_defining_op(mlir_operands(op)[0]))))
        fail(s->job, mlir_place(s->tree, op), "spirv.Label: its operand must be a result of a merge instruction");
    return serialize_value(s, mlir_operands(op)[0]);
}

static Id label_of(Serializer *s, const MlirBlock *block)
{
    Id *label = &s->blocks[block->id].label;
    if (!*label)
        *label =
            serialize_escaped_opcode(s, block->first) == OpLabel ? serialize_label_in(s, block->first) : build_id(s->b);
    return *label;
}

void serialize_start_label(FunctionWriter *w, Id label)
{
    build_block(w->s->b, label);
    w->label = label;
    w->started = NULL;
    w->s->line = NULL;
    w->s->is_in_entry_block = false;
}

void serialize_start_block(FunctionWriter *w, const MlirBlock *block)
{
    serialize_start_label(w, label_of(w->s, block));
    w->started = block;
    if (block->argument_count)
        vec_push(w->s->arena, &w->with_arguments, block);
}

void serialize_merge_of(FunctionWriter *w, const MlirOp *op)
{
    Serializer *s = w->s;
    const MlirOp *current = s->op;
    serialize_enter(s, op);
    if (!op->control->region_count) {
        serialize_merge(s, op, w->label);
    } else if (op->code == MLIR_mlir_selection) {
        BUILD(s->b, OpSelectionMerge, 0, label_of(s, op->control->regions[0].last),
              (uint32_t)mlir_get(op, "selection_control")->bits);
    } else {
        Id merge = label_of(s, op->control->regions[0].last);
        BUILD(s->b, OpLoopMerge, 0, merge, label_of(s, op->control->regions[0].last->previous),
              (uint32_t)mlir_get(op, "loop_control")->bits);
    }
    serialize_enter(s, current);
}

void serialize_close_loop_header(FunctionWriter *w)
{
    if (w->open_loop)
        serialize_merge_of(w, w->open_loop);
    w->open_loop = NULL;
}

void serialize_go_on_in(FunctionWriter *w, Id label)
{
    serialize_close_loop_header(w);
    BUILD(w->s->b, OpBranch, 0, label);
    serialize_start_label(w, label);
}

static void add_edge(FunctionWriter *w, const MlirBlock *block, const MlirSuccessor *successor, Id source)
{
    BlockWriter *target = &w->s->blocks[block->id];
    PhiEdge *edge = NEW(w->s->arena, PhiEdge);
    *edge = (PhiEdge){.successor = successor, .source = source};
    *(target->last_edge ? &target->last_edge->next : &target->first_edge) = edge;
    target->last_edge = edge;
}

static Id target_of(FunctionWriter *w, const MlirSuccessor *successor)
{
    Serializer *s = w->s;
    const PhiEdge *last = s->blocks[successor->block->id].last_edge;
    size_t size = successor->argument_count * sizeof *successor->arguments;
    if (size && (!last || last->source != w->label)) {
        add_edge(w, successor->block, successor, w->label);
    } else if (size &&
               memcmp((const void *)last->successor->arguments, (const void *)successor->arguments, size) != 0) {
        vec_push(s->arena, &w->detours, (Detour){successor, build_id(s->b)});
        return vec_last(&w->detours).label;
    }
    return label_of(s, successor->block);
}

static void push_cases(FunctionWriter *w, const MlirOp *op)
{
    const MlirType *type = mlir_operands(op)[0]->type;
    const MlirAttr *literals = mlir_get(op, "literals");
    for (uint32_t i = 1; i < op->control->successor_count; i++) {
        uint64_t bits = mlir_dense_element(literals, i - 1);
        bits = type->signedness == MLIR_SIGNED ? (uint64_t)sign_extend(bits, type->width) : bits;
        push_word(w->s, (uint32_t)bits);
        if (type->width > 32)
            push_word(w->s, (uint32_t)(bits >> 32));
        push_word(w->s, target_of(w, &op->control->successors[i]));
    }
}

void serialize_branch(FunctionWriter *w, const MlirOp *op)
{
    Serializer *s = w->s;
    uint32_t base = s->words.count;
    if (op->operand_count)
        push_word(s, serialize_value(s, mlir_operands(op)[0]));
    push_word(s, target_of(w, &op->control->successors[0]));
    if (op->code == MLIR_Switch) {
        push_cases(w, op);
    } else if (op->code == MLIR_BranchConditional) {
        const MlirAttr *weights = mlir_get(op, "branch_weights");
        push_word(s, target_of(w, &op->control->successors[1]));
        for (uint32_t i = 0; weights && i < weights->count; i++)
            push_word(s, (uint32_t)weights->items[i]->bits);
    }
    build_final(s->b, mlir_info(op->code)->opcode, 0, 0, s->words.items + base, s->words.count - base);
    s->words.count = base;

    VEC_EACH(Detour, detour, &w->detours) {
        serialize_start_label(w, detour->label);
        add_edge(w, detour->successor->block, detour->successor, detour->label);
        BUILD(s->b, OpBranch, 0, label_of(s, detour->successor->block));
    }
    w->detours.count = 0;
}

void serialize_phis(FunctionWriter *w, const MlirBlock *block)
{
    Serializer *s = w->s;
    BuildNode *last = built_node(s->b, label_of(s, block));
    for (uint32_t i = 0; i < block->argument_count; i++) {
        const MlirValue *argument = block->arguments[i];
        uint32_t base = s->words.count;
        serialize_enter(s, block->first);
        if (argument->offset)
            build_set_origin(s->b, argument->offset);
        for (const PhiEdge *edge = s->blocks[block->id].first_edge; edge; edge = edge->next) {
            push_word(s, edge->successor ? serialize_value(s, edge->successor->arguments[i])
                                         : build_op(s->b, OpUndef, serialize_type(s, argument->type), NULL, 0));
            push_word(s, edge->source);
        }
        Id id = serialize_value(s, argument), type = serialize_type(s, argument->type);
        last = build_inst_after(s->b, last, OpPhi, type, id, s->words.items + base, s->words.count - base);
        s->words.count = base;
        serialize_name(s, id, block->argument_locations ? block->argument_locations[i] : NULL);
    }
}

void serialize_erased_blocks(FunctionWriter *w, const FlatConstruct *construct)
{
    enum { MERGE, CONTINUE };
    Serializer *s = w->s;
    for (uint32_t i = 0; i < construct->op->result_count; i++) {
        Id label = serialize_value(s, &construct->op->results[i]);
        if (built_node(s->b, label))
            continue;
        serialize_start_label(w, label);
        if (i == MERGE) {
            build_op(s->b, OpUnreachable, 0, NULL, 0);
            continue;
        }
        BUILD(s->b, OpBranch, 0, construct->header);
        if (construct->header_block)
            add_edge(w, construct->header_block, NULL, label);
    }
}
