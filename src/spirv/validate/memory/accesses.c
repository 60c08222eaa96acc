/* SPIR-V 3.3.8: loads, stores and copies, their memory operands, and lifetimes. */
#include "spirv/validate/memory/state.h"

bool expect_logical_pointer(Checker *c, Inst inst, uint32_t operand)
{
    if (!expect_operand(c, inst, operand, POINTER_TYPE))
        return false;
    if (c->addressing_model != AddressingModelLogical)
        return true;
    Inst source = operand_def(c, inst, operand);
    PointerOrigin origin = pointer_origin(inst_opcode(source));
    if (LIKELY(origin == ORIGIN_LOGICAL) || (origin == ORIGIN_VARIABLE && memory_state(c)->variable_pointers))
        return true;
    reject(c, inst, operand, "%s comes from %s, which with logical addressing %s", id_name(c, inst[operand]),
           inst_name(source),
           origin == ORIGIN_VARIABLE ? "needs a variable pointers capability" : "gives no pointer to access");
    note_defined(c, inst[operand]);
    return false;
}

/* What one mask of memory operands asks of one pointer. `data` is the type that is read or written. */
static void check_pointer_operands(Checker *c, Inst inst, uint32_t mask, uint32_t pointer, Type data)
{
    enum {
        SHARED = IN_UNIFORM | IN_WORKGROUP | IN_CROSS_WORKGROUP | IN_GENERIC | IN_IMAGE | IN_STORAGE_BUFFER |
                 IN_PHYSICAL_STORAGE_BUFFER
    };
    uint32_t bits = inst_at(inst, mask);
    if (bits & MemoryAccessNonPrivatePointer && !storage_in(operand_type(c, inst, pointer)->storage, SHARED))
        reject_type(c, inst, pointer, "a pointer into %s, for NonPrivatePointer", storage_set_text(c, SHARED));
    if (operand_type(c, inst, pointer)->storage != StorageClassPhysicalStorageBuffer)
        return;
    uint32_t largest = traits_of(c, data)->largest_scalar;
    if (!(bits & MemoryAccessAligned))
        reject(citing(c, "StandaloneSpirv-PhysicalStorageBuffer64-04708"), inst, pointer,
               "an access through the PhysicalStorageBuffer pointer %s must be Aligned", id_name(c, inst[pointer]));
    else if (inst[mask + 1] < largest)
        reject(citing(c, "StandaloneSpirv-PhysicalStorageBuffer64-06314"), inst, mask + 1,
               "the alignment is %u, but %s holds a scalar of %u bytes", inst[mask + 1], a_type(c, data), largest);
}

/* Returns the index after the mask's operands. */
static uint32_t check_mask(Checker *c, Inst inst, uint32_t mask, uint32_t forbidden)
{
    static const uint32_t scoped[] = {MemoryAccessMakePointerAvailable, MemoryAccessMakePointerVisible};
    uint32_t bits = inst_at(inst, mask), next = mask + 1;
    if (bits & MemoryAccessAligned) {
        if (!is_power_of_two(inst[next]))
            reject(c, inst, next, "the alignment %u is no power of two", inst[next]);
        next++;
    }
    for (size_t i = 0; i < COUNT_OF(scoped); i++) {
        if (!(bits & scoped[i]))
            continue;
        const char *name = value_name(KindMemoryAccess, scoped[i]);
        if (forbidden & scoped[i])
            reject(c, inst, mask, "%s is not for a pointer that is only %s", name, i == 0 ? "read" : "written");
        if (!(bits & MemoryAccessNonPrivatePointer))
            reject(c, inst, mask, "%s needs NonPrivatePointer", name);
        check_memory_scope(c, inst, next++);
    }
    if (bits & MemoryAccessAliasScopeINTELMask)
        expect_defined_by(c, inst, next++, OpAliasScopeListDeclINTEL);
    if (bits & MemoryAccessNoAliasINTELMask)
        expect_defined_by(c, inst, next++, OpAliasScopeListDeclINTEL);
    return next;
}

