/* Making and editing a module. <whorl/emit.h> adds a function for each instruction.
 *
 *     WhorlBuilder *b = whorl_builder_new(context);
 *     WhorlId u32 = whorl_op_type_int(b, 32, 0);
 *     ...
 *     WhorlStatus status = whorl_builder_finish(b, NULL, &module);
 *     whorl_builder_free(b);
 *
 * An instruction goes where its opcode belongs, whatever the order of calls:
 *  - capabilities, names, decorations, types, constants, OpUndef, global variables and the like to their section;
 *  - OpFunction starts a function, and moves the cursor into it;
 *  - OpFunctionParameter and an OpVariable of Function storage to the top of the cursor's function;
 *  - OpLabel starts a block at the end of the cursor's function, and moves the cursor into it;
 *  - OpFunctionEnd, which is optional, leaves no cursor;
 *  - all else after the cursor, which moves on. With no cursor, OpLine and OpExtInst go among the types and constants.
 *
 * Types, constants, OpUndef, OpString and OpExtInstImport are made once: asking again gives the same id. Any id may be
 * used before it is defined. Globals are put in order, with OpTypeForwardPointer where a type recurs. A struct or a
 * composite too long for one instruction is continued (SPV_INTEL_long_composites), and any other such instruction is an
 * error.
 *
 * No call needs checking: after the first error, a misuse or a lack of memory included, calls do nothing and return 0
 * or NULL, and whorl_builder_finish returns that error. The builder checks operands against the grammar, and leaves
 * their types to whorl_validate. It uses its context, which must outlive it, and so one thread at a time. */
#ifndef WHORL_BUILD_H
#define WHORL_BUILD_H

#include <whorl/inspect.h>
#include <whorl/passes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct WhorlBuilder WhorlBuilder;

/* With no memory these two return NULL, or a builder that has failed. Every function takes NULL as one that has. */
WHORL_API WhorlBuilder *whorl_builder_new(WhorlContext *context);
/* A builder that holds a copy of the module, with the same ids. */
WHORL_API WhorlBuilder *whorl_builder_from_module(WhorlContext *context, const WhorlModule *module);
WHORL_API void whorl_builder_free(WhorlBuilder *b);

/* The first error's status, and its message or "". */
WHORL_API WhorlStatus whorl_builder_status(const WhorlBuilder *b);
WHORL_API const char *whorl_builder_error(const WhorlBuilder *b);

/* The least version of the module: 1.0 at first, or that of the module loaded. */
WHORL_API void whorl_set_version(WhorlBuilder *b, uint32_t version);
/* The header's word for the tool and its version. */
WHORL_API void whorl_set_generator(WhorlBuilder *b, uint32_t generator);

typedef struct WhorlFinishOptions {
    size_t size;
    WhorlEnv env;
    const char *const *extensions; /* As in WhorlInferOptions. */
    bool keep_version;             /* Fail where only a later version will do. */
    bool drop_unneeded;            /* Drop the capabilities and extensions that nothing needs. */
    bool as_built;                 /* Add no version, capability, extension or interface variable. */
} WhorlFinishOptions;

/* Writes the module, with the version, capabilities and extensions that it needs for the environment, and with the
 * global variables that each entry point uses added to its interface. An id that is used but never defined, or a block
 * with no terminator, is an error. Such errors do not fail the builder, which may be changed and finished again. */
WHORL_API WhorlStatus whorl_builder_finish(WhorlBuilder *b, const WhorlFinishOptions *options, WhorlModule **module);

/* --- Instructions --- */

/* A new id, to use now and define later. */
WHORL_API WhorlId whorl_new_id(WhorlBuilder *b);
/* Makes `id` the result of the next instruction that whorl_emit, or a function of <whorl/emit.h>, adds. That
 * instruction is always new: this is also how to get a type of one's own to decorate. It must have a result. */
WHORL_API void whorl_next_result(WhorlBuilder *b, WhorlId id);

/* Adds an instruction and returns its result, or 0. `type` is 0 for an opcode that has none, and `operands` are the
 * words after the type and the result. */
WHORL_API WhorlId whorl_emit(WhorlBuilder *b, uint32_t opcode, WhorlId type, const uint32_t *operands, size_t count);
/* The same with the operands in three parts, any of which may be NULL: words, a literal string, and more words. */
WHORL_API WhorlId whorl_emit_parts(WhorlBuilder *b, uint32_t opcode, WhorlId type, const uint32_t *words, size_t count,
                                   const char *string, const uint32_t *more, size_t more_count);

/* The id that imports an extended instruction set, such as WhorlKindGLSL. */
WHORL_API WhorlId whorl_import(WhorlBuilder *b, WhorlKind set);
/* A constant of an integer or floating-point type from its low bits, or a Boolean one. */
WHORL_API WhorlId whorl_constant(WhorlBuilder *b, WhorlId type, uint64_t bits);
/* The nearest constant of a floating-point type. */
WHORL_API WhorlId whorl_float_constant(WhorlBuilder *b, WhorlId type, double value);
/* Starts the block of a label from whorl_new_id. */
WHORL_API void whorl_block(WhorlBuilder *b, WhorlId label);
/* The label of the cursor's block, as OpPhi wants it; 0 if there is none. It takes time in step with the block's
 * length. */
WHORL_API WhorlId whorl_current_block(const WhorlBuilder *b);

/* --- Structured control flow ---
 *
 * These add the blocks, merge instructions and branches. Constructs nest, and each ends in the function that it began
 * in. After whorl_break, whorl_continue or a return, only the next of these calls may follow. */

