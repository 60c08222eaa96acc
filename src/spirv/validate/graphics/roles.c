/* Checks the instructions of roles.def and pedantic_roles.def. What relates one operand to another is left to each
 * family's own file, whose rules run after these. */
#include "spirv/validate/graphics/graphics.h"

enum { ANYWHERE = MODELS_ALL, TRACING = MODEL_RAY_GENERATION | MODEL_CLOSEST_HIT | MODEL_MISS };

typedef enum Test {
    TEST_NONE,
    TEST_TYPE,
    TEST_CONSTANT,
    TEST_CONSTANT_BEFORE_1_5,
    TEST_PAIRED, /* It is optional, but the next operand comes with it. */
    TEST_SIZE,   /* As wide as an address. */
    TEST_LIKE_RESULT,
    TEST_DECLARED_BY, /* The argument is the opcode of its type. */
    TEST_DEFINED_BY,
    TEST_POINTER_TO, /* The argument is the opcode of the pointee. */
    TEST_VARIABLE,   /* The argument is a StorageSet. */
    TEST_ARRAY,      /* The set is the element's, and the argument the length. */
    TEST_TRANSFORM,
    TEST_MATRIX_USE,
    TEST_RANKED,
    TEST_MEMORY, /* The set is the pointee's, or with ARRAY_TYPE its element's. The argument is a StorageSet, or 0. */
    TEST_SCOPE,
    TEST_ACCESS,
} Test;

#define POSITION (FLOAT_VECTOR | BITS_32 | COUNT_3)
#define INT_ARRAY (OF_INT & ARRAY_TYPE)
#define SHARED (IN_WORKGROUP | IN_STORAGE_BUFFER | IN_PHYSICAL_STORAGE_BUFFER)

