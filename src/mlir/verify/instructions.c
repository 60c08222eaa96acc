/* The rules of ordinary instructions that their shapes cannot state. */
#include "mlir/verify/verifier.h"

enum { POINTER_BITS = 64, UNDEFINED_COMPONENT = -1, VERSION_OF_DYNAMIC_BROADCAST = 5 };

/* The value of a spirv.Constant of integer type, or NULL. */
static const MlirAttr *constant_integer(const MlirValue *value)
{
    const MlirOp *op = mlir_defining_op(value);
    const MlirAttr *attr = op && op->code == MLIR_Constant ? mlir_get(op, "value") : NULL;
    return mlir_attr_is(attr, MLIR_ATTR_INTEGER) ? attr : NULL;
}

bool mlir_check_same_shape(const Verifier *v, const MlirType *a, const MlirType *b)
{
    bool same = a->count == b->count && a->rank == b->rank && !a->element == !b->element &&
                (!a->element || a->kind == b->kind) && mlir_element_count(a) == mlir_element_count(b);
    if (same && a->kind == MLIR_TYPE_COOPERATIVE_MATRIX)
        same = a->cooperative.rows == b->cooperative.rows;
    for (uint32_t i = 0; same && i < a->rank; i++)
        same = a->shape[i] == b->shape[i];
    return same || refuse(v, "%s and %s differ in shape", spelt(v, a), spelt(v, b));
}

static bool check_resize(const Verifier *v)
{
    const MlirType *from = type_of_operand(v, 0), *to = type_of_result(v);
    if (!mlir_check_same_shape(v, from, to))
        return false;
    return element_of(from)->width != element_of(to)->width ||
           refuse(v, "%s and %s must differ in width", spelt(v, from), spelt(v, to));
}

static uint32_t bits_in(const MlirType *type)
{
    return type->kind == MLIR_TYPE_POINTER ? POINTER_BITS : mlir_lanes_of(type) * mlir_scalar_of(type)->width;
}

static bool check_bitcast(const Verifier *v)
{
    const MlirType *from = type_of_operand(v, 0), *to = type_of_result(v);
    if (from == to)
        return refuse(v, "the result's type must differ from the operand's");
    if ((from->kind == MLIR_TYPE_POINTER) != (to->kind == MLIR_TYPE_POINTER))
        return refuse(v, "it cannot cast between a pointer and what is none");
    return bits_in(from) == bits_in(to) ||
           refuse(v, "the operand has %u bits, but the result %u", bits_in(from), bits_in(to));
}

static bool check_address_cast(const Verifier *v, const MlirType *pointer, const MlirType *integer)
{
    if (integer->signedness != MLIR_SIGNLESS)
        return refuse(v, "an address is a signless integer, not %s", spelt(v, integer));
    if (!v->around.module)
        return true;
    uint64_t model = mlir_get(v->around.module, "addressing_model")->bits;
    if (model == AddressingModelLogical || (model == AddressingModelPhysicalStorageBuffer64 &&
                                            pointer->storage_class != StorageClassPhysicalStorageBuffer))
        return refuse(v, "%s is no physical pointer in this module", spelt(v, pointer));
    return true;
}

static bool check_generic_cast(const Verifier *v)
{
    bool to_generic = v->op->code == MLIR_PtrCastToGeneric;
    const MlirType *generic = to_generic ? type_of_result(v) : type_of_operand(v, 0);
    const MlirType *specific = to_generic ? type_of_operand(v, 0) : type_of_result(v);
    if (generic->storage_class != StorageClassGeneric)
        return refuse(v, "%s must be a Generic pointer", spelt(v, generic));
    if (specific->storage_class != StorageClassWorkgroup && specific->storage_class != StorageClassCrossWorkgroup &&
        specific->storage_class != StorageClassFunction)
        return refuse(v, "%s must point to Workgroup, CrossWorkgroup or Function", spelt(v, specific));
    return mlir_expect_type(v, "the result's pointee", type_of_result(v)->element, type_of_operand(v, 0)->element);
}

