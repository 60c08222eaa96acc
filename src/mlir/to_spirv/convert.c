/* Converts the ops of other dialects to the spirv dialect: finds each op's pattern, and walks blocks and regions.
 *
 * The tree has no use lists, so each function is built anew, with a table from source values to what stands for them.
 * A block is converted after one of its predecessors, and so after all that dominate it: each operand is in the table
 * by then. An op that has no pattern, or whose pattern refuses it, is copied, with casts around it. */
#include "mlir/to_spirv/converter.h"

#include <whorl/limits.h>

enum { MOST_WARNINGS = 20 };

/* Inlined, these functions would take their stack at every level of a deep nest. */
#define OWN_FRAME __attribute__((noinline)) static

void spirv_refuse(SpirvConverter *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    c->refusal = arena_vformat(c->arena, format, arguments);
    va_end(arguments);
    if (c->on_refusal)
        longjmp(*c->on_refusal, 1);
    fail(c->tree->job, mlir_place(c->tree, c->op), "%.*s cannot be written as SPIR-V: %s",
         STR_ARG(mlir_op_name(c->tree, c->op)), c->refusal);
}

void spirv_spend(SpirvConverter *c, uint64_t amount)
{
    if (UNLIKELY(amount > c->budget))
        fail_with(c->tree->job, WHORL_TOO_LARGE, mlir_place(c->tree, c->op),
                  "unrolling vectors and inlining calls would add more than %u ops and lanes", WHORL_MAX_UNROLLED);
    c->budget -= amount;
}

/* Whether the pattern took the op. To refuse after converting nested ops is an error: copying the op would convert
 * them again, which in a deep nest takes exponential time. */
static bool try_pattern(SpirvConverter *c, SpirvPatternFunction *pattern)
{
    while (c->refusal_points.count < c->depth)
        vec_push(c->arena, &c->refusal_points, NEW_UNSET(c->arena, jmp_buf, 1));
    jmp_buf *const outer = c->on_refusal;
    MlirBlock *const out = c->out;
    const MlirOp *const last = out->last;
    const uint64_t ops_converted = c->ops_converted;
    c->on_refusal = c->refusal_points.items[c->depth - 1];
    if (setjmp(*c->on_refusal) == 0) {
        pattern(c);
        c->on_refusal = outer;
        return true;
    }
    c->on_refusal = NULL;
    if (c->ops_converted != ops_converted)
        spirv_refuse(c, "%s", c->refusal);
    c->on_refusal = outer;
    c->out = out;
    while (out->last != last)
        mlir_remove(out->last);
    return false;
}

static bool is_spirv_op(const SpirvConverter *c, const MlirOp *op)
{
    return op->code < MLIR_FIRST_FOREIGN || str_starts_with(mlir_op_name(c->tree, op), "spirv.");
}

void spirv_report_leftover(SpirvConverter *c, const MlirOp *op, const char *why)
{
    bool goes_with_parent = mlir_shape(op->code)->flags & MLIR_TERMINATOR && !op->control->successor_count;
    if (is_spirv_op(c, op) || goes_with_parent)
        return;
    Str name = mlir_op_name(c->tree, op);
    if (c->writes_spirv || c->module.is_device)
        report(c->tree->job, mlir_place(c->tree, op), "%.*s cannot be written as SPIR-V: %s", STR_ARG(name), why);
    else if (op->code >= MLIR_func_func && c->warning_count++ < MOST_WARNINGS)
        warn(c->tree->job, mlir_place(c->tree, op), "%.*s stays as it is: %s", STR_ARG(name), why);
}

