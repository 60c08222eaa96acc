/* Any instruction as an op that MLIR does not know, or as an item of a list. The grammar tells what each word is, so a
 * new instruction needs nothing here. */
#include "mlir/deserialize/deserializer.h"

#include "base/bits.h"

static const MlirAttr *keyed_item(Deserializer *d, Str key, const MlirAttr *value)
{
    MlirNamedAttr *entry = NEW(d->arena, MlirNamedAttr);
    *entry = (MlirNamedAttr){key, value};
    return mlir_dictionary_attr(d->tree, entry, 1);
}

const MlirAttr *deserialize_literal_item(Deserializer *d, uint32_t word)
{
    return mlir_number_attr(d->tree, mlir_integer_type(d->tree, 64, MLIR_SIGNLESS), word);
}

static Str without_op(const Entry *entry)
{
    return str_skip(entry_str(entry), entry->kind == KindOp ? strlen("Op") : 0);
}

const MlirAttr *deserialize_enum_item(Deserializer *d, Kind kind, uint32_t value)
{
    const Entry *entry = entry_by_value(kind, value);
    if (entry)
        return mlir_string_attr(d->tree, without_op(entry));
    if (kind_category(kind) != CATEGORY_MASK || value == 0)
        return deserialize_literal_item(d, value);
    Text names = text_in(d->scratch);
    for (uint32_t bits = value; bits; bits &= bits - 1) {
        put(&names, bits == value ? "" : "|");
        put(&names, value_name(kind, bits & -bits));
    }
    return mlir_string_attr(d->tree, arena_copy_str(d->arena, text_str(&names)));
}

const MlirAttr *deserialize_id_item(Deserializer *d, Id id)
{
    Inst inst = id_def(d->module, id);
    Opcode opcode = inst_opcode(inst);
    Translation *translation = translation_of(d, id);
    translation->is_referenced = true;
    if (opcode == OpString)
        return keyed_item(d, STR(OPERAND_STRING), mlir_string_attr(d->tree, inst_string(inst, String_String)));
    if (opcode == OpExtInstImport)
        return keyed_item(d, STR(OPERAND_IMPORT), mlir_string_attr(d->tree, inst_string(inst, ExtInstImport_Name)));
    if (opcode == OpLabel && d->first_value != NO_FUNCTION)
        return keyed_item(d, STR(OPERAND_LABEL), deserialize_literal_item(d, id));
    if (opcode == OpDecorationGroup && !translation->symbol)
        vec_push(d->work, &d->undeclared, id);
    if (opcode_is_type(opcode))
        return mlir_type_attr(d->tree, deserialize_type(d, id));
    if (translation->literal && translation->literal->kind != MLIR_ATTR_ARRAY && opcode != OpConstantNull &&
        translation->depth <= 1)
        return keyed_item(d, STR(OPERAND_VALUE), translation->literal);
    if (deserialize_is_constant(opcode) && inst < d->code)
        return deserialize_constant_symbol(d, id);
    if (inst != NO_INST && opcode != OpFunction && function_holding(&d->functions, inst))
        fail_unsupported(d->job, module_place(d->module, d->inst),
                         "%s: MLIR cannot refer to %%%u, which a function defines, from here", inst_name(d->inst), id);
    return deserialize_symbol(d, id);
}

/* Whether an op of the current function takes the id as an operand. */
static bool is_value(const Deserializer *d, Id id)
{
    if (deserialize_bound_value(d, id))
        return true;
    Id type = id_type(d->module, id);
    return type && id_opcode(d->module, type) != OpTypeVoid && id_opcode(d->module, id) != OpFunction;
}

static const MlirAttr *item_at(Deserializer *d, Operands operands, uint32_t at)
{
    Kind kind = (Kind)operands.kinds[at];
    uint32_t word = operands.words[at];
    if (kind_is_id(kind))
        return deserialize_id_item(d, word);
    if (kind == KindLiteralString)
        return mlir_string_attr(d->tree, inst_string(operands.words, at));
    if (kind == KindLiteralSpecConstantOpInteger)
        return deserialize_enum_item(d, KindOp, word);
    if (kind == KindLiteralExtInstInteger) {
        Kind set = id_set(d->module, operands.words[at - 1]);
        if (kind_category(set) == CATEGORY_INSTRUCTIONS)
            return deserialize_enum_item(d, set, word);
    }
    if (kind_category(kind) == CATEGORY_ENUM || kind_category(kind) == CATEGORY_MASK)
        return deserialize_enum_item(d, kind, word);
    return deserialize_literal_item(d, word);
}

static uint32_t item_words(Operands operands, uint32_t at)
{
    return operands.kinds[at] == KindLiteralString ? string_words(inst_string(operands.words, at)) : 1;
}

void deserialize_items(Deserializer *d, AttrList *items, Operands operands)
{
    for (uint32_t at = 0; at < operands.count; at += item_words(operands, at)) {
        const MlirAttr *item = item_at(d, operands, at);
        vec_push(d->arena, items, item);
    }
}

AttrList deserialize_start_item(Deserializer *d, Opcode opcode)
{
    AttrList items = {0};
    vec_push(d->arena, &items, deserialize_enum_item(d, KindOp, opcode));
    return items;
}

