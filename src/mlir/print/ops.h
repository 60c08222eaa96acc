/* What the generic form (ops.c) and the custom form (custom.c) share: the names of values and blocks, and lists. */
#ifndef WHORL_MLIR_PRINT_OPS_H
#define WHORL_MLIR_PRINT_OPS_H

#include "base/number.h"
#include "mlir/print/print.h"

/* Indentation stops growing here, or deep nesting would take quadratic space. */
enum { INDENT = 2, DEEPEST_INDENT = 16 };

enum { LONGEST_VALUE_NAME = 1 + DECIMAL_SIZE };

typedef struct Template Template;

/* The number in a name, which is given at first sight; 0 until then. Its low bytes are its digits and its top byte is
 * their count, so that a use takes one copy. One with too many digits is itself, with a top byte of 0. */
typedef uint64_t NameNumber;
enum { DIGIT_COUNT_SHIFT = 56, MOST_SPELT_NUMBER = 9999999 };

struct OpPrinter {
    MlirPrinter base;
    Text *out;
    VEC(NameNumber) value_numbers, block_numbers; /* By id. */
    uint32_t value_count, block_count, depth;
    bool may_need_aliases;
    Text aliases;

    Template **templates;
    Template *template; /* The one that is being made, of an op with these operands; or NULL. */
    MlirValue *const *template_operands;
    Text template_text;
};

/* With its indentation, results, location and end of line. */
void mlir_print_op(OpPrinter *printer, const MlirOp *op);
/* `entry_is_implied` if the op's syntax makes the first block, and names its arguments. */
void mlir_print_region(OpPrinter *printer, const MlirRegion *region, bool entry_is_implied);
void mlir_print_generic(OpPrinter *printer, const MlirOp *op);
/* False, with nothing printed, if the op needs the generic form. */
bool mlir_print_custom(OpPrinter *printer, const MlirOp *op);
/* One or the other. */
void mlir_print_form(OpPrinter *printer, const MlirOp *op);
/* The same, faster. False, with nothing printed, if the op has no template yet. */
bool mlir_print_by_template(OpPrinter *printer, const MlirOp *op);
void mlir_leave_hole(OpPrinter *printer, MlirValue *const *operand);
NameNumber mlir_name_number(uint32_t number);

ALWAYS_INLINE char *write_numbered(char *at, Str prefix, NameNumber *number, uint32_t *count)
{
    at = (char *)memcpy(at, prefix.data, prefix.size) + prefix.size;
    if (!*number)
        *number = mlir_name_number((*count)++);
    if (UNLIKELY(!(*number >> DIGIT_COUNT_SHIFT)))
        return write_decimal(at, *number);
    return (char *)memcpy(at, number, sizeof *number) + (*number >> DIGIT_COUNT_SHIFT);
}

static inline char *write_value(OpPrinter *printer, char *at, const MlirValue *value)
{
    return write_numbered(at, STR("%"), &printer->value_numbers.items[value->id], &printer->value_count);
}

static inline void put_value(OpPrinter *printer, const MlirValue *value)
{
    printer->out->next = write_value(printer, text_reserve(printer->out, LONGEST_VALUE_NAME), value);
}

static inline void put_operand(OpPrinter *printer, MlirValue *const *operand)
{
    if (UNLIKELY(printer->template))
        mlir_leave_hole(printer, operand);
    else
        put_value(printer, *operand);
}

static inline void put_label(OpPrinter *printer, const MlirBlock *block)
{
    char *at = text_reserve(printer->out, sizeof "^bb" + DECIMAL_SIZE);
    printer->out->next =
        write_numbered(at, STR("^bb"), &printer->block_numbers.items[block->id], &printer->block_count);
}

static inline void put_type(OpPrinter *printer, const MlirType *type)
{
    mlir_put_type(&printer->base, type);
}

static inline void put_values(OpPrinter *printer, MlirValue *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(printer->out, i);
        put_operand(printer, &values[i]);
    }
}

static inline void put_types(OpPrinter *printer, MlirValue *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(printer->out, i);
        put_type(printer, values[i]->type);
    }
}

static inline void put_result_types(OpPrinter *printer, const MlirOp *op)
{
    for (uint32_t i = 0; i < op->result_count; i++) {
        mlir_put_comma(printer->out, i);
        put_type(printer, op->results[i].type);
    }
}

static inline void put_arrow_results(OpPrinter *printer, const MlirOp *op)
{
    bool is_bare = op->result_count == 1 && op->results[0].type->kind != MLIR_TYPE_FUNCTION;
    put(printer->out, is_bare ? "" : "(");
    put_result_types(printer, op);
    put(printer->out, is_bare ? "" : ")");
}

static inline void indent(OpPrinter *printer, uint32_t depth)
{
    enum { WIDEST = INDENT * DEEPEST_INDENT };
    printer->out->next =
        (char *)memset(text_reserve(printer->out, WIDEST), ' ', WIDEST) + INDENT * (size_t)MIN(depth, DEEPEST_INDENT);
}

static inline void put_argument_location(OpPrinter *printer, const MlirBlock *block, uint32_t index)
{
    if (block && block->argument_locations)
        mlir_put_location(printer->out, block->argument_locations[index]);
}

#endif
