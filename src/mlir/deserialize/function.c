/* A function as spirv.func, by the plan of its regions.
 *
 * A block of MLIR's holds a chain of SPIR-V's: a header's region is an op in it, and the merge block's instructions
 * follow that op. Phis are block arguments; those of a merge block leave their region as its results. */
#include "mlir/deserialize/deserializer.h"

#include "mlir/deserialize/regions.h"
#include "mlir/dialect/enums.h"
#include "spirv/analysis/types.h"

typedef struct BlockReader {
    MlirBlock *entrance;  /* Where branches to it go. */
    MlirBlock *loop_head; /* Where the back edge goes, if it heads a loop's region. */
    MlirOp *merge;        /* Its merge instruction, if it heads a flattened construct. */
    const Inst *phis;
    uint32_t phi_count;
} BlockReader;

typedef struct FunctionReader {
    Deserializer *d;
    const Function *function;
    RegionPlan plan;
    BlockReader *blocks;
    Map edges;      /* From the labels of an edge to a block with phis, to the place of its ids in `incoming`. */
    Words incoming; /* For each such edge, an id for each phi. */
} FunctionReader;

static void read_region_blocks(FunctionReader *r, uint32_t region);

/* --- Phis --- */

static void index_incoming(FunctionReader *r, Id label, const BlockReader *block)
{
    Deserializer *d = r->d;
    for (uint32_t i = 0; i < block->phi_count; i++) {
        Inst phi = d->inst = block->phis[i];
        if (inst_size(phi) != inst_size(block->phis[0]))
            DESERIALIZE_FAIL(d, "OpPhi: the block's phis differ in their number of predecessors");
        for (uint32_t at = inst_first_operand(phi); at + 1 < inst_size(phi); at += 2) {
            uint32_t *place = map_at(d->scratch, &r->edges, pair_key(phi[at + 1], label));
            if (!*place && i > 0)
                DESERIALIZE_FAIL(d, "OpPhi: the block's phis differ in their predecessors");
            if (!*place) {
                *place = r->incoming.count + 1;
                for (uint32_t unset = 0; unset < block->phi_count; unset++)
                    vec_push(d->scratch, &r->incoming, 0);
            }
            r->incoming.items[*place - 1 + i] = phi[at];
        }
    }
}

static void mark_named_labels(FunctionReader *r, Inst inst)
{
    EACH_ID_USE(at, r->d->module, inst) {
        if (id_opcode(r->d->module, inst[at]) == OpLabel) {
            translation_of(r->d, inst[at])->is_referenced = true;
            deserialize_forbid_inlining(r->d, r->function);
        }
    }
}

/* Finds its phis, and the blocks that its non-semantic instructions name. */
static void scan_block(FunctionReader *r, uint32_t index)
{
    const Block *block = &r->function->blocks[index];
    VEC(Inst) phis = {0};
    EACH_BLOCK_INST(inst, block) {
        if (inst_opcode(inst) == OpPhi)
            vec_push(r->d->scratch, &phis, inst);
        else if (opcode_is_extended(inst_opcode(inst)))
            mark_named_labels(r, inst);
    }
    r->blocks[index].phis = phis.items;
    r->blocks[index].phi_count = phis.count;
    index_incoming(r, block_id(block), &r->blocks[index]);
}

