/* The bits of a type, and a set of types in words. */
#include "spirv/semantics/typeset.h"

typedef struct Phrase {
    TypeSet set;
    char words[28];
} Phrase;

/* In each table, a wider set comes before its parts. */
static const Phrase kinds[] = {{OF_INT, "integer"},
                               {OF_UNSIGNED, "unsigned integer"},
                               {OF_SIGNED, "signed integer"},
                               {OF_FLOAT, "float"},
                               {OF_BOOL, "boolean"}};
static const Phrase shapes[] = {
    {SCALAR_TYPE, "scalar"},
    {VECTOR_TYPE & ~OTHER_VECTOR_TYPE, "vector"},
    {WITH_SHAPE(SHAPE_VECTOR), "vector"},
    {ID_VECTOR_TYPE, "cooperative vector"},
    {MATRIX_TYPE, "matrix"},
    {COOPERATIVE_MATRIX_TYPE, "cooperative matrix"},
    {COOPERATIVE_KHR_TYPE, "cooperative matrix"},
    {COOPERATIVE_NV_TYPE, "NV cooperative matrix"},
    {WITH_SHAPE(SHAPE_ARRAY), "array"},
};
static const Phrase others[] = {
    {RUNTIME_ARRAY_TYPE, "runtime array"},
    {STRUCT_TYPE, "struct"},
    {POINTER_TYPE, "pointer"},
    {TYPED_POINTER_TYPE, "typed pointer"},
    {UNTYPED_POINTER_TYPE, "untyped pointer"},
    {VOID_TYPE, "void"},
    {FUNCTION_TYPE, "function type"},
    {IMAGE_TYPE, "image"},
    {SAMPLER_TYPE, "sampler"},
    {SAMPLED_IMAGE_TYPE, "sampled image"},
    {ACCELERATION_STRUCTURE_TYPE, "acceleration structure"},
    {RAY_QUERY_TYPE, "ray query"},
    {TENSOR_TYPE, "tensor"},
    {EVENT_TYPE, "event"},
    {PIPE_TYPE, "pipe"},
    {RESERVE_ID_TYPE, "reserve id"},
};
static const Phrase widths[] = {{BITS_8, "8-bit"}, {BITS_16, "16-bit"}, {BITS_32, "32-bit"}, {BITS_64, "64-bit"}};
static const Phrase counts[] = {{COUNT_2, "2"}, {COUNT_3, "3"}, {COUNT_4, "4"}, {COUNT_8, "8"}, {COUNT_16, "16"}};

static TypeSet width_bit(uint32_t width)
{
    switch (width) {
    case 8: return BITS_8;
    case 16: return BITS_16;
    case 32: return BITS_32;
    case 64: return BITS_64;
    default: return BITS_OTHER;
    }
}

static TypeSet count_bit(uint64_t count)
{
    static const TypeSet bits[] = {COUNT_UNKNOWN, COUNT_1, COUNT_2, COUNT_3, COUNT_4, [8] = COUNT_8, [16] = COUNT_16};
    return count < COUNT_OF(bits) && bits[count] ? bits[count] : COUNT_OTHER;
}

TypeSet type_bits(TypeSet type_class, uint32_t width, uint64_t count)
{
    return type_class | width_bit(width) | count_bit(count);
}

/* Writes "a, b or c" for the phrases that make up `set`, and a space. Returns whether there were any. */
static bool put_choice(Text *text, TypeSet set, const Phrase *phrases, size_t count)
{
    const char *chosen[COUNT_OF(others)];
    size_t found = 0;
    for (const Phrase *phrase = phrases; phrase < phrases + count; phrase++) {
        if ((set & phrase->set) == phrase->set) {
            chosen[found++] = phrase->words;
            set &= ~phrase->set;
        }
    }
    for (size_t i = 0; i < found; i++) {
        put_list_separator(text, i == 0, i + 1 == found);
        put(text, chosen[i]);
    }
    put(text, found ? " " : "");
    return found;
}

static const char *what_is_counted(TypeSet set)
{
    if (set & ARRAY_TYPE)
        return "elements ";
    return set & MATRIX_TYPE ? "columns " : "components ";
}

void put_type_set(Text *text, TypeSet set)
{
    TypeSet all_kinds = 0, all_shapes = 0;
    for (int kind = 0; kind < SCALAR_KIND_COUNT; kind++)
        all_kinds |= set & WITH_KIND(kind) ? WITH_KIND(kind) : 0;
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        all_shapes |= set & WITH_SHAPE(shape) ? WITH_SHAPE(shape) : 0;

    Text words = text_in(text->arena);
    put_choice(&words, set, widths, COUNT_OF(widths));
    if (all_kinds != (OF_BOOL | OF_NUMBER))
        put_choice(&words, all_kinds, kinds, COUNT_OF(kinds));
    put_choice(&words, all_shapes, shapes, COUNT_OF(shapes));
    if (set & ANY_COUNT & ~COUNT_1) {
        put(&words, "of ");
        put_choice(&words, set, counts, COUNT_OF(counts));
        put(&words, what_is_counted(set));
    }
    Text rest = text_in(text->arena);
    if (put_choice(&rest, set, others, COUNT_OF(others))) {
        put(&words, all_shapes ? "or " : "");
        put_str(&words, text_str(&rest));
    }
    Str all = text_size(&words) ? text_str(&words) : STR("value ");
    /* "8-bit" and "NV" are spoken with a vowel first. */
    put(text, strchr("aeiou8N", all.data[0]) ? "an " : "a ");
    put_str(text, (Str){all.data, all.size - 1});
}
