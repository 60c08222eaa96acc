/* The spellings of earlier releases of MLIR, from 2019 on. Old forms of types and enums are read where the new are. */
#include "mlir/parse/parser.h"

static const struct {
    char old[12], modern[12];
} prefixes[] = {
    {"spv.glsl.", "spirv.GL."}, {"spv.GLSL.", "spirv.GL."}, {"spv.OCL.", "spirv.CL."},
    {"spv.", "spirv."},         {"loop.", "scf."},
};

static const struct {
    char name[28];
    uint32_t code;
} renamed[] = {
    {"spv.constant", MLIR_Constant},
    {"spv.specConstant", MLIR_SpecConstant},
    {"spv.specConstantComposite", MLIR_SpecConstantComposite},
    {"spv.globalVariable", MLIR_GlobalVariable},
    {"spv.undef", MLIR_Undef},
    {"spv._address_of", MLIR_mlir_addressof},
    {"spv._reference_of", MLIR_mlir_referenceof},
    {"spv.selection", MLIR_mlir_selection},
    {"spv.loop", MLIR_mlir_loop},
    {"spv._merge", MLIR_mlir_merge},
    {"spv._module_end", MLIR_DROPPED},
    {"spv.mlir.endmodule", MLIR_DROPPED},
    {"module_terminator", MLIR_DROPPED},
    {"builtin.func", MLIR_func_func},
    {"constant", MLIR_arith_constant},
    {"and", MLIR_arith_andi},
    {"or", MLIR_arith_ori},
    {"xor", MLIR_arith_xori},
    {"divis", MLIR_arith_divsi},
    {"diviu", MLIR_arith_divui},
    {"remis", MLIR_arith_remsi},
    {"remiu", MLIR_arith_remui},
    {"divi_signed", MLIR_arith_divsi},
    {"divi_unsigned", MLIR_arith_divui},
    {"remi_signed", MLIR_arith_remsi},
    {"remi_unsigned", MLIR_arith_remui},
    {"ceildivi_signed", MLIR_arith_ceildivsi},
    {"floordivi_signed", MLIR_arith_floordivsi},
    {"shlis", MLIR_arith_shli},
    {"shift_left", MLIR_arith_shli},
    {"shift_right_signed", MLIR_arith_shrsi},
    {"shift_right_unsigned", MLIR_arith_shrui},
    {"sexti", MLIR_arith_extsi},
    {"zexti", MLIR_arith_extui},
    {"fpext", MLIR_arith_extf},
    {"fptrunc", MLIR_arith_truncf},
    {"ceilf", MLIR_math_ceil},
    {"floorf", MLIR_math_floor},
    {"fmaf", MLIR_math_fma},
    {"math.abs", MLIR_math_absf},
    {"arith.maxf", MLIR_arith_maximumf},
    {"arith.minf", MLIR_arith_minimumf},
    {"arith.addui_carry", MLIR_arith_addui_extended},
};

/* Tried in order when today's syntax does not fit. None has a region or a successor, so trying one changes nothing. */
static const struct {
    uint8_t shape;
    char syntax[55];
} syntaxes[] = {
    {MLIR_SHAPE_ACCESS_CHAIN, "%0[%1]& : !0, !1"},
    {MLIR_SHAPE_ACCESS_CHAIN, "%0[%1]& : !0"},
    {MLIR_SHAPE_POINTER_ACCESS_CHAIN, "%0[%1{, %2}]& : !0, !1{, !2}"},
    {MLIR_SHAPE_CONSTRUCT, "%0& : !r"},
    {MLIR_SHAPE_SHUFFLE, "& #2 %0 : !0, %1 : !1 -> !r"},
    {MLIR_SHAPE_GROUP_ARITHMETIC, "#0 #1 %2{ cluster_size(%3)}& : !2"},
    {MLIR_SHAPE_BLOCK_READ, "$s0 %0 : !r$P"},
    /* MLIR prints these, though it cannot read them. */
    {MLIR_SHAPE_COPY_MEMORY, "$s0 %0, $s1 %1{ ['2{, #3}]}, : $p&"},
    {MLIR_SHAPE_BLOCK_WRITE, "%0, %1 : !1"},
};

void mlir_record_changed_shapes(Parser *p)
{
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++)
        bits_add(p->changed_shapes, syntaxes[i].shape);
}

Str mlir_modern_prefix(Parser *p, Str name)
{
    if (!str_starts_with(name, "spv."))
        return name;
    Text modern = text_in(p->tree->arena);
    put(&modern, "spirv.");
    put_str(&modern, str_skip(name, strlen("spv.")));
    return text_str(&modern);
}

static uint32_t code_of_parts(Parser *p, const char *prefix, Str rest)
{
    return mlir_code_of_name(str_of(arena_format(p->scratch, "%s%.*s", prefix, STR_ARG(rest))));
}

/* A vendor's name once came last, as it does in SPIR-V: spv.SubgroupBallotKHR. */
static uint32_t code_of_opcode_name(Parser *p, Str name)
{
    const Entry *entry = entry_by_name(KindOp, str_of(arena_format(p->scratch, "Op%.*s", STR_ARG(name))));
    return entry ? mlir_code_of_instruction(KindOp, entry->value) : MLIR_CODE_COUNT;
}

