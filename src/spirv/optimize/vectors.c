/* Simplifies what builds vectors and takes them apart.
 *
 * Constructs, inserts and shuffles are all seen as a list of lanes, each traced back to a scalar or to a lane of some
 * other vector. The list is then written as the one instruction that needs the fewest others.
 *
 * OpenCL's drivers turn these instructions into LLVM's one for one. So in a kernel a construct gets only scalars, and a
 * shuffle only vectors of one length, though SPIR-V allows more. */
#include "spirv/optimize/simplifier.h"
#include "spirv/semantics/meaning.h"

enum { DEEPEST_TRACE = 24 };

/* Either or both are there, unless the lane is undefined. */
typedef struct Lane {
    OptNode *scalar, *vector;
    uint32_t index;
} Lane;

static Lane scalar_lane(const Optimizer *o, OptNode *scalar)
{
    if (scalar->opcode == OpUndef)
        return (Lane){0};
    if (scalar->opcode != OpCompositeExtract || opt_size(scalar) != CompositeExtract_Indexes + 1)
        return (Lane){scalar};
    OptNode *vector = opt_operand(o, scalar, CompositeExtract_Composite);
    return (Lane){scalar, opt_lanes(o, vector->type) ? vector : NULL, scalar->words[CompositeExtract_Indexes]};
}

/* The operand of a construct, an insert or a shuffle from which a lane comes; `index` becomes its lane there. */
static OptNode *source_of_lane(const Optimizer *o, const OptNode *vector, uint32_t *index)
{
    if (vector->opcode == OpCompositeInsert)
        return opt_operand(o, vector,
                           vector->words[CompositeInsert_Indexes] == *index ? CompositeInsert_Object
                                                                            : CompositeInsert_Composite);
    if (vector->opcode == OpVectorShuffle)
        *index = vector->words[VectorShuffle_Components + *index];
    OPT_EACH_OPERAND(at, vector) {
        OptNode *part = opt_operand(o, vector, at);
        uint32_t lanes = MAX(opt_lanes(o, part->type), 1);
        if (*index < lanes)
            return part;
        *index -= lanes;
    }
    return NULL;
}

static bool builds_vector(const OptNode *node)
{
    return node->opcode == OpCompositeConstruct || node->opcode == OpCompositeInsert || node->opcode == OpVectorShuffle;
}

static Lane lane_of(Optimizer *o, OptNode *vector, uint32_t index)
{
    for (int step = 0; step < DEEPEST_TRACE && builds_vector(vector) && !opt_is_decorated(vector); step++) {
        vector = source_of_lane(o, vector, &index);
        if (!vector)
            return (Lane){0};
        if (!opt_lanes(o, vector->type))
            return scalar_lane(o, vector);
    }
    if (vector->opcode == OpUndef || opt_is_known(vector))
        return scalar_lane(o, opt_constant_part(o, vector, index));
    return (Lane){NULL, vector, index};
}

typedef struct Lanes {
    Simplifier *s;
    OptNode *node;
    Id component;
    uint32_t count;
    Lane items[MOST_LANES];
} Lanes;

static bool is_undefined(Lane lane)
{
    return !lane.scalar && !lane.vector;
}

static bool is_constant(Lane lane)
{
    return is_undefined(lane) || (lane.scalar && opt_is_known(lane.scalar));
}

/* The lanes that are constants, with the first of them in place of the others. NULL if there is none. */
static OptNode *constant_of(const Lanes *l)
{
    uint32_t words[MOST_LANES];
    Id filler = 0;
    for (uint32_t at = l->count; at-- > 0;) {
        words[at] = l->items[at].scalar && is_constant(l->items[at]) ? l->items[at].scalar->id : 0;
        filler = words[at] ? words[at] : filler;
    }
    for (uint32_t at = 0; at < l->count; at++)
        words[at] = words[at] ? words[at] : filler;
    return filler ? opt_declare(l->s->o, OpConstantComposite, l->node->type, words, l->count) : NULL;
}

/* Gives the node itself if it already is that instruction. */
static OptNode *remake(const Lanes *l, Opcode opcode, const uint32_t *words, uint32_t count)
{
    const OptNode *node = l->node;
    bool is_same = node->opcode == opcode && opt_size(node) == CompositeConstruct_Constituents + count &&
                   memcmp(node->words + CompositeConstruct_Constituents, words, count * sizeof *words) == 0;
    return is_same ? l->node : opt_make(l->s, opcode, node->type, words, count);
}

/* A vector as it is, or with one lane set. */
static OptNode *as_original(const Lanes *l, uint32_t most_changes)
{
    for (uint32_t candidate = 0; candidate < l->count; candidate++) {
        OptNode *vector = l->items[candidate].vector;
        if (!vector || vector->type != l->node->type || l->items[candidate].index != candidate)
            continue;
        uint32_t changes = 0, changed = 0;
        for (uint32_t at = 0; at < l->count; at++) {
            if (!is_undefined(l->items[at]) && (l->items[at].vector != vector || l->items[at].index != at))
                changes++, changed = at;
        }
        if (changes == 0)
            return vector;
        if (changes <= most_changes && l->items[changed].scalar)
            return remake(l, OpCompositeInsert, WORDS(l->items[changed].scalar->id, vector->id, changed));
    }
    return NULL;
}