uint32_t check_memory_operands(Checker *c, Inst inst, uint32_t mask, uint32_t pointer, AccessKind access)
{
    Type pointer_type = operand_type(c, inst, pointer);
    if (LIKELY(mask >= inst_size(inst) && pointer_type->storage != StorageClassPhysicalStorageBuffer))
        return mask;
    uint32_t next = check_mask(
        c, inst, mask, access == ACCESS_READ ? MemoryAccessMakePointerAvailable : MemoryAccessMakePointerVisible);
    check_pointer_operands(c, inst, mask, pointer,
                           pointer_type->opcode == OpTypePointer ? pointer_type->element : result_type(c, inst));
    return next;
}

static const char *heap_load_rule(Opcode type)
{
    switch (type) {
    case OpTypeSampler: return "StandaloneSpirv-Result-11336";
    case OpTypeImage: return "StandaloneSpirv-Result-11337";
    default: return "StandaloneSpirv-Result-11339";
    }
}

/* SPV_EXT_descriptor_heap: samplers have a heap of their own. */
static void check_heap_load(Checker *c, Inst load)
{
    Id heap = inst_result(pointer_root(c, load[Load_Pointer]));
    if (decorated(c, heap, DecorationDescriptorSet) || decorated(c, heap, DecorationBinding))
        return;
    Opcode opcode = result_type(c, load)->opcode;
    uint32_t wanted = opcode == OpTypeSampler ? BuiltInSamplerHeapEXT : BuiltInResourceHeapEXT;
    if (decoration_value(c->annotations, heap, DecorationBuiltIn, 0) != wanted)
        reject(citing(c, heap_load_rule(opcode)), load, Load_Pointer,
               "%s must be loaded from the %s built-in, not from %s", a_type(c, result_type(c, load)),
               value_name(KindBuiltIn, wanted), id_name(c, heap));
}

static void check_load(Checker *c, Inst load)
{
    if (!expect_logical_pointer(c, load, Load_Pointer))
        return;
    Type pointer = operand_type(c, load, Load_Pointer), result = result_type(c, load);
    if (pointer->opcode == OpTypePointer && pointer->element != result) {
        reject(c, load, RESULT_TYPE, "the result is %s, but %s points to %s", a_type(c, result),
               id_name(c, load[Load_Pointer]), a_type(c, pointer->element));
        note_defined(c, load[Load_Pointer]);
    }
    if (result->holds & RUNTIME_ARRAY_TYPE && !has_flag(c, WHORL_BEFORE_HLSL_LEGALIZATION))
        reject(c, load, RESULT_TYPE, "a run-time array cannot be loaded");
    check_memory_operands(c, load, Load_MemoryAccess, Load_Pointer, ACCESS_READ);
    if (result->reaches & c->small_types &&
        !type_is(result, TYPED_POINTER_TYPE | NUMBER_SCALAR | WITH_SHAPE(SHAPE_VECTOR) | MATRIX_TYPE))
        reject_type(c, load, RESULT_TYPE,
                    "a scalar, vector or matrix, since its 8- or 16-bit type is for storage only");
    if (pointer->storage == StorageClassOutput && c->models & MODEL_MESH_EXT)
        reject(citing(c, "StandaloneSpirv-MeshEXT-07107"), load, Load_Pointer,
               "a MeshEXT shader cannot read its output %s", id_name(c, load[Load_Pointer]));
    if (c->vulkan && pointer->opcode == OpTypeUntypedPointerKHR &&
        type_is(result, SAMPLER_TYPE | IMAGE_TYPE | ACCELERATION_STRUCTURE_TYPE) &&
        is_heap_pointer(c, load[Load_Pointer]))
        check_heap_load(c, load);
}

