/* SPIR-V 3.3.6: type declarations, but for images, cooperative matrices, tensors and graphs. */
#include "spirv/validate/core/core.h"

static void check_unique(Checker *c, Inst inst)
{
    enum { RESULT = 1 };
    size_t size = inst_size(inst) * sizeof *inst;
    uint32_t *key = arena_copy(c->arena, inst, size);
    key[RESULT] = 0;
    uint32_t *first = str_map_at(c->arena, &c->core->declarations, (Str){(const char *)key, size});
    if (!*first) {
        *first = inst[RESULT];
        return;
    }
    reject(c, inst, WHOLE_INST, "%s is the same type as %s; only structs, arrays and pointers may be declared twice",
           id_name(c, inst[RESULT]), id_name(c, *first));
    note_defined(c, *first);
}

static void check_unique_forward(Checker *c, Inst inst)
{
    if ((*str_map_at(c->arena, &c->core->declarations, (Str){(const char *)inst, inst_size(inst) * sizeof *inst}))++)
        reject(c, inst, WHOLE_INST, "%s is already declared forward", id_name(c, inst[TypeForwardPointer_PointerType]));
}

Rule *unique_type_rule(const Checker *c, Opcode opcode)
{
    if (c->allows_equal_types)
        return NULL;
    switch (opcode) {
    case OpTypeForwardPointer: return check_unique_forward;
    case OpTypeArray:
    case OpTypeRuntimeArray:
    case OpTypeNodePayloadArrayAMDX:
    case OpTypeStruct:
    case OpTypePointer:
    case OpTypeUntypedPointerKHR: return NULL;
    default: return opcode_is_type(opcode) ? check_unique : NULL;
    }
}

static void reject_width(Checker *c, Inst inst, const char *needed)
{
    reject(c, inst, TypeInt_Width, "a width of %u needs %s", inst[TypeInt_Width], needed);
}

static void check_integer(Checker *c, Inst inst)
{
    switch (inst[TypeInt_Width]) {
    case 0: reject(c, inst, TypeInt_Width, "the width may not be 0"); break;
    case 8:
        if (!HAS_ANY_CAPABILITY(c, CapabilityInt8, CapabilityStorageBuffer8BitAccess, CapabilityStoragePushConstant8,
                                CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR))
            reject_width(c, inst, "the capability Int8, or one for 8-bit storage");
        break;
    case 16:
        if (!has_capability(c, CapabilityInt16) && !has_16_bit_storage(c))
            reject_width(c, inst, "the capability Int16, or one for 16-bit storage");
        break;
    case 32:
        if (inst[TypeInt_Signedness] > 1)
            reject(c, inst, TypeInt_Signedness, "the signedness is %u, but must be 0 or 1", inst[TypeInt_Signedness]);
        else if (inst[TypeInt_Signedness] && has_capability(c, CapabilityKernel))
            reject(c, inst, TypeInt_Signedness, "with the capability Kernel, the signedness must be 0");
        break;
    default: expect_enabled(c, inst, TypeInt_Width, rule_for_scalar(c->module, inst_result(inst)));
    }
}

static void check_float(Checker *c, Inst inst)
{
    uint32_t width = inst[TypeFloat_Width];
    if (inst_size(inst) > TypeFloat_FloatingPointEncoding) {
        uint32_t encoding = inst[TypeFloat_FloatingPointEncoding], wanted = encoding == FPEncodingBFloat16KHR ? 16 : 8;
        if (width != wanted)
            reject(c, inst, TypeFloat_Width, "the width is %u, but the encoding %s has %u bits", width,
                   value_name(KindFPEncoding, encoding), wanted);
    } else if (width == 16) {
        if (!HAS_ANY_CAPABILITY(c, CapabilityFloat16, CapabilityFloat16Buffer) && !has_16_bit_storage(c) &&
            !has_extension(c, SPV_AMD_gpu_shader_half_float) && !has_extension(c, SPV_AMD_gpu_shader_half_float_fetch))
            reject_width(c, inst, "the capability Float16 or Float16Buffer, or one for 16-bit storage");
    } else if (width == 64) {
        expect_enabled(c, inst, TypeFloat_Width, rule_for_scalar(c->module, inst_result(inst)));
    } else if (width != 32) {
        reject(c, inst, TypeFloat_Width, "the width is %u, but with no encoding it must be 16, 32 or 64", width);
    }
}

