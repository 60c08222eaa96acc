/* Questions on types and constants, and making new ones through the builder. */
#include "spirv/optimize/globals.h"

#include "spirv/analysis/semantics.h"

static bool is_continued(const Optimizer *o, Id id)
{
    return opcode_is_continuation(inst_opcode(built_node(o->b, id)->next->words));
}

static bool is_only_stored(const Optimizer *o, const OptNode *type)
{
    uint32_t width = opt_type_width(o, type->id);
    if (type->opcode == OpTypeInt && (width == 8 || width == 16))
        return !opt_declares(o, width == 8 ? CapabilityInt8 : CapabilityInt16);
    return type->opcode == OpTypeFloat && width < 32 &&
           (opt_size(type) > TypeFloat_FloatingPointEncoding || !opt_declares(o, CapabilityFloat16));
}

static uint8_t type_traits(const Optimizer *o, const OptNode *type)
{
    const uint32_t *words = type->words;
    uint8_t traits = 0;
    switch (type->opcode) {
    case OpTypeVoid:
    case OpTypeBool:
    case OpTypeCooperativeMatrixKHR:
    case OpTypeCooperativeMatrixNV: return 0;
    case OpTypeInt:
    case OpTypeFloat: return is_only_stored(o, type) ? TRAIT_NO_VALUES : 0;
    case OpTypePointer:
    case OpTypeUntypedPointerKHR:
        return o->has_addresses || words[TypePointer_StorageClass] == StorageClassPhysicalStorageBuffer ? 0
                                                                                                        : TRAIT_OPAQUE;
    case OpTypeRuntimeArray: return TRAIT_NO_VALUES | o->nodes.items[words[TypeArray_ElementType]]->traits;
    case OpTypeVector:
    case OpTypeVectorIdEXT:
    case OpTypeMatrix:
    case OpTypeArray: return o->nodes.items[words[TypeArray_ElementType]]->traits;
    case OpTypeStruct:
        for (uint32_t index = TypeStruct_Members; index < opt_size(type); index++)
            traits |= o->nodes.items[words[index]]->traits;
        return is_continued(o, type->id) ? TRAIT_OPAQUE | TRAIT_NO_VALUES | TRAIT_VOLATILE : traits;
    default: return TRAIT_OPAQUE;
    }
}

static bool is_known_constant(const Optimizer *o, const OptNode *node)
{
    switch (node->opcode) {
    case OpConstantTrue:
    case OpConstantFalse:
    case OpConstantNull: return true;
    case OpConstant: return opt_type_width(o, node->type) <= 64;
    case OpConstantComposite:
        OPT_EACH_OPERAND(index, node) {
            const OptNode *part = opt_operand(o, node, index);
            if (!opt_is_known(part) && part->opcode != OpUndef)
                return false;
        }
        return opt_size(node) - ConstantComposite_Constituents == opt_part_count(o, node->type);
    default: return false;
    }
}

static ExprType find_expr_type(const Optimizer *o, Id type)
{
    uint32_t columns = opt_type_word(o, type, OpTypeMatrix, TypeMatrix_ColumnCount);
    Id column = columns ? opt_part_type(o, type, 0) : type, scalar = opt_component_type(o, column);
    /* The only scalar types that the optimizer makes are those of indices and of conditions. */
    ExprType found = scalar < o->module->bound                  ? scalar_expr_type(o->module, scalar)
                     : opt_type_opcode(o, scalar) == OpTypeInt  ? expr_int_type(opt_type_width(o, scalar))
                     : opt_type_opcode(o, scalar) == OpTypeBool ? expr_int_type(1)
                                                                : (ExprType){0};
    bool is_ordinary = found.kind != EXPR_FLOAT || (found.format <= FLOAT_DOUBLE && !o->has_float_modes);
    if (!is_ordinary || found.width > 64 || opt_lanes(o, column) > MOST_LANES || opt_type_has(o, type, TRAIT_NO_VALUES))
        return (ExprType){0};
    found.lanes = opt_lanes(o, column);
    found.columns = (uint16_t)columns;
    return found;
}

