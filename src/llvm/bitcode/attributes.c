/* Attributes. A group holds those of a function, its result or one parameter; a list holds the groups of one function
 * or call. */
#include "llvm/bitcode/writer.h"

enum { ATTRIBUTE_LIST = 2, ATTRIBUTE_GROUP = 3 };
enum { OF_RESULT = 0, OF_FIRST_PARAMETER = 1 };
#define OF_FUNCTION UINT32_MAX

typedef enum AttributeEncoding {
    AS_FLAG = 0,
    AS_NUMBER = 1,
    AS_KEY = 3,
    AS_KEY_AND_TEXT = 4,
    AS_TYPE = 6
} AttributeEncoding;

/* Any other name makes a string attribute. "captures" and "memory" have LLVM 22's meaning for the number 0: none. */
static const struct {
    char name[14];
    uint8_t code, form;
} known[] = {
    {"nounwind", 18},        {"willreturn", 61},  {"convergent", 43},    {"memory", 86, AS_NUMBER},
    {"align", 1, AS_NUMBER}, {"alwaysinline", 2}, {"byval", 3, AS_TYPE}, {"captures", 11},
    {"noalias", 9},          {"noinline", 14},    {"nomerge", 66},       {"noreturn", 17},
    {"optnone", 37},         {"readnone", 20},    {"readonly", 21},      {"signext", 24},
    {"sret", 29, AS_TYPE},   {"zeroext", 34},
};

static void add_c_string(BitcodeWriter *w, Str text)
{
    for (size_t i = 0; i < text.size; i++)
        vec_push(w->arena, &w->group, (unsigned char)text.data[i]);
    vec_push(w->arena, &w->group, 0);
}

static void add_attribute(BitcodeWriter *w, const LirAttribute *attribute)
{
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i].name[0] != attribute->name.data[0] || !str_is(attribute->name, known[i].name))
            continue;
        vec_push(w->arena, &w->group, known[i].form);
        vec_push(w->arena, &w->group, known[i].code);
        if (known[i].form != AS_FLAG)
            vec_push(w->arena, &w->group, known[i].form == AS_TYPE ? attribute->type->id : attribute->number);
        return;
    }
    vec_push(w->arena, &w->group, attribute->text.size ? AS_KEY_AND_TEXT : AS_KEY);
    add_c_string(w, attribute->name);
    if (attribute->text.size)
        add_c_string(w, attribute->text);
}

/* Gives the number of the record that has been gathered, or 0 if that is no longer than its head. */
static uint32_t finish(BitcodeWriter *w, RecordSet *set, RecordOperands *record, uint32_t head)
{
    Str bytes = {(const char *)record->items, record->count * sizeof *record->items};
    uint32_t number = record->count > head ? bitcode_intern(w, set, bytes) : 0;
    record->count = 0;
    return number;
}

/* How an argument is passed must be said at the call as well. */
static bool tells_passing(const LirAttribute *attribute)
{
    return attribute->type || str_is(attribute->name, "zeroext") || str_is(attribute->name, "signext");
}

static void add_group(BitcodeWriter *w, uint32_t owner, const LirAttribute *attribute, bool for_call)
{
    vec_push(w->arena, &w->group, owner);
    for (; attribute; attribute = attribute->next)
        if (!for_call || tells_passing(attribute))
            add_attribute(w, attribute);
    uint32_t group = finish(w, &w->attribute_groups, &w->group, 1);
    if (group)
        vec_push(w->arena, &w->list, group);
}

static uint32_t list_of(BitcodeWriter *w, const LirFunction *function, bool for_call)
{
    add_group(w, OF_FUNCTION, function->value.attributes, for_call);
    add_group(w, OF_RESULT, function->result_attributes, for_call);
    for (uint32_t i = 0; i < function->signature->count; i++)
        add_group(w, OF_FIRST_PARAMETER + i, function->parameters[i]->attributes, for_call);
    return finish(w, &w->attribute_lists, &w->list, 0);
}

uint32_t bitcode_function_attributes(BitcodeWriter *w, const LirFunction *function)
{
    return list_of(w, function, false);
}

uint32_t bitcode_passing_attributes(BitcodeWriter *w, const LirFunction *callee)
{
    return list_of(w, callee, true);
}

uint32_t bitcode_intrinsic_attributes(BitcodeWriter *w, const LirValue *call)
{
    for (uint32_t i = 0; call->alignment && i < call->count; i++)
        if (lir_scalar_of(lir_operand(call, i)->type)->kind == LIR_TYPE_POINTER)
            add_group(w, OF_FIRST_PARAMETER + i, &(LirAttribute){STR("align"), .number = call->alignment}, false);
    return finish(w, &w->attribute_lists, &w->list, 0);
}

static void write_set(Bitstream *s, uint32_t block, uint32_t code, const RecordSet *set)
{
    stream_open_block(s, block);
    for (uint32_t i = 0; i < set->records.count; i++) {
        Str record = set->records.items[i];
        if (code == ATTRIBUTE_GROUP)
            stream_add(s, i + 1);
        stream_add_all(s, (const void *)record.data, record.size / sizeof(uint64_t));
        stream_record(s, code);
    }
    stream_close_block(s);
}

void bitcode_write_attributes(BitcodeWriter *w)
{
    write_set(&w->stream, BLOCK_ATTRIBUTE_GROUPS, ATTRIBUTE_GROUP, &w->attribute_groups);
    write_set(&w->stream, BLOCK_ATTRIBUTE_LISTS, ATTRIBUTE_LIST, &w->attribute_lists);
}
