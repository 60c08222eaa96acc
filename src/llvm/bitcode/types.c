/* The table of types. It has all of LIR's, so that a type's number is its id. */
#include "llvm/bitcode/writer.h"

enum {
    TYPE_COUNT = 1,
    TYPE_VOID = 2,
    TYPE_FLOAT = 3,
    TYPE_DOUBLE = 4,
    TYPE_INTEGER = 7,
    TYPE_HALF = 10,
    TYPE_ARRAY = 11,
    TYPE_VECTOR = 12,
    TYPE_METADATA = 16,
    TYPE_PLAIN_STRUCT = 18,
    TYPE_NAME = 19,
    TYPE_NAMED_STRUCT = 20,
    TYPE_FUNCTION = 21,
    TYPE_TOKEN = 22,
    TYPE_BFLOAT = 23,
    TYPE_POINTER = 25,
    TYPE_TARGET = 26,
};

LirType bitcode_type_of_call(BitcodeWriter *w, const LirValue *call)
{
    const LirFunction *callee = lir_callee(call);
    if (callee)
        return callee->signature;
    LirType *parameters = NEW_UNSET(w->scratch, LirType, call->count);
    for (uint32_t i = 0; i < call->count; i++)
        parameters[i] = lir_operand(call, i)->type;
    return lir_function_type(w->lir, call->type, parameters, call->count);
}

static uint32_t float_code(FloatFormat format)
{
    switch (format) {
    case FLOAT_HALF: return TYPE_HALF;
    case FLOAT_BFLOAT16: return TYPE_BFLOAT;
    case FLOAT_DOUBLE: return TYPE_DOUBLE;
    default: return TYPE_FLOAT;
    }
}

static uint32_t add_type_with_members(Bitstream *s, LirType type)
{
    if (type->name.size)
        stream_text_record(s, TYPE_NAME, type->name);
    if (type->kind == LIR_TYPE_FUNCTION)
        STREAM_ADD(s, type->variadic, type->element->id);
    else
        stream_add(s, type->kind == LIR_TYPE_TARGET ? type->count : type->packed);
    for (uint64_t i = 0; i < type->count; i++)
        stream_add(s, type->members[i]->id);
    for (uint32_t i = 0; i < type->number_count; i++)
        stream_add(s, type->numbers[i]);
    if (type->kind == LIR_TYPE_STRUCT)
        return type->name.size ? TYPE_NAMED_STRUCT : TYPE_PLAIN_STRUCT;
    return type->kind == LIR_TYPE_TARGET ? TYPE_TARGET : TYPE_FUNCTION;
}

/* Adds the record's operands, and gives its code. */
static uint32_t add_type(Bitstream *s, LirType type)
{
    switch (type->kind) {
    case LIR_TYPE_VOID: return TYPE_VOID;
    case LIR_TYPE_FLOAT: return float_code(type->format);
    case LIR_TYPE_INT: stream_add(s, type->width); return TYPE_INTEGER;
    case LIR_TYPE_POINTER: stream_add(s, type->space); return TYPE_POINTER;
    case LIR_TYPE_VECTOR: STREAM_ADD(s, type->count, type->element->id); return TYPE_VECTOR;
    case LIR_TYPE_ARRAY: STREAM_ADD(s, type->count, type->element->id); return TYPE_ARRAY;
    default: return spir_is_token_type(type) ? TYPE_TOKEN : add_type_with_members(s, type);
    }
}

void bitcode_write_types(BitcodeWriter *w)
{
    Bitstream *s = &w->stream;
    stream_open_block(s, BLOCK_TYPES);
    stream_add(s, w->lir->types.count);
    stream_record(s, TYPE_COUNT);
    VEC_EACH(LirType, type, &w->lir->types)
        stream_record(s, *type == w->metadata_type ? TYPE_METADATA : add_type(s, *type));
    stream_close_block(s);
}
