/* Constants, and the value of any id.
 *
 * Some of SPIR-V's constants are none to LLVM: those that specialization can change, samplers, cooperative matrices,
 * and whatever is computed from those or from addresses. They are deferred: each function that uses one computes it at
 * its start, and only a global's initializer takes the default. So is a variable whose address is hidden. */
#include "llvm/lower/lowering.h"

LirValue *lower_undefined(Lowering *l, Id type, LirType form)
{
    return l->for_cpu || lowered(l, type)->has_handle ? lir_undef(l->lir, form) : lir_zero(l->lir, form);
}

LirValue *lower_string(Lowering *l, Str string)
{
    LirValue *bytes = lir_bytes(l->lir, (Str){string.data, string.size + 1});
    LirGlobal *global = lir_global_new(l->lir, lower_unique_name(l, STR(".str")), bytes->type,
                                       spir_space_of(StorageClassUniformConstant));
    global->initializer = bytes;
    global->linkage = LIR_PRIVATE;
    global->constant = global->unnamed_address = true;
    return &global->value;
}

static bool is_scalar(LirType type)
{
    return type->kind == LIR_TYPE_INT || type->kind == LIR_TYPE_FLOAT;
}

static LirValue *literal_constant(Lowering *l, LirType type)
{
    Inst inst = l->inst;
    if (!is_scalar(type))
        lower_refuse(l, "its type is no number");
    if (type->width <= 64)
        return lir_int(l->lir, type, inst_number(inst, Constant_Value));
    uint64_t *words = NEW_ARRAY(l->scratch, uint64_t, (type->width + 63) / 64);
    for (uint32_t i = 0; i < (type->width + 63) / 64; i++)
        words[i] = inst_number(inst, Constant_Value + 2 * i);
    return lir_wide_int(l->lir, type, words);
}

/* A value that spirv/analysis/constants.h has worked out, in the form of `type`. */
static LirValue *evaluated(Lowering *l, const Constant *constant, LirType type)
{
    if (is_scalar(type))
        return lir_int(l->lir, type, constant->bits);
    if (constant->is_zero || constant->count != type->count || !(lir_is_vector(type) || lir_is_aggregate(type)))
        return lir_zero(l->lir, type);
    uint32_t known = map_get(&l->constant_index, (uintptr_t)constant);
    if (known && l->evaluated.items[known - 1]->type == type)
        return l->evaluated.items[known - 1];
    lower_check_size(l, constant->count);
    LirValue **parts = NEW_UNSET(l->scratch, LirValue *, constant->count);
    for (uint32_t i = 0; i < constant->count; i++)
        parts[i] = evaluated(l, constant_part(constant, i), lir_member_type(type, i));
    LirValue *value = lir_aggregate(l->lir, type, parts);
    vec_push(l->arena, &l->evaluated, value);
    *map_at(l->arena, &l->constant_index, (uintptr_t)constant) = l->evaluated.count;
    return value;
}

static LirValue *data_constant(Lowering *l, LirType type)
{
    Str bytes = {(const char *)&l->inst[ConstantDataKHR_Data], (inst_size(l->inst) - ConstantDataKHR_Data) * 4u};
    if (type->kind != LIR_TYPE_ARRAY || !is_scalar(type->element) || type->element->size > 8 || type->size > bytes.size)
        lower_refuse(l, "its data do not fill its type");
    LirValue **elements = NEW_UNSET(l->scratch, LirValue *, type->count);
    for (uint64_t i = 0; i < type->count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, bytes.data + i * type->element->size, type->element->size);
        elements[i] = lir_int(l->lir, type->element, bits);
    }
    return lir_aggregate(l->lir, type, elements);
}

