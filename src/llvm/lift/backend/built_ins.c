/* The intrinsics that read a built-in variable, or one of its components. */
#include "llvm/lift/backend/passes.h"
#include "llvm/lift/builtins/call.h"

static const struct {
    char name[32];
    uint16_t built_in;
    bool is_size; /* A kernel's is as wide as a pointer. */
} VARIABLES[] = {
    {"thread.id", BuiltInGlobalInvocationId, true},
    {"group.id", BuiltInWorkgroupId, true},
    {"thread.id.in.group", BuiltInLocalInvocationId, true},
    {"flattened.thread.id.in.group", BuiltInLocalInvocationIndex, true},
    {"workgroup.size", BuiltInWorkgroupSize, true},
    {"global.size", BuiltInGlobalSize, true},
    {"global.offset", BuiltInGlobalOffset, true},
    {"num.workgroups", BuiltInNumWorkgroups, true},
    {"subgroup.size", BuiltInSubgroupSize},
    {"wave.get.lane.count", BuiltInSubgroupSize},
    {"num.subgroups", BuiltInNumSubgroups},
    {"subgroup.id", BuiltInSubgroupId},
    {"subgroup.local.invocation.id", BuiltInSubgroupLocalInvocationId},
    {"subgroup.max.size", BuiltInSubgroupMaxSize},
};

/* An entry point must not have two variables for one built-in, and the source may have declared its own. */
void backend_find_built_ins(Backend *c)
{
    for (uint32_t i = 0; i < c->module->globals.count; i++) {
        const LirValue *variable = &c->module->globals.items[i]->value;
        const LirMeta *decorations = lir_attachment(variable, SPIR_DECORATIONS);
        const Entry *named = lift_built_in_named(variable->name);
        if (named)
            *map_at(c->l->arena, &c->built_ins, named->value) = i + 1;
        for (uint32_t at = 0; at < lir_meta_count(decorations); at++)
            if (lir_meta_int_at(lir_meta_item(decorations, at), 0) == DecorationBuiltIn)
                *map_at(c->l->arena, &c->built_ins, lir_meta_int_at(lir_meta_item(decorations, at), 1)) = i + 1;
    }
}

/* In a shader it is no variable, but what the entry point states. */
static LirValue *workgroup_size(const Backend *c, LirBuilder *b, const LirValue *call)
{
    uint32_t sizes[BACKEND_AXES];
    backend_read_local_size(c->l, call->block->function, sizes);
    LirValue *size = lir_int(c->module, call->type, 1);
    for (uint32_t axis = 0; axis < BACKEND_AXES; axis++)
        size = lir_select(b, lir_compare(b, LIR_EQ, lir_operand(call, 0), lir_i32(c->module, axis)),
                          lir_int(c->module, call->type, sizes[axis]), size);
    return size;
}

LirValue *backend_read_built_in(Backend *c, LirBuilder *b, const LirValue *call, Str name)
{
    size_t row = 0;
    while (row < COUNT_OF(VARIABLES) && !str_is(name, VARIABLES[row].name))
        row++;
    if (row == COUNT_OF(VARIABLES))
        return NULL;
    uint32_t built_in = VARIABLES[row].built_in;
    if (built_in == BuiltInWorkgroupSize && c->l->is_shader)
        return workgroup_size(c, b, call);
    LirValue *axis = call->count ? lir_operand(call, 0) : NULL;
    BuiltinCall read = {c->l, c->module, b, call, .arguments = &axis, .count = call->count, .variables = &c->built_ins};
    read.name = str_of(arena_format(c->l->arena, SPIR_BUILT_IN_PREFIX "%s", value_name(KindBuiltIn, built_in)));
    read.type = VARIABLES[row].is_size && !c->l->is_shader ? lir_size_type(c->module) : c->module->i32;
    LirValue *value = translate_variable_call(&read);
    call_expect(&read, value->type->kind == LIR_TYPE_INT && call->type->kind == LIR_TYPE_INT);
    return lir_resize(b, value, call->type, false);
}
