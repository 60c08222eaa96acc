/* Makes a kernel read its built-in variables by calls: OpenCL C's, such as get_global_id(0), or else by the variable's
 * own name. Their values never change, so a call may stand where a component is used, and not where it was loaded. */
#include "llvm/driver/rewriter.h"

enum { DIMENSIONS = 3 };

/* NULL unless it is the load of a whole built-in variable. */
static const Entry *loaded_built_in(const LirValue *value)
{
    const LirValue *pointer = value->op == LIR_LOAD ? lir_operand(value, 0) : NULL;
    return pointer && pointer->op == LIR_GLOBAL && pointer->pointee == value->type ? lift_built_in_named(pointer->name)
                                                                                   : NULL;
}

/* A component of a vector of three if there is an index, and else the whole. */
static LirValue *read_by_call(DriverRewriter *r, LirValue *before, const Entry *built_in, LirType type, LirValue *index)
{
    static const LirAttribute PURE[] = {
        {{"nounwind", 8}, .next = PURE + 1}, {{"willreturn", 10}, .next = PURE + 2}, {{"memory", 6}}};
    DriverCall c = {r, r->lir, lir_before(before), .attributes = PURE};
    const OpenclVariable *function = NULL;
    EACH_ROW(row, opencl_variables)
    if (row->built_in == built_in->value && r->builtins != WHORL_LLVM_SPIRV_FRIENDLY &&
        (row->shape >= INDEXED_OR_ZERO) == (index != NULL) && lir_scalar_of(type)->kind == LIR_TYPE_INT)
        function = row;
    LirType result = type;
    if (function && !lir_is_vector(type))
        result = function->shape == OF_RESULT ? r->lir->i32 : lir_size_type(r->lir);
    const char *name = function ? function->name : driver_name(&c, SPIR_BUILT_IN_PREFIX "%s", entry_name(built_in));
    index = index ? lir_resize(&c.b, index, r->lir->i32, false) : NULL;
    LirValue *value = driver_call(&c, name, result, function ? "u" : ".", &index, index != NULL);
    if (c.has_failed)
        fail_unsupported(r->arena->job, place_of_file(&r->annotations->module->map.source),
                         "the module has a function %s of its own, which a driver needs for the built-in %s", name,
                         entry_name(built_in));
    return lir_resize(&c.b, value, type, false);
}

static LirValue *read_whole(DriverRewriter *r, LirValue *load, const Entry *built_in)
{
    if (lir_lanes_of(load->type) != DIMENSIONS)
        return read_by_call(r, load, built_in, load->type, NULL);
    LirValue *components[DIMENSIONS];
    for (uint32_t i = 0; i < DIMENSIONS; i++)
        components[i] = read_by_call(r, load, built_in, load->type->element, lir_i32(r->lir, i));
    LirBuilder b = lir_before(load);
    return lir_compose(&b, load->type, components);
}

typedef struct LoadUses {
    bool by_component, as_whole;
} LoadUses;

static void replace_loads(DriverRewriter *r)
{
    LIR_TABLE(LoadUses) uses = {.arena = r->arena};
    LEGAL_EACH_INST(inst, r->lir) {
        for (uint32_t i = 0; i < inst->count; i++) {
            LirValue *load = lir_operand(inst, i);
            const Entry *built_in = loaded_built_in(load);
            if (!built_in)
                continue;
            if (inst->op != LIR_EXTRACT_ELEMENT || lir_lanes_of(load->type) != DIMENSIONS) {
                lir_at(&uses, load)->as_whole = true;
                continue;
            }
            lir_at(&uses, load)->by_component = true;
            lir_replace(inst, read_by_call(r, inst, built_in, inst->type, lir_operand(inst, 1)));
            break;
        }
    }
    LEGAL_EACH_INST(inst, r->lir) {
        const Entry *built_in = loaded_built_in(inst);
        if (built_in && lir_get(&uses, inst).by_component && !lir_get(&uses, inst).as_whole)
            lir_erase(inst);
        else if (built_in)
            lir_replace(inst, read_whole(r, inst, built_in));
    }
}

static bool derives_address(const LirValue *value)
{
    return value->op == LIR_GEP || value->op == LIR_BITCAST || value->op == LIR_ADDRSPACECAST;
}

static LirValue *base_of(LirValue *pointer)
{
    while (derives_address(pointer))
        pointer = lir_operand(pointer, 0);
    return pointer;
}

/* A variable goes, with the addresses in it, unless an address has a use that is no load, as in a call or a phi. */
static void drop_variables(DriverRewriter *r)
{
    uint64_t *stays = bits_new(r->arena, r->lir->value_count);
    LIR_TABLE(LirValue *) bases = {.arena = r->arena};
    LEGAL_EACH_INST(inst, r->lir) {
        for (uint32_t i = 0; i < inst->count; i++) {
            LirValue *operand = lir_operand(inst, i),
                     *base = operand->block ? lir_get(&bases, operand) : base_of(operand);
            if (!base || base->op != LIR_GLOBAL || !lift_built_in_named(base->name))
                continue;
            if (derives_address(inst))
                *lir_at(&bases, inst) = base;
            else
                bits_add(stays, base->id);
        }
    }
    /* A phi may name an address that comes later. */
    LEGAL_EACH_INST(inst, r->lir)
        for (uint32_t i = 0; inst->op == LIR_PHI && i < inst->count; i++)
            if (lir_get(&bases, lir_operand(inst, i)))
                bits_add(stays, lir_get(&bases, lir_operand(inst, i))->id);
    LEGAL_EACH_INST(inst, r->lir)
        if (lir_get(&bases, inst) && !bits_has(stays, lir_get(&bases, inst)->id))
            lir_erase(inst);
    uint32_t kept = 0;
    VEC_EACH(LirGlobal *, global, &r->lir->globals)
        if (!lift_built_in_named((*global)->value.name) || bits_has(stays, (*global)->value.id))
            r->lir->globals.items[kept++] = *global;
    r->lir->globals.count = kept;
}

void driver_rewrite_variables(DriverRewriter *r)
{
    Map variables = {0};
    load_built_ins_whole(r->arena, r->lir, &variables);
    if (!variables.count)
        return;
    replace_loads(r);
    drop_variables(r);
    /* A kernel's interface is worked out again on the way back. */
    LirNamedMeta entries = lir_named_meta(r->lir, SPIR_ENTRY_POINT);
    VEC_EACH(const LirMeta *, tuple, &entries.tuples)
        *tuple = lir_meta_tuple(r->lir, (*tuple)->items, SPIR_ENTRY_INTERFACE);
}
