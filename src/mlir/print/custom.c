/* The custom form of an op, printed by following the syntax string of its shape. */
#include "mlir/dialect/enums.h"
#include "mlir/print/ops.h"
#include "mlir/tree/symbols.h"

/* The op whose custom form is being printed. */
typedef struct Custom {
    const MlirOp *op;
    const MlirShape *shape;
    MlirOperandRange ranges[MLIR_MAX_ARGUMENTS];
    uint32_t next_successor, next_region;
    bool has_unspelt_attrs;
    bool arguments_named; /* The syntax has named those of the next region. */
} Custom;

static void put_successor(OpPrinter *printer, const MlirSuccessor *successor)
{
    put_label(printer, successor->block);
    if (!successor->argument_count)
        return;
    put_char(printer->out, '(');
    put_values(printer, successor->arguments, successor->argument_count);
    put(printer->out, " : ");
    put_types(printer, successor->arguments, successor->argument_count);
    put_char(printer->out, ')');
}

static bool is_spelt_by_syntax(const MlirShape *shape, Str name)
{
    MLIR_EACH_ARGUMENT(argument, shape)
        if (str_equal(mlir_argument_name(argument), name))
            return !mlir_is_value(argument) && !argument->listed;
    return false;
}

static bool has_binding(const MlirOp *op)
{
    const MlirAttr *set = mlir_get(op, "descriptor_set"), *binding = mlir_get(op, "binding");
    return op->code == MLIR_GlobalVariable && set && binding && set->bits <= INT32_MAX && binding->bits <= INT32_MAX;
}

static bool is_spelt_as_decoration(const MlirOp *op, Str name)
{
    if (op->code != MLIR_GlobalVariable)
        return false;
    return str_is(name, "built_in") || ((str_is(name, "descriptor_set") || str_is(name, "binding")) && has_binding(op));
}

/* The attributes that the syntax does not spell, if there are any. */
static void put_dictionary(OpPrinter *printer, const Custom *custom, const char *opening)
{
    bool is_open = false;
    for (uint32_t i = 0; custom->has_unspelt_attrs && i < custom->op->attrs->count; i++) {
        const MlirNamedAttr *attr = &custom->op->attrs->items[i];
        if (is_spelt_by_syntax(custom->shape, attr->name) || is_spelt_as_decoration(custom->op, attr->name))
            continue;
        put(printer->out, is_open ? ", " : opening);
        mlir_put_named_attr(&printer->base, attr);
        is_open = true;
    }
    if (is_open)
        put_char(printer->out, '}');
}

static void put_decorations(OpPrinter *printer, const Custom *custom)
{
    const MlirOp *op = custom->op;
    if (has_binding(op))
        put_format(printer->out, " bind(%u, %u)", (uint32_t)mlir_get(op, "descriptor_set")->bits,
                   (uint32_t)mlir_get(op, "binding")->bits);
    const MlirAttr *built_in = mlir_get(op, "built_in");
    if (built_in && op->code == MLIR_GlobalVariable) {
        put(printer->out, " built_in(");
        mlir_put_attr(&printer->base, built_in);
        put_char(printer->out, ')');
    }
    put_dictionary(printer, custom, " {");
}

static void put_parameter(OpPrinter *printer, const MlirType *type, const MlirAttr *dictionaries, uint32_t index)
{
    put_type(printer, type);
    if (dictionaries && index < dictionaries->count && dictionaries->items[index]->count) {
        put_char(printer->out, ' ');
        mlir_put_attr(&printer->base, dictionaries->items[index]);
    }
}

