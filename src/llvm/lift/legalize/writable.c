/* Judges a shader's memory by its variables' decorations. Variables that share a binding are the same memory. A pointer
 * is followed back to its variable, and one that came through a call, a choice or memory may reach any of its space. */
#include "llvm/lift/legalize/writable.h"

#include "llvm/lir/spir.h"

/* What a variable or a type states, beside the two results. */
enum { WHOLLY_READ_ONLY = 4, BUFFER_BLOCK = 8, KNOWN = 16 };

static uint32_t meaning_of(uint64_t decoration)
{
    switch (decoration) {
    case DecorationNonWritable: return LEGAL_READ_ONLY;
    case DecorationAliased:
    case DecorationCoherent:
    case DecorationVolatile: return LEGAL_CHANGES;
    case DecorationBufferBlock: return BUFFER_BLOCK;
    default: return 0;
    }
}

static uint32_t stated_by_type(Writables *w, const LirMeta *description)
{
    uint64_t opcode = lir_meta_int_at(description, SPIR_NODE_OPCODE);
    /* What an address leads to is no part of the variable, and other addresses may write it. */
    if (opcode == OpTypePointer &&
        stated_by_type(w, lir_meta_item(description, SPIR_NODE_OPERANDS + 1)) & LEGAL_READ_ONLY)
        *map_at(w->arena, &w->of_spaces, StorageClassPhysicalStorageBuffer) = LEGAL_READ_ONLY | LEGAL_CHANGES;
    if (opcode != OpTypeStruct && opcode != OpTypeArray && opcode != OpTypeRuntimeArray)
        return 0;
    uint32_t stated = map_get(&w->of_types, description->id), read_only_members = 0;
    if (stated)
        return stated;
    const LirMeta *annotations = lir_meta_item(description, SPIR_NODE_ANNOTATIONS);
    for (uint32_t i = 0; i < lir_meta_count(annotations); i++) {
        const LirMeta *annotation = lir_meta_item(annotations, i);
        bool of_member = lir_meta_int_at(annotation, 0) == OpMemberDecorate;
        if (!of_member && lir_meta_int_at(annotation, 0) != OpDecorate)
            continue;
        uint32_t meaning = meaning_of(lir_meta_int_at(annotation, 1 + of_member));
        read_only_members += meaning == LEGAL_READ_ONLY;
        stated |= meaning;
    }
    for (uint32_t i = SPIR_NODE_OPERANDS; i < lir_meta_count(description); i++)
        stated |= stated_by_type(w, lir_meta_item(description, i));
    if (opcode == OpTypeStruct) {
        bool is_whole = read_only_members + SPIR_NODE_OPERANDS == lir_meta_count(description);
        stated = is_whole ? stated | WHOLLY_READ_ONLY : stated & ~(uint32_t)WHOLLY_READ_ONLY;
    }
    return *map_at(w->arena, &w->of_types, description->id) = stated | KNOWN;
}

static uint32_t stated_by_variable(Writables *w, const LirValue *variable)
{
    const LirMeta *decorations = lir_attachment(variable, SPIR_DECORATIONS);
    uint32_t own = 0, typed = stated_by_type(w, lir_attachment(variable, SPIR_TYPE));
    for (uint32_t i = 0; i < lir_meta_count(decorations); i++)
        own |= meaning_of(lir_meta_int_at(lir_meta_item(decorations, i), 0));
    uint32_t space = variable->type->space;
    bool is_constant = space == spir_space_of(StorageClassPushConstant) ||
                       (space == spir_space_of(StorageClassUniform) && !(typed & BUFFER_BLOCK));
    if (is_constant || own & LEGAL_READ_ONLY || typed & WHOLLY_READ_ONLY)
        return LEGAL_READ_ONLY | ((own | typed) & LEGAL_CHANGES);
    return LEGAL_CHANGES | (typed & LEGAL_READ_ONLY);
}

/* Whether the variable has a binding, and then its key. */
static bool find_binding(const LirValue *variable, uint64_t *key)
{
    const LirMeta *decorations = lir_attachment(variable, SPIR_DECORATIONS), *set = NULL, *binding = NULL;
    for (uint32_t i = 0; i < lir_meta_count(decorations); i++) {
        const LirMeta *decoration = lir_meta_item(decorations, i);
        set = lir_meta_int_at(decoration, 0) == DecorationDescriptorSet ? decoration : set;
        binding = lir_meta_int_at(decoration, 0) == DecorationBinding ? decoration : binding;
    }
    *key = pair_key((uint32_t)lir_meta_int_at(set, 1), (uint32_t)lir_meta_int_at(binding, 1));
    return binding != NULL;
}

static void survey(Writables *w)
{
    uint64_t key;
    VEC_EACH(LirGlobal *, global, &w->module->globals)
        if (find_binding(&(*global)->value, &key))
            *map_at(w->arena, &w->of_bindings, key) |= stated_by_variable(w, &(*global)->value) & LEGAL_CHANGES;
    VEC_EACH(LirGlobal *, global, &w->module->globals) {
        const LirValue *variable = &(*global)->value;
        uint32_t stated = stated_by_variable(w, variable);
        stated |= find_binding(variable, &key) ? map_get(&w->of_bindings, key) : 0;
        *map_at(w->arena, &w->of_pointers, variable->id) = stated;
        *map_at(w->arena, &w->of_spaces, variable->type->space) |= stated;
    }
    w->is_surveyed = true;
}

static bool steps_within_variable(const LirValue *pointer)
{
    bool steps = pointer->op == LIR_GEP || lir_is_cast(pointer->op) || lir_is_spirv(pointer, KindOp, OpAccessChain) ||
                 lir_is_spirv(pointer, KindOp, OpInBoundsAccessChain) || lir_is_spirv(pointer, KindOp, OpCopyObject) ||
                 lir_is_spirv(pointer, KindOp, OpImageTexelPointer);
    return steps && pointer->count && lir_operand(pointer, 0)->type->kind == LIR_TYPE_POINTER;
}

uint32_t legal_writability(Writables *w, const LirValue *pointer)
{
    if (!w->is_surveyed)
        survey(w);
    const LirValue *root = pointer;
    while (!map_get(&w->of_pointers, root->id) && steps_within_variable(root))
        root = lir_operand(root, 0);
    uint32_t found = map_get(&w->of_pointers, root->id), space = root->type->space;
    if (!found && root->op != LIR_ALLOCA)
        found = map_get(&w->of_spaces,
                        space == spir_space_of(StorageClassImage) ? spir_space_of(StorageClassUniformConstant) : space);
    found = found ? found : LEGAL_CHANGES;
    for (; pointer != root; pointer = lir_operand(pointer, 0))
        *map_at(w->arena, &w->of_pointers, pointer->id) = found;
    return found;
}
