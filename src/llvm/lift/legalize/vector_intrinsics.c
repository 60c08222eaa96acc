/* The intrinsics that LLVM's vectorizers make to move lanes about, or to search them, as code on each lane. */
#include "llvm/lift/legalize/passes.h"

typedef struct LaneExpansion {
    LirLegalizer *l;
    LirBuilder *b;
    const LirValue *call;
} LaneExpansion;

static LirValue *lane_of(const LaneExpansion *v, uint32_t operand, uint64_t lane)
{
    return legal_part(v->b, lir_operand(v->call, operand), (uint32_t)lane);
}

static uint32_t length_of(const LaneExpansion *v, uint32_t operand)
{
    return lir_lanes_of(lir_operand(v->call, operand)->type);
}

/* These give one lane of the result. */

static LirValue *reversed(const LaneExpansion *v, uint32_t lane)
{
    return lane_of(v, 0, length_of(v, 0) - 1 - lane);
}

static LirValue *extracted(const LaneExpansion *v, uint32_t lane)
{
    return lane_of(v, 0, lir_operand(v->call, 1)->bits + lane);
}

static LirValue *inserted(const LaneExpansion *v, uint32_t lane)
{
    uint64_t inside = lane - lir_operand(v->call, 2)->bits;
    return inside < length_of(v, 1) ? lane_of(v, 1, inside) : lane_of(v, 0, lane);
}

static LirValue *interleaved(const LaneExpansion *v, uint32_t lane)
{
    return lane_of(v, lane % v->call->count, lane / v->call->count);
}

static LirValue *lane_number(const LaneExpansion *v, uint32_t lane)
{
    return lir_int(v->l->module, v->call->type->element, lane);
}

/* base + lane < end, where the sum does not wrap. */
static LirValue *is_active(const LaneExpansion *v, uint32_t lane)
{
    LirValue *base = lir_operand(v->call, 0), *end = lir_operand(v->call, 1);
    LirValue *has_room =
        lir_compare(v->b, LIR_UGT, lir_binary(v->b, LIR_SUB, end, base), lir_int(v->l->module, base->type, lane));
    return lir_binary(v->b, LIR_AND, lir_compare(v->b, LIR_ULT, base, end), has_room);
}

/* Any lane of the sum may take any of the second operand's lanes. */
static LirValue *partial_sum(const LaneExpansion *v, uint32_t lane)
{
    LirValue *sum = lane_of(v, 0, lane);
    for (uint32_t at = lane; at < length_of(v, 1); at += length_of(v, 0))
        sum = lir_binary(v->b, sum->type->kind == LIR_TYPE_FLOAT ? LIR_FADD : LIR_ADD, sum, lane_of(v, 1, at));
    return sum;
}

/* These give the whole result. */

static LirValue *first_set_lane(const LaneExpansion *v)
{
    LirModule *module = v->l->module;
    LirValue *index = lir_int(module, v->call->type, length_of(v, 0));
    for (uint32_t lane = length_of(v, 0); lane--;) {
        LirValue *element = lane_of(v, 0, lane);
        if (element->type != module->i1)
            element = lir_compare(v->b, LIR_NE, element, lir_zero(module, element->type));
        index = lir_select(v->b, element, lir_int(module, v->call->type, lane), index);
    }
    return index;
}

static LirValue *last_active_element(const LaneExpansion *v)
{
    enum { DATA, MASK, OTHERWISE };
    LirValue *element = lir_operand(v->call, OTHERWISE);
    for (uint32_t lane = 0; lane < length_of(v, DATA); lane++) {
        LirValue *is_set = lane_of(v, MASK, lane);
        element = lir_select(v->b, is_set, lane_of(v, DATA, lane), element);
    }
    return element;
}

static LirValue *deinterleaved(const LaneExpansion *v)
{
    LirType whole = v->call->type, part = whole->members[0];
    LirValue **parts = NEW_UNSET(v->l->arena, LirValue *, whole->count);
    LirValue **lanes = NEW_UNSET(v->l->arena, LirValue *, part->count);
    for (uint32_t i = 0; i < whole->count; i++) {
        for (uint32_t lane = 0; lane < part->count; lane++)
            lanes[lane] = lane_of(v, 0, lane * whole->count + i);
        parts[i] = legal_compose(v->b, part, lanes);
    }
    return legal_compose(v->b, whole, parts);
}

/* Both take a window of the two vectors in a row. */
static LirValue *spliced(const LaneExpansion *v, bool counts_from_end)
{
    uint64_t length = length_of(v, 0), start;
    if (!lir_int_value(lir_operand(v->call, 2), &start) || start > length)
        return NULL;
    start = counts_from_end ? length - start : start;
    LirValue **lanes = NEW_UNSET(v->l->arena, LirValue *, length);
    for (uint32_t lane = 0; lane < length; lane++)
        lanes[lane] = lane_of(v, start + lane >= length, (start + lane) % length);
    return legal_compose(v->b, v->call->type, lanes);
}

LirValue *legal_expand_vector(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name)
{
    static const struct {
        char prefix[24];
        LirValue *(*lane)(const LaneExpansion *v, uint32_t lane);
    } BY_LANE[] = {
        {"vector.reverse", reversed},
        {"vector.extract", extracted},
        {"vector.insert", inserted},
        {"vector.interleave", interleaved},
        {"stepvector", lane_number},
        {"get.active.lane.mask", is_active},
        {"vector.partial.reduce.", partial_sum},
    };
    LaneExpansion v = {l, b, call};
    if (str_is(name, "experimental.cttz.elts"))
        return first_set_lane(&v);
    if (str_is(name, "experimental.vector.extract.last.active"))
        return last_active_element(&v);
    if (str_starts_with(name, "vector.deinterleave"))
        return deinterleaved(&v);
    if (str_starts_with(name, "vector.splice."))
        return spliced(&v, str_ends_with(name, "right"));
    for (size_t i = 0; i < COUNT_OF(BY_LANE); i++) {
        if (!str_starts_with(name, BY_LANE[i].prefix))
            continue;
        LirValue **lanes = NEW_UNSET(l->arena, LirValue *, call->type->count);
        for (uint32_t lane = 0; lane < call->type->count; lane++)
            lanes[lane] = BY_LANE[i].lane(&v, lane);
        return legal_compose(b, call->type, lanes);
    }
    return NULL;
}
