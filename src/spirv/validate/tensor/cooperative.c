/* Cooperative matrices and vectors: how operands relate to each other, beyond their signatures. A size that a
 * specialization constant gives matches any other. */
#include "spirv/validate/core/core.h"
#include "spirv/validate/memory/memory.h"

enum {
    SCOPE = TypeCooperativeMatrixKHR_Scope,
    ROWS = TypeCooperativeMatrixKHR_Rows,
    COLUMNS = TypeCooperativeMatrixKHR_Columns,
    USE = TypeCooperativeMatrixKHR_Use,
};

static const char property_names[][8] = {[SCOPE] = "scope", [ROWS] = "rows", [COLUMNS] = "columns", [USE] = "use"};

/* The id that gives a property of an operand's matrix type, or 0. */
static Id property_of(const Checker *c, Inst inst, uint32_t operand, uint32_t property)
{
    Type type = typed_operand(c, inst, operand);
    return type_is(type, COOPERATIVE_MATRIX_TYPE) ? inst_at(type->inst, property) : 0;
}

static bool expect_alike(Checker *c, Inst inst, uint32_t operand, uint32_t property, uint32_t other,
                         uint32_t other_property)
{
    if (!known_to_differ(c, property_of(c, inst, operand, property), property_of(c, inst, other, other_property)))
        return true;
    return reject(c, inst, operand, "the %s of %s must equal the %s of %s", property_names[property],
                  id_name(c, inst[operand]), property_names[other_property],
                  other == RESULT_TYPE ? "the result" : id_name(c, inst[other]));
}

bool expect_same_matrix_shape(Checker *c, Inst inst, uint32_t operand, ShapeMatch match)
{
    Type result = result_type(c, inst), matrix = operand_type(c, inst, operand);
    if (matrix->opcode != result->opcode)
        return reject_type(c, inst, operand, "an %s, as the result is", opcode_name(result->opcode));
    for (uint32_t index = SCOPE; index < inst_size(result->inst); index++) {
        bool swaps = match == SHAPE_TRANSPOSED && (index == ROWS || index == COLUMNS);
        uint32_t from = swaps ? ROWS + COLUMNS - index : index;
        uint64_t given, wanted;
        if (!known_integer(c, matrix->inst[from], &given) || !known_integer(c, result->inst[index], &wanted) ||
            given == wanted)
            continue;
        if (index == USE && match != SHAPE_EQUAL && given == CooperativeMatrixUseMatrixAccumulatorKHR &&
            has_capability(c, CapabilityCooperativeMatrixConversionsNV))
            continue;
        reject(c, inst, operand, "the %s of %s (%llu) and the %s of the result (%llu) must be equal",
               property_names[from], id_name(c, inst[operand]), (unsigned long long)given, property_names[index],
               (unsigned long long)wanted);
        note_defined(c, inst[operand]);
        return false;
    }
    return true;
}

static void expect_same_component(Checker *c, Inst inst, uint32_t operand, Type other)
{
    if (operand_type(c, inst, operand)->scalar != other->scalar)
        reject_type(c, inst, operand, "made of %s", type_text(c, other->scalar));
}

/* A matrix of a whole workgroup depends on the workgroup's size, which must be known by then. What holds of the
 * first such type holds of the later ones. */
static void check_workgroup_matrix(Checker *c, Inst type)
{
    if (c->has_workgroup_matrix)
        return;
    c->has_workgroup_matrix = true;
    VEC_EACH(const EntryPoint, entry, &c->annotations->entry_points) {
        const Annotation *by_id = find_mode(c->annotations, entry->function, ExecutionModeLocalSizeId);
        if (!by_id && !find_mode(c->annotations, entry->function, ExecutionModeLocalSize)) {
            reject(c, type, SCOPE, "the Workgroup scope needs a LocalSize or LocalSizeId on the entry point \"%s\"",
                   entry->name.data);
            return;
        }
        for (uint32_t i = 0; by_id && i < by_id->operand_count; i++) {
            if (id_def(c->module, by_id->operands[i]) > type)
                reject(c, type, SCOPE, "with the Workgroup scope, it must come after %s, which LocalSizeId names",
                       id_name(c, by_id->operands[i]));
        }
    }
}

