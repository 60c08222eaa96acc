/* The walk that lowers to the llvm dialect: modules, functions, and selections and loops, whose blocks join their
 * function's. Each block is emptied and filled anew, so branches keep their targets. Ops of other dialects stay. */
#include "mlir/mlir.h"
#include "mlir/to_llvm/lowering.h"
#include "mlir/verify/verify.h"

static void lower_region(DialectLowering *l, MlirRegion *region);
static void lower_ops(DialectLowering *l, MlirOp *first, MlirBlock *after_merge);
static void exchange_in_region(DialectLowering *l, const MlirRegion *region);

void mlir_cannot_lower(const DialectLowering *l, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vformat(l->scratch, format, arguments);
    va_end(arguments);
    fail_unsupported(l->tree->job, mlir_place(l->tree, l->op), "%.*s cannot be written in the llvm dialect: %s",
                     STR_ARG(mlir_op_name(l->tree, l->op)), cause);
}

MlirValue *mlir_emit(DialectLowering *l, MlirCode code, const MlirType *result, MlirValue *const *operands,
                     uint32_t count)
{
    MlirOp *op = mlir_op_add(l->tree, l->block, code, result ? mlir_llvm_type(l, result) : NULL, operands, count);
    op->offset = l->op->offset;
    op->location = l->op->location;
    return result ? op->results : NULL;
}

static MlirValue **replacement_slot(DialectLowering *l, const MlirValue *value)
{
    return value->id < l->value_count && l->replacements[value->id] ? &l->replacements[value->id] : NULL;
}

/* A cast of a pointer is replaced by its operand, which may be replaced in turn. */
MlirValue *mlir_replacement_of(DialectLowering *l, MlirValue *value)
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

static void replace(DialectLowering *l, const MlirValue *old, MlirValue *value)
{
    value = mlir_replacement_of(l, value);
    /* Where no path leads, a value may be a cast of itself. */
    l->replacements[old->id] = value != old ? value : emit_poison(l, old->type);
}

/* Makes `block` the last of `region` and the one that takes new ops, and returns the ops that it had. */
static MlirOp *reopen(DialectLowering *l, MlirRegion *region, MlirBlock *block)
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

static void lower_blocks(DialectLowering *l, MlirRegion *region, MlirBlock *block, MlirBlock *after_merge)
{
    for (MlirBlock *next; block; block = next) {
        next = block->next;
        lower_ops(l, reopen(l, region, block), after_merge);
    }
}

/* Its first block goes on with the current one, and its results are the arguments of a new block after it. */
static void lower_construct(DialectLowering *l, const MlirOp *op)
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

/* Pure and Const are only hints, and LLVM refuses the attributes that MLIR makes of them. */
static void set_function_control(DialectLowering *l, uint64_t control)
{
    if (control & FunctionControlInline)
        set_last(l, "always_inline", mlir_unit_attr());
    else if (control & FunctionControlDontInline)
        set_last(l, "no_inline", mlir_unit_attr());
}

/* Appends an op that takes over the name and the blocks of the one being lowered. */
static MlirRegion *take_over(DialectLowering *l, MlirCode code)
{
    mlir_emit(l, code, NULL, NULL, 0);
    set_last(l, "sym_name", mlir_get(l->op, "sym_name"));
    MlirRegion *region = mlir_op_add_regions(l->tree, l->block->last, 1);
    region->first = mlir_body(l->op);
    return region;
}

static void lower_function(DialectLowering *l, const MlirOp *op)
{
    MlirType type = *mlir_get(op, "function_type")->type;
    MlirMember *members = NEW_ARRAY(l->scratch, MlirMember, type.member_count);
    for (uint32_t i = 0; i < type.member_count; i++)
        members[i].type = mlir_llvm_type(l, type.members[i].type);
    type.members = members;
    MlirRegion *region = take_over(l, MLIR_llvm_func);
    mlir_name_global(l);
    set_last(l, "function_type", mlir_type_attr(l->tree, mlir_type(l->tree, &type)));
    mlir_describe_function(l);
    set_function_control(l, mlir_get(op, "function_control")->bits);
    lower_region(l, region);
    mlir_mark_parameters(l, op, region->first);
    exchange_in_region(l, region);
}

/* `region` has the block of `op`, a module of any dialect. */
static void lower_module(DialectLowering *l, const MlirOp *op, MlirRegion *region)
{
    MlirBlock *body = region->first;
    LoweredModule *outer = l->module;
    LoweredModule module = {
        .name = op->code == MLIR_module ? mlir_symbol_name(op) : (Str){0},
        .symbols = mlir_symbols_of(l->scratch, body),
        .is_kernel = op->code == MLIR_module && number_in(op, "memory_model") == MemoryModelOpenCL,
    };
    l->module = &module;
    mlir_read_interface(l, op, body);
    lower_region(l, region);
    while (module.declarations.first) {
        MlirOp *declaration = module.declarations.first;
        mlir_remove(declaration);
        if (body->first)
            mlir_insert_before(body->first, declaration);
        else
            mlir_append(body, declaration);
    }
    exchange_in_region(l, region);
    mlir_apply_hazards(l, region);
    l->module = outer;
}

