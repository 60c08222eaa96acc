/* Makes division safe, and for --check reports to the runtime whatever it must see.
 *
 * The runtime judges accesses. What is uninitialized is followed here: beside each value goes its origin, which is 0 if
 * it is initialized. Copying such a value is allowed. It is a fault once it decides a branch or an address, or is
 * stored in a buffer. */
#include "run/compiler/kernel.h"

/* The origin of a variable's first value, until a read gives it a place. */
#define NEVER_READ UINT32_MAX

static bool is_division(const LirValue *inst)
{
    return inst->op >= LIR_UDIV && inst->op <= LIR_SREM;
}

static void guard_division(Kernel *k, LirValue *inst)
{
    LirBuilder b = lir_before(inst);
    LirValue *dividend = lir_operand(inst, 0), *divisor = lir_operand(inst, 1);
    LirValue *traps = cpu_compare_int(&b, LIR_EQ, divisor, 0);
    if (k->options.check && !(divisor->op == LIR_INT && divisor->bits))
        cpu_hook(k, &b, (CpuSite){CPU_ZERO_DIVISOR}, &traps, 1);
    if (inst->op == LIR_SDIV || inst->op == LIR_SREM) {
        LirValue *least = cpu_compare_int(&b, LIR_EQ, dividend, (uint64_t)1 << (inst->type->width - 1));
        LirValue *overflows = lir_binary(&b, LIR_AND, least, cpu_compare_int(&b, LIR_EQ, divisor, UINT64_MAX));
        traps = lir_binary(&b, LIR_OR, traps, overflows);
    }
    inst->operands[1] = lir_select(&b, traps, lir_int(k->module, inst->type, 1), divisor);
}

void cpu_guard_divisions(Kernel *k)
{
    CPU_EACH_INST(inst, k->function)
        if (is_division(inst))
            guard_division(k, inst);
}

static LirValue *origin_of(Kernel *k, const LirValue *inst, uint32_t operand)
{
    const LirValue *value = lir_operand(inst, operand);
    return value->block && value->scratch ? value->scratch : lir_i32(k->module, 0);
}

static LirValue *either(LirBuilder *b, LirValue *one, LirValue *other)
{
    if (one->op == LIR_INT || one == other)
        return one->op == LIR_INT && one->bits ? one : other;
    return lir_select(b, cpu_compare_int(b, LIR_EQ, other, 0), one, other);
}

static void require_set(Kernel *k, LirBuilder *b, LirValue *origin, const char *use)
{
    if (origin->op != LIR_INT || origin->bits)
        cpu_hook(k, b, (CpuSite){CPU_UNSET_USE, .text = cpu_string(k, str_of(use))},
                 LIR_LIST(cpu_compare_int(b, LIR_NE, origin, 0), origin));
}

static LirValue *watch_access(Kernel *k, LirBuilder *b, const LirValue *access)
{
    const CpuRegion *region = cpu_region_of(k, access);
    uint64_t size = cpu_accessed_type(access)->size;
    const LirValue *offset = lir_operand(access, ACCESS_OFFSET);
    require_set(k, b, origin_of(k, access, ACCESS_OFFSET), "uses a value as an index");
    bool harmless = region && region->constant && offset->op == LIR_INT && offset->bits < region->size &&
                    offset->bits + size <= region->size;
    if (access->op == CPU_READ && harmless)
        return NULL;
    CpuSite site = {access->op == CPU_READ ? CPU_SEE_READ : CPU_SEE_WRITE,
                    (uint32_t)size,
                    region ? region->name : 0,
                    .atomic = access->op == CPU_UPDATE || access->flags & CPU_ATOMIC,
                    .updates = access->op == CPU_UPDATE && access->rmw != LIR_RMW_XCHG,
                    .copied = access->flags & CPU_COPIED};
    LirValue *values[] = {lir_int(k->module, k->module->i1, true), lir_operand(access, ACCESS_REGION),
                          lir_operand(access, ACCESS_OFFSET),
                          access->op == CPU_READ ? NULL : origin_of(k, access, ACCESS_VALUE)};
    LirValue *origin = cpu_hook(k, b, site, values, COUNT_OF(values) - (access->op == CPU_READ));
    return region && !cpu_is_own(region) && region->kind != CPU_SHARED_ARGUMENT ? NULL : origin;
}

static LirValue *name_origin(Kernel *k, LirBuilder *b, const LirValue *named)
{
    LirValue *origin = origin_of(k, named, 0);
    if (origin->op == LIR_INT && origin->bits == 0)
        return NULL;
    uint32_t site = cpu_add_site(k, b, (CpuSite){CPU_VARIABLE, .text = cpu_string(k, named->name)});
    return lir_select(b, cpu_compare_int(b, LIR_EQ, origin, NEVER_READ), lir_i32(k->module, site + 1), origin);
}

/* NULL if the result is always initialized. */
static LirValue *follow(Kernel *k, LirValue *inst)
{
    LirBuilder b = lir_before(inst);
    if (cpu_is_access(inst))
        return watch_access(k, &b, inst);
    switch (inst->op) {
    case CPU_UNSET: return lir_i32(k->module, NEVER_READ);
    case CPU_NAMED: return name_origin(k, &b, inst);
    case LIR_PHI: return lir_phi(&b, k->module->i32);
    case LIR_COND_BR:
        /* The branch to a library's function is not the shader's own. */
        if (!(inst->targets[0]->first->flags & CPU_RARE))
            require_set(k, &b, origin_of(k, inst, 0), "branches on a value");
        return NULL;
    case LIR_SELECT:
        return either(&b, origin_of(k, inst, 0),
                      lir_select(&b, lir_operand(inst, 0), origin_of(k, inst, 1), origin_of(k, inst, 2)));
    case CPU_FILL:
    case CPU_READ_LANE:
    case CPU_BALLOT:
    case CPU_HOOK: return NULL;
    default: break;
    }
    /* A constant mask is how a bit field is first set. */
    if (inst->op == LIR_AND && lir_operand(inst, 1)->op == LIR_INT &&
        lir_operand(inst, 1)->bits >> (inst->type->width - 1))
        return NULL;
    LirValue *origin = lir_i32(k->module, 0);
    for (uint32_t i = 0; i < inst->count; i++)
        origin = either(&b, origin, origin_of(k, inst, i));
    return origin;
}

void cpu_add_checks(Kernel *k)
{
    LirFlow flow = lir_flow(k->scratch, k->function);
    LirValues done = {0};
    VEC_EACH(LirBlock *, block, &flow.order)
        LIR_EACH_INST(inst, *block) {
            inst->scratch = follow(k, inst);
            vec_push(k->scratch, &done, inst);
        }
    VEC_EACH(LirValue *, inst, &done)
        for (uint32_t i = 0; (*inst)->op == LIR_PHI && i < (*inst)->count; i++)
            lir_add_edge(k->module, (*inst)->scratch, origin_of(k, *inst, i), (*inst)->targets[i]);
    VEC_EACH(LirValue *, inst, &done)
        if ((*inst)->op == CPU_UNSET || (*inst)->op == CPU_NAMED)
            lir_replace(*inst, (*inst)->count ? lir_operand(*inst, 0) : lir_zero(k->module, (*inst)->type));
}
