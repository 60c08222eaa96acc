/* What the syntax strings of the gpu, memref, vector and affine dialects leave to code: see MLIR_PIECE_OWN. */
#include "mlir/parse/parser.h"
#include "mlir/tree/shaped.h"

enum { MOST_NAMED_ELEMENTS = 1 << 16 };

static const MlirType *i64_type(Parser *p)
{
    return mlir_integer_type(p->tree, 64, MLIR_SIGNLESS);
}

static const MlirType *type_of(const Parser *p, const Draft *draft, uint32_t argument)
{
    return draft_use(p, draft, argument)->type;
}

/* mixed-list = "[" (use | NUMBER),* "]", or the same in parentheses. It fills the first pair of a list of operands and
 * an array of sizes that is still open; the array has MLIR_DYNAMIC for each operand. */
void mlir_parse_mixed_list(Parser *p, Draft *draft)
{
    const MlirArgument *sizes = draft->shape->arguments;
    while (sizes->form != MLIR_FORM_SIZES || draft_attr(p, draft, mlir_argument_name(sizes)))
        sizes++;
    uint32_t first = p->uses.count, mark = p->numbers.count;
    char closing = accept(p, '(') ? ')' : ']';
    if (closing == ']')
        expect(p, '[');
    EACH_ITEM(p, closing) {
        uint64_t number = (uint64_t)MLIR_DYNAMIC;
        if (peek(p) == '%')
            mlir_parse_use(p);
        else
            number = mlir_parse_i64(p);
        vec_push(p->scratch, &p->numbers, number);
    }
    draft->ranges[sizes - 1 - draft->shape->arguments] = (MlirOperandRange){first, p->uses.count - first};
    push_attr(p, mlir_argument_name(sizes), mlir_pop_elements(p, mark, MLIR_ATTR_DENSE_ARRAY, i64_type(p)));
}

/* The generic form says how many operands each argument has. */
static void add_segment_sizes(Parser *p, const Draft *draft)
{
    uint32_t mark = p->numbers.count;
    MLIR_EACH_ARGUMENT(argument, draft->shape)
        if (mlir_is_value(argument))
            vec_push(p->scratch, &p->numbers, draft->ranges[argument - draft->shape->arguments].count);
    push_attr(p, STR("operandSegmentSizes"), mlir_pop_elements(p, mark, MLIR_ATTR_DENSE_ARRAY, mlir_i32_type(p->tree)));
}

static void type_indices(Parser *p, const Draft *draft, uint32_t argument)
{
    for (uint32_t i = 0; i < draft->ranges[argument].count; i++)
        draft_use(p, draft, argument)[i].type = mlir_index_type(p->tree);
}

/* --- gpu --- */

/* ("<" attribute ">")? ("[" attribute,* "]")? */
static void parse_module_targets(Parser *p)
{
    if (accept(p, '<')) {
        push_attr(p, STR("offloadingHandler"), mlir_parse_attr(p));
        expect(p, '>');
    }
    if (peek(p) == '[')
        push_attr(p, STR("targets"), mlir_parse_attr(p));
}

/* attributions = (KEYWORD parameters)? They are further arguments of the body. Returns how many. */
static uint32_t parse_attributions(Parser *p, const char *keyword, Str attrs_name)
{
    uint32_t types = p->types.count, before = p->arguments.count;
    if (mlir_accept_word(p, keyword))
        mlir_parse_parameters(p, attrs_name, true);
    p->types.count = types;
    return p->arguments.count - before;
}

static void parse_kernel_head(Parser *p)
{
    uint32_t count = parse_attributions(p, "workgroup", STR("workgroup_attrib_attrs"));
    push_attr(p, STR("workgroup_attributions"), mlir_number_attr(p->tree, i64_type(p), count));
    parse_attributions(p, "private", STR("private_attrib_attrs"));
    if (mlir_accept_word(p, "kernel"))
        push_attr(p, STR("gpu.kernel"), mlir_unit_attr());
}

/* --- memref --- */

