/* Metadata: its strings, its nodes, the module's named lists, and the kinds of attachments. */
#include "llvm/bitcode/writer.h"

enum {
    METADATA_DISTINCT_TUPLE = 5,
    METADATA_KIND = 6,
    METADATA_STRINGS = 35,
    METADATA_OF_SYMBOL = 36,
};

static const char debug_kind[] = "dbg";

static void survey_meta(BitcodeWriter *w, const LirMeta *meta, bool is_loop)
{
    if (!meta || w->meta_numbers[meta->id])
        return;
    if (meta->kind == LIR_META_STRING) {
        w->meta_numbers[meta->id] = bitcode_intern(w, &w->strings, meta->string);
        return;
    }
    uint32_t *number = &w->meta_numbers[meta->id];
    if (meta->kind == LIR_META_VALUE) {
        bitcode_survey_constant(w, lir_current(meta->value));
        number = &numbered(w, lir_current(meta->value))->metadata;
    }
    for (uint32_t i = 0; meta->kind == LIR_META_TUPLE && i < meta->count; i++)
        survey_meta(w, meta->items[i], false);
    if (!*number) {
        vec_push(w->arena, &w->nodes, (MetaNode){meta, is_loop});
        *number = w->nodes.count;
    }
    w->meta_numbers[meta->id] = *number;
}

/* A token is an operand in LLVM, and of one kind only the last that was attached counts. */
static bool is_written(const LirValue *value, const LirAttachment *attachment)
{
    const LirAttachment *first = value->attachments;
    while (!str_equal(first->kind, attachment->kind))
        first = first->next;
    return first == attachment && !str_is(attachment->kind, SPIR_TOKEN);
}

void bitcode_survey_attachments(BitcodeWriter *w, const LirValue *value)
{
    for (const LirAttachment *attachment = value->attachments; attachment; attachment = attachment->next) {
        if (!is_written(value, attachment))
            continue;
        bitcode_intern(w, &w->kinds, attachment->kind);
        survey_meta(w, attachment->meta, str_is(attachment->kind, "llvm.loop"));
    }
}

void bitcode_survey_metadata(BitcodeWriter *w)
{
    bitcode_intern(w, &w->kinds, str_of(debug_kind));
    VEC_EACH(LirNamedMeta, named, &w->lir->named_meta)
        VEC_EACH(const LirMeta *, tuple, &named->tuples)
            survey_meta(w, *tuple, false);
}

/* One more than its number, or 0 for none. */
static uint32_t reference(const BitcodeWriter *w, const LirMeta *meta)
{
    return meta ? w->meta_numbers[meta->id] + (meta->kind == LIR_META_STRING ? 0 : w->strings.records.count) : 0;
}

void bitcode_add_attachments(BitcodeWriter *w, const LirValue *value, const LirDebug *debug)
{
    if (debug)
        STREAM_ADD(&w->stream, str_map_get(&w->kinds.numbers, str_of(debug_kind)), debug_reference(w, debug) - 1);
    for (const LirAttachment *attachment = value->attachments; attachment; attachment = attachment->next)
        if (is_written(value, attachment))
            STREAM_ADD(&w->stream, str_map_get(&w->kinds.numbers, attachment->kind),
                       reference(w, attachment->meta) - 1);
}

static void write_kinds(BitcodeWriter *w)
{
    stream_open_block(&w->stream, BLOCK_METADATA_KINDS);
    for (uint32_t i = 0; i < w->kinds.records.count; i++) {
        stream_add(&w->stream, i + 1);
        stream_text_record(&w->stream, METADATA_KIND, w->kinds.records.items[i]);
    }
    stream_close_block(&w->stream);
}

/* One blob holds a bitstream of their lengths, and then their bytes. */
static void write_strings(BitcodeWriter *w)
{
    Bitstream lengths = {w->scratch};
    VEC_EACH(Str, string, &w->strings.records)
        stream_put_number(&lengths, string->size);
    Text blob = text_in(w->scratch);
    put_str(&blob, stream_bytes(&lengths));
    STREAM_ADD(&w->stream, w->strings.records.count, text_size(&blob));
    VEC_EACH(Str, string, &w->strings.records)
        put_str(&blob, *string);
    stream_blob(&w->stream, METADATA_STRINGS, text_str(&blob));
}

static void write_node(BitcodeWriter *w, MetaNode node)
{
    Bitstream *s = &w->stream;
    if (node.meta->kind == LIR_META_VALUE) {
        const LirValue *value = lir_current(node.meta->value);
        STREAM_ADD(s, value->type->id, numbered(w, value)->number);
        stream_record(s, METADATA_VALUE);
        return;
    }
    /* A loop's tuple starts with itself. */
    if (node.is_loop)
        stream_add(s, reference(w, node.meta));
    for (uint32_t i = 0; i < node.meta->count; i++)
        stream_add(s, reference(w, node.meta->items[i]));
    stream_record(s, node.is_loop ? METADATA_DISTINCT_TUPLE : METADATA_TUPLE);
}

static void write_symbol_attachments(BitcodeWriter *w, const LirValue *symbol, const LirDebug *debug)
{
    if (!symbol->attachments && !debug)
        return;
    stream_add(&w->stream, numbered(w, symbol)->number);
    bitcode_add_attachments(w, symbol, debug);
    stream_record(&w->stream, METADATA_OF_SYMBOL);
}

void bitcode_write_metadata(BitcodeWriter *w)
{
    Bitstream *s = &w->stream;
    write_kinds(w);
    stream_open_block(s, BLOCK_METADATA);
    if (w->strings.records.count)
        write_strings(w);
    VEC_EACH(MetaNode, node, &w->nodes)
        write_node(w, *node);
    bitcode_write_debug(w);
    VEC_EACH(LirNamedMeta, named, &w->lir->named_meta) {
        stream_text_record(s, METADATA_NAME, named->name);
        VEC_EACH(const LirMeta *, tuple, &named->tuples)
            stream_add(s, reference(w, *tuple) - 1);
        stream_record(s, METADATA_NAMED_LIST);
    }
    VEC_EACH(LirGlobal *, global, &w->lir->globals)
        write_symbol_attachments(w, &(*global)->value, (*global)->debug);
    VEC_EACH(LirFunction *, function, &w->lir->functions)
        if (!(*function)->first)
            write_symbol_attachments(w, &(*function)->value, NULL);
    stream_close_block(s);
}
