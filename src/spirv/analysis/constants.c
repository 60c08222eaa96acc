/* Evaluates constants and specialization constants. They are declared before they are used, so one pass in the module's
 * order does it with no recursion. */
#include "spirv/analysis/constants.h"

#include "spirv/analysis/parts.h"
#include "spirv/analysis/semantics.h"
#include "spirv/analysis/types.h"

#include <whorl/limits.h>

bool constant_bits(const Module *module, Id id, uint64_t *bits)
{
    Inst inst = id_def(module, id);
    switch (inst_opcode(inst)) {
    case OpConstantTrue: *bits = 1; return true;
    case OpConstantFalse: *bits = 0; return true;
    case OpConstantNull: *bits = 0; return type_is_scalar(module, id_type(module, id));
    case OpConstant:
        *bits = inst_number(inst, Constant_Value) & low_bits(type_width(module, id_type(module, id)));
        return true;
    default: return false;
    }
}

const Constant *constant_of(const Constants *constants, Id id)
{
    return id_type(constants->module, id) ? constants->values[id_slot(constants->module, id)] : NULL;
}

static uint64_t bits_or_zero(const Constant *constant)
{
    return constant ? constant->bits : 0;
}

uint64_t constants_part_count(const Constants *constants, Id type)
{
    Inst inst = id_def(constants->module, type);
    switch (inst_opcode(inst)) {
    case OpTypeVector:
    case OpTypeMatrix: return inst[TypeVector_ComponentCount];
    case OpTypeVectorIdEXT:
    case OpTypeArray: return bits_or_zero(constant_of(constants, inst[TypeArray_Length]));
    case OpTypeStruct: {
        /* Its null has counted the members of its continuations too. */
        const Constant *null = constants->values[id_slot(constants->module, type)];
        return null ? null->count : type_member_count(constants->module, type);
    }
    default: return 0;
    }
}

bool constants_workgroup_size(const Constants *constants, const Annotations *annotations, Id function, uint32_t size[3])
{
    const Constant *built_in = constant_of(constants, constants->workgroup_size);
    const Annotation *by_id = find_mode(annotations, function, ExecutionModeLocalSizeId);
    const Annotation *literal = find_mode(annotations, function, ExecutionModeLocalSize);
    if (!built_in && !by_id && !literal)
        return false;
    for (uint32_t i = 0; i < 3; i++) {
        if (built_in)
            size[i] = (uint32_t)bits_or_zero(constant_part(built_in, i));
        else if (by_id)
            size[i] = (uint32_t)bits_or_zero(constant_of(constants, by_id->operands[i]));
        else
            size[i] = literal->operands[i];
    }
    return true;
}

typedef struct Evaluator {
    Arena *arena;
    const Module *module;
    const Annotations *annotations;
    Constants *constants;
    const WhorlSpecBits *overrides;
    Map override_numbers; /* By SpecId: an index plus one. */
    uint64_t parts_left;
    Inst inst;
} Evaluator;

static Constant *new_scalar(Evaluator *evaluator, Id type, uint64_t bits)
{
    Constant *scalar = NEW(evaluator->arena, Constant);
    scalar->type = type;
    scalar->bits = bits & low_bits(type_width(evaluator->module, type));
    return scalar;
}

static Constant *new_composite(Evaluator *evaluator, Id type, uint32_t count)
{
    if (count > evaluator->parts_left)
        fail_with(evaluator->arena->job, WHORL_TOO_LARGE, module_place(evaluator->module, evaluator->inst),
                  "constants have more than %u parts for each word of the module", WHORL_MAX_EXPANSION);
    evaluator->parts_left -= count;
    Constant *composite = NEW(evaluator->arena, Constant);
    *composite = (Constant){.type = type, .count = count};
    composite->parts = NEW_ARRAY(evaluator->arena, const Constant *, count);
    return composite;
}

/* A composite with a part that has no value has none either. */
static Constant *if_complete(Constant *composite)
{
    for (uint32_t i = 0; i < composite->count; i++)
        if (!composite->parts[i])
            return NULL;
    return composite;
}

/* A cooperative matrix, whose size is not known, has one part. */
static Constant *repeat(Evaluator *evaluator, Id type, const Constant *part)
{
    uint64_t count = constants_part_count(evaluator->constants, type);
    if (!part || count > UINT32_MAX)
        return NULL;
    Constant *composite = new_composite(evaluator, type, 1);
    composite->parts[0] = part;
    composite->repeated = true;
    composite->count = MAX((uint32_t)count, 1);
    return composite;
}

static const Constant *null_of(const Evaluator *evaluator, Id type)
{
    const Module *module = evaluator->module;
    return opcode_is_type(id_opcode(module, type)) ? evaluator->constants->values[id_slot(module, type)] : NULL;
}

