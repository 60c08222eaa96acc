/* What the table says of an op: how many operands, results, regions and successors it has, which types these may
 * have, and which attributes it needs. */
#include "mlir/verify/verifier.h"

bool mlir_refuse(const Verifier *v, const char *format, ...)
{
    if (v->quiet)
        return false;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(v->tree->job->arena, format, arguments);
    va_end(arguments);
    report(v->tree->job, mlir_place(v->tree, v->op), "%.*s: %s", STR_ARG(mlir_op_name(v->tree, v->op)), message);
    return false;
}

bool mlir_expect_type(const Verifier *v, const char *what, const MlirType *found, const MlirType *wanted)
{
    return found == wanted || refuse(v, "%s has type %s, but must have %s", what, spelt(v, found), spelt(v, wanted));
}

bool mlir_expect_members(const Verifier *v, const char *what, MlirValue *const *values, uint32_t count,
                         const MlirMember *wanted, uint32_t wanted_count)
{
    if (count != wanted_count)
        return refuse(v, "the number of %ss is %u, but must be %u", what, count, wanted_count);
    for (uint32_t i = 0; i < count; i++)
        if (values[i]->type != wanted[i].type)
            return refuse(v, "%s %u has type %s, but must have %s", what, i, spelt(v, values[i]->type),
                          spelt(v, wanted[i].type));
    return true;
}

typedef struct TraitName {
    uint32_t traits;
    char name[24];
} TraitName;

/* Names each set of the table that `allowed` holds, unless an earlier one has covered it. */
static void put_traits(Text *text, uint32_t allowed, const TraitName *names, size_t count)
{
    const char *pending = NULL;
    size_t start = text_size(text);
    for (size_t i = 0; i < count; i++) {
        if (names[i].traits & ~allowed)
            continue;
        allowed &= ~names[i].traits;
        if (pending)
            put_format(text, text_size(text) > start ? ", %s" : "%s", pending);
        pending = names[i].name;
    }
    if (pending)
        put_format(text, text_size(text) > start ? " or %s" : "%s", pending);
}

static const char *constraint_text(const Verifier *v, uint32_t allowed)
{
    enum { WIDTHS = MLIR_I8 | MLIR_I16 | MLIR_I32 | MLIR_I64 };
    static const TraitName shapes[] = {
        {MLIR_SCALAR, "a scalar"},
        {MLIR_VECTORS | MLIR_ODD_SHAPE, "a vector"},
        {MLIR_VECTORS, "a vector (2-4, 8 or 16)"},
        {MLIR_VECTOR_2, "a 2-vector"},
        {MLIR_VECTOR_3, "a 3-vector"},
        {MLIR_VECTOR_4, "a 4-vector"},
        {MLIR_MATRIX, "a matrix"},
        {MLIR_COOPERATIVE, "a cooperative matrix"},
        {MLIR_POINTER, "a pointer"},
        {MLIR_STRUCT, "a struct"},
        {MLIR_IMAGE, "an image"},
        {MLIR_SAMPLED_IMAGE, "a sampled image"},
        {MLIR_TENSOR_ARM, "a tensor"},
        {MLIR_MEMREF, "a memref with a rank"},
        {MLIR_OTHER, "a function"},
    };
    static const TraitName elements[] = {
        {MLIR_BOOL | WIDTHS | MLIR_ODD_INTEGER, "signless integers"},
        {MLIR_BOOL, "i1"},
        {MLIR_INTEGERS, "integers"},
        {WIDTHS | MLIR_IS_UNSIGNED, "integers without a sign"},
        {MLIR_I16, "i16"},
        {MLIR_I32, "i32"},
        {MLIR_IS_UNSIGNED, "ui32"},
        {MLIR_INDEX, "index"},
        {MLIR_FLOATS | MLIR_BF16 | MLIR_ODD_FLOAT, "floats"},
        {MLIR_F16, "f16"},
        {MLIR_F32, "f32"},
        {MLIR_F64, "f64"},
        {MLIR_BF16, "bf16"},
    };
    if (allowed == MLIR_SPIRV_TYPES || allowed == MLIR_COMPOSITES)
        return allowed == MLIR_COMPOSITES ? "a composite" : "of a type that SPIR-V has";
    Text text = text_in(v->tree->job->arena);
    put_traits(&text, allowed, shapes, COUNT_OF(shapes));
    if (allowed & (MLIR_ELEMENTS | MLIR_INDEX) && (allowed & MLIR_ELEMENTS) != MLIR_ELEMENTS) {
        put(&text, " of ");
        put_traits(&text, allowed, elements, COUNT_OF(elements));
    }
    return text_str(&text).data;
}

