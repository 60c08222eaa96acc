/* Between decorations and their attributes' names, and the other rules that both directions share. */
#include "mlir/serialize/format.h"

enum { LONGEST_DECORATION = 64, CASE_DISTANCE = 'a' - 'A' };

/* Those whose names have a run of capitals, and that MLIR spells all the same. */
static const struct {
    uint32_t decoration;
    char name[28];
} IRREGULAR_NAMES[] = {
    {DecorationFPFastMathMode, "fp_fast_math_mode"},
    {DecorationFPRoundingMode, "fp_rounding_mode"},
    {DecorationCacheControlLoadINTEL, "cache_control_load_intel"},
    {DecorationCacheControlStoreINTEL, "cache_control_store_intel"},
};

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

bool mlir_is_anonymous(Str symbol)
{
    uint64_t number;
    return str_starts_with(symbol, ESCAPE_PREFIX) ||
           (str_starts_with(symbol, "_") && parse_digits(str_skip(symbol, 1), 10, &number));
}

Str mlir_decoration_attr_name(Arena *arena, uint32_t decoration)
{
    for (size_t i = 0; i < COUNT_OF(IRREGULAR_NAMES); i++)
        if (IRREGULAR_NAMES[i].decoration == decoration)
            return str_of(IRREGULAR_NAMES[i].name);

    Str name = str_of(value_name(KindDecoration, decoration));
    char *snake = arena_alloc(arena, 2 * name.size);
    size_t size = 0;
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (!is_letter(c) || (is_capital(c) && i && is_capital(name.data[i - 1])))
            return STR("");
        if (is_capital(c) && i)
            snake[size++] = '_';
        snake[size++] = is_capital(c) ? (char)(c + CASE_DISTANCE) : c;
    }
    return (Str){snake, size};
}

const Entry *mlir_decoration_of_attr_name(Str name)
{
    for (size_t i = 0; i < COUNT_OF(IRREGULAR_NAMES); i++)
        if (str_is(name, IRREGULAR_NAMES[i].name))
            return entry_by_value(KindDecoration, IRREGULAR_NAMES[i].decoration);

    char camel[LONGEST_DECORATION];
    size_t size = 0;
    if (name.size == 0 || name.size > sizeof camel)
        return NULL;
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        bool starts_word = i == 0 || name.data[i - 1] == '_';
        if (c != '_')
            camel[size++] = starts_word && is_letter(c) && !is_capital(c) ? (char)(c - CASE_DISTANCE) : c;
    }
    return entry_by_name(KindDecoration, (Str){camel, size});
}

const Entry *mlir_entry_named(Kind kind, Str name)
{
    if (kind != KindOp)
        return entry_by_name(kind, name);
    char full[UINT8_MAX] = "Op";
    size_t prefix = strlen(full);
    if (name.size == 0 || name.size > sizeof full - prefix)
        return NULL;
    memcpy(full + prefix, name.data, name.size);
    return entry_by_name(KindOp, (Str){full, prefix + name.size});
}

const Entry *mlir_escaped_instruction(Str name)
{
    if (!str_starts_with(name, "spirv."))
        return NULL;
    name = str_skip(name, strlen(str_starts_with(name, ESCAPE_OP_PREFIX) ? ESCAPE_OP_PREFIX : "spirv."));
    if (str_starts_with(name, "GL."))
        return entry_by_name(KindGLSL, str_skip(name, strlen("GL.")));
    if (str_starts_with(name, "CL."))
        return entry_by_name(KindOpenCL, str_skip(name, strlen("CL.")));
    return mlir_entry_named(KindOp, name);
}

bool mlir_has_argument(uint32_t code, Str name)
{
    MLIR_EACH_ARGUMENT(argument, mlir_shape(code))
        if (str_equal(mlir_argument_name(argument), name))
            return true;
    return false;
}

bool mlir_implies_block(uint32_t storage_class)
{
    return storage_class == StorageClassUniform || storage_class == StorageClassStorageBuffer ||
           storage_class == StorageClassPushConstant;
}

MlirBlock *mlir_file_body(const MlirTree *tree)
{
    MlirBlock *block = tree->top;
    while (block && block->first && !block->first->next && block->first->code == MLIR_builtin_module)
        block = mlir_body(block->first);
    return block;
}
