/* SPIR-V's types as LIR's. Each is lowered where it is declared, after its parts. */
#include "llvm/lower/lowering.h"

enum { MOST_INT_WIDTH = 1 << 16, MOST_COMPONENTS = 1 << 16 };

static const Lowered *declared_type(Lowering *l, Id type)
{
    Lowered *found = lowered(l, type);
    if (LIKELY(details_of(l, found)->type != NULL))
        return found;
    /* A pointer may be used before it is declared. */
    if (!type_is_pointer(l->module, type))
        lower_refuse(l, "a type is not declared before its use");
    LoweredDetails *details = own_details(l, found);
    details->type = details->stored = lir_pointer_type(l->lir, spir_space_of(type_storage_class(l->module, type)));
    return found;
}

LirType lower_type(Lowering *l, Id type)
{
    return details_of(l, declared_type(l, type))->type;
}

LirType lower_stored_type(Lowering *l, Id type)
{
    return details_of(l, declared_type(l, type))->stored;
}

void lower_rely_on_size(Lowering *l, Id type)
{
    Lowered *found = lowered(l, type);
    if (LIKELY(!found->has_opaque_length) || found->is_frozen)
        return;
    found->is_frozen = true;
    lir_add_named_meta(l->lir, STR(SPIR_FROZEN_TYPES), lower_describe(l, type));
}

/* LLVM packs a vector of i1 into bits, so that no pointer can reach a component. */
static LirType stored_form(Lowering *l, LirType type)
{
    if (lir_scalar_of(type) != l->lir->i1)
        return type;
    return lir_type_like(l->lir, type, l->is_shader ? l->lir->i32 : l->lir->i8);
}

LirValue *lower_to_stored(Lowering *l, LirValue *value)
{
    LirType type = stored_form(l, value->type);
    if (type == value->type || !lir_is_constant(value))
        return lir_cast(&l->b, LIR_ZEXT, value, type);
    if (lir_is_undefined(value))
        return lir_undef(l->lir, type);
    if (value->op != LIR_AGGREGATE)
        return lir_int(l->lir, type, value->bits);
    LirValue **lanes = NEW_UNSET(l->scratch, LirValue *, value->count);
    for (uint32_t i = 0; i < value->count; i++)
        lanes[i] = lir_int(l->lir, type->element, value->operands[i]->bits);
    return lir_aggregate(l->lir, type, lanes);
}

LirValue *lower_from_stored(Lowering *l, LirValue *stored, LirType type)
{
    if (stored->type == type || lir_scalar_of(type) != l->lir->i1)
        return stored;
    return lir_compare(&l->b, LIR_NE, stored, lir_zero(l->lir, stored->type));
}

/* The stored form of a type that is a part of the one being declared. */
static LirType part_type(Lowering *l, Lowered *whole, Id type)
{
    const Lowered *part = declared_type(l, type);
    whole->has_handle |= part->has_handle;
    whole->has_pointer |= part->has_pointer;
    whole->holds_address |= type_is_pointer(l->module, type) || part->holds_address;
    whole->specialized |= part->specialized;
    whole->has_opaque_length |= part->has_opaque_length;
    return details_of(l, part)->stored;
}

static uint64_t constant_number(Lowering *l, Lowered *whole, Id id)
{
    const Constant *constant = constant_of(l->constants, id);
    if (!constant)
        lower_fail(l, WHORL_UNSUPPORTED, "an operand has no value before the module runs");
    whole->specialized |= lowered(l, id)->specialized;
    return constant->bits;
}

/* A default may be 0, and LLVM makes one variable of all that are empty. */
static uint64_t length_of(Lowering *l, Lowered *whole, Id length)
{
    uint64_t number = constant_number(l, whole, length);
    whole->has_opaque_length |= lowered(l, length)->specialized;
    return MAX(number, lowered(l, length)->specialized);
}

static LirType float_type(Lowering *l, Inst inst)
{
    FloatFormat format = type_float_format(l->module, inst_result(inst));
    if (float_shape(format).width != inst[TypeFloat_Width])
        lower_fail(l, WHORL_UNSUPPORTED, "LLVM has no such float of %u bits", inst[TypeFloat_Width]);
    bool is_bits = format == FLOAT_E4M3 || format == FLOAT_E5M2 || (format == FLOAT_BFLOAT16 && l->for_cpu);
    return is_bits ? lir_int_type(l->lir, inst[TypeFloat_Width]) : lir_float_type(l->lir, format);
}

static LirType vector_type(Lowering *l, Lowered *whole, Inst inst)
{
    uint64_t count = inst[TypeVector_ComponentCount];
    if (inst_opcode(inst) == OpTypeVectorIdEXT)
        count = length_of(l, whole, inst[TypeVector_ComponentCount]);
    if (count == 0 || count > MOST_COMPONENTS)
        lower_fail(l, WHORL_UNSUPPORTED, "a vector may have from 1 to %d components", MOST_COMPONENTS);
    /* On the way back LLVM's vector would become an array, which no built-in function takes. */
    whole->has_opaque_length |= l->is_shader && !l->for_cpu && (count > 4 || inst_opcode(inst) == OpTypeVectorIdEXT);
    return lir_vector_type(l->lir, lower_type(l, inst[TypeVector_ComponentType]), (uint32_t)count);
}

