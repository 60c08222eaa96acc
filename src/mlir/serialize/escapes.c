/* Ops that MLIR does not know, and lists of instructions in attributes. An op's name gives its opcode, and the grammar
 * tells whether a string among its operands is an enumerant. */
#include "mlir/serialize/serializer.h"

/* An instruction in the making. Its words are on the stack from `start`, with room for its header, type and result. */
typedef struct InstructionDraft {
    Opcode opcode;
    uint32_t start, operands;
} InstructionDraft;

static InstructionDraft start_draft(Serializer *s, Opcode opcode)
{
    const uint32_t header = inst_header(opcode, 1);
    InstructionDraft draft = {opcode, s->words.count, s->words.count + inst_first_operand(&header)};
    while (s->words.count < draft.operands)
        push_word(s, 0);
    return draft;
}

static Kind set_of_draft(Serializer *s, const InstructionDraft *draft)
{
    if (!opcode_is_extended(draft->opcode) || s->words.count == draft->operands)
        return KindNone;
    Inst import = built_def(s->b, s->words.items[draft->operands]);
    return inst_opcode(import) == OpExtInstImport ? set_of_import(inst_string(import, ExtInstImport_Name))
                                                  : KindUnknown;
}

/* What the grammar expects next. */
static Kind next_kind(Serializer *s, const InstructionDraft *draft)
{
    uint32_t index = s->words.count - draft->start;
    if (index >= MAX_INST_WORDS)
        SERIALIZE_FAIL(s, "%s has more words than an instruction holds", opcode_name(draft->opcode));
    DecodeHints hints = {.set = set_of_draft(s, draft)};
    push_word(s, 0);
    vec_reserve(s->arena, &s->kinds, index + 1);
    s->kinds.items[index] = KindUnknown;
    s->words.items[draft->start] = inst_header(draft->opcode, index + 1);
    inst_decode(s->words.items + draft->start, hints, s->kinds.items);
    s->words.count--;

    Kind kind = (Kind)s->kinds.items[index];
    return kind == KindLiteralExtInstInteger ? hints.set : kind == KindLiteralSpecConstantOpInteger ? KindOp : kind;
}

static uint32_t value_named(Serializer *s, Kind kind, Str name)
{
    const Entry *entry = mlir_entry_named(kind, name);
    if (!entry)
        SERIALIZE_FAIL(s, "\"%.*s\" is no %s", STR_ARG(name), kind == KindOp ? "instruction" : kind_name(kind));
    return entry->value;
}

uint32_t serialize_enum_item(Serializer *s, Kind kind, const MlirAttr *item)
{
    if (item->kind == MLIR_ATTR_INTEGER && item->bits <= UINT32_MAX)
        return (uint32_t)item->bits;
    if (item->kind == MLIR_ATTR_ENUM && item->enum_kind == kind)
        return (uint32_t)item->bits;
    Category category = kind_category(kind);
    if (item->kind != MLIR_ATTR_STRING || kind <= KindUnknown || category == CATEGORY_LITERAL)
        SERIALIZE_FAIL(s, "an operand must be a number of 32 bits%s",
                       category == CATEGORY_ENUM || category == CATEGORY_MASK ? ", or an enumerant's name" : "");
    uint32_t value = 0;
    Str rest = item->text;
    for (const char *bar; category == CATEGORY_MASK && rest.size && (bar = memchr(rest.data, '|', rest.size));) {
        size_t size = (size_t)(bar - rest.data);
        value |= value_named(s, kind, (Str){rest.data, size});
        rest = str_skip(rest, size + 1);
    }
    return value | value_named(s, kind, rest);
}

Id serialize_label(Serializer *s, const MlirAttr *number)
{
    if (!mlir_attr_is(number, MLIR_ATTR_INTEGER) || !s->variables_end)
        SERIALIZE_FAIL(s, "%s", "a label must be a number, inside a function");
    uint32_t *id = map_at(s->arena, &s->labels, number->bits);
    return *id ? *id : (*id = build_id(s->b));
}

