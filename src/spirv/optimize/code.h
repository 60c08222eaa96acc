/* The code that the optimizer edits: each function's body as a graph of blocks. All else stays in a builder.
 *
 * Every id has a node. There are no lists of uses: opt_replace points the old id at the new node, and opt_node follows
 * that. So read an operand through opt_operand, never by its word alone. Labels are forwarded in the same way.
 *
 * Lines, debug scopes and decorations are no instructions here. They belong to a node, and go where it goes. */
#ifndef WHORL_SPIRV_OPTIMIZE_CODE_H
#define WHORL_SPIRV_OPTIMIZE_CODE_H

#include "spirv/analysis/annotations.h"
#include "spirv/builder/builder.h"
#include "spirv/semantics/effects.h"

#include <assert.h>
#include <whorl/optimize.h>

typedef struct OptNode OptNode;
typedef struct OptBlock OptBlock;
typedef struct OptFunction OptFunction;
typedef VEC(OptNode *) OptNodes;
typedef VEC(OptBlock *) OptBlocks;
typedef VEC(OptFunction *) OptFunctions;

/* The decorations that the optimizer understands. X(flag, decoration) */
#define OPT_DECORATIONS(X)                                                                                             \
    X(OPT_RELAXED, DecorationRelaxedPrecision)                                                                         \
    X(OPT_NON_UNIFORM, DecorationNonUniform)                                                                           \
    X(OPT_NO_CONTRACTION, DecorationNoContraction)                                                                     \
    X(OPT_NO_SIGNED_WRAP, DecorationNoSignedWrap)                                                                      \
    X(OPT_NO_UNSIGNED_WRAP, DecorationNoUnsignedWrap)

enum {
    OPT_RELAXED = 1 << 0,
    OPT_NON_UNIFORM = 1 << 1,
    OPT_NO_CONTRACTION = 1 << 2,
    OPT_NO_SIGNED_WRAP = 1 << 3,
    OPT_NO_UNSIGNED_WRAP = 1 << 4,
};

/* A composite type has the traits of its parts. */
enum {
    TRAIT_KNOWN = 1 << 0,     /* A constant that specialization cannot change. */
    TRAIT_VOLATILE = 1 << 1,  /* A type or a variable with memory that may change between two loads. */
    TRAIT_OPAQUE = 1 << 2,    /* A handle or a logical pointer, which no phi, select or constant may have. */
    TRAIT_NO_VALUES = 1 << 3, /* A type that is only moved and converted, such as a half without Float16. */
    TRAIT_READ_ONLY = 1 << 4, /* A variable that nothing writes while the shader runs. */
    TRAIT_DECORATED = 1 << 5, /* Code with a decoration that the optimizer does not understand. No rule rewrites it. */
};

/* What the search for dead code knows of an instruction. It counts only if it is of the function's latest search. */
typedef struct OptLiveness {
    uint16_t lanes; /* The components of a vector that something reads; or for any other value, all or none. */
    uint8_t search;
    bool is_passed : 1, has_spread : 1;
} OptLiveness;

/* It fills one line of the cache. What few nodes have is in tables of the Optimizer. */
struct OptNode {
    OptNode *previous, *next;
    uint32_t *words; /* An Inst. Those of a global are the builder's. */
    const uint8_t *kinds;
    OptBlock *block; /* NULL for a global. */
    Id id, type;
    uint32_t location; /* An index into the optimizer's locations. */
    uint16_t opcode;
    uint8_t set; /* KindOp, or an extended instruction's set. */
    uint8_t effects;
    uint8_t decorations, traits;
    /* As the last removal of dead code counted them, up to UINT8_MAX: good only for choosing a rewrite. */
    uint8_t uses;
    bool is_used : 1;     /* Of a global or a function: see opt_mark_used. */
    uint8_t literals : 7; /* Of a known constant, once rules.c has asked: the literals of its rules that match it. */
    OptLiveness liveness;
};

struct OptBlock {
    OptNode label;  /* The head of a ring of instructions: variables or phis first, the terminator last. */
    OptNode *merge; /* Its OpSelectionMerge or OpLoopMerge, which is in no ring; or NULL. */
    OptBlock *tail; /* If it was split since the last analysis: the block that its successors' phis now mean. */

