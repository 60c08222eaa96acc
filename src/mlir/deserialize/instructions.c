/* An instruction as MLIR's own op. The op's shape lists its operands and attributes in the order of the instruction's
 * words, so one walk serves all; the verifier then says whether MLIR would take the result. */
#include "mlir/deserialize/deserializer.h"

#include "mlir/dialect/enums.h"
#include "mlir/verify/verify.h"
#include "spirv/analysis/constants.h"
#include "spirv/analysis/types.h"

static CoreOp look_up_core_op(Opcode opcode)
{
    MlirCode code = mlir_code_of_instruction(KindOp, opcode);
    CoreOp none = {(uint16_t)(code + 1), 1, 0}, op = {none.code, 0, 0};
    const MlirArgument *argument = mlir_shape(code)->arguments;
    for (; argument->form == MLIR_FORM_VALUE && !argument->optional; argument++)
        op.most_values = ++op.least_values;
    if (argument->form == MLIR_FORM_VALUES)
        op.most_values = UINT16_MAX;
    for (; argument->form != MLIR_FORM_END; argument++)
        if (!argument->optional && argument->form != MLIR_FORM_VALUES)
            return none;
    op.least_values = MAX(op.least_values, 1);
    return code == MLIR_CODE_COUNT || mlir_shape(code)->flags & MLIR_IRREGULAR ? none : op;
}

static inline const CoreOp *core_op(Deserializer *d, Opcode opcode)
{
    if (UNLIKELY(!d->core_ops[opcode].code))
        d->core_ops[opcode] = look_up_core_op(opcode);
    return &d->core_ops[opcode];
}

static MlirCode code_of(Deserializer *d, Kind set, uint32_t opcode)
{
    if (LIKELY(set == KindOp && opcode < COUNT_OF(d->core_ops)))
        return (MlirCode)(core_op(d, opcode)->code - 1);
    uint32_t *known = map_at(d->work, &d->codes, pair_key(set, opcode));
    if (!*known)
        *known = mlir_code_of_instruction(set, opcode) + 1;
    return (MlirCode)(*known - 1);
}

/* NULL if the id is no value. */
static inline MlirValue *value_or_null(Deserializer *d, Id id)
{
    MlirValue *value = deserialize_bound_value(d, id);
    if (LIKELY(value) || !id_type(d->module, id) || id_opcode(d->module, id) == OpFunction)
        return value;
    return deserialize_bring_in(d, id);
}

static bool push_value(Deserializer *d, Operands operands, uint32_t at)
{
    MlirValue *value = kind_is_id((Kind)operands.kinds[at]) ? value_or_null(d, operands.words[at]) : NULL;
    if (value)
        vec_push(d->work, &d->values, value);
    return value != NULL;
}

/* The attribute for the word at `*at`, which moves on; NULL if the word is not what the argument wants. */
static const MlirAttr *read_attribute(Deserializer *d, const MlirArgument *argument, Operands operands, uint32_t *at)
{
    uint32_t word = operands.words[*at], taken = 1;
    Kind kind = (Kind)operands.kinds[*at];
    const MlirAttr *attr = NULL;
    uint64_t bits;
    switch ((MlirForm)argument->form) {
    case MLIR_FORM_ENUM:
        if (kind == argument->kind && mlir_enum_known(kind, word))
            attr = mlir_enum_attr(d->tree, kind, word);
        break;
    case MLIR_FORM_ENUM_ID:
        if (kind_is_id(kind) && constant_bits(d->module, word, &bits) && bits <= UINT32_MAX &&
            mlir_enum_known((Kind)argument->kind, (uint32_t)bits))
            attr = mlir_enum_attr(d->tree, (Kind)argument->kind, (uint32_t)bits);
        break;
    case MLIR_FORM_NUMBER: attr = kind == KindLiteralInteger ? mlir_i32_attr(d->tree, word) : NULL; break;
    case MLIR_FORM_NUMBERS:
        taken = operands.count - *at;
        attr = mlir_i32_array_attr(d->tree, operands.words + *at, taken);
        break;
    case MLIR_FORM_TYPE:
        if (opcode_is_type(id_opcode(d->module, word)))
            attr = mlir_type_attr(d->tree, deserialize_type(d, word));
        break;
    case MLIR_FORM_SYMBOL: attr = id_opcode(d->module, word) == OpFunction ? deserialize_symbol(d, word) : NULL; break;
    default: break;
    }
    *at += attr ? taken : 0;
    return attr;
}

/* Pushes the operands and sets `attrs`, by argument. False if the words do not fit the shape. */
static bool read_arguments(Deserializer *d, const MlirShape *shape, Operands operands, const MlirAttr **attrs)
{
    uint32_t at = 0;
    MLIR_EACH_ARGUMENT(argument, shape) {
        const MlirAttr *attr = NULL;
        bool found = at < operands.count;
        if (argument->form == MLIR_FORM_VALUES) {
            while (at < operands.count && push_value(d, operands, at))
                at++;
            found = true;
        } else if (found && argument->form == MLIR_FORM_VALUE) {
            found = push_value(d, operands, at);
            at += found;
        } else if (found) {
            attr = read_attribute(d, argument, operands, &at);
            found = attr != NULL;
        }
        if (!found && !argument->optional)
            return false;
        *attrs++ = attr;
    }
    return at == operands.count;
}

