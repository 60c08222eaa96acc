/* Regions, blocks and ops as text. An op has the generic form where its own syntax would lose an attribute. */
#include "mlir/print/ops.h"

#include <whorl/limits.h>

NameNumber mlir_name_number(uint32_t number)
{
    char digits[DECIMAL_SIZE];
    NameNumber spelt;
    if (UNLIKELY(number > MOST_SPELT_NUMBER))
        return number;
    NameNumber count = (NameNumber)(write_decimal(digits, number) - digits);
    memcpy(&spelt, digits, sizeof spelt);
    return (spelt & low_bits(DIGIT_COUNT_SHIFT)) | count << DIGIT_COUNT_SHIFT;
}

static void print_block_head(OpPrinter *printer, const MlirBlock *block)
{
    indent(printer, printer->depth - 1);
    put_label(printer, block);
    for (uint32_t i = 0; i < block->argument_count; i++) {
        put(printer->out, i ? ", " : "(");
        put_value(printer, block->arguments[i]);
        put(printer->out, ": ");
        put_type(printer, block->arguments[i]->type);
        put_argument_location(printer, block, i);
    }
    put(printer->out, block->argument_count ? "):\n" : ":\n");
}

void mlir_print_region(OpPrinter *printer, const MlirRegion *region, bool entry_is_implied)
{
    if (++printer->depth > WHORL_MAX_MLIR_DEPTH)
        fail_with(printer->base.tree->job, WHORL_TOO_LARGE, mlir_place(printer->base.tree, region->op),
                  "regions nest more than %u deep", WHORL_MAX_MLIR_DEPTH);
    put(printer->out, "{\n");
    MLIR_EACH_BLOCK(block, region) {
        if (block != region->first || (!entry_is_implied && (block->argument_count || !block->first)))
            print_block_head(printer, block);
        MLIR_EACH_OP(op, block)
            mlir_print_op(printer, op);
    }
    indent(printer, --printer->depth);
    put_char(printer->out, '}');
}

/* The generic form lists the successors' arguments among the operands, and says in attributes how many each has. */
static void put_segment_sizes(OpPrinter *printer, const MlirOp *op)
{
    bool is_switch = op->code == MLIR_Switch || op->code == MLIR_cf_switch || op->code == MLIR_llvm_switch;
    uint32_t later = 0;
    for (uint32_t i = 1; i < op->control->successor_count; i++)
        later += op->control->successors[i].argument_count;
    put_format(printer->out, "operandSegmentSizes = array<i32: 1, %u, %u>", op->control->successors->argument_count,
               later);
    if (!is_switch)
        return;
    put(printer->out, ", case_operand_segments = array<i32");
    for (uint32_t i = 1; i < op->control->successor_count; i++) {
        put(printer->out, i > 1 ? ", " : ": ");
        put_unsigned(printer->out, op->control->successors[i].argument_count);
    }
    put_char(printer->out, '>');
}

static void put_all_operands(OpPrinter *printer, const MlirOp *op,
                             void (*put_list)(OpPrinter *, MlirValue *const *, uint32_t))
{
    uint32_t count = op->operand_count;
    put_char(printer->out, '(');
    put_list(printer, mlir_operands(op), count);
    for (uint32_t i = 0; i < op->control->successor_count; i++) {
        const MlirSuccessor *successor = &op->control->successors[i];
        mlir_put_comma(printer->out, count && successor->argument_count);
        put_list(printer, successor->arguments, successor->argument_count);
        count += successor->argument_count;
    }
    put_char(printer->out, ')');
}

void mlir_print_generic(OpPrinter *printer, const MlirOp *op)
{
    Text *out = printer->out;
    mlir_put_string(out, mlir_op_name(printer->base.tree, op));
    put_all_operands(printer, op, put_values);
    for (uint32_t i = 0; i < op->control->successor_count; i++) {
        put(out, i ? ", " : "[");
        put_label(printer, op->control->successors[i].block);
    }
    put(out, op->control->successor_count ? "]" : "");
    for (uint32_t i = 0; i < op->control->region_count; i++) {
        put(out, i ? ", " : " (");
        mlir_print_region(printer, &op->control->regions[i], false);
    }
    put(out, op->control->region_count ? ")" : "");
    bool has_segments = op->code < MLIR_CODE_COUNT && op->control->successor_count && op->operand_count;
    if (op->attrs->count || has_segments) {
        put(out, " {");
        if (has_segments)
            put_segment_sizes(printer, op);
        for (uint32_t i = 0; i < op->attrs->count; i++) {
            mlir_put_comma(out, i + has_segments);
            mlir_put_named_attr(&printer->base, &op->attrs->items[i]);
        }
        put_char(out, '}');
    }
    put(out, " : ");
    put_all_operands(printer, op, put_types);
    put(out, " -> ");
    put_arrow_results(printer, op);
}

void mlir_print_form(OpPrinter *printer, const MlirOp *op)
{
    uint32_t value_count = printer->value_count, block_count = printer->block_count;
    if (UNLIKELY(op->code == MLIR_host_code))
        put_str(printer->out, mlir_get(op, "text")->text);
    else if (!mlir_print_custom(printer, op))
        mlir_print_generic(printer, op);
    if (mlir_shape(op->code)->flags & MLIR_ISOLATED) {
        printer->value_count = value_count;
        printer->block_count = block_count;
    }
}

void mlir_print_op(OpPrinter *printer, const MlirOp *op)
{
    mlir_prefetch_after(op);
    Text *out = printer->out;
    indent(printer, printer->depth);
    for (uint32_t i = 0; i < op->result_count; i++) {
        mlir_put_comma(out, i);
        put_value(printer, &op->results[i]);
    }
    if (op->result_count)
        put(out, " = ");
    if (!mlir_print_by_template(printer, op))
        mlir_print_form(printer, op);
    if (op->location)
        mlir_put_location(out, op->location);
    put_char(out, '\n');
}
