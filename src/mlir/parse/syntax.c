/* Custom forms: follows a syntax of shapes.def, and then infers the types that it left out. */
#include "mlir/parse/parser.h"
#include "mlir/verify/verify.h"

static MlirOperandRange parse_uses(Parser *p, bool many)
{
    MlirOperandRange range = {p->uses.count, 0};
    if (many && peek(p) != '%')
        return range;
    do
        mlir_parse_use(p);
    while (many && accept(p, ','));
    range.count = p->uses.count - range.first;
    return range;
}

static void parse_all_uses(Parser *p, Draft *draft)
{
    MlirOperandRange all = parse_uses(p, true);
    if (!mlir_operand_ranges(draft->shape, all.count, draft->ranges))
        mlir_error_at(p, draft->name, "%.*s cannot have %u operand%s", STR_ARG(draft->name), all.count,
                      all.count == 1 ? "" : "s");
    for (uint32_t i = 0; i < MLIR_MAX_ARGUMENTS; i++)
        draft->ranges[i].first += all.first;
}

static void parse_types_of(Parser *p, MlirOperandRange uses)
{
    for (uint32_t i = 0; i < uses.count; i++) {
        if (i)
            expect(p, ',');
        p->uses.items[uses.first + i].type = mlir_parse_type(p);
    }
}

void mlir_parse_operation_type(Parser *p, MlirOperandRange uses)
{
    Str start = here(p);
    const MlirType *type = peek(p) == '(' ? NULL : mlir_parse_type(p);
    uint32_t mark = p->types.count;
    if (type && type->kind != MLIR_TYPE_FUNCTION)
        mlir_error_at(p, start, "expected the op's type, as in (i32, i32) -> i32");
    for (uint32_t i = 0; type && i < type->count; i++)
        push_type(p, type->members[i].type);
    if (!type)
        mlir_parse_result_types(p);
    if (p->types.count - mark != uses.count)
        mlir_error_at(p, start, "the number of operands is %u, but that of their types %u", uses.count,
                      p->types.count - mark);
    for (uint32_t i = 0; i < uses.count; i++)
        p->uses.items[uses.first + i].type = p->types.items[mark + i];
    p->types.count = mark;
    for (uint32_t i = uses.count; type && i < type->member_count; i++)
        push_type(p, type->members[i].type);
    if (type)
        return;
    if (!mlir_accept_arrow(p))
        mlir_expected(p, "'->'");
    mlir_parse_result_types(p);
}

static void parse_type_directive(Parser *p, const Draft *draft, char which)
{
    MlirOperandRange all = {draft->marks.uses, p->uses.count - draft->marks.uses};
    switch (which) {
    case '*': parse_types_of(p, all); break;
    case 'f': mlir_parse_operation_type(p, all); break;
    case 'R': mlir_parse_result_types(p); break;
    case 'r':
        if (draft->shape->result.form == MLIR_FORM_VALUE)
            push_type(p, mlir_parse_type(p));
        else
            mlir_parse_types(p);
        break;
    default: parse_types_of(p, draft->ranges[which - '0']);
    }
}

static const MlirAttr *parse_bare_numbers(Parser *p)
{
    uint32_t mark = p->items.count;
    do {
        const MlirAttr *number = mlir_parse_short_attr(p, MLIR_FORM_NUMBER, KindNone);
        vec_push(p->scratch, &p->items, number);
    } while (accept(p, ','));
    return mlir_pop_array(p, mark);
}

static const MlirAttr *parse_attr_directive(Parser *p, char directive, const MlirArgument *argument)
{
    Kind kind = (Kind)argument->kind;
    switch (directive) {
    case '#': return mlir_parse_short_attr(p, argument->allowed ? MLIR_FORM_ANY : (MlirForm)argument->form, kind);
    case '@': return mlir_string_attr(p->tree, mlir_parse_symbol(p));
    case '`': return parse_bare_numbers(p);
    case '\'': return mlir_enum_attr(p->tree, kind, mlir_parse_enum_string(p, kind));
    default: break;
    }
    uint32_t value = peek(p) == '"' ? mlir_parse_enum_string(p, kind) : mlir_parse_enum_word(p, kind);
    if (argument->form != MLIR_FORM_CASE)
        return mlir_enum_attr(p->tree, kind, value);
    return mlir_number_attr(p->tree, mlir_case_type(p->tree, kind), value);
}

