/* Built-in variables, which IR reads by a call or from a global of their name.
 *
 * A kernel's driver knows them only as inputs that are loaded whole, while the optimizer turns the load of a component
 * into one from an address inside the variable. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lift/builtins/opencl_names.h"
#include "llvm/lir/spir.h"

enum { DIMENSIONS = 3, MASK_WORDS = 4 };

const Entry *lift_built_in_named(Str name)
{
    if (!take_prefix(&name, SPIR_BUILT_IN_PREFIX))
        return NULL;
    const char *dot = name.size ? memchr(name.data, '.', name.size) : NULL;
    return entry_by_name(KindBuiltIn, dot ? (Str){name.data, (size_t)(dot - name.data)} : name);
}

static LirValue *load_variable(const BuiltinCall *c, uint32_t built_in, LirType type)
{
    call_expect(c, is_integral(type) || is_floating(type));
    uint32_t *known = map_at(c->l->arena, c->variables, built_in);
    if (!*known) {
        const char *name = arena_format(c->module->arena, SPIR_BUILT_IN_PREFIX "%s", value_name(KindBuiltIn, built_in));
        lir_global_new(c->module, str_of(name), type, spir_space_of(StorageClassInput))->constant = true;
        *known = c->module->globals.count;
    }
    LirValue *variable = &c->module->globals.items[*known - 1]->value;
    return lir_load(c->b, variable->pointee, variable, 0);
}

static LirValue *load_component(const BuiltinCall *c, uint32_t built_in, LirValue *index, VariableShape shape)
{
    bool is_mask = built_in >= BuiltInSubgroupEqMask && built_in <= BuiltInSubgroupLtMask;
    call_expect(c, c->type->kind == LIR_TYPE_INT && index->type->kind == LIR_TYPE_INT);
    LirValue *vector =
        load_variable(c, built_in, lir_vector_type(c->module, c->type, is_mask ? MASK_WORDS : DIMENSIONS));
    call_expect(c, lir_is_vector(vector->type));
    LirValue *beyond = lir_int(c->module, vector->type->element, shape == INDEXED_OR_ONE);
    if (index->op == LIR_INT)
        return index->bits < vector->type->count ? lir_extract(c->b, vector, (uint32_t)index->bits) : beyond;
    LirValue *inside = lir_compare(c->b, LIR_ULT, index, lir_int(c->module, index->type, vector->type->count));
    index = lir_select(c->b, inside, index, lir_zero(c->module, index->type));
    return lir_select(c->b, inside, lir_emit(c->b, LIR_EXTRACT_ELEMENT, beyond->type, LIR_LIST(vector, index)), beyond);
}

/* SYCL's "__spirv_GlobalInvocationId_x". */
static LirValue *load_named_component(const BuiltinCall *c)
{
    static const char SUFFIXES[DIMENSIONS][3] = {"_x", "_y", "_z"};
    Str name = c->name;
    uint32_t index = 0;
    while (index < DIMENSIONS && !take_suffix(&name, SUFFIXES[index]))
        index++;
    const Entry *entry =
        index < DIMENSIONS && take_prefix(&name, SPIR_PREFIX) ? entry_by_name(KindBuiltIn, name) : NULL;
    return entry ? load_component(c, entry->value, lir_i32(c->module, index), INDEXED_OR_ZERO) : NULL;
}

LirValue *translate_variable_call(BuiltinCall *c)
{
    const Entry *entry = lift_built_in_named(c->name);
    if (c->count > 1 || (!entry && !str_starts_with(c->name, "get_")))
        return c->count ? NULL : load_named_component(c);
    EACH_ROW(row, opencl_variables)
    {
        if (entry ? entry->value != row->built_in : !str_is(c->name, row->name))
            continue;
        return c->count ? load_component(c, row->built_in, c->arguments[0], row->shape)
                        : load_variable(c, row->built_in, c->type);
    }
    if (!entry)
        return NULL;
    return c->count ? load_component(c, entry->value, c->arguments[0], INDEXED_OR_ZERO)
                    : load_variable(c, entry->value, c->type);
}

