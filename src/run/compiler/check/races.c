/* Proves that accesses cannot race, so that the runtime need not see them.
 *
 * A region has no races if nothing writes to it, or if all its accesses are atomic in one size and a wide enough scope.
 *
 * Most reads of workgroup memory stand between two barriers with no write beside them, as in the inner loop of a tiled
 * product. So this cuts the control flow at the barriers that order that memory, and finds the connected pieces by
 * union-find. The runtime makes sure that all invocations wait at the same barrier, so they are always in one piece. A
 * read is then safe if nothing in its piece writes to its region. */
#include "run/compiler/check/check.h"

typedef struct RegionUse {
    bool is_written;
    bool may_conflict; /* Not all of its accesses are mutually atomic. */
    uint64_t size;
} RegionUse;

typedef struct Prover {
    Kernel *k;
    RegionUse *uses;       /* By region. Region 0 stands for the accesses whose region is not known. */
    bool barriers_suffice; /* To order any two accesses to workgroup memory. */
    Words pieces;          /* The forest of union-find. A block starts in the piece of its id. */
    LIR_TABLE(uint32_t) piece_of;
} Prover;

static uint32_t region_index(const Kernel *k, const LirValue *access)
{
    return cpu_region_of(k, access) ? (uint32_t)lir_operand(access, ACCESS_REGION)->bits : 0;
}

static void record_access(Prover *p, const LirValue *access)
{
    const CpuRegion *region = cpu_region_of(p->k, access);
    RegionUse *use = &p->uses[region_index(p->k, access)];
    CpuSemantics semantics = cpu_access_semantics(p->k, access);
    uint64_t size = cpu_accessed_type(access)->size;
    uint8_t reach = region && cpu_is_local(region) ? CPU_IN_WORKGROUP : CPU_IN_DEVICE;
    use->is_written |= access->op != CPU_READ;
    use->may_conflict |= !region || semantics.scope < reach || (use->size && use->size != size);
    use->size = size;
    if (!region || cpu_is_local(region))
        p->barriers_suffice &= !semantics.is_private && semantics.coherence >= CPU_IN_WORKGROUP && !semantics.copiers;
}

static void mark_regions(const Prover *p)
{
    const RegionUse *anywhere = &p->uses[0];
    for (uint32_t i = 1; i < p->k->regions.count; i++) {
        CpuRegion *region = &p->k->regions.items[i];
        bool is_written = p->uses[i].is_written || (anywhere->is_written && !region->constant);
        region->has_no_races |= !is_written || !(p->uses[i].may_conflict || anywhere->may_conflict);
    }
}

/* Marks the instruction's site if it is a barrier that orders all of the workgroup's memory, and returns whether it
 * always does. */
static bool mark_barrier(const Prover *p, const LirValue *inst)
{
    CpuSite *site = inst->op == CPU_HOOK ? &p->k->sites.items[inst->index] : NULL;
    if (!site || site->kind != CPU_SEE_BARRIER)
        return false;
    site->settles = p->barriers_suffice && site->semantics.scope >= CPU_IN_WORKGROUP &&
                    site->semantics.releases & site->semantics.acquires & 1 << CPU_LOCAL_STORAGE;
    return site->settles && lir_operand(inst, 0)->op == LIR_INT;
}

static uint32_t root_of(const Prover *p, uint32_t piece)
{
    uint32_t *parents = p->pieces.items;
    while (parents[piece] != piece)
        piece = parents[piece] = parents[parents[piece]];
    return piece;
}

static void find_pieces(Prover *p)
{
    Kernel *k = p->k;
    for (uint32_t id = 0; id < k->function->block_count; id++)
        vec_push(k->scratch, &p->pieces, id);
    LIR_EACH_BLOCK(block, k->function) {
        uint32_t piece = block->id;
        LIR_EACH_INST(inst, block) {
            if (mark_barrier(p, inst)) {
                piece = p->pieces.count;
                vec_push(k->scratch, &p->pieces, piece);
            } else if (cpu_is_access(inst)) {
                *lir_at(&p->piece_of, inst) = piece;
            }
        }
        for (uint32_t i = 0; i < lir_target_count(block->last); i++) {
            uint32_t root = root_of(p, block->last->targets[i]->id);
            p->pieces.items[root] = root_of(p, piece);
        }
    }
}

static uint64_t piece_and_region(const Prover *p, const LirValue *access, uint32_t region)
{
    return pair_key(root_of(p, lir_get(&p->piece_of, access)), region);
}

CpuSafeReads cpu_rule_out_races(Kernel *k)
{
    Prover p = {k, NEW_ARRAY(k->scratch, RegionUse, k->regions.count), true, .piece_of.arena = k->scratch};
    CPU_EACH_INST(inst, k->function)
        if (cpu_is_access(inst))
            record_access(&p, inst);
    mark_regions(&p);
    find_pieces(&p);

    Map writes = {0};
    CPU_EACH_INST(inst, k->function)
        if (inst->op == CPU_WRITE || inst->op == CPU_UPDATE)
            *map_at(k->scratch, &writes, piece_and_region(&p, inst, region_index(k, inst))) = true;
    CpuSafeReads safe = {.arena = k->scratch};
    CPU_EACH_INST(inst, k->function) {
        const CpuRegion *region = inst->op == CPU_READ ? cpu_region_of(k, inst) : NULL;
        if (!region)
            continue;
        bool meets_write = map_get(&writes, piece_and_region(&p, inst, region_index(k, inst))) ||
                           map_get(&writes, piece_and_region(&p, inst, 0));
        *lir_at(&safe, inst) = region->has_no_races || (cpu_is_local(region) && !meets_write);
    }
    return safe;
}
