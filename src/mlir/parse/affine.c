/* Affine maps and sets, and the ops of the affine dialect whose syntax holds affine expressions. */
#include "mlir/parse/parser.h"
#include "mlir/tree/shaped.h"

/* A value that an expression names. */
typedef struct ValueInput {
    Str spelling;
    Use use;
    uint32_t term; /* Where its index goes, on the stack of numbers. */
    bool is_symbol;
} ValueInput;

/* A map's dimensions and symbols have names. In an op's brackets they are values instead. */
typedef struct AffineInputs {
    StrMap names; /* The index of each, plus one. */
    bool are_values;
    VEC(ValueInput) values;
} AffineInputs;

static void push_term(Parser *p, MlirAffineOperator kind, uint64_t value)
{
    push_number(p, kind);
    push_number(p, value);
}

/* Returns where the map starts on the stack of numbers. */
static uint32_t push_counts(Parser *p, uint32_t dimensions, uint32_t symbols, uint32_t results)
{
    push_number(p, dimensions);
    push_number(p, symbols);
    push_number(p, results);
    return p->numbers.count - MLIR_MAP_TERMS;
}

/* --- Expressions --- */

/* value-input = use | "symbol" "(" use ")" */
static void parse_value_input(Parser *p, AffineInputs *inputs)
{
    const char *start = p->at;
    bool is_symbol = mlir_accept_word(p, "symbol");
    if (is_symbol)
        expect(p, '(');
    mlir_parse_use(p);
    if (is_symbol)
        expect(p, ')');
    push_term(p, MLIR_AFFINE_INPUT, 0);
    ValueInput input = {{start, (size_t)(p->at - start)}, vec_pop(&p->uses), p->numbers.count - 1, is_symbol};
    vec_push(p->scratch, &inputs->values, input);
}

static void parse_sum(Parser *p, AffineInputs *inputs);

/* factor = "-" factor | "(" sum ")" | NUMBER | input */
static void parse_factor(Parser *p, AffineInputs *inputs)
{
    mlir_descend(p);
    if (is_digit(peek(p)) || (peek(p) == '-' && p->end - p->at > 1 && is_digit(p->at[1]))) {
        push_term(p, MLIR_AFFINE_CONSTANT, mlir_parse_i64(p));
    } else if (accept(p, '-')) {
        push_term(p, MLIR_AFFINE_CONSTANT, 0);
        parse_factor(p, inputs);
        push_term(p, MLIR_AFFINE_SUBTRACT, 0);
    } else if (accept(p, '(')) {
        parse_sum(p, inputs);
        expect(p, ')');
    } else if (inputs->are_values) {
        parse_value_input(p, inputs);
    } else {
        Str name = mlir_parse_word(p, "an affine expression");
        uint32_t input = str_map_get(&inputs->names, name);
        if (!input)
            mlir_error_at(p, name, "the map has no dimension or symbol %.*s", STR_ARG(name));
        push_term(p, MLIR_AFFINE_INPUT, input - 1);
    }
    ascend(p);
}

/* product = factor (("*" | "mod" | "floordiv" | "ceildiv") factor)* */
static void parse_product(Parser *p, AffineInputs *inputs)
{
    parse_factor(p, inputs);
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
        parse_factor(p, inputs);
        push_term(p, kind, 0);
    }
}

