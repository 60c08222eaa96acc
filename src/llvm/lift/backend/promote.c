/* Turns a function's variables into SSA values, and with them its copies of the globals that hold handles.
 *
 * A variable qualifies if it is only loaded and stored, at constant offsets, in pieces that do not overlap. At -O0 a
 * resource's address is itself kept in a variable, so promoting that one lets the next iteration promote the resource.
 */
#include "base/sort.h"
#include "llvm/lift/backend/passes.h"
#include "llvm/lir/debug.h"
#include "llvm/lir/ssa.h"

typedef struct Promoter {
    Backend *c;
    ByteAddresses addresses;
    LIR_TABLE(bool) stays; /* By variable: it must stay in memory. */
    Map slots;             /* From a variable's id and an offset to `accesses`. */
    LirValues accesses;    /* The first of each slot. */
    bool has_promoted_pointer;
} Promoter;

/* clang wraps a handle in a class, which may be in arrays and structs. Types share their parts, so the walk is bounded.
 */
static bool has_handle(LirType type, uint32_t *budget)
{
    while (type->kind == LIR_TYPE_ARRAY)
        type = type->element;
    for (uint64_t i = 0; type->kind == LIR_TYPE_STRUCT && i < type->count && *budget; i++) {
        --*budget;
        if (has_handle(type->members[i], budget))
            return true;
    }
    return backend_is_handle(type);
}

bool backend_holds_handles(const LirValue *variable)
{
    enum { MOST_MEMBERS = 1 << 8 };
    uint32_t budget = MOST_MEMBERS, space = variable->type->space;
    return (space == 0 || space == spir_space_of(StorageClassPrivate)) && has_handle(variable->pointee, &budget);
}

/* Part by part, so that the variable can be promoted. No constant is a handle that could be used. */
static void initialize(Backend *c, LirBuilder *b, ByteAddress address, LirValue *constant)
{
    LirType type = constant->type;
    if (lir_is_undefined(constant) || backend_is_handle(type))
        return;
    if (!lir_is_aggregate(type)) {
        lir_store(b, backend_build_address(b, address), constant, 0);
        return;
    }
    for (uint64_t i = 0; i < type->count && type->size; i++) {
        uint64_t offset = type->kind == LIR_TYPE_STRUCT ? type->offsets[i] : i * type->element->size;
        legalize_check_size(c->l, b->before, c->module->value_count + (uint32_t)i);
        initialize(c, b, (ByteAddress){address.root, address.offset + offset},
                   lir_constant_element(c->module, constant, i));
    }
}

static LirValue *local_copy(Backend *c, LirFunction *function, const LirGlobal *global)
{
    LirBuilder b = lir_before(function->first->first);
    LirValue *copy = lir_alloca(&b, global->value.pointee);
    if (global->initializer)
        initialize(c, &b, (ByteAddress){copy}, global->initializer);
    return copy;
}

/* Markers of lifetime go, since they would make their variable escape. */
static void localize(Backend *c, LirFunction *function)
{
    LIR_TABLE(LirValue *) copies = {.arena = c->scratch};
    BACKEND_EACH_INST(inst, function)
    {
        if (backend_is_intrinsic(inst, "llvm.lifetime.") || backend_is_intrinsic(inst, "llvm.invariant.")) {
            lir_replace(inst, lir_zero(c->module, lir_pointer_type(c->module, 0)));
            continue;
        }
        for (uint32_t i = 0; i < inst->count; i++) {
            LirValue *global = lir_operand(inst, i);
            if (global->op != LIR_GLOBAL || !backend_holds_handles(global))
                continue;
            LirValue **copy = lir_at(&copies, global);
            inst->operands[i] = *copy = *copy ? *copy : local_copy(c, function, lir_as_global(global));
        }
    }
}

/* A choice among the loads of all the elements that the indices may name. */
static LirValue *load_any_element(Backend *c, LirBuilder *b, const LirValue *load, ByteAddress address)
{
    const ByteTerm *term = address.terms;
    if (!term)
        return lir_load(b, load->type, backend_build_address(b, address), 0);
    address.terms = term->previous;
    LirValue *chosen = load_any_element(c, b, load, address);
    for (uint64_t i = 1; (address.offset += term->stride) < address.root->pointee->size; i++) {
        legalize_check_size(c->l, load, c->module->value_count);
        LirValue *is_meant = lir_compare(b, LIR_EQ, term->index, lir_int(c->module, term->index->type, i));
        chosen = lir_select(b, is_meant, load_any_element(c, b, load, address), chosen);
    }
    return chosen;
}

