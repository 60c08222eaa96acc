/* Finds the pointers and handles that a shader cannot have as they stand, and all that they are computed from. */
#include "llvm/lift/shader/choices.h"
#include "llvm/lir/flow.h"

enum { MOST_CONSTANTS = 8, MOST_SET_BITS = 3, MOST_DEPTH = 4 };

static bool is_handle(const ChoiceRemover *c, LirType type)
{
    return type->kind == LIR_TYPE_TARGET && shader_is_descriptor_type(spir_type_opcode(type->name)) &&
           !legalize_states(c->f->l, CapabilityBindlessTextureNV);
}

static bool is_resource(const ChoiceRemover *c, const LirValue *value)
{
    return shader_is_logical(value->type) || is_handle(c, value->type);
}

/* The lifter makes such an address anew for each use. */
static bool is_lazy_address(const LirValue *inst)
{
    return inst->op == LIR_GEP || inst->op == LIR_BITCAST || inst->op == LIR_ADDRSPACECAST ||
           lir_is_spirv(inst, KindOp, OpAccessChain) || lir_is_spirv(inst, KindOp, OpInBoundsAccessChain);
}

/* Whether it makes a pointer or a handle from its operands alone, so that a copy anywhere gives the same. */
static bool is_derivation(const ChoiceRemover *c, const LirValue *inst)
{
    static const uint16_t OPCODES[] = {
        OpSampledImage,
        OpImage,
        OpImageTexelPointer,
        OpUntypedImageTexelPointerEXT,
        OpRawAccessChainNV,
        OpBufferPointerEXT,
        OpUntypedAccessChainKHR,
        OpUntypedInBoundsAccessChainKHR,
        OpUntypedPtrAccessChainKHR,
        OpUntypedInBoundsPtrAccessChainKHR,
    };
    if (!inst->block || !inst->count || !is_resource(c, inst))
        return false;
    if (inst->op == LIR_LOAD || lir_is_spirv(inst, KindOp, OpLoad))
        return lir_operand(inst, 0)->type->space == spir_space_of(StorageClassUniformConstant);
    for (size_t i = 0; i < COUNT_OF(OPCODES); i++)
        if (lir_is_spirv(inst, KindOp, OPCODES[i]))
            return true;
    return is_lazy_address(inst);
}

/* Offsets. */

static bool add_constant(ChoiceRemover *c, LirValues *set, LirValue *constant)
{
    VEC_EACH(LirValue *, known, set)
        if (*known == constant)
            return true;
    vec_push(c->arena, set, constant);
    return constant->op == LIR_INT && set->count <= MOST_CONSTANTS;
}

static bool add_submasks(ChoiceRemover *c, LirValues *set, LirType type, uint64_t mask)
{
    if (__builtin_popcountll(mask) > MOST_SET_BITS)
        return false;
    bool fits = add_constant(c, set, lir_zero(c->lir, type));
    for (uint64_t bits = mask; bits; bits = (bits - 1) & mask)
        fits &= add_constant(c, set, lir_int(c->lir, type, bits));
    return fits;
}

/* Adds every value that an integer may have. False if they may be many. */
static bool add_possible_values(ChoiceRemover *c, LirValues *set, LirValue *value, unsigned depth)
{
    LirType type = value->type;
    if (value->op == LIR_INT)
        return add_constant(c, set, value);
    if (depth > MOST_DEPTH || type->kind != LIR_TYPE_INT)
        return false;
    if (value->op == LIR_SELECT)
        return add_possible_values(c, set, lir_operand(value, 1), depth + 1) &&
               add_possible_values(c, set, lir_operand(value, 2), depth + 1);
    if (!lir_is_binary(value->op))
        return false;
    LirValues left = {0}, right = {0};
    if (!add_possible_values(c, &right, lir_operand(value, 1), depth + 1))
        return false;
    if (add_possible_values(c, &left, lir_operand(value, 0), depth + 1)) {
        LirBuilder folder = {c->lir};
        bool fits = true;
        for (uint32_t i = 0; fits && i < left.count * right.count; i++)
            fits = add_constant(
                c, set, lir_binary(&folder, value->op, left.items[i / right.count], right.items[i % right.count]));
        return fits;
    }
    uint64_t number = right.items[0]->bits;
    if (right.count > 1 || (value->op != LIR_AND && number >= type->width))
        return false;
    if (value->op == LIR_ASHR && number == type->width - 1)
        return add_constant(c, set, lir_zero(c->lir, type)) && add_constant(c, set, lir_int(c->lir, type, UINT64_MAX));
    if (value->op == LIR_LSHR)
        return add_submasks(c, set, type, low_bits(type->width - (uint32_t)number));
    return value->op == LIR_AND && add_submasks(c, set, type, number);
}

static LirValues possible_values(ChoiceRemover *c, LirValue *value)
{
    LirValues set = {0};
    return add_possible_values(c, &set, value, 0) ? set : (LirValues){0};
}

