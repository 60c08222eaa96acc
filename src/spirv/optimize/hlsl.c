/* Legalizes the instructions that need the address of a resource or of an input, where HLSL gives them a copy: an
 * image's atomics, and interpolation. First they are made to take the copy's value, so that its variable can be
 * promoted. That value ends up as a load of the original, and they then take the load's pointer.
 *
 * It also resolves the phis of resources that always hold the same one. */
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

static bool is_resource(const Optimizer *o, const OptNode *value)
{
    return value->opcode == OpLoad && opt_space_of(o, opt_pointer_of(o, value)) == SPACE_READ_ONLY;
}

static bool are_same_resource(const Optimizer *o, const OptNode *a, const OptNode *b)
{
    return a == b || (is_resource(o, a) && is_resource(o, b) && opt_pointer_of(o, a) == opt_pointer_of(o, b));
}

/* The one value, undefined ones apart, that a web of phis can have; else NULL. It, or the address that it is loaded
 * from, must be there before each of the phis, or one of them might carry that of an earlier iteration. */
static OptNode *only_value(Optimizer *o, OptNode *phi)
{
    enum { MOST_PHIS = 64 };
    OptNode *web[MOST_PHIS] = {phi}, *only = NULL;
    uint32_t count = 1;
    for (uint32_t next = 0; next < count; next++) {
        for (uint32_t index = Phi_Variables; index < opt_size(web[next]); index += 2) {
            OptNode *value = opt_operand(o, web[next], index);
            uint32_t at = 0;
            while (at < count && web[at] != value)
                at++;
            if (at < count || value->opcode == OpUndef)
                continue;
            if (value->opcode == OpPhi && count < MOST_PHIS)
                web[count++] = value;
            else if (only && !are_same_resource(o, only, value))
                return NULL;
            else
                only = value;
        }
    }
    for (uint32_t at = 0; only && at < count; at++) {
        if (!opt_reaches(is_resource(o, only) ? opt_pointer_of(o, only) : only, web[at]->block->dominator))
            return NULL;
    }
    return only;
}

bool opt_resolve_resource_phis(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_PHI(phi, block) {
            OptNode *only = opt_type_has(o, phi->type, TRAIT_OPAQUE) ? only_value(o, phi) : NULL;
            if (!only)
                continue;
            if (is_resource(o, only)) {
                only = opt_clone(o, only);
                opt_insert(opt_first_place(block), only);
            }
            opt_replace(o, phi, only);
            changed = true;
        }
    }
    return changed;
}
