/* Decorations and descriptions of types and constants, read from metadata by the grammar. See
 * docs/llvm-representation.md. */
#include "llvm/lift/lifter.h"
#include "llvm/lift/shader/shader.h"

/* These may stand on one target several times, with different operands. */
static bool may_repeat(uint32_t decoration)
{
    return decoration == DecorationFuncParamAttr || decoration == DecorationUserSemantic ||
           decoration == DecorationCacheControlLoadINTEL || decoration == DecorationCacheControlStoreINTEL;
}

void lift_decorate(Lifter *f, Id target, uint32_t decoration, const uint32_t *operands, size_t count)
{
    uint64_t key = pair_key(target, decoration);
    if (may_repeat(decoration))
        key = hash_bytes(key, operands, count * sizeof *operands);
    uint32_t *is_known = map_at(f->arena, &f->annotations, key);
    if (!*is_known)
        build_decoration(f->b, target, decoration, operands, count);
    *is_known = true;
    f->has_non_uniform |= decoration == DecorationNonUniform;
}

bool lift_is_decorated(const Lifter *f, Id target, uint32_t decoration)
{
    return map_get(&f->annotations, pair_key(target, decoration));
}

/* A plain constant where an id belongs stands for itself, and an undef for its type. */
static Id lift_meta_id(Lifter *f, const LirMeta *item)
{
    if (item->kind == LIR_META_TUPLE)
        return lift_description(f, item);
    if (item->kind == LIR_META_STRING)
        return build_string(f->b, item->string);
    if (lir_is_undefined(item->value))
        return lift_type(f, item->value->type);
    return item->value->op == LIR_FUNCTION ? lift_function_id(f, lir_as_function(item->value))
                                           : lift_value(f, item->value);
}

Words lift_meta_operands(Lifter *f, const Entry *entry, const LirMeta *tuple, uint32_t first)
{
    Words words = {0};
    OperandWalk walk = lift_walk_operands(entry);
    Kind kind = KindNone;
    for (uint32_t i = first; i < lir_meta_count(tuple); i++) {
        const LirMeta *item = lir_meta_item(tuple, i);
        Kind next = lift_walk_next(&walk);
        kind = next == KindNone && kind == KindLiteralContextDependentNumber ? kind : next;
        /* The operands of OpSpecConstantOp depend on its opcode, and show by their form which they are. */
        bool is_open = entry->kind == KindOp && entry->value == OpSpecConstantOp;
        bool is_number = item && item->kind == LIR_META_VALUE && item->value->op <= LIR_FLOAT;
        if (!item || (kind == KindNone && !is_open))
            lift_refuse(f, "the metadata for %s has an operand too many, or an empty one", entry_name(entry));
        if (kind_is_id(kind) || (is_open && !is_number)) {
            Id id = lift_meta_id(f, item);
            vec_push(f->arena, &words, id);
        } else if (kind == KindLiteralString && item->kind == LIR_META_STRING) {
            words_push_string(f->arena, &words, str_of(item->string.data));
        } else if (kind != KindLiteralString && is_number) {
            vec_push(f->arena, &words, (uint32_t)item->value->bits);
            lift_walk_literal(f, &walk, is_open ? KindLiteralInteger : kind, (uint32_t)item->value->bits);
        } else {
            lift_refuse(f, "the metadata for %s needs a %s as item %u", entry_name(entry), kind_name(kind), i);
        }
    }
    if (walk.pending_count || (walk.next < walk.end && walk.next->quantifier == QUANTIFIER_ONE))
        lift_refuse(f, "the metadata for %s lacks an operand", entry_name(entry));
    return words;
}

static const Entry *entry_at(Lifter *f, Kind kind, const LirMeta *tuple, uint32_t index)
{
    const LirValue *number = lir_meta_value_at(tuple, index);
    const Entry *entry = number && number->op == LIR_INT ? entry_by_value(kind, (uint32_t)number->bits) : NULL;
    if (!entry)
        lift_refuse(f, "SPIR-V has no %s %llu, which metadata names", kind_name(kind),
                    (unsigned long long)lir_meta_int_at(tuple, index));
    return entry;
}

/* DPC++ gives a device_global's decorations the numbers that they had in a draft. NULL for any other number. */
static const Entry *successor_of_draft(uint64_t number)
{
    enum { FIRST_DRAFT = 6147 };
    static const uint16_t SUCCESSORS[] = {DecorationHostAccessINTEL, DecorationInitModeALTERA,
                                          DecorationImplementInRegisterMapALTERA};
    uint64_t index = number - FIRST_DRAFT;
    return index < COUNT_OF(SUCCESSORS) ? entry_by_value(KindDecoration, SUCCESSORS[index]) : NULL;
}

void lift_decorations(Lifter *f, Id target, const LirMeta *list)
{
    for (uint32_t i = 0; i < lir_meta_count(list); i++) {
        const LirMeta *tuple = lir_meta_item(list, i);
        const Entry *successor = successor_of_draft(lir_meta_int_at(tuple, 0));
        const Entry *decoration = successor ? successor : entry_at(f, KindDecoration, tuple, 0);
        /* SYCL gives a decoration that has no operands a number, which turns it on or off. */
        bool is_switched = !decoration->operands.count && lir_meta_count(tuple) == 2 && lir_meta_value_at(tuple, 1);
        Words operands = is_switched ? (Words){0} : lift_meta_operands(f, decoration, tuple, 1);
        /* The draft had "none" as the last of the four kinds of access, and not as the first. */
        if (successor && successor->value == DecorationHostAccessINTEL)
            operands.items[0] = (operands.items[0] + 1) % (HostAccessQualifierReadWriteINTEL + 1);
        if (!is_switched || lir_meta_int_at(tuple, 1))
            lift_decorate(f, target, decoration->value, operands.items, operands.count);
    }
}