static void check_matrix_type(Checker *c, Inst type)
{
    enum { COMPONENT = TypeCooperativeMatrixKHR_ComponentType };
    expect_type(c, type, COMPONENT, NUMBER_SCALAR);
    /* spirv-val asks for no capability for a matrix of 4-bit integers. */
    if (type_is_float(c->module, type[COMPONENT]) || is_pedantic(c))
        expect_enabled(c, type, COMPONENT, rule_for_matrix_component(c->module, type[COMPONENT]));
    if (known_to_be(c, type[SCOPE], ScopeWorkgroup))
        check_workgroup_matrix(c, type);
    else if (known_not_to_be(c, type[SCOPE], ScopeSubgroup))
        reject(citing(c, "StandaloneSpirv-Scope-12243"), type, SCOPE, "the scope must be Subgroup or Workgroup");
}

/* The result and C are M by N, A is M by K, and B is K by N, all in one scope. */
static void check_multiply_add(Checker *c, Inst inst)
{
    enum { A = CooperativeMatrixMulAddKHR_A, B = CooperativeMatrixMulAddKHR_B, C = CooperativeMatrixMulAddKHR_C };
    static const struct {
        uint8_t operand, property, other, other_property;
    } equal[] = {
        {A, SCOPE, RESULT_TYPE, SCOPE},
        {B, SCOPE, RESULT_TYPE, SCOPE},
        {C, SCOPE, RESULT_TYPE, SCOPE},
        {B, SCOPE, A, SCOPE},
        {C, SCOPE, A, SCOPE},
        {C, SCOPE, B, SCOPE},
        {A, ROWS, RESULT_TYPE, ROWS},
        {C, ROWS, RESULT_TYPE, ROWS},
        {C, ROWS, A, ROWS},
        {B, COLUMNS, RESULT_TYPE, COLUMNS},
        {C, COLUMNS, RESULT_TYPE, COLUMNS},
        {C, COLUMNS, B, COLUMNS},
        {B, ROWS, A, COLUMNS},
    };
    for (size_t i = 0; i < COUNT_OF(equal); i++)
        expect_alike(c, inst, equal[i].operand, equal[i].property, equal[i].other, equal[i].other_property);
}

/* The type of the function that an operand names. */
static Type function_type(const Checker *c, Inst inst, uint32_t operand)
{
    Inst function = operand_def(c, inst, operand);
    Type type = inst_opcode(function) == OpFunction ? type_by_id(c, function[Function_FunctionType]) : NO_TYPE;
    return type->opcode == OpTypeFunction ? type : NO_TYPE;
}

static bool is_half_of(const Checker *c, Id half, Id whole)
{
    uint64_t value;
    return !known_integer(c, whole, &value) || !known_not_to_be(c, half, value / 2);
}

static void check_reduction(Checker *c, Inst inst)
{
    enum { MATRIX = CooperativeMatrixReduceNV_Matrix, REDUCE = CooperativeMatrixReduceNV_Reduce, COMBINE };
    Type component = result_type(c, inst)->scalar, combine = function_type(c, inst, COMBINE);
    expect_same_component(c, inst, MATRIX, component);
    if (property_of(c, inst, MATRIX, SCOPE) != property_of(c, inst, RESULT_TYPE, SCOPE))
        reject_type(c, inst, MATRIX, "of the result's scope");
    if (inst[REDUCE] == CooperativeMatrixReduceRow)
        expect_alike(c, inst, MATRIX, ROWS, RESULT_TYPE, ROWS);
    else if (inst[REDUCE] == CooperativeMatrixReduceColumn)
        expect_alike(c, inst, MATRIX, COLUMNS, RESULT_TYPE, COLUMNS);
    else if (inst[REDUCE] > CooperativeMatrixReduce2x2)
        reject(c, inst, REDUCE, "2x2 cannot be joined with Row or Column");
    for (uint32_t size = ROWS; inst[REDUCE] == CooperativeMatrixReduce2x2 && size <= COLUMNS; size++) {
        if (!is_half_of(c, property_of(c, inst, RESULT_TYPE, size), property_of(c, inst, MATRIX, size)))
            reject_type(c, inst, RESULT_TYPE, "of half the rows and columns of %s", id_name(c, inst[MATRIX]));
    }
    if (combine->count != 2 || combine->element != component || parameter_type(c, combine, 0) != component ||
        parameter_type(c, combine, 1) != component)
        reject(c, inst, COMBINE, "%s must take two of %s and return one", id_name(c, inst[COMBINE]),
               type_text(c, component));
}

