/* The file, its ops, regions and blocks, and the generic form. */
#include "mlir/parse/parse.h"
#include "mlir/parse/parser.h"

static void parse_op(Parser *p, MlirBlock *block);

/* Reads a name into its place on the stack: a copy of what was just written would stall the processor. */
static Use *push_use(Parser *p, uint32_t result_index)
{
    vec_reserve(p->scratch, &p->uses, 1);
    Use *use = &p->uses.items[p->uses.count++];
    use->name = mlir_parse_local_name(p, '%');
    use->result_index = result_index;
    use->type = NULL;
    return use;
}

/* use = VALUE ("#" NUMBER)? */
void mlir_parse_use(Parser *p)
{
    Use *use = push_use(p, 0);
    if (peek(p) == '#' && p->at == use->name.data + use->name.size) {
        p->at++;
        use->result_index = mlir_parse_u32(p);
    }
}

/* successor = BLOCK ("(" uses ":" types ")")? */
void mlir_parse_successor(Parser *p)
{
    DraftSuccessor successor = {mlir_name_block(p, mlir_parse_local_name(p, '^'), false), {p->uses.count, 0}};
    if (accept(p, '(')) {
        do
            mlir_parse_use(p);
        while (accept(p, ','));
        successor.uses.count = p->uses.count - successor.uses.first;
        for (uint32_t i = 0; i < successor.uses.count; i++) {
            expect(p, i ? ',' : ':');
            p->uses.items[successor.uses.first + i].type = mlir_parse_type(p);
        }
        expect(p, ')');
    }
    vec_push(p->scratch, &p->successors, successor);
}

static void add_argument(Parser *p, MlirBlock *block, NamedArgument argument)
{
    mlir_define_values(p, argument.name, mlir_block_add_argument(p->tree, block, argument.type, argument.location), 1);
}

/* block-head = BLOCK ("(" (VALUE ":" type location?),* ")")? ":" */
static void parse_block_head(Parser *p, MlirRegion *region)
{
    mlir_block_append(region, mlir_name_block(p, mlir_parse_local_name(p, '^'), true));
    if (accept(p, '(')) {
        EACH_ITEM(p, ')') {
            NamedArgument argument = {.name = mlir_parse_local_name(p, '%')};
            expect(p, ':');
            argument.type = mlir_parse_type(p);
            argument.location = mlir_parse_location(p);
            add_argument(p, region->last, argument);
        }
    }
    expect(p, ':');
}

/* region = "{" op* (block-head op*)* "}" */
void mlir_parse_region(Parser *p, const Draft *draft)
{
    MlirRegion region = {0};
    bool was_in_module = p->in_spirv_module, was_at_file_level = p->at_file_level;
    p->at_file_level &= draft->code == MLIR_builtin_module;
    p->in_spirv_module = draft->code == MLIR_module;
    mlir_descend(p);
    expect(p, '{');
    Scope scope = mlir_open_scope(p);
    if (p->arguments.count > draft->marks.arguments || (peek(p) != '^' && peek(p) != '}'))
        mlir_block_new(p->tree, &region);
    for (uint32_t i = draft->marks.arguments; i < p->arguments.count; i++)
        add_argument(p, region.first, p->arguments.items[i]);
    p->arguments.count = draft->marks.arguments;
    while (!accept(p, '}')) {
        if (peek(p) == '^')
            parse_block_head(p, &region);
        else
            parse_op(p, region.last);
    }
    mlir_close_scope(p, scope, draft->shape->flags & MLIR_ISOLATED);
    ascend(p);
    p->in_spirv_module = was_in_module;
    p->at_file_level = was_at_file_level;
    vec_push(p->scratch, &p->regions, region);
}

static void begin_draft(Parser *p, Draft *draft, uint32_t code, Str name)
{
    draft->code = code;
    draft->shape = mlir_shape(code);
    draft->name = name;
    draft->marks = (Marks){p->uses.count,       p->types.count,   p->attrs.count,
                           p->successors.count, p->regions.count, p->arguments.count};
    memset(draft->ranges, 0, sizeof draft->ranges);
    memset(draft->storage_classes, 0, sizeof draft->storage_classes);
    draft->is_old = false;
}

static MlirValue **resolve(Parser *p, MlirOperandRange uses, MlirValue **operands)
{
    for (uint32_t i = 0; i < uses.count; i++) {
        Use *use = &p->uses.items[uses.first + i];
        use->operand = operands++;
        mlir_resolve_use(p, use, use->operand);
    }
    return operands;
}

static void move_successors(Parser *p, const Draft *draft, MlirOp *op)
{
    const DraftSuccessor *from = &p->successors.items[draft->marks.successors];
    MlirSuccessor *to = mlir_op_add_successors(p->tree, op, p->successors.count - draft->marks.successors);
    for (uint32_t i = 0; i < op->control->successor_count; i++) {
        to[i] = (MlirSuccessor){from[i].block, NEW_UNSET(p->tree->arena, MlirValue *, from[i].uses.count),
                                from[i].uses.count};
        resolve(p, from[i].uses, to[i].arguments);
    }
    p->successors.count = draft->marks.successors;
}

