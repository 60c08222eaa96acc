/* Constant buffers. clang makes a global of each member, and lists them in !hlsl.cbs after the global that the buffer's
 * handle is stored in. An address in such a global becomes one in the buffer, by the layout of layouts.c. */
#include "llvm/lift/backend/passes.h"

static void add_buffer(Backend *c, const LirMeta *list, const LirValue *call)
{
    LirValue *index, *buffer = backend_bound_variable(c, call, list, &index);
    bool is_uniform = buffer->type->space == spir_space_of(StorageClassUniform) && !index;
    const ResourceLayout *layout = is_uniform ? backend_layout(c, call, call->type->members[0], true) : NULL;
    if (!layout || layout->kind != LIR_TYPE_STRUCT || layout->count != lir_meta_count(list) - 1)
        backend_refuse(c, call, "!hlsl.cbs does not list the members of this constant buffer");
    for (uint32_t i = 0; i < layout->count; i++) {
        const LirValue *global = lir_meta_value_at(list, 1 + i);
        const LayoutMember *member = &layout->members[i];
        if (global && global->op == LIR_GLOBAL)
            *lir_at(&c->constant_members, global) =
                (ConstantMember){buffer, member->layout, member->offset, !layout->suits_uniform};
    }
}

void backend_find_constant_buffers(Backend *c)
{
    LirNamedMeta lists = lir_named_meta(c->module, "hlsl.cbs");
    LIR_TABLE(const LirValue *) calls = {.arena = c->scratch};
    if (!lists.tuples.count)
        return;
    LEGAL_EACH_INST(inst, c->module)
        if (inst->op == LIR_STORE && backend_makes_handle(lir_operand(inst, 1)))
            *lir_at(&calls, lir_operand(inst, 0)) = lir_operand(inst, 1);
    VEC_EACH(const LirMeta *, list, &lists.tuples) {
        const LirValue *global = lir_meta_value_at(*list, 0);
        if (global && !lir_get(&calls, global))
            backend_refuse(c, global, "no code stores the handle of this constant buffer, so its binding is not known");
        if (global)
            add_buffer(c, *list, lir_get(&calls, global));
    }
}

/* An address on its way from the IR's layout to the buffer's. */
typedef struct Move {
    Backend *c;
    const LirValue *user;
    ByteAddress from, to;
} Move;

static _Noreturn void refuse_move(const Backend *c, const LirValue *user)
{
    backend_refuse(c, user,
                   "the access does not name one member of its constant buffer, which the IR lays out otherwise "
                   "than HLSL does");
}

static const ByteTerm *with_term(Backend *c, const ByteTerm *terms, LirValue *index, uint64_t stride)
{
    return arena_copy(c->scratch, &(ByteTerm){terms, index, stride}, sizeof(ByteTerm));
}

static const ResourceLayout *enter_element(Move *m, const ResourceLayout *array)
{
    const ByteTerm *rest = NULL;
    for (const ByteTerm *term = m->from.terms; term; term = term->previous) {
        if (term->stride % array->ir_stride)
            rest = with_term(m->c, rest, term->index, term->stride);
        else
            m->to.terms = with_term(m->c, m->to.terms, term->index, term->stride / array->ir_stride * array->stride);
    }
    m->to.offset += m->from.offset / array->ir_stride * array->stride;
    m->from.offset %= array->ir_stride;
    m->from.terms = rest;
    return array->element;
}

static const ResourceLayout *enter_member(Move *m, const ResourceLayout *layout)
{
    const LayoutMember *member = &layout->members[layout->count - 1];
    while (member > layout->members && member->ir_offset > m->from.offset)
        member--;
    m->to.offset += member->offset;
    m->from.offset -= member->ir_offset;
    return member->layout;
}

/* Descends as long as the layouts differ. The rest of the address, and `size` bytes there, must stay inside that part.
 */
