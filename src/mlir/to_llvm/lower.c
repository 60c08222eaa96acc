/* The walk that lowers to the llvm dialect: modules, functions, and selections and loops, whose blocks join their
 * function's. Each block is emptied and filled anew, so branches keep their targets. Ops of other dialects stay. */
#include "mlir/mlir.h"
#include "mlir/to_llvm/lowering.h"
#include "mlir/verify/verify.h"

static void lower_region(Lowering *l, MlirRegion *region);
static void lower_ops(Lowering *l, MlirOp *first, MlirBlock *after_merge);

void mlir_cannot_lower(const Lowering *l, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vformat(l->scratch, format, arguments);
    va_end(arguments);
    fail_unsupported(l->tree->job, mlir_place(l->tree, l->op), "%.*s cannot be written in the llvm dialect: %s",
                     STR_ARG(mlir_op_name(l->tree, l->op)), cause);
}

MlirValue *mlir_emit(Lowering *l, MlirCode code, const MlirType *result, MlirValue *const *operands, uint32_t count)
{
    MlirOp *op = mlir_op_add(l->tree, l->block, code, result ? mlir_llvm_type(l, result) : NULL, operands, count);
    op->offset = l->op->offset;
    op->location = l->op->location;
    return result ? op->results : NULL;
}

static MlirValue **replacement_slot(Lowering *l, const MlirValue *value)
{
    return value->id < l->value_count && l->replacements[value->id] ? &l->replacements[value->id] : NULL;
}

/* A cast of a pointer is replaced by its operand, which may be replaced in turn. */
static MlirValue *replacement_of(Lowering *l, MlirValue *value)
{
    MlirValue *last = value, **slot;
    while ((slot = replacement_slot(l, last)))
        last = *slot;
    while ((slot = replacement_slot(l, value))) {
        value = *slot;
        *slot = last;
    }
    return last;
}

static void replace(Lowering *l, const MlirValue *old, MlirValue *value)
{
    value = replacement_of(l, value);
    /* Where no path leads, a value may be a cast of itself. */
    l->replacements[old->id] = value != old ? value : emit_poison(l, old->type);
}

/* Makes `block` the last of `region` and the one that takes new ops, and returns the ops that it had. */
static MlirOp *reopen(Lowering *l, MlirRegion *region, MlirBlock *block)
{
    MlirOp *first = block->first;
    MlirBlock old = *block;
    block->first = block->last = NULL;
    mlir_block_append(region, block);
    l->block = block;
    if (region->op->code != MLIR_llvm_func)
        return first;
    block->argument_count = 0;
    block->argument_locations = NULL;
    for (uint32_t i = 0; i < old.argument_count; i++) {
        const MlirValue *argument = old.arguments[i];
        const MlirLocation *location = old.argument_locations ? old.argument_locations[i] : NULL;
        replace(l, argument, mlir_block_add_argument(l->tree, block, mlir_llvm_type(l, argument->type), location));
    }
    return first;
}

static void lower_blocks(Lowering *l, MlirRegion *region, MlirBlock *block, MlirBlock *after_merge)
{
    for (MlirBlock *next; block; block = next) {
        next = block->next;
        lower_ops(l, reopen(l, region, block), after_merge);
    }
}

/* Its first block goes on with the current one, and its results are the arguments of a new block after it. */
static void lower_construct(Lowering *l, const MlirOp *op)
{
    MlirBlock *entry = mlir_body(op);
    MlirRegion *region = l->block->region;
    if (!entry && !op->result_count)
        return;
    if (!entry || entry->argument_count)
        mlir_cannot_lower(l, "nothing gives its values");
    if (region->op->code != MLIR_llvm_func && region->op->code != MLIR_func_func)
        mlir_cannot_lower(l, "the op around it cannot hold its blocks");
    MlirBlock *after = mlir_block_new(l->tree, NULL);
    for (uint32_t i = 0; i < op->result_count; i++)
        replace(l, &op->results[i],
                mlir_block_add_argument(l->tree, after, mlir_llvm_type(l, op->results[i].type), NULL));
    lower_ops(l, entry->first, after);
    lower_blocks(l, region, entry->next, after);
    mlir_block_append(region, after);
    l->block = after;
}

static void set_function_control(Lowering *l, uint64_t control)
{
    if (control & FunctionControlInline)
        set_last(l, "always_inline", mlir_unit_attr());
    else if (control & FunctionControlDontInline)
        set_last(l, "no_inline", mlir_unit_attr());
    if (control & (FunctionControlPure | FunctionControlConst)) {
        const MlirAttr *effect =
            mlir_string_attr(l->tree, str_of(control & FunctionControlConst ? "readnone" : "readonly"));
        set_last(l, "passthrough", mlir_array_attr(l->tree, arena_copy(l->tree->arena, &effect, sizeof effect), 1));
    }
}

