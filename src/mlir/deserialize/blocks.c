/* One block's instructions and its terminator, with the merge ops and labels of flattened constructs. */
#include "mlir/deserialize/function.h"

#include <assert.h>

/* Debug instructions may stand between a function's blocks. They go into the nearest. */
static void read_strays(Deserializer *d, Inst begin, Inst end, MlirBlock *out)
{
    EACH_INST_IN(inst, begin, end) {
        Opcode opcode = inst_opcode(d->inst = inst);
        if (opcode_is_extended(opcode))
            deserialize_instruction(d, out, inst);
        else if (!opcode_is_line(opcode) && opcode != OpFunctionParameter && opcode != OpFunctionEnd)
            DESERIALIZE_FAIL(d, "%s is in no block", inst_name(inst));
    }
}

/* The merge instruction of a flattened construct. Its results stand for the merge block and the continue target, so
 * that a pass which copies or erases blocks keeps them apart. A loop that is its own continue target has only one. */
static MlirOp *merge_op(FunctionReader *r, uint32_t construct)
{
    Deserializer *d = r->d;
    const PlannedRegion *planned = &r->plan.regions[construct];
    assert(planned->leader != construct);
    MlirOp **op = &r->blocks[planned->header].merge;
    if (*op)
        return *op;
    Inst inst = r->function->blocks[planned->header].merge;
    uint32_t count = planned->is_loop && planned->continue_target != planned->header ? 2 : 1;
    *op = mlir_op_new(d->tree, deserialize_unknown_code(d, KindOp, inst_opcode(inst)), 0, count);
    (*op)->offset = module_offset(d->module, inst);
    for (uint32_t i = 0; i < count; i++)
        (*op)->results[i].type = mlir_type(d->tree, &(MlirType){.kind = MLIR_TYPE_NONE});
    AttrList control = {0};
    deserialize_items(
        d, &control,
        operands_from(d, inst, planned->is_loop ? LoopMerge_LoopControl : SelectionMerge_SelectionControl));
    mlir_set(d->tree, *op, ESCAPE_OPERANDS, deserialize_array(d, &control));
    return *op;
}

void deserialize_body(FunctionReader *r, uint32_t index, MlirBlock *out)
{
    Deserializer *d = r->d;
    const Block *block = &r->function->blocks[index];
    d->is_unreachable = r->plan.blocks[index].is_unreachable;
    deserialize_forget_line(d);
    if (index == 0)
        read_strays(d, inst_next(r->function->inst), block->label, out);
    uint32_t flat = r->plan.blocks[index].heads_flat;
    if (r->plan.regions[flat].is_loop)
        mlir_append(out, merge_op(r, flat));
    EACH_INST_IN(inst, inst_next(block->label), block->terminator) {
        d->inst = inst;
        if (inst_opcode(inst) == OpPhi)
            deserialize_decorate_value(d, out, NULL, inst_result(inst));
        else if (opcode_is_line(inst_opcode(inst)))
            deserialize_line(d, inst);
        else if (inst != block->merge)
            deserialize_instruction(d, out, inst);
    }
    bool is_last = index + 1 == r->function->block_count;
    read_strays(d, inst_next(block->terminator), is_last ? r->function->end : block[1].label, out);
    if (flat && !r->plan.regions[flat].is_loop)
        mlir_append(out, merge_op(r, flat));
    d->inst = block->terminator;
}

MlirOp *deserialize_add_branch(Deserializer *d, MlirBlock *out, MlirBlock *target, MlirValue **arguments)
{
    MlirOp *op = mlir_op_add(d->tree, out, MLIR_Branch, NULL, NULL, 0);
    *mlir_op_add_successors(d->tree, op, 1) = (MlirSuccessor){target, arguments, target->argument_count};
    return op;
}

static MlirSuccessor successor_for(FunctionReader *r, uint32_t source, Id label)
{
    uint32_t target = block_index(&r->d->functions, r->function, label);
    const PlannedBlock *from = &r->plan.blocks[source];
    bool is_back_edge = heads_loop(r, target) &&
                        region_holds(&r->plan, r->plan.blocks[target].heads, from->heads ? from->heads : from->owner);
    MlirBlock *block = is_back_edge ? r->blocks[target].loop_head : r->blocks[target].entrance;
    return (MlirSuccessor){block, deserialize_incoming_values(r, source, target), r->blocks[target].phi_count};
}