/* A place in a built-in variable: `offset` bytes and then `index` components from its start. */
typedef struct Inside {
    LirValue *variable, *index;
    uint64_t offset;
} Inside;

/* A getelementptr whose last index alone is not constant. Gives the bytes by which that one steps, or 0. */
static uint64_t take_last_index(const LirValue *gep, Inside *inside)
{
    LirValue constant_part = *gep;
    constant_part.count--;
    if (inside->index || gep->count > 3 || !legal_constant_offset(&constant_part, &inside->offset))
        return 0;
    inside->index = lir_operand(gep, gep->count - 1);
    LirType stepped = gep->count == 2 ? gep->pointee : gep->pointee->element;
    return stepped ? stepped->size : 0;
}

static bool trace(LirValue *pointer, Inside *inside)
{
    enum { MOST_STEPS = 8 };
    uint64_t stride = 0;
    for (uint32_t step = 0; step < MOST_STEPS && pointer->op != LIR_GLOBAL; step++) {
        uint64_t offset = inside->offset;
        if (pointer->op == LIR_GEP && legal_constant_offset(pointer, &offset)) {
            inside->offset = offset;
        } else if (pointer->op == LIR_GEP) {
            stride = take_last_index(pointer, inside);
            if (!stride)
                return false;
        } else if (pointer->op != LIR_BITCAST && pointer->op != LIR_ADDRSPACECAST) {
            return false;
        }
        pointer = lir_operand(pointer, 0);
    }
    inside->variable = pointer;
    return pointer->op == LIR_GLOBAL && lift_built_in_named(pointer->name) &&
           (!inside->index || stride == lir_scalar_of(pointer->pointee)->size);
}

static LirValue *pick_component(LirBuilder *b, const Inside *inside, LirValue *whole, uint64_t lane)
{
    if (!inside->index && lane >= lir_lanes_of(whole->type))
        return lir_poison(b->module, lir_scalar_of(whole->type));
    if (!lir_is_vector(whole->type))
        return whole;
    LirValue *index =
        inside->index ? lir_binary_int(b, LIR_ADD, inside->index, lane) : lir_i32(b->module, (uint32_t)lane);
    return lir_emit(b, LIR_EXTRACT_ELEMENT, whole->type->element, LIR_LIST(whole, index));
}

static void load_whole(Arena *arena, LirValue *load, const Inside *inside)
{
    LirType type = inside->variable->pointee, component = lir_scalar_of(type), wanted = lir_scalar_of(load->type);
    bool is_whole = load->type == type && !inside->offset && !inside->index;
    if (!is_whole && (!is_integral(type) || !is_integral(load->type) || wanted->size > component->size))
        return;
    LirBuilder b = lir_before(load);
    LirValue *whole = lir_load(&b, type, inside->variable, 0);
    if (is_whole) {
        lir_replace(load, whole);
        return;
    }
    LirValue **lanes = NEW_UNSET(arena, LirValue *, lir_lanes_of(load->type));
    for (uint32_t i = 0; i < lir_lanes_of(load->type); i++) {
        uint64_t offset = inside->offset + i * wanted->size;
        LirValue *picked = pick_component(&b, inside, whole, offset / component->size);
        lanes[i] = lir_resize(&b, lir_binary_int(&b, LIR_LSHR, picked, offset % component->size * 8), wanted, false);
    }
    lir_replace(load, lir_is_vector(load->type) ? lir_compose(&b, load->type, lanes) : lanes[0]);
}

void load_built_ins_whole(Arena *arena, LirModule *module, Map *variables)
{
    for (uint32_t i = 0; i < module->globals.count; i++) {
        LirGlobal *global = module->globals.items[i];
        const Entry *entry = lift_built_in_named(global->value.name);
        if (!entry)
            continue;
        global->value.type = lir_pointer_type(module, spir_space_of(StorageClassInput));
        global->initializer = NULL;
        *map_at(arena, variables, entry->value) = i + 1;
    }
    if (!variables->count)
        return;
    LEGAL_EACH_INST(inst, module) {
        Inside inside = {0};
        if (inst->op == LIR_LOAD && trace(lir_operand(inst, 0), &inside))
            load_whole(arena, inst, &inside);
    }
}