Id serialize_id_item(Serializer *s, const MlirAttr *item)
{
    if (item->kind == MLIR_ATTR_SYMBOL)
        return serialize_symbol(s, item->text);
    if (item->kind == MLIR_ATTR_TYPE)
        return serialize_type(s, item->type);
    const MlirAttr *constant = mlir_entry(item, OPERAND_VALUE), *type = mlir_entry(item, OPERAND_TYPE);
    if (constant && (mlir_attr_is(type, MLIR_ATTR_TYPE) || constant->type))
        return serialize_constant(s, mlir_attr_is(type, MLIR_ATTR_TYPE) ? type->type : constant->type, constant);
    if (item->kind == MLIR_ATTR_DICTIONARY && item->count == 1) {
        Str key = item->entries[0].name;
        const MlirAttr *value = item->entries[0].value;
        if (str_is(key, OPERAND_STRING) && value->kind == MLIR_ATTR_STRING)
            return build_string(s->b, value->text);
        if (str_is(key, OPERAND_IMPORT) && value->kind == MLIR_ATTR_STRING)
            return build_import(s->b, value->text);
        if (str_is(key, OPERAND_LABEL))
            return serialize_label(s, value);
    }
    SERIALIZE_FAIL(s, "%s",
                   "an operand must be a number, a string, a type, a symbol, or a dictionary with one of the "
                   "keys value, string, import and label");
}

static void push_item(Serializer *s, const InstructionDraft *draft, const MlirAttr *item)
{
    if (item->kind != MLIR_ATTR_STRING) {
        bool is_number = item->kind == MLIR_ATTR_INTEGER;
        push_word(s, is_number ? serialize_enum_item(s, KindLiteralInteger, item) : serialize_id_item(s, item));
        return;
    }
    Kind kind = next_kind(s, draft);
    if (kind == KindLiteralString)
        serialize_push_string(s, item->text);
    else if (kind <= KindUnknown || kind_category(kind) == CATEGORY_LITERAL)
        SERIALIZE_FAIL(s, "%s takes no string or enumerant where \"%.*s\" stands", opcode_name(draft->opcode),
                       STR_ARG(item->text));
    else
        push_word(s, serialize_enum_item(s, kind, item));
}

/* `unit` in the list stands for the op's next operand, and those that are left follow the list. */
static void push_operands(Serializer *s, const InstructionDraft *draft, const MlirOp *op)
{
    const MlirAttr *items = mlir_get(op, ESCAPE_OPERANDS);
    if (items && items->kind != MLIR_ATTR_ARRAY)
        SERIALIZE_FAIL(s, "%s must be an array", ESCAPE_OPERANDS);
    uint32_t next = 0;
    for (uint32_t i = 0; items && i < items->count; i++) {
        if (items->items[i]->kind != MLIR_ATTR_UNIT)
            push_item(s, draft, items->items[i]);
        else if (next < op->operand_count)
            push_word(s, serialize_value(s, mlir_operands(op)[next++]));
        else
            SERIALIZE_FAIL(s, "%s has more `unit` items than the op has operands", ESCAPE_OPERANDS);
    }
    while (next < op->operand_count)
        push_word(s, serialize_value(s, mlir_operands(op)[next++]));
}

const Entry *serialize_escaped_instruction(Serializer *s, const MlirOp *op)
{
    uint32_t *known = map_at(s->arena, &s->instructions_by_code, op->code);
    if (*known)
        return &grammar_entries[*known];
    const Entry *entry = mlir_escaped_instruction(mlir_op_name(s->tree, op));
    *known = entry ? (uint32_t)(entry - grammar_entries) : 0;
    return entry;
}

/* These make functions and blocks, which only regions may do. */
static bool is_structural(Opcode opcode)
{
    switch (opcode) {
    case OpFunction:
    case OpFunctionParameter:
    case OpFunctionEnd:
    case OpLabel:
    case OpPhi: return true;
    default: return false;
    }
}

static void emit_global(Serializer *s, const MlirOp *op, const InstructionDraft *draft, Id id)
{
    const Entry *entry = opcode_entry(draft->opcode);
    const MlirAttr *type_attr = mlir_get(op, "type");
    if (type_attr && type_attr->kind != MLIR_ATTR_TYPE)
        SERIALIZE_FAIL(s, "%s", "its attribute 'type' must be a type");
    if (id && !(entry->flags & ENTRY_HAS_RESULT))
        SERIALIZE_FAIL(s, "%s has no result for a symbol to name", entry_name(entry));
    Id type = entry->flags & ENTRY_HAS_TYPE ? serialize_type(s, type_attr ? type_attr->type : NULL) : 0;
    const uint32_t *operands = s->words.items + draft->operands;
    uint32_t count = s->words.count - draft->operands;
    /* An extended instruction that follows a function may name it, so it must follow it in the module too. */
    bool is_trailing = opcode_is_extended(draft->opcode) && s->has_functions && !s->b->cursor;
    BuildNode *node = is_trailing ? build_inst_after(s->b, built_last(s->b, SECTION_TRAILER), draft->opcode, type, id,
                                                     operands, count)
                                  : build_inst(s->b, draft->opcode, type, id, operands, count);
    s->words.count = draft->start;
    serialize_annotations(s, op, inst_result(node->words));
}

