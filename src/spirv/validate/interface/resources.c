/* Buffers, push constants and other resources: the decorations that they need, and which memory has a layout. */
#include "spirv/validate/interface/blocks.h"
#include "spirv/validate/memory/uses.h"

typedef struct Resources {
    Checker *c;
    Blocks *blocks; /* Made when first needed. */
} Resources;

static Blocks *blocks_of(Resources *resources)
{
    if (!resources->blocks)
        resources->blocks = blocks_new(resources->c);
    return resources->blocks;
}

static void check_block_kind(Checker *c, Inst variable, Type type)
{
    uint32_t storage = variable[Variable_StorageClass];
    const char *wanted = NULL;
    if (traits_of(c, type)->nests_block && !is_pedantic(c))
        return;
    if (storage == StorageClassUniform && !type->is_block)
        wanted = "Block or BufferBlock";
    else if (storage_in(storage, IN_STORAGE_BUFFER | IN_PUSH_CONSTANT) && !decorated(c, type->id, DecorationBlock))
        wanted = "Block";
    if (!wanted)
        return;
    reject(citing(c, storage == StorageClassUniform ? "StandaloneSpirv-Uniform-06676"
                                                    : "StandaloneSpirv-PushConstant-06675"),
           variable, RESULT_TYPE, "%s is in %s, so %s must be decorated with %s", id_name(c, inst_result(variable)),
           storage_name(storage), id_name(c, type->id), wanted);
    note_defined(c, type->id);
}

static void check_buffer(Resources *resources, Inst variable)
{
    Checker *c = resources->c;
    uint32_t storage = variable[Variable_StorageClass];
    Type type =
        storage == StorageClassWorkgroup ? variable_type(c, variable) : without_array(variable_type(c, variable));
    if (type->opcode != OpTypeStruct)
        return;
    if (c->vulkan)
        check_block_kind(c, variable, type);
    bool is_laid_out = storage == StorageClassUniform ? type->is_block : decorated(c, type->id, DecorationBlock);
    if (is_laid_out && expect_laid_out(c, blocks_of(resources), type) && c->vulkan)
        check_block_layout(c, resources->blocks, type, storage, variable);
}

static void check_binding(Checker *c, Inst variable)
{
    static const uint8_t needed[] = {DecorationDescriptorSet, DecorationBinding};
    Id id = inst_result(variable);
    if (is_heap_pointer(c, id) ||
        (has_flag(c, WHORL_BEFORE_HLSL_LEGALIZATION) && !(reach_of(c, variable).models & MODELS_ALL)))
        return;
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!decorated(c, id, needed[i]))
            reject(citing(c, "StandaloneSpirv-UniformConstant-06677"), variable, WHOLE_INST,
                   "%s is in %s, and so needs a %s", id_name(c, id), storage_name(variable[Variable_StorageClass]),
                   value_name(KindDecoration, needed[i]));
}

/* `pointer` gives access to the type. */
static void check_no_layout(Checker *c, Inst inst, Id pointer, Type type)
{
    uint32_t storage = value_type(c, pointer)->storage;
    const Annotation *layout = traits_of(c, type)->explicit_layout;
    if (!layout || storage_allows_layout(c, storage) || is_heap_pointer(c, pointer))
        return;
    reject(citing(c, "StandaloneSpirv-None-10684"), inst, WHOLE_INST,
           "%s has an explicit layout, which nothing in %s may", type_text(c, type), storage_name(storage));
    add_note(c, layout->inst, "%s is given here", value_name(KindDecoration, layout->kind));
}

