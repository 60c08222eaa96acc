/* Turns what SYCL says of an instruction in its own ways into decorations, in the metadata that the lifter reads.
 *
 * llvm.ptr.annotation and llvm.var.annotation carry them as text: {6442:"0,1"}{44:"16"} is two, each a decoration's
 * number with its operands. Cache controls may also be metadata of an access, and an error bound is !fpmath. An
 * annotation changes no result, so one that SPIR-V cannot take is left out, with a warning. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

typedef VEC(const LirMeta *) MetaList;

static void add_decorations(const LirLegalizer *l, LirValue *value, MetaList list)
{
    const LirMeta *earlier = lir_attachment(value, SPIR_DECORATIONS);
    for (uint32_t i = 0; i < lir_meta_count(earlier); i++)
        vec_push(l->arena, &list, lir_meta_item(earlier, i));
    lir_attach(l->module, value, STR(SPIR_DECORATIONS), lir_meta_tuple(l->module, list.items, list.count));
}

/* The same address as a value of its own, so that the decorations reach only its users. */
static LirValue *decorated_copy(const LirLegalizer *l, LirValue *before, LirValue *pointer, MetaList list)
{
    LirBuilder b = lir_before(before);
    LirValue *copy = lir_gep(&b, l->module->i8, &pointer, 1);
    add_decorations(l, copy, list);
    return copy;
}

/* NULL if the decoration needs no extension that is not allowed. */
static const Entry *missing_extension(const LirLegalizer *l, const Entry *decoration)
{
    const Entry *missing = NULL;
    for (uint32_t i = 0; i < decoration->capabilities.count; i++) {
        const Entry *capability = entry_by_value(KindCapability, entry_list(decoration->capabilities)[i]);
        for (uint32_t k = 0; k < capability->extensions.count; k++) {
            missing = entry_by_value(KindExtension, entry_list(capability->extensions)[k]);
            if (legalize_allows(l, missing->value))
                return NULL;
        }
    }
    return missing;
}

static bool is_of_access(uint32_t decoration)
{
    static const uint16_t DECORATIONS[] = {
        DecorationAlignment,           DecorationCacheControlLoadINTEL,     DecorationCacheControlStoreINTEL,
        DecorationBurstCoalesceALTERA, DecorationCacheSizeALTERA,           DecorationDontStaticallyCoalesceALTERA,
        DecorationPrefetchALTERA,      DecorationLatencyControlLabelALTERA, DecorationLatencyControlConstraintALTERA,
    };
    for (size_t i = 0; i < COUNT_OF(DECORATIONS); i++)
        if (DECORATIONS[i] == decoration)
            return true;
    return false;
}

static Str take_until(Str *text, const char *ends)
{
    size_t size = 0;
    while (size < text->size && !strchr(ends, text->data[size]))
        size++;
    Str part = {text->data, size};
    *text = str_skip(*text, size + 1);
    return part;
}

/* `body` is what stands between the braces. NULL unless it is a decoration with the operands that the grammar gives it.
 */
static const LirMeta *parse_decoration(const LirLegalizer *l, Str body, const Entry **decoration)
{
    uint64_t number;
    bool is_number = parse_digits(take_until(&body, ":"), 10, &number) && number <= UINT32_MAX;
    *decoration = is_number ? entry_by_value(KindDecoration, (uint32_t)number) : NULL;
    if (!*decoration)
        return NULL;
    MetaList items = {0};
    vec_push(l->arena, &items, lir_meta_i32(l->module, (uint32_t)number));
    uint32_t count = (*decoration)->operands.count;
    const OperandInfo *operands = entry_operands(*decoration);
    while (body.size) {
        Str word = take_until(&body, "\",");
        Kind kind = count ? (Kind)operands[MIN(items.count, count) - 1].kind : KindLiteralInteger;
        if (!word.size)
            continue;
        if (kind_is_id(kind) ||
            (kind != KindLiteralString && (!parse_digits(word, 10, &number) || number > UINT32_MAX)))
            return NULL;
        vec_push(l->arena, &items,
                 kind == KindLiteralString ? lir_meta_string(l->module, arena_copy_str(l->module->arena, word))
                                           : lir_meta_i32(l->module, (uint32_t)number));
    }
    /* One that has no operands may have a number that turns it on or off. */
    uint32_t given = items.count - 1;
    bool repeats = count && operands[count - 1].quantifier == QUANTIFIER_MANY;
    bool fits = given == count || (!count && given == 1) || (repeats && given > count);
    return fits ? lir_meta_tuple(l->module, items.items, items.count) : NULL;
}