/* Appends an op that takes over the name and the blocks of the one being lowered. */
static MlirRegion *take_over(Lowering *l, MlirCode code)
{
    mlir_emit(l, code, NULL, NULL, 0);
    set_last(l, "sym_name", mlir_get(l->op, "sym_name"));
    MlirRegion *region = mlir_op_add_regions(l->tree, l->block->last, 1);
    region->first = mlir_body(l->op);
    return region;
}

/* Whether an item of a list of instructions is OpDecorate, with the decoration at `at` and one operand after it. */
static bool is_decoration(const MlirAttr *item, uint32_t at, const char *decoration)
{
    return item->kind == MLIR_ATTR_ARRAY && item->count == at + 2 && str_is(item->items[0]->text, "Decorate") &&
           str_is(item->items[at]->text, decoration);
}

static bool is_passed_by_value(const MlirAttr *parameter_attrs)
{
    enum { DECORATION = 1, ATTRIBUTE };
    const MlirAttr *list = mlir_entry(parameter_attrs, ESCAPE_DECORATIONS);
    for (uint32_t i = 0; mlir_attr_is(list, MLIR_ATTR_ARRAY) && i < list->count; i++)
        if (is_decoration(list->items[i], DECORATION, "FuncParamAttr") &&
            str_is(list->items[i]->items[ATTRIBUTE]->text, "ByVal"))
            return true;
    return false;
}

/* Of a parameter's decorations only ByVal changes what the function does: it gets a copy of the pointee. */
static void set_parameter_attrs(Lowering *l, const MlirAttr *given, const MlirType *signature)
{
    const MlirAttr **lists = NEW_ARRAY(l->tree->arena, const MlirAttr *, given->count);
    for (uint32_t i = 0; i < given->count; i++) {
        const MlirType *type = signature->members[i].type;
        MlirNamedAttr *entry = NULL;
        if (type->kind == MLIR_TYPE_POINTER && is_passed_by_value(given->items[i])) {
            entry = NEW(l->tree->arena, MlirNamedAttr);
            *entry = (MlirNamedAttr){STR("llvm.byval"), mlir_type_attr(l->tree, mlir_llvm_type(l, type->element))};
        }
        lists[i] = mlir_dictionary_attr(l->tree, entry, entry != NULL);
    }
    set_last(l, "arg_attrs", mlir_array_attr(l->tree, lists, given->count));
}

static void lower_function(Lowering *l, const MlirOp *op)
{
    MlirType type = *mlir_get(op, "function_type")->type;
    MlirMember *members = NEW_ARRAY(l->scratch, MlirMember, type.member_count);
    for (uint32_t i = 0; i < type.member_count; i++)
        members[i].type = mlir_llvm_type(l, type.members[i].type);
    type.members = members;
    MlirRegion *region = take_over(l, MLIR_llvm_func);
    mlir_name_global(l);
    set_last(l, "function_type", mlir_type_attr(l->tree, mlir_type(l->tree, &type)));
    if (mlir_get(op, "arg_attrs"))
        set_parameter_attrs(l, mlir_get(op, "arg_attrs"), mlir_get(op, "function_type")->type);
    set_function_control(l, mlir_get(op, "function_control")->bits);
    lower_region(l, region);
}

/* A pointer type has no room for its ArrayStride, which is therefore among the module's instructions. */
static Map pointer_strides_of(Lowering *l, const MlirOp *module)
{
    enum { TARGET = 1, DECORATION, STRIDE };
    Map strides = {0};
    const MlirAttr *list = mlir_get(module, ESCAPE_INSTRUCTIONS);
    for (uint32_t i = 0; mlir_attr_is(list, MLIR_ATTR_ARRAY) && i < list->count; i++) {
        const MlirAttr *item = list->items[i];
        if (is_decoration(item, DECORATION, "ArrayStride") && item->items[TARGET]->kind == MLIR_ATTR_TYPE &&
            item->items[STRIDE]->kind == MLIR_ATTR_INTEGER)
            *map_at(l->scratch, &strides, item->items[TARGET]->type->index) = (uint32_t)item->items[STRIDE]->bits;
    }
    return strides;
}

/* `region` has the block of `op`, a module of either dialect. */
static void lower_module(Lowering *l, const MlirOp *op, MlirRegion *region)
{
    MlirBlock *body = region->first;
    LoweredModule *outer = l->module, module = {
                                          .name = op->code == MLIR_module ? mlir_symbol_name(op) : (Str){0},
                                          .symbols = mlir_symbols_of(l->scratch, body),
                                          .pointer_strides = pointer_strides_of(l, op),
                                      };
    l->module = &module;
    lower_region(l, region);
    l->module = outer;
    while (module.declarations.first) {
        MlirOp *declaration = module.declarations.first;
        mlir_remove(declaration);
        if (body->first)
            mlir_insert_before(body->first, declaration);
        else
            mlir_append(body, declaration);
    }
}

