/* Keeps each index within its array, where the IR's may stray into another part of the variable.
 *
 * To LLVM an address is a sum of bytes. Its optimizer turns `s.high[i - 1]` into `s.low[i + 3]`, and `m[i][j - 1]` into
 * `m[i - 1][j + 3]`, which are out of bounds in SPIR-V. So unless an index was hidden from the optimizer, the constant
 * says nothing of the part. The access then computes the whole offset, divides it into indices for each place that it
 * may lead to (places.c), and branches on which one it is. */
#include "llvm/lift/shader/choices.h"
#include "llvm/lift/shader/places.h"

/* A getelementptr, with all those that it starts from. */
typedef struct ByteSum {
    LirValue *root;
    LogicalAddress address;
    bool has_hidden_index;
} ByteSum;

typedef LIR_TABLE(ByteSum) ByteSums;

static bool is_hidden(const LirValue *index, unsigned depth)
{
    enum { MOST_DEPTH = 3, MOST_OPERANDS = 4 };
    const LirFunction *callee = lir_callee(index);
    if (callee)
        return is_opaque_copy(callee);
    bool passes_on = is_choice(index) || lir_is_cast(index->op) || lir_is_binary(index->op);
    for (uint32_t i = 0; passes_on && depth < MOST_DEPTH && i < MIN(index->count, MOST_OPERANDS); i++)
        if (is_hidden(lir_operand(index, i), depth + 1))
            return true;
    return false;
}

void shader_flag_hidden_indices(LirLegalizer *l)
{
    LEGAL_EACH_INST(inst, l->module) {
        for (uint32_t i = 1; inst->op == LIR_GEP && i < inst->count; i++)
            if (is_hidden(lir_operand(inst, i), 0))
                inst->flags |= SHADER_HAS_HIDDEN_INDEX;
    }
}

static bool is_variable(const LirValue *pointer)
{
    return pointer->op == LIR_GLOBAL || pointer->op == LIR_ALLOCA;
}

/* Fills in what the root points to. False for a variable pointer, which may move out of that. */
static bool ask_for_variable(Lifter *f, const LirValue *root, PlaceQuery *query)
{
    bool is_chain = lir_is_spirv(root, KindOp, OpAccessChain) && root->count == 2;
    const LirValue *variable = is_chain ? lir_operand(root, 0) : root;
    uint32_t storage_class = lift_storage_class(f, root->type);
    query->is_shared = storage_class != StorageClassFunction && storage_class != StorageClassPrivate;
    Id type = 0;
    if (is_variable(variable) && !lir_attachment(variable, SPIR_UNTYPED)) {
        type = shader_variable_type(f, variable);
        type = is_chain ? shader_part_type(f, type, UINT32_MAX) : type;
        query->is_described = lir_attachment(variable, SPIR_TYPE);
    } else if (root->op == LIR_PARAMETER) {
        Id pointer = lift_type(f, root->type);
        bool may_move = shader_layout(f, pointer, NO_MEMBER, DecorationArrayStride) ||
                        (storage_class == StorageClassWorkgroup && legalize_states(f->l, CapabilityVariablePointers));
        type = may_move ? 0 : inst_at(built_def(f->b, pointer), TypePointer_Type);
    }
    query->variable = (Descent){f, type, shader_is_explicit(f, storage_class)};
    return type != 0;
}

static void ask_for_access(Lifter *f, const LirValue *user, uint32_t index, PlaceQuery *query)
{
    enum { SIZE_OF_COPY = 2 };
    const LirFunction *callee = lir_callee(user);
    if ((user->op == LIR_LOAD || user->op == LIR_STORE) && index == 0) {
        query->wanted.form = lir_accessed_type(user);
        query->size = query->wanted.form->size;
        query->writes = user->op == LIR_STORE;
    } else if (user->op == LIR_INTRINSIC && user->count > SIZE_OF_COPY) {
        lir_int_value(lir_operand(user, SIZE_OF_COPY), &query->size);
        query->writes = index == 0;
    } else if (user->op == LIR_SPIRV) {
        query->wanted = shader_wanted_pointee(f, user, index);
    } else if (callee && index < callee->signature->count) {
        query->wanted.type =
            inst_at(built_def(f->b, lift_type(f, callee->signature->members[index])), TypePointer_Type);
    }
}