/* Structs with the same members at the same offsets, where both have offsets. */
static bool are_compatible(Checker *c, Type a, Type b)
{
    Map *known = &memory_state(c)->compatible;
    if (a == b || map_get(known, pair_key(a->id, b->id)))
        return true;
    if (a->opcode != OpTypeStruct || b->opcode != OpTypeStruct || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        const Annotation *in_a = find_member_decoration(c->annotations, a->id, i, DecorationOffset);
        const Annotation *in_b = find_member_decoration(c->annotations, b->id, i, DecorationOffset);
        if ((in_a && in_b && in_a->operands[0] != in_b->operands[0]) ||
            !are_compatible(c, member_type(c, a, i), member_type(c, b, i)))
            return false;
    }
    *map_at(c->arena, known, pair_key(a->id, b->id)) = true;
    return true;
}

static void check_writable(Checker *c, Inst store, uint32_t storage)
{
    Id pointer = store[Store_Pointer];
    if (storage_in(storage, IN_READ_ONLY)) {
        reject(c, store, Store_Pointer, "%s points into %s, which is read-only", id_name(c, pointer),
               storage_name(storage));
        note_defined(c, pointer);
    } else if (storage == StorageClassHitAttributeKHR && c->models & (MODEL_ANY_HIT | MODEL_CLOSEST_HIT)) {
        reject(citing(c, "StandaloneSpirv-HitAttributeKHR-04703"), store, Store_Pointer,
               "%s is a hit attribute, which hit shaders can only read", id_name(c, pointer));
    } else if (storage == StorageClassUniform && c->vulkan) {
        Inst root = pointer_root(c, pointer);
        if (inst_opcode(root) == OpVariable && decorated(c, without_array(variable_type(c, root))->id, DecorationBlock))
            reject(citing(c, "StandaloneSpirv-Uniform-06925"), store, Store_Pointer,
                   "%s is a uniform block, which is read-only", id_name(c, inst_result(root)));
    }
}

static void check_store(Checker *c, Inst store)
{
    if (!expect_logical_pointer(c, store, Store_Pointer))
        return;
    Type pointer = operand_type(c, store, Store_Pointer), object = operand_type(c, store, Store_Object);
    if (pointer->storage != StorageClassFunction)
        check_writable(c, store, pointer->storage);
    if (object == NO_TYPE || object->opcode == OpTypeVoid)
        reject_type(c, store, Store_Object, "an object");
    else if (pointer->opcode == OpTypePointer && pointer->element != object &&
             !(has_flag(c, WHORL_RELAX_STRUCT_STORE) && are_compatible(c, pointer->element, object)))
        reject_type(c, store, Store_Object, "%s, which %s points to", a_type(c, pointer->element),
                    id_name(c, store[Store_Pointer]));
    check_memory_operands(c, store, Store_MemoryAccess, Store_Pointer, ACCESS_WRITE);
    if (object->reaches & (IMAGE_TYPE | SAMPLER_TYPE | SAMPLED_IMAGE_TYPE | ACCELERATION_STRUCTURE_TYPE) && c->vulkan &&
        !has_flag(c, WHORL_BEFORE_HLSL_LEGALIZATION))
        reject(citing(c, "StandaloneSpirv-OpTypeImage-06924"), store, Store_Object,
               "%s is or holds a resource's handle, which cannot be stored", id_name(c, store[Store_Object]));
}

/* One mask is for both pointers. Of two, the first is for the target and the second for the source. */
static void check_copy_operands(Checker *c, Inst copy, uint32_t first)
{
    uint32_t second = check_mask(c, copy, first, 0);
    for (uint32_t pointer = CopyMemory_Target; pointer <= CopyMemory_Source; pointer++) {
        Type data = operand_type(c, copy, pointer)->element;
        check_pointer_operands(c, copy, first, pointer, data);
        if (second < inst_size(copy))
            check_pointer_operands(c, copy, second, pointer, data);
    }
    if (second >= inst_size(copy))
        return;
    if (c->minor < 4)
        reject(c, copy, second, "a second set of memory operands needs SPIR-V 1.4");
    check_mask(c, copy, first, MemoryAccessMakePointerVisible);
    check_mask(c, copy, second, MemoryAccessMakePointerAvailable);
}

