/* The builtin attributes. */
#include "mlir/parse/parser.h"

enum { FEW_ENTRIES = 8 };

static const MlirAttr *opaque_attr(Parser *p, Str text, const MlirType *type)
{
    return mlir_attr(p->tree, (MlirAttr){.kind = MLIR_ATTR_OPAQUE, .text = text, .type = type});
}

/* Whether 64 bits hold its values, in a format that whorl knows. */
static bool has_plain_bits(const MlirType *type)
{
    return type->traits & MLIR_SCALAR && type->kind != MLIR_TYPE_OPAQUE &&
           (type->kind != MLIR_TYPE_INTEGER || type->width <= 64);
}

/* number = LITERAL (":" type)? */
static const MlirAttr *parse_number(Parser *p)
{
    Str literal = mlir_parse_literal(p);
    const MlirType *type;
    if (accept(p, ':'))
        type = mlir_parse_type(p);
    else if (memchr(literal.data, '.', literal.size))
        type = mlir_float_type(p->tree, FLOAT_DOUBLE);
    else
        type = mlir_integer_type(p->tree, 64, MLIR_SIGNLESS);
    if (type->traits & MLIR_SCALAR && !has_plain_bits(type))
        return opaque_attr(p, literal, type);
    return mlir_number_attr(p->tree, type, mlir_literal_bits(p, literal, type));
}

static void parse_element(Parser *p, const MlirType *type)
{
    uint64_t bits;
    if (mlir_is_bool(type) && is_letter(peek(p))) {
        bits = mlir_accept_word(p, "true");
        if (!bits)
            mlir_expect_word(p, "false");
    } else {
        bits = mlir_literal_bits(p, mlir_parse_literal(p), type);
    }
    vec_push(p->scratch, &p->numbers, bits);
}

/* Lists within lists, one for each dimension from `axis` on. */
static void parse_nested_elements(Parser *p, const MlirType *type, const int64_t *shape, uint32_t rank, uint32_t axis)
{
    if (axis == rank) {
        parse_element(p, type->element);
        return;
    }
    Str start = here(p);
    int64_t count = 0;
    mlir_descend(p);
    expect(p, '[');
    EACH_ITEM(p, ']') {
        parse_nested_elements(p, type, shape, rank, axis + 1);
        count++;
    }
    ascend(p);
    if (count != shape[axis])
        mlir_error_at(p, start, "this list has %lld items, which does not fit %s", (long long)count,
                      mlir_type_text(p->tree, type));
}

static void parse_element_lists(Parser *p, const MlirType *type)
{
    if (type->kind == MLIR_TYPE_VECTOR)
        parse_nested_elements(p, type, (const int64_t[]){type->count}, 1, 0);
    else if (type->kind == MLIR_TYPE_COOPERATIVE_MATRIX)
        parse_nested_elements(p, type, (const int64_t[]){type->cooperative.rows, type->cooperative.columns}, 2, 0);
    else
        parse_nested_elements(p, type, type->shape, type->rank, 0);
}

/* "0x...": the elements' bytes, low byte first. Booleans take one bit each. */
static void parse_hexadecimal_elements(Parser *p, const MlirType *type)
{
    Str start = here(p), text = mlir_parse_string(p), digits = str_skip(text, 2);
    uint64_t width = mlir_number_width(type->element), count = mlir_element_count(type), size = digits.size * 4;
    uint64_t stride = width == 1 ? 1 : align_up(width, 8);
    if (size == align_up(stride, 8) && (width != 1 || count > 8))
        count = 1;
    if (!str_starts_with(text, "0x") || !stride || count > size || size != align_up(count * stride, 8))
        mlir_error_at(p, start, "expected \"0x\" and the bytes of %s", mlir_type_text(p->tree, type));
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = 0, byte;
        for (uint64_t bit = 0; bit < stride; bit += 8) {
            if (!parse_digits((Str){digits.data + (i * stride + bit) / 8 * 2, 2}, 16, &byte))
                mlir_error_at(p, start, "expected hexadecimal digits");
            bits |= byte << bit;
        }
        vec_push(p->scratch, &p->numbers, bits >> i * stride % 8 & low_bits((unsigned)width));
    }
}

const MlirAttr *mlir_pop_elements(Parser *p, uint32_t mark, MlirAttrKind kind, const MlirType *type)
{
    uint32_t count = p->numbers.count - mark;
    const uint64_t *elements =
        count ? arena_copy(p->tree->arena, &p->numbers.items[mark], count * sizeof *elements) : NULL;
    p->numbers.count = mark;
    return mlir_attr(p->tree, (MlirAttr){.kind = (uint8_t)kind, .type = type, .count = count, .elements = elements});
}

const MlirAttr *mlir_pop_spelt_elements(Parser *p, uint32_t mark, MlirAttrKind kind, Str text)
{
    MlirAttr attr = *mlir_pop_elements(p, mark, kind, NULL);
    attr.text = text;
    return mlir_attr(p->tree, attr);
}