/* Writes the operands of a shuffle of lanes `first` up to `end`. False if they have more than two sources. */
static bool shuffle_words(const Lanes *l, uint32_t first, uint32_t end, uint32_t *words)
{
    Optimizer *o = l->s->o;
    const OptNode *sources[2] = {0};
    for (uint32_t at = first; at < end; at++) {
        Lane lane = l->items[at];
        if (!lane.vector && !is_constant(lane))
            return false;
    }
    for (uint32_t at = first; at < end; at++) {
        Lane lane = l->items[at];
        words[2 + at - first] = 0;
        if (is_undefined(lane))
            continue;
        if (!lane.vector)
            lane = (Lane){NULL, constant_of(l), at};
        bool is_second = sources[0] && sources[0] != lane.vector;
        if (is_second &&
            ((sources[1] && sources[1] != lane.vector) || (!o->is_structured && sources[0]->type != lane.vector->type)))
            return false;
        sources[is_second] = lane.vector;
        words[2 + at - first] = lane.index + (is_second ? opt_lanes(o, sources[0]->type) : 0);
    }
    assert(sources[0]);
    words[0] = sources[0]->id;
    words[1] = sources[sources[1] != NULL]->id;
    return true;
}

static OptNode *as_shuffle(const Lanes *l)
{
    uint32_t words[2 + MOST_LANES];
    return shuffle_words(l, 0, l->count, words) ? remake(l, OpVectorShuffle, words, 2 + l->count) : NULL;
}

/* The length of the vector that stands whole from this lane on, or 0. */
static uint32_t whole_vector_at(const Lanes *l, uint32_t first)
{
    const OptNode *vector = l->items[first].vector;
    uint32_t length = vector && l->s->o->is_structured ? opt_lanes(l->s->o, vector->type) : 0;
    for (uint32_t at = 0; at < length; at++) {
        if (first + at == l->count || l->items[first + at].vector != vector || l->items[first + at].index != at)
            return 0;
    }
    return length;
}

/* The length of a run of extracts that nothing else uses, for which one shuffle would do; or 0. */
static uint32_t lone_extracts_at(const Lanes *l, uint32_t first)
{
    uint32_t end = first;
    while (end < l->count && l->items[end].vector == l->items[first].vector && l->items[end].vector &&
           l->items[end].scalar && l->items[end].scalar->uses == 1)
        end++;
    return l->s->o->is_structured && end - first >= 2 && end - first <= 3 && end - first < l->count ? end - first : 0;
}

static OptNode *as_construct(const Lanes *l, bool may_extract)
{
    Optimizer *o = l->s->o;
    for (uint32_t at = 0; at < l->count; at += MAX(whole_vector_at(l, at), 1)) {
        if (l->items[at].vector && !whole_vector_at(l, at) && (!may_extract || !l->items[at].scalar))
            return NULL;
    }
    uint32_t words[MOST_LANES], count = 0, shuffle[2 + MOST_LANES];
    for (uint32_t at = 0, length; at < l->count; at += MAX(length, 1)) {
        if ((length = whole_vector_at(l, at)))
            words[count++] = l->items[at].vector->id;
        else if ((length = lone_extracts_at(l, at)) && shuffle_words(l, at, at + length, shuffle))
            words[count++] =
                opt_make(l->s, OpVectorShuffle, opt_vector_type(o, l->component, length), shuffle, 2 + length)->id;
        else if (is_undefined(l->items[at]) || l->items[at].scalar)
            words[count++] = (l->items[at].scalar ? l->items[at].scalar : opt_undef(o, l->component))->id;
        else
            return NULL;
    }
    return remake(l, OpCompositeConstruct, words, count);
}

static bool holds_plain_lanes(const Optimizer *o, Id type)
{
    return opt_lanes(o, type) && opt_lanes(o, type) <= MOST_LANES && !opt_type_has(o, type, TRAIT_NO_VALUES);
}

OptNode *opt_simplify_vector(Simplifier *s, OptNode *node)
{
    Optimizer *o = s->o;
    if (!holds_plain_lanes(o, node->type))
        return NULL;
    OPT_EACH_OPERAND(index, node) {
        if (opt_type_opcode(o, opt_operand(o, node, index)->type) == OpTypeVectorIdEXT)
            return NULL;
    }
    Lanes l = {s, node, opt_component_type(o, node->type), opt_lanes(o, node->type)};
    bool are_constant = true;
    for (uint32_t at = 0; at < l.count; at++) {
        l.items[at] = lane_of(o, node, at);
        are_constant &= is_constant(l.items[at]);
    }
    if (are_constant) {
        OptNode *constant = constant_of(&l);
        return constant ? constant : opt_undef(o, node->type);
    }
    OptNode *simplest = as_original(&l, 0);
    simplest = simplest ? simplest : as_construct(&l, false);
    bool has_plain_scalar = false;
    for (uint32_t at = 0; at < l.count; at++)
        has_plain_scalar |= l.items[at].scalar && !l.items[at].vector;
    simplest = simplest || !has_plain_scalar ? simplest : as_original(&l, 1);
    simplest = simplest ? simplest : as_shuffle(&l);
    simplest = simplest ? simplest : as_construct(&l, true);
    return simplest == node ? NULL : simplest;
}

