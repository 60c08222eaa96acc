/* What the parts of the deserializer share. */
#ifndef WHORL_MLIR_DESERIALIZE_DESERIALIZER_H
#define WHORL_MLIR_DESERIALIZE_DESERIALIZER_H

#include "mlir/serialize/format.h"
#include "spirv/analysis/annotations.h"
#include "spirv/analysis/cfg.h"

/* What a declaration of the module, or a label, has become. */
typedef struct Translation {
    const MlirType *type;
    const MlirAttr *symbol;  /* The reference to it, once it has a symbol. */
    const MlirAttr *literal; /* Of a constant that MLIR can write as an attribute. */
    uint16_t weight;         /* Of a constant: how many parts it has when written out, up to UINT16_MAX. */
    uint8_t depth;           /* Of a constant: of nesting, up to UINT8_MAX. */
    bool is_type : 1;
    bool awaits_use : 1;    /* A type that MLIR lacks, which gets its op only if something uses it. */
    bool is_native : 1;     /* Its symbol is that of one of MLIR's own ops. */
    bool is_referenced : 1; /* An operand list names it. */
} Translation;

typedef VEC(const MlirAttr *) AttrList;
typedef VEC(const MlirLocation *) LocationList;

/* An instruction's operands from some word on, with the Kind of each word. */
typedef struct Operands {
    const uint32_t *words;
    const uint8_t *kinds;
    uint32_t count;
} Operands;

/* MLIR's op for a core instruction. */
typedef struct CoreOp {
    uint16_t code;                      /* Plus one; 0 until it is looked up. */
    uint16_t least_values, most_values; /* With so many operands it has only values, and no attribute. */
} CoreOp;

#define NO_FUNCTION UINT32_MAX

typedef struct Deserializer {
    Job *job;
    const Module *module;
    const Annotations *annotations;
    Functions functions;
    MlirTree *tree;
    Arena *arena;               /* The tree's. */
    Arena *work;                /* Lasts until the tree is made. */
    Arena *scratch;             /* Lasts for one function. */
    Translation **translations; /* By slot; each is made when first needed. */
    Inst code;                  /* The first function or graph, or the end. */
    bool graphs_fit;
    Inst inst; /* The one being read, for reports. */

    MlirBlock *body;          /* Of the spirv.module. */
    MlirOp *last_declaration; /* The next goes after it, and so before the functions. */
    AttrList instructions;    /* For ESCAPE_INSTRUCTIONS. */
    StrMap symbols, struct_names;
    StrMap not_inlined; /* The functions whose calls are escapes. */
    Map claimed_types, codes;
    CoreOp core_ops[OpPtrDiff + 1]; /* What `codes` holds for other instructions. */
    Map name_lists;                 /* From an id that has several names, to its place in `further_names`. */
    VEC(LocationList) further_names;
    StrMap names_seen;
    Words undeclared;     /* Constants and types that have a symbol and no op yet. */
    Inst globals_read;    /* The declarations before it have been read. */
    size_t parts_left;    /* How much more the constants that functions repeat may weigh. */
    uint64_t *used_voids; /* By slot; made when first needed. */
    MlirLocation line;    /* By the last OpLine; its file's `data` is NULL if there is none. */
    const MlirLocation *line_location;

    MlirValue **bound;       /* By slot: the latest value that stood for the id, or NULL. */
    uint32_t first_value;    /* The number of the current function's first value, or NO_FUNCTION. */
    MlirBlock *prologue;     /* The constants and addresses that the function uses. */
    bool is_unreachable;     /* The block being read never runs. */
    VEC(MlirValue *) values; /* A stack: the operands of the ops being made. */

    struct OpPrinter *printer; /* NULL unless the tree is made only to be printed. */
    Text printed;              /* Functions that belong at the end of the body. */
    Words passing_slots;       /* Those of `bound` whose values last only until their function is printed. */
} Deserializer;

static inline Translation *translation_of(const Deserializer *d, Id id)
{
    Translation **translation = &d->translations[id_slot(d->module, id)];
    return LIKELY(*translation) ? *translation : (*translation = NEW(d->work, Translation));
}