static bool check_two_members(const Verifier *v)
{
    const MlirType *result = type_of_result(v);
    if (result->member_count != 2)
        return refuse(v, "the result must be a struct of two members");
    return mlir_expect_type(v, "the result's first member", result->members[0].type, type_of_operand(v, 0));
}

static bool check_frexp(const Verifier *v)
{
    if (!check_two_members(v))
        return false;
    const MlirType *exponent = type_of_result(v)->members[1].type;
    if (!mlir_type_within(exponent, MLIR_I32 | MLIR_IS_SIGNED | MLIR_IS_UNSIGNED | MLIR_SCALAR | MLIR_VECTORS))
        return refuse(v, "the result's second member must hold 32-bit integers");
    return mlir_check_same_shape(v, type_of_operand(v, 0), exponent);
}

static bool check_integer_dot(const Verifier *v)
{
    const MlirType *factor = type_of_operand(v, 0);
    bool is_packed = factor->kind == MLIR_TYPE_INTEGER;
    if (is_packed != (mlir_get(v->op, "format") != NULL))
        return refuse(v, "it has a packed format if, and only if, its factors are scalars");
    if (is_packed && factor->width != 32)
        return refuse(v, "a packed factor has 32 bits");
    if (bits_in(factor) > type_of_result(v)->width)
        return refuse(v, "the result must have the %u bits of a factor, at least", bits_in(factor));
    return true;
}

static bool check_construct(const Verifier *v)
{
    const MlirOp *op = v->op;
    const MlirType *result = type_of_result(v);
    uint64_t count = result->kind == MLIR_TYPE_STRUCT ? result->member_count : result->count;
    if (result->kind == MLIR_TYPE_RUNTIME_ARRAY)
        return refuse(v, "a runtime array cannot be constructed");
    if (result->kind == MLIR_TYPE_COOPERATIVE_MATRIX)
        count = 1;
    if (result->kind == MLIR_TYPE_TENSOR_ARM)
        count = mlir_element_count(result);
    bool joins_vectors = result->kind == MLIR_TYPE_VECTOR && op->operand_count != count;
    uint64_t given = 0;
    for (uint32_t i = 0; i < op->operand_count; i++)
        given += joins_vectors ? mlir_lanes_of(type_of_operand(v, i)) : 1;
    if (given != count)
        return refuse(v, "%s has %llu parts, but is given %llu", spelt(v, result), (unsigned long long)count,
                      (unsigned long long)given);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const MlirType *part = joins_vectors ? mlir_scalar_of(type_of_operand(v, i)) : type_of_operand(v, i);
        if (!mlir_expect_type(v, "a constituent", part, mlir_part_type(result, joins_vectors ? 0 : i)))
            return false;
    }
    return true;
}

static bool check_indexed_part(const Verifier *v, const MlirType *composite, const char *what, const MlirType *part)
{
    const MlirAttr *indices = mlir_get(v->op, "indices");
    if (!indices->count)
        return refuse(v, "it needs at least one index");
    for (uint32_t i = 0; i < indices->count; i++) {
        const MlirType *inner = mlir_part_type(composite, indices->items[i]->bits);
        if (!inner)
            return refuse(v, "%s has no part %d", spelt(v, composite), (int)indices->items[i]->bits);
        composite = inner;
    }
    return mlir_expect_type(v, what, part, composite);
}

static bool check_shuffle(const Verifier *v)
{
    const MlirType *first = type_of_operand(v, 0), *second = type_of_operand(v, 1), *result = type_of_result(v);
    const MlirAttr *components = mlir_get(v->op, "components");
    if (first->element != result->element || second->element != result->element)
        return refuse(v, "both vectors must have the result's type of component");
    if (components->count != result->count)
        return refuse(v, "the result has %u components, but %u are chosen", result->count, components->count);
    for (uint32_t i = 0; i < components->count; i++) {
        uint32_t component = (uint32_t)components->items[i]->bits;
        if (component >= first->count + second->count && component != (uint32_t)UNDEFINED_COMPONENT)
            return refuse(v, "there is no component %d among %u", (int)component, first->count + second->count);
    }
    return true;
}

