/* Rewrites func, arith, math, scf and cf ops as spirv ops.
 *
 * The tree has no use lists, and a block may use a value before the text defines it. So each op is rewritten alone,
 * with casts between its types and their legal forms, and one walk at the end puts the new values in place of the old
 * and cancels the casts. Those that remain stand where an op had no pattern. */
#include "mlir/to_spirv/legalizer.h"

#include "base/bits.h"
#include "mlir/mlir.h"
#include "mlir/serialize/format.h"
#include "mlir/verify/verify.h"
#include "spirv/grammar/environment.h"

#define NO_PATTERN "no pattern makes spirv ops of it, with these types and for this target"

typedef VEC(MlirOp *) OpList;

static bool has_prefix(const MlirTree *tree, const MlirOp *op, const char *dialect)
{
    return str_starts_with(mlir_op_name(tree, op), dialect);
}

static bool is_foreign(const MlirTree *tree, const MlirOp *op)
{
    return op->code >= MLIR_func_func &&
           (has_prefix(tree, op, "func.") || has_prefix(tree, op, "arith.") || has_prefix(tree, op, "math.") ||
            has_prefix(tree, op, "scf.") || has_prefix(tree, op, "cf."));
}

static bool lists_kernel(const MlirAttr *attr)
{
    if (mlir_attr_is(attr, MLIR_ATTR_VCE))
        VEC_EACH(const uint32_t, capability, &attr->vce->capabilities)
            if (*capability == CapabilityKernel)
                return true;
    return false;
}

/* The environment's client says; failing that, the nearest spirv.target_env. */
static bool is_for_kernel(const MlirOp *op, WhorlEnv env)
{
    for (; op && environment_of(env)->client == CLIENT_NONE; op = mlir_parent(op)) {
        const MlirAttr *target = mlir_get(op, "spirv.target_env");
        if (target)
            return lists_kernel(mlir_entry(target, "triple"));
    }
    return environment_of(env)->client == CLIENT_OPENCL;
}

static bool types_are_legal(Legalizer *l, const MlirOp *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (!legal_type(l, op->operands[i]->type))
            return false;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (!legal_type(l, op->results[i].type))
            return false;
    return true;
}

static bool apply_pattern(Legalizer *l)
{
    if (l->op->code >= MLIR_CODE_COUNT || !types_are_legal(l, l->op))
        return false;
    if (has_prefix(l->tree, l->op, "arith."))
        return legalize_arithmetic(l) && !l->is_refused;
    if (has_prefix(l->tree, l->op, "math."))
        return legalize_math(l) && !l->is_refused;
    return legalize_control(l);
}

static void rewrite(Legalizer *l, MlirOp *op)
{
    MlirBlock replacement = {0};
    uint32_t cast_count = l->casts.count;
    l->op = op;
    l->out = &replacement;
    l->is_refused = false;
    l->results.count = 0;
    if (!apply_pattern(l)) {
        l->casts.count = cast_count;
        return;
    }
    if (op->code == MLIR_func) /* It was changed in place. */
        return;
    l->out = &replacement;
    for (uint32_t i = 0; i < op->result_count; i++)
        legal_replace(l, &op->results[i], l->results.items[i]);
    legal_move_ops(&replacement, op);
    mlir_remove(op);
}

static MlirValue *replacement_of(const Legalizer *l, const MlirValue *value)
{
    return value->id < l->replacements.count ? l->replacements.items[value->id] : NULL;
}

/* The value that stands for this one in the end: what replaced it, or what a cast of a cast started from. */
static MlirValue *resolve(Legalizer *l, MlirValue *value, const uint64_t *is_cast)
{
    const MlirType *type = value->type;
    MlirValue *found = value;
    /* Only code that never runs can define a value by itself, and the count of steps ends that circle. */
    MlirValue *at = value;
    for (uint32_t steps = l->tree->value_count; steps; steps--) {
        MlirValue *next = replacement_of(l, at);
        if (!next && !bits_has(is_cast, at->id))
            break;
        at = next ? next : at->op->operands[0];
        found = at->type == type ? at : found;
    }
    if (found != value && replacement_of(l, value))
        l->replacements.items[value->id] = found;
    return found;
}

static void resolve_all(Legalizer *l, MlirValue **values, uint32_t count, const uint64_t *is_cast, uint32_t *uses)
{
    for (uint32_t i = 0; i < count; i++) {
        values[i] = resolve(l, values[i], is_cast);
        uses[values[i]->id]++;
    }
}

static void finish(Legalizer *l, const MlirOp *root)
{
    uint64_t *is_cast = bits_new(l->arena, l->tree->value_count);
    uint32_t *uses = NEW_ARRAY(l->arena, uint32_t, l->tree->value_count);
    VEC_EACH(MlirOp *, cast, &l->casts)
        bits_add(is_cast, (*cast)->results[0].id);
    MLIR_EACH_NESTED(op, root) {
        resolve_all(l, op->operands, op->operand_count, is_cast, uses);
        for (uint32_t i = 0; i < op->successor_count; i++)
            resolve_all(l, op->successors[i].arguments, op->successors[i].argument_count, is_cast, uses);
    }
    while (l->casts.count) {
        MlirOp *cast = vec_pop(&l->casts);
        if (!cast->block || uses[cast->results[0].id])
            continue;
        MlirValue *source = cast->operands[0];
        mlir_remove(cast);
        if (--uses[source->id] == 0 && bits_has(is_cast, source->id))
            vec_push(l->arena, &l->casts, source->op);
    }
}