/* Whether an operand list names it. */
static inline bool deserialize_is_referenced(const Deserializer *d, Id id)
{
    const Translation *translation = d->translations[id_slot(d->module, id)];
    return translation && translation->is_referenced;
}

/* The value of the current function that stands for the id so far, or NULL. */
static inline MlirValue *deserialize_bound_value(const Deserializer *d, Id id)
{
    MlirValue *value = d->bound[id_slot(d->module, id)];
    return value && value->id >= d->first_value ? value : NULL;
}

static inline void deserialize_bind(Deserializer *d, Id id, MlirValue *value)
{
    uint32_t slot = id_slot(d->module, id);
    d->bound[slot] = value;
    if (d->tree->op_arena != d->arena)
        vec_push(d->work, &d->passing_slots, slot);
}

static inline Operands operands_from(const Deserializer *d, Inst inst, uint32_t index)
{
    return (Operands){inst + index, inst_kinds(d->module, inst) + index, inst_size(inst) - index};
}

#define DESERIALIZE_FAIL(d, ...) fail((d)->job, module_place((d)->module, (d)->inst), __VA_ARGS__)

/* --- symbols.c --- */

/* Gives the id this symbol, if the id has none and the symbol is free. */
void deserialize_reserve_symbol(Deserializer *d, Id id, Str symbol);
const MlirAttr *deserialize_symbol(Deserializer *d, Id id);
/* An identifier for a struct: its name if that will do. */
Str deserialize_struct_name(Deserializer *d, Id id);
/* Records an OpName that is not its target's first. The target then gets a fused location, with a part for each name.
 */
void deserialize_further_name(Deserializer *d, Inst name);
/* Follows OpLine and OpNoLine, and says whether the instruction is one of them. */
bool deserialize_line(Deserializer *d, Inst inst);
void deserialize_forget_line(Deserializer *d);
/* The current line, with the id's name if it has one. `id` may be 0. */
const MlirLocation *deserialize_location(Deserializer *d, Id id);
/* Gives an op of the module the id's symbol, name and decorations. */
void deserialize_label_global(Deserializer *d, MlirOp *op, Id id);

/* --- decorations.c --- */

/* Groups may give a target one decoration many times, which nothing else may. */
bool deserialize_is_repeated(const AnnotationList *list, const Annotation *decoration);
#define EACH_DISTINCT(decoration, list)                                                                                \
    EACH_ANNOTATION(decoration, list)                                                                                  \
        if (deserialize_is_repeated(list, decoration))                                                                 \
            continue;                                                                                                  \
        else

/* Adds the id's decorations to the op's attributes, but for those that MLIR's printer or patterns would drop there. */
void deserialize_decorations(Deserializer *d, MlirOp *op, Id id);
/* Gives the rest to an op of its own in `out`. `op` is NULL for a block's argument, which has no attributes at all. */
void deserialize_decorate_value(Deserializer *d, MlirBlock *out, const MlirOp *op, Id id);
/* The same for an op of the module. */
void deserialize_decorate_symbol(Deserializer *d, const MlirOp *op, Id id);
/* A parameter's attributes. */
const MlirAttr *deserialize_parameter_attrs(Deserializer *d, Id parameter, bool keep_name);
/* Adds that item to the module's list of instructions. */
void deserialize_list_decoration(Deserializer *d, const MlirAttr *target, uint32_t member,
                                 const Annotation *decoration);

/* --- types.c --- */

void deserialize_type_declaration(Deserializer *d, Inst inst);
/* Of one that awaits its use. Fails on an id that is no type. */
const MlirType *deserialize_first_use_of_type(Deserializer *d, Id type);

static inline const MlirType *deserialize_type(Deserializer *d, Id type)
{
    const Translation *translation = translation_of(d, type);
    return LIKELY(translation->is_type && !translation->awaits_use) ? translation->type
                                                                    : deserialize_first_use_of_type(d, type);
}

/* NULL for void, and for 0. */
static inline const MlirType *deserialize_result_type(Deserializer *d, Id type)
{
    return type && id_opcode(d->module, type) != OpTypeVoid ? deserialize_type(d, type) : NULL;
}