static void check_vector(Checker *c, Inst inst)
{
    bool takes_pointers = has_capability(c, CapabilityMaskedGatherScatterINTEL);
    expect_type(c, inst, TypeVector_ComponentType, SCALAR_TYPE | (takes_pointers ? TYPED_POINTER_TYPE : 0));
    uint32_t count = inst[TypeVector_ComponentCount];
    const CapabilityRule *rule = rule_for_vector(count);
    if (count && meets_rule(c, rule))
        return;
    const char *fault =
        arena_format(c->arena, "needs the capability %s", value_name(KindCapability, rule->capabilities[0]));
    for (uint32_t i = 1; i < rule->count; i++)
        fault = arena_format(c->arena, "%s or %s", fault, value_name(KindCapability, rule->capabilities[i]));
    reject(citing(c, "StandaloneSpirv-None-12295"), inst, TypeVector_ComponentCount, "a vector of %u components %s",
           count, count ? fault : "is not allowed");
}

static void expect_positive(Checker *c, Inst inst, uint32_t operand, TypeSet set)
{
    uint64_t value;
    if (!expect_constant(c, inst, operand, set) || !known_integer(c, inst[operand], &value))
        return;
    Type type = operand_type(c, inst, operand);
    int64_t number = sign_extend(value, type->width);
    if (value == 0 || (type_is(type, SIGNED_SCALAR) && number < 0))
        reject(c, inst, operand, "%s is %lld, but must be at least 1", id_name(c, inst[operand]), (long long)number);
}

static void check_id_vector(Checker *c, Inst inst)
{
    expect_type(c, inst, TypeVectorIdEXT_ComponentType,
                has_capability(c, CapabilityLongVectorEXT) ? SCALAR_TYPE : NUMBER_SCALAR);
    expect_positive(c, inst, TypeVectorIdEXT_ComponentCount, INT_SCALAR | BITS_32);
}

static void check_matrix(Checker *c, Inst inst)
{
    uint32_t count = inst[TypeMatrix_ColumnCount];
    expect_type(c, inst, TypeMatrix_ColumnType, SHAPE_OF_KIND(SHAPE_VECTOR, SCALAR_FLOAT));
    if (count < 2 || count > 4)
        reject(c, inst, TypeMatrix_ColumnCount, "a matrix must have 2, 3 or 4 columns, not %u", count);
}

/* The operand is a type. Returns NO_TYPE, after an error, if it is none or is one of the classes `refused`. */
static Type expect_part(Checker *c, Inst inst, uint32_t operand, TypeSet refused)
{
    Type part = type_by_id(c, inst[operand]);
    if (part != NO_TYPE && !(part->bits & refused))
        return part;
    reject(c, inst, operand, "%s is %s", id_name(c, inst[operand]),
           part == NO_TYPE ? "no type" : "void, and so has no values");
    note_defined(c, inst[operand]);
    return NO_TYPE;
}

static void check_array(Checker *c, Inst inst)
{
    Id id = inst_result(inst);
    Type element = expect_part(c, inst, TypeArray_ElementType, VOID_TYPE);
    if (element->is_block && c->shader &&
        (decorated(c, id, DecorationArrayStride) || decorated(c, id, DecorationArrayStrideIdEXT)))
        reject(c, inst, WHOLE_INST, "%s is an array of blocks, and so may not have an ArrayStride", id_name(c, id));
    if (c->vulkan && element->opcode == OpTypeRuntimeArray)
        reject(citing(c, "StandaloneSpirv-OpTypeRuntimeArray-04680"), inst, TypeArray_ElementType,
               "in Vulkan, an array's elements may not be runtime arrays");
    if (inst_opcode(inst) == OpTypeArray)
        expect_positive(c, inst, TypeArray_Length, INT_SCALAR);
}

