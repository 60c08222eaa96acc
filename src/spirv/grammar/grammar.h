/* SPIR-V's grammar as constant tables.
 *
 * Every table of names is a Kind: each operand kind, the opcodes (KindOp), the extensions (KindExtension) and each
 * extended instruction set (KindGLSL, KindOpenCL, ...). Every name in one is an Entry. The tables hold offsets, not
 * pointers, so loading them relocates nothing.
 *
 * generated/names.h names the values (OpLoad, StorageClassInput, MemoryAccessAligned, GLSL_Sin, SPV_KHR_ray_query) and
 * the index of each operand's word in its instruction (Load_Pointer, GLSL_Pow_Y). An Extension's number is its place in
 * the alphabet, and changes when the grammar does. */
#ifndef WHORL_SPIRV_GRAMMAR_GRAMMAR_H
#define WHORL_SPIRV_GRAMMAR_GRAMMAR_H

#include "base/common.h"
#include "spirv/grammar/generated/names.h"

typedef uint32_t Id;
typedef uint32_t Opcode;

enum { SPIRV_MAGIC = 0x07230203, LATEST_MINOR_VERSION = 6, MAX_INST_WORDS = 0xffff };
enum { HEADER_MAGIC, HEADER_VERSION, HEADER_GENERATOR, HEADER_BOUND, HEADER_SCHEMA, HEADER_WORDS };

typedef struct Span {
    uint16_t first, count;
} Span;

typedef enum Category {
    CATEGORY_ID,
    CATEGORY_LITERAL,
    CATEGORY_PAIR,
    CATEGORY_ENUM,
    CATEGORY_MASK,
    CATEGORY_INSTRUCTIONS,
} Category;

typedef struct KindInfo {
    uint32_t name;
    Span entries; /* In order of value. */
    uint8_t category;
} KindInfo;

typedef enum Quantifier { QUANTIFIER_ONE, QUANTIFIER_OPTIONAL, QUANTIFIER_MANY } Quantifier;

typedef struct OperandInfo {
    uint32_t name; /* Often empty. */
    uint8_t kind, quantifier;
} OperandInfo;

enum {
    ENTRY_HAS_TYPE = 1,
    ENTRY_HAS_RESULT = 2,
    ENTRY_FIXED_SIZE = 4, /* At most eight operands, each one word of id or number. */
    ENTRY_PROVISIONAL = 8,
    ENTRY_UNLISTED = 16, /* An extension that enables nothing that the grammar lists. */
    ENTRY_OPEN_END = 32, /* As ENTRY_FIXED_SIZE, but the last operand may be optional, repeated or of any kind. */
};

enum { NO_VERSION = 0xff };

typedef struct WhorlEntry {
    uint32_t value, name;
    Span operands;                          /* An instruction's operands, or an enumerant's parameters. */
    Span aliases, capabilities, extensions; /* See entry_list. A capability's capabilities are those that it implies. */
    uint8_t name_size, kind;
    uint8_t min_version, max_version; /* The N of SPIR-V 1.N, or NO_VERSION. */
    uint8_t inst_class, flags;
} Entry;

typedef struct NameCell {
    uint32_t name : 24, size : 8;
    uint16_t entry;
} NameCell;

#pragma GCC visibility push(hidden)
extern const KindInfo grammar_kinds[KIND_COUNT];
extern const Entry grammar_entries[];
extern const uint16_t grammar_opcodes[OPCODE_LIMIT];
extern const OperandInfo grammar_operands[];
extern const uint8_t grammar_operand_kinds[]; /* The kinds of grammar_operands alone, and eight more bytes. */
extern const uint32_t grammar_lists[];
extern const NameCell grammar_name_cells[GRAMMAR_NAME_CELLS];
extern const uint32_t grammar_generators[], grammar_generator_count;
/* Between a Kind and the WhorlKind of the same name, whose number never changes. */
extern const uint8_t grammar_public_kinds[KIND_COUNT], grammar_private_kinds[KIND_COUNT];
extern const uint32_t grammar_class_names[];
extern const char grammar_text[]; /* Strings that end in a zero, and 64 more bytes. */
#pragma GCC visibility pop

