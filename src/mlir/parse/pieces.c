/* The pieces of custom forms that no directive covers: see MlirPiece. */
#include "mlir/parse/parser.h"

/* The arguments of scf.for. */
enum { FOR_LOWER, FOR_UPPER, FOR_STEP, FOR_CARRIED };

/* decorations = ("bind" "(" NUMBER "," NUMBER ")")? ("built_in" "(" STRING ")")? entries? */
static void parse_decorations(Parser *p)
{
    if (mlir_accept_word(p, "bind")) {
        expect(p, '(');
        push_attr(p, STR("descriptor_set"), mlir_parse_short_attr(p, MLIR_FORM_NUMBER, KindNone));
        expect(p, ',');
        push_attr(p, STR("binding"), mlir_parse_short_attr(p, MLIR_FORM_NUMBER, KindNone));
        expect(p, ')');
    }
    if (mlir_accept_word(p, "built_in")) {
        expect(p, '(');
        push_attr(p, STR("built_in"), mlir_parse_short_attr(p, MLIR_FORM_STRING, KindNone));
        expect(p, ')');
    }
    if (peek(p) == '{')
        mlir_parse_entries(p);
}

/* parameters = "(" ((VALUE ":")? type entries? location?),* ")". Their attributes become the op's, under `name`. */
void mlir_parse_parameters(Parser *p, Str name, bool may_be_named)
{
    static const MlirAttr no_entries = {.kind = MLIR_ATTR_DICTIONARY};
    uint32_t mark = p->items.count;
    bool has_entries = false;
    expect(p, '(');
    bool are_named = may_be_named && peek(p) == '%';
    EACH_ITEM(p, ')') {
        NamedArgument argument = {0};
        if (are_named) {
            argument.name = mlir_parse_local_name(p, '%');
            expect(p, ':');
        }
        argument.type = mlir_parse_type(p);
        push_type(p, argument.type);
        const MlirAttr *entries = peek(p) == '{' ? mlir_parse_attr(p) : &no_entries;
        has_entries |= entries->count != 0;
        vec_push(p->scratch, &p->items, entries);
        argument.location = mlir_parse_location(p);
        if (are_named)
            vec_push(p->scratch, &p->arguments, argument);
    }
    if (has_entries)
        push_attr(p, name, mlir_pop_array(p, mark));
    p->items.count = mark;
}

/* signature = parameters ("->" (parameters | type))? */
static void parse_signature(Parser *p)
{
    uint32_t mark = p->types.count;
    mlir_parse_parameters(p, STR("arg_attrs"), true);
    uint32_t input_count = p->types.count - mark;
    if (mlir_accept_arrow(p)) {
        if (peek(p) == '(')
            mlir_parse_parameters(p, STR("res_attrs"), false);
        else
            push_type(p, mlir_parse_type(p));
    }
    push_attr(p, STR("function_type"), mlir_type_attr(p->tree, mlir_pop_function_type(p, mark, input_count)));
}

/* The custom form of a module implies its block, and that of an scf or affine op a yield of nothing. */
static void parse_region(Parser *p, const Draft *draft)
{
    mlir_parse_region(p, draft);
    uint32_t code = draft->code;
    bool is_affine = code == MLIR_affine_for || code == MLIR_affine_if;
    bool yields = is_affine || code == MLIR_scf_if || code == MLIR_scf_for || code == MLIR_scf_index_switch;
    MlirRegion *region = &vec_last(&p->regions);
    if (!region->first && (yields || draft->shape->flags & MLIR_ISOLATED))
        mlir_block_new(p->tree, region);
    if (yields && !(region->last->last && mlir_shape(region->last->last->code)->flags & MLIR_TERMINATOR))
        mlir_op_add(p->tree, region->last, is_affine ? MLIR_affine_yield : MLIR_scf_yield, NULL, NULL, 0)->offset =
            (uint32_t)(draft->name.data - p->start);
}

static void parse_optional_region(Parser *p, const Draft *draft, bool is_there)
{
    if (is_there)
        parse_region(p, draft);
    else
        vec_push(p->scratch, &p->regions, (MlirRegion){0});
}

