/* Ops as text: in the syntax of their shape, or in the generic form where that syntax would lose an attribute. */
#include "mlir/dialect/enums.h"
#include "mlir/mlir.h"
#include "mlir/print/print.h"

#include <whorl/limits.h>

/* Indentation stops growing here, or deep nesting would take quadratic space. */
enum { DEEPEST_INDENT = 16 };

typedef struct Printer {
    MlirPrinter base;
    Text *out;
    /* By id: one more than the number in its name, which is given at first sight. */
    uint32_t *value_numbers, *block_numbers;
    uint32_t value_count, block_count, depth;
} Printer;

/* The op whose custom form is being printed. */
typedef struct Custom {
    const MlirOp *op;
    const MlirShape *shape;
    MlirOperandRange ranges[MLIR_MAX_ARGUMENTS];
    uint32_t next_successor, next_region;
    bool arguments_named; /* The syntax has named those of the next region. */
} Custom;

static void print_op(Printer *printer, const MlirOp *op);
static void print_generic(Printer *printer, const MlirOp *op);

static inline void put_numbered(Text *out, Str prefix, uint32_t *number, uint32_t *count)
{
    if (!*number)
        *number = ++*count;
    char *at = memcpy(text_reserve(out, prefix.size + DECIMAL_SIZE), prefix.data, prefix.size);
    out->next = write_decimal(at + prefix.size, *number - 1);
}

static void put_value(Printer *printer, const MlirValue *value)
{
    put_numbered(printer->out, STR("%"), &printer->value_numbers[value->id], &printer->value_count);
}

static void put_label(Printer *printer, const MlirBlock *block)
{
    put_numbered(printer->out, STR("^bb"), &printer->block_numbers[block->id], &printer->block_count);
}

static void put_type(Printer *printer, const MlirType *type)
{
    mlir_put_type(&printer->base, type);
}

static void put_values(Printer *printer, MlirValue *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(printer->out, i);
        put_value(printer, values[i]);
    }
}

static void put_types(Printer *printer, MlirValue *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(printer->out, i);
        put_type(printer, values[i]->type);
    }
}

static void put_result_types(Printer *printer, const MlirOp *op)
{
    for (uint32_t i = 0; i < op->result_count; i++) {
        mlir_put_comma(printer->out, i);
        put_type(printer, op->results[i].type);
    }
}

static void put_arrow_results(Printer *printer, const MlirOp *op)
{
    bool is_bare = op->result_count == 1 && op->results[0].type->kind != MLIR_TYPE_FUNCTION;
    put(printer->out, is_bare ? "" : "(");
    put_result_types(printer, op);
    put(printer->out, is_bare ? "" : ")");
}

static void put_successor(Printer *printer, const MlirSuccessor *successor)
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

static void indent(Printer *printer, uint32_t depth)
{
    enum { WIDEST = 2 * DEEPEST_INDENT };
    printer->out->next =
        (char *)memset(text_reserve(printer->out, WIDEST), ' ', WIDEST) + 2 * (size_t)MIN(depth, DEEPEST_INDENT);
}

static void put_argument_location(Printer *printer, const MlirBlock *block, uint32_t index)
{
    if (block && block->argument_locations)
        mlir_put_location(printer->out, block->argument_locations[index]);
}

static void print_block_head(Printer *printer, const MlirBlock *block)
{
    indent(printer, printer->depth - 1);
    put_label(printer, block);
    for (uint32_t i = 0; i < block->argument_count; i++) {
        put(printer->out, i ? ", " : "(");
        put_value(printer, block->arguments[i]);
        put(printer->out, ": ");
        put_type(printer, block->arguments[i]->type);
        put_argument_location(printer, block, i);
    }
    put(printer->out, block->argument_count ? "):\n" : ":\n");
}

