/* Lays out a worker's memory, and rewrites each access's offset as a sum with its constant last.
 *
 * Neighbouring accesses then share the sum, and its terms that come from outside a loop are added first.
 *
 * A private array that is always accessed in pieces of one size is interleaved: the same element of all lanes lies
 * together, so an index that the lanes share gives one vector load. Any other has a plain copy for each lane. */
#include "run/compiler/kernel.h"

enum { MOST_TERMS = 8, MOST_DEPTH = 16, MOST_VISITS = 48 };

typedef struct Term {
    LirValue *value;
    uint64_t factor;
} Term;

typedef struct Sum {
    Term terms[MOST_TERMS + MOST_DEPTH];
    uint32_t count, visits;
    uint64_t constant;
} Sum;

typedef struct Placer {
    Kernel *k;
    LirFlow flow;
    uint64_t *pieces;  /* By region: the size of all its accesses, or MIXED. */
    bool *is_observed; /* By region: the kernel does more than add to it. */
    /* Of the accesses whose region is not known. */
    bool reads_anywhere, writes_anywhere;
    uint32_t largest_update;
} Placer;

#define MIXED UINT64_MAX

static void add_term(Sum *sum, LirValue *value, uint64_t factor)
{
    uint32_t at = 0;
    while (at < sum->count && sum->terms[at].value != value)
        at++;
    if (at == sum->count)
        sum->terms[sum->count++] = (Term){value, 0};
    sum->terms[at].factor += factor;
}

static void gather_terms(Sum *sum, uint32_t width, LirValue *value, uint64_t factor, int depth)
{
    bool may_open = depth + 1 < MOST_DEPTH && sum->count < MOST_TERMS && sum->visits++ < MOST_VISITS;
    /* The mark of a bad index has been tested by now, and would only hide the stride. */
    if (factor << (64 - CPU_BAD_INDEX_BIT) == 0)
        return;
    if (value->op == LIR_INT) {
        sum->constant += value->bits * factor;
    } else if (may_open && (value->op == LIR_ADD || value->op == LIR_SUB)) {
        gather_terms(sum, width, lir_operand(value, 0), factor, depth + 1);
        gather_terms(sum, width, lir_operand(value, 1), value->op == LIR_SUB ? 0 - factor : factor, depth + 1);
    } else if (may_open && value->op == LIR_MUL && lir_operand(value, 1)->op == LIR_INT) {
        gather_terms(sum, width, lir_operand(value, 0), factor * lir_operand(value, 1)->bits, depth + 1);
    } else if (may_open && value->op >= LIR_TRUNC && value->op <= LIR_SEXT &&
               lir_operand(value, 0)->type->width >= width && lir_operand(value, 0)->type->width <= 64) {
        gather_terms(sum, width, lir_operand(value, 0), factor, depth + 1);
    } else {
        add_term(sum, value, factor);
    }
}

static uint64_t age_of(const Placer *p, const LirValue *value)
{
    return pair_key(value->block ? p->flow.nodes[value->block->id].position : 0, value->id);
}

static Sum sum_of(const Placer *p, const LirValue *access)
{
    Sum sum = {0};
    gather_terms(&sum, p->k->offset_type->width, lir_operand(access, ACCESS_OFFSET), 1, 0);
    for (uint32_t i = 1; i < sum.count; i++)
        for (uint32_t j = i; j && age_of(p, sum.terms[j].value) < age_of(p, sum.terms[j - 1].value); j--) {
            Term later = sum.terms[j - 1];
            sum.terms[j - 1] = sum.terms[j];
            sum.terms[j] = later;
        }
    return sum;
}

static uint64_t factor_bits(const Sum *sum)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < sum->count; i++)
        bits |= sum->terms[i].factor;
    return bits;
}

static bool is_aligned(const Sum *sum, uint64_t size)
{
    return (factor_bits(sum) | sum->constant) % size == 0;
}

/* Without the constant. */
static LirValue *emit_terms(const Placer *p, LirBuilder *b, const Sum *sum)
{
    LirType type = p->k->offset_type;
    LirValue *total = lir_zero(b->module, type);
    uint64_t bits = factor_bits(sum);
    int shift = bits ? __builtin_ctzll(bits) : 0;
    for (uint32_t i = 0; i < sum->count; i++) {
        LirValue *term = lir_resize(b, sum->terms[i].value, type, true);
        int64_t factor = (int64_t)sum->terms[i].factor >> shift;
        total = factor == -1 ? lir_binary(b, LIR_SUB, total, term)
                             : lir_binary(b, LIR_ADD, lir_binary_int(b, LIR_MUL, term, (uint64_t)factor), total);
    }
    return lir_binary_int(b, LIR_MUL, total, (uint64_t)1 << shift);
}

static void survey(Placer *p, const LirValue *access)
{
    CpuRegion *region = cpu_region_of(p->k, access);
    uint64_t size = cpu_accessed_type(access)->size;
    if (!region) {
        p->reads_anywhere = true;
        p->writes_anywhere |= access->op != CPU_READ;
        p->largest_update = MAX(p->largest_update, access->op == CPU_UPDATE ? (uint32_t)size : 0);
        return;
    }
    Sum sum = sum_of(p, access);
    uint64_t *piece = &p->pieces[region - p->k->regions.items];
    *piece = is_aligned(&sum, size) && (!*piece || *piece == size) ? size : MIXED;
    region->written |= access->op != CPU_READ;
    p->is_observed[region - p->k->regions.items] |=
        access->op != CPU_UPDATE || (access->rmw != LIR_RMW_ADD && access->rmw != LIR_RMW_SUB);
    if (access->op == CPU_UPDATE)
        region->alignment = MAX(region->alignment, (uint32_t)size);
}