/* name, test, set, argument */
#define EACH_ROLE(ROLE)                                                                                                \
    ROLE(FREE, TEST_NONE, 0, 0)                                                                                        \
    ROLE(BOOL, TEST_TYPE, BOOL_SCALAR, 0)                                                                              \
    ROLE(INTEGER, TEST_TYPE, INT_SCALAR, 0)                                                                            \
    ROLE(UNSIGNED, TEST_TYPE, UNSIGNED_SCALAR, 0)                                                                      \
    ROLE(I32, TEST_TYPE, INT_SCALAR | BITS_32, 0)                                                                      \
    ROLE(U32, TEST_TYPE, UNSIGNED_SCALAR | BITS_32, 0)                                                                 \
    ROLE(F32, TEST_TYPE, FLOAT_SCALAR | BITS_32, 0)                                                                    \
    ROLE(OFFSET, TEST_TYPE, INT_SCALAR | BITS_32 | BITS_64, 0)                                                         \
    ROLE(VEC2, TEST_TYPE, FLOAT_VECTOR | BITS_32 | COUNT_2, 0)                                                         \
    ROLE(VEC3, TEST_TYPE, POSITION, 0)                                                                                 \
    ROLE(HANDLE, TEST_TYPE, INT_VECTOR | BITS_32 | COUNT_2, 0)                                                         \
    ROLE(BALLOT, TEST_TYPE, UNSIGNED_VECTOR | COUNT_4, 0)                                                              \
    ROLE(BALLOT_32, TEST_TYPE, INT_VECTOR | BITS_32 | COUNT_4, 0)                                                      \
    ROLE(BOOLEANS, TEST_TYPE, BOOLS, 0)                                                                                \
    ROLE(INTEGERS, TEST_TYPE, INTS, 0)                                                                                 \
    ROLE(NATURALS, TEST_TYPE, UNSIGNEDS, 0)                                                                            \
    ROLE(REALS, TEST_TYPE, FLOATS, 0)                                                                                  \
    ROLE(VALUES, TEST_TYPE, NUMBERS | BOOLS, 0)                                                                        \
    ROLE(EVENT, TEST_TYPE, EVENT_TYPE, 0)                                                                              \
    ROLE(COPY_END, TEST_TYPE, TYPED_POINTER_TYPE, 0)                                                                   \
    ROLE(SCENE, TEST_TYPE, ACCELERATION_STRUCTURE_TYPE, 0)                                                             \
    ROLE(MATRIX, TEST_TYPE, COOPERATIVE_KHR_TYPE, 0)                                                                   \
    ROLE(MATRIX_NV, TEST_TYPE, COOPERATIVE_NV_TYPE, 0)                                                                 \
    ROLE(VECTOR, TEST_TYPE, ID_VECTOR_TYPE, 0)                                                                         \
    ROLE(ARRAY, TEST_TYPE, ARRAY_TYPE, 0)                                                                              \
    ROLE(ROW, TEST_TYPE, (OF_NUMBER & ARRAY_TYPE) | BITS_16 | BITS_32, 0)                                              \
    ROLE(INDICES, TEST_TYPE, INT_ARRAY, 0)                                                                             \
    ROLE(ELEMENTS, TEST_TYPE, SCALAR_TYPE | WITH_SHAPE(SHAPE_ARRAY), 0)                                                \
    ROLE(TENSOR, TEST_TYPE, TENSOR_TYPE, 0)                                                                            \
    ROLE(CONSTANT_BOOL, TEST_CONSTANT, BOOL_SCALAR, 0)                                                                 \
    ROLE(CONSTANT_INTEGER, TEST_CONSTANT, INT_SCALAR, 0)                                                               \
    ROLE(CONSTANT_UNSIGNED, TEST_CONSTANT, UNSIGNED_SCALAR, 0)                                                         \
    ROLE(CONSTANT_I32, TEST_CONSTANT, INT_SCALAR | BITS_32, 0)                                                         \
    ROLE(CONSTANT_INDICES, TEST_CONSTANT, INT_ARRAY, 0)                                                                \
    ROLE(UNIFORM_INDEX, TEST_CONSTANT_BEFORE_1_5, UNSIGNED_SCALAR, 0)                                                  \
    ROLE(PAIRED_I32, TEST_PAIRED, INT_SCALAR | BITS_32, 0)                                                             \
    ROLE(SIZE, TEST_SIZE, INT_SCALAR, 0)                                                                               \
    ROLE(LIKE_RESULT, TEST_LIKE_RESULT, 0, 0)                                                                          \
    ROLE(TENSOR_LAYOUT, TEST_DECLARED_BY, 0, OpTypeTensorLayoutNV)                                                     \
    ROLE(TENSOR_VIEW, TEST_DECLARED_BY, 0, OpTypeTensorViewNV)                                                         \
    ROLE(GRAPH, TEST_DECLARED_BY, 0, OpTypeGraphARM)                                                                   \
    ROLE(FUNCTION, TEST_DEFINED_BY, 0, OpFunction)                                                                     \
    ROLE(TO_EVENT, TEST_POINTER_TO, 0, OpTypeEvent)                                                                    \
    ROLE(QUERY, TEST_POINTER_TO, 0, OpTypeRayQueryKHR)                                                                 \
    ROLE(HIT_NV, TEST_POINTER_TO, 0, OpTypeHitObjectNV)                                                                \
    ROLE(HIT_EXT, TEST_POINTER_TO, 0, OpTypeHitObjectEXT)                                                              \
    ROLE(PAYLOAD, TEST_VARIABLE, 0, IN_RAY_PAYLOAD | IN_INCOMING_RAY_PAYLOAD)                                          \
    ROLE(OWN_PAYLOAD, TEST_VARIABLE, 0, IN_RAY_PAYLOAD)                                                                \
    ROLE(CALLABLE_DATA, TEST_VARIABLE, 0, IN_CALLABLE_DATA | IN_INCOMING_CALLABLE_DATA)                                \
    ROLE(ATTRIBUTES_NV, TEST_VARIABLE, 0, IN_HIT_OBJECT_ATTRIBUTE_NV)                                                  \
    ROLE(ATTRIBUTES_EXT, TEST_VARIABLE, 0, IN_HIT_OBJECT_ATTRIBUTE_EXT)                                                \
    ROLE(TASK_PAYLOAD, TEST_VARIABLE, 0, IN_TASK_PAYLOAD)                                                              \
    ROLE(TRIANGLE, TEST_ARRAY, POSITION, 3)                                                                            \
    ROLE(SEGMENT, TEST_ARRAY, FLOAT_VECTOR | COUNT_3, 2)                                                               \
    ROLE(RADII, TEST_ARRAY, FLOAT_SCALAR, 2)                                                                           \
    ROLE(TRANSFORM, TEST_TRANSFORM, POSITION, 4)                                                                       \
    ROLE(MATRIX_A, TEST_MATRIX_USE, COOPERATIVE_KHR_TYPE, CooperativeMatrixUseMatrixAKHR)                              \
    ROLE(MATRIX_B, TEST_MATRIX_USE, COOPERATIVE_KHR_TYPE, CooperativeMatrixUseMatrixBKHR)                              \
    ROLE(ACCUMULATOR, TEST_MATRIX_USE, COOPERATIVE_KHR_TYPE, CooperativeMatrixUseMatrixAccumulatorKHR)                 \
    ROLE(RANKED_TENSOR, TEST_RANKED, TENSOR_TYPE, 0)                                                                   \
    ROLE(TO_NUMBERS, TEST_MEMORY, NUMBERS, 0)                                                                          \
    ROLE(TO_SHARED, TEST_MEMORY, ANY_TYPE, SHARED)                                                                     \
    ROLE(TO_SHARED_NUMBERS, TEST_MEMORY, NUMBERS, SHARED)                                                              \
    ROLE(TO_SHARED_ARRAY, TEST_MEMORY, ARRAY_TYPE | RUNTIME_ARRAY_TYPE, SHARED)                                        \
    ROLE(SCOPE, TEST_SCOPE, 0, 0)                                                                                      \
    ROLE(READ_ACCESS, TEST_ACCESS, 0, ACCESS_READ)                                                                     \
    ROLE(WRITE_ACCESS, TEST_ACCESS, 0, ACCESS_WRITE)