/* --- constants.c --- */

bool deserialize_is_constant(Opcode opcode);
void deserialize_constant_declaration(Deserializer *d, Inst inst);
/* The constant's symbol. Its op is made by the next deserialize_declare, or when the constant is read. */
const MlirAttr *deserialize_constant_symbol(Deserializer *d, Id constant);
/* Adds an op to the module, before the functions and after the constants and types that it needs. `op` may be NULL. */
void deserialize_declare(Deserializer *d, MlirOp *op);
/* Makes a value of the current function for what is global, by an op of the prologue. */
MlirValue *deserialize_bring_in(Deserializer *d, Id id);

static inline MlirValue *deserialize_value(Deserializer *d, Id id)
{
    MlirValue *value = deserialize_bound_value(d, id);
    return LIKELY(value) ? value : deserialize_bring_in(d, id);
}

/* --- instructions.c --- */

/* MLIR's own op for the instruction, in no block and not yet verified; or NULL. */
MlirOp *deserialize_native_op(Deserializer *d, Kind set, uint32_t opcode, Id type, Operands operands);
/* An instruction of a function, other than a phi or a branch, as MLIR's own op or else as an escape. */
MlirOp *deserialize_instruction(Deserializer *d, MlirBlock *block, Inst inst);

/* --- escapes.c --- */

/* Whether the next instruction holds more of this one's operands, as in SPV_INTEL_long_composites. */
bool deserialize_is_continued(const Deserializer *d, Inst inst);

/* How a list of operands names an id that is no value. */
const MlirAttr *deserialize_id_item(Deserializer *d, Id id);
const MlirAttr *deserialize_literal_item(Deserializer *d, uint32_t word);
const MlirAttr *deserialize_enum_item(Deserializer *d, Kind kind, uint32_t value);
/* Appends an item for each operand. */
void deserialize_items(Deserializer *d, AttrList *items, Operands operands);
/* A list of operands that starts with the instruction's name. */
AttrList deserialize_start_item(Deserializer *d, Opcode opcode);
const MlirAttr *deserialize_array(Deserializer *d, const AttrList *items);
uint32_t deserialize_unknown_code(Deserializer *d, Kind set, uint32_t opcode);
/* An op that MLIR does not know, for an instruction of KindOp, KindGLSL or KindOpenCL. It is in no block. */
MlirOp *deserialize_unknown_op(Deserializer *d, Kind set, uint32_t opcode, const MlirType *result,
                               MlirValue *const *operands, uint32_t operand_count);
/* Any instruction as such an op: inside a function with values, and outside with a symbol. */
MlirOp *deserialize_local_escape(Deserializer *d, Inst inst);
MlirOp *deserialize_global_escape(Deserializer *d, Inst inst);

/* --- calls.c --- */

/* Whether the types of a spirv.FunctionCall are those of its callee. */
bool deserialize_call_fits(Deserializer *d, Inst call, const MlirOp *op);
void deserialize_forbid_inlining(Deserializer *d, const Function *function);
/* Forbids it if a parameter's decoration has a meaning. */
void deserialize_check_parameters(Deserializer *d, const Function *function);
/* Turns the calls within `root` into escapes if their callees must not be inlined. Those must all have been read. */
void deserialize_hide_calls(Deserializer *d, const MlirOp *root);

/* --- function.c --- */

MlirOp *deserialize_function(Deserializer *d, const Function *function);

/* --- printing.c --- */

/* Reads the function and keeps only its text. False if it must stay in the tree, and so is still to be read. */
bool deserialize_and_print(Deserializer *d, const Function *function);
/* Puts that text into the module, before any other op is appended to it. */
void deserialize_append_printed(Deserializer *d);

/* --- graph.c --- */

/* Whether each graph takes and gives only whole values, and gives each once. */
bool deserialize_graphs_fit(Deserializer *d);
/* An OpTypeGraphARM as a function's type, or NULL if it is not of tensors. */
const MlirType *deserialize_graph_type(Deserializer *d, Inst inst);
/* Adds a graph of such a type to the module, and returns what follows it. */
Inst deserialize_graph(Deserializer *d, Inst graph);

#endif