/* dense = "dense" "<" elements? ">" ":" type. The elements are read last, since their meaning depends on the type. */
const MlirAttr *mlir_parse_dense(Parser *p, Str word, const MlirType *type)
{
    const char *bracket = p->at;
    Str text = mlir_skip_brackets(p, word.data);
    if (!type)
        expect(p, ':');
    Str type_start = here(p);
    type = type ? type : mlir_parse_type(p);
    bool is_shaped = type->kind == MLIR_TYPE_VECTOR || type->kind == MLIR_TYPE_SHAPED ||
                     type->kind == MLIR_TYPE_COOPERATIVE_MATRIX || (type->kind == MLIR_TYPE_TENSOR_ARM && type->rank);
    if (!is_shaped)
        mlir_error_at(p, type_start, "dense elements need a vector or a tensor as their type");
    if (!str_is(word, "dense") || !has_plain_bits(type->element))
        return opaque_attr(p, text, type);

    const char *after = p->at;
    uint32_t mark = p->numbers.count;
    p->at = bracket;
    expect(p, '<');
    if (peek(p) == '[')
        parse_element_lists(p, type);
    else if (peek(p) == '"')
        parse_hexadecimal_elements(p, type);
    else if (peek(p) != '>' || mlir_element_count(type))
        parse_element(p, type->element);
    expect(p, '>');
    p->at = after;
    return mlir_pop_elements(p, mark, MLIR_ATTR_DENSE, type);
}

/* dense-array = "array" "<" type (":" elements)? ">" */
static const MlirAttr *parse_dense_array(Parser *p)
{
    expect(p, '<');
    const MlirType *type = mlir_parse_type(p);
    uint32_t mark = p->numbers.count;
    if (!has_plain_bits(type))
        mlir_expected(p, "a type of 64 bits at most");
    for (char separator = ':'; accept(p, separator); separator = ',')
        parse_element(p, type);
    expect(p, '>');
    return mlir_pop_elements(p, mark, MLIR_ATTR_DENSE_ARRAY, type);
}

const MlirAttr *mlir_pop_array(Parser *p, uint32_t mark)
{
    uint32_t count = p->items.count - mark;
    const MlirAttr **items = count ? arena_copy(p->tree->arena, &p->items.items[mark], count * sizeof *items) : NULL;
    p->items.count = mark;
    return mlir_array_attr(p->tree, items, count);
}

static const MlirAttr *parse_array(Parser *p)
{
    uint32_t mark = p->items.count;
    expect(p, '[');
    EACH_ITEM(p, ']') {
        const MlirAttr *item = mlir_parse_attr(p);
        vec_push(p->scratch, &p->items, item);
    }
    return mlir_pop_array(p, mark);
}

/* entries = "{" ((WORD | STRING) ("=" attribute)?),* "}" */
void mlir_parse_entries(Parser *p)
{
    expect(p, '{');
    EACH_ITEM(p, '}') {
        Str start = here(p), name = peek(p) == '"' ? mlir_parse_string(p) : mlir_parse_word(p, "an attribute's name");
        if (!name.size)
            mlir_error_at(p, start, "an attribute's name cannot be empty");
        push_attr(p, mlir_modern_prefix(p, name), accept(p, '=') ? mlir_parse_attr(p) : mlir_unit_attr());
    }
}

const MlirAttrList *mlir_pop_entries(Parser *p, uint32_t mark, Str where)
{
    uint32_t count = p->attrs.count - mark;
    if (!count)
        return &mlir_no_attrs;
    const MlirNamedAttr *entries = &p->attrs.items[mark];
    StrMap seen = {0};
    for (uint32_t i = 0; i < count; i++) {
        Str name = entries[i].name;
        if (count <= FEW_ENTRIES ? mlir_find_named(entries, i, name) != NULL : (*str_map_at(p->scratch, &seen, name))++)
            mlir_error_at(p, where, "the attribute %.*s is given twice", STR_ARG(name));
    }
    p->attrs.count = mark;
    return mlir_attr_list(p->tree, entries, count, count);
}

static const MlirAttr *parse_dictionary(Parser *p)
{
    Str start = here(p);
    uint32_t mark = p->attrs.count;
    mlir_parse_entries(p);
    const MlirAttrList *entries = mlir_pop_entries(p, mark, start);
    return mlir_dictionary_attr(p->tree, entries->items, entries->count);
}

/* symbol = "@" NAME ("::" "@" NAME)*. No op of SPIR-V takes a nested one. */
static const MlirAttr *parse_symbol(Parser *p)
{
    Str name = mlir_parse_symbol(p);
    Text path = text_in(p->tree->arena);
    while (p->end - p->at > 2 && p->at[0] == ':' && p->at[1] == ':') {
        advance(p, 2);
        if (!text_size(&path))
            mlir_put_symbol(&path, name);
        put(&path, "::");
        mlir_put_symbol(&path, mlir_parse_symbol(p));
    }
    return text_size(&path) ? opaque_attr(p, text_str(&path), NULL) : mlir_symbol_attr(p->tree, name);
}

