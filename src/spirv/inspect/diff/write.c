/* A comparison of two modules as a unified diff of assembly, in which counterparts have one name. */
#include "spirv/asm/print.h"
#include "spirv/inspect/diff/match.h"

#include <inttypes.h>
#include <whorl/inspect.h>

enum { CONTEXT_LINES = 3 };

/* A line of the diff: ' ', '-' or '+', and the line of the listing that it shows. */
typedef struct Edit {
    char sign;
    uint32_t line;
} Edit;

typedef struct DiffWriter {
    Comparison comparison;
    Printer before, after;
    VEC(Edit) edits;
    uint32_t lines_before, lines_after; /* How many lines of text have been passed on each side. */
    Text line, hunk, out;
} DiffWriter;

static void rename_id(Arena *arena, IdNames *names, Id id, const char *name)
{
    size_t size = strlen(name);
    names->by_slot[id_slot(names->module, id)] = names->spellings.count;
    vec_push(arena, &names->spellings, (Str){memcpy(arena_zeroed(arena, size + NAME_PADDING), name, size), size});
}

/* An id takes its counterpart's name. One that has none keeps its own if that is free, and else gets a new number. */
static const IdNames *names_after(Arena *arena, const Listing *after, const IdNames *before)
{
    StrMap taken = {0};
    uint64_t last_number = 0;
    EACH_INST(inst, before->module) {
        last_number = MAX(last_number, inst_result(inst));
        *str_map_at(arena, &taken, id_name(before, inst_result(inst))) = true;
    }
    IdNames *names = id_names_new(arena, after->module, NAMES_LOSSLESS);
    EACH_INST(inst, after->module) {
        Id id = inst_result(inst), counterpart = after->counterparts[id_slot(after->module, id)];
        Str name = counterpart ? id_name(before, counterpart) : id_name(names, id);
        if (counterpart && name.size)
            rename_id(arena, names, id, arena_copy_str(arena, name).data);
        else if (id && (!name.size || str_map_get(&taken, name)))
            rename_id(arena, names, id, arena_format(arena, "%" PRIu64, counterpart ? counterpart : ++last_number));
    }
    return names;
}

static void list_edits(Arena *arena, DiffWriter *w)
{
    const Comparison *c = &w->comparison;
    uint32_t next_after = 0;
    for (uint32_t line = 0; line < c->before.count; line++) {
        uint32_t partner = c->partners[line];
        for (; partner != NO_PARTNER && next_after < partner; next_after++)
            vec_push(arena, &w->edits, (Edit){'+', next_after});
        vec_push(arena, &w->edits, (Edit){partner == NO_PARTNER ? '-' : ' ', line});
        next_after += partner != NO_PARTNER;
    }
    for (; next_after < c->after.count; next_after++)
        vec_push(arena, &w->edits, (Edit){'+', next_after});
}

/* Adds an edit to the hunk. A string may make it several lines of text. */
static void put_edit(DiffWriter *w, Edit edit)
{
    const Listing *listing = edit.sign == '+' ? &w->comparison.after : &w->comparison.before;
    w->line.next = w->line.start;
    if (edit.line == 0)
        put_format(&w->line, "; Version: 1.%u", listing->module->version >> 8 & 0xff);
    else
        print_instruction(edit.sign == '+' ? &w->after : &w->before, &w->line, listing->lines[edit.line], 0);
    put_char(&w->line, '\n');
    for (const char *at = text_str(&w->line).data; *at;) {
        size_t size = strcspn(at, "\n") + 1;
        put_char(&w->hunk, edit.sign);
        put_str(&w->hunk, (Str){at, size});
        at += size;
        w->lines_before += edit.sign != '+';
        w->lines_after += edit.sign != '-';
    }
}

/* The edits before `first`, from `passed` on, are only counted. */
static void write_hunk(DiffWriter *w, uint32_t passed, uint32_t first, uint32_t end)
{
    for (; passed < first; passed++)
        put_edit(w, w->edits.items[passed]);
    uint32_t before = w->lines_before, after = w->lines_after;
    w->hunk.next = w->hunk.start;
    for (uint32_t index = first; index < end; index++)
        put_edit(w, w->edits.items[index]);
    put_format(&w->out, "@@ -%u,%u +%u,%u @@\n", before + 1, w->lines_before - before, after + 1,
               w->lines_after - after);
    put_str(&w->out, text_str(&w->hunk));
}

static void put_file(DiffWriter *w, const char *signs, const Module *module)
{
    put(&w->out, signs);
    put_printable(&w->out, str_of(module->map.source.name ? module->map.source.name : "module"));
    put_char(&w->out, '\n');
}

/* Returns whether there were any. */
static bool write_hunks(DiffWriter *w)
{
    uint32_t passed = 0;
    for (uint32_t index = 0; index < w->edits.count; index++) {
        if (w->edits.items[index].sign == ' ')
            continue;
        if (passed == 0) {
            put_file(w, "--- ", w->before.module);
            put_file(w, "+++ ", w->after.module);
        }
        uint32_t first = index - MIN(index, CONTEXT_LINES), last = index;
        for (; index < w->edits.count && index <= last + 2 * CONTEXT_LINES + 1; index++)
            last = w->edits.items[index].sign == ' ' ? last : index;
        uint32_t end = MIN(last + 1 + CONTEXT_LINES, w->edits.count);
        write_hunk(w, passed, first, end);
        passed = end;
        index = last;
    }
    return passed > 0;
}

static bool write_diff(Arena *arena, const Module *before, const Module *after, WhorlSink sink)
{
    DiffWriter w = {compare_modules(arena, before, after), .line = text_in(arena), .hunk = text_in(arena),
                    .out = text_to(arena, sink)};
    w.before = (Printer){before, id_names_new(arena, before, NAMES_LOSSLESS), OPCODE_COLUMN, .lossless = true};
    w.after =
        (Printer){after, names_after(arena, &w.comparison.after, w.before.names), OPCODE_COLUMN, .lossless = true};
    list_edits(arena, &w);
    bool differ = write_hunks(&w);
    text_flush(&w.out);
    return differ;
}

WhorlStatus whorl_write_diff(WhorlContext *context, const WhorlModule *before, const WhorlModule *after, WhorlSink sink,
                             bool *differ)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        if (!before || !after || !differ)
            fail_with(&job, WHORL_MISUSE, NOWHERE, "a diff needs two modules and a place for its answer");
        *differ = write_diff(job.arena, before, after, sink);
    }
    return job_end(&job);
}
