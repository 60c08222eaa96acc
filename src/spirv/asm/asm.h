/* SPIR-V assembly, in and out. docs/assembly.md describes whorl's lossless form. */
#ifndef WHORL_SPIRV_ASM_ASM_H
#define WHORL_SPIRV_ASM_ASM_H

#include "base/text.h"
#include "spirv/module/module.h"

#include <whorl/assembly.h>

/* The marks of the lossless form. Stored files hold them, so they never change their meaning. */
#define ASM_FORMAT_MARK "; whorl-format "
#define ASM_ID_MARK "; #"
enum { ASM_FORMAT_VERSION = 1 };

/* The words that spirv-as gives, but for the generator's. */
Words asm_assemble(Job *job, const Source *source, const WhorlAssembleOptions *options);
/* Reads text into a module with a source map, in `arena`; the source must last as long. The marks of the lossless form
 * count, and `env` picks the version only if the text states none. */
Module *asm_read(Arena *arena, const Source *source, WhorlEnv env);

/* The text that spirv-dis gives. `original` is NULL, or the words from which asm_blank_unknown made the module's. */
void asm_disassemble(Job *job, const Module *module, const uint32_t *original, const WhorlDisassembleOptions *options,
                     Text *out);
/* A copy of a binary's words, in which each instruction that is unknown to the grammar is a filler of the same size. */
uint32_t *asm_blank_unknown(Arena *arena, const uint32_t *words, size_t count);
/* Text that asm_read turns into the same words. */
void asm_write(Job *job, const Module *module, Text *out);

#endif