/* For a message: "operand %x" in the author's name, or else "the result" or "operand rhs". */
COLD static const char *value_text(const Verifier *v, const MlirArgument *argument, const MlirValue *value)
{
    if (argument == &mlir_shape(v->op->code)->result)
        return "the result";
    Str name = mlir_value_name(v->tree, value);
    if (!name.size)
        name = mlir_argument_name(argument);
    return arena_format(v->tree->job->arena, "operand %.*s", STR_ARG(name));
}

static uint32_t allowed_for(const Verifier *v, const MlirArgument *argument)
{
    return argument->allowed ? argument->allowed : mlir_info(v->op->code)->allowed;
}

COLD static bool refuse_value(const Verifier *v, const MlirArgument *argument, const MlirValue *value, uint32_t index,
                              const MlirType *from)
{
    if (v->quiet)
        return false;
    const char *what = value_text(v, argument, value);
    if (!mlir_type_within(value->type, allowed_for(v, argument)))
        return refuse(v, "%s has type %s, but %s #%u must be %s", what, spelt(v, value->type),
                      argument == &mlir_shape(v->op->code)->result ? "result" : "operand", index,
                      constraint_text(v, allowed_for(v, argument)));
    const MlirType *wanted = mlir_related_type(v->tree, (MlirRelation)argument->relation, from);
    return wanted ? mlir_expect_type(v, what, value->type, wanted)
                  : refuse(v, "%s cannot go with type %s", what, spelt(v, from));
}

/* `types` has those of the first result, and of the arguments before this one. */
static inline bool check_value(const Verifier *v, const MlirArgument *argument, const MlirValue *value, uint32_t index,
                               const MlirType *const *types)
{
    const MlirType *type = value->type, *from = argument->relation == MLIR_FREE ? type : types[argument->from];
    const MlirType *wanted =
        argument->relation <= MLIR_SAME ? from : mlir_related_type(v->tree, (MlirRelation)argument->relation, from);
    return LIKELY(type == wanted && mlir_type_within(type, allowed_for(v, argument))) ||
           refuse_value(v, argument, value, index, from);
}

static bool is_i32(const MlirAttr *attr)
{
    return attr->kind == MLIR_ATTR_INTEGER && mlir_type_within(attr->type, MLIR_I32 | MLIR_SCALAR);
}

static bool is_symbol(const MlirAttr *attr)
{
    return attr->kind == MLIR_ATTR_SYMBOL;
}

static bool is_array_of(const MlirAttr *attr, bool (*is_item)(const MlirAttr *))
{
    for (uint32_t i = 0; attr->kind == MLIR_ATTR_ARRAY && i < attr->count; i++)
        if (!is_item(attr->items[i]))
            return false;
    return attr->kind == MLIR_ATTR_ARRAY;
}

/* NULL if the attribute has the argument's form, or else what it should be. */
static const char *form_wanted(const Verifier *v, const MlirArgument *argument, const MlirAttr *attr)
{
    Kind kind = (Kind)argument->kind;
    switch ((MlirForm)argument->form) {
    case MLIR_FORM_ENUM:
    case MLIR_FORM_ENUM_ID:
        if (attr->kind == MLIR_ATTR_ENUM && attr->enum_kind == kind && mlir_enum_known(kind, (uint32_t)attr->bits))
            return NULL;
        return v->quiet ? "" : arena_format(v->tree->job->arena, "a #%s", mlir_enum_mnemonic(kind));
    case MLIR_FORM_CASE:
        if (attr->kind == MLIR_ATTR_INTEGER && attr->type == mlir_case_type(v->tree, kind) &&
            attr->bits <= UINT32_MAX && mlir_enum_known(kind, (uint32_t)attr->bits))
            return NULL;
        return "the number of one of its cases";
    case MLIR_FORM_NUMBER:
        return is_i32(attr) || (argument->allowed && attr->kind == MLIR_ATTR_INTEGER) ? NULL : "an i32";
    case MLIR_FORM_NUMBERS: return is_array_of(attr, is_i32) ? NULL : "an array of i32, as in [1 : i32]";
    case MLIR_FORM_DENSE_NUMBERS: return attr->kind == MLIR_ATTR_DENSE_ARRAY ? NULL : "an array<i32>";
    case MLIR_FORM_SIZES:
        return attr->kind == MLIR_ATTR_DENSE_ARRAY && attr->type->width == 64 ? NULL : "an array<i64>";
    case MLIR_FORM_INDEX: return attr->kind == MLIR_ATTR_INTEGER ? NULL : "an index";
    case MLIR_FORM_AFFINE_MAP: return attr->kind == MLIR_ATTR_AFFINE_MAP ? NULL : "an affine map";
    case MLIR_FORM_TYPE: return attr->kind == MLIR_ATTR_TYPE ? NULL : "a type";
    case MLIR_FORM_SYMBOL: return is_symbol(attr) ? NULL : "a symbol";
    case MLIR_FORM_SYMBOLS: return is_array_of(attr, is_symbol) ? NULL : "an array of symbols";
    case MLIR_FORM_STRING: return attr->kind == MLIR_ATTR_STRING ? NULL : "a string";
    case MLIR_FORM_FLAG: return attr->kind == MLIR_ATTR_UNIT ? NULL : "without a value";
    default: return NULL;
    }
}

