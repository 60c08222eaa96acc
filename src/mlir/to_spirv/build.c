/* The small builders that patterns are written with. */
#include "mlir/to_spirv/converter.h"

#include "mlir/serialize/format.h"
#include "mlir/verify/verify.h"

MlirValue *spirv_use(SpirvConverter *c, MlirValue *value)
{
    if (!value->is_argument && !value->op->block)
        mlir_append(&c->function.prologue, value->op);
    return value;
}

static MlirOp *new_op(SpirvConverter *c, MlirBlock *block, uint32_t code, const MlirType *result,
                      MlirValue *const *operands, uint32_t count)
{
    spirv_spend(c, 1);
    for (uint32_t i = 0; i < count; i++)
        spirv_use(c, operands[i]);
    MlirOp *op = mlir_op_add(c->tree, block, code, result, operands, count);
    op->offset = c->op->offset;
    return op;
}

MlirOp *spirv_op(SpirvConverter *c, uint32_t code, const MlirType *result, MlirValue *const *operands, uint32_t count)
{
    MlirOp *op = new_op(c, c->out, code, result, operands, count);
    op->location = c->op->location;
    return op;
}

MlirValue *spirv_checked(SpirvConverter *c, MlirOp *op)
{
    if (UNLIKELY(!mlir_accepts_op(c->tree, op)))
        spirv_refuse(c, "it would be a %s, which cannot take %s here", mlir_info(op->code)->name,
                     mlir_type_text(c->tree, op->operand_count ? mlir_operands(op)[0]->type : op->results->type));
    return op->results;
}

void spirv_set_enum(SpirvConverter *c, MlirOp *op, const char *name, Kind kind, uint32_t value)
{
    mlir_set(c->tree, op, name, mlir_enum_attr(c->tree, kind, value));
}

MlirValue *spirv_unary(SpirvConverter *c, MlirCode code, const MlirType *result, MlirValue *a)
{
    return spirv_checked(c, spirv_op(c, code, result, &a, 1));
}

MlirValue *spirv_binary(SpirvConverter *c, MlirCode code, MlirValue *a, MlirValue *b)
{
    return spirv_checked(c, spirv_op(c, code, a->type, (MlirValue *[]){a, b}, 2));
}

MlirValue *spirv_with_bits(SpirvConverter *c, MlirCode code, MlirValue *a, uint64_t bits)
{
    return spirv_binary(c, code, a, spirv_bits(c, a->type, bits));
}

MlirValue *spirv_test(SpirvConverter *c, MlirCode code, MlirValue *a, MlirValue *b)
{
    const MlirType *type = mlir_type_like(c->tree, a->type, mlir_bool_type(c->tree));
    return spirv_checked(c, spirv_op(c, code, type, (MlirValue *[]){a, b}, b ? 2 : 1));
}

MlirValue *spirv_select(SpirvConverter *c, MlirValue *condition, MlirValue *a, MlirValue *b)
{
    int64_t holds;
    if (spirv_is_known(condition, &holds))
        return holds ? a : b;
    uint32_t count = mlir_lanes_of(a->type);
    if (mlir_lanes_of(condition->type) != count) { /* One condition for all lanes needs SPIR-V 1.4. */
        VectorLane *copies = spirv_new_lanes(c, count);
        for (uint32_t i = 0; i < count; i++)
            copies[i].value = condition;
        condition = spirv_join(c, copies, count);
    }
    return spirv_checked(c, spirv_op(c, MLIR_Select, a->type, (MlirValue *[]){condition, a, b}, 3));
}

MlirValue *spirv_extract(SpirvConverter *c, MlirValue *composite, uint32_t index)
{
    const MlirType *part = mlir_part_type(composite->type, index);
    assert(part);
    MlirOp *op = spirv_op(c, MLIR_CompositeExtract, part, &composite, 1);
    mlir_set(c->tree, op, "indices", mlir_i32_array_attr(c->tree, &index, 1));
    return op->results;
}