/* The values that a block's phis take on the edge from `source`. */
static MlirValue **incoming_values(FunctionReader *r, uint32_t source, uint32_t target)
{
    Deserializer *d = r->d;
    uint32_t count = r->blocks[target].phi_count;
    if (count == 0)
        return NULL;
    Id from = block_id(&r->function->blocks[source]), to = block_id(&r->function->blocks[target]);
    uint32_t place = map_get(&r->edges, pair_key(from, to));
    if (!place)
        DESERIALIZE_FAIL(d, "%s: the phis of %%%u have no value for this branch", inst_name(d->inst), to);
    MlirValue **values = NEW_UNSET(d->arena, MlirValue *, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = deserialize_value(d, r->incoming.items[place - 1 + i]);
    return values;
}

/* A block with an argument for each of a block's phis. They take the phis' names unless they only pass values on. */
static MlirBlock *block_with_phis(FunctionReader *r, uint32_t index, bool passes_on)
{
    Deserializer *d = r->d;
    MlirBlock *block = mlir_block_new(d->tree, NULL);
    deserialize_forget_line(d);
    for (uint32_t i = 0; i < r->blocks[index].phi_count; i++) {
        Inst phi = d->inst = r->blocks[index].phis[i];
        mlir_block_add_argument(d->tree, block, deserialize_type(d, inst_type(phi)),
                                passes_on ? NULL : deserialize_location(d, inst_result(phi)));
    }
    return block;
}

static bool heads_loop(const FunctionReader *r, uint32_t index)
{
    return r->plan.regions[r->plan.blocks[index].heads].is_loop;
}

static void bind_phis(FunctionReader *r, uint32_t index, MlirValue *const *values)
{
    for (uint32_t i = 0; i < r->blocks[index].phi_count; i++)
        deserialize_bind(r->d, inst_result(r->blocks[index].phis[i]), values[i]);
}

/* --- Blocks --- */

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

/* All but the phis and the terminator. A flattened loop's merge op comes first, since the inliner may split the block
 * after it, and the back edge goes to the first part. */
static void read_body(FunctionReader *r, uint32_t index, MlirBlock *out)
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

static MlirOp *add_branch(Deserializer *d, MlirBlock *out, MlirBlock *target, MlirValue **arguments)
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
    return (MlirSuccessor){block, incoming_values(r, source, target), r->blocks[target].phi_count};
}