/* LLVM writes a choice between two parts of a variable as an offset that is chosen. An access chain can follow that
 * only where it moves by whole elements of the variable's own array. */
static bool has_chosen_offset(ChoiceRemover *c, const LirValue *inst)
{
    if (inst->op != LIR_GEP || inst->count != 2 || inst->pointee != c->lir->i8 || !shader_is_logical(inst->type) ||
        !lir_operand(inst, 1)->block)
        return false;
    LirValue *offset = lir_operand(inst, 1), *root = lir_operand(inst, 0);
    if (!is_choice(offset) && !possible_values(c, offset).count)
        return false;
    for (unsigned depth = 0; root->op == LIR_GEP && depth < MOST_DEPTH; depth++)
        root = lir_operand(root, 0);
    return (root->op != LIR_GLOBAL && root->op != LIR_ALLOCA) || !shader_moves_by_elements(c->f, root, offset);
}

/* Tracking. */

static bool is_variable_pointer(const ChoiceRemover *c, const LirValue *choice)
{
    uint32_t space = choice->type->space;
    return shader_is_logical(choice->type) && lir_attachment(choice, SPIR_TYPE) &&
           ((space == spir_space_of(StorageClassStorageBuffer) &&
             legalize_states(c->f->l, CapabilityVariablePointersStorageBuffer)) ||
            (space == spir_space_of(StorageClassWorkgroup) && legalize_states(c->f->l, CapabilityVariablePointers)));
}

static void rebuild(ChoiceRemover *c, LirValues *pending, LirValue *value)
{
    if (!lir_at(&c->values, value)->is_rebuilt)
        vec_push(c->arena, pending, value);
    lir_at(&c->values, value)->is_rebuilt = true;
}

/* Besides choices: a handle or a pointer that is used in another block, which structuring might put in a variable. */
static LirValues find_illegal(ChoiceRemover *c, const LirFunction *function)
{
    LirValues illegal = {0};
    LIR_EACH_BLOCK(block, function) {
        LIR_EACH_INST(inst, block) {
            if (has_chosen_offset(c, inst)) {
                lir_at(&c->values, inst)->splits_offset = true;
                rebuild(c, &illegal, inst);
            } else if (is_choice(inst) && is_resource(c, inst) && !is_variable_pointer(c, inst)) {
                rebuild(c, &illegal, inst);
            }
            for (uint32_t i = 0; i < inst->count && !is_choice(inst); i++) {
                LirValue *operand = lir_operand(inst, i);
                if (operand->block != block && !is_lazy_address(operand) && is_derivation(c, operand))
                    rebuild(c, &illegal, operand);
            }
        }
    }
    return illegal;
}

static void track(ChoiceRemover *c, LirValues *pending, LirValue *value)
{
    TrackedValue *tracked = lir_at(&c->values, value);
    if (!tracked->is_tracked)
        vec_push(c->arena, pending, value);
    tracked->is_tracked = true;
}

/* A product keeps its factor, from which the lifter knows the stride. */
static void track_offset(ChoiceRemover *c, LirValues *pending, LirValue *offset)
{
    if (!offset->block)
        return;
    lir_at(&c->values, offset)->constants = possible_values(c, offset);
    if (lir_at(&c->values, offset)->constants.count || is_choice(offset) || offset->op == LIR_MUL ||
        offset->op == LIR_SHL)
        track(c, pending, offset);
}

static void track_operands(ChoiceRemover *c, LirValues *pending, const LirValue *inst)
{
    const TrackedValue *tracked = lir_at(&c->values, inst);
    for (uint32_t i = is_choice(inst) ? first_option(inst) : 0; i < inst->count && !tracked->constants.count; i++) {
        LirValue *operand = lir_operand(inst, i);
        if (is_derivation(c, operand))
            track(c, pending, operand);
        else if (operand->type->kind == LIR_TYPE_INT && (tracked->splits_offset || is_choice(inst)))
            track_offset(c, pending, operand);
    }
}

bool choices_find_tracked(ChoiceRemover *c, const LirFunction *function)
{
    LirValues rebuilt = find_illegal(c, function), pending = {0};
    if (!rebuilt.count)
        return false;
    LirUsers users = lir_find_users(c->arena, function);
    while (rebuilt.count) {
        LirValue *value = vec_pop(&rebuilt);
        LirValues its_users = lir_users_of(&users, value);
        track(c, &pending, value);
        VEC_EACH(LirValue *, user, &its_users) {
            if (lir_is_terminator((*user)->op))
                return false;
            if (is_choice(*user) || is_derivation(c, *user))
                rebuild(c, &rebuilt, *user);
        }
    }
    while (pending.count)
        track_operands(c, &pending, vec_pop(&pending));
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_INST(inst, block)
            if (lir_get(&c->values, inst).is_tracked)
                vec_push(c->arena, &c->tracked, inst);
    return true;
}