static void keep_foreign_op(DialectLowering *l, MlirOp *op)
{
    mlir_append(l->block, op);
    if (mlir_is_module(op))
        lower_module(l, op, op->control->regions);
    else
        for (uint32_t i = 0; i < op->control->region_count; i++)
            lower_region(l, &op->control->regions[i]);
}

/* `instruction` is the op itself, or the one that it wraps. */
static void lower_to_value(DialectLowering *l, MlirOp *op, const MlirOp *instruction)
{
    l->op = instruction;
    MlirValue *result = instruction->code < MLIR_CODE_COUNT ? mlir_lower_instruction(l) : mlir_lower_escape(l);
    if (result)
        replace(l, op->results, result);
    else
        op->block = NULL; /* Whatever uses its result is then refused. */
}

static void lower_op(DialectLowering *l, MlirOp *op, MlirBlock *after_merge)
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
            (MlirSuccessor){after_merge, mlir_operands(op), op->operand_count};
        break;
    default:
        if (str_starts_with(mlir_op_name(l->tree, op), "spirv."))
            lower_to_value(l, op, op);
        else
            keep_foreign_op(l, op);
    }
}

static void lower_ops(DialectLowering *l, MlirOp *op, MlirBlock *after_merge)
{
    for (MlirOp *next; op; op = next) {
        mlir_prefetch_after(op);
        next = op->next;
        l->op = op;
        lower_op(l, op, after_merge);
    }
}

static void lower_region(DialectLowering *l, MlirRegion *region)
{
    MlirBlock *outer = l->block, *first = region->first;
    region->first = region->last = NULL;
    lower_blocks(l, region, first, NULL);
    l->block = outer;
}

/* Where an llvm op and one of another dialect meet, and differ on a type, a cast stands between them. */
static void exchange(DialectLowering *l, MlirOp *user, MlirValue **operand, const MlirType *wanted)
{
    *operand = mlir_replacement_of(l, *operand);
    if (!(*operand)->is_argument && !(*operand)->op->block)
        mlir_cannot_lower(l, "it uses the result of an op that has no counterpart there");
    if ((*operand)->type == wanted)
        return;
    MlirOp *cast = mlir_op_add(l->tree, NULL, MLIR_builtin_unrealized_conversion_cast, wanted, operand, 1);
    mlir_insert_before(user, cast);
    *operand = cast->results;
}

static void exchange_operands(DialectLowering *l, MlirOp *op)
{
    bool is_lowered = op->code >= MLIR_FIRST_LLVM && op->code < MLIR_CODE_COUNT;
    l->op = op;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const MlirType *type = mlir_operands(op)[i]->type;
        exchange(l, op, &mlir_operands(op)[i], is_lowered ? mlir_llvm_type(l, type) : type);
    }
    for (const MlirSuccessor *to = op->control->successors;
         to && to != op->control->successors + op->control->successor_count; to++)
        for (uint32_t i = 0; i < to->argument_count; i++)
            exchange(l, op, &to->arguments[i], to->block->arguments[i]->type);
}

/* A nested module has done its own, by its own layout, and so has a function, while its ops were in the cache. */
static void exchange_in_region(DialectLowering *l, const MlirRegion *region)
{
    MLIR_EACH_BLOCK(block, region) {
        MLIR_EACH_OP(op, block) {
            mlir_prefetch_after(op);
            exchange_operands(l, op);
            bool is_done = mlir_is_module(op) || op->code == MLIR_llvm_func;
            for (uint32_t i = 0; i < op->control->region_count && !is_done; i++)
                exchange_in_region(l, &op->control->regions[i]);
        }
    }
}

void mlir_lower_to_llvm_dialect(MlirTree *tree)
{
    if (tree->module) /* It may not have been validated, and the patterns rely on the verifier's rules. */
        mlir_verify(tree);
    MlirOp *root = tree->top->region->op;
    Arena *scratch = arena_new(tree->job);
    DialectLowering lowering = {
        .tree = tree,
        .scratch = scratch,
        .op = root,
        .types = {NEW_ARRAY(scratch, LoweredType, tree->types.count),
                  NEW_ARRAY(scratch, LoweredType, tree->types.count)},
        .replacements = NEW_ARRAY(scratch, MlirValue *, tree->value_count),
        .type_count = tree->types.count,
        .value_count = tree->value_count,
    };
    lower_module(&lowering, root, root->control->regions);
    arena_free(scratch);
}
