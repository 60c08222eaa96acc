/* How a memref's elements lie in SPIR-V's memory, and the loads and stores of one element.
 *
 * Memory is an array of slots. A slot is an element where the target can store that. Memory that the host sees is
 * packed in any case, so without the capability for 8 or 16 bits a slot is a word that several elements share; other
 * invocations may be writing those, so a store is two atomic operations. Memory that only the kernel sees gives each
 * narrow element a wider slot of its own. */
#include "mlir/to_spirv/converter.h"

enum { BYTE = 8, WORD = 32, NO_CLASS = UINT16_MAX };

/* MLIR's numbers for memory spaces, in a shader and in a kernel. 1 is global memory in its other GPU targets. */
static const uint16_t MEMORY_SPACES[][2] = {
    {StorageClassStorageBuffer, StorageClassCrossWorkgroup},
    {StorageClassStorageBuffer, StorageClassGeneric},
    {NO_CLASS, NO_CLASS},
    {StorageClassWorkgroup, StorageClassWorkgroup},
    {StorageClassUniform, StorageClassUniformConstant},
    {StorageClassPrivate, StorageClassFunction},
    {StorageClassFunction, StorageClassFunction},
    {StorageClassPushConstant, NO_CLASS},
    {StorageClassUniformConstant, NO_CLASS},
    {StorageClassInput, NO_CLASS},
    {StorageClassOutput, NO_CLASS},
    {StorageClassPhysicalStorageBuffer, NO_CLASS},
};

/* The buffers of a shader, with the capabilities that let them hold 8 and 16 bits. */
static const struct {
    uint16_t storage_class, narrow[2];
} BUFFERS[] = {
    {StorageClassStorageBuffer, {CapabilityStorageBuffer8BitAccess, CapabilityStorageBuffer16BitAccess}},
    {StorageClassPhysicalStorageBuffer, {CapabilityStorageBuffer8BitAccess, CapabilityStorageBuffer16BitAccess}},
    {StorageClassUniform, {CapabilityUniformAndStorageBuffer8BitAccess, CapabilityUniformAndStorageBuffer16BitAccess}},
    {StorageClassPushConstant, {CapabilityStoragePushConstant8, CapabilityStoragePushConstant16}},
};

/* NULL if it is no buffer. */
static const uint16_t *narrow_capabilities(uint32_t storage_class)
{
    for (size_t i = 0; i < COUNT_OF(BUFFERS); i++)
        if (BUFFERS[i].storage_class == storage_class)
            return BUFFERS[i].narrow;
    return NULL;
}

uint32_t spirv_storage_class(SpirvConverter *c, const MlirType *memref)
{
    static const uint8_t gpu_spaces[] = {0, 3, 6}; /* global, workgroup, private */
    const MlirAttr *space = mlir_memref_space(memref);
    uint64_t number = space ? UINT64_MAX : 0;
    if (mlir_attr_is(space, MLIR_ATTR_ENUM) && space->enum_kind == KindStorageClass)
        return (uint32_t)space->bits;
    if (mlir_attr_is(space, MLIR_ATTR_ENUM) && space->enum_kind == MLIR_KIND_ADDRESS_SPACE)
        number = gpu_spaces[space->bits];
    else if (mlir_attr_is(space, MLIR_ATTR_INTEGER))
        number = space->bits;
    if (number >= COUNT_OF(MEMORY_SPACES) || MEMORY_SPACES[number][c->target.is_kernel] == NO_CLASS)
        spirv_refuse(c, "no storage class stands for the memory space of %s", mlir_type_text(c->tree, memref));
    return MEMORY_SPACES[number][c->target.is_kernel];
}

uint32_t spirv_memory_width(SpirvConverter *c, const MlirType *scalar)
{
    uint32_t width = mlir_is_bool(scalar) ? BYTE : spirv_width(c, scalar);
    if (!(scalar->traits & MLIR_SCALAR) || !is_power_of_two(width))
        spirv_refuse(c, "memory cannot hold %s", mlir_type_text(c->tree, scalar));
    return width;
}

