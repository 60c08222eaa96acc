/* Vector clocks as persistent Patricia trees (Okasaki and Gill, 1998) whose nodes can speak for a whole range.
 *
 * A dispatch has millions of invocations, so an array for each clock is out of the question. Here a barrier adds one
 * node for its workgroup, and a lock that a million invocations pass on shares all but one path of its tree with the
 * last holder's. Dead nodes are dropped by a copying collector. */
#include "run/runtime/faults/clocks.h"

#include <assert.h>

enum { FEWEST_TO_COLLECT = 1 << 16 };
/* The `range` of a node that the collector has moved. Its new handle is then its first half. */
enum { MOVED = 0 };

Clocks clocks_new(Job *job)
{
    return (Clocks){.arena = arena_new(job), .old_arena = arena_new(job), .collect_at = FEWEST_TO_COLLECT};
}

static ClockNode node_of(const Clocks *clocks, Clock clock)
{
    return clock ? clocks->nodes.items[clock - 1] : (ClockNode){0};
}

static uint64_t count_of(uint64_t range)
{
    return range & (0 - range);
}

static bool contains(uint64_t outer, uint64_t inner)
{
    return count_of(inner) <= count_of(outer) && (outer ^ inner) < 2 * count_of(outer);
}

static Clock add_node(Clocks *clocks, ClockNode node)
{
    vec_push(clocks->arena, &clocks->nodes, node);
    return clocks->nodes.count;
}

Clock clock_of_range(Clocks *clocks, uint64_t first, uint64_t count, uint32_t epoch)
{
    assert(is_power_of_two(count) && first % count == 0);
    ClockNode node = {2 * first + count, epoch, epoch}, last = node_of(clocks, clocks->nodes.count);
    if (last.range == node.range && last.floor == epoch && last.latest == epoch)
        return clocks->nodes.count;
    return epoch ? add_node(clocks, node) : 0;
}

static bool is_full_half(ClockNode half, uint64_t range)
{
    return 2 * count_of(half.range) == count_of(range);
}

/* Lifts what both halves know into the floor, and drops a half that adds nothing to it. */
static ClockNode normalized(const Clocks *clocks, ClockNode node)
{
    ClockNode halves[] = {node_of(clocks, node.halves[0]), node_of(clocks, node.halves[1])};
    if (is_full_half(halves[0], node.range) && is_full_half(halves[1], node.range))
        node.floor = MAX(node.floor, MIN(halves[0].floor, halves[1].floor));
    node.latest = node.floor;
    for (int i = 0; i < 2; i++) {
        node.halves[i] = halves[i].latest > node.floor ? node.halves[i] : 0;
        node.latest = MAX(node.latest, halves[i].latest);
    }
    return node;
}

static bool are_equal(ClockNode one, ClockNode other)
{
    return one.range == other.range && one.floor == other.floor && one.halves[0] == other.halves[0] &&
           one.halves[1] == other.halves[1];
}

/* The same clock as a node of a range that contains its own. */
static ClockNode widened(ClockNode node, Clock clock, uint64_t range)
{
    if (node.range == range)
        return node;
    ClockNode wide = {range};
    wide.halves[node.range > range] = clock;
    return wide;
}

static uint64_t common_range(uint64_t one, uint64_t other)
{
    if (contains(one, other) || contains(other, one))
        return count_of(one) > count_of(other) ? one : other;
    uint64_t count = (uint64_t)1 << (63 - __builtin_clzll(one ^ other));
    return (one & (0 - count)) | count;
}

/* It gives back an operand where it can, which is what keeps trees shared. Each level halves the range. */
static Clock join(Clocks *clocks, Clock one, Clock other)
{
    if (one == other || !one || !other)
        return one ? one : other;
    ClockNode first = node_of(clocks, one), second = node_of(clocks, other);
    uint64_t range = common_range(first.range, second.range);
    if (first.range == range && first.floor >= second.latest)
        return one;
    if (second.range == range && second.floor >= first.latest)
        return other;
    ClockNode left = widened(first, one, range), right = widened(second, other, range);
    ClockNode node = {range, MAX(left.floor, right.floor)};
    for (int i = 0; i < 2; i++)
        node.halves[i] = join(clocks, left.halves[i], right.halves[i]);
    node = normalized(clocks, node);
    if (are_equal(node, first))
        return one;
    return are_equal(node, second) ? other : add_node(clocks, node);
}

/* The lanes of a vector mostly ask the same. */
Clock clock_join(Clocks *clocks, Clock one, Clock other)
{
    if (one == other || !one || !other)
        return one ? one : other;
    if (one != clocks->last_joined[0] || other != clocks->last_joined[1]) {
        clocks->last_join = join(clocks, one, other);
        clocks->last_joined[0] = one;
        clocks->last_joined[1] = other;
    }
    return clocks->last_join;
}

uint32_t clock_epoch(const Clocks *clocks, Clock clock, uint64_t invocation)
{
    uint64_t range = 2 * invocation + 1;
    uint32_t epoch = 0;
    while (clock && contains(node_of(clocks, clock).range, range)) {
        ClockNode node = node_of(clocks, clock);
        epoch = MAX(epoch, node.floor);
        clock = node.halves[range > node.range];
    }
    return epoch;
}

bool clocks_begin_collection(Clocks *clocks)
{
    if (clocks->nodes.count < clocks->collect_at)
        return false;
    *clocks = (Clocks){.arena = clocks->old_arena, .old_nodes = clocks->nodes.items, .old_arena = clocks->arena};
    return true;
}

Clock clock_keep(Clocks *clocks, Clock clock)
{
    if (!clock)
        return 0;
    ClockNode *old = &clocks->old_nodes[clock - 1];
    if (old->range != MOVED) {
        ClockNode node = *old;
        for (int i = 0; i < 2; i++)
            node.halves[i] = clock_keep(clocks, node.halves[i]);
        *old = (ClockNode){MOVED, .halves = {add_node(clocks, node)}};
    }
    return old->halves[0];
}

void clocks_end_collection(Clocks *clocks, size_t root_count)
{
    arena_clear(clocks->old_arena);
    clocks->collect_at = (uint32_t)MIN(2 * (size_t)clocks->nodes.count + root_count + FEWEST_TO_COLLECT, UINT32_MAX);
}