static bool has_few_terms(const ByteTerm *term)
{
    enum { MOST_TERMS = 4 };
    for (uint32_t count = 0; term && count < MOST_TERMS; count++)
        term = term->previous;
    return !term;
}

/* Says whether there was a load of a handle from a local array, by a computed index. */
static bool expand_indexed_handles(Promoter *p, LirFunction *function)
{
    bool has_expanded = false;
    BACKEND_EACH_INST(inst, function)
    {
        if (inst->op != LIR_LOAD || !backend_is_handle(inst->type))
            continue;
        ByteAddress address = backend_address_of(&p->addresses, lir_operand(inst, 0));
        if (address.root->op != LIR_ALLOCA || !address.terms || !has_few_terms(address.terms))
            continue;
        LirBuilder b = lir_before(inst);
        lir_replace(inst, load_any_element(p->c, &b, inst, address));
        has_expanded = true;
    }
    return has_expanded;
}

static bool is_plain_access(const LirValue *inst)
{
    return (inst->op == LIR_LOAD || inst->op == LIR_STORE) && !(inst->flags & LIR_VOLATILE) && !inst->ordering;
}

static uint64_t slot_key(ByteAddress address)
{
    return pair_key(address.root->id, (uint32_t)address.offset);
}

/* clang's GetDimensions stores a stride of 64 bits in a variable of 32. LLVM's optimizer drops the excess too. */
static void clip_store(LirValue *store, ByteAddress address)
{
    LirValue *value = lir_operand(store, 1);
    LirType held = address.root->pointee;
    if (value->op != LIR_INT || held->kind != LIR_TYPE_INT || value->type->width <= held->width || address.offset)
        return;
    store->operands[1] = lir_int(store->block->function->module, held, value->bits);
}

/* False if the access keeps its variable in memory. */
static bool add_slot(Promoter *p, LirValue *access, ByteAddress address)
{
    if (address.terms || !backend_is_local_variable(address.root) || address.offset > UINT32_MAX)
        return false;
    if (access->op == LIR_STORE)
        clip_store(access, address);
    LirType type = lir_accessed_type(access);
    if (lir_is_aggregate(type) || address.offset + type->size > address.root->pointee->size)
        return false;
    uint32_t *slot = map_at(p->c->scratch, &p->slots, slot_key(address));
    if (!*slot) {
        vec_push(p->c->scratch, &p->accesses, access);
        *slot = p->accesses.count;
    }
    return lir_accessed_type(p->accesses.items[*slot - 1]) == type;
}

static ByteAddress accessed_address(const Promoter *p, const LirValue *access)
{
    return backend_address_of(&p->addresses, lir_operand(access, 0));
}

static void find_overlaps(Promoter *p)
{
    uint64_t *keys = NEW_UNSET(p->c->scratch, uint64_t, p->accesses.count);
    for (uint32_t i = 0; i < p->accesses.count; i++)
        keys[i] = slot_key(accessed_address(p, p->accesses.items[i]));
    sort_numbers(p->c->scratch, keys, p->accesses.count);
    for (uint32_t i = 1; i < p->accesses.count; i++) {
        const LirValue *earlier = p->accesses.items[map_get(&p->slots, keys[i - 1]) - 1];
        if (keys[i - 1] + lir_accessed_type(earlier)->size > keys[i])
            *lir_at(&p->stays, accessed_address(p, earlier).root) = true;
    }
}

static void find_slots(Promoter *p, const LirFunction *function)
{
    BACKEND_EACH_INST(inst, function)
    {
        for (uint32_t i = backend_derives_pointer(inst); i < inst->count; i++) {
            ByteAddress address = backend_address_of(&p->addresses, lir_operand(inst, i));
            if (address.root->op == LIR_ALLOCA && (i || !is_plain_access(inst) || !add_slot(p, inst, address)))
                *lir_at(&p->stays, address.root) = true;
        }
    }
    find_overlaps(p);
}

typedef struct SlotAccess {
    LirValue *inst;
    uint32_t slot;
} SlotAccess;