/* A row of a vector is padded to a power of two, as in MLIR's data layout. */
static uint32_t padded_row(const MlirType *element)
{
    uint32_t row = 1;
    while (mlir_rank(element) && row < mlir_dimension(element, mlir_rank(element) - 1))
        row *= 2;
    return row;
}

/* Where an element's lane lies, in scalars from its start. */
static uint32_t lane_offset(const MlirType *element, uint32_t lane)
{
    uint32_t row = mlir_rank(element) ? (uint32_t)mlir_dimension(element, mlir_rank(element) - 1) : 1;
    return lane / row * padded_row(element) + lane % row;
}

uint32_t spirv_memory_lanes(SpirvConverter *c, const MlirType *element)
{
    return lane_offset(element, spirv_lane_count(c, element));
}

/* The type of a slot that holds one scalar alone, or NULL if it must share a word. */
static const MlirType *own_slot(SpirvConverter *c, const MlirType *scalar, uint32_t storage_class)
{
    uint32_t width = spirv_memory_width(c, scalar);
    const MlirType *stored = mlir_is_bool(scalar) ? mlir_integer_type(c->tree, BYTE, MLIR_SIGNLESS) : scalar;
    const MlirType *lane = spirv_lane_type(c, stored);
    const uint16_t *capabilities = narrow_capabilities(storage_class);
    if (map_get(&c->module.word_scalars, scalar->index))
        return NULL;
    if (width >= WORD || (!capabilities && !c->target.is_kernel))
        return lane;
    if (c->target.is_kernel)
        return lane == stored ? lane : NULL;
    if (width < BYTE || !spirv_target_allows(&c->target, capabilities[width > BYTE]))
        return NULL;
    return lane != stored && stored->traits & MLIR_BF16 ? mlir_integer_type(c->tree, width, MLIR_SIGNLESS) : stored;
}

const MlirType *spirv_slot_type(SpirvConverter *c, const MlirType *element, uint32_t storage_class)
{
    const MlirType *scalar = spirv_source_scalar(element), *slot = own_slot(c, scalar, storage_class);
    if (!slot)
        return mlir_integer_type(c->tree, MAX(spirv_memory_width(c, scalar), WORD), MLIR_SIGNLESS);
    bool is_one_part = element->kind == MLIR_TYPE_VECTOR && spirv_part_width(c, element) == element->count;
    return is_one_part && slot == spirv_lane_type(c, scalar) ? spirv_type_in_lanes(c, slot, element->count) : slot;
}

/* How many elements a memref reaches from its origin; 0 if its type does not say. */
static uint64_t element_span(SpirvConverter *c, const MlirType *memref)
{
    const MlirAttr *layout = mlir_memref_layout(memref);
    if (layout && layout->kind != MLIR_ATTR_STRIDED)
        spirv_refuse(c, "the layout of %s is not strided<...>", mlir_type_text(c->tree, memref));
    uint64_t count = mlir_element_count(memref), span = layout ? layout->elements[memref->rank] + 1 : count;
    if (count > UINT32_MAX || span > UINT32_MAX)
        return 0;
    for (uint32_t i = 0; layout && count && i < memref->rank; i++) {
        if (layout->elements[i] > INT32_MAX || span > UINT32_MAX)
            return 0;
        span += layout->elements[i] * (uint64_t)(memref->shape[i] - 1);
    }
    return span > UINT32_MAX ? 0 : MAX(span, 1);
}

const MlirType *spirv_base_type(SpirvConverter *c, const MlirType *memref, uint32_t storage_class)
{
    const MlirType *element = memref->element, *scalar = spirv_source_scalar(element);
    const MlirType *slot = spirv_slot_type(c, element, storage_class);
    uint64_t count = element_span(c, memref);
    if (slot->kind != MLIR_TYPE_VECTOR)
        count *= spirv_memory_lanes(c, element);
    if (!own_slot(c, scalar, storage_class))
        count = (count * spirv_memory_width(c, scalar) + slot->width - 1) / slot->width;
    bool is_buffer = !c->target.is_kernel && narrow_capabilities(storage_class);
    MlirType array = {.kind = count && count <= INT32_MAX ? MLIR_TYPE_ARRAY : MLIR_TYPE_RUNTIME_ARRAY, .element = slot};
    array.count = array.kind == MLIR_TYPE_ARRAY ? (uint32_t)count : 0;
    array.stride = is_buffer ? mlir_scalar_of(slot)->width / BYTE * padded_row(slot) : 0;
    const MlirType *pointee = c->target.is_kernel && !array.count ? slot : mlir_type(c->tree, &array);
    if (is_buffer) {
        MlirType block = {.kind = MLIR_TYPE_STRUCT, .members = &(MlirMember){.type = pointee}, .member_count = 1};
        block.has_offsets = true;
        pointee = mlir_type(c->tree, &block);
    }
    return mlir_pointer_type(c->tree, pointee, storage_class);
}

