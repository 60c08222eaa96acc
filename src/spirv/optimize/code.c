/* Making and changing the optimizer's nodes and blocks. */
#include "spirv/optimize/globals.h"

void opt_define(Optimizer *o, OptNode *node, uint32_t *words, const uint8_t *kinds)
{
    node->words = words;
    node->kinds = kinds;
    node->opcode = (uint16_t)inst_opcode(words);
    node->id = inst_result(words);
    node->type = inst_type(words);
    bool is_extended = opcode_is_extended(node->opcode);
    node->set = (uint8_t)(is_extended ? id_set(o->module, words[ExtInst_Set]) : KindOp);
    node->effects = (uint8_t)instruction_effects(node->set, is_extended ? words[ExtInst_Instruction] : node->opcode);
    /* A non-semantic instruction that whorl does not know must stay, and so must what it names. */
    if (node->set == KindIdRef)
        node->effects |= EFFECT_WRITES;
    while (o->nodes.count <= node->id)
        vec_push(o->arena, &o->nodes, o->nodes.items[0]);
    if (node->id)
        o->nodes.items[node->id] = node;
}

static void set_words(Optimizer *o, OptNode *node, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    uint32_t *words = build_words(o->b, opcode, type, node->id, operands, count);
    DecodeHints hints = {0};
    if (opcode == OpSwitch)
        hints.number_words = (opt_type_width(o, opt_node(o, words[Switch_Selector])->type) + 31) / 32;
    if (opcode_is_extended(opcode))
        hints.set = id_set(o->module, words[ExtInst_Set]);
    uint8_t *kinds = arena_alloc(o->arena, inst_size(words) + sizeof(uint64_t));
    Decoded decoded = inst_decode(words, hints, kinds);
    assert(decoded.fault == DECODE_OK);
    (void)decoded;
    opt_define(o, node, words, kinds);
}

OptNode *opt_new(Optimizer *o, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    OptNode *node = NEW(o->arena, OptNode);
    set_words(o, node, opcode, type, operands, count);
    return node;
}

OptNode *opt_clone(Optimizer *o, const OptNode *node)
{
    OptNode *clone = arena_copy(o->arena, node, sizeof *node);
    uint32_t *words = arena_copy(o->arena, node->words, opt_size(node) * sizeof *words);
    if (node->id)
        words[inst_first_operand(words) - 1] = build_id(o->b);
    opt_define(o, clone, words, node->kinds);
    if (opt_is_decorated(node))
        *map_at(o->arena, &o->originals, clone->id) = opt_decorated_as(o, node);
    return clone;
}

void opt_insert(OptNode *place, OptNode *node)
{
    node->block = place->block;
    node->next = place;
    node->previous = place->previous;
    place->previous->next = node;
    place->previous = node;
}

OptNode *opt_add(Optimizer *o, OptNode *place, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    OptNode *node = opt_new(o, opcode, type, operands, count);
    node->location = place->location;
    opt_insert(place, node);
    return node;
}

void opt_rewrite(Optimizer *o, OptNode *node, Opcode opcode, const uint32_t *operands, size_t count)
{
    set_words(o, node, opcode, node->type, operands, count);
}

void opt_forward(Optimizer *o, OptNode *old, OptNode *value)
{
    assert(old != value && old->id);
    o->nodes.items[old->id] = value;
    o->edit_count++;
    value->uses = (uint8_t)MIN(value->uses + old->uses, UINT8_MAX);
    opt_pass_non_uniform(old, value);
}

void opt_push_words(Optimizer *o, const OptNode *node, uint32_t first)
{
    if (first < opt_size(node))
        vec_append(o->arena, &o->operands, node->words + first, opt_size(node) - first);
}

OptNode *opt_add_variable(Optimizer *o, OptFunction *function, Id type)
{
    Id pointer = opt_pointer_type(o, StorageClassFunction, type);
    OptNode *variable = opt_new(o, OpVariable, pointer, WORDS(StorageClassFunction));
    opt_insert(function->entry->label.next, variable);
    return variable;
}

OptBlock *opt_new_block(Optimizer *o)
{
    OptBlock *block = NEW(o->arena, OptBlock);
    set_words(o, &block->label, OpLabel, 0, NULL, 0);
    block->label.block = block;
    block->label.previous = block->label.next = &block->label;
    return block;
}

OptNode *opt_first_place(OptBlock *block)
{
    OptNode *node = block->label.next;
    while (node->opcode == OpPhi || inst_is_variable(node->words))
        node = node->next;
    return node;
}

void opt_branch(Optimizer *o, OptBlock *from, const OptBlock *to)
{
    if (opcode_is_terminator(opt_terminator(from)->opcode))
        opt_erase(opt_terminator(from));
    opt_add(o, &from->label, OpBranch, 0, WORDS(to->label.id));
    opt_flow_changed(o);
}

void opt_retarget(Optimizer *o, OptBlock *from, const OptBlock *old, const OptBlock *target)
{
    OptNode *terminator = opt_terminator(from);
    OPT_EACH_TARGET(index, terminator) {
        if (opt_target(o, terminator, index) == old)
            terminator->words[index] = target->label.id;
    }
    opt_flow_changed(o);
}

OptBlock *opt_split_block(Optimizer *o, OptNode *first)
{
    OptBlock *head = first->block, *tail = opt_new_block(o);
    for (OptNode *node = first, *next; node != &head->label; node = next) {
        next = node->next;
        opt_move(&tail->label, node);
    }
    tail->depth = head->depth;
    tail->in_continue = head->in_continue;
    if (!opt_heads_loop(head)) {
        tail->merge = head->merge;
        head->merge = NULL;
    } else if (opt_continue_block(o, head) == head) {
        head->merge->words[LoopMerge_ContinueTarget] = tail->label.id;
    }
    if (!head->tail)
        head->tail = tail;
    opt_branch(o, head, tail);
    return tail;
}

void opt_head_switch(Optimizer *o, OptBlock *header, const OptBlock *merge)
{
    OptNode *branch = opt_terminator(header);
    assert(branch->opcode == OpBranch);
    header->merge = opt_new(o, OpSelectionMerge, 0, WORDS(merge->label.id, SelectionControlNone));
    opt_rewrite(o, branch, OpSwitch, WORDS(opt_index(o, 0)->id, branch->words[Branch_TargetLabel]));
    opt_flow_changed(o);
}

OptNode *opt_incoming(const Optimizer *o, const OptNode *phi, const OptBlock *from)
{
    uint32_t index = Phi_Variables;
    while (opt_target(o, phi, index + 1) != from) {
        index += 2;
        assert(index < opt_size(phi));
    }
    return opt_operand(o, phi, index);
}