static bool serialize_marker(Serializer *s, const MlirOp *op)
{
    Str name = mlir_op_name(s->tree, op);
    if (str_is(name, ESCAPE_REFERENCE)) {
        const MlirAttr *symbol = mlir_get(op, "symbol");
        if (!mlir_attr_is(symbol, MLIR_ATTR_SYMBOL) || op->result_count != 1)
            SERIALIZE_FAIL(s, "%s", "it must have one result, and a symbol as its attribute 'symbol'");
        serialize_alias(s, &op->results[0], serialize_symbol(s, symbol->text));
        return true;
    }
    if (str_is(name, ESCAPE_DECORATE)) {
        if (op->operand_count != 1 || op->result_count)
            SERIALIZE_FAIL(s, "%s", "it must have one operand and no result");
        serialize_annotations(s, op, serialize_value(s, mlir_operands(op)[0]));
        return true;
    }
    return false;
}

void serialize_escape(Serializer *s, const MlirOp *op, Id id)
{
    const Entry *entry = serialize_escaped_instruction(s, op);
    if (!entry && serialize_marker(s, op))
        return;
    if (!entry)
        SERIALIZE_FAIL(s, "%s", "SPIR-V has no instruction of this name");
    InstructionDraft draft = start_draft(s, entry->kind == KindOp ? entry->value : OpExtInst);
    if (op->control->region_count || op->control->successor_count || is_structural(draft.opcode))
        SERIALIZE_FAIL(s, "%s", "functions, blocks and branches must be written with MLIR's own ops");
    if (entry->kind != KindOp) {
        push_word(s, serialize_import(s, (Kind)entry->kind));
        push_word(s, entry->value);
    }
    push_operands(s, &draft, op);
    if (op->block->region->op->code == MLIR_module && op->result_count == 0) {
        emit_global(s, op, &draft, id);
        return;
    }
    if (draft.opcode == OpGraphARM || draft.opcode == OpGraphEndARM)
        SERIALIZE_FAIL(s, "%s", "it must stand directly in the module");
    serialize_emit(s, op, draft.opcode, draft.operands);
    s->words.count = draft.start;
}

void serialize_merge(Serializer *s, const MlirOp *op, Id header)
{
    InstructionDraft draft = start_draft(s, serialize_escaped_instruction(s, op)->value);
    uint32_t label_count = draft.opcode == OpLoopMerge ? 2 : 1;
    if (op->result_count > label_count)
        SERIALIZE_FAIL(s, "it cannot have %u results", op->result_count);
    for (uint32_t i = 0; i < label_count; i++)
        push_word(s, i < op->result_count ? serialize_value(s, &op->results[i]) : header);
    push_operands(s, &draft, op);
    build_inst(s->b, draft.opcode, 0, 0, s->words.items + draft.operands, s->words.count - draft.operands);
    s->words.count = draft.start;
}

/* A list holds only what needs no id of its own and no place among other instructions. */
static bool may_be_listed(const Entry *entry)
{
    return entry->value == OpCapability || entry->value == OpExtension || entry->value == OpString ||
           (!(entry->flags & ENTRY_HAS_RESULT) && !opcode_is_line(entry->value) &&
            (entry->inst_class == ClassDebug || entry->inst_class == ClassAnnotation));
}

static void serialize_listed(Serializer *s, const MlirAttr *item, Id target)
{
    if (item->kind != MLIR_ATTR_ARRAY || item->count == 0 || item->items[0]->kind != MLIR_ATTR_STRING)
        SERIALIZE_FAIL(s, "%s", "each item in a list of instructions must be an array that starts with a name");
    InstructionDraft draft = start_draft(s, value_named(s, KindOp, item->items[0]->text));
    if (!may_be_listed(opcode_entry(draft.opcode)))
        SERIALIZE_FAIL(s, "%s cannot stand in a list of instructions", opcode_name(draft.opcode));
    if (target)
        push_word(s, target);
    for (uint32_t i = 1; i < item->count; i++)
        push_item(s, &draft, item->items[i]);
    if (opcode_entry(draft.opcode)->inst_class == ClassAnnotation)
        serialize_annotation(s, draft.opcode, draft.operands);
    else
        build_inst(s->b, draft.opcode, 0, 0, s->words.items + draft.operands, s->words.count - draft.operands);
    s->words.count = draft.start;
}

void serialize_instruction_list(Serializer *s, const MlirAttr *list, Id target)
{
    if (list->kind != MLIR_ATTR_ARRAY)
        SERIALIZE_FAIL(s, "%s", "a list of instructions must be an array");
    for (uint32_t i = 0; i < list->count; i++)
        serialize_listed(s, list->items[i], target);
}
