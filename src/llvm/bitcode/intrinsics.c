/* Declarations of intrinsics. An overloaded one has its types in its name, as in "llvm.fma.v4f32". LLVM's reader adds
 * the attributes. */
#include "llvm/bitcode/writer.h"

/* The types by which an intrinsic is overloaded: 'r' for the result's, a digit for that operand's. The first row whose
 * name starts the intrinsic's counts. Others go by the result, or else by the first operand if there is one. */
static const struct {
    char name[32], overloads[4];
} overloaded[] = {
    {"llvm.assume", ""},           {SPIR_TOKEN_PREFIX, ""},      {"llvm.x86.", ""},
    {"llvm.memcpy", "012"},        {"llvm.memmove", "012"},      {"llvm.memset", "02"},
    {"llvm.masked.load", "r0"},    {"llvm.masked.gather", "r0"}, {"llvm.masked.store", "01"},
    {"llvm.masked.scatter", "01"}, {"llvm.vector.reduce.", "0"}, {"llvm.fptosi.sat", "r0"},
    {"llvm.fptoui.sat", "r0"},     {"llvm.ldexp", "r1"},         {"llvm.powi", "r1"},
    {"llvm.readcyclecounter", ""},
};

static const char *overloads_of(const LirValue *call)
{
    for (size_t i = 0; i < COUNT_OF(overloaded); i++)
        if (str_starts_with(*call->text, overloaded[i].name))
            return overloaded[i].overloads;
    if (call->type->kind != LIR_TYPE_VOID && call->type->kind != LIR_TYPE_STRUCT)
        return "r";
    return call->count ? "0" : "";
}

static void put_suffix(Text *name, LirType type)
{
    put_char(name, '.');
    if (lir_is_vector(type)) {
        put_char(name, 'v');
        put_unsigned(name, type->count);
        type = type->element;
    }
    if (type->kind == LIR_TYPE_FLOAT)
        put(name, type->format == FLOAT_BFLOAT16 ? "bf" : "f");
    else
        put_char(name, type->kind == LIR_TYPE_POINTER ? 'p' : 'i');
    put_unsigned(name, type->kind == LIR_TYPE_POINTER ? type->space : type->width);
}

static Str full_name(BitcodeWriter *w, const LirValue *call)
{
    w->name.next = w->name.start;
    put_str(&w->name, *call->text);
    for (const char *code = overloads_of(call); *code; code++)
        put_suffix(&w->name, *code == 'r' ? call->type : lir_operand(call, (uint32_t)(*code - '0'))->type);
    return text_str(&w->name);
}

uint32_t bitcode_declare(BitcodeWriter *w, Str name, LirType signature)
{
    uint32_t *number = str_map_intern(w->arena, &w->intrinsic_index, &name);
    if (!*number) {
        vec_push(w->arena, &w->intrinsics, (Intrinsic){name, signature});
        *number = w->intrinsics.count;
    }
    if (w->intrinsics.items[*number - 1].signature != signature)
        fail(w->job, NOWHERE, "the operands of %.*s have the wrong types", STR_ARG(name));
    return *number - 1;
}

uint32_t bitcode_declare_intrinsic(BitcodeWriter *w, const LirValue *call)
{
    return bitcode_declare(w, full_name(w, call), bitcode_type_of_call(w, call));
}