static void put_signature(OpPrinter *printer, const MlirOp *op)
{
    Text *out = printer->out;
    const MlirType *type = mlir_get(op, "function_type")->type;
    const MlirAttr *input_attrs = mlir_get(op, "arg_attrs"), *result_attrs = mlir_get(op, "res_attrs");
    const MlirBlock *body = mlir_body(op);
    put_char(out, '(');
    for (uint32_t i = 0; i < type->count; i++) {
        mlir_put_comma(out, i);
        if (body) {
            put_value(printer, body->arguments[i]);
            put(out, ": ");
        }
        put_parameter(printer, type->members[i].type, input_attrs, i);
        put_argument_location(printer, body, i);
    }
    put_char(out, ')');
    uint32_t count = type->member_count - type->count;
    if (!count)
        return;
    const MlirMember *results = &type->members[type->count];
    bool is_bare = count == 1 && !result_attrs && results->type->kind != MLIR_TYPE_FUNCTION;
    put(out, is_bare ? " -> " : " -> (");
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(out, i);
        put_parameter(printer, results[i].type, result_attrs, i);
    }
    put(out, is_bare ? "" : ")");
}

static void put_cases(OpPrinter *printer, const Custom *custom)
{
    const MlirOp *op = custom->op;
    const MlirAttr *literals = mlir_get_str(op, mlir_argument_name(&custom->shape->arguments[1]));
    for (uint32_t i = 0; i < op->control->successor_count; i++) {
        put(printer->out, i ? ",\n" : "\n");
        indent(printer, printer->depth + 1);
        if (i)
            put_signed(printer->out, mlir_signed_value(literals->type->element, mlir_dense_element(literals, i - 1)));
        put(printer->out, i ? ": " : "default: ");
        put_successor(printer, &op->control->successors[i]);
    }
    put_char(printer->out, '\n');
    indent(printer, printer->depth);
}

static void put_case_regions(OpPrinter *printer, const MlirOp *op)
{
    const MlirAttr *cases = mlir_get(op, "cases");
    for (uint32_t i = 0; i <= cases->count; i++) {
        put_char(printer->out, '\n');
        indent(printer, printer->depth);
        if (i < cases->count)
            put_format(printer->out, "case %lld ", (long long)cases->elements[i]);
        else
            put(printer->out, "default ");
        mlir_print_region(printer, &op->control->regions[i < cases->count ? i + 1 : 0], false);
    }
}

/* (%argument = %value, ...) */
static void put_initial_values(OpPrinter *printer, MlirValue *const *arguments, MlirValue *const *values,
                               uint32_t count)
{
    put_char(printer->out, '(');
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(printer->out, i);
        put_value(printer, arguments[i]);
        put(printer->out, " = ");
        put_value(printer, values[i]);
    }
    put_char(printer->out, ')');
}

static void put_loop_head(OpPrinter *printer, const MlirOp *op)
{
    static const char before_bound[][8] = {" = ", " to ", " step "};
    MlirValue *const *arguments = mlir_body(op)->arguments;
    put_value(printer, arguments[0]);
    for (size_t i = 0; i < COUNT_OF(before_bound); i++) {
        put(printer->out, before_bound[i]);
        put_value(printer, mlir_operands(op)[i]);
    }
    if (op->result_count) {
        put(printer->out, " iter_args");
        put_initial_values(printer, arguments + 1, mlir_operands(op) + COUNT_OF(before_bound), op->result_count);
        put(printer->out, " -> ");
        put_arrow_results(printer, op);
    }
    if (arguments[0]->type->kind != MLIR_TYPE_INDEX) {
        put(printer->out, " : ");
        put_type(printer, arguments[0]->type);
    }
}

static void put_indices(OpPrinter *printer, const MlirOp *op)
{
    const MlirAttr *indices = mlir_get(op, "rawConstantIndices");
    for (uint32_t i = 0, operand = 1; i < indices->count; i++) {
        mlir_put_comma(printer->out, i);
        if (indices->elements[i] == MLIR_DYNAMIC_INDEX)
            put_operand(printer, &mlir_operands(op)[operand++]);
        else
            put_unsigned(printer->out, indices->elements[i]);
    }
}

static void put_next_region(OpPrinter *printer, Custom *custom)
{
    mlir_print_region(printer, &custom->op->control->regions[custom->next_region++],
                      custom->arguments_named || mlir_is_module(custom->op));
    custom->arguments_named = false;
}

