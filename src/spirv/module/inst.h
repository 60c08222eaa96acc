/* One instruction, as a pointer to its words.
 *
 * An operand is `inst[Load_Pointer]` where the opcode is known and the grammar requires the operand, and
 * `inst_at(inst, Load_MemoryAccess)` otherwise. */
#ifndef WHORL_SPIRV_MODULE_INST_H
#define WHORL_SPIRV_MODULE_INST_H

#include "base/vec.h"
#include "spirv/grammar/grammar.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "whorl reads literal strings in place, which needs a little-endian host"
#endif

typedef const uint32_t *Inst;

/* An OpNop followed by sixteen zeros: the definition of an id that has none. */
extern const uint32_t NO_INST[17] __attribute__((visibility("hidden")));

static inline Opcode inst_opcode(Inst inst)
{
    return inst[0] & 0xffff;
}

/* In words, the first included. */
static inline uint32_t inst_size(Inst inst)
{
    return inst[0] >> 16;
}

static inline uint32_t inst_header(Opcode opcode, uint32_t size)
{
    return size << 16 | opcode;
}

static inline Inst inst_next(Inst inst)
{
    return inst + inst_size(inst);
}

/* The word at `index`, or 0 past the end. */
static inline uint32_t inst_at(Inst inst, uint32_t index)
{
    return index < inst_size(inst) ? inst[index] : 0;
}

/* The functions from here on need an instruction that follows the grammar, as a module's do. */
static inline const Entry *inst_entry(Inst inst)
{
    return &grammar_entries[grammar_opcodes[inst_opcode(inst)]];
}

static inline const char *inst_name(Inst inst)
{
    return entry_name(inst_entry(inst));
}

/* 0 if it has none. */
static inline Id inst_type(Inst inst)
{
    return inst_entry(inst)->flags & ENTRY_HAS_TYPE ? inst[1] : 0;
}

/* 0 if it has none. */
static inline Id inst_result(Inst inst)
{
    unsigned flags = inst_entry(inst)->flags;
    return flags & ENTRY_HAS_RESULT ? inst[flags & ENTRY_HAS_TYPE ? 2 : 1] : 0;
}

/* The index of the first word after the result type and the result. */
static inline uint32_t inst_first_operand(Inst inst)
{
    unsigned flags = inst_entry(inst)->flags;
    return 1u + !!(flags & ENTRY_HAS_TYPE) + !!(flags & ENTRY_HAS_RESULT);
}

/* The literal string at `index`. A zero byte follows it. */
static inline Str inst_string(Inst inst, uint32_t index)
{
    return str_of((const char *)&inst[index]);
}

/* How many words a literal string takes. */
static inline uint32_t string_words(Str string)
{
    return (uint32_t)(string.size / 4 + 1);
}

/* The number of one or two words that starts at `index` and ends the instruction. */
static inline uint64_t inst_number(Inst inst, uint32_t index)
{
    return (uint64_t)inst_at(inst, index + 1) << 32 | inst_at(inst, index);
}

/* How many words each target of an OpGroupDecorate or OpGroupMemberDecorate takes; 0 for any other instruction. */
static inline uint32_t inst_group_target_words(Inst inst)
{
    switch (inst_opcode(inst)) {
    case OpGroupDecorate: return 1;
    case OpGroupMemberDecorate: return 2;
    default: return 0;
    }
}

/* Most instructions are too short for a call of memcpy to pay. */
static inline void words_push_inst(Arena *arena, Words *words, Inst inst)
{
    uint32_t size = inst_size(inst);
    vec_reserve(arena, words, size);
    uint32_t *at = words->items + words->count;
    for (uint32_t i = 0; i < size; i++)
        at[i] = inst[i];
    words->count += size;
}

/* Appends a literal string, with its zero and padding. */
void words_push_string(Arena *arena, Words *words, Str string);

/* Whether OpSpecConstantOp can hold the operation, under some capability. */
bool opcode_may_be_specialized(Opcode opcode);

/* What an instruction's own words do not tell of its operands. */
typedef struct DecodeHints {
    uint32_t number_words; /* Of each literal in OpSwitch, or the one in OpConstant; there 0 means all that is left. */
    Kind set;              /* Of an OpExtInst: see set_of_import. */
} DecodeHints;

typedef enum DecodeFault {
    DECODE_OK,
    DECODE_UNKNOWN_OPCODE,
    DECODE_MISSING_OPERAND,
    DECODE_EXTRA_WORDS,
    DECODE_UNKNOWN_VALUE,
    DECODE_ENDLESS_STRING,
} DecodeFault;

typedef struct Decoded {
    DecodeFault fault;
    uint32_t index;             /* The word at fault. */
    const OperandInfo *operand; /* The operand that is missing. */
    Kind kind;                  /* The kind that lacks the value. */
} Decoded;

/* Matches an instruction's words with the grammar, and writes the Kind of each to `kinds`: KindNone for the first,
 * KindContinued for an operand's later words, and KindUnknown where no grammar tells. Pairs are split, an OpSwitch's
 * literals are KindLiteralContextDependentNumber, and an enumerant's parameters follow it as operands. */
Decoded inst_decode(Inst inst, DecodeHints hints, uint8_t *kinds);
/* A fault as a message. */
const char *decoded_message(Arena *arena, Inst inst, Decoded decoded);

/* The capability of an OpCapability or the extension of an OpExtension. NULL for what is neither, or is not known. */
static inline const Entry *inst_declared_entry(Inst inst)
{
    if (inst_opcode(inst) == OpCapability)
        return entry_by_value(KindCapability, inst[Capability_Capability]);
    return inst_opcode(inst) == OpExtension ? entry_by_name(KindExtension, inst_string(inst, Extension_Name)) : NULL;
}

#endif
