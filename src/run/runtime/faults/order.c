/* Happens-before, with availability and visibility, as the Vulkan memory model defines them. The compiler has put
 * OpenCL's model in the same terms.
 *
 * It is the method of vector clocks. Each invocation knows, of each other, the last epoch that is ordered before it. A
 * release takes a snapshot of that knowledge, an atomic write or a control barrier carries the snapshot, and an acquire
 * joins it to the acquirer's own. A snapshot reaches only as far as the narrowest scope on its way.
 *
 * Storage classes are ordered apart, and so are writes of different coherence: each pair is a channel with clocks of
 * its own. In a channel an invocation has a clock for each memory domain around it, of the writes that are available
 * there. An availability operation moves knowledge outward, and a visibility operation inward, until it is visible to
 * the invocation itself. What is coherent in the whole device needs neither, so that channel is plain happens-before.
 *
 * The lanes of a vector mostly know the same, so one agent stands for them all until they do different things. */
#include "run/runtime/faults/clocks.h"
#include "run/runtime/faults/finder.h"

typedef struct Knowledge {
    Clock in[CPU_SCOPE_COUNT]; /* By the scope of the domain. */
} Knowledge;

typedef struct Snapshot {
    Knowledge others;
    uint32_t own[CPU_SCOPE_COUNT]; /* By domain: the last epoch whose own writes are available in it. */
} Snapshot;

/* A fence synchronizes through the atomic objects in the storage that it names. So its state is kept by that storage,
 * and by each scope that it reaches. */
typedef struct Agent {
    Snapshot now;
    Snapshot released[CPU_STORAGE_COUNT][CPU_SCOPE_COUNT];  /* At the last release fence. */
    Knowledge received[CPU_STORAGE_COUNT][CPU_SCOPE_COUNT]; /* For the next acquire fence. */
} Agent;

/* What the release sequences on an atomic object carry, for one instance of each scope. */
typedef struct AtomicObject {
    Knowledge carried[CPU_SCOPE_COUNT];
    uint64_t instance[CPU_SCOPE_COUNT];
    uint64_t last_releaser;
} AtomicObject;

typedef struct Channel {
    CpuStorage storage;
    CpuScope coherence;
    Agent *agents;   /* By slot. */
    bool *are_apart; /* By chunk. If not, the first lane's agent stands for all. */
    bool is_active;  /* Some agent of this workgroup is not blank. */
    Map carrier_index;
    VEC(AtomicObject) carriers;
} Channel;

typedef struct Order {
    Clocks clocks;
    Channel *by_kind[CPU_STORAGE_COUNT][CPU_SCOPE_COUNT];
    VEC(Channel *) channels;
    CpuScope narrowest; /* At which the kernel synchronizes. */
} Order;

Order *order_new(FaultFinder *c)
{
    Order *order = NEW(c->arena, Order);
    *order = (Order){clocks_new(c->dispatch->job), .narrowest = CPU_IN_WORKGROUP};
    for (uint32_t i = 0; i < c->description->site_count; i++)
        if (site_at(c, i)->kind == CPU_SEE_LANE_BARRIER || site_at(c, i)->semantics.scope == CPU_IN_SUBGROUP)
            order->narrowest = CPU_IN_SUBGROUP;
    return order;
}

/* Workgroup memory has no domain beyond its workgroup's. */
static CpuScope reach_of(CpuStorage storage)
{
    return storage == CPU_LOCAL_STORAGE ? CPU_IN_WORKGROUP : CPU_IN_DEVICE;
}

static CpuScope coherence_of(CpuStorage storage, const CpuSite *site)
{
    bool needs_none = site->kind == CPU_SEE_READ || site->semantics.coherence >= reach_of(storage);
    return needs_none ? CPU_IN_DEVICE : (CpuScope)site->semantics.coherence;
}

/* A channel that opens late has missed nothing, since there was no access of its kind to know of. */
static void open_channel(FaultFinder *c, CpuStorage storage, CpuScope coherence)
{
    if (c->order->by_kind[storage][coherence])
        return;
    Channel *channel = c->order->by_kind[storage][coherence] = NEW(c->arena, Channel);
    *channel = (Channel){storage, coherence, NEW_ARRAY(c->arena, Agent, c->description->chunks * c->description->lanes),
                         NEW_ARRAY(c->arena, bool, c->description->chunks)};
    vec_push(c->arena, &c->order->channels, channel);
}

