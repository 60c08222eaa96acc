/* Vulkan's "Offset and Stride Assignment": where the members of a block may lie. */
#ifndef WHORL_SPIRV_VALIDATE_INTERFACE_BLOCKS_H
#define WHORL_SPIRV_VALIDATE_INTERFACE_BLOCKS_H

#include "spirv/validate/memory/state.h"

typedef struct Blocks Blocks;

Blocks *blocks_new(Checker *c);
/* SPIR-V 2.16.2: a block has all its offsets, strides and matrices' orders. */
bool expect_laid_out(Checker *c, const Blocks *blocks, Type block);
/* The offsets and strides within a type, which is a struct unless it is reached by a physical or an untyped pointer.
 * `user` is the instruction that puts it in the storage class. */
void check_block_layout(Checker *c, Blocks *blocks, Type type, uint32_t storage, Inst user);

#endif
