/* Constants, and how a function comes by a value of the module.
 *
 * MLIR's functions see no values of the module, so each repeats the constants that it uses, in a prologue. A constant
 * gets a symbol instead when something outside functions needs it, or when repeating it would make the text grow out
 * of step with the module. */
#include "mlir/deserialize/deserializer.h"

#include "mlir/verify/verify.h"
#include "spirv/analysis/constants.h"
#include "spirv/analysis/types.h"

/* Repeating a constant recurs on its parts. */
enum { DEEPEST_REPEATED = 64 };

bool deserialize_is_constant(Opcode opcode)
{
    return opcode_is_constant(opcode) || opcode == OpUndef || opcode == OpGraphConstantARM;
}

/* --- Literals: the attribute of a spirv.Constant --- */

static const MlirAttr *scalar_literal(Deserializer *d, Inst inst, const MlirType *type)
{
    Opcode opcode = inst_opcode(inst);
    uint64_t bits = opcode == OpConstantTrue || opcode == OpSpecConstantTrue;
    if (opcode == OpConstant || opcode == OpSpecConstant)
        bits = inst_number(inst, Constant_Value);
    return mlir_is_number(type) ? mlir_number_attr(d->tree, type, bits & low_bits(type->width)) : NULL;
}

/* How many constituents a constant of the type has, if MLIR writes it as `dense<...>`; else 0. */
static uint64_t dense_count(const MlirType *type)
{
    switch (type->kind) {
    case MLIR_TYPE_VECTOR: return type->count;
    case MLIR_TYPE_COOPERATIVE_MATRIX: return 1;
    case MLIR_TYPE_TENSOR_ARM: return type->rank == 1 && type->shape[0] > 0 ? (uint64_t)type->shape[0] : 0;
    default: return 0;
    }
}

static const MlirAttr *composite_literal(Deserializer *d, Inst inst, const MlirType *type)
{
    const Id *parts = &inst[ConstantComposite_Constituents];
    uint32_t count = inst_size(inst) - ConstantComposite_Constituents;
    bool is_array = type->kind == MLIR_TYPE_ARRAY;
    if (count == 0 || count != (is_array ? type->count : dense_count(type)))
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        if (!translation_of(d, parts[i])->literal || deserialize_type(d, id_type(d->module, parts[i])) != type->element)
            return NULL;
    if (is_array) {
        const MlirAttr **items = NEW_UNSET(d->arena, const MlirAttr *, count);
        for (uint32_t i = 0; i < count; i++)
            items[i] = translation_of(d, parts[i])->literal;
        return mlir_array_attr(d->tree, items, count);
    }
    uint64_t *elements = NEW_UNSET(d->arena, uint64_t, count);
    bool is_splat = true;
    for (uint32_t i = 0; i < count; i++) {
        elements[i] = translation_of(d, parts[i])->literal->bits;
        is_splat &= elements[i] == elements[0];
    }
    return mlir_dense_attr(d->tree, type, elements, is_splat ? 1 : count);
}

static const MlirAttr *literal_of(Deserializer *d, Inst inst, const MlirType *type)
{
    static const uint64_t ZERO = 0;
    switch (inst_opcode(inst)) {
    case OpConstantNull:
        if (type->kind == MLIR_TYPE_VECTOR)
            return mlir_dense_attr(d->tree, type, &ZERO, 1);
        FALLTHROUGH;
    case OpConstantTrue:
    case OpConstantFalse:
    case OpConstant: return scalar_literal(d, inst, type);
    case OpConstantComposite: return composite_literal(d, inst, type);
    default: return NULL;
    }
}

/* --- Constants with symbols --- */

static MlirOp *native_spec_composite(Deserializer *d, Inst inst, const MlirType *type)
{
    AttrList parts = {0};
    for (uint32_t at = SpecConstantComposite_Constituents; at < inst_size(inst); at++) {
        Opcode opcode = id_opcode(d->module, inst[at]);
        bool is_scalar = opcode == OpSpecConstant || opcode == OpSpecConstantTrue || opcode == OpSpecConstantFalse;
        if (!is_scalar || !translation_of(d, inst[at])->is_native)
            return NULL;
        vec_push(d->arena, &parts, deserialize_symbol(d, inst[at]));
    }
    bool replicates = inst_opcode(inst) == OpSpecConstantCompositeReplicateEXT;
    if (parts.count == 0 || type->kind == MLIR_TYPE_COOPERATIVE_MATRIX || !mlir_part_type(type, 0))
        return NULL;
    MlirCode code = replicates ? MLIR_EXT_SpecConstantCompositeReplicate : MLIR_SpecConstantComposite;
    MlirOp *op = mlir_op_new(d->tree, code, 0, 0);
    mlir_set(d->tree, op, "type", mlir_type_attr(d->tree, type));
    mlir_set(d->tree, op, replicates ? "constituent" : "constituents",
             replicates ? parts.items[0] : deserialize_array(d, &parts));
    return op;
}

