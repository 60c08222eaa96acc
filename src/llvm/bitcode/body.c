/* A function's block: its instructions with their lines, and then their names and their metadata. */
#include "llvm/bitcode/body.h"

enum { CODE_BLOCK_COUNT = 1, CODE_SAME_LINE = 33, CODE_LINE = 35 };
enum { NAME_OF_VALUE = 1, NAME_OF_BLOCK = 2, ATTACHMENTS = 11 };

static bool has_result(const LirValue *inst)
{
    return inst->type->kind != LIR_TYPE_VOID;
}

static void count_repeated_edges(BodyWriter *b, const LirValue *branch)
{
    bool may_repeat =
        branch->op == LIR_SWITCH || (branch->op == LIR_COND_BR && branch->targets[0] == branch->targets[1]);
    for (uint32_t i = 0; may_repeat && i < lir_target_count(branch); i++)
        ++*map_at(b->w->scratch, &b->edges, pair_key(branch->block->id, branch->targets[i]->id));
}

/* Gives the number of blocks. */
static uint32_t number_locals(BodyWriter *b)
{
    uint32_t value_count = b->w->first_local, block_count = 0;
    for (uint32_t i = 0; i < b->function->signature->count; i++)
        numbered(b->w, b->function->parameters[i])->number = value_count++;
    b->next = value_count;
    LIR_EACH_BLOCK(block, b->function) {
        b->blocks[block->id] = block_count++;
        count_repeated_edges(b, block->last);
        LIR_EACH_INST(inst, block)
            if (has_result(inst))
                numbered(b->w, inst)->number = value_count++;
    }
    return block_count;
}

/* It belongs to the instruction before it. One with no line gets line 0, since LLVM wants a scope for each call. */
static void write_line(BodyWriter *b, LirLine line)
{
    if (memcmp(&line, &b->line, sizeof line) == 0) {
        stream_record(b->s, CODE_SAME_LINE);
        return;
    }
    const LirDebug *location = lir_scope_of(b->w->lir, line);
    STREAM_ADD(b->s, line.line, line.column, debug_reference(b->w, location->scope),
               debug_reference(b->w, location->inlined_at), false);
    stream_record(b->s, CODE_LINE);
    b->line = line;
}

/* The function's own metadata: the value of each record, in their order. */
static void write_recorded_values(BodyWriter *b)
{
    stream_open_block(b->s, BLOCK_METADATA);
    VEC_EACH(LirDebugRecord, record, &b->function->records) {
        const LirValue *value = bitcode_recorded_value(b->w, record);
        STREAM_ADD(b->s, value->type->id, numbered(b->w, value)->number);
        stream_record(b->s, METADATA_VALUE);
    }
    stream_close_block(b->s);
}

/* The arguments are the numbers of metadata, but count back as those of values do. */
static void write_record(BodyWriter *b, const LirDebugRecord *record)
{
    BitcodeWriter *w = b->w;
    uint32_t intrinsic = bitcode_record_intrinsic(w, record);
    uint32_t first_own = debug_reference(w, vec_last(&w->lir->debug));
    uint32_t arguments[] = {first_own + (uint32_t)(record - b->function->records.items),
                            debug_reference(w, record->variable) - 1, debug_reference(w, record->expression) - 1};
    STREAM_ADD(b->s, 0, CALL_HAS_TYPE, w->intrinsics.items[intrinsic].signature->id,
               b->next - w->first_intrinsic - intrinsic);
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        stream_add(b->s, b->next - arguments[i]);
    stream_record(b->s, CODE_CALL);
    write_line(b, record->line);
}

static void write_code(BodyWriter *b)
{
    LirRecords records = lir_records_of(b->w->scratch, b->function);
    uint32_t index = 0;
    LIR_EACH_BLOCK(block, b->function) {
        LIR_EACH_INST(inst, block) {
            for (const LirDebugRecord *record = lir_get(&records, inst); record; record = record->next, index++)
                write_record(b, record);
            if (inst->attachments)
                vec_push(b->w->scratch, &b->attached, (Attached){inst, index});
            bitcode_write_instruction(b, inst);
            index++;
            b->next += has_result(inst);
            if (b->function->subprogram)
                write_line(b, inst->line);
        }
    }
}

static void write_value_name(BodyWriter *b, const LirValue *value)
{
    if (value->name.size && has_result(value))
        stream_name_record(b->s, NAME_OF_VALUE, numbered(b->w, value)->number, value->name);
}

/* LLVM's reader makes a name unique by a number at its end. */
static void write_names(BodyWriter *b)
{
    stream_open_block(b->s, BLOCK_NAMES);
    stream_allow_names(b->s);
    for (uint32_t i = 0; i < b->function->signature->count; i++)
        write_value_name(b, b->function->parameters[i]);
    LIR_EACH_BLOCK(block, b->function) {
        if (block->name.size)
            stream_name_record(b->s, NAME_OF_BLOCK, b->blocks[block->id], block->name);
        LIR_EACH_INST(inst, block)
            write_value_name(b, inst);
    }
    stream_close_block(b->s);
}

/* An instruction's record starts with its index, and so has an odd length. */
static void write_attachments(BodyWriter *b)
{
    stream_open_block(b->s, BLOCK_ATTACHMENTS);
    bitcode_add_attachments(b->w, &b->function->value, b->function->subprogram);
    if (b->s->operands.count)
        stream_record(b->s, ATTACHMENTS);
    VEC_EACH(Attached, attached, &b->attached) {
        stream_add(b->s, attached->index);
        bitcode_add_attachments(b->w, attached->inst, NULL);
        stream_record(b->s, ATTACHMENTS);
    }
    stream_close_block(b->s);
}

void bitcode_write_body(BitcodeWriter *w, const LirFunction *function)
{
    arena_clear(w->scratch);
    BodyWriter b = {w, &w->stream, function, NEW_UNSET(w->scratch, uint32_t, function->block_count)};
    stream_open_block(b.s, BLOCK_FUNCTION);
    stream_add(b.s, number_locals(&b));
    stream_record(b.s, CODE_BLOCK_COUNT);
    if (function->records.count)
        write_recorded_values(&b);
    write_code(&b);
    write_names(&b);
    write_attachments(&b);
    stream_close_block(b.s);
}
