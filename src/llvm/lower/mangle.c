/* Itanium's mangling of a built-in's name, with the spellings that clang uses for OpenCL's types. */
#include "llvm/lower/lowering.h"

/* Past this depth a type is spelt as void: the name only has to tell readers the outer levels. */
enum { MOST_DEPTH = 6 };

typedef struct Mangler {
    Lowering *l;
    Text text;
    bool all_unsigned;
    StrMap *seen; /* From a type's full spelling to its number as a substitution, plus one. NULL spells all in full. */
} Mangler;

static void put_type(Mangler *m, Id type, unsigned depth);

static void put_source_name(Text *text, Str name)
{
    put_unsigned(text, name.size);
    put_str(text, name);
}

static void put_integer(Mangler *m, Id type)
{
    static const char signed_codes[] = "csil", unsigned_codes[] = "htjm";
    const Module *module = m->l->module;
    uint32_t width = type_width(module, type);
    bool is_unsigned = m->l->is_shader ? !type_is_signed(module, type) : m->all_unsigned;
    if (width >= 8 && width <= 64 && is_power_of_two(width))
        put_char(&m->text, (is_unsigned ? unsigned_codes : signed_codes)[__builtin_ctz(width / 8)]);
    else
        put_format(&m->text, "D%c%u_", is_unsigned ? 'U' : 'B', width);
}

/* False for a type that can be a substitution. */
static bool put_builtin_type(Mangler *m, Id type)
{
    static const char float_codes[][7] = {"Dh", "f", "d", "DF16b", "u4e4m3", "u4e5m2"};
    switch (id_opcode(m->l->module, type)) {
    case OpTypeVoid: put_char(&m->text, 'v'); return true;
    case OpTypeBool: put_char(&m->text, 'b'); return true;
    case OpTypeInt: put_integer(m, type); return true;
    case OpTypeFloat: put(&m->text, float_codes[type_float_format(m->l->module, type)]); return true;
    default: return false;
    }
}

/* "__spirv_Image__float_1_0_0_0_1_0_0" */
static Str handle_name(Mangler *m, LirType handle)
{
    Text name = text_in(m->l->scratch);
    handle = str_is(handle->name, SPIR_DESCRIBED_TYPE) ? handle->members[0] : handle;
    bool is_signed = spir_is_signed(handle);
    put(&name, SPIR_PREFIX);
    put(&name, opcode_name(spir_type_opcode(handle->name)) + strlen("OpType"));
    put(&name, handle->count || handle->number_count ? "_" : "");
    for (uint64_t i = 0; i < handle->count; i++) {
        put_char(&name, '_');
        if (!spir_put_c_type(&name, handle->members[i], !is_signed))
            put(&name, "void");
    }
    for (uint32_t i = 0; i < handle->number_count; i++)
        put_format(&name, "_%u", handle->numbers[i]);
    return text_str(&name);
}

static Str struct_name(Mangler *m, LirType structure)
{
    Str name = arena_copy_str(m->l->scratch, structure->name);
    for (size_t i = 0; i < name.size; i++)
        if (!is_name_char(name.data[i]) || (i == 0 && is_digit(name.data[i])))
            ((char *)name.data)[i] = '_';
    return name;
}

/* Writes "S_", "S0_", ... if the same was spelt before. */
static bool put_substitution(Mangler *m, Str spelling)
{
    uint32_t number = m->seen ? str_map_get(m->seen, spelling) : 0;
    if (!number)
        return false;
    spir_put_substitution(&m->text, number - 1);
    return true;
}

static void remember(Mangler *m, Str spelling)
{
    if (!m->seen)
        return;
    uint32_t number = m->seen->count + 1;
    *str_map_at(m->l->scratch, m->seen, spelling) = number;
}

static void put_address_space(Mangler *m, uint32_t space)
{
    put_char(&m->text, 'U');
    put_source_name(&m->text, str_of(arena_format(m->l->scratch, "AS%u", space)));
}

/* `spelling` is the pointer's own in full, whose tail is that of the pointee with its address space. */
static void put_pointer(Mangler *m, Id type, LirType form, Str spelling, unsigned depth)
{
    uint32_t space = form->kind == LIR_TYPE_TARGET ? spir_space_of(StorageClassCrossWorkgroup) : form->space;
    put_char(&m->text, 'P');
    if (space && put_substitution(m, str_skip(spelling, 1)))
        return;
    if (space)
        put_address_space(m, space);
    if (form->kind == LIR_TYPE_TARGET) {
        Str name = handle_name(m, form);
        put_source_name(&m->text, name);
        remember(m, name);
    } else {
        put_type(m, type_pointee(m->l->module, type), depth + 1);
    }
    if (space)
        remember(m, str_skip(spelling, 1));
}

static void put_compound_type(Mangler *m, Id type, Str spelling, unsigned depth)
{
    LirType form = lower_stored_type(m->l, type);
    if (form->kind == LIR_TYPE_POINTER || form->kind == LIR_TYPE_TARGET) {
        put_pointer(m, type, form, spelling, depth);
    } else if (form->kind == LIR_TYPE_STRUCT) {
        put_source_name(&m->text, struct_name(m, form));
    } else {
        put_format(&m->text, "%s%llu_", lir_is_vector(form) ? "Dv" : "A", (unsigned long long)form->count);
        put_type(m, type_element(m->l->module, type), depth + 1);
    }
}

static void put_type(Mangler *m, Id type, unsigned depth)
{
    Opcode opcode = id_opcode(m->l->module, type);
    if (depth > MOST_DEPTH || opcode == OpTypeFunction || !opcode_is_type(opcode)) {
        put(&m->text, opcode == OpFunction ? "Pv" : "v");
        return;
    }
    if (put_builtin_type(m, type))
        return;
    Mangler full = {m->l, text_in(m->l->scratch), m->all_unsigned};
    if (m->seen)
        put_compound_type(&full, type, (Str){0}, depth);
    Str spelling = m->seen ? text_str(&full.text) : (Str){0};
    if (put_substitution(m, spelling))
        return;
    put_compound_type(m, type, spelling, depth);
    remember(m, spelling);
}

Str lower_matrix_postfix(Lowering *l)
{
    Id type = inst_type(l->inst);
    if (!l->names_matrices || id_opcode(l->module, type) != OpTypeCooperativeMatrixKHR)
        return STR("");
    Mangler m = {l, text_in(l->scratch)};
    put(&m.text, "_R");
    put_type(&m, type, 0);
    return text_str(&m.text);
}

Str lower_mangle(Lowering *l, Str name, const Id *types, uint32_t count, bool all_unsigned)
{
    Mangler m = {l, text_in(l->scratch), all_unsigned, &(StrMap){0}};
    put(&m.text, "_Z");
    put_source_name(&m.text, name);
    put(&m.text, count ? "" : "v");
    for (uint32_t i = 0; i < count; i++) {
        if (types[i] == LOWER_STRING_TYPE)
            put(&m.text, "PU3AS2Kc");
        else if (types[i])
            put_type(&m, types[i], 0);
        else
            put_char(&m.text, 'i');
    }
    return text_str(&m.text);
}
