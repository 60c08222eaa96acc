/* Memrefs and matrices of the gpu dialect as types, and strided layouts. */
#include "mlir/tree/shaped.h"

#include "mlir/parse/parser.h"

static uint64_t parse_extent(Parser *p)
{
    return accept(p, '?') ? (uint64_t)MLIR_DYNAMIC : mlir_parse_i64(p);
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
    return mlir_pop_spelt_elements(p, mark, MLIR_ATTR_STRIDED, text_str(&text));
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
