/* Simplifies what builds structs, arrays and matrices and takes them apart. vectors.c has the same for vectors. */
#include "spirv/optimize/simplifier.h"

enum { LONGEST_WALK = 128, MOST_PARTS = 64, MOST_INDICES = 255 };

/* Literal indices into a value. */
typedef struct IndexPath {
    OptNode *whole;
    const uint32_t *indices;
    uint32_t count;
} IndexPath;

static bool is_plain_composite(const Optimizer *o, Id type)
{
    return opt_part_count(o, type) && !opt_type_has(o, type, TRAIT_NO_VALUES);
}

/* Leads the path one instruction nearer to where its part was made. */
static bool step_back(Optimizer *o, IndexPath *path, Id type)
{
    OptNode *whole = path->whole;
    if (!is_plain_composite(o, whole->type) || opt_lanes(o, whole->type) || opt_is_decorated(whole))
        return false;
    if (whole->opcode == OpUndef || opt_is_known(whole)) {
        *path = (IndexPath){opt_constant_part(o, whole, *path->indices), path->indices + 1, path->count - 1};
    } else if (whole->opcode == OpCompositeConstruct) {
        OptNode *part = opt_operand(o, whole, CompositeConstruct_Constituents + *path->indices);
        *path = (IndexPath){part, path->indices + 1, path->count - 1};
    } else if (whole->opcode == OpCompositeInsert) {
        uint32_t count = opt_size(whole) - CompositeInsert_Indexes, shared = MIN(count, path->count);
        if (memcmp(whole->words + CompositeInsert_Indexes, path->indices, shared * sizeof *path->indices) != 0)
            path->whole = opt_operand(o, whole, CompositeInsert_Composite);
        else if (count == shared)
            *path =
                (IndexPath){opt_operand(o, whole, CompositeInsert_Object), path->indices + count, path->count - count};
        else
            return false;
    } else if (whole->opcode == OpCopyLogical && opt_type_opcode(o, type) != OpTypeStruct &&
               opt_type_opcode(o, type) != OpTypeArray) {
        path->whole = opt_operand(o, whole, CopyLogical_Operand);
    } else {
        return false;
    }
    return true;
}

OptNode *opt_simplify_extract(Simplifier *s, OptNode *extract)
{
    Optimizer *o = s->o;
    OptNode *whole = opt_operand(o, extract, CompositeExtract_Composite);
    IndexPath path = {whole, extract->words + CompositeExtract_Indexes, opt_size(extract) - CompositeExtract_Indexes};
    OptNode *lane = opt_lanes(o, whole->type) ? opt_simplify_lane(s, extract) : NULL;
    if (lane)
        return lane;
    for (int step = 0; step < LONGEST_WALK && path.count && step_back(o, &path, extract->type);)
        step++;
    if (!path.count)
        return path.whole;
    opt_begin(o);
    if (path.whole->opcode == OpCompositeExtract && path.whole->uses == 1 &&
        opt_size(path.whole) + path.count < MOST_INDICES)
        opt_push_words(o, path.whole, CompositeExtract_Composite);
    else if (path.whole != whole)
        opt_push(o, path.whole->id);
    else
        return NULL;
    vec_append(o->arena, &o->operands, path.indices, path.count);
    return opt_make(s, OpCompositeExtract, extract->type, PUSHED(o));
}

/* Whether a value is what these indices select in `whole`. */
static bool is_part_of(const Optimizer *o, const OptNode *value, const OptNode *whole, const uint32_t *indices,
                       uint32_t count)
{
    return value->opcode == OpCompositeExtract && opt_operand(o, value, CompositeExtract_Composite) == whole &&
           opt_size(value) == CompositeExtract_Indexes + count &&
           memcmp(value->words + CompositeExtract_Indexes, indices, count * sizeof *indices) == 0;
}

