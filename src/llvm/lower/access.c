/* Variables of functions, loads, stores and copies. Where LLVM's own would lose something, the access is a call. */
#include "llvm/lower/carriers.h"
#include "llvm/lower/lowering.h"

/* A pointer, and what one set of memory operands says of an access through it. */
typedef struct LoweredAccess {
    LirValue *pointer;
    MemoryTraits traits;
    bool is_explicit;
    uint32_t alignment, flags;
    uint32_t end; /* Past the operands' last word. */
} LoweredAccess;

static LoweredAccess access_through(Lowering *l, uint32_t pointer_at, uint32_t mask_at)
{
    uint32_t mask = inst_at(l->inst, mask_at);
    LoweredAccess access = {lower_operand(l, pointer_at), lowered(l, l->inst[pointer_at])->traits, .end = mask_at + 1};
    access.is_explicit = lower_is_explicit(l, type_storage_class(l->module, lower_operand_type(l, pointer_at)));
    access.alignment = mask & MemoryAccessAligned ? l->inst[mask_at + 1] : access.traits.packed;
    access.traits.is_volatile |= mask & MemoryAccessVolatile;
    access.flags = mask & MemoryAccessNontemporal ? LIR_NONTEMPORAL : 0;
    while (access.end < inst_size(l->inst) && l->kinds[access.end] != KindMemoryAccess)
        access.end++;
    /* A pointer that was chosen, loaded or passed in may lead to any buffer. */
    access.traits.is_volatile |= l->has_volatile_buffers && !access.traits.is_from_variable &&
                                 access.pointer->type->space == spir_space_of(StorageClassStorageBuffer);
    return access;
}

static LirValue *with_flags(LirValue *inst, const LoweredAccess *access)
{
    inst->flags = access->flags | (access->traits.is_volatile ? LIR_VOLATILE : 0);
    return inst;
}

/* Whether LLVM lays the type out as this memory does. */
static bool is_one_piece(const LoweredAccess *access, LirType type)
{
    return !access->is_explicit || !(lir_is_aggregate(type) || (lir_is_vector(type) && access->traits.row_major));
}

/* With an explicit layout, an address is only known to suit the components. */
static uint32_t alignment_at(const LoweredAccess *access, uint64_t offset, LirType type)
{
    if (!access->alignment)
        return access->is_explicit ? lir_scalar_of(type)->alignment : 0;
    uint64_t both = access->alignment | offset;
    return (uint32_t)(both & -both);
}

/* Steps to a part, and gives its offset from the whole. */
static uint64_t enter_part(Lowering *l, LoweredAccess *access, Id type, uint32_t index)
{
    uint64_t step = lower_step(l, type, index, &access->traits);
    return id_opcode(l->module, type) == OpTypeStruct ? step : step * index;
}

static LirValue *load_at(Lowering *l, const LoweredAccess *access, uint64_t offset, Id type);
static void store_at(Lowering *l, const LoweredAccess *access, uint64_t offset, Id type, LirValue *value);

/* The time to compile for the CPU must not grow with an array's length. */
static bool takes_loop(const Lowering *l, LirType stored)
{
    enum { LARGEST_UNROLLED = 256 };
    return l->for_cpu && stored->kind == LIR_TYPE_ARRAY && stored->size > LARGEST_UNROLLED;
}

/* Loads an array with an explicit layout, or stores the value in it. The loop is a function of its own, so that the
 * caller's blocks stay those of the module. */
static LirValue *access_in_loop(Lowering *l, const LoweredAccess *access, uint64_t offset, Id type, LirValue *value)
{
    LirType array = lower_stored_type(l, type), parameters[] = {access->pointer->type, array};
    uint32_t count = value ? 2 : 1;
    LirFunction *function = lir_function_new(
        l->lir, STR("access"), lir_function_type(l->lir, value ? l->lir->void_type : array, parameters, count));
    LirBuilder caller = l->b, *b = &l->b;
    b->before = NULL;
    b->block = lir_block_new(function, NULL);
    LirBlock *loop = lir_block_new(function, NULL), *after = lir_block_new(function, NULL);
    LirValue *copy = lir_alloca(b, array);
    if (value)
        lir_store(b, copy, function->parameters[1], 0);
    lir_br(b, loop);

    b->block = loop;
    LirValue *index = lir_phi(b, l->lir->i32), *next = lir_binary_int(b, LIR_ADD, index, 1);
    lir_add_edge(l->lir, index, lir_i32(l->lir, 0), function->first);
    lir_add_edge(l->lir, index, next, loop);
    LoweredAccess element = *access;
    element.pointer = lir_offset(b, function->parameters[0], index, enter_part(l, &element, type, 1));
    LirValue *own = lir_offset(b, copy, index, array->element->size);
    if (value)
        store_at(l, &element, offset, type_element(l->module, type), lir_load(b, array->element, own, 0));
    else
        lir_store(b, own, load_at(l, &element, offset, type_element(l->module, type)), 0);
    lir_cond_br(b, lir_compare(b, LIR_ULT, next, lir_i32(l->lir, (uint32_t)array->count)), loop, after);

    b->block = after;
    lir_ret(b, value ? NULL : lir_load(b, array, copy, 0));
    *b = caller;
    return lir_call(b, function, (LirValue *[]){access->pointer, value}, count);
}

