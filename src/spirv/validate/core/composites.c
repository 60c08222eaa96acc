/* SPIR-V 3.3.12: composite instructions. */
#include "spirv/validate/core/core.h"

#define COMPOSITE_TYPE (VECTOR_TYPE | MATRIX_TYPE | ARRAY_TYPE | STRUCT_TYPE | COOPERATIVE_MATRIX_TYPE)

static bool expect_composite_result(Checker *c, Inst inst)
{
    return type_is(result_type(c, inst), COMPOSITE_TYPE) || reject_type(c, inst, RESULT_TYPE, "a composite");
}

static void expect_count(Checker *c, Inst inst, uint64_t given, uint32_t wanted, const char *what)
{
    if (given != wanted)
        reject(c, inst, WHOLE_INST, "%s takes %u %s%s, not %llu", a_type(c, result_type(c, inst)), wanted, what,
               wanted == 1 ? "" : "s", (unsigned long long)given);
}

void expect_constituents(Checker *c, Inst inst)
{
    Type type = result_type(c, inst);
    uint32_t given = part_count(c->module, inst), wanted = type_is(type, COOPERATIVE_MATRIX_TYPE) ? 1 : type->count;
    if (!expect_composite_result(c, inst))
        return;
    /* spirv-val reads the length of a constant array only from a 32-bit integer. */
    bool is_unread = type->opcode == OpTypeArray && inst_opcode(inst) != OpCompositeConstruct && !is_pedantic(c) &&
                     operand_type(c, type->inst, TypeArray_Length)->width != 32;
    if ((wanted && !is_unread) || type->opcode == OpTypeStruct)
        expect_count(c, inst, given, wanted, "constituent");
    uint32_t index = 0;
    EACH_PART(piece, operand, c->module, inst) {
        Type part = part_type(c, type, index++);
        if (part != NO_TYPE)
            expect_operand_type(c, piece, operand, part);
    }
}

void check_replicate(Checker *c, Inst inst)
{
    enum { VALUE = ConstantCompositeReplicateEXT_Value };
    Type type = result_type(c, inst);
    bool is_shaped_tensor = type->opcode == OpTypeTensorARM && inst_at(type->inst, TypeTensorARM_Shape);
    if (!is_shaped_tensor && !expect_composite_result(c, inst))
        return;
    if (type->opcode != OpTypeStruct)
        expect_operand_type(c, inst, VALUE, type->element);
    else if (type->count && expect_operand_type(c, inst, VALUE, member_type(c, type, 0)) && !type->is_uniform)
        reject_type(c, inst, RESULT_TYPE, "made of members of one type");
}

static void check_vector_construct(Checker *c, Inst inst, Type vector)
{
    uint64_t components = 0;
    EACH_PART(piece, operand, c->module, inst) {
        Type part = operand_type(c, piece, operand);
        if (part != vector->element && (part->opcode != OpTypeVector || part->element != vector->element))
            reject_type(c, piece, operand, "%s or a vector of them", a_type(c, vector->element));
        components += part == vector->element ? 1 : part->count;
    }
    if (vector->count)
        expect_count(c, inst, components, vector->count, "component");
    if (part_count(c->module, inst) == 1 && vector->opcode == OpTypeVector &&
        !has_capability(c, CapabilityLongVectorEXT))
        reject(c, inst, WHOLE_INST, "a vector takes at least two constituents");
}

static void check_construct(Checker *c, Inst inst)
{
    Type type = result_type(c, inst);
    if (type_is(type, VECTOR_TYPE))
        check_vector_construct(c, inst, type);
    else if (type->opcode != OpTypeArray || type->count || is_pedantic(c))
        expect_constituents(c, inst);
}

static bool expect_index(Checker *c, Inst inst, uint32_t operand, Type type)
{
    uint32_t index = inst[operand];
    bool is_bounded =
        type->opcode == OpTypeStruct || (type->count && (type->opcode != OpTypeVectorIdEXT || is_pedantic(c)));
    if (!type_is(type, COMPOSITE_TYPE | RUNTIME_ARRAY_TYPE) && type->opcode != OpTypeNodePayloadArrayAMDX)
        return reject(c, inst, operand, "the index %u goes into %s, which is no composite", index, a_type(c, type));
    if (is_bounded && index >= type->count)
        return reject(c, inst, operand, "the index %u is past the end of %s", index, a_type(c, type));
    return true;
}