MlirOp *deserialize_native_op(Deserializer *d, Kind set, uint32_t opcode, Id type, Operands operands)
{
    MlirCode code = code_of(d, set, opcode);
    if (code == MLIR_CODE_COUNT)
        return NULL;
    const MlirShape *shape = mlir_shape(code);
    const MlirAttr *attrs[MLIR_MAX_ARGUMENTS] = {0};
    uint32_t base = d->values.count;
    MlirOp *op = NULL;
    if (read_arguments(d, shape, operands, attrs)) {
        const MlirType *result = deserialize_result_type(d, type);
        op = mlir_op_add(d->tree, NULL, code, result, d->values.items + base, d->values.count - base);
        MLIR_EACH_ARGUMENT(argument, shape)
            if (attrs[argument - shape->arguments])
                mlir_set_str(d->tree, op, mlir_argument_name(argument), attrs[argument - shape->arguments]);
    }
    d->values.count = base;
    return op;
}

/* Arrays that differ only in their ids are one type in MLIR, and SPIR-V has no logical copy within one type. */
static bool is_idle_copy(Deserializer *d, Inst inst)
{
    return inst_opcode(inst) == OpCopyLogical &&
           deserialize_type(d, inst_type(inst)) == deserialize_value(d, inst[CopyLogical_Operand])->type;
}

/* A short way for most instructions: those whose operands are all values. Else NULL. */
static inline MlirOp *op_of_values(Deserializer *d, Inst inst)
{
    enum { MOST_VALUES = 8 };
    if (inst_opcode(inst) >= COUNT_OF(d->core_ops))
        return NULL;
    const CoreOp *core = core_op(d, inst_opcode(inst));
    uint32_t first = inst_first_operand(inst), count = inst_size(inst) - first;
    if (count < core->least_values || count > core->most_values || count > MOST_VALUES)
        return NULL;
    MlirValue *values[MOST_VALUES];
    for (uint32_t i = 0; i < count; i++)
        if (!(values[i] = value_or_null(d, inst[first + i])))
            return NULL;
    const MlirType *result = deserialize_result_type(d, inst_type(inst));
    MlirOp *op = mlir_op_new(d->tree, core->code - 1u, count, result != NULL);
    if (result)
        op->results[0].type = result;
    for (uint32_t i = 0; i < count; i++)
        mlir_operands(op)[i] = values[i];
    return op;
}

static MlirOp *native_instruction(Deserializer *d, Inst inst)
{
    if (inst_opcode(inst) == OpExtInst) {
        Kind set = id_set(d->module, inst[ExtInst_Set]);
        Operands operands = operands_from(d, inst, ExtInst_Instruction + 1);
        return set == KindGLSL || set == KindOpenCL
                   ? deserialize_native_op(d, set, inst[ExtInst_Instruction], inst_type(inst), operands)
                   : NULL;
    }
    Operands operands = operands_from(d, inst, inst_first_operand(inst));
    if (inst_opcode(inst) == OpCompositeConstruct && operands.count == 0) /* MLIR cannot parse its own print of it. */
        return NULL;
    if (inst_opcode(inst) == OpGenericCastToPtrExplicit &&
        inst[GenericCastToPtrExplicit_Storage] == type_storage_class(d->module, inst_type(inst)))
        operands.count--; /* MLIR takes the storage class from the result. */
    return deserialize_native_op(d, KindOp, inst_opcode(inst), inst_type(inst), operands);
}

MlirOp *deserialize_instruction(Deserializer *d, MlirBlock *block, Inst inst)
{
    Id result = inst_result(inst);
    bool is_annotated = has_annotations(d->annotations, result);
    MlirOp *op = op_of_values(d, inst);
    if (!op)
        op = native_instruction(d, inst);
    if (op && is_annotated)
        deserialize_decorations(d, op, result);
    if (!op || !mlir_accepts_op(d->tree, op) ||
        (op->code == MLIR_FunctionCall && !deserialize_call_fits(d, inst, op))) {
        if (is_idle_copy(d, inst)) {
            MlirValue *operand = deserialize_value(d, inst[CopyLogical_Operand]);
            op = deserialize_unknown_op(d, KindOp, OpCopyObject, operand->type, &operand, 1);
        } else {
            op = deserialize_local_escape(d, inst);
        }
        deserialize_decorations(d, op, result);
    }
    op->offset = module_offset(d->module, inst);
    op->location = is_annotated ? deserialize_location(d, result) : d->line_location;
    if (op->result_count)
        deserialize_bind(d, result, &op->results[0]);
    mlir_append(block, op);
    if (is_annotated && op->result_count)
        deserialize_decorate_value(d, block, op, result);
    return op;
}
