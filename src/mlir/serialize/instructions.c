/* MLIR's own ops as instructions. An op's shape lists its operands and attributes in the order of the instruction's
 * words, so one walk serves all but a few. */
#include "mlir/serialize/serializer.h"

Id serialize_value(Serializer *s, const MlirValue *value)
{
    Id *id = &s->value_ids[value->id];
    return LIKELY(*id) ? *id : (*id = build_id(s->b));
}

void serialize_alias(Serializer *s, const MlirValue *value, Id id)
{
    Id *own = &s->value_ids[value->id];
    if (*own) /* Code that never runs has used it already. */
        build_inst(s->b, OpCopyObject, serialize_type(s, value->type), *own, &id, 1);
    else
        *own = id;
}

static bool same_line(const MlirLocation *a, const MlirLocation *b)
{
    return a == b || (a && b && a->line == b->line && a->column == b->column && str_equal(a->file, b->file));
}

void serialize_line(Serializer *s, const MlirLocation *location)
{
    location = location && location->file.data ? location : NULL;
    if (LIKELY(same_line(location, s->line)))
        return;
    Opcode last = s->b->cursor ? inst_opcode(s->b->cursor->words) : OpNop;
    if (opcode_is_merge(last)) /* Nothing may part it from its branch. */
        return;
    if (location)
        BUILD(s->b, OpLine, 0, build_string(s->b, location->file), location->line, location->column);
    else
        build_op(s->b, OpNoLine, 0, NULL, 0);
    s->line = location;
}

/* Variables stand first in the entry block, wherever their ops are. An op in another block may run many times, as one
 * that was inlined in a loop does, and stores its initial value each time. */
static Id emit_variable(Serializer *s, const MlirOp *op, Opcode opcode, Id type, Id result, uint32_t base)
{
    uint32_t initializer_at = base + (opcode == OpVariable ? 1 : 2);
    Id stored = !s->is_in_entry_block && s->words.count == initializer_at + 1 ? vec_pop(&s->words) : 0;
    bool is_in_place = s->b->cursor == s->variables_end;
    if (is_in_place) {
        serialize_line(s, op->location);
        s->variables_end = s->b->cursor;
    }
    s->variables_end =
        build_inst_after(s->b, s->variables_end, opcode, type, result, s->words.items + base, s->words.count - base);
    if (is_in_place)
        s->b->cursor = s->variables_end;
    result = inst_result(s->variables_end->words);
    if (stored)
        BUILD(s->b, OpStore, 0, result, stored);
    return result;
}

void serialize_emit(Serializer *s, const MlirOp *op, Opcode opcode, uint32_t base)
{
    const Entry *entry = opcode_entry(opcode);
    const MlirValue *value = op->result_count ? &op->results[0] : NULL;
    if (op->result_count > !!(entry->flags & ENTRY_HAS_TYPE))
        SERIALIZE_FAIL(s, "%s has %s", entry_name(entry), entry->flags & ENTRY_HAS_TYPE ? "one result" : "no result");
    Id type = entry->flags & ENTRY_HAS_TYPE ? serialize_type(s, value ? value->type : NULL) : 0;
    Id result = value ? s->value_ids[value->id] : 0;
    bool may_be_constant = op->code >= MLIR_CODE_COUNT || op->code == MLIR_SpecConstantOperation;
    bool is_global = opcode == OpUndef || (may_be_constant && opcode_is_constant(opcode));
    if (!is_global && !s->b->cursor)
        SERIALIZE_FAIL(s, "%s", "it must be inside a function");

    const uint32_t *operands = s->words.items + base;
    uint32_t count = s->words.count - base;
    if ((opcode == OpVariable || opcode == OpUntypedVariableKHR) && s->variables_end) {
        result = emit_variable(s, op, opcode, type, result, base);
    } else if (is_global && !result) {
        result = build_op(s->b, opcode, type, operands, count);
    } else {
        bool is_in_block = !is_global && s->variables_end;
        if (is_in_block)
            serialize_line(s, op->location);
        /* An escape may belong to any section. */
        result = is_in_block && op->code < MLIR_CODE_COUNT
                     ? build_final(s->b, opcode, type, result, operands, count)
                     : inst_result(build_inst(s->b, opcode, type, result, operands, count)->words);
    }
    s->words.count = base;
    if (value)
        s->value_ids[value->id] = result;
    if (op->attrs->count || op->location)
        serialize_annotations(s, op, result);
}