/* The type that the indexes after the operand `composite` lead to, or NO_TYPE after an error. */
static Type follow_indexes(Checker *c, Inst inst, uint32_t composite)
{
    enum { MAX_INDEXES = 255 };
    Type type = operand_type(c, inst, composite);
    uint32_t count = inst_size(inst) - composite - 1;
    if (count == 0 || count > MAX_INDEXES) {
        reject(c, inst, WHOLE_INST, "there are %u indexes, but there must be from 1 to %d", count, MAX_INDEXES);
        return NO_TYPE;
    }
    for (uint32_t operand = composite + 1; operand < inst_size(inst); operand++) {
        if (!expect_index(c, inst, operand, type)) {
            note_defined(c, inst[composite]);
            return NO_TYPE;
        }
        type = part_type(c, type, inst[operand]);
    }
    return type;
}

static void check_extract(Checker *c, Inst inst)
{
    expect_result_type(c, inst, follow_indexes(c, inst, CompositeExtract_Composite + operand_shift(inst)));
}

static void check_insert(Checker *c, Inst inst)
{
    uint32_t shift = operand_shift(inst);
    expect_operand_type(c, inst, CompositeInsert_Composite + shift, result_type(c, inst));
    expect_operand_type(c, inst, CompositeInsert_Object + shift,
                        follow_indexes(c, inst, CompositeInsert_Composite + shift));
}

static void check_shuffle(Checker *c, Inst inst)
{
    const uint32_t undefined = UINT32_MAX;
    uint32_t first = VectorShuffle_Components + operand_shift(inst);
    Type result = result_type(c, inst);
    uint64_t choices = 0;
    if (expect_result(c, inst, VECTOR_TYPE) && result->count)
        expect_count(c, inst, inst_size(inst) - first, result->count, "component");
    for (uint32_t operand = VectorShuffle_Vector1 + operand_shift(inst); operand < first; operand++) {
        Type vector = operand_type(c, inst, operand);
        if (!type_is(vector, VECTOR_TYPE) || vector->element != result->element)
            reject_type(c, inst, operand, "a vector of %s", type_text(c, result->element));
        choices += vector->count ? vector->count : undefined;
    }
    for (uint32_t operand = first; operand < inst_size(inst); operand++) {
        if (inst[operand] != undefined && inst[operand] >= choices)
            reject(c, inst, operand, "the component %u is past the %u that the two vectors have", inst[operand],
                   (unsigned)choices);
    }
}

static void check_copy(Checker *c, Inst inst)
{
    if (expect_operand_type(c, inst, CopyObject_Operand, result_type(c, inst)) &&
        type_is(result_type(c, inst), VOID_TYPE))
        reject(c, inst, RESULT_TYPE, "the result may not be void");
}

static void check_logical_copy(Checker *c, Inst inst)
{
    Type to = result_type(c, inst), from = operand_type(c, inst, CopyLogical_Operand);
    if (to == from)
        reject(c, inst, CopyLogical_Operand, "%s already has the result's type, so this must be an OpCopyObject",
               id_name(c, inst[CopyLogical_Operand]));
    else if (!types_match_logically(c, from, to, MATCH_PARTS))
        reject_type(c, inst, CopyLogical_Operand, "an array or a struct with the same parts as the result, %s",
                    a_type(c, to));
}

Rule *composite_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpCompositeConstruct: return check_construct;
    case OpCompositeConstructReplicateEXT: return check_replicate;
    case OpCompositeExtract: return check_extract;
    case OpCompositeInsert: return check_insert;
    case OpVectorShuffle: return check_shuffle;
    case OpCopyObject: return check_copy;
    case OpCopyLogical: return check_logical_copy;
    default: return NULL;
    }
}
