/* Decoding an instruction's words into operands, by the grammar. */
#include "spirv/module/inst.h"

const uint32_t NO_INST[17] = {1u << 16 | OpNop};

void words_push_string(Arena *arena, Words *words, Str string)
{
    uint32_t count = string_words(string);
    vec_reserve(arena, words, count);
    words->items[words->count + count - 1] = 0;
    if (string.size)
        memcpy(&words->items[words->count], string.data, string.size);
    words->count += count;
}

bool opcode_may_be_specialized(Opcode opcode)
{
    static const uint16_t ranges[][2] = {
        {OpAccessChain, OpPtrAccessChain},
        {OpInBoundsPtrAccessChain, OpInBoundsPtrAccessChain},
        {OpVectorShuffle, OpVectorShuffle},
        {OpCompositeExtract, OpCompositeInsert},
        {OpConvertFToU, OpConvertPtrToU},
        {OpConvertUToPtr, OpGenericCastToPtr},
        {OpBitcast, OpFMod},
        {OpLogicalEqual, OpSLessThanEqual},
        {OpShiftRightLogical, OpNot},
        {OpCooperativeMatrixLengthKHR, OpCooperativeMatrixLengthKHR},
        {OpCooperativeMatrixLengthNV, OpCooperativeMatrixLengthNV},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (opcode >= ranges[i][0] && opcode <= ranges[i][1])
            return true;
    }
    return false;
}

typedef struct Decoder {
    Inst inst;
    uint8_t *kinds;
    uint32_t at, size;
    DecodeHints hints;
    Decoded result;
} Decoder;

static bool decode_operands(Decoder *d, const OperandInfo *operands, uint32_t count);

static bool fault(Decoder *d, DecodeFault fault, uint32_t index, const OperandInfo *operand, Kind kind)
{
    d->result = (Decoded){fault, index, operand, kind};
    return false;
}

static bool take(Decoder *d, const OperandInfo *operand, Kind kind, uint32_t words)
{
    if (words > d->size - d->at)
        return fault(d, DECODE_MISSING_OPERAND, d->size, operand, kind);
    d->kinds[d->at++] = (uint8_t)kind;
    while (--words)
        d->kinds[d->at++] = KindContinued;
    return true;
}

static bool take_rest(Decoder *d, Kind kind)
{
    while (d->at < d->size)
        d->kinds[d->at++] = (uint8_t)kind;
    return true;
}

/* The operands that the entry named by word `index` brings with it. */
static bool decode_entry(Decoder *d, Kind kind, uint32_t value, uint32_t index)
{
    const Entry *entry = entry_by_value(kind, value);
    if (!entry)
        return fault(d, DECODE_UNKNOWN_VALUE, index, NULL, kind);
    return entry->operands.count == 0 || decode_operands(d, entry_operands(entry), entry->operands.count);
}

static bool decode_extended_instruction(Decoder *d, uint32_t index)
{
    Kind set = d->hints.set;
    if (kind_category(set) != CATEGORY_INSTRUCTIONS)
        return take_rest(d, set == KindIdRef ? KindIdRef : KindUnknown);
    const Entry *entry = entry_by_value(set, d->inst[index]);
    if (entry && !decode_operands(d, entry_operands(entry), entry->operands.count))
        return false;
    if (entry && d->at == d->size)
        return true;
    /* A later revision of a non-semantic set may add instructions and operands, and all of them are ids. */
    if (str_starts_with(str_of(kind_name(set)), "NonSemantic."))
        return take_rest(d, KindIdRef);
    return entry ? fault(d, DECODE_EXTRA_WORDS, d->at, NULL, set) : fault(d, DECODE_UNKNOWN_VALUE, index, NULL, set);
}

static bool decode_spec_constant_operation(Decoder *d, uint32_t index)
{
    enum { TYPE_AND_RESULT = 2 };
    const Entry *entry = opcode_entry(d->inst[index]);
    if (!entry || !opcode_may_be_specialized(entry->value))
        return fault(d, DECODE_UNKNOWN_VALUE, index, NULL, KindOp);
    return decode_operands(d, entry_operands(entry) + TYPE_AND_RESULT, entry->operands.count - TYPE_AND_RESULT);
}