typedef struct Role {
    TypeSet set;
    uint32_t argument;
    Test test;
} Role;

#define AS_NAME(name, test, set, argument) name,
#define AS_ROW(name, test, set, argument) {set, argument, test},
enum { EACH_ROLE(AS_NAME) };
static const Role roles[] = {EACH_ROLE(AS_ROW)};

enum { MOST_ROLES = 16 };

typedef struct Cast {
    ModelSet models;
    uint8_t roles[MOST_ROLES];
} Cast;

#define ROLES(name, models, ...)                                                                                       \
    case Op##name: {                                                                                                   \
        static const Cast cast = {models, {__VA_ARGS__}};                                                              \
        return &cast;                                                                                                  \
    }

static const Cast *pedantic_cast_of(Opcode opcode)
{
    switch (opcode) {
#include "spirv/validate/graphics/pedantic_roles.def"
    default: return NULL;
    }
}

static const Cast *cast_of(const Checker *c, Opcode opcode)
{
    switch (opcode) {
#include "spirv/validate/graphics/roles.def"
    default: return is_pedantic(c) ? pedantic_cast_of(opcode) : NULL;
    }
}

static bool expect_in_set(Checker *c, Inst inst, uint32_t operand, TypeSet set)
{
    return type_is(typed_operand(c, inst, operand), set) || reject_outside_set(c, inst, operand, set);
}

/* What a cooperative matrix or vector is loaded from or stored to. */
static void check_memory(Checker *c, Inst inst, uint32_t operand, const Role *role)
{
    Type pointer = operand_type(c, inst, operand), pointee = pointer->element;
    bool of_arrays = role->set == (ARRAY_TYPE | RUNTIME_ARRAY_TYPE);
    expect_logical_pointer(c, inst, operand);
    if (role->argument)
        expect_operand(c, inst, operand, TYPED_POINTER_TYPE);
    if (role->argument || c->vulkan)
        expect_storage(of_arrays ? c : citing(c, "StandaloneSpirv-Pointer-08973"), inst, operand, SHARED);
    if (pointer->opcode == OpTypePointer &&
        (!type_is(pointee, role->set) || (of_arrays && !type_is(pointee->element, NUMBERS))))
        reject_type(c, inst, operand, "a pointer to %s",
                    of_arrays ? "an array of numbers or of their vectors" : type_set_text(c, role->set));
}