/* The heaps of SPV_EXT_descriptor_heap do not count. */
static bool is_built_in_member(const Checker *c, Type type, uint32_t index)
{
    const Annotation *found = find_member_decoration(c->annotations, type->id, index, DecorationBuiltIn);
    return found && found->operands[0] != BuiltInResourceHeapEXT && found->operands[0] != BuiltInSamplerHeapEXT;
}

static uint32_t built_in_members(const Checker *c, Type type)
{
    uint32_t count = 0;
    for (uint32_t index = 0; annotated_id(c->annotations, type->id)->members && index < type->count; index++)
        count += is_built_in_member(c, type, index);
    return count;
}

/* `inst` is the struct's own instruction, or one that continues it. */
static void check_member(Checker *c, Type type, Inst inst, uint32_t operand, bool is_last)
{
    Type member = expect_part(c, inst, operand, VOID_TYPE);
    /* An earlier struct that is not broken has built-ins for all its members or none. */
    if (member->opcode == OpTypeStruct && member->count && is_built_in_member(c, member, 0))
        reject(c, inst, operand, "%s has built-in members, and so may not be in another struct",
               id_name(c, member->id));
    if (c->vulkan && member->opcode == OpTypeRuntimeArray && (!is_last || !type->is_block))
        reject(citing(c, "StandaloneSpirv-OpTypeRuntimeArray-04680"), inst, operand,
               "in Vulkan, a runtime array may only be the last member of a Block or a BufferBlock");
    if (type->is_block && member->holds & HOLDS_BLOCK)
        reject(c, inst, operand, "a Block or a BufferBlock may not hold another, as it does in %s",
               id_name(c, member->id));
}

static void check_vulkan_struct(Checker *c, Type type)
{
    bool has_heap = has_capability(c, CapabilityDescriptorHeapEXT);
    uint64_t refused = HOLDS_OPAQUE;
    if (!has_capability(c, CapabilityBindlessTextureNV))
        refused |= SAMPLED_IMAGE_TYPE | (has_heap ? 0 : IMAGE_TYPE | SAMPLER_TYPE);
    for (uint32_t index = 0; index < type->count; index++) {
        if (member_type(c, type, index)->reaches & refused)
            reject(citing(c, has_heap ? "StandaloneSpirv-DescriptorHeapEXT-11482" : "StandaloneSpirv-None-04667"),
                   type->inst, TypeStruct_Members + index, "in Vulkan, a struct may not hold an opaque type, as in %s",
                   type_text(c, member_type(c, type, index)));
    }
}

static void check_struct(Checker *c, Inst inst)
{
    Type type = type_by_id(c, inst_result(inst));
    if (type->count > c->options.max_struct_members)
        reject(c, inst, WHOLE_INST, "the struct has %u members, but the limit is %u", type->count,
               c->options.max_struct_members);
    if (type->struct_depth > c->options.max_struct_depth)
        reject(c, inst, WHOLE_INST, "structs lie %u deep, but the limit is %u", type->struct_depth,
               c->options.max_struct_depth);
    uint32_t passed = 0;
    EACH_PART(piece, operand, c->module, inst) {
        passed++;
        check_member(c, type, piece, operand, passed == type->count);
    }
    uint32_t built_ins = built_in_members(c, type);
    if (built_ins && built_ins != type->count)
        reject(c, inst, WHOLE_INST, "only %u of the %u members of %s are built-ins, but all or none must be", built_ins,
               type->count, id_name(c, type->id));
    if (c->vulkan && !has_flag(c, WHORL_BEFORE_HLSL_LEGALIZATION))
        check_vulkan_struct(c, type);
}

static bool vulkan_has_storage(uint32_t storage)
{
    switch (storage) {
    case StorageClassCrossWorkgroup:
    case StorageClassGeneric:
    case StorageClassAtomicCounter:
    case StorageClassCodeSectionINTEL:
    case StorageClassDeviceOnlyINTEL:
    case StorageClassHostOnlyINTEL: return false;
    default: return true;
    }
}

