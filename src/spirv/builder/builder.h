/* The builder: the one form in which a module is made or changed.
 *
 *     Builder *b = builder_new(job);
 *     Id u32 = build_int_type(b, 32, false);
 *     BUILD(b, OpFunction, u32, FunctionControlNone, BUILD(b, OpTypeFunction, 0, u32, u32));
 *     Id x = build_op(b, OpFunctionParameter, u32, NULL, 0);
 *     build_block(b, build_id(b));
 *     BUILD(b, OpReturnValue, 0, BUILD(b, OpIAdd, u32, x, build_number(b, u32, 1)));
 *     Module *module = builder_finish(b, &(FinishOptions){.infer = true});
 *
 * An instruction goes where its opcode belongs, whatever the order of calls:
 *  - capabilities, names, decorations, types, constants, OpUndef, global variables and the like to their section;
 *  - OpFunction starts a function, which has its OpFunctionEnd at once, and moves the cursor into it;
 *  - OpFunctionParameter and an OpVariable of Function storage to the top of the cursor's function;
 *  - OpLabel starts a block at the end of the cursor's function, and moves the cursor into it;
 *  - OpGraphARM starts a graph, and moves the cursor into it;
 *  - OpFunctionEnd, which is optional, and OpGraphEndARM leave no cursor;
 *  - all else after the cursor, which moves on. With no cursor, OpLine, OpNoLine and OpExtInst go among the globals.
 *
 * Any id may be used before it is defined. Operands are not checked until builder_finish matches them with the grammar.
 * Every failure ends the job. */
#ifndef WHORL_SPIRV_BUILDER_BUILDER_H
#define WHORL_SPIRV_BUILDER_BUILDER_H

#include "spirv/analysis/requirements.h"
#include "spirv/grammar/sections.h"
#include "spirv/module/module.h"

/* The builder has a list for each Section, and from SECTION_COUNT on one for each function. So the list of the
 * functions' own section holds only what follows them: non-semantic instructions that refer to them. The globals are
 * written so that each follows what it uses, with OpTypeForwardPointer where types recur. */
#define SECTION_TRAILER SECTION_FUNCTIONS

/* An instruction in a builder. The handle stays good as long as the builder, even once the instruction is erased. */
typedef struct WhorlNode {
    struct WhorlNode *previous, *next;
    uint32_t *words; /* An Inst. Change it only through the functions below. */
    uint32_t origin; /* Its offset in the source's text plus one, or 0. */
    uint32_t list : 27, erased : 1, shared : 1, hoisted : 1, is_head : 1;
    uint32_t is_run : 1; /* Then its words are instructions, each followed by its origin, and last a zero. */
} BuildNode;

typedef struct BuildList {
    BuildNode head; /* Of a ring; it is no instruction. */
    BuildNode *last_parameter, *entry_label, *last_variable;
} BuildList;

typedef struct Builder {
    Job *job;
    Arena *arena;
    Id bound;
    uint32_t version, generator; /* For the header: SPIR-V 1.0 and whorl at first, or those of the module loaded. */
    BuildNode *cursor;           /* Save it and set it freely: that is how several functions are open at once. */
    uint32_t origin;
    SourceMap map;

    VEC(BuildList *) lists;
    Words code;                   /* See build_code. */
    BuildNode *run;               /* The latest of build_final's nodes. */
    uint32_t *run_next, *run_end; /* Its closing zero, and the end of the room there. */
    VEC(BuildNode *) definitions; /* By slot. */
    uint32_t dense_count;
    Map sparse_slots;
    StrMap shared;
    bool has_unshared_globals; /* Those of a loaded module are entered in `shared` when it is first needed. */
    Words scratch, key;
    VEC(uint8_t) kinds;
    struct UseLists *uses;
} Builder;

/* The builder has an arena of its own, which builder_free frees before the job's end. */
Builder *builder_new(Job *job);
/* A builder that holds a copy of the module, with the same ids and the same places in its source. */
Builder *builder_from_module(Job *job, const Module *module);
/* The same without the functions, whose ids stay free for them. */
Builder *builder_from_globals(Job *job, const Module *module);
void builder_free(Builder *b);

typedef struct FinishOptions {
    bool infer;           /* Declare the version, capabilities and extensions that `target` finds. */
    bool list_interfaces; /* Add to each entry point the global variables that it uses and its version wants listed. */
    InferTarget target;
} FinishOptions;