static const Constant *make_null(Evaluator *evaluator, Id type)
{
    const Module *module = evaluator->module;
    Constant *null;
    if (id_opcode(module, type) == OpTypeStruct) {
        PartList members = parts_of(evaluator->arena, module, id_def(module, type));
        null = new_composite(evaluator, type, members.count);
        for (uint32_t i = 0; i < members.count; i++)
            null->parts[i] = null_of(evaluator, members.ids[i]);
        null = if_complete(null);
    } else if (type_element(module, type)) {
        null = repeat(evaluator, type, null_of(evaluator, type_element(module, type)));
    } else {
        null = new_scalar(evaluator, type, 0);
    }
    if (null)
        null->is_zero = true;
    return null;
}

static const Constant *specialize(Evaluator *evaluator, Inst inst, uint64_t bits)
{
    const Annotation *spec_id = find_decoration(evaluator->annotations, inst_result(inst), DecorationSpecId);
    uint32_t number = spec_id ? map_get(&evaluator->override_numbers, spec_id->operands[0]) : 0;
    if (number)
        bits = evaluator->overrides[number - 1].bits;
    return new_scalar(evaluator, inst_type(inst), inst_opcode(inst) == OpSpecConstant ? bits : bits != 0);
}

static const Constant *construct(Evaluator *evaluator, Inst inst)
{
    PartList constituents = parts_of(evaluator->arena, evaluator->module, inst);
    Constant *composite = new_composite(evaluator, inst_type(inst), constituents.count);
    for (uint32_t i = 0; i < constituents.count; i++)
        composite->parts[i] = constant_of(evaluator->constants, constituents.ids[i]);
    return if_complete(composite);
}

/* The words of an OpSpecConstantOp after its opcode. */
typedef struct Operation {
    Opcode opcode;
    Id type;
    const uint32_t *words;
    uint32_t count;
    const Constant *first, *second, *third; /* Those words as constants, where they are. */
} Operation;

/* A scalar stands for a vector of copies. */
static const Constant *lane(const Constant *value, uint32_t index)
{
    return value && value->count ? constant_part(value, index) : value;
}

static const Constant *apply_to_lane(Evaluator *evaluator, const Operation *operation, uint32_t index)
{
    const Constant *left = lane(operation->first, index);
    const Constant *right = operation->count > 1 ? lane(operation->second, index) : left;
    Id type = type_scalar(evaluator->module, operation->type);
    if (!left || !right)
        return NULL;
    if (operation->opcode == OpSelect)
        return left->bits ? right : lane(operation->third, index);
    ExprType result = scalar_expr_type(evaluator->module, type);
    Expr operands[] = {expr_bits(scalar_expr_type(evaluator->module, left->type), left->bits),
                       expr_bits(scalar_expr_type(evaluator->module, right->type), right->bits)};
    if (!has_meaning(KindOp, operation->opcode) || result.kind == EXPR_NONE)
        return NULL;
    Expr results[MOST_RESULTS];
    bool is_defined = meaning_evaluate(evaluator->arena, KindOp, operation->opcode, result, operands,
                                       MIN(operation->count, 2), results);
    return new_scalar(evaluator, type, is_defined ? results[0].bits : 0);
}

static const Constant *apply_by_component(Evaluator *evaluator, const Operation *operation)
{
    if (!operation->first->count)
        return apply_to_lane(evaluator, operation, 0);
    Constant *vector = new_composite(evaluator, operation->type, operation->first->count);
    for (uint32_t i = 0; i < vector->count; i++)
        vector->parts[i] = apply_to_lane(evaluator, operation, i);
    return if_complete(vector);
}

static const Constant *shuffle(Evaluator *evaluator, const Operation *operation)
{
    enum { COMPONENTS = VectorShuffle_Components - VectorShuffle_Vector1 };
    const uint32_t undefined = UINT32_MAX;
    const Constant *first = operation->first, *second = operation->second;
    if (!second)
        return NULL;
    Constant *vector = new_composite(evaluator, operation->type, operation->count - COMPONENTS);
    for (uint32_t i = 0; i < vector->count; i++) {
        uint32_t index = operation->words[COMPONENTS + i];
        if (index == undefined)
            vector->parts[i] = null_of(evaluator, type_element(evaluator->module, vector->type));
        else if (index < first->count)
            vector->parts[i] = constant_part(first, index);
        else
            vector->parts[i] = constant_part(second, index - first->count);
    }
    return if_complete(vector);
}

static const Constant *extract(const Operation *operation)
{
    const Constant *part = operation->first;
    for (uint32_t i = 1; part && i < operation->count; i++)
        part = constant_part(part, operation->words[i]);
    return part;
}

/* Copies the composites along the path, and shares the rest. */
static const Constant *insert(Evaluator *evaluator, const Operation *operation)
{
    enum { INDEXES = CompositeInsert_Indexes - CompositeInsert_Object };
    const Constant *result = operation->second, **place = &result;
    for (uint32_t i = INDEXES; i < operation->count; i++) {
        if (!*place || operation->words[i] >= (*place)->count)
            return NULL;
        Constant *copy = new_composite(evaluator, (*place)->type, (*place)->count);
        for (uint32_t part = 0; part < copy->count; part++)
            copy->parts[part] = constant_part(*place, part);
        *place = copy;
        place = &copy->parts[operation->words[i]];
    }
    *place = operation->first;
    return result;
}

