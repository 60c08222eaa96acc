/* Making and linking ops, blocks and regions. */
#include "mlir/tree/tree.h"

#include "spirv/module/module.h"

const char mlir_char_classes[256] =
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0" /* Control characters. */
    "\0\0\0\0w\0\0\0\0\0\0\0\0sw\0"                                    /* From the space. */
    "wwwwwwwwww\0\0\0\0\0\0"                                           /* From 0. */
    "\0wwwwwwwwwwwwwww"                                                /* From @. */
    "wwwwwwwwwww\0\0\0\0w"                                             /* From P. */
    "\0wwwwwwwwwwwwwww"                                                /* From `. */
    "wwwwwwwwwww\0\0\0\0\0"                                            /* From p. */
    ;

const MlirAttrList mlir_no_attrs = {0};
const MlirControl mlir_no_control = {0};

MlirTree *mlir_tree_new(Job *job, Arena *arena)
{
    MlirTree *tree = NEW(arena, MlirTree);
    tree->job = job;
    tree->arena = tree->op_arena = arena;
    MlirOp *root = mlir_op_new(tree, MLIR_builtin_module, 0, 0);
    tree->top = mlir_block_new(tree, mlir_op_add_regions(tree, root, 1));
    return tree;
}

uint32_t mlir_code_for(MlirTree *tree, Str name)
{
    uint32_t *code = str_map_intern(tree->arena, &tree->codes, &name);
    if (!*code) {
        *code = mlir_code_of_name(name) + 1;
        if (*code > MLIR_CODE_COUNT) {
            *code += tree->unknown_names.count;
            vec_push(tree->arena, &tree->unknown_names, name);
        }
    }
    return *code - 1;
}

Str mlir_op_name(const MlirTree *tree, const MlirOp *op)
{
    if (op->code >= MLIR_CODE_COUNT)
        return tree->unknown_names.items[op->code - MLIR_CODE_COUNT];
    return (Str){mlir_ops[op->code].name, mlir_ops[op->code].name_size};
}

MlirOp *mlir_op_add(MlirTree *tree, MlirBlock *block, uint32_t code, const MlirType *result, MlirValue *const *operands,
                    uint32_t operand_count)
{
    MlirOp *op = mlir_op_new(tree, code, operand_count, result != NULL);
    if (result)
        op->results[0].type = result;
    for (uint32_t i = 0; i < operand_count; i++)
        mlir_operands(op)[i] = operands[i];
    if (block)
        mlir_append(block, op);
    return op;
}

static MlirControl *own_control(MlirTree *tree, MlirOp *op)
{
    MlirControl *control = NEW_UNSET(tree->op_arena, MlirControl, 1);
    *control = *op->control;
    op->control = control;
    return control;
}

MlirRegion *mlir_op_add_regions(MlirTree *tree, MlirOp *op, uint32_t count)
{
    MlirControl *control = own_control(tree, op);
    control->region_count = count;
    control->regions = NEW_UNSET(tree->op_arena, MlirRegion, count);
    for (uint32_t i = 0; i < count; i++)
        control->regions[i] = (MlirRegion){.op = op};
    return control->regions;
}

MlirSuccessor *mlir_op_add_successors(MlirTree *tree, MlirOp *op, uint32_t count)
{
    MlirControl *control = own_control(tree, op);
    control->successor_count = count;
    return control->successors = NEW_ARRAY(tree->op_arena, MlirSuccessor, count);
}

static void link_op(MlirBlock *block, MlirOp *previous, MlirOp *op, MlirOp *next)
{
    op->block = block;
    op->previous = previous;
    op->next = next;
    *(previous ? &previous->next : &block->first) = op;
    *(next ? &next->previous : &block->last) = op;
}

void mlir_append(MlirBlock *block, MlirOp *op)
{
    link_op(block, block->last, op, NULL);
}

void mlir_insert_before(MlirOp *position, MlirOp *op)
{
    link_op(position->block, position->previous, op, position);
}

void mlir_remove(MlirOp *op)
{
    *(op->previous ? &op->previous->next : &op->block->first) = op->next;
    *(op->next ? &op->next->previous : &op->block->last) = op->previous;
    op->block = NULL;
}

MlirBlock *mlir_block_new(MlirTree *tree, MlirRegion *region)
{
    MlirBlock *block = NEW(tree->op_arena, MlirBlock);
    block->id = tree->block_count++;
    if (region)
        mlir_block_append(region, block);
    return block;
}

static void link_block(MlirRegion *region, MlirBlock *previous, MlirBlock *block, MlirBlock *next)
{
    block->region = region;
    block->previous = previous;
    block->next = next;
    *(previous ? &previous->next : &region->first) = block;
    *(next ? &next->previous : &region->last) = block;
}

void mlir_block_append(MlirRegion *region, MlirBlock *block)
{
    link_block(region, region->last, block, NULL);
}

void mlir_block_insert_after(MlirBlock *position, MlirBlock *block)
{
    link_block(position->region, position, block, position->next);
}

void mlir_block_remove(MlirBlock *block)
{
    *(block->previous ? &block->previous->next : &block->region->first) = block->next;
    *(block->next ? &block->next->previous : &block->region->last) = block->previous;
    block->region = NULL;
}

