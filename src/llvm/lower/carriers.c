/* Looks up carriers.def, and finds what a module's annotations ask of the lowering as a whole. */
#include "llvm/lower/carriers.h"

#include "llvm/lower/lowering.h"

typedef struct CarrierRow {
    uint32_t value;
    uint8_t kind, carrier;
} CarrierRow;

#define DECORATION(name, carrier) {Decoration##name, KindDecoration, carrier},
#define MODE(name, carrier) {ExecutionMode##name, KindExecutionMode, carrier},
#define MEMORY_OPERAND(name, carrier) {MemoryAccess##name, KindMemoryAccess, carrier},
static const CarrierRow ROWS[] = {
#include "llvm/lower/carriers.def"
};
#undef DECORATION
#undef MODE
#undef MEMORY_OPERAND

static LlvmCarrier carrier_of(Kind kind, uint32_t value)
{
    for (const CarrierRow *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++)
        if (row->value == value && row->kind == kind)
            return (LlvmCarrier)row->carrier;
    return REFUSED;
}

LlvmCarrier carrier_of_decoration(uint32_t decoration)
{
    return carrier_of(KindDecoration, decoration);
}

LlvmCarrier carrier_of_mode(uint32_t mode)
{
    return carrier_of(KindExecutionMode, mode);
}

uint32_t memory_operands_with(LlvmCarrier carrier)
{
#define DECORATION(name, its_carrier)
#define MODE(name, its_carrier)
#define MEMORY_OPERAND(name, its_carrier) | (carrier == (its_carrier) ? MemoryAccess##name : 0u)
    return 0
#include "llvm/lower/carriers.def"
        ;
}

static uint64_t binding_of(const Lowering *l, Id variable)
{
    return pair_key(decoration_value(l->annotations, variable, DecorationDescriptorSet, 0) + 1,
                    decoration_value(l->annotations, variable, DecorationBinding, 0));
}

static bool is_buffer(Inst variable)
{
    return variable[Variable_StorageClass] == StorageClassStorageBuffer ||
           variable[Variable_StorageClass] == StorageClassUniform;
}

static void survey_buffer(Lowering *l, Inst variable)
{
    Id id = inst_result(variable), block = type_without_arrays(l->module, variable_data_type(l->module, variable));
    (*map_at(l->arena, &l->binding_counts, binding_of(l, id)))++;
    l->has_volatile_buffers |= lower_asks_volatile(l, decorations_of(l->annotations, id));
    for (uint32_t member = 0; member < type_member_count(l->module, block); member++)
        l->has_volatile_buffers |= lower_asks_volatile(l, member_decorations_of(l->annotations, block, member));
}

/* `width` is the first operand, which all that are carried by calls have. */
static void survey_annotation(Lowering *l, LlvmCarrier carrier, uint32_t width)
{
    if (carrier == BY_FLOAT_CALLS)
        l->widths_in_calls |= width;
    if (carrier == REFUSED)
        lower_fail(l, WHORL_UNSUPPORTED, "LLVM IR has no form for it");
}

static void survey_declaration(Lowering *l, Inst inst)
{
    switch (inst_opcode(inst)) {
    case OpConditionalCapabilityINTEL:
    case OpConditionalExtensionINTEL:
    case OpConditionalEntryPointINTEL: survey_annotation(l, REFUSED, 0); break;
    case OpExecutionMode:
    case OpExecutionModeId:
        survey_annotation(l, carrier_of_mode(inst[ExecutionMode_Mode]), inst_at(inst, ExecutionMode_Mode + 1));
        break;
    case OpDecorate:
    case OpDecorateId:
        survey_annotation(l, carrier_of_decoration(inst[Decorate_Decoration]), inst_at(inst, Decorate_Decoration + 1));
        break;
    case OpVariable:
    case OpUntypedVariableKHR:
        if (is_buffer(inst))
            survey_buffer(l, inst);
        break;
    default: break;
    }
}

void lower_survey_carriers(Lowering *l)
{
    l->only_stores_halves = l->is_shader && !lower_declares(l, CapabilityFloat16);
    EACH_DECLARATION(inst, l->module) {
        lower_begin(l, inst);
        survey_declaration(l, inst);
    }
}

bool lower_declares(const Lowering *l, uint32_t capability)
{
    EACH_DECLARATION(inst, l->module) {
        if (inst_opcode(inst) == OpMemoryModel)
            break;
        if (inst_opcode(inst) == OpCapability && spir_capability_gives(inst[Capability_Capability], capability))
            return true;
    }
    return false;
}

static uint32_t float_width(const Lowering *l, Id type)
{
    return type_scalar_kind(l->module, type) == OpTypeFloat ? type_width(l->module, type) : 0;
}

bool lower_needs_own_callee(const Lowering *l)
{
    bool is_conversion = inst_entry(l->inst)->inst_class == ClassConversion;
    EACH_ANNOTATION(decoration, decorations_of(l->annotations, inst_result(l->inst))) {
        bool is_in_name = is_conversion && (decoration->kind == DecorationFPRoundingMode ||
                                            decoration->kind == DecorationSaturatedConversion);
        if (!l->for_cpu && !is_in_name && decoration->kind != DecorationSpecId &&
            carrier_of_decoration(decoration->kind) == BY_CALL)
            return true;
    }
    return false;
}

bool lower_must_be_call(const Lowering *l)
{
    if (l->prefers_call && l->function && l->prefers_call(l->module, l->inst))
        return true;
    Opcode opcode = inst_opcode(l->inst);
    InstClass inst_class = (InstClass)inst_entry(l->inst)->inst_class;
    /* LLVM would turn a sum between two such conversions into a sum of halves, which the device may only store. */
    uint32_t widths = l->widths_in_calls | (opcode == OpFConvert && l->only_stores_halves ? 16 : 0);
    if (l->function && lower_needs_own_callee(l))
        return true;
    if (LIKELY(!widths) || !l->function || opcode == OpBitcast || opcode == OpSelect ||
        (inst_class != ClassArithmetic && inst_class != ClassConversion && inst_class != ClassRelationalAndLogical &&
         inst_class != ClassExtension))
        return false;
    uint32_t used = float_width(l, inst_type(l->inst));
    for (uint32_t at = inst_first_operand(l->inst); at < inst_size(l->inst); at++)
        used |= kind_is_id((Kind)l->kinds[at]) ? float_width(l, lower_operand_type(l, at)) : 0;
    return used & widths;
}

bool lower_hides_address(const Lowering *l, Inst variable)
{
    Id id = inst_result(variable), type = variable_data_type(l->module, variable);
    Id initializer = type ? variable_initializer(variable) : 0;
    uint32_t storage_class = variable[Variable_StorageClass];
    const Lowered *held = lowered(l, type);
    if (l->for_cpu || held->has_handle)
        return false;
    /* LLVM would rely on a default, and split the variable or drop an access past its end. */
    if ((storage_class != StorageClassFunction && initializer && lowered(l, initializer)->specialized &&
         lir_is_aggregate(details_of(l, held)->stored)) ||
        (!l->is_shader && held->has_opaque_length))
        return true;
    /* LLVM takes it that two globals never overlap. Workgroup blocks all do. */
    return l->is_shader && storage_class != StorageClassFunction &&
           (has_decoration(l->annotations, id, DecorationAliased) ||
            (is_buffer(variable) && map_get(&l->binding_counts, binding_of(l, id)) > 1) ||
            (storage_class == StorageClassWorkgroup && l->workgroup_blocks));
}
