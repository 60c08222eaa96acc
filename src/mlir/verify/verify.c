/* The verifier's walk, and the rules that hold for every op: terminators, symbols, and which values an op may use.
 *
 * Dominance is checked in the same walk. Each region knows the block that the walk is in, so a use compares that block
 * with the value's own. Most uses are of the same block or the first one; only the others need a dominator tree. */
#include "base/bits.h"
#include "mlir/tree/key.h"
#include "mlir/verify/verifier.h"
#include "spirv/analysis/dominators.h"

typedef struct OpenRegion {
    const MlirRegion *region;
    const MlirBlock *current; /* Holds the op that is being verified, at any depth. */
    uint32_t isolation;       /* How many isolated ops stand around it. */
    uint32_t block_count;
    bool is_graph; /* Its ops may use values that come later. */
    Dominators dominators;
} OpenRegion;

typedef struct BlockPosition {
    OpenRegion *open; /* NULL unless the walk is in its region. */
    uint32_t index;
} BlockPosition;

typedef struct VerifierWalk {
    Verifier v;
    BlockPosition *blocks;
    uint64_t *defined; /* By value. */
    uint32_t isolation;
} VerifierWalk;

static void verify_op(VerifierWalk *walk, const MlirOp *op);

static const Dominators *dominators_in(VerifierWalk *walk, OpenRegion *open)
{
    if (open->dominators.nodes)
        return &open->dominators;
    Arena *arena = walk->v.scratch;
    uint32_t *first = NEW_ARRAY(arena, uint32_t, open->block_count + (size_t)1);
    Words targets = {0};
    MLIR_EACH_BLOCK(block, open->region) {
        for (uint32_t i = 0; block->last && i < block->last->control->successor_count; i++)
            vec_push(arena, &targets, walk->blocks[block->last->control->successors[i].block->id].index);
        first[walk->blocks[block->id].index + 1] = targets.count;
    }
    Digraph successors = {open->block_count, first, targets.items};
    Digraph predecessors = digraph_reversed(arena, &successors);
    open->dominators = dominators_of(arena, &successors, &predecessors, 0);
    return &open->dominators;
}

/* NULL if the op that is being verified may use the value, or else why not. */
static inline const char *use_fault(VerifierWalk *walk, const MlirValue *value)
{
    const MlirBlock *home = value->is_argument ? value->block : value->op->block;
    OpenRegion *open = home ? walk->blocks[home->id].open : NULL;
    if (!open)
        return "is defined in a region that does not hold this op";
    if (open->isolation != walk->isolation)
        return "is defined outside the function or module that holds this op";
    bool is_defined = value->is_argument || bits_has(walk->defined, value->id);
    if (LIKELY(home == open->current ? is_defined || open->is_graph : !home->previous))
        return NULL;
    const Dominators *dominators = dominators_in(walk, open);
    uint32_t here = walk->blocks[open->current->id].index;
    if (!is_reached(dominators, here) ||
        (home != open->current && dominates(dominators, walk->blocks[home->id].index, here)))
        return NULL;
    return "is not defined on every path to this op";
}

static inline bool check_uses(VerifierWalk *walk, MlirValue *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = use_fault(walk, values[i]);
        if (UNLIKELY(fault)) {
            Str name = mlir_value_name(walk->v.tree, values[i]);
            return refuse(&walk->v, "%.*s %s", STR_ARG(name.size ? name : STR("an operand")), fault);
        }
    }
    return true;
}

/* Whether its key is all that decides on the op, and not where it stands or where its operands come from. */
static inline bool is_decided_by_key(const MlirOp *op)
{
    static const bool SHAPES[MLIR_SHAPE_COUNT] = {
        [MLIR_SHAPE_UNARY] = true,      [MLIR_SHAPE_NEGATE] = true,   [MLIR_SHAPE_BINARY] = true,
        [MLIR_SHAPE_TERNARY] = true,    [MLIR_SHAPE_SHIFT] = true,    [MLIR_SHAPE_COMPARE] = true,
        [MLIR_SHAPE_TO_INTEGER] = true, [MLIR_SHAPE_TO_FLOAT] = true, [MLIR_SHAPE_BITCAST] = true,
        [MLIR_SHAPE_CONSTRUCT] = true,  [MLIR_SHAPE_EXTRACT] = true,  [MLIR_SHAPE_LOAD] = true,
        [MLIR_SHAPE_STORE] = true,      [MLIR_SHAPE_CONSTANT] = true, [MLIR_SHAPE_RETURN_VALUE] = true,
        [MLIR_SHAPE_YIELD] = true,
    };
    return SHAPES[mlir_info(op->code)->shape] && mlir_has_key(op);
}

static inline MlirOpKey *verdict_on(MlirTree *tree, const MlirOp *op)
{
    enum { VERDICT_COUNT = 128 };
    if (UNLIKELY(!tree->verdicts))
        tree->verdicts =
            memset(NEW_UNSET(tree->arena, MlirOpKey, VERDICT_COUNT), UINT8_MAX, VERDICT_COUNT * sizeof(MlirOpKey));
    return is_decided_by_key(op) ? &tree->verdicts[mlir_key_hash(op) % VERDICT_COUNT] : NULL;
}

static bool check_anew(const Verifier *v, MlirOpKey *verdict)
{
    if (v->op->attrs->count && !mlir_check_dialect_attrs(v))
        return false;
    if (!mlir_check_shape(v) || !mlir_check_instruction(v) || !mlir_check_declaration(v))
        return false;
    if (verdict)
        mlir_key_set(verdict, v->op);
    return true;
}

