/* What the files that flatten an entry point share. */
#ifndef WHORL_RUN_COMPILER_FLATTEN_FLATTEN_H
#define WHORL_RUN_COMPILER_FLATTEN_FLATTEN_H

#include "run/compiler/kernel.h"

/* A value as its scalars, in order. An array or a struct of more than MOST_PARTS of them is boxed: its one part then
 * points to a copy in memory. */
typedef struct Parts {
    LirValue **items;
    uint32_t count;
} Parts;

enum { MOST_PARTS = 64 };

/* Where an invocation stands, as values of i32. */
typedef struct InvocationIds {
    LirValue *local[3], *group[3], *global[3], *index;
} InvocationIds;

/* What the entry point's execution modes ask of the floats of one width. */
typedef struct FloatModes {
    uint32_t rounding; /* An FPRoundingMode. */
    bool flushes;      /* Denormal results become zero. */
} FloatModes;

/* What a global variable has become. */
typedef struct GlobalUse {
    uint32_t region, count; /* Of a resource; an array of descriptors has several regions in a row. */
    LirValue *handles;      /* Of a variable of images or samplers: a constant array. */
    uint64_t size;
    bool optional, constant;
    LirValue *pointer; /* Once it is used. */
} GlobalUse;

typedef struct Descriptors Descriptors;

typedef struct Flattener {
    Kernel *k;
    LirModule *module;
    LirBuilder b;
    LirBlock *prologue; /* Has no branch until the end. What it computes reaches all the code. */
    LirBlock *end;      /* Where an invocation goes when it is done. */
    uint32_t depth;     /* Of calls and of constant expressions. */

    const Layouts *layouts;
    uint32_t *part_counts; /* By type. */
    Map data_regions;      /* By constant. */
    Map uses;              /* By instruction: how many. */
    LIR_TABLE(GlobalUse) globals;
    LIR_TABLE(Parts) parts;    /* Of each lowered value, in the call that is being inlined. */
    LIR_TABLE(bool) is_active; /* By function: a call of it is being inlined. */
    Map tables;                /* By variable: see survey.c. */
    LirValues table_values, unwritten_globals;
    bool uses_subgroups, shares_memory;
    uint32_t workgroup_blocks; /* Their region, or 0. */
    Descriptors *descriptors;  /* See images/descriptors.c; NULL while there are none. */
    uint32_t image_shapes;     /* Their region, or 0. */
    LirValue *srgb_table;
    InvocationIds position;
    FloatModes float_modes[3]; /* For 16, 32 and 64 bits. */
} Flattener;

/* An instruction that is being expanded, and its operands. */
typedef struct Call {
    const LirValue *inst;
    uint32_t opcode;
    const Parts *arguments;
} Call;

/* values.c */
Parts flat_new_parts(Flattener *f, uint32_t count);
Parts flat_one_part(Flattener *f, LirValue *value);
/* Stops at one more than MOST_PARTS. */
uint32_t flat_count_parts(Flattener *f, LirType type);
bool flat_is_boxed(Flattener *f, LirType type);
LirType flat_part_type(Flattener *f, LirType scalar);
LirValue *flat_offset_pointer(Flattener *f, LirValue *pointer, uint64_t bytes);
LirValue *flat_element_pointer(Flattener *f, LirValue *pointer, LirValue *index, uint64_t stride);
uint64_t flat_member_offset(LirType type, uint64_t index);
LirValue *flat_variable(Flattener *f, LirType type);
Parts flat_load_parts(Flattener *f, LirType type, LirValue *pointer, uint32_t flags);
void flat_store_parts(Flattener *f, LirType type, LirValue *pointer, Parts value, uint32_t flags);
void flat_copy_bytes(Flattener *f, LirValue *target, LirValue *source, LirValue *size);
Parts flat_constant_parts(Flattener *f, LirValue *constant);
LirValue *flat_region_pointer(Flattener *f, LirValue *region);
/* A region that holds the constant. */
LirValue *flat_data_pointer(Flattener *f, LirValue *constant);
uint32_t flat_global_data_region(Flattener *f, LirGlobal *global);
void flat_write_global_data(Flattener *f);

/* Code that runs under a condition, or for each index below a count. */
LirBlock *flat_open_if(Flattener *f, LirValue *condition);
void flat_close_if(Flattener *f, LirBlock *after);
typedef struct CountedLoop {
    LirValue *index;
    LirBlock *header, *after;
} CountedLoop;
CountedLoop flat_open_loop(Flattener *f, LirValue *first, LirValue *count);
void flat_close_loop(Flattener *f, CountedLoop loop, uint64_t step);

/* survey.c */
void flat_survey(Flattener *f);
bool flat_is_group_operation(const LirValue *inst);
/* The constant that a variable always holds, if it is better kept as a table; or NULL. */
LirValue *flat_table_of(const Flattener *f, const LirValue *variable);
/* Whether one store gives the variable a computed value, and all else only loads it. */
bool flat_is_assigned_once(const Flattener *f, const LirValue *variable);

/* flatten.c */
Parts flat_inline_call(Flattener *f, LirFunction *callee, const Parts *arguments);
/* Has the runtime end the dispatch soon. In its message, `cause` follows the invocation's name. */
void flat_trap_if(Flattener *f, LirValue *condition, const char *cause);

/* instructions.c */
Parts flat_parts_of(Flattener *f, LirValue *value);
/* Of any instruction but a phi or a terminator. */
Parts flat_instruction(Flattener *f, const LirValue *inst);
_Noreturn void flat_refuse(Flattener *f, uint32_t word, const char *what);