/* Lowers a constant as the ordinary instruction that computes the same. */
static LirValue *lower_as(Lowering *l, Opcode opcode, uint32_t first_operand)
{
    Inst inst = l->inst;
    const uint8_t *kinds = l->kinds;
    const Entry *entry = opcode_entry(opcode);
    uint32_t head = inst_first_operand(inst), size = head + inst_size(inst) - first_operand;
    if (!entry || !(entry->flags & ENTRY_HAS_TYPE) || opcode_is_constant(opcode) || opcode == OpExtInst)
        lower_refuse(l, "its operation computes no value");
    uint32_t *words = NEW_UNSET(l->scratch, uint32_t, size);
    uint8_t *word_kinds = NEW_UNSET(l->scratch, uint8_t, size + 8);
    memcpy(words, inst, head * sizeof *words);
    memcpy(words + head, inst + first_operand, (size - head) * sizeof *words);
    words[0] = inst_header(opcode, size);
    if (inst_decode(words, (DecodeHints){0}, word_kinds).fault != DECODE_OK)
        lower_refuse(l, "its operands do not suit its operation");
    l->inst = words;
    l->kinds = word_kinds;
    LirValue *value = lower_operation(l);
    l->inst = inst;
    l->kinds = kinds;
    return value;
}

static LirValue *specialization_call(Lowering *l)
{
    Id id = inst_result(l->inst);
    LirValue *number = lir_i32(l->lir, decoration_value(l->annotations, id, DecorationSpecId, 0));
    LirValue *operands[] = {number, lowered(l, id)->value};
    return lower_builtin_call(l, (LirSpirv){.set = KindOp, .opcode = OpSpecConstant}, operands[1]->type, operands,
                              (Id[]){0, inst_type(l->inst)}, COUNT_OF(operands));
}

static LirValue *compose(Lowering *l)
{
    Str postfix = lower_matrix_postfix(l);
    if (!postfix.size || inst_size(l->inst) != ConstantComposite_Constituents + 1)
        return lower_as(l, OpCompositeConstruct, ConstantComposite_Constituents);
    return lower_unmangled_call(l, (LirSpirv){.set = KindOp, .opcode = OpCompositeConstruct},
                                arena_format(l->scratch, SPIR_PREFIX "ConstantComposite%.*s", STR_ARG(postfix)),
                                lower_operand(l, ConstantComposite_Constituents));
}

/* In a function this makes instructions, and outside any a constant expression. */
static LirValue *compute(Lowering *l)
{
    switch (inst_opcode(l->inst)) {
    case OpSpecConstantTrue:
    case OpSpecConstantFalse:
    case OpSpecConstant: return specialization_call(l);
    case OpSpecConstantOp: return lower_as(l, l->inst[SpecConstantOp_Opcode], SpecConstantOp_Opcode + 1);
    case OpConstantComposite:
    case OpSpecConstantComposite: return compose(l);
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT:
        return lower_as(l, OpCompositeConstructReplicateEXT, ConstantComposite_Constituents);
    case OpConstantSampler: return lower_sampler(l);
    case OpVariable:
    case OpUntypedVariableKHR: return lower_opaque_copy(l, lowered(l, inst_result(l->inst))->value, inst_type(l->inst));
    default: return lower_builtin(l);
    }
}

static void inherit_from_operands(Lowering *l, Lowered *result)
{
    EACH_ID_USE(index, l->module, l->inst) {
        const Lowered *operand = lowered(l, l->inst[index]);
        if (index > 1 && !operand->value && !details_of(l, operand)->type &&
            id_opcode(l->module, l->inst[index]) != OpString)
            lower_refuse(l, "an operand is not defined before it");
        result->deferred |= operand->deferred;
        result->specialized |= operand->specialized && operand->value;
    }
}

static LirValue *derived_constant(Lowering *l, Lowered *result, LirType type)
{
    const Constant *constant = constant_of(l->constants, inst_result(l->inst));
    inherit_from_operands(l, result);
    if (type->kind == LIR_TYPE_TARGET) {
        result->deferred = true;
        return lir_undef(l->lir, type);
    }
    if (inst_opcode(l->inst) != OpSpecConstantOp)
        return compute(l);
    result->deferred |= !constant;
    return constant ? evaluated(l, constant, type) : compute(l);
}