/* Writes the module, in a new arena of the job. The builder may be changed and finished again, and `options`
 * may be NULL. */
Module *builder_finish(Builder *b, const FinishOptions *options);

/* Adds to the builder's entry points the global variables that they use, and that `version` wants listed. `module` is
 * what the builder holds now. Returns whether any was missing. */
bool build_list_interfaces(Builder *b, const Module *module, uint32_t version);

/* --- Places in a text, for diagnostics on the finished module. The source's name and text are not copied. --- */

static inline void build_set_source(Builder *b, Source source)
{
    b->map.source = source;
}

/* The instructions made from now on come from this offset in the source's text. */
static inline void build_set_origin(Builder *b, size_t offset)
{
    b->origin = (uint32_t)offset + 1;
}

/* --- Instructions. `type` is 0 for an opcode that has none, and `operands` follow the type and the result. --- */

/* A new id, to define now or later. */
Id build_id(Builder *b);

/* Adds an instruction and returns its result, or 0. Types, constants and OpUndef are made once: asking again gives the
 * same id. Specialization constants are always new. Structs and composites too long for one instruction are continued
 * as SPV_INTEL_long_composites says, and any other such instruction is refused. */
Id build_op(Builder *b, Opcode opcode, Id type, const uint32_t *operands, size_t count);

/* The same with the result given, for a forward reference or a distinct type or constant: it always adds an
 * instruction, which build_op never hands out. A `result` of 0 takes a new id if the opcode has a result. */
BuildNode *build_inst(Builder *b, Opcode opcode, Id type, Id result, const uint32_t *operands, size_t count);
/* The same, put just after `previous` whatever its opcode. The cursor stays. */
BuildNode *build_inst_after(Builder *b, BuildNode *previous, Opcode opcode, Id type, Id result,
                            const uint32_t *operands, size_t count);
/* The same at the cursor, for an ordinary instruction of a block that nothing will look up or change. Those in a row
 * share one node, which halves their memory. Returns the result. */
Id build_final(Builder *b, Opcode opcode, Id type, Id result, const uint32_t *operands, size_t count);
/* Only the words of an instruction, in the builder's arena. */
uint32_t *build_words(Builder *b, Opcode opcode, Id type, Id result, const uint32_t *operands, size_t count);

/* Appends an instruction to code that is final: whole functions, which follow all others. It gets no node, so nothing
 * else here finds or changes it. */
static inline void build_code(Builder *b, Inst inst)
{
    words_push_inst(b->arena, &b->code, inst);
}

/* The two arguments `operands, count`, from one or more words. C does not fix the order in which they are evaluated, so
 * let at most one of them build something: otherwise ids would differ from compiler to compiler. */
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define BUILD(b, opcode, type, ...) build_op(b, opcode, type, WORDS(__VA_ARGS__))

/* An instruction whose operands are `before`, a literal string, and `after`. */
BuildNode *build_with_string(Builder *b, Opcode opcode, const uint32_t *before, size_t before_count, Str string,
                             const uint32_t *after, size_t after_count);

static inline void build_block(Builder *b, Id label)
{
    build_inst(b, OpLabel, 0, label, NULL, 0);
}

/* An instruction of an extended set, such as GLSL_Sin of KindGLSL. The set is imported when first used. */
Id build_ext_inst(Builder *b, Id type, Kind set, uint32_t instruction, const uint32_t *operands, size_t count);

/* --- Types and constants, each made once. --- */

Id build_void_type(Builder *b);
Id build_bool_type(Builder *b);
Id build_int_type(Builder *b, uint32_t width, bool is_signed);
Id build_float_type(Builder *b, uint32_t width);
Id build_vector_type(Builder *b, Id component, uint32_t count);
Id build_pointer_type(Builder *b, uint32_t storage_class, Id pointee);

enum { NO_MEMBER = -1 };

typedef struct TypeDecoration {
    int32_t member; /* Or NO_MEMBER. */
    uint32_t decoration;
    uint32_t has_value, value;
} TypeDecoration;

/* A type with decorations such as ArrayStride or Offset, made once for each list of them. `tag` tells apart types that
 * are otherwise the same, such as structs with different names; with no decorations and no tag this is build_op. */
Id build_decorated_type(Builder *b, Opcode opcode, const uint32_t *operands, size_t count,
                        const TypeDecoration *decorations, size_t decoration_count, uint32_t tag);

