/* Questions on SPIR-V's grammar. None allocates or takes a context, any thread may ask, and what they return lasts as
 * long as the library is loaded.
 *
 * A kind is a table of entries: the opcodes (WhorlKindOp), the extensions (WhorlKindExtension), an operand kind
 * (WhorlKindCapability) or an extended instruction set (WhorlKindGLSL).
 *
 *     const WhorlEntry *entry = whorl_entry_by_name(WhorlKindOp, "OpSDot");
 *     for (size_t i = 0; whorl_entry_extension(entry, i); i++)
 *         puts(whorl_entry_name(whorl_entry_extension(entry, i)));
 */
#ifndef WHORL_GRAMMAR_H
#define WHORL_GRAMMAR_H

#include <whorl/spirv.h>
#include <whorl/target.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t WhorlId;

/* --- Kinds. They are numbered from 0, and WhorlKindNone stands for one that does not exist. --- */

typedef enum WhorlCategory {
    WHORL_CATEGORY_ID = 0,
    WHORL_CATEGORY_LITERAL = 1,
    WHORL_CATEGORY_PAIR = 2,
    WHORL_CATEGORY_ENUM = 3,
    WHORL_CATEGORY_MASK = 4,
    WHORL_CATEGORY_INSTRUCTIONS = 5,
} WhorlCategory;

WHORL_API size_t whorl_kind_count(void);
/* "Capability", "op", "extension", or a set's import string. Kinds of different sets may share a name. */
WHORL_API const char *whorl_kind_name(WhorlKind kind);
WHORL_API WhorlKind whorl_kind_by_name(const char *name);
WHORL_API WhorlCategory whorl_kind_category(WhorlKind kind);

/* The extended instruction set that an OpExtInstImport names, in any of its revisions. */
WHORL_API WhorlKind whorl_set_from_import(const char *import);
/* The string that imports a set. NULL for a kind that is none. */
WHORL_API const char *whorl_set_import(WhorlKind set);

/* --- Entries. What returns one returns NULL if there is none; the other functions need one that is not NULL. --- */

typedef struct WhorlEntry WhorlEntry;

/* In order of value. */
WHORL_API const WhorlEntry *whorl_entry_at(WhorlKind kind, size_t index);
/* The name may be an alias. */
WHORL_API const WhorlEntry *whorl_entry_by_name(WhorlKind kind, const char *name);
WHORL_API const WhorlEntry *whorl_entry_by_value(WhorlKind kind, uint32_t value);
/* For a misspelt name: the nearest in the kind, or with WhorlKindNone in any. NULL if none is near. */
WHORL_API const char *whorl_nearest_name(WhorlKind kind, const char *name);

WHORL_API WhorlKind whorl_entry_kind(const WhorlEntry *entry);
WHORL_API const char *whorl_entry_name(const WhorlEntry *entry);
/* An extension has no number in SPIR-V: its value here may change with each release. */
WHORL_API uint32_t whorl_entry_value(const WhorlEntry *entry);
/* NULL past the last. */
WHORL_API const char *whorl_entry_alias(const WhorlEntry *entry, size_t index);

/* The first and the last version whose core has it, as WHORL_SPIRV_VERSION gives them; 0 if there is none. */
WHORL_API uint32_t whorl_entry_min_version(const WhorlEntry *entry);
WHORL_API uint32_t whorl_entry_max_version(const WhorlEntry *entry);

/* The capabilities of which any one enables it. Of a capability they are those that it implies directly, and of an
 * extension those that it enables. */
WHORL_API const WhorlEntry *whorl_entry_capability(const WhorlEntry *entry, size_t index);
/* The extensions of which any one enables it before its first version. */
WHORL_API const WhorlEntry *whorl_entry_extension(const WhorlEntry *entry, size_t index);
/* Whether declaring one capability declares the other, directly or not. Each implies itself. */
WHORL_API bool whorl_capability_implies(uint32_t capability, uint32_t implied);