static void put_piece(OpPrinter *printer, Custom *custom, MlirPiece piece)
{
    const MlirOp *op = custom->op;
    Text *out = printer->out;
    switch (piece) {
    case MLIR_PIECE_ATTRIBUTES: put_dictionary(printer, custom, " attributes {"); break;
    case MLIR_PIECE_DECORATIONS: put_decorations(printer, custom); break;
    case MLIR_PIECE_REGION: put_next_region(printer, custom); break;
    case MLIR_PIECE_CASE_REGIONS: put_case_regions(printer, op); break;
    case MLIR_PIECE_INDICES: put_indices(printer, op); break;
    case MLIR_PIECE_CASES: put_cases(printer, custom); break;
    case MLIR_PIECE_WRAPPED: mlir_print_generic(printer, mlir_body(op)->first); break;
    case MLIR_PIECE_POINTEE: put_type(printer, mlir_operands(op)[0]->type->element); break;
    case MLIR_PIECE_GENERIC:
    case MLIR_PIECE_MIXED_LIST:
    case MLIR_PIECE_OWN:
    case MLIR_PIECE_VALUE_POINTER:
    case MLIR_PIECE_STORAGE_CLASS: break;
    case MLIR_PIECE_BODY:
    case MLIR_PIECE_ELSE:
        if (op->control->region_count && op->control->regions[custom->next_region].first) {
            put(out, piece == MLIR_PIECE_ELSE ? " else " : " ");
            put_next_region(printer, custom);
        }
        break;
    case MLIR_PIECE_SIGNATURE:
        put_signature(printer, op);
        custom->arguments_named = true;
        break;
    case MLIR_PIECE_INITIAL_VALUES:
        if (op->operand_count) {
            put_char(out, ' ');
            put_initial_values(printer, mlir_body(op)->arguments, mlir_operands(op), op->operand_count);
        }
        custom->arguments_named = true;
        break;
    case MLIR_PIECE_LOOP_HEAD:
        put_loop_head(printer, op);
        custom->arguments_named = true;
        break;
    case MLIR_PIECE_CONSTANT_TYPE:
        if (mlir_get(op, "value")->type != op->results[0].type) {
            put(out, " : ");
            put_result_types(printer, op);
        }
        break;
    case MLIR_PIECE_SELECT_TYPES:
        if (!mlir_is_bool(mlir_operands(op)[0]->type)) {
            put_type(printer, mlir_operands(op)[0]->type);
            put(out, ", ");
        }
        put_result_types(printer, op);
        break;
    case MLIR_PIECE_VISIBILITY:
        if (mlir_get(op, "sym_visibility")) {
            put_char(out, ' ');
            put_str(out, mlir_get(op, "sym_visibility")->text);
        }
        break;
    }
}

static void put_type_directive(OpPrinter *printer, const Custom *custom, char which)
{
    const MlirOp *op = custom->op;
    switch (which) {
    case '*': put_types(printer, mlir_operands(op), op->operand_count); break;
    case 'r': put_result_types(printer, op); break;
    case 'R': put_arrow_results(printer, op); break;
    case 'f':
        put_char(printer->out, '(');
        put_types(printer, mlir_operands(op), op->operand_count);
        put(printer->out, ") -> ");
        put_arrow_results(printer, op);
        break;
    default:
        put_types(printer, mlir_operands(op) + custom->ranges[which - '0'].first, custom->ranges[which - '0'].count);
    }
}

static void put_attr_directive(OpPrinter *printer, const Custom *custom, char directive, const MlirArgument *argument)
{
    const MlirAttr *attr = mlir_get_str(custom->op, mlir_argument_name(argument));
    Text *out = printer->out;
    switch (directive) {
    case '#': mlir_put_short_attr(&printer->base, (MlirForm)argument->form, attr); break;
    case '@': mlir_put_symbol(out, attr->text); break;
    case '.': mlir_put_enum(out, (Kind)argument->kind, (uint32_t)attr->bits); break;
    case '\'':
        put_char(out, '"');
        mlir_put_enum(out, (Kind)argument->kind, (uint32_t)attr->bits);
        put_char(out, '"');
        break;
    default:
        for (uint32_t i = 0; i < attr->count; i++) {
            mlir_put_comma(out, i);
            mlir_put_short_attr(&printer->base, MLIR_FORM_NUMBER, attr->items[i]);
        }
    }
}