static void check_per_element(Checker *c, Inst inst)
{
    enum { FUNCTION = CooperativeMatrixPerElementOpNV_Func };
    Type component = result_type(c, inst)->scalar, function = function_type(c, inst, FUNCTION);
    if (function->element != component || !type_is(parameter_type(c, function, 0), INT_SCALAR | BITS_32) ||
        !type_is(parameter_type(c, function, 1), INT_SCALAR | BITS_32) || parameter_type(c, function, 2) != component)
        reject(c, inst, FUNCTION, "%s must take a 32-bit row and column and then %s, and return one",
               id_name(c, inst[FUNCTION]), a_type(c, component));
}

static void check_conversion(Checker *c, Inst inst)
{
    bool transposes = inst_opcode(inst) == OpCooperativeMatrixTransposeNV;
    if (expect_result(c, inst, COOPERATIVE_MATRIX_TYPE) &&
        expect_declared_by(c, inst, CooperativeMatrixConvertNV_Matrix, result_type(c, inst)->opcode) &&
        expect_same_matrix_shape(c, inst, CooperativeMatrixConvertNV_Matrix,
                                 transposes ? SHAPE_TRANSPOSED : SHAPE_CONVERTED) &&
        !transposes)
        expect_same_component(c, inst, CooperativeMatrixConvertNV_Matrix, result_type(c, inst));
}

/* The instruction itself, or an OpSpecConstantOp that holds it. */
static void check_length(Checker *c, Inst inst)
{
    Opcode opcode = operation_of(inst);
    if (opcode != OpCooperativeMatrixLengthKHR && opcode != OpCooperativeMatrixLengthNV)
        return;
    expect_result(c, inst, UNSIGNED_SCALAR | BITS_32);
    expect_type(c, inst, CooperativeMatrixLengthKHR_Type + operand_shift(inst),
                opcode == OpCooperativeMatrixLengthKHR ? COOPERATIVE_KHR_TYPE : COOPERATIVE_NV_TYPE);
}

/* SPV_ARM_cooperative_matrix_layouts: a block is 4 rows of 16 bytes, and Stride says how many are interleaved. */
static void check_blocked_layout(Checker *c, Inst inst, uint32_t matrix, uint32_t stride, bool by_row)
{
    enum { BLOCK_ROWS = 4, BLOCK_BITS = 128 };
    uint64_t blocks, size;
    if (!expect_constant(c, inst, stride, INT_SCALAR) || !known_integer(c, inst[stride], &blocks))
        return;
    if (blocks != 1 && blocks != 2 && blocks != 4) {
        reject(c, inst, stride, "a blocked layout's Stride must be 1, 2 or 4");
        return;
    }
    uint64_t columns = MAX(BLOCK_BITS / MAX(typed_operand(c, inst, matrix)->width, 1), 1) * (by_row ? blocks : 1);
    uint64_t rows = BLOCK_ROWS * (by_row ? 1 : blocks);
    if ((known_integer(c, property_of(c, inst, matrix, ROWS), &size) && size % rows) ||
        (known_integer(c, property_of(c, inst, matrix, COLUMNS), &size) && size % columns))
        reject_type(c, inst, matrix, "of a multiple of %u rows and of %u columns in this layout", (unsigned)rows,
                    (unsigned)columns);
}

static void check_matrix_layout(Checker *c, Inst inst)
{
    bool loads = inst_opcode(inst) == OpCooperativeMatrixLoadKHR;
    uint32_t at = loads ? CooperativeMatrixLoadKHR_MemoryLayout : CooperativeMatrixStoreKHR_MemoryLayout;
    uint64_t layout;
    if (!known_integer(c, inst[at], &layout))
        return;
    bool by_row = layout == CooperativeMatrixLayoutRowBlockedInterleavedARM;
    bool blocked = by_row || layout == CooperativeMatrixLayoutColumnBlockedInterleavedARM;
    expect_enabled(c, inst, at, rule_for_matrix_layout(layout));
    if (!has_operand(inst, at + 1) && (blocked || layout <= CooperativeMatrixLayoutColumnMajorKHR))
        reject(c, inst, at, "this MemoryLayout needs a Stride");
    else if (blocked)
        check_blocked_layout(c, inst, loads ? RESULT_TYPE : CooperativeMatrixStoreKHR_Object, at + 1, by_row);
}

