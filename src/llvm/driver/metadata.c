/* The metadata that clang gives a kernel and its module, beyond what the lowering writes. */
#include "llvm/driver/rewriter.h"

typedef VEC(const LirMeta *) MetaList;

static const LirMeta *tuple_of(LirModule *lir, const MetaList *list)
{
    return lir_meta_tuple(lir, list->items, list->count);
}

void driver_replace_attachment(LirValue *value, const char *kind, const LirMeta *meta)
{
    for (const LirAttachment *each = value->attachments; each; each = each->next)
        if (str_is(each->kind, kind))
            ((LirAttachment *)each)->meta = meta;
}

static void attach_names(DriverRewriter *r, LirFunction *kernel)
{
    MetaList names = {0};
    for (uint32_t i = 0; i < kernel->signature->count; i++)
        vec_push(r->arena, &names, lir_meta_string(r->lir, kernel->parameters[i]->name));
    lir_attach(r->lir, &kernel->value, STR("kernel_arg_name"), tuple_of(r->lir, &names));
}

/* The low half numbers the component type, from 8-bit integers to doubles, and the high half counts the components. */
static void attach_vector_hint(LirModule *lir, LirFunction *kernel, uint32_t hint)
{
    const LirType scalars[] = {lir->i8, lir->i16, lir->i32, lir->i64, lir->f16, lir->f32, lir->f64};
    uint32_t scalar = hint & UINT16_MAX, lanes = hint >> 16;
    if (scalar >= COUNT_OF(scalars))
        return;
    LirType type = lanes > 1 ? lir_vector_type(lir, scalars[scalar], lanes) : scalars[scalar];
    const LirMeta *items[] = {lir_meta_value(lir, lir_undef(lir, type)), lir_meta_i32(lir, 1)};
    lir_attach(lir, &kernel->value, STR("vec_type_hint"), lir_meta_tuple(lir, items, COUNT_OF(items)));
}

/* A size that constants give is known now, unless they can still be specialized. */
static void attach_size(DriverRewriter *r, LirFunction *kernel, uint32_t mode, const char *kind)
{
    const Annotation *stated = find_mode(r->annotations, driver_id_of(r, kernel), mode);
    if (!stated || !(r->features & WHORL_LLVM_FOLD_SPEC_CONSTANTS))
        return;
    r->constants = r->constants ? r->constants : constants_evaluate(r->arena, r->annotations, NULL, 0);
    const LirMeta *sides[3];
    for (uint32_t i = 0; i < COUNT_OF(sides); i++) {
        const Constant *side = constant_of(r->constants, i < stated->operand_count ? stated->operands[i] : 0);
        if (!side)
            return;
        sides[i] = lir_meta_i32(r->lir, (uint32_t)side->bits);
    }
    lir_attach(r->lir, &kernel->value, str_of(kind), lir_meta_tuple(r->lir, sides, COUNT_OF(sides)));
}

static void attach_modes(DriverRewriter *r, LirFunction *kernel)
{
    attach_size(r, kernel, ExecutionModeLocalSizeId, "reqd_work_group_size");
    attach_size(r, kernel, ExecutionModeLocalSizeHintId, "work_group_size_hint");
    Id id = driver_id_of(r, kernel);
    const Annotation *hint = find_mode(r->annotations, id, ExecutionModeVecTypeHint);
    const Annotation *size = find_mode(r->annotations, id, ExecutionModeSubgroupSize);
    if (hint)
        attach_vector_hint(r->lir, kernel, annotation_value(hint, 0));
    if (size) {
        const LirMeta *item = lir_meta_i32(r->lir, annotation_value(size, 0));
        lir_attach(r->lir, &kernel->value, STR("intel_reqd_sub_group_size"), lir_meta_tuple(r->lir, &item, 1));
    }
}

/* Each item ends in a comma, and a template's arguments may hold more. */
static MetaList split_list(DriverRewriter *r, Str text)
{
    MetaList items = {0};
    int depth = 0;
    for (size_t at = 0, start = 0; at < text.size; at++) {
        depth += (text.data[at] == '<') - (text.data[at] == '>');
        if (text.data[at] != ',' || depth)
            continue;
        Str item = arena_copy_str(r->lir->arena, (Str){text.data + start, at - start});
        vec_push(r->arena, &items, lir_meta_string(r->lir, item));
        start = at + 1;
    }
    return items;
}

/* A string such as "kernel_arg_type.add.uint*,float4," has the source's own account, which replaces the inferred one.
 */
static void restore_stated_list(DriverRewriter *r, Str text)
{
    const char *kind = take_prefix(&text, "kernel_arg_type.") ? "kernel_arg_type" : NULL;
    if (!kind && take_prefix(&text, "kernel_arg_type_qual."))
        kind = "kernel_arg_type_qual";
    for (size_t dot = 0; kind && dot < text.size; dot++) {
        uint32_t index = text.data[dot] == '.' ? str_map_get(&r->functions, (Str){text.data, dot}) : 0;
        LirFunction *kernel = index ? r->lir->functions.items[index - 1] : NULL;
        if (!kernel || kernel->convention != LIR_SPIR_KERNEL)
            continue;
        MetaList items = split_list(r, str_skip(text, dot + 1));
        if (items.count == kernel->signature->count)
            driver_replace_attachment(&kernel->value, kind, tuple_of(r->lir, &items));
        return;
    }
}

/* SPIR has the versions 1.2 and 2.0. */
static void add_spir_version(LirModule *lir)
{
    LirNamedMeta language = lir_named_meta(lir, "opencl.ocl.version");
    bool is_new = language.tuples.count && lir_meta_int_at(language.tuples.items[0], 0) >= 2;
    const LirMeta *items[] = {lir_meta_i32(lir, is_new ? 2 : 1), lir_meta_i32(lir, is_new ? 0 : 2)};
    lir_add_named_meta(lir, STR("opencl.spir.version"), lir_meta_tuple(lir, items, COUNT_OF(items)));
}

void driver_add_metadata(DriverRewriter *r)
{
    VEC_EACH(LirFunction *, kernel, &r->lir->functions) {
        if ((*kernel)->convention != LIR_SPIR_KERNEL)
            continue;
        attach_modes(r, *kernel);
        if (r->features & WHORL_LLVM_ARGUMENT_NAMES)
            attach_names(r, *kernel);
    }
    EACH_GLOBAL(inst, r->annotations->module)
        if (inst_opcode(inst) == OpString && r->features & WHORL_LLVM_ARGUMENT_TYPE_STRINGS)
            restore_stated_list(r, inst_string(inst, String_String));
    add_spir_version(r->lir);
}
