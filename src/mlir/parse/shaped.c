/* Memrefs and matrices of the gpu dialect as types; affine maps and strided layouts as attributes. */
#include "mlir/tree/shaped.h"

#include "mlir/parse/parser.h"

static void push_number(Parser *p, uint64_t number)
{
    vec_push(p->scratch, &p->numbers, number);
}

static void push_term(Parser *p, MlirAffineOperator kind, uint64_t value)
{
    push_number(p, kind);
    push_number(p, value);
}

/* Pops the stack of numbers into an attribute that is printed as `text`. */
static const MlirAttr *pop_attr(Parser *p, uint32_t mark, MlirAttrKind kind, Str text)
{
    MlirAttr attr = *mlir_pop_elements(p, mark, kind, NULL);
    attr.text = text;
    return mlir_attr(p->tree, attr);
}

static uint64_t parse_i64(Parser *p)
{
    return mlir_literal_bits(p, mlir_parse_literal(p), mlir_integer_type(p->tree, 64, MLIR_SIGNLESS));
}

/* --- Affine maps. `names` gives the index of each dimension and symbol, plus one. --- */

static void parse_sum(Parser *p, const StrMap *names);

/* factor = "-" factor | "(" sum ")" | NUMBER | NAME */
static void parse_factor(Parser *p, const StrMap *names)
{
    mlir_descend(p);
    if (is_digit(peek(p)) || (peek(p) == '-' && p->end - p->at > 1 && is_digit(p->at[1]))) {
        push_term(p, MLIR_AFFINE_CONSTANT, parse_i64(p));
    } else if (accept(p, '-')) {
        push_term(p, MLIR_AFFINE_CONSTANT, 0);
        parse_factor(p, names);
        push_term(p, MLIR_AFFINE_SUBTRACT, 0);
    } else if (accept(p, '(')) {
        parse_sum(p, names);
        expect(p, ')');
    } else {
        Str name = mlir_parse_word(p, "an affine expression");
        uint32_t input = str_map_get(names, name);
        if (!input)
            mlir_error_at(p, name, "the map has no dimension or symbol %.*s", STR_ARG(name));
        push_term(p, MLIR_AFFINE_INPUT, input - 1);
    }
    ascend(p);
}

/* product = factor (("*" | "mod" | "floordiv" | "ceildiv") factor)* */
static void parse_product(Parser *p, const StrMap *names)
{
    parse_factor(p, names);
    for (;;) {
        MlirAffineOperator kind = MLIR_AFFINE_MULTIPLY;
        if (mlir_accept_word(p, "mod"))
            kind = MLIR_AFFINE_MODULO;
        else if (mlir_accept_word(p, "floordiv"))
            kind = MLIR_AFFINE_FLOOR_DIVIDE;
        else if (mlir_accept_word(p, "ceildiv"))
            kind = MLIR_AFFINE_CEIL_DIVIDE;
        else if (!accept(p, '*'))
            return;
        parse_factor(p, names);
        push_term(p, kind, 0);
    }
}

/* sum = product (("+" | "-") product)* */
static void parse_sum(Parser *p, const StrMap *names)
{
    parse_product(p, names);
    for (char sign = peek(p); sign == '+' || sign == '-'; sign = peek(p)) {
        advance(p, 1);
        parse_product(p, names);
        push_term(p, sign == '+' ? MLIR_AFFINE_ADD : MLIR_AFFINE_SUBTRACT, 0);
    }
}

/* Returns how many there were. */
static uint32_t parse_inputs(Parser *p, StrMap *names, char closing)
{
    uint32_t before = names->count;
    EACH_ITEM(p, closing) {
        Str name = mlir_parse_word(p, "a name");
        uint32_t *input = str_map_at(p->scratch, names, name);
        if (*input)
            mlir_error_at(p, name, "the map names %.*s twice", STR_ARG(name));
        *input = names->count;
    }
    return names->count - before;
}

/* map = "(" NAME,* ")" ("[" NAME,* "]")? "->" "(" sum,* ")" */
const MlirAttr *mlir_parse_affine_map(Parser *p)
{
    const char *start = p->at;
    uint32_t mark = p->numbers.count;
    StrMap names = {0};
    expect(p, '(');
    push_number(p, parse_inputs(p, &names, ')'));
    push_number(p, accept(p, '[') ? parse_inputs(p, &names, ']') : 0);
    push_number(p, 0);
    if (!mlir_accept_arrow(p))
        mlir_expected(p, "'->'");
    expect(p, '(');
    const char *end = p->at;
    EACH_ITEM(p, ')') {
        parse_sum(p, &names);
        p->numbers.items[mark + MLIR_MAP_RESULTS]++;
        end = p->at;
    }
    const char *text = arena_format(p->tree->arena, "affine_map<%.*s)>", (int)(end - start), start);
    return pop_attr(p, mark, MLIR_ATTR_AFFINE_MAP, str_of(text));
}

