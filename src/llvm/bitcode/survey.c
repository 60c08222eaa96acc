/* Finds and numbers all that the module's tables must hold. */
#include "llvm/bitcode/writer.h"

uint32_t bitcode_intern(BitcodeWriter *w, RecordSet *set, Str record)
{
    uint32_t *number = str_map_intern(w->arena, &set->numbers, &record);
    if (!*number) {
        vec_push(w->arena, &set->records, record);
        *number = set->records.count;
    }
    return *number;
}

static LirValue *mask_of(BitcodeWriter *w, const LirValue *shuffle)
{
    uint32_t count = lir_lanes_of(shuffle->type);
    LirValue **lanes = NEW_UNSET(w->scratch, LirValue *, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = shuffle->mask[i] < 0 ? lir_poison(w->lir, w->lir->i32) : lir_i32(w->lir, (uint32_t)shuffle->mask[i]);
    return lir_aggregate(w->lir, lir_vector_type(w->lir, w->lir->i32, count), lanes);
}

static void survey_operand(BitcodeWriter *w, LirValue *operand)
{
    if (!operand->block && operand->op != LIR_PARAMETER)
        bitcode_survey_constant(w, operand);
}

/* The constant that LLVM has as an operand, and LIR in a field or not at all. */
static void survey_implied_operand(BitcodeWriter *w, const LirValue *inst, LirValue *constant)
{
    bitcode_survey_constant(w, constant);
    numbered(w, inst)->implied = constant->id;
}

static void survey_instruction(BitcodeWriter *w, LirValue *inst)
{
    for (uint32_t i = 0; i < inst->count; i++)
        survey_operand(w, lir_operand(inst, i));
    if (inst->op == LIR_SHUFFLE) {
        survey_implied_operand(w, inst, mask_of(w, inst));
    } else if (inst->op == LIR_ALLOCA) {
        survey_implied_operand(w, inst, lir_i32(w->lir, 1));
    } else if (inst->op == LIR_INTRINSIC) {
        numbered(w, inst)->intrinsic = bitcode_declare_intrinsic(w, inst);
        numbered(w, inst)->attributes = bitcode_intrinsic_attributes(w, inst);
    } else if (inst->op == LIR_CALL && !lir_callee(inst)) {
        survey_operand(w, lir_current(inst->callee));
        bitcode_type_of_call(w, inst);
    }
    if (inst->flags & LIR_NONTEMPORAL)
        lir_attach(w->lir, inst, STR("nontemporal"), w->nontemporal);
    if (inst->attachments)
        bitcode_survey_attachments(w, inst);
}

static void survey_function(BitcodeWriter *w, LirFunction *function)
{
    numbered(w, &function->value)->attributes = bitcode_passing_attributes(w, function);
    bitcode_function_attributes(w, function);
    bitcode_survey_attachments(w, &function->value);
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_INST(inst, block)
            survey_instruction(w, inst);
    VEC_EACH(LirDebugRecord, record, &function->records) {
        survey_operand(w, bitcode_recorded_value(w, record));
        bitcode_record_intrinsic(w, record);
    }
    arena_clear(w->scratch);
}

static void number_symbols(BitcodeWriter *w)
{
    uint32_t count = 0;
    VEC_EACH(LirGlobal *, global, &w->lir->globals)
        numbered(w, &(*global)->value)->number = count++;
    VEC_EACH(LirFunction *, function, &w->lir->functions)
        numbered(w, &(*function)->value)->number = count++;
    w->first_intrinsic = count;
    count += w->intrinsics.count;
    VEC_EACH(LirValue *, constant, &w->constants)
        numbered(w, *constant)->number = count++;
    w->first_local = count;
}

void bitcode_survey(BitcodeWriter *w)
{
    const LirMeta *one = lir_meta_i32(w->lir, 1);
    w->nontemporal = lir_meta_tuple(w->lir, &one, 1);
    bitcode_survey_debug(w);
    w->meta_numbers = NEW_ARRAY(w->arena, uint32_t, w->lir->meta_count);
    bitcode_make_room(w);
    VEC_EACH(LirGlobal *, global, &w->lir->globals) {
        if ((*global)->initializer)
            bitcode_survey_constant(w, lir_current((*global)->initializer));
        bitcode_survey_attachments(w, &(*global)->value);
    }
    VEC_EACH(LirFunction *, function, &w->lir->functions)
        survey_function(w, *function);
    bitcode_survey_metadata(w);
    number_symbols(w);
}

void bitcode_make_room(BitcodeWriter *w)
{
    vec_extend(w->arena, &w->values, w->lir->value_count);
}
