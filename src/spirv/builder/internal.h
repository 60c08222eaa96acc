/* What the builder's files share. */
#ifndef WHORL_SPIRV_BUILDER_INTERNAL_H
#define WHORL_SPIRV_BUILDER_INTERNAL_H

#include "spirv/builder/builder.h"
#include "spirv/grammar/sections.h"

/* Not a section: the instruction belongs in a function or a graph. */
enum { NO_SECTION = SECTION_COUNT };

/* The section of an instruction outside functions, as far as its opcode and storage class tell. */
uint32_t build_section_of(Inst inst);

/* Adds an empty list, and returns its number. */
uint32_t build_new_list(Builder *b);
void build_define(Builder *b, Id id, BuildNode *node);
/* Sets the scratch words to `before` and a literal string. */
void build_string_operand(Builder *b, Opcode opcode, const uint32_t *before, size_t before_count, Str string);
/* Enters the node's uses in the use lists, which must exist. */
void build_record_uses(Builder *b, BuildNode *node);

/* As built_uses, but it may leave out all except those by names, decorations, modes and entry points. */
void built_annotation_uses(Builder *b, Id id, BuildUses *found);

static inline void build_link(BuildNode *node, BuildNode *previous)
{
    node->previous = previous;
    node->next = previous->next;
    node->list = previous->list;
    previous->next->previous = node;
    previous->next = node;
}

/* An erased node still knows where it stood. */
static inline BuildNode *build_live_place(BuildNode *node)
{
    while (UNLIKELY(node->erased))
        node = node->previous;
    return node;
}

/* Matches an instruction with the grammar, and leaves the Kind of each word in the builder's `kinds`. */
Decoded build_decode(Builder *b, Inst inst);
/* Whether SPIR-V lets a module declare the same thing twice with this opcode. */
bool build_may_be_distinct(Opcode opcode);
/* Takes a target out of an OpGroupDecorate or OpGroupMemberDecorate: one of its members, or with NULL all. */
void build_leave_group(Builder *b, BuildNode *node, Id target, const uint32_t *member);

Place build_place(const Builder *b, uint32_t origin);

/* Reorders the globals so that each follows what it uses. */
void build_order_globals(Builder *b);

#endif
