/* Replaces each pointer by two numbers, a region and an offset, and each load and store by an access to a region.
 *
 * The region of most accesses then folds to a constant, even through phis and inlined calls. Offsets have 32 bits
 * unless a buffer needs more: wrapped arithmetic is exact for whatever is in bounds, and it lets no extension hide a
 * stride. */
#include "run/compiler/kernel.h"

typedef struct Address {
    LirValue *region, *offset;
} Address;

LirValue *cpu_address_region(LirBuilder *b, LirValue *address)
{
    LirValue *rounded = lir_binary_int(b, LIR_ADD, address, (uint64_t)1 << (CPU_OFFSET_BITS - 1));
    return lir_cast(b, LIR_TRUNC, lir_binary_int(b, LIR_LSHR, rounded, CPU_OFFSET_BITS), b->module->i32);
}

LirValue *cpu_address_offset(LirBuilder *b, LirValue *address)
{
    enum { REGION_BITS = 64 - CPU_OFFSET_BITS };
    return lir_binary_int(b, LIR_ASHR, lir_binary_int(b, LIR_SHL, address, REGION_BITS), REGION_BITS);
}

static bool is_pointer(const LirValue *value)
{
    return value->type->kind == LIR_TYPE_POINTER;
}

static Address address_of(Kernel *k, const LirValue *inst, uint32_t operand)
{
    const LirValue *pointer = lir_operand(inst, operand);
    return pointer->block ? *(Address *)pointer->scratch
                          : (Address){lir_i32(k->module, 0), lir_zero(k->module, k->offset_type)};
}

static LirValue *pack(LirBuilder *b, Address address)
{
    LirValue *region = lir_cast(b, LIR_ZEXT, address.region, b->module->i64);
    LirValue *offset = lir_cast(b, LIR_SEXT, address.offset, b->module->i64);
    return lir_binary(b, LIR_ADD, offset, lir_binary_int(b, LIR_SHL, region, CPU_OFFSET_BITS));
}

static Address unpack(Kernel *k, LirBuilder *b, LirValue *number)
{
    LirValue *offset = k->offset_type == k->module->i64 ? cpu_address_offset(b, number)
                                                        : lir_cast(b, LIR_TRUNC, number, k->offset_type);
    return (Address){cpu_address_region(b, number), offset};
}

static LirValue *emit_access(Kernel *k, LirBuilder *b, const LirValue *inst, CpuOp op, LirType type)
{
    Address address = address_of(k, inst, 0);
    LirValue *operands[ACCESS_EXPECTED + 1] = {address.region, address.offset};
    for (uint32_t i = 1; i < inst->count; i++) {
        LirValue *value = lir_operand(inst, i);
        operands[ACCESS_OFFSET + i] = is_pointer(value) ? pack(b, address_of(k, inst, i)) : value;
    }
    LirValue *access = cpu_emit(b, op, type, operands, inst->count + 1);
    access->rmw = inst->rmw;
    access->flags |= inst->flags;
    access->alignment = inst->alignment;
    return access;
}

static Address split_pointer(Kernel *k, LirBuilder *b, LirValue *inst)
{
    LirValue *zero = lir_zero(k->module, k->offset_type);
    switch (inst->op) {
    case LIR_ALLOCA: {
        CpuRegion region = {.kind = CPU_PRIVATE, .size = inst->pointee->size, .name = cpu_string(k, inst->name)};
        region.escapes = inst->flags & LIR_VOLATILE;
        return (Address){lir_i32(k->module, cpu_add_region(k, region)), zero};
    }
    case CPU_REGION: return (Address){lir_operand(inst, 0), zero};
    case LIR_GEP: {
        Address base = address_of(k, inst, 0);
        LirValue *step = lir_resize(b, lir_operand(inst, 1), k->offset_type, true);
        return (Address){base.region, lir_binary(b, LIR_ADD, base.offset, step)};
    }
    case LIR_SELECT: {
        Address yes = address_of(k, inst, 1), no = address_of(k, inst, 2);
        LirValue *region = lir_select(b, lir_operand(inst, 0), yes.region, no.region);
        return (Address){region, lir_select(b, lir_operand(inst, 0), yes.offset, no.offset)};
    }
    case LIR_PHI: {
        LirValue *region = lir_phi(b, k->module->i32);
        return (Address){region, lir_phi(b, k->offset_type)};
    }
    case LIR_LOAD: return unpack(k, b, emit_access(k, b, inst, CPU_READ, k->module->i64));
    default: return unpack(k, b, lir_operand(inst, 0));
    }
}

static LirValue *rewrite_use(Kernel *k, LirBuilder *b, LirValue *inst)
{
    switch (inst->op) {
    case LIR_LOAD: return emit_access(k, b, inst, CPU_READ, inst->type);
    case LIR_STORE: return emit_access(k, b, inst, CPU_WRITE, inst->type);
    case LIR_ATOMIC_RMW: return emit_access(k, b, inst, CPU_UPDATE, inst->type);
    default: return pack(b, address_of(k, inst, 0));
    }
}

/* The variable that a value points into, or NULL. It is kept in the value's scratch. */
static LirValue *variable_of(const LirValue *value)
{
    return value->block ? value->scratch : NULL;
}

/* Flags as volatile each variable whose address is used for more than an access. */
static void find_escapes(Kernel *k, const LirFlow *flow)
{
    VEC_EACH(LirBlock *, block, &flow->order)
        LIR_EACH_INST(inst, *block) {
            inst->scratch = inst->op == LIR_ALLOCA ? inst : NULL;
            if (inst->op == LIR_GEP)
                inst->scratch = variable_of(lir_operand(inst, 0));
        }
    CPU_EACH_INST(inst, k->function) {
        bool first_is_address = inst->op == LIR_GEP || (inst->op >= LIR_LOAD && inst->op <= LIR_ATOMIC_RMW);
        for (uint32_t i = first_is_address ? 1 : 0; i < inst->count; i++)
            if (variable_of(lir_operand(inst, i)))
                variable_of(lir_operand(inst, i))->flags |= LIR_VOLATILE;
    }
}

static void close_phi(Kernel *k, const LirValue *phi)
{
    const Address *address = phi->scratch;
    for (uint32_t i = 0; i < phi->count; i++) {
        lir_add_edge(k->module, address->region, address_of(k, phi, i).region, phi->targets[i]);
        lir_add_edge(k->module, address->offset, address_of(k, phi, i).offset, phi->targets[i]);
    }
}

void cpu_split_pointers(Kernel *k)
{
    LirFlow flow = lir_flow(k->scratch, k->function);
    LirValues pointers = {0};
    find_escapes(k, &flow);
    VEC_EACH(LirBlock *, block, &flow.order)
        LIR_EACH_INST(inst, *block) {
            LirBuilder b = lir_before(inst);
            if (is_pointer(inst)) {
                Address address = split_pointer(k, &b, inst);
                inst->scratch = arena_copy(k->scratch, &address, sizeof address);
                vec_push(k->scratch, &pointers, inst);
            } else if (inst->count && is_pointer(lir_operand(inst, 0))) {
                lir_replace(inst, rewrite_use(k, &b, inst));
            }
        }
    VEC_EACH(LirValue *, pointer, &pointers)
        if ((*pointer)->op == LIR_PHI)
            close_phi(k, *pointer);
    VEC_EACH(LirValue *, pointer, &pointers)
        lir_erase(*pointer);
}