const MlirAttr *mlir_minor_identity_map(Parser *p, uint32_t dimensions, uint32_t results)
{
    uint32_t mark = p->numbers.count;
    push_number(p, dimensions);
    push_number(p, 0);
    push_number(p, results);
    Text text = text_in(p->tree->arena);
    put(&text, "affine_map<(");
    for (uint32_t i = 0; i < dimensions; i++)
        put_format(&text, i ? ", d%u" : "d%u", i);
    put(&text, ") -> (");
    for (uint32_t i = 0; i < results; i++) {
        put_format(&text, i ? ", d%u" : "d%u", dimensions - results + i);
        push_term(p, MLIR_AFFINE_INPUT, dimensions - results + i);
    }
    put(&text, ")>");
    return pop_attr(p, mark, MLIR_ATTR_AFFINE_MAP, text_str(&text));
}

/* --- Memrefs --- */

static uint64_t parse_extent(Parser *p)
{
    return accept(p, '?') ? (uint64_t)MLIR_DYNAMIC : parse_i64(p);
}

static void put_extent(Text *text, const char *before, uint64_t extent)
{
    put(text, before);
    if (extent == (uint64_t)MLIR_DYNAMIC)
        put_char(text, '?');
    else
        put_signed(text, (int64_t)extent);
}

/* strided = "<" "[" extent,* "]" ("," "offset" ":" extent)? ">". Equal layouts get the same text. */
const MlirAttr *mlir_parse_strided(Parser *p)
{
    uint32_t mark = p->numbers.count;
    Text text = text_in(p->tree->arena);
    put(&text, "strided<[");
    expect(p, '<');
    expect(p, '[');
    EACH_ITEM(p, ']') {
        push_number(p, parse_extent(p));
        put_extent(&text, is_first ? "" : ", ", vec_last(&p->numbers));
    }
    put_char(&text, ']');
    uint64_t offset = 0;
    if (accept(p, ',')) {
        mlir_expect_word(p, "offset");
        expect(p, ':');
        offset = parse_extent(p);
    }
    if (offset)
        put_extent(&text, ", offset: ", offset);
    push_number(p, offset);
    expect(p, '>');
    put_char(&text, '>');
    return pop_attr(p, mark, MLIR_ATTR_STRIDED, text_str(&text));
}

static bool is_identity_map(const MlirAttr *map, uint32_t rank)
{
    if (!mlir_is_projection(map, rank, rank))
        return false;
    for (uint32_t i = 0; i < rank; i++)
        if (mlir_projected_axis(map, i) != i)
            return false;
    return true;
}

/* memref-type = "memref" "<" dimensions type ("," layout)? ("," space)? ">"; an unranked one is only passed on. */
const MlirType *mlir_parse_memref(Parser *p, Str word)
{
    MlirDecoration attrs[MLIR_MEMREF_ATTRS] = {0};
    MlirType model = {.kind = MLIR_TYPE_MEMREF, .decorations = attrs, .decoration_count = MLIR_MEMREF_ATTRS};
    const char *bracket = p->at;
    expect(p, '<');
    if (peek(p) == '*') {
        p->at = bracket;
        return mlir_type(p->tree, &(MlirType){.kind = MLIR_TYPE_OPAQUE, .name = mlir_skip_brackets(p, word.data)});
    }
    model.rank = mlir_parse_dimensions(p, false);
    model.element = mlir_parse_type(p);
    while (accept(p, ',')) {
        Str start = here(p);
        const MlirAttr *attr = mlir_parse_attr(p);
        bool is_layout = attr->kind == MLIR_ATTR_STRIDED || attr->kind == MLIR_ATTR_AFFINE_MAP;
        if (attr->kind == MLIR_ATTR_STRIDED && attr->count != model.rank + 1)
            mlir_error_at(p, start, "the layout needs a stride for each of the %u dimensions", model.rank);
        bool is_default =
            is_layout ? is_identity_map(attr, model.rank) : attr->kind == MLIR_ATTR_INTEGER && !attr->bits;
        attrs[is_layout ? MLIR_MEMREF_LAYOUT : MLIR_MEMREF_SPACE].value = is_default ? NULL : attr;
    }
    expect(p, '>');
    p->numbers.count -= model.rank;
    model.shape = model.rank ? (const int64_t *)&p->numbers.items[p->numbers.count] : NULL;
    return mlir_type(p->tree, &model);
}

/* mma-matrix-type = "!gpu.mma_matrix" "<" ROWS "x" COLUMNS "x" type "," STRING ">" */
const MlirType *mlir_parse_mma_matrix(Parser *p)
{
    MlirType model = {.kind = MLIR_TYPE_MMA_MATRIX};
    expect(p, '<');
    mlir_parse_sizes(p, model.parameters, 2);
    model.element = mlir_parse_type(p);
    expect(p, ',');
    Str start = here(p), use = mlir_parse_string(p);
    if (!str_is(use, "AOp") && !str_is(use, "BOp") && !str_is(use, "COp"))
        mlir_error_at(p, start, "expected \"AOp\", \"BOp\" or \"COp\"");
    model.cooperative.scope = ScopeSubgroup;
    model.cooperative.use = (uint32_t)(use.data[0] - 'A');
    expect(p, '>');
    return mlir_type(p->tree, &model);
}
