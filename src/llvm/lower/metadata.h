/* Gathering the items of a tuple of metadata. */
#ifndef WHORL_LLVM_LOWER_METADATA_H
#define WHORL_LLVM_LOWER_METADATA_H

#include "llvm/lower/lowering.h"

typedef VEC(const LirMeta *) MetaItems;

static inline void add(Lowering *l, MetaItems *items, const LirMeta *item)
{
    vec_push(l->scratch, items, item);
}

static inline void add_number(Lowering *l, MetaItems *items, uint32_t number)
{
    add(l, items, lir_meta_i32(l->lir, number));
}

static inline void add_text(Lowering *l, MetaItems *items, Str text)
{
    add(l, items, lir_meta_string(l->lir, text));
}

static inline const LirMeta *tuple_of(Lowering *l, const MetaItems *items)
{
    return lir_meta_tuple(l->lir, items->items, items->count);
}

/* A decoration or an execution mode, and its operands. `depth` counts the descriptions around it. */
void lower_add_annotation(Lowering *l, MetaItems *items, const Annotation *annotation, uint32_t depth);

#endif