typedef LIR_TABLE(uint32_t) Declarations;

/* By variable: one more than the index of the debug record that gives its address. */
static Declarations find_declarations(Arena *arena, const LirFunction *function)
{
    Declarations declarations = {.arena = arena};
    for (uint32_t i = 0; i < function->records.count; i++) {
        const LirDebugRecord *record = &function->records.items[i];
        if (record->is_address && lir_recorded_value(record))
            *lir_at(&declarations, lir_recorded_value(record)) = i + 1;
    }
    return declarations;
}

/* For a debugger, a store of a whole variable gives it that value. */
static void record_store(const Declarations *declarations, LirValue *store)
{
    LirFunction *function = store->block->function;
    LirValue *variable = lir_operand(store, 0), *value = lir_operand(store, 1);
    if (!lir_get(declarations, variable) || variable->pointee != value->type)
        return;
    LirDebugRecord record = function->records.items[lir_get(declarations, variable) - 1];
    vec_push(
        function->module->arena, &function->records,
        (LirDebugRecord){store->block, store, value, value->type, record.variable, record.expression, record.line});
}

static void replace_accesses(Promoter *p, LirFunction *function)
{
    Arena *arena = p->c->scratch;
    VEC(SlotAccess) accesses = {0}, open_loads = {0};
    /* Replacing a load of a pointer changes what later accesses name, so all are listed first. */
    BACKEND_EACH_INST(inst, function)
    {
        ByteAddress address = is_plain_access(inst) ? accessed_address(p, inst) : (ByteAddress){inst};
        if (address.root != inst && address.root->op == LIR_ALLOCA && !lir_get(&p->stays, address.root))
            vec_push(arena, &accesses, (SlotAccess){inst, map_get(&p->slots, slot_key(address))});
    }
    Declarations declarations = find_declarations(arena, function);
    LirSsa ssa = {arena, lir_flow(arena, function)};
    VEC_EACH(SlotAccess, access, &accesses) {
        LirValue *inst = access->inst, *stored = lir_ssa_stored(&ssa, access->slot, inst->block);
        p->has_promoted_pointer |= lir_accessed_type(inst)->kind == LIR_TYPE_POINTER;
        if (inst->op == LIR_STORE) {
            lir_ssa_store(&ssa, access->slot, inst->block, lir_operand(inst, 1));
            record_store(&declarations, inst);
            lir_erase(inst);
        } else if (stored) {
            lir_replace(inst, stored);
        } else {
            vec_push(arena, &open_loads, *access);
        }
    }
    VEC_EACH(SlotAccess, load, &open_loads)
        lir_replace(load->inst, lir_ssa_at_start(&ssa, load->slot, load->inst->type, load->inst->block));
    lir_ssa_finish(&ssa);
}

/* The one value beside itself that the phi has, or NULL. */
static LirValue *only_input(const LirValue *phi)
{
    LirValue *only = NULL;
    for (uint32_t i = 0; i < phi->count; i++) {
        LirValue *input = lir_operand(phi, i);
        if (input != phi && only && input != only)
            return NULL;
        only = input == phi ? only : input;
    }
    return only;
}

/* It takes about as many iterations as loops are nested. */
static void remove_trivial_phis(LirFunction *function)
{
    for (bool has_removed = true; has_removed;) {
        has_removed = false;
        LIR_EACH_BLOCK(block, function) {
            LIR_EACH_PHI(phi, block) {
                LirValue *input = only_input(phi);
                if (input)
                    lir_replace(phi, input);
                has_removed |= input != NULL;
            }
        }
    }
}

void backend_promote(Backend *c, LirFunction *function)
{
    enum { MOST_ITERATIONS = 16 };
    lir_remove_unreachable(c->scratch, function);
    localize(c, function);
    remove_trivial_phis(function);
    for (uint32_t iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        arena_clear(c->scratch);
        Promoter p = {c, backend_find_addresses(c->scratch, function), .stays.arena = c->scratch};
        if (expand_indexed_handles(&p, function))
            p.addresses = backend_find_addresses(c->scratch, function);
        find_slots(&p, function);
        replace_accesses(&p, function);
        remove_trivial_phis(function);
        if (!p.has_promoted_pointer)
            break;
    }
}