static void move_regions(Parser *p, const Draft *draft, MlirOp *op)
{
    const MlirRegion *from = &p->regions.items[draft->marks.regions];
    MlirRegion *to = mlir_op_add_regions(p->tree, op, p->regions.count - draft->marks.regions);
    for (uint32_t i = 0; i < op->control->region_count; i++) {
        to[i] = (MlirRegion){from[i].first, from[i].last, op};
        MLIR_EACH_BLOCK(block, &to[i])
            block->region = &to[i];
    }
    p->regions.count = draft->marks.regions;
}

/* Makes the op, and pops its parts. */
static MlirOp *finish_draft(Parser *p, const Draft *draft)
{
    uint32_t operand_count = 0;
    for (uint32_t i = 0; i < MLIR_MAX_ARGUMENTS; i++)
        operand_count += draft->ranges[i].count;
    MlirOp *op = mlir_op_new(p->tree, draft->code, operand_count, p->types.count - draft->marks.types);
    op->offset = (uint32_t)(draft->name.data - p->start);
    for (uint32_t i = 0; i < op->result_count; i++)
        op->results[i].type = p->types.items[draft->marks.types + i];
    MlirValue **operands = mlir_operands(op);
    for (const MlirOperandRange *range = draft->ranges; operands != mlir_operands(op) + operand_count; range++)
        operands = resolve(p, *range, operands);
    op->attrs = mlir_pop_entries(p, draft->marks.attrs, draft->name);
    if (p->successors.count > draft->marks.successors)
        move_successors(p, draft, op);
    if (p->regions.count > draft->marks.regions)
        move_regions(p, draft, op);
    p->uses.count = draft->marks.uses;
    p->types.count = draft->marks.types;
    p->arguments.count = draft->marks.arguments;
    return op;
}

/* Removes an attribute of the draft that must be an array<i32> of `count` numbers. */
static const uint64_t *take_sizes(Parser *p, const Draft *draft, const char *name, uint32_t count)
{
    for (uint32_t i = draft->marks.attrs; i < p->attrs.count; i++) {
        const MlirNamedAttr attr = p->attrs.items[i];
        if (str_is(attr.name, name) && attr.value->kind == MLIR_ATTR_DENSE_ARRAY && attr.value->count == count) {
            p->attrs.items[i] = vec_pop(&p->attrs);
            return attr.value->elements;
        }
    }
    mlir_error_at(p, draft->name, "the op needs %s, an array<i32> of %u numbers", name, count);
}

/* A known branch lists its own operand, if it has one, and then its successors' arguments. */
static void share_out_operands(Parser *p, Draft *draft)
{
    enum { OWN, FIRST, LATER, SEGMENTS };
    DraftSuccessor *successors = &p->successors.items[draft->marks.successors];
    uint32_t count = p->successors.count - draft->marks.successors, end = p->uses.count;
    if (!mlir_is_value(&draft->shape->arguments[0])) {
        successors->uses = draft->ranges[0];
        draft->ranges[0].count = 0;
        return;
    }
    const uint64_t *segments = take_sizes(p, draft, "operandSegmentSizes", SEGMENTS);
    bool is_switch = draft->code == MLIR_Switch || draft->code == MLIR_cf_switch;
    const uint64_t *later = is_switch ? take_sizes(p, draft, "case_operand_segments", count - 1) : &segments[LATER];
    draft->ranges[0].count = (uint32_t)segments[OWN];
    uint64_t next = (uint64_t)draft->marks.uses + draft->ranges[0].count;
    for (uint32_t i = 0; i < (is_switch ? count : MIN(count, 2)); i++) {
        successors[i].uses = (MlirOperandRange){(uint32_t)next, (uint32_t)(i ? later[i - 1] : segments[FIRST])};
        next += successors[i].uses.count;
    }
    if (next != end)
        mlir_error_at(p, draft->name, "the sizes of the op's segments do not add up to its operands");
}

/* generic = STRING "(" uses ")" ("[" BLOCK,* "]")? ("<" entries ">")? ("(" region,* ")")? entries? ":" function-type */
MlirOp *mlir_parse_generic(Parser *p)
{
    const char *start = p->at;
    Str name = mlir_parse_string(p), where = {start, name.size + 2};
    if (!name.size || memchr(name.data, '\0', name.size))
        mlir_error_at(p, where, "an op's name cannot be empty or hold a zero byte");
    uint32_t code = str_starts_with(name, "spv.") ? mlir_code_of_spelling(p, name) : MLIR_CODE_COUNT;
    Draft draft;
    begin_draft(p, &draft, code < MLIR_CODE_COUNT ? code : mlir_code_for(p->tree, mlir_modern_prefix(p, name)), where);
    expect(p, '(');
    EACH_ITEM(p, ')')
        mlir_parse_use(p);
    MlirOperandRange uses = draft.ranges[0] = (MlirOperandRange){draft.marks.uses, p->uses.count - draft.marks.uses};
    if (accept(p, '[')) {
        EACH_ITEM(p, ']') {
            MlirBlock *block = mlir_name_block(p, mlir_parse_local_name(p, '^'), false);
            vec_push(p->scratch, &p->successors, (DraftSuccessor){.block = block});
        }
    }
    if (accept(p, '<')) {
        mlir_parse_entries(p);
        expect(p, '>');
    }
    if (accept(p, '('))
        EACH_ITEM(p, ')')
            mlir_parse_region(p, &draft);
    if (peek(p) == '{')
        mlir_parse_entries(p);
    expect(p, ':');
    mlir_parse_operation_type(p, uses);
    if (draft.shape->flags & MLIR_BRANCHES && p->successors.count > draft.marks.successors)
        share_out_operands(p, &draft);
    return finish_draft(p, &draft);
}