static void set_switch_literals(Deserializer *d, MlirOp *op, Inst inst)
{
    uint32_t count = op->successor_count - 1;
    const MlirType *type = op->operands[0]->type;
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

/* A terminator has no result, so the name in its location is free to be its block's. */
static const MlirLocation *terminator_location(FunctionReader *r, uint32_t index)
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

static void read_terminator(FunctionReader *r, uint32_t index, MlirBlock *out)
{
    Deserializer *d = r->d;
    Inst inst = r->function->blocks[index].terminator;
    if (out == out->region->first && needs_later_block(inst)) {
        MlirBlock *next = mlir_block_new(d->tree, NULL);
        mlir_block_insert_after(out, next);
        add_branch(d, out, next, NULL);
        out = next;
    }
    MlirOp *op =
        first_target(inst) < inst_size(inst) ? read_branch(r, index, out) : deserialize_instruction(d, out, inst);
    op->location = terminator_location(r, index);
}

/* --- Regions --- */

/* Makes a region's blocks in MLIR's order, in which a loop's continue block is the last before its merge block. */
static void add_region_blocks(FunctionReader *r, const PlannedRegion *planned, MlirRegion *region)
{
    VEC_EACH(uint32_t, index, &planned->blocks) {
        if (r->blocks[*index].entrance)
            continue;
        r->blocks[*index].entrance = block_with_phis(r, *index, heads_loop(r, *index));
        if (!planned->is_loop || *index != planned->continue_target)
            mlir_block_append(region, r->blocks[*index].entrance);
    }
}

/* Ends the region with its merge block, and makes its op. What the op gives takes the place of what left the region. */
static void close_region(FunctionReader *r, const PlannedRegion *planned, MlirRegion *region, MlirBlock *out,
                         const MlirLocation *location)
{
    Deserializer *d = r->d;
    const BlockReader *merge = &r->blocks[planned->merge];
    uint32_t count = merge->phi_count + planned->exports.count;
    MlirOp *op = mlir_op_new(d->tree, planned->is_loop ? MLIR_mlir_loop : MLIR_mlir_selection, 0, count);
    MlirOp *yield = mlir_op_new(d->tree, MLIR_mlir_merge, count, 0);
    for (uint32_t i = 0; i < count; i++) {
        bool is_phi = i < merge->phi_count;
        Id id = is_phi ? inst_result(merge->phis[i]) : planned->exports.items[i - merge->phi_count];
        yield->operands[i] = is_phi ? merge->entrance->arguments[i] : deserialize_value(d, id);
        op->results[i].type = yield->operands[i]->type;
        deserialize_bind(d, id, &op->results[i]);
    }
    mlir_append(merge->entrance, yield);
    mlir_block_append(region, merge->entrance);

    MlirRegion *own = mlir_op_add_regions(d->tree, op, 1);
    own->first = region->first;
    own->last = region->last;
    MLIR_EACH_BLOCK(block, own)
        block->region = own;

    Inst inst = r->function->blocks[planned->header].merge;
    if (planned->is_loop)
        mlir_set(d->tree, op, "loop_control", mlir_enum_attr(d->tree, KindLoopControl, inst[LoopMerge_LoopControl]));
    else
        mlir_set(d->tree, op, "selection_control",
                 mlir_enum_attr(d->tree, KindSelectionControl, inst[SelectionMerge_SelectionControl]));
    op->location = location;
    mlir_append(out, op);
}

/* Fills the loop's entry and header blocks. `entered_from` is the location of the branch that the loop replaces. */
static const MlirLocation *open_loop(FunctionReader *r, const PlannedRegion *loop, MlirRegion *region,
                                     const MlirLocation *entered_from)
{
    Deserializer *d = r->d;
    BlockReader *header = &r->blocks[loop->header];
    MlirValue **initial = NEW_UNSET(d->arena, MlirValue *, header->phi_count);
    for (uint32_t i = 0; i < header->phi_count; i++)
        initial[i] = deserialize_value(d, inst_result(header->phis[i]));
    header->loop_head = block_with_phis(r, loop->header, false);
    add_branch(d, region->first, header->loop_head, initial)->location = entered_from;
    mlir_block_append(region, header->loop_head);
    add_region_blocks(r, loop, region);

    /* A header that is its own continue target is split before its terminator. */
    bool is_split = loop->continue_target == loop->header;
    MlirBlock *continuing = is_split ? mlir_block_new(d->tree, NULL) : r->blocks[loop->continue_target].entrance;
    mlir_block_append(region, continuing);
    bind_phis(r, loop->header, header->loop_head->arguments);
    read_body(r, loop->header, header->loop_head);
    if (is_split)
        add_branch(d, header->loop_head, continuing, NULL);
    read_terminator(r, loop->header, is_split ? continuing : header->loop_head);
    return d->line_location;
}

static void read_region(FunctionReader *r, uint32_t number, MlirBlock *out, const MlirLocation *entered_from)
{
    Deserializer *d = r->d;
    const PlannedRegion *planned = &r->plan.regions[number];
    MlirRegion region = {0}; /* Its op can be made only when its results are known. */
    mlir_block_new(d->tree, &region);
    r->blocks[planned->merge].entrance = block_with_phis(r, planned->merge, heads_loop(r, planned->merge));

    const MlirLocation *location;
    if (planned->is_loop) {
        location = open_loop(r, planned, &region, entered_from);
    } else {
        add_region_blocks(r, planned, &region);
        read_body(r, planned->header, out);
        read_terminator(r, planned->header, region.first);
        location = d->line_location;
    }
    read_region_blocks(r, number);
    close_region(r, planned, &region, out, location);
}

/* The loop that takes the place of the block's terminator, or NO_NODE. */
static uint32_t inlined_successor(const FunctionReader *r, uint32_t index)
{
    Inst terminator = r->function->blocks[index].terminator;
    if (inst_opcode(terminator) != OpBranch)
        return NO_NODE;
    uint32_t target = block_index(&r->d->functions, r->function, terminator[Branch_TargetLabel]);
    const PlannedBlock *planned = &r->plan.blocks[target];
    return planned->is_inlined && planned->entry_source == index ? target : NO_NODE;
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

static void add_labels(FunctionReader *r, uint32_t index, MlirBlock *out)
{
    uint32_t construct = r->plan.blocks[index].labelled_by;
    if (construct)
        add_label(r, index, &merge_op(r, construct)->results[index != r->plan.regions[construct].merge], out);
    if (deserialize_is_referenced(r->d, block_id(&r->function->blocks[index])))
        add_label(r, index, NULL, out);
}

static void read_chain(FunctionReader *r, uint32_t index, MlirBlock *out)
{
    const MlirLocation *entered_from = NULL;
    for (;;) {
        const PlannedBlock *planned = &r->plan.blocks[index];
        add_labels(r, index, out);
        if (planned->heads) {
            read_region(r, planned->heads, out, entered_from);
            index = r->plan.regions[planned->heads].merge;
            entered_from = NULL;
            continue;
        }
        read_body(r, index, out);
        uint32_t loop = inlined_successor(r, index);
        if (loop == NO_NODE) {
            read_terminator(r, index, out);
            return;
        }
        bind_phis(r, loop, incoming_values(r, index, loop));
        entered_from = terminator_location(r, index);
        index = loop;
    }
}

static void read_region_blocks(FunctionReader *r, uint32_t region)
{
    VEC_EACH(uint32_t, index, &r->plan.regions[region].blocks) {
        MlirBlock *out = r->blocks[*index].entrance;
        bind_phis(r, *index, out->arguments);
        read_chain(r, *index, out);
    }
}

/* --- The function --- */

static void read_definition(Deserializer *d, const Function *function, const MlirType *type, MlirRegion *region)
{
    FunctionReader r = {.d = d, .function = function, .plan = plan_regions(d->scratch, &d->functions, function)};
    if (r.plan.has_flat_return)
        deserialize_forbid_inlining(d, function);
    r.blocks = NEW_ARRAY(d->scratch, BlockReader, function->block_count);
    for (uint32_t i = 0; i < function->block_count; i++)
        scan_block(&r, i);
    if (r.blocks[0].phi_count)
        fail(d->job, module_place(d->module, r.blocks[0].phis[0]), "OpPhi: the entry block cannot have phis");

    MlirBlock *entry = r.blocks[0].entrance = mlir_block_new(d->tree, region), prologue = {0};
    deserialize_forget_line(d);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Inst inst = d->inst = function->parameters[i];
        const MlirLocation *location = deserialize_location(d, inst_result(inst));
        deserialize_bind(d, inst_result(inst),
                         mlir_block_add_argument(d->tree, entry, deserialize_type(d, inst_type(inst)), location));
    }
    /* The validator lets a function leave out parameters that it does not use. */
    for (uint32_t i = function->parameter_count; i < type->count; i++)
        mlir_block_add_argument(d->tree, entry, type->members[i].type, NULL);
    d->prologue = &prologue;
    add_region_blocks(&r, &r.plan.regions[FUNCTION_REGION], region);
    read_region_blocks(&r, FUNCTION_REGION);
    while (prologue.last) {
        MlirOp *op = prologue.last;
        mlir_remove(op);
        mlir_insert_before(entry->first, op);
    }
    d->prologue = NULL;
}

static void set_parameter_attrs(Deserializer *d, const Function *function, uint32_t count, MlirOp *op)
{
    const MlirAttr **attrs = NULL;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const MlirAttr *own =
            deserialize_parameter_attrs(d, inst_result(function->parameters[i]), function->block_count == 0);
        if (own && !attrs) {
            const MlirAttr *empty = mlir_dictionary_attr(d->tree, NULL, 0);
            attrs = NEW_UNSET(d->arena, const MlirAttr *, count);
            for (uint32_t other = 0; other < count; other++)
                attrs[other] = empty;
        }
        if (own)
            attrs[i] = own;
    }
    if (attrs)
        mlir_set(d->tree, op, "arg_attrs", mlir_array_attr(d->tree, attrs, count));
}