static bool decode_operand(Decoder *d, const OperandInfo *operand)
{
    Kind kind = (Kind)operand->kind;
    uint32_t index = d->at, left = d->size - index;
    switch (kind) {
    case KindLiteralString: {
        const char *start = (const char *)&d->inst[index], *end = memchr(start, 0, 4 * (size_t)left);
        if (!end)
            return fault(d, DECODE_ENDLESS_STRING, index, operand, kind);
        return take(d, operand, kind, (uint32_t)(end - start) / 4 + 1);
    }
    case KindLiteralContextDependentNumber:
        return take(d, operand, kind, d->hints.number_words ? d->hints.number_words : left);
    case KindPairLiteralIntegerIdRef:
        return take(d, operand, KindLiteralContextDependentNumber, MAX(d->hints.number_words, 1)) &&
               take(d, operand, KindIdRef, 1);
    case KindPairIdRefLiteralInteger:
    case KindPairIdRefIdRef:
        return take(d, operand, KindIdRef, 1) &&
               take(d, operand, kind == KindPairIdRefIdRef ? KindIdRef : KindLiteralInteger, 1);
    default: d->kinds[d->at++] = (uint8_t)kind;
    }
    if (kind == KindLiteralExtInstInteger)
        return decode_extended_instruction(d, index);
    if (kind == KindLiteralSpecConstantOpInteger)
        return decode_spec_constant_operation(d, index);
    if (kind_category(kind) == CATEGORY_ENUM)
        return decode_entry(d, kind, d->inst[index], index);
    if (kind_category(kind) == CATEGORY_MASK) {
        for (uint32_t mask = d->inst[index]; mask; mask &= mask - 1) {
            if (!decode_entry(d, kind, mask & -mask, index))
                return false;
        }
    }
    return true;
}

static bool decode_operands(Decoder *d, const OperandInfo *operands, uint32_t count)
{
    for (const OperandInfo *operand = operands; operand < operands + count; operand++) {
        if (d->at == d->size)
            return operand->quantifier != QUANTIFIER_ONE || fault(d, DECODE_MISSING_OPERAND, d->at, operand, KindNone);
        do {
            if (kind_is_id((Kind)operand->kind))
                d->kinds[d->at++] = operand->kind;
            else if (!decode_operand(d, operand))
                return false;
        } while (operand->quantifier == QUANTIFIER_MANY && d->at < d->size);
    }
    return true;
}

Decoded inst_decode(Inst inst, DecodeHints hints, uint8_t *kinds)
{
    Decoder d = {.inst = inst, .kinds = kinds, .at = 1, .size = inst_size(inst), .hints = hints};
    const Entry *entry = opcode_entry(inst_opcode(inst));
    kinds[0] = KindNone;
    if (!entry)
        fault(&d, DECODE_UNKNOWN_OPCODE, 0, NULL, KindOp);
    else if (decode_operands(&d, entry_operands(entry), entry->operands.count) && d.at < d.size)
        fault(&d, DECODE_EXTRA_WORDS, d.at, NULL, KindNone);
    return d.result;
}

const char *decoded_message(Arena *arena, Inst inst, Decoded decoded)
{
    const char *name = opcode_name(inst_opcode(inst));
    uint32_t value = inst_at(inst, decoded.index), extra = inst_size(inst) - decoded.index;
    switch (decoded.fault) {
    case DECODE_UNKNOWN_OPCODE: return arena_format(arena, "%u is no opcode of SPIR-V", inst_opcode(inst));
    case DECODE_MISSING_OPERAND:
        return arena_format(arena, "%s: the operand %s is missing", name, operand_info_name(decoded.operand));
    case DECODE_EXTRA_WORDS:
        return arena_format(arena, "%s: %u word%s after the last operand", name, extra, extra == 1 ? "" : "s");
    case DECODE_ENDLESS_STRING: return arena_format(arena, "%s: the string has no terminating zero", name);
    case DECODE_UNKNOWN_VALUE:
        if (kind_category(decoded.kind) == CATEGORY_MASK)
            return arena_format(arena, "%s: 0x%x has a bit that is no %s", name, value, kind_name(decoded.kind));
        if (decoded.kind == KindOp)
            return arena_format(arena, "%s: %u is no operation that gives a constant", name, value);
        return arena_format(arena, "%s: %u is no %s%s", name, value, kind_name(decoded.kind),
                            kind_category(decoded.kind) == CATEGORY_INSTRUCTIONS ? " instruction" : "");
    default: return "";
    }
}
