/* The printer's parts: types, attributes and locations as text; and printing a tree while it is being made. */
#ifndef WHORL_MLIR_PRINT_PRINT_H
#define WHORL_MLIR_PRINT_PRINT_H

#include "mlir/tree/tree.h"

/* For a message: the type as text, cut short if it is long. */
const char *mlir_type_text(const MlirTree *tree, const MlirType *type);

typedef struct OpPrinter OpPrinter;

OpPrinter *mlir_printer_new(const MlirTree *tree);
/* Prints an op as a part of the file's one module. Afterwards the numbers of the values and blocks from those two on,
 * which must be the op's, may be given to others. */
void mlir_print_ahead(OpPrinter *printer, const MlirOp *op, uint32_t first_value, uint32_t first_block, Text *out);
/* An op for that module, which prints as a copy of what one or more such calls gave. */
MlirOp *mlir_op_of_printed(MlirTree *tree, Str text);
/* Prints the tree, and frees the printer. */
void mlir_print_rest(OpPrinter *printer, Text *out);

typedef struct MlirPrinter {
    const MlirTree *tree;
    Arena *arena;
    Text *out;
    Text digits; /* Of a float. */

    Text *aliases;       /* Where the definitions of aliases go; NULL in a message, which has none. */
    Text spelling;       /* Of the type that is being spelt for the first time. */
    VEC(Str) spellings;  /* By type: its text, or its alias. */
    Words open_at;       /* By type: the depth at which an identified struct is being spelt. */
    uint32_t type_depth; /* Of the type that is being spelt. */
    uint32_t outermost;  /* The least depth of an open struct to which that type has referred. */
    uint32_t attr_depth; /* Of the attribute that is being written, through any types. */
    uint32_t alias_count;
    bool may_define_aliases; /* No op is being printed. */
} MlirPrinter;

/* Whether a type may get an alias. Such a type must be given to mlir_prepare_type before an op that has it is printed.
 */
bool mlir_type_is_large(const MlirType *type);
void mlir_prepare_type(MlirPrinter *printer, const MlirType *type);

void mlir_spell_type(MlirPrinter *printer, const MlirType *type);

static inline void mlir_put_type(MlirPrinter *printer, const MlirType *type)
{
    if (type->index < printer->spellings.count && printer->spellings.items[type->index].size)
        put_str(printer->out, printer->spellings.items[type->index]);
    else
        mlir_spell_type(printer, type);
}

void mlir_put_attr(MlirPrinter *printer, const MlirAttr *attr);
/* The same, but an i64 goes without its type, as it may wherever no colon follows. */
void mlir_put_item(MlirPrinter *printer, const MlirAttr *item);
/* An attribute without what its MlirForm implies: <Device> for #spirv.scope<Device>, 4 for 4 : i32. */
void mlir_put_short_attr(MlirPrinter *printer, MlirForm form, const MlirAttr *attr);
/* `name = value`, or just the name of a unit. */
void mlir_put_named_attr(MlirPrinter *printer, const MlirNamedAttr *attr);
void mlir_put_string(Text *out, Str text);
/* Whether a name needs no quotes. */
bool mlir_is_bare_word(Str name);
void mlir_put_symbol(Text *out, Str name);
/* " loc(...)", or nothing for NULL. */
void mlir_put_location(Text *out, const MlirLocation *location);

static inline void mlir_put_comma(Text *out, uint64_t index)
{
    if (index)
        put(out, ", ");
}

#endif
