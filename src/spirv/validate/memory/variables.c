/* OpVariable and OpUntypedVariableKHR: what each storage class may hold. */
#include "spirv/validate/memory/state.h"

/* The two instructions have their storage class in the same place. */
enum { STORAGE = Variable_StorageClass };

typedef struct Variable {
    Inst inst;
    Id id;
    uint32_t storage;
    Type type; /* Of what it holds. */
} Variable;

static void expect_in(Checker *c, const Variable *variable, StorageSet set, const char *what)
{
    if (storage_in(variable->storage, set))
        expectation_met(c);
    else
        reject(c, variable->inst, STORAGE, "%s %s, so its storage class must be %s, not %s", id_name(c, variable->id),
               what, storage_set_text(c, set), storage_name(variable->storage));
}

static void reject_contents(Checker *c, const Variable *variable, const char *wanted)
{
    reject(c, variable->inst, RESULT_TYPE, "%s holds %s, but a %s variable must hold %s", id_name(c, variable->id),
           a_type(c, variable->type), storage_name(variable->storage), wanted);
}

static void check_storage_class(Checker *c, const Variable *variable)
{
    uint32_t storage = variable->storage, pointer_storage = result_type(c, variable->inst)->storage;
    if (storage != pointer_storage)
        reject(c, variable->inst, STORAGE, "the storage class is %s, but the result type points into %s",
               storage_name(storage), storage_name(pointer_storage));
    if (storage_in(storage, IN_GENERIC | IN_PHYSICAL_STORAGE_BUFFER))
        reject(c, variable->inst, STORAGE, "no variable can have the %s storage class", storage_name(storage));
    if (c->function)
        expect_in(c, variable, IN_FUNCTION, "is in a function");
    else if (storage == StorageClassFunction)
        reject(c, variable->inst, STORAGE, "%s has the Function storage class, but is in no function",
               id_name(c, variable->id));
}

static void check_data_type(Checker *c, const Variable *variable)
{
    Inst inst = variable->inst;
    if (inst_size(inst) > UntypedVariableKHR_DataType)
        expect_type(c, inst, UntypedVariableKHR_DataType, ANY_TYPE);
    else if (c->vulkan && variable->storage == StorageClassUniformConstant && !is_heap_pointer(c, variable->id))
        reject(citing(c, "StandaloneSpirv-OpUntypedVariableKHR-11347"), inst, WHOLE_INST,
               "%s needs a Data Type, since it is no descriptor heap", id_name(c, variable->id));
    else if (storage_in(variable->storage, c->vulkan ? ~(StorageSet)IN_UNIFORM_CONSTANT : IN_INVOCATION | IN_WORKGROUP))
        reject(citing(c, "StandaloneSpirv-OpUntypedVariableKHR-11167"), inst, WHOLE_INST,
               "a %s variable needs a Data Type", storage_name(variable->storage));
}

static void check_initializer(Checker *c, const Variable *variable)
{
    Inst inst = variable->inst;
    uint32_t operand = inst_size(inst) - 1;
    Inst initializer = operand_def(c, inst, operand);
    bool is_global = inst_is_variable(initializer) && initializer[STORAGE] != StorageClassFunction;
    if (!is_global && !is_constant_inst(initializer)) {
        reject(c, inst, operand, "the initializer %s must be a constant or a global variable",
               id_name(c, inst[operand]));
        note_defined(c, inst[operand]);
    }
    expect_operand_type(c, inst, operand, variable->type);
    if (c->vulkan && variable->storage == StorageClassWorkgroup)
        expect_defined_by(citing(c, "StandaloneSpirv-OpVariable-04734"), inst, operand, OpConstantNull);
    else if (c->vulkan)
        expect_in(citing(c, "StandaloneSpirv-OpVariable-04651"), variable, IN_OUTPUT | IN_INVOCATION | IN_WORKGROUP,
                  "has an initializer");
    else if (storage_in(variable->storage, IN_INPUT | IN_TASK_PAYLOAD | IN_HIT_OBJECT_ATTRIBUTE))
        reject(c, inst, operand, "%s variables cannot have an initializer", storage_name(variable->storage));
    Linkage linkage = linkage_of(c->annotations, variable->id);
    if (!c->function && linkage.present && linkage.type == LinkageTypeImport)
        reject(c, inst, operand, "%s is imported, and so cannot have an initializer", id_name(c, variable->id));
}

/* A Boolean has no size, so it stays where nothing outside can see it. */
static void check_booleans(Checker *c, const Variable *variable)
{
    enum {
        HIDDEN = IN_INVOCATION | IN_WORKGROUP | IN_CROSS_WORKGROUP | IN_UNIFORM_CONSTANT | IN_RAY_DATA |
                 IN_TASK_PAYLOAD | IN_NODE_PAYLOAD
    };
    if (storage_in(variable->storage, IN_INPUT_OR_OUTPUT)) {
        if (traits_of(c, variable->type)->holds_user_bool && !decorated(c, variable->id, DecorationBuiltIn))
            reject(citing(c, "StandaloneSpirv-Input-07290"), variable->inst, RESULT_TYPE,
                   "%s holds a Boolean, which among inputs and outputs only a built-in may", id_name(c, variable->id));
    } else if (!storage_in(variable->storage, HIDDEN)) {
        reject_contents(c, variable, "no Boolean");
    }
}

