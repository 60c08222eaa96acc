/* Adds the code of --check: tests that run in the vector, and calls for what only the runtime can judge.
 *
 * The runtime sees each access that may race. Any other has its bounds tested here, and calls only to fail.
 *
 * What is uninitialized is followed as MemorySanitizer does it. Beside each value goes its origin, which is 0 if it is
 * initialized. Beside each variable in memory lies a region of flags, one byte for each of its bytes, which is accessed
 * at the same offsets and so vectorizes as well. Copying an uninitialized value is allowed. It is a fault once it
 * decides a branch or an address, is printed, or is stored in a buffer.
 *
 * A word that is copied may be set in part, as beside padding. Its origin then says which bytes are. */
#include "run/compiler/check/check.h"

/* The origin of a variable's first value, until a read gives it a place. */
enum { NEVER_READ = CPU_ORIGIN_SITE };
/* The lowest bit of each of a word's bytes, and the factor that moves four neighbouring bits there. */
enum { BYTE_BITS = 0x01010101, SPREAD = 1 | 1 << 7 | 1 << 14 | 1 << 21 };

typedef struct Instrumenter {
    Kernel *k;
    LirBuilder b;
    CpuSafeReads safe_reads;
    CpuValueMap origins;    /* NULL for a value that is always initialized. */
    uint32_t *flag_regions; /* By region, or 0. */
    const LirValue *order;  /* The last CPU_ORDER. */
    bool copies_words;      /* So an origin may have bytes that are set. */
} Instrumenter;

void cpu_keep_faults(Kernel *k)
{
    CPU_EACH_INST(inst, k->function)
        if (inst->op == LIR_LOAD || cpu_is_division(inst))
            inst->flags |= LIR_EFFECTS;
}

static LirValue *origin_of(const Instrumenter *in, const LirValue *inst, uint32_t operand)
{
    LirValue *origin = lir_get(&in->origins, lir_operand(inst, operand));
    return origin ? origin : lir_i32(in->k->module, 0);
}

static bool is_always_set(const LirValue *origin)
{
    return origin->op == LIR_INT && origin->bits == 0;
}

static LirValue *either(LirBuilder *b, LirValue *one, LirValue *other)
{
    if (one->op == LIR_INT || one == other)
        return one->op == LIR_INT && one->bits ? one : other;
    return is_always_set(other) ? one : lir_select(b, cpu_compare_int(b, LIR_EQ, other, 0), one, other);
}

/* What is computed from a word that is set in part is not set at all. */
static LirValue *any_origin(Instrumenter *in, const LirValue *inst)
{
    LirValue *origin = lir_i32(in->k->module, 0);
    for (uint32_t i = 0; i < inst->count; i++)
        origin = either(&in->b, origin, origin_of(in, inst, i));
    return in->copies_words && origin->block ? lir_binary_int(&in->b, LIR_AND, origin, CPU_ORIGIN_SITE) : origin;
}

static void require_set(Instrumenter *in, LirValue *origin, const char *use)
{
    if (!is_always_set(origin))
        cpu_hook(in->k, &in->b, (CpuSite){CPU_UNSET_USE, .text = cpu_string(in->k, str_of(use))},
                 LIR_LIST(cpu_compare_int(&in->b, LIR_NE, origin, 0), origin));
}

/* Stands for a read of the variable whose name is this string. */
static LirValue *new_origin(Instrumenter *in, uint32_t name)
{
    return lir_i32(in->k->module, cpu_add_site(in->k, &in->b, (CpuSite){CPU_VARIABLE, .text = name}) + 1);
}

static CpuSite site_of(const Kernel *k, const LirValue *access)
{
    const CpuRegion *region = cpu_region_of(k, access);
    bool exchanges = access->op == CPU_UPDATE && access->rmw == LIR_RMW_XCHG;
    return (CpuSite){.kind = access->op == CPU_READ ? CPU_SEE_READ : CPU_SEE_WRITE,
                     .size = (uint32_t)cpu_accessed_type(access)->size,
                     .text = region ? region->name : 0,
                     .atomic = cpu_is_atomic(access),
                     .copied = access->flags & CPU_COPIED,
                     .updates = access->op == CPU_UPDATE && !exchanges,
                     .exchanges = exchanges,
                     .semantics = cpu_access_semantics(k, access)};
}