void order_expect(FaultFinder *c, CpuStorage storage, const CpuSite *site)
{
    if (c->order->by_kind[storage][coherence_of(storage, site)])
        return;
    open_channel(c, storage, CPU_IN_DEVICE);
    open_channel(c, storage, coherence_of(storage, site));
}

static void reset(const FaultFinder *c, Channel *channel)
{
    for (uint32_t chunk = 0; channel->is_active && chunk < c->description->chunks; chunk++) {
        channel->agents[chunk * c->description->lanes] = (Agent){0};
        channel->are_apart[chunk] = false;
    }
    channel->is_active = false;
}

void order_begin_group(FaultFinder *c)
{
    VEC_EACH(Channel *, channel, &c->order->channels)
        reset(c, *channel);
}

static void keep(Clocks *clocks, Knowledge *knowledge)
{
    for (int domain = 0; domain < CPU_SCOPE_COUNT; domain++)
        knowledge->in[domain] = clock_keep(clocks, knowledge->in[domain]);
}

static void keep_agent(Clocks *clocks, Agent *agent)
{
    keep(clocks, &agent->now.others);
    for (int storage = 0; storage < CPU_STORAGE_COUNT; storage++)
        for (int scope = 0; scope < CPU_SCOPE_COUNT; scope++) {
            keep(clocks, &agent->released[storage][scope].others);
            keep(clocks, &agent->received[storage][scope]);
        }
}

static void collect_garbage(const FaultFinder *c)
{
    Clocks *clocks = &c->order->clocks;
    if (!clocks_begin_collection(clocks))
        return;
    uint32_t lanes = c->description->lanes, slots = c->description->chunks * lanes;
    size_t roots = 0;
    VEC_EACH(Channel *, channel, &c->order->channels) {
        for (uint32_t slot = 0; slot < slots; slot += (*channel)->are_apart[slot / lanes] ? 1 : lanes)
            keep_agent(clocks, &(*channel)->agents[slot]);
        VEC_EACH(AtomicObject, carrier, &(*channel)->carriers)
            for (int scope = 0; scope < CPU_SCOPE_COUNT; scope++)
                keep(clocks, &carrier->carried[scope]);
        roots += CPU_SCOPE_COUNT * ((size_t)slots + (*channel)->carriers.count);
    }
    clocks_end_collection(clocks, roots);
}

/* The invocation's number in the clocks. */
static uint64_t invocation_of(const FaultFinder *c, uint64_t group, uint64_t slot)
{
    return group << (c->epoch_shift - c->slot_shift) | slot;
}

static const Agent *agent_of(const FaultFinder *c, const Channel *channel, uint32_t slot)
{
    return &channel->agents[channel->are_apart[chunk_of(c, slot)] ? slot : slot & ~(c->description->lanes - 1)];
}

/* Lets these lanes change without the others, and returns the lanes whose agents stand for them. */
static uint64_t agents_for(const FaultFinder *c, Channel *channel, uint32_t chunk, uint64_t lanes)
{
    Agent *agents = &channel->agents[chunk * c->description->lanes];
    channel->is_active = true;
    if (channel->are_apart[chunk])
        return lanes;
    if (lanes == c->existing_lanes[chunk])
        return 1;
    for (uint32_t lane = 1; lane < c->description->lanes; lane++)
        agents[lane] = agents[0];
    channel->are_apart[chunk] = true;
    return lanes;
}

static Agent *own_agent(const FaultFinder *c, Channel *channel, uint32_t slot)
{
    agents_for(c, channel, chunk_of(c, slot), (uint64_t)1 << slot % c->description->lanes);
    return &channel->agents[slot];
}

static bool names(uint8_t storage_bits, CpuStorage storage)
{
    return storage_bits >> storage & 1;
}

static void learn(Clocks *clocks, Knowledge *knowledge, const Knowledge *news)
{
    for (int domain = 0; domain < CPU_SCOPE_COUNT; domain++)
        knowledge->in[domain] = clock_join(clocks, knowledge->in[domain], news->in[domain]);
}

/* Brings the agent's snapshot up to the epoch. */
static void release(Clocks *clocks, const Channel *channel, Snapshot *now, CpuSemantics semantics, uint32_t epoch)
{
    for (uint32_t domain = CPU_IN_SUBGROUP; domain < CPU_SCOPE_COUNT; domain++) {
        bool moves_out = semantics.makes_available && domain <= semantics.scope;
        if (moves_out)
            now->others.in[domain] = clock_join(clocks, now->others.in[domain], now->others.in[domain - 1]);
        if (moves_out || domain <= channel->coherence)
            now->own[domain] = epoch;
    }
}