static void check_vulkan_variable(Checker *c, Inst variable)
{
    Id id = inst_result(variable);
    uint32_t storage = variable[Variable_StorageClass];
    bool untyped = inst_opcode(variable) == OpUntypedVariableKHR;
    if (storage_in(storage, IN_UNIFORM | IN_UNIFORM_CONSTANT | IN_STORAGE_BUFFER))
        check_binding(c, variable);
    check_no_layout(c, variable, id, untyped ? variable_type(c, variable) : result_type(c, variable));
    if (storage_in(storage, IN_INPUT_OR_OUTPUT) && traits_of(c, variable_type(c, variable))->reaches_address)
        reject(citing(c, "StandaloneSpirv-Input-09557"), variable, RESULT_TYPE,
               "%s holds a PhysicalStorageBuffer pointer, which an input or output can only as an integer",
               id_name(c, id));
    if (untyped && storage != StorageClassUniformConstant && is_heap_pointer(c, id)) {
        bool samplers = decoration_value(c->annotations, id, DecorationBuiltIn, 0) == BuiltInSamplerHeapEXT;
        reject(citing(c, samplers ? "SamplerHeapEXT-SamplerHeapEXT-11239" : "ResourceHeapEXT-ResourceHeapEXT-11241"),
               variable, Variable_StorageClass, "the descriptor heap %s must be in UniformConstant", id_name(c, id));
    }
}

static void check_variable(Resources *resources, Inst variable)
{
    Checker *c = resources->c;
    uint32_t storage = variable[Variable_StorageClass];
    if (is_broken(c, variable))
        return;
    if (storage_in(storage, IN_BUFFERS | IN_WORKGROUP) && storage_allows_layout(c, storage))
        check_buffer(resources, variable);
    if (c->vulkan)
        check_vulkan_variable(c, variable);
    if (c->opengl && is_pedantic(c) && storage_in(storage, IN_UNIFORM | IN_STORAGE_BUFFER) &&
        reach_of(c, variable).models & MODELS_ALL && !decorated(c, inst_result(variable), DecorationBinding))
        reject(c, variable, WHOLE_INST, "in OpenGL the block %s needs a Binding", id_name(c, inst_result(variable)));
}

/* With untyped pointers it is each access that gives memory a type. */
static void check_untyped_access(Resources *resources, Inst inst)
{
    Checker *c = resources->c;
    Opcode opcode = inst_opcode(inst);
    Id pointer = 0;
    Type type = NO_TYPE;
    if (chain_shape(opcode).untyped) {
        pointer = inst_result(inst);
        type = chain_base_type(c, inst);
        check_no_layout(c, inst, pointer, result_type(c, inst));
    } else if (opcode == OpUntypedArrayLengthKHR) {
        pointer = inst[UntypedArrayLengthKHR_Pointer];
        type = type_by_id(c, inst[UntypedArrayLengthKHR_Structure]);
    } else if (opcode == OpLoad) {
        pointer = inst[Load_Pointer];
        type = result_type(c, inst);
    } else if (opcode == OpStore) {
        pointer = inst[Store_Pointer];
        type = operand_type(c, inst, Store_Object);
    }
    if (value_type(c, pointer)->opcode != OpTypeUntypedPointerKHR || is_heap_pointer(c, pointer))
        return;
    if (opcode != OpStore)
        check_no_layout(c, inst, pointer, type);
    check_block_layout(c, blocks_of(resources), without_array(type)->is_block ? without_array(type) : type,
                       value_type(c, pointer)->storage, inst);
}

static void check_accesses(Resources *resources, bool untyped)
{
    Checker *c = resources->c;
    EACH_INST(inst, c->module) {
        Type result = result_type(c, inst);
        if (result->opcode == OpTypePointer && result->storage == StorageClassPhysicalStorageBuffer)
            check_block_layout(c, blocks_of(resources), result->element, result->storage, inst);
        else if (untyped && !is_broken(c, inst))
            check_untyped_access(resources, inst);
    }
}

static void check_local_variables(Resources *resources)
{
    EACH_FUNCTION(function, &resources->c->functions) {
        if (function->block_count == 0)
            continue;
        EACH_BLOCK_INST(inst, &function->blocks[0]) {
            if (inst_is_variable(inst))
                check_variable(resources, inst);
        }
    }
}

void check_resources(Checker *c)
{
    Resources resources = {.c = c};
    EACH_DECLARATION(inst, c->module)
        if (inst_is_variable(inst))
            check_variable(&resources, inst);
    if (c->vulkan && !storage_allows_layout(c, StorageClassFunction))
        check_local_variables(&resources);
    bool untyped = c->vulkan && has_capability(c, CapabilityUntypedPointersKHR);
    if (untyped || has_capability(c, CapabilityPhysicalStorageBufferAddresses))
        check_accesses(&resources, untyped);
}