typedef enum WhorlQuantifier { WHORL_ONE = 0, WHORL_OPTIONAL = 1, WHORL_MANY = 2 } WhorlQuantifier;

typedef struct WhorlOperandInfo {
    WhorlKind kind;
    WhorlQuantifier quantifier;
    const char *name; /* As in the specification, or else its kind's. */
} WhorlOperandInfo;

/* An instruction's operand, result type and result included, or an enumerant's parameter. False past the last. */
WHORL_API bool whorl_entry_operand(const WhorlEntry *entry, size_t index, WhorlOperandInfo *operand);

/* --- Environments --- */

/* Whether a module for the environment may use it, on a device that has every option. For OpenCL that means the options
 * of Khronos' specification, and not vendors' extensions. */
WHORL_API bool whorl_entry_allowed(const WhorlEntry *entry, WhorlEnv env);
/* The same by name. False for a name that the kind does not have. */
WHORL_API bool whorl_name_allowed(WhorlKind kind, const char *name, WhorlEnv env);

typedef enum WhorlEnablerType {
    WHORL_BY_VERSION = 0,   /* Every device of that version. */
    WHORL_BY_EXTENSION = 1, /* An extension of Vulkan or OpenCL. */
    WHORL_BY_FEATURE = 2,   /* A Vulkan feature, which the program must enable. */
    WHORL_BY_PROPERTY = 3,  /* A Vulkan property or an OpenCL query, which the device must report. */
} WhorlEnablerType;

typedef struct WhorlEnabler {
    WhorlEnablerType type;
    const char *name;      /* "VK_VERSION_1_2", "cl_khr_fp16", "shaderInt8". */
    const char *structure; /* The Vulkan struct that holds a feature or a property, or "". */
} WhorlEnabler;

/* The things of which a device needs any one to take a capability or an extension. False past the last. */
WHORL_API bool whorl_entry_enabler(const WhorlEntry *entry, WhorlEnv env, size_t index, WhorlEnabler *enabler);

/* --- Values as text. These write as snprintf does, and return the whole text's length, or 0 if there is none. --- */

/* A name, or for a mask its bits' names: "Volatile|Aligned". */
WHORL_API size_t whorl_format_value(WhorlKind kind, uint32_t value, char *text, size_t size);
WHORL_API bool whorl_parse_value(WhorlKind kind, const char *text, uint32_t *value);

/* "__spirv_BuiltInPosition": the name under which a kernel imports a built-in. */
WHORL_API size_t whorl_built_in_link_name(uint32_t built_in, char *text, size_t size);
WHORL_API const WhorlEntry *whorl_built_in_from_link_name(const char *name);

/* --- Opcodes --- */

typedef enum WhorlOpcodeTrait {
    WHORL_HAS_RESULT = 1 << 0,
    WHORL_HAS_TYPE = 1 << 1,
    WHORL_IS_TYPE = 1 << 2,
    WHORL_IS_CONSTANT = 1 << 3, /* Specialization constants too. */
    WHORL_IS_SPEC_CONSTANT = 1 << 4,
    WHORL_IS_TERMINATOR = 1 << 5,
    WHORL_IS_BRANCH = 1 << 6,
    WHORL_IS_ATOMIC = 1 << 7,
    WHORL_IS_BARRIER = 1 << 8,
    WHORL_IS_ANNOTATION = 1 << 9,
    WHORL_IS_DEBUG = 1 << 10,
} WhorlOpcodeTrait;

/* A mask of WhorlOpcodeTrait; 0 for an unknown opcode. */
WHORL_API uint32_t whorl_opcode_traits(uint32_t opcode);
/* The section of the specification that lists it: "Arithmetic", "ControlFlow", ...; NULL for an unknown opcode. */
WHORL_API const char *whorl_opcode_class(uint32_t opcode);

#ifdef __cplusplus
}
#endif

#endif
