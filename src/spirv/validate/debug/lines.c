/* The lines and columns that debug instructions name, against the text of their source. */
#include "spirv/validate/debug/debug.h"

typedef struct SourceState {
    Map source_of_id;
    VEC(Words) sources; /* The length of each line of a DebugSource's text, its end included. */
    bool line_is_open;  /* The last text ended within a line. */
} SourceState;

uint64_t debug_number(const Checker *c, Inst inst, uint32_t operand)
{
    uint64_t value = inst_at(inst, operand);
    bool is_id = has_operand(inst, operand) && kind_is_id((Kind)inst_kinds(c->module, inst)[operand]);
    return !is_id || known_integer(c, inst[operand], &value) ? value : 0;
}

/* A line's length counts one more for its end. The text may stop within a line, for the next to go on with it. */
static void add_lines(Checker *c, Words *lines, const char *text)
{
    SourceState *state = c->sources;
    while (*text) {
        size_t size = strcspn(text, "\r\n");
        if (!state->line_is_open)
            vec_push(c->arena, lines, 1);
        vec_last(lines) += (uint32_t)size;
        text += size;
        state->line_is_open = *text == '\0';
        if (!state->line_is_open)
            text += text[0] == '\r' && text[1] == '\n' ? 2 : 1;
    }
}

void add_debug_source(Checker *c, Inst inst)
{
    SourceState *state = FAMILY_STATE(c, sources, SourceState);
    bool continues = inst[ExtInst_Instruction] == ShaderDebug_DebugSourceContinued;
    if (!continues || state->sources.count == 0) {
        vec_push(c->arena, &state->sources, (Words){0});
        *map_at(c->arena, &state->source_of_id, inst_result(inst)) = state->sources.count;
        state->line_is_open = false;
    }
    Id text = inst_at(inst, continues ? ShaderDebug_DebugSourceContinued_Text : ShaderDebug_DebugSource_Text);
    add_lines(c, &vec_last(&state->sources), string_of(c->module, text).data);
}

void check_debug_position(Checker *c, Inst inst, uint32_t source, uint32_t line_at, uint32_t column_at)
{
    uint32_t found = map_get(&FAMILY_STATE(c, sources, SourceState)->source_of_id, inst[source]);
    Words lines = found ? c->sources->sources.items[found - 1] : (Words){0};
    uint64_t line = debug_number(c, inst, line_at), column = debug_number(c, inst, column_at);
    if (lines.count == 0 || line == 0)
        return;
    if (line > lines.count)
        reject(c, inst, line_at, "the line is %u, but the text of %s has %u", (unsigned)line, id_name(c, inst[source]),
               lines.count);
    else if (column > lines.items[line - 1])
        reject(c, inst, column_at, "the column is %u, but line %u of %s ends at column %u", (unsigned)column,
               (unsigned)line, id_name(c, inst[source]), lines.items[line - 1]);
}

void check_debug_line(Checker *c, Inst inst)
{
    enum { FROM = ShaderDebug_DebugLine_LineStart, TO = ShaderDebug_DebugLine_LineEnd };
    enum { FROM_COLUMN = ShaderDebug_DebugLine_ColumnStart, TO_COLUMN = ShaderDebug_DebugLine_ColumnEnd };
    uint64_t from = debug_number(c, inst, FROM), to = debug_number(c, inst, TO);
    if (from == 0)
        reject(c, inst, FROM, "lines count from 1");
    if (to < from || (to == from && debug_number(c, inst, TO_COLUMN) < debug_number(c, inst, FROM_COLUMN)))
        reject(c, inst, to < from ? TO : TO_COLUMN, "the range ends before it starts");
    check_debug_position(c, inst, ShaderDebug_DebugLine_Source, FROM, FROM_COLUMN);
    check_debug_position(c, inst, ShaderDebug_DebugLine_Source, TO, TO_COLUMN);
}