static LirValue *scalar_specialization(Lowering *l, Lowered *result, LirType type)
{
    Id id = inst_result(l->inst);
    const Constant *constant = constant_of(l->constants, id);
    result->specialized = result->deferred = !l->for_cpu && has_decoration(l->annotations, id, DecorationSpecId);
    return constant && is_scalar(type) && type->width <= 64 ? evaluated(l, constant, type) : literal_constant(l, type);
}

static LirValue *function_address(Lowering *l, LirType type)
{
    const Function *function = function_by_id(&l->functions, l->inst[ConstantFunctionPointerINTEL_Function]);
    if (!function || l->for_cpu)
        lower_fail(l, WHORL_UNSUPPORTED, "this function's address cannot be taken");
    return lir_cast(&l->b, LIR_ADDRSPACECAST, &lower_declare_function(l, function)->value, type);
}

static LirValue *constant_value(Lowering *l, Lowered *result)
{
    LirType type = lower_result_type(l);
    switch (inst_opcode(l->inst)) {
    case OpConstantTrue: return lir_int(l->lir, l->lir->i1, true);
    case OpConstantFalse: return lir_int(l->lir, l->lir->i1, false);
    case OpConstant: return literal_constant(l, type);
    case OpConstantNull: return lir_zero(l->lir, type);
    case OpUndef: return lower_undefined(l, inst_type(l->inst), type);
    case OpConstantDataKHR: return data_constant(l, type);
    case OpConstantFunctionPointerINTEL: return function_address(l, type);
    case OpSpecConstantTrue:
    case OpSpecConstantFalse:
    case OpSpecConstant: return scalar_specialization(l, result, type);
    case OpConstantComposite:
    case OpSpecConstantComposite:
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT:
    case OpSpecConstantOp: return derived_constant(l, result, type);
    default:
        inherit_from_operands(l, result);
        result->deferred = true;
        return lir_undef(l->lir, type);
    }
}

void lower_constant(Lowering *l, Inst inst)
{
    Lowered *result = lowered(l, inst_result(inst));
    result->value = constant_value(l, result);
}

static bool is_pending(const Lowering *l, Id id)
{
    return lowered(l, id)->deferred && lowered(l, id)->owner != l->function;
}

/* Computes a deferred constant, after those that it is made of, at the start of the function. */
static void compute_in_prologue(Lowering *l, Id wanted)
{
    Inst inst = l->inst;
    const uint8_t *kinds = l->kinds;
    LirBuilder builder = l->b;
    LirBlock *entry = l->function->first;
    l->b = (LirBuilder){l->lir, entry, l->prologue_end ? l->prologue_end->next : entry->first};
    Words stack = {0};
    vec_push(l->scratch, &stack, wanted);
    while (stack.count) {
        Id id = vec_last(&stack);
        uint32_t height = stack.count;
        if (is_pending(l, id)) {
            lower_begin(l, id_def(l->module, id));
            EACH_ID_USE(index, l->module, l->inst) {
                if (!is_pending(l, l->inst[index]))
                    continue;
                if (id_def(l->module, l->inst[index]) >= l->inst)
                    lower_refuse(l, "an operand is not defined before it");
                vec_push(l->scratch, &stack, l->inst[index]);
            }
            if (stack.count > height)
                continue;
            LirValue *local = compute(l);
            own_details(l, lowered(l, id))->local = local;
            lowered(l, id)->owner = l->function;
        }
        stack.count--;
    }
    l->prologue_end = l->b.before ? l->b.before->previous : entry->last;
    l->inst = inst;
    l->kinds = kinds;
    l->b = builder;
}

LirValue *lower_value(Lowering *l, Id id)
{
    Lowered *found = lowered(l, id);
    if (UNLIKELY(found->deferred) && l->function) {
        if (found->owner != l->function)
            compute_in_prologue(l, id);
        return details_of(l, found)->local;
    }
    if (!found->value || (found->owner && found->owner != l->function && !found->deferred))
        lower_refuse(l, "an operand is no value, or is not defined before it");
    if (found->details)
        own_details(l, found)->zeroing = NULL;
    return found->is_hidden ? details_of(l, found)->local : found->value;
}