/* Returns the origin of what the access finds. */
static LirValue *show_access(Instrumenter *in, const LirValue *access, CpuSite site, LirValue *condition)
{
    LirValue *values[] = {condition, lir_operand(access, ACCESS_REGION), lir_operand(access, ACCESS_OFFSET),
                          site.kind == CPU_SEE_READ ? NULL : origin_of(in, access, ACCESS_VALUE)};
    return cpu_hook(in->k, &in->b, site, values, COUNT_OF(values) - (site.kind == CPU_SEE_READ));
}

/* Shows it with the semantics that are this operand of its CPU_ORDER. */
static LirValue *show_ordered(Instrumenter *in, const LirValue *access, CpuSite site, uint32_t operand,
                              LirValue *condition)
{
    if (!site.atomic || !in->order || in->order->word != access->word)
        return show_access(in, access, site, condition);
    CpuOrderCases cases =
        cpu_order_cases(in->k, &in->b, lir_operand(in->order, ORDER_SCOPE), lir_operand(in->order, operand));
    LirValue *origin = NULL;
    VEC_EACH(CpuOrderCase, each, &cases) {
        site.semantics = cpu_atomic_semantics(in->k, each->order);
        LirValue *found = show_access(in, access, site, lir_binary(&in->b, LIR_AND, condition, each->condition));
        origin = origin ? lir_select(&in->b, each->condition, found, origin) : found;
    }
    return origin;
}

/* One that fails is only a read, with semantics of its own. So the runtime sees it afterwards. */
static LirValue *show_compare_exchange(Instrumenter *in, LirValue *update)
{
    in->b.before = update->next;
    LirValue *succeeds = lir_compare(&in->b, LIR_EQ, update, lir_operand(update, ACCESS_EXPECTED));
    CpuSite site = site_of(in->k, update);
    LirValue *replaced = show_ordered(in, update, site, ORDER_SEMANTICS, succeeds);
    site.kind = CPU_SEE_READ;
    site.updates = false;
    LirValue *kept = show_ordered(in, update, site, ORDER_ON_FAILURE, lir_not(&in->b, succeeds));
    return lir_select(&in->b, succeeds, replaced, kept);
}

static void test_bounds(Instrumenter *in, const LirValue *access)
{
    LirBuilder *b = &in->b;
    const CpuRegion *region = cpu_region_of(in->k, access);
    LirValue *offset = lir_operand(access, ACCESS_OFFSET), *limit;
    uint64_t size = cpu_accessed_type(access)->size, known_limit = region->size < size ? 0 : region->size - size + 1;
    if (offset->op == LIR_INT && offset->bits < known_limit)
        return;
    if (cpu_is_own(region)) {
        limit = lir_int(b->module, offset->type, known_limit);
    } else {
        limit = cpu_emit_indexed(b, CPU_REGION_FIELD, offset->type, offsetof(CpuSpan, size),
                                 LIR_LIST(lir_operand(access, ACCESS_REGION)));
        limit =
            lir_intrinsic(b, "llvm.usub.sat", limit->type, LIR_LIST(limit, lir_int(b->module, limit->type, size - 1)));
    }
    show_access(in, access, site_of(in->k, access), lir_compare(b, LIR_UGE, offset, limit));
}

static LirValue *flag_region_of(Instrumenter *in, uint32_t index)
{
    if (!in->flag_regions[index]) {
        const CpuRegion *region = &in->k->regions.items[index];
        CpuRegion flags = {.size = region->size,
                           .kind = cpu_is_own(region) ? region->kind : CPU_NOTHING,
                           .escapes = region->escapes,
                           .flags_of = index};
        in->flag_regions[index] = cpu_add_region(in->k, flags);
    }
    return lir_i32(in->k->module, in->flag_regions[index]);
}

