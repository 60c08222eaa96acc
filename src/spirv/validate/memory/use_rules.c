/* The rules that hold wherever an id of some kind is used, whatever the instruction. uses.c finds the places. */
#include "spirv/validate/memory/uses.h"

/* Extensions' families of instructions, all of which work on objects in memory. */
static bool is_of_pointer_family(Inst inst)
{
    static const char prefixes[][28] = {
        "OpRayQuery",          "OpHitObject", "OpReorderThread", "OpCooperativeMatrixLoad", "OpCooperativeMatrixStore",
        "OpCooperativeVector", "OpAtomic",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts_with(entry_str(inst_entry(inst)), prefixes[i]))
            return true;
    return false;
}

static void expect_variable_pointer(Checker *c, Inst inst, uint32_t operand, Type pointer)
{
    if (allows_variable_pointer(c, pointer->storage))
        return;
    if (!storage_in(pointer->storage, IN_STORAGE_BUFFER | IN_WORKGROUP))
        reject(c, inst, operand,
               "with logical addressing a pointer here must be into StorageBuffer or Workgroup, not %s",
               storage_name(pointer->storage));
    else
        expect_capability(c, inst, operand, variable_pointer_capability(pointer->storage), "a variable pointer");
}

/* SPIR-V 2.16.1, and the extensions that add to its lists. */
void check_pointer_use(Checker *c, Inst inst, uint32_t operand)
{
    switch (inst_opcode(inst)) {
    case OpLoad:
    case OpStore:
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpFunctionCall:
    case OpImageTexelPointer:
    case OpCopyMemory:
    case OpCopyMemorySized:
    case OpCopyObject:
    case OpArrayLength:
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR:
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpGroupDecorate:
    case OpEntryPoint:
    case OpConditionalEntryPointINTEL:
    case OpGraphEntryPointARM:
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
    case OpUntypedArrayLengthKHR:
    case OpUntypedImageTexelPointerEXT:
    case OpBufferPointerEXT:
    case OpRawAccessChainNV:
    case OpTraceRayKHR:
    case OpTraceMotionNV:
    case OpTraceRayMotionNV:
    case OpExecuteCallableKHR:
    case OpEmitMeshTasksEXT:
    case OpEnqueueNodePayloadsAMDX:
    case OpNodePayloadArrayLengthAMDX:
    case OpIsNodePayloadValidAMDX:
    case OpFinishWritingNodePayloadAMDX: break;
    case OpReturnValue:
    case OpPtrAccessChain:
    case OpUntypedPtrAccessChainKHR:
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff:
    case OpSelect:
    case OpPhi:
    case OpVariable: expect_variable_pointer(c, inst, operand, operand_type(c, inst, operand)); break;
    default:
        if (!is_of_pointer_family(inst) && !is_broken(c, inst))
            reject(c, inst, operand, "with logical addressing the pointer %s cannot be an operand here",
                   id_name(c, inst[operand]));
    }
}

void check_pointer_result(Checker *c, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    if (pointer_origin(opcode) == ORIGIN_LOGICAL || opcode == OpUndef || opcode == OpConstantFunctionPointerINTEL ||
        is_broken(c, inst))
        return;
    if (pointer_origin(opcode) == ORIGIN_VARIABLE || opcode == OpFunction)
        expect_variable_pointer(c, inst, RESULT_TYPE, result_type(c, inst));
    else
        reject(c, inst, RESULT_TYPE, "with logical addressing its result cannot be a pointer");
}

/* SPIR-V 2.16.2: in a shader, a rounding mode is for narrowing a float on its way to memory. */
void check_rounded_use(Checker *c, Inst inst, uint32_t operand)
{
    if (inst < c->module->code || inst_opcode(inst) == OpFConvert || is_non_semantic(c, inst))
        return;
    Type pointer = inst_opcode(inst) == OpStore ? operand_type(c, inst, Store_Pointer) : NO_TYPE;
    if (!type_is(pointer->element, FLOATS | BITS_16) ||
        !storage_in(pointer->storage, IN_BUFFERS | IN_INPUT_OR_OUTPUT)) {
        reject(c, inst, operand, "%s has an FPRoundingMode, so it can only be stored, as 16-bit floats in %s",
               id_name(c, inst[operand]), storage_set_text(c, IN_BUFFERS | IN_INPUT_OR_OUTPUT));
        note_defined(c, inst[operand]);
    }
}

void check_group_use(Checker *c, Inst inst, uint32_t operand)
{
    Opcode opcode = inst_opcode(inst);
    if (opcode != OpDecorate && opcode != OpGroupDecorate && opcode != OpGroupMemberDecorate &&
        !is_non_semantic(c, inst))
        reject(c, inst, operand, "the decoration group %s cannot be used here", id_name(c, inst[operand]));
}

ModelSet storage_models(const Checker *c, uint32_t storage, const char **rule)
{
    enum {
        TRACERS = MODEL_RAY_GENERATION | MODEL_CLOSEST_HIT | MODEL_MISS,
        HITS = MODEL_ANY_HIT | MODEL_CLOSEST_HIT,
        ONLY_VULKAN_CONFINES = IN_OUTPUT | IN_WORKGROUP | IN_TILE_IMAGE,
    };
    static const struct {
        StorageSet storage;
        ModelSet models;
        char rule[48];
    } rows[] = {
        {IN_OUTPUT, MODELS_ALL & ~(MODEL_COMPUTE | MODELS_RAY), "StandaloneSpirv-None-04644"},
        {IN_WORKGROUP, MODELS_COMPUTING, "StandaloneSpirv-None-04645"},
        {IN_TILE_IMAGE, MODEL_FRAGMENT, "StandaloneSpirv-None-08720"},
        {IN_CALLABLE_DATA, TRACERS | MODEL_CALLABLE, "StandaloneSpirv-CallableDataKHR-04704"},
        {IN_INCOMING_CALLABLE_DATA, MODEL_CALLABLE, "StandaloneSpirv-IncomingCallableDataKHR-04705"},
        {IN_RAY_PAYLOAD, TRACERS, "StandaloneSpirv-RayPayloadKHR-04698"},
        {IN_INCOMING_RAY_PAYLOAD, HITS | MODEL_MISS, "StandaloneSpirv-IncomingRayPayloadKHR-04699"},
        {IN_HIT_ATTRIBUTE, HITS | MODEL_INTERSECTION, "StandaloneSpirv-HitAttributeKHR-04701"},
        {IN_SHADER_RECORD, MODELS_RAY, "StandaloneSpirv-ShaderRecordBufferKHR-07119"},
        {IN_TASK_PAYLOAD, MODEL_TASK_EXT | MODEL_MESH_EXT, ""},
        {IN_HIT_OBJECT_ATTRIBUTE, TRACERS, ""},
    };
    StorageSet bit = storage_bit(storage) & ~(StorageSet)(c->vulkan ? 0 : ONLY_VULKAN_CONFINES);
    *rule = NULL;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].storage & bit) {
            *rule = rows[i].rule;
            return rows[i].models;
        }
    }
    return MODELS_ALL;
}