/* sum = product (("+" | "-") product)* */
static void parse_sum(Parser *p, AffineInputs *inputs)
{
    parse_product(p, inputs);
    for (char sign = peek(p); sign == '+' || sign == '-'; sign = peek(p)) {
        advance(p, 1);
        parse_product(p, inputs);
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

/* constraint = sum (">=" | "<=" | "==") sum */
static void parse_constraint(Parser *p, AffineInputs *inputs)
{
    parse_sum(p, inputs);
    char relation = peek(p);
    if (!accept(p, '>') && !accept(p, '<') && !accept(p, '='))
        mlir_expected(p, "'>=', '<=' or '=='");
    expect(p, '=');
    parse_sum(p, inputs);
    push_term(p, relation == '=' ? MLIR_AFFINE_EQUAL : relation == '>' ? MLIR_AFFINE_AT_LEAST : MLIR_AFFINE_AT_MOST, 0);
}

/* --- Maps and sets --- */

/* map = inputs "->" "(" sum,* ")", set = inputs ":" "(" constraint,* ")", inputs = "(" NAME,* ")" ("[" NAME,* "]")? */
const MlirAttr *mlir_parse_affine(Parser *p, MlirAttrKind kind)
{
    const char *start = p->at;
    bool is_set = kind == MLIR_ATTR_AFFINE_SET;
    AffineInputs inputs = {0};
    expect(p, '(');
    uint32_t dimensions = parse_inputs(p, &inputs.names, ')');
    uint32_t mark = push_counts(p, dimensions, accept(p, '[') ? parse_inputs(p, &inputs.names, ']') : 0, 0);
    if (is_set ? !accept(p, ':') : !mlir_accept_arrow(p))
        mlir_expected(p, is_set ? "':'" : "'->'");
    expect(p, '(');
    const char *end = p->at;
    EACH_ITEM(p, ')') {
        (is_set ? parse_constraint : parse_sum)(p, &inputs);
        p->numbers.items[mark + MLIR_MAP_RESULTS]++;
        end = p->at;
    }
    const char *text =
        arena_format(p->tree->arena, "affine_%s<%.*s)>", is_set ? "set" : "map", (int)(end - start), start);
    return mlir_pop_spelt_elements(p, mark, kind, str_of(text));
}

/* The text of a map up to its first result, with inputs d0, d1, ... and s0, s1, ... */
static Text begin_map_text(Parser *p, uint32_t dimensions, uint32_t symbols)
{
    Text text = text_in(p->tree->arena);
    put(&text, "affine_map<(");
    for (uint32_t i = 0; i < dimensions; i++)
        put_format(&text, i ? ", d%u" : "d%u", i);
    put(&text, ")[");
    for (uint32_t i = 0; i < symbols; i++)
        put_format(&text, i ? ", s%u" : "s%u", i);
    put(&text, "] -> (");
    return text;
}

static const MlirAttr *end_map(Parser *p, uint32_t mark, Text *text)
{
    put(text, ")>");
    return mlir_pop_spelt_elements(p, mark, MLIR_ATTR_AFFINE_MAP, text_str(text));
}

const MlirAttr *mlir_minor_identity_map(Parser *p, uint32_t dimensions, uint32_t results)
{
    uint32_t mark = push_counts(p, dimensions, 0, results);
    Text text = begin_map_text(p, dimensions, 0);
    for (uint32_t i = 0; i < results; i++) {
        put_format(&text, i ? ", d%u" : "d%u", dimensions - results + i);
        push_term(p, MLIR_AFFINE_INPUT, dimensions - results + i);
    }
    return end_map(p, mark, &text);
}

/* --- Ops --- */

/* The map whose results were just read from `results`, with each value in them as an input of its own. Those are pushed
 * as uses, the dimensions first. */
static const MlirAttr *map_of_values(Parser *p, uint32_t mark, const AffineInputs *inputs, Str results)
{
    uint32_t dimensions = 0, counts[2] = {0}, first = p->uses.count;
    VEC_EACH(const ValueInput, input, &inputs->values) {
        dimensions += !input->is_symbol;
        vec_push(p->scratch, &p->uses, input->use);
    }
    p->numbers.items[mark + MLIR_MAP_DIMENSIONS] = dimensions;
    p->numbers.items[mark + MLIR_MAP_SYMBOLS] = inputs->values.count - dimensions;
    Text text = begin_map_text(p, dimensions, inputs->values.count - dimensions);
    VEC_EACH(const ValueInput, input, &inputs->values) {
        uint32_t number = counts[input->is_symbol]++, index = input->is_symbol ? dimensions + number : number;
        size_t before = (size_t)(input->spelling.data - results.data);
        put_format(&text, "%.*s%c%u ", (int)before, results.data, input->is_symbol ? 's' : 'd', number);
        results = str_skip(results, before + input->spelling.size);
        p->numbers.items[input->term] = index;
        p->uses.items[first + index] = input->use;
    }
    put_str(&text, results);
    return end_map(p, mark, &text);
}

/* "[" sum,* "]", for the op's last list of operands and its map. */
void mlir_parse_affine_indices(Parser *p, Draft *draft)
{
    AffineInputs inputs = {.are_values = true};
    uint32_t mark = push_counts(p, 0, 0, 0), first = p->uses.count;
    expect(p, '[');
    Str results = {p->at, 0};
    EACH_ITEM(p, ']') {
        parse_sum(p, &inputs);
        p->numbers.items[mark + MLIR_MAP_RESULTS]++;
        results.size = (size_t)(p->at - results.data);
    }
    push_attr(p, STR("map"), map_of_values(p, mark, &inputs, results));
    draft->ranges[draft->code == MLIR_affine_store ? 2 : 1] = (MlirOperandRange){first, p->uses.count - first};
}

/* bound = NUMBER | use | KEYWORD? map "(" use,* ")" ("[" use,* "]")? */
static MlirOperandRange parse_bound(Parser *p, const char *keyword, Str name)
{
    uint32_t first = p->uses.count;
    mlir_accept_word(p, keyword);
    if (peek(p) == '#' || peek(p) == 'a') {
        push_attr(p, name, mlir_parse_attr(p));
        expect(p, '(');
        EACH_ITEM(p, ')')
            mlir_parse_use(p);
        if (accept(p, '['))
            EACH_ITEM(p, ']')
                mlir_parse_use(p);
    } else {
        AffineInputs inputs = {.are_values = true};
        uint32_t mark = push_counts(p, 0, 0, 1);
        const char *start = p->at;
        parse_factor(p, &inputs);
        VEC_EACH(ValueInput, input, &inputs.values)
            input->is_symbol = true;
        push_attr(p, name, map_of_values(p, mark, &inputs, (Str){start, (size_t)(p->at - start)}));
    }
    return (MlirOperandRange){first, p->uses.count - first};
}

/* VALUE "=" bound "to" bound ("step" NUMBER)? iter-args? */
void mlir_parse_affine_loop_head(Parser *p, Draft *draft)
{
    enum { LOWER, UPPER, CARRIED };
    const MlirType *index = mlir_index_type(p->tree);
    NamedArgument counter = {.name = mlir_parse_local_name(p, '%'), .type = index};
    vec_push(p->scratch, &p->arguments, counter);
    expect(p, '=');
    draft->ranges[LOWER] = parse_bound(p, "max", STR("lowerBoundMap"));
    mlir_expect_word(p, "to");
    draft->ranges[UPPER] = parse_bound(p, "min", STR("upperBoundMap"));
    for (uint32_t i = draft->marks.uses; i < p->uses.count; i++)
        p->uses.items[i].type = index;
    push_attr(p, STR("step"), mlir_number_attr(p->tree, index, mlir_accept_word(p, "step") ? mlir_parse_i64(p) : 1));
    MlirOperandRange carried = draft->ranges[CARRIED] = mlir_parse_iter_args(p, draft);
    for (uint32_t i = 0; i < carried.count; i++)
        p->arguments.items[draft->marks.arguments + 1 + i].type = p->uses.items[carried.first + i].type;
}
