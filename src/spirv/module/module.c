/* The reader: one pass that matches each instruction with the grammar and records where each id is defined. */
#include "spirv/module/module.h"

#include <whorl/limits.h>
#include <whorl/target.h>

/* The words of the result type and the result; or with no type, the first is the result. */
enum { FIRST_OPERAND = 1, SECOND_OPERAND = 2 };

/* Ids up to the word count and this many more index an array; the rest go through a hash table. */
enum { SPARE_DENSE_IDS = 1024 };

/* An instruction of fixed size has at most so many operands. Their kinds are copied at once, whatever their count. */
enum { FIXED_OPERANDS = 8 };

#define MAGIC_LITTLE_ENDIAN "\x03\x02\x23\x07"
#define MAGIC_BIG_ENDIAN "\x07\x23\x02\x03"

typedef struct BinaryReader {
    Job *job;
    Module *module;
    uint8_t *kinds;
    VEC(Definition) definitions;
} BinaryReader;

Place module_place(const Module *module, Inst inst)
{
    const SourceMap *map = &module->map;
    uint32_t word = module_offset(module, inst), low = 0, high = map->insts.count;
    if (!map->source.text.data)
        return place_of_word(&map->source, word);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (map->insts.items[middle].word <= word)
            low = middle + 1;
        else
            high = middle;
    }
    /* Raw words in assembly may hold several instructions, and those share a place. */
    if (low == 0 || (map->insts.items[low - 1].word != word && !map->is_assembly))
        return place_of_file(&map->source);
    return place_in_text(&map->source, map->insts.items[low - 1].offset, 0);
}

static void check_header(Job *job, const Source *source, const uint32_t *words, size_t count)
{
    if (count < HEADER_WORDS)
        fail(job, place_of_file(source), "the binary ends within its header, after %zu of 5 words", count);
    if (count > WHORL_MAX_INPUT_SIZE / 4)
        fail_with(job, WHORL_TOO_LARGE, place_of_file(source), "the module is larger than %u MiB",
                  WHORL_MAX_INPUT_SIZE >> 20);
    if (words[HEADER_MAGIC] != SPIRV_MAGIC)
        fail(job, place_of_word(source, HEADER_MAGIC), "0x%08x is not SPIR-V's magic number", words[HEADER_MAGIC]);
    uint32_t version = words[HEADER_VERSION];
    if (version & 0xff0000ff)
        fail(job, place_of_word(source, HEADER_VERSION), "0x%08x is no version of SPIR-V", version);
    if (version < WHORL_SPIRV_VERSION(1, 0) || version > WHORL_SPIRV_VERSION(1, LATEST_MINOR_VERSION))
        fail(job, place_of_word(source, HEADER_VERSION), "the module is SPIR-V %u.%u, but only 1.0 to 1.%d are known",
             version >> 16, version >> 8 & 0xff, LATEST_MINOR_VERSION);
}

/* For a message on an id: its name in the text, or its number. */
COLD static const char *id_spelling(const BinaryReader *r, Id id)
{
    VEC_EACH(const IdOrigin, origin, &r->module->map.ids) {
        if (origin->id == id)
            return arena_format(r->job->arena, "%%%.*s", STR_ARG(origin->name));
    }
    return arena_format(r->job->arena, "%%%u", id);
}

ALWAYS_INLINE void define(BinaryReader *r, Inst inst, Id id, Id type)
{
    Module *module = r->module;
    uint32_t slot = id;
    if (UNLIKELY(id >= module->dense_count)) {
        uint32_t *sparse = map_at(module->arena, &module->sparse_slots, id);
        if (!*sparse) {
            *sparse = r->definitions.count;
            vec_push(module->arena, &r->definitions, (Definition){0});
            module->definitions = r->definitions.items;
        }
        slot = *sparse;
    }
    Definition *definition = &module->definitions[slot];
    if (LIKELY(id != 0 && definition->word == 0)) {
        *definition = (Definition){module_offset(module, inst), type};
    } else if (id == 0) {
        report(r->job, module_place(module, inst), "%s: the result id is 0", inst_name(inst));
    } else {
        const char *name = id_spelling(r, id);
        report(r->job, module_place(module, inst), "%s: %s is defined twice", inst_name(inst), name);
        note(r->job, module_place(module, module->words + definition->word), "%s is first defined here", name);
    }
}

/* How many words a literal of the type takes, or 0 if the type is not one whose values are literals. */
static uint32_t literal_words(const Module *module, Id type, bool integers_only)
{
    Inst definition = id_def(module, type);
    bool fits = inst_opcode(definition) == OpTypeInt || (inst_opcode(definition) == OpTypeFloat && !integers_only);
    return fits ? (uint32_t)(((uint64_t)inst_at(definition, TypeInt_Width) + 31) / 32) : 0;
}