static void make_visible(Clocks *clocks, Knowledge *knowledge, CpuSemantics semantics)
{
    for (uint32_t domain = semantics.scope; semantics.makes_visible && domain > CPU_IN_INVOCATION; domain--)
        knowledge->in[domain - 1] = clock_join(clocks, knowledge->in[domain - 1], knowledge->in[domain]);
}

/* Adds what `count` invocations from the slot on have released, for the domains that a whole scope shares. */
static void publish(const FaultFinder *c, Knowledge *target, CpuScope scope, const Snapshot *snapshot, uint64_t slot,
                    uint32_t count)
{
    Clocks *clocks = &c->order->clocks;
    Knowledge news = {0};
    for (uint32_t domain = scope; domain < CPU_SCOPE_COUNT; domain++) {
        bool repeats = domain > scope && snapshot->own[domain] == snapshot->own[domain - 1] &&
                       snapshot->others.in[domain] == snapshot->others.in[domain - 1];
        news.in[domain] =
            repeats
                ? news.in[domain - 1]
                : clock_join(clocks, snapshot->others.in[domain],
                             clock_of_range(clocks, invocation_of(c, c->group, slot), count, snapshot->own[domain]));
    }
    learn(clocks, target, &news);
}

static void acquire_at_fence(const FaultFinder *c, Channel *channel, CpuSemantics semantics, uint32_t chunk,
                             uint64_t lanes)
{
    Order *order = c->order;
    if (!channel->is_active || !names(semantics.acquires, channel->storage))
        return;
    EACH_LANE(lane, agents_for(c, channel, chunk, lanes)) {
        Agent *agent = &channel->agents[chunk * c->description->lanes + lane];
        for (CpuStorage through = 0; through < CPU_STORAGE_COUNT; through++)
            for (uint32_t scope = order->narrowest; names(semantics.acquires, through) && scope <= semantics.scope;
                 scope++)
                learn(&order->clocks, &agent->now.others, &agent->received[through][scope]);
        make_visible(&order->clocks, &agent->now.others, semantics);
    }
}

static void release_at_fence(const FaultFinder *c, Channel *channel, CpuSemantics semantics, uint32_t chunk,
                             uint64_t lanes)
{
    Order *order = c->order;
    if (!names(semantics.releases, channel->storage))
        return;
    EACH_LANE(lane, agents_for(c, channel, chunk, lanes)) {
        Agent *agent = &channel->agents[chunk * c->description->lanes + lane];
        release(&order->clocks, channel, &agent->now, semantics, c->epochs[chunk]);
        for (CpuStorage through = 0; through < CPU_STORAGE_COUNT; through++)
            for (uint32_t scope = order->narrowest; names(semantics.releases, through) && scope <= semantics.scope;
                 scope++)
                agent->released[through][scope] = agent->now;
    }
}

void order_fence(FaultFinder *c, CpuSemantics semantics, uint32_t chunk, uint64_t lanes)
{
    collect_garbage(c);
    VEC_EACH(Channel *, channel, &c->order->channels) {
        acquire_at_fence(c, *channel, semantics, chunk, lanes);
        release_at_fence(c, *channel, semantics, chunk, lanes);
    }
}

/* A control barrier carries the snapshots of its invocations to each other. They are those of the mask, in each chunk
 * from `first` up to `end`. */
static void meet(const FaultFinder *c, Channel *channel, CpuScope scope, uint32_t first, uint32_t end, uint64_t mask)
{
    uint32_t lanes = c->description->lanes;
    Knowledge met = {0};
    for (uint32_t chunk = first; channel->is_active && chunk < end; chunk++)
        EACH_LANE(lane, agents_for(c, channel, chunk, mask & c->existing_lanes[chunk]))
            publish(c, &met, scope, &channel->agents[chunk * lanes + lane].released[channel->storage][scope],
                    chunk * lanes + lane, channel->are_apart[chunk] ? 1 : lanes);
    for (uint32_t chunk = first; channel->is_active && chunk < end; chunk++)
        EACH_LANE(lane, agents_for(c, channel, chunk, mask & c->existing_lanes[chunk]))
            learn(&c->order->clocks, &channel->agents[chunk * lanes + lane].received[channel->storage][scope], &met);
}

