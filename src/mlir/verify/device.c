/* The rules of gpu, memref, vector and affine ops that their shapes cannot state: how many indices they take, and how
 * the shapes of their values go together. */
#include "mlir/tree/shaped.h"
#include "mlir/verify/verifier.h"

/* The ops that index a memref: its place among the operands, and how many operands follow the indices. */
static const struct {
    uint16_t shape;
    uint8_t base, least_after, most_after;
} ACCESSES[] = {
    {MLIR_SHAPE_MEMREF_LOAD, 0, 0, 0},
    {MLIR_SHAPE_MEMREF_STORE, 1, 0, 0},
    {MLIR_SHAPE_MEMREF_ATOMIC, 1, 0, 0},
    {MLIR_SHAPE_MEMREF_GENERIC_ATOMIC, 0, 0, 0},
    {MLIR_SHAPE_MMA_LOAD, 0, 0, 0},
    {MLIR_SHAPE_MMA_STORE, 1, 0, 0},
    {MLIR_SHAPE_VECTOR_LOAD, 0, 0, 0},
    {MLIR_SHAPE_VECTOR_STORE, 1, 0, 0},
    {MLIR_SHAPE_VECTOR_MASKED_LOAD, 0, 2, 2},
    {MLIR_SHAPE_VECTOR_MASKED_STORE, 0, 2, 2},
    {MLIR_SHAPE_VECTOR_GATHER, 0, 3, 3},
    {MLIR_SHAPE_VECTOR_SCATTER, 0, 3, 3},
    {MLIR_SHAPE_VECTOR_TRANSFER_READ, 0, 1, 2},
    {MLIR_SHAPE_VECTOR_TRANSFER_WRITE, 1, 0, 1},
};

static bool check_indices(const Verifier *v)
{
    for (size_t i = 0; i < COUNT_OF(ACCESSES); i++) {
        if (ACCESSES[i].shape != mlir_info(v->op->code)->shape)
            continue;
        const MlirType *base = type_of_operand(v, ACCESSES[i].base);
        uint32_t first = ACCESSES[i].base + 1u, end = first + base->rank, count = v->op->operand_count;
        bool fits = count >= end + ACCESSES[i].least_after && count <= end + ACCESSES[i].most_after;
        for (uint32_t j = first; fits && j < end; j++)
            fits = type_of_operand(v, j)->kind == MLIR_TYPE_INDEX;
        return fits || base->kind == MLIR_TYPE_OPAQUE ||
               refuse(v, "it needs one index for each of the %u dimensions of %s", base->rank, spelt(v, base));
    }
    return true;
}

static bool check_count(const Verifier *v, const char *what, uint64_t count, uint64_t wanted)
{
    return count == wanted || refuse(v, "the number of %s is %llu, but must be %llu", what, (unsigned long long)count,
                                     (unsigned long long)wanted);
}

static uint32_t count_dynamic(const int64_t *numbers, uint32_t count)
{
    uint32_t dynamic = 0;
    for (uint32_t i = 0; i < count; i++)
        dynamic += numbers[i] == MLIR_DYNAMIC;
    return dynamic;
}

/* That after the first `fixed` operands there is one for each dynamic entry of the op's mixed lists. */
static bool check_mixed_lists(const Verifier *v, uint32_t fixed)
{
    MLIR_EACH_ARGUMENT(argument, mlir_shape(v->op->code)) {
        const MlirAttr *list = argument->form == MLIR_FORM_SIZES ? mlir_get(v->op, argument->name) : NULL;
        fixed += list ? count_dynamic((const int64_t *)list->elements, list->count) : 0;
    }
    return check_count(v, "operands", v->op->operand_count, fixed);
}

static bool check_slice(const Verifier *v, uint32_t offsets, uint32_t rank)
{
    return check_count(v, "offsets", mlir_get(v->op, "static_offsets")->count, offsets) &&
           check_count(v, "sizes", mlir_get(v->op, "static_sizes")->count, rank) &&
           check_count(v, "strides", mlir_get(v->op, "static_strides")->count, rank) && check_mixed_lists(v, 1);
}

