/* The module: SPIR-V's words, never changed, and an index made in one pass over them.
 *
 * What holds of every module: each instruction has a known opcode and the operands that the grammar asks for, its
 * enumerants are known, its strings end, its numbers have their type's size, and no id is 0 as a result or is defined
 * twice. All else is the validator's business: an id may be undefined, of the wrong kind or past the bound, and
 * instructions may be in any order. */
#ifndef WHORL_SPIRV_MODULE_MODULE_H
#define WHORL_SPIRV_MODULE_MODULE_H

#include "base/map.h"
#include "base/report.h"
#include "spirv/module/inst.h"

/* The tool number in the header of what whorl makes. Khronos reserves 0 for tools that are not registered. */
enum { WHORL_GENERATOR = 0 };

/* Where an instruction, or an id's name, stands in the text from which a module was read. */
typedef struct InstOrigin {
    uint32_t word, offset;
} InstOrigin;

typedef struct IdOrigin {
    Id id;
    Str name; /* Without its '%'. It points into the source's text, or the module's arena. */
} IdOrigin;

typedef struct SourceMap {
    Source source;
    bool is_assembly;      /* Then an operand's place can be found from its instruction's. */
    VEC(InstOrigin) insts; /* In order of word. An instruction that is not here has only the file as its place. */
    VEC(IdOrigin) ids;     /* In any order. */
} SourceMap;

typedef struct Definition {
    uint32_t word; /* 0 for an id that is not defined. */
    Id type;
} Definition;

typedef struct WhorlModule {
    Arena *arena; /* Owns the module. */
    const uint32_t *words;
    uint32_t word_count, inst_count;
    uint32_t version, bound;
    Inst code;             /* The first OpFunction, or the end. */
    Inst names, names_end; /* The first run of OpName before that; or NULL. */
    SourceMap map;

    const uint8_t *kinds;    /* Of each word: see inst_decode. */
    Definition *definitions; /* By slot. */
    uint32_t dense_count, slot_count;
    Map sparse_slots, sets;
} Module;

/* Indexes words in the host's order, header included, or fails with every instruction that breaks the grammar.
 * The module lives in `arena`. The words and what the map refers to are not copied, and must last as long. */
Module *module_from_words(Arena *arena, const uint32_t *words, size_t count, const SourceMap *map);

/* Whether the bytes start with SPIR-V's magic number, in either order. */
bool is_spirv_binary(Str bytes);
/* A binary's words in the host's order. With `borrow` they may be the bytes themselves, and must not be changed. */
Words words_of_binary(Arena *arena, const Source *source, Str bytes, bool borrow);
/* The module of those words, in an arena of its own. */
Module *module_from_binary(Job *job, Str bytes, const char *name, bool borrow);

static inline Inst module_begin(const Module *module)
{
    return module->words + HEADER_WORDS;
}

static inline Inst module_end(const Module *module)
{
    return module->words + module->word_count;
}

/* The index of the instruction's first word. */
static inline uint32_t module_offset(const Module *module, Inst inst)
{
    return (uint32_t)(inst - module->words);
}

#define EACH_INST_IN(inst, begin, end)                                                                                 \
    for (Inst inst = (begin), inst##_end = (end); inst < inst##_end; inst = inst_next(inst))
#define EACH_INST(inst, module) EACH_INST_IN(inst, module_begin(module), module_end(module))
/* The instructions before the first function. */
#define EACH_GLOBAL(inst, module) EACH_INST_IN(inst, module_begin(module), (module)->code)
/* The same, but it may leave out any OpName. Those may be half of a module. */
#define EACH_DECLARATION(inst, module)                                                                                 \
    for (Inst inst = module_begin(module); inst < (module)->code; inst = module_skip_names(module, inst_next(inst)))

static inline Inst module_skip_names(const Module *module, Inst inst)
{
    return inst == module->names ? module->names_end : inst;
}

/* The Kind of each of an instruction's words. */
static inline const uint8_t *inst_kinds(const Module *module, Inst inst)
{
    return module->kinds + module_offset(module, inst);
}

/* The index of each word by which the instruction refers to an id, its result type included. */
#define EACH_ID_USE(index, module, inst)                                                                               \
    for (uint32_t index = 1; index < inst_size(inst); index++)                                                         \
        if (!kind_is_id_use((Kind)inst_kinds(module, inst)[index]))                                                    \
            continue;                                                                                                  \
        else

/* An id's index in an array of `slot_count` items. Ids may be as large as 2^32 - 1, so never size an array by the
 * bound. Each defined id has a slot of its own; an undefined one has an unused slot, or shares slot 0. */
static inline uint32_t id_slot(const Module *module, Id id)
{
    return LIKELY(id < module->dense_count) ? id : map_get(&module->sparse_slots, id);
}

/* NO_INST if the id is not defined. */
static inline Inst id_def(const Module *module, Id id)
{
    uint32_t word = module->definitions[id_slot(module, id)].word;
    return word ? module->words + word : NO_INST;
}

/* OpNop if the id is not defined. */
static inline Opcode id_opcode(const Module *module, Id id)
{
    return inst_opcode(id_def(module, id));
}

/* The id's type, or 0. */
static inline Id id_type(const Module *module, Id id)
{
    return module->definitions[id_slot(module, id)].type;
}

/* The instruction set that an id imports (see set_of_import), or KindNone. */
static inline Kind id_set(const Module *module, Id id)
{
    return (Kind)map_get(&module->sets, id);
}

/* An instruction's place in the input: in its text if the source map has it, else in the binary. To report on an
 * instruction for a person, spirv/asm/describe.h adds the operand, the instruction's text and the source line. */
Place module_place(const Module *module, Inst inst);

#endif
