/* Expands ops.def and shapes.def into tables that hold no pointers. */
#include "mlir/dialect/ops.h"

#include "mlir/dialect/enums.h"

/* Constraints on types. */
enum {
    T = 0,
    ANY = MLIR_ALL_TYPES,
    SPIRV = MLIR_SPIRV_TYPES,
    LANES = MLIR_SCALAR | MLIR_VECTORS,
    SCALAR = MLIR_ELEMENTS | MLIR_SCALAR,
    VECTOR = MLIR_ELEMENTS | MLIR_VECTORS,
    BOOL = MLIR_BOOL | MLIR_SCALAR,
    BOOLS = MLIR_BOOL | LANES,
    I32 = MLIR_I32 | MLIR_SCALAR,
    INT = MLIR_INTEGERS | MLIR_SCALAR,
    UINT = INT & ~MLIR_IS_SIGNED,
    INTS = MLIR_INTEGERS | LANES,
    FLOAT = MLIR_FLOATS | MLIR_SCALAR,
    FLOATS = MLIR_FLOATS | LANES,
    FLOAT_VECTOR = MLIR_FLOATS | MLIR_VECTORS,
    FLOAT_MATRIX = MLIR_FLOATS | MLIR_MATRIX,
    MATRIX = FLOAT_MATRIX | MLIR_BF16 | MLIR_ODD_FLOAT,
    COOPERATIVE = MLIR_ELEMENTS | MLIR_COOPERATIVE,
    TEXEL = MLIR_INTEGERS | MLIR_FLOATS | MLIR_VECTOR_4,
    BALLOT = (MLIR_INTEGERS & ~MLIR_IS_SIGNED) | MLIR_VECTOR_4,
    SHAPES = LANES | MLIR_ODD_SHAPE,
    ANY_INTEGER = MLIR_BOOL | MLIR_I8 | MLIR_I16 | MLIR_I32 | MLIR_I64 | MLIR_ODD_INTEGER | MLIR_INDEX,
    INTEGER_LIKE = ANY_INTEGER | SHAPES,
    FLOAT_LIKE = MLIR_FLOATS | MLIR_BF16 | MLIR_ODD_FLOAT | SHAPES,
};

const MlirOpInfo mlir_ops[MLIR_CODE_COUNT + 1] = {
#define OP(code, name, set, opcode, shape, allowed) {name, sizeof name - 1, set, opcode, MLIR_SHAPE_##shape, allowed},
#include "mlir/dialect/ops.def"
#undef OP
    {.shape = MLIR_SHAPE_UNKNOWN},
};

/* clang-format off */
#define ARGUMENT(form_, text, ...) {.form = MLIR_FORM_##form_, .name = text, .name_size = sizeof text - 1, __VA_ARGS__}
#define NONE {.form = MLIR_FORM_END}
/* clang-format on */
#define VALUE(name, ...) ARGUMENT(VALUE, name, .allowed = __VA_ARGS__)
#define VALUES(name, ...) ARGUMENT(VALUES, name, .allowed = __VA_ARGS__)
#define PAIR(...) ARGUMENT(PAIR, "results", .allowed = __VA_ARGS__)
#define ENUM(name, ...) ARGUMENT(ENUM, name, .kind = __VA_ARGS__)
#define ENUM_ID(name, ...) ARGUMENT(ENUM_ID, name, .kind = __VA_ARGS__)
#define CASE(name, ...) ARGUMENT(CASE, name, .kind = __VA_ARGS__)
#define NUMBER(...) ARGUMENT(NUMBER, __VA_ARGS__, )
#define NUMBERS(...) ARGUMENT(NUMBERS, __VA_ARGS__, )
#define DENSE_NUMBERS(...) ARGUMENT(DENSE_NUMBERS, __VA_ARGS__, )
#define SIZES(...) ARGUMENT(SIZES, __VA_ARGS__, )
#define TYPE(...) ARGUMENT(TYPE, __VA_ARGS__, )
#define SYMBOL(...) ARGUMENT(SYMBOL, __VA_ARGS__, )
#define SYMBOLS(...) ARGUMENT(SYMBOLS, __VA_ARGS__, )
#define STRING(...) ARGUMENT(STRING, __VA_ARGS__, )
#define FLAG(...) ARGUMENT(FLAG, __VA_ARGS__, )
#define ATTR(...) ARGUMENT(ANY, __VA_ARGS__, )
#define OPTIONAL .optional = true
#define LISTED .listed = true
#define RELATED(how, index) .relation = MLIR_##how, .from = index
#define SAME(index) RELATED(SAME, index)

const MlirShape mlir_shapes[] = {
#define SHAPE(id, flags, syntax, result, ...) {flags, syntax, result, {__VA_ARGS__}},
#include "mlir/dialect/shapes.def"
#undef SHAPE
};

MlirCode mlir_code_of_instruction(Kind set, uint32_t opcode)
{
    MlirCode code = 0;
    while (code < MLIR_CODE_COUNT && !(mlir_ops[code].opcode == opcode && mlir_ops[code].set == set))
        code++;
    return code;
}

MlirCode mlir_code_of_name(Str name)
{
    MlirCode code = 0;
    while (code < MLIR_FIRST_LLVM && !str_equal((Str){mlir_ops[code].name, mlir_ops[code].name_size}, name))
        code++;
    return code < MLIR_FIRST_LLVM ? code : MLIR_CODE_COUNT;
}

bool mlir_syntax_has_dictionary(const MlirShape *shape)
{
    return strchr(shape->syntax, '&') || strstr(shape->syntax, "$A") || strstr(shape->syntax, "$D");
}

const char *mlir_first_directive(const char *part)
{
    while (!is_digit(part[1]) && part[0] != '!')
        part++;
    return part;
}

const char *mlir_end_of_part(const char *part)
{
    for (int depth = 0;; part++) {
        depth += (*part == '{') - (*part == '}');
        if (depth == 0)
            return part;
    }
}

/* Only a shape's last value is ever optional or repeated. */
bool mlir_operand_ranges(const MlirShape *shape, uint32_t count, MlirOperandRange ranges[MLIR_MAX_ARGUMENTS])
{
    uint32_t used = 0;
    MLIR_EACH_ARGUMENT(argument, shape) {
        uint32_t taken = argument->form == MLIR_FORM_VALUES ? count - used : argument->form == MLIR_FORM_VALUE;
        if (taken > count - used) {
            if (!argument->optional)
                return false;
            taken = 0;
        }
        ranges[argument - shape->arguments] = (MlirOperandRange){used, taken};
        used += taken;
    }
    return used == count;
}

const MlirType *mlir_case_type(MlirTree *tree, Kind kind)
{
    return mlir_integer_type(tree, kind == MLIR_KIND_ROUNDING ? 32 : 64, MLIR_SIGNLESS);
}

const MlirType *mlir_related_type(MlirTree *tree, MlirRelation relation, const MlirType *from)
{
    switch (relation) {
    case MLIR_SAME: return from;
    case MLIR_POINTEE: return from->kind == MLIR_TYPE_POINTER ? from->element : NULL;
    case MLIR_ELEMENT: return from->element ? from->element : from;
    case MLIR_BOOL_LIKE: return mlir_type_like(tree, from, mlir_bool_type(tree));
    case MLIR_FIRST_MEMBER: return from->kind == MLIR_TYPE_STRUCT ? mlir_part_type(from, 0) : NULL;
    default: return NULL;
    }
}