/* SPIR-V 2.16.1: only variable pointers can be kept in memory. */
static void check_held_pointers(Checker *c, const Variable *variable)
{
    StorageSet held = traits_of(c, variable->type)->pointers & ~(StorageSet)IN_PHYSICAL_STORAGE_BUFFER;
    if (!held || !memory_state(c)->logical || has_flag(c, WHORL_RELAX_LOGICAL_POINTER))
        return;
    StorageSet never = held & ~(StorageSet)(IN_STORAGE_BUFFER | IN_WORKGROUP);
    if (never)
        reject(c, variable->inst, RESULT_TYPE, "with logical addressing no variable can hold a pointer into %s",
               storage_set_text(c, never));
    expect_capability(c, variable->inst, RESULT_TYPE,
                      held & IN_WORKGROUP ? CapabilityVariablePointers : CapabilityVariablePointersStorageBuffer,
                      "a variable that holds such a pointer");
    expect_in(c, variable, IN_INVOCATION, "holds a logical pointer");
}

/* Scalars whose own capability is not declared. Behind pointers, the last one's storage class counts. */
static void check_small_scalars(Checker *c, const Variable *variable, uint32_t width)
{
    Type pointer = traits_of(c, variable->type)->last_pointer, type = pointer ? pointer->element : variable->type;
    uint32_t storage = pointer ? pointer->storage : variable->storage;
    if (storage == StorageClassUniform && decorated(c, without_array(type)->id, DecorationBufferBlock))
        storage = StorageClassStorageBuffer;
    uint32_t capability = narrow_storage_capability(storage, width);
    if (capability != NO_CAPABILITY)
        expect_capability(c, variable->inst, RESULT_TYPE, capability,
                          width == 8 ? "an 8-bit scalar in this storage class"
                                     : "a 16-bit scalar in this storage class");
    else
        reject(c, variable->inst, RESULT_TYPE, "%s holds a scalar of %u bits, which in %s needs the %s capability",
               id_name(c, variable->id), width, storage_name(storage), width == 8 ? "Int8" : "Int16 or Float16");
}

static void check_resource_type(Checker *c, const Variable *variable)
{
    Type one = without_array(variable->type);
    switch (variable->storage) {
    case StorageClassPushConstant:
        if (variable->type->opcode != OpTypeStruct)
            reject_contents(citing(c, "StandaloneSpirv-PushConstant-06808"), variable, "a struct");
        break;
    case StorageClassUniform:
    case StorageClassStorageBuffer:
        if (one->opcode != OpTypeStruct)
            reject_contents(citing(c, "StandaloneSpirv-Uniform-06807"), variable, "a struct or an array of structs");
        break;
    case StorageClassUniformConstant:
        if (!type_is(one, IMAGE_TYPE | SAMPLER_TYPE | SAMPLED_IMAGE_TYPE | TENSOR_TYPE | ACCELERATION_STRUCTURE_TYPE))
            reject_contents(citing(c, "StandaloneSpirv-UniformConstant-04655"), variable,
                            "an image, sampler, sampled image, tensor or acceleration structure, or an array of them");
        break;
    default: break;
    }
}

static void check_long_vectors(Checker *c, const Variable *variable)
{
    enum { LAID_OUT = IN_BUFFERS | IN_SHADER_RECORD };
    if (!has_capability(c, CapabilityLongVectorEXT)) {
        if (variable->type->reaches & ID_VECTOR_TYPE)
            expect_in(c, variable, IN_INVOCATION, "holds a cooperative vector");
        return;
    }
    if (variable->type->reaches & HOLDS_LONG_VECTOR)
        expect_in(citing(c, "StandaloneSpirv-Type-12297"), variable, LAID_OUT | IN_INVOCATION | IN_WORKGROUP,
                  "holds a vector of more than 4 components");
    bool is_workgroup_block = variable->storage == StorageClassWorkgroup && variable->type->is_block;
    if (traits_of(c, variable->type)->holds_open_vector &&
        (storage_in(variable->storage, LAID_OUT) || is_workgroup_block))
        reject_contents(citing(c, "StandaloneSpirv-Function-12294"), variable,
                        "no vector whose length is a specialization constant");
}