static void keep_foreign_op(Lowering *l, MlirOp *op)
{
    mlir_append(l->block, op);
    if (op->code == MLIR_builtin_module)
        lower_module(l, op, op->regions);
    else
        for (uint32_t i = 0; i < op->region_count; i++)
            lower_region(l, &op->regions[i]);
}

/* `instruction` is the op itself, or the one that it wraps. */
static void lower_to_value(Lowering *l, MlirOp *op, const MlirOp *instruction)
{
    l->op = instruction;
    MlirValue *result = instruction->code < MLIR_CODE_COUNT ? mlir_lower_instruction(l) : mlir_lower_escape(l);
    if (result)
        replace(l, op->results, result);
    else
        op->block = NULL;
}

static void lower_op(Lowering *l, MlirOp *op, MlirBlock *after_merge)
{
    switch (op->code) {
    case MLIR_module: lower_module(l, op, take_over(l, MLIR_builtin_module)); break;
    case MLIR_func: lower_function(l, op); break;
    case MLIR_GlobalVariable: mlir_lower_global_variable(l); break;
    case MLIR_ExecutionMode: mlir_lower_execution_mode(l); break;
    case MLIR_SpecConstant: mlir_lower_spec_constant(l); break;
    case MLIR_SpecConstantOperation: lower_to_value(l, op, mlir_body(op)->first); break;
    case MLIR_SpecConstantComposite: /* It is written out where it is used. */
    case MLIR_KHR_AssumeTrue:
    case MLIR_EntryPoint: break;
    case MLIR_mlir_selection:
    case MLIR_mlir_loop: lower_construct(l, op); break;
    case MLIR_mlir_merge:
        mlir_emit(l, MLIR_llvm_br, NULL, NULL, 0);
        *mlir_op_add_successors(l->tree, l->block->last, 1) =
            (MlirSuccessor){after_merge, op->operands, op->operand_count};
        break;
    default:
        if (str_starts_with(mlir_op_name(l->tree, op), "spirv."))
            lower_to_value(l, op, op);
        else
            keep_foreign_op(l, op);
    }
}

static void lower_ops(Lowering *l, MlirOp *op, MlirBlock *after_merge)
{
    for (MlirOp *next; op; op = next) {
        next = op->next;
        l->op = op;
        lower_op(l, op, after_merge);
    }
}

static void lower_region(Lowering *l, MlirRegion *region)
{
    MlirBlock *outer = l->block, *first = region->first;
    region->first = region->last = NULL;
    lower_blocks(l, region, first, NULL);
    l->block = outer;
}

/* Where an llvm op and one of another dialect meet, and differ on a type, a cast stands between them. */
static void exchange(Lowering *l, MlirOp *user, MlirValue **operand, const MlirType *wanted)
{
    *operand = replacement_of(l, *operand);
    if (!(*operand)->is_argument && !(*operand)->op->block)
        mlir_cannot_lower(l, "it uses the result of an op that has no counterpart there");
    if ((*operand)->type == wanted)
        return;
    MlirOp *cast = mlir_op_add(l->tree, NULL, MLIR_builtin_unrealized_conversion_cast, wanted, operand, 1);
    mlir_insert_before(user, cast);
    *operand = cast->results;
}

static void exchange_operands(Lowering *l, MlirOp *op)
{
    bool is_lowered = op->code >= MLIR_FIRST_LLVM && op->code < MLIR_CODE_COUNT;
    l->op = op;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const MlirType *type = op->operands[i]->type;
        exchange(l, op, &op->operands[i], is_lowered ? mlir_llvm_type(l, type) : type);
    }
    for (const MlirSuccessor *to = op->successors; to && to != op->successors + op->successor_count; to++)
        for (uint32_t i = 0; i < to->argument_count; i++)
            exchange(l, op, &to->arguments[i], to->block->arguments[i]->type);
}

static bool has_kernel_module(const MlirOp *root)
{
    MLIR_EACH_NESTED(op, root)
        if (op->code == MLIR_module && number_in(op, "memory_model") == MemoryModelOpenCL)
            return true;
    return false;
}

void mlir_lower_to_llvm_dialect(MlirTree *tree)
{
    if (tree->module) /* It may not have been validated, and the patterns rely on the verifier's rules. */
        mlir_verify(tree);
    MlirOp *root = tree->top->region->op;
    Arena *scratch = arena_new(tree->job);
    Lowering lowering = {
        .tree = tree,
        .scratch = scratch,
        .is_kernel = has_kernel_module(root),
        .types = NEW_ARRAY(scratch, LoweredType, tree->types.count),
        .replacements = NEW_ARRAY(scratch, MlirValue *, tree->value_count),
        .type_count = tree->types.count,
        .value_count = tree->value_count,
    };
    lower_module(&lowering, root, root->regions);
    MLIR_EACH_NESTED(op, root)
        exchange_operands(&lowering, op);
    arena_free(scratch);
}