const MlirAttr *deserialize_array(Deserializer *d, const AttrList *items)
{
    return mlir_array_attr(d->tree, items->items, items->count);
}

uint32_t deserialize_unknown_code(Deserializer *d, Kind set, uint32_t opcode)
{
    enum { UNKNOWN = 1 << 8 }; /* Sets these keys apart from those of MLIR's own ops. */
    uint32_t *known = map_at(d->work, &d->codes, pair_key(UNKNOWN | set, opcode));
    if (*known)
        return *known;
    const char *extended = set == KindGLSL ? "GL." : "CL.", *family = set == KindOp ? "" : extended;
    const char *name = without_op(entry_by_value(set, opcode)).data;
    if (mlir_code_of_instruction(set, opcode) == MLIR_CODE_COUNT)
        *known = mlir_code_for(d->tree, str_of(arena_format(d->arena, "spirv.%s%s", family, name)));
    if (*known < MLIR_CODE_COUNT)
        *known = mlir_code_for(d->tree, str_of(arena_format(d->arena, ESCAPE_OP_PREFIX "%s%s", family, name)));
    return *known;
}

MlirOp *deserialize_unknown_op(Deserializer *d, Kind set, uint32_t opcode, const MlirType *result,
                               MlirValue *const *operands, uint32_t operand_count)
{
    return mlir_op_add(d->tree, NULL, deserialize_unknown_code(d, set, opcode), result, operands, operand_count);
}

/* Debug instructions refer to each other by results of type void. */
static bool is_used_void(Deserializer *d, Inst inst)
{
    if (!opcode_is_extended(inst_opcode(inst)))
        return false;
    if (!d->used_voids) {
        d->used_voids = bits_new(d->work, d->module->slot_count);
        EACH_INST_IN(user, d->code, module_end(d->module))
            EACH_ID_USE(at, d->module, user)
                bits_add(d->used_voids, id_slot(d->module, user[at]));
    }
    return bits_has(d->used_voids, id_slot(d->module, inst_result(inst)));
}

MlirOp *deserialize_local_escape(Deserializer *d, Inst inst)
{
    Kind set = inst_opcode(inst) == OpExtInst ? id_set(d->module, inst[ExtInst_Set]) : KindOp;
    bool is_named_set = set == KindGLSL || set == KindOpenCL;
    Operands operands = operands_from(d, inst, is_named_set ? ExtInst_Instruction + 1 : inst_first_operand(inst));

    uint32_t base = d->values.count, needed = 0;
    AttrList items = {0};
    for (uint32_t at = 0; at < operands.count; at += item_words(operands, at)) {
        const MlirAttr *item = mlir_unit_attr();
        if (kind_is_id((Kind)operands.kinds[at]) && is_value(d, operands.words[at])) {
            MlirValue *value = deserialize_value(d, operands.words[at]);
            vec_push(d->work, &d->values, value);
        } else {
            item = item_at(d, operands, at);
            needed = items.count + 1;
        }
        vec_push(d->arena, &items, item);
    }

    const MlirType *result = deserialize_result_type(d, inst_type(inst));
    if (!result && is_used_void(d, inst))
        result = deserialize_type(d, inst_type(inst));
    MlirOp *op = deserialize_unknown_op(d, is_named_set ? set : KindOp,
                                        is_named_set ? inst[ExtInst_Instruction] : inst_opcode(inst), result,
                                        d->values.items + base, d->values.count - base);
    d->values.count = base;
    items.count = needed;
    if (needed)
        mlir_set(d->tree, op, ESCAPE_OPERANDS, deserialize_array(d, &items));
    return op;
}

static bool is_continuation(Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    return opcode == OpTypeStructContinuedINTEL || opcode == OpConstantCompositeContinuedINTEL ||
           opcode == OpSpecConstantCompositeContinuedINTEL;
}

bool deserialize_is_continued(const Deserializer *d, Inst inst)
{
    return inst_next(inst) < module_end(d->module) && is_continuation(inst_next(inst));
}

MlirOp *deserialize_global_escape(Deserializer *d, Inst inst)
{
    if (is_continuation(inst))
        DESERIALIZE_FAIL(d, "%s must stand among the types and constants", inst_name(inst));
    MlirOp *op = deserialize_unknown_op(d, KindOp, inst_opcode(inst), NULL, NULL, 0);
    op->offset = module_offset(d->module, inst);
    if (inst_result(inst))
        deserialize_label_global(d, op, inst_result(inst));
    const MlirType *type = deserialize_result_type(d, inst_type(inst));
    if (type)
        mlir_set(d->tree, op, "type", mlir_type_attr(d->tree, type));
    AttrList items = {0};
    deserialize_items(d, &items, operands_from(d, inst, inst_first_operand(inst)));
    for (Inst part = inst; deserialize_is_continued(d, part); part = inst_next(part))
        deserialize_items(d, &items, operands_from(d, inst_next(part), 1));
    if (items.count)
        mlir_set(d->tree, op, ESCAPE_OPERANDS, deserialize_array(d, &items));
    return op;
}
