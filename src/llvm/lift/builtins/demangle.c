/* Reads as much of the Itanium mangling as the built-ins of OpenCL C and SPIR-V use, and OpenCL C's names of types. */
#include "llvm/lift/builtins/demangle.h"

#include "llvm/lir/spir.h"

enum { MOST_SUBSTITUTIONS = 64, MOST_DEPTH = 16 };

typedef struct Scalar {
    char code[6], name[7];
    uint8_t width;
    bool is_float, is_unsigned;
} Scalar;

static const Scalar SCALARS[] = {
    {"c", "char", 8},
    {"a", "char", 8},
    {"h", "uchar", 8, .is_unsigned = true},
    {"s", "short", 16},
    {"t", "ushort", 16, .is_unsigned = true},
    {"i", "int", 32},
    {"j", "uint", 32, .is_unsigned = true},
    {"l", "long", 64},
    {"m", "ulong", 64, .is_unsigned = true},
    {"x", "long", 64},
    {"y", "ulong", 64, .is_unsigned = true},
    {"Dh", "half", 16, .is_float = true},
    {"DF16_", "half", 16, .is_float = true},
    {"f", "float", 32, .is_float = true},
    {"d", "double", 64, .is_float = true},
};

static const struct {
    char mangled[16], name[16];
    uint16_t opcode;
} HANDLES[] = {
    {"ocl_sampler", "sampler_t", OpTypeSampler},        {"ocl_event", "event_t", OpTypeEvent},
    {"ocl_clkevent", "clk_event_t", OpTypeDeviceEvent}, {"ocl_queue", "queue_t", OpTypeQueue},
    {"ocl_reserveid", "reserve_id_t", OpTypeReserveId},
};

const char *mangled_scalar(LirType type, bool is_unsigned)
{
    bool is_float = type->kind == LIR_TYPE_FLOAT;
    if (is_float ? type->format > FLOAT_DOUBLE : type->kind != LIR_TYPE_INT)
        return NULL;
    for (const Scalar *scalar = SCALARS; scalar < SCALARS + COUNT_OF(SCALARS); scalar++)
        if (scalar->width == type->width && scalar->is_float == is_float &&
            scalar->is_unsigned == (is_unsigned && !is_float))
            return scalar->code;
    return NULL;
}

const char *mangled_handle(Opcode opcode)
{
    for (size_t i = 0; i < COUNT_OF(HANDLES); i++)
        if (HANDLES[i].opcode == opcode)
            return HANDLES[i].mangled;
    return NULL;
}

/* 0 if there are no digits, or too many. */
static uint32_t take_number(Str *text)
{
    size_t size = 0;
    while (size < text->size && is_digit(text->data[size]))
        size++;
    uint64_t number;
    bool fits = parse_digits((Str){text->data, size}, 10, &number) && number <= UINT32_MAX;
    *text = str_skip(*text, size);
    return fits ? (uint32_t)number : 0;
}

static MangledType scalar_type(LirModule *module, const Scalar *scalar)
{
    if (!scalar->is_float)
        return (MangledType){lir_int_type(module, scalar->width), .is_unsigned = scalar->is_unsigned};
    if (scalar->width == 16)
        return (MangledType){module->f16};
    return (MangledType){scalar->width == 32 ? module->f32 : module->f64};
}

static MangledType vector_of(LirModule *module, MangledType element, uint32_t lanes)
{
    bool is_number = element.base && element.base->kind <= LIR_TYPE_FLOAT && !element.pointers;
    bool fits = (lanes >= 2 && lanes <= 4) || lanes == 8 || lanes == 16;
    element.base = is_number && fits ? lir_vector_type(module, element.base, lanes) : NULL;
    return element;
}

static LirType target_type(LirModule *module, Opcode opcode, LirType member, const uint32_t *numbers, uint32_t count)
{
    return lir_type(module, (LirTypeInfo){.kind = LIR_TYPE_TARGET,
                                          .name = spir_type_name(module->arena, opcode),
                                          .members = &member,
                                          .count = member != NULL,
                                          .numbers = numbers,
                                          .number_count = count});
}

LirType opencl_handle_type(LirModule *module, Opcode opcode, uint32_t access)
{
    return target_type(module, opcode, NULL, &access, opcode == OpTypePipe);
}

