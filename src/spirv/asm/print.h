/* One instruction as assembly text. */
#ifndef WHORL_SPIRV_ASM_PRINT_H
#define WHORL_SPIRV_ASM_PRINT_H

#include "base/text.h"
#include "spirv/asm/names.h"

/* Where opcodes start when they are lined up. */
enum { OPCODE_COLUMN = 15 };

typedef struct Printer {
    const Module *module;
    const IdNames *names;
    uint32_t opcode_column; /* OPCODE_COLUMN, or 0. */
    bool color;
    bool lossless; /* Raw words stand where the usual spelling would lose bits, or hold control characters. */
} Printer;

#define COLOR_RESET "\x1b[0m"
#define COLOR_GREY "\x1b[1;30m"

/* Without a line's end. `nesting` spaces come before the opcode. */
void print_instruction(const Printer *printer, Text *out, Inst inst, uint32_t nesting);
/* The operands from word `index` on, each after a space. */
void print_operands(const Printer *printer, Text *out, Inst inst, uint32_t index);
/* Without its '%'. */
void print_id_name(const Printer *printer, Text *out, Id id);

#endif
