/* Legal types, and the small builders that patterns are written with. */
#include "mlir/to_spirv/legalizer.h"

#include "mlir/verify/verify.h"

enum { USUAL_WIDTH = 32, WIDEST = 64 };

uint32_t legal_width(const Legalizer *l, const MlirType *original)
{
    const MlirType *scalar = original->element ? original->element : original;
    uint32_t index_width = l->is_kernel ? WIDEST : USUAL_WIDTH;
    return scalar->kind == MLIR_TYPE_INDEX ? index_width : scalar->width;
}

static const MlirType *legal_scalar(Legalizer *l, const MlirType *type)
{
    if (mlir_is_spirv_type(type))
        return type;
    if (type->kind != MLIR_TYPE_INDEX && (type->kind != MLIR_TYPE_INTEGER || type->width == 0 || type->width > WIDEST))
        return NULL;
    uint32_t width = legal_width(l, type) > USUAL_WIDTH ? WIDEST : USUAL_WIDTH;
    return mlir_integer_type(l->tree, width, MLIR_SIGNLESS);
}

const MlirType *legal_type(Legalizer *l, const MlirType *type)
{
    bool is_vector = type->kind == MLIR_TYPE_VECTOR;
    bool is_one_lane =
        is_vector ? type->count == 1
                  : type->kind == MLIR_TYPE_SHAPED && str_is(type->name, "vector") && mlir_element_count(type) == 1;
    if (!is_vector && !is_one_lane)
        return legal_scalar(l, type);
    const MlirType *scalar = legal_scalar(l, type->element);
    if (!scalar || is_one_lane)
        return scalar;
    const MlirType *vector = mlir_vector_type(l->tree, scalar, type->count);
    return mlir_is_spirv_type(vector) ? vector : NULL;
}

MlirOp *legal_op(Legalizer *l, uint32_t code, const MlirType *result, MlirValue *const *operands, uint32_t count)
{
    MlirOp *op = mlir_op_add(l->tree, l->out, code, result, operands, count);
    op->offset = l->op->offset;
    op->location = l->op->location;
    return op;
}

static MlirValue *cast(Legalizer *l, MlirValue *value, const MlirType *type)
{
    if (value->type == type)
        return value;
    MlirOp *op = legal_op(l, MLIR_builtin_unrealized_conversion_cast, type, &value, 1);
    vec_push(l->arena, &l->casts, op);
    return &op->results[0];
}

MlirValue *legal_value(Legalizer *l, MlirValue *value)
{
    return cast(l, value, legal_type(l, value->type));
}

void legal_replace(Legalizer *l, MlirValue *old, MlirValue *value)
{
    value = cast(l, value, old->type);
    while (l->replacements.count <= old->id)
        vec_push(l->arena, &l->replacements, NULL);
    l->replacements.items[old->id] = value;
}

void legal_move_ops(MlirBlock *from, MlirOp *position)
{
    while (from->first) {
        MlirOp *op = from->first;
        mlir_remove(op);
        mlir_insert_before(position, op);
    }
}

MlirValue *legal_checked(Legalizer *l, MlirOp *op)
{
    l->is_refused |= !mlir_accepts_op(l->tree, op);
    return &op->results[0];
}

MlirValue *legal_unary(Legalizer *l, MlirCode code, const MlirType *result, MlirValue *a)
{
    return legal_checked(l, legal_op(l, code, result, &a, 1));
}

MlirValue *legal_binary(Legalizer *l, MlirCode code, MlirValue *a, MlirValue *b)
{
    return legal_checked(l, legal_op(l, code, a->type, (MlirValue *[]){a, b}, 2));
}

MlirValue *legal_test(Legalizer *l, MlirCode code, MlirValue *a, MlirValue *b)
{
    const MlirType *type = mlir_type_like(l->tree, a->type, mlir_bool_type(l->tree));
    return legal_checked(l, legal_op(l, code, type, (MlirValue *[]){a, b}, b ? 2 : 1));
}

