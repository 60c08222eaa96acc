/* Binary forms have magic numbers. The text forms are told apart by their first word after any comments; where that is
 * a name with a sigil, which several of them have, by what follows its '='. */
#include "convert/forms.h"

#include "spirv/asm/lexer.h"
#include "spirv/module/module.h"

#include <whorl/limits.h>

static Str without_byte_order_mark(WhorlInput input)
{
    Str bytes = {input.size ? input.data : "", input.size};
    return str_starts_with(bytes, "\xef\xbb\xbf") ? str_skip(bytes, 3) : bytes;
}

Source source_of_input(Job *job, WhorlInput input)
{
    Source source = {input.name, without_byte_order_mark(input)};
    if (input.size > WHORL_MAX_INPUT_SIZE)
        fail_with(job, WHORL_TOO_LARGE, place_of_file(&source), "the input is larger than %u MiB",
                  WHORL_MAX_INPUT_SIZE >> 20);
    return source;
}

Str skip_line(Str text)
{
    return str_skip(text, (size_t)(skip_comment(text.data, text.data + text.size) - text.data));
}

Str skip_c_blanks(Str text)
{
    while (text.size) {
        if (is_space(text.data[0])) {
            text = str_skip(text, 1);
        } else if (str_starts_with(text, "//")) {
            text = skip_line(text);
        } else if (str_starts_with(text, "/*")) {
            for (text = str_skip(text, 2); text.size && !str_starts_with(text, "*/");)
                text = str_skip(text, 1);
            text = str_skip(text, 2);
        } else {
            break;
        }
    }
    return text;
}

/* A name of any of the text forms, which may have a sigil or be quoted. */
static Str take_name(Str *text)
{
    size_t size = text->size && text->data[0] && strchr("%!#@$", text->data[0]);
    if (size < text->size && text->data[size] == '"') {
        const char *quote = memchr(text->data + size + 1, '"', text->size - size - 1);
        size = quote ? (size_t)(quote - text->data) + 1 : text->size;
    }
    while (size < text->size &&
           (is_name_char(text->data[size]) || (text->data[size] && strchr(".$-:", text->data[size]))))
        size++;
    Str name = {text->data, size};
    *text = skip_c_blanks(str_skip(*text, size));
    return name;
}

static bool is_one_of(Str word, const char *spaced_words)
{
    for (const char *at = spaced_words; *at; at += strspn(at, " ")) {
        Str known = {at, strcspn(at, " ")};
        if (str_equal(word, known))
            return true;
        at += known.size;
    }
    return false;
}

/* "name = ..." */
static WhorlForm form_of_definition(Str name, Str rest)
{
    char sigil = name.data[0];
    if (sigil == '@' || sigil == '$' || str_is(name, "source_filename"))
        return WHORL_FORM_LLVM_TEXT;
    if (str_starts_with(rest, "!{") || str_starts_with(rest, "!DI"))
        return WHORL_FORM_LLVM_TEXT;
    Str next = take_name(&rest);
    if (is_one_of(next, "type distinct"))
        return sigil == '#' || (sigil == '!' && str_is(next, "type")) ? WHORL_FORM_MLIR : WHORL_FORM_LLVM_TEXT;
    if (sigil == '%')
        return memchr(next.data, '.', next.size) || str_is(next, "constant") ? WHORL_FORM_MLIR : WHORL_FORM_ASSEMBLY;
    return sigil == '#' || sigil == '!' ? WHORL_FORM_MLIR : WHORL_FORM_UNKNOWN;
}

static WhorlForm form_of_text(Str text)
{
    Str code = skip_c_blanks(text);
    bool semicolons = str_starts_with(code, ";"), slashes = code.size == 0 && memchr(text.data, '/', text.size);
    bool from_llvm = str_starts_with(code, "; ModuleID");
    while (str_starts_with(code, ";"))
        code = skip_c_blanks(skip_line(code));
    Str first = take_name(&code);
    if (first.size && str_starts_with(code, "="))
        return form_of_definition(first, skip_c_blanks(str_skip(code, 1)));
    if (from_llvm || is_one_of(first, "target define declare attributes") ||
        (str_is(first, "module") && str_starts_with(code, "asm")))
        return WHORL_FORM_LLVM_TEXT;
    if (semicolons || str_starts_with(first, "Op") || (str_starts_with(first, "!") && first.size > 1))
        return WHORL_FORM_ASSEMBLY;
    bool is_op = first.size && !is_digit(first.data[0]) && memchr(first.data, '.', first.size - 1);
    if (slashes || is_op || is_one_of(first, "module func") || str_starts_with(first, "%"))
        return WHORL_FORM_MLIR;
    return is_hex_text(text) ? WHORL_FORM_HEX : WHORL_FORM_UNKNOWN;
}

/* Whether the text starts with three ASCII characters of `width` bytes each, in either byte order. */
static bool starts_with_wide_ascii(Str bytes, size_t width)
{
    enum { CHARACTERS = 3 };
    if (bytes.size < CHARACTERS * width)
        return false;
    size_t low_byte = bytes.data[0] ? 0 : width - 1;
    for (size_t i = 0; i < CHARACTERS * width; i++) {
        if ((bytes.data[i] != 0) != (i % width == low_byte))
            return false;
    }
    return true;
}

const char *wide_encoding_of(Str bytes)
{
    Str first = {bytes.data, MIN(bytes.size, 4)};
    if (str_equal(first, STR("\xff\xfe\0\0")) || str_equal(first, STR("\0\0\xfe\xff")) ||
        starts_with_wide_ascii(bytes, 4))
        return "UTF-32";
    if (str_starts_with(bytes, "\xff\xfe") || str_starts_with(bytes, "\xfe\xff") || starts_with_wide_ascii(bytes, 2))
        return "UTF-16";
    return NULL;
}

WhorlForm form_of_bytes(Str bytes)
{
    if (is_spirv_binary(bytes))
        return WHORL_FORM_BINARY;
    if (str_starts_with(bytes, "BC\xc0\xde") || str_starts_with(bytes, "\xde\xc0\x17\x0b"))
        return WHORL_FORM_LLVM_BITCODE;
    return wide_encoding_of(bytes) ? WHORL_FORM_UNKNOWN : form_of_text(bytes);
}

WhorlForm whorl_form_of(WhorlInput input)
{
    return form_of_bytes(without_byte_order_mark(input));
}

void fail_on_unknown_form(Job *job, const Source *source)
{
    static const struct {
        char start[12], what[72];
    } others[] = {
        {"#version", "GLSL source: compile it first, with glslang or glslc"},
        {"kernel ", "OpenCL C source: compile it first, with clang --target=spirv64"},
        {"__kernel", "OpenCL C source: compile it first, with clang --target=spirv64"},
        {"ML\xefR", "MLIR bytecode: have mlir-opt print it as text"},
        {"\x1b[", "text with a terminal's colour codes: save it with --no-color"},
        {"DXBC", "a DirectX shader"},
        {"\177ELF", "an ELF file"},
        {"\x1f\x8b", "compressed with gzip"},
    };
    Place place = place_of_file(source);
    Str start = skip_c_blanks(source->text);
    if (wide_encoding_of(source->text))
        fail(job, place, "the text is %s: save it as UTF-8", wide_encoding_of(source->text));
    if (start.size == 0)
        fail(job, place, "the input is empty");
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (str_starts_with(start, others[i].start))
            fail(job, place, "this is not SPIR-V, but %s", others[i].what);
    }
    fail(job, place, "this is not SPIR-V (as a binary, hex text or assembly), MLIR or LLVM IR");
}