/* Descriptions. */

static void lift_annotation(Lifter *f, Id target, const LirMeta *annotation)
{
    Opcode opcode = entry_at(f, KindOp, annotation, 0)->value;
    uint32_t member = (uint32_t)lir_meta_int_at(annotation, 1);
    if (opcode == OpName) {
        build_name(f->b, target, lir_meta_string_at(annotation, 1));
    } else if (opcode == OpMemberName) {
        build_member_name(f->b, target, member, lir_meta_string_at(annotation, 2));
    } else {
        bool of_member = opcode == OpMemberDecorate || opcode == OpMemberDecorateString;
        const Entry *decoration = entry_at(f, KindDecoration, annotation, 1 + of_member);
        Words operands = lift_meta_operands(f, decoration, annotation, 2 + of_member);
        shader_record_layout(f, target, of_member ? (int32_t)member : NO_MEMBER, decoration->value,
                             operands.count ? operands.items[0] : 1);
        if (of_member)
            build_member_decoration(f->b, target, member, decoration->value, operands.items, operands.count);
        else
            lift_decorate(f, target, decoration->value, operands.items, operands.count);
    }
}

/* A decoration's constants must come before its target. */
static void lift_annotation_operands(Lifter *f, const LirMeta *annotations)
{
    for (uint32_t i = 0; i < lir_meta_count(annotations); i++) {
        const LirMeta *annotation = lir_meta_item(annotations, i);
        for (uint32_t at = 0; at < lir_meta_count(annotation); at++)
            if (lir_meta_count(lir_meta_item(annotation, at)))
                lift_description(f, lir_meta_item(annotation, at));
    }
}

static const LirMeta *find_spec_id(const LirMeta *annotations)
{
    for (uint32_t i = 0; i < lir_meta_count(annotations); i++) {
        const LirMeta *annotation = lir_meta_item(annotations, i);
        if (lir_meta_int_at(annotation, 0) == OpDecorate && lir_meta_int_at(annotation, 1) == DecorationSpecId)
            return annotation;
    }
    return NULL;
}

/* A constant with a SpecId is the one that calls name. What else has annotations is distinct, if SPIR-V lets it be. */
static Id lift_described(Lifter *f, const Entry *entry, const LirMeta *description)
{
    const LirMeta *annotations = lir_meta_item(description, SPIR_NODE_ANNOTATIONS),
                  *spec_id = find_spec_id(annotations);
    bool has_type = entry->flags & ENTRY_HAS_TYPE;
    Id type = has_type ? lift_description(f, lir_meta_item(description, SPIR_NODE_OPERANDS)) : 0;
    Words operands = lift_meta_operands(f, entry, description, SPIR_NODE_OPERANDS + has_type);
    Opcode opcode = entry->value;
    if (spec_id && opcode >= OpSpecConstantTrue && opcode <= OpSpecConstant) {
        Id value = opcode == OpSpecConstant ? build_op(f->b, OpConstant, type, operands.items, operands.count)
                                            : build_bool(f->b, opcode == OpSpecConstantTrue);
        return lift_spec_constant(f, (uint32_t)lir_meta_int_at(spec_id, 2), value);
    }
    bool may_be_distinct = has_type || opcode == OpTypeStruct || opcode == OpTypeArray ||
                           opcode == OpTypeRuntimeArray || opcode == OpTypePointer;
    if (!lir_meta_count(annotations) || !may_be_distinct)
        return build_op(f->b, opcode, type, operands.items, operands.count);
    return inst_result(build_inst(f->b, opcode, type, 0, operands.items, operands.count)->words);
}

Id lift_description(Lifter *f, const LirMeta *description)
{
    const Entry *entry = entry_at(f, KindOp, description, SPIR_NODE_OPCODE);
    Id id = map_get(&f->descriptions, description->id);
    if (id)
        return id;
    /* A physical pointer is only ever converted to an address, so any pointee serves where a cycle was cut. */
    if (entry->value == OpTypeForwardPointer)
        return build_pointer_type(f->b, entry_at(f, KindStorageClass, description, SPIR_NODE_OPERANDS)->value,
                                  lift_type(f, f->lir->i32));
    if (!opcode_is_type(entry->value) && !opcode_is_constant(entry->value) && entry->value != OpUndef)
        lift_refuse(f, "metadata describes a type or a constant by %s, which makes neither", entry_name(entry));
    const LirMeta *annotations = lir_meta_item(description, SPIR_NODE_ANNOTATIONS);
    lift_annotation_operands(f, annotations);
    id = lift_described(f, entry, description);
    *map_at(f->arena, &f->descriptions, description->id) = id;
    for (uint32_t i = 0; i < lir_meta_count(annotations); i++)
        lift_annotation(f, id, lir_meta_item(annotations, i));
    return id;
}