static void set_switch_literals(Deserializer *d, MlirOp *op, Inst inst)
{
    uint32_t count = op->control->successor_count - 1;
    const MlirType *type = mlir_operands(op)[0]->type;
    if (type->kind != MLIR_TYPE_INTEGER)
        fail_unsupported(d->job, module_place(d->module, inst), "OpSwitch: MLIR has no type for this selector");
    if (count == 0)
        return;
    uint32_t words = type->width > 32 ? 2 : 1;
    uint64_t *literals = NEW_ARRAY(d->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        literals[i] = inst_number(inst, Switch_Default + 1 + i * (words + 1)) & low_bits(type->width);
    mlir_set(d->tree, op, "literals",
             mlir_dense_attr(d->tree, mlir_vector_type(d->tree, type, count), literals, count));
}

static MlirOp *read_branch(FunctionReader *r, uint32_t index, MlirBlock *out)
{
    Deserializer *d = r->d;
    Inst inst = r->function->blocks[index].terminator;
    Opcode opcode = inst_opcode(inst);
    MlirValue *selector = opcode == OpBranch ? NULL : deserialize_value(d, inst[BranchConditional_Condition]);
    MlirCode choice = opcode == OpSwitch ? MLIR_Switch : MLIR_BranchConditional;
    MlirOp *op = mlir_op_add(d->tree, out, selector ? choice : MLIR_Branch, NULL, &selector, selector != NULL);
    op->offset = module_offset(d->module, inst);

    uint32_t count = 0;
    EACH_TARGET(at, d->module, inst)
        count++;
    MlirSuccessor *successor = mlir_op_add_successors(d->tree, op, count);
    EACH_TARGET(at, d->module, inst)
        *successor++ = successor_for(r, index, inst[at]);

    if (opcode == OpSwitch)
        set_switch_literals(d, op, inst);
    else if (opcode == OpBranchConditional && inst_size(inst) > BranchConditional_BranchWeights)
        mlir_set(d->tree, op, "branch_weights",
                 mlir_i32_array_attr(d->tree, &inst[BranchConditional_BranchWeights],
                                     inst_size(inst) - BranchConditional_BranchWeights));
    return op;
}

const MlirLocation *deserialize_terminator_location(FunctionReader *r, uint32_t index)
{
    return deserialize_location(r->d, block_id(&r->function->blocks[index]));
}

/* MLIR refuses spirv.Unreachable in a region's first block. And where a function has only one block, its inliner takes
 * any terminator but spirv.Kill for a return. */
static bool needs_later_block(Inst terminator)
{
    Opcode opcode = inst_opcode(terminator);
    return first_target(terminator) == inst_size(terminator) && opcode != OpReturn && opcode != OpReturnValue &&
           opcode != OpKill;
}

void deserialize_terminator(FunctionReader *r, uint32_t index, MlirBlock *out)
{
    Deserializer *d = r->d;
    Inst inst = r->function->blocks[index].terminator;
    if (out == out->region->first && needs_later_block(inst)) {
        MlirBlock *next = mlir_block_new(d->tree, NULL);
        mlir_block_insert_after(out, next);
        deserialize_add_branch(d, out, next, NULL);
        out = next;
    }
    MlirOp *op =
        first_target(inst) < inst_size(inst) ? read_branch(r, index, out) : deserialize_instruction(d, out, inst);
    op->location = deserialize_terminator_location(r, index);
}

/* `result` is the merge op's that stands for the block. Without one, the block's number stands for it. With one, the
 * number only keeps MLIR from merging blocks that look alike. */
static void add_label(FunctionReader *r, uint32_t index, MlirValue *result, MlirBlock *out)
{
    Deserializer *d = r->d;
    MlirOp *op = deserialize_unknown_op(d, KindOp, OpLabel, NULL, &result, result != NULL);
    mlir_set(d->tree, op, OPERAND_LABEL, deserialize_literal_item(d, block_id(&r->function->blocks[index])));
    mlir_append(out, op);
}

void deserialize_add_labels(FunctionReader *r, uint32_t index, MlirBlock *out)
{
    uint32_t construct = r->plan.blocks[index].labelled_by;
    if (construct)
        add_label(r, index, &merge_op(r, construct)->results[index != r->plan.regions[construct].merge], out);
    if (deserialize_is_referenced(r->d, block_id(&r->function->blocks[index])))
        add_label(r, index, NULL, out);
}