/* An OpConstant of an integer or floating-point type of up to 64 bits, from its low bits; or a boolean constant. */
Id build_number(Builder *b, Id type, uint64_t bits);
/* The one or two words of a literal of that type, which must be no Boolean. Returns their count. */
uint32_t build_literal(Builder *b, Id type, uint64_t bits, uint32_t words[2]);
Id build_u32(Builder *b, uint32_t value);
Id build_bool(Builder *b, bool value);
Id build_null(Builder *b, Id type);
Id build_undef(Builder *b, Id type);

/* --- The other sections. The first four make each thing once. --- */

void build_capability(Builder *b, uint32_t capability);
void build_extension(Builder *b, Str name);
Id build_import(Builder *b, Str name);
Id build_string(Builder *b, Str text);
/* Replaces the one before. */
void build_memory_model(Builder *b, uint32_t addressing, uint32_t memory);
BuildNode *build_entry_point(Builder *b, uint32_t model, Id function, Str name, const Id *interface, size_t count);
/* These choose among the opcodes for literals, ids and strings by the grammar. */
void build_execution_mode(Builder *b, Id function, uint32_t mode, const uint32_t *operands, size_t count);
void build_decoration(Builder *b, Id target, uint32_t decoration, const uint32_t *operands, size_t count);
void build_member_decoration(Builder *b, Id type, uint32_t member, uint32_t decoration, const uint32_t *operands,
                             size_t count);
void build_linkage(Builder *b, Id target, Str name, uint32_t linkage_type);
void build_name(Builder *b, Id target, Str name);
void build_member_name(Builder *b, Id type, uint32_t member, Str name);
/* `file` is an OpString or 0. A long text goes on in OpSourceContinued. */
void build_source(Builder *b, uint32_t language, uint32_t version, Id file, Str text);

/* --- Looking at what is built. --- */

static inline uint32_t build_slot(const Builder *b, Id id)
{
    return LIKELY(id < b->dense_count) ? id : map_get(&b->sparse_slots, id);
}

/* NULL if the id is not defined yet. */
static inline BuildNode *built_node(const Builder *b, Id id)
{
    return b->definitions.items[build_slot(b, id)];
}

/* NO_INST if the id is not defined yet. The words do not move as more is built. */
static inline Inst built_def(const Builder *b, Id id)
{
    const BuildNode *node = built_node(b, id);
    return node ? node->words : NO_INST;
}

static inline Opcode built_opcode(const Builder *b, Id id)
{
    return inst_opcode(built_def(b, id));
}

/* The id's type, or 0. */
static inline Id built_type(const Builder *b, Id id)
{
    return inst_type(built_def(b, id));
}

/* The last instruction of a section or a function, or else its head: a place for build_inst_after or the cursor. */
static inline BuildNode *built_last(const Builder *b, uint32_t list)
{
    return b->lists.items[list]->head.previous;
}

/* The instructions of a section, or of the function whose OpFunction has this `list`. The loop may erase them. */
#define EACH_NODE(node, b, number)                                                                                     \
    for (BuildNode *node = (b)->lists.items[number]->head.next; !node->is_head; node = node->next)                     \
        if (node->erased)                                                                                              \
            continue;                                                                                                  \
        else

/* The Kind of each of the instruction's words (see inst_decode), good until the next call on the builder. */
const uint8_t *built_kinds(Builder *b, const BuildNode *node);

typedef struct BuildUse {
    BuildNode *node;
    uint32_t index; /* Of the word. */
} BuildUse;

typedef VEC(BuildUse) BuildUses;

/* Sets `uses` to the id's uses as they are now, annotations included. The first call makes the lists of all ids. */
void built_uses(Builder *b, Id id, BuildUses *uses);

/* --- Editing. --- */

/* Erasing an OpFunction erases the whole function. What uses or annotates the result stays. */
void build_erase(Builder *b, BuildNode *node);
void build_move_after(Builder *b, BuildNode *node, BuildNode *previous);
/* Changes one word of an operand, or the result type. */
void build_set_word(Builder *b, BuildNode *node, uint32_t index, uint32_t word);
/* Makes the node another instruction, with the same place and, if the opcode has one, the same result. */
void build_rewrite(Builder *b, BuildNode *node, Opcode opcode, Id type, const uint32_t *operands, size_t count);
/* Names and decorations stay with `old`. */
void build_replace_uses(Builder *b, Id old, Id replacement);
/* Moves the names and decorations of an id and its members to another id, or erases them if `to` is 0. */
void build_move_annotations(Builder *b, Id from, Id to);

#endif
