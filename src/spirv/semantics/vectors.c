/* The functions of formulas whose result depends on several components:
 *
 *   reduce.P(v)        the components joined by the primitive P, from first to last
 *   dot(v, w), norm(v) the inner product, and the length
 *   turn(v)            (x, y, z) as (y, z, x); a fourth component becomes zero
 *   split(x, type)     a scalar's bits as components of the type, lowest first; a vector stays as it is
 *   join(v)            the reverse
 *   is_set(x)          whether a scalar is not zero, or each component of a vector is negative
 *   shuffle(i, v...)   the components of the vectors that the low bits of those of `i` count to
 *   product(m, n), outer(v, w), transpose(m), determinant(m), inverse(m)   of linear algebra */
#include "spirv/semantics/internal.h"

enum { MOST_DETERMINANT_ROWS = 4 };

static Expr *new_parts(Emitter *e, uint32_t count)
{
    return NEW_UNSET(e->arena, Expr, count);
}

/* For a value whose parts are each needed several times. */
static Expr *parts_of_expr(Emitter *e, Expr whole)
{
    Expr *parts = new_parts(e, part_count(whole.type));
    for (uint32_t i = 0; i < part_count(whole.type); i++)
        parts[i] = expr_part(e, whole, i);
    return parts;
}

static Expr reduce(Emitter *e, Primitive primitive, Expr vector)
{
    Expr total = expr_part(e, vector, 0);
    for (uint32_t i = 1; i < part_count(vector.type); i++)
        total = expr_apply(e, primitive, (const Expr[]){total, expr_part(e, vector, i)}, total.type);
    return total;
}

/* An IR with vectors multiplies them whole. */
static Expr dot(Emitter *e, Expr x, Expr y)
{
    if (e->compose || x.type.lanes != y.type.lanes)
        return reduce(e, PRIM_fadd, EXPR_APPLY(e, fmul, x, y));
    Expr sum = EXPR_APPLY(e, fmul, expr_part(e, x, 0), expr_part(e, y, 0));
    for (uint32_t i = 1; i < x.type.lanes; i++)
        sum = EXPR_APPLY(e, fmuladd, expr_part(e, x, i), expr_part(e, y, i), sum);
    return sum;
}

static Expr norm(Emitter *e, Expr x)
{
    return x.type.lanes ? EXPR_APPLY(e, sqrt, dot(e, x, x)) : EXPR_APPLY(e, fabs, x);
}

static Expr turn(Emitter *e, Expr vector)
{
    enum { AXES = 3 };
    if (vector.type.lanes < AXES)
        return EXPR_FAILURE;
    Expr *parts = new_parts(e, vector.type.lanes);
    for (uint32_t i = 0; i < vector.type.lanes; i++)
        parts[i] = i < AXES ? expr_part(e, vector, (i + 1) % AXES) : expr_bits(in_lanes(vector.type, 0), 0);
    return expr_compose(e, parts, vector.type.lanes);
}

static Expr split(Emitter *e, Expr whole, ExprType field)
{
    uint32_t count = whole.type.width / field.width;
    if (whole.type.lanes || !count)
        return whole;
    Expr *parts = new_parts(e, count);
    for (uint32_t i = 0; i < count; i++) {
        Expr moved = EXPR_APPLY(e, lshr, whole, expr_bits(whole.type, (uint64_t)i * field.width));
        parts[i] = expr_convert(e, PRIM_itrunc, moved, field);
    }
    return expr_compose(e, parts, count);
}

static Expr join(Emitter *e, Expr vector)
{
    ExprType type = expr_int_type(vector.type.width * part_count(vector.type));
    Expr whole = expr_bits(type, 0);
    for (uint32_t i = 0; i < part_count(vector.type); i++) {
        Expr field = expr_convert(e, PRIM_zext, expr_part(e, vector, i), type);
        whole = EXPR_APPLY(e, or, EXPR_APPLY(e, shl, field, expr_bits(type, (uint64_t)i * vector.type.width)), whole);
    }
    return whole;
}

static Expr is_set(Emitter *e, Expr x)
{
    return expr_apply(e, x.type.lanes ? PRIM_slt : PRIM_ne, (const Expr[]){x, expr_bits(x.type, 0)}, x.type);
}

static Expr shuffle(Emitter *e, Expr indices, const Expr *sources, uint32_t source_count)
{
    uint32_t each = part_count(sources->type), choices = source_count * each;
    indices = EXPR_APPLY(e, and, indices, expr_bits(indices.type, choices - 1));
    Expr result = expr_part(e, sources[0], 0);
    for (uint32_t from = 1; from < choices; from++) {
        Expr is_chosen = EXPR_APPLY(e, eq, indices, expr_bits(indices.type, from));
        result = EXPR_APPLY(e, select, is_chosen, expr_part(e, sources[from / each], from % each), result);
    }
    return result;
}

static Expr combine_columns(Emitter *e, const Expr *columns, Expr factors)
{
    Expr sum = EXPR_APPLY(e, fmul, columns[0], expr_part(e, factors, 0));
    for (uint32_t i = 1; i < factors.type.lanes; i++)
        sum = EXPR_APPLY(e, fadd, sum, EXPR_APPLY(e, fmul, columns[i], expr_part(e, factors, i)));
    return sum;
}

