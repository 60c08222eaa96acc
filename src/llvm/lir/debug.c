/* Making debug information, and the least of it that lines need. */
#include "llvm/lir/debug.h"

#include <whorl/limits.h>

LirDebug *lir_debug_new(LirModule *module, LirDebug description)
{
    description.id = module->debug.count + 1;
    vec_push(module->arena, &module->debug, arena_copy(module->arena, &description, sizeof description));
    return vec_last(&module->debug);
}

/* The one node of a kind that two numbers tell from the others. */
static LirDebug *unique(LirModule *module, uint32_t first, uint32_t second, LirDebug description)
{
    enum { KIND_BITS = 6, NUMBER_BITS = (64 - KIND_BITS) / 2 };
    _Static_assert(LIR_DI_KIND_COUNT <= 1 << KIND_BITS, "a key holds the kind");
    uint64_t key = ((uint64_t)first << NUMBER_BITS | second) << KIND_BITS | description.kind;
    uint32_t *id = map_at(module->arena, &module->debug_index, key);
    if (!*id)
        *id = lir_debug_new(module, description)->id;
    return module->debug.items[*id - 1];
}

LirDebug *lir_debug_file(LirModule *module, uint32_t file)
{
    return unique(module, file, 0, (LirDebug){LIR_DI_FILE, .name = module->files.items[file], .value = file});
}

uint32_t lir_debug_scope(LirModule *module, LirDebug *scope, LirDebug *inlined_at)
{
    LirDebug location = {LIR_DI_LOCATION, .scope = scope, .inlined_at = inlined_at};
    return unique(module, scope->id, inlined_at ? inlined_at->id : 0, location)->id;
}

LirDebug *lir_plain_debug_type(LirDebug *type)
{
    for (uint32_t depth = 0; type && type->kind == LIR_DI_DERIVED && !type->size; depth++)
        type = depth < WHORL_MAX_TYPE_DEPTH ? type->type : NULL;
    return type;
}

/* Erased instructions on the way learn the answer, so that a long run of them is walked once. */
static LirValue *anchor_of(const LirDebugRecord *record)
{
    LirValue *anchor = record->before;
    while (anchor && !anchor->block)
        anchor = anchor->next;
    for (LirValue *erased = record->before, *next; erased != anchor; erased = next) {
        next = erased->next;
        erased->next = anchor;
    }
    anchor = anchor ? anchor : record->block->last;
    while (anchor && anchor->op == LIR_PHI)
        anchor = anchor->next;
    return anchor;
}

LirRecords lir_records_of(Arena *arena, const LirFunction *function)
{
    LirRecords records = {.arena = arena};
    for (uint32_t i = function->records.count; i-- > 0;) {
        LirDebugRecord *record = &function->records.items[i];
        const LirValue *anchor = anchor_of(record);
        if (!anchor)
            continue;
        record->next = lir_get(&records, anchor);
        *lir_at(&records, anchor) = record;
    }
    return records;
}

LirValue *lir_recorded_value(const LirDebugRecord *record)
{
    LirValue *value = record->value ? lir_current(record->value) : NULL;
    if (!value || value->type->kind != record->type->kind ||
        (value->type != record->type && value->type->kind != LIR_TYPE_POINTER))
        return NULL;
    bool is_number = value->op <= LIR_FLOAT && !value->count;
    return value->block || is_number || value->op == LIR_GLOBAL || value->op == LIR_PARAMETER ? value : NULL;
}

static LirDebug *plain_subprogram(LirModule *module, const LirFunction *function)
{
    LirLine line = function->value.line;
    LirDebug *file = lir_debug_file(module, line.file);
    LirDebug unit = {LIR_DI_UNIT, .name = STR("whorl"), .value = DW_LANG_OpenCL, .flags = LIR_DI_LINE_TABLES,
                     .file = file};
    LirDebug signature = {LIR_DI_SIGNATURE, .list = unique(module, 0, 0, (LirDebug){LIR_DI_LIST})};
    LirDebug subprogram = {LIR_DI_SUBPROGRAM, .name = function->value.name, .file = file, .scope = file};
    subprogram.line = subprogram.value = line.line;
    subprogram.traits = LIR_DI_DEFINITION | (function->linkage == LIR_INTERNAL ? LIR_DI_LOCAL_TO_UNIT : 0);
    subprogram.unit = unique(module, 0, 0, unit);
    subprogram.type = unique(module, 0, 0, signature);
    return lir_debug_new(module, subprogram);
}

static void scope_line(LirModule *module, uint32_t outermost, LirLine *line)
{
    line->scope = line->scope ? line->scope : outermost;
    const LirDebug *location = lir_scope_of(module, *line);
    LirDebug *scope = location->scope;
    if (!line->line || (scope->file && scope->file->value == line->file))
        return;
    LirDebug elsewhere = {LIR_DI_BLOCK_FILE, .scope = scope, .file = lir_debug_file(module, line->file)};
    line->scope = lir_debug_scope(module, unique(module, scope->id, line->file, elsewhere), location->inlined_at);
}

void lir_scope_lines(LirModule *module)
{
    VEC_EACH(LirFunction *, at, &module->functions) {
        LirFunction *function = *at;
        if (!function->subprogram && function->first && function->value.line.line && module->files.count)
            function->subprogram = plain_subprogram(module, function);
        if (!function->subprogram)
            continue;
        uint32_t outermost = lir_debug_scope(module, function->subprogram, NULL);
        LIR_EACH_BLOCK(block, function)
            LIR_EACH_INST(inst, block)
                scope_line(module, outermost, &inst->line);
        VEC_EACH(LirDebugRecord, record, &function->records)
            scope_line(module, outermost, &record->line);
    }
}
