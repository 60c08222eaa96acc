/* Whether a pointer or an image is Coherent, in the GLSL450 memory model.
 *
 * The decoration stands on a variable or on a member, so the pointer is followed back through its access chains. One
 * that came through a call, a choice or memory is judged by all the variables that it may point into. */
#include "run/compiler/check/check.h"

#include "spirv/analysis/types.h"

static bool asks_coherence(const AnnotationList *decorations)
{
    return annotation_find(decorations, DecorationCoherent) || annotation_find(decorations, DecorationVolatile);
}

/* By the pointer's own decorations, and those of the members that it covers. */
static CpuCoherence declared_for(const CpuSource *source, Id pointer)
{
    const Module *module = source->module;
    if (asks_coherence(decorations_of(source->annotations, pointer)))
        return CPU_COHERENT;
    Id type = type_without_arrays(module, type_pointee(module, id_type(module, pointer)));
    uint32_t members = type_member_count(module, type), coherent = 0;
    for (uint32_t i = 0; i < members; i++)
        coherent += asks_coherence(member_decorations_of(source->annotations, type, i));
    if (!coherent)
        return CPU_INCOHERENT;
    return coherent == members ? CPU_COHERENT : CPU_PERHAPS_COHERENT;
}

static bool passes_coherent_member(const CpuSource *source, Inst chain, uint32_t first_index)
{
    const Module *module = source->module;
    Id type = type_pointee(module, id_type(module, chain[AccessChain_Base]));
    for (uint32_t at = first_index; at < inst_size(chain); at++) {
        uint32_t member = (uint32_t)constant_or(module, chain[at], 0);
        if (type_member_count(module, type) && asks_coherence(member_decorations_of(source->annotations, type, member)))
            return true;
        type = type_part(module, type, member);
    }
    return false;
}

/* Any buffer, or any image, may be a region that is not known. */
static bool may_be_view_of(const CpuSource *source, Inst variable, const CpuRegion *region, bool is_image)
{
    uint32_t storage_class = variable[Variable_StorageClass];
    Id id = inst_result(variable);
    if (is_image ? storage_class != StorageClassUniformConstant
                 : storage_class != StorageClassStorageBuffer && storage_class != StorageClassUniform)
        return false;
    return !region || (decoration_value(source->annotations, id, DecorationDescriptorSet, 0) == region->set &&
                       decoration_value(source->annotations, id, DecorationBinding, 0) == region->binding);
}

static CpuCoherence declared_for_region(const Kernel *k, const CpuRegion *region, bool is_image)
{
    CpuCoherence least = CPU_COHERENT, most = CPU_INCOHERENT;
    VEC_EACH(LirGlobal *, global, &k->module->globals) {
        Inst variable = k->source->module->words + (*global)->value.word;
        if (!(*global)->value.word || !inst_is_variable(variable) ||
            !may_be_view_of(k->source, variable, region, is_image))
            continue;
        CpuCoherence declared = declared_for(k->source, inst_result(variable));
        least = MIN(least, declared);
        most = MAX(most, declared);
    }
    return least == most ? least : CPU_PERHAPS_COHERENT;
}

/* Of a pointer that is no access chain. An address has lost the members that it went through, unless it is a block's.
 */
static CpuCoherence inherited_by(const Kernel *k, Id pointer, const CpuRegion *region)
{
    const Module *module = k->source->module;
    Id type = id_type(module, pointer);
    if (inst_is_variable(id_def(module, pointer)))
        return CPU_INCOHERENT;
    uint32_t storage_class = type_storage_class(module, type);
    if (storage_class != StorageClassPhysicalStorageBuffer)
        return declared_for_region(k, region,
                                   storage_class == StorageClassUniformConstant || storage_class == NO_STORAGE_CLASS);
    bool is_block = has_decoration(k->source->annotations, type_pointee(module, type), DecorationBlock);
    return is_block ? CPU_INCOHERENT : CPU_PERHAPS_COHERENT;
}

CpuCoherence cpu_declared_coherence(const Kernel *k, Id pointer, const CpuRegion *region)
{
    const CpuSource *source = k->source;
    CpuCoherence own = declared_for(source, pointer);
    for (uint32_t steps = 0; own != CPU_COHERENT && steps < WHORL_MAX_TYPE_DEPTH; steps++) {
        Inst inst = id_def(source->module, pointer);
        Opcode opcode = inst_opcode(inst);
        bool loads_image =
            opcode == OpLoad && type_storage_class(source->module, id_type(source->module, inst[Load_Pointer])) ==
                                    StorageClassUniformConstant;
        if (asks_coherence(decorations_of(source->annotations, pointer)))
            return CPU_COHERENT;
        if (opcode == OpAccessChain || opcode == OpInBoundsAccessChain || opcode == OpPtrAccessChain) {
            if (passes_coherent_member(source, inst,
                                       opcode == OpPtrAccessChain ? PtrAccessChain_Indexes : AccessChain_Indexes))
                return CPU_COHERENT;
        } else if (opcode != OpCopyObject && !loads_image) {
            CpuCoherence inherited = inherited_by(k, pointer, region);
            return MAX(own, inherited);
        }
        pointer = inst[AccessChain_Base];
    }
    return MAX(own, CPU_PERHAPS_COHERENT);
}