/* Whether the op has what the first directive of an optional part stands for. */
static bool has_part(const Custom *custom, const char *part)
{
    char which = mlir_first_directive(part)[1];
    if (!is_digit(which))
        return custom->op->result_count;
    const MlirArgument *argument = &custom->shape->arguments[which - '0'];
    if (mlir_is_value(argument))
        return custom->ranges[which - '0'].count;
    const MlirAttr *attr = mlir_get_str(custom->op, mlir_argument_name(argument));
    if (!attr || argument->optional)
        return attr;
    return attr->kind == MLIR_ATTR_ARRAY ? attr->count : attr->bits;
}

static void follow_syntax(OpPrinter *printer, Custom *custom)
{
    const MlirOp *op = custom->op;
    Text *out = printer->out;
    const MlirOpInfo *info = mlir_info(op->code);
    out->next = (char *)memcpy(text_reserve(out, sizeof info->name), info->name, sizeof info->name) + info->name_size;
    for (const char *at = custom->shape->syntax; *at; at++) {
        switch (*at) {
        case '%':
            if (*++at == '*')
                put_values(printer, mlir_operands(op), op->operand_count);
            else
                put_values(printer, mlir_operands(op) + custom->ranges[*at - '0'].first,
                           custom->ranges[*at - '0'].count);
            break;
        case '!': put_type_directive(printer, custom, *++at); break;
        case '^': put_successor(printer, &op->control->successors[custom->next_successor++]); break;
        case '&': put_dictionary(printer, custom, " {"); break;
        case '{': at = has_part(custom, at) ? at : mlir_end_of_part(at); break;
        case '}': break;
        case '#':
        case '@':
        case '.':
        case '\'':
        case '`':
            put_attr_directive(printer, custom, at[0], &custom->shape->arguments[at[1] - '0']);
            at++;
            break;
        case '$':
            put_piece(printer, custom, (MlirPiece) * ++at);
            if (*at == MLIR_PIECE_STORAGE_CLASS)
                mlir_put_string(out,
                                mlir_enum_name(KindStorageClass, mlir_operands(op)[*++at - '0']->type->storage_class));
            break;
        default: put_char(out, *at);
        }
    }
}

/* False if the op needs the generic form. */
static bool begin_custom(Custom *custom, const MlirOp *op)
{
    custom->op = op;
    custom->shape = mlir_shape(op->code);
    custom->next_successor = custom->next_region = 0;
    custom->has_unspelt_attrs = custom->arguments_named = false;
    if (op->code >= MLIR_CODE_COUNT || !mlir_operand_ranges(custom->shape, op->operand_count, custom->ranges))
        return false;
    if (custom->shape->syntax[0] == '$' && custom->shape->syntax[1] == MLIR_PIECE_GENERIC)
        return false;
    /* MLIR 22 cannot read its own custom form of a chain without indices, and llvm.switch has a syntax of its own. */
    if ((op->code == MLIR_AccessChain && op->operand_count == 1) || op->code == MLIR_llvm_switch)
        return false;
    for (uint32_t i = 0; i < op->attrs->count; i++)
        custom->has_unspelt_attrs |= !is_spelt_by_syntax(custom->shape, op->attrs->items[i].name);
    return !custom->has_unspelt_attrs || mlir_syntax_has_dictionary(custom->shape);
}

bool mlir_print_custom(OpPrinter *printer, const MlirOp *op)
{
    Custom custom;
    if (!begin_custom(&custom, op))
        return false;
    follow_syntax(printer, &custom);
    return true;
}