/* Reads the token that the syntax spells at `*at`, and moves `*at` to its last byte. */
static bool accept_literal(Parser *p, const char **at)
{
    const char *start = *at;
    if (*start == '-') {
        ++*at;
        return mlir_accept_arrow(p);
    }
    if (!is_letter(*start))
        return accept(p, *start);
    while (is_name_char((*at)[1]))
        ++*at;
    Str word = mlir_peek_word(p, 0);
    if (!str_equal(word, (Str){start, (size_t)(*at - start) + 1}))
        return false;
    advance(p, word.size);
    return true;
}

/* Whether what comes next can start a directive. */
static bool may_start(const Parser *p, const char *directive, const MlirArgument *argument)
{
    char next = peek(p);
    uint32_t ignored;
    switch (*directive) {
    case '%': return next == '%';
    case '@': return next == '@';
    case '.': return mlir_enum_value((Kind)argument->kind, mlir_peek_word(p, 0), &ignored);
    default: return argument->form != MLIR_FORM_ENUM || !is_digit(next);
    }
}

/* Whether the text has an optional part. Types are there if their values are; a word or a bracket decides alone. */
static bool has_part(Parser *p, const Draft *draft, const char *part)
{
    const char *directive = mlir_first_directive(part), *start = p->at;
    if (*directive == '!' && is_digit(directive[1]))
        return draft->ranges[directive[1] - '0'].count;
    bool matches = true, is_decided = false;
    for (part++; matches && !is_decided && part < directive; part++) {
        is_decided = *part != ' ' && *part != ',';
        matches = *part == ' ' || accept_literal(p, &part);
    }
    if (matches && !is_decided)
        matches = may_start(p, directive, &draft->shape->arguments[directive[1] - '0']);
    p->at = start;
    return matches;
}

static void follow_syntax(Parser *p, Draft *draft, const char *at)
{
    for (; *at; at++) {
        at += *at == ' '; /* No syntax ends in a space, or has two in a row. */
        switch (*at) {
        case '}': break;
        case '%':
            if (*++at == '*')
                parse_all_uses(p, draft);
            else
                draft->ranges[*at - '0'] = parse_uses(p, draft->shape->arguments[*at - '0'].form == MLIR_FORM_VALUES);
            break;
        case '!': parse_type_directive(p, draft, *++at); break;
        case '^': mlir_parse_successor(p); break;
        case '{': at = has_part(p, draft, at) ? at : mlir_end_of_part(at); break;
        case '&':
            if (peek(p) == '{')
                mlir_parse_entries(p);
            break;
        case ':':
            /* Where an op's dictionary stands has changed between releases. */
            if (peek(p) == '{')
                mlir_parse_entries(p);
            expect(p, ':');
            break;
        case ',': expect(p, ','); break;
        case '#':
        case '@':
        case '.':
        case '\'':
        case '`': {
            const MlirArgument *argument = &draft->shape->arguments[at[1] - '0'];
            push_attr(p, mlir_argument_name(argument), parse_attr_directive(p, *at++, argument));
            break;
        }
        case '$':
            if (*++at == MLIR_PIECE_STORAGE_CLASS)
                draft->storage_classes[*++at - '0'] = mlir_parse_enum_string(p, KindStorageClass);
            else
                mlir_parse_piece(p, draft, (MlirPiece)*at);
            break;
        default: {
            const char *start = at;
            if (!accept_literal(p, &at))
                mlir_expected(p, p->retry ? "" : arena_format(p->scratch, "'%.*s'", (int)(at - start + 1), start));
        }
        }
    }
}

/* The one type that a constraint allows, or NULL. */
static const MlirType *only_type(Parser *p, uint32_t allowed)
{
    switch (allowed) {
    case MLIR_SCALAR | MLIR_BOOL: return mlir_bool_type(p->tree);
    case MLIR_SCALAR | MLIR_I32: return mlir_i32_type(p->tree);
    case MLIR_SCALAR | MLIR_INDEX: return mlir_index_type(p->tree);
    default: return NULL;
    }
}

static const MlirType *infer_type(Parser *p, const Draft *draft, const MlirArgument *argument)
{
    if (argument->relation == MLIR_FREE)
        return only_type(p, argument->allowed);
    const MlirType *from =
        argument->from == MLIR_RESULT ? p->types.items[draft->marks.types] : draft_use(p, draft, argument->from)->type;
    const MlirType *type =
        argument->relation == MLIR_SAME ? from : mlir_related_type(p->tree, (MlirRelation)argument->relation, from);
    if (!type)
        mlir_error_at(p, draft->name, "%.*s needs a %s here, not %s", STR_ARG(draft->name),
                      argument->relation == MLIR_POINTEE ? "pointer" : "struct of two members",
                      mlir_type_text(p->tree, from));
    return type;
}

static const MlirType *defined_type(Parser *p, const Use *use)
{
    const MlirValue *value = mlir_known_value(p, use);
    if (!value)
        mlir_error_at(p, use->name, "%.*s needs its type, since it is not defined before", STR_ARG(use->name));
    return value->type;
}

