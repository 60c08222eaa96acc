/* A function as spirv.func, by the plan of its regions.
 *
 * A block of MLIR's holds a chain of SPIR-V's: a header's region is an op in it, and the merge block's instructions
 * follow that op. Phis are block arguments; those of a merge block leave their region as its results. */
#include "mlir/deserialize/function.h"

#include "mlir/dialect/enums.h"
#include "spirv/analysis/types.h"

static void read_region_blocks(FunctionReader *r, uint32_t region);

/* --- Regions --- */

/* Makes a region's blocks in MLIR's order, in which a loop's continue block is the last before its merge block. */
static void add_region_blocks(FunctionReader *r, const PlannedRegion *planned, MlirRegion *region)
{
    VEC_EACH(uint32_t, index, &planned->blocks) {
        if (r->blocks[*index].entrance)
            continue;
        r->blocks[*index].entrance = deserialize_block_with_phis(r, *index, heads_loop(r, *index));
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
        mlir_operands(yield)[i] = is_phi ? merge->entrance->arguments[i] : deserialize_value(d, id);
        op->results[i].type = mlir_operands(yield)[i]->type;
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
    MlirValue **initial = NEW_UNSET(d->tree->op_arena, MlirValue *, header->phi_count);
    for (uint32_t i = 0; i < header->phi_count; i++)
        initial[i] = deserialize_value(d, inst_result(header->phis[i]));
    header->loop_head = deserialize_block_with_phis(r, loop->header, false);
    deserialize_add_branch(d, region->first, header->loop_head, initial)->location = entered_from;
    mlir_block_append(region, header->loop_head);
    add_region_blocks(r, loop, region);

    /* A header that is its own continue target is split before its terminator. */
    bool is_split = loop->continue_target == loop->header;
    MlirBlock *continuing = is_split ? mlir_block_new(d->tree, NULL) : r->blocks[loop->continue_target].entrance;
    mlir_block_append(region, continuing);
    deserialize_bind_phis(r, loop->header, header->loop_head->arguments);
    deserialize_body(r, loop->header, header->loop_head);
    if (is_split)
        deserialize_add_branch(d, header->loop_head, continuing, NULL);
    deserialize_terminator(r, loop->header, is_split ? continuing : header->loop_head);
    return d->line_location;
}

static void read_region(FunctionReader *r, uint32_t number, MlirBlock *out, const MlirLocation *entered_from)
{
    Deserializer *d = r->d;
    const PlannedRegion *planned = &r->plan.regions[number];
    MlirRegion region = {0}; /* Its op can be made only when its results are known. */
    mlir_block_new(d->tree, &region);
    r->blocks[planned->merge].entrance = deserialize_block_with_phis(r, planned->merge, heads_loop(r, planned->merge));

    const MlirLocation *location;
    if (planned->is_loop) {
        location = open_loop(r, planned, &region, entered_from);
    } else {
        add_region_blocks(r, planned, &region);
        deserialize_body(r, planned->header, out);
        deserialize_terminator(r, planned->header, region.first);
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

static void read_chain(FunctionReader *r, uint32_t index, MlirBlock *out)
{
    const MlirLocation *entered_from = NULL;
    for (;;) {
        const PlannedBlock *planned = &r->plan.blocks[index];
        deserialize_add_labels(r, index, out);
        if (planned->heads) {
            read_region(r, planned->heads, out, entered_from);
            index = r->plan.regions[planned->heads].merge;
            entered_from = NULL;
            continue;
        }
        deserialize_body(r, index, out);
        uint32_t loop = inlined_successor(r, index);
        if (loop == NO_NODE) {
            deserialize_terminator(r, index, out);
            return;
        }
        deserialize_bind_phis(r, loop, deserialize_incoming_values(r, index, loop));
        entered_from = deserialize_terminator_location(r, index);
        index = loop;
    }
}

static void read_region_blocks(FunctionReader *r, uint32_t region)
{
    VEC_EACH(uint32_t, index, &r->plan.regions[region].blocks) {
        MlirBlock *out = r->blocks[*index].entrance;
        deserialize_bind_phis(r, *index, out->arguments);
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
        deserialize_scan_block(&r, i);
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