static LirValue *load_at(Lowering *l, const LoweredAccess *access, uint64_t offset, Id type)
{
    LirType stored = lower_stored_type(l, type);
    if (is_one_piece(access, stored)) {
        LirValue *address = lower_add_bytes(l, access->pointer, offset);
        return with_flags(lir_load(&l->b, stored, address, alignment_at(access, offset, stored)), access);
    }
    if (takes_loop(l, stored))
        return access_in_loop(l, access, offset, type, NULL);
    lower_check_size(l, stored->count);
    LirValue *whole = lir_poison(l->lir, stored);
    for (uint32_t i = 0; i < stored->count; i++) {
        LoweredAccess part = *access;
        uint64_t part_offset = offset + enter_part(l, &part, type, i);
        whole = lower_with_part(l, whole, load_at(l, &part, part_offset, type_part(l->module, type, i)), i);
    }
    return whole;
}

static void store_at(Lowering *l, const LoweredAccess *access, uint64_t offset, Id type, LirValue *value)
{
    LirType stored = lower_stored_type(l, type);
    if (is_one_piece(access, stored)) {
        LirValue *address = lower_add_bytes(l, access->pointer, offset);
        with_flags(lir_store(&l->b, address, value, alignment_at(access, offset, stored)), access);
        return;
    }
    if (takes_loop(l, stored)) {
        access_in_loop(l, access, offset, type, value);
        return;
    }
    l->lir->value_count++; /* An empty struct makes no instruction, but must count toward the limit. */
    lower_check_size(l, stored->count);
    for (uint32_t i = 0; i < stored->count; i++) {
        LoweredAccess part = *access;
        uint64_t part_offset = offset + enter_part(l, &part, type, i);
        store_at(l, &part, part_offset, type_part(l->module, type, i), lower_part(l, value, i));
    }
}

static void store_whole(Lowering *l, const LoweredAccess *access, Id type, LirValue *value)
{
    lower_rely_on_size(l, type);
    store_at(l, access, 0, type, value);
}

static LirValue *load(Lowering *l)
{
    LoweredAccess access = access_through(l, Load_Pointer, Load_MemoryAccess);
    lower_rely_on_size(l, inst_type(l->inst));
    return lower_from_stored(l, load_at(l, &access, 0, inst_type(l->inst)), lower_result_type(l));
}

static LirValue *store(Lowering *l)
{
    LirValue *value = lower_to_stored(l, lower_operand(l, Store_Object));
    LirValue *zeroing = details_of(l, lowered(l, l->inst[Store_Pointer]))->zeroing;
    if (zeroing && zeroing->block == l->b.block && lir_operand(zeroing, 1)->type == value->type)
        lir_erase(zeroing);
    LoweredAccess access = access_through(l, Store_Pointer, Store_MemoryAccess);
    store_whole(l, &access, lower_operand_type(l, Store_Object), value);
    return value;
}

static LirValue *copy_bytes(Lowering *l, const LoweredAccess *target, const LoweredAccess *source, LirValue *size)
{
    LirValue *is_volatile = lir_int(l->lir, l->lir->i1, target->traits.is_volatile || source->traits.is_volatile);
    LirValue *call = lir_intrinsic(&l->b, "llvm.memcpy", l->lir->void_type,
                                   LIR_LIST(target->pointer, source->pointer, size, is_volatile));
    call->alignment = MIN(target->alignment, source->alignment);
    return call;
}

