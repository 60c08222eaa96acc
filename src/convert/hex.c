/* A binary's words or bytes as hexadecimal text: bare, as `glslc -mfmt=num` and `xxd -p` write them, or as the
 * initializer of a C array. The first number or four are the magic number, which tells the rest's size and order. */
#include "base/number.h"
#include "convert/forms.h"
#include "spirv/module/module.h"

/* What may come before the '{' of an array. */
enum { LONGEST_DECLARATION = 400 };

typedef struct Number {
    Str word, digits;
    bool prefixed;
} Number;

/* Of "0x", or of "x" alone. */
static size_t prefix_size(Str word)
{
    size_t zero = str_starts_with(word, "0");
    return zero < word.size && (word.data[zero] == 'x' || word.data[zero] == 'X') ? zero + 1 : 0;
}

/* Takes the next word, which is empty at the end of the numbers. */
static Number take_number(Str *text)
{
    for (*text = skip_c_blanks(*text, true); str_starts_with(*text, ",");)
        *text = skip_c_blanks(str_skip(*text, 1), true);
    size_t size = 0;
    while (size < text->size && is_name_char(text->data[size]))
        size++;
    Str word = {text->data, size};
    *text = str_skip(*text, size);
    size_t prefix = prefix_size(word);
    Str digits = str_skip(word, prefix);
    if (str_ends_with(digits, "u") || str_ends_with(digits, "U"))
        digits.size--;
    return (Number){word, digits, prefix != 0};
}

typedef enum Unit { UNIT_NONE, UNIT_WORD, UNIT_BYTE } Unit;

static Unit unit_of(Str text)
{
    Number first = take_number(&text);
    uint64_t value, byte;
    if (!parse_digits((Str){first.digits.data, MIN(first.digits.size, 8)}, 16, &value))
        return UNIT_NONE;
    if (value == SPIRV_MAGIC && first.digits.size <= 8)
        return UNIT_WORD;
    for (int i = 1; first.digits.size <= 2 && i < 4 && parse_digits(take_number(&text).digits, 16, &byte); i++)
        value = value << 8 | byte;
    return value == SPIRV_MAGIC || value == __builtin_bswap32(SPIRV_MAGIC) ? UNIT_BYTE : UNIT_NONE;
}

/* The text from the first number on. */
static Str skip_declaration(Str text)
{
    text = skip_c_blanks(text, true);
    const char *brace = unit_of(text) ? NULL : memchr(text.data, '{', MIN(text.size, LONGEST_DECLARATION));
    return brace ? str_skip(text, (size_t)(brace - text.data) + 1) : text;
}

bool is_hex_text(Str text)
{
    return unit_of(skip_declaration(text)) != UNIT_NONE;
}

static void append_number(Text *bytes, const Source *source, Number number, Unit unit)
{
    /* Without a prefix, bytes may run together. */
    size_t step = unit == UNIT_BYTE && !number.prefixed ? 2 : number.digits.size;
    do {
        uint64_t value;
        if (!parse_digits((Str){number.digits.data, MIN(step, number.digits.size)}, 16, &value) ||
            value > (unit == UNIT_WORD ? UINT32_MAX : UINT8_MAX))
            fail(bytes->arena->job, place_of_part(source, number.word), "this is not a hexadecimal %s",
                 unit == UNIT_WORD ? "word of 32 bits" : "byte");
        put_str(bytes, (Str){(const char *)&value, unit == UNIT_WORD ? sizeof(uint32_t) : 1});
        number.digits = str_skip(number.digits, step);
    } while (number.digits.size);
}

Words words_of_hex_text(Arena *arena, const Source *source)
{
    Str text = skip_declaration(source->text);
    bool in_array = text.data > source->text.data && text.data[-1] == '{';
    Unit unit = unit_of(text);
    Text bytes = text_in(arena);
    for (Number number = take_number(&text); number.word.size; number = take_number(&text))
        append_number(&bytes, source, number, unit);
    if (in_array && text.size == 0)
        fail(arena->job, place_of_file(source), "the array is cut short: it has no closing brace");
    if (text.size && !(in_array && text.data[0] == '}'))
        fail(arena->job, place_of_part(source, (Str){text.data, 1}), "a hexadecimal number should be here");
    if (text_size(&bytes) % 4)
        fail(arena->job, place_of_file(source), "the %zu bytes are no whole number of words", text_size(&bytes));
    Words words = {(void *)bytes.start, (uint32_t)(text_size(&bytes) / 4)};
    bool swapped = words.count && words.items[HEADER_MAGIC] != SPIRV_MAGIC;
    for (uint32_t i = 0; swapped && i < words.count; i++)
        words.items[i] = __builtin_bswap32(words.items[i]);
    return words;
}
