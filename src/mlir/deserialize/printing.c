/* Printing each function as soon as it is read, where the tree is only a step to the text.
 *
 * The text cannot go out at once, since what stands before the functions is known only after them. But it takes a third
 * of the memory of their ops, and those are printed while they are still in the cache. */
#include "mlir/deserialize/deserializer.h"

#include "mlir/print/print.h"

/* A function's ops and its text are there together, which would cost more than it spares if it were most of the code.
 */
enum { LEAST_SHARES = 4 };
/* The text is moved into the tree in pieces of about this size. */
enum { PIECE = 32 << 10 };

/* Whether a call is an escape is known only once its callee has been read. */
static bool may_print_now(const Deserializer *d, const Function *function)
{
    if (!d->printer || LEAST_SHARES * (function->end - function->inst) > module_end(d->module) - d->code)
        return false;
    for (uint32_t i = 0; i < function->call_count; i++) {
        if (id_def(d->module, function->calls[i][FunctionCall_Function]) > function->inst)
            return false;
    }
    return true;
}

bool deserialize_and_print(Deserializer *d, const Function *function)
{
    bool prints = may_print_now(d, function);
    if (!prints || text_size(&d->printed) > PIECE)
        deserialize_append_printed(d);
    if (!prints)
        return false;
    MlirTree *tree = d->tree;
    uint32_t first_value = tree->value_count, first_block = tree->block_count;
    tree->op_arena = d->scratch;
    MlirOp *op = deserialize_function(d, function);
    deserialize_hide_calls(d, op);
    mlir_print_ahead(d->printer, op, first_value, first_block, &d->printed);
    tree->op_arena = tree->arena;
    tree->value_count = first_value;
    tree->block_count = first_block;
    while (d->passing_slots.count)
        d->bound[vec_pop(&d->passing_slots)] = NULL;
    return true;
}

void deserialize_append_printed(Deserializer *d)
{
    if (!text_size(&d->printed))
        return;
    mlir_append(d->body, mlir_op_of_printed(d->tree, text_str(&d->printed)));
    d->printed.next = d->printed.start;
}