void order_subgroup_barrier(FaultFinder *c, CpuSemantics semantics, uint32_t chunk, uint64_t lanes)
{
    collect_garbage(c);
    VEC_EACH(Channel *, channel, &c->order->channels) {
        release_at_fence(c, *channel, semantics, chunk, lanes);
        meet(c, *channel, CPU_IN_SUBGROUP, chunk, chunk + 1, lanes);
        acquire_at_fence(c, *channel, semantics, chunk, lanes);
    }
}

void order_workgroup_barrier(FaultFinder *c, const CpuSite *site)
{
    uint32_t chunks = c->description->chunks;
    collect_garbage(c);
    VEC_EACH(Channel *, item, &c->order->channels) {
        Channel *channel = *item;
        if (site->settles && channel->storage == CPU_LOCAL_STORAGE) {
            reset(c, channel);
            continue;
        }
        if (!channel->is_active && !names(site->semantics.releases, channel->storage))
            continue;
        for (uint32_t chunk = 0; chunk < chunks; chunk++) {
            release_at_fence(c, channel, site->semantics, chunk, c->existing_lanes[chunk]);
            if (c->order->narrowest == CPU_IN_SUBGROUP)
                meet(c, channel, CPU_IN_SUBGROUP, chunk, chunk + 1, UINT64_MAX);
        }
        meet(c, channel, CPU_IN_WORKGROUP, 0, chunks, UINT64_MAX);
        for (uint32_t chunk = 0; chunk < chunks; chunk++)
            acquire_at_fence(c, channel, site->semantics, chunk, c->existing_lanes[chunk]);
    }
}

/* Which instance of the scope the invocation is in. */
static uint64_t instance_of(const FaultFinder *c, Touch touch, uint32_t scope)
{
    if (scope == CPU_IN_DEVICE)
        return 0;
    return invocation_of(c, touch.group, scope == CPU_IN_SUBGROUP ? chunk_of(c, touch.slot) : 0);
}

static CpuStorage storage_of(const FaultFinder *c, uint64_t object)
{
    return c->regions[object >> CPU_OFFSET_BITS].storage;
}

/* The same as `names`, for an atomic operation on an object in the storage `own`. */
static bool atomic_names(uint8_t storage_bits, CpuStorage own, CpuStorage storage)
{
    return names(storage_bits, storage) || (storage_bits & CPU_OWN_STORAGE && storage == own);
}

static AtomicObject *find_carrier(const Channel *channel, uint64_t object)
{
    uint32_t index = map_get(&channel->carrier_index, object);
    return index ? &channel->carriers.items[index - 1] : NULL;
}

static uint32_t widest_scope(const Channel *channel, CpuStorage through, CpuSemantics semantics)
{
    return MIN(semantics.scope, MIN(reach_of(through), reach_of(channel->storage)));
}

bool order_concerns(FaultFinder *c, const CpuSite *atomic)
{
    collect_garbage(c);
    VEC_EACH(Channel *, channel, &c->order->channels)
        if ((*channel)->is_active || (*channel)->carriers.count || atomic->semantics.releases)
            return true;
    return false;
}

void order_atomic_read(FaultFinder *c, Touch touch, uint64_t object)
{
    CpuSemantics semantics = site_at(c, touch.site)->semantics;
    CpuStorage through = storage_of(c, object);
    Clocks *clocks = &c->order->clocks;
    VEC_EACH(Channel *, channel, &c->order->channels) {
        const AtomicObject *carrier = find_carrier(*channel, object);
        bool acquires = atomic_names(semantics.acquires, through, (*channel)->storage);
        if (!carrier && !(acquires && semantics.makes_visible))
            continue;
        Agent *agent = own_agent(c, *channel, touch.slot);
        for (uint32_t scope = c->order->narrowest; carrier && scope <= widest_scope(*channel, through, semantics);
             scope++)
            if (carrier->instance[scope] == instance_of(c, touch, scope))
                learn(clocks, acquires ? &agent->now.others : &agent->received[through][scope],
                      &carrier->carried[scope]);
        if (acquires)
            make_visible(clocks, &agent->now.others, semantics);
    }
}

static bool is_blank(const Snapshot *snapshot)
{
    return memcmp(snapshot, &(Snapshot){0}, sizeof *snapshot) == 0;
}

/* A store ends the release sequences on its object. In OpenCL those of its own invocation go on. */
static void end_sequences(const FaultFinder *c, AtomicObject *carrier, Touch store)
{
    if (carrier && !(c->description->is_opencl && carrier->last_releaser == invocation_of(c, store.group, store.slot)))
        *carrier = (AtomicObject){0};
}

