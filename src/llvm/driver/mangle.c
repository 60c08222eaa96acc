/* Declares and calls OpenCL C's built-ins, under the names that the Itanium ABI gives them in clang. */
#include "llvm/driver/rewriter.h"

/* A type is a chain of at most so many layers: a pointer, its qualifiers, _Atomic, a vector, and a scalar. */
enum { MOST_LAYERS = 5 };

typedef struct Layers {
    const char *codes[MOST_LAYERS];
    uint32_t count;
    bool ends_in_builtin; /* Which, unlike all else, no substitution stands for. */
} Layers;

const char *driver_name(const DriverCall *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *name = arena_vformat(c->r->arena, format, arguments);
    va_end(arguments);
    return name;
}

static const char *image_class(const DriverCall *c, LirType image)
{
    static const char DIMENSIONS[][10] = {[Dim1D] = "1d", [Dim2D] = "2d", [Dim3D] = "3d", [DimBuffer] = "1d_buffer"};
    static const char ACCESSES[][3] = {"ro", "wo", "rw"};
    const uint32_t *numbers = image->numbers;
    uint32_t access = image->number_count > IMAGE_ACCESS ? numbers[IMAGE_ACCESS] : AccessQualifierReadOnly;
    if (image->number_count <= IMAGE_FORMAT || numbers[IMAGE_DIM] >= COUNT_OF(DIMENSIONS) ||
        !*DIMENSIONS[numbers[IMAGE_DIM]] || access >= COUNT_OF(ACCESSES))
        return NULL;
    return driver_name(c, "ocl_image%s%s%s%s_%s", DIMENSIONS[numbers[IMAGE_DIM]],
                       numbers[IMAGE_ARRAYED] ? "_array" : "", numbers[IMAGE_MS] ? "_msaa" : "",
                       numbers[IMAGE_DEPTH] == 1 ? "_depth" : "", ACCESSES[access]);
}

static void add_class(DriverCall *c, Layers *layers, const char *name)
{
    c->has_failed |= !name;
    layers->codes[layers->count++] = name ? driver_name(c, "%zu%s", strlen(name), name) : "";
}

/* `type` is NULL for void. */
static void add_value_type(DriverCall *c, Layers *layers, LirType type, bool is_unsigned)
{
    if (type && type->kind == LIR_TYPE_TARGET) {
        Opcode opcode = spir_type_opcode(type->name);
        add_class(c, layers, opcode == OpTypeImage ? image_class(c, type) : mangled_handle(opcode));
        return;
    }
    if (type && lir_is_vector(type))
        layers->codes[layers->count++] = driver_name(c, "Dv%u_", lir_lanes_of(type));
    const char *scalar = type ? mangled_scalar(lir_scalar_of(type), is_unsigned) : "v";
    c->has_failed |= !scalar;
    layers->codes[layers->count++] = scalar ? scalar : "";
    layers->ends_in_builtin = true;
}

static Layers layers_of(DriverCall *c, LirType type, char code)
{
    Layers layers = {0};
    if (code == 'o' || code == 's') {
        add_class(c, &layers, code == 'o' ? "memory_order" : "memory_scope");
        return layers;
    }
    if (type->kind == LIR_TYPE_POINTER) {
        const char *space = type->space ? driver_name(c, "AS%u", type->space) : NULL;
        const char *qualifiers = driver_name(c, "%s%s%s", space ? driver_name(c, "U%zu%s", strlen(space), space) : "",
                                             strchr("vVaA", code) ? "V" : "", strchr("kKc", code) ? "K" : "");
        layers.codes[layers.count++] = "P";
        if (*qualifiers)
            layers.codes[layers.count++] = qualifiers;
        if (code == 'a' || code == 'A')
            layers.codes[layers.count++] = "U7_Atomic";
        type = code == 'p' || code == 'c' ? NULL : c->pointee;
    }
    add_value_type(c, &layers, type, strchr("uKVA", code));
    return layers;
}

/* Writes the layers up to the first that was seen before, and remembers the new ones from the inside out. */
static void put_layers(DriverCall *c, Text *text, StrMap *seen, const Layers *layers)
{
    const char *spellings[MOST_LAYERS + 1] = {0};
    for (uint32_t i = layers->count; i--;)
        spellings[i] = driver_name(c, "%s%s", layers->codes[i], spellings[i + 1] ? spellings[i + 1] : "");
    uint32_t written = 0, known = 0;
    for (; written < layers->count && !(known = str_map_get(seen, str_of(spellings[written]))); written++)
        put(text, layers->codes[written]);
    if (known)
        spir_put_substitution(text, known - 1);
    for (uint32_t i = MIN(written, layers->count - layers->ends_in_builtin); i--;) {
        uint32_t number = seen->count + 1;
        *str_map_at(c->r->arena, seen, str_of(spellings[i])) = number;
    }
}

static Str mangle(DriverCall *c, const char *name, const char *codes, LirValue *const *arguments, uint32_t count)
{
    Text text = text_in(c->r->arena);
    StrMap seen = {0};
    put_format(&text, "_Z%zu%s%s", strlen(name), name, count ? "" : "v");
    for (uint32_t i = 0; i < count; i++) {
        Layers layers = layers_of(c, arguments[i]->type, *codes);
        put_layers(c, &text, &seen, &layers);
        codes += codes[1] != '\0';
    }
    return text_str(&text);
}

LirValue *driver_call_symbol(DriverCall *c, Str symbol, LirType signature, LirValue *const *arguments, uint32_t count)
{
    if (c->has_failed)
        return lir_undef(c->lir, signature->element);
    uint32_t *index = str_map_at(c->r->arena, &c->r->functions, symbol);
    if (!*index) {
        LirFunction *declared = lir_function_new(c->lir, symbol, signature);
        declared->convention = LIR_SPIR_FUNCTION;
        declared->value.attributes = c->attributes;
        *index = c->lir->functions.count;
    }
    LirFunction *callee = c->lir->functions.items[*index - 1];
    c->has_failed = !driver_may_call(c, callee) || callee->signature != signature;
    return lir_call(&c->b, callee, arguments, count);
}

LirValue *driver_call(DriverCall *c, const char *name, LirType result, const char *codes, LirValue *const *arguments,
                      uint32_t count)
{
    LirType parameters[MOST_DRIVER_ARGUMENTS];
    c->has_failed |= count > MOST_DRIVER_ARGUMENTS;
    count = MIN(count, MOST_DRIVER_ARGUMENTS);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = arguments[i]->type;
    bool is_plain = str_starts_with(str_of(name), "__") && !str_starts_with(str_of(name), SPIR_PREFIX);
    Str symbol = is_plain ? str_of(name) : mangle(c, name, codes, arguments, count);
    LirType signature = lir_function_type(c->lir, result, parameters, count);
    LirValue *call = driver_call_symbol(c, symbol, signature, arguments, count);
    return c->has_failed ? lir_undef(c->lir, result) : call;
}
