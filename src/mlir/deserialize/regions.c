/* Fits SPIR-V's constructs into MLIR's regions.
 *
 * No branch may leave a region, so a construct with a `break` or a `continue` inside fits none. Each construct starts
 * as a region, and each edge that crosses a border flattens the regions between its ends into the one around them. That
 * is a union of sets, so the whole is nearly linear, and it is right for any graph, structured or not. */
#include "mlir/deserialize/regions.h"

#include "mlir/dialect/enums.h"

enum {
    /* SPIR-V's own limit on nesting. Deeper constructs are flattened, which bounds the recursion on regions. */
    DEEPEST_REGION = 1023,
    /* A value is a result of each region that it leaves. Past this many they are flattened, to keep the text linear. */
    MOST_REGIONS_LEFT = 32,
};

/* A use of a value outside the construct that defines it. */
typedef struct Crossing {
    Id value;
    uint32_t defined_in, used_in;
} Crossing;

typedef struct RegionPlanner {
    Arena *arena;
    const Module *module;
    const Functions *functions;
    const Function *function;
    RegionPlan plan;
    uint32_t region_count;
    Words pending;
    VEC(Crossing) crossings;
} RegionPlanner;

static uint32_t block_named(const RegionPlanner *p, Inst inst, uint32_t index)
{
    uint32_t block = block_index(p->functions, p->function, inst[index]);
    if (block == NO_NODE || block == 0)
        fail(p->arena->job, module_place(p->module, inst), "%s: %%%u is %s", inst_name(inst), inst[index],
             block ? "no block of this function" : "the function's entry block");
    return block;
}

static uint32_t leader_of(RegionPlanner *p, uint32_t region)
{
    PlannedRegion *regions = p->plan.regions;
    while (regions[region].leader != region)
        region = regions[region].leader = regions[regions[region].leader].leader;
    return region;
}

static bool is_kept(const RegionPlanner *p, uint32_t region)
{
    return region != FUNCTION_REGION && p->plan.regions[region].leader == region;
}

static void flatten(RegionPlanner *p, uint32_t region)
{
    if (is_kept(p, region))
        p->plan.regions[region].leader = p->plan.regions[region].parent;
}

/* Flattens regions until the two are one. */
static void unite(RegionPlanner *p, uint32_t a, uint32_t b)
{
    while ((a = leader_of(p, a)) != (b = leader_of(p, b)))
        flatten(p, p->plan.regions[a].depth > p->plan.regions[b].depth ? a : b);
}

/* The construct that holds the block's terminator. */
static uint32_t construct_of_terminator(const RegionPlanner *p, uint32_t block)
{
    const PlannedBlock *planned = &p->plan.blocks[block];
    return planned->heads ? planned->heads : planned->owner;
}

/* The construct that holds its other instructions: those of a selection's header stand before the region. */
static uint32_t construct_of_body(const RegionPlanner *p, uint32_t block)
{
    const PlannedBlock *planned = &p->plan.blocks[block];
    return p->plan.regions[planned->heads].is_loop ? planned->heads : planned->owner;
}

/* Gives a block to a construct, unless another has it. */
static bool claim(RegionPlanner *p, uint32_t block, uint32_t construct)
{
    if (p->plan.blocks[block].owner != NO_NODE)
        return false;
    p->plan.blocks[block].owner = construct;
    vec_push(p->arena, &p->pending, block);
    return true;
}

/* MLIR's syntax has room for one word, with no parameters. */
static bool control_fits(Inst merge)
{
    bool is_loop = inst_opcode(merge) == OpLoopMerge;
    uint32_t at = is_loop ? LoopMerge_LoopControl : SelectionMerge_SelectionControl, mask = merge[at];
    return inst_size(merge) == at + 1 && !has_several_bits(mask) &&
           mlir_enum_known(is_loop ? KindLoopControl : KindSelectionControl, mask);
}