static const MlirAttr *parse_keyword_attr(Parser *p)
{
    Str word = mlir_peek_word(p, 0);
    if (!word.size)
        mlir_expected(p, "an attribute");
    advance(p, word.size);
    if (str_is(word, "true") || str_is(word, "false"))
        return mlir_number_attr(p->tree, mlir_bool_type(p->tree), word.data[0] == 't');
    if (str_is(word, "unit"))
        return mlir_unit_attr();
    if (str_is(word, "array"))
        return parse_dense_array(p);
    if (peek(p) == '<' && (str_is(word, "dense") || str_is(word, "dense_resource") || str_is(word, "sparse")))
        return mlir_parse_dense(p, word, NULL);
    if (str_is(word, "strided"))
        return mlir_parse_strided(p);
    if (str_is(word, "affine_map") || str_is(word, "affine_set")) {
        expect(p, '<');
        const MlirAttr *attr =
            mlir_parse_affine(p, str_is(word, "affine_map") ? MLIR_ATTR_AFFINE_MAP : MLIR_ATTR_AFFINE_SET);
        expect(p, '>');
        return attr;
    }
    if (peek(p) == '(' && str_is(word, "loc"))
        return opaque_attr(p, mlir_skip_brackets(p, word.data), NULL);
    p->at = word.data;
    return mlir_type_attr(p->tree, mlir_parse_type(p));
}

static const MlirAttr *parse_any(Parser *p)
{
    switch (peek(p)) {
    case '"': return mlir_string_attr(p->tree, mlir_parse_string(p));
    case '@': return parse_symbol(p);
    case '[': return parse_array(p);
    case '{': return parse_dictionary(p);
    case '#': return mlir_parse_dialect_attr(p);
    case '!':
    case '(': return mlir_type_attr(p->tree, mlir_parse_type(p));
    default: return is_digit(peek(p)) || peek(p) == '-' ? parse_number(p) : parse_keyword_attr(p);
    }
}

const MlirAttr *mlir_parse_attr(Parser *p)
{
    mlir_descend(p);
    const MlirAttr *attr = parse_any(p);
    ascend(p);
    return attr;
}

/* Until MLIR 16 these were written as words or in quotes. */
static bool was_once_bare(Kind kind)
{
    return kind == KindScope || kind == KindMemorySemantics || kind == KindGroupOperation;
}

static const MlirAttr *parse_short_enum(Parser *p, Kind kind)
{
    if (peek(p) != '<' && was_once_bare(kind))
        return mlir_enum_attr(p->tree, kind,
                              peek(p) == '"' ? mlir_parse_enum_string(p, kind) : mlir_parse_enum_word(p, kind));
    expect(p, '<');
    uint32_t value = mlir_parse_enum_word(p, kind);
    expect(p, '>');
    return mlir_enum_attr(p->tree, kind, value);
}

const MlirAttr *mlir_parse_short_attr(Parser *p, MlirForm form, Kind kind)
{
    Str start = here(p);
    uint32_t numbers = p->numbers.count, items = p->items.count;
    switch (form) {
    case MLIR_FORM_FLAG: return mlir_unit_attr();
    case MLIR_FORM_TYPE: return mlir_type_attr(p->tree, mlir_parse_type(p));
    case MLIR_FORM_STRING: return mlir_string_attr(p->tree, mlir_parse_string(p));
    case MLIR_FORM_SYMBOL: return mlir_symbol_attr(p->tree, mlir_parse_symbol(p));
    case MLIR_FORM_CASE: return mlir_enum_attr(p->tree, kind, mlir_parse_enum_word(p, kind));
    case MLIR_FORM_NUMBER: return mlir_i32_attr(p->tree, mlir_parse_u32(p));
    case MLIR_FORM_ENUM:
    case MLIR_FORM_ENUM_ID: {
        const MlirAttr *attr = peek(p) == '#' ? mlir_parse_attr(p) : parse_short_enum(p, kind);
        if (attr->kind != MLIR_ATTR_ENUM || attr->enum_kind != kind)
            mlir_error_at(p, start, "expected a #%s", mlir_enum_mnemonic(kind));
        return attr;
    }
    case MLIR_FORM_INDEX: {
        const MlirType *index = mlir_index_type(p->tree);
        return mlir_number_attr(p->tree, index, mlir_literal_bits(p, mlir_parse_literal(p), index));
    }
    case MLIR_FORM_DENSE_NUMBERS:
    case MLIR_FORM_SIZES: {
        const MlirType *type = mlir_integer_type(p->tree, form == MLIR_FORM_SIZES ? 64 : 32, MLIR_SIGNLESS);
        expect(p, '[');
        EACH_ITEM(p, ']')
            parse_element(p, type);
        return mlir_pop_elements(p, numbers, MLIR_ATTR_DENSE_ARRAY, type);
    }
    case MLIR_FORM_SYMBOLS:
        for (bool more = peek(p) != ')'; more; more = accept(p, ',')) {
            const MlirAttr *symbol = mlir_symbol_attr(p->tree, mlir_parse_symbol(p));
            vec_push(p->scratch, &p->items, symbol);
        }
        return mlir_pop_array(p, items);
    default: return mlir_parse_attr(p);
    }
}