/* Every struct has a name, since LLVM prints one that has none in full at each use. */
static LirType struct_type(Lowering *l, Lowered *whole, Inst inst)
{
    Id id = inst_result(inst);
    LirTypeInfo type = {.kind = LIR_TYPE_STRUCT, .count = type_member_count(l->module, id)};
    LirType *members = NEW_UNSET(l->scratch, LirType, type.count);
    for (uint32_t i = 0; i < type.count; i++)
        members[i] = part_type(l, whole, inst[TypeStruct_Members + i]);
    type.members = members;
    type.packed = has_decoration(l->annotations, id, DecorationCPacked);
    if (!l->for_cpu)
        type.name = inst_opcode(inst) == OpTypeOpaque ? inst_string(inst, TypeOpaque_TheNameOfTheOpaqueType)
                                                      : name_of(l->annotations, id);
    if (!type.name.size)
        type.name = STR("struct");
    return lir_type(l->lir, type);
}

static LirType function_type(Lowering *l, Lowered *whole, Inst inst)
{
    for (uint32_t at = TypeFunction_ReturnType; at < inst_size(inst); at++)
        whole->has_pointer |= lowered(l, inst[at])->has_pointer;
    uint32_t count = inst_size(inst) - TypeFunction_Parameters;
    LirType *parameters = NEW_UNSET(l->scratch, LirType, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = lower_type(l, inst[TypeFunction_Parameters + i]);
    return lir_function_type(l->lir, lower_type(l, inst[TypeFunction_ReturnType]), parameters, count);
}

static void add_parameter(Lowering *l, Lowered *whole, Id id, LirType *members, LirTypeInfo *type, Words *numbers)
{
    const Constant *constant = constant_of(l->constants, id);
    if (opcode_is_type(id_opcode(l->module, id))) {
        members[type->count++] = lower_type(l, id);
    } else if (constant && constant->count) {
        lower_check_size(l, (uint64_t)numbers->count + constant->count);
        for (uint32_t i = 0; i < constant->count; i++)
            vec_push(l->scratch, numbers, (uint32_t)constant_part(constant, i)->bits);
    } else {
        uint64_t number = constant_number(l, whole, id);
        vec_push(l->scratch, numbers, (uint32_t)number);
    }
}

static LirType target_type(Lowering *l, Lowered *whole, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    LirTypeInfo type = {.kind = LIR_TYPE_TARGET, .name = spir_type_name(l->scratch, opcode)};
    whole->has_handle = true;
    if (opcode == OpTypeSampledImage || opcode == OpTypeVmeImageINTEL) {
        LirTypeInfo image = *lower_type(l, inst[TypeSampledImage_ImageType]);
        if (id_opcode(l->module, inst[TypeSampledImage_ImageType]) != OpTypeImage)
            lower_refuse(l, "its operand is no image type");
        image.name = spir_is_signed(&image) ? STR(SPIR_SIGNED_SAMPLED_IMAGE) : type.name;
        return lir_type(l->lir, image);
    }
    LirType *members = NEW_UNSET(l->scratch, LirType, inst_size(inst));
    Words numbers = {0};
    for (uint32_t i = inst_first_operand(inst); i < inst_size(inst); i++) {
        if (kind_is_id((Kind)l->kinds[i]))
            add_parameter(l, whole, inst[i], members, &type, &numbers);
        else
            vec_push(l->scratch, &numbers, inst[i]);
    }
    if (opcode == OpTypeImage && inst_size(inst) == TypeImage_AccessQualifier)
        vec_push(l->scratch, &numbers, AccessQualifierReadOnly);
    if (opcode == OpTypeImage && type_is_signed(l->module, inst[TypeImage_SampledType]))
        type.name = STR(SPIR_SIGNED_IMAGE);
    type.members = members;
    type.numbers = numbers.items;
    type.number_count = numbers.count;
    return lir_type(l->lir, type);
}

/* A type that is opaque to LLVM, and names the description of the one being declared. */
static LirType described_type(Lowering *l, LirType plain)
{
    uint32_t index = lir_named_meta(l->lir, SPIR_TYPES).tuples.count;
    lir_add_named_meta(l->lir, STR(SPIR_TYPES), lower_describe(l, inst_result(l->inst)));
    return lir_type(l->lir, (LirTypeInfo){.kind = LIR_TYPE_TARGET,
                                          .name = STR(SPIR_DESCRIBED_TYPE),
                                          .members = &plain,
                                          .count = 1,
                                          .numbers = &index,
                                          .number_count = 1});
}

/* A target type has plain integers for its constants, and an i8 for an 8-bit float. */
static LirType handle_type(Lowering *l, Lowered *whole, Inst inst)
{
    LirType plain = target_type(l, whole, inst);
    bool is_plain = !whole->specialized;
    EACH_ID_USE(at, l->module, inst) {
        Id type = id_type(l->module, inst[at]);
        is_plain &= type ? type_is_int(l->module, type)
                         : !type_is_float(l->module, inst[at]) || type_width(l->module, inst[at]) != 8;
    }
    return is_plain || l->for_cpu ? plain : described_type(l, plain);
}

static LirType matrix_share(Lowering *l, Lowered *whole, Inst inst)
{
    enum { MOST_ELEMENTS = 1 << 14 };
    uint64_t rows = constant_number(l, whole, inst[TypeCooperativeMatrixKHR_Rows]);
    uint64_t count = rows * constant_number(l, whole, inst[TypeCooperativeMatrixKHR_Columns]);
    if (constant_number(l, whole, inst[TypeCooperativeMatrixKHR_Scope]) != ScopeSubgroup)
        lower_fail(l, WHORL_UNSUPPORTED, "on the CPU a cooperative matrix must have the scope of a subgroup");
    if (!count || count > MOST_ELEMENTS || count % l->subgroup_size)
        lower_fail(l, WHORL_UNSUPPORTED,
                   "on the CPU a cooperative matrix has at most %d elements, and a multiple of the subgroup's size, %u",
                   MOST_ELEMENTS, l->subgroup_size);
    return lir_vector_type(l->lir, lower_type(l, inst[TypeCooperativeMatrixKHR_ComponentType]),
                           (uint32_t)(count / l->subgroup_size));
}

/* Only a function's own variable that holds one pointer is never laid out by anyone else. */
static void check_pointee_size(Lowering *l, Inst pointer)
{
    Id pointee = type_pointee(l->module, inst_result(pointer));
    if (type_is_pointer(l->module, pointee) ? pointer[TypePointer_StorageClass] != StorageClassFunction
                                            : lowered(l, pointee)->holds_address)
        lower_require_wide_pointers(l, "keep pointers in memory");
}

static LirType declared_as(Lowering *l, Lowered *whole, Inst inst)
{
    switch (inst_opcode(inst)) {
    case OpTypeVoid: return l->lir->void_type;
    case OpTypeBool: return l->lir->i1;
    case OpTypeInt:
        if (inst[TypeInt_Width] < 2 || inst[TypeInt_Width] > MOST_INT_WIDTH)
            lower_fail(l, WHORL_UNSUPPORTED, "an integer may have from 2 to %d bits", MOST_INT_WIDTH);
        return lir_int_type(l->lir, inst[TypeInt_Width]);
    case OpTypeFloat: return float_type(l, inst);
    case OpTypeVector:
    case OpTypeVectorIdEXT: return vector_type(l, whole, inst);
    case OpTypeMatrix:
        return lir_array_type(l->lir, part_type(l, whole, inst[TypeMatrix_ColumnType]), inst[TypeMatrix_ColumnCount]);
    case OpTypeArray:
        return lir_array_type(l->lir, part_type(l, whole, inst[TypeArray_ElementType]),
                              length_of(l, whole, inst[TypeArray_Length]));
    case OpTypeRuntimeArray:
    case OpTypeNodePayloadArrayAMDX:
        return lir_array_type(l->lir, part_type(l, whole, inst[TypeRuntimeArray_ElementType]), 0);
    case OpTypeStruct:
    case OpTypeOpaque: return struct_type(l, whole, inst);
    case OpTypePointer:
    case OpTypeUntypedPointerKHR:
        whole->has_pointer = l->is_shader && inst[TypePointer_StorageClass] != StorageClassPhysicalStorageBuffer;
        if (inst[TypePointer_StorageClass] == StorageClassPhysicalStorageBuffer && l->lir->pointer_width != 64)
            lower_fail(l, WHORL_UNSUPPORTED, "a buffer reference has 64 bits, but Physical32 gives IR pointers of 32");
        check_pointee_size(l, inst);
        return lower_type(l, inst_result(inst));
    case OpTypeCooperativeMatrixKHR: return l->for_cpu ? matrix_share(l, whole, inst) : handle_type(l, whole, inst);
    case OpTypeImage:
    case OpTypeSampler:
    case OpTypeSampledImage:
        return l->for_cpu ? l->lir->i32 : handle_type(l, whole, inst); /* See run/compiler/images. */
    case OpTypeEvent: /* On the CPU a number, of the size that the front end has counted with. */
        if (!l->for_cpu)
            return handle_type(l, whole, inst);
        return inst_at(l->annotations->memory_model, MemoryModel_AddressingModel) == AddressingModelPhysical32
                   ? l->lir->i32
                   : l->lir->i64;
    case OpTypeFunction: return function_type(l, whole, inst);
    default: return handle_type(l, whole, inst);
    }
}

void lower_type_declaration(Lowering *l, Inst inst)
{
    Lowered *whole = lowered(l, inst_result(inst));
    LoweredDetails *details = own_details(l, whole);
    details->type = declared_as(l, whole, inst);
    details->stored = details->type == l->lir->void_type ? l->lir->i8 : stored_form(l, details->type);
    /* LLVM would take a value of specialized length apart by the default. */
    if (whole->has_opaque_length && l->is_shader)
        details->type = described_type(l, details->type);
}
