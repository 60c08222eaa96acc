/* Attributes and locations as text. */
#include "mlir/dialect/enums.h"
#include "mlir/dialect/records.h"
#include "mlir/print/print.h"

#include <whorl/limits.h>

void mlir_put_string(Text *out, Str text)
{
    put_char(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
            put_char(out, (char)c);
        } else {
            put_char(out, '\\');
            put_hex(out, c, 2);
        }
    }
    put_char(out, '"');
}

bool mlir_is_bare_word(Str name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!mlir_is_word_char(name.data[i]))
            return false;
    return name.size && (is_letter(name.data[0]) || name.data[0] == '_');
}

static void put_name(Text *out, Str name)
{
    if (mlir_is_bare_word(name))
        put_str(out, name);
    else
        mlir_put_string(out, name);
}

void mlir_put_symbol(Text *out, Str name)
{
    put_char(out, '@');
    put_name(out, name);
}

/* MLIR takes a number for a float only if it has a point, and has no words for infinities and NaNs. */
static void put_float(MlirPrinter *printer, const MlirType *type, uint64_t bits)
{
    if (!float_is_finite((FloatFormat)type->format, bits)) {
        put(printer->out, "0x");
        put_hex(printer->out, bits, type->width / 4);
        return;
    }
    Text *digits = &printer->digits;
    digits->arena = printer->arena;
    digits->next = digits->start;
    put_shortest_float(digits, (FloatFormat)type->format, bits);
    Str text = text_str(digits);
    size_t whole = strcspn(text.data, ".e");
    put_str(printer->out, (Str){text.data, whole});
    if (text.data[whole] != '.')
        put(printer->out, ".0");
    put_str(printer->out, str_skip(text, whole));
}

/* An integer or a float, without its type. */
static void put_number(MlirPrinter *printer, const MlirType *type, uint64_t bits)
{
    if (type->kind == MLIR_TYPE_FLOAT)
        put_float(printer, type, bits);
    else if (mlir_is_bool(type) && type->signedness == MLIR_SIGNLESS)
        put(printer->out, bits ? "true" : "false");
    else if (type->signedness == MLIR_UNSIGNED)
        put_unsigned(printer->out, bits);
    else
        put_signed(printer->out, sign_extend(bits, mlir_number_width(type)));
}

static void put_typed(MlirPrinter *printer, const MlirType *type)
{
    put(printer->out, " : ");
    mlir_put_type(printer, type);
}

/* How many of a shape's lists, innermost first, begin at an element. */
static uint32_t lists_at(const MlirType *type, uint64_t index)
{
    if (!type->rank)
        return index % mlir_element_count(type) == 0;
    uint32_t count = 0;
    for (; count < type->rank && index % (uint64_t)type->shape[type->rank - 1 - count] == 0; count++)
        index /= (uint64_t)type->shape[type->rank - 1 - count];
    return count;
}

static void put_dense(MlirPrinter *printer, const MlirAttr *dense)
{
    Text *out = printer->out;
    bool is_splat = dense->count == 1;
    put(out, "dense<");
    for (uint32_t i = 0; i < dense->count; i++) {
        mlir_put_comma(out, i);
        put_repeated(out, '[', is_splat ? 0 : lists_at(dense->type, i));
        put_number(printer, dense->type->element, dense->elements[i]);
        put_repeated(out, ']', is_splat ? 0 : lists_at(dense->type, i + 1));
    }
    put_char(out, '>');
    put_typed(printer, dense->type);
}

static void put_elements(MlirPrinter *printer, const MlirAttr *array)
{
    for (uint32_t i = 0; i < array->count; i++) {
        mlir_put_comma(printer->out, i);
        put_number(printer, array->type, array->elements[i]);
    }
}

void mlir_put_item(MlirPrinter *printer, const MlirAttr *item)
{
    if (item->kind == MLIR_ATTR_INTEGER && item->type->traits == (MLIR_I64 | MLIR_SCALAR))
        put_number(printer, item->type, item->bits);
    else
        mlir_put_attr(printer, item);
}

