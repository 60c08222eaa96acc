/* The printf of OpenCL and of NonSemantic.DebugPrintf.
 *
 * The format is the shader's data, so it never reaches the C library: each conversion is read, and written again from
 * known parts. An argument's own type decides how its bits are taken. It runs on any thread, and so uses no arena. */
#include "run/runtime/runtime.h"

#include "base/number.h"

#include <locale.h>
#include <stdio.h>

enum { WIDEST_FIELD = 500, FIELD_ROOM = 2 * WIDEST_FIELD + 400 };
/* The bytes by which a site gives the type of each argument. */
enum { TYPE_KIND, TYPE_BITS, TYPE_COMPONENTS, TYPE_BYTES };

typedef struct PrintfCall {
    CpuDispatch *dispatch;
    const CpuWorker *worker;
    const uint8_t *types;
    const uint64_t *values;
} PrintfCall;

typedef struct Conversion {
    char flags[6], letter;
    int width, precision; /* The precision is -1 if there is none. */
    unsigned bits;        /* By "h" or "hh"; else 64. */
} Conversion;

static void emit(const PrintfCall *p, Str text)
{
    WhorlSink sink = p->dispatch->options.print;
    if (text.size && atomic_load(&p->dispatch->outcome) != PRINT_FAILED && !sink.write(sink.user, text.data, text.size))
        dispatch_stop(p->dispatch, PRINT_FAILED);
}

static uint64_t next_value(PrintfCall *p)
{
    uint64_t value = *p->values;
    p->values += p->dispatch->description->lanes;
    return value;
}

/* Up to a zero byte, or the end of its region. */
static Str string_at(const PrintfCall *p, uint64_t address)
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
    while (take_one_of(format, "hl", &taken)) {
        unsigned shorter = conversion->bits == 16 ? 8 : 16;
        conversion->bits = taken == 'h' ? shorter : 64;
    }
    return take_one_of(format, "diouxXfFeEgGaAcsp", &conversion->letter);
}

/* The arguments are the width, the precision and the value. `letters` end the conversion. */
static void print_field(const PrintfCall *p, const char *flags, const char *letters, ...)
{
    char format[16], field[FIELD_ROOM];
    (void)snprintf(format, sizeof format, "%%%s*.*%s", flags, letters);
    va_list arguments;
    va_start(arguments, letters);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    int size = vsnprintf(field, sizeof field, format, arguments);
#pragma GCC diagnostic pop
    va_end(arguments);
    emit(p, (Str){field, size < 0 ? 0 : MIN((size_t)size, sizeof field - 1)});
}

static void print_text(const PrintfCall *p, Conversion c, Str text)
{
    if (c.precision >= 0)
        text.size = MIN(text.size, (size_t)c.precision);
    if (text.size >= (size_t)c.width)
        emit(p, text);
    else
        print_field(p, c.flags, "s", c.width, (int)text.size, text.data);
}

static double real_value(const uint8_t *type, uint64_t value)
{
    if (type[TYPE_KIND] != 'f')
        return (double)value;
    switch (type[TYPE_BITS]) {
    case 16: return float_to_double(FLOAT_HALF, value);
    case 32: return float_to_double(FLOAT_SINGLE, value);
    default: return float_to_double(FLOAT_DOUBLE, value);
    }
}

static void print_component(const PrintfCall *p, Conversion c, uint64_t value)
{
    unsigned bits = MIN(p->types[TYPE_BITS], c.bits);
    const char real[] = {c.letter, '\0'}, integer[] = {'l', 'l', c.letter, '\0'};
    unsigned long long low = value & low_bits(bits);
    switch (c.letter) {
    case 's': print_text(p, c, string_at(p, value)); break;
    case 'c': print_text(p, c, (Str){&(char){(char)value}, 1}); break;
    case 'p': print_field(p, "#", "llx", c.width, c.precision, low); break;
    case 'd':
    case 'i': print_field(p, c.flags, integer, c.width, c.precision, (long long)sign_extend(value, bits)); break;
    case 'o':
    case 'u':
    case 'x':
    case 'X': print_field(p, c.flags, integer, c.width, c.precision, low); break;
    default: print_field(p, c.flags, real, c.width, c.precision, real_value(p->types, value));
    }
}

static void print_argument(PrintfCall *p, Conversion conversion)
{
    for (unsigned i = 0; i < p->types[TYPE_COMPONENTS]; i++) {
        if (i)
            emit(p, p->dispatch->description->is_opencl ? STR(",") : STR(", "));
        print_component(p, conversion, next_value(p));
    }
    p->types += TYPE_BYTES;
}

/* A conversion that is ill-formed, or has no argument, is written as it stands. */
static void print_format(PrintfCall *p, Str format)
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

void print_for_lane(CpuDispatch *dispatch, const CpuWorker *worker, const CpuSite *site, const uint64_t *values)
{
    PrintfCall p = {dispatch, worker, (const uint8_t *)cpu_bytes(dispatch->description, site->text) + TYPE_BYTES,
                    values};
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
