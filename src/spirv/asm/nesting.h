/* The order and depth in which `dis --reorder-blocks --nested-indent` shows a function's blocks. */
#ifndef WHORL_SPIRV_ASM_NESTING_H
#define WHORL_SPIRV_ASM_NESTING_H

#include "spirv/module/module.h"

typedef struct NestedBlock {
    Inst begin, end;
    uint32_t depth;
} NestedBlock;

typedef VEC(NestedBlock) NestedBlocks;

/* The blocks from the OpLabel `first` up to the function's end, which `*end` is set to. */
NestedBlocks nest_blocks(Arena *arena, const Module *module, Inst first, bool reorder, Inst *end);

#endif