static inline bool check_alone(const Verifier *v)
{
    MlirOpKey *verdict = verdict_on(v->tree, v->op);
    return LIKELY(verdict && mlir_key_matches(verdict, v->op)) || check_anew(v, verdict);
}

static bool check_symbol_is_unique(const Verifier *v)
{
    Str name = mlir_symbol_name(v->op);
    const MlirOp *first = name.data ? mlir_find_symbol(v->around.symbols, name) : v->op;
    if (first == v->op)
        return true;
    mlir_refuse(v, "the module has @%.*s already", STR_ARG(name));
    note(v->tree->job, mlir_place(v->tree, first), "@%.*s is defined here", STR_ARG(name));
    return false;
}

static bool check_in_place(VerifierWalk *walk)
{
    Verifier *v = &walk->v;
    const MlirOp *op = v->op;
    if (op->next && (op->control->successor_count || mlir_shape(op->code)->flags & MLIR_TERMINATOR))
        return refuse(v, "it must be the last op of its block");
    if (!mlir_check_structure(v) || !check_uses(walk, mlir_operands(op), op->operand_count))
        return false;
    for (uint32_t i = 0; i < op->control->successor_count; i++) {
        const MlirSuccessor *successor = &op->control->successors[i];
        if (!mlir_check_successor(v, successor) || !check_uses(walk, successor->arguments, successor->argument_count))
            return false;
    }
    return !v->around.symbols->has_duplicates || !mlir_is_module(mlir_parent(op)) || check_symbol_is_unique(v);
}

static void check_terminator(Verifier *v, const MlirBlock *block)
{
    v->op = block->last ? block->last : block->region->op;
    if (!block->last)
        mlir_refuse(v, "one of its blocks is empty, but each needs a terminator");
    else if (v->op->code < MLIR_CODE_COUNT && !(mlir_shape(v->op->code)->flags & MLIR_TERMINATOR))
        mlir_refuse(v, "it ends its block, but is no terminator");
}

static void verify_region(VerifierWalk *walk, const MlirRegion *region)
{
    const MlirOp *owner = region->op;
    bool is_free_form = owner->code >= MLIR_CODE_COUNT && region->first == region->last;
    OpenRegion open = {
        .region = region, .isolation = walk->isolation, .is_graph = is_free_form || owner->code == MLIR_builtin_module};
    MLIR_EACH_BLOCK(block, region)
        walk->blocks[block->id] = (BlockPosition){&open, open.block_count++};
    MLIR_EACH_BLOCK(block, region) {
        open.current = block;
        size_t errors = walk->v.tree->job->error_count;
        MLIR_EACH_OP(op, block)
            verify_op(walk, op);
        if (!is_free_form && !mlir_is_module(owner) && errors == walk->v.tree->job->error_count)
            check_terminator(&walk->v, block);
    }
    MLIR_EACH_BLOCK(block, region)
        walk->blocks[block->id].open = NULL;
}

static void verify_regions(VerifierWalk *walk, const MlirOp *op)
{
    Surroundings outer = walk->v.around, *around = &walk->v.around;
    MlirSymbols symbols;
    if (mlir_is_module(op)) {
        symbols = mlir_symbols_of(walk->v.scratch, mlir_body(op));
        around->symbols = &symbols;
        around->function = NULL;
        around->module = op->code == MLIR_module ? op : outer.module;
        if (mlir_get(op, "spirv.target_env"))
            around->target_env = mlir_get(op, "spirv.target_env");
    } else if (op->code == MLIR_func || op->code == MLIR_func_func || op->code == MLIR_gpu_func ||
               op->code == MLIR_ARM_Graph) {
        around->function = op;
    }
    bool is_isolated = mlir_shape(op->code)->flags & MLIR_ISOLATED;
    walk->isolation += is_isolated;
    for (uint32_t i = 0; i < op->control->region_count; i++)
        verify_region(walk, &op->control->regions[i]);
    walk->isolation -= is_isolated;
    *around = outer;
}

/* The rules of nested ops rely on those of the op around them, so an op that is refused is not entered. */
static void verify_op(VerifierWalk *walk, const MlirOp *op)
{
    mlir_prefetch_after(op);
    walk->v.op = op;
    if (check_alone(&walk->v) && check_in_place(walk) && op->control->region_count)
        verify_regions(walk, op);
    for (uint32_t i = 0; i < op->result_count; i++)
        bits_add(walk->defined, op->results[i].id);
}

void mlir_verify(MlirTree *tree)
{
    Arena *scratch = arena_new(tree->job);
    VerifierWalk walk = {
        .v = {.tree = tree, .scratch = scratch},
        .blocks = NEW_ARRAY(scratch, BlockPosition, tree->block_count),
        .defined = bits_new(scratch, tree->value_count),
    };
    verify_regions(&walk, tree->top->region->op);
    arena_free(scratch);
    job_stop_if_failed(tree->job);
}

bool mlir_accepts_op(MlirTree *tree, const MlirOp *op)
{
    MlirOpKey *verdict = verdict_on(tree, op);
    return LIKELY(verdict && mlir_key_matches(verdict, op)) ||
           check_anew(&(Verifier){.tree = tree, .op = op, .quiet = true}, verdict);
}