/* That the groups list each dimension of the expanded type once, in order. */
static bool check_reassociation(const Verifier *v, const MlirType *collapsed, const MlirType *expanded)
{
    const MlirAttr *groups = mlir_get(v->op, "reassociation");
    bool fits = groups->kind == MLIR_ATTR_ARRAY && groups->count == collapsed->rank;
    uint32_t next = 0;
    for (uint32_t i = 0; fits && i < groups->count; i++) {
        const MlirAttr *group = groups->items[i];
        fits = group->kind == MLIR_ATTR_ARRAY && group->count;
        for (uint32_t j = 0; fits && j < group->count; j++)
            fits = group->items[j]->kind == MLIR_ATTR_INTEGER && group->items[j]->bits == next++;
    }
    return (fits && (next == expanded->rank || next == 0)) ||
           refuse(v, "its reassociation must group the dimensions of %s, in order, into %u", spelt(v, expanded),
                  collapsed->rank);
}

/* That `part` is what is left of `whole` after the op's position. */
static bool check_position(const Verifier *v, const MlirType *whole, const MlirType *part)
{
    const MlirAttr *position = mlir_get(v->op, "static_position");
    uint64_t elements = 1;
    for (uint32_t i = 0; i < mlir_rank(whole); i++) {
        int64_t size = mlir_dimension(whole, i), at = i < position->count ? (int64_t)position->elements[i] : 0;
        if (at != MLIR_DYNAMIC && (at < -1 || (size > 0 && at >= size)))
            return refuse(v, "position %lld is outside dimension %u of %s", (long long)at, i, spelt(v, whole));
        elements *= i < position->count ? 1 : (uint64_t)size;
    }
    bool is_fixed = mlir_element_count(part) != UINT64_MAX;
    return (position->count <= mlir_rank(whole) && element_of(part) == whole->element &&
            (!is_fixed || mlir_element_count(part) == elements)) ||
           refuse(v, "%s has no %s at a position of %u indices", spelt(v, whole), spelt(v, part), position->count);
}

/* That a region is one block, which takes `count` values of the result's type and yields one. */
static bool check_combining_region(const Verifier *v, uint32_t count, MlirCode terminator)
{
    const MlirBlock *body = mlir_body(v->op);
    bool fits = body && !body->next && body->argument_count == count && body->last && body->last->code == terminator;
    for (uint32_t i = 0; fits && i < count; i++)
        fits = body->arguments[i]->type == type_of_result(v);
    return fits || refuse(v, "its region must be one block that takes %u of %s and ends in %s", count,
                          spelt(v, type_of_result(v)), mlir_info(terminator)->name);
}

static bool check_gpu_function(const Verifier *v)
{
    const MlirType *type = mlir_get(v->op, "function_type")->type;
    const MlirBlock *body = mlir_body(v->op);
    if (mlir_parent(v->op)->code != MLIR_gpu_module)
        return refuse(v, "it must be directly in a gpu.module");
    if (type->kind != MLIR_TYPE_FUNCTION || !body)
        return refuse(v, "it needs a function type and a body");
    if (mlir_get(v->op, "gpu.kernel") && type->member_count != type->count)
        return refuse(v, "a kernel has no results");
    for (uint32_t i = type->count; i < body->argument_count; i++)
        if (body->arguments[i]->type->kind != MLIR_TYPE_MEMREF)
            return refuse(v, "its attributions must be memrefs");
    return mlir_expect_members(v, "entry block argument", body->arguments, MIN(body->argument_count, type->count),
                               type->members, type->count);
}