/* A vector is a row on the left, and a column on the right. */
static Expr product(Emitter *e, Expr left, Expr right)
{
    if (part_count(left.type) != right.type.lanes || !(left.type.columns || right.type.columns))
        return EXPR_FAILURE;
    const Expr *columns = left.type.columns ? parts_of_expr(e, left) : NULL;
    if (columns && !right.type.columns)
        return combine_columns(e, columns, right);
    Expr *parts = parts_of_expr(e, right);
    for (uint32_t i = 0; i < right.type.columns; i++)
        parts[i] = columns ? combine_columns(e, columns, parts[i]) : dot(e, left, parts[i]);
    return expr_compose(e, parts, right.type.columns);
}

static Expr outer(Emitter *e, Expr column, Expr row)
{
    if (column.type.columns || row.type.columns)
        return EXPR_FAILURE;
    Expr *parts = parts_of_expr(e, row);
    for (uint32_t i = 0; i < part_count(row.type); i++)
        parts[i] = EXPR_APPLY(e, fmul, column, parts[i]);
    return expr_compose(e, parts, part_count(row.type));
}

static Expr transpose(Emitter *e, Expr matrix)
{
    if (!matrix.type.columns)
        return EXPR_FAILURE;
    Expr *columns = parts_of_expr(e, matrix), *rows = new_parts(e, matrix.type.lanes);
    for (uint32_t row = 0; row < matrix.type.lanes; row++) {
        Expr *parts = new_parts(e, matrix.type.columns);
        for (uint32_t column = 0; column < matrix.type.columns; column++)
            parts[column] = expr_part(e, columns[column], row);
        rows[row] = expr_compose(e, parts, matrix.type.columns);
    }
    return expr_compose(e, rows, matrix.type.lanes);
}

/* The Laplace expansion, of the rows and the columns whose bits are set. */
static Expr minor_of(Emitter *e, const Expr *matrix, uint32_t rows, uint32_t columns)
{
    Expr column = matrix[__builtin_ctz(columns)], sum = EXPR_FAILURE;
    for (uint32_t row = 0, taken = 0; row < column.type.lanes; row++) {
        if (!(rows >> row & 1))
            continue;
        Expr term = expr_part(e, column, row);
        if (rows != 1u << row)
            term = EXPR_APPLY(e, fmul, term, minor_of(e, matrix, rows & ~(1u << row), columns & (columns - 1)));
        sum = taken ? expr_apply(e, taken % 2 ? PRIM_fsub : PRIM_fadd, (const Expr[]){sum, term}, sum.type) : term;
        taken++;
    }
    return sum;
}

static Expr determinant_or_inverse(Emitter *e, Expr matrix, bool inverts)
{
    uint32_t size = matrix.type.columns, all = (uint32_t)low_bits(size);
    if (size < 2 || size > MOST_DETERMINANT_ROWS || size != matrix.type.lanes)
        return EXPR_FAILURE;
    Expr *columns = parts_of_expr(e, matrix), whole = minor_of(e, columns, all, all);
    if (!inverts)
        return whole;
    Expr one = expr_bits(whole.type, float_from_double((FloatFormat)whole.type.format, 1));
    Expr factor = EXPR_APPLY(e, fdiv, one, whole), *inverse = new_parts(e, size);
    for (uint32_t column = 0; column < size; column++) {
        Expr *parts = new_parts(e, size);
        for (uint32_t row = 0; row < size; row++) {
            Expr minor = minor_of(e, columns, all & ~(1u << column), all & ~(1u << row));
            parts[row] = EXPR_APPLY(e, fmul, (row + column) % 2 ? EXPR_APPLY(e, fneg, minor) : minor, factor);
        }
        inverse[column] = expr_compose(e, parts, size);
    }
    return expr_compose(e, inverse, size);
}

bool apply_across(Emitter *e, Str name, const Expr *x, uint32_t count, Expr *result)
{
    if (str_starts_with(name, "reduce."))
        *result = reduce(e, primitive_named(str_skip(name, strlen("reduce."))), x[0]);
    else if (str_is(name, "dot"))
        *result = dot(e, x[0], x[1]);
    else if (str_is(name, "norm"))
        *result = norm(e, x[0]);
    else if (str_is(name, "turn"))
        *result = turn(e, x[0]);
    else if (str_is(name, "split"))
        *result = split(e, x[0], x[1].type);
    else if (str_is(name, "join"))
        *result = join(e, x[0]);
    else if (str_is(name, "is_set"))
        *result = is_set(e, x[0]);
    else if (str_is(name, "shuffle"))
        *result = shuffle(e, x[0], x + 1, count - 1);
    else if (str_is(name, "product"))
        *result = product(e, x[0], x[1]);
    else if (str_is(name, "outer"))
        *result = outer(e, x[0], x[1]);
    else if (str_is(name, "transpose"))
        *result = transpose(e, x[0]);
    else if (str_is(name, "determinant") || str_is(name, "inverse"))
        *result = determinant_or_inverse(e, x[0], str_is(name, "inverse"));
    else
        return false;
    return true;
}