/* The bits of an origin for the bytes whose flags are 0. */
static LirValue *pack_set_bytes(LirBuilder *b, LirValue *flags)
{
    LirValue *set = lir_resize(b, lir_binary_int(b, LIR_XOR, flags, UINT64_MAX), b->module->i32, false);
    set = lir_binary_int(b, LIR_MUL, lir_binary_int(b, LIR_AND, set, BYTE_BITS), (uint64_t)SPREAD << 7);
    return lir_binary_int(b, LIR_AND, set, ~(uint32_t)CPU_ORIGIN_SITE);
}

/* All ones in each byte that the origin has as set. */
static LirValue *unpack_set_bytes(LirBuilder *b, LirValue *origin, LirType type)
{
    LirValue *set = lir_binary_int(b, LIR_MUL, lir_binary_int(b, LIR_LSHR, origin, CPU_ORIGIN_SITE_BITS), SPREAD);
    return lir_resize(b, lir_binary_int(b, LIR_MUL, lir_binary_int(b, LIR_AND, set, BYTE_BITS), UINT8_MAX), type,
                      false);
}

/* Does to the flags what the access does to its bytes, and returns the origin of what it reads. */
static LirValue *access_flags(Instrumenter *in, const LirValue *access)
{
    LirBuilder *b = &in->b;
    uint32_t name = cpu_region_of(in->k, access)->name;
    LirValue *region = flag_region_of(in, (uint32_t)lir_operand(access, ACCESS_REGION)->bits);
    LirValue *offset = lir_operand(access, ACCESS_OFFSET), *origin = lir_i32(b->module, 0);
    LirType type = lir_int_type(b->module, 8 * (uint32_t)cpu_accessed_type(access)->size);
    if (access->op != CPU_WRITE) {
        LirValue *flags = cpu_emit(b, CPU_READ, type, LIR_LIST(region, offset));
        LirValue *unset = new_origin(in, name);
        if (access->flags & CPU_COPIED)
            unset = lir_binary(b, LIR_OR, pack_set_bytes(b, flags), unset);
        origin = lir_select(b, cpu_compare_int(b, LIR_NE, flags, 0), unset, origin);
    }
    if (access->op != CPU_READ) {
        LirValue *stored = origin_of(in, access, ACCESS_VALUE);
        stored = site_of(in->k, access).updates ? either(b, stored, origin) : stored;
        LirValue *flags = lir_cast(b, LIR_SEXT, cpu_compare_int(b, LIR_NE, stored, 0), type);
        if (access->flags & CPU_COPIED && in->copies_words)
            flags = lir_binary(b, LIR_XOR, flags, unpack_set_bytes(b, stored, type));
        cpu_emit(b, CPU_WRITE, b->module->void_type, LIR_LIST(region, offset, flags));
    }
    return origin;
}

static LirValue *watch_access(Instrumenter *in, LirValue *access)
{
    const CpuRegion *region = cpu_region_of(in->k, access);
    bool may_be_unset = !region || cpu_starts_unset(region);
    require_set(in, origin_of(in, access, ACCESS_OFFSET), "uses a value as an index");
    if (access->op == CPU_READ)
        access->flags &= ~(uint32_t)LIR_EFFECTS;
    if ((region && region->kind == CPU_PRIVATE) || (lir_get(&in->safe_reads, access) && !cpu_is_atomic(access))) {
        test_bounds(in, access);
        return may_be_unset ? access_flags(in, access) : NULL;
    }
    LirValue *origin = access->count > ACCESS_EXPECTED
                           ? show_compare_exchange(in, access)
                           : show_ordered(in, access, site_of(in->k, access), ORDER_SEMANTICS, cpu_true(in->k->module));
    return may_be_unset ? origin : NULL;
}

static LirValue *name_origin(Instrumenter *in, const LirValue *named)
{
    LirValue *origin = origin_of(in, named, 0);
    if (is_always_set(origin))
        return NULL;
    LirValue *is_first_read = cpu_compare_int(&in->b, LIR_EQ, origin, NEVER_READ);
    return lir_select(&in->b, is_first_read, new_origin(in, cpu_string(in->k, named->name)), origin);
}