/* Arrays of arrays that start with a string are tables, such as whorl.instructions: each row gets a line. */
static void put_items(MlirPrinter *printer, const MlirAttr *array)
{
    for (uint32_t i = 0; i < array->count; i++) {
        const MlirAttr *item = array->items[i];
        if (array->count > 1 && item->kind == MLIR_ATTR_ARRAY && item->count &&
            item->items[0]->kind == MLIR_ATTR_STRING)
            put(printer->out, i ? ",\n    " : "\n    ");
        else
            mlir_put_comma(printer->out, i);
        mlir_put_item(printer, item);
    }
}

static void put_enum_list(Text *out, Kind kind, const Words *values)
{
    put(out, ", [");
    for (uint32_t i = 0; i < values->count; i++) {
        mlir_put_comma(out, i);
        mlir_put_enum(out, kind, values->items[i]);
    }
    put_char(out, ']');
}

static void put_field(MlirPrinter *printer, const char *before, MlirForm form, const MlirAttr *record, const char *name)
{
    const MlirAttr *value = mlir_entry(record, name);
    if (!value)
        return;
    put(printer->out, before);
    mlir_put_short_attr(printer, form, value);
}

static void put_record_fields(MlirPrinter *printer, const MlirAttr *attr)
{
    const MlirRecord *record = mlir_record(attr->text);
    if (record) {
        for (uint32_t i = 0; i < attr->count; i++) {
            const MlirField *field = mlir_record_field(record, attr->entries[i].name);
            mlir_put_comma(printer->out, i);
            put(printer->out, field->name);
            put_field(printer, " = ", (MlirForm)field->form, attr, field->name);
        }
    } else if (str_is(attr->text, "spirv.target_env")) {
        put_field(printer, "", MLIR_FORM_ANY, attr, "triple");
        put_field(printer, ", api=", MLIR_FORM_CASE, attr, "api");
        put_field(printer, ", ", MLIR_FORM_CASE, attr, "vendor");
        put_field(printer, ":", MLIR_FORM_CASE, attr, "device_type");
        put_field(printer, ":", MLIR_FORM_NUMBER, attr, "device_id");
        put_field(printer, ", ", MLIR_FORM_ANY, attr, "limits");
    } else {
        put_field(printer, "(", MLIR_FORM_NUMBER, attr, "descriptor_set");
        put_field(printer, ", ", MLIR_FORM_NUMBER, attr, "binding");
        put_char(printer->out, ')');
        put_field(printer, ", ", MLIR_FORM_CASE, attr, "storage_class");
    }
}

void mlir_put_named_attr(MlirPrinter *printer, const MlirNamedAttr *attr)
{
    put_name(printer->out, attr->name);
    if (attr->value->kind == MLIR_ATTR_UNIT)
        return;
    put(printer->out, " = ");
    mlir_put_attr(printer, attr->value);
}

static void put_any(MlirPrinter *printer, const MlirAttr *attr)
{
    Text *out = printer->out;
    switch ((MlirAttrKind)attr->kind) {
    case MLIR_ATTR_UNIT: put(out, "unit"); break;
    case MLIR_ATTR_STRING: mlir_put_string(out, attr->text); break;
    case MLIR_ATTR_SYMBOL: mlir_put_symbol(out, attr->text); break;
    case MLIR_ATTR_TYPE: mlir_put_type(printer, attr->type); break;
    case MLIR_ATTR_DENSE: put_dense(printer, attr); break;
    case MLIR_ATTR_INTEGER:
    case MLIR_ATTR_FLOAT:
        put_number(printer, attr->type, attr->bits);
        if (!mlir_type_within(attr->type, MLIR_BOOL | MLIR_SCALAR))
            put_typed(printer, attr->type);
        break;
    case MLIR_ATTR_AFFINE_MAP:
    case MLIR_ATTR_AFFINE_SET:
    case MLIR_ATTR_STRIDED:
    case MLIR_ATTR_OPAQUE:
        put_str(out, attr->text);
        if (attr->type)
            put_typed(printer, attr->type);
        break;
    case MLIR_ATTR_ARRAY:
        put_char(out, '[');
        put_items(printer, attr);
        put_char(out, ']');
        break;
    case MLIR_ATTR_DICTIONARY:
        put_char(out, '{');
        for (uint32_t i = 0; i < attr->count; i++) {
            mlir_put_comma(out, i);
            mlir_put_named_attr(printer, &attr->entries[i]);
        }
        put_char(out, '}');
        break;
    case MLIR_ATTR_DENSE_ARRAY:
        put(out, "array<");
        mlir_put_type(printer, attr->type);
        put(out, attr->count ? ": " : "");
        put_elements(printer, attr);
        put_char(out, '>');
        break;
    case MLIR_ATTR_ENUM: {
        const char *mnemonic = mlir_enum_mnemonic((Kind)attr->enum_kind);
        put_char(out, '#');
        put(out, mnemonic);
        put_char(out, strchr(mnemonic, '<') ? ' ' : '<');
        mlir_put_short_attr(printer, MLIR_FORM_CASE, attr);
        put_char(out, '>');
        break;
    }
    case MLIR_ATTR_VCE:
        put(out, "#spirv.vce<");
        mlir_put_enum(out, MLIR_KIND_VERSION, attr->vce->minor_version);
        put_enum_list(out, KindCapability, &attr->vce->capabilities);
        put_enum_list(out, KindExtension, &attr->vce->extensions);
        put_char(out, '>');
        break;
    case MLIR_ATTR_RECORD:
        put_char(out, '#');
        put_str(out, attr->text);
        put_char(out, '<');
        put_record_fields(printer, attr);
        put_char(out, '>');
        break;
    }
}