static void push_attribute(Serializer *s, const MlirArgument *argument, const MlirAttr *attr)
{
    switch ((MlirForm)argument->form) {
    case MLIR_FORM_ENUM_ID: push_word(s, build_u32(s->b, (uint32_t)attr->bits)); break;
    case MLIR_FORM_TYPE: push_word(s, serialize_type(s, attr->type)); break;
    case MLIR_FORM_SYMBOL: push_word(s, serialize_symbol(s, attr->text)); break;
    case MLIR_FORM_NUMBERS:
        for (uint32_t i = 0; i < attr->count; i++)
            push_word(s, (uint32_t)attr->items[i]->bits);
        break;
    default: push_word(s, (uint32_t)attr->bits); break;
    }
}

void serialize_arguments(Serializer *s, const MlirOp *op)
{
    uint32_t next = 0;
    MLIR_EACH_ARGUMENT(argument, mlir_shape(op->code)) {
        if (argument->form == MLIR_FORM_VALUE || argument->form == MLIR_FORM_VALUES) {
            uint32_t end = argument->form == MLIR_FORM_VALUE ? MIN(next + 1, op->operand_count) : op->operand_count;
            while (next < end)
                push_word(s, serialize_value(s, mlir_operands(op)[next++]));
            continue;
        }
        const MlirAttr *attr = mlir_get_str(op, mlir_argument_name(argument));
        if (attr)
            push_attribute(s, argument, attr);
        else if (op->code == MLIR_CopyMemory && str_is(mlir_argument_name(argument), "memory_access") &&
                 mlir_get(op, "source_memory_access"))
            push_word(s, MemoryAccessNone); /* The source's mask comes second. */
    }
}

static void define_constant(Serializer *s, const MlirOp *op, Id id)
{
    serialize_alias(s, &op->results[0], id);
    if (op->attrs->count > 1 || op->location)
        serialize_annotations(s, op, id);
}

/* Each graph that uses it repeats it. */
static Id graph_constant(Serializer *s, const MlirOp *op)
{
    uint32_t number = (uint32_t)mlir_get(op, "graph_constant_id")->bits;
    Id type = serialize_type(s, op->results[0].type);
    uint32_t *id = map_at(s->arena, &s->graph_constants, pair_key(type, number));
    return *id ? *id : (*id = BUILD(s->b, OpGraphConstantARM, type, number));
}

static void serialize_spec_operation(Serializer *s, const MlirOp *op)
{
    const MlirOp *wrapped = mlir_body(op)->first;
    const MlirOpInfo *info = mlir_info(wrapped->code);
    if (info->set != KindOp)
        SERIALIZE_FAIL(s, "%s", "it must wrap one of SPIR-V's core instructions");
    uint32_t base = s->words.count;
    push_word(s, info->opcode);
    serialize_arguments(s, wrapped);
    serialize_emit(s, op, OpSpecConstantOp, base);
}

/* mlir-opt prints a copy's one set of memory operands twice, which says the same but needs SPIR-V 1.4. */
static void drop_repeated_access(Serializer *s, uint32_t base)
{
    enum { POINTERS = 2 };
    const uint32_t *sets = s->words.items + base + POINTERS;
    uint32_t count = s->words.count - base - POINTERS, half = count / 2;
    if (mlir_get(s->op, "source_memory_access") && count % 2 == 0 &&
        memcmp(sets, sets + half, half * sizeof *sets) == 0)
        s->words.count -= half;
}

