/* Reading a module: its instructions and their operands, and through an index its functions, uses and annotations.
 *
 *     for (const WhorlInst *inst = whorl_first_inst(module); inst; inst = whorl_next_inst(module, inst))
 *         for (WhorlOperand operand = {0}; whorl_next_operand(module, inst, &operand);)
 *             ...
 *
 * The module need not be valid. What these functions return points into the module or the index and lasts as long as it
 * does. Neither ever changes, so threads may share them. Structs that are returned by pointer are only made by the
 * library, and later releases may add fields at their end. */
#ifndef WHORL_INSPECT_H
#define WHORL_INSPECT_H

#include <whorl/grammar.h>

#ifdef __cplusplus
extern "C" {
#endif

/* --- Instructions --- */

typedef struct WhorlInst WhorlInst;

WHORL_API uint32_t whorl_module_version(const WhorlModule *module);
/* Every id of a valid module is less than this. */
WHORL_API uint32_t whorl_module_bound(const WhorlModule *module);

/* NULL past the last. */
WHORL_API const WhorlInst *whorl_first_inst(const WhorlModule *module);
WHORL_API const WhorlInst *whorl_next_inst(const WhorlModule *module, const WhorlInst *inst);
/* NULL if the id is not defined. */
WHORL_API const WhorlInst *whorl_definition(const WhorlModule *module, WhorlId id);
/* The id's type, or 0. */
WHORL_API WhorlId whorl_type_of(const WhorlModule *module, WhorlId id);
/* The bits, zero-extended, of a scalar constant that specialization cannot change. False for any other id. */
WHORL_API bool whorl_constant_value(const WhorlModule *module, WhorlId id, uint64_t *bits);

WHORL_API uint32_t whorl_inst_opcode(const WhorlInst *inst);
/* 0 if it has none. */
WHORL_API WhorlId whorl_inst_type(const WhorlInst *inst);
WHORL_API WhorlId whorl_inst_result(const WhorlInst *inst);
/* All of its words, from the one with the opcode. */
WHORL_API const uint32_t *whorl_inst_words(const WhorlInst *inst, size_t *count);

typedef struct WhorlOperand {
    WhorlKind kind;        /* WhorlKindUnknown for a word of an instruction set that whorl has no grammar of. */
    uint32_t index, count; /* Of its words in the instruction. */
    uint64_t value;        /* An id, an enumerant, or a number's low 64 bits. */
    const char *string;    /* For WhorlKindLiteralString; else NULL. */
} WhorlOperand;

/* Steps to the next operand, or from a zeroed one to the first, and returns false past the last. The result type and
 * the result are operands, a pair is two, and an enumerant's parameters follow it. */
WHORL_API bool whorl_next_operand(const WhorlModule *module, const WhorlInst *inst, WhorlOperand *operand);

/* --- The index --- */

typedef struct WhorlIndex WhorlIndex;

/* Takes time and memory in step with the module, which must outlive the index. The index may outlive its context. */
WHORL_API WhorlStatus whorl_index_new(WhorlContext *context, const WhorlModule *module, WhorlIndex **index);
WHORL_API void whorl_index_free(WhorlIndex *index);

typedef struct WhorlBlock {
    WhorlId id;
    const WhorlInst *label;                    /* Its instructions run from here to the terminator. */
    const WhorlInst *merge;                    /* Its OpSelectionMerge or OpLoopMerge, or NULL. */
    const WhorlInst *terminator;               /* NULL only in a module that is not valid. */
    const uint32_t *successors, *predecessors; /* Each block once, by its number in the function. */
    uint32_t successor_count, predecessor_count;
} WhorlBlock;

typedef struct WhorlFunction {
    WhorlId id;
    const WhorlInst *inst;
    const WhorlInst *const *parameters;
    const WhorlBlock *const *blocks; /* In the module's order. A declaration has none. */
    uint32_t parameter_count, block_count;
} WhorlFunction;

/* NULL past the last. */
WHORL_API const WhorlFunction *whorl_function_at(const WhorlIndex *index, size_t number);
/* NULL if the id is no function. */
WHORL_API const WhorlFunction *whorl_function_by_id(const WhorlIndex *index, WhorlId id);

typedef struct WhorlEntryPoint {
    const char *name;
    uint32_t model;
    WhorlId function;
    const WhorlId *interface_ids;
    uint32_t interface_count;
} WhorlEntryPoint;

/* NULL past the last. */
WHORL_API const WhorlEntryPoint *whorl_entry_point_at(const WhorlIndex *index, size_t number);

/* The instruction of the id's `number`th use, in the module's order, or NULL past the last. Names and decorations are
 * uses too. `word`, unless NULL, gets the index of the operand's word. */
WHORL_API const WhorlInst *whorl_use_at(const WhorlIndex *index, WhorlId id, size_t number, uint32_t *word);

/* Where a function takes a struct's member, this stands for the id itself. */
#define WHORL_NO_MEMBER UINT32_MAX

/* By OpName or OpMemberName, or "". */
WHORL_API const char *whorl_name_of(const WhorlIndex *index, WhorlId id, uint32_t member);

/* A decoration or an execution mode. Decorations that come through a group count as the id's own. */
typedef struct WhorlAnnotation WhorlAnnotation;

/* The first of a list, or NULL. */
WHORL_API const WhorlAnnotation *whorl_decorations_of(const WhorlIndex *index, WhorlId id, uint32_t member);
WHORL_API const WhorlAnnotation *whorl_modes_of(const WhorlIndex *index, WhorlId function);
WHORL_API const WhorlAnnotation *whorl_next_annotation(const WhorlAnnotation *annotation);
/* The first from this one on that is the given Decoration or ExecutionMode, or NULL. `list` may be NULL. */
WHORL_API const WhorlAnnotation *whorl_find_annotation(const WhorlAnnotation *list, uint32_t kind);
WHORL_API uint32_t whorl_annotation_kind(const WhorlAnnotation *annotation);
WHORL_API const uint32_t *whorl_annotation_operands(const WhorlAnnotation *annotation, size_t *count);
WHORL_API const WhorlInst *whorl_annotation_inst(const WhorlAnnotation *annotation);

/* The name under which the id is imported or exported, or NULL. `type`, unless NULL, gets its LinkageType. */
WHORL_API const char *whorl_linkage_of(const WhorlIndex *index, WhorlId id, uint32_t *type);

typedef struct WhorlSourceLine {
    const char *file;
    uint32_t line, column;
} WhorlSourceLine;

/* By OpLine or NonSemantic.Shader.DebugInfo.100's DebugLine. NULL if the instruction has none. */
WHORL_API const WhorlSourceLine *whorl_source_line_of(const WhorlIndex *index, const WhorlInst *inst);

/* One of the capabilities, if there are any; and `min_version`, or else one of the extensions. The lists are static,
 * and hold values of WhorlKindCapability and WhorlKindExtension. A capability may in turn need a version or an
 * extension. */
typedef struct WhorlRequirement {
    uint32_t min_version; /* 0 if no version will do. */
    const uint32_t *capabilities, *extensions;
    uint32_t capability_count, extension_count;
} WhorlRequirement;

/* All that one instruction requires, by its opcode, its operands and their types. Writes up to `capacity` requirements,
 * and sets `count` to how many there are. */
WHORL_API WhorlStatus whorl_requirements_of(WhorlContext *context, const WhorlIndex *index, const WhorlInst *inst,
                                            WhorlRequirement *requirements, size_t capacity, size_t *count);

/* --- Graphs, in Graphviz's dot language --- */

/* The control flow of the functions that have this name, be it an entry point's, a linkage name, an OpName or "%12".
 * With NULL, that of every function. Dashed edges lead to merge blocks, and dotted ones to continue targets. */
WHORL_API WhorlStatus whorl_write_flow_graph(WhorlContext *context, const WhorlModule *module, const char *function,
                                             WhorlSink sink);
WHORL_API WhorlStatus whorl_write_call_graph(WhorlContext *context, const WhorlModule *module, WhorlSink sink);

/* --- Differences --- */

/* Writes what differs between two modules as a unified diff of assembly, and sets `differ` to whether anything does.
 * Ids are matched by structure, so their numbers do not count; of the header only the version does. The modules need
 * not be valid. */
WHORL_API WhorlStatus whorl_write_diff(WhorlContext *context, const WhorlModule *before, const WhorlModule *after,
                                       WhorlSink sink, bool *differ);

#ifdef __cplusplus
}
#endif

#endif