WHORL_API void whorl_if(WhorlBuilder *b, WhorlId condition);
WHORL_API void whorl_else(WhorlBuilder *b);
WHORL_API void whorl_end_if(WhorlBuilder *b);

/* Returns the label of the loop's header. */
WHORL_API WhorlId whorl_loop(WhorlBuilder *b);
/* Leaves the innermost loop unless the condition holds. */
WHORL_API void whorl_while(WhorlBuilder *b, WhorlId condition);
/* Starts what runs between iterations, and where whorl_continue leads. It is optional. */
WHORL_API void whorl_continuing(WhorlBuilder *b);
WHORL_API void whorl_end_loop(WhorlBuilder *b);

WHORL_API void whorl_switch(WhorlBuilder *b, WhorlId selector);
/* A case ends where the next begins, and does not fall through. Labels with nothing between them share a case. */
WHORL_API void whorl_case(WhorlBuilder *b, uint64_t value);
WHORL_API void whorl_default(WhorlBuilder *b);
WHORL_API void whorl_end_switch(WhorlBuilder *b);

/* Leaves the innermost loop or switch. */
WHORL_API void whorl_break(WhorlBuilder *b);
WHORL_API void whorl_continue(WhorlBuilder *b);

/* --- Editing instructions --- */

/* An instruction in a builder. The handle lasts as long as the builder, even once the instruction is erased. */
typedef struct WhorlNode WhorlNode;

/* Section by section and then function by function, or NULL past the last. A walk may erase the node that it is at. */
WHORL_API WhorlNode *whorl_first_node(WhorlBuilder *b);
WHORL_API WhorlNode *whorl_next_node(WhorlBuilder *b, const WhorlNode *node);
/* NULL if the id is not defined. */
WHORL_API WhorlNode *whorl_node_of(WhorlBuilder *b, WhorlId id);
/* For whorl_inst_opcode, _type, _result and _words. It shows the instruction until that is replaced. */
WHORL_API const WhorlInst *whorl_node_inst(const WhorlNode *node);

typedef struct WhorlNodeUse {
    WhorlNode *node;
    uint32_t word; /* The operand's index among the instruction's words. */
} WhorlNodeUse;

/* The id's uses as they are now, names and decorations included. The array lasts until the next call of this. */
WHORL_API const WhorlNodeUse *whorl_node_uses(WhorlBuilder *b, WhorlId id, size_t *count);

/* The instruction after which the next goes, or NULL. Saving and setting it keeps several functions open at once. */
WHORL_API WhorlNode *whorl_cursor(const WhorlBuilder *b);
WHORL_API void whorl_insert_after(WhorlBuilder *b, WhorlNode *node);
WHORL_API void whorl_insert_before(WhorlBuilder *b, WhorlNode *node);

/* The result's names and decorations go too, and with an OpFunction the whole function. Its other uses stay. */
WHORL_API void whorl_erase(WhorlBuilder *b, WhorlNode *node);
/* Makes the node another instruction of the same section, with the same result if the opcode has one. */
WHORL_API void whorl_replace(WhorlBuilder *b, WhorlNode *node, uint32_t opcode, WhorlId type, const uint32_t *operands,
                             size_t count);
/* Changes one word, other than the first and the result. */
WHORL_API void whorl_set_word(WhorlBuilder *b, WhorlNode *node, uint32_t index, uint32_t word);
/* Names and decorations stay with `id`. */
WHORL_API void whorl_replace_uses(WhorlBuilder *b, WhorlId id, WhorlId replacement);

/* --- Annotations. Each setter replaces what was there. `member` is WHORL_NO_MEMBER for the id itself. --- */

/* NULL removes the name. */
WHORL_API void whorl_set_name(WhorlBuilder *b, WhorlId id, uint32_t member, const char *name);
/* The opcode is chosen by the grammar. An id that has the decoration through a group leaves the group, and keeps its
 * other decorations. A type or constant that is decorated is no longer the one that is made once. */
WHORL_API void whorl_set_decoration(WhorlBuilder *b, WhorlId id, uint32_t member, uint32_t decoration,
                                    const uint32_t *operands, size_t count);
WHORL_API void whorl_remove_decoration(WhorlBuilder *b, WhorlId id, uint32_t member, uint32_t decoration);
/* NULL removes the linkage. */
WHORL_API void whorl_set_linkage(WhorlBuilder *b, WhorlId id, const char *name, uint32_t linkage_type);
/* Moves the names and decorations of an id and its members to another id. */
WHORL_API void whorl_move_annotations(WhorlBuilder *b, WhorlId from, WhorlId to);

WHORL_API void whorl_set_mode(WhorlBuilder *b, WhorlId function, uint32_t mode, const uint32_t *operands, size_t count);
WHORL_API void whorl_remove_mode(WhorlBuilder *b, WhorlId function, uint32_t mode);

/* Gives one instruction of a function a source line, or with NULL for `file` none. Those after it keep theirs. To set
 * the line of what is being built, emit OpLine. */
WHORL_API void whorl_set_line(WhorlBuilder *b, WhorlNode *node, const char *file, uint32_t line, uint32_t column);
/* Replaces every OpSource. `file` and `text` may be NULL, and a long text is continued. */
WHORL_API void whorl_set_source(WhorlBuilder *b, uint32_t language, uint32_t version, const char *file,
                                const char *text);
WHORL_API void whorl_remove_source(WhorlBuilder *b);

#ifdef __cplusplus
}
#endif

#endif