/* STRING? "constant"? SYMBOL ":" type ("=" ("uninitialized" | elements))? */
static void parse_global(Parser *p)
{
    if (peek(p) == '"')
        push_attr(p, STR("sym_visibility"), mlir_string_attr(p->tree, mlir_parse_string(p)));
    if (mlir_accept_word(p, "constant"))
        push_attr(p, STR("constant"), mlir_unit_attr());
    push_attr(p, STR("sym_name"), mlir_string_attr(p->tree, mlir_parse_symbol(p)));
    expect(p, ':');
    const MlirType *type = mlir_parse_type(p);
    push_attr(p, STR("type"), mlir_type_attr(p->tree, type));
    if (type->kind != MLIR_TYPE_MEMREF || !accept(p, '='))
        return;
    MlirType tensor = {.kind = MLIR_TYPE_SHAPED, .name = STR("tensor"), .element = type->element};
    tensor.shape = type->shape;
    tensor.rank = type->rank;
    Str word = mlir_parse_word(p, "dense<...> or 'uninitialized'");
    push_attr(p, STR("initial_value"),
              str_is(word, "uninitialized") ? mlir_unit_attr()
                                            : mlir_parse_dense(p, word, mlir_type(p->tree, &tensor)));
}

/* --- vector --- */

/* A vector whose first dimension is `first`, and whose others are those of `rest` from `skipped` on. */
static const MlirType *vector_led_by(Parser *p, int64_t first, const MlirType *rest, uint32_t skipped)
{
    uint32_t rank = 1 + mlir_rank(rest) - MIN(skipped, mlir_rank(rest));
    const MlirType *element = rest->element ? rest->element : rest;
    if (rank == 1 && first > 0 && first <= UINT32_MAX)
        return mlir_vector_type(p->tree, element, (uint32_t)first);
    int64_t *shape = NEW_ARRAY(p->scratch, int64_t, rank);
    for (uint32_t i = 0; i < rank; i++)
        shape[i] = i ? mlir_dimension(rest, skipped + i - 1) : first;
    MlirType model = {
        .kind = MLIR_TYPE_SHAPED, .name = STR("vector"), .element = element, .shape = shape, .rank = rank};
    return mlir_type(p->tree, &model);
}

static const MlirType *vector_operand(Parser *p, const Draft *draft, uint32_t least_rank)
{
    const MlirType *type = type_of(p, draft, 0);
    if (!mlir_is_vector(type) || mlir_rank(type) < least_rank)
        mlir_error_at(p, draft->name, "%.*s needs a vector here, not %s", STR_ARG(draft->name),
                      mlir_type_text(p->tree, type));
    return type;
}

static void push_element_types(Parser *p, const Draft *draft)
{
    const MlirType *vector = vector_operand(p, draft, 0);
    if (mlir_element_count(vector) > MOST_NAMED_ELEMENTS)
        mlir_error_at(p, draft->name, "the vector must have a fixed number of elements, %u at most",
                      MOST_NAMED_ELEMENTS);
    for (uint64_t i = mlir_element_count(vector); i; i--)
        push_type(p, vector->element);
}

/* The custom form has strings where the generic one has #vector.iterator_type. */
static void convert_iterator_types(Parser *p, const Draft *draft)
{
    for (uint32_t i = draft->marks.attrs; i < p->attrs.count; i++) {
        const MlirAttr *list = p->attrs.items[i].value;
        if (!str_is(p->attrs.items[i].name, "iterator_types") || list->kind != MLIR_ATTR_ARRAY)
            continue;
        const MlirAttr **items = NEW_ARRAY(p->tree->arena, const MlirAttr *, list->count);
        for (uint32_t j = 0; j < list->count; j++) {
            uint32_t kind;
            if (list->items[j]->kind != MLIR_ATTR_STRING ||
                !mlir_enum_value(MLIR_KIND_ITERATOR, list->items[j]->text, &kind))
                mlir_error_at(p, draft->name, "each of the iterator_types is \"parallel\" or \"reduction\"");
            items[j] = mlir_enum_attr(p->tree, MLIR_KIND_ITERATOR, kind);
        }
        p->attrs.items[i].value = mlir_array_attr(p->tree, items, list->count);
    }
}

/* By default a transfer runs along the last dimensions, and may leave the bounds in each. */
static void finish_transfer(Parser *p, const Draft *draft, uint32_t base, const MlirType *vector)
{
    const MlirType *source = type_of(p, draft, base);
    uint32_t rank = mlir_rank(vector), inner = source->element ? mlir_rank(source->element) : 0;
    if (inner > rank || !source->element)
        mlir_error_at(p, draft->name, "%s cannot be moved to or from %s", mlir_type_text(p->tree, vector),
                      mlir_type_text(p->tree, source));
    rank -= inner;
    if (!draft_attr(p, draft, STR("permutation_map")))
        push_attr(p, STR("permutation_map"), mlir_minor_identity_map(p, source->rank, MIN(rank, source->rank)));
    if (!draft_attr(p, draft, STR("in_bounds"))) {
        const MlirAttr **items = NEW_ARRAY(p->tree->arena, const MlirAttr *, rank);
        for (uint32_t i = 0; i < rank; i++)
            items[i] = mlir_number_attr(p->tree, mlir_bool_type(p->tree), 0);
        push_attr(p, STR("in_bounds"), mlir_array_attr(p->tree, items, rank));
    }
    type_indices(p, draft, base + 1);
    add_segment_sizes(p, draft);
    if (draft->code == MLIR_vector_transfer_write && source->kind == MLIR_TYPE_SHAPED)
        push_type(p, source);
}