/* Finds what decoding needs from earlier instructions. Returns false, with an error, if they do not tell. */
static bool find_hints(BinaryReader *r, Inst inst, DecodeHints *hints)
{
    const Module *module = r->module;
    const char *wanted = NULL;
    Id id = 0;
    switch (inst_opcode(inst)) {
    case OpConstant:
    case OpSpecConstant:
        id = inst_at(inst, FIRST_OPERAND);
        hints->number_words = literal_words(module, id, false);
        if (!hints->number_words)
            wanted = "an integer or floating-point type";
        break;
    case OpSwitch:
        id = inst_at(inst, Switch_Selector);
        hints->number_words = literal_words(module, id_type(module, id), true);
        if (!hints->number_words && inst_size(inst) > Switch_Target)
            wanted = "an integer";
        break;
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR:
        id = inst_at(inst, ExtInst_Set);
        hints->set = id_set(module, id);
        if (hints->set == KindNone && inst_size(inst) > ExtInst_Set)
            wanted = "an instruction set that is imported";
        break;
    default: break;
    }
    if (wanted)
        report(r->job, module_place(module, inst), "%s: %s is not %s%s", inst_name(inst), id_spelling(r, id), wanted,
               id_def(module, id) == NO_INST ? " before this point" : "");
    return !wanted;
}

static void read_irregular(BinaryReader *r, Inst inst)
{
    Module *module = r->module;
    DecodeHints hints = {0};
    Decoded decoded = {0};
    if (find_hints(r, inst, &hints))
        decoded = inst_decode(inst, hints, r->kinds + module_offset(module, inst));
    if (decoded.fault) {
        report(r->job, module_place(module, inst), "%s", decoded_message(r->job->arena, inst, decoded));
        /* Words that are no instruction mean that the reader is out of step, and what follows would be noise. */
        if (decoded.fault == DECODE_UNKNOWN_OPCODE)
            job_stop(r->job);
    }
    if (inst_size(inst) >= inst_first_operand(inst) && inst_entry(inst)->flags & ENTRY_HAS_RESULT)
        define(r, inst, inst_result(inst), inst_type(inst));

    if (inst_opcode(inst) == OpExtInstImport && inst_size(inst) > 1) {
        Kind set = decoded.fault ? KindUnknown : set_of_import(inst_string(inst, ExtInstImport_Name));
        *map_at(module->arena, &module->sets, inst_result(inst)) = set;
    } else if (inst_opcode(inst) == OpFunction && inst < module->code) {
        module->code = inst;
    }
}

COLD static _Noreturn void fail_on_size(BinaryReader *r, Inst inst)
{
    const Module *module = r->module;
    if (inst_size(inst) == 0)
        fail(r->job, module_place(module, inst), "an instruction has a word count of 0%s",
             inst[0] ? "" : "; the file may be padded with zeros");
    fail(r->job, module_place(module, inst), "the module is cut short: %s needs %u words, but %u are left",
         opcode_entry(inst_opcode(inst)) ? inst_name(inst) : "an instruction", inst_size(inst),
         module->word_count - module_offset(module, inst));
}

/* Writes the kinds of the words from `index` on. There is room for FIXED_OPERANDS more than the module has. */
static inline void fill_kinds(uint8_t *kinds, uint32_t index, uint32_t size, Kind kind)
{
    for (; index < size; index += FIXED_OPERANDS)
        memset(kinds + index, (int)kind, FIXED_OPERANDS);
}

/* The last operand of an instruction of ENTRY_OPEN_END starts at the word `index`, which may be past the end. */
static inline bool decode_open_end(Inst inst, uint32_t index, OperandInfo last, uint8_t *kinds)
{
    uint32_t size = inst_size(inst);
    if (size <= index)
        return size == index && last.quantifier != QUANTIFIER_ONE;
    if (last.kind == KindLiteralString) {
        const char *end = memchr(&inst[index], 0, (size - index) * sizeof *inst);
        fill_kinds(kinds, index + 1, size, KindContinued);
        return end && end >= (const char *)&inst[size - 1];
    }
    Kind kind = last.kind == KindPairIdRefIdRef && (size - index) % 2 == 0 ? KindIdRef : (Kind)last.kind;
    fill_kinds(kinds, index, size, kind);
    return (kind == KindIdRef || kind == KindLiteralInteger) &&
           (last.quantifier == QUANTIFIER_MANY || size == index + 1);
}

/* The fast path of inst_decode, for a sound instruction that has only ids, numbers of one word, and perhaps a string at
 * its end. It returns false for any other. */
