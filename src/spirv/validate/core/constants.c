/* SPIR-V 3.3.7: constants and specialization constants, and OpUndef. */
#include "spirv/validate/core/core.h"

/* SPIR-V 2.2.1: a literal that does not fill its last word is extended with zeros, or with its sign if it has one. */
void check_literal(Checker *c, Inst inst, uint32_t first, Type type)
{
    unsigned used = type->width % 32;
    if (used == 0)
        return;
    uint32_t last = first + type->width / 32, word = inst[last];
    bool is_signed = type_is(type, SIGNED_SCALAR);
    if (word != (is_signed ? (uint32_t)sign_extend(word, used) : word & low_bits(used)))
        reject(c, inst, first, "the literal's last word is 0x%08x, but above the %u bits of %s it must %s", word,
               type->width, a_type(c, type), is_signed ? "repeat the sign" : "be 0");
}

static void check_number(Checker *c, Inst inst)
{
    check_literal(c, inst, Constant_Value, result_type(c, inst));
}

static void check_boolean(Checker *c, Inst inst)
{
    expect_result(c, inst, BOOL_SCALAR);
}

static void check_sampler(Checker *c, Inst inst)
{
    expect_result(c, inst, SAMPLER_TYPE);
}

static void check_null(Checker *c, Inst inst)
{
    if (result_type(c, inst)->holds & HOLDS_NO_NULL)
        reject(c, inst, RESULT_TYPE, "%s has no null value", a_type(c, result_type(c, inst)));
}

static void expect_constant_operands(Checker *c, Inst inst)
{
    bool is_special =
        inst_opcode(inst) == OpSpecConstantComposite || inst_opcode(inst) == OpSpecConstantCompositeReplicateEXT;
    EACH_PART(piece, operand, c->module, inst) {
        Inst part = operand_def(c, piece, operand);
        Opcode opcode = inst_opcode(part);
        if (opcode == OpConstant || opcode == OpConstantComposite || opcode == OpUndef)
            continue;
        if (!is_constant_inst(part))
            expect_constant(c, piece, operand, ANY_TYPE);
        else if (!is_special && opcode_is_spec_constant(opcode))
            reject(c, piece, operand, "%s is a specialization constant, so the composite must be one too",
                   id_name(c, piece[operand]));
    }
}

/* Whether both ids are known integers, and `a` is other than `b` + `more`. */
static bool known_not_to_exceed_by(const Checker *c, Id a, Id b, uint64_t more)
{
    uint64_t value_a, value_b;
    return known_integer(c, a, &value_a) && known_integer(c, b, &value_b) && value_a != value_b + more;
}

/* Whether `part` can be what is left of a tensor without its outermost dimension. */
static bool is_tensor_slice(const Checker *c, Type part, Type tensor)
{
    if (part->opcode != OpTypeTensorARM || part->element != tensor->element ||
        !inst_at(part->inst, TypeTensorARM_Shape) ||
        known_not_to_exceed_by(c, tensor->inst[TypeTensorARM_Rank], part->inst[TypeTensorARM_Rank], 1))
        return false;
    Inst outer = operand_def(c, tensor->inst, TypeTensorARM_Shape);
    Inst inner = operand_def(c, part->inst, TypeTensorARM_Shape);
    for (uint32_t index = ConstantComposite_Constituents; index < inst_size(inner); index++) {
        if (known_not_to_exceed_by(c, inst_at(outer, index + 1), inner[index], 0))
            return false;
    }
    return true;
}

/* SPV_ARM_tensors: a tensor is made of its slices along the outermost dimension. */
static void check_tensor(Checker *c, Inst inst, Type tensor)
{
    uint64_t rank = 0, length, given = part_count(c->module, inst);
    Inst shape = operand_def(c, tensor->inst, TypeTensorARM_Shape);
    known_integer(c, tensor->inst[TypeTensorARM_Rank], &rank);
    if (known_integer(c, inst_at(shape, ConstantComposite_Constituents), &length) && length != given)
        reject(c, inst, WHOLE_INST, "there are %u constituents, but the tensor's outermost dimension is %llu",
               (unsigned)given, (unsigned long long)length);
    EACH_PART(piece, operand, c->module, inst) {
        if (rank == 1)
            expect_operand_type(c, piece, operand, tensor->element);
        else if (rank && !is_tensor_slice(c, operand_type(c, piece, operand), tensor))
            reject_type(c, piece, operand, "a tensor like the result, but without its outermost dimension");
    }
}

static void check_composite(Checker *c, Inst inst)
{
    Type type = result_type(c, inst);
    if (type->opcode == OpTypeTensorARM && inst_at(type->inst, TypeTensorARM_Shape))
        check_tensor(c, inst, type);
    else if (type->opcode != OpTypeRuntimeArray)
        expect_constituents(c, inst);
    expect_constant_operands(c, inst);
}

