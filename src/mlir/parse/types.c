/* Types. Those of the spirv dialect are checked as they are read, and remembered by their text. */
#include "mlir/parse/parser.h"
#include "mlir/verify/verify.h"

enum { WIDEST_INTEGER = (1 << 24) - 1, LONGEST_REMEMBERED = 1000 };

/* Inlined, these functions would take their stack at every level of a deep type. */
#define OWN_FRAME __attribute__((noinline)) static

/* Floats that SPIR-V lacks. */
static const struct {
    char name[14];
    uint8_t width;
} other_floats[] = {
    {"f80", 80},   {"f128", 128},        {"tf32", 19},    {"f8E4M3", 8},   {"f8E5M2FNUZ", 8}, {"f8E4M3FNUZ", 8},
    {"f8E3M4", 8}, {"f8E4M3B11FNUZ", 8}, {"f4E2M1FN", 4}, {"f6E2M3FN", 6}, {"f6E3M2FN", 6},   {"f8E8M0FNU", 8},
};

OWN_FRAME const MlirType *opaque_type(Parser *p, Str text, uint32_t width)
{
    return mlir_type(p->tree, &(MlirType){.kind = MLIR_TYPE_OPAQUE, .name = text, .parameters = {width}});
}

/* A type that is one word, or NULL. */
static const MlirType *type_of_word(Parser *p, Str word)
{
    MlirSignedness sign = word.data[0] == 's' ? MLIR_SIGNED : MLIR_SIGNLESS;
    if (word.data[0] == 'u')
        sign = MLIR_UNSIGNED;
    Str rest = str_skip(word, sign != MLIR_SIGNLESS);
    uint64_t width;
    if (rest.size > 1 && rest.data[0] == 'i' && parse_digits(str_skip(rest, 1), 10, &width) && width <= WIDEST_INTEGER)
        return mlir_integer_type(p->tree, (uint32_t)width, sign);
    for (size_t i = 0; i < COUNT_OF(mlir_float_names); i++)
        if (str_is(word, mlir_float_names[i]))
            return mlir_float_type(p->tree, (FloatFormat)i);
    if (str_is(word, "index") || str_is(word, "none"))
        return mlir_type(p->tree, &(MlirType){.kind = word.data[0] == 'i' ? MLIR_TYPE_INDEX : MLIR_TYPE_NONE});
    for (size_t i = 0; i < COUNT_OF(other_floats); i++)
        if (str_is(word, other_floats[i].name))
            return opaque_type(p, word, other_floats[i].width);
    return NULL;
}

/* dimensions = ((NUMBER | "?" | "[" NUMBER "]") "x")*, pushed on the stack of numbers. */
uint32_t mlir_parse_dimensions(Parser *p, bool may_scale)
{
    uint32_t rank = 0;
    for (; is_digit(peek(p)) || peek(p) == '?' || (may_scale && peek(p) == '['); rank++) {
        uint64_t size = (uint64_t)MLIR_DYNAMIC;
        if (!accept(p, '?')) {
            bool scales = accept(p, '[');
            Str digits = {p->at, 0};
            while (digits.data + digits.size < p->end && is_digit(digits.data[digits.size]))
                digits.size++;
            if (!parse_digits(digits, 10, &size) || size > INT64_MAX)
                mlir_expected(p, "a size below 2^63");
            advance(p, digits.size);
            if (scales)
                expect(p, ']');
            size = scales ? -size : size;
        }
        vec_push(p->scratch, &p->numbers, size);
        expect(p, 'x');
    }
    return rank;
}

void mlir_parse_sizes(Parser *p, uint32_t *sizes, uint32_t count)
{
    Str start = here(p);
    if (mlir_parse_dimensions(p, false) != count)
        mlir_error_at(p, start, "expected %s and an 'x' before the element's type",
                      count == 1 ? "one size" : "two sizes");
    while (count--) {
        uint64_t size = vec_pop(&p->numbers);
        if (size > UINT32_MAX)
            mlir_error_at(p, start, "expected a fixed size below 2^32");
        sizes[count] = (uint32_t)size;
    }
}

/* Reads a shape and an element into the model. The shape lasts until the next number is pushed. */
static void parse_shaped(Parser *p, MlirType *model, bool may_scale)
{
    model->rank = mlir_parse_dimensions(p, may_scale);
    model->element = mlir_parse_type(p);
    p->numbers.count -= model->rank;
    model->shape = model->rank ? (const int64_t *)&p->numbers.items[p->numbers.count] : NULL;
}