static void move_address(Move *m, const ResourceLayout *layout, uint64_t size)
{
    bool is_inner = layout->is_moved;
    if (is_inner && m->from.offset >= layout->type->size)
        refuse_move(m->c, m->user);
    while (layout->is_moved)
        layout = layout->kind == LIR_TYPE_ARRAY ? enter_element(m, layout) : enter_member(m, layout);
    if (is_inner && (size > layout->type->size || m->from.offset > layout->type->size - size))
        refuse_move(m->c, m->user);
    m->to.offset += m->from.offset;
    for (const ByteTerm *term = m->from.terms; term; term = term->previous) {
        if (is_inner && (term->stride == 1 || term->stride > layout->type->size))
            refuse_move(m->c, m->user);
        m->to.terms = with_term(m->c, m->to.terms, term->index, term->stride);
    }
}

/* An index that steps by less than a register may cross into the next one, which one into a vector must not. */
static ByteAddress by_registers(Backend *c, LirBuilder *b, ByteAddress address)
{
    ByteAddress split = {address.root};
    LirValue *bytes = lir_i32(c->module, (uint32_t)address.offset);
    for (const ByteTerm *term = address.terms; term; term = term->previous) {
        if (term->stride % REGISTER_SIZE == 0) {
            split.terms = with_term(c, split.terms, term->index, term->stride);
            continue;
        }
        LirValue *index = lir_resize(b, term->index, c->module->i32, true);
        bytes = lir_binary(b, LIR_ADD, lir_binary_int(b, LIR_MUL, index, term->stride), bytes);
    }
    if (lir_is_constant(bytes))
        return address;
    split.terms = with_term(c, split.terms, lir_binary_int(b, LIR_UDIV, bytes, REGISTER_SIZE), REGISTER_SIZE);
    split.terms = with_term(c, split.terms, lir_binary_int(b, LIR_AND, bytes, REGISTER_SIZE - 1), 1);
    return split;
}

static bool is_choice(const LirValue *inst)
{
    return inst->op == LIR_PHI || inst->op == LIR_SELECT;
}

/* How many bytes the user reads at its pointer, as far as that is known. */
static uint64_t size_read(const LirValue *user)
{
    enum { COPY_SIZE = 2 };
    uint64_t size = user->op == LIR_LOAD ? user->type->size : is_choice(user) ? 0 : UINT64_MAX;
    if (backend_is_intrinsic(user, "llvm.mem"))
        lir_int_value(lir_operand(user, COPY_SIZE), &size);
    return size;
}

static LirValue *pointer_in_buffer(Backend *c, LirValue *user, uint32_t operand, ByteAddress address)
{
    ConstantMember member = lir_get(&c->constant_members, address.root);
    LirBuilder b = lir_before(user->op == LIR_PHI ? user->targets[operand]->last : user);
    Move m = {c, user, address, {member.buffer, member.offset}};
    move_address(&m, member.layout, size_read(user));
    LirValue *pointer = backend_build_address(&b, member.is_in_registers ? by_registers(c, &b, m.to) : m.to);
    return lir_cast(&b, LIR_ADDRSPACECAST, pointer, lir_operand(user, operand)->type);
}

void backend_address_constants(Backend *c, LirFunction *function)
{
    if (!lir_named_meta(c->module, "hlsl.cbs").tuples.count)
        return;
    ByteAddresses addresses = backend_find_addresses(c->scratch, function);
    LIR_TABLE(bool) is_moved = {.arena = c->scratch}; /* By choice of pointers: the IR's offsets do not hold from it. */
    BACKEND_EACH_INST(inst, function)
    {
        for (uint32_t i = backend_derives_pointer(inst); i < inst->count; i++) {
            ByteAddress address = backend_address_of(&addresses, lir_operand(inst, i));
            const ResourceLayout *layout = lir_get(&c->constant_members, address.root).layout;
            bool comes_moved = lir_get(&is_moved, address.root);
            if (comes_moved && (address.offset || address.terms || size_read(inst) > REGISTER_SIZE))
                refuse_move(c, inst);
            if (is_choice(inst) && (comes_moved || (layout && layout->is_moved)))
                *lir_at(&is_moved, inst) = true;
            if (layout)
                inst->operands[i] = pointer_in_buffer(c, inst, i, address);
        }
    }
}