COLD _Noreturn static void fail_on_unknown_op(Parser *p, Str name)
{
    Suggestion suggestion = suggestion_for(mlir_modern_prefix(p, name));
    for (uint32_t code = 0; code < MLIR_FIRST_LLVM; code++)
        suggestion_consider(&suggestion, str_of(mlir_ops[code].name));
    if (memchr(name.data, '.', name.size) && !str_starts_with(name, "sp") && !suggestion.best.size)
        mlir_error_at(p, name, "whorl does not know the syntax of %.*s: give it in generic form", STR_ARG(name));
    mlir_error_at(p, name, "there is no op %.*s%s", STR_ARG(name), suggestion_text(p->scratch, &suggestion, ""));
}

/* NULL for an op that is dropped. */
static MlirOp *parse_custom(Parser *p)
{
    Str name = mlir_parse_word(p, p->at == p->end ? "'}'" : "an op");
    uint32_t code = mlir_code_of_spelling(p, name);
    if (code == MLIR_DROPPED)
        return NULL;
    if (code == MLIR_CODE_COUNT)
        fail_on_unknown_op(p, name);
    Draft draft;
    begin_draft(p, &draft, code, name);
    mlir_parse_custom(p, &draft);
    return finish_draft(p, &draft);
}

/* results = (VALUE (":" NUMBER)?),+ "=". They wait on the stack of uses, each with its count as its index. */
static uint64_t parse_result_names(Parser *p)
{
    uint64_t total = 0;
    do {
        Use *group = push_use(p, 1);
        if (accept(p, ':'))
            group->result_index = mlir_parse_u32(p);
        if (group->result_index == 0)
            mlir_error_at(p, group->name, "%.*s must name at least one result", STR_ARG(group->name));
        total += group->result_index;
    } while (accept(p, ','));
    expect(p, '=');
    return total;
}

/* op = results? (generic | WORD custom-form) location? */
static void parse_op(Parser *p, MlirBlock *block)
{
    MlirOp *host = p->at_file_level ? mlir_parse_host_op(p) : NULL;
    if (host) {
        mlir_append(block, host);
        return;
    }
    uint32_t mark = p->uses.count;
    uint64_t named = peek(p) == '%' ? parse_result_names(p) : 0;
    MlirOp *op = mlir_copy_known_line(p);
    if (!op) {
        op = peek(p) == '"' ? mlir_parse_generic(p) : parse_custom(p);
        if (op && !op->control->region_count)
            mlir_learn_line(p, op);
    }
    uint32_t count = op ? op->result_count : 0;
    if (named && named != count)
        mlir_error_at(p, p->uses.items[mark].name, "the number of results is %u, but %llu are named", count,
                      (unsigned long long)named);
    if (!op)
        return;
    op->location = mlir_parse_location(p);
    mlir_append(block, op);
    MlirValue *values = op->results;
    for (uint32_t i = mark; i < p->uses.count; i++) {
        mlir_define_values(p, p->uses.items[i].name, values, p->uses.items[i].result_index);
        values += p->uses.items[i].result_index;
    }
    p->uses.count = mark;
}

/* file = (op | alias-definition)* */
MlirTree *mlir_parse(Job *job, Arena *arena, const Source *source, Str piece, bool wants_device_only)
{
    MlirTree *tree = mlir_tree_new(job, arena);
    tree->source = source;
    Arena *scratch = arena_new(job);
    Parser parser = {.at = piece.data,
                     .end = piece.data + piece.size,
                     .start = source->text.data,
                     .tree = tree,
                     .scratch = scratch,
                     .piece = piece,
                     .at_file_level = true,
                     .wants_device_only = wants_device_only,
                     .scopes = mlir_scopes_new(scratch)};
    Parser *p = &parser;
    mlir_record_changed_shapes(p);
    Scope scope = mlir_open_scope(p);
    mlir_skip_space(p);
    while (p->at < p->end) {
        if (peek(p) == '!' || peek(p) == '#')
            mlir_parse_alias_definition(p);
        else
            parse_op(p, tree->top);
    }
    mlir_close_scope(p, scope, true);
    mlir_check_aliases(p);
    arena_free(scratch);
    return tree;
}
