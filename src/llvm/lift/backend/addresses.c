/* One forward walk gives each derived pointer of a function its root, its constant bytes and its computed indices. */
#include "llvm/lift/backend/passes.h"

bool backend_derives_pointer(const LirValue *inst)
{
    return (inst->op == LIR_GEP || inst->op == LIR_BITCAST || inst->op == LIR_ADDRSPACECAST) &&
           inst->type->kind == LIR_TYPE_POINTER;
}

ByteAddress backend_address_of(const ByteAddresses *addresses, LirValue *pointer)
{
    return backend_derives_pointer(pointer) ? lir_get(addresses, pointer) : (ByteAddress){pointer};
}

static void add_indices(Arena *arena, ByteAddress *address, const LirValue *gep)
{
    LirType type = gep->pointee;
    for (uint32_t i = 1; i < gep->count; i++) {
        LirValue *index = lir_operand(gep, i);
        LirType within = i > 1 ? type : NULL;
        type = within ? lir_member_type(within, index->bits) : type;
        ByteTerm term = {address->terms, index, type->size};
        if (within && within->kind == LIR_TYPE_STRUCT)
            address->offset += within->offsets[index->bits];
        else if (index->op == LIR_INT && !index->count)
            address->offset += (uint64_t)sign_extend(index->bits, index->type->width) * type->size;
        else if (type->size)
            address->terms = arena_copy(arena, &term, sizeof term);
    }
}

ByteAddresses backend_find_addresses(Arena *arena, const LirFunction *function)
{
    ByteAddresses addresses = {.arena = arena};
    BACKEND_EACH_INST(inst, function)
    {
        if (!backend_derives_pointer(inst))
            continue;
        ByteAddress address = backend_address_of(&addresses, lir_operand(inst, 0));
        if (inst->op == LIR_GEP)
            add_indices(arena, &address, inst);
        *lir_at(&addresses, inst) = address;
    }
    return addresses;
}

LirValue *backend_build_address(LirBuilder *b, ByteAddress address)
{
    LirValue *pointer = lir_offset(b, address.root, lir_i32(b->module, (uint32_t)address.offset), 1);
    for (const ByteTerm *term = address.terms; term; term = term->previous)
        pointer = lir_offset(b, pointer, term->index, term->stride);
    return pointer;
}
