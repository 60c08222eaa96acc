/* Control flow and calls, in Graphviz's dot language. Nodes go by their ids, so names appear only in labels. */
#include "base/text.h"
#include "spirv/analysis/annotations.h"
#include "spirv/analysis/calls.h"
#include "spirv/analysis/types.h"
#include "spirv/asm/describe.h"

#include <whorl/inspect.h>

typedef struct Grapher {
    Job *job;
    const Module *module;
    const Annotations *annotations;
    Functions functions;
    Describer describer;
    Str *entry_names; /* By function. */
    Text out, printable;
} Grapher;

static Grapher grapher_of(Job *job, const Module *module, WhorlSink sink)
{
    Arena *arena = job->arena;
    Grapher g = {job,
                 module,
                 annotations_of(arena, module),
                 functions_of(arena, module),
                 describer_of(job, module),
                 .out = text_to(arena, sink),
                 .printable = text_in(arena)};
    g.entry_names = NEW_ARRAY(arena, Str, g.functions.count);
    VEC_EACH(const EntryPoint, entry, &g.annotations->entry_points) {
        const Function *function = function_by_id(&g.functions, entry->function);
        if (function)
            g.entry_names[function->index] = entry->name;
    }
    return g;
}

/* Within a quoted label, dot reads backslash escapes and HTML entities. */
static void put_escaped(Grapher *g, Str text)
{
    g->printable.next = g->printable.start;
    put_printable(&g->printable, text);
    for (const char *c = g->printable.start; c != g->printable.next; c++) {
        if (*c == '"' || *c == '\\')
            put_char(&g->out, '\\');
        put_str(&g->out, *c == '&' ? STR("&amp;") : (Str){c, 1});
    }
}

static Str function_name(Grapher *g, const Function *function)
{
    const Str names[] = {g->entry_names[function->index], name_of(g->annotations, function->id),
                         linkage_of(g->annotations, function->id).name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].size)
            return names[i];
    }
    return str_of(describe_id(&g->describer, function->id));
}

static void put_edge(Grapher *g, Id from, Id to, const char *attributes)
{
    put_format(&g->out, "    n%u -> n%u%s;\n", from, to, attributes);
}

static void put_case(Grapher *g, Inst terminator, uint32_t literal)
{
    Id type = id_type(g->module, terminator[Switch_Selector]);
    uint32_t width = type_width(g->module, type);
    uint64_t value = width > 32 ? inst_number(terminator, literal) : terminator[literal];
    put(&g->out, " [label=\"");
    if (type_is_signed(g->module, type))
        put_signed(&g->out, sign_extend(value, width));
    else
        put_unsigned(&g->out, value);
    put(&g->out, "\"]");
}

static void put_branches(Grapher *g, const Block *block)
{
    Inst terminator = block->terminator;
    uint32_t previous = 0;
    EACH_TARGET(index, g->module, terminator) {
        put_format(&g->out, "    n%u -> n%u", block_id(block), terminator[index]);
        if (inst_opcode(terminator) == OpBranchConditional) {
            put(&g->out, previous ? " [label=\"false\"]" : " [label=\"true\"]");
        } else if (inst_opcode(terminator) == OpSwitch && !previous) {
            put(&g->out, " [label=\"default\"]");
        } else if (inst_opcode(terminator) == OpSwitch) {
            put_case(g, terminator, previous + 1);
        }
        put(&g->out, ";\n");
        previous = index;
    }
}

static void put_block(Grapher *g, const Block *block)
{
    put_format(&g->out, "    n%u [label=\"", block_id(block));
    put_escaped(g, str_of(describe_id(&g->describer, block_id(block))));
    if (block->terminator != NO_INST && first_target(block->terminator) == inst_size(block->terminator))
        put_format(&g->out, "\\n%s", inst_name(block->terminator));
    put(&g->out, "\"];\n");
    put_branches(g, block);
    if (block->merge != NO_INST)
        put_edge(g, block_id(block), block->merge[LoopMerge_MergeBlock], " [style=dashed]");
    if (inst_opcode(block->merge) == OpLoopMerge)
        put_edge(g, block_id(block), block->merge[LoopMerge_ContinueTarget], " [style=dotted]");
}

static bool *functions_named(Grapher *g, Str name)
{
    bool *is_named = NEW_ARRAY(g->job->arena, bool, g->functions.count), found = false;
    Suggestion suggestion = suggestion_for(name);
    VEC_EACH(const EntryPoint, entry, &g->annotations->entry_points) {
        const Function *function = function_by_id(&g->functions, entry->function);
        if (function && str_equal(entry->name, name))
            is_named[function->index] = true;
    }
    EACH_FUNCTION(function, &g->functions) {
        const char *described = describe_id(&g->describer, function->id);
        const Str names[] = {function_name(g, function),
                             name_of(g->annotations, function->id),
                             linkage_of(g->annotations, function->id).name,
                             str_of(described),
                             str_of(described + 1),
                             str_of(arena_format(g->job->arena, "%%%u", function->id))};
        for (size_t i = 0; i < COUNT_OF(names); i++)
            is_named[function->index] |= name.size && str_equal(names[i], name);
        suggestion_consider(&suggestion, names[0]);
        found |= is_named[function->index];
    }
    if (!found)
        fail(g->job, place_of_file(&g->module->map.source), "the module has no function named \"%.*s\"%s",
             STR_ARG(name), suggestion_text(g->job->arena, &suggestion, ""));
    return is_named;
}

static void write_flow(Grapher *g, const char *name)
{
    const bool *is_named = name ? functions_named(g, str_of(name)) : NULL;
    put(&g->out, "digraph flow {\n  node [shape=box];\n");
    EACH_FUNCTION(function, &g->functions) {
        if (function->block_count == 0 || (is_named && !is_named[function->index]))
            continue;
        put_format(&g->out, "  subgraph cluster_%u {\n    label=\"", function->id);
        put_escaped(g, function_name(g, function));
        put(&g->out, "\";\n");
        for (uint32_t block = 0; block < function->block_count; block++)
            put_block(g, &function->blocks[block]);
        put(&g->out, "  }\n");
    }
    put(&g->out, "}\n");
}

static void write_calls(Grapher *g)
{
    CallGraph calls = call_graph_of(g->job->arena, &g->functions);
    put(&g->out, "digraph calls {\n    node [shape=box];\n");
    EACH_FUNCTION(function, &g->functions) {
        put_format(&g->out, "    n%u [label=\"", function->id);
        put_escaped(g, function_name(g, function));
        if (g->entry_names[function->index].data)
            put(&g->out, "\", style=bold];\n");
        else
            put(&g->out, function->block_count ? "\"];\n" : "\", style=dashed];\n");
        EACH_EDGE(callee, &calls.callees, function->index)
            put_edge(g, function->id, g->functions.items[callee].id, "");
    }
    put(&g->out, "}\n");
}

static WhorlStatus write_graph(WhorlContext *context, const Module *module, bool calls, const char *function,
                               WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        Grapher g = grapher_of(&job, module, sink);
        if (calls)
            write_calls(&g);
        else
            write_flow(&g, function);
        text_flush(&g.out);
    }
    return job_end(&job);
}

WhorlStatus whorl_write_flow_graph(WhorlContext *context, const WhorlModule *module, const char *function,
                                   WhorlSink sink)
{
    return write_graph(context, module, false, function, sink);
}

WhorlStatus whorl_write_call_graph(WhorlContext *context, const WhorlModule *module, WhorlSink sink)
{
    return write_graph(context, module, true, NULL, sink);
}