static const MlirType *extracted_type(Parser *p, const Draft *draft)
{
    const MlirType *type = draft_use(p, draft, 0)->type;
    const MlirAttr *indices = draft_attr(p, draft, STR("indices"));
    for (uint32_t i = 0; indices->kind == MLIR_ATTR_ARRAY && i < indices->count; i++) {
        const MlirAttr *index = indices->items[i];
        const MlirType *part = index->kind == MLIR_ATTR_INTEGER ? mlir_part_type(type, index->bits) : NULL;
        type = part ? part : type; /* The verifier says what is wrong. */
    }
    return type;
}

static const MlirType *chained_type(Parser *p, const Draft *draft)
{
    const MlirType *base = draft_use(p, draft, 0)->type, *part = base->kind == MLIR_TYPE_POINTER ? base->element : NULL;
    MlirOperandRange indices = draft->ranges[draft->code == MLIR_AccessChain ? 1 : 2];
    for (uint32_t i = 0; part && i < indices.count; i++) {
        const MlirValue *index = mlir_known_value(p, &p->uses.items[indices.first + i]);
        part = index ? mlir_chain_step(part, index) : mlir_part_type(part, 0);
    }
    return part ? mlir_pointer_type(p->tree, part, base->storage_class) : base;
}

static void infer_indirect_call(Parser *p, const Draft *draft)
{
    const MlirType *type = draft_use(p, draft, 0)->type;
    if (type->kind != MLIR_TYPE_FUNCTION || type->count != draft->ranges[1].count)
        mlir_error_at(p, draft->name, "expected the type of a function of %u parameters", draft->ranges[1].count);
    for (uint32_t i = 0; i < type->member_count; i++) {
        if (i < type->count)
            draft_use(p, draft, 1)[i].type = type->members[i].type;
        else
            push_type(p, type->members[i].type);
    }
}

static void infer_results(Parser *p, const Draft *draft)
{
    const MlirArgument *result = &draft->shape->result;
    if (draft->code == MLIR_func_call_indirect)
        infer_indirect_call(p, draft);
    if (result->form == MLIR_FORM_END || result->form == MLIR_FORM_VALUES || result->optional)
        return;
    const MlirType *type;
    switch (mlir_info(draft->code)->shape) {
    case MLIR_SHAPE_EXTRACT: type = extracted_type(p, draft); break;
    case MLIR_SHAPE_ACCESS_CHAIN:
    case MLIR_SHAPE_POINTER_ACCESS_CHAIN: type = chained_type(p, draft); break;
    case MLIR_SHAPE_ARITH_CONSTANT: type = draft_attr(p, draft, STR("value"))->type; break;
    default: type = infer_type(p, draft, result);
    }
    if (!type && draft->is_old)
        type = draft_use(p, draft, 2)->type;
    if (!type)
        mlir_error_at(p, draft->name, "%.*s needs a value with a type", STR_ARG(draft->name));
    push_type(p, type);
    if (result->form == MLIR_FORM_PAIR)
        push_type(p, type);
}

/* What an optional part stands for when it is absent; NULL if nothing. */
static const MlirAttr *default_attr(Parser *p, const Draft *draft, const MlirArgument *argument)
{
    if (argument->form == MLIR_FORM_NUMBERS || argument->form == MLIR_FORM_SYMBOLS)
        return mlir_array_attr(p->tree, NULL, 0);
    if (argument->form != MLIR_FORM_ENUM)
        return NULL;
    uint32_t value = draft->code == MLIR_Variable ? p->types.items[draft->marks.types]->storage_class : 0;
    return mlir_enum_attr(p->tree, (Kind)argument->kind, value);
}

void mlir_parse_syntax(Parser *p, Draft *draft, const char *syntax)
{
    follow_syntax(p, draft, syntax);
    if (p->types.count == draft->marks.types)
        infer_results(p, draft);
    MLIR_EACH_ARGUMENT(argument, draft->shape) {
        MlirOperandRange range = draft->ranges[argument - draft->shape->arguments];
        for (uint32_t i = range.first; i < range.first + range.count; i++) {
            Use *use = &p->uses.items[i];
            if (!use->type)
                use->type = infer_type(p, draft, argument);
            if (!use->type)
                use->type = defined_type(p, use);
        }
        if (mlir_is_value(argument) || argument->optional || draft_attr(p, draft, mlir_argument_name(argument)))
            continue;
        const MlirAttr *value = default_attr(p, draft, argument);
        if (value)
            push_attr(p, mlir_argument_name(argument), value);
    }
}