/* Makes room for one more item in an array whose capacity is the least power of two that holds `count`. */
static void *with_room(Arena *arena, void *items, size_t count, size_t item_size)
{
    if (has_several_bits(count))
        return items;
    void *larger = arena_alloc(arena, MAX(2 * count, 1) * item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

MlirValue *mlir_block_add_argument(MlirTree *tree, MlirBlock *block, const MlirType *type, const MlirLocation *location)
{
    uint32_t count = block->argument_count++;
    MlirValue *value = NEW_UNSET(tree->op_arena, MlirValue, 1);
    *value = (MlirValue){.type = type, .block = block, .id = tree->value_count++ & INT32_MAX, .is_argument = true};
    block->arguments = with_room(tree->op_arena, block->arguments, count, sizeof value);
    block->arguments[count] = value;
    if (block->argument_locations)
        block->argument_locations = with_room(tree->op_arena, block->argument_locations, count, sizeof location);
    else if (location)
        block->argument_locations = NEW_ARRAY(tree->op_arena, const MlirLocation *, 2 * (size_t)count + 1);
    if (block->argument_locations)
        block->argument_locations[count] = location;
    return value;
}

MlirAttrList *mlir_attr_list(MlirTree *tree, const MlirNamedAttr *first, uint32_t given, uint32_t count)
{
    MlirAttrList *list = arena_alloc(tree->arena, sizeof *list + count * sizeof *first);
    list->count = count;
    for (uint32_t i = 0; i < given; i++)
        list->items[i] = first[i];
    return list;
}

/* Without the one at `index`, or with another value for it. */
static void change_attr(MlirTree *tree, MlirOp *op, uint32_t index, const MlirAttr *value)
{
    MlirAttrList *list = mlir_attr_list(tree, op->attrs->items, op->attrs->count, op->attrs->count);
    list->items[index].value = value;
    if (!value)
        memmove(list->items + index, list->items + index + 1, (--list->count - index) * sizeof *list->items);
    op->attrs = list->count ? list : &mlir_no_attrs;
}

/* Ops that get the same attributes in the same order end up with the same list. */
static void add_attr(MlirTree *tree, MlirOp *op, Str name, const MlirAttr *value)
{
    uint32_t count = op->attrs->count;
    MlirAttrExtension *recent =
        &tree->recent_lists[hash_mix((uintptr_t)op->attrs * 3, (uintptr_t)value) % COUNT_OF(tree->recent_lists)];
    if (recent->from != op->attrs || recent->to->items[count].value != value ||
        !str_equal(recent->to->items[count].name, name)) {
        MlirAttrList *list = mlir_attr_list(tree, op->attrs->items, count, count + 1);
        list->items[count] = (MlirNamedAttr){name, value};
        *recent = (MlirAttrExtension){op->attrs, list};
    }
    op->attrs = recent->to;
}

void mlir_set_str(MlirTree *tree, MlirOp *op, Str name, const MlirAttr *value)
{
    for (uint32_t i = 0; i < op->attrs->count; i++) {
        if (str_equal(op->attrs->items[i].name, name)) {
            change_attr(tree, op, i, value);
            return;
        }
    }
    if (value)
        add_attr(tree, op, name, value);
}

Str mlir_symbol_name(const MlirOp *op)
{
    const MlirAttr *name = mlir_get(op, "sym_name");
    return mlir_attr_is(name, MLIR_ATTR_STRING) ? name->text : (Str){0};
}

/* The first op in `block` or after it, in `region` or a later region of the same op. */
static MlirOp *first_op_from(const MlirRegion *region, const MlirBlock *block)
{
    for (;;) {
        for (; block; block = block->next)
            if (block->first)
                return block->first;
        if (region == &region->op->control->regions[region->op->control->region_count - 1])
            return NULL;
        block = (++region)->first;
    }
}

MlirOp *mlir_walk_next(const MlirOp *root, const MlirOp *op)
{
    MlirOp *next = op->control->region_count ? first_op_from(op->control->regions, op->control->regions->first) : NULL;
    for (; !next && op != root; op = op->block->region->op)
        next = op->next ? op->next : first_op_from(op->block->region, op->block->next);
    return next;
}

Place mlir_place(const MlirTree *tree, const MlirOp *op)
{
    const Module *module = tree->module;
    if (module)
        return op && op->offset ? module_place(module, module->words + op->offset) : place_of_file(&module->map.source);
    if (!op)
        return place_of_file(tree->source);
    Str rest = str_skip(tree->source->text, op->offset);
    size_t size = 0;
    while (size < rest.size && (is_name_char(rest.data[size]) || rest.data[size] == '.' || rest.data[size] == '"'))
        size++;
    return place_in_text(tree->source, op->offset, size);
}

Str mlir_value_name(const MlirTree *tree, const MlirValue *value)
{
    if (!tree->source || !value->offset)
        return (Str){0};
    Str rest = str_skip(tree->source->text, value->offset - 1);
    size_t size = 1;
    while (size < rest.size && mlir_is_suffix_char(rest.data[size]))
        size++;
    return (Str){rest.data, size};
}
