/* A binary's words or bytes as numbers in text: bare, as `glslc -mfmt=num` and `xxd -p` write them, or as the
 * initializer of a C or C++ array. The first number or four are the magic number, which tells the size, order and
 * notation of the rest. The array is the first '{' that the magic number follows, so no declaration is parsed. */
#include "base/number.h"
#include "convert/forms.h"
#include "spirv/module/module.h"

typedef enum HexUnit { UNIT_NONE, UNIT_WORD, UNIT_BYTE } HexUnit;

typedef struct Notation {
    HexUnit unit;
    bool is_c; /* A number with no prefix is decimal or octal, as in C. Otherwise it is hexadecimal. */
} Notation;

typedef struct Number {
    Str word, digits;
    bool prefixed, negative;
} Number;

/* --- The preprocessor --- */

static Str take_word(Str *text)
{
    while (str_starts_with(*text, " ") || str_starts_with(*text, "\t"))
        *text = str_skip(*text, 1);
    Str word = {text->data, 0};
    while (word.size < text->size && is_name_char(word.data[word.size]))
        word.size++;
    *text = str_skip(*text, word.size);
    return word;
}

/* "define" for "# define ...", or "". `rest` gets what follows. */
static Str directive_name(Str line, Str *rest)
{
    *rest = str_skip(line, 1);
    return str_starts_with(line, "#") ? take_word(rest) : STR("");
}

/* Skips a directive. "#if 0" takes its lines with it: dxc puts a listing there. */
static Str skip_directive(Str text)
{
    Str rest;
    size_t depth = str_is(directive_name(text, &rest), "if") && str_is(take_word(&rest), "0");
    for (text = skip_line(text); depth && text.size; text = skip_line(text)) {
        while (text.size && is_space(text.data[0]))
            text = str_skip(text, 1);
        Str name = directive_name(text, &rest);
        depth += str_starts_with(name, "if");
        depth -= str_is(name, "endif") || (depth == 1 && str_starts_with(name, "el"));
    }
    return text;
}

static Str skip_blanks_and_directives(Str text)
{
    for (text = skip_c_blanks(text); str_starts_with(text, "#");)
        text = skip_c_blanks(skip_directive(text));
    return text;
}

/* --- Numbers --- */

/* Of "0x", or of "x" alone. */
static size_t prefix_size(Str word)
{
    size_t zero = str_starts_with(word, "0");
    return zero < word.size && (word.data[zero] == 'x' || word.data[zero] == 'X') ? zero + 1 : 0;
}

/* Takes the next number, whose word is empty at the end of them. */
static Number take_number(Str *text)
{
    for (*text = skip_c_blanks(*text); str_starts_with(*text, ",");)
        *text = skip_c_blanks(str_skip(*text, 1));
    Number number = {.negative = text->size > 1 && text->data[0] == '-' && is_digit(text->data[1])};
    *text = str_skip(*text, number.negative);
    number.word = take_word(text);
    number.prefixed = prefix_size(number.word) != 0;
    number.digits = str_skip(number.word, prefix_size(number.word));
    while (number.digits.size && strchr("uUlL", number.digits.data[number.digits.size - 1]))
        number.digits.size--;
    return number;
}

/* Takes one word or byte from the number. In hexadecimal with no prefix, bytes may run together. */
static bool take_value(Number *number, Notation notation, uint64_t *value)
{
    bool is_hex = number->prefixed || !notation.is_c;
    unsigned width = notation.unit == UNIT_WORD ? 32 : 8, base = str_starts_with(number->digits, "0") ? 8 : 10;
    Str digits = number->digits;
    if (is_hex && !number->prefixed && notation.unit == UNIT_BYTE)
        digits.size = MIN(digits.size, 2);
    number->digits = str_skip(number->digits, digits.size);
    if (!parse_digits(digits, is_hex ? 16 : base, value) ||
        *value > (number->negative ? low_bits(width - 1) + 1 : low_bits(width)))
        return false;
    *value = number->negative ? (0 - *value) & low_bits(width) : *value;
    return true;
}