MlirValue *spirv_construct(SpirvConverter *c, const MlirType *type, MlirValue *const *parts, uint32_t count)
{
    return spirv_checked(c, spirv_op(c, MLIR_CompositeConstruct, type, parts, count));
}

MlirValue *spirv_extended(SpirvConverter *c, uint32_t instruction, MlirValue *const *operands, uint32_t count)
{
    Kind set = c->target.is_kernel ? KindOpenCL : KindGLSL;
    uint32_t code = mlir_code_of_instruction(set, instruction);
    if (code != MLIR_CODE_COUNT)
        return spirv_checked(c, spirv_op(c, code, operands[0]->type, operands, count));
    const char *name =
        arena_format(c->arena, "spirv.%s.%s", set == KindOpenCL ? "CL" : "GL", value_name(set, instruction));
    return spirv_op(c, mlir_code_for(c->tree, str_of(name)), operands[0]->type, operands, count)->results;
}

const MlirAttr *spirv_item(SpirvConverter *c, const char *key, const MlirAttr *value)
{
    const MlirNamedAttr entry = {str_of(key), value};
    return mlir_dictionary_attr(c->tree, arena_copy(c->tree->arena, &entry, sizeof entry), 1);
}

/* --- Constants --- */

MlirValue *spirv_constant(SpirvConverter *c, const MlirType *type, const MlirAttr *value)
{
    MlirOp *op = new_op(c, NULL, MLIR_Constant, type, NULL, 0);
    mlir_set(c->tree, op, "value", value);
    return op->results;
}

static uint64_t splat_bits(const MlirValue *constant)
{
    const MlirAttr *value = mlir_get(constant->op, "value");
    return value->kind == MLIR_ATTR_DENSE ? value->elements[0] : value->bits;
}

MlirValue *spirv_bits(SpirvConverter *c, const MlirType *type, uint64_t bits)
{
    if (!mlir_is_number(mlir_scalar_of(type)))
        spirv_refuse(c, "it needs numbers, not %s", mlir_type_text(c->tree, type));
    FunctionConversion *function = &c->function;
    bits &= low_bits(mlir_scalar_of(type)->width);
    uint32_t *index = map_at(c->arena, &function->constant_indices, hash_mix(hash_mix(0, bits), type->index));
    MlirValue *constant = *index ? function->constants.items[*index - 1] : NULL;
    if (constant && constant->type == type && splat_bits(constant) == bits)
        return constant;
    constant = spirv_constant(c, type, mlir_splat_attr(c->tree, type, bits));
    vec_push(c->arena, &function->constants, constant);
    *index = function->constants.count;
    return constant;
}

MlirValue *spirv_number(SpirvConverter *c, const MlirType *type, double number)
{
    return spirv_bits(c, type, float_from_double((FloatFormat)mlir_scalar_of(type)->format, number));
}

MlirValue *spirv_undefined(SpirvConverter *c, const MlirType *type)
{
    return new_op(c, NULL, MLIR_Undef, type, NULL, 0)->results;
}

bool spirv_is_known(const MlirValue *value, int64_t *number)
{
    if (value->is_argument || value->op->code != MLIR_Constant || !mlir_is_number(value->type))
        return false;
    *number = sign_extend(splat_bits(value), value->type->width);
    return true;
}

/* --- Indices --- */

MlirValue *spirv_index(SpirvConverter *c, int64_t number)
{
    if (!spirv_fits((uint64_t)number, c->index_type->width))
        spirv_refuse(c, "%lld does not fit in an index of %u bits", (long long)number, c->index_type->width);
    return spirv_bits(c, c->index_type, (uint64_t)number);
}

MlirValue *spirv_add(SpirvConverter *c, MlirValue *a, MlirValue *b)
{
    if (!a || !b)
        return NULL;
    int64_t x = 1, y = 1;
    bool knows_a = spirv_is_known(a, &x), knows_b = spirv_is_known(b, &y);
    if (knows_a && knows_b)
        return spirv_bits(c, a->type, (uint64_t)x + (uint64_t)y);
    if (x == 0 || y == 0)
        return x == 0 ? b : a;
    return spirv_binary(c, MLIR_IAdd, a, b);
}

