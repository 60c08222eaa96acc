/* SPIR-V 2.4: the sections of a module, in order, and the instructions that continue another. */
#ifndef WHORL_SPIRV_GRAMMAR_SECTIONS_H
#define WHORL_SPIRV_GRAMMAR_SECTIONS_H

#include "spirv/grammar/grammar.h"

typedef enum Section {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ADDRESSING_MODE, /* OpSamplerImageAddressingModeNV. */
    SECTION_ENTRY_POINTS,
    SECTION_EXECUTION_MODES,
    SECTION_SOURCES, /* Strings too. */
    SECTION_NAMES,
    SECTION_PROCESSES,
    SECTION_ANNOTATIONS,
    SECTION_GLOBALS, /* Types, constants and variables. */
    SECTION_FUNCTIONS,
    SECTION_GRAPH_ENTRY_POINTS,
    SECTION_GRAPHS,
    SECTION_COUNT,
} Section;

/* Where an opcode of the grammar belongs. Variables and OpUndef count as globals, though they may stand in a function
 * too. Lines and extended instructions count as code, though they may stand among the globals too. */
Section opcode_section(Opcode opcode);

/* SPV_INTEL_long_composites: the opcode that takes on an instruction's list of parts, or OpNop if none does. */
Opcode opcode_continuation(Opcode opcode);

static inline bool opcode_is_continuation(Opcode opcode)
{
    return opcode != OpNop && opcode_continuation(opcode) == opcode;
}

#endif
