/* Sets of execution models and of storage classes. */
#ifndef WHORL_SPIRV_SEMANTICS_SETS_H
#define WHORL_SPIRV_SEMANTICS_SETS_H

#include "base/text.h"
#include "spirv/grammar/grammar.h"

/* Execution models as bits. model_bit gives a value's. */
typedef uint32_t ModelSet;
enum {
    MODEL_VERTEX = 1 << 0,
    MODEL_TESSELLATION_CONTROL = 1 << 1,
    MODEL_TESSELLATION_EVALUATION = 1 << 2,
    MODEL_GEOMETRY = 1 << 3,
    MODEL_FRAGMENT = 1 << 4,
    MODEL_COMPUTE = 1 << 5,
    MODEL_KERNEL = 1 << 6,
    MODEL_TASK_NV = 1 << 7,
    MODEL_MESH_NV = 1 << 8,
    MODEL_RAY_GENERATION = 1 << 9,
    MODEL_INTERSECTION = 1 << 10,
    MODEL_ANY_HIT = 1 << 11,
    MODEL_CLOSEST_HIT = 1 << 12,
    MODEL_MISS = 1 << 13,
    MODEL_CALLABLE = 1 << 14,
    MODEL_TASK_EXT = 1 << 15,
    MODEL_MESH_EXT = 1 << 16,

    MODELS_ALL = (1 << 17) - 1,
    MODELS_TESSELLATION = MODEL_TESSELLATION_CONTROL | MODEL_TESSELLATION_EVALUATION,
    MODELS_TASK = MODEL_TASK_NV | MODEL_TASK_EXT,
    MODELS_MESH = MODEL_MESH_NV | MODEL_MESH_EXT,
    MODELS_COMPUTING = MODEL_COMPUTE | MODELS_TASK | MODELS_MESH,
    MODELS_RAY = MODEL_TASK_EXT - MODEL_RAY_GENERATION,
};

ModelSet model_bit(uint32_t model);

/* Storage classes as bits. storage_bit gives a value's. */
typedef uint32_t StorageSet;
enum {
    IN_UNIFORM_CONSTANT = 1 << StorageClassUniformConstant,
    IN_INPUT = 1 << StorageClassInput,
    IN_UNIFORM = 1 << StorageClassUniform,
    IN_OUTPUT = 1 << StorageClassOutput,
    IN_WORKGROUP = 1 << StorageClassWorkgroup,
    IN_CROSS_WORKGROUP = 1 << StorageClassCrossWorkgroup,
    IN_PRIVATE = 1 << StorageClassPrivate,
    IN_FUNCTION = 1 << StorageClassFunction,
    IN_GENERIC = 1 << StorageClassGeneric,
    IN_PUSH_CONSTANT = 1 << StorageClassPushConstant,
    IN_ATOMIC_COUNTER = 1 << StorageClassAtomicCounter,
    IN_IMAGE = 1 << StorageClassImage,
    IN_STORAGE_BUFFER = 1 << StorageClassStorageBuffer,
    IN_TILE_IMAGE = 1 << 13,
    IN_TILE_ATTACHMENT = 1 << 14,
    IN_NODE_PAYLOAD = 1 << 15,
    IN_CALLABLE_DATA = 1 << 16,
    IN_INCOMING_CALLABLE_DATA = 1 << 17,
    IN_RAY_PAYLOAD = 1 << 18,
    IN_HIT_ATTRIBUTE = 1 << 19,
    IN_INCOMING_RAY_PAYLOAD = 1 << 20,
    IN_SHADER_RECORD = 1 << 21,
    IN_PHYSICAL_STORAGE_BUFFER = 1 << 22,
    IN_HIT_OBJECT_ATTRIBUTE_NV = 1 << 23,
    IN_TASK_PAYLOAD = 1 << 24,
    IN_HIT_OBJECT_ATTRIBUTE_EXT = 1 << 25,
    IN_OTHER = 1 << 26,

    IN_INPUT_OR_OUTPUT = IN_INPUT | IN_OUTPUT,
    IN_INVOCATION = IN_FUNCTION | IN_PRIVATE,
    IN_HIT_OBJECT_ATTRIBUTE = IN_HIT_OBJECT_ATTRIBUTE_NV | IN_HIT_OBJECT_ATTRIBUTE_EXT,
    IN_RAY_DATA = IN_CALLABLE_DATA | IN_INCOMING_CALLABLE_DATA | IN_RAY_PAYLOAD | IN_HIT_ATTRIBUTE |
                  IN_INCOMING_RAY_PAYLOAD | IN_HIT_OBJECT_ATTRIBUTE,
    IN_SHARED_MEMORY = IN_WORKGROUP | IN_STORAGE_BUFFER | IN_PHYSICAL_STORAGE_BUFFER,
    IN_READ_ONLY = IN_UNIFORM_CONSTANT | IN_INPUT | IN_PUSH_CONSTANT | IN_SHADER_RECORD,
    IN_BUFFERS = IN_UNIFORM | IN_STORAGE_BUFFER | IN_PHYSICAL_STORAGE_BUFFER | IN_PUSH_CONSTANT,
};

StorageSet extension_storage_bit(uint32_t storage);

/* 0 for a value beyond those of storage classes, such as NO_STORAGE_CLASS. */
static inline StorageSet storage_bit(uint32_t storage)
{
    return storage <= StorageClassStorageBuffer ? 1u << storage : extension_storage_bit(storage);
}

static inline bool storage_in(uint32_t storage, StorageSet set)
{
    return storage_bit(storage) & set;
}

void put_storage_set(Text *text, StorageSet set); /* "Input or Output" */

#endif
