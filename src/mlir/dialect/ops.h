/* The one table of ops, which the parser, the printer, the verifier and both directions of serialization read.
 *
 * ops.def gives each op its name, its SPIR-V instruction and its shape. shapes.def gives each shape its arguments
 * (operands and attributes, in the order of the instruction's words), its result and its syntax. */
#ifndef WHORL_MLIR_DIALECT_OPS_H
#define WHORL_MLIR_DIALECT_OPS_H

#include "mlir/tree/types.h"

typedef struct MlirOp MlirOp;

/* spirv.IAdd is MLIR_IAdd, spirv.GL.Exp MLIR_GL_Exp, spirv.func MLIR_func, spirv.mlir.loop MLIR_mlir_loop. Other
 * dialects keep their prefix: MLIR_arith_addi, MLIR_func_func, MLIR_builtin_module. */
typedef enum MlirCode {
#define OP(code, name, set, opcode, shape, allowed) MLIR_##code,
#include "mlir/dialect/ops.def"
#undef OP
    MLIR_CODE_COUNT
} MlirCode;

#define MLIR_FIRST_FOREIGN MLIR_builtin_module
#define MLIR_FIRST_LLVM MLIR_llvm_add

typedef enum MlirShapeId {
#define SHAPE(id, ...) MLIR_SHAPE_##id,
#include "mlir/dialect/shapes.def"
#undef SHAPE
    MLIR_SHAPE_COUNT
} MlirShapeId;

typedef enum MlirForm {
    MLIR_FORM_END,
    MLIR_FORM_VALUE,  /* One operand, or the result. */
    MLIR_FORM_VALUES, /* All the operands that are left. */
    MLIR_FORM_PAIR,   /* Two results. */
    /* The rest are attributes. */
    MLIR_FORM_ENUM,    /* Of `kind`; a literal word in SPIR-V. */
    MLIR_FORM_ENUM_ID, /* Of `kind`; in SPIR-V the id of a 32-bit constant. */
    MLIR_FORM_NUMBER,  /* An i32; a literal word. */
    MLIR_FORM_NUMBERS, /* An array of i32; literal words. */
    MLIR_FORM_TYPE,    /* A type; its id. */
    MLIR_FORM_SYMBOL,
    MLIR_FORM_SYMBOLS,
    MLIR_FORM_STRING,
    MLIR_FORM_FLAG,          /* A unit. */
    MLIR_FORM_CASE,          /* An integer that is written as a word of `kind`. */
    MLIR_FORM_DENSE_NUMBERS, /* array<i32: ...> */
    MLIR_FORM_SIZES,         /* array<i64: ...> */
    MLIR_FORM_INDEX,         /* A number of type index. */
    MLIR_FORM_AFFINE_MAP,
    MLIR_FORM_ANY,
} MlirForm;

/* How a value's type follows from that of another argument. */
typedef enum MlirRelation {
    MLIR_FREE,
    MLIR_SAME,
    MLIR_POINTEE,
    MLIR_ELEMENT, /* Of a vector or a sampled image; a scalar is its own. */
    MLIR_BOOL_LIKE,
    MLIR_FIRST_MEMBER,
} MlirRelation;

typedef struct MlirArgument {
    char name[24];
    uint32_t allowed; /* The traits that its type may have; 0 for those in the op's row, or for a number i32. */
    uint8_t name_size;
    uint8_t form; /* An MlirForm. */
    uint8_t kind; /* Of an enum: its Kind. */
    bool optional;
    bool listed;            /* Of an attribute: the custom form leaves it in the dictionary. */
    uint8_t relation, from; /* An MlirRelation to the argument at that index, or to MLIR_RESULT. */
} MlirArgument;

enum { MLIR_MAX_ARGUMENTS = 8, MLIR_RESULT = MLIR_MAX_ARGUMENTS };

enum {
    MLIR_TERMINATOR = 1,
    MLIR_IN_FUNCTION = 2,
    MLIR_IN_MODULE = 4,
    MLIR_ISOLATED = 8, /* Its regions see no value from outside. */
    /* Its instruction is not simply its result type, its result and then its arguments in order. */
    MLIR_IRREGULAR = 16,
    MLIR_BRANCHES = 32, /* It has successors. */
    MLIR_REGIONS = 64,
};