static LirValue *copy(Lowering *l, uint32_t mask_at)
{
    /* One set of operands stands for both pointers. */
    LoweredAccess target = access_through(l, CopyMemory_Target, mask_at);
    LoweredAccess source = access_through(l, CopyMemory_Source, target.end < inst_size(l->inst) ? target.end : mask_at);
    if (inst_opcode(l->inst) == OpCopyMemorySized)
        return copy_bytes(l, &target, &source, lower_operand(l, CopyMemorySized_Size));
    Id type = type_pointee(l->module, lower_operand_type(l, CopyMemory_Target));
    type = type ? type : type_pointee(l->module, lower_operand_type(l, CopyMemory_Source));
    LirType stored = lower_stored_type(l, type);
    lower_rely_on_size(l, type);
    if (lir_is_aggregate(stored) && !target.is_explicit && !source.is_explicit && (l->for_cpu || !l->is_logical))
        return copy_bytes(l, &target, &source, lir_int(l->lir, lir_size_type(l->lir), stored->size));
    LirValue *value = load_at(l, &source, 0, type);
    store_at(l, &target, 0, type, value);
    return value;
}

/* A load before any store would give LLVM's undef, on which a branch is undefined behaviour. So a variable is zeroed,
 * unless a store in the same block is the first to use it, or its size is not known. */
static LirValue *variable(Lowering *l)
{
    Id id = inst_result(l->inst), type = variable_data_type(l->module, l->inst);
    Id initializer = variable_initializer(l->inst);
    const Lowered *held = lowered(l, type);
    LirValue *pointer = lir_emit(&l->b, LIR_ALLOCA, lir_pointer_type(l->lir, 0), NULL, 0);
    pointer->pointee = lower_stored_type(l, type);
    pointer->alignment = decoration_value(l->annotations, id, DecorationAlignment, 0);
    bool is_untyped = lower_is_opaque_pointer(l, id);
    if (held->specialized || held->has_pointer || is_untyped)
        lower_attach_type(l, pointer, type);
    if (is_untyped)
        lir_attach(l->lir, pointer, STR(SPIR_UNTYPED), lir_meta_tuple(l->lir, NULL, 0));
    Lowered *result = lowered(l, id);
    LoweredDetails *details = own_details(l, result);
    result->is_hidden = lower_hides_address(l, l->inst);
    details->local = result->is_hidden ? lower_opaque_copy(l, pointer, inst_type(l->inst)) : pointer;
    bool has_zero =
        !held->has_handle && !held->has_opaque_length && pointer->pointee->kind != LIR_TYPE_POINTER && !is_untyped;
    if (initializer && l->is_shader && (held->has_opaque_length || is_untyped))
        lower_store_call(l, pointer, inst_type(l->inst), initializer);
    else if (initializer)
        store_whole(l, &(LoweredAccess){details->local, .alignment = pointer->alignment}, type,
                    lower_to_stored(l, lower_value(l, initializer)));
    else if (!l->for_cpu && has_zero)
        details->zeroing = lir_store(&l->b, pointer, lir_zero(l->lir, pointer->pointee), pointer->alignment);
    return pointer;
}

/* `pointer_count` operands from the word `first` on are pointers. */
static bool must_be_call(const Lowering *l, uint32_t first, uint32_t pointer_count)
{
    if (l->for_cpu || !l->is_shader)
        return false;
    bool is_call = false;
    for (uint32_t at = first; at < first + pointer_count; at++)
        is_call |= lower_is_opaque_pointer(l, l->inst[at]) ||
                   lowered(l, type_pointee(l->module, lower_operand_type(l, at)))->has_opaque_length;
    for (uint32_t at = first + pointer_count; at < inst_size(l->inst); at++)
        is_call |= l->kinds[at] == KindMemoryAccess && l->inst[at] & memory_operands_with(BY_CALL);
    return is_call;
}

LirValue *lower_access(Lowering *l)
{
    switch (inst_opcode(l->inst)) {
    case OpVariable:
    case OpUntypedVariableKHR: return variable(l);
    case OpLoad: return must_be_call(l, Load_Pointer, 1) ? NULL : load(l);
    case OpStore: return must_be_call(l, Store_Pointer, 1) ? NULL : store(l);
    case OpCopyMemory: return must_be_call(l, CopyMemory_Target, 2) ? NULL : copy(l, CopyMemory_MemoryAccess);
    case OpCopyMemorySized: return must_be_call(l, CopyMemory_Target, 2) ? NULL : copy(l, CopyMemorySized_MemoryAccess);
    default: return NULL;
    }
}
