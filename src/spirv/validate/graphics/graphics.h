/* What the rules on images, groups, rays, cooperative types, tensors, graphs and debug information share. */
#ifndef WHORL_SPIRV_VALIDATE_GRAPHICS_GRAPHICS_H
#define WHORL_SPIRV_VALIDATE_GRAPHICS_GRAPHICS_H

#include "spirv/validate/core/core.h"
#include "spirv/validate/memory/memory.h"

typedef struct GraphicsState {
    /* Graphs */
    Inst graph;
    Map graph_constants, graph_indices;

    /* Mesh shading, by function: the entry point that reaches it with the least room for vertices, and primitives. */
    const uint32_t *fewest_vertices, *fewest_primitives;

    bool has_workgroup_matrix; /* A cooperative matrix type of the Workgroup scope has been passed. */

    /* Reflection: the function of each GLCompute entry point's name, and the functions of all other entry points. */
    StrMap kernel_names;
    Map other_entries;

    /* Debug information: the length of each line of a DebugSource's text, its end included. */
    Map source_of_id;
    VEC(Words) sources;
    bool line_is_open; /* The last text ended within a line. */
} GraphicsState;

static inline GraphicsState *graphics_state(Checker *c)
{
    if (!c->graphics)
        c->graphics = NEW(c->arena, GraphicsState);
    return c->graphics;
}

/* debug_lines.c */

/* The value of a debug instruction's operand, be it a literal or a constant; 0 if it has none. */
uint64_t debug_number(const Checker *c, Inst inst, uint32_t operand);
/* For a DebugSource or a DebugSourceContinued. */
void add_debug_source(Checker *c, Inst inst);
/* Where the module holds a source's text, a line and a column lie within it. */
void check_debug_position(Checker *c, Inst inst, uint32_t source, uint32_t line_at, uint32_t column_at);
void check_debug_line(Checker *c, Inst inst);

static inline bool has_operand(Inst inst, uint32_t operand)
{
    return operand < inst_size(inst);
}

static inline bool imports_set(const Checker *c, Kind set)
{
    EACH_GLOBAL(inst, c->module) {
        if (inst_opcode(inst) == OpMemoryModel)
            break;
        if (inst_opcode(inst) == OpExtInstImport && id_set(c->module, inst_result(inst)) == set)
            return true;
    }
    return false;
}

/* Whether both ids are known integers, and not equal. */
static inline bool known_to_differ(const Checker *c, Id a, Id b)
{
    uint64_t first, second;
    return known_integer(c, a, &first) && known_integer(c, b, &second) && first != second;
}

static inline bool known_to_be(const Checker *c, Id id, uint64_t wanted)
{
    uint64_t value;
    return known_integer(c, id, &value) && value == wanted;
}

static inline bool known_not_to_be(const Checker *c, Id id, uint64_t wanted)
{
    uint64_t value;
    return known_integer(c, id, &value) && value != wanted;
}

#endif
