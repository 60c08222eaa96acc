/* Counting and gathering the parts of an instruction and of its continuations. */
#include "spirv/analysis/parts.h"

uint32_t part_count(const Module *module, Inst inst)
{
    uint32_t count = 0;
    for (Inst piece = inst; piece; piece = next_piece(module, piece))
        count += inst_size(piece) - inst_first_operand(piece);
    return count;
}

PartList parts_of(Arena *arena, const Module *module, Inst inst)
{
    uint32_t count = part_count(module, inst);
    if (!next_piece(module, inst))
        return (PartList){&inst[inst_first_operand(inst)], count};
    Id *ids = NEW_UNSET(arena, Id, count), *next = ids;
    EACH_PART(piece, index, module, inst)
        *next++ = piece[index];
    return (PartList){ids, count};
}