static void open_construct(RegionPlanner *p, uint32_t header)
{
    const Block *block = &p->function->blocks[header];
    uint32_t number = p->region_count++, parent = p->plan.blocks[header].owner;
    PlannedRegion *region = &p->plan.regions[number];
    *region = (PlannedRegion){.header = header,
                              .merge = block_named(p, block->merge, SelectionMerge_MergeBlock),
                              .is_loop = inst_opcode(block->merge) == OpLoopMerge,
                              .parent = parent,
                              .depth = p->plan.regions[parent].depth + 1,
                              .size = 1,
                              .leader = number};
    p->plan.blocks[header].heads = number;

    bool fits = claim(p, region->merge, parent);
    if (fits)
        p->plan.blocks[region->merge].merges = number;
    if (region->is_loop) {
        region->continue_target = block_named(p, block->merge, LoopMerge_ContinueTarget);
        fits &= region->continue_target == header || claim(p, region->continue_target, number);
    }
    if (!fits || !control_fits(block->merge) || region->depth > DEEPEST_REGION)
        flatten(p, number);
}

/* A header claims its merge block and continue target before any branch can, so the order of the search is free. */
static void spread_constructs(RegionPlanner *p)
{
    while (p->pending.count) {
        uint32_t index = vec_pop(&p->pending);
        const Block *block = &p->function->blocks[index];
        if (block->terminator == NO_INST)
            fail(p->arena->job, module_place(p->module, block->label), "the block has no terminator");
        if (block->merge != NO_INST)
            open_construct(p, index);
        EACH_TARGET(at, p->module, block->terminator)
            claim(p, block_named(p, block->terminator, at), construct_of_terminator(p, index));
    }
}

static void find_constructs(RegionPlanner *p)
{
    PlannedBlock *blocks = p->plan.blocks;
    for (uint32_t i = 0; i < p->function->block_count; i++)
        blocks[i].owner = NO_NODE;
    /* A block that nothing leads to stays with the block before it. */
    for (uint32_t i = 0; i < p->function->block_count; i++)
        if (claim(p, i, i ? construct_of_terminator(p, i - 1) : FUNCTION_REGION))
            spread_constructs(p);

    PlannedRegion *regions = p->plan.regions;
    uint32_t *next_enter = NEW_ARRAY(p->arena, uint32_t, p->region_count);
    for (uint32_t i = p->region_count - 1; i > 0; i--)
        regions[regions[i].parent].size += regions[i].size;
    for (uint32_t i = 1; i < p->region_count; i++) {
        uint32_t parent = regions[i].parent;
        regions[i].enter = regions[parent].enter + 1 + next_enter[parent];
        next_enter[parent] += regions[i].size;
    }
}

static void find_reachable(RegionPlanner *p)
{
    for (uint32_t i = 1; i < p->function->block_count; i++)
        p->plan.blocks[i].is_unreachable = true;
    vec_push(p->arena, &p->pending, 0);
    while (p->pending.count) {
        Inst terminator = p->function->blocks[vec_pop(&p->pending)].terminator;
        EACH_TARGET(at, p->module, terminator) {
            uint32_t target = block_named(p, terminator, at);
            if (p->plan.blocks[target].is_unreachable)
                vec_push(p->arena, &p->pending, target);
            p->plan.blocks[target].is_unreachable = false;
        }
    }
}

/* MLIR's passes erase the blocks that never run, though a region cannot do without its merge and continue blocks. */
static void flatten_unreached(RegionPlanner *p)
{
    for (uint32_t i = 1; i < p->region_count; i++) {
        const PlannedRegion *region = &p->plan.regions[i];
        if (p->plan.blocks[region->merge].is_unreachable || p->plan.blocks[region->header].is_unreachable ||
            (region->is_loop && p->plan.blocks[region->continue_target].is_unreachable))
            flatten(p, i);
    }
}

static void follow_edge(RegionPlanner *p, uint32_t source, uint32_t target)
{
    PlannedBlock *to = &p->plan.blocks[target];
    PlannedRegion *headed = &p->plan.regions[to->heads];
    uint32_t from = construct_of_terminator(p, source);
    if (headed->is_loop && region_holds(&p->plan, to->heads, from)) {
        headed->back_edge_count++;
        headed->back_edge_source = source;
        unite(p, from, to->heads);
    } else {
        to->entry_count++;
        to->entry_source = source;
        unite(p, from, to->merges ? to->merges : to->owner);
    }
}

