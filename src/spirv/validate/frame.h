/* The stages that check.c runs. Rules need only checker.h. */
#ifndef WHORL_SPIRV_VALIDATE_FRAME_H
#define WHORL_SPIRV_VALIDATE_FRAME_H

#include "spirv/grammar/sections.h"
#include "spirv/validate/checker.h"

/* sections.c */

typedef enum Within {
    WITHIN_MODULE,
    WITHIN_PARAMETERS,
    WITHIN_BLOCK,
    WITHIN_FUNCTION, /* Between blocks. */
    WITHIN_GRAPH_INPUTS,
    WITHIN_GRAPH,
    WITHIN_GRAPH_OUTPUTS,
} Within;

/* Where a walk over the module is. */
typedef struct Position {
    Section section;
    Within within;
    Inst section_start, opener; /* The first of its section; the OpFunction or OpGraphARM. */
    Inst memory_model, addressing_mode, first_definition;
    Opcode may_lead; /* OpVariable or OpPhi, while only such instructions have been in the block. */
} Position;

/* Where an opcode may stand. */
typedef struct Placement {
    uint8_t first, last; /* Sections. */
    bool is_plain;       /* Anywhere in a block, and only there. */
} Placement;

Placement placement_of(Opcode opcode);
/* Steps over an instruction, and reports if it may not stand there. */
void check_position(Checker *c, Position *position, Inst inst, Placement placement);

/* Whether check_position would have nothing to do: the instruction is one more of a section of many declarations. */
static inline bool continues_section(const Position *position, Placement placement)
{
    return placement.last == position->section && placement.last > SECTION_ADDRESSING_MODE &&
           placement.last < SECTION_FUNCTIONS;
}

void check_end_position(Checker *c, const Position *position);
void check_continuations(Checker *c);

/* ids.c */

/* Stage 1, and the summaries of types. It stops the job on an error after which other rules are not safe. It
 * returns false if some plain instructions use undefined ids. */
bool check_structure(Checker *c);

/* summaries.c and limitations.c */

void summarize_types(Checker *c, const Inst *declarations, uint32_t count);
void find_function_models(Checker *c);
void check_limitations(Checker *c);

/* capabilities.c */

void declare_capabilities(Checker *c);
bool opcode_is_enabled(const Checker *c, const Entry *entry);
void reject_opcode(Checker *c, Inst inst);
void check_enumerants(Checker *c, Inst inst);
bool has_enabling_extension(const Checker *c, const Entry *entry);
/* "A, B or C" */
void put_choices(Text *text, Kind kind, Span list);

/* core/small_types.c */

void check_small_operands(Checker *c, Inst inst);

/* errors.c */

/* Whether an instruction uses a broken one. A declaration that does is then broken too. */
bool uses_broken(Checker *c, Inst inst);
bool has_broken_declaration(const Checker *c);
COLD void reject_undefined(Checker *c, Inst inst, uint32_t operand);

#endif