/* --- Slots --- */

const MlirType *spirv_slot_of(const MemrefView *view)
{
    const MlirType *type = view->base->type->element;
    type = type->kind == MLIR_TYPE_STRUCT ? type->members->type : type;
    return type->kind == MLIR_TYPE_ARRAY || type->kind == MLIR_TYPE_RUNTIME_ARRAY ? type->element : type;
}

MlirValue *spirv_slot_pointer(SpirvConverter *c, const MemrefView *view, MlirValue *index)
{
    const MlirType *pointee = view->base->type->element, *slot = spirv_slot_of(view);
    MlirValue *operands[] = {view->base, index, index};
    bool is_block = pointee->kind == MLIR_TYPE_STRUCT;
    if (is_block)
        operands[1] = spirv_bits(c, mlir_i32_type(c->tree), 0);
    const MlirType *type = mlir_pointer_type(c->tree, slot, view->base->type->storage_class);
    return spirv_op(c, pointee == slot ? MLIR_PtrAccessChain : MLIR_AccessChain, type, operands, is_block ? 3 : 2)
        ->results;
}

void spirv_set_memory_operands(SpirvConverter *c, MlirOp *op, const char *name, const MlirValue *pointer)
{
    const MlirAttr *asked = mlir_get(c->op, "memory_access");
    const MlirType *slot = pointer->type->element;
    uint32_t operands = mlir_attr_is(asked, MLIR_ATTR_ENUM) ? asked->bits & MemoryAccessVolatile : 0;
    if (c->module.has_vulkan_memory_model && !spirv_is_private(pointer))
        operands |= MemoryAccessNonPrivatePointer;
    if (pointer->type->storage_class == StorageClassPhysicalStorageBuffer) {
        operands |= MemoryAccessAligned;
        mlir_set(c->tree, op, "alignment", mlir_i32_attr(c->tree, mlir_scalar_of(slot)->width / BYTE));
    }
    if (operands)
        spirv_set_enum(c, op, name, KindMemoryAccess, operands);
}

MlirValue *spirv_load_slot(SpirvConverter *c, MlirValue *pointer)
{
    MlirOp *load = spirv_op(c, MLIR_Load, pointer->type->element, &pointer, 1);
    spirv_set_memory_operands(c, load, "memory_access", pointer);
    return load->results;
}

void spirv_store_slot(SpirvConverter *c, MlirValue *pointer, MlirValue *value)
{
    if (value->type != pointer->type->element)
        spirv_refuse(c, "it stores %s where memory holds %s", mlir_type_text(c->tree, value->type),
                     mlir_type_text(c->tree, pointer->type->element));
    spirv_set_memory_operands(c, spirv_op(c, MLIR_Store, NULL, (MlirValue *[]){pointer, value}, 2), "memory_access",
                              pointer);
}

MlirValue *spirv_from_slot(SpirvConverter *c, MlirValue *slot, const MlirType *scalar)
{
    const MlirType *type = spirv_lane_type(c, scalar);
    if (slot->type == type)
        return slot;
    return slot->type->kind == MLIR_TYPE_FLOAT ? spirv_unary(c, MLIR_FConvert, type, slot)
                                               : spirv_from_bits(c, slot, scalar);
}

static MlirValue *to_slot(SpirvConverter *c, MlirValue *value, const MlirType *scalar, const MlirType *slot)
{
    if (value->type == slot)
        return value;
    if (slot->kind == MLIR_TYPE_FLOAT)
        return spirv_unary(c, MLIR_FConvert, slot, value);
    bool is_integer = scalar->kind != MLIR_TYPE_FLOAT && !mlir_is_bool(scalar);
    return spirv_resize(c, is_integer ? value : spirv_to_bits(c, value, scalar), slot, UPPER_ANY);
}