static MlirValue **restore_all(SpirvConverter *c, MlirValue *const *sources, uint32_t count)
{
    MlirValue **values = NEW_ARRAY(c->tree->arena, MlirValue *, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = spirv_use(c, spirv_restore(c, sources[i]));
    return values;
}

static void keep_arguments(SpirvConverter *c, const MlirBlock *source, MlirBlock *block)
{
    for (uint32_t i = 0; i < source->argument_count; i++) {
        const MlirLocation *location = source->argument_locations ? source->argument_locations[i] : NULL;
        MlirValue *argument = mlir_block_add_argument(c->tree, block, source->arguments[i]->type, location);
        spirv_define(c, source->arguments[i], (ConvertedValue){.kept = argument});
    }
}

void spirv_keep_regions(SpirvConverter *c, const MlirOp *op, MlirOp *copy)
{
    MlirBlock *out = c->out;
    mlir_op_add_regions(c->tree, copy, op->control->region_count);
    for (uint32_t i = 0; i < op->control->region_count; i++) {
        if (!op->control->regions[i].first)
            continue;
        c->out = mlir_block_new(c->tree, &copy->control->regions[i]);
        keep_arguments(c, op->control->regions[i].first, c->out);
        spirv_convert_region(c, &op->control->regions[i], NULL);
    }
    c->out = out;
}

OWN_FRAME void keep_op(SpirvConverter *c)
{
    const MlirOp *op = c->op;
    spirv_spend(c, 1);
    MlirOp *copy = mlir_op_new(c->tree, op->code, op->operand_count, op->result_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        mlir_operands(copy)[i] = spirv_use(c, spirv_restore(c, mlir_operands(op)[i]));
    if (op->control->successor_count)
        mlir_op_add_successors(c->tree, copy, op->control->successor_count);
    for (uint32_t i = 0; i < op->control->successor_count; i++) {
        const MlirSuccessor *edge = &op->control->successors[i];
        copy->control->successors[i] =
            (MlirSuccessor){c->joins[edge->block->id].block, restore_all(c, edge->arguments, edge->argument_count),
                            edge->argument_count};
    }
    copy->attrs = op->attrs;
    copy->offset = op->offset;
    copy->location = op->location;
    for (uint32_t i = 0; i < op->result_count; i++) {
        copy->results[i].type = op->results[i].type;
        spirv_define(c, &op->results[i], (ConvertedValue){.kept = &copy->results[i]});
    }
    mlir_append(c->out, copy);
    if (op->control->region_count && mlir_shape(op->code)->flags & MLIR_ISOLATED)
        spirv_keep_isolated(c, op, copy);
    else if (op->control->region_count)
        spirv_keep_regions(c, op, copy);
}

void spirv_convert_op(SpirvConverter *c, const MlirOp *op)
{
    const MlirOp *outer = c->op;
    c->op = op;
    c->ops_converted++;
    if (++c->depth > WHORL_MAX_MLIR_DEPTH)
        fail_with(c->tree->job, WHORL_TOO_LARGE, mlir_place(c->tree, op),
                  "calls that must be inlined are recursive, or nest with their regions more than %u deep",
                  WHORL_MAX_MLIR_DEPTH);
    SpirvPatternFunction *pattern = c->patterns[MIN(op->code, MLIR_CODE_COUNT)];
    if (!pattern || !try_pattern(c, pattern)) {
        jmp_buf *on_refusal = c->on_refusal;
        c->on_refusal = NULL;
        spirv_report_leftover(c, op, pattern ? c->refusal : "whorl has no pattern that makes spirv ops of it");
        keep_op(c);
        c->on_refusal = on_refusal;
    }
    c->depth--;
    c->op = outer;
}

const MlirOp *spirv_convert_body(SpirvConverter *c, const MlirBlock *block)
{
    assert(block->last);
    for (const MlirOp *op = block->first; op != block->last; op = op->next)
        spirv_convert_op(c, op);
    return block->last;
}

/* --- Regions of several blocks --- */

/* The edges are converted all or none, since a block's arguments must suit each branch to it. */
static bool can_convert_edges(SpirvConverter *c, const MlirRegion *region)
{
    MLIR_EACH_BLOCK(block, region) {
        const MlirOp *last = block->last;
        for (uint32_t i = 0; block != region->first && i < block->argument_count; i++)
            if (spirv_type_fault(c, block->arguments[i]->type))
                return false;
        if (last && last->control->successor_count &&
            (last->code >= MLIR_CODE_COUNT ||
             (last->operand_count && spirv_type_fault(c, mlir_operands(last)[0]->type))))
            return false;
    }
    return true;
}

static void convert_block(SpirvConverter *c, const MlirBlock *source)
{
    const JoinBlock *join = &c->joins[source->id];
    c->out = join->block;
    for (uint32_t i = 0, part = 0; source->previous && !join->is_kept && i < source->argument_count; i++)
        part += spirv_unflatten(c, source->arguments[i], join->block->arguments + part);
    MLIR_EACH_OP(op, source)
        spirv_convert_op(c, op);
}

/* A construct of the spirv dialect needs its merge block and its continue block even if nothing branches there. */
static void convert_unreached_block(SpirvConverter *c, const MlirBlock *source)
{
    JoinBlock *join = &c->joins[source->id];
    if (!is_spirv_op(c, source->region->op) || source->region->op->code == MLIR_func) {
        mlir_block_remove(join->block);
        return;
    }
    if (!join->is_kept && !join->is_reached) {
        keep_arguments(c, source, join->block);
        join->is_kept = true;
    }
    convert_block(c, source);
}

OWN_FRAME void convert_blocks(SpirvConverter *c, const MlirRegion *region)
{
    bool is_kept = !can_convert_edges(c, region);
    MLIR_EACH_BLOCK(source, region) {
        MlirBlock *block = source->previous ? mlir_block_new(c->tree, c->out->region) : c->out;
        c->joins[source->id] = (JoinBlock){.block = block, .is_kept = is_kept};
        if (is_kept && source->previous)
            keep_arguments(c, source, block);
    }
    Map seen = {0};
    VEC(const MlirBlock *) pending = {0};
    vec_push(c->arena, &pending, region->first);
    for (uint32_t next = 0; next < pending.count; next++) {
        const MlirOp *last = pending.items[next]->last;
        convert_block(c, pending.items[next]);
        for (uint32_t i = 0; last && i < last->control->successor_count; i++)
            if (!(*map_at(c->arena, &seen, last->control->successors[i].block->id))++)
                vec_push(c->arena, &pending, last->control->successors[i].block);
    }
    for (const MlirBlock *source = region->first->next; source; source = source->next)
        if (!map_get(&seen, source->id))
            convert_unreached_block(c, source);
}

void spirv_convert_region(SpirvConverter *c, const MlirRegion *region, JoinBlock *exit)
{
    JoinBlock *outer = c->exit;
    c->exit = exit;
    if (region->first->next)
        convert_blocks(c, region);
    else
        MLIR_EACH_OP(op, region->first)
            spirv_convert_op(c, op);
    c->exit = outer;
}