/* A description's type has SPIR-V's bounds, and no optimizer writes this form. */
static bool spells_chain(const PlaceQuery *query, const LirValue *gep, const LirValue *root)
{
    const LirValue *first = lir_operand(gep, 1);
    return query->is_described && !query->variable.is_explicit && lir_operand(gep, 0) == root && first->op == LIR_INT &&
           !first->bits && shader_fits(query->variable.f, query->variable.type, gep->pointee);
}

/* Whether the constant lies in the place's outermost computed array, so that chains.c would pick the same. */
static bool holds_constant(const VariablePlace *place, const PlaceQuery *query, uint32_t *computed_count)
{
    bool holds = false;
    for (const PlaceLevel *level = place->levels; level; level = level->previous) {
        if (!level->is_computed)
            continue;
        holds = (uint64_t)query->address.offset - level->offset < level->extent && query->step % level->stride == 0;
        ++*computed_count;
    }
    return holds;
}

static LirValue *whole_offset(LirBuilder *b, const LogicalAddress *address, LirType type)
{
    LirValue *sum = lir_int(b->module, type, (uint64_t)address->offset);
    for (const AddressTerm *term = address->terms; term; term = term->previous)
        sum = lir_binary(b, LIR_ADD, lir_binary_int(b, LIR_MUL, lir_resize(b, term->index, type, true), term->stride),
                         sum);
    return sum;
}

/* A pointer on its way to a place. `is_there` is NULL if nothing needs to ask. */
typedef struct Approach {
    LirValue *pointer, *bytes, *is_there;
    uint64_t stride; /* Of the elements that `bytes` still counts whole, or 0. */
} Approach;

static LirValue *bytes_in_element(LirBuilder *b, const Approach *approach)
{
    return approach->stride ? lir_binary_int(b, LIR_UREM, approach->bytes, approach->stride) : approach->bytes;
}

static void require(LirBuilder *b, Approach *approach, LirValue *bytes, LirPredicate predicate, uint64_t bound)
{
    LirValue *holds = lir_compare(b, predicate, bytes, lir_int(b->module, bytes->type, bound));
    approach->is_there = lir_binary(b, LIR_AND, holds, approach->is_there);
}

static void approach_levels(LirBuilder *b, Approach *approach, const PlaceLevel *level)
{
    if (!level)
        return;
    approach_levels(b, approach, level->previous);
    if (!level->is_computed)
        return;
    approach->bytes = lir_binary_int(b, LIR_SUB, bytes_in_element(b, approach), level->offset);
    LirValue *index = lir_binary_int(b, LIR_UDIV, approach->bytes, level->stride);
    approach->pointer = lir_offset(b, approach->pointer, index, level->stride);
    if (approach->is_there)
        require(b, approach, approach->bytes, LIR_ULT, level->extent);
    approach->stride = level->stride;
}

static Alternative approach_place(ChoiceRemover *c, LirBuilder *b, Approach approach, const VariablePlace *place,
                                  const LirValue *original)
{
    approach_levels(b, &approach, place->levels);
    if (approach.is_there)
        require(b, &approach, bytes_in_element(b, &approach), LIR_EQ, place->offset);
    LirValue *operands[] = {approach.pointer, lir_int(c->lir, approach.bytes->type, place->start)};
    Recipe recipe = {RECIPE_FIXED, lir_gep(b, c->lir->i8, operands, COUNT_OF(operands))};
    if (recipe.source->op == LIR_GEP)
        recipe.source->attachments = original->attachments;
    return (Alternative){arena_copy(c->arena, &recipe, sizeof recipe), approach.is_there};
}

/* The copies of a user are joined by a phi, which cannot hold a pointer or a handle. */
static bool can_branch_on(const LirValue *user, uint32_t index)
{
    bool keeps_pointer = lir_is_terminator(user->op) || user->op == LIR_ICMP || (user->op == LIR_STORE && index);
    return !keeps_pointer && !shader_is_logical(user->type) && user->type->kind != LIR_TYPE_TARGET;
}