/* Whether the tree had any op of those dialects. */
static bool legalize(Legalizer *l, WhorlEnv env)
{
    if (!l->tree->has_foreign_ops)
        return false;
    MlirOp *root = l->tree->top->region->op;
    OpList ops = {0};
    MLIR_EACH_NESTED(op, root)
        if (is_foreign(l->tree, op))
            vec_push(l->arena, &ops, op);
    if (ops.count == 0)
        return false;

    const MlirBlock *last_block = NULL;
    VEC_EACH(MlirOp *, each, &ops) {
        MlirOp *op = *each;
        if (!op->block) /* A terminator that went with its region. */
            continue;
        if (op->block != last_block || op->region_count)
            l->is_kernel = is_for_kernel(op, env);
        last_block = op->region_count ? NULL : op->block;
        if (!op->successor_count)
            rewrite(l, op);
    }
    VEC_EACH(MlirOp *, each, &ops) {
        MlirRegion *region = (*each)->block && (*each)->successor_count ? (*each)->block->region : NULL;
        if (!region || (*map_at(l->arena, &l->tried_regions, region->first->id))++)
            continue;
        l->op = *each;
        l->is_kernel = is_for_kernel(*each, env);
        legalize_branches(l, region);
    }
    finish(l, root);
    return true;
}

/* --- Bare functions --- */

static void set_linkage(MlirTree *tree, MlirOp *function)
{
    const MlirAttr *visibility = mlir_get(function, "sym_visibility");
    bool is_private = mlir_attr_is(visibility, MLIR_ATTR_STRING) && !str_is(visibility->text, "public");
    mlir_set(tree, function, "sym_visibility", NULL);
    if (mlir_get(function, "linkage_attributes") || (is_private && mlir_body(function)))
        return;
    uint32_t type = mlir_body(function) ? LinkageTypeExport : LinkageTypeImport;
    mlir_set(tree, function, "linkage_attributes", mlir_linkage_attr(tree, mlir_symbol_name(function), type));
}

/* If the file holds functions and no spirv.module, moves its ops into one that exports them. */
static void wrap_bare_functions(MlirTree *tree, WhorlEnv env)
{
    MlirBlock *block = mlir_file_body(tree);
    if (!block || !block->first)
        return;
    bool has_entry_point = false;
    MLIR_EACH_OP(op, block) {
        if (op->code == MLIR_module)
            return;
        has_entry_point |= op->code == MLIR_EntryPoint;
    }
    bool is_kernel = is_for_kernel(block->first, env);
    MlirOp *module = mlir_op_new(tree, MLIR_module, 0, 0);
    module->offset = block->first->offset;
    mlir_set(tree, module, "addressing_model",
             mlir_enum_attr(tree, KindAddressingModel, is_kernel ? AddressingModelPhysical64 : AddressingModelLogical));
    mlir_set(tree, module, "memory_model",
             mlir_enum_attr(tree, KindMemoryModel, is_kernel ? MemoryModelOpenCL : MemoryModelGLSL450));
    MlirBlock *body = mlir_block_new(tree, mlir_op_add_regions(tree, module, 1));
    while (block->first) {
        MlirOp *op = block->first;
        mlir_remove(op);
        mlir_append(body, op);
        if (op->code == MLIR_func && (!has_entry_point || !mlir_body(op)))
            set_linkage(tree, op);
    }
    mlir_append(block, module);
}

/* The ops that no pattern took: errors if SPIR-V is to be written, and else warnings. */
static void report_leftovers(const MlirTree *tree, WhorlSeverity severity)
{
    enum { MOST_WARNINGS = 20 };
    uint32_t count = 0;
    MLIR_EACH_NESTED(op, tree->top->region->op) {
        bool goes_with_parent = op == op->block->last && is_foreign(tree, mlir_parent(op));
        if (!is_foreign(tree, op) || goes_with_parent)
            continue;
        Str name = mlir_op_name(tree, op);
        if (severity == WHORL_ERROR)
            report(tree->job, mlir_place(tree, op), "%.*s cannot be written as SPIR-V: " NO_PATTERN, STR_ARG(name));
        else if (count++ < MOST_WARNINGS)
            warn(tree->job, mlir_place(tree, op), "%.*s stays as it is: " NO_PATTERN, STR_ARG(name));
    }
}

void mlir_legalize(MlirTree *tree, WhorlEnv env)
{
    Legalizer l = {.tree = tree, .arena = arena_new(tree->job)};
    if (legalize(&l, env)) {
        mlir_verify(tree);
        report_leftovers(tree, WHORL_WARNING);
    }
    arena_free(l.arena);
}

bool mlir_legalize_as_module(MlirTree *tree, WhorlEnv env)
{
    Legalizer l = {.tree = tree, .arena = arena_new(tree->job)};
    if (legalize(&l, env))
        report_leftovers(tree, WHORL_ERROR);
    job_stop_if_failed(tree->job);
    arena_free(l.arena);
    wrap_bare_functions(tree, env);
    return l.has_free_branches && !l.is_kernel;
}
