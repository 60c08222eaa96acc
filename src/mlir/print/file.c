/* A whole tree as text: the aliases of its types, and then its ops. */
#include "mlir/mlir.h"
#include "mlir/print/ops.h"

static void prepare_attr(MlirPrinter *printer, const MlirAttr *attr)
{
    if (attr->type)
        mlir_prepare_type(printer, attr->type);
    for (uint32_t i = 0; attr->kind == MLIR_ATTR_ARRAY && i < attr->count; i++)
        prepare_attr(printer, attr->items[i]);
    for (uint32_t i = 0; (attr->kind == MLIR_ATTR_DICTIONARY || attr->kind == MLIR_ATTR_RECORD) && i < attr->count; i++)
        prepare_attr(printer, attr->entries[i].value);
}

static void prepare_op(MlirPrinter *printer, const MlirOp *op)
{
    for (uint32_t i = 0; i < op->result_count; i++)
        mlir_prepare_type(printer, op->results[i].type);
    for (uint32_t i = 0; i < op->attrs->count; i++)
        prepare_attr(printer, op->attrs->items[i].value);
    for (uint32_t i = 0; i < op->control->region_count; i++)
        MLIR_EACH_BLOCK(block, &op->control->regions[i])
            for (uint32_t j = 0; j < block->argument_count; j++)
                mlir_prepare_type(printer, block->arguments[j]->type);
}

/* Only types in use get aliases: the tree may hold others that MLIR would refuse. */
static void define_aliases(OpPrinter *printer, const MlirOp *root)
{
    if (!printer->may_need_aliases)
        return;
    printer->base.may_define_aliases = true;
    prepare_op(&printer->base, root);
    MLIR_EACH_NESTED(op, root)
        prepare_op(&printer->base, op);
    printer->base.may_define_aliases = false;
}

/* The printer's own aliases, !t0 and so on, then start after any of that form. */
static void print_kept_aliases(MlirPrinter *printer)
{
    VEC_EACH(const Str, definition, &printer->tree->alias_definitions) {
        Str digits = {definition->data + 2, 0};
        while (str_starts_with(*definition, "!t") && is_digit(digits.data[digits.size]))
            digits.size++;
        uint64_t number;
        if (digits.size && parse_digits(digits, 10, &number) && number < INT32_MAX)
            printer->alias_count = MAX(printer->alias_count, (uint32_t)number + 1);
        put_str(printer->aliases, *definition);
        put(printer->aliases, str_ends_with(*definition, "\n") ? "" : "\n");
    }
}

OpPrinter *mlir_printer_new(const MlirTree *tree)
{
    Arena *arena = arena_new(tree->job);
    OpPrinter *printer = NEW(arena, OpPrinter);
    printer->base = (MlirPrinter){tree, arena, .aliases = &printer->aliases, .spelling = text_in(arena)};
    printer->template_text = printer->aliases = text_in(arena);
    printer->may_need_aliases = tree->had_type_aliases;
    return printer;
}

/* The tree may have grown since the printer last saw it. */
static void start_printing(OpPrinter *printer, Text *out)
{
    MlirPrinter *base = &printer->base;
    const MlirTree *tree = base->tree;
    printer->out = base->out = out;
    for (uint32_t i = base->spellings.count; i < tree->types.count; i++)
        printer->may_need_aliases |= mlir_type_is_large(tree->types.items[i]);
    vec_extend(base->arena, &base->spellings, tree->types.count);
    vec_extend(base->arena, &base->open_at, tree->types.count);
    vec_extend(base->arena, &printer->value_numbers, tree->value_count);
    vec_extend(base->arena, &printer->block_numbers, tree->block_count);
}

void mlir_print_ahead(OpPrinter *printer, const MlirOp *op, uint32_t first_value, uint32_t first_block, Text *out)
{
    start_printing(printer, out);
    define_aliases(printer, op);
    printer->depth = 1;
    mlir_print_op(printer, op);
    printer->depth = 0;
    printer->value_numbers.count = first_value;
    printer->block_numbers.count = first_block;
}

/* Such an op is printed with the indentation of its first line and the end of its last. */
MlirOp *mlir_op_of_printed(MlirTree *tree, Str text)
{
    MlirOp *op = mlir_op_new(tree, MLIR_host_code, 0, 0);
    Str inner = {text.data + INDENT, text.size - INDENT - 1};
    mlir_set(tree, op, "text", mlir_string_attr(tree, arena_copy_str(tree->arena, inner)));
    return op;
}

void mlir_print_rest(OpPrinter *printer, Text *out)
{
    const MlirTree *tree = printer->base.tree;
    start_printing(printer, out);
    if (tree->needs_aliases)
        print_kept_aliases(&printer->base);
    define_aliases(printer, tree->top->region->op);
    put_str(out, text_str(&printer->aliases));
    MLIR_EACH_OP(op, tree->top)
        mlir_print_op(printer, op);
    arena_free(printer->base.arena);
}

void mlir_print(const MlirTree *tree, Text *out)
{
    mlir_print_rest(mlir_printer_new(tree), out);
}