/* Types may be decorated with attributes that hold types. Aliases hide from the parser how deep that goes. */
void mlir_put_attr(MlirPrinter *printer, const MlirAttr *attr)
{
    if (++printer->attr_depth > WHORL_MAX_MLIR_DEPTH)
        fail_with(printer->tree->job, WHORL_TOO_LARGE, mlir_place(printer->tree, NULL),
                  "attributes nest more than %u deep", WHORL_MAX_MLIR_DEPTH);
    put_any(printer, attr);
    printer->attr_depth--;
}

void mlir_put_short_attr(MlirPrinter *printer, MlirForm form, const MlirAttr *attr)
{
    Text *out = printer->out;
    switch (form) {
    case MLIR_FORM_FLAG: break;
    case MLIR_FORM_CASE: mlir_put_enum(out, (Kind)attr->enum_kind, (uint32_t)attr->bits); break;
    case MLIR_FORM_INDEX:
    case MLIR_FORM_NUMBER: put_number(printer, attr->type, attr->bits); break;
    case MLIR_FORM_SYMBOLS: put_items(printer, attr); break;
    case MLIR_FORM_ENUM:
    case MLIR_FORM_ENUM_ID:
        put_char(out, '<');
        mlir_put_enum(out, (Kind)attr->enum_kind, (uint32_t)attr->bits);
        put_char(out, '>');
        break;
    case MLIR_FORM_SIZES:
    case MLIR_FORM_DENSE_NUMBERS:
        put_char(out, '[');
        put_elements(printer, attr);
        put_char(out, ']');
        break;
    default: mlir_put_attr(printer, attr);
    }
}

static void put_bare_location(Text *out, const MlirLocation *location)
{
    if (location->kind != MLIR_LOCATION_PLAIN) {
        bool is_fused = location->kind == MLIR_LOCATION_FUSED;
        put(out, is_fused ? "fused[" : "callsite(");
        for (uint32_t i = 0; i < location->part_count; i++) {
            if (i)
                put(out, is_fused ? ", " : " at ");
            put_bare_location(out, location->parts[i]);
        }
        put_char(out, is_fused ? ']' : ')');
        return;
    }
    bool has_both = location->name.data && location->file.data;
    if (location->name.data)
        mlir_put_string(out, location->name);
    else if (!location->file.data)
        put(out, "unknown");
    if (!location->file.data)
        return;
    put(out, has_both ? "(" : "");
    mlir_put_string(out, location->file);
    put_char(out, ':');
    put_unsigned(out, location->line);
    put_char(out, ':');
    put_unsigned(out, location->column);
    put(out, has_both ? ")" : "");
}

void mlir_put_location(Text *out, const MlirLocation *location)
{
    if (!location)
        return;
    put(out, " loc(");
    put_bare_location(out, location);
    put_char(out, ')');
}
