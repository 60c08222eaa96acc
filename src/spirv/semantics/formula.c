/* Reads a formula, and applies its primitives from left to right.
 *
 *   formula = (LETTER "=" term ";")* term ("," term)?
 *   term    = LETTER | TYPE | NUMBER | NAME "(" term ("," term)* ")"
 *
 * The letters from `a` on start as the operands. A second term is an instruction's second result.
 *
 * A NAME is a primitive, a function of vectors.c or one of `apply_helper`. A primitive whose arguments do not tell its
 * result's type takes it from one more argument, or else gives that of the formula's result. A TYPE, which is `result`,
 * `i8`, `i16`, `i32` or `f16`, is a zero of that type.
 *
 * A NUMBER is a decimal, a fraction such as -1/6, or a word of `named_number`. It has the type of the last argument
 * beside it that is no number and no condition, or else that of `a`. */
#include "spirv/semantics/internal.h"

#include <assert.h>
#include <math.h>

enum { LETTER_COUNT = 'z' - 'a' + 1, MOST_ARGUMENTS = 12 };

typedef struct FormulaReader {
    Emitter *e;
    const char *at;
    Primitive primitive; /* The one that the formula stands for, or PRIM_NONE. */
    ExprType first, result;
    uint32_t bound; /* A bit for each letter that has a value. */
    Expr letters[LETTER_COUNT];
} FormulaReader;

static bool take(FormulaReader *r, char c)
{
    if (*r->at != c)
        return false;
    r->at += r->at[1] == ' ' ? 2 : 1;
    return true;
}

static double power_of_two(int exponent)
{
    FloatShape shape = float_shape(FLOAT_DOUBLE);
    uint64_t field = (uint64_t)MIN(exponent + shape.bias, 2 * shape.bias + 1);
    return float_to_double(FLOAT_DOUBLE, field << shape.fraction_bits);
}

/* `width`, and `top` for the highest bit's index, are of `a`. `result_top`, and `range` for 2 to the width, are of the
 * result. `bias`, `fraction` for a count of bits, and `tiny` for the least normal number are of `a` if it is a float,
 * and else of the result. */
static double named_number(const FormulaReader *r, Str name)
{
    static const struct {
        char name[8];
        double number;
    } constants[] = {
        {"inf", INFINITY},
        {"nan", NAN},
        {"pi", M_PI},
        {"ln2", M_LN2},
        {"degree", M_PI / 180},
        {"radian", 180 / M_PI},
        {"log2_10", M_LN10 / M_LN2},
        {"log10_2", M_LN2 / M_LN10},
    };
    if (str_is(name, "width") || str_is(name, "top"))
        return r->first.width - str_is(name, "top");
    if (str_is(name, "result_top"))
        return r->result.width - 1;
    if (str_is(name, "range") || str_is(name, "half_range"))
        return power_of_two((int)r->result.width - str_is(name, "half_range"));
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (str_is(name, constants[i].name))
            return constants[i].number;
    FloatShape shape = float_shape((FloatFormat)(r->first.kind == EXPR_FLOAT ? r->first : r->result).format);
    if (str_is(name, "tiny"))
        return power_of_two(1 - shape.bias);
    assert(str_is(name, "bias") || str_is(name, "fraction"));
    return str_is(name, "bias") ? shape.bias : shape.fraction_bits;
}

static double number_of(const FormulaReader *r, Str word)
{
    if (*word.data == '-')
        return -number_of(r, str_skip(word, 1));
    if (!is_digit(*word.data))
        return named_number(r, word);
    double digits = 0, divisor = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (word.data[i] == '/')
            return digits / number_of(r, str_skip(word, i + 1));
        digits = word.data[i] == '.' ? digits : digits * 10 + (word.data[i] - '0');
        divisor = word.data[i] == '.' ? 1 : divisor * 10;
    }
    return divisor ? digits / divisor : digits;
}

static Expr typed_number(const FormulaReader *r, Str word, ExprType like)
{
    ExprType type = in_lanes(like, 0);
    double number = number_of(r, word);
    if (type.kind == EXPR_FLOAT)
        return expr_bits(type, float_from_double((FloatFormat)type.format, number));
    return fabs(number) < 0x1p63 ? expr_bits(type, (uint64_t)(int64_t)number) : EXPR_FAILURE;
}

static ExprType type_named(const FormulaReader *r, Str word)
{
    uint64_t width;
    if (str_is(word, "result"))
        return in_lanes(r->result, 0);
    if (*word.data == 'i' && parse_digits(str_skip(word, 1), 10, &width))
        return expr_int_type((uint32_t)width);
    return str_is(word, "f16") ? expr_float_type(FLOAT_HALF) : (ExprType){0};
}

/* By Horner's rule. The coefficients start with the lowest. */
static Expr polynomial(Emitter *e, Expr x, const Expr *coefficients, uint32_t count)
{
    Expr sum = coefficients[count - 1];
    for (uint32_t i = count - 1; i-- > 0;)
        sum = EXPR_APPLY(e, fmuladd, sum, x, coefficients[i]);
    return sum;
}

/*   typed(n, x)              the number in the type of x
 *   bits(x)                  x as an integer of its width
 *   twice(x)                 the type of integers that is twice as wide
 *   widened(x)               x in at least 32 bits
 *   polynomial(x, c0, c1...) c0 + c1 * x + ...
 *   twin(x...)               the instruction that the formula makes equal to its primitive */