/* `entry_is_implied` if the op's syntax makes the first block, and names its arguments. */
static void print_region(Printer *printer, const MlirRegion *region, bool entry_is_implied)
{
    if (++printer->depth > WHORL_MAX_MLIR_DEPTH)
        fail_with(printer->base.tree->job, WHORL_TOO_LARGE, mlir_place(printer->base.tree, region->op),
                  "regions nest more than %u deep", WHORL_MAX_MLIR_DEPTH);
    put(printer->out, "{\n");
    MLIR_EACH_BLOCK(block, region) {
        if (block != region->first || (!entry_is_implied && (block->argument_count || !block->first)))
            print_block_head(printer, block);
        MLIR_EACH_OP(op, block)
            print_op(printer, op);
    }
    indent(printer, --printer->depth);
    put_char(printer->out, '}');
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
static void put_dictionary(Printer *printer, const Custom *custom, const char *opening)
{
    bool is_open = false;
    for (uint32_t i = 0; i < custom->op->attr_count; i++) {
        const MlirNamedAttr *attr = &custom->op->attrs[i];
        if (is_spelt_by_syntax(custom->shape, attr->name) || is_spelt_as_decoration(custom->op, attr->name))
            continue;
        put(printer->out, is_open ? ", " : opening);
        mlir_put_named_attr(&printer->base, attr);
        is_open = true;
    }
    if (is_open)
        put_char(printer->out, '}');
}

static void put_decorations(Printer *printer, const Custom *custom)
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

static void put_parameter(Printer *printer, const MlirType *type, const MlirAttr *dictionaries, uint32_t index)
{
    put_type(printer, type);
    if (dictionaries && index < dictionaries->count && dictionaries->items[index]->count) {
        put_char(printer->out, ' ');
        mlir_put_attr(&printer->base, dictionaries->items[index]);
    }
}

static void put_signature(Printer *printer, const MlirOp *op)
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

static void put_cases(Printer *printer, const Custom *custom)
{
    const MlirOp *op = custom->op;
    const MlirAttr *literals = mlir_get_str(op, mlir_argument_name(&custom->shape->arguments[1]));
    for (uint32_t i = 0; i < op->successor_count; i++) {
        put(printer->out, i ? ",\n" : "\n");
        indent(printer, printer->depth + 1);
        if (i)
            put_signed(printer->out, mlir_signed_value(literals->type->element, mlir_dense_element(literals, i - 1)));
        put(printer->out, i ? ": " : "default: ");
        put_successor(printer, &op->successors[i]);
    }
    put_char(printer->out, '\n');
    indent(printer, printer->depth);
}

static void put_case_regions(Printer *printer, const MlirOp *op)
{
    const MlirAttr *cases = mlir_get(op, "cases");
    for (uint32_t i = 0; i <= cases->count; i++) {
        put_char(printer->out, '\n');
        indent(printer, printer->depth);
        if (i < cases->count)
            put_format(printer->out, "case %lld ", (long long)cases->elements[i]);
        else
            put(printer->out, "default ");
        print_region(printer, &op->regions[i < cases->count ? i + 1 : 0], false);
    }
}

/* (%argument = %value, ...) */
static void put_initial_values(Printer *printer, MlirValue *const *arguments, MlirValue *const *values, uint32_t count)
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

static void put_loop_head(Printer *printer, const MlirOp *op)
{
    static const char before_bound[][8] = {" = ", " to ", " step "};
    MlirValue *const *arguments = mlir_body(op)->arguments;
    put_value(printer, arguments[0]);
    for (size_t i = 0; i < COUNT_OF(before_bound); i++) {
        put(printer->out, before_bound[i]);
        put_value(printer, op->operands[i]);
    }
    if (op->result_count) {
        put(printer->out, " iter_args");
        put_initial_values(printer, arguments + 1, op->operands + COUNT_OF(before_bound), op->result_count);
        put(printer->out, " -> ");
        put_arrow_results(printer, op);
    }
    if (arguments[0]->type->kind != MLIR_TYPE_INDEX) {
        put(printer->out, " : ");
        put_type(printer, arguments[0]->type);
    }
}

static void put_indices(Printer *printer, const MlirOp *op)
{
    const MlirAttr *indices = mlir_get(op, "rawConstantIndices");
    for (uint32_t i = 0, operand = 1; i < indices->count; i++) {
        mlir_put_comma(printer->out, i);
        if (indices->elements[i] == MLIR_DYNAMIC_INDEX)
            put_value(printer, op->operands[operand++]);
        else
            put_unsigned(printer->out, indices->elements[i]);
    }
}

static void put_next_region(Printer *printer, Custom *custom)
{
    bool is_module = custom->op->code == MLIR_module || custom->op->code == MLIR_builtin_module;
    print_region(printer, &custom->op->regions[custom->next_region++], custom->arguments_named || is_module);
    custom->arguments_named = false;
}

static void put_piece(Printer *printer, Custom *custom, MlirPiece piece)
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
    case MLIR_PIECE_WRAPPED: print_generic(printer, mlir_body(op)->first); break;
    case MLIR_PIECE_POINTEE: put_type(printer, op->operands[0]->type->element); break;
    case MLIR_PIECE_VALUE_POINTER:
    case MLIR_PIECE_STORAGE_CLASS: break;
    case MLIR_PIECE_BODY:
    case MLIR_PIECE_ELSE:
        if (op->region_count && op->regions[custom->next_region].first) {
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
            put_initial_values(printer, mlir_body(op)->arguments, op->operands, op->operand_count);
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
        if (!mlir_is_bool(op->operands[0]->type)) {
            put_type(printer, op->operands[0]->type);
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

static void put_type_directive(Printer *printer, const Custom *custom, char which)
{
    const MlirOp *op = custom->op;
    switch (which) {
    case '*': put_types(printer, op->operands, op->operand_count); break;
    case 'r': put_result_types(printer, op); break;
    case 'R': put_arrow_results(printer, op); break;
    case 'f':
        put_char(printer->out, '(');
        put_types(printer, op->operands, op->operand_count);
        put(printer->out, ") -> ");
        put_arrow_results(printer, op);
        break;
    default: put_types(printer, op->operands + custom->ranges[which - '0'].first, custom->ranges[which - '0'].count);
    }
}

static void put_attr_directive(Printer *printer, const Custom *custom, char directive, const MlirArgument *argument)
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

static void print_custom(Printer *printer, Custom *custom)
{
    const MlirOp *op = custom->op;
    Text *out = printer->out;
    const MlirOpInfo *info = mlir_info(op->code);
    out->next = (char *)memcpy(text_reserve(out, sizeof info->name), info->name, sizeof info->name) + info->name_size;
    for (const char *at = custom->shape->syntax; *at; at++) {
        switch (*at) {
        case '%':
            if (*++at == '*')
                put_values(printer, op->operands, op->operand_count);
            else
                put_values(printer, op->operands + custom->ranges[*at - '0'].first, custom->ranges[*at - '0'].count);
            break;
        case '!': put_type_directive(printer, custom, *++at); break;
        case '^': put_successor(printer, &op->successors[custom->next_successor++]); break;
        case '&':
            if (op->attr_count)
                put_dictionary(printer, custom, " {");
            break;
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
                mlir_put_string(out, mlir_enum_name(KindStorageClass, op->operands[*++at - '0']->type->storage_class));
            break;
        default: put_char(out, *at);
        }
    }
}

/* The generic form lists the successors' arguments among the operands, and says in attributes how many each has. */
static void put_segment_sizes(Printer *printer, const MlirOp *op)
{
    bool is_switch = op->code == MLIR_Switch || op->code == MLIR_cf_switch || op->code == MLIR_llvm_switch;
    uint32_t later = 0;
    for (uint32_t i = 1; i < op->successor_count; i++)
        later += op->successors[i].argument_count;
    put_format(printer->out, "operandSegmentSizes = array<i32: 1, %u, %u>", op->successors->argument_count, later);
    if (!is_switch)
        return;
    put(printer->out, ", case_operand_segments = array<i32");
    for (uint32_t i = 1; i < op->successor_count; i++) {
        put(printer->out, i > 1 ? ", " : ": ");
        put_unsigned(printer->out, op->successors[i].argument_count);
    }
    put_char(printer->out, '>');
}

static void put_all_operands(Printer *printer, const MlirOp *op,
                             void (*put_list)(Printer *, MlirValue *const *, uint32_t))
{
    uint32_t count = op->operand_count;
    put_char(printer->out, '(');
    put_list(printer, op->operands, count);
    for (uint32_t i = 0; i < op->successor_count; i++) {
        const MlirSuccessor *successor = &op->successors[i];
        mlir_put_comma(printer->out, count && successor->argument_count);
        put_list(printer, successor->arguments, successor->argument_count);
        count += successor->argument_count;
    }
    put_char(printer->out, ')');
}

static void print_generic(Printer *printer, const MlirOp *op)
{
    Text *out = printer->out;
    mlir_put_string(out, mlir_op_name(printer->base.tree, op));
    put_all_operands(printer, op, put_values);
    for (uint32_t i = 0; i < op->successor_count; i++) {
        put(out, i ? ", " : "[");
        put_label(printer, op->successors[i].block);
    }
    put(out, op->successor_count ? "]" : "");
    for (uint32_t i = 0; i < op->region_count; i++) {
        put(out, i ? ", " : " (");
        print_region(printer, &op->regions[i], false);
    }
    put(out, op->region_count ? ")" : "");
    bool has_segments = op->code < MLIR_CODE_COUNT && op->successor_count && op->operand_count;
    if (op->attr_count || has_segments) {
        put(out, " {");
        if (has_segments)
            put_segment_sizes(printer, op);
        for (uint32_t i = 0; i < op->attr_count; i++) {
            mlir_put_comma(out, i + has_segments);
            mlir_put_named_attr(&printer->base, &op->attrs[i]);
        }
        put_char(out, '}');
    }
    put(out, " : ");
    put_all_operands(printer, op, put_types);
    put(out, " -> ");
    put_arrow_results(printer, op);
}

/* False if the op needs the generic form. */
static bool begin_custom(Custom *custom, const MlirOp *op)
{
    custom->op = op;
    custom->shape = mlir_shape(op->code);
    custom->next_successor = custom->next_region = 0;
    custom->arguments_named = false;
    const char *syntax = custom->shape->syntax;
    if (op->code >= MLIR_CODE_COUNT || !mlir_operand_ranges(custom->shape, op->operand_count, custom->ranges))
        return false;
    /* MLIR 22 cannot read its own custom form of a chain without indices, and llvm.switch has a syntax of its own. */
    if ((op->code == MLIR_AccessChain && op->operand_count == 1) || op->code == MLIR_llvm_switch)
        return false;
    for (uint32_t i = 0; i < op->attr_count; i++)
        if (!is_spelt_by_syntax(custom->shape, op->attrs[i].name))
            return strchr(syntax, '&') || strstr(syntax, "$A") || strstr(syntax, "$D");
    return true;
}

static void print_op(Printer *printer, const MlirOp *op)
{
    mlir_prefetch_after(op);
    Text *out = printer->out;
    indent(printer, printer->depth);
    for (uint32_t i = 0; i < op->result_count; i++) {
        mlir_put_comma(out, i);
        put_value(printer, &op->results[i]);
    }
    if (op->result_count)
        put(out, " = ");

    uint32_t value_count = printer->value_count, block_count = printer->block_count;
    Custom custom;
    if (begin_custom(&custom, op))
        print_custom(printer, &custom);
    else
        print_generic(printer, op);
    if (custom.shape->flags & MLIR_ISOLATED) {
        printer->value_count = value_count;
        printer->block_count = block_count;
    }
    if (op->location)
        mlir_put_location(out, op->location);
    put_char(out, '\n');
}

static void prepare_attr(MlirPrinter *printer, const MlirAttr *attr)
{
    if (attr->type)
        mlir_prepare_type(printer, attr->type);
    for (uint32_t i = 0; attr->kind == MLIR_ATTR_ARRAY && i < attr->count; i++)
        prepare_attr(printer, attr->items[i]);
    for (uint32_t i = 0; (attr->kind == MLIR_ATTR_DICTIONARY || attr->kind == MLIR_ATTR_RECORD) && i < attr->count; i++)
        prepare_attr(printer, attr->entries[i].value);
}

/* Aliases must come before the ops, and only for types in use: the tree may hold others that MLIR would refuse. */
static void print_aliases(MlirPrinter *printer)
{
    const MlirTree *tree = printer->tree;
    bool may_need_any = false;
    for (uint32_t i = 0; i < tree->types.count; i++)
        may_need_any |= mlir_type_is_large(tree->types.items[i]);
    if (!may_need_any)
        return;
    MLIR_EACH_NESTED(op, tree->top->region->op) {
        for (uint32_t i = 0; i < op->result_count; i++)
            mlir_prepare_type(printer, op->results[i].type);
        for (uint32_t i = 0; i < op->attr_count; i++)
            prepare_attr(printer, op->attrs[i].value);
        for (uint32_t i = 0; i < op->region_count; i++)
            MLIR_EACH_BLOCK(block, &op->regions[i])
                for (uint32_t j = 0; j < block->argument_count; j++)
                    mlir_prepare_type(printer, block->arguments[j]->type);
    }
}

void mlir_print(const MlirTree *tree, Text *out)
{
    Arena *arena = arena_new(tree->job);
    Printer printer = {
        .base = {.tree = tree,
                 .arena = arena,
                 .out = out,
                 .aliases = out,
                 .spelling = text_in(arena),
                 .spellings = NEW_ARRAY(arena, Str, tree->types.count),
                 .open_at = NEW_ARRAY(arena, uint32_t, tree->types.count)},
        .out = out,
        .value_numbers = NEW_ARRAY(arena, uint32_t, tree->value_count),
        .block_numbers = NEW_ARRAY(arena, uint32_t, tree->block_count),
    };
    print_aliases(&printer.base);
    MLIR_EACH_OP(op, tree->top)
        print_op(&printer, op);
    arena_free(arena);
}