/* It takes a pointer to a block, the block's coordinates and those within it, and returns an element. */
static void check_decoder(Checker *c, Inst inst, uint32_t operand)
{
    if (!expect_defined_by(c, inst, operand, OpFunction))
        return;
    Type function = function_type(c, inst, operand);
    Type layout = operand_type(c, inst, CooperativeMatrixLoadTensorNV_TensorLayout);
    bool fits = function->element == result_type(c, inst)->scalar &&
                parameter_type(c, function, 0)->storage == StorageClassPhysicalStorageBuffer;
    for (uint32_t i = 1; fits && i <= 2; i++) {
        Type array = parameter_type(c, function, i);
        fits = array->opcode == OpTypeArray &&
               !known_to_differ(c, array->inst[TypeArray_Length], inst_at(layout->inst, TypeTensorLayoutNV_Dim));
    }
    if (!fits)
        reject(c, inst, operand,
               "%s must take a PhysicalStorageBuffer pointer and two arrays of one index for each dimension, and "
               "return %s",
               id_name(c, inst[operand]), a_type(c, result_type(c, inst)->scalar));
}

static void check_tensor_access(Checker *c, Inst inst)
{
    bool loads = inst_opcode(inst) == OpCooperativeMatrixLoadTensorNV;
    uint32_t memory =
        loads ? CooperativeMatrixLoadTensorNV_MemoryOperand : CooperativeMatrixStoreTensorNV_MemoryOperand;
    uint32_t at = check_memory_operands(c, inst, memory, inst_first_operand(inst), loads ? ACCESS_READ : ACCESS_WRITE);
    uint32_t mask = inst_at(inst, at++);
    if (mask & TensorAddressingOperandsTensorView)
        expect_declared_by(c, inst, at++, OpTypeTensorViewNV);
    if (mask & TensorAddressingOperandsDecodeFunc && loads)
        check_decoder(c, inst, at);
    else if (mask & TensorAddressingOperandsDecodeFunc)
        reject(c, inst, at, "a store cannot have a DecodeFunc");
}

static void check_outer_product(Checker *c, Inst inst)
{
    expect_same_component(c, inst, CooperativeVectorOuterProductAccumulateNV_B,
                          operand_type(c, inst, CooperativeVectorOuterProductAccumulateNV_A));
}

/* The result has M components and the input K, unless several are packed into each. */
static void check_vector_product(Checker *c, Inst inst)
{
    enum { INPUT = CooperativeVectorMatrixMulNV_Input };
    uint32_t m = inst_opcode(inst) == OpCooperativeVectorMatrixMulNV ? CooperativeVectorMatrixMulNV_M
                                                                     : CooperativeVectorMatrixMulAddNV_M;
    Type result = result_type(c, inst), input = operand_type(c, inst, INPUT);
    if (!type_is(result->scalar, NUMBER_SCALAR | BITS_32) && !type_is(result->scalar, FLOAT_SCALAR | BITS_16))
        reject_type(c, inst, RESULT_TYPE, "a vector of 32-bit integers, or of 16- or 32-bit floats");
    if (result->count && known_not_to_be(c, inst[m], result->count))
        reject(c, inst, m, "M must be %u, the result's number of components", result->count);
    Id interpretation = inst[CooperativeVectorMatrixMulNV_InputInterpretation];
    bool unpacked = known_not_to_be(c, interpretation, ComponentTypeSignedInt8PackedNV) &&
                    known_not_to_be(c, interpretation, ComponentTypeUnsignedInt8PackedNV);
    if (unpacked && input->opcode == OpTypeVectorIdEXT && input->count && known_not_to_be(c, inst[m + 1], input->count))
        reject(c, inst, m + 1, "K must be %u, the input's number of components", input->count);
}

Rule *cooperative_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpTypeCooperativeMatrixNV:
    case OpTypeCooperativeMatrixKHR: return check_matrix_type;
    case OpCooperativeMatrixMulAddNV:
    case OpCooperativeMatrixMulAddKHR: return check_multiply_add;
    case OpCooperativeMatrixReduceNV: return check_reduction;
    case OpCooperativeMatrixPerElementOpNV: return check_per_element;
    case OpCooperativeMatrixConvertNV:
    case OpCooperativeMatrixTransposeNV: return check_conversion;
    case OpSpecConstantOp:
    case OpCooperativeMatrixLengthNV:
    case OpCooperativeMatrixLengthKHR: return check_length;
    case OpCooperativeMatrixLoadKHR:
    case OpCooperativeMatrixStoreKHR: return check_matrix_layout;
    case OpCooperativeMatrixLoadTensorNV:
    case OpCooperativeMatrixStoreTensorNV: return check_tensor_access;
    case OpCooperativeVectorOuterProductAccumulateNV: return check_outer_product;
    case OpCooperativeVectorMatrixMulNV:
    case OpCooperativeVectorMatrixMulAddNV: return check_vector_product;
    default: return NULL;
    }
}