/* vector-type = "vector" "<" dimensions type ">" */
OWN_FRAME const MlirType *parse_vector(Parser *p, Str word)
{
    MlirType model = {.kind = MLIR_TYPE_SHAPED, .name = word};
    expect(p, '<');
    parse_shaped(p, &model, true);
    expect(p, '>');
    for (uint32_t i = 0; i < model.rank; i++)
        if (model.shape[i] == 0 || model.shape[i] == MLIR_DYNAMIC)
            mlir_error_at(p, word, "a vector's sizes are fixed and above zero");
    if (!(model.element->traits & MLIR_SCALAR) && model.element->kind != MLIR_TYPE_OPAQUE)
        mlir_error_at(p, word, "a vector holds integers, floats or indices");
    if (model.rank == 1 && model.shape[0] > 0 && model.shape[0] <= UINT32_MAX)
        return mlir_vector_type(p->tree, model.element, (uint32_t)model.shape[0]);
    return mlir_type(p->tree, &model);
}

/* tensor-type = "tensor" "<" dimensions type ">"; one that is unranked or has an encoding is only passed on. */
OWN_FRAME const MlirType *parse_tensor(Parser *p, Str word)
{
    const char *bracket = p->at;
    MlirType model = {.kind = MLIR_TYPE_SHAPED, .name = word};
    expect(p, '<');
    if (peek(p) != '*') {
        parse_shaped(p, &model, false);
        if (accept(p, '>'))
            return mlir_type(p->tree, &model);
    }
    p->at = bracket;
    return opaque_type(p, mlir_skip_brackets(p, word.data), 0);
}

static uint32_t parse_next_word(Parser *p, Kind kind)
{
    expect(p, ',');
    return mlir_parse_enum_word(p, kind);
}

/* stride = ("," "stride" "=" NUMBER)?, or in 2019 ("[" NUMBER "]")? */
static uint32_t parse_stride(Parser *p, bool is_old)
{
    bool in_brackets = is_old && accept(p, '[');
    if (!in_brackets) {
        if (!accept(p, ','))
            return 0;
        mlir_expect_word(p, "stride");
        expect(p, '=');
    }
    Str start = here(p);
    uint32_t stride = mlir_parse_u32(p);
    if (!stride)
        mlir_error_at(p, start, "a stride is above zero");
    if (in_brackets)
        expect(p, ']');
    return stride;
}

/* decorations = decoration ("," decoration)*, where decoration = WORD ("=" attribute)? */
static const MlirDecoration *parse_decorations(Parser *p, uint32_t *count)
{
    VEC(MlirDecoration) decorations = {0};
    do {
        MlirDecoration decoration = {.decoration = mlir_parse_enum_word(p, KindDecoration)};
        if (accept(p, '='))
            decoration.value = mlir_parse_attr(p);
        vec_push(p->scratch, &decorations, decoration);
    } while (accept(p, ','));
    *count = decorations.count;
    return decorations.items;
}

/* member = type ("[" NUMBER? ","? decorations? "]")? Returns whether it has an offset. */
static bool parse_member(Parser *p)
{
    MlirMember member = {.type = mlir_parse_type(p)};
    bool has_offset = false;
    if (accept(p, '[')) {
        has_offset = is_digit(peek(p));
        if (has_offset)
            member.offset = mlir_parse_u32(p);
        if (has_offset ? accept(p, ',') : peek(p) != ']')
            member.decorations = parse_decorations(p, &member.decoration_count);
        expect(p, ']');
    }
    vec_push(p->scratch, &p->members, member);
    return has_offset;
}

/* struct-body = "(" members ")" ("," decorations)?, or in 2019 just the members */
static const MlirType *parse_struct_body(Parser *p, bool has_parentheses)
{
    MlirType model = {.kind = MLIR_TYPE_STRUCT};
    uint32_t mark = p->members.count;
    if (has_parentheses)
        expect(p, '(');
    if (peek(p) != (has_parentheses ? ')' : '>')) {
        model.has_offsets = parse_member(p);
        while (accept(p, ',')) {
            Str start = here(p);
            if (parse_member(p) != model.has_offsets)
                mlir_error_at(p, start, "either all of a struct's members have offsets, or none");
        }
    }
    if (has_parentheses)
        expect(p, ')');
    if (accept(p, ','))
        model.decorations = parse_decorations(p, &model.decoration_count);
    model.member_count = p->members.count - mark;
    model.members = model.member_count ? &p->members.items[mark] : NULL;
    p->members.count = mark;
    return mlir_type(p->tree, &model);
}