/* A vector is a row on the left of a product, and a column on its right. */
typedef struct Dimensions {
    uint32_t rows, columns;
    const MlirType *component;
} Dimensions;

static Dimensions dimensions_of(const MlirType *type, bool as_row)
{
    if (type->kind == MLIR_TYPE_MATRIX)
        return (Dimensions){type->element->count, type->count, type->element->element};
    if (type->kind == MLIR_TYPE_COOPERATIVE_MATRIX)
        return (Dimensions){type->cooperative.rows, type->cooperative.columns, type->element};
    return (Dimensions){as_row ? 1 : type->count, as_row ? type->count : 1, type->element};
}

static bool check_product(const Verifier *v)
{
    Dimensions left = dimensions_of(type_of_operand(v, 0), true), right = dimensions_of(type_of_operand(v, 1), false);
    Dimensions result = dimensions_of(type_of_result(v), v->op->code == MLIR_VectorTimesMatrix);
    if (left.columns != right.rows || result.rows != left.rows || result.columns != right.columns)
        return refuse(v, "%ux%u times %ux%u does not give %ux%u (rows by columns)", left.rows, left.columns, right.rows,
                      right.columns, result.rows, result.columns);
    bool may_mix_types = v->op->code == MLIR_KHR_CooperativeMatrixMulAdd;
    if (!may_mix_types && (left.component != result.component || right.component != result.component))
        return refuse(v, "both factors must have the result's type of component");
    return true;
}

static bool check_transpose(const Verifier *v)
{
    Dimensions from = dimensions_of(type_of_operand(v, 0), false), to = dimensions_of(type_of_result(v), false);
    if (from.rows != to.columns || from.columns != to.rows || from.component != to.component)
        return refuse(v, "%s is not the transpose of %s", spelt(v, type_of_result(v)), spelt(v, type_of_operand(v, 0)));
    return true;
}

static bool check_cooperative_product(const Verifier *v)
{
    static const uint8_t uses[] = {CooperativeMatrixUseMatrixAKHR, CooperativeMatrixUseMatrixBKHR,
                                   CooperativeMatrixUseMatrixAccumulatorKHR};
    for (uint32_t i = 0; i < COUNT_OF(uses); i++) {
        const MlirType *matrix = type_of_operand(v, i);
        if (matrix->cooperative.use != uses[i])
            return refuse(v, "operand #%u must be of use '%.*s'", i,
                          STR_ARG(mlir_enum_name(KindCooperativeMatrixUse, uses[i])));
        if (matrix->cooperative.scope != type_of_result(v)->cooperative.scope)
            return refuse(v, "its matrices must have one scope");
        if (mlir_get(v->op, "matrix_operands") && matrix->element->kind != MLIR_TYPE_INTEGER)
            return refuse(v, "only matrices of integers take matrix operands");
    }
    return check_product(v);
}

static bool check_memory_access(const Verifier *v, const char *mask, const char *alignment_name)
{
    const MlirAttr *alignment = mlir_get(v->op, alignment_name);
    if (((word_of(v, mask) & MemoryAccessAligned) != 0) != (alignment != NULL))
        return refuse(v, "it has an alignment if, and only if, its access is Aligned");
    if (alignment && (!is_power_of_two(alignment->bits) || alignment->bits > INT32_MAX))
        return refuse(v, "an alignment is a power of two");
    return true;
}

static bool check_cooperative_access(const Verifier *v, uint32_t forbidden)
{
    if (!mlir_type_within(type_of_operand(v, 0)->element, MLIR_ELEMENTS | MLIR_SCALAR | MLIR_VECTORS | MLIR_ODD_SHAPE))
        return refuse(v, "its pointer must point to a scalar or a vector");
    if (word_of(v, "memory_operand") & forbidden)
        return refuse(v, "its access cannot be %s", value_name(KindMemoryAccess, forbidden));
    return check_memory_access(v, "memory_operand", "alignment");
}

