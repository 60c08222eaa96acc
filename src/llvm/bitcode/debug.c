/* The nodes of debug information, by a table of their records. */
#include "llvm/bitcode/writer.h"

typedef enum FieldRole { END, CONSTANT, NUMBER, TEXT, NODE, SURE_NODE, IS_LOCAL, SIGNED } FieldRole;

typedef struct Field {
    uint8_t role, at; /* The offset in a LirDebug, or the constant. */
} Field;

// clang-format off
#define K(constant) {CONSTANT, constant}
#define N(field) {NUMBER, offsetof(LirDebug, field)}
#define T(field) {TEXT, offsetof(LirDebug, field)}
#define R(field) {NODE, offsetof(LirDebug, field)}
#define NONE K(0)
#define A_TYPE N(tag), T(name), R(file), N(line), R(scope), R(type), N(size), NONE, N(offset), N(flags)
#define A_SYMBOL R(scope), T(name), T(linkage_name), R(file), N(line), R(type)

/* The first operand has this bit, and above it others that tell the record's version. */
enum { DISTINCT = 1 };

static const struct {
    uint8_t code;
    Field fields[20];
} records[LIR_DI_KIND_COUNT] = {
    [LIR_DI_LIST] = {METADATA_TUPLE},
    [LIR_DI_FILE] = {16, {K(0), T(name), NONE}},
    [LIR_DI_UNIT] = {20, {K(DISTINCT), N(value), R(file), T(name), NONE, NONE, NONE, NONE, N(flags), NONE, R(type), NONE,
                          R(list), NONE, NONE, NONE, NONE}},
    [LIR_DI_BASIC] = {15, {K(0), N(tag), T(name), N(size), NONE, N(value), NONE}},
    [LIR_DI_DERIVED] = {17, {K(0), A_TYPE, NONE, N(value)}},
    [LIR_DI_COMPOSITE] = {18, {K(2), A_TYPE, R(list), NONE, NONE, NONE, NONE}},
    [LIR_DI_SIGNATURE] = {19, {K(2), N(flags), R(list), NONE}},
    [LIR_DI_RANGE] = {13, {K(0), N(value), NONE}},
    [LIR_DI_ENUMERATOR] = {14, {N(flags), {SIGNED, offsetof(LirDebug, value)}, T(name)}},
    [LIR_DI_SUBPROGRAM] = {21, {K(6 | DISTINCT), A_SYMBOL, N(value), NONE, N(traits), NONE, N(flags), R(unit), NONE, NONE,
                                R(list), NONE, NONE}},
    [LIR_DI_BLOCK] = {22, {K(DISTINCT), R(scope), R(file), N(line), N(column)}},
    [LIR_DI_BLOCK_FILE] = {23, {K(0), R(scope), R(file), NONE}},
    [LIR_DI_NAMESPACE] = {24, {K(0), R(scope), T(name)}},
    [LIR_DI_LOCATION] = {7, {K(DISTINCT), N(line), N(column), {SURE_NODE, offsetof(LirDebug, scope)}, R(inlined_at), NONE}},
    [LIR_DI_GLOBAL] = {27, {K(4 | DISTINCT), A_SYMBOL, {IS_LOCAL, offsetof(LirDebug, traits)}, K(true), NONE, NONE, NONE}},
    [LIR_DI_PLACED] = {37, {K(0), R(scope), R(list)}},
    [LIR_DI_LOCAL] = {28, {K(2), R(scope), T(name), R(file), N(line), R(type), N(value), N(flags), NONE}},
    [LIR_DI_EXPRESSION] = {29, {K(6)}},
};
// clang-format on

static void add_module_flag(LirModule *lir, Str name, uint32_t number)
{
    enum { WARN_IF_UNEQUAL = 2 };
    const LirMeta *items[] = {lir_meta_i32(lir, WARN_IF_UNEQUAL), lir_meta_string(lir, name),
                              lir_meta_i32(lir, number)};
    lir_add_named_meta(lir, STR("llvm.module.flags"), lir_meta_tuple(lir, items, COUNT_OF(items)));
}

void bitcode_survey_debug(BitcodeWriter *w)
{
    enum { DEBUG_VERSION = 3 };
    lir_scope_lines(w->lir);
    if (w->lir->debug.count)
        add_module_flag(w->lir, STR("Debug Info Version"), DEBUG_VERSION);
    VEC_EACH(LirDebug *, node, &w->lir->debug) {
        bitcode_intern(w, &w->strings, (*node)->name);
        bitcode_intern(w, &w->strings, (*node)->linkage_name);
    }
}

/* A variable whose value is not known has poison. */
LirValue *bitcode_recorded_value(BitcodeWriter *w, const LirDebugRecord *record)
{
    LirValue *value = lir_recorded_value(record);
    if (value)
        return value;
    return lir_poison(w->lir, record->is_address ? lir_pointer_type(w->lir, 0) : w->lir->i32);
}

/* LLVM 17 has calls, which later releases read as their debug records. */
uint32_t bitcode_record_intrinsic(BitcodeWriter *w, const LirDebugRecord *record)
{
    w->metadata_type = lir_type(w->lir, (LirTypeInfo){LIR_TYPE_TARGET, .name = STR("metadata")});
    LirType parameters[] = {w->metadata_type, w->metadata_type, w->metadata_type};
    return bitcode_declare(w, record->is_address ? STR("llvm.dbg.declare") : STR("llvm.dbg.value"),
                           lir_function_type(w->lir, w->lir->void_type, parameters, COUNT_OF(parameters)));
}

static uint64_t operand_of(const BitcodeWriter *w, const LirDebug *node, Field field)
{
    if (field.role == CONSTANT)
        return field.at;
    const void *at = (const char *)node + field.at;
    if (field.role == NUMBER)
        return *(const uint64_t *)at;
    if (field.role == SIGNED)
        return *(const int64_t *)at < 0 ? ~(*(const uint64_t *)at << 1) : *(const uint64_t *)at << 1;
    if (field.role == IS_LOCAL)
        return (*(const uint64_t *)at & LIR_DI_LOCAL_TO_UNIT) != 0;
    if (field.role == TEXT)
        return ((const Str *)at)->size ? str_map_get(&w->strings.numbers, *(const Str *)at) : 0;
    return debug_reference(w, *(LirDebug *const *)at) - (field.role == SURE_NODE);
}

static void write_node(BitcodeWriter *w, const LirDebug *node)
{
    for (const Field *field = records[node->kind].fields; field->role != END; field++)
        stream_add(&w->stream, operand_of(w, node, *field));
    VEC_EACH(LirDebug *, item, &node->items)
        stream_add(&w->stream, debug_reference(w, *item));
    stream_add_all(&w->stream, node->operations.items, node->operations.count);
    stream_record(&w->stream, records[node->kind].code);
}

void bitcode_write_debug(BitcodeWriter *w)
{
    if (!w->lir->debug.count)
        return;
    VEC_EACH(LirDebug *, node, &w->lir->debug)
        write_node(w, *node);
    stream_text_record(&w->stream, METADATA_NAME, STR("llvm.dbg.cu"));
    VEC_EACH(LirDebug *, node, &w->lir->debug)
        if ((*node)->kind == LIR_DI_UNIT)
            stream_add(&w->stream, debug_reference(w, *node) - 1);
    stream_record(&w->stream, METADATA_NAMED_LIST);
}
