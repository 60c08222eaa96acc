/* Finding the functions and blocks in one walk, and making a function's graph from its terminators. */
#include "spirv/analysis/cfg.h"

#include <assert.h>

typedef struct Finder {
    Arena *arena;
    VEC(Function) functions;
    VEC(Block) blocks;
    VEC(Inst) parameters, calls;
    Function *function; /* The open one, or NULL. */
    Block *block;
} Finder;

static void close_block(Finder *f, Inst end)
{
    if (f->block)
        f->block->end = end;
    f->block = NULL;
}

static void close_function(Finder *f, Inst last_block_end, Inst end)
{
    close_block(f, last_block_end);
    if (f->function)
        f->function->end = end;
    f->function = NULL;
}

static void find_in_function(Finder *f, Inst inst, uint32_t *by_slot, const Module *module)
{
    switch (inst_opcode(inst)) {
    case OpFunctionEnd: close_function(f, inst, inst_next(inst)); break;
    case OpFunctionParameter:
        vec_push(f->arena, &f->parameters, inst);
        f->function->parameter_count++;
        break;
    case OpFunctionCall:
        vec_push(f->arena, &f->calls, inst);
        f->function->call_count++;
        break;
    case OpLabel:
        close_block(f, inst);
        vec_push(f->arena, &f->blocks, (Block){inst, NO_INST, NO_INST, NULL});
        by_slot[id_slot(module, inst_result(inst))] = f->blocks.count;
        f->block = &vec_last(&f->blocks);
        f->function->block_count++;
        break;
    case OpSelectionMerge:
    case OpLoopMerge:
        if (f->block)
            f->block->merge = inst;
        break;
    default:
        /* Most instructions have a result, and no terminator has. */
        if (!(inst_entry(inst)->flags & ENTRY_HAS_RESULT) && f->block && opcode_is_terminator(inst_opcode(inst))) {
            f->block->terminator = inst;
            close_block(f, inst_next(inst));
        }
    }
}

Functions functions_of(Arena *arena, const Module *module)
{
    Finder f = {.arena = arena};
    uint32_t *by_slot = NEW_ARRAY(arena, uint32_t, module->slot_count);
    /* Empty lists then have an address too. */
    vec_reserve(arena, &f.functions, 1);
    vec_reserve(arena, &f.blocks, 1);
    vec_reserve(arena, &f.parameters, 1);
    vec_reserve(arena, &f.calls, 1);
    EACH_INST_IN(inst, module->code, module_end(module)) {
        if (inst_opcode(inst) == OpFunction) {
            close_function(&f, inst, inst);
            vec_push(arena, &f.functions, (Function){inst_result(inst), f.functions.count, .inst = inst});
            by_slot[id_slot(module, inst_result(inst))] = f.functions.count;
            f.function = &vec_last(&f.functions);
        } else if (f.function) {
            find_in_function(&f, inst, by_slot, module);
        }
    }
    close_function(&f, module_end(module), module_end(module));

    const Block *blocks = f.blocks.items;
    const Inst *parameters = f.parameters.items, *calls = f.calls.items;
    VEC_EACH(Function, function, &f.functions) {
        function->blocks = blocks;
        function->parameters = parameters;
        function->calls = calls;
        blocks += function->block_count;
        parameters += function->parameter_count;
        calls += function->call_count;
    }
    return (Functions){module, f.functions.items, f.functions.count, f.blocks.items, by_slot};
}

const Function *function_holding(const Functions *functions, Inst inst)
{
    uint32_t low = 0, high = functions->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (functions->items[middle].end <= inst)
            low = middle + 1;
        else
            high = middle;
    }
    return low < functions->count && functions->items[low].inst <= inst ? &functions->items[low] : NULL;
}

uint32_t block_holding(const Function *function, Inst inst)
{
    uint32_t low = 0, high = function->block_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (function->blocks[middle].end <= inst)
            low = middle + 1;
        else
            high = middle;
    }
    return low < function->block_count && function->blocks[low].label <= inst ? low : NO_NODE;
}

typedef struct EdgeList {
    const Functions *functions;
    const Function *function;
    uint32_t *targets, count;
    uint32_t *last_source; /* Of each block, plus one: it keeps an edge from standing twice. */
} EdgeList;

static void add_edge(EdgeList *list, uint32_t source, Id label)
{
    uint32_t target = block_index(list->functions, list->function, label);
    if (target != NO_NODE && list->last_source[target] != source + 1) {
        list->last_source[target] = source + 1;
        list->targets[list->count++] = target;
    }
}

Cfg cfg_of(Arena *arena, const Functions *functions, const Function *function, Edges edges)
{
    assert(function->block_count > 0);
    uint32_t count = function->block_count, *first = NEW_UNSET(arena, uint32_t, (size_t)count + 1);
    size_t most = 0;
    for (const Block *block = function->blocks; block < function->blocks + count; block++)
        most += inst_size(block->terminator) + 1;
    EdgeList list = {functions, function, NEW_UNSET(arena, uint32_t, most), 0, NEW_ARRAY(arena, uint32_t, count)};
    for (uint32_t source = 0; source < count; source++) {
        const Block *block = &function->blocks[source];
        first[source] = list.count;
        if (edges == EDGES_STRUCTURAL && block->merge != NO_INST) {
            add_edge(&list, source, block->merge[LoopMerge_MergeBlock]);
            if (inst_opcode(block->merge) == OpLoopMerge)
                add_edge(&list, source, block->merge[LoopMerge_ContinueTarget]);
        }
        EACH_TARGET(index, functions->module, block->terminator)
            add_edge(&list, source, block->terminator[index]);
    }
    assert(list.count <= most);
    first[count] = list.count;

    Cfg cfg = {.function = function, .successors = {count, first, list.targets}};
    cfg.predecessors = digraph_reversed(arena, &cfg.successors);
    cfg.dominators = dominators_of(arena, &cfg.successors, &cfg.predecessors, 0);
    return cfg;
}