const MlirType *mlir_chain_step(const MlirType *composite, const MlirValue *index)
{
    if (composite->kind != MLIR_TYPE_STRUCT)
        return mlir_part_type(composite, 0);
    const MlirAttr *constant = constant_integer(index);
    return constant ? mlir_part_type(composite, constant->bits) : NULL;
}

static bool check_access_chain(const Verifier *v, uint32_t first_index)
{
    const MlirType *base = type_of_operand(v, 0), *part = base->element, *result = type_of_result(v);
    for (uint32_t i = first_index; i < v->op->operand_count; i++) {
        const MlirValue *index = mlir_operands(v->op)[i];
        const MlirType *inner = mlir_chain_step(part, index);
        if (!inner && part->kind == MLIR_TYPE_STRUCT && !constant_integer(index))
            return refuse(v, "index %u leads into a struct, and must be a spirv.Constant", i - first_index);
        if (!inner)
            return refuse(v, "index %u names no part of %s", i - first_index, spelt(v, part));
        part = inner;
    }
    if (result->element == part && result->storage_class == base->storage_class)
        return true;
    return !v->quiet &&
           mlir_expect_type(v, "the result", result, mlir_pointer_type(v->tree, part, base->storage_class));
}

static bool check_variable(const Verifier *v)
{
    const MlirOp *op = v->op;
    const MlirType *pointer = type_of_result(v), *held = pointer->element;
    if (word_of(v, "storage_class") != StorageClassFunction || pointer->storage_class != StorageClassFunction)
        return refuse(v, "its storage class must be Function; others need a spirv.GlobalVariable");
    if (op->operand_count) {
        const MlirOp *initializer = mlir_defining_op(mlir_operands(op)[0]);
        uint32_t code = initializer ? initializer->code : MLIR_CODE_COUNT;
        if (code != MLIR_Constant && code != MLIR_mlir_referenceof && code != MLIR_mlir_addressof)
            return refuse(v, "its initializer must be a constant or a global variable's address");
    }
    if (mlir_get(op, "descriptor_set") || mlir_get(op, "binding") || mlir_get(op, "built_in"))
        return refuse(v, "only a spirv.GlobalVariable has a binding or is a built-in");
    if (held->kind == MLIR_TYPE_ARRAY)
        held = held->element;
    if (held->kind == MLIR_TYPE_POINTER && held->storage_class == StorageClassPhysicalStorageBuffer &&
        !mlir_get(op, "aliased_pointer") == !mlir_get(op, "restrict_pointer"))
        return refuse(v,
                      "it holds a PhysicalStorageBuffer pointer, so needs one of aliased_pointer and restrict_pointer");
    return true;
}

static bool check_semantics(const Verifier *v, const char *name)
{
    uint32_t order = word_of(v, name) & (MemorySemanticsAcquire | MemorySemanticsRelease |
                                         MemorySemanticsAcquireRelease | MemorySemanticsSequentiallyConsistent);
    return !has_several_bits(order) ||
           refuse(v, "it may have only one of Acquire, Release, AcquireRelease and SequentiallyConsistent");
}

/* `widest` is Subgroup or Workgroup. */
static bool check_scope(const Verifier *v, uint32_t widest)
{
    uint32_t scope = word_of(v, "execution_scope");
    return scope == ScopeSubgroup || scope == widest ||
           refuse(v, "its scope must be Subgroup%s", widest == ScopeWorkgroup ? " or Workgroup" : "");
}

static bool check_cluster_size(const Verifier *v, uint32_t index)
{
    if (index == v->op->operand_count)
        return word_of(v, "group_operation") != GroupOperationClusteredReduce ||
               refuse(v, "ClusteredReduce needs a cluster_size");
    const MlirAttr *size = constant_integer(mlir_operands(v->op)[index]);
    return (size && is_power_of_two(size->bits)) || refuse(v, "its cluster_size must be a constant power of two");
}