static void follow_edges(RegionPlanner *p)
{
    for (uint32_t i = 0; i < p->function->block_count; i++) {
        Inst terminator = p->function->blocks[i].terminator;
        EACH_TARGET(at, p->module, terminator) {
            follow_edge(p, i, block_named(p, terminator, at));
        }
    }
}

static bool is_near(const RegionPlanner *p, uint32_t defined_in, uint32_t used_in)
{
    for (uint32_t left = 0; left < MOST_REGIONS_LEFT; left++) {
        defined_in = p->plan.regions[defined_in].parent;
        if (region_holds(&p->plan, defined_in, used_in))
            return true;
    }
    return false;
}

/* The block that holds a definition, or NO_NODE. Most are shortly before the block that uses them. */
static uint32_t home_of(const RegionPlanner *p, Inst definition, uint32_t user)
{
    enum { NEAR = 4 };
    for (uint32_t i = user; i-- > 0 && user - i <= NEAR && definition < p->function->blocks[i].end;)
        if (definition > p->function->blocks[i].label)
            return i;
    return block_holding(p->function, definition);
}

static void follow_use(RegionPlanner *p, Id value, uint32_t user, uint32_t used_in)
{
    Inst definition = id_def(p->module, value);
    const Block *block = &p->function->blocks[user];
    if (definition == NO_INST || definition < p->function->blocks[0].label || definition >= p->function->end ||
        (definition > block->label && definition < block->end) || inst_opcode(definition) == OpLabel)
        return;
    uint32_t home = home_of(p, definition, user);
    if (home == NO_NODE)
        return;
    uint32_t defined_in = construct_of_body(p, home);
    if (region_holds(&p->plan, defined_in, used_in))
        return;
    /* What code that never runs uses need not dominate any merge block. */
    if (!p->plan.blocks[user].is_unreachable && is_near(p, defined_in, used_in))
        vec_push(p->arena, &p->crossings, (Crossing){value, defined_in, used_in});
    else
        unite(p, defined_in, used_in);
}

static void follow_phi(RegionPlanner *p, Inst phi)
{
    for (uint32_t at = inst_first_operand(phi); at + 1 < inst_size(phi); at += 2) {
        uint32_t source = block_index(p->functions, p->function, phi[at + 1]);
        if (source != NO_NODE)
            follow_use(p, phi[at], source, construct_of_terminator(p, source));
    }
}

static void follow_uses(RegionPlanner *p)
{
    for (uint32_t i = 0; i < p->function->block_count; i++) {
        uint32_t used_in = construct_of_body(p, i);
        EACH_BLOCK_INST(inst, &p->function->blocks[i]) {
            if (inst_opcode(inst) == OpPhi) {
                follow_phi(p, inst);
                continue;
            }
            EACH_ID_USE(at, p->module, inst)
                follow_use(p, inst[at], i, used_in);
        }
    }
}

/* MLIR's continue block is one block, which may hold regions, and it alone branches back. */
static bool continue_construct_fits(const RegionPlanner *p, const PlannedRegion *loop)
{
    uint32_t block = loop->continue_target;
    while (block != loop->header && is_kept(p, p->plan.blocks[block].heads))
        block = p->plan.regions[p->plan.blocks[block].heads].merge;
    return loop->back_edge_count == 1 && loop->back_edge_source == block;
}

/* Inner and later constructs have the greater numbers, and are settled first. */
static void settle_loops(RegionPlanner *p)
{
    for (uint32_t i = p->region_count - 1; i > 0; i--) {
        const PlannedRegion *loop = &p->plan.regions[i];
        if (!loop->is_loop || (is_kept(p, i) && continue_construct_fits(p, loop)))
            continue;
        flatten(p, i);
        /* The back edge needs a block to go to, and what follows a region starts none. */
        flatten(p, p->plan.blocks[loop->header].merges);
    }
}

