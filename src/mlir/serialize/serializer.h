/* What the parts of the serializer share. The builder puts each instruction in its section and orders the globals, so
 * ops are written as they come, and any id may be named before it is defined. */
#ifndef WHORL_MLIR_SERIALIZE_SERIALIZER_H
#define WHORL_MLIR_SERIALIZE_SERIALIZER_H

#include "mlir/serialize/format.h"
#include "mlir/tree/symbols.h"
#include "spirv/builder/builder.h"

typedef struct RecentNumber {
    const MlirType *type;
    uint64_t bits;
    Id id;
} RecentNumber;

typedef struct Serializer {
    Job *job;
    MlirTree *tree;
    Builder *b;
    Arena *arena;
    const MlirOp *op; /* The one being written, for reports. */

    MlirSymbols symbols;
    Id first_symbol; /* The symbols have consecutive ids, in the order of their ops. */
    StrMap annotations;
    Words type_ids; /* By a type's index; 0, or past the end, until it is written. */
    Map graph_constants, blocks_implied, instructions_by_code;
    VEC(const MlirType *) bodiless_structs; /* Identified structs that have an id and no instruction yet. */
    Id *value_ids;                          /* By a value's number. */
    Words words;                            /* A stack: the operands of the instructions being made. */
    VEC(uint8_t) kinds;
    RecentNumber recent_numbers[64]; /* MLIR's own text repeats a constant at each use. */
    uint64_t splat_constituents;
    bool implies_blocks, has_functions;
    bool may_lack_structure; /* A branch was written that no region accounts for. */

    struct BlockWriter *blocks; /* By a block's number. */
    Map labels;                 /* The current function's, by the numbers that escapes give them. */
    BuildNode *variables_end;   /* The last of the entry block's label and variables; NULL outside functions. */
    bool is_in_entry_block;
    const MlirLocation *line; /* The OpLine in effect, or NULL. */
} Serializer;

#define SERIALIZE_FAIL(s, format, ...)                                                                                 \
    fail((s)->job, mlir_place((s)->tree, (s)->op), "%.*s: " format, STR_ARG(mlir_op_name((s)->tree, (s)->op)),         \
         __VA_ARGS__)

static inline void serialize_enter(Serializer *s, const MlirOp *op)
{
    mlir_prefetch_after(op);
    s->op = op;
    build_set_origin(s->b, op->offset);
}

static inline void push_word(Serializer *s, uint32_t word)
{
    vec_push(s->arena, &s->words, word);
}

/* --- module.c --- */

/* Fails if the module has no such symbol. */
Id serialize_symbol(Serializer *s, Str name);

/* --- types.c --- */

Id serialize_new_type(Serializer *s, const MlirType *type);

/* Void for NULL. */
static inline Id serialize_type(Serializer *s, const MlirType *type)
{
    Id id = type && type->index < s->type_ids.count ? s->type_ids.items[type->index] : 0;
    return LIKELY(id) ? id : serialize_new_type(s, type);
}

Id serialize_graph_type(Serializer *s, const MlirType *signature);
/* Writes the identified structs that serialize_type has only named. */
void serialize_struct_bodies(Serializer *s);
/* Makes a Block of the struct in a variable of this type, where MLIR takes it for one. */
void serialize_implied_block(Serializer *s, const MlirType *pointer);

/* --- constants.c --- */

Id serialize_constant(Serializer *s, const MlirType *type, const MlirAttr *value);
Id serialize_replicated_constant(Serializer *s, const MlirType *type, const MlirAttr *value);
void serialize_spec_constant(Serializer *s, const MlirOp *op, Id id);

/* --- annotations.c --- */

void serialize_push_string(Serializer *s, Str text);
/* Adds a name or a decoration whose operands are the stack's words from `base`, and pops them. */
void serialize_annotation(Serializer *s, Opcode opcode, uint32_t base);
/* The name in a location, if it has one, and those of a fused location's parts. */
void serialize_name(Serializer *s, Id id, const MlirLocation *location);
/* The op's name and the decorations among its attributes. */
void serialize_annotations(Serializer *s, const MlirOp *op, Id id);
/* Fails on any of whorl's own attributes but the two that are named: a later release's may change the meaning. */
void serialize_check_escapes(Serializer *s, const MlirNamedAttr *attrs, uint32_t count, const char *one,
                             const char *other);
void serialize_parameter_attrs(Serializer *s, const MlirAttr *attrs, Id id);
/* The one word of a decoration's operand. */
uint32_t serialize_decoration_word(Serializer *s, uint32_t decoration, const MlirAttr *value);

/* --- instructions.c --- */

/* The value's id. One that is not defined yet gets the id that it will have. */
Id serialize_value(Serializer *s, const MlirValue *value);
/* Makes the value another name for an id. */
void serialize_alias(Serializer *s, const MlirValue *value, Id id);
/* Makes OpLine or OpNoLine say where the next instruction of a block is from. */
void serialize_line(Serializer *s, const MlirLocation *location);
/* Adds the op's instruction, whose operands are the stack's words from `base`, and pops them. */
void serialize_emit(Serializer *s, const MlirOp *op, Opcode opcode, uint32_t base);
/* Pushes the words of the op's operands and attributes, by its shape. */
void serialize_arguments(Serializer *s, const MlirOp *op);
/* The import of KindGLSL or KindOpenCL. */
Id serialize_import(Serializer *s, Kind set);
/* Any op that has no blocks to do with. */
void serialize_op(Serializer *s, const MlirOp *op);

/* --- escapes.c --- */

/* The instruction that an op which MLIR does not know stands for, or NULL. */
const Entry *serialize_escaped_instruction(Serializer *s, const MlirOp *op);
/* The merge instruction of a flat construct. `header` is the label of the block that it ends. */
void serialize_merge(Serializer *s, const MlirOp *op, Id header);
/* `id` is that of its symbol, or 0. */
void serialize_escape(Serializer *s, const MlirOp *op, Id id);
Id serialize_id_item(Serializer *s, const MlirAttr *item);
uint32_t serialize_enum_item(Serializer *s, Kind kind, const MlirAttr *item);
/* The id of the block that an escape calls by this number. */
Id serialize_label(Serializer *s, const MlirAttr *number);
/* A list of instructions. Unless `target` is 0, it is the first operand of each. */
void serialize_instruction_list(Serializer *s, const MlirAttr *list, Id target);

/* --- blocks.c, function.c and graph.c --- */

void serialize_prepare_blocks(Serializer *s);
void serialize_function(Serializer *s, const MlirOp *op, Id id);
void serialize_graph(Serializer *s, const MlirOp *op, Id id);

#endif