static MlirOp *native_spec_constant(Deserializer *d, Inst inst, const MlirType *type)
{
    if (inst_opcode(inst) == OpSpecConstantComposite || inst_opcode(inst) == OpSpecConstantCompositeReplicateEXT)
        return native_spec_composite(d, inst, type);
    if (!mlir_is_number(type))
        return NULL;
    MlirOp *op = mlir_op_new(d->tree, MLIR_SpecConstant, 0, 0);
    mlir_set(d->tree, op, "default_value", scalar_literal(d, inst, type));
    return op;
}

/* Whether it always has a symbol: it has an identity of its own, which repeating would lose. */
static bool is_symbolic(Opcode opcode)
{
    switch (opcode) {
    case OpSpecConstantTrue:
    case OpSpecConstantFalse:
    case OpSpecConstant:
    case OpSpecConstantComposite:
    case OpSpecConstantCompositeReplicateEXT: return true;
    default: return false;
    }
}

static void insert_declaration(Deserializer *d, MlirOp *op)
{
    MlirOp *next = d->last_declaration ? d->last_declaration->next : d->body->first;
    if (next)
        mlir_insert_before(next, op);
    else
        mlir_append(d->body, op);
    d->last_declaration = op;
}

void deserialize_declare(Deserializer *d, MlirOp *op)
{
    while (d->undeclared.count) {
        MlirOp *needed = deserialize_global_escape(d, id_def(d->module, vec_pop(&d->undeclared)));
        insert_declaration(d, needed);
    }
    if (op)
        insert_declaration(d, op);
}

const MlirAttr *deserialize_constant_symbol(Deserializer *d, Id constant)
{
    if (!translation_of(d, constant)->symbol && id_def(d->module, constant) < d->globals_read)
        vec_push(d->work, &d->undeclared, constant);
    return deserialize_symbol(d, constant);
}

static void weigh(Deserializer *d, Inst inst, Translation *translation)
{
    uint32_t weight = 1, depth = 0;
    EACH_ID_USE(at, d->module, inst) {
        Inst part = id_def(d->module, inst[at]);
        if (!deserialize_is_constant(inst_opcode(part)))
            continue;
        if (part >= inst)
            DESERIALIZE_FAIL(d, "%s: %%%u is used before it is defined", inst_name(inst), inst[at]);
        weight += translation_of(d, inst[at])->weight;
        depth = MAX(depth, translation_of(d, inst[at])->depth + 1u);
    }
    translation->weight = (uint16_t)MIN(weight, UINT16_MAX);
    translation->depth = (uint8_t)MIN(depth, UINT8_MAX);
}

/* Takes from the budget what it costs to write the constant out `times` more, if it is there. */
static bool afford(Deserializer *d, const Translation *translation, size_t times)
{
    if (translation->weight == 1)
        return true;
    if (translation->depth > DEEPEST_REPEATED || translation->weight == UINT16_MAX ||
        translation->weight * times > d->parts_left)
        return false;
    d->parts_left -= translation->weight * times;
    return true;
}

/* Puts its decorations in the module's list, which MLIR's serializer passes over. False if they need a symbol. */
static bool list_decorations(Deserializer *d, Inst inst, const MlirType *type)
{
    const Translation *translation = translation_of(d, inst_result(inst));
    const AnnotationList *decorations = decorations_of(d->annotations, inst_result(inst));
    size_t count = 0;
    EACH_DISTINCT(decoration, decorations) {
        if (inst_opcode(decoration->inst) == OpDecorateId) /* It may name another constant of the same value. */
            return false;
        count++;
    }
    if (count == 0)
        return true;
    if (!translation->literal || !afford(d, translation, count))
        return false;
    MlirNamedAttr *entries = NEW_ARRAY(d->arena, MlirNamedAttr, 2);
    entries[0] = (MlirNamedAttr){STR(OPERAND_VALUE), translation->literal};
    entries[1] = (MlirNamedAttr){STR(OPERAND_TYPE), mlir_type_attr(d->tree, type)};
    const MlirAttr *target = mlir_dictionary_attr(d->tree, entries, translation->literal->type ? 1 : 2);
    EACH_DISTINCT(decoration, decorations)
        deserialize_list_decoration(d, target, NO_NODE, decoration);
    return true;
}