/* cases = "default" ":" successor ("," LITERAL ":" successor)* */
static void parse_cases(Parser *p, const Draft *draft)
{
    const MlirType *selector = draft_use(p, draft, 0)->type;
    uint32_t mark = p->numbers.count;
    mlir_expect_word(p, "default");
    expect(p, ':');
    mlir_parse_successor(p);
    while (accept(p, ',')) {
        /* MLIR prints a negative case as the unsigned number of the same bits. */
        const MlirType *signless = mlir_integer_type(p->tree, MIN(mlir_number_width(selector), 64), MLIR_SIGNLESS);
        uint64_t bits = mlir_literal_bits(p, mlir_parse_literal(p), signless);
        vec_push(p->scratch, &p->numbers, bits);
        expect(p, ':');
        mlir_parse_successor(p);
    }
    if (p->numbers.count == mark)
        return;
    const MlirType *type = mlir_vector_type(p->tree, selector, p->numbers.count - mark);
    push_attr(p, mlir_argument_name(&draft->shape->arguments[1]), mlir_pop_elements(p, mark, MLIR_ATTR_DENSE, type));
}

/* case-regions = ("case" LITERAL region)* "default" region. The default is the op's first region. */
static void parse_case_regions(Parser *p, const Draft *draft)
{
    const MlirType *i64 = mlir_integer_type(p->tree, 64, MLIR_SIGNLESS);
    uint32_t mark = p->numbers.count;
    parse_optional_region(p, draft, false);
    while (mlir_accept_word(p, "case")) {
        uint64_t bits = mlir_literal_bits(p, mlir_parse_literal(p), i64);
        vec_push(p->scratch, &p->numbers, bits);
        parse_region(p, draft);
    }
    push_attr(p, STR("cases"), mlir_pop_elements(p, mark, MLIR_ATTR_DENSE_ARRAY, i64));
    mlir_expect_word(p, "default");
    parse_region(p, draft);
    p->regions.items[draft->marks.regions] = vec_pop(&p->regions);
}

/* binding = VALUE "=" use. The argument gets its type from the use: see type_arguments. */
static void parse_binding(Parser *p)
{
    NamedArgument argument = {.name = mlir_parse_local_name(p, '%')};
    vec_push(p->scratch, &p->arguments, argument);
    expect(p, '=');
    mlir_parse_use(p);
}

static MlirOperandRange parse_bindings(Parser *p)
{
    uint32_t first = p->uses.count;
    if (accept(p, '('))
        EACH_ITEM(p, ')')
            parse_binding(p);
    return (MlirOperandRange){first, p->uses.count - first};
}

/* The named arguments of an scf loop match its last uses. */
static void type_arguments(Parser *p, const Draft *draft)
{
    uint32_t use = p->uses.count;
    for (uint32_t i = p->arguments.count; i-- > draft->marks.arguments;)
        p->arguments.items[i].type = p->uses.items[--use].type;
}

/* iter-args = ("iter_args" bindings "->" result-types)? */
MlirOperandRange mlir_parse_iter_args(Parser *p, const Draft *draft)
{
    if (!mlir_accept_word(p, "iter_args"))
        return (MlirOperandRange){p->uses.count, 0};
    MlirOperandRange carried = parse_bindings(p);
    if (!mlir_accept_arrow(p))
        mlir_expected(p, "'->'");
    mlir_parse_result_types(p);
    if (p->types.count - draft->marks.types != carried.count)
        mlir_error_at(p, draft->name, "the loop needs one type for each of its %u iter_args", carried.count);
    for (uint32_t i = 0; i < carried.count; i++)
        p->uses.items[carried.first + i].type = p->types.items[draft->marks.types + i];
    return carried;
}

/* loop-head = binding "to" use "step" use iter-args (":" type)? */
static void parse_loop_head(Parser *p, Draft *draft)
{
    for (uint32_t i = FOR_LOWER; i <= FOR_STEP; i++)
        draft->ranges[i] = (MlirOperandRange){p->uses.count + i, 1};
    parse_binding(p);
    mlir_expect_word(p, "to");
    mlir_parse_use(p);
    mlir_expect_word(p, "step");
    mlir_parse_use(p);
    draft->ranges[FOR_CARRIED] = mlir_parse_iter_args(p, draft);
    const MlirType *type = accept(p, ':') ? mlir_parse_type(p) : mlir_index_type(p->tree);
    for (uint32_t i = FOR_LOWER; i <= FOR_STEP; i++)
        draft_use(p, draft, i)->type = type;
}