static VariablePlaces find_places(ChoiceRemover *c, const ByteSum *sum, LirValue *user, uint32_t index, LirType type)
{
    PlaceQuery query = {.address = sum->address, .step = shader_common_step(sum->address.terms)};
    c->f->at = user;
    if (!ask_for_variable(c->f, sum->root, &query) || descent_moves_by_elements(query.variable, query.step) ||
        spells_chain(&query, lir_operand(user, index), sum->root))
        return (VariablePlaces){0};
    query.limit = query.variable.is_explicit ? low_bits(type->width) >> (type->width > 32)
                                             : shader_stored_type(c->f, query.variable.type)->size;
    ask_for_access(c->f, user, index, &query);
    VariablePlaces places = shader_find_places(c->arena, &query);
    if (places.count > 1 && can_branch_on(user, index))
        return places;
    VEC_EACH(VariablePlace, place, &places) {
        uint32_t computed_count = 0;
        bool holds = holds_constant(place, &query, &computed_count);
        if (places.count == 1 ? holds && computed_count == 1 : holds || place->start == (uint64_t)sum->address.offset)
            return (VariablePlaces){0};
    }
    if (places.count > 1)
        lift_refuse(c->f, "the computed address may lead to several of the variable's parts, and is kept as a pointer");
    return places;
}

/* True if the user has been replaced by copies. */
static bool resolve_operand(ChoiceRemover *c, ByteSum sum, LirValue *user, uint32_t index, LirValues *pending)
{
    LirType type = c->lir->i32;
    for (const AddressTerm *term = sum.address.terms; term; term = term->previous)
        type = term->index->type->width > type->width ? term->index->type : type;
    VariablePlaces places = find_places(c, &sum, user, index, type);
    if (!places.count)
        return false;
    legalize_check_size(c->f->l, user, c->lir->value_count);
    LirValue *pointer = lir_operand(user, index);
    LirBuilder b = lir_before(user->op == LIR_PHI ? pointer : user);
    Approach start = {sum.root, whole_offset(&b, &sum.address, type)};
    Alternatives alternatives = {0};
    for (uint32_t i = 0; i < places.count; i++) {
        start.is_there = i + 1 < places.count ? lir_int(c->lir, c->lir->i1, 1) : NULL;
        vec_push(c->arena, &alternatives, approach_place(c, &b, start, &places.items[i], pointer));
    }
    if (places.count == 1)
        user->operands[index] = alternatives.items->recipe->source;
    else
        choices_branch_on(c, user, index, &alternatives, pending);
    return places.count > 1;
}

static bool may_stray(const ByteSum *sum)
{
    return sum->address.terms && !sum->has_hidden_index;
}

/* Returns whether any may stray. */
static bool add_up_addresses(Lifter *f, const LirFunction *function, ByteSums *sums)
{
    bool has_strays = false;
    LIR_EACH_BLOCK(block, function) {
        LIR_EACH_INST(inst, block) {
            if (inst->op != LIR_GEP || inst->count < 2 || !shader_is_logical(inst->type))
                continue;
            ByteSum sum = lir_get(sums, lir_operand(inst, 0));
            sum.root = sum.root ? sum.root : lir_operand(inst, 0);
            sum.has_hidden_index |= (inst->flags & SHADER_HAS_HIDDEN_INDEX) != 0;
            shader_add_gep_bytes(f, &sum.address, inst);
            *lir_at(sums, inst) = sum;
            has_strays |= may_stray(&sum);
        }
    }
    return has_strays;
}

static void resolve_users(ChoiceRemover *c, const LirFunction *function, const ByteSums *sums)
{
    /* The last comes first, so that splitting a block moves few instructions. */
    LirValues pending = {0};
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_INST(inst, block)
            if (inst->op != LIR_GEP)
                vec_push(c->arena, &pending, inst);
    while (pending.count) {
        LirValue *user = vec_pop(&pending);
        for (uint32_t i = 0; i < user->count; i++) {
            ByteSum sum = lir_get(sums, lir_operand(user, i));
            if (may_stray(&sum) && resolve_operand(c, sum, user, i, &pending))
                break;
        }
    }
}

void shader_resolve_strays(Lifter *f)
{
    Arena *arena = arena_new(f->l->job);
    VEC_EACH(LirFunction *, function, &f->lir->functions) {
        ChoiceRemover c = {f, f->lir, arena};
        ByteSums sums = {.arena = arena};
        if (add_up_addresses(f, *function, &sums))
            resolve_users(&c, *function, &sums);
        arena_clear(arena);
    }
    arena_free(arena);
}