/* MLIR's canonicalizer chooses between vectors by one boolean, which needs SPIR-V 1.4. */
static void splat_condition(Serializer *s, const MlirOp *op, uint32_t base)
{
    const MlirType *condition = mlir_operands(op)[0]->type, *result = op->results[0].type;
    if (condition->kind == MLIR_TYPE_VECTOR || result->kind != MLIR_TYPE_VECTOR || !s->b->cursor ||
        s->b->version >= WHORL_SPIRV_VERSION(1, 4))
        return;
    Id type = serialize_type(s, mlir_vector_type(s->tree, condition, result->count));
    uint32_t top = s->words.count;
    for (uint32_t i = 0; i < result->count; i++)
        push_word(s, s->words.items[base]);
    s->words.items[base] = build_op(s->b, OpCompositeConstruct, type, s->words.items + top, result->count);
    s->words.count = top;
}

static void serialize_regular(Serializer *s, const MlirOp *op)
{
    const MlirOpInfo *info = mlir_info(op->code);
    if (info->set == KindNone || (mlir_shape(op->code)->flags & MLIR_IN_MODULE))
        fail_unsupported(
            s->job, mlir_place(s->tree, op), "%.*s cannot be written as SPIR-V%s", STR_ARG(mlir_op_name(s->tree, op)),
            str_starts_with(mlir_op_name(s->tree, op), "spirv.") ? " in this place" : ": it is no spirv op");
    uint32_t base = s->words.count;
    if (info->set != KindOp) {
        push_word(s, serialize_import(s, (Kind)info->set));
        push_word(s, info->opcode);
    }
    serialize_arguments(s, op);
    if (op->code == MLIR_Select)
        splat_condition(s, op, base);
    if (op->code == MLIR_CopyMemory)
        drop_repeated_access(s, base);
    if (op->code == MLIR_GenericCastToPtrExplicit)
        push_word(s, op->results[0].type->storage_class);
    serialize_emit(s, op, info->set == KindOp ? info->opcode : OpExtInst, base);
}

Id serialize_import(Serializer *s, Kind set)
{
    return build_import(s->b, set == KindGLSL ? STR("GLSL.std.450") : STR("OpenCL.std"));
}

/* A short way for most ops: a core instruction of a function whose operands are the op's, and that has no annotation.
 * False if the op is no such one. */
static inline bool serialize_op_of_values(Serializer *s, const MlirOp *op)
{
    enum { MOST_VALUES = 8 };
    const MlirOpInfo *info = mlir_info(op->code);
    if (op->attrs->count || op->location || s->line || !s->variables_end || info->set != KindOp ||
        op->operand_count - 1 >= MOST_VALUES || mlir_shape(op->code)->flags ||
        op->code == MLIR_GenericCastToPtrExplicit || op->code == MLIR_Select)
        return false;
    Id operands[MOST_VALUES];
    for (uint32_t i = 0; i < op->operand_count; i++)
        operands[i] = serialize_value(s, mlir_operands(op)[i]);
    Id type = op->result_count ? serialize_type(s, op->results[0].type) : 0;
    build_final(s->b, info->opcode, type, type ? serialize_value(s, op->results) : 0, operands, op->operand_count);
    return true;
}

void serialize_op(Serializer *s, const MlirOp *op)
{
    if (LIKELY(serialize_op_of_values(s, op)))
        return;
    switch (op->code) {
    case MLIR_Constant:
        define_constant(s, op, serialize_constant(s, op->results[0].type, mlir_get(op, "value")));
        break;
    case MLIR_EXT_ConstantCompositeReplicate:
        define_constant(s, op, serialize_replicated_constant(s, op->results[0].type, mlir_get(op, "value")));
        break;
    case MLIR_ARM_GraphConstant: define_constant(s, op, graph_constant(s, op)); break;
    case MLIR_mlir_addressof:
        serialize_alias(s, &op->results[0], serialize_symbol(s, mlir_get(op, "variable")->text));
        break;
    case MLIR_mlir_referenceof:
        serialize_alias(s, &op->results[0], serialize_symbol(s, mlir_get(op, "spec_const")->text));
        break;
    case MLIR_SpecConstantOperation: serialize_spec_operation(s, op); break;
    default:
        if (op->code >= MLIR_CODE_COUNT && str_starts_with(mlir_op_name(s->tree, op), "spirv."))
            serialize_escape(s, op, 0);
        else
            serialize_regular(s, op);
    }
}
