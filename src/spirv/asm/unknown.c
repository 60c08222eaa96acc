/* No module can hold an instruction that the grammar lacks. For `dis --handle-unknown-opcodes` a filler of the same
 * size takes its place, so that every offset stays, and the listing prints the original words there. */
#include "spirv/asm/asm.h"

/* One instruction of the given size that means nothing. */
static void write_filler(uint32_t *inst, uint32_t size)
{
    inst[0] = inst_header(size == 1 ? OpNop : OpModuleProcessed, size);
    memset(inst + 1, '?', (size - 1) * sizeof *inst);
    if (size > 1)
        inst[size - 1] = 0;
}

uint32_t *asm_blank_unknown(Arena *arena, const uint32_t *words, size_t count)
{
    uint32_t *copy = arena_copy(arena, words, count * sizeof *words);
    uint8_t *kinds = NEW_UNSET(arena, uint8_t, MAX_INST_WORDS);
    Map sets = {0};
    for (size_t at = HEADER_WORDS; at < count && inst_size(words + at) - 1 < count - at; at += inst_size(words + at)) {
        Inst inst = words + at;
        DecodeHints hints = {.set = (Kind)map_get(&sets, inst_at(inst, ExtInst_Set))};
        DecodeFault fault = inst_decode(inst, hints, kinds).fault;
        if (fault == DECODE_UNKNOWN_OPCODE || fault == DECODE_UNKNOWN_VALUE)
            write_filler(copy + at, inst_size(inst));
        else if (fault == DECODE_OK && inst_opcode(inst) == OpExtInstImport)
            *map_at(arena, &sets, inst_result(inst)) = set_of_import(inst_string(inst, ExtInstImport_Name));
    }
    return copy;
}