/* These return NULL for what the grammar does not have. A name may be an alias. */
const Entry *entry_by_value(Kind kind, uint32_t value);
const Entry *entry_by_name(Kind kind, Str name);

static inline const Entry *opcode_entry(Opcode opcode)
{
    return opcode < OPCODE_LIMIT && grammar_opcodes[opcode] ? &grammar_entries[grammar_opcodes[opcode]] : NULL;
}

#define EACH_ENTRY(entry, kind)                                                                                        \
    for (const Entry *entry = &grammar_entries[grammar_kinds[kind].entries.first],                                     \
                     *entry##_end = entry + grammar_kinds[kind].entries.count;                                         \
         entry != entry##_end; entry++)

/* The entry's place within its kind: a dense number for sets and arrays. */
static inline uint32_t entry_index(const Entry *entry)
{
    return (uint32_t)(entry - grammar_entries) - grammar_kinds[entry->kind].entries.first;
}

static inline const char *entry_name(const Entry *entry)
{
    return &grammar_text[entry->name];
}

static inline Str entry_str(const Entry *entry)
{
    return (Str){entry_name(entry), entry->name_size};
}

/* Capabilities or extensions by value, or aliases as offsets into grammar_text. */
static inline const uint32_t *entry_list(Span list)
{
    return &grammar_lists[list.first];
}

static inline const OperandInfo *entry_operands(const Entry *entry)
{
    return &grammar_operands[entry->operands.first];
}

/* An operand's name in the specification, or else its kind's. */
const char *operand_info_name(const OperandInfo *operand);
/* For messages: a value's name, or "?". */
const char *value_name(Kind kind, uint32_t value);

static inline const char *opcode_name(Opcode opcode)
{
    return value_name(KindOp, opcode);
}

static inline const char *kind_name(Kind kind)
{
    return &grammar_text[grammar_kinds[kind].name];
}

static inline Category kind_category(Kind kind)
{
    return (Category)grammar_kinds[kind].category;
}

static inline bool kind_is_id(Kind kind)
{
    return kind >= KindIdResult && kind <= KindIdMemorySemantics;
}

/* Whether it refers to an id, as a result type does and a result does not. */
static inline bool kind_is_id_use(Kind kind)
{
    return kind >= KindIdResultType && kind <= KindIdMemorySemantics;
}

/* The instruction set that an OpExtInstImport names. KindIdRef stands for a non-semantic set with no grammar, whose
 * operands are all ids, and KindUnknown for any other. */
Kind set_of_import(Str name);
/* The string that imports a set in the grammar's revision, or NULL if the kind is no set. */
const char *set_import(Kind set);

/* The tool that the high half of a header's generator word stands for, or NULL. */
const char *generator_name(uint32_t tool);

bool opcode_is_type(Opcode opcode);     /* It declares a type, as OpTypeForwardPointer does not. */
bool opcode_is_constant(Opcode opcode); /* Specialization constants too, but not OpUndef. */
bool opcode_is_spec_constant(Opcode opcode);
bool opcode_is_terminator(Opcode opcode); /* It ends a block. */

static inline bool opcode_is_extended(Opcode opcode)
{
    return opcode == OpExtInst || opcode == OpExtInstWithForwardRefsKHR;
}

static inline bool opcode_is_line(Opcode opcode)
{
    return opcode == OpLine || opcode == OpNoLine;
}

static inline bool opcode_is_merge(Opcode opcode)
{
    return opcode == OpSelectionMerge || opcode == OpLoopMerge;
}

static inline bool set_is_debug(Kind set)
{
    return set == KindDebugInfo || set == KindClDebug || set == KindShaderDebug;
}

#endif