static void check_pointer(Checker *c, Inst inst)
{
    uint32_t storage = inst[TypePointer_StorageClass];
    expect_part(c, inst, TypePointer_Type, 0);
    if (c->vulkan && !vulkan_has_storage(storage))
        reject(citing(c, "StandaloneSpirv-None-04643"), inst, TypePointer_StorageClass,
               "Vulkan does not have the storage class %s", value_name(KindStorageClass, storage));
}

static void check_vulkan_untyped_pointer(Checker *c, Inst inst)
{
    enum { STORAGE = TypeUntypedPointerKHR_StorageClass };
    const char *what = "in Vulkan, an untyped pointer of this storage class";
    switch (inst[STORAGE]) {
    case StorageClassStorageBuffer:
    case StorageClassPhysicalStorageBuffer:
    case StorageClassUniform:
    case StorageClassPushConstant: break;
    case StorageClassWorkgroup:
        expect_capability(c, inst, STORAGE, CapabilityWorkgroupMemoryExplicitLayoutKHR, what);
        break;
    case StorageClassUniformConstant:
    case StorageClassImage: expect_capability(c, inst, STORAGE, CapabilityDescriptorHeapEXT, what); break;
    default:
        reject(citing(c, "StandaloneSpirv-OpTypeUntypedPointerKHR-11417"), inst, STORAGE,
               "in Vulkan, an untyped pointer needs a storage class with an explicit layout, which %s is not",
               value_name(KindStorageClass, inst[STORAGE]));
    }
}

static void check_forward_pointer(Checker *c, Inst inst)
{
    Type pointer = type_by_id(c, inst[TypeForwardPointer_PointerType]);
    uint32_t storage = inst[TypeForwardPointer_StorageClass];
    if (!expect_defined_by(c, inst, TypeForwardPointer_PointerType, OpTypePointer))
        return;
    if (storage != pointer->storage || pointer->element->opcode != OpTypeStruct)
        reject_type(c, inst, TypeForwardPointer_PointerType, "a pointer to a struct in the storage class %s",
                    value_name(KindStorageClass, storage));
    else if (c->vulkan && storage != StorageClassPhysicalStorageBuffer)
        reject(citing(c, "StandaloneSpirv-OpTypeForwardPointer-04711"), inst, TypeForwardPointer_StorageClass,
               "in Vulkan, the storage class must be PhysicalStorageBuffer");
}

static void check_function_type(Checker *c, Inst inst)
{
    uint32_t count = inst_size(inst) - TypeFunction_Parameters;
    for (uint32_t operand = TypeFunction_ReturnType; operand < inst_size(inst); operand++)
        expect_part(c, inst, operand, operand == TypeFunction_ReturnType ? 0 : VOID_TYPE);
    if (count > c->options.max_function_args)
        reject(c, inst, WHOLE_INST, "the function has %u parameters, but the limit is %u", count,
               c->options.max_function_args);
}

static void check_buffer(Checker *c, Inst inst)
{
    uint32_t storage = inst[TypeBufferEXT_StorageClass];
    if (storage != StorageClassUniform && storage != StorageClassStorageBuffer)
        reject(c, inst, TypeBufferEXT_StorageClass, "the storage class must be Uniform or StorageBuffer");
}

Rule *type_rule(const Checker *c, Opcode opcode)
{
    switch (opcode) {
    case OpTypeInt: return check_integer;
    case OpTypeFloat: return check_float;
    case OpTypeVector: return check_vector;
    case OpTypeVectorIdEXT: return check_id_vector;
    case OpTypeMatrix: return check_matrix;
    case OpTypeArray:
    case OpTypeRuntimeArray: return check_array;
    case OpTypeStruct: return check_struct;
    case OpTypePointer: return check_pointer;
    case OpTypeUntypedPointerKHR: return c->vulkan ? check_vulkan_untyped_pointer : NULL;
    case OpTypeForwardPointer: return check_forward_pointer;
    case OpTypeFunction: return check_function_type;
    case OpTypeBufferEXT: return check_buffer;
    default: return NULL;
    }
}