/* --- Scalars --- */

uint32_t spirv_scalars_in_slot(SpirvConverter *c, const MemrefView *view)
{
    const MlirType *scalar = spirv_source_scalar(view->type->element);
    return own_slot(c, scalar, view->base->type->storage_class)
               ? 1
               : spirv_slot_of(view)->width / spirv_memory_width(c, scalar);
}

static MlirValue *scalar_index(SpirvConverter *c, const MemrefView *view, MlirValue *position, uint32_t lane)
{
    const MlirType *element = view->type->element;
    if (mlir_is_vector(element))
        position = spirv_add(c, spirv_multiply(c, position, spirv_index(c, spirv_memory_lanes(c, element))),
                             spirv_index(c, lane_offset(element, lane)));
    return spirv_add(c, view->origin, position);
}

static SlotAddress address_of_scalar(SpirvConverter *c, const MemrefView *view, MlirValue *index)
{
    uint32_t sharers = spirv_scalars_in_slot(c, view);
    if (sharers == 0)
        spirv_refuse(c, "it needs 64 bits at once, but memref.view has them in two words");
    if (sharers == 1)
        return (SlotAddress){spirv_slot_pointer(c, view, index), NULL};
    MlirValue *field =
        spirv_resize(c, spirv_with_bits(c, MLIR_BitwiseAnd, index, sharers - 1), mlir_i32_type(c->tree), UPPER_ANY);
    MlirValue *word = spirv_with_bits(c, MLIR_ShiftRightLogical, index, (uint64_t)__builtin_ctz(sharers));
    MlirValue *shift = spirv_with_bits(c, MLIR_IMul, field, WORD / sharers);
    return (SlotAddress){spirv_slot_pointer(c, view, word), shift};
}

SlotAddress spirv_address(SpirvConverter *c, const MemrefView *view, MlirValue *position)
{
    if (mlir_is_vector(view->type->element))
        spirv_refuse(c, "it needs a memref of scalars");
    return address_of_scalar(c, view, scalar_index(c, view, position, 0));
}

MlirValue *spirv_read_field(SpirvConverter *c, SlotAddress address, MlirValue *slot, const MlirType *scalar)
{
    return spirv_from_slot(c, address.shift ? spirv_binary(c, MLIR_ShiftRightLogical, slot, address.shift) : slot,
                           scalar);
}

/* Ones in the bits of the word that are other scalars'. */
static MlirValue *neighbours_mask(SpirvConverter *c, SlotAddress address, const MlirType *scalar)
{
    MlirValue *own = spirv_bits(c, address.shift->type, low_bits(spirv_memory_width(c, scalar)));
    return spirv_unary(c, MLIR_Not, own->type, spirv_binary(c, MLIR_ShiftLeftLogical, own, address.shift));
}

static MlirValue *shifted_bits(SpirvConverter *c, SlotAddress address, MlirValue *value, const MlirType *scalar)
{
    return spirv_binary(c, MLIR_ShiftLeftLogical, spirv_to_bits(c, value, scalar), address.shift);
}

MlirValue *spirv_write_field(SpirvConverter *c, SlotAddress address, MlirValue *slot, MlirValue *value,
                             const MlirType *scalar)
{
    if (!address.shift)
        return to_slot(c, value, scalar, address.pointer->type->element);
    MlirValue *others = spirv_binary(c, MLIR_BitwiseAnd, slot, neighbours_mask(c, address, scalar));
    return spirv_binary(c, MLIR_BitwiseOr, others, shifted_bits(c, address, value, scalar));
}

/* A word of a 64-bit scalar, in words that memref.view has reinterpreted. */
static MlirValue *half_pointer(SpirvConverter *c, const MemrefView *view, MlirValue *index, uint32_t half)
{
    return spirv_slot_pointer(c, view, spirv_add(c, spirv_multiply(c, index, spirv_index(c, 2)), spirv_index(c, half)));
}