/* The name starts after "image", as in "2d_array_depth_ro". */
static LirType image_type(LirModule *module, Str name, uint32_t access)
{
    uint32_t numbers[IMAGE_NUMBERS] = {0};
    if (take_prefix(&name, "1d"))
        numbers[IMAGE_DIM] = take_prefix(&name, "_buffer") || take_prefix(&name, "buffer") ? DimBuffer : Dim1D;
    else if (take_prefix(&name, "2d"))
        numbers[IMAGE_DIM] = Dim2D;
    else if (take_prefix(&name, "3d"))
        numbers[IMAGE_DIM] = Dim3D;
    else
        return NULL;
    numbers[IMAGE_ARRAYED] = take_prefix(&name, "_array") || take_prefix(&name, "array");
    numbers[IMAGE_MS] = take_prefix(&name, "_msaa") || take_prefix(&name, "msaa");
    numbers[IMAGE_DEPTH] = take_prefix(&name, "_depth") || take_prefix(&name, "depth");
    if (take_prefix(&name, "_wo"))
        access = AccessQualifierWriteOnly;
    else if (take_prefix(&name, "_rw"))
        access = AccessQualifierReadWrite;
    numbers[IMAGE_ACCESS] = access;
    return target_type(module, OpTypeImage, module->void_type, numbers, IMAGE_NUMBERS);
}

/* The name starts after "__spirv_", as in "Image__void_1_0_0_0_0_0_0". */
static LirType spirv_handle_type(LirModule *module, Str name)
{
    size_t size = 0;
    while (size < name.size && name.data[size] != '_')
        size++;
    Opcode opcode = spir_type_opcode(str_of(arena_format(module->arena, "spirv.%.*s", (int)size, name.data)));
    name = str_skip(name, size + 1);
    LirType member = take_prefix(&name, "_void") ? module->void_type : NULL;
    for (size_t i = 0; !member && i < COUNT_OF(SCALARS); i++)
        if (str_starts_with(str_skip(name, 1), SCALARS[i].name)) {
            member = scalar_type(module, &SCALARS[i]).base;
            name = str_skip(name, 1 + strlen(SCALARS[i].name));
        }
    uint32_t numbers[IMAGE_NUMBERS], count = 0;
    while (count < COUNT_OF(numbers) && take_prefix(&name, "_"))
        numbers[count++] = take_number(&name);
    return opcode != OpNop && !name.size ? target_type(module, opcode, member, numbers, count) : NULL;
}

MangledType opencl_type_named(LirModule *module, Str name, uint32_t access)
{
    if (str_ends_with(name, "_t") && take_prefix(&name, "image"))
        return (MangledType){image_type(module, name, access)};
    for (size_t i = 0; i < COUNT_OF(HANDLES); i++)
        if (str_is(name, HANDLES[i].name))
            return (MangledType){opencl_handle_type(module, HANDLES[i].opcode, 0)};
    for (size_t i = 0; i < COUNT_OF(SCALARS); i++) {
        if (!take_prefix(&name, SCALARS[i].name))
            continue;
        MangledType type = scalar_type(module, &SCALARS[i]);
        bool is_spelt_out = take_prefix(&name, " __attribute__((ext_vector_type(");
        if (name.size && is_digit(name.data[0]))
            type = vector_of(module, type, take_number(&name));
        if (is_spelt_out)
            take_prefix(&name, ")))");
        type.pointers = take_prefix(&name, "*");
        return name.size ? (MangledType){0} : type;
    }
    return (MangledType){0};
}

typedef struct Demangler {
    LirModule *module;
    Str rest;
    bool failed;
    uint32_t depth, substitution_count, argument_count;
    MangledType substitutions[MOST_SUBSTITUTIONS], template_arguments[MOST_MANGLED_PARAMETERS];
} Demangler;

static MangledType parse_type(Demangler *d);

static MangledType give_up(Demangler *d)
{
    d->failed = true;
    return (MangledType){0};
}

static MangledType remembered(Demangler *d, MangledType type)
{
    if (d->substitution_count < MOST_SUBSTITUTIONS)
        d->substitutions[d->substitution_count++] = type;
    return type;
}

/* <source-name> ::= <length> <identifier> */
static Str parse_source_name(Demangler *d)
{
    uint32_t size = take_number(&d->rest);
    d->failed |= size == 0 || size > d->rest.size;
    Str name = {d->rest.data, d->failed ? 0 : size};
    d->rest = str_skip(d->rest, size);
    return name;
}

/* What follows S or T: _ for the first, and from then on a number in base 36 and _ */
static MangledType parse_reference(Demangler *d, const MangledType *earlier, uint32_t count)
{
    uint32_t index = 0;
    if (d->rest.size && d->rest.data[0] != '_') {
        char digit = d->rest.data[0];
        index = 1 + (uint32_t)(is_digit(digit) ? digit - '0' : digit - 'A' + 10);
        d->rest = str_skip(d->rest, 1);
    }
    return take_prefix(&d->rest, "_") && index < count ? earlier[index] : give_up(d);
}