OptNode *opt_adopt(Optimizer *o, Id id, const uint8_t *kinds)
{
    uint32_t *words = built_node(o->b, id)->words;
    if (opcode_is_type(inst_opcode(words))) {
        OptType *type = NEW(o->arena, OptType);
        opt_define(o, &type->node, words, kinds);
        type->node.traits = type_traits(o, &type->node);
        type->expr = find_expr_type(o, id);
        return &type->node;
    }
    OptNode *node = NEW(o->arena, OptNode);
    opt_define(o, node, words, kinds);
    node->traits = is_known_constant(o, node) ? TRAIT_KNOWN : 0;
    return node;
}

OptNode *opt_declare(Optimizer *o, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    Id id = build_op(o->b, opcode, type, operands, count);
    if (id < o->nodes.count && o->nodes.items[id]->id)
        return opt_node(o, id);
    const BuildNode *built = built_node(o->b, id);
    return opt_adopt(o, id, arena_copy(o->arena, built_kinds(o->b, built), inst_size(built->words)));
}

uint32_t opt_type_width(const Optimizer *o, Id type)
{
    const OptNode *scalar = o->nodes.items[opt_component_type(o, type)];
    return scalar->opcode == OpTypeInt || scalar->opcode == OpTypeFloat ? scalar->words[TypeInt_Width] : 0;
}

uint32_t opt_part_count(const Optimizer *o, Id type)
{
    const OptNode *node = o->nodes.items[type];
    uint64_t length;
    switch (node->opcode) {
    case OpTypeStruct: return is_continued(o, type) ? 0 : opt_size(node) - TypeStruct_Members;
    case OpTypeVector:
    case OpTypeMatrix: return node->words[TypeVector_ComponentCount];
    case OpTypeArray:
        return opt_bits_of(o, opt_operand(o, node, TypeArray_Length), &length) && length <= INT32_MAX ? (uint32_t)length
                                                                                                      : 0;
    default: return 0;
    }
}

Id opt_part_type(const Optimizer *o, Id type, uint32_t index)
{
    const OptNode *node = o->nodes.items[type];
    switch (node->opcode) {
    case OpTypeStruct: return inst_at(node->words, TypeStruct_Members + index);
    case OpTypeVector:
    case OpTypeMatrix:
    case OpTypeArray:
    case OpTypeRuntimeArray: return node->words[TypeArray_ElementType];
    default: return 0;
    }
}

Id opt_pointer_type(Optimizer *o, uint32_t storage_class, Id pointee)
{
    return opt_declare(o, OpTypePointer, 0, WORDS(storage_class, pointee))->id;
}

Id opt_vector_type(Optimizer *o, Id component, uint32_t lanes)
{
    return opt_declare(o, OpTypeVector, 0, WORDS(component, lanes))->id;
}

bool opt_bits_of(const Optimizer *o, const OptNode *node, uint64_t *bits)
{
    if (!opt_is_known(node))
        return false;
    switch (node->opcode) {
    case OpConstant:
        *bits = inst_number(node->words, Constant_Value) & low_bits(opt_type_width(o, node->type));
        return true;
    case OpConstantComposite:
        if (!opt_lanes(o, node->type) || !opt_bits_of(o, opt_operand(o, node, ConstantComposite_Constituents), bits))
            return false;
        OPT_EACH_OPERAND(index, node) {
            uint64_t lane;
            if (!opt_bits_of(o, opt_operand(o, node, index), &lane) || lane != *bits)
                return false;
        }
        return true;
    default:
        *bits = node->opcode == OpConstantTrue;
        return opt_type_width(o, node->type) || opt_type_opcode(o, opt_component_type(o, node->type)) == OpTypeBool;
    }
}

bool opt_index_in(const Optimizer *o, const OptNode *node, Id type, uint32_t *index)
{
    uint64_t bits;
    if (!opt_bits_of(o, node, &bits) || bits >= opt_part_count(o, type) ||
        sign_extend(bits, opt_type_width(o, node->type)) < 0)
        return false;
    *index = (uint32_t)bits;
    return true;
}

OptNode *opt_undef(Optimizer *o, Id type)
{
    return opt_declare(o, OpUndef, type, NULL, 0);
}