static MlirValue *load_scalar(SpirvConverter *c, const MemrefView *view, MlirValue *index)
{
    const MlirType *scalar = spirv_source_scalar(view->type->element);
    if (spirv_scalars_in_slot(c, view) == 0) {
        VectorLane halves[2] = {0};
        for (uint32_t i = 0; i < COUNT_OF(halves); i++)
            halves[i].value = spirv_load_slot(c, half_pointer(c, view, index, i));
        return spirv_unary(c, MLIR_Bitcast, spirv_lane_type(c, scalar), spirv_join(c, halves, COUNT_OF(halves)));
    }
    SlotAddress address = address_of_scalar(c, view, index);
    return spirv_read_field(c, address, spirv_load_slot(c, address.pointer), scalar);
}

static void store_scalar(SpirvConverter *c, const MemrefView *view, MlirValue *index, MlirValue *value)
{
    const MlirType *scalar = spirv_source_scalar(view->type->element);
    if (spirv_scalars_in_slot(c, view) == 0) {
        MlirValue *halves = spirv_unary(c, MLIR_Bitcast, mlir_vector_type(c->tree, spirv_slot_of(view), 2), value);
        for (uint32_t i = 0; i < 2; i++) {
            MlirValue *half = spirv_extract(c, halves, i);
            spirv_store_slot(c, half_pointer(c, view, index, i), half);
        }
        return;
    }
    SlotAddress address = address_of_scalar(c, view, index);
    if (address.shift && !spirv_is_private(address.pointer)) {
        spirv_atomic(c, MLIR_AtomicAnd, address.pointer, neighbours_mask(c, address, scalar), false);
        spirv_atomic(c, MLIR_AtomicOr, address.pointer, shifted_bits(c, address, value, scalar), false);
        return;
    }
    MlirValue *old = address.shift ? spirv_load_slot(c, address.pointer) : NULL;
    spirv_store_slot(c, address.pointer, spirv_write_field(c, address, old, value, scalar));
}

/* --- Elements --- */

void spirv_load(SpirvConverter *c, const MemrefView *view, MlirValue *position, VectorLane *lanes)
{
    if (spirv_slot_of(view)->kind == MLIR_TYPE_VECTOR) {
        spirv_split(spirv_load_slot(c, spirv_slot_pointer(c, view, position)), lanes);
        return;
    }
    for (uint32_t i = 0, count = spirv_lane_count(c, view->type->element); i < count; i++)
        lanes[i] = (VectorLane){load_scalar(c, view, scalar_index(c, view, position, i)), 0};
}

void spirv_store(SpirvConverter *c, const MemrefView *view, MlirValue *position, const VectorLane *lanes)
{
    uint32_t count = spirv_lane_count(c, view->type->element);
    if (spirv_slot_of(view)->kind == MLIR_TYPE_VECTOR) {
        MlirValue *vector = spirv_join(c, lanes, count);
        spirv_store_slot(c, spirv_slot_pointer(c, view, position), vector);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        MlirValue *scalar = spirv_scalar(c, lanes[i]);
        store_scalar(c, view, scalar_index(c, view, position, i), scalar);
    }
}

/* --- Initial values --- */

const MlirAttr *spirv_slot_values(SpirvConverter *c, const MlirType *memref, const MlirType *base,
                                  const MlirAttr *dense)
{
    const MlirType *scalar = memref->element, *array = base->element, *slot = array->element;
    uint32_t width = spirv_memory_width(c, scalar),
             sharers = own_slot(c, scalar, base->storage_class) ? 1 : slot->width / width;
    spirv_spend(c, dense->count == 1 ? array->count : 0);
    uint64_t *slots = NEW_ARRAY(c->tree->arena, uint64_t, array->count);
    for (uint64_t i = 0, count = mlir_element_count(memref); i < count; i++) {
        uint64_t bits = mlir_dense_element(dense, i) & low_bits(width);
        if (slot->kind == MLIR_TYPE_FLOAT && slot != scalar)
            bits = float_from_double(FLOAT_SINGLE, float_to_double((FloatFormat)scalar->format, bits));
        slots[i / sharers] |= bits << (i % sharers * width);
    }
    return mlir_dense_attr(c->tree, mlir_vector_type(c->tree, slot, array->count), slots, array->count);
}