static void check_replicated(Checker *c, Inst inst)
{
    if (result_type(c, inst)->opcode != OpTypeRuntimeArray)
        check_replicate(c, inst);
    expect_constant_operands(c, inst);
}

static bool is_kernel_operation(Opcode opcode)
{
    switch (opcode) {
    case OpConvertFToS:
    case OpConvertSToF:
    case OpConvertFToU:
    case OpConvertUToF:
    case OpConvertPtrToU:
    case OpConvertUToPtr:
    case OpGenericCastToPtr:
    case OpPtrCastToGeneric:
    case OpBitcast:
    case OpFNegate:
    case OpFAdd:
    case OpFSub:
    case OpFMul:
    case OpFDiv:
    case OpFRem:
    case OpFMod:
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain: return true;
    default: return false;
    }
}

static void check_operation(Checker *c, Inst inst)
{
    Opcode operation = inst[SpecConstantOp_Opcode];
    if (operation == OpQuantizeToF16)
        expect_capability(c, inst, SpecConstantOp_Opcode, CapabilityShader, opcode_name(operation));
    else if (!meets_extension_rule(c, rule_for_spec_operation(operation)))
        expect_capability(c, inst, SpecConstantOp_Opcode, CapabilityKernel, "before SPIR-V 1.4, OpUConvert");
    else if (is_kernel_operation(operation))
        expect_capability(c, inst, SpecConstantOp_Opcode, CapabilityKernel, opcode_name(operation));
    Rule *rules[] = {signature_rule(c, operation), arithmetic_rule(c, operation), conversion_rule(c, operation),
                     composite_rule(c, operation)};
    for (size_t index = 0; index < COUNT_OF(rules); index++) {
        if (rules[index])
            rules[index](c, inst);
    }
}

/* SPV_EXT_descriptor_heap */
static void check_size_of(Checker *c, Inst inst)
{
    expect_result(c, inst, INT_SCALAR | BITS_32 | BITS_64);
    if (inst_opcode(operand_def(c, inst, ConstantSizeOfEXT_Type)) != OpTypeBufferEXT)
        expect_type(c, inst, ConstantSizeOfEXT_Type,
                    IMAGE_TYPE | SAMPLER_TYPE | ACCELERATION_STRUCTURE_TYPE | TENSOR_TYPE);
}

/* SPV_INTEL_function_pointers */
static void check_function_pointer(Checker *c, Inst inst)
{
    enum { FUNCTION = ConstantFunctionPointerINTEL_Function };
    Type pointer = result_type(c, inst);
    if (!expect_result(c, inst, POINTER_TYPE) || !expect_defined_by(c, inst, FUNCTION, OpFunction))
        return;
    if (pointer->opcode == OpTypePointer &&
        pointer->element->id != operand_def(c, inst, FUNCTION)[Function_FunctionType])
        reject_type(c, inst, RESULT_TYPE, "a pointer to the type of the function %s", id_name(c, inst[FUNCTION]));
}

/* SPV_KHR_constant_data */
static void check_data(Checker *c, Inst inst)
{
    Type array = result_type(c, inst);
    uint64_t given = inst_size(inst) - ConstantDataKHR_Data;
    uint64_t needed = align_up((uint64_t)array->width / 8 * array->count, sizeof *inst) / sizeof *inst;
    if (!expect_result(c, inst, OF_INT & ARRAY_TYPE))
        return;
    if (given == 0)
        reject(c, inst, WHOLE_INST, "there is no data");
    else if (array->count && given != needed)
        reject(c, inst, WHOLE_INST, "there are %u words of data, but %s takes %llu", (unsigned)given, a_type(c, array),
               (unsigned long long)needed);
}

static void check_pipe_storage(Checker *c, Inst inst)
{
    expect_defined_by(c, inst, RESULT_TYPE, OpTypePipeStorage);
}

static void check_undefined(Checker *c, Inst inst)
{
    if (type_is(result_type(c, inst), VOID_TYPE))
        reject(c, inst, RESULT_TYPE, "the result may not be void");
}

Rule *constant_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpConstant:
    case OpSpecConstant: return check_number;
    case OpConstantTrue:
    case OpConstantFalse:
    case OpSpecConstantTrue:
    case OpSpecConstantFalse: return check_boolean;
    case OpConstantComposite:
    case OpSpecConstantComposite: return check_composite;
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT: return check_replicated;
    case OpConstantSampler: return check_sampler;
    case OpConstantNull: return check_null;
    case OpSpecConstantOp: return check_operation;
    case OpConstantSizeOfEXT: return check_size_of;
    case OpConstantFunctionPointerINTEL: return check_function_pointer;
    case OpConstantDataKHR: return check_data;
    case OpConstantPipeStorage: return check_pipe_storage;
    case OpUndef: return check_undefined;
    default: return NULL;
    }
}
