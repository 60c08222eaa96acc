/* Gathering the items of a tuple of metadata. */
#ifndef WHORL_LLVM_LOWER_METADATA_H
#define WHORL_LLVM_LOWER_METADATA_H

#include "llvm/lower/lowering.h"

typedef VEC(const LirMeta *) Items;

static inline void add(Lowering *l, Items *items, const LirMeta *item)
{
    vec_push(l->scratch, items, item);
}

static inline void add_number(Lowering *l, Items *items, uint32_t number)
{
    add(l, items, lir_meta_i32(l->lir, number));
}

static inline void add_text(Lowering *l, Items *items, Str text)
{
    add(l, items, lir_meta_string(l->lir, text));
}

static inline const LirMeta *tuple_of(Lowering *l, const Items *items)
{
    return lir_meta_tuple(l->lir, items->items, items->count);
}

/* A decoration or an execution mode, and its operands. `depth` counts the descriptions around it. */
void lower_add_annotation(Lowering *l, Items *items, const Annotation *annotation, uint32_t depth);

#endif
