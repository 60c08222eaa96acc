/* Replaces each pointer by two numbers, a region and an offset, and each load and store by an access to a region.
 *
 * The region of most accesses then folds to a constant, even through phis and inlined calls. Offsets have 32 bits
 * unless a buffer needs more: wrapped arithmetic is exact for whatever is in bounds, and it lets no extension hide a
 * stride. */
#include "run/compiler/kernel.h"

typedef struct SplitPointer {
    LirValue *region, *offset;
} SplitPointer;

typedef struct PointerSplitter {
    Kernel *k;
    LIR_TABLE(SplitPointer) addresses;
    CpuValueMap variables;   /* That a pointer is known to point into. */
    LIR_TABLE(bool) escapes; /* By variable: its address is used for more than an access. */
} PointerSplitter;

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

static SplitPointer address_of(PointerSplitter *s, const LirValue *inst, uint32_t operand)
{
    const LirValue *pointer = lir_operand(inst, operand);
    return pointer->block ? lir_get(&s->addresses, pointer)
                          : (SplitPointer){lir_i32(s->k->module, 0), lir_zero(s->k->module, s->k->offset_type)};
}

static LirValue *pack(LirBuilder *b, SplitPointer address)
{
    LirValue *region = lir_cast(b, LIR_ZEXT, address.region, b->module->i64);
    LirValue *offset = lir_cast(b, LIR_SEXT, address.offset, b->module->i64);
    return lir_binary(b, LIR_ADD, offset, lir_binary_int(b, LIR_SHL, region, CPU_OFFSET_BITS));
}

static SplitPointer unpack(PointerSplitter *s, LirBuilder *b, LirValue *number)
{
    LirValue *offset = s->k->offset_type == s->k->module->i64 ? cpu_address_offset(b, number)
                                                              : lir_cast(b, LIR_TRUNC, number, s->k->offset_type);
    return (SplitPointer){cpu_address_region(b, number), offset};
}

static LirValue *emit_access(PointerSplitter *s, LirBuilder *b, const LirValue *inst, CpuOp op, LirType type)
{
    SplitPointer address = address_of(s, inst, 0);
    LirValue *operands[ACCESS_EXPECTED + 1] = {address.region, address.offset};
    for (uint32_t i = 1; i < inst->count; i++) {
        LirValue *value = lir_operand(inst, i);
        operands[ACCESS_OFFSET + i] = is_pointer(value) ? pack(b, address_of(s, inst, i)) : value;
    }
    LirValue *access = cpu_emit(b, op, type, operands, inst->count + 1);
    access->bits = inst->bits;
    access->flags |= inst->flags;
    return access;
}

static SplitPointer split_pointer(PointerSplitter *s, LirBuilder *b, LirValue *inst)
{
    LirValue *zero = lir_zero(s->k->module, s->k->offset_type);
    switch (inst->op) {
    case LIR_ALLOCA: {
        CpuRegion region = {.kind = CPU_PRIVATE, .size = inst->pointee->size, .name = cpu_string(s->k, inst->name)};
        region.escapes = lir_get(&s->escapes, inst);
        return (SplitPointer){lir_i32(s->k->module, cpu_add_region(s->k, region)), zero};
    }
    case CPU_REGION: return (SplitPointer){lir_operand(inst, 0), zero};
    case LIR_GEP: {
        SplitPointer base = address_of(s, inst, 0);
        LirValue *step = lir_resize(b, lir_operand(inst, 1), s->k->offset_type, true);
        return (SplitPointer){base.region, lir_binary(b, LIR_ADD, base.offset, step)};
    }
    case LIR_SELECT: {
        SplitPointer yes = address_of(s, inst, 1), no = address_of(s, inst, 2);
        LirValue *region = lir_select(b, lir_operand(inst, 0), yes.region, no.region);
        return (SplitPointer){region, lir_select(b, lir_operand(inst, 0), yes.offset, no.offset)};
    }
    case LIR_PHI: {
        LirValue *region = lir_phi(b, s->k->module->i32);
        return (SplitPointer){region, lir_phi(b, s->k->offset_type)};
    }
    case LIR_LOAD: return unpack(s, b, emit_access(s, b, inst, CPU_READ, s->k->module->i64));
    default: return unpack(s, b, lir_operand(inst, 0));
    }
}

static LirValue *rewrite_use(PointerSplitter *s, LirBuilder *b, LirValue *inst)
{
    switch (inst->op) {
    case LIR_LOAD: return emit_access(s, b, inst, CPU_READ, inst->type);
    case LIR_STORE: return emit_access(s, b, inst, CPU_WRITE, inst->type);
    case LIR_ATOMIC_RMW: return emit_access(s, b, inst, CPU_UPDATE, inst->type);
    default: return pack(b, address_of(s, inst, 0));
    }
}

static void find_escapes(PointerSplitter *s, const LirFlow *flow)
{
    VEC_EACH(LirBlock *, block, &flow->order)
        LIR_EACH_INST(inst, *block)
            if (inst->op == LIR_ALLOCA || inst->op == LIR_GEP)
                *lir_at(&s->variables, inst) =
                    inst->op == LIR_ALLOCA ? inst : lir_get(&s->variables, lir_operand(inst, 0));
    CPU_EACH_INST(inst, s->k->function) {
        bool first_is_address = inst->op == LIR_GEP || (inst->op >= LIR_LOAD && inst->op <= LIR_ATOMIC_RMW);
        for (uint32_t i = first_is_address ? 1 : 0; i < inst->count; i++) {
            const LirValue *variable = lir_get(&s->variables, lir_operand(inst, i));
            if (variable)
                *lir_at(&s->escapes, variable) = true;
        }
    }
}

static void close_phi(PointerSplitter *s, const LirValue *phi)
{
    const SplitPointer *address = lir_at(&s->addresses, phi);
    for (uint32_t i = 0; i < phi->count; i++) {
        lir_add_edge(s->k->module, address->region, address_of(s, phi, i).region, phi->targets[i]);
        lir_add_edge(s->k->module, address->offset, address_of(s, phi, i).offset, phi->targets[i]);
    }
}

void cpu_split_pointers(Kernel *k)
{
    PointerSplitter s = {k, .addresses.arena = k->scratch, .variables.arena = k->scratch, .escapes.arena = k->scratch};
    LirFlow flow = lir_flow(k->scratch, k->function);
    LirValues pointers = {0};
    find_escapes(&s, &flow);
    VEC_EACH(LirBlock *, block, &flow.order)
        LIR_EACH_INST(inst, *block) {
            LirBuilder b = lir_before(inst);
            if (is_pointer(inst)) {
                *lir_at(&s.addresses, inst) = split_pointer(&s, &b, inst);
                vec_push(k->scratch, &pointers, inst);
            } else if (inst->count && is_pointer(lir_operand(inst, 0))) {
                lir_replace(inst, rewrite_use(&s, &b, inst));
            }
        }
    VEC_EACH(LirValue *, pointer, &pointers)
        if ((*pointer)->op == LIR_PHI)
            close_phi(&s, *pointer);
    VEC_EACH(LirValue *, pointer, &pointers)
        lir_erase(*pointer);
}