static void check_copied_types(Checker *c, Inst copy)
{
    Type target = operand_type(c, copy, CopyMemory_Target)->element;
    Type source = operand_type(c, copy, CopyMemory_Source)->element;
    if (target == NO_TYPE && source == NO_TYPE)
        reject(c, copy, WHOLE_INST, "the target or the source must be a typed pointer");
    else if (target->opcode == OpTypeVoid || source->opcode == OpTypeVoid)
        reject_type(c, copy, target->opcode == OpTypeVoid ? CopyMemory_Target : CopyMemory_Source,
                    "a pointer to an object");
    else if (target != NO_TYPE && source != NO_TYPE && target != source)
        reject_type(c, copy, CopyMemory_Source, "a pointer to %s, as the target is", a_type(c, target));
}

/* The smallest piece, in bytes, that a shader can copy through the operand. */
static uint32_t copy_unit(const Checker *c, Inst copy, uint32_t pointer)
{
    uint32_t storage = operand_type(c, copy, pointer)->storage;
    if (HAS_ANY_CAPABILITY(c, CapabilityInt8, narrow_storage_capability(storage, 8)))
        return sizeof(uint8_t);
    if (HAS_ANY_CAPABILITY(c, CapabilityInt16, narrow_storage_capability(storage, 16)))
        return sizeof(uint16_t);
    return sizeof(uint32_t);
}

static void check_copy_size(Checker *c, Inst copy)
{
    enum { SIZE = CopyMemorySized_Size };
    Type type = operand_type(c, copy, SIZE);
    uint64_t size;
    if (!expect_operand(c, copy, SIZE, INT_SCALAR) || !known_integer(c, copy[SIZE], &size))
        return;
    if (size == 0 || (type_is(type, SIGNED_SCALAR) && sign_extend(size, type->width) < 0))
        reject(c, copy, SIZE, "the size %s must be above 0", id_name(c, copy[SIZE]));
    uint32_t unit = MAX(copy_unit(c, copy, CopyMemory_Target), copy_unit(c, copy, CopyMemory_Source));
    if (c->shader && size % unit != 0)
        reject(citing(c, "RuntimeSpirv-Size-11165"), copy, SIZE,
               "the size %s must be a multiple of %u, since no capability allows smaller accesses",
               id_name(c, copy[SIZE]), unit);
}

static void check_copy(Checker *c, Inst copy)
{
    if (!expect_operand(c, copy, CopyMemory_Target, POINTER_TYPE) ||
        !expect_operand(c, copy, CopyMemory_Source, POINTER_TYPE))
        return;
    bool sized = inst_opcode(copy) == OpCopyMemorySized;
    if (sized)
        check_copy_size(c, copy);
    else
        check_copied_types(c, copy);
    check_copy_operands(c, copy, sized ? CopyMemorySized_MemoryAccess : CopyMemory_MemoryAccess);
    if (operand_type(c, copy, CopyMemory_Target)->element->reaches & c->small_types)
        reject(c, copy, CopyMemory_Target, "%s points to an 8- or 16-bit type that is for storage only",
               id_name(c, copy[CopyMemory_Target]));
}

static void check_lifetime(Checker *c, Inst inst)
{
    if (expect_operand(c, inst, LifetimeStart_Pointer, TYPED_POINTER_TYPE))
        expect_storage(c, inst, LifetimeStart_Pointer, IN_FUNCTION);
    if (inst[LifetimeStart_Size])
        expect_capability(c, inst, LifetimeStart_Size, CapabilityAddresses, "a size other than 0");
}

Rule *access_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpLoad: return check_load;
    case OpStore: return check_store;
    case OpCopyMemory:
    case OpCopyMemorySized: return check_copy;
    case OpLifetimeStart:
    case OpLifetimeStop: return check_lifetime;
    default: return NULL;
    }
}