    /* The rest is opt_analyze's. */
    OptBlock **predecessors;
    OptBlock *dominator;
    OptBlock *construct;  /* The header of the innermost construct that holds it, which may be itself. */
    OptBlock *enclosing;  /* The same without its own construct. */
    OptBlock *breakable;  /* The innermost loop or switch around it, without its own. */
    OptBlock *loop;       /* The header of the innermost natural loop that holds it. */
    OptBlock *outer_loop; /* For such a header, the next one. */
    uint32_t predecessor_count, index, depth;
    uint32_t enter, size; /* As in a DominatorNode. */
    uint32_t analysis;    /* The number of the last analysis that found it. */
    bool is_merge, is_continue, in_continue;
    bool is_stub; /* No branch reaches it, but a merge instruction names it. */
};

struct OptFunction {
    OptNode node; /* First: see opt_function. */
    OptNodes parameters;
    OptBlock *entry;  /* NULL for a declaration. */
    OptBlocks blocks; /* As last analyzed: each after its dominators, and those of a construct together. */
    uint32_t first_reference, reference_count; /* Its part of the optimizer's references. */
    uint32_t calls;                            /* In functions that are used. */
    uint32_t depth;                            /* Of its deepest construct. */
    bool is_reached; /* From an entry point or an export, before inlining; and its body is still its own. */
    bool is_on_path; /* Of the search that finds that. */
    bool is_entry_point;
    bool is_named_elsewhere; /* It is exported, or is an operand of what is no call. */
    bool is_frozen;          /* It has what the optimizer cannot follow, or asks not to be optimized. */
    bool must_be_called;     /* It asks for that, or it would mean otherwise within a caller. */
    bool is_finished;        /* No pass changes its blocks any more. */
    bool is_copied;          /* It has one return, and is to be inlined at each of its calls. */
    bool only_reads;         /* It has no effect but its result, so a call may be dead. */
    bool is_recursive, is_irreducible;

    /* What the last search for dead code met, so that a pass with nothing to do need not walk the function. */
    uint32_t size, store_count;
    uint8_t search_count;
    bool has_extracts;
};

/* An operand of the input's code that is a function. */
typedef struct OptReference {
    Id function;
    bool is_call;
} OptReference;

/* Instructions of the input, or NULL. */
typedef struct OptLocation {
    Inst line, debug_line, scope;
    Id inlined_at;
} OptLocation;

/* How the results of floating-point arithmetic may change. */
typedef enum Freedoms {
    EXACT = 0,
    IGNORE_NANS = 1 << 0, /* And infinities. */
    IGNORE_ZERO_SIGN = 1 << 1,
    REGROUP = 1 << 2,
} Freedoms;

typedef struct Optimizer {
    Job *job;
    Arena *arena;
    Arena *flow_arena; /* Lasts until the next analysis. */
    Arena *pass_arena; /* Lasts until the running pass ends. */
    const WhorlOptimizeOptions *options;
    const Module *module; /* The input. */
    const Annotations *annotations;
    Builder *b;

    OptNodes nodes; /* By id. */
    OptFunctions functions;
    VEC(OptReference) references;
    Words copies;  /* By id: see opt_copy_of. */
    Map originals; /* By the id of a clone with TRAIT_DECORATED: the id of the input whose decorations it has. */
    VEC(OptLocation) locations;
    OptNodes used;  /* The globals and functions that opt_mark_used last found. */
    Words operands; /* For opt_push. */
    const struct RuleIndex *rule_index;

    OptFunction *analyzed; /* The function whose analysis is up to date, or NULL. */
    uint32_t analysis_count;
    uint64_t edit_count; /* Values replaced and edges changed so far. */
    int64_t budget;      /* The instructions that inlining, unrolling and splitting may still add. */

    bool is_structured, has_addresses, has_volatile_memory, has_sampled_images, has_debug_scopes, has_privates;
    bool has_float_modes; /* Floats round otherwise than to nearest, or denormals are flushed. */
    Freedoms freedoms;
} Optimizer;

enum { MAX_NESTING = 1023 }; /* SPIR-V 2.17: of constructs. */

/* --- load.c, write.c --- */

/* Fills in all but the job, the arenas and the options. False if the module must stay as it is. */
bool opt_load(Optimizer *o, const Module *module);
/* Whether the module declares the capability, or one that implies it. */
bool opt_declares(const Optimizer *o, uint32_t capability);
/* Writes the functions that opt_mark_used has just found into the builder. Gives the set of their ids. */
const uint64_t *opt_write_functions(Optimizer *o);

/* --- Reading nodes. --- */

static inline OptNode *opt_node(const Optimizer *o, Id id)
{
    OptNode **nodes = o->nodes.items, *node = nodes[id];
    while (UNLIKELY(node != nodes[node->id]))
        node = nodes[id] = nodes[node->id];
    return node;
}