void deserialize_constant_declaration(Deserializer *d, Inst inst)
{
    Id id = inst_result(inst);
    Translation *translation = translation_of(d, id);
    const MlirType *type = deserialize_type(d, inst_type(inst));
    weigh(d, inst, translation);
    if (deserialize_is_continued(d, inst)) {
        deserialize_declare(d, deserialize_global_escape(d, inst));
        return;
    }
    if (translation->depth <= DEEPEST_REPEATED)
        translation->literal = literal_of(d, inst, type);

    MlirOp *op = is_symbolic(inst_opcode(inst)) ? native_spec_constant(d, inst, type) : NULL;
    if (op) {
        deserialize_label_global(d, op, id);
        translation->is_native = op->code != MLIR_EXT_SpecConstantCompositeReplicate; /* MLIR cannot refer to one. */
        deserialize_declare(d, op);
        deserialize_decorate_symbol(d, op, id);
    } else if (translation->symbol || is_symbolic(inst_opcode(inst)) || !list_decorations(d, inst, type)) {
        deserialize_declare(d, deserialize_global_escape(d, inst));
    }
}

/* --- Values --- */

static MlirOp *reference_to(Deserializer *d, Inst inst, const MlirType *type)
{
    Id id = inst_result(inst);
    uint32_t code = inst_is_variable(inst) ? MLIR_mlir_addressof : MLIR_mlir_referenceof;
    const char *name = inst_is_variable(inst) ? "variable" : "spec_const";
    if (!translation_of(d, id)->is_native) {
        code = mlir_code_for(d->tree, STR(ESCAPE_REFERENCE));
        name = "symbol";
    }
    MlirOp *op = mlir_op_add(d->tree, NULL, code, type, NULL, 0);
    mlir_set(d->tree, op, name,
             deserialize_is_constant(inst_opcode(inst)) ? deserialize_constant_symbol(d, id)
                                                        : deserialize_symbol(d, id));
    return op;
}

static bool is_constant_op(const MlirValue *value)
{
    uint32_t code = value->is_argument ? MLIR_CODE_COUNT : value->op->code;
    return code == MLIR_Constant || code == MLIR_mlir_referenceof || code == MLIR_SpecConstantOperation;
}

/* Whether it is a constant with which the op may give a constant or its other operand, as 0 is in a sum. */
static bool is_special_operand(const MlirOp *op, const MlirValue *operand)
{
    if (operand->op->code != MLIR_Constant || (op->code == MLIR_Select && operand != mlir_operands(op)[0]))
        return false;
    const MlirType *scalar = mlir_scalar_of(operand->type);
    if (mlir_info(op->code)->shape == MLIR_SHAPE_COMPARE && !mlir_is_bool(scalar))
        return false;
    const MlirAttr *value = mlir_get(operand->op, "value");
    if (value->kind != MLIR_ATTR_INTEGER)
        return true;
    bool adds = op->code == MLIR_IAdd || op->code == MLIR_ISub || mlir_info(op->code)->shape == MLIR_SHAPE_SHIFT;
    return value->bits == 0 || (!adds && (value->bits == 1 || value->bits == low_bits(scalar->width)));
}

/* MLIR's folders look into a spirv.SpecConstantOperation, which is broken once its op is gone. They fold an op of
 * constants, and some with equal operands or with an identity. */
static bool may_be_folded(const MlirOp *op)
{
    bool is_constant = true;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        is_constant &= mlir_operands(op)[i]->op->code == MLIR_Constant;
        if (is_special_operand(op, mlir_operands(op)[i]))
            return true;
    }
    bool has_equal_operands =
        op->operand_count > 1 && mlir_operands(op)[op->operand_count - 2] == mlir_operands(op)[op->operand_count - 1];
    return is_constant || (has_equal_operands && op->code != MLIR_IAdd && op->code != MLIR_IMul);
}