/* struct = (WORD ",")? struct-body | WORD, which refers to a struct around it */
static const MlirType *parse_struct(Parser *p, bool is_old)
{
    Str name = mlir_peek_word(p, 0);
    if (is_old && peek(p) != '(' && (!name.size || str_is(name, "vector") || type_of_word(p, name)))
        return parse_struct_body(p, false);
    if (!name.size)
        return parse_struct_body(p, true);
    advance(p, name.size);
    const MlirType *type = mlir_identified_struct(p->tree, name);
    bool is_open = false;
    VEC_EACH(const MlirType *, open, &p->open_structs)
        is_open |= *open == type;
    if (peek(p) == '>' && !is_open)
        mlir_error_at(p, name, "struct %.*s needs its members, since it is not within itself here", STR_ARG(name));
    if (peek(p) == '>')
        return type;
    if (is_open)
        mlir_error_at(p, name, "within itself, struct %.*s is named without its members", STR_ARG(name));
    expect(p, ',');
    vec_push(p->scratch, &p->open_structs, type);
    const MlirType *body = parse_struct_body(p, true);
    p->open_structs.count--;
    if (!mlir_set_struct_body(p->tree, type, body))
        mlir_error_at(p, name, "struct %.*s has other members where it first appears", STR_ARG(name));
    return type;
}

static void parse_image_parameters(Parser *p, MlirType *model)
{
    model->image.dim = parse_next_word(p, KindDim);
    model->image.depth = parse_next_word(p, MLIR_KIND_DEPTH);
    model->image.arrayed = parse_next_word(p, MLIR_KIND_ARRAYED);
    model->image.multisampled = parse_next_word(p, MLIR_KIND_SAMPLING);
    model->image.sampled = parse_next_word(p, MLIR_KIND_SAMPLER_USE);
    model->image.format = parse_next_word(p, KindImageFormat);
}

static void parse_tensor_arm(Parser *p, MlirType *model)
{
    Str start = here(p);
    bool is_unranked = accept(p, '*');
    if (is_unranked)
        expect(p, 'x');
    parse_shaped(p, model, false);
    if (is_unranked != (model->rank == 0))
        mlir_error_at(p, start, "a tensor has either dimensions or '*'");
}

/* What stands between the brackets of a type of the spirv dialect. */
static const MlirType *parse_spirv_parameters(Parser *p, MlirTypeKind kind, bool is_old)
{
    if (kind == MLIR_TYPE_STRUCT)
        return parse_struct(p, is_old);
    MlirType model = {.kind = kind};
    if (kind == MLIR_TYPE_ARRAY || kind == MLIR_TYPE_MATRIX)
        mlir_parse_sizes(p, &model.count, 1);
    if (kind == MLIR_TYPE_COOPERATIVE_MATRIX)
        mlir_parse_sizes(p, model.parameters, 2);
    if (kind == MLIR_TYPE_TENSOR_ARM)
        parse_tensor_arm(p, &model);
    else
        model.element = mlir_parse_type(p);
    switch (kind) {
    case MLIR_TYPE_POINTER: model.storage_class = parse_next_word(p, KindStorageClass); break;
    case MLIR_TYPE_ARRAY:
    case MLIR_TYPE_RUNTIME_ARRAY: model.stride = parse_stride(p, is_old); break;
    case MLIR_TYPE_IMAGE: parse_image_parameters(p, &model); break;
    case MLIR_TYPE_COOPERATIVE_MATRIX:
        model.cooperative.scope = parse_next_word(p, KindScope);
        model.cooperative.use = parse_next_word(p, KindCooperativeMatrixUse);
        break;
    default: break;
    }
    return mlir_type(p->tree, &model);
}

static const MlirType *parse_spirv_type(Parser *p, Str word, Str name, bool is_old)
{
    static const char names[][16] = {
        [MLIR_TYPE_POINTER] = "ptr",
        [MLIR_TYPE_ARRAY] = "array",
        [MLIR_TYPE_RUNTIME_ARRAY] = "rtarray",
        [MLIR_TYPE_STRUCT] = "struct",
        [MLIR_TYPE_MATRIX] = "matrix",
        [MLIR_TYPE_IMAGE] = "image",
        [MLIR_TYPE_SAMPLED_IMAGE] = "sampled_image",
        [MLIR_TYPE_COOPERATIVE_MATRIX] = "coopmatrix",
        [MLIR_TYPE_TENSOR_ARM] = "arm.tensor",
    };
    MlirTypeKind kind = MLIR_TYPE_POINTER;
    while (kind < COUNT_OF(names) && !str_is(name, names[kind]))
        kind++;
    if (kind == COUNT_OF(names)) {
        Suggestion suggestion = suggestion_for(name);
        for (kind = MLIR_TYPE_POINTER; kind < COUNT_OF(names); kind++)
            suggestion_consider(&suggestion, str_of(names[kind]));
        mlir_error_at(p, word, "there is no type %.*s%s", STR_ARG(word),
                      suggestion_text(p->scratch, &suggestion, "!spirv."));
    }
    expect(p, '<');
    const MlirType *type = parse_spirv_parameters(p, kind, is_old);
    expect(p, '>');
    const char *fault = mlir_type_fault(type);
    if (fault)
        mlir_error_at(p, word, "%s is not valid: %s", mlir_type_text(p->tree, type), fault);
    return type;
}