static bool check_broadcast(const Verifier *v)
{
    const MlirType *id = type_of_operand(v, 1);
    if (v->op->code == MLIR_GroupBroadcast)
        return mlir_lanes_of(id) <= 3 || refuse(v, "a local id has at most 3 components");
    const MlirAttr *triple = mlir_entry(v->around.target_env, "triple");
    const MlirOp *source = mlir_defining_op(mlir_operands(v->op)[1]);
    if ((triple && triple->vce->minor_version >= VERSION_OF_DYNAMIC_BROADCAST) ||
        (source && (source->code == MLIR_Constant || source->code == MLIR_mlir_referenceof)))
        return true;
    return refuse(v, "its id must be a constant, unless a spirv.target_env names version 1.5 or later");
}

static bool check_block_access(const Verifier *v, const MlirType *value)
{
    return mlir_expect_type(v, "the value's component", mlir_scalar_of(value), type_of_operand(v, 0)->element);
}

bool mlir_check_instruction(const Verifier *v)
{
    const MlirOp *op = v->op;
    switch ((MlirShapeId)mlir_info(op->code)->shape) {
    case MLIR_SHAPE_TO_INTEGER:
    case MLIR_SHAPE_TO_FLOAT:
    case MLIR_SHAPE_TO_I16:
    case MLIR_SHAPE_TO_F32: return mlir_check_same_shape(v, type_of_operand(v, 0), type_of_result(v));
    case MLIR_SHAPE_RESIZE: return check_resize(v);
    case MLIR_SHAPE_BITCAST: return check_bitcast(v);
    case MLIR_SHAPE_POINTER_TO_INTEGER: return check_address_cast(v, type_of_operand(v, 0), type_of_result(v));
    case MLIR_SHAPE_INTEGER_TO_POINTER: return check_address_cast(v, type_of_result(v), type_of_operand(v, 0));
    case MLIR_SHAPE_POINTER_CAST: return check_generic_cast(v);

    case MLIR_SHAPE_SHIFT:
    case MLIR_SHAPE_LDEXP: return mlir_check_same_shape(v, type_of_operand(v, 0), type_of_operand(v, 1));
    case MLIR_SHAPE_SELECT:
        return type_of_operand(v, 0)->kind != MLIR_TYPE_VECTOR ||
               mlir_check_same_shape(v, type_of_operand(v, 0), type_of_result(v));
    case MLIR_SHAPE_EXTENDED:
        return check_two_members(v) && mlir_expect_type(v, "the result's second member",
                                                        type_of_result(v)->members[1].type, type_of_operand(v, 0));
    case MLIR_SHAPE_FREXP: return check_frexp(v);
    case MLIR_SHAPE_INTEGER_DOT:
    case MLIR_SHAPE_INTEGER_DOT_SUM: return check_integer_dot(v);

    case MLIR_SHAPE_CONSTRUCT: return check_construct(v);
    case MLIR_SHAPE_EXTRACT: return check_indexed_part(v, type_of_operand(v, 0), "the result", type_of_result(v));
    case MLIR_SHAPE_INSERT: return check_indexed_part(v, type_of_operand(v, 1), "the object", type_of_operand(v, 0));
    case MLIR_SHAPE_SHUFFLE: return check_shuffle(v);
    case MLIR_SHAPE_MATRIX_TIMES_SCALAR:
        return mlir_expect_type(v, "the scalar", type_of_operand(v, 1),
                                dimensions_of(type_of_result(v), false).component);
    case MLIR_SHAPE_MATRIX_TIMES_MATRIX:
    case MLIR_SHAPE_MATRIX_TIMES_VECTOR:
    case MLIR_SHAPE_VECTOR_TIMES_MATRIX: return check_product(v);
    case MLIR_SHAPE_TRANSPOSE: return check_transpose(v);
    case MLIR_SHAPE_COOPERATIVE_MUL_ADD: return check_cooperative_product(v);
    case MLIR_SHAPE_COOPERATIVE_LOAD: return check_cooperative_access(v, MemoryAccessMakePointerAvailable);
    case MLIR_SHAPE_COOPERATIVE_STORE: return check_cooperative_access(v, MemoryAccessMakePointerVisible);
    case MLIR_SHAPE_COOPERATIVE_LENGTH:
        return mlir_get(op, "cooperative_matrix_type")->type->kind == MLIR_TYPE_COOPERATIVE_MATRIX ||
               refuse(v, "its type must be a cooperative matrix");

    case MLIR_SHAPE_VARIABLE: return check_variable(v);
    case MLIR_SHAPE_LOAD:
    case MLIR_SHAPE_STORE: return check_memory_access(v, "memory_access", "alignment");
    case MLIR_SHAPE_COPY_MEMORY:
        return mlir_expect_type(v, "the source", type_of_operand(v, 1)->element, type_of_operand(v, 0)->element) &&
               check_memory_access(v, "memory_access", "alignment") &&
               check_memory_access(v, "source_memory_access", "source_alignment");
    case MLIR_SHAPE_ACCESS_CHAIN: return check_access_chain(v, 1);
    case MLIR_SHAPE_POINTER_ACCESS_CHAIN: return check_access_chain(v, 2);
    case MLIR_SHAPE_BLOCK_READ: return check_block_access(v, type_of_result(v));
    case MLIR_SHAPE_BLOCK_WRITE: return check_block_access(v, type_of_operand(v, 1));
    case MLIR_SHAPE_ATOMIC_STEP:
    case MLIR_SHAPE_ATOMIC_UPDATE: return op->code == MLIR_AtomicExchange || check_semantics(v, "semantics");
    case MLIR_SHAPE_CONTROL_BARRIER:
    case MLIR_SHAPE_MEMORY_BARRIER: return check_semantics(v, "memory_semantics");

    case MLIR_SHAPE_GROUP_REDUCE:
    case MLIR_SHAPE_GROUP_ELECT:
    case MLIR_SHAPE_GROUP_BALLOT:
    case MLIR_SHAPE_GROUP_BALLOT_FIND: return check_scope(v, ScopeWorkgroup);
    case MLIR_SHAPE_GROUP_VOTE:
    case MLIR_SHAPE_GROUP_ALL_EQUAL:
    case MLIR_SHAPE_GROUP_BALLOT_COUNT:
    case MLIR_SHAPE_GROUP_QUAD_SWAP: return check_scope(v, ScopeSubgroup);
    case MLIR_SHAPE_GROUP_BROADCAST: return check_scope(v, ScopeWorkgroup) && check_broadcast(v);
    case MLIR_SHAPE_GROUP_ARITHMETIC: return check_scope(v, ScopeWorkgroup) && check_cluster_size(v, 1);
    case MLIR_SHAPE_GROUP_ROTATE: return check_scope(v, ScopeWorkgroup) && check_cluster_size(v, 2);
    case MLIR_SHAPE_GROUP_SHUFFLE:
        return check_scope(v, ScopeWorkgroup) &&
               (type_of_operand(v, 1)->signedness != MLIR_SIGNED || refuse(v, "its second operand cannot be signed"));

    case MLIR_SHAPE_EMIT_MESH_TASKS: {
        const MlirType *last = type_of_operand(v, op->operand_count - 1);
        return last->kind != MLIR_TYPE_POINTER || last->storage_class == StorageClassTaskPayloadWorkgroupEXT ||
               refuse(v, "its payload must be in TaskPayloadWorkgroupEXT");
    }
    case MLIR_SHAPE_IMAGE_SAMPLE:
    case MLIR_SHAPE_IMAGE_SAMPLE_DEPTH:
    case MLIR_SHAPE_IMAGE_GATHER:
    case MLIR_SHAPE_IMAGE_FETCH:
    case MLIR_SHAPE_IMAGE_READ:
    case MLIR_SHAPE_IMAGE_WRITE:
    case MLIR_SHAPE_IMAGE_SIZE: return mlir_check_image(v);
    default: return true;
    }
}
