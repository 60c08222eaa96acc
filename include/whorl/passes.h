/* Making one module from others: passes, and linking.
 *
 * Each call leaves its input as it is and gives a new module, which owes nothing to the input and is freed with
 * whorl_module_free. None validates: given a valid module each gives a valid one, and given any other it fails or gives
 * one that may be invalid too. */
#ifndef WHORL_PASSES_H
#define WHORL_PASSES_H

#include <whorl/target.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct WhorlInferOptions {
    size_t size;
    WhorlEnv env;       /* Bounds the version, and guides the choice where several capabilities would do. */
    bool keep_version;  /* Fail where only a later version will do. Otherwise the version is raised as far as needed. */
    bool keep_declared; /* Only add to the capabilities and extensions that the module declares. */
    /* The names of the only extensions that may be added, and then NULL. With no list, any may be. */
    const char *const *extensions;
} WhorlInferOptions;

/* Declares just the capabilities and extensions that the module needs. The module need not have been valid before.
 * An extension that whorl does not know, or that only loosens rules, stays. */
WHORL_API WhorlStatus whorl_infer_requirements(WhorlContext *context, const WhorlModule *module,
                                               const WhorlInferOptions *options, WhorlModule **result);

/* Drops names, source text, lines and the sets of debug information. The strings and constants that only those used go
 * with them. */
WHORL_API WhorlStatus whorl_strip_debug(WhorlContext *context, const WhorlModule *module, WhorlModule **result);

/* Drops the instructions of all NonSemantic sets, and the decorations that only reflection of HLSL reads. */
WHORL_API WhorlStatus whorl_strip_nonsemantic(WhorlContext *context, const WhorlModule *module, WhorlModule **result);

/* Drops the capabilities and extensions that the module does not need. Unlike inference it never adds one. */
WHORL_API WhorlStatus whorl_trim_capabilities(WhorlContext *context, const WhorlModule *module, WhorlModule **result);

/* Numbers the ids from 1, in the order in which they first appear. */
WHORL_API WhorlStatus whorl_compact_ids(WhorlContext *context, const WhorlModule *module, WhorlModule **result);

typedef struct WhorlSpecValue {
    uint32_t spec_id;
    /* "-3", "0x10", "1.5" or "true", read as the constant's type; or "u32:64", with a type of the constant's kind and
     * width (any integer for a Boolean); or its bytes in memory order, "hex:40000000"; or NULL for `bits`. */
    const char *text;
    uint64_t bits; /* The low bits count. A Boolean is true if any is set. */
} WhorlSpecValue;

/* Turns specialization constants into plain ones, along with the scalars and composites that depend on nothing else.
 * It is an error if the module has no such SpecId, or if a text is no value of the constant's type. */
WHORL_API WhorlStatus whorl_specialize(WhorlContext *context, const WhorlModule *module, const WhorlSpecValue *values,
                                       size_t count, WhorlModule **result);

/* The same for every specialization constant, each with its default. */
WHORL_API WhorlStatus whorl_freeze_spec_constants(WhorlContext *context, const WhorlModule *module,
                                                  WhorlModule **result);

/* Changes the defaults of specialization constants, and leaves them open. It has the errors of whorl_specialize. */
WHORL_API WhorlStatus whorl_set_spec_defaults(WhorlContext *context, const WhorlModule *module,
                                              const WhorlSpecValue *values, size_t count, WhorlModule **result);

/* Reads values as whorl_specialize does, and with its errors, into `count` items for compiling a kernel. With
 * `refuse_ambiguous`, a bare value is an error too if it has just two hexadecimal digits for each byte of its constant,
 * and so may have been meant as bytes. */
WHORL_API WhorlStatus whorl_parse_spec_values(WhorlContext *context, const WhorlModule *module,
                                              const WhorlSpecValue *values, size_t count, bool refuse_ambiguous,
                                              WhorlSpecBits *bits);

/* Keeps the entry points of this name, any initializers and finalizers, and what they reach. Drops all other functions,
 * variables, types and constants, exported or not. Capabilities stay as they are. */
WHORL_API WhorlStatus whorl_keep_entry_point(WhorlContext *context, const WhorlModule *module, const char *name,
                                             WhorlModule **result);

/* Gives every function structured control flow with the same meaning, whatever its graph. Functions that have it
 * already are left alone. In the others, blocks after the first may come in any order, unreachable ones are dropped,
 * and values that cross the new branches go through Function variables. */
WHORL_API WhorlStatus whorl_structurize(WhorlContext *context, const WhorlModule *module, WhorlModule **result);

typedef struct WhorlLinkOptions {
    size_t size;
    bool create_library;         /* Exports stay exported. */
    bool allow_partial_linkage;  /* An import that nothing exports stays imported. */
    bool allow_pointer_mismatch; /* A parameter may point to another type than its import says: calls cast it. */
    bool use_highest_version;    /* The modules' SPIR-V versions may differ. */
} WhorlLinkOptions;

/* Resolves the modules' imports against their exports. Types and constants that they share are made one. Each missing,
 * doubled or mistyped symbol is an error that names it and its modules. */
WHORL_API WhorlStatus whorl_link(WhorlContext *context, const WhorlModule *const *modules, size_t count,
                                 const WhorlLinkOptions *options, WhorlModule **result);

#ifdef __cplusplus
}
#endif

#endif