static void check_role(Checker *c, Inst inst, uint32_t operand, const Role *role)
{
    Type type = typed_operand(c, inst, operand);
    switch (role->test) {
    case TEST_NONE: break;
    case TEST_PAIRED:
        if (!has_operand(inst, operand + 1))
            reject(c, inst, operand, "%s needs Bits after it", operand_role(c, inst, operand));
        FALLTHROUGH;
    case TEST_TYPE: expect_in_set(c, inst, operand, role->set); break;
    case TEST_CONSTANT_BEFORE_1_5:
    case TEST_CONSTANT:
        if (expect_operand(c, inst, operand, role->set) && (role->test == TEST_CONSTANT || c->minor < 5))
            expect_constant(c, inst, operand, role->set);
        break;
    case TEST_SIZE:
        expect_operand(c, inst, operand,
                       role->set | (c->addressing_model == AddressingModelPhysical64 ? BITS_64 : BITS_32));
        break;
    case TEST_LIKE_RESULT: expect_operand_type(c, inst, operand, result_type(c, inst)); break;
    case TEST_DECLARED_BY: expect_declared_by(c, inst, operand, role->argument); break;
    case TEST_DEFINED_BY: expect_defined_by(c, inst, operand, role->argument); break;
    case TEST_POINTER_TO:
        if (type->opcode != OpTypePointer || type->element->opcode != role->argument)
            reject_type(c, inst, operand, "a pointer to an %s", opcode_name(role->argument));
        break;
    case TEST_VARIABLE:
        if (expect_defined_by(c, inst, operand, OpVariable))
            expect_storage(c, inst, operand, role->argument);
        break;
    case TEST_ARRAY:
    case TEST_TRANSFORM:
        if (type->opcode != (role->test == TEST_ARRAY ? OpTypeArray : OpTypeMatrix) || type->count != role->argument ||
            !type_is(type->element, role->set))
            reject_type(c, inst, operand,
                        role->test == TEST_ARRAY ? "an array of %u, each %s" : "a matrix of %u columns, each %s",
                        role->argument, type_set_text(c, role->set));
        break;
    case TEST_MATRIX_USE:
        if (expect_in_set(c, inst, operand, role->set) &&
            !known_to_be(c, type->inst[TypeCooperativeMatrixKHR_Use], role->argument))
            reject_type(c, inst, operand, "a matrix whose use is %s",
                        value_name(KindCooperativeMatrixUse, role->argument));
        break;
    case TEST_RANKED:
        if (type->opcode != OpTypeTensorARM || !has_operand(type->inst, TypeTensorARM_Rank))
            reject_type(c, inst, operand, "a tensor that has a rank");
        break;
    case TEST_MEMORY: check_memory(c, inst, operand, role); break;
    case TEST_SCOPE: check_execution_scope(c, inst, operand); break;
    case TEST_ACCESS: check_memory_operands(c, inst, operand, inst_first_operand(inst), (Access)role->argument); break;
    }
}

static void check_roles(Checker *c, Inst inst)
{
    const Cast *cast = cast_of(c, inst_opcode(inst));
    const uint8_t *role = cast->roles;
    if (inst_type(inst))
        check_role(c, inst, RESULT_TYPE, &roles[*role++]);
    for (uint32_t i = inst_first_operand(inst); i < inst_size(inst) && role < cast->roles + MOST_ROLES; i++)
        check_role(c, inst, i, &roles[*role++]);
    if (cast->models != ANYWHERE)
        require_models(c, inst, cast->models, NULL);
}

Rule *role_rule(const Checker *c, Opcode opcode)
{
    return cast_of(c, opcode) ? check_roles : NULL;
}
