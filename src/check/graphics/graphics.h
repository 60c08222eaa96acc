/* What the rules on images, groups, rays, cooperative types, tensors, graphs and debug information share. */
#ifndef WHORL_CHECK_GRAPHICS_GRAPHICS_H
#define WHORL_CHECK_GRAPHICS_GRAPHICS_H

#include "check/core/core.h"
#include "check/memory/memory.h"

typedef struct GraphicsState {
    /* Graphs */
    Inst graph;
    Map graph_constants, graph_indices;

    /* Debug information: the length of each line of a DebugSource's text, its end included. */
    Map source_of_id;
    VEC(Words) sources;
    bool line_is_open; /* The last text ended within a line. */
} GraphicsState;

static inline GraphicsState *graphics_state(Checker *c)
{
    return c->graphics ? c->graphics : (c->graphics = NEW(c->arena, GraphicsState));
}

/* The operand, or with RESULT_TYPE the result, has a type that this instruction declares. */
bool expect_declared_by(Checker *c, Inst inst, uint32_t operand, Opcode opcode);

/* The type of an operand, or with RESULT_TYPE the result's. */
static inline Type typed_operand(const Checker *c, Inst inst, uint32_t operand)
{
    return operand == RESULT_TYPE && inst_type(inst) ? result_type(c, inst) : operand_type(c, inst, operand);
}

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