bool opt_is_componentwise(const Optimizer *o, const OptNode *node)
{
    uint32_t lanes = opt_lanes(o, node->type),
             opcode = node->set == KindOp ? node->opcode : node->words[ExtInst_Instruction];
    if (!lanes || node->effects || (node->set != KindOp && node->set != KindGLSL) || !has_meaning(node->set, opcode))
        return false;
    if (node->set == KindGLSL && opcode >= GLSL_PackSnorm4x8 && opcode <= GLSL_Refract)
        return false;
    if (node->set == KindOp && inst_entry(node->words)->inst_class == ClassComposite)
        return false;
    for (uint32_t index = opt_first_argument(node); index < opt_size(node); index++) {
        bool may_be_scalar =
            node->opcode == OpVectorTimesScalar || (node->opcode == OpSelect && index == Select_Condition);
        if (node->kinds[index] != KindIdRef ||
            (opt_lanes(o, opt_operand(o, node, index)->type) != lanes && !may_be_scalar))
            return false;
    }
    return true;
}

/* One lane of an operation that serves nothing else is that operation on scalars, if few must be extracted for it. */
static OptNode *scalarize(Simplifier *s, const OptNode *extract, const OptNode *vector, uint32_t lane)
{
    Optimizer *o = s->o;
    if (vector->uses != 1 || vector->block != extract->block || opt_is_decorated(vector) ||
        vector->decorations != extract->decorations || !opt_is_componentwise(o, vector))
        return NULL;
    uint32_t words[2 + MOST_MEANING_OPERANDS], first = opt_first_argument(vector), count = 0, extracts = 0;
    for (uint32_t index = first; index < opt_size(vector); index++) {
        OptNode *operand = opt_operand(o, vector, index);
        extracts += opt_lanes(o, operand->type) && lane_of(o, operand, lane).vector;
    }
    if (extracts > 1)
        return NULL;
    for (uint32_t index = CompositeExtract_Composite; index < opt_size(vector); index++) {
        const OptNode *operand = index < first ? NULL : opt_operand(o, vector, index);
        Id word = vector->words[index];
        if (operand && opt_lanes(o, operand->type))
            word = opt_make(s, OpCompositeExtract, opt_component_type(o, operand->type), WORDS(operand->id, lane))->id;
        words[count++] = word;
    }
    return opt_make(s, vector->opcode == OpVectorTimesScalar ? OpFMul : vector->opcode, extract->type, words, count);
}

OptNode *opt_simplify_lane(Simplifier *s, OptNode *extract)
{
    Optimizer *o = s->o;
    OptNode *vector = opt_operand(o, extract, CompositeExtract_Composite);
    if (!holds_plain_lanes(o, vector->type))
        return NULL;
    Lane lane = lane_of(o, vector, extract->words[CompositeExtract_Indexes]);
    if (lane.scalar || !lane.vector)
        return lane.scalar ? lane.scalar : opt_undef(o, extract->type);
    if (lane.vector != vector)
        return opt_make(s, OpCompositeExtract, extract->type, WORDS(lane.vector->id, lane.index));
    return scalarize(s, extract, vector, lane.index);
}

static OptNode *splat_scalar(const Optimizer *o, const OptNode *vector)
{
    if (vector->opcode != OpCompositeConstruct ||
        opt_size(vector) != CompositeConstruct_Constituents + opt_lanes(o, vector->type))
        return NULL;
    OptNode *scalar = opt_operand(o, vector, CompositeConstruct_Constituents);
    OPT_EACH_OPERAND(index, vector) {
        if (opt_operand(o, vector, index) != scalar)
            return NULL;
    }
    return scalar;
}

OptNode *opt_simplify_splat(Simplifier *s, OptNode *node)
{
    Optimizer *o = s->o;
    const uint32_t *words = node->words;
    if (node->opcode == OpSelect && o->module->version >= WHORL_SPIRV_VERSION(1, 4)) {
        const OptNode *condition = splat_scalar(o, opt_operand(o, node, Select_Condition));
        if (condition)
            return opt_make(s, OpSelect, node->type,
                            WORDS(condition->id, words[Select_Object1], words[Select_Object2]));
    }
    for (uint32_t side = 0; node->opcode == OpFMul && side < 2; side++) {
        const OptNode *scalar = splat_scalar(o, opt_operand(o, node, FMul_Operand1 + side));
        if (scalar)
            return opt_make(s, OpVectorTimesScalar, node->type, WORDS(words[FMul_Operand2 - side], scalar->id));
    }
    return NULL;
}