static const MlirType *parse_named_type(Parser *p, Str word)
{
    advance(p, word.size);
    if (str_is(word, "vector"))
        return parse_vector(p, word);
    if (str_is(word, "tensor"))
        return parse_tensor(p, word);
    if (str_is(word, "memref"))
        return mlir_parse_memref(p, word);
    if (str_is(word, "!gpu.mma_matrix"))
        return mlir_parse_mma_matrix(p);
    if (str_starts_with(word, "!spirv."))
        return parse_spirv_type(p, word, str_skip(word, strlen("!spirv.")), false);
    if (str_starts_with(word, "!spv."))
        return parse_spirv_type(p, word, str_skip(word, strlen("!spv.")), true);
    if (word.data[0] == '!' || str_is(word, "complex") || str_is(word, "tuple"))
        return opaque_type(p, peek(p) == '<' ? mlir_skip_brackets(p, word.data) : word, 0);
    p->at = word.data;
    mlir_expected(p, "a type");
}

/* The text up to the '>' that seems to close the type; empty if there is none nearby. */
static Str likely_text(const Parser *p, Str word)
{
    const char *at = word.data + word.size, *end = at + MIN(p->end - at, LONGEST_REMEMBERED);
    if (at == end || *at != '<')
        return (Str){0};
    for (int depth = 0; at < end; at++) {
        depth += (*at == '<') - (*at == '>' && at[-1] != '-');
        if (depth == 0)
            return (Str){word.data, (size_t)(at + 1 - word.data)};
    }
    return (Str){0};
}

/* A file repeats a few long types many times, so finding the end of one and looking it up saves most of the work. */
static const MlirType *parse_remembered(Parser *p, Str word)
{
    Str text = p->open_structs.count ? (Str){0} : likely_text(p, word);
    uint32_t known = text.size ? str_map_get(&p->spelt_types, text) : 0;
    if (known) {
        advance(p, text.size);
        return p->tree->types.items[known - 1];
    }
    mlir_descend(p);
    const MlirType *type = parse_named_type(p, word);
    ascend(p);
    if (text.size) {
        const char *after = p->at;
        p->at = text.data;
        advance(p, text.size);
        if (p->at == after)
            *str_map_at(p->scratch, &p->spelt_types, text) = type->index + 1;
        p->at = after;
    }
    return type;
}

void mlir_parse_types(Parser *p)
{
    do
        push_type(p, mlir_parse_type(p));
    while (accept(p, ','));
}

void mlir_parse_result_types(Parser *p)
{
    if (!accept(p, '('))
        push_type(p, mlir_parse_type(p));
    else
        EACH_ITEM(p, ')')
            push_type(p, mlir_parse_type(p));
}

const MlirType *mlir_pop_function_type(Parser *p, uint32_t mark, uint32_t input_count)
{
    vec_reserve(p->scratch, &p->types, 1);
    const MlirType *const *inputs = &p->types.items[mark];
    uint32_t result_count = p->types.count - mark - input_count;
    p->types.count = mark;
    return mlir_function_type(p->tree, inputs, input_count, inputs + input_count, result_count);
}

/* function-type = "(" types? ")" "->" result-types */
static const MlirType *parse_function_type(Parser *p)
{
    uint32_t mark = p->types.count;
    mlir_descend(p);
    mlir_parse_result_types(p);
    uint32_t input_count = p->types.count - mark;
    if (!mlir_accept_arrow(p))
        mlir_expected(p, "'->'");
    mlir_parse_result_types(p);
    ascend(p);
    return mlir_pop_function_type(p, mark, input_count);
}

const MlirType *mlir_parse_type(Parser *p)
{
    /* Most types in most files are one of these two. */
    enum { SIZE = sizeof "i32" - 1 };
    if (p->end - p->at > SIZE && p->at[1] == '3' && p->at[2] == '2' && !mlir_is_suffix_char(p->at[SIZE]) &&
        (*p->at == 'i' || *p->at == 'f')) {
        bool is_integer = *p->at == 'i';
        advance(p, SIZE);
        return is_integer ? mlir_i32_type(p->tree) : mlir_float_type(p->tree, FLOAT_SINGLE);
    }
    if (peek(p) == '(')
        return parse_function_type(p);
    Str word = mlir_peek_word(p, peek(p) == '!');
    if (!word.size)
        mlir_expected(p, "a type");
    if (peek(p) == '!' && !memchr(word.data, '.', word.size))
        return mlir_parse_alias(p)->type;
    const MlirType *type = peek(p) == '!' || peek(p) == 'v' ? NULL : type_of_word(p, word);
    if (!type)
        return parse_remembered(p, word);
    advance(p, word.size);
    return type;
}
