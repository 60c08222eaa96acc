/* Orders the globals so that each follows what it uses.
 *
 * A depth-first walk from each global in turn moves it to a new list once its operands are there, so a list that is
 * already in order stays as it is. A type may recur through a pointer: the walk then declares that pointer ahead with
 * OpTypeForwardPointer, and backs out of it, since its pointee cannot be finished first. */
#include "spirv/builder/internal.h"

enum { ON_PATH = 1, PLACED = 2, DECLARED_AHEAD = 4 };

typedef struct Visit {
    BuildNode *node, *part; /* The part is the node, or an instruction that continues it. */
    uint32_t first_operand; /* Where the part's ids start on the stack of operands. */
} Visit;

typedef struct Orderer {
    Builder *b;
    Arena *arena;
    uint8_t *states; /* By slot. */
    VEC(Visit) path;
    Words operands;
    BuildNode *last_placed;
} Orderer;

static uint8_t *state_of(const Orderer *o, Id id)
{
    return &o->states[build_slot(o->b, id)];
}

/* The older sets of debug information may refer ahead to their own instructions, and need no special opcode for it. */
static bool may_refer_ahead(const Orderer *o, Inst inst)
{
    if (inst_opcode(inst) != OpExtInst)
        return inst_opcode(inst) == OpExtInstWithForwardRefsKHR;
    Inst import = built_def(o->b, inst_at(inst, ExtInst_Set));
    static const char prefix[] = "NonSemantic.";
    return inst_size(import) * sizeof *import < ExtInstImport_Name * sizeof *import + sizeof prefix ||
           memcmp(import + ExtInstImport_Name, prefix, sizeof prefix - 1) != 0;
}

/* Stacks the globals that the part uses and that are not placed, so that the first is on top. */
static void push_operands(Orderer *o, const BuildNode *part)
{
    Inst inst = part->words;
    if (inst_opcode(inst) == OpTypeForwardPointer) {
        *state_of(o, inst_at(inst, TypeForwardPointer_PointerType)) |= DECLARED_AHEAD;
        return;
    }
    bool refers_ahead = may_refer_ahead(o, inst);
    const uint8_t *kinds = built_kinds(o->b, part);
    for (uint32_t i = inst_size(inst) - 1; i > 0; i--) {
        const BuildNode *used = kind_is_id_use((Kind)kinds[i]) ? built_node(o->b, inst[i]) : NULL;
        if (used && used->list == SECTION_GLOBALS && !(*state_of(o, inst[i]) & PLACED) &&
            !(refers_ahead && opcode_is_extended(inst_opcode(used->words))))
            vec_push(o->arena, &o->operands, inst[i]);
    }
}

static void enter(Orderer *o, BuildNode *node)
{
    *state_of(o, inst_result(node->words)) |= ON_PATH;
    vec_push(o->arena, &o->path, (Visit){node, node, o->operands.count});
    push_operands(o, node);
}

static void leave(Orderer *o)
{
    Visit visit = vec_pop(&o->path);
    *state_of(o, inst_result(visit.node->words)) &= (uint8_t)~ON_PATH;
    o->operands.count = visit.first_operand;
}

static void place_top(Orderer *o)
{
    Visit visit = vec_last(&o->path);
    for (BuildNode *node = visit.node, *next;; node = next) {
        next = node->next;
        build_move_after(o->b, node, o->last_placed);
        o->last_placed = node;
        if (node == visit.part)
            break;
    }
    *state_of(o, inst_result(visit.node->words)) |= PLACED;
    leave(o);
}

/* The place on the path of the pointer at which to break the cycle that starts at `start`. One to a struct is best,
 * since the validator allows no other. */
static uint32_t pointer_in_cycle(const Orderer *o, const BuildNode *start)
{
    uint32_t found = UINT32_MAX;
    for (uint32_t i = o->path.count; i-- > 0;) {
        Inst inst = o->path.items[i].node->words;
        bool is_pointer = inst_opcode(inst) == OpTypePointer && inst_size(inst) > TypePointer_Type &&
                          !(*state_of(o, inst_result(inst)) & DECLARED_AHEAD);
        if (is_pointer && built_opcode(o->b, inst[TypePointer_Type]) == OpTypeStruct)
            return i;
        if (is_pointer && found == UINT32_MAX)
            found = i;
        if (o->path.items[i].node == start)
            break;
    }
    if (found == UINT32_MAX)
        fail(o->b->job, build_place(o->b, start->origin), "%s: %%%u is defined in terms of itself",
             inst_name(start->words), inst_result(start->words));
    return found;
}

static void break_cycle(Orderer *o, const BuildNode *start)
{
    uint32_t depth = pointer_in_cycle(o, start);
    const BuildNode *pointer = o->path.items[depth].node;
    Id id = inst_result(pointer->words);
    o->last_placed = build_inst_after(o->b, o->last_placed, OpTypeForwardPointer, 0, 0,
                                      WORDS(id, pointer->words[TypePointer_StorageClass]));
    o->last_placed->origin = pointer->origin;
    *state_of(o, id) |= DECLARED_AHEAD;
    while (pointer != start && o->path.count > depth)
        leave(o);
}

/* An operand stays on the stack until it is seen to be ready, so backing out of it loses nothing. */
static void step(Orderer *o)
{
    Visit *visit = &vec_last(&o->path);
    if (o->operands.count == visit->first_operand) {
        if (opcode_is_continuation(inst_opcode(visit->part->next->words))) {
            visit->part = visit->part->next;
            push_operands(o, visit->part);
        } else {
            place_top(o);
        }
        return;
    }
    Id id = vec_last(&o->operands);
    uint8_t state = *state_of(o, id);
    if (state & PLACED || (state & DECLARED_AHEAD && opcode_is_type(inst_opcode(visit->node->words))))
        o->operands.count--;
    else if (state & ON_PATH)
        break_cycle(o, built_node(o->b, id));
    else
        enter(o, built_node(o->b, id));
}

void build_order_globals(Builder *b)
{
    Arena *arena = arena_new(b->job);
    Orderer o = {.b = b,
                 .arena = arena,
                 .states = NEW_ARRAY(arena, uint8_t, b->definitions.count),
                 .last_placed = &b->lists.items[SECTION_GLOBALS]->head};
    while (!o.last_placed->next->is_head) {
        enter(&o, o.last_placed->next);
        while (o.path.count)
            step(&o);
    }
    arena_free(arena);
}
