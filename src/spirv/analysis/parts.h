/* The members of a struct and the constituents of a composite, which under SPV_INTEL_long_composites may go on in the
 * instructions after it. It is safe on any module. */
#ifndef WHORL_SPIRV_ANALYSIS_PARTS_H
#define WHORL_SPIRV_ANALYSIS_PARTS_H

#include "spirv/grammar/sections.h"
#include "spirv/module/module.h"

/* The instruction that continues this one, or NULL. A copy, which lies outside the module, has none. */
static inline Inst next_piece(const Module *module, Inst piece)
{
    Inst next = inst_next(piece);
    bool is_inside =
        (uintptr_t)piece - (uintptr_t)module->words < module->word_count * sizeof *piece && next < module_end(module);
    Opcode opcode = is_inside ? inst_opcode(next) : OpNop;
    bool may_continue = opcode >= OpTypeStructContinuedINTEL && opcode <= OpCompositeConstructContinuedINTEL;
    return UNLIKELY(may_continue) && opcode == opcode_continuation(inst_opcode(piece)) ? next : NULL;
}

/* Declares `piece`, the instruction and each that continues it, and `index`, the word of each part in it. A `break`
 * leaves only the piece. */
#define EACH_PART(piece, index, module, inst)                                                                          \
    for (Inst piece = (inst); piece; piece = next_piece(module, piece))                                                \
        for (uint32_t index = inst_first_operand(piece); index < inst_size(piece); index++)

typedef struct PartList {
    const Id *ids;
    uint32_t count;
} PartList;

uint32_t part_count(const Module *module, Inst inst);
/* They are copied only if the instruction is continued. */
PartList parts_of(Arena *arena, const Module *module, Inst inst);

#endif