MlirValue *legal_select(Legalizer *l, MlirValue *condition, MlirValue *a, MlirValue *b)
{
    enum { MOST_LANES = 16 };
    uint32_t lanes = mlir_lanes_of(a->type);
    if (mlir_lanes_of(condition->type) != lanes && lanes <= MOST_LANES) { /* One condition for all needs SPIR-V 1.4. */
        MlirValue *copies[MOST_LANES];
        for (uint32_t i = 0; i < lanes; i++)
            copies[i] = condition;
        const MlirType *type = mlir_vector_type(l->tree, condition->type, lanes);
        condition = legal_checked(l, legal_op(l, MLIR_CompositeConstruct, type, copies, lanes));
    }
    return legal_checked(l, legal_op(l, MLIR_Select, a->type, (MlirValue *[]){condition, a, b}, 3));
}

MlirValue *legal_extract(Legalizer *l, MlirValue *composite, uint32_t index)
{
    MlirOp *op = legal_op(l, MLIR_CompositeExtract, mlir_part_type(composite->type, index), &composite, 1);
    mlir_set(l->tree, op, "indices", mlir_i32_array_attr(l->tree, &index, 1));
    return legal_checked(l, op);
}

MlirValue *legal_extended(Legalizer *l, uint32_t instruction, MlirValue *const *operands, uint32_t count)
{
    Kind set = l->is_kernel ? KindOpenCL : KindGLSL;
    const MlirType *scalar = mlir_scalar_of(operands[0]->type);
    uint32_t code = mlir_code_of_instruction(set, instruction);
    if (code != MLIR_CODE_COUNT)
        return legal_checked(l, legal_op(l, code, operands[0]->type, operands, count));

    l->is_refused |= scalar->kind == MLIR_TYPE_FLOAT && scalar->format == FLOAT_BFLOAT16;
    const char *name =
        arena_format(l->tree->arena, "spirv.%s.%s", l->is_kernel ? "CL" : "GL", value_name(set, instruction));
    return &legal_op(l, mlir_code_for(l->tree, str_of(name)), operands[0]->type, operands, count)->results[0];
}

MlirValue *legal_bits(Legalizer *l, const MlirType *type, uint64_t bits)
{
    MlirOp *op = legal_op(l, MLIR_Constant, type, NULL, 0);
    mlir_set(l->tree, op, "value", mlir_splat_attr(l->tree, type, bits));
    return legal_checked(l, op);
}

MlirValue *legal_number(Legalizer *l, const MlirType *type, double number)
{
    return legal_bits(l, type, float_from_double((FloatFormat)mlir_scalar_of(type)->format, number));
}

const MlirType *legal_integer_type(Legalizer *l, const MlirType *original)
{
    const MlirType *type = legal_type(l, original);
    return mlir_is_bool(mlir_scalar_of(type)) ? mlir_type_like(l->tree, type, mlir_i32_type(l->tree)) : type;
}

MlirValue *legal_integer(Legalizer *l, MlirValue *original, Fill fill)
{
    MlirValue *value = legal_value(l, original);
    const MlirType *type = legal_integer_type(l, original->type);
    uint32_t width = legal_width(l, original->type), spare = mlir_scalar_of(type)->width - width;
    if (width == 1) {
        MlirValue *one = legal_bits(l, type, fill == FILL_SIGN ? UINT64_MAX : 1);
        return legal_select(l, value, one, legal_bits(l, type, 0));
    }
    if (spare == 0)
        return value;
    if (fill == FILL_ZEROS)
        return legal_binary(l, MLIR_BitwiseAnd, value, legal_bits(l, type, low_bits(width)));
    MlirValue *distance = legal_bits(l, type, spare);
    return legal_binary(l, MLIR_ShiftRightArithmetic, legal_binary(l, MLIR_ShiftLeftLogical, value, distance),
                        distance);
}

MlirValue *legal_narrow(Legalizer *l, MlirValue *value, const MlirType *original)
{
    if (legal_width(l, original) != 1)
        return value;
    MlirValue *one = legal_bits(l, value->type, 1);
    return legal_test(l, MLIR_IEqual, legal_binary(l, MLIR_BitwiseAnd, value, one), one);
}