static Str annotation_text(const LirValue *call)
{
    LirValue *pointer = lir_without_casts(lir_operand(call, 1));
    const LirGlobal *global = lir_as_global(pointer->op == LIR_GEP ? lir_operand(pointer, 0) : pointer);
    return global && global->initializer && global->initializer->op == LIR_BYTES
               ? str_of(global->initializer->text->data)
               : STR("");
}

static void warn_of_extension(LirLegalizer *l, const LirValue *at, const Entry *decoration, const Entry *extension)
{
    legalize_warn(l, at, "the decoration %s is left out; keep it with --spirv-ext=+%s", entry_name(decoration),
                  entry_name(extension));
}

static MetaList read_annotation(LirLegalizer *l, const LirValue *call, bool is_of_variable)
{
    MetaList list = {0};
    for (Str text = annotation_text(call); text.size;) {
        bool is_braced = text.data[0] == '{';
        Str item = take_until(&text, is_braced ? "}" : "");
        const Entry *decoration = NULL;
        const LirMeta *tuple = is_braced && !l->is_shader ? parse_decoration(l, str_skip(item, 1), &decoration) : NULL;
        if (!tuple || (!is_of_variable && !is_of_access(decoration->value)))
            legalize_warn(l, call, "the annotation \"%.*s%s\" is left out", STR_ARG(item), is_braced ? "}" : "");
        else if (missing_extension(l, decoration))
            warn_of_extension(l, call, decoration, missing_extension(l, decoration));
        else
            vec_push(l->arena, &list, tuple);
    }
    return list;
}

/* Each tuple is a decoration with its two operands, and then the number of LLVM's operand that is the pointer. */
static void apply_cache_controls(LirLegalizer *l, LirValue *inst, const LirMeta *controls)
{
    enum { OPERAND = 3 };
    for (uint32_t operand = 0; operand < inst->count && !l->is_shader; operand++) {
        MetaList list = {0};
        for (uint32_t i = 0; i < lir_meta_count(controls); i++) {
            const LirMeta *control = lir_meta_item(controls, i);
            uint64_t named = inst->op == LIR_STORE ? !operand : operand;
            if (lir_meta_count(control) > OPERAND && lir_meta_int_at(control, OPERAND) == named)
                vec_push(l->arena, &list, lir_meta_tuple(l->module, control->items, OPERAND));
        }
        if (!list.count || lir_operand(inst, operand)->type->kind != LIR_TYPE_POINTER)
            continue;
        if (legalize_allows(l, SPV_INTEL_cache_controls))
            inst->operands[operand] = decorated_copy(l, inst, lir_operand(inst, operand), list);
        else
            warn_of_extension(l, inst, entry_by_value(KindDecoration, DecorationCacheControlLoadINTEL),
                              entry_by_value(KindExtension, SPV_INTEL_cache_controls));
    }
}

/* !fpmath only loosens the default, so it needs no warning where it is left out. A bound that llvm.fpbuiltin states may
 * tighten it, and so must stay. */
static void apply_error_bound(const LirLegalizer *l, LirValue *inst)
{
    const LirMeta *tight = lir_attachment(inst, LIFT_ERROR_BOUND);
    bool takes_loose =
        (inst->op == LIR_CALL || inst->op == LIR_INTRINSIC) && legalize_allows(l, SPV_INTEL_fp_max_error);
    const LirMeta *bound = lir_meta_item(tight || !takes_loose ? tight : lir_attachment(inst, "fpmath"), 0);
    if (!bound || l->is_shader || (tight && legalize_imports(l, lir_callee(inst)->value.name)))
        return;
    const LirMeta *items[] = {lir_meta_i32(l->module, DecorationFPMaxErrorDecorationINTEL), bound};
    MetaList list = {0};
    vec_push(l->arena, &list, lir_meta_tuple(l->module, items, COUNT_OF(items)));
    add_decorations(l, inst, list);
}

void legalize_annotations(LirLegalizer *l, LirValue *inst)
{
    if (inst->attachments) {
        apply_error_bound(l, inst);
        if (lir_attachment(inst, LIFT_CACHE_CONTROLS))
            apply_cache_controls(l, inst, lir_attachment(inst, LIFT_CACHE_CONTROLS));
    }
    if (inst->op != LIR_INTRINSIC)
        return;
    LirValue *subject = inst->count ? lir_operand(inst, 0) : NULL;
    if (lir_is_intrinsic(inst, "llvm.ptr.annotation")) {
        MetaList list = read_annotation(l, inst, false);
        if (list.count)
            inst->operands[0] = decorated_copy(l, inst, subject, list);
    } else if (lir_is_intrinsic(inst, "llvm.var.annotation")) {
        bool is_variable = lir_without_casts(subject)->op == LIR_ALLOCA;
        MetaList list = read_annotation(l, inst, is_variable);
        if (list.count && is_variable)
            add_decorations(l, lir_without_casts(subject), list);
    }
}