static void place_regions(Placer *p)
{
    Kernel *k = p->k;
    for (uint32_t i = 0; i < k->regions.count; i++) {
        CpuRegion *region = &k->regions.items[i];
        region->escapes &= p->reads_anywhere;
        region->written |= p->writes_anywhere && !region->constant;
        region->alignment = MAX(region->alignment, p->largest_update);
        if (region->escapes)
            p->pieces[i] = MIXED;
        bool only_sums = region->kind == CPU_BUFFER && !p->is_observed[i] && !p->reads_anywhere && !k->options.check;
        if (only_sums && (p->pieces[i] == sizeof(uint32_t) || p->pieces[i] == sizeof(uint64_t)))
            region->sum_size = (uint8_t)p->pieces[i];
        if (cpu_is_own(region))
            region->place = cpu_reserve(k, region->size > UINT32_MAX ? region->size : cpu_span_size(k, region));
    }
}

/* The first of the private copies that the running vector uses. */
static LirValue *first_copy(Kernel *k, LirBuilder *b)
{
    LirValue *chunk =
        k->description.private_copies > k->description.lanes ? cpu_input(b, CPU_CHUNK) : lir_i32(k->module, 0);
    return lir_cast(b, LIR_ZEXT, lir_binary_int(b, LIR_MUL, chunk, k->description.lanes), k->offset_type);
}

static LirValue *lane_of(Kernel *k, LirBuilder *b)
{
    return lir_cast(b, LIR_ZEXT, cpu_input(b, CPU_LANE), k->offset_type);
}

/* Where the invocation's own copy starts, in a region that may be private; or NULL. */
static LirValue *copy_offset(const Placer *p, LirBuilder *b, LirValue *access, uint64_t piece)
{
    Kernel *k = p->k;
    const CpuRegion *region = cpu_region_of(k, access);
    LirValue *stride = NULL;
    if (region && region->kind == CPU_PRIVATE)
        stride = lir_int(k->module, k->offset_type, region->size);
    for (uint32_t i = 0; !region && !stride && i < k->regions.count; i++)
        if (k->regions.items[i].escapes)
            stride = cpu_emit_indexed(b, CPU_REGION_FIELD, k->offset_type, offsetof(CpuSpan, stride),
                                      LIR_LIST(lir_operand(access, ACCESS_REGION)));
    if (!stride)
        return NULL;
    LirValue *start = lir_binary(b, LIR_MUL, first_copy(k, b), stride);
    LirValue *step = piece == MIXED ? stride : lir_int(k->module, k->offset_type, piece);
    return lir_binary(b, LIR_ADD, lir_binary(b, LIR_MUL, lane_of(k, b), step), start);
}

static void place_access(Placer *p, LirValue *access)
{
    Kernel *k = p->k;
    const CpuRegion *region = cpu_region_of(k, access);
    uint64_t size = cpu_accessed_type(access)->size;
    uint64_t piece = region && region->kind == CPU_PRIVATE ? p->pieces[region - k->regions.items] : MIXED;
    uint64_t spread = piece == MIXED ? 1 : k->description.lanes;
    LirBuilder b = lir_before(access);
    Sum sum = sum_of(p, access);
    LirValue *offset = lir_binary_int(&b, LIR_MUL, emit_terms(p, &b, &sum), spread);
    LirValue *start = copy_offset(p, &b, access, piece);
    if (start)
        offset = lir_binary(&b, LIR_ADD, offset, start);
    offset = lir_binary_int(&b, LIR_ADD, offset, sum.constant * spread);
    /* A misaligned atomic instruction would stop the host. */
    if (access->op == CPU_UPDATE && !is_aligned(&sum, size))
        offset = lir_binary_int(&b, LIR_AND, offset, 0 - size);
    access->operands[ACCESS_OFFSET] = offset;
    if (piece != MIXED)
        cpu_set_neighbors(access, 0, 0);
    if (region && region->constant && !region->written && !(access->flags & LIR_VOLATILE))
        access->flags |= CPU_INVARIANT;
}

void cpu_place_memory(Kernel *k)
{
    Placer p = {k, lir_flow(k->scratch, k->function), NEW_ARRAY(k->scratch, uint64_t, k->regions.count),
                NEW_ARRAY(k->scratch, bool, k->regions.count)};
    /* Vectors that run one after the other can use the same copies, unless each must find its own unset. */
    bool are_apart = k->has_barriers || k->options.check;
    k->description.private_copies = k->description.lanes * (are_apart ? k->description.chunks : 1);
    CPU_EACH_INST(inst, k->function) {
        if (cpu_is_access(inst))
            survey(&p, inst);
        for (uint32_t i = 0; i < inst->count; i++)
            if (lir_operand(inst, i)->op == CPU_UPDATE && cpu_region_of(k, lir_operand(inst, i)))
                p.is_observed[lir_operand(lir_operand(inst, i), ACCESS_REGION)->bits] = true;
    }
    place_regions(&p);
    CPU_EACH_INST(inst, k->function)
        if (cpu_is_access(inst))
            place_access(&p, inst);
}