static Expr apply_helper(FormulaReader *r, Str name, const Expr *x, uint32_t count)
{
    Emitter *e = r->e;
    if (str_is(name, "typed"))
        return expr_splat(e, x[0], x[1].type.lanes);
    if (str_is(name, "bits"))
        return expr_convert(e, PRIM_bitcast, x[0], expr_int_type(x[0].type.width));
    if (str_is(name, "twice"))
        return expr_bits(expr_int_type(2 * x[0].type.width), 0);
    if (str_is(name, "widened"))
        return expr_widened(e, x[0]);
    if (str_is(name, "polynomial"))
        return polynomial(e, x[0], x + 1, count - 1);
    if (str_is(name, "twin"))
        return expr_apply_twin(e, r->primitive, x);
    Expr result = EXPR_FAILURE;
    bool is_known_name = apply_across(e, name, x, count, &result);
    assert(is_known_name);
    return is_known_name ? result : EXPR_FAILURE;
}

static Expr apply_named(FormulaReader *r, Str name, const Expr *x, uint32_t count)
{
    Primitive primitive = primitive_named(name);
    uint32_t arity = primitives[primitive].arity;
    assert(count >= arity);
    if (primitive)
        return expr_apply(r->e, primitive, x, count > arity ? x[arity].type : r->result);
    for (uint32_t i = 0; i < count; i++)
        if (expr_failed(x[i]))
            return EXPR_FAILURE;
    return apply_helper(r, name, x, count);
}

static Expr read_call(FormulaReader *r, Str name);

/* A number is left in `number`, since its type is not yet known. */
static Expr read_term(FormulaReader *r, Str *number)
{
    Str word = {r->at, 0};
    while (is_name_char(*r->at) || *r->at == '.' || *r->at == '-' || *r->at == '/')
        r->at++;
    word.size = (size_t)(r->at - word.data);
    *number = (Str){0};
    if (take(r, '('))
        return read_call(r, word);
    if (word.size == 1 && is_letter(*word.data))
        return r->bound >> (*word.data - 'a') & 1 ? r->letters[*word.data - 'a'] : EXPR_FAILURE;
    ExprType type = type_named(r, word);
    if (type.kind == EXPR_NONE && !str_is(word, "result"))
        *number = word;
    return expr_bits(type, 0);
}

static Expr read_call(FormulaReader *r, Str name)
{
    Expr x[MOST_ARGUMENTS];
    Str numbers[MOST_ARGUMENTS];
    ExprType like = r->first;
    uint32_t count = 0;
    do {
        assert(count < MOST_ARGUMENTS);
        x[count] = read_term(r, &numbers[count]);
        if (!numbers[count].size && !expr_failed(x[count]) && (count || !str_is(name, "select")))
            like = x[count].type;
        count++;
    } while (take(r, ','));
    take(r, ')');
    for (uint32_t i = 0; i < count; i++)
        if (numbers[i].size)
            x[i] = typed_number(r, numbers[i], like);
    return apply_named(r, name, x, count);
}

static void bind(FormulaReader *r, int letter, Expr x)
{
    r->letters[letter] = x;
    r->bound |= 1u << letter;
}

static uint32_t read_formula(FormulaReader *r, Expr *results)
{
    Str number;
    while (r->at[1] == ' ' && r->at[2] == '=') {
        int letter = *r->at - 'a';
        r->at += strlen("x = ");
        Expr x = read_term(r, &number);
        if (x.is_known && r->e->compose) /* A constant with a name is made once. */
            x.value = expr_value(r->e, x);
        bind(r, letter, x);
        take(r, ';');
    }
    uint32_t count = 0;
    do {
        results[count] = expr_splat(r->e, read_term(r, &number), r->result.lanes);
        if (expr_failed(results[count++]))
            return 0;
    } while (count < MOST_RESULTS && take(r, ','));
    assert(!*r->at);
    return same_expr_type(results[0].type, r->result) ? count : 0;
}

static void begin_reading(FormulaReader *r, Emitter *e, const char *formula, ExprType result, const Expr *operands,
                          uint32_t count)
{
    r->e = e;
    r->at = formula;
    r->primitive = PRIM_NONE;
    r->first = count ? operands[0].type : result;
    r->result = result;
    r->bound = 0;
    for (int i = 0; i < (int)MIN(count, MOST_MEANING_OPERANDS); i++)
        bind(r, i, operands[i]);
}

uint32_t formula_apply(Emitter *e, const char *formula, ExprType result, const Expr *operands, uint32_t count,
                       Expr results[MOST_RESULTS])
{
    FormulaReader reader;
    begin_reading(&reader, e, formula, result, operands, count);
    return read_formula(&reader, results);
}

Expr formula_of_primitive(Emitter *e, Primitive primitive, const char *formula, ExprType result, const Expr *arguments)
{
    FormulaReader reader;
    Expr results[MOST_RESULTS];
    begin_reading(&reader, e, formula, result, arguments, primitives[primitive].arity);
    reader.primitive = primitive;
    return read_formula(&reader, results) ? results[0] : EXPR_FAILURE;
}
