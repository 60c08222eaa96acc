/* What types of 8 and 16 bits need. A shader may store them with a lesser capability than it takes to compute with
 * them. */
#include "spirv/analysis/requirements/finder.h"

#include "spirv/analysis/parts.h"

void find_narrow_types(RequirementFinder *f)
{
    const Module *module = f->module;
    f->narrow = NEW_ARRAY(f->arena, uint8_t, module->slot_count);
    EACH_DECLARATION(inst, module) {
        uint32_t width = inst_at(inst, TypeInt_Width);
        uint8_t held = 0;
        switch (inst_opcode(inst)) {
        case OpTypeInt: held = (width == 8 ? HAS_INT8 : 0) | (width == 16 ? HAS_INT16 : 0); break;
        case OpTypeFloat:
            held = width == 16 && inst_size(inst) <= TypeFloat_FloatingPointEncoding ? HAS_HALF : 0;
            break;
        case OpTypeStruct:
            EACH_PART(piece, member, module, inst)
                held |= narrow_in(f, piece[member]);
            break;
        default:
            if (inst_entry(inst)->inst_class != ClassTypeDeclaration || !inst_result(inst))
                continue;
            held = narrow_in(f, type_element(module, inst_result(inst)));
        }
        f->narrow[id_slot(module, inst_result(inst))] = held;
        f->narrow_types |= held;
    }
}

static void require_arithmetic(RequirementFinder *f, uint8_t narrow)
{
    if (narrow & HAS_INT8)
        require_capability(f, CapabilityInt8);
    if (narrow & HAS_INT16)
        require_capability(f, CapabilityInt16);
    if (narrow & HAS_HALF)
        require_capability(f, CapabilityFloat16);
}

void require_narrow_memory(RequirementFinder *f, uint32_t storage_class, Id type)
{
    uint8_t narrow = narrow_in(f, type);
    if (!narrow || f->is_kernel)
        return;
    if (storage_class == StorageClassUniform && is_block(f, type, DecorationBufferBlock))
        storage_class = StorageClassStorageBuffer;
    uint32_t for_8_bits = narrow_storage_capability(storage_class, 8);
    uint32_t for_16_bits = narrow_storage_capability(storage_class, 16);
    if (for_16_bits == NO_CAPABILITY ||
        (storage_class == StorageClassWorkgroup && !is_block(f, type, DecorationBlock))) {
        require_arithmetic(f, narrow);
        return;
    }
    if (narrow & HAS_INT8)
        require_capability(f, for_8_bits == NO_CAPABILITY ? CapabilityInt8 : for_8_bits);
    if (narrow & HAS_16_BITS)
        require_capability(f, for_16_bits);
    f->narrow_stored |= narrow;
}

/* The storage capabilities let a shader move such scalars, vectors and matrices, and change their width. */
static bool only_moves(const RequirementFinder *f, Inst inst, Id type)
{
    switch (inst_opcode(inst)) {
    case OpLoad:
    case OpStore:
    case OpCopyObject:
    case OpFConvert:
    case OpSConvert:
    case OpUConvert: return !f->is_kernel && (type_component_count(f->module, type) || type_is_vector(f->module, type));
    default: return false;
    }
}

void require_for_narrow_values(RequirementFinder *f, Inst inst)
{
    Id type = inst_type(inst);
    if (narrow_in(f, type) && !only_moves(f, inst, type))
        require_arithmetic(f, narrow_in(f, type));
    /* spirv-val counts a cast of a pointer as computing with what it points to. */
    if (inst_opcode(inst) == OpBitcast && !f->is_kernel) {
        Id source = id_type(f->module, inst[Bitcast_Operand]);
        require_arithmetic(f,
                           narrow_in(f, type_pointee(f->module, type)) | narrow_in(f, type_pointee(f->module, source)));
    }
    if (inst < f->module->code)
        return;
    EACH_ID_USE(index, f->module, inst) {
        type = id_type(f->module, inst[index]);
        if (narrow_in(f, type) && !only_moves(f, inst, type))
            require_arithmetic(f, narrow_in(f, type));
    }
}

void require_for_narrow_declaration(RequirementFinder *f, Id type)
{
    static const uint32_t kernel_half[] = {CapabilityFloat16Buffer, CapabilityFloat16};
    uint8_t narrow = narrow_in(f, type);
    if (f->is_kernel && narrow == HAS_HALF)
        require_one_of(f, kernel_half, COUNT_OF(kernel_half));
    else if (!(f->narrow_stored & (narrow & HAS_16_BITS ? HAS_16_BITS : HAS_INT8)))
        require_arithmetic(f, narrow);
}