/* The region of a vector.mask implies a yield of its op's results. */
static void finish_mask(Parser *p)
{
    MlirRegion *region = &vec_last(&p->regions);
    MlirBlock *block = region->first ? region->first : mlir_block_new(p->tree, region);
    MlirOp *masked = block->last;
    if (masked && masked->code == MLIR_vector_yield)
        return;
    MlirOp *yield = mlir_op_new(p->tree, MLIR_vector_yield, masked ? masked->result_count : 0, 0);
    for (uint32_t i = 0; i < yield->operand_count; i++)
        mlir_operands(yield)[i] = &masked->results[i];
    yield->offset = masked ? masked->offset : 0;
    mlir_append(block, yield);
}

void mlir_parse_own_piece(Parser *p, Draft *draft)
{
    switch (mlir_info(draft->code)->shape) {
    case MLIR_SHAPE_GPU_MODULE: parse_module_targets(p); break;
    case MLIR_SHAPE_GPU_FUNCTION: parse_kernel_head(p); break;
    case MLIR_SHAPE_GPU_SHUFFLE:
    case MLIR_SHAPE_GPU_ROTATE:
        push_type(p, p->uses.items[draft->marks.uses].type);
        push_type(p, mlir_bool_type(p->tree));
        break;
    case MLIR_SHAPE_MEMREF_GLOBAL: parse_global(p); break;
    case MLIR_SHAPE_MEMREF_STORE: draft_use(p, draft, 0)->type = type_of(p, draft, 1)->element; break;
    case MLIR_SHAPE_MEMREF_TRANSPOSE:
        push_attr(p, STR("permutation"), mlir_parse_affine(p, MLIR_ATTR_AFFINE_MAP));
        break;
    case MLIR_SHAPE_VECTOR_TO_ELEMENTS: push_element_types(p, draft); break;
    case MLIR_SHAPE_VECTOR_DEINTERLEAVE: push_type(p, p->types.items[draft->marks.types]); break;
    case MLIR_SHAPE_VECTOR_SHUFFLE:
        push_type(p, vector_led_by(p, draft_attr(p, draft, STR("mask"))->count, vector_operand(p, draft, 0), 1));
        break;
    case MLIR_SHAPE_VECTOR_OUTER_PRODUCT:
        push_type(p, vector_led_by(p, mlir_dimension(vector_operand(p, draft, 1), 0), type_of(p, draft, 1), 0));
        break;
    case MLIR_SHAPE_VECTOR_SCAN:
        push_type(p, type_of(p, draft, 1));
        push_type(p, type_of(p, draft, 2));
        break;
    case MLIR_SHAPE_VECTOR_CONTRACT: convert_iterator_types(p, draft); break;
    case MLIR_SHAPE_VECTOR_MASKED_LOAD:
    case MLIR_SHAPE_VECTOR_MASKED_STORE:
    case MLIR_SHAPE_VECTOR_GATHER:
    case MLIR_SHAPE_VECTOR_SCATTER: type_indices(p, draft, 1); break;
    case MLIR_SHAPE_VECTOR_TRANSFER_READ: finish_transfer(p, draft, 0, vec_last(&p->types)); break;
    case MLIR_SHAPE_VECTOR_TRANSFER_WRITE: finish_transfer(p, draft, 1, type_of(p, draft, 0)); break;
    case MLIR_SHAPE_VECTOR_MASK: finish_mask(p); break;
    case MLIR_SHAPE_AFFINE_LOAD:
    case MLIR_SHAPE_AFFINE_STORE: mlir_parse_affine_indices(p, draft); break;
    case MLIR_SHAPE_AFFINE_FOR:
        mlir_parse_affine_loop_head(p, draft);
        add_segment_sizes(p, draft);
        break;
    case MLIR_SHAPE_AFFINE_LINEARIZE: /* Its word only allows more, and MLIR takes no attribute for it. */
        if (p->types.count == draft->marks.types)
            mlir_accept_word(p, "disjoint");
        else
            add_segment_sizes(p, draft);
        break;
    default: add_segment_sizes(p, draft);
    }
}
