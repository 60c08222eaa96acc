/* The attributes that start with '#' and a dialect's name. */
#include "mlir/dialect/records.h"

#include "mlir/parse/parser.h"

static Words parse_enum_list(Parser *p, Kind kind)
{
    Words values = {0};
    expect(p, ',');
    expect(p, '[');
    EACH_ITEM(p, ']') {
        uint32_t value = mlir_parse_enum_word(p, kind);
        vec_push(p->tree->arena, &values, value);
    }
    return values;
}

/* vce = VERSION "," "[" capabilities "]" "," "[" extensions "]" */
static const MlirAttr *parse_vce(Parser *p)
{
    MlirVce *vce = NEW(p->tree->arena, MlirVce);
    vce->minor_version = mlir_parse_enum_word(p, MLIR_KIND_VERSION);
    vce->capabilities = parse_enum_list(p, KindCapability);
    vce->extensions = parse_enum_list(p, KindExtension);
    return mlir_attr(p->tree, (MlirAttr){.kind = MLIR_ATTR_VCE, .vce = vce});
}

static void parse_field(Parser *p, const char *name, MlirForm form, Kind kind)
{
    push_attr(p, str_of(name), mlir_parse_short_attr(p, form, kind));
}

static void parse_named_fields(Parser *p, const MlirRecord *record, Str where)
{
    uint32_t mark = p->attrs.count;
    for (bool more = peek(p) != '>'; more; more = accept(p, ',')) {
        Str name = mlir_parse_word(p, "a field's name");
        const MlirField *field = mlir_record_field(record, name);
        if (!field)
            mlir_error_at(p, name, "#%s has no field %.*s", record->name, STR_ARG(name));
        expect(p, '=');
        parse_field(p, field->name, (MlirForm)field->form, (Kind)field->kind);
    }
    uint32_t count = p->attrs.count - mark;
    for (const MlirField *field = record->fields; field->form != MLIR_FORM_END; field++)
        if (!field->optional && !(count && mlir_find_named(&p->attrs.items[mark], count, str_of(field->name))))
            mlir_error_at(p, where, "#%s needs its field %s", record->name, field->name);
}

static void parse_target_env(Parser *p)
{
    Str start = here(p);
    parse_field(p, "triple", MLIR_FORM_ANY, KindNone);
    if (vec_last(&p->attrs).value->kind != MLIR_ATTR_VCE)
        mlir_error_at(p, start, "expected a #spirv.vce");
    expect(p, ',');
    if (mlir_accept_word(p, "api")) {
        expect(p, '=');
        parse_field(p, "api", MLIR_FORM_CASE, MLIR_KIND_CLIENT_API);
        expect(p, ',');
    }
    if (is_letter(peek(p))) {
        parse_field(p, "vendor", MLIR_FORM_CASE, MLIR_KIND_VENDOR);
        if (accept(p, ':')) {
            parse_field(p, "device_type", MLIR_FORM_CASE, MLIR_KIND_DEVICE_TYPE);
            if (accept(p, ':'))
                parse_field(p, "device_id", MLIR_FORM_NUMBER, KindNone);
        }
        expect(p, ',');
    }
    start = here(p);
    parse_field(p, "limits", MLIR_FORM_ANY, KindNone);
    const MlirAttr *limits = vec_last(&p->attrs).value;
    if (limits->kind != MLIR_ATTR_RECORD || !str_is(limits->text, "spirv.resource_limits"))
        mlir_error_at(p, start, "expected a #spirv.resource_limits");
}

static void parse_interface_var_abi(Parser *p)
{
    expect(p, '(');
    parse_field(p, "descriptor_set", MLIR_FORM_NUMBER, KindNone);
    expect(p, ',');
    parse_field(p, "binding", MLIR_FORM_NUMBER, KindNone);
    expect(p, ')');
    if (accept(p, ','))
        parse_field(p, "storage_class", MLIR_FORM_CASE, KindStorageClass);
}

static const MlirAttr *parse_record(Parser *p, Str name, Str where)
{
    uint32_t mark = p->attrs.count;
    const MlirRecord *record = mlir_record(name);
    if (record)
        parse_named_fields(p, record, where);
    else if (str_is(name, "spirv.target_env"))
        parse_target_env(p);
    else if (str_is(name, "spirv.interface_var_abi"))
        parse_interface_var_abi(p);
    else
        mlir_error_at(p, where, "there is no attribute %.*s", STR_ARG(where));
    MlirAttr attr = {.kind = MLIR_ATTR_RECORD, .text = name, .count = p->attrs.count - mark};
    attr.entries = mlir_pop_entries(p, mark, where)->items;
    return mlir_attr(p->tree, attr);
}

/* long-form = "#" DIALECT "<" ... ">", as in #gpu<dim x> */
static const MlirAttr *parse_long_form(Parser *p, Str word)
{
    Str head = mlir_peek_word(p, word.size + 1);
    Kind kind = mlir_enum_of_mnemonic(str_skip(head, 1));
    advance(p, kind == KindNone ? word.size : head.size);
    if (kind == KindNone)
        return mlir_attr(p->tree, (MlirAttr){.kind = MLIR_ATTR_OPAQUE, .text = mlir_skip_brackets(p, word.data)});
    const MlirAttr *attr = mlir_parse_short_attr(p, MLIR_FORM_CASE, kind);
    expect(p, '>');
    return attr;
}

const MlirAttr *mlir_parse_dialect_attr(Parser *p)
{
    Str word = mlir_peek_word(p, 1), name = mlir_modern_prefix(p, str_skip(word, 1));
    if (!memchr(word.data, '.', word.size)) {
        if (word.data + word.size < p->end && word.data[word.size] == '<')
            return parse_long_form(p, word);
        const MlirAttr *attr = mlir_parse_alias(p)->attr;
        if (!attr)
            mlir_error_at(p, word, "%.*s is a location, and stands only within loc(...)", STR_ARG(word));
        return attr;
    }
    advance(p, word.size);
    Kind kind = mlir_enum_of_mnemonic(name);
    if (kind == KindNone && !str_starts_with(name, "spirv.")) {
        Str text = peek(p) == '<' ? mlir_skip_brackets(p, word.data) : word;
        return mlir_attr(p->tree, (MlirAttr){.kind = MLIR_ATTR_OPAQUE, .text = text});
    }
    expect(p, '<');
    const MlirAttr *attr;
    if (kind != KindNone)
        attr = mlir_parse_short_attr(p, MLIR_FORM_CASE, kind);
    else
        attr = str_is(name, "spirv.vce") ? parse_vce(p) : parse_record(p, name, word);
    expect(p, '>');
    return attr;
}
