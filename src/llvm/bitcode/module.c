/* The file: who wrote it, the module, and the table of its symbols' names. */
#include "llvm/bitcode/writer.h"

#include "llvm/driver/driver.h"
#include "llvm/lir/flow.h"

enum {
    MODULE_VERSION = 1,
    MODULE_TRIPLE = 2,
    MODULE_LAYOUT = 3,
    MODULE_GLOBAL = 7,
    MODULE_FUNCTION = 8,
    MODULE_SOURCE = 16
};

static const uint8_t linkages[] = {
    [LIR_EXTERNAL] = 0,
    [LIR_APPENDING] = 2,
    [LIR_INTERNAL] = 3,
    [LIR_PRIVATE] = 9,
    [LIR_AVAILABLE_EXTERNALLY] = 12,
    [LIR_WEAK_LINKAGE] = 16,
    [LIR_LINK_ONCE] = 19,
};

/* For a symbol's section, its visibility, and other things that it does not have. */
enum { NONE = 0 };

static void write_identification(Bitstream *s)
{
    enum { PRODUCER = 1, EPOCH = 2 };
    stream_put_bits(s, 'B' | 'C' << 8 | 0xc0 << 16 | 0xdeu << 24, 32);
    stream_open_block(s, BLOCK_IDENTIFICATION);
    stream_text_record(s, PRODUCER, STR("whorl"));
    stream_add(s, 0);
    stream_record(s, EPOCH);
    stream_close_block(s);
}

static void add_name(BitcodeWriter *w, Str name)
{
    STREAM_ADD(&w->stream, text_size(&w->string_table), name.size);
    put_str(&w->string_table, name);
}

static void write_global(BitcodeWriter *w, const LirGlobal *global)
{
    enum { HAS_TYPE = 1 << 1, SPACE_AT = 2 };
    const LirValue *value = &global->value;
    uint32_t initializer = global->initializer ? numbered(w, lir_current(global->initializer))->number + 1 : NONE;
    add_name(w, value->name);
    STREAM_ADD(&w->stream, value->pointee->id, global->constant | HAS_TYPE | value->type->space << SPACE_AT,
               initializer, linkages[global->linkage], encoded_alignment(value->alignment), NONE, NONE, NONE,
               global->unnamed_address, global->externally_initialized);
    stream_record(&w->stream, MODULE_GLOBAL);
}

static void write_function(BitcodeWriter *w, const LirFunction *function, uint32_t attributes)
{
    add_name(w, function->value.name);
    STREAM_ADD(&w->stream, function->signature->id, bitcode_convention(function->convention), !function->first,
               linkages[function->linkage], attributes, NONE, NONE, NONE);
    stream_record(&w->stream, MODULE_FUNCTION);
}

static void write_symbols(BitcodeWriter *w)
{
    stream_text_record(&w->stream, MODULE_TRIPLE, w->lir->triple);
    stream_text_record(&w->stream, MODULE_LAYOUT, w->lir->data_layout);
    stream_text_record(&w->stream, MODULE_SOURCE, w->lir->source_name);
    VEC_EACH(LirGlobal *, global, &w->lir->globals)
        write_global(w, *global);
    VEC_EACH(LirFunction *, function, &w->lir->functions)
        write_function(w, *function, bitcode_function_attributes(w, *function));
    VEC_EACH(Intrinsic, intrinsic, &w->intrinsics)
        write_function(w, &(LirFunction){.value.name = intrinsic->name, .signature = intrinsic->signature}, NONE);
}

static void write_module(BitcodeWriter *w)
{
    enum { WITH_STRING_TABLE = 2, BUNDLE_TAG = 1 };
    Bitstream *s = &w->stream;
    stream_open_block(s, BLOCK_MODULE);
    stream_add(s, WITH_STRING_TABLE);
    stream_record(s, MODULE_VERSION);
    bitcode_write_types(w);
    bitcode_write_attributes(w);
    write_symbols(w);
    bitcode_write_constants(w);
    bitcode_write_metadata(w);
    stream_open_block(s, BLOCK_BUNDLE_TAGS);
    stream_text_record(s, BUNDLE_TAG, STR(SPIR_TOKEN));
    stream_close_block(s);
    VEC_EACH(LirFunction *, function, &w->lir->functions)
        if ((*function)->first)
            bitcode_write_body(w, *function);
    stream_close_block(s);
}

static Str write_file(Arena *arena, LirModule *lir)
{
    enum { STRING_TABLE_BLOB = 1 };
    Arena *own = arena_new(arena->job);
    BitcodeWriter w = {arena->job, own, arena_new(arena->job), lir, {arena}, text_in(own), text_in(own)};
    bitcode_survey(&w);
    write_identification(&w.stream);
    write_module(&w);
    stream_open_block(&w.stream, BLOCK_STRING_TABLE);
    stream_blob(&w.stream, STRING_TABLE_BLOB, text_str(&w.string_table));
    stream_close_block(&w.stream);
    arena_free(w.scratch);
    arena_free(own);
    return stream_bytes(&w.stream);
}

Str bitcode_of_lir(Arena *arena, LirModule *lir)
{
    Arena *scratch = arena_new(arena->job);
    VEC_EACH(LirFunction *, function, &lir->functions)
        if ((*function)->first)
            lir_remove_unreachable(scratch, *function);
    arena_free(scratch);
    return write_file(arena, lir);
}

Str bitcode_of_module(Arena *arena, const Module *module, const WhorlLlvmWriteOptions *options)
{
    Arena *own = arena_new(arena->job);
    LirModule *lir = lower_for_driver(own, module, options);
    LirFault fault = lir_check(own, lir);
    if (!fault.message)
        fault = bitcode_verify(own, lir);
    if (fault.message)
        fail(arena->job,
             fault.word ? module_place(module, module->words + fault.word) : place_of_file(&module->map.source),
             "the module has no form in LLVM IR: %s", fault.message);
    Str bytes = write_file(arena, lir);
    arena_free(own);
    return bytes;
}
