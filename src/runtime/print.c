/* The printf of OpenCL and of NonSemantic.DebugPrintf.
 *
 * The format is the shader's data, so it never reaches the C library: each conversion is read, and written again from
 * known parts. An argument's own type decides how its bits are taken. It runs on any thread, and so uses no arena. */
#include "runtime/runtime.h"

#include "base/number.h"

#include <locale.h>
#include <stdio.h>

enum { WIDEST_FIELD = 500, FIELD_ROOM = 2 * WIDEST_FIELD + 400, TYPE_BYTES = 3 };

typedef struct Printer {
    Dispatch *dispatch;
    const CpuWorker *worker;
    const uint8_t *types;
    const uint64_t *values;
} Printer;

typedef struct Conversion {
    char flags[6], letter;
    int width, precision; /* The precision is -1 if there is none. */
    unsigned bits;        /* By "h" or "hh"; else 64. */
} Conversion;

static void emit(const Printer *p, Str text)
{
    WhorlSink sink = p->dispatch->options.print;
    if (text.size && atomic_load(&p->dispatch->outcome) != PRINT_FAILED && !sink.write(sink.user, text.data, text.size))
        dispatch_stop(p->dispatch, PRINT_FAILED);
}

static uint64_t next_value(Printer *p)
{
    uint64_t value = *p->values;
    p->values += p->dispatch->description->lanes;
    return value;
}

/* Up to a zero byte, or the end of its region. */
static Str string_at(const Printer *p, uint64_t address)
{
    uint64_t region = address >> CPU_OFFSET_BITS, offset = address & low_bits(CPU_OFFSET_BITS);
    if (region >= p->dispatch->description->region_count || offset >= p->worker->spans[region].size)
        return STR("");
    const CpuSpan *span = &p->worker->spans[region];
    return (Str){span->base + offset, strnlen(span->base + offset, span->size - offset)};
}

static bool take_one_of(Str *format, const char *choices, char *taken)
{
    if (!format->size || !strchr(choices, *format->data))
        return false;
    *taken = *format->data;
    *format = str_skip(*format, 1);
    return true;
}

static int take_number(Str *format)
{
    int number = 0;
    for (char digit; take_one_of(format, "0123456789", &digit);)
        number = MIN(number * 10 + digit - '0', WIDEST_FIELD);
    return number;
}

/* %[flags][width][.precision][vN][length]letter */
static bool take_conversion(Str *format, Conversion *conversion)
{
    char taken;
    *conversion = (Conversion){.precision = -1, .bits = 64};
    while (take_one_of(format, "-+ #0", &taken))
        if (!strchr(conversion->flags, taken))
            conversion->flags[strlen(conversion->flags)] = taken;
    conversion->width = take_number(format);
    if (take_one_of(format, ".", &taken))
        conversion->precision = take_number(format);
    if (take_one_of(format, "v", &taken))
        take_number(format);
    while (take_one_of(format, "hl", &taken))
        conversion->bits = taken == 'l' ? 64 : conversion->bits == 16 ? 8 : 16;
    return take_one_of(format, "diouxXfFeEgGaAcsp", &conversion->letter);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void print_component(const Printer *p, Conversion c, char kind, unsigned bits, uint64_t value)
{
    char format[16], field[FIELD_ROOM];
    bool is_real = strchr("fFeEgGaA", c.letter), is_text = c.letter == 's' || c.letter == 'c';
    (void)snprintf(format, sizeof format, "%%%s*.*%s%c", c.letter == 'p' ? "#" : c.flags,
                   is_real || is_text ? "" : "ll",
                   is_text           ? 's'
                   : c.letter == 'p' ? 'x'
                                     : c.letter);
    int size;
    if (is_real) {
        FloatFormat shape = bits == 16 ? FLOAT_HALF : bits == 32 ? FLOAT_SINGLE : FLOAT_DOUBLE;
        size = snprintf(field, sizeof field, format, c.width, c.precision,
                        kind == 'f' ? float_to_double(shape, value) : (double)value);
    } else if (is_text) {
        Str text = c.letter == 's' ? string_at(p, value) : (Str){&(char){(char)value}, 1};
        text.size = c.precision < 0 ? text.size : MIN(text.size, (size_t)c.precision);
        if (text.size >= (size_t)c.width) {
            emit(p, text);
            return;
        }
        size = snprintf(field, sizeof field, format, c.width, (int)text.size, text.data);
    } else {
        bits = MIN(bits, c.bits);
        value = c.letter == 'd' || c.letter == 'i' ? (uint64_t)sign_extend(value, bits) : value & low_bits(bits);
        size = snprintf(field, sizeof field, format, c.width, c.precision, (unsigned long long)value);
    }
    emit(p, (Str){field, size < 0 ? 0 : MIN((size_t)size, sizeof field - 1)});
}
#pragma GCC diagnostic pop

static void print_argument(Printer *p, Conversion conversion)
{
    for (unsigned i = 0; i < p->types[2]; i++) {
        if (i)
            emit(p, p->dispatch->description->is_opencl ? STR(",") : STR(", "));
        print_component(p, conversion, (char)p->types[0], p->types[1], next_value(p));
    }
    p->types += TYPE_BYTES;
}

/* A conversion that is ill-formed, or has no argument, is written as it stands. */
static void print_format(Printer *p, Str format)
{
    for (const char *mark; format.size && (mark = memchr(format.data, '%', format.size));) {
        emit(p, (Str){format.data, (size_t)(mark - format.data)});
        format = str_skip(format, (size_t)(mark - format.data) + 1);
        Str rest = format;
        Conversion conversion;
        if (*p->types && take_conversion(&rest, &conversion)) {
            print_argument(p, conversion);
            format = rest;
        } else {
            emit(p, STR("%"));
            format = str_skip(format, str_starts_with(format, "%"));
        }
    }
    emit(p, format);
}

void print_for_lane(Dispatch *dispatch, const CpuWorker *worker, const CpuSite *site, const uint64_t *values)
{
    Printer p = {dispatch, worker, (const uint8_t *)cpu_bytes(dispatch->description, site->text) + TYPE_BYTES, values};
    Str format = string_at(&p, next_value(&p));
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), old = uselocale(plain);
    print_format(&p, format);
    /* A shader's message is a line, as the validation layers print it. */
    if (!dispatch->description->is_opencl && !str_ends_with(format, "\n"))
        emit(&p, STR("\n"));
    uselocale(old);
    if (plain)
        freelocale(plain);
}