static bool check_attr(const Verifier *v, const MlirArgument *argument)
{
    const MlirAttr *attr = mlir_get_str(v->op, mlir_argument_name(argument));
    if (!attr)
        return argument->optional || refuse(v, "the attribute %s is missing", argument->name);
    const char *wanted = form_wanted(v, argument, attr);
    return !wanted || refuse(v, "the attribute %s must be %s", argument->name, wanted);
}

static bool has_result_count(const MlirArgument *result, uint32_t count)
{
    switch (result->form) {
    case MLIR_FORM_VALUE: return count == 1 || (count == 0 && result->optional);
    case MLIR_FORM_PAIR: return count == 2;
    case MLIR_FORM_VALUES: return true;
    default: return count == 0;
    }
}

/* The syntax tells how many regions and successors there are. */
static bool check_regions_and_successors(const Verifier *v, const MlirShape *shape)
{
    const MlirOp *op = v->op;
    uint32_t regions = 0, successors = 0;
    for (const char *at = shape->syntax; *at; at++) {
        successors += *at == '^';
        if (*at != '$')
            continue;
        if (at[1] == MLIR_PIECE_CASES)
            successors = MAX(op->control->successor_count, 1);
        else if (at[1] == MLIR_PIECE_CASE_REGIONS)
            regions = MAX(op->control->region_count, 1);
        else
            regions += mlir_piece_is_region((MlirPiece)at[1]);
    }
    if (op->control->region_count != regions && !v->quiet)
        return refuse(v, "the number of regions is %u, but must be %u", op->control->region_count, regions);
    if (op->control->successor_count != successors && !v->quiet)
        return refuse(v, "the number of successors is %u, but must be %u", op->control->successor_count, successors);
    return true;
}

COLD static bool refuse_count(const Verifier *v, uint32_t count, const char *what)
{
    return refuse(v, "it cannot have %u %s%s", count, what, count == 1 ? "" : "s");
}

bool mlir_check_shape(const Verifier *v)
{
    const MlirOp *op = v->op;
    const MlirShape *shape = mlir_shape(op->code);
    if (!has_result_count(&shape->result, op->result_count))
        return refuse_count(v, op->result_count, "result");
    bool may_have_any =
        op->control->region_count || op->control->successor_count || shape->flags & (MLIR_BRANCHES | MLIR_REGIONS);
    if (may_have_any && op->code < MLIR_CODE_COUNT && !check_regions_and_successors(v, shape))
        return false;

    const MlirType *types[MLIR_RESULT + 1], **type = types;
    types[MLIR_RESULT] = op->result_count ? type_of_result(v) : NULL;
    uint32_t next = 0;
    for (const MlirArgument *argument = shape->arguments; argument->form != MLIR_FORM_END; argument++, type++) {
        if (LIKELY(argument->form == MLIR_FORM_VALUE && next < op->operand_count)) {
            *type = type_of_operand(v, next);
            if (!check_value(v, argument, mlir_operands(op)[next], next, types))
                return false;
            next++;
        } else if (argument->form == MLIR_FORM_VALUE) {
            if (!argument->optional)
                return refuse_count(v, op->operand_count, "operand");
        } else if (argument->form == MLIR_FORM_VALUES) {
            for (; next < op->operand_count; next++)
                if (!check_value(v, argument, mlir_operands(op)[next], next, types))
                    return false;
        } else if (!check_attr(v, argument)) {
            return false;
        }
    }
    if (next != op->operand_count)
        return refuse_count(v, op->operand_count, "operand");
    for (uint32_t i = 0; i < op->result_count; i++)
        if (!check_value(v, &shape->result, &op->results[i], i, types))
            return false;
    return true;
}