static uint32_t find_code(Parser *p, Str name)
{
    static const char split_from_standard[][10] = {"builtin.", "func.", "arith.", "math.", "cf."};
    uint32_t code = mlir_code_of_name(name);
    if (str_starts_with(name, "std."))
        name = str_skip(name, strlen("std."));
    for (size_t i = 0; code == MLIR_CODE_COUNT && i < COUNT_OF(renamed); i++)
        if (str_is(name, renamed[i].name))
            code = renamed[i].code;
    for (size_t i = 0; code == MLIR_CODE_COUNT && i < COUNT_OF(prefixes); i++)
        if (str_starts_with(name, prefixes[i].old))
            code = code_of_parts(p, prefixes[i].modern, str_skip(name, strlen(prefixes[i].old)));
    for (size_t i = 0; code == MLIR_CODE_COUNT && i < COUNT_OF(split_from_standard); i++)
        code = code_of_parts(p, split_from_standard[i], name);
    if (code == MLIR_CODE_COUNT && str_starts_with(name, "spv."))
        code = code_of_opcode_name(p, str_skip(name, strlen("spv.")));
    return code;
}

uint32_t mlir_code_of_spelling(Parser *p, Str name)
{
    uint32_t known = str_map_get(&p->spelt_ops, name);
    if (LIKELY(known))
        return known - 1;
    uint32_t code = find_code(p, name);
    *str_map_at(p->scratch, &p->spelt_ops, name) = code + 1;
    return code;
}

/* The values that a list of names in quotes stands for. The attribute is removed. */
static Words take_names(Parser *p, const Draft *draft, const char *name, Kind kind)
{
    Words values = {0};
    for (uint32_t i = draft->marks.attrs; i < p->attrs.count; i++) {
        const MlirAttr *list = p->attrs.items[i].value;
        if (!str_is(p->attrs.items[i].name, name) || list->kind != MLIR_ATTR_ARRAY)
            continue;
        p->attrs.items[i] = vec_pop(&p->attrs);
        for (uint32_t j = 0, value; j < list->count; j++) {
            if (!mlir_enum_value(kind, list->items[j]->text, &value))
                mlir_error_at(p, draft->name, "MLIR has no %s '%.*s'", kind_name(kind), STR_ARG(list->items[j]->text));
            vec_push(p->tree->arena, &values, value);
        }
    }
    return values;
}

/* In 2019 a module's requirements followed its region, as attributes. */
static void parse_module_tail(Parser *p, const Draft *draft)
{
    if (!mlir_accept_word(p, "attributes"))
        return;
    mlir_parse_entries(p);
    MlirVce vce = {.capabilities = take_names(p, draft, "capabilities", KindCapability)};
    vce.extensions = take_names(p, draft, "extensions", KindExtension);
    if (vce.capabilities.count || vce.extensions.count) {
        MlirAttr triple = {.kind = MLIR_ATTR_VCE, .vce = arena_copy(p->tree->arena, &vce, sizeof vce)};
        push_attr(p, STR("vce_triple"), mlir_attr(p->tree, triple));
    }
}

/* A plain `func` was a SPIR-V module's function too, and one without a body needed no `private`. */
static void parse_plain_function(Parser *p, Draft *draft)
{
    if (p->in_spirv_module) {
        draft->code = MLIR_func;
        draft->shape = mlir_shape(MLIR_func);
        mlir_parse_syntax(p, draft, "@0$F$A$B");
        return;
    }
    mlir_parse_syntax(p, draft, draft->shape->syntax);
    if (!vec_last(&p->regions).first && !draft_attr(p, draft, STR("sym_visibility")))
        push_attr(p, STR("sym_visibility"), mlir_string_attr(p->tree, STR("private")));
}

/* Reads the draft if the syntax fits, and else leaves all as it was. */
static bool try_syntax(Parser *p, Draft *draft, const char *syntax)
{
    jmp_buf retry;
    const char *const start = p->at;
    const uint32_t depth = p->depth, numbers = p->numbers.count, items = p->items.count;
    p->retry = &retry;
    if (setjmp(retry) == 0) {
        mlir_parse_syntax(p, draft, syntax);
        /* If an old form seems to go on, it is today's form with a mistake. */
        if (!draft->is_old || (peek(p) != ',' && peek(p) != '-')) {
            p->retry = NULL;
            return true;
        }
    }
    p->retry = NULL;
    p->at = start;
    p->depth = depth;
    p->numbers.count = numbers;
    p->items.count = items;
    p->uses.count = draft->marks.uses;
    p->types.count = draft->marks.types;
    p->attrs.count = draft->marks.attrs;
    p->open_structs.count = p->members.count = 0;
    memset(draft->ranges, 0, sizeof draft->ranges);
    return false;
}

static bool has_old_syntax(const Parser *p, uint32_t code)
{
    return bits_has(p->changed_shapes, mlir_info(code)->shape);
}

static bool try_old_syntaxes(Parser *p, Draft *draft)
{
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++) {
        if (syntaxes[i].shape != mlir_info(draft->code)->shape)
            continue;
        if (!draft->is_old && try_syntax(p, draft, draft->shape->syntax))
            return true;
        draft->is_old = true;
        if (try_syntax(p, draft, syntaxes[i].syntax))
            return true;
    }
    draft->is_old = false;
    return false;
}

void mlir_parse_custom(Parser *p, Draft *draft)
{
    if (draft->code == MLIR_func_func && !str_is(draft->name, "func.func"))
        parse_plain_function(p, draft);
    else if (!has_old_syntax(p, draft->code) || !try_old_syntaxes(p, draft))
        mlir_parse_syntax(p, draft, draft->shape->syntax);
    if (draft->code == MLIR_module)
        parse_module_tail(p, draft);
    /* MLIR prints a store's attributes last, though it reads them only in the generic form. */
    if (draft->code == MLIR_Store && peek(p) == '{')
        mlir_parse_entries(p);
}
