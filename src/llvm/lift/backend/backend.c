/* The order of the steps.
 *
 * To clang a resource is a value, which it stores in variables and passes to functions; in SPIR-V it is a variable that
 * each access names. So calls are inlined and variables promoted until every access can be traced to its binding. */
#include "llvm/lift/backend/passes.h"

/* whorl's own form of a shader, and what imitates it, needs none of that. */
static bool is_backend_shader(const LirLegalizer *l)
{
    bool is_stated = lir_named_meta(l->module, SPIR_MEMORY_MODEL).tuples.count ||
                     lir_named_meta(l->module, SPIR_ENTRY_POINT).tuples.count;
    return l->is_shader && (!is_stated || backend_has_entries(l->module));
}

/* Such as the push constants. Globals that only stood for something else are dropped. */
static void describe_plain_buffers(Backend *c)
{
    uint32_t kept = 0;
    VEC_EACH(LirGlobal *, each, &c->module->globals) {
        LirValue *variable = &(*each)->value;
        if (backend_holds_handles(variable) || lir_get(&c->constant_members, variable).buffer)
            continue;
        c->module->globals.items[kept++] = *each;
        BlockRequest block = {variable, variable->pointee};
        spir_storage_class_of(variable->type->space, &block.storage_class);
        if (lir_attachment(variable, SPIR_TYPE) ||
            (block.storage_class != StorageClassPushConstant && block.storage_class != StorageClassStorageBuffer))
            continue;
        lir_attach(c->module, variable, STR(SPIR_TYPE), backend_describe_block(c, &block));
        variable->pointee = lir_array_type(c->module, c->module->i8, 0);
    }
    c->module->globals.count = kept;
}

/* By type: the widths of the integers in it, joined as bits. A type comes after its parts. */
static const uint32_t *find_widths(Arena *arena, const LirModule *module)
{
    uint32_t *widths = NEW_ARRAY(arena, uint32_t, module->types.count);
    VEC_EACH(LirType, each, &module->types) {
        LirType type = *each;
        uint32_t *own = &widths[type->id];
        *own = type->kind == LIR_TYPE_INT && is_power_of_two(type->width) ? type->width : 0;
        *own |= type->element ? widths[type->element->id] : 0;
        for (uint64_t i = 0; type->kind >= LIR_TYPE_STRUCT && i < type->count; i++)
            *own |= widths[type->members[i]->id];
    }
    return widths;
}

/* clang makes every index an i64, and the optimizer narrows what it can. Only the types of variables and functions show
 * which widths the author asked for; and a division of 64 bits is too slow to take apart. See legalize/widths.c. */
static void choose_widths(Backend *c)
{
    const uint32_t *widths = find_widths(c->scratch, c->module);
    uint32_t wanted = c->stored_widths;
    VEC_EACH(LirGlobal *, global, &c->module->globals)
        if ((*global)->linkage != LIR_PRIVATE && !lir_attachment(&(*global)->value, SPIR_TYPE))
            wanted |= widths[(*global)->value.pointee->id];
    VEC_EACH(LirFunction *, function, &c->module->functions)
        wanted |= widths[(*function)->signature->id];
    LEGAL_EACH_INST(inst, c->module) {
        if (inst->op == LIR_ALLOCA)
            wanted |= widths[inst->pointee->id];
        else if (inst->op >= LIR_UDIV && inst->op <= LIR_SREM)
            wanted |= widths[inst->type->id] & 64;
    }
    c->l->lacking_widths = (8 | 16 | 64) & ~wanted;
}

static void translate_shader(Backend *c)
{
    backend_find_constant_buffers(c);
    backend_inline(c);
    VEC_EACH(LirFunction *, function, &c->module->functions) {
        if (!(*function)->first)
            continue;
        backend_promote(c, *function);
        backend_address_constants(c, *function);
        backend_translate_resources(c, *function);
        lir_remove_dead(c->scratch, *function);
        arena_clear(c->scratch);
    }
    backend_assign_bindings(c);
    describe_plain_buffers(c);
}

void backend_translate(LirLegalizer *l)
{
    bool is_shader = is_backend_shader(l);
    if (!is_shader && !l->has_backend_intrinsics)
        return;
    Backend c = {l, l->module, arena_new(l->job)};
    c.constant_members.arena = c.layouts.arena = c.uniform_layouts.arena = l->arena;
    if (is_shader)
        translate_shader(&c);
    backend_find_built_ins(&c);
    backend_translate_intrinsics(&c);
    if (is_shader) {
        backend_fit_interface(&c);
        choose_widths(&c);
    }
    arena_free(c.scratch);
}