OptNode *opt_number(Optimizer *o, Id type, uint64_t bits)
{
    uint32_t lanes = opt_lanes(o, type), words[MOST_LANES];
    if (opt_type_opcode(o, type) == OpTypeBool)
        return opt_declare(o, bits & 1 ? OpConstantTrue : OpConstantFalse, type, NULL, 0);
    if (!lanes)
        return opt_declare(o, OpConstant, type, words, build_literal(o->b, type, bits, words));
    assert(lanes <= MOST_LANES);
    Id component = opt_number(o, opt_component_type(o, type), bits)->id;
    for (uint32_t lane = 0; lane < lanes; lane++)
        words[lane] = component;
    return opt_declare(o, OpConstantComposite, type, words, lanes);
}

OptNode *opt_index(Optimizer *o, uint32_t number)
{
    return opt_number(o, opt_declare(o, OpTypeInt, 0, WORDS(32, 0))->id, number);
}

OptNode *opt_constant_part(Optimizer *o, const OptNode *constant, uint32_t index)
{
    if (constant->opcode == OpConstantComposite)
        return opt_operand(o, constant, ConstantComposite_Constituents + index);
    Id type = opt_part_type(o, constant->type, index);
    bool is_scalar = opt_expr_type(o, type).kind != EXPR_NONE && !opt_part_count(o, type);
    return constant->opcode == OpConstantNull && is_scalar ? opt_number(o, type, 0)
                                                           : opt_declare(o, constant->opcode, type, NULL, 0);
}

static Expr expr_of_constant(Optimizer *o, const OptNode *constant)
{
    ExprType type = opt_expr_type(o, constant->type);
    uint64_t bits;
    if (type.kind == EXPR_NONE || !opt_is_known(constant))
        return EXPR_FAILURE;
    if (!type.lanes)
        return opt_bits_of(o, constant, &bits) ? expr_bits(type, bits) : EXPR_FAILURE;
    uint32_t count = opt_part_count(o, constant->type);
    Expr *parts = NEW_UNSET(o->pass_arena, Expr, count);
    for (uint32_t index = 0; index < count; index++) {
        parts[index] = expr_of_constant(o, opt_constant_part(o, constant, index));
        if (expr_failed(parts[index]))
            return EXPR_FAILURE;
    }
    return expr_of_parts(type, parts);
}

static OptNode *constant_of_expr(Optimizer *o, Id type, Expr value)
{
    uint32_t count = opt_part_count(o, type), parts[MOST_LANES];
    if (!count)
        return value.is_known ? opt_number(o, type, value.bits) : NULL;
    for (uint32_t index = 0; index < count; index++) {
        Expr part = expr_part(&(Emitter){.arena = o->pass_arena}, value, index);
        const OptNode *constant = constant_of_expr(o, opt_part_type(o, type, index), part);
        if (!constant)
            return NULL;
        parts[index] = constant->id;
    }
    return opt_declare(o, OpConstantComposite, type, parts, count);
}

OptNode *opt_evaluate(Optimizer *o, const OptNode *node, OptNode *const *operands, uint32_t count)
{
    Expr arguments[MOST_MEANING_OPERANDS], results[MOST_RESULTS];
    bool is_pair = opt_type_opcode(o, node->type) == OpTypeStruct && opt_part_count(o, node->type) == MOST_RESULTS;
    Id first_type = is_pair ? opt_part_type(o, node->type, 0) : node->type;
    ExprType type = opt_expr_type(o, first_type);
    if (node->effects || opt_is_decorated(node) || count > MOST_MEANING_OPERANDS || type.kind == EXPR_NONE)
        return NULL;
    for (uint32_t index = 0; index < count; index++) {
        arguments[index] = expr_of_constant(o, operands[index]);
        if (expr_failed(arguments[index]))
            return NULL;
    }
    uint32_t opcode = node->set == KindOp ? node->opcode : node->words[ExtInst_Instruction];
    if (meaning_evaluate(o->pass_arena, node->set, opcode, type, arguments, count, results) != 1u + is_pair)
        return NULL;
    OptNode *first = constant_of_expr(o, first_type, results[0]);
    if (!is_pair || !first)
        return first;
    Id second_type = opt_part_type(o, node->type, 1);
    bool fits = same_expr_type(opt_expr_type(o, second_type), results[1].type);
    const OptNode *second = fits ? constant_of_expr(o, second_type, results[1]) : NULL;
    return second ? opt_declare(o, OpConstantComposite, node->type, WORDS(first->id, second->id)) : NULL;
}