static bool check_get_global(const Verifier *v)
{
    const MlirOp *global = mlir_check_symbol(v, mlir_get(v->op, "name"), MLIR_memref_global);
    const MlirAttr *type = global ? mlir_get(global, "type") : NULL;
    return type && type->type && mlir_expect_type(v, "the result", type_of_result(v), type->type);
}

static bool check_stored_value(const Verifier *v)
{
    return mlir_expect_type(v, "the value", type_of_operand(v, 0), type_of_operand(v, 1)->element);
}

static bool check_yield(const Verifier *v, MlirCode owner)
{
    return mlir_parent(v->op)->code != owner || mlir_check_yield(v, 0);
}

/* That the op's map takes its operands from `first` on, and has so many results, or with `takes_any` more. */
static bool check_map(const Verifier *v, uint32_t first, uint64_t results, bool takes_any)
{
    const MlirAttr *map = mlir_get(v->op, "map");
    uint64_t found = map->elements[MLIR_MAP_RESULTS];
    return check_count(v, "operands", v->op->operand_count, first + mlir_map_inputs(map)) &&
           check_count(v, "the map's results", found, takes_any ? MAX(found, results) : results);
}

static bool check_affine_region(const Verifier *v, uint32_t index, uint32_t arguments)
{
    const MlirBlock *block = v->op->control->regions[index].first;
    return (block && !block->next && block->argument_count == arguments && block->last &&
            block->last->code == MLIR_affine_yield) ||
           refuse(v, "its region %u must be one block that takes %u values and ends in affine.yield", index, arguments);
}

static bool check_affine_for(const Verifier *v)
{
    const MlirOp *op = v->op;
    const MlirAttr *lower = mlir_get(op, "lowerBoundMap"), *upper = mlir_get(op, "upperBoundMap");
    uint64_t bounds = mlir_map_inputs(lower) + mlir_map_inputs(upper);
    if (!check_count(v, "operands", op->operand_count, bounds + op->result_count) ||
        !check_affine_region(v, 0, 1 + op->result_count))
        return false;
    if (!lower->elements[MLIR_MAP_RESULTS] || !upper->elements[MLIR_MAP_RESULTS] ||
        (int64_t)mlir_get(op, "step")->bits <= 0)
        return refuse(v, "it needs both bounds, and a step above zero");
    MlirValue *const *arguments = mlir_body(op)->arguments;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (!mlir_expect_type(v, "an initial value", mlir_operands(op)[bounds + i]->type, op->results[i].type) ||
            !mlir_expect_type(v, "a block argument", arguments[1 + i]->type, op->results[i].type))
            return false;
    return mlir_expect_type(v, "the induction variable", arguments[0]->type, mlir_index_type(v->tree));
}

static bool check_affine_if(const Verifier *v)
{
    const MlirAttr *set = mlir_get(v->op, "condition");
    if (set->kind != MLIR_ATTR_AFFINE_SET)
        return refuse(v, "its condition must be an affine set");
    return check_count(v, "operands", v->op->operand_count, mlir_map_inputs(set)) && check_affine_region(v, 0, 0) &&
           ((!v->op->control->regions[1].first && !v->op->result_count) || check_affine_region(v, 1, 0));
}

static bool check_transfer(const Verifier *v, const MlirType *source, const MlirType *vector)
{
    uint32_t rank = mlir_rank(vector) - mlir_rank(element_of(source));
    return source->kind == MLIR_TYPE_OPAQUE ||
           mlir_is_projection(mlir_get(v->op, "permutation_map"), source->rank, rank) ||
           refuse(v, "its permutation_map must pick a dimension of %s, or 0, for each of %s", spelt(v, source),
                  spelt(v, vector));
}

static bool check_contraction(const Verifier *v)
{
    const MlirAttr *maps = mlir_get(v->op, "indexing_maps");
    bool fits = maps->kind == MLIR_ATTR_ARRAY && maps->count == 3 && maps->items[0]->kind == MLIR_ATTR_AFFINE_MAP;
    for (uint32_t i = 0; fits && i < maps->count; i++)
        fits = mlir_is_projection(maps->items[i], maps->items[0]->elements[MLIR_MAP_DIMENSIONS],
                                  mlir_rank(type_of_operand(v, i)));
    return fits || refuse(v, "its indexing_maps must pick the dimensions of each operand from one list of iterators");
}

