/* Accesses to a number that is no part of its variable: it lies within a wider one, or over several narrower ones.
 *
 * The bits go through 32-bit words, the one kind of integer that every device has. */
#include "llvm/lift/shader/accesses.h"

#include <assert.h>

enum { WORD_BYTES = 4 };

typedef struct WordPair {
    Id at[2]; /* The low one first. Only a number of 64 bits has the second. */
} WordPair;

static Id word_type(const Lifter *f)
{
    return build_int_type(f->b, 32, false);
}

static Id with_constant(Lifter *f, Opcode opcode, Id word, uint32_t constant)
{
    bool changes_nothing = constant == (opcode == OpBitwiseAnd ? UINT32_MAX : 0);
    return changes_nothing ? word : BUILD(f->b, opcode, word_type(f), word, build_u32(f->b, constant));
}

static bool is_narrow_float(const Lifter *f, Id type)
{
    return built_opcode(f->b, type) == OpTypeFloat && built_def(f->b, type)[TypeFloat_Width] < 32;
}

/* A vector that fills a word. */
static Id word_of_floats(Lifter *f, Id type)
{
    return build_vector_type(f->b, type, 32 / built_def(f->b, type)[TypeFloat_Width]);
}

Id shader_widen(Lifter *f, Id number)
{
    Id type = built_type(f->b, number);
    uint32_t width = shader_stored_type(f, type)->width;
    if (width == 32)
        return shader_convert(f, number, word_type(f));
    if (!is_narrow_float(f, type))
        return BUILD(f->b, OpUConvert, word_type(f), number);
    Id zero = build_null(f->b, type), lanes[WORD_BYTES] = {number, zero, zero, zero};
    Id vector = build_op(f->b, OpCompositeConstruct, word_of_floats(f, type), lanes, 32 / width);
    return BUILD(f->b, OpBitcast, word_type(f), vector);
}

Id shader_narrow(Lifter *f, Id word, Id type)
{
    if (shader_stored_type(f, type)->width == 32)
        return shader_convert(f, word, type);
    if (is_narrow_float(f, type))
        return BUILD(f->b, OpCompositeExtract, type, BUILD(f->b, OpBitcast, word_of_floats(f, type), word), 0);
    return BUILD(f->b, built_def(f->b, type)[TypeInt_Signedness] ? OpSConvert : OpUConvert, type, word);
}

static WordPair to_words(Lifter *f, Id number)
{
    if (shader_stored_type(f, built_type(f->b, number))->size <= WORD_BYTES)
        return (WordPair){{shader_widen(f, number)}};
    Id both = shader_convert(f, number, build_vector_type(f->b, word_type(f), 2));
    Id low = BUILD(f->b, OpCompositeExtract, word_type(f), both, 0);
    return (WordPair){{low, BUILD(f->b, OpCompositeExtract, word_type(f), both, 1)}};
}

static Id from_words(Lifter *f, WordPair words, Id type)
{
    if (shader_stored_type(f, type)->size <= WORD_BYTES)
        return shader_narrow(f, words.at[0], type);
    Id pair = build_vector_type(f->b, word_type(f), 2);
    return shader_convert(f, build_op(f->b, OpCompositeConstruct, pair, words.at, 2), type);
}

/* Moves `size` bytes from one place in `source` to another in `target`, whose bytes there are zero or absent. */
static void move_bytes(Lifter *f, WordPair *target, uint32_t to, WordPair source, uint32_t from, uint32_t size)
{
    assert(MAX(from, to) + size <= sizeof source.at);
    while (size) {
        uint32_t count = MIN(size, WORD_BYTES - MAX(from % WORD_BYTES, to % WORD_BYTES));
        Id bits = with_constant(f, OpShiftRightLogical, source.at[from / WORD_BYTES], 8 * (from % WORD_BYTES));
        bits = with_constant(f, OpBitwiseAnd, bits, (uint32_t)low_bits(8 * count));
        bits = with_constant(f, OpShiftLeftLogical, bits, 8 * (to % WORD_BYTES));
        Id *word = &target->at[to / WORD_BYTES];
        *word = *word ? BUILD(f->b, OpBitwiseOr, word_type(f), *word, bits) : bits;
        from += count;
        to += count;
        size -= count;
    }
}

/* A number of the variable's, and the bytes that it shares with an access. `pointer` is 0 for a byte of padding. */
typedef struct SharedBytes {
    Id pointer;
    uint32_t start, size, whole_size;
} SharedBytes;

static SharedBytes overlap_at(const ShaderAccess *access, uint32_t at, uint32_t end, bool may_be_padding)
{
    Lifter *f = access->f;
    Innermost found = shader_innermost_at(f, shader_add_bytes(f, access->address, at));
    if (found.is_padding && may_be_padding)
        return (SharedBytes){.size = 1};
    LirType stored = found.type && !found.is_padding ? shader_stored_type(f, found.type) : f->lir->void_type;
    if (!shader_is_number(stored) || stored->size > sizeof(WordPair))
        shader_refuse_access(f);
    LogicalAddress start = shader_add_bytes(f, access->address, at - found.offset);
    uint32_t size = (uint32_t)stored->size;
    return (SharedBytes){shader_pointer(f, start, (Wanted){found.type}), (uint32_t)found.offset,
                         MIN(size - (uint32_t)found.offset, end - at), size};
}

Id shader_load_bits(const ShaderAccess *access, LirType type)
{
    Lifter *f = access->f;
    WordPair words = {0};
    for (uint32_t at = 0; at < type->size;) {
        SharedBytes part = overlap_at(access, at, (uint32_t)type->size, at || access->is_piece);
        if (part.pointer)
            move_bytes(f, &words, at, to_words(f, shader_build_access(access, part.pointer, 0)), part.start, part.size);
        at += part.size;
    }
    for (uint32_t i = 0; i < COUNT_OF(words.at); i++)
        words.at[i] = words.at[i] ? words.at[i] : build_u32(f->b, 0);
    return from_words(f, words, shader_register_type(f, type));
}

/* Storing part of a number writes the rest back, which is right only where no other invocation can write. */
static WordPair bytes_to_keep(const ShaderAccess *access, SharedBytes part)
{
    Lifter *f = access->f;
    uint32_t storage_class = shader_storage_class(f, part.pointer);
    if (storage_class != StorageClassFunction && storage_class != StorageClassPrivate)
        shader_refuse_access(f);
    WordPair old = to_words(f, shader_build_access(access, part.pointer, 0)), kept = {0};
    uint32_t end = part.start + part.size;
    move_bytes(f, &kept, 0, old, 0, part.start);
    move_bytes(f, &kept, end, old, end, part.whole_size - end);
    return kept;
}

void shader_store_bits(const ShaderAccess *access, LirType type, Id value)
{
    Lifter *f = access->f;
    WordPair words = to_words(f, value);
    for (uint32_t at = 0; at < type->size;) {
        SharedBytes part = overlap_at(access, at, (uint32_t)type->size, false);
        WordPair stored = part.size < part.whole_size ? bytes_to_keep(access, part) : (WordPair){0};
        move_bytes(f, &stored, part.start, words, at, part.size);
        shader_build_access(access, part.pointer, from_words(f, stored, lifted_pointee(f, part.pointer)));
        at += part.size;
    }
}