/* The translator mangles a SPIR-V handle as a pointer to a class, so the class is one pointer short of it. */
static MangledType class_named(Demangler *d, Str name)
{
    if (take_prefix(&name, "ocl_image"))
        return (MangledType){image_type(d->module, name, AccessQualifierReadOnly)};
    if (take_prefix(&name, SPIR_PREFIX))
        return (MangledType){spirv_handle_type(d->module, name), UINT8_MAX};
    for (size_t i = 0; i < COUNT_OF(HANDLES); i++)
        if (str_is(name, HANDLES[i].mangled))
            return (MangledType){opencl_handle_type(d->module, HANDLES[i].opcode, 0)};
    return (MangledType){0};
}

/* <qualified-type> ::= (U <source-name> | r | V | K)+ <type>, of which _Atomic is a type of its own */
static MangledType parse_qualified(Demangler *d)
{
    if (take_prefix(&d->rest, "U7_Atomic"))
        return remembered(d, parse_type(d));
    while (!d->failed && !str_starts_with(d->rest, "U7_Atomic") && take_prefix(&d->rest, "U"))
        parse_source_name(d);
    while (take_prefix(&d->rest, "r") || take_prefix(&d->rest, "V") || take_prefix(&d->rest, "K"))
        continue;
    return remembered(d, parse_type(d));
}

/* <nested-name> ::= N [<substitution>] <source-name>+ E */
static MangledType parse_nested_name(Demangler *d)
{
    if (take_prefix(&d->rest, "S"))
        parse_reference(d, d->substitutions, d->substitution_count);
    while (!d->failed && !take_prefix(&d->rest, "E")) {
        parse_source_name(d);
        remembered(d, (MangledType){0});
    }
    return (MangledType){0};
}

static MangledType parse_unnested_type(Demangler *d)
{
    for (size_t i = 0; i < COUNT_OF(SCALARS); i++)
        if (take_prefix(&d->rest, SCALARS[i].code))
            return scalar_type(d->module, &SCALARS[i]);
    if (take_prefix(&d->rest, "DF16b") || take_prefix(&d->rest, "u6__bf16"))
        return (MangledType){lir_float_type(d->module, FLOAT_BFLOAT16)};
    if (take_prefix(&d->rest, "v") || take_prefix(&d->rest, "b") || take_prefix(&d->rest, "z"))
        return (MangledType){0};
    if (take_prefix(&d->rest, "S"))
        return parse_reference(d, d->substitutions, d->substitution_count);
    if (take_prefix(&d->rest, "T"))
        return remembered(d, parse_reference(d, d->template_arguments, d->argument_count));
    if (take_prefix(&d->rest, "N"))
        return parse_nested_name(d);
    return remembered(d, class_named(d, parse_source_name(d)));
}

static MangledType parse_type(Demangler *d)
{
    if (d->failed || !d->rest.size || d->depth == MOST_DEPTH)
        return give_up(d);
    MangledType type;
    d->depth++;
    if (take_prefix(&d->rest, "P") || take_prefix(&d->rest, "R")) {
        type = parse_type(d);
        type.pointers++;
        remembered(d, type);
    } else if (take_prefix(&d->rest, "Dv")) {
        uint32_t lanes = take_number(&d->rest);
        type = take_prefix(&d->rest, "_") ? remembered(d, vector_of(d->module, parse_type(d), lanes)) : give_up(d);
    } else if (d->rest.data[0] && strchr("UrVK", d->rest.data[0])) {
        type = parse_qualified(d);
    } else {
        type = parse_unnested_type(d);
    }
    d->depth--;
    return type;
}

/* <template-args> ::= I <type>+ E, and a template's return type comes before its parameters */
static void parse_template_arguments(Demangler *d)
{
    remembered(d, (MangledType){0});
    while (!d->failed && !take_prefix(&d->rest, "E") && d->argument_count < MOST_MANGLED_PARAMETERS) {
        MangledType argument = parse_type(d);
        d->template_arguments[d->argument_count++] = argument;
    }
    parse_type(d);
}

Demangled lift_demangle(LirModule *module, Str symbol)
{
    Demangler d = {.module = module, .rest = symbol};
    Demangled result = {.name = symbol};
    if (!take_prefix(&d.rest, "_Z"))
        return result;
    Str name = parse_source_name(&d);
    if (d.failed)
        return result;
    result.name = name;
    result.is_mangled = true;
    if (take_prefix(&d.rest, "I"))
        parse_template_arguments(&d);
    while (d.rest.size && !str_is(d.rest, "v") && result.count < MOST_MANGLED_PARAMETERS) {
        MangledType type = parse_type(&d);
        if (d.failed)
            break;
        type.pointers = type.pointers == UINT8_MAX ? 0 : type.pointers;
        result.parameters[result.count++] = type;
    }
    return result;
}
