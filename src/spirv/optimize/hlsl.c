/* Legalizes the instructions that need the address of a resource or of an input, where HLSL gives them a copy: an
 * image's atomics, and interpolation. First they are made to take the copy's value, so that its variable can be
 * promoted. That value ends up as a load of the original, and they then take the load's pointer. */
#include "spirv/optimize/memory.h"
#include "spirv/optimize/passes.h"

/* The index of the word that needs such an address, or 0. */
static uint32_t address_operand(const OptNode *node)
{
    if (node->opcode == OpImageTexelPointer)
        return ImageTexelPointer_Image;
    uint32_t instruction = node->set == KindGLSL ? node->words[ExtInst_Instruction] : 0;
    return instruction >= GLSL_InterpolateAtCentroid && instruction <= GLSL_InterpolateAtOffset ? ExtInst_Operands : 0;
}

bool opt_take_values_of_copies(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_NODE(node, block) {
            uint32_t index = address_operand(node);
            const OptNode *pointer = index ? opt_operand(o, node, index) : NULL;
            uint32_t storage_class = pointer ? opt_storage_class(o, pointer->type) : NO_STORAGE_CLASS;
            if (storage_class != StorageClassFunction && storage_class != StorageClassPrivate)
                continue;
            node->words[index] = opt_add(o, node, OpLoad, opt_pointee(o, pointer->type), WORDS(pointer->id))->id;
            changed = true;
        }
    }
    return changed;
}

/* Of a value that was loaded, or extracted from what was; else NULL. */
static OptNode *address_of(Optimizer *o, OptNode *place, const OptNode *value)
{
    bool is_part = value->opcode == OpCompositeExtract;
    const OptNode *load = is_part ? opt_operand(o, value, CompositeExtract_Composite) : value;
    if (load->opcode != OpLoad)
        return NULL;
    return is_part ? opt_add_part_pointer(o, place, opt_pointer_of(o, load), value) : opt_pointer_of(o, load);
}

bool opt_restore_addresses(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_NODE(node, block) {
            uint32_t index = address_operand(node);
            const OptNode *value = index ? opt_operand(o, node, index) : NULL;
            OptNode *pointer = value && !opt_pointee(o, value->type) ? address_of(o, node, value) : NULL;
            if (!pointer)
                continue;
            opt_pass_non_uniform(value, pointer);
            node->words[index] = pointer->id;
            changed = true;
        }
    }
    return changed;
}
