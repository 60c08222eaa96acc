/* Typed numbers in assembly, spelt as SPIRV-Tools spells them. */
#ifndef WHORL_SPIRV_ASM_LITERALS_H
#define WHORL_SPIRV_ASM_LITERALS_H

#include "base/number.h"
#include "spirv/module/inst.h"

typedef enum NumberClass {
    NUMBER_NONE,
    NUMBER_RAW, /* A number with no spelling but raw words: a wide integer, or a float of an unknown format. */
    NUMBER_UNSIGNED,
    NUMBER_SIGNED,
    NUMBER_FLOAT,
} NumberClass;

typedef struct NumberType {
    NumberClass number_class;
    uint32_t width;
    FloatFormat format;
} NumberType;

#define WORD_NUMBER ((NumberType){NUMBER_UNSIGNED, 32, FLOAT_SINGLE})
#define FLOAT_NUMBER ((NumberType){NUMBER_FLOAT, 32, FLOAT_SINGLE})

/* What an OpTypeInt or OpTypeFloat declares. Any other instruction gives NUMBER_NONE. */
NumberType number_type(Inst type);

static inline uint32_t number_words(NumberType type)
{
    return type.width > 32 ? 2 : 1;
}

/* An unsigned integer as C spells it: decimal, hexadecimal after "0x", or octal after "0". */
bool parse_c_integer(Str text, uint64_t *number);

/* Returns NULL, or the reason why the text is no number of the type. A narrow signed integer is sign-extended. */
const char *parse_literal(Arena *arena, Str text, NumberType type, uint64_t *bits);

/* As spirv-dis writes it. The high bits of a narrow number may be lost. */
void put_literal(Text *text, NumberType type, uint64_t bits);
/* In the most readable spelling that gives the same bits back. Returns false, and writes nothing, if there is none. */
bool put_exact_literal(Text *text, NumberType type, uint64_t bits);

#endif