/* The pieces of syntax that are code in the parser and the printer, by the letter after '$'. */
typedef enum MlirPiece {
    MLIR_PIECE_ATTRIBUTES = 'A',   /* attributes {...} */
    MLIR_PIECE_BODY = 'B',         /* A function's region, if it has one. */
    MLIR_PIECE_CASE_REGIONS = 'C', /* case 1 {...} default {...} */
    MLIR_PIECE_DECORATIONS = 'D',  /* bind(0, 1) built_in("Position") {...} */
    MLIR_PIECE_ELSE = 'E',         /* else {...} */
    MLIR_PIECE_SIGNATURE = 'F',    /* (%a: i32) -> i32 */
    MLIR_PIECE_GENERIC = 'G',      /* No text. At the start: this syntax is only read, and the generic form printed. */
    MLIR_PIECE_INITIAL_VALUES = 'I', /* (%a = %b) */
    MLIR_PIECE_LOOP_HEAD = 'L',      /* %i = %a to %b step %c iter_args(%x = %y) -> (f32) : i32 */
    MLIR_PIECE_VALUE_POINTER = 'P',  /* No text: the operand of "$s" points to the value's component. */
    MLIR_PIECE_REGION = 'R',
    MLIR_PIECE_WRAPPED = 'W',       /* One op in generic form. */
    MLIR_PIECE_OWN = 'X',           /* What only this shape has, in parse/device.c. It prints nothing. */
    MLIR_PIECE_CONSTANT_TYPE = 'c', /* The result's type, unless it is the value's. */
    MLIR_PIECE_SELECT_TYPES = 'e',  /* The condition's type, unless it is i1, and the result's. */
    MLIR_PIECE_INDICES = 'g',       /* Numbers and operands: 0, %i */
    MLIR_PIECE_MIXED_LIST = 'm',    /* [%i, 4], for a list of operands and the array of sizes after it. */
    MLIR_PIECE_POINTEE = 'p',       /* The type to which the operands of "$s" point. */
    MLIR_PIECE_STORAGE_CLASS = 's', /* "$sN": that of argument N, in quotes. */
    MLIR_PIECE_VISIBILITY = 'v',    /* private */
    MLIR_PIECE_CASES = 'w',         /* default: ^a, 1: ^b */
} MlirPiece;

/* Among the numbers of MLIR_PIECE_INDICES: the next operand. */
#define MLIR_DYNAMIC_INDEX 0x80000000u

static inline bool mlir_piece_is_region(MlirPiece piece)
{
    return piece == MLIR_PIECE_REGION || piece == MLIR_PIECE_BODY || piece == MLIR_PIECE_ELSE ||
           piece == MLIR_PIECE_WRAPPED;
}

typedef struct MlirShape {
    uint8_t flags;
    char syntax[79];                                /* See shapes.def. */
    MlirArgument result;                            /* Of MLIR_FORM_END if there is none. */
    MlirArgument arguments[MLIR_MAX_ARGUMENTS + 1]; /* Up to the first of MLIR_FORM_END. */
} MlirShape;

typedef struct MlirOpInfo {
    char name[42];
    uint8_t name_size;
    uint8_t set;     /* KindOp, KindGLSL or KindOpenCL; KindNone for an op that is no one instruction. */
    uint16_t opcode; /* Within the set. */
    uint16_t shape;  /* An MlirShapeId. */
    uint32_t allowed;
} MlirOpInfo;

#pragma GCC visibility push(hidden)
extern const MlirOpInfo mlir_ops[MLIR_CODE_COUNT + 1]; /* The last stands for all ops that the table lacks. */
extern const MlirShape mlir_shapes[];
#pragma GCC visibility pop

static inline const MlirOpInfo *mlir_info(uint32_t code)
{
    return &mlir_ops[MIN(code, (uint32_t)MLIR_CODE_COUNT)];
}

static inline const MlirShape *mlir_shape(uint32_t code)
{
    return &mlir_shapes[mlir_info(code)->shape];
}

static inline Str mlir_argument_name(const MlirArgument *argument)
{
    return (Str){argument->name, argument->name_size};
}

static inline bool mlir_is_value(const MlirArgument *argument)
{
    return argument->form == MLIR_FORM_VALUE || argument->form == MLIR_FORM_VALUES;
}

#define MLIR_EACH_ARGUMENT(argument, shape)                                                                            \
    for (const MlirArgument *argument = (shape)->arguments; argument->form != MLIR_FORM_END; argument++)

/* The op for an instruction of KindOp, KindGLSL or KindOpenCL, or MLIR_CODE_COUNT if MLIR 22 has none. It searches the
 * table, so remember the answer. */
MlirCode mlir_code_of_instruction(Kind set, uint32_t opcode);
/* The op of that full name, or MLIR_CODE_COUNT. It too searches the table. */
MlirCode mlir_code_of_name(Str name);

/* Whether the custom form has room for other attributes than the shape's own. Where not, mlir-opt's print drops them.
 */
bool mlir_syntax_has_dictionary(const MlirShape *shape);

/* Given the '{' of an optional part of a syntax: its first directive, and its '}'. */
const char *mlir_first_directive(const char *part);
const char *mlir_end_of_part(const char *part);

/* The operands from `first` that belong to one argument. */
typedef struct MlirOperandRange {
    uint32_t first, count;
} MlirOperandRange;

/* Shares out `count` operands among a shape's arguments. False if they are too few or too many. */
bool mlir_operand_ranges(const MlirShape *shape, uint32_t count, MlirOperandRange ranges[MLIR_MAX_ARGUMENTS]);

/* The type of an attribute of MLIR_FORM_CASE. */
const MlirType *mlir_case_type(MlirTree *tree, Kind kind);

/* The type that stands in the relation to `from`, or NULL if there is none. */
const MlirType *mlir_related_type(MlirTree *tree, MlirRelation relation, const MlirType *from);

#endif