MlirOp *deserialize_function(Deserializer *d, const Function *function)
{
    Inst inst = d->inst = function->inst;
    const MlirType *type = deserialize_type(d, inst[Function_FunctionType]);
    if (type->kind != MLIR_TYPE_FUNCTION || type->count < function->parameter_count)
        DESERIALIZE_FAIL(d, "OpFunction: its type is not that of a function with these parameters");

    MlirOp *op = mlir_op_new(d->tree, MLIR_func, 0, 0);
    uint32_t control = inst[Function_FunctionControl];
    bool is_known = control == FunctionControlNone || mlir_enum_known(KindFunctionControl, control);
    mlir_set(d->tree, op, "function_type", mlir_type_attr(d->tree, type));
    mlir_set(d->tree, op, "function_control",
             mlir_enum_attr(d->tree, KindFunctionControl, is_known ? control : FunctionControlNone));
    if (!is_known)
        mlir_set(d->tree, op, ESCAPE_CONTROL, deserialize_enum_item(d, KindFunctionControl, control));
    deserialize_label_global(d, op, function->id);
    set_parameter_attrs(d, function, type->count, op);
    deserialize_check_parameters(d, function);

    MlirRegion *region = mlir_op_add_regions(d->tree, op, 1);
    d->first_value = d->tree->value_count;
    if (function->block_count)
        read_definition(d, function, type, region);
    d->first_value = NO_FUNCTION;
    deserialize_forget_line(d);
    return op;
}