static inline bool decode_plain(const Entry *entry, Inst inst, uint8_t *kinds)
{
    uint32_t count = entry->operands.count;
    kinds[0] = KindNone;
    memcpy(kinds + 1, &grammar_operand_kinds[entry->operands.first], FIXED_OPERANDS);
    if (entry->flags & ENTRY_FIXED_SIZE)
        return inst_size(inst) == count + 1;
    /* An import is indexed too. */
    return entry->flags & ENTRY_OPEN_END && inst_opcode(inst) != OpExtInstImport &&
           decode_open_end(inst, count, entry_operands(entry)[count - 1], kinds);
}

static inline void note_name(Module *module, Inst name)
{
    if (!module->names && name < module->code)
        module->names = module->names_end = name;
    if (module->names_end == name)
        module->names_end = inst_next(name);
}

static void read_instructions(BinaryReader *r)
{
    Module *module = r->module;
    uint32_t count = 0;
    uint8_t *kinds = r->kinds + HEADER_WORDS;
    for (Inst inst = module_begin(module), end = module_end(module); inst < end; count++) {
        uint32_t size = inst_size(inst);
        if (UNLIKELY(size - 1 >= (size_t)(end - inst)))
            fail_on_size(r, inst);
        const Entry *entry = opcode_entry(inst_opcode(inst));
        if (LIKELY(entry && decode_plain(entry, inst, kinds))) {
            if (entry->flags & ENTRY_HAS_TYPE)
                define(r, inst, inst[SECOND_OPERAND], inst[FIRST_OPERAND]);
            else if (entry->flags & ENTRY_HAS_RESULT)
                define(r, inst, inst[FIRST_OPERAND], 0);
            else if (inst_opcode(inst) == OpName)
                note_name(module, inst);
        } else {
            read_irregular(r, inst);
        }
        inst += size;
        kinds += size;
    }
    module->inst_count = count;
}

Module *module_from_words(Arena *arena, const uint32_t *words, size_t count, const SourceMap *map)
{
    Job *job = arena->job;
    check_header(job, &map->source, words, count);
    Module *module = NEW(arena, Module);
    BinaryReader r = {.job = job, .module = module, .kinds = NEW_UNSET(arena, uint8_t, count + FIXED_OPERANDS)};
    *module = (Module){
        .arena = arena,
        .words = words,
        .word_count = (uint32_t)count,
        .version = words[HEADER_VERSION],
        .bound = words[HEADER_BOUND],
        .code = words + count,
        .map = *map,
        .kinds = r.kinds,
        .dense_count = MAX(1, MIN(words[HEADER_BOUND], (uint32_t)count + SPARE_DENSE_IDS)),
    };
    memset(r.kinds, KindNone, HEADER_WORDS);
    vec_reserve(arena, &r.definitions, module->dense_count);
    r.definitions.count = module->dense_count;
    module->definitions = memset(r.definitions.items, 0, module->dense_count * sizeof(Definition));

    size_t earlier_errors = job->error_count;
    read_instructions(&r);
    if (job->error_count > earlier_errors)
        job_stop(job);
    module->slot_count = r.definitions.count;
    return module;
}

bool is_spirv_binary(Str bytes)
{
    return str_starts_with(bytes, MAGIC_LITTLE_ENDIAN) || str_starts_with(bytes, MAGIC_BIG_ENDIAN);
}

Words words_of_binary(Arena *arena, const Source *source, Str bytes, bool borrow)
{
    if (bytes.size % 4)
        fail(arena->job, place_of_word(source, bytes.size / 4),
             "the binary ends within a word: its %zu bytes are no multiple of 4", bytes.size);
    bool swapped = str_starts_with(bytes, MAGIC_BIG_ENDIAN);
    Words words = {.count = (uint32_t)(bytes.size / 4)};
    bool in_place = borrow && !swapped && (uintptr_t)bytes.data % sizeof(uint32_t) == 0;
    words.items = in_place ? (void *)bytes.data : arena_copy(arena, bytes.data, bytes.size);
    for (uint32_t i = 0; swapped && i < words.count; i++)
        words.items[i] = __builtin_bswap32(words.items[i]);
    return words;
}

Module *module_from_binary(Job *job, Str bytes, const char *name, bool borrow)
{
    Arena *arena = arena_new(job);
    SourceMap map = {.source.name = name ? arena_copy_str(arena, str_of(name)).data : NULL};
    Words words = words_of_binary(arena, &map.source, bytes, borrow);
    return module_from_words(arena, words.items, words.count, &map);
}

void whorl_module_free(WhorlModule *module)
{
    if (module)
        arena_free(module->arena);
}

const uint32_t *whorl_module_words(const WhorlModule *module, size_t *count)
{
    *count = module->word_count;
    return module->words;
}