/* The op in generic form, and a yield of its result. */
static void parse_wrapped(Parser *p, const Draft *draft)
{
    MlirRegion region = {0};
    MlirBlock *block = mlir_block_new(p->tree, &region);
    mlir_descend(p);
    MlirOp *op = mlir_parse_generic(p);
    ascend(p);
    if (op->result_count != 1 || op->control->successor_count)
        mlir_error_at(p, draft->name, "%.*s wraps an op of one result", STR_ARG(draft->name));
    mlir_append(block, op);
    mlir_op_add(p->tree, block, MLIR_mlir_yield, NULL, (MlirValue *[]){op->results}, 1)->offset = op->offset;
    push_type(p, op->results[0].type);
    vec_push(p->scratch, &p->regions, region);
}

/* Elements of a tensor, and arrays, are followed by the result's type. */
static void parse_constant_type(Parser *p, const Draft *draft)
{
    const MlirAttr *value = draft_attr(p, draft, STR("value"));
    const MlirType *type = value->kind == MLIR_ATTR_TYPE ? NULL : value->type;
    if (!type || str_is(type->name, "tensor") || peek(p) == ':') {
        expect(p, ':');
        type = mlir_parse_type(p);
    }
    push_type(p, type);
}

static void parse_pointee(Parser *p, const Draft *draft)
{
    const MlirType *pointee = mlir_parse_type(p);
    for (uint32_t i = 0; i < (draft->code == MLIR_CopyMemory ? 2 : 1); i++)
        draft_use(p, draft, i)->type = mlir_pointer_type(p->tree, pointee, draft->storage_classes[i]);
}

static void parse_select_types(Parser *p, const Draft *draft)
{
    const MlirType *first = mlir_parse_type(p);
    bool has_two = accept(p, ',');
    draft_use(p, draft, 0)->type = has_two ? first : mlir_bool_type(p->tree);
    push_type(p, has_two ? mlir_parse_type(p) : first);
}

void mlir_parse_piece(Parser *p, Draft *draft, MlirPiece piece)
{
    switch (piece) {
    case MLIR_PIECE_ATTRIBUTES:
        if (mlir_accept_word(p, "attributes"))
            mlir_parse_entries(p);
        break;
    case MLIR_PIECE_VISIBILITY:
        if (is_letter(peek(p)))
            push_attr(p, STR("sym_visibility"), mlir_string_attr(p->tree, mlir_parse_word(p, "a visibility")));
        break;
    case MLIR_PIECE_REGION:
        type_arguments(p, draft);
        parse_region(p, draft);
        break;
    case MLIR_PIECE_BODY: parse_optional_region(p, draft, peek(p) == '{'); break;
    case MLIR_PIECE_ELSE: parse_optional_region(p, draft, mlir_accept_word(p, "else")); break;
    case MLIR_PIECE_CASE_REGIONS: parse_case_regions(p, draft); break;
    case MLIR_PIECE_WRAPPED: parse_wrapped(p, draft); break;
    case MLIR_PIECE_DECORATIONS: parse_decorations(p); break;
    case MLIR_PIECE_SIGNATURE: parse_signature(p); break;
    case MLIR_PIECE_INITIAL_VALUES: draft->ranges[0] = parse_bindings(p); break;
    case MLIR_PIECE_LOOP_HEAD: parse_loop_head(p, draft); break;
    case MLIR_PIECE_CASES: parse_cases(p, draft); break;
    case MLIR_PIECE_CONSTANT_TYPE: parse_constant_type(p, draft); break;
    case MLIR_PIECE_SELECT_TYPES: parse_select_types(p, draft); break;
    case MLIR_PIECE_POINTEE: parse_pointee(p, draft); break;
    case MLIR_PIECE_VALUE_POINTER: {
        const MlirType *component =
            mlir_scalar_of(draft->ranges[1].count ? draft_use(p, draft, 1)->type : vec_last(&p->types));
        draft_use(p, draft, 0)->type = mlir_pointer_type(p->tree, component, draft->storage_classes[0]);
        break;
    }
    case MLIR_PIECE_OWN: mlir_parse_own_piece(p, draft); break;
    case MLIR_PIECE_MIXED_LIST: mlir_parse_mixed_list(p, draft); break;
    case MLIR_PIECE_GENERIC:
    case MLIR_PIECE_INDICES:
    case MLIR_PIECE_STORAGE_CLASS: break;
    }
}