/* A row of inserts is one construct if it sets each part, or starts from a value whose parts are at hand. */
static OptNode *construct_from_inserts(Simplifier *s, OptNode *insert)
{
    Optimizer *o = s->o;
    uint32_t count = opt_part_count(o, insert->type), missing = count, parts[MOST_PARTS] = {0};
    if (count > MOST_PARTS)
        return NULL;
    OptNode *at = insert;
    for (int step = 0; step < LONGEST_WALK && missing && at->opcode == OpCompositeInsert; step++) {
        uint32_t *part = &parts[at->words[CompositeInsert_Indexes]];
        if (!*part && opt_size(at) > CompositeInsert_Indexes + 1)
            return NULL;
        missing -= !*part;
        *part = *part ? *part : at->words[CompositeInsert_Object];
        at = opt_operand(o, at, CompositeInsert_Composite);
    }
    if (missing && at->opcode != OpCompositeConstruct && !opt_is_known(at) &&
        (at->opcode != OpUndef || opt_type_has(o, at->type, TRAIT_OPAQUE)))
        return NULL;
    for (uint32_t index = 0; index < count; index++) {
        if (!parts[index])
            parts[index] = at->opcode == OpCompositeConstruct ? at->words[CompositeConstruct_Constituents + index]
                                                              : opt_constant_part(o, at, index)->id;
    }
    return opt_make(s, OpCompositeConstruct, insert->type, parts, count);
}

OptNode *opt_simplify_insert(Simplifier *s, OptNode *insert)
{
    Optimizer *o = s->o;
    if (opt_lanes(o, insert->type))
        return opt_simplify_vector(s, insert);
    OptNode *whole = opt_operand(o, insert, CompositeInsert_Composite),
            *object = opt_operand(o, insert, CompositeInsert_Object);
    if (!is_plain_composite(o, insert->type))
        return NULL;
    if (object->opcode == OpUndef || is_part_of(o, object, whole, insert->words + CompositeInsert_Indexes,
                                                opt_size(insert) - CompositeInsert_Indexes))
        return whole;
    return construct_from_inserts(s, insert);
}

/* SPIR-V 2.2.2, for two types whose parts are known to match. */
static bool match_logically(const Optimizer *o, Id a, Id b)
{
    Opcode opcode = opt_type_opcode(o, a);
    return opcode == opt_type_opcode(o, b) &&
           (opcode == OpTypeStruct ? opt_part_count(o, a) == opt_part_count(o, b)
                                   : opcode == OpTypeArray && opt_type_word(o, a, opcode, TypeArray_Length) ==
                                                                  opt_type_word(o, b, opcode, TypeArray_Length));
}

static const OptNode *without_copy(const Optimizer *o, const OptNode *value)
{
    return value->opcode == OpCopyLogical ? opt_operand(o, value, CopyLogical_Operand) : value;
}

/* A construct of another value's parts is that value, perhaps with one part set or with another layout. */
static OptNode *as_copy(Simplifier *s, const OptNode *construct, uint32_t witness)
{
    Optimizer *o = s->o;
    const OptNode *part = without_copy(o, opt_operand(o, construct, CompositeConstruct_Constituents + witness));
    if (part->opcode != OpCompositeExtract)
        return NULL;
    OptNode *source = opt_operand(o, part, CompositeExtract_Composite);
    uint32_t count = opt_size(construct) - CompositeConstruct_Constituents, changes = 0, changed = 0;
    for (uint32_t index = 0; index < count; index++) {
        part = without_copy(o, opt_operand(o, construct, CompositeConstruct_Constituents + index));
        if (!is_part_of(o, part, source, &index, 1))
            changes++, changed = index;
    }
    if (source->type == construct->type && changes == 1 && count > 1)
        return opt_make(s, OpCompositeInsert, construct->type,
                        WORDS(construct->words[CompositeConstruct_Constituents + changed], source->id, changed));
    if (changes || source->type == construct->type)
        return changes ? NULL : source;
    bool may_copy =
        o->module->version >= WHORL_SPIRV_VERSION(1, 4) && match_logically(o, source->type, construct->type);
    return may_copy ? opt_make(s, OpCopyLogical, construct->type, WORDS(source->id)) : NULL;
}

OptNode *opt_simplify_construct(Simplifier *s, OptNode *construct)
{
    Optimizer *o = s->o;
    if (opt_lanes(o, construct->type))
        return opt_simplify_vector(s, construct);
    if (!is_plain_composite(o, construct->type))
        return NULL;
    uint32_t count = opt_size(construct) - CompositeConstruct_Constituents, known = 0, undefined = 0;
    OPT_EACH_OPERAND(index, construct) {
        known += opt_is_known(opt_operand(o, construct, index));
        undefined += opt_operand(o, construct, index)->opcode == OpUndef;
    }
    if (known == count && !opt_type_has(o, construct->type, TRAIT_OPAQUE))
        return opt_declare(o, OpConstantComposite, construct->type, construct->words + CompositeConstruct_Constituents,
                           count);
    if (undefined == count)
        return opt_undef(o, construct->type);
    OptNode *copy = as_copy(s, construct, 0);
    return copy || count < 2 ? copy : as_copy(s, construct, 1);
}