static void list_exports(RegionPlanner *p)
{
    Map listed = {0};
    VEC_EACH(Crossing, crossing, &p->crossings) {
        for (uint32_t i = crossing->defined_in; !region_holds(&p->plan, i, crossing->used_in);
             i = p->plan.regions[i].parent)
            if (is_kept(p, i) && (*map_at(p->arena, &listed, pair_key(i, crossing->value)))++ == 0)
                vec_push(p->arena, &p->plan.regions[i].exports, crossing->value);
    }
}

static bool can_inline(RegionPlanner *p, uint32_t index)
{
    const PlannedBlock *block = &p->plan.blocks[index];
    const Block *source = &p->function->blocks[block->entry_source];
    const PlannedRegion *around = &p->plan.regions[block->owner];
    return is_kept(p, block->heads) && p->plan.regions[block->heads].is_loop && block->entry_count == 1 &&
           !block->merges && !block->labelled_by && !(around->is_loop && around->continue_target == index) &&
           block->entry_source < index && source->merge == NO_INST && inst_opcode(source->terminator) == OpBranch;
}

/* A label is a result of the merge op, which the block must be able to see. Only a header that never runs may name a
 * block that cannot, and then any block will do. */
static void label_block(RegionPlanner *p, uint32_t index, uint32_t construct)
{
    PlannedBlock *block = &p->plan.blocks[index];
    uint32_t header = p->plan.regions[construct].header;
    if (index != header && !block->labelled_by && leader_of(p, block->owner) == leader_of(p, construct) &&
        (block->is_unreachable || !p->plan.blocks[header].is_unreachable))
        block->labelled_by = construct;
}

static bool is_flat_return(RegionPlanner *p, uint32_t index)
{
    Opcode opcode = inst_opcode(p->function->blocks[index].terminator);
    const PlannedBlock *block = &p->plan.blocks[index];
    return (opcode == OpReturn || opcode == OpReturnValue) && !block->is_unreachable &&
           block->owner != FUNCTION_REGION && leader_of(p, block->owner) == FUNCTION_REGION;
}

static void list_blocks(RegionPlanner *p)
{
    PlannedBlock *blocks = p->plan.blocks;
    for (uint32_t i = 1; i < p->region_count; i++) {
        const PlannedRegion *region = &p->plan.regions[i];
        if (is_kept(p, i))
            continue;
        label_block(p, region->merge, i);
        if (region->is_loop)
            label_block(p, region->continue_target, i);
    }
    for (uint32_t i = 0; i < p->function->block_count; i++) {
        PlannedBlock *block = &blocks[i];
        block->is_inlined = can_inline(p, i);
        p->plan.has_flat_return |= is_flat_return(p, i);
        block->heads_flat = is_kept(p, block->heads) ? FUNCTION_REGION : block->heads;
        block->heads = is_kept(p, block->heads) ? block->heads : FUNCTION_REGION;
        block->merges = is_kept(p, block->merges) ? block->merges : FUNCTION_REGION;
        if (!block->is_inlined && !block->merges)
            vec_push(p->arena, &p->plan.regions[leader_of(p, block->owner)].blocks, i);
    }
}

RegionPlan plan_regions(Arena *arena, const Functions *functions, const Function *function)
{
    RegionPlanner p = {.arena = arena, .module = functions->module, .functions = functions, .function = function};
    uint32_t header_count = 0;
    for (uint32_t i = 0; i < function->block_count; i++)
        header_count += function->blocks[i].merge != NO_INST;
    p.plan.blocks = NEW_ARRAY(arena, PlannedBlock, function->block_count);
    p.plan.regions = NEW_ARRAY(arena, PlannedRegion, header_count + 1);
    p.plan.regions[p.region_count++].size = 1;

    find_constructs(&p);
    find_reachable(&p);
    if (header_count) {
        flatten_unreached(&p);
        follow_edges(&p);
        follow_uses(&p);
        settle_loops(&p);
        list_exports(&p);
    }
    list_blocks(&p);
    return p.plan;
}
