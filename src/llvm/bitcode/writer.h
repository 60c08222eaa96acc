/* What the files that write bitcode share.
 *
 * Records name types, values, attributes and metadata by number, and each table comes before its users. So a survey
 * first numbers all that the module uses, and then everything is written in one pass. The codes of blocks and records
 * are those of LLVM's LLVMBitCodes.h. */
#ifndef WHORL_LLVM_BITCODE_WRITER_H
#define WHORL_LLVM_BITCODE_WRITER_H

#include "llvm/bitcode/bitcode.h"
#include "llvm/bitcode/stream.h"
#include "llvm/lir/debug.h"
#include "llvm/lir/spir.h"

enum {
    BLOCK_MODULE = 8,
    BLOCK_ATTRIBUTE_LISTS = 9,
    BLOCK_ATTRIBUTE_GROUPS = 10,
    BLOCK_CONSTANTS = 11,
    BLOCK_FUNCTION = 12,
    BLOCK_IDENTIFICATION = 13,
    BLOCK_NAMES = 14,
    BLOCK_METADATA = 15,
    BLOCK_ATTACHMENTS = 16,
    BLOCK_TYPES = 17,
    BLOCK_BUNDLE_TAGS = 21,
    BLOCK_METADATA_KINDS = 22,
    BLOCK_STRING_TABLE = 23,
};

enum { METADATA_VALUE = 2, METADATA_TUPLE = 3, METADATA_NAME = 4, METADATA_NAMED_LIST = 10 };

typedef struct Numbered {
    uint32_t number;
    uint32_t attributes : 31; /* Of an intrinsic's call, or of the calls of a function: a list's number. */
    uint32_t is_surveyed : 1; /* Of a constant. */
    union {
        uint32_t intrinsic; /* The index of a call's declaration. */
        uint32_t metadata;  /* One more than the index of the node that stands for a constant or a symbol. */
        uint32_t implied;   /* The id of a shuffle's mask, or of an alloca's count if it has none. */
    };
} Numbered;

typedef struct Intrinsic {
    Str name;
    LirType signature;
} Intrinsic;

/* Records that are written once, however often they are used. They are numbered from 1. */
typedef struct RecordSet {
    StrMap numbers;
    VEC(Str) records; /* The bytes of their operands. */
} RecordSet;

typedef struct MetaNode {
    const LirMeta *meta;
    bool is_loop;
} MetaNode;

typedef struct BitcodeWriter {
    Job *job;
    Arena *arena, *scratch; /* The second lasts for one function. */
    LirModule *lir;
    Bitstream stream;
    Text string_table, name;

    VEC(Numbered)
    values; /* By id. They are numbered so: globals, functions, intrinsics, constants, a function's own. */
    VEC(Intrinsic) intrinsics;
    StrMap intrinsic_index;
    LirValues constants;
    uint32_t depth; /* Of constants within constants. */
    uint32_t first_intrinsic, first_local;

    RecordSet attribute_groups, attribute_lists;
    RecordOperands group, list;

    /* Metadata is numbered so: strings, nodes, debug information, a function's own. */
    RecordSet strings, kinds;
    VEC(MetaNode) nodes;
    uint32_t *meta_numbers; /* By id: one more than the index in `strings` or in `nodes`. */
    const LirMeta *nontemporal;
    LirType metadata_type; /* A target type that stands for LLVM's `metadata`, or NULL. */
} BitcodeWriter;

static inline Numbered *numbered(const BitcodeWriter *w, const LirValue *value)
{
    return &w->values.items[value->id];
}

/* The logarithm plus one, or 0 for none. */
static inline uint32_t encoded_alignment(uint64_t alignment)
{
    return alignment ? (uint32_t)__builtin_ctzll(alignment) + 1 : 0;
}

/* survey.c */
uint32_t bitcode_intern(BitcodeWriter *w, RecordSet *set, Str record);
/* Gives the values that have been made since an entry. */
void bitcode_make_room(BitcodeWriter *w);
void bitcode_survey(BitcodeWriter *w);

/* types.c */
LirType bitcode_type_of_call(BitcodeWriter *w, const LirValue *call);
void bitcode_write_types(BitcodeWriter *w);

/* constants.c */
uint32_t bitcode_opcode(LirOp op);
void bitcode_survey_constant(BitcodeWriter *w, LirValue *constant);
void bitcode_write_constants(BitcodeWriter *w);

/* attributes.c: each gives a list's number, or 0 for an empty one. */
uint32_t bitcode_function_attributes(BitcodeWriter *w, const LirFunction *function);
uint32_t bitcode_passing_attributes(BitcodeWriter *w, const LirFunction *callee);
uint32_t bitcode_intrinsic_attributes(BitcodeWriter *w, const LirValue *call);
void bitcode_write_attributes(BitcodeWriter *w);

/* intrinsics.c: each gives an index in `intrinsics`. */
uint32_t bitcode_declare(BitcodeWriter *w, Str name, LirType signature);
uint32_t bitcode_declare_intrinsic(BitcodeWriter *w, const LirValue *call);

/* metadata.c */
void bitcode_survey_attachments(BitcodeWriter *w, const LirValue *value);
void bitcode_survey_metadata(BitcodeWriter *w);
/* Adds the kind and the node of each to the record being made. */
void bitcode_add_attachments(BitcodeWriter *w, const LirValue *value, const LirDebug *debug);
void bitcode_write_metadata(BitcodeWriter *w);

/* debug.c */
void bitcode_survey_debug(BitcodeWriter *w);
LirValue *bitcode_recorded_value(BitcodeWriter *w, const LirDebugRecord *record);
uint32_t bitcode_record_intrinsic(BitcodeWriter *w, const LirDebugRecord *record);
void bitcode_write_debug(BitcodeWriter *w);

/* One more than the node's number, or 0 for none. */
static inline uint32_t debug_reference(const BitcodeWriter *w, const LirDebug *node)
{
    return node ? w->strings.records.count + w->nodes.count + node->id : 0;
}

/* instructions.c */
uint32_t bitcode_convention(LirConvention convention);

/* body.c */
void bitcode_write_body(BitcodeWriter *w, const LirFunction *function);

/* verify.c */
LirFault bitcode_verify(Arena *arena, const LirModule *lir);

#endif