/* One component of a bitcast's result, whose low bits come from the lower-numbered components. */
static const Constant *bitcast_lane(Evaluator *evaluator, const Operation *operation, uint32_t index)
{
    uint64_t from = type_width(evaluator->module, operation->first->type);
    uint64_t to = type_width(evaluator->module, operation->type), bits = 0;
    if (!from || !to || from > 64 || to > 64)
        return NULL;
    for (uint64_t filled = 0; filled < to; filled += from) {
        uint64_t start = index * to + filled;
        bits |= bits_or_zero(lane(operation->first, (uint32_t)(start / from))) >> start % from << filled;
    }
    return new_scalar(evaluator, type_scalar(evaluator->module, operation->type), bits);
}

static const Constant *bitcast(Evaluator *evaluator, const Operation *operation)
{
    if (!type_is_vector(evaluator->module, operation->type))
        return bitcast_lane(evaluator, operation, 0);
    uint32_t count = (uint32_t)constants_part_count(evaluator->constants, operation->type);
    Constant *vector = new_composite(evaluator, operation->type, count);
    for (uint32_t i = 0; i < count; i++)
        vector->parts[i] = bitcast_lane(evaluator, operation, i);
    return if_complete(vector);
}

static const Constant *operate(Evaluator *evaluator, Inst inst)
{
    enum { OPERANDS = SpecConstantOp_Opcode + 1 };
    const Constants *constants = evaluator->constants;
    Operation operation = {
        .opcode = inst[SpecConstantOp_Opcode],
        .type = inst_type(inst),
        .words = &inst[OPERANDS],
        .count = inst_size(inst) - OPERANDS,
        .first = constant_of(constants, inst_at(inst, OPERANDS)),
        .second = constant_of(constants, inst_at(inst, OPERANDS + 1)),
        .third = constant_of(constants, inst_at(inst, OPERANDS + 2)),
    };
    if (!operation.first)
        return NULL;
    if (operation.opcode == OpSelect && !operation.first->count)
        return operation.first->bits ? operation.second : operation.third;
    switch (operation.opcode) {
    case OpVectorShuffle: return shuffle(evaluator, &operation);
    case OpCompositeExtract: return extract(&operation);
    case OpCompositeInsert: return insert(evaluator, &operation);
    case OpBitcast: return bitcast(evaluator, &operation);
    default: return apply_by_component(evaluator, &operation);
    }
}

static const Constant *evaluate(Evaluator *evaluator, Inst inst)
{
    switch (inst_opcode(inst)) {
    case OpConstantTrue: return new_scalar(evaluator, inst_type(inst), 1);
    case OpConstantFalse: return new_scalar(evaluator, inst_type(inst), 0);
    case OpConstant: return new_scalar(evaluator, inst_type(inst), inst_number(inst, Constant_Value));
    case OpSpecConstantTrue: return specialize(evaluator, inst, 1);
    case OpSpecConstantFalse: return specialize(evaluator, inst, 0);
    case OpSpecConstant: return specialize(evaluator, inst, inst_number(inst, SpecConstant_Value));
    case OpUndef:
    case OpConstantNull: return null_of(evaluator, inst_type(inst));
    case OpConstantComposite:
    case OpSpecConstantComposite: return construct(evaluator, inst);
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT:
        return repeat(evaluator, inst_type(inst),
                      constant_of(evaluator->constants, inst[ConstantCompositeReplicateEXT_Value]));
    case OpSpecConstantOp: return operate(evaluator, inst);
    default: return opcode_is_type(inst_opcode(inst)) ? make_null(evaluator, inst_result(inst)) : NULL;
    }
}

const Constants *constants_evaluate(Arena *arena, const Annotations *annotations, const WhorlSpecBits *overrides,
                                    size_t override_count)
{
    const Module *module = annotations->module;
    Constants *constants = NEW(arena, Constants);
    constants->module = module;
    constants->values = NEW_ARRAY(arena, const Constant *, module->slot_count);

    Evaluator evaluator = {arena, module, annotations, constants, .overrides = overrides};
    evaluator.parts_left = ((uint64_t)module->word_count + MAX_INST_WORDS) * WHORL_MAX_EXPANSION;
    for (uint32_t i = 0; i < override_count; i++)
        *map_at(arena, &evaluator.override_numbers, overrides[i].spec_id) = i + 1;

    EACH_DECLARATION(inst, module) {
        evaluator.inst = inst;
        if (inst_opcode(inst) == OpTypeForwardPointer) {
            Id pointer = inst[TypeForwardPointer_PointerType];
            if (type_is_pointer(module, pointer))
                constants->values[id_slot(module, pointer)] = make_null(&evaluator, pointer);
        }
        const Constant *value = evaluate(&evaluator, inst);
        if (!value)
            continue;
        constants->values[id_slot(module, inst_result(inst))] = value;
        if (decoration_value(annotations, inst_result(inst), DecorationBuiltIn, 0) == BuiltInWorkgroupSize)
            constants->workgroup_size = inst_result(inst);
    }
    return constants;
}