/* convergence.c. For each block, the headers of the loops that it must be kept in. It adds dominators to the flow. */
LirBlocks *flat_find_lost_loops(Flattener *f, const LirFunction *function, LirFlow *flow);
/* At the end of such a block. `flattened` has, by id, what the function's blocks have become. */
void flat_keep_in_loops(Flattener *f, const LirBlocks *headers, LirBlock *const *flattened);

/* geometry.c */
/* Chooses the lanes, finds the position, and returns whether the lane holds an invocation. */
LirValue *flat_place_invocation(Flattener *f);
uint32_t flat_invocation_count(const Flattener *f);
void flat_set_built_in(Flattener *f, LirValue *variable, const LirValue *global, uint32_t built_in);

/* interface.c */
void flat_declare_resources(Flattener *f);
Parts flat_kernel_argument(Flattener *f, uint32_t index);
LirValue *flat_global_pointer(Flattener *f, LirGlobal *global);
LirValue *flat_descriptor_pointer(Flattener *f, const LirValue *chain, LirValue *index);

/* images/descriptors.c. The first two give NULL for a type that is no image or sampler, or no array of those. */
LirValue *flat_declare_descriptor(Flattener *f, Id id, Id type, WhorlBinding at, bool is_optional);
/* The handles of a variable, as a constant array. */
LirValue *flat_declare_descriptors(Flattener *f, const LirGlobal *global);
/* What stands for the variable, at its first use. */
LirValue *flat_descriptor_table(Flattener *f, const LirGlobal *global, LirValue *table);
/* Lets later loads find the handle, if the store gives an image to a variable that never holds another. */
void flat_note_image_store(Flattener *f, Call store);
/* The handle that a pointer into either kind of variable leads to; NULL for any other pointer. */
LirValue *flat_load_descriptor(Flattener *f, LirValue *pointer);

/* The expansions of what LLVM lacks. Each returns false for an instruction that it does not know. */
bool flat_expand_memory(Flattener *f, Call call, Parts *result);  /* builtins/memory.c */
bool flat_expand_group(Flattener *f, Call call, Parts *result);   /* builtins/groups.c */
bool flat_expand_matrix(Flattener *f, Call call, Parts *result);  /* builtins/matrices.c */
bool flat_expand_image(Flattener *f, Call call, Parts *result);   /* images/instructions.c */
bool flat_expand_meaning(Flattener *f, Call call, Parts *result); /* builtins/formulas.c */

/* builtins/small_floats.c, for bfloat16 and the 8-bit floats. */
bool flat_expand_small_floats(Flattener *f, Call call, Parts *result);
/* Whether a type of the module is made of them. */
bool flat_is_small_float(const Flattener *f, Id type, FloatFormat *format);
/* An argument, as floats if it is made of them. */
Parts flat_without_small_floats(Flattener *f, Call call, uint32_t operand);

/* builtins/matrices.c */
bool flat_is_matrix_operation(const LirValue *inst);

/* builtins/modes.c */
void flat_read_float_modes(Flattener *f);
uint32_t flat_rounding_mode(Flattener *f, LirType type);
/* A primitive that rounds, in the direction of that FPRoundingMode. NULL for any other, and for rounding to nearest. */
LirValue *flat_expand_directed(Flattener *f, Primitive primitive, LirType type, LirValue **x, uint32_t mode);
/* Zero in place of a denormal, if the modes ask for that. */
LirValue *flat_flushed(Flattener *f, LirValue *x);
Parts flat_flush_result(Flattener *f, const LirValue *inst, Parts result);

/* builtins/shortcuts.c. NULL for a primitive that has no shortcut. */
LirValue *flat_expand_shortcut(Flattener *f, Primitive function, LirValue *x, LirValue *y);

LirValue *flat_narrow_float(LirBuilder *b, LirValue *value, LirType type, uint32_t rounding_mode);
void flat_barrier(Flattener *f, CpuSemantics semantics);
/* By the call's scope at that index, and the semantics after it. */
void flat_fence(Flattener *f, Call call, uint32_t scope_at);
/* Under --check, shows the runtime a fence or a barrier with the same two operands. */
void flat_show_order(Flattener *f, CpuSiteKind kind, Call call, uint32_t scope_at);
LirValue *flat_update(Flattener *f, uint32_t rmw, LirValue *const *operands, uint32_t count);

/* For a barrier of whorl's own, which orders the storage of these bits in the workgroup. */
static inline CpuSemantics flat_ordering_of(uint8_t storage)
{
    return (CpuSemantics){CPU_IN_WORKGROUP, .releases = storage, .acquires = storage, .makes_available = true,
                          .makes_visible = true};
}

/* Past the budget the rest hardly matters, since compile.c will start again without any. */
static inline bool flat_may_inline(const Flattener *f)
{
    return !f->k->options.calls_library && f->k->inline_functions <= CPU_MOST_INLINE_FUNCTIONS;
}

/* The instruction that the call was lowered from. */
static inline Inst flat_source_of(const Flattener *f, Call call)
{
    return f->k->source->module->words + call.inst->word;
}

static inline LirValue *argument(Call call, uint32_t index)
{
    return call.arguments[index].items[0];
}

/* A scalar stands for each component. */
static inline LirValue *component(Call call, uint32_t index, uint32_t which)
{
    return call.arguments[index].items[call.arguments[index].count > 1 ? which : 0];
}

/* Of an operand that is a literal, an enumerant or a constant. */
static inline uint64_t literal(Call call, uint32_t index)
{
    return argument(call, index)->op == LIR_INT ? argument(call, index)->bits : 0;
}

#endif