bool mlir_check_device(const Verifier *v)
{
    const MlirOp *op = v->op;
    if (!check_indices(v))
        return false;
    switch (op->code) {
    case MLIR_gpu_func: return check_gpu_function(v);
    case MLIR_gpu_yield: return check_yield(v, MLIR_gpu_all_reduce);
    case MLIR_gpu_all_reduce: return mlir_get(op, "op") || check_combining_region(v, 2, MLIR_gpu_yield);
    case MLIR_gpu_shuffle:
    case MLIR_gpu_rotate: return mlir_expect_type(v, "the second result", op->results[1].type, mlir_bool_type(v->tree));

    case MLIR_memref_get_global: return check_get_global(v);
    case MLIR_memref_store: return check_stored_value(v);
    case MLIR_memref_generic_atomic_rmw: return check_combining_region(v, 1, MLIR_memref_atomic_yield);
    case MLIR_memref_atomic_yield: return check_yield(v, MLIR_memref_generic_atomic_rmw);
    case MLIR_memref_subview: return check_slice(v, type_of_operand(v, 0)->rank, type_of_operand(v, 0)->rank);
    case MLIR_memref_reinterpret_cast: return check_slice(v, 1, type_of_result(v)->rank);
    case MLIR_memref_collapse_shape: return check_reassociation(v, type_of_result(v), type_of_operand(v, 0));
    case MLIR_memref_expand_shape:
        return check_reassociation(v, type_of_operand(v, 0), type_of_result(v)) && check_mixed_lists(v, 1) &&
               check_count(v, "sizes", mlir_get(op, "static_output_shape")->count, type_of_result(v)->rank);
    case MLIR_memref_view:
        return check_count(v, "sizes", op->operand_count - 2,
                           count_dynamic(type_of_result(v)->shape, type_of_result(v)->rank));

    case MLIR_vector_yield: return check_yield(v, MLIR_vector_mask);
    case MLIR_vector_extract:
        return check_mixed_lists(v, 1) && check_position(v, type_of_operand(v, 0), type_of_result(v));
    case MLIR_vector_insert:
        return check_mixed_lists(v, 2) && check_position(v, type_of_result(v), type_of_operand(v, 0));
    case MLIR_vector_from_elements:
        return check_count(v, "elements", op->operand_count, mlir_element_count(type_of_result(v)));
    case MLIR_vector_shape_cast:
        return check_count(v, "elements", mlir_element_count(type_of_result(v)),
                           mlir_element_count(type_of_operand(v, 0)));
    case MLIR_vector_transfer_read: return check_transfer(v, type_of_operand(v, 0), type_of_result(v));
    case MLIR_vector_transfer_write: return check_transfer(v, type_of_operand(v, 1), type_of_operand(v, 0));
    case MLIR_vector_contract: return check_contraction(v);

    case MLIR_affine_apply:
    case MLIR_affine_min:
    case MLIR_affine_max: return check_map(v, 0, 1, op->code != MLIR_affine_apply);
    case MLIR_affine_load: return check_map(v, 1, type_of_operand(v, 0)->rank, false);
    case MLIR_affine_store: return check_map(v, 2, type_of_operand(v, 1)->rank, false) && check_stored_value(v);
    case MLIR_affine_for: return check_affine_for(v);
    case MLIR_affine_if: return check_affine_if(v);
    case MLIR_affine_yield: return check_yield(v, MLIR_affine_for) && check_yield(v, MLIR_affine_if);
    case MLIR_affine_delinearize_index: return check_mixed_lists(v, 1);
    default: return true;
    }
}