static void check_runtime_arrays(Checker *c, const Variable *variable)
{
    Type type = variable->type;
    if (type->opcode == OpTypeRuntimeArray) {
        expect_enabled(citing(c, "StandaloneSpirv-OpTypeRuntimeArray-04680"), variable->inst, RESULT_TYPE,
                       rule_for_descriptors(c->module, type->id));
        expect_in(citing(c, "StandaloneSpirv-OpTypeRuntimeArray-04680"), variable,
                  IN_STORAGE_BUFFER | IN_UNIFORM | IN_UNIFORM_CONSTANT, "is a run-time array");
    } else if (member_type(c, type, type->count - 1)->opcode == OpTypeRuntimeArray) {
        expect_in(citing(c, "StandaloneSpirv-OpTypeRuntimeArray-04680"), variable, IN_STORAGE_BUFFER | IN_UNIFORM,
                  "ends in a run-time array");
        if (variable->storage == StorageClassStorageBuffer && !decorated(c, type->id, DecorationBlock))
            reject_contents(citing(c, "StandaloneSpirv-OpTypeRuntimeArray-04680"), variable,
                            "a Block if it ends in a run-time array");
    }
}

static void check_vulkan_variable(Checker *c, const Variable *variable)
{
    if (variable->type != NO_TYPE)
        check_resource_type(c, variable);
    check_long_vectors(c, variable);
    check_runtime_arrays(c, variable);
    if (decorated(c, variable->id, DecorationInvariant) ||
        has_decoration_anywhere(c->annotations, variable->type->id, DecorationInvariant))
        expect_in(citing(c, "StandaloneSpirv-Invariant-04677"), variable, IN_INPUT_OR_OUTPUT, "is Invariant");
}

/* SPV_QCOM_tile_shading. */
static void check_tile_attachment(Checker *c, const Variable *variable)
{
    Inst image = variable->type->inst;
    if (variable->type->opcode == OpTypeImage && image[TypeImage_Dim] != Dim2D)
        reject_contents(citing(c, "StandaloneSpirv-OpTypeImage-10693"), variable, "a 2D image");
    else if (variable->type->opcode == OpTypeImage && image[TypeImage_Sampled] == SAMPLED_UNKNOWN)
        reject_contents(citing(c, "StandaloneSpirv-OpTypeImage-10694"), variable, "an image whose Sampled is 1 or 2");
    if (!decorated(c, variable->id, DecorationDescriptorSet) || !decorated(c, variable->id, DecorationBinding))
        reject(citing(c, "StandaloneSpirv-TileAttachmentQCOM-10695"), variable->inst, WHOLE_INST,
               "the tile attachment %s needs a DescriptorSet and a Binding", id_name(c, variable->id));
}

static void check_tile_query(Checker *c, Inst query)
{
    Inst load = operand_def(c, query, ImageQuerySize_Image);
    if (inst_opcode(load) == OpLoad && inst_opcode(operand_def(c, load, Load_Pointer)) == OpVariable &&
        operand_type(c, load, Load_Pointer)->storage == StorageClassTileAttachmentQCOM &&
        result_type(c, load)->opcode == OpTypeImage)
        reject(citing(c, "StandaloneSpirv-TileAttachmentQCOM-10697"), query, ImageQuerySize_Image,
               "a tile attachment cannot be queried");
}

static void count_variable(Checker *c, Inst inst)
{
    bool is_local = inst[Variable_StorageClass] == StorageClassFunction;
    uint32_t *count = is_local ? &memory_state(c)->local_variables : &memory_state(c)->global_variables;
    uint32_t limit = is_local ? c->options.max_local_variables : c->options.max_global_variables;
    if ((*count)++ == limit)
        reject(c, inst, WHOLE_INST, "the module has more %s variables than the limit of %u",
               is_local ? "local" : "global", limit);
}

static void check_variable(Checker *c, Inst inst)
{
    bool untyped = inst_opcode(inst) == OpUntypedVariableKHR;
    if (!untyped)
        count_variable(c, inst);
    if (!expect_result(c, inst, untyped ? UNTYPED_POINTER_TYPE : TYPED_POINTER_TYPE))
        return;
    Variable variable = {inst, inst_result(inst), inst[STORAGE], variable_type(c, inst)};
    uint64_t reaches = variable.type->reaches, small = reaches & c->small_types;
    check_storage_class(c, &variable);
    if (untyped)
        check_data_type(c, &variable);
    if (variable_initializer(inst))
        check_initializer(c, &variable);
    if (variable.type->holds & BOOL_SCALAR)
        check_booleans(c, &variable);
    if (variable.type->holds & POINTER_TYPE)
        check_held_pointers(c, &variable);
    if (reaches & COOPERATIVE_MATRIX_TYPE)
        expect_in(c, &variable, IN_INVOCATION, "holds a cooperative matrix");
    if (c->vulkan)
        check_vulkan_variable(c, &variable);
    if (small & (HOLDS_INT16 | HOLDS_FLOAT16))
        check_small_scalars(c, &variable, 16);
    if (small & HOLDS_INT8)
        check_small_scalars(c, &variable, 8);
    if (variable.storage == StorageClassTileAttachmentQCOM)
        check_tile_attachment(c, &variable);
}

Rule *variable_rule(const Checker *c, Opcode opcode)
{
    if (opcode >= OpImageQueryFormat && opcode <= OpImageQuerySamples)
        return has_capability(c, CapabilityTileShadingQCOM) ? check_tile_query : NULL;
    return opcode == OpVariable || opcode == OpUntypedVariableKHR ? check_variable : NULL;
}