static inline OptNode *opt_operand(const Optimizer *o, const OptNode *node, uint32_t index)
{
    return opt_node(o, node->words[index]);
}

static inline uint32_t opt_size(const OptNode *node)
{
    return inst_size(node->words);
}

/* The index of each word by which the node refers to an id, its type apart. */
#define OPT_EACH_OPERAND(index, node)                                                                                  \
    for (uint32_t index = 1, index##_end = opt_size(node); index < index##_end; index++)                               \
        if ((node)->kinds[index] < KindIdRef || !kind_is_id_use((Kind)(node)->kinds[index]))                           \
            continue;                                                                                                  \
        else

/* Makes each operand's word the id of the node that it is forwarded to. */
static inline void opt_resolve_operands(const Optimizer *o, OptNode *node)
{
    OPT_EACH_OPERAND(index, node)
        node->words[index] = opt_operand(o, node, index)->id;
}

/* Nodes lie in memory mostly in their order, so a walk can ask for those to come. `direction` is 1 or -1. */
static inline void opt_prefetch(const OptNode *node, int direction)
{
    enum { DISTANCE = 16 * sizeof *node };
    prefetch_lines(node, (intptr_t)direction * DISTANCE, 1);
}

/* The loop may erase or move `node`. It does not visit what is put just after it. */
#define OPT_EACH_NODE(node, block)                                                                                     \
    for (OptNode *node = (block)->label.next, *node##_next;                                                            \
         node != &(block)->label && (opt_prefetch(node, 1), node##_next = node->next, true); node = node##_next)
#define OPT_EACH_PHI(phi, block)                                                                                       \
    for (OptNode *phi = (block)->label.next, *phi##_next; phi->opcode == OpPhi && (phi##_next = phi->next, true);      \
         phi = phi##_next)
#define OPT_EACH_BLOCK(block, function)                                                                                \
    for (OptBlock * block, **block##_at = (function)->blocks.items,                                                    \
                           **block##_end = block##_at + (function)->blocks.count;                                      \
         block##_at != block##_end && (block = *block##_at, true); block##_at++)

static inline bool opt_is_debug(const OptNode *node, uint32_t instruction)
{
    return set_is_debug((Kind)node->set) && node->words[ExtInst_Instruction] == instruction;
}

static inline bool opt_is_chain(const OptNode *node)
{
    return node->opcode == OpAccessChain || node->opcode == OpInBoundsAccessChain;
}

static inline OptFunction *opt_function(const Optimizer *o, Id id)
{
    return (OptFunction *)o->nodes.items[id];
}

static inline bool opt_is_decorated(const OptNode *node)
{
    return node->traits & TRAIT_DECORATED;
}

/* The id of the input whose decorations the node has beside its flags, or 0. */
static inline Id opt_decorated_as(const Optimizer *o, const OptNode *node)
{
    if (LIKELY(!opt_is_decorated(node)))
        return 0;
    return node->id < o->module->bound ? node->id : map_get(&o->originals, node->id);
}

/* --- code.c: making and changing nodes. --- */

/* Gives the node its words, and its id the node. */
void opt_define(Optimizer *o, OptNode *node, uint32_t *words, const uint8_t *kinds);
/* An instruction in no block yet, with a new id if it has a result. */
OptNode *opt_new(Optimizer *o, Opcode opcode, Id type, const uint32_t *operands, size_t count);
/* The same with the words, decorations and location of another. */
OptNode *opt_clone(Optimizer *o, const OptNode *node);
/* opt_new, put before `place` and at its location. */
OptNode *opt_add(Optimizer *o, OptNode *place, Opcode opcode, Id type, const uint32_t *operands, size_t count);
/* Makes the node another instruction with the same result, type, decorations and location. */
void opt_rewrite(Optimizer *o, OptNode *node, Opcode opcode, const uint32_t *operands, size_t count);
void opt_insert(OptNode *place, OptNode *node);

/* The node keeps its links. */
static inline void opt_erase(OptNode *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
}

static inline void opt_move(OptNode *place, OptNode *node)
{
    opt_erase(node);
    opt_insert(place, node);
}

/* A constant or a variable is the same for all invocations, whatever is said of its copy. */
static inline void opt_pass_non_uniform(const OptNode *from, OptNode *to)
{
    if (to->block && to->opcode != OpVariable)
        to->decorations |= from->decorations & OPT_NON_UNIFORM;
}

/* Makes each use of `old` one of `value`, which takes over its NonUniform. */
void opt_forward(Optimizer *o, OptNode *old, OptNode *value);

static inline void opt_replace(Optimizer *o, OptNode *old, OptNode *value)
{
    opt_erase(old);
    opt_forward(o, old, value);
}

/* A list of operands is gathered with opt_begin and opt_push, and passed on as PUSHED(o). */
static inline void opt_begin(Optimizer *o)
{
    o->operands.count = 0;
}

static inline void opt_push(Optimizer *o, uint32_t word)
{
    vec_push(o->arena, &o->operands, word);
}

/* The node's words from `first` on. */
void opt_push_words(Optimizer *o, const OptNode *node, uint32_t first);
#define PUSHED(o) (o)->operands.items, (o)->operands.count

/* A new variable of the function. */
OptNode *opt_add_variable(Optimizer *o, OptFunction *function, Id type);

/* --- Blocks. Whoever changes a branch or a merge instruction calls opt_flow_changed. --- */

OptBlock *opt_new_block(Optimizer *o);

static inline OptNode *opt_terminator(const OptBlock *block)
{
    return block->label.previous;
}

static inline bool opt_returns(const OptBlock *block)
{
    return opt_terminator(block)->opcode == OpReturn || opt_terminator(block)->opcode == OpReturnValue;
}

/* The first instruction that is no phi or variable. */
OptNode *opt_first_place(OptBlock *block);

static inline OptBlock *opt_target(const Optimizer *o, const OptNode *node, uint32_t index)
{
    return opt_operand(o, node, index)->block;
}

static inline uint32_t opt_first_target(const OptNode *terminator)
{
    if (terminator->opcode == OpBranch)
        return Branch_TargetLabel;
    bool chooses = terminator->opcode == OpBranchConditional || terminator->opcode == OpSwitch;
    return chooses ? BranchConditional_TrueLabel : UINT32_MAX;
}

/* For a word from the first target on. */
static inline bool opt_names_target(const OptNode *terminator, uint32_t index)
{
    return terminator->opcode == OpSwitch ? terminator->kinds[index] == KindIdRef
                                          : index < BranchConditional_BranchWeights;
}

/* The index of each word of a terminator that names a successor. */
#define OPT_EACH_TARGET(index, terminator)                                                                             \
    for (uint32_t index = opt_first_target(terminator); index < opt_size(terminator); index++)                         \
        if (!opt_names_target(terminator, index))                                                                      \
            continue;                                                                                                  \
        else

static inline OptBlock *opt_merge_block(const Optimizer *o, const OptBlock *header)
{
    return opt_target(o, header->merge, LoopMerge_MergeBlock);
}

static inline bool opt_heads_loop(const OptBlock *block)
{
    return block->merge && block->merge->opcode == OpLoopMerge;
}

static inline OptBlock *opt_continue_block(const Optimizer *o, const OptBlock *header)
{
    return opt_target(o, header->merge, LoopMerge_ContinueTarget);
}

static inline void opt_flow_changed(Optimizer *o)
{
    o->analyzed = NULL;
    o->edit_count++;
}

/* Ends a block with a branch, in place of its terminator if it has one. */
void opt_branch(Optimizer *o, OptBlock *from, const OptBlock *to);
/* Makes the block's branches to `old` go to `target`. The phis of neither change. */
void opt_retarget(Optimizer *o, OptBlock *from, const OptBlock *old, const OptBlock *target);
/* Moves `first` and what follows it to a new block, and branches there. A loop's header stays its header. */
OptBlock *opt_split_block(Optimizer *o, OptNode *first);
/* Makes a block that ends in an unconditional branch the header of a switch with one case, so that what follows can
 * break to `merge`. */
void opt_head_switch(Optimizer *o, OptBlock *header, const OptBlock *merge);
/* What a phi takes from that predecessor. */
OptNode *opt_incoming(const Optimizer *o, const OptNode *phi, const OptBlock *from);

/* --- flow.c --- */

/* Brings the function's blocks and their fields up to date. It drops the blocks that nothing reaches, and gives each
 * phi one value for each predecessor: those of lost edges go, and a new edge brings an undefined value. */
void opt_analyze(Optimizer *o, OptFunction *function);

static inline bool opt_dominates(const OptBlock *above, const OptBlock *below)
{
    return below->enter - above->enter < above->size;
}

/* Whether the value is there at the end of the block. */
static inline bool opt_reaches(const OptNode *value, const OptBlock *block)
{
    return !value->block || opt_dominates(value->block, block);
}

static inline bool opt_operands_reach(const Optimizer *o, const OptNode *node, const OptBlock *block)
{
    OPT_EACH_OPERAND(index, node) {
        if (!opt_reaches(opt_operand(o, node, index), block))
            return false;
    }
    return true;
}

#endif