/* What a lane takes from another has the other's origin. A ballot has that of the first lane that has any. */
static LirValue *origin_across_lanes(Instrumenter *in, const LirValue *inst)
{
    LirBuilder *b = &in->b;
    LirValue *origin = origin_of(in, inst, 0), *lane;
    if (is_always_set(origin))
        return NULL;
    origin = cpu_emit(b, CPU_FILL, origin->type, LIR_LIST(origin, lir_i32(b->module, 0)));
    if (inst->op == CPU_FILL)
        return origin;
    if (inst->op == CPU_READ_LANE) {
        lane = lir_operand(inst, 1);
    } else {
        LirValue *unset = cpu_emit(b, CPU_BALLOT, inst->type, LIR_LIST(cpu_compare_int(b, LIR_NE, origin, 0)));
        lane = lir_cast(b, LIR_TRUNC, cpu_lowest_bit(b, unset), origin->type);
    }
    return cpu_emit(b, CPU_READ_LANE, origin->type, LIR_LIST(origin, lane));
}

/* C sets a bit field by clearing its bits in a word that may be unset. */
static bool clears_bit_field(const Kernel *k, const LirValue *inst)
{
    return k->description.is_opencl && inst->op == LIR_AND && lir_operand(inst, 1)->op == LIR_INT &&
           lir_operand(inst, 1)->bits >> (inst->type->width - 1);
}

/* Adds what the instruction needs, and returns its origin. */
static LirValue *instrument(Instrumenter *in, LirValue *inst)
{
    LirBuilder *b = &in->b;
    *b = lir_before(inst);
    switch (inst->op) {
    case CPU_READ:
    case CPU_WRITE:
    case CPU_UPDATE: return watch_access(in, inst);
    case CPU_ORDER: in->order = inst; return NULL;
    case CPU_UNSET: return lir_i32(b->module, NEVER_READ);
    case CPU_NAMED: return name_origin(in, inst);
    case LIR_PHI: return lir_phi(b, b->module->i32);
    case LIR_COND_BR:
        /* The branch to a library's function is not the shader's own. */
        if (!(inst->targets[0]->first->flags & CPU_RARE))
            require_set(in, origin_of(in, inst, 0), "branches on a value");
        return NULL;
    case LIR_SELECT:
        return either(b, origin_of(in, inst, 0),
                      lir_select(b, lir_operand(inst, 0), origin_of(in, inst, 1), origin_of(in, inst, 2)));
    case CPU_FILL:
    case CPU_READ_LANE:
    case CPU_BALLOT: return origin_across_lanes(in, inst);
    case CPU_HOOK:
        if (in->k->sites.items[inst->index].kind == CPU_PRINT)
            require_set(in, any_origin(in, inst), "prints a value");
        return NULL;
    default: return clears_bit_field(in->k, inst) ? NULL : any_origin(in, inst);
    }
}

void cpu_add_checks(Kernel *k)
{
    Instrumenter in = {k, .safe_reads = cpu_rule_out_races(k), .origins.arena = k->scratch,
                       .flag_regions = NEW_ARRAY(k->scratch, uint32_t, k->regions.count)};
    LirFlow flow = lir_flow(k->scratch, k->function);
    LirValues done = {0};
    CPU_EACH_INST(inst, k->function)
        in.copies_words |= inst->op == CPU_READ && inst->flags & CPU_COPIED;
    VEC_EACH(LirBlock *, block, &flow.order)
        LIR_EACH_INST(inst, *block) {
            *lir_at(&in.origins, inst) = instrument(&in, inst);
            vec_push(k->scratch, &done, inst);
        }
    VEC_EACH(LirValue *, inst, &done)
        for (uint32_t i = 0; (*inst)->op == LIR_PHI && i < (*inst)->count; i++)
            lir_add_edge(k->module, lir_get(&in.origins, *inst), origin_of(&in, *inst, i), (*inst)->targets[i]);
    VEC_EACH(LirValue *, inst, &done)
        if ((*inst)->op == CPU_UNSET || (*inst)->op == CPU_NAMED)
            lir_replace(*inst, (*inst)->count ? lir_operand(*inst, 0) : lir_zero(k->module, (*inst)->type));
        else if ((*inst)->op == CPU_ORDER)
            lir_erase(*inst);
}