static bool starts_with_magic(Str text, Notation notation)
{
    uint64_t word = 0, value;
    Number number = {0};
    for (int i = 0; i < (notation.unit == UNIT_WORD ? 1 : 4); i++) {
        if (!number.digits.size)
            number = take_number(&text);
        if (!take_value(&number, notation, &value))
            return false;
        word = word << 8 | value;
    }
    /* With no prefix, 03022307 is four bytes in a row. */
    bool may_be_swapped = notation.unit == UNIT_BYTE || notation.is_c;
    return word == SPIRV_MAGIC || (may_be_swapped && word == __builtin_bswap32(SPIRV_MAGIC));
}

/* Where 0x07230203 fits either notation, a comma after it tells that the text is C. */
static Notation notation_of(Str text)
{
    Str rest = text;
    take_number(&rest);
    bool prefers_c = str_starts_with(skip_c_blanks(rest), ",");
    const Notation notations[] = {
        {UNIT_WORD, prefers_c}, {UNIT_BYTE, prefers_c}, {UNIT_WORD, !prefers_c}, {UNIT_BYTE, !prefers_c}};
    for (size_t i = 0; i < COUNT_OF(notations); i++) {
        if (starts_with_magic(text, notations[i]))
            return notations[i];
    }
    return (Notation){UNIT_NONE};
}

/* --- Arrays --- */

/* The text from the '{' of the next array that holds a module, or "". */
static Str find_array(Str text)
{
    for (; (text = skip_blanks_and_directives(text)).size; text = str_skip(text, 1)) {
        if (text.data[0] == '{' && notation_of(str_skip(text, 1)).unit)
            break;
    }
    return text;
}

bool is_hex_text(Str text)
{
    return notation_of(skip_blanks_and_directives(text)).unit || find_array(text).size;
}

static void append_number(Text *bytes, const Source *source, Number number, Notation notation)
{
    do {
        uint64_t value;
        if (!take_value(&number, notation, &value))
            fail(bytes->arena->job, place_of_part(source, number.word), "this is not a %s%s",
                 number.prefixed || !notation.is_c ? "hexadecimal " : "",
                 notation.unit == UNIT_WORD ? "word of 32 bits" : "byte");
        put_str(bytes, (Str){(const char *)&value, notation.unit == UNIT_WORD ? sizeof(uint32_t) : 1});
    } while (number.digits.size);
}

/* `rest` follows the last number. */
static void check_end(Job *job, const Source *source, Str rest, bool in_array)
{
    if (in_array && rest.size == 0)
        fail(job, place_of_file(source), "the array is cut short: it has no closing brace");
    if (in_array ? rest.data[0] != '}' : skip_blanks_and_directives(rest).size != 0)
        fail(job, place_of_part(source, (Str){rest.data, 1}), "a number should be here");
    Str other = find_array(rest);
    if (other.size)
        fail(job, place_of_part(source, (Str){other.data, 1}),
             "a second array holds another module: give each a file of its own");
}

Words words_of_hex_text(Arena *arena, const Source *source)
{
    Str text = skip_blanks_and_directives(source->text);
    bool in_array = !notation_of(text).unit;
    if (in_array)
        text = str_skip(find_array(text), 1);
    Notation notation = notation_of(text);
    Text bytes = text_in(arena);
    for (Number number = take_number(&text); number.word.size; number = take_number(&text))
        append_number(&bytes, source, number, notation);
    check_end(arena->job, source, text, in_array);
    if (text_size(&bytes) % 4)
        fail(arena->job, place_of_file(source), "the %zu bytes are no whole number of words", text_size(&bytes));
    Words words = {(void *)bytes.start, (uint32_t)(text_size(&bytes) / 4)};
    bool swapped = words.count && words.items[HEADER_MAGIC] != SPIRV_MAGIC;
    for (uint32_t i = 0; swapped && i < words.count; i++)
        words.items[i] = __builtin_bswap32(words.items[i]);
    return words;
}
