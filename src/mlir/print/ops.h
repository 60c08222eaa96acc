/* What the generic form (ops.c) and the custom form (custom.c) share: the names of values and blocks, and lists. */
#ifndef WHORL_MLIR_PRINT_OPS_H
#define WHORL_MLIR_PRINT_OPS_H

#include "base/number.h"
#include "mlir/print/print.h"

/* Indentation stops growing here, or deep nesting would take quadratic space. */
enum { DEEPEST_INDENT = 16 };

typedef struct Printer {
    MlirPrinter base;
    Text *out;
    /* By id: one more than the number in its name, which is given at first sight. */
    uint32_t *value_numbers, *block_numbers;
    uint32_t value_count, block_count, depth;
} Printer;

/* `entry_is_implied` if the op's syntax makes the first block, and names its arguments. */
void mlir_print_region(Printer *printer, const MlirRegion *region, bool entry_is_implied);
void mlir_print_generic(Printer *printer, const MlirOp *op);
/* False, with nothing printed, if the op needs the generic form. */
bool mlir_print_custom(Printer *printer, const MlirOp *op);

static inline void put_numbered(Text *out, Str prefix, uint32_t *number, uint32_t *count)
{
    if (!*number)
        *number = ++*count;
    char *at = memcpy(text_reserve(out, prefix.size + DECIMAL_SIZE), prefix.data, prefix.size);
    out->next = write_decimal(at + prefix.size, *number - 1);
}

static inline void put_value(Printer *printer, const MlirValue *value)
{
    put_numbered(printer->out, STR("%"), &printer->value_numbers[value->id], &printer->value_count);
}

static inline void put_label(Printer *printer, const MlirBlock *block)
{
    put_numbered(printer->out, STR("^bb"), &printer->block_numbers[block->id], &printer->block_count);
}

static inline void put_type(Printer *printer, const MlirType *type)
{
    mlir_put_type(&printer->base, type);
}

static inline void put_values(Printer *printer, MlirValue *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(printer->out, i);
        put_value(printer, values[i]);
    }
}

static inline void put_types(Printer *printer, MlirValue *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(printer->out, i);
        put_type(printer, values[i]->type);
    }
}

static inline void put_result_types(Printer *printer, const MlirOp *op)
{
    for (uint32_t i = 0; i < op->result_count; i++) {
        mlir_put_comma(printer->out, i);
        put_type(printer, op->results[i].type);
    }
}

static inline void put_arrow_results(Printer *printer, const MlirOp *op)
{
    bool is_bare = op->result_count == 1 && op->results[0].type->kind != MLIR_TYPE_FUNCTION;
    put(printer->out, is_bare ? "" : "(");
    put_result_types(printer, op);
    put(printer->out, is_bare ? "" : ")");
}

static inline void indent(Printer *printer, uint32_t depth)
{
    enum { WIDEST = 2 * DEEPEST_INDENT };
    printer->out->next =
        (char *)memset(text_reserve(printer->out, WIDEST), ' ', WIDEST) + 2 * (size_t)MIN(depth, DEEPEST_INDENT);
}

static inline void put_argument_location(Printer *printer, const MlirBlock *block, uint32_t index)
{
    if (block && block->argument_locations)
        mlir_put_location(printer->out, block->argument_locations[index]);
}

#endif
