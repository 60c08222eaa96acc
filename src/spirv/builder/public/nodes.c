/* The public builder's calls on instructions that are already there. */
#include "spirv/builder/public/handle.h"

static bool is_usable(const WhorlBuilder *handle)
{
    return whorl_builder_status(handle) == WHORL_OK;
}

static BuildNode *live(WhorlBuilder *handle, BuildNode *node, const char *call)
{
    if (!node || node->erased)
        misuse(handle, "%s: the node is %s", call, node ? "erased" : "NULL");
    return node;
}

WhorlNode *whorl_next_node(WhorlBuilder *handle, const WhorlNode *node)
{
    if (!is_usable(handle) || !node)
        return NULL;
    BuildNode *next = node->next;
    while (next->erased || next->is_head) {
        if (next->is_head && next->list + 1u == handle->b->lists.count)
            return NULL;
        next = next->is_head ? handle->b->lists.items[next->list + 1]->head.next : next->next;
    }
    return next;
}

WhorlNode *whorl_first_node(WhorlBuilder *handle)
{
    return is_usable(handle) ? whorl_next_node(handle, &handle->b->lists.items[0]->head) : NULL;
}

WhorlNode *whorl_node_of(WhorlBuilder *handle, WhorlId id)
{
    return is_usable(handle) ? built_node(handle->b, id) : NULL;
}

const WhorlInst *whorl_node_inst(const WhorlNode *node)
{
    return (const WhorlInst *)(node ? node->words : NO_INST);
}

const WhorlNodeUse *whorl_node_uses(WhorlBuilder *handle, WhorlId id, size_t *count)
{
    *count = 0;
    BUILDER_CALL(handle) {
        built_uses(handle->b, id, &handle->uses);
        handle->public_uses.count = 0;
        VEC_EACH(const BuildUse, use, &handle->uses)
            vec_push(handle->b->arena, &handle->public_uses, (WhorlNodeUse){use->node, use->index});
        *count = handle->public_uses.count;
        return handle->public_uses.items;
    }
    return NULL;
}

WhorlNode *whorl_cursor(const WhorlBuilder *handle)
{
    return is_usable(handle) ? handle->b->cursor : NULL;
}

static void set_cursor(WhorlBuilder *handle, BuildNode *node)
{
    if (node && node->list < SECTION_GLOBALS)
        misuse(handle, "the cursor cannot be before the types and constants: instructions there find their own place");
    handle->b->cursor = node;
}

void whorl_insert_after(WhorlBuilder *handle, WhorlNode *node)
{
    BUILDER_CALL(handle)
        set_cursor(handle, node);
}

void whorl_insert_before(WhorlBuilder *handle, WhorlNode *node)
{
    BUILDER_CALL(handle)
        set_cursor(handle, live(handle, node, __func__)->previous);
}

void whorl_erase(WhorlBuilder *handle, WhorlNode *node)
{
    BUILDER_CALL(handle) {
        Builder *b = handle->b;
        Opcode opcode = inst_opcode(live(handle, node, __func__)->words);
        if (opcode == OpFunctionEnd || node->is_head)
            misuse(handle, "%s: a function's end goes only with its OpFunction", __func__);
        for (BuildNode *part = node; part == node || (opcode == OpFunction && !part->is_head); part = part->next) {
            if (inst_result(part->words))
                build_move_annotations(b, inst_result(part->words), 0);
        }
        build_erase(b, node);
    }
}

static bool gives_shape(Opcode opcode)
{
    return opcode == OpFunction || opcode == OpFunctionParameter || opcode == OpLabel || opcode == OpFunctionEnd;
}

void whorl_replace(WhorlBuilder *handle, WhorlNode *node, uint32_t opcode, WhorlId type, const uint32_t *operands,
                   size_t count)
{
    BUILDER_CALL(handle) {
        Inst old = live(handle, node, __func__)->words;
        if (node->is_head || (count && !operands))
            misuse(handle, "%s: there is no instruction", __func__);
        build_rewrite(handle->b, node, opcode, type, operands, count);
        builder_check_node(handle, node);
        bool fits = build_section_of(old) == build_section_of(node->words) ||
                    (node->list >= SECTION_COUNT && (opcode == OpUndef || inst_opcode(old) == OpUndef));
        if (opcode != inst_opcode(old) && (!fits || gives_shape(opcode) || gives_shape(inst_opcode(old))))
            misuse(handle, "%s: %s cannot stand where %s does", __func__, inst_name(node->words), inst_name(old));
    }
}

void whorl_set_word(WhorlBuilder *handle, WhorlNode *node, uint32_t index, uint32_t word)
{
    BUILDER_CALL(handle) {
        Inst inst = live(handle, node, __func__)->words;
        if (index == 0 || index >= inst_size(inst) || (inst_result(inst) && index == inst_first_operand(inst) - 1))
            misuse(handle, "%s: word %u of %s is no operand", __func__, index, inst_name(inst));
        build_set_word(handle->b, node, index, word);
        builder_check_node(handle, node);
    }
}

void whorl_replace_uses(WhorlBuilder *handle, WhorlId id, WhorlId replacement)
{
    BUILDER_CALL(handle) {
        builder_require_id(handle, replacement);
        build_replace_uses(handle->b, id, replacement);
    }
}

/* The OpLine that holds at a node, or NULL. */
static const BuildNode *line_at(const BuildNode *node)
{
    for (node = node->previous; !node->is_head; node = node->previous) {
        Opcode opcode = inst_opcode(node->words);
        if (opcode_is_line(opcode) || opcode_is_terminator(opcode))
            return opcode == OpLine ? node : NULL;
    }
    return NULL;
}

static bool is_line(const BuildNode *node)
{
    return opcode_is_line(inst_opcode(node->words));
}

static bool is_merge(const BuildNode *node)
{
    return opcode_is_merge(inst_opcode(node->words));
}

/* Nothing may stand between a merge instruction and its branch, so the two share a line. */
void whorl_set_line(WhorlBuilder *handle, WhorlNode *node, const char *file, uint32_t line, uint32_t column)
{
    BUILDER_CALL(handle) {
        Builder *b = handle->b;
        if (live(handle, node, __func__)->list < SECTION_COUNT || node->is_head || is_line(node) ||
            inst_opcode(node->words) == OpFunctionEnd)
            misuse(handle, "%s: %s is no instruction of a function that can have a line", __func__,
                   inst_name(node->words));
        BuildNode *first = is_merge(node->previous) ? node->previous : node, *last = is_merge(node) ? node->next : node;
        const BuildNode *old = line_at(first);
        if (!opcode_is_terminator(inst_opcode(last->words)) && !is_line(last->next))
            build_inst_after(b, last, old ? OpLine : OpNoLine, 0, 0, old ? old->words + 1 : NULL,
                             old ? inst_size(old->words) - 1 : 0);
        if (is_line(first->previous))
            build_erase(b, first->previous);
        if (file)
            build_inst_after(b, first->previous, OpLine, 0, 0, WORDS(build_string(b, str_of(file)), line, column));
        else
            build_inst_after(b, first->previous, OpNoLine, 0, 0, NULL, 0);
    }
}
