/* The names that both directions agree on: whorl's escapes, and the attributes that stand for decorations.
 * They are a format that later releases keep reading. docs/mlir-escapes.md describes it. */
#ifndef WHORL_MLIR_SERIALIZE_FORMAT_H
#define WHORL_MLIR_SERIALIZE_FORMAT_H

#include "mlir/tree/tree.h"

/* Of attributes, and of the identified structs that stand for types. */
#define ESCAPE_PREFIX "whorl."
/* Of an instruction whose name MLIR knows, in a form that it refuses. */
#define ESCAPE_OP_PREFIX "spirv.whorl."
#define ESCAPE_REFERENCE "spirv.whorl.reference"
#define ESCAPE_DECORATE "spirv.whorl.decorate"

#define ESCAPE_OPERANDS "whorl.operands"
#define ESCAPE_DECORATIONS "whorl.decorations"
#define ESCAPE_INSTRUCTIONS "whorl.instructions"
#define ESCAPE_INITIALIZER "whorl.initializer"
#define ESCAPE_CONTROL "whorl.control"
#define ESCAPE_UNDECORATED "whorl.undecorated"
#define ESCAPE_EXPLICIT_BLOCKS "whorl.explicit_blocks"

/* The keys of an operand that is a dictionary. */
#define OPERAND_VALUE "value"
#define OPERAND_TYPE "type" /* With a value that has none of its own. */
#define OPERAND_STRING "string"
#define OPERAND_IMPORT "import"
#define OPERAND_LABEL "label"

/* Whether a symbol or a struct's identifier is made up, and so gives no OpName: `_17` or `whorl.Sampler_4`. */
bool mlir_is_anonymous(Str symbol);

/* `no_perspective` for NoPerspective. Empty if the name would not lead back to the decoration. */
Str mlir_decoration_attr_name(Arena *arena, uint32_t decoration);
/* The reverse, or NULL. */
const Entry *mlir_decoration_of_attr_name(Str name);

/* An enumerant, or an instruction by its name without "Op"; NULL if there is none. */
const Entry *mlir_entry_named(Kind kind, Str name);
/* The instruction of KindOp, KindGLSL or KindOpenCL that an op of this name stands for, or NULL. */
const Entry *mlir_escaped_instruction(Str name);

/* Whether the op has an operand or an attribute of its own by that name. */
bool mlir_has_argument(uint32_t code, Str name);

/* Whether MLIR takes a struct in a variable of this storage class for a Block, though nothing says so. */
bool mlir_implies_block(uint32_t storage_class);

/* The block that holds a file's ops, inside any builtin modules that hold nothing else. NULL if there is none. */
MlirBlock *mlir_file_body(const MlirTree *tree);

#endif