/* spirv.SpecConstantOperation, or NULL. */
static MlirOp *spec_operation(Deserializer *d, Inst inst, const MlirType *type)
{
    Operands operands = operands_from(d, inst, SpecConstantOp_Opcode + 1);
    MlirOp *wrapped = deserialize_native_op(d, KindOp, inst[SpecConstantOp_Opcode], inst_type(inst), operands);
    if (!wrapped || !mlir_may_be_wrapped(wrapped->code) || !mlir_accepts_op(d->tree, wrapped))
        return NULL;
    for (uint32_t i = 0; i < wrapped->operand_count; i++)
        if (!is_constant_op(mlir_operands(wrapped)[i]))
            return NULL;
    if (may_be_folded(wrapped))
        return NULL;
    MlirOp *op = mlir_op_add(d->tree, NULL, MLIR_SpecConstantOperation, type, NULL, 0);
    MlirBlock *block = mlir_block_new(d->tree, mlir_op_add_regions(d->tree, op, 1));
    MlirValue *result = &wrapped->results[0];
    mlir_append(block, wrapped);
    mlir_op_add(d->tree, block, MLIR_mlir_yield, NULL, &result, 1);
    return op;
}

static MlirOp *literal_op(Deserializer *d, MlirCode code, const MlirType *type, const MlirAttr *literal)
{
    if (!literal)
        return NULL;
    MlirOp *op = mlir_op_add(d->tree, NULL, code, type, NULL, 0);
    mlir_set(d->tree, op, "value", literal);
    return mlir_accepts_op(d->tree, op) ? op : NULL;
}

static MlirOp *repeat_constant(Deserializer *d, Inst inst, const MlirType *type)
{
    Id id = inst_result(inst);
    MlirOp *op;
    switch (inst_opcode(inst)) {
    case OpUndef: op = mlir_op_add(d->tree, NULL, MLIR_Undef, type, NULL, 0); break;
    case OpGraphConstantARM:
        op = deserialize_native_op(d, KindOp, OpGraphConstantARM, inst_type(inst),
                                   operands_from(d, inst, GraphConstantARM_GraphConstantID));
        op = op && mlir_accepts_op(d->tree, op) ? op : NULL;
        break;
    case OpSpecConstantOp: op = spec_operation(d, inst, type); break;
    case OpConstantCompositeReplicateEXT:
        op = literal_op(d, MLIR_EXT_ConstantCompositeReplicate, type,
                        translation_of(d, inst[ConstantCompositeReplicateEXT_Value])->literal);
        break;
    default: op = literal_op(d, MLIR_Constant, type, translation_of(d, id)->literal); break;
    }
    if (!op)
        op = deserialize_local_escape(d, inst);
    if (name_of(d->annotations, id).size) {
        MlirLocation *location = NEW(d->tree->op_arena, MlirLocation);
        location->name = name_of(d->annotations, id);
        op->location = location;
    }
    return op;
}

static bool should_repeat(Deserializer *d, Inst inst, const Translation *translation)
{
    bool is_plain = translation->literal && !decorations_of(d->annotations, inst_result(inst))->first;
    return deserialize_is_constant(inst_opcode(inst)) && (!translation->symbol || is_plain) &&
           afford(d, translation, 1);
}

MlirValue *deserialize_bring_in(Deserializer *d, Id id)
{
    Inst inst = id_def(d->module, id);
    bool is_global = inst < d->code;
    if (!inst_type(inst) || !(is_global || d->is_unreachable))
        DESERIALIZE_FAIL(d, "%s: %%%u is no value that is defined here", inst_name(d->inst), id);

    const MlirType *type = deserialize_type(d, inst_type(inst));
    if (!is_global) /* Code that never runs may use what it cannot see. */
        return &mlir_op_add(d->tree, d->prologue, MLIR_Undef, type, NULL, 0)->results[0];
    MlirOp *op =
        should_repeat(d, inst, translation_of(d, id)) ? repeat_constant(d, inst, type) : reference_to(d, inst, type);
    if (op->result_count == 0)
        DESERIALIZE_FAIL(d, "%s: %%%u has the type void", inst_name(d->inst), id);
    op->offset = module_offset(d->module, inst);
    mlir_append(d->prologue, op);
    deserialize_bind(d, id, &op->results[0]);
    return &op->results[0];
}