static Knowledge *carried_for(FaultFinder *c, Channel *channel, uint64_t object, Touch touch, uint32_t scope)
{
    uint32_t *index = map_at(c->arena, &channel->carrier_index, object);
    if (!*index) {
        vec_push(c->arena, &channel->carriers, (AtomicObject){0});
        *index = channel->carriers.count;
    }
    AtomicObject *carrier = &channel->carriers.items[*index - 1];
    if (carrier->instance[scope] != instance_of(c, touch, scope))
        carrier->carried[scope] = (Knowledge){0};
    carrier->instance[scope] = instance_of(c, touch, scope);
    carrier->last_releaser = invocation_of(c, touch.group, touch.slot);
    if (scope == CPU_IN_DEVICE)
        c->unpublished = (c->group + 1) << c->group_shift;
    return &carrier->carried[scope];
}

void order_atomic_write(FaultFinder *c, Touch touch, uint64_t object)
{
    const CpuSite *site = site_at(c, touch.site);
    CpuStorage through = storage_of(c, object);
    VEC_EACH(Channel *, item, &c->order->channels) {
        Channel *channel = *item;
        bool releases = atomic_names(site->semantics.releases, through, channel->storage);
        if (!site_reads(site))
            end_sequences(c, find_carrier(channel, object), touch);
        if (releases)
            release(&c->order->clocks, channel, &own_agent(c, channel, touch.slot)->now, site->semantics, touch.epoch);
        if (!channel->is_active)
            continue;
        const Agent *agent = agent_of(c, channel, touch.slot);
        for (uint32_t scope = c->order->narrowest; scope <= widest_scope(channel, through, site->semantics); scope++) {
            const Snapshot *snapshot = releases ? &agent->now : &agent->released[through][scope];
            if (!is_blank(snapshot))
                publish(c, carried_for(c, channel, object, touch, scope), (CpuScope)scope, snapshot, touch.slot, 1);
        }
    }
}

/* Whether the later access's invocation knows the earlier one, in some domain up to `widest`. */
static bool knows(const FaultFinder *c, const Channel *channel, uint32_t widest, Touch earlier, Touch later)
{
    const Knowledge *knowledge = &agent_of(c, channel, later.slot)->now.others;
    uint64_t invocation = invocation_of(c, earlier.group, earlier.slot);
    for (uint32_t domain = widest + 1; domain-- > 0;)
        if (clock_epoch(&c->order->clocks, knowledge->in[domain], invocation) >= earlier.epoch)
            return true;
    return false;
}

bool order_happens_before(const FaultFinder *c, CpuStorage storage, Touch earlier, Touch later)
{
    return knows(c, c->order->by_kind[storage][CPU_IN_DEVICE], CPU_IN_DEVICE, earlier, later);
}

bool order_holds(const FaultFinder *c, CpuStorage storage, Touch earlier, Touch later)
{
    const CpuSite *first = site_at(c, earlier.site), *second = site_at(c, later.site);
    if (first->semantics.copiers || second->semantics.copiers)
        return copies_are_ordered(c, storage, earlier, later);
    if (earlier.group == later.group && earlier.slot == later.slot)
        return true;
    if (first->semantics.is_private || second->semantics.is_private)
        return false;
    bool needs_sight = first->kind == CPU_SEE_WRITE && site_reads(second);
    return knows(c, c->order->by_kind[storage][coherence_of(storage, first)],
                 needs_sight ? second->semantics.coherence : CPU_IN_DEVICE, earlier, later);
}

/* Availability and visibility concern a location, and not one write to it. So an access that conflicts with the write,
 * and has been found to follow it, takes it along: a write as far as it is available itself, and a read into the
 * domains between its invocation and the write's. */
bool order_holds_through(const FaultFinder *c, CpuStorage storage, Touch write, Touch between, Touch later)
{
    const CpuSite *middle = site_at(c, between.site);
    CpuSemantics last = site_at(c, later.site)->semantics;
    if (site_at(c, write.site)->kind != CPU_SEE_WRITE || last.is_private || !order_holds(c, storage, between, later))
        return false;
    CpuScope inner = scope_between(c, between, later), outer = scope_between(c, write, between);
    return middle->kind == CPU_SEE_WRITE ||
           (middle->semantics.coherence >= outer && outer >= inner && last.coherence >= inner);
}