MlirValue *spirv_multiply(SpirvConverter *c, MlirValue *a, MlirValue *b)
{
    if (!a || !b)
        return NULL;
    int64_t x = 2, y = 2;
    bool knows_a = spirv_is_known(a, &x), knows_b = spirv_is_known(b, &y);
    if ((knows_a && knows_b) || x == 0 || y == 0)
        return spirv_bits(c, a->type, (uint64_t)x * (uint64_t)y);
    if (x == 1 || y == 1)
        return x == 1 ? b : a;
    return spirv_binary(c, MLIR_IMul, a, b);
}

MlirValue *spirv_is_less(SpirvConverter *c, MlirValue *a, MlirValue *b)
{
    int64_t x, y;
    if (spirv_is_known(a, &x) && spirv_is_known(b, &y))
        return spirv_bits(c, mlir_bool_type(c->tree), x < y);
    return spirv_test(c, MLIR_SLessThan, a, b);
}

MlirValue *spirv_both(SpirvConverter *c, MlirValue *a, MlirValue *b)
{
    int64_t holds;
    if (spirv_is_known(a, &holds))
        return holds ? b : a;
    if (spirv_is_known(b, &holds))
        return holds ? a : b;
    return spirv_binary(c, MLIR_LogicalAnd, a, b);
}

MlirValue **spirv_mixed_list(SpirvConverter *c, const char *name, uint32_t *operand)
{
    const MlirAttr *list = mlir_get(c->op, name);
    MlirValue **values = NEW_ARRAY(c->arena, MlirValue *, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        int64_t number = (int64_t)list->elements[i];
        values[i] = number == MLIR_DYNAMIC ? spirv_operand(c, (*operand)++) : spirv_index(c, number);
    }
    return values;
}

/* --- Variables of the module --- */

MlirOp *spirv_global(SpirvConverter *c, Str stem, const MlirType *pointer)
{
    ModuleConversion *module = &c->module;
    Str name = stem;
    for (uint32_t suffix = module->variables.ops.count;; suffix++) {
        const MlirOp *holder = mlir_find_symbol(&module->symbols, name);
        if ((!holder || (holder == c->op && holder->code == MLIR_memref_global)) &&
            !mlir_find_symbol(&module->variables, name))
            break;
        name = str_of(arena_format(c->tree->arena, "%.*s%u", STR_ARG(stem), suffix));
    }
    MlirOp *global = new_op(c, NULL, MLIR_GlobalVariable, NULL, NULL, 0);
    mlir_set(c->tree, global, "type", mlir_type_attr(c->tree, pointer));
    mlir_set(c->tree, global, "sym_name", mlir_string_attr(c->tree, name));
    mlir_add_symbol(c->arena, &module->variables, global);
    return global;
}

void spirv_initialize(SpirvConverter *c, MlirOp *global, const MlirAttr *dense)
{
    const MlirNamedAttr entries[] = {
        {STR(OPERAND_VALUE), dense},
        {STR(OPERAND_TYPE), mlir_type_attr(c->tree, mlir_get(global, "type")->type->element)}};
    mlir_set(c->tree, global, ESCAPE_INITIALIZER,
             mlir_dictionary_attr(c->tree, arena_copy(c->tree->arena, entries, sizeof entries), COUNT_OF(entries)));
}

MlirValue *spirv_address_of(SpirvConverter *c, const MlirOp *global)
{
    MlirOp *address = new_op(c, NULL, MLIR_mlir_addressof, mlir_get(global, "type")->type, NULL, 0);
    mlir_set(c->tree, address, "variable", mlir_symbol_attr(c->tree, mlir_symbol_name(global)));
    return address->results;
}
